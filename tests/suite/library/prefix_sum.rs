//! The prefix sum, at lengths on both sides of every boundary inside it.

use frameloom::{Numbers, Runner};

use super::graph;
use crate::support::{frames, open};

const SUMS: &str = r#"Graph(
    params: {"length": Int(default: 1)},
    resources: {"given": Input(count: "length"), "values": Buffer(count: "length")},
    passes: [Copy(name: "fill", from: "given", to: "values"), Use(name: "sum", graph: "@/graphs/std/prefix_sum.ron")],
)"#;

fn run(runner: &mut Runner, values: &[u32]) -> Numbers {
    runner.set("length", values.len() as f64).unwrap();
    runner.write("given", values).unwrap();
    frames(runner, 1);
    runner.read("values").unwrap().numbers
}

#[test]
fn sums_are_exact_at_any_length_and_wrap() {
    let mut runner = open(graph(SUMS).size(1, 1).keep("values").keep("sum/total"));
    let mut random = fastrand::Rng::with_seed(3);
    for length in [1, 2, 3, 5, 64, 65, 1023, 1024, 1025, 257 * 1024 + 1, (1 << 20) + 1, 2_500_003] {
        let values = Vec::from_iter((0..length).map(|_| random.u32(..)));
        let mut sums = vec![0u32];
        values.iter().for_each(|value| sums.push(sums[sums.len() - 1].wrapping_add(*value)));
        for (inclusive, expected) in [(false, &sums[..length]), (true, &sums[1..])] {
            runner.set("sum/inclusive", inclusive).unwrap();
            assert!(run(&mut runner, &values) == Numbers::U32(expected.to_vec()), "{length}, inclusive: {inclusive}");
            assert_eq!(runner.read("sum/total").unwrap().numbers, Numbers::U32(vec![sums[length]]));
        }
    }
}

#[test]
fn a_sum_that_is_off_leaves_the_values() {
    let mut runner = open(graph(SUMS).size(1, 1).keep("values").toggle("sum", false));
    assert_eq!(run(&mut runner, &[4, 5, 6]), Numbers::U32(vec![4, 5, 6]));
}
