//! Mip chains and Hi-Z.

use frameloom::glam::DVec4;
use frameloom::{Options, Runner};

use super::graph;
use super::picture::{Picture, SIZES, places};
use crate::support::{frames, open};

/// Runs a frame with `source` as the input of that name, and gives every mip of `resource`.
fn mips_of(options: Options, source: &Picture, resource: &str) -> Vec<Picture> {
    let mut runner: Runner = open(options.size(source.size[0], source.size[1]).keep(resource));
    source.write(&mut runner, "source");
    frames(&mut runner, 1);
    let longest = Picture::read(&runner, resource).extent().max_element();
    (0..=longest.log2() as u32).map(|mip| Picture::read(&runner, &format!("{resource}.mip({mip})"))).collect()
}

/// Cuts the picture into parts that line up with the texels of both sizes, and gives those under each texel of `size`.
fn parts_under(picture: &Picture, size: [u32; 2], (x, y): (i32, i32)) -> impl Iterator<Item = DVec4> {
    let ([width, height], [columns, rows]) = (picture.size.map(|side| side as i32), size.map(|side| side as i32));
    places(picture.size).map(move |(right, down)| picture.at((x * width + right) / columns, (y * height + down) / rows))
}

#[test]
fn each_mip_is_the_mean_of_the_area_above_it() {
    for (name, format, tolerance) in
        [("mips", "Rgba16Float", 0.001), ("draw_mips", "Rgba32Float", 1e-6), ("draw_mips", "Rgba8UnormSrgb", 0.006)]
    {
        for size @ [width, height] in SIZES {
            let options = graph(&format!(
                r#"Graph(
                    resources: {{
                        "source": Input(format: Rgba16Float, size: ({width}, {height})),
                        "picture": Texture(format: {format}, mips: All),
                    }},
                    passes: [
                        Copy(name: "fill", from: "source", to: "picture.mip(0)"),
                        Use(name: "mips", graph: "@/graphs/std/{name}.ron"),
                    ],
                )"#
            ));
            let source = Picture::noise(size, 1.0);
            let mips = mips_of(options, &source, "picture");
            mips[0].assert_near(&source, tolerance);
            for [finer, mip] in mips.array_windows() {
                let mean = |x, y| parts_under(finer, mip.size, (x, y)).sum::<DVec4>() / finer.texels.len() as f64;
                mip.assert_near(&Picture::new(mip.size, mean), tolerance);
            }
            mips[mips.len() - 1].assert_near(&Picture::new([1, 1], |_, _| source.mean()), 3.0 * tolerance);
        }
    }
}

#[test]
fn mips_of_one_layer_leave_the_others_alone() {
    for name in ["mips", "draw_mips"] {
        let mut runner = open(
            graph(&format!(
                r#"Graph(
                resources: {{"stack": Texture(format: Rgba16Float, size: (5, 4), mips: All, layers: 2)}},
                passes: [
                    Clear(name: "fill", target: "stack.mip(0)", value: (2, 2, 2, 2)),
                    Use(name: "mips", graph: "@/graphs/std/{name}.ron", bind: {{"picture": "stack.layer(1)"}}),
                ],
            )"#
            ))
            .size(1, 1)
            .keep("stack"),
        );
        frames(&mut runner, 1);
        for (layer, expected) in [(0, 0.0), (1, 2.0)] {
            let last = Picture::read(&runner, &format!("stack.mip(2).layer({layer})"));
            last.assert_near(&Picture::new([1, 1], |_, _| DVec4::splat(expected)), 0.005);
        }
    }
}

fn hi_z([width, height]: [u32; 2], pyramid_size: &str) -> Options {
    graph(&format!(
        r#"Graph(
            resources: {{
                "source": Input(format: Rgba16Float, size: ({width}, {height})),
                "depth": Texture(format: Depth32Float),
                "pyramid": Texture(format: R32Float, size: "{pyramid_size}", mips: All),
            }},
            passes: [Copy(name: "fill", from: "source", to: "depth"), Use(name: "hi_z", graph: "@/graphs/std/hi_z.ron")],
        )"#
    ))
}

#[test]
fn hi_z_bounds_all_the_depth_that_each_texel_overlaps() {
    for (keep, pyramid_size) in
        [("farthest", "depth.size"), ("nearest", "depth.size / 2"), ("farthest", "vec2(16, 16)")]
    {
        let pick = if keep == "nearest" { f64::max } else { f64::min };
        for size in SIZES {
            let depth = Picture::noise(size, 1.0);
            let mut finer = &depth;
            for mip in &mips_of(hi_z(size, pyramid_size).set("hi_z/keep", keep), &depth, "pyramid") {
                let bound = |x, y| parts_under(finer, mip.size, (x, y)).map(|part| part.x).reduce(pick).unwrap();
                mip.assert_near(&Picture::new(mip.size, |x, y| DVec4::X * bound(x, y)), 0.0);
                finer = mip;
            }
        }
    }
}

#[test]
fn hi_z_that_is_off_hides_nothing() {
    let mips = mips_of(hi_z([4, 4], "depth.size").toggle("hi_z", false), &Picture::noise([4, 4], 1.0), "pyramid");
    assert_eq!(Vec::from_iter(mips.iter().map(Picture::mean)), [DVec4::ZERO; 3]);
}
