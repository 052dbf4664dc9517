//! A bad scene gets a message with its name and the cause, and never a panic.

use std::io::Read;

use frameloom::glam::IVec3;
use frameloom::voxel::{Edit, Material, Scene, Shape, World};

use super::builders::{Vox, gzip, open, schematic, tag};
use super::model::{random_edit, region};
use crate::support::run;

fn good_vox() -> Vox {
    let file = Vox::default().model([3, 2, 2], &[[0, 0, 0, 1], [2, 1, 1, 2]]).keyed(
        "MATL",
        2,
        &[("_type", "_glass"), ("_trans", "0.5")],
    );
    let file = file.transform(0, &[], 1, -1, &[&[]]).group(1, &[2, 3]).keyed("LAYR", 0, &[("_hidden", "0")]);
    file.transform(2, &[], 3, 0, &[&[("_r", "17"), ("_t", "40 -3 9")]]).shape(3, &[(0, &[])])
}

fn good_schematic(version: i32) -> Vec<u8> {
    schematic(version, [2, 1, 2], &[("minecraft:air", 0), ("minecraft:stone", 200)], &[0, 200, 200, 0])
}

/// The signature and the version, and the rest unpacked.
fn good_world(scene: Scene) -> (Vec<u8>, Vec<u8>) {
    let (mut world, folder, rng) = (World::new(scene), tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(50));
    (0..12).for_each(|_| world.edit(random_edit(rng, region([0; 3], [3; 3]), 1)).unwrap());
    world.save(folder.path().join("a.loom")).unwrap();
    let (bytes, mut contents) = (std::fs::read(folder.path().join("a.loom")).unwrap(), Vec::new());
    flate2::read::GzDecoder::new(&bytes[20..]).read_to_end(&mut contents).unwrap();
    (bytes[..20].to_vec(), contents)
}

fn hills() -> Scene {
    Scene::terrain(vec![Material::default(); 3], 2, vec![1, 2, 3, 4], vec![(0, 1), (2, 2)]).unwrap()
}

fn good_files() -> [(&'static str, Vec<u8>); 4] {
    let ((header, world), mut picture) = (good_world(hills()), std::io::Cursor::new(Vec::new()));
    image::GrayImage::from_fn(9, 9, |x, y| [(x * y * 3) as u8].into())
        .write_to(&mut picture, image::ImageFormat::Png)
        .unwrap();
    [
        ("a.vox", good_vox().bytes()),
        ("a.schem", gzip(&good_schematic(3))),
        ("a.loom", [header, gzip(&world)].concat()),
        ("a.png", picture.into_inner()),
    ]
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], cause: &str) {
    let Err(error) = open(name, bytes) else { panic!("{name} of {} bytes was opened", bytes.len()) };
    assert!(error.message().contains(name) && error.message().contains(cause), "{}", error.message());
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for (name, bytes) in good_files() {
        open(name, &bytes).unwrap();
        // A PNG has all its pixels before its last checksums and its end mark.
        let (whole, cause) =
            if name == "a.png" { (bytes.len() - 24, "not a whole picture") } else { (bytes.len(), "truncated") };
        (1..whole).for_each(|length| assert_refused(name, &bytes[..length], cause));
        assert_refused(name, &[], "empty");
    }
}

#[test]
fn cyclic_deep_and_absurd_files_are_refused_for_what_they_are() {
    let one = || Vox::default().model([1; 3], &[[0, 0, 0, 1]]);
    let placed = |keys| one().transform(0, &[], 1, -1, &[keys]).shape(1, &[(0, &[])]);
    let doubling = |file: Vox, levels| {
        (0..levels).fold(file, |file, id| file.group(id, &[id + 1, id + 1])).shape(levels, &[(0, &[])])
    };
    let full: Vec<_> = region([0; 3], [64; 3]).voxels().map(|at| [at.x as u8, at.y as u8, at.z as u8, 1]).collect();
    let sparse: Vec<_> =
        region([0; 3], [16; 3]).voxels().map(|at| [at.x as u8 * 16, at.y as u8 * 16, at.z as u8 * 16, 1]).collect();
    let spread = (1..40).fold(Vox::default().model([256; 3], &sparse), |file, id| {
        file.transform(id, &[], 99, 0, &[&[("_t", &format!("{} 0 0", id * 256))]])
    });
    for (file, cause) in [
        (one().group(0, &[1]).transform(1, &[], 0, 0, &[]), "cycle"),
        ((0..100_000).fold(one(), |file, id| file.group(id, &[id + 1])), "256 deep"),
        (doubling(one(), 40), "instances"),
        (doubling(Vox::default().model([64; 3], &full), 15), "limit of 268435456 voxels"),
        (spread.group(0, &(1..40).collect::<Vec<_>>()).shape(99, &[(0, &[])]), "bricks"),
        (one().group(0, &[1, 2]).shape(1, &[(0, &[])]).transform(2, &[], 1, 0, &[&[("_t", "900000 0 0")]]), "a side"),
        (one().group(0, &[7]), "node 7"),
        (one().shape(0, &[(4, &[])]), "model 4"),
        (placed(&[("_r", "3")]), "not a rotation"),
        (placed(&[("_t", "1 2")]), "not a translation"),
        (placed(&[("_t", "2147483647 0 0")]), "not a translation"),
        (Vox::default().model([i32::MAX; 3], &[]), "absurd"),
        (
            Vox::default().chunk("SIZE", &[[1, 0, 0, 0].repeat(3)]).chunk("XYZI", &[vec![255; 4]]),
            "XYZI chunk is damaged",
        ),
        (one().chunk("nGRP", &[[0; 8].into(), vec![255, 255, 255, 127]]), "nGRP chunk is damaged"),
    ] {
        assert_refused("a.vox", &file.bytes(), cause);
    }
    let stone = [("minecraft:stone", 0)];
    for (nbt, cause) in [
        ([tag(10, "", &[])[..3].to_vec(), [10, 0, 0].repeat(200_000)].concat(), "nested"),
        (tag(10, "", &tag(9, "list", &[0, 127, 255, 255, 255])), "not an NBT tag"),
        (tag(10, "", &tag(12, "longs", &[127, 255, 255, 255])), "truncated"),
        (schematic(2, [-1; 3], &stone, &[0]), "calls for 281462092005375"),
        (schematic(3, [1; 3], &stone, &[9]), "index 9"),
        (schematic(7, [1; 3], &stone, &[0]), "version 7"),
        (tag(10, "", &[]), "no Version"),
        (vec![0; 257 << 20], "unpacks to more"),
    ] {
        assert_refused("a.schem", &gzip(&nbt), cause);
    }
    let (mut header, world) = good_world(hills());
    let mut flipped = gzip(&world);
    flipped[40] ^= 4;
    assert_refused("a.loom", &[header.clone(), flipped].concat(), "damaged");
    header[16] = 2;
    assert_refused("a.loom", &[header, gzip(&world)].concat(), "version 2");
    good_files().iter().for_each(|(name, _)| assert_refused(name, b"Some text that is not a scene at all.", "not"));
}

/// Changes a few bytes at a time, under any compression. `FRAMELOOM_FUZZ` sets the number of rounds.
#[test]
fn mutated_files_are_opened_or_refused() {
    let bricks = Scene::new(vec![Material::default(); 2], || [(IVec3::ZERO, 1)].into_iter()).unwrap();
    let ((header, of_hills), (_, of_bricks)) = (good_world(hills()), good_world(bricks));
    let seeds = [
        ("a.vox", good_vox().bytes()),
        ("a.schem", good_schematic(2)),
        ("a.schem", good_schematic(3)),
        ("a.loom", of_hills),
        ("a.loom", of_bricks),
    ];
    let (rng, mut opened) = (&mut fastrand::Rng::with_seed(51), 0);
    let rounds = std::env::var("FRAMELOOM_FUZZ").map_or(5000, |rounds| rounds.parse().unwrap());
    for (name, seed) in seeds.iter().cycle().take(rounds) {
        let mut bytes = seed.clone();
        for _ in 0..rng.u8(1..4) {
            // Near the ends, where the headers are, since a brick in between is mostly zeros.
            let at = rng.usize(..(bytes.len() - 4).min(700));
            let at = if rng.bool() { at } else { bytes.len() - 5 - at };
            match rng.u8(..4) {
                0 => bytes[at] = rng.u8(..),
                1 => bytes[at] ^= 1 << rng.u8(..8),
                2 => bytes[at..at + 4]
                    .copy_from_slice(&[0, 1, -1, i32::MAX, i32::MIN, 65_536][rng.usize(..6)].to_le_bytes()),
                _ => drop(bytes.splice(at..at + 1, vec![rng.u8(..); rng.usize(..3)])),
            }
        }
        let bytes = match *name {
            "a.vox" => bytes,
            "a.schem" => gzip(&bytes),
            _ => [header.clone(), gzip(&bytes)].concat(),
        };
        match open(name, &bytes) {
            Ok(mut world) => {
                let voxels = world.read(region([-2; 3], [8; 3]));
                assert!(
                    voxels.materials.iter().all(|id| (*id as usize) < world.materials().len())
                        && world.framing(60.0, 1.0).0.is_finite()
                );
                while world.undo() {}
                opened += 1;
            }
            Err(error) => assert!(error.message().contains(name)),
        }
    }
    assert!((rounds / 20..rounds * 3 / 4).contains(&opened), "{opened} of {rounds} were opened");
}

#[test]
fn every_command_ends_with_status_1_on_a_bad_scene() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cut.vox"), &good_vox().bytes()[..50]).unwrap();
    std::fs::write(folder.path().join("good.vox"), good_vox().bytes()).unwrap();
    std::fs::write(folder.path().join("notes.txt"), "hello").unwrap();
    std::fs::write(folder.path().join("plain.ron"), "Graph()").unwrap();
    std::fs::create_dir(folder.path().join("folder.vox")).unwrap();
    let scenes = [
        ("cut.vox", "truncated"),
        ("gone.vox", "No such file"),
        ("notes.txt", "ends in .loom"),
        ("folder.vox", "not a plain file"),
    ];
    let runs = ["", "info", "check", "profile", "render --out x.png"]
        .into_iter()
        .flat_map(|command| scenes.map(|(name, cause)| (format!("{command} {name}"), name, cause)));
    let others =
        [("render plain.ron good.vox --out x.png", "draws no voxels"), ("info good.vox --height 9", "not a heightmap")];
    for (args, name, cause) in runs.chain(others.map(|(args, cause)| (args.to_owned(), "good.vox", cause))) {
        let output = run(folder.path(), &args);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(name) && said.contains(cause) && output.stdout.is_empty(),
            "{args}: {said}"
        );
    }
}

#[test]
fn worlds_that_would_take_hours_or_gigabytes_to_send_are_refused() {
    let spikes = (0..1024 * 1024).map(|column| column % 2 * 99_999).collect();
    assert!(Scene::terrain(vec![Material::default(); 2], 1024, spikes, vec![(0, 1)]).unwrap_err().contains("so steep"));

    let mut world = World::new(hills());
    let cube = |min, side| Shape::Box(region([min; 3], [side; 3]), 1);
    assert!(world.edit(Edit::place(cube(1, 99_998))).unwrap_err().message().contains("faces"));
    world.edit(Edit::place(cube(0, 98_304))).unwrap();
    assert!(world.edit(Edit::erase(cube(1, 90_000))).unwrap_err().message().contains("faces"));
    world.edit(Edit::erase(cube(-1_000_001, 3_000_000))).unwrap();
}
