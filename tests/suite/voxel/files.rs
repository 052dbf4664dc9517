//! Scenes from files, and worlds to them.

use std::path::PathBuf;

use frameloom::glam::{DVec3, IVec3, ivec3};
use frameloom::voxel::{Edit, Material, OpenOptions, Region, SURVEY_GRAPH, Scene, Shape, Survey, World};
use frameloom::{Files, Options};

use super::builders::{Vox, gzip, open, schematic};
use super::model::{random_edit, region};
use super::rig::{Rig, empty_world};
use super::tree::ARENA;
use crate::support::{gpu, succeed};

fn filled(world: &World) -> Vec<([i32; 3], Material)> {
    let all = world.bounds().voxels().zip(world.read(world.bounds()).materials);
    all.filter(|(_, id)| *id != 0).map(|(at, id)| (at.into(), world.materials()[id as usize])).collect()
}

fn places(world: &World) -> Vec<[i32; 3]> {
    filled(world).into_iter().map(|(at, _)| at).collect()
}

#[test]
fn a_vox_model_takes_all_48_orientations_about_its_pivot() {
    let voxels = [[0, 0, 0, 1], [2, 0, 0, 2], [0, 3, 0, 3], [1, 1, 1, 4]];
    let codes: Vec<usize> =
        (0..128).filter(|code| code & 3 != 3 && code >> 2 & 3 != 3 && code & 3 != code >> 2 & 3).collect();
    assert_eq!(codes.len(), 48);
    for code in codes {
        // A second model of one voxel marks the origin.
        let file = Vox::default()
            .model([3, 4, 2], &voxels)
            .model([1, 1, 1], &[[0, 0, 0, 9]])
            .transform(0, &[], 1, -1, &[&[]])
            .group(1, &[2, 4]);
        let file = file
            .transform(2, &[], 3, 0, &[&[("_r", &code.to_string()), ("_t", "7 -9 5")]])
            .shape(3, &[(0, &[])])
            .shape(4, &[(1, &[])]);
        let columns = [code & 3, code >> 2 & 3, 3 - (code & 3) - (code >> 2 & 3)];
        let cell = |[x, y, z, _]: [u8; 4]| {
            let centre = DVec3::new(x.into(), y.into(), z.into()) + 0.5 - DVec3::new(1.0, 2.0, 1.0);
            let turned = DVec3::from(
                [0, 1, 2].map(|row| centre[columns[row]] * if code >> (4 + row) & 1 == 1 { -1.0 } else { 1.0 }),
            );
            let cell = (turned + DVec3::new(7.0, -9.0, 5.0)).floor().as_ivec3();
            ivec3(cell.x, cell.z, -cell.y)
        };
        let mut expected: Vec<_> = voxels.map(cell).into_iter().chain([IVec3::ZERO]).map(<[i32; 3]>::from).collect();
        expected.sort_by_key(|[x, y, z]| [*z, *y, *x]);
        assert_eq!(places(&open("a.vox", &file.bytes()).unwrap()), expected, "rotation {code}");
    }
}

#[test]
fn a_vox_graph_nests_hides_and_overlaps_in_its_first_frame() {
    let at = |shift| [("_t", shift)];
    let file = Vox::default().model([1; 3], &[[0, 0, 0, 1]]).model([1; 3], &[[0, 0, 0, 216]]).keyed(
        "LAYR",
        3,
        &[("_hidden", "1")],
    );
    let file = (file.transform(0, &[], 1, -1, &[&[]]).group(1, &[20, 2, 3, 5, 7, 8, 21]).shape(20, &[(0, &[])]))
        .shape(21, &[(0, &[("_f", "4")]), (1, &[("_f", "0")])])
        .transform(2, &[("_hidden", "1")], 20, 0, &[&at("1 0 0")])
        .transform(3, &[], 4, 3, &[&at("2 0 0")])
        .group(4, &[7])
        // A quarter turn about z, which takes its child's +x to +y.
        .transform(5, &[], 6, 0, &[&[("_r", "17"), ("_t", "9 -3 0")]])
        .transform(6, &[], 20, 0, &[&at("3 0 0")])
        .transform(7, &[], 20, 0, &[&at("0 0 4")])
        .transform(8, &[], 20, 0, &[&[("_f", "9"), ("_t", "5 5 5")], &[("_f", "0"), ("_t", "5 0 0")]]);
    let (white, red) = (Material::srgb([255; 3]), Material::srgb([0xee, 0, 0]));
    assert_eq!(
        filled(&open("a.vox", &file.bytes()).unwrap()),
        [([0, 0, 0], red), ([5, 0, 0], white), ([8, 0, 0], white), ([0, 4, 0], white)]
    );
}

#[test]
fn vox_colours_and_materials_go_by_colour_index_and_type() {
    let row = |colors: &[u8]| {
        Vox::default().model([9, 1, 1], &(0..).zip(colors).map(|(x, color)| [x, 0, 0, *color]).collect::<Vec<_>>())
    };
    let materials = |file: Vox| {
        filled(&open("a.vox", &file.bytes()).unwrap()).into_iter().map(|(_, material)| material).collect::<Vec<_>>()
    };
    let defaults = [0xffffcc, 0xffccff, 0xccffff, 0x000033, 0x110000, 0x00ee00, 0x0000bb, 0x111111];
    assert_eq!(materials(row(&[2, 7, 37, 215, 225, 226, 238, 255])), defaults.map(Material::hex));

    let file = (row(&[1, 2, 3, 4, 5])
        .chunk("RGBA", &[(0..=255).flat_map(|place| [place, 0, 0, 255]).collect()])
        .chunk("IMAP", &[(0..=255).rev().collect()]))
    .keyed("MATL", 1, &[("_type", "_glass"), ("_trans", "0.75"), ("_ior", "0.5"), ("_rough", "0")])
    .keyed("MATL", 2, &[("_type", "_metal"), ("_weight", "1"), ("_rough", "0.25"), ("_ior", "0.5"), ("_trans", "0.9")])
    .keyed("MATL", 3, &[("_type", "_emit"), ("_emit", "0.5"), ("_flux", "1")])
    .keyed("MATL", 4, &[("_type", "_diffuse"), ("_emit", "1"), ("_metal", "1")])
    .keyed("MATL", 5, &[("_type", "_emit"), ("_emit", "NaN")]);
    let red = |level| Material::srgb([level, 0, 0]);
    assert_eq!(materials(file), [red(0).glass(0.25, 1.5), red(1).metal(0.25), red(2).glowing(2.5), red(3), red(4)]);
}

#[test]
fn schematics_of_both_versions_give_each_block_but_air_a_voxel() {
    let palette = [
        ("minecraft:stone", 0),
        ("minecraft:air", 5),
        ("minecraft:cave_air", 1),
        ("mod:strange[a=b]", 300),
        ("minecraft:red_stained_glass", 2),
    ];
    let palette = [
        &palette[..],
        &[("minecraft:water[level=0]", 3), ("minecraft:glowstone", 4), ("minecraft:oak_stairs[facing=east]", 6)],
    ]
    .concat();
    for version in [2, 3] {
        let blocks = [5, 5, 5, 1, 1, 1, 5, 0, 300, 5, 2, 5, 5, 3, 5, 5, 4, 6];
        let world = open("a.schem", &gzip(&schematic(version, [3, 3, 2], &palette, &blocks))).unwrap();
        assert_eq!(places(&world), [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]);
        let [stone, strange, water, glass, lamp, oak] =
            filled(&world).into_iter().map(|(_, material)| material).collect::<Vec<_>>()[..]
        else {
            panic!()
        };
        assert!(
            [stone, strange, oak]
                .iter()
                .all(|plain| plain.opacity == 1.0 && plain.emission == 0.0 && plain.color[1] > 0.05)
        );
        assert!(
            water.opacity < 1.0
                && water.color[2] > water.color[0]
                && glass.opacity < 1.0
                && glass.color[0] > 4.0 * glass.color[2]
        );
        assert!(lamp.emission > 1.0 && oak.color[0] > oak.color[2]);
    }
}

#[test]
fn a_heightmap_of_8_or_16_bits_runs_across_and_down() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    image::GrayImage::from_raw(3, 2, vec![0, 51, 102, 255, 153, 204]).unwrap().save(path("8.png")).unwrap();
    image::ImageBuffer::<image::Luma<u16>, _>::from_raw(3, 2, vec![0, 13107, 26214, 65535, 39321, 52494])
        .unwrap()
        .save(path("16.png"))
        .unwrap();
    image::RgbImage::from_fn(6, 4, |x, y| [x as u8 / 2 * 100, y as u8 / 2 * 200, 7].into())
        .save(path("colors.png"))
        .unwrap();
    for (name, last) in [("8.png", 800), ("16.png", 801)] {
        let world = World::open(
            &Files::default(),
            path(name),
            &OpenOptions { height: Some(1000), colors: Some(path("colors.png")) },
        )
        .unwrap();
        let voxels = world.read(world.bounds());
        for (column, height) in region([0; 3], [3, 1, 2]).voxels().zip([1, 200, 400, 1000, 600, last]) {
            assert_eq!((0..1000).take_while(|y| voxels.get(column.with_y(*y)) != 0).count() as i32, height);
            let top = world.materials()[voxels.get(column.with_y(height - 1)) as usize];
            assert_eq!(top, Material::srgb([column.x as u8 * 100, column.z as u8 * 200, 7]));
        }
    }
    let info: serde_json::Value =
        serde_json::from_str(&succeed(folder.path(), "info 8.png --height 10 --json")).unwrap();
    // Columns of 1, 2, 4 and 10, 6, 8: tops and bottoms, the walls around, and the steps between.
    assert_eq!(
        (&info["voxels"], &info["size"], &info["exposed_faces"]),
        (&31.into(), &serde_json::json!([3, 10, 2]), &(12 + 54 + 26).into())
    );
    assert_eq!(info["centroid"][2], 0.5 + 24.0 / 31.0);
}

fn edited(mut world: World, seed: u64) -> World {
    let (rng, glass) =
        (&mut fastrand::Rng::with_seed(seed), world.material(Material::hex(0x123456).glass(0.25, 1.25)).unwrap());
    (0..40).for_each(|_| world.edit(random_edit(rng, ARENA, glass)).unwrap());
    world.merge_last(3);
    world
}

#[test]
fn a_saved_world_opens_whole_with_its_history() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my world.loom");
    let hills = Scene::terrain(
        vec![Material::hex(0x80a040); 3],
        30,
        (0..600).map(|column| column % 23).collect(),
        vec![(0, 1), (9, 2)],
    )
    .unwrap();
    let bricks = Scene::new(vec![Material::hex(0x405060); 4], || {
        region([5; 3], [20; 3]).voxels().map(|at| (at, (at.element_sum() % 4) as u16))
    })
    .unwrap();
    for scene in [hills, bricks, Scene::default()] {
        let mut world = edited(World::new(scene), 40);
        assert!(world.is_unsaved());
        world.save(&path).unwrap();
        let mut opened = World::open(&Files::default(), &path, &OpenOptions::default()).unwrap();
        assert!(!world.is_unsaved() && !opened.is_unsaved() && opened.materials() == world.materials());
        for _ in 0..3 {
            assert!(opened.read(ARENA) == world.read(ARENA) && opened.history() == world.history());
            assert!(opened.undo() && world.undo() && opened.is_unsaved());
        }
    }
    // A save that fails leaves the old file, and no litter.
    let before = std::fs::read(&path).unwrap();
    let error = empty_world(1).save(folder.path().join("missing/a.loom")).unwrap_err().message();
    assert!(error.contains("a.loom") && empty_world(1).save(path.with_extension("vox")).is_err());
    assert!(std::fs::read(&path).unwrap() == before && std::fs::read_dir(folder.path()).unwrap().count() == 1);
}

/// The file never changes, and must open for ever.
#[test]
fn a_world_of_format_1_opens() {
    let world = open("old.loom", include_bytes!("format-1.loom")).unwrap();
    let (grass, glass) = (Material::hex(0x80a040), Material::hex(0x123456).glass(0.25, 1.25));
    let expected = [
        ([0, 0, 0], grass),
        ([1, 0, 0], glass),
        ([1, 1, 0], grass),
        ([5, 1, 0], glass),
        ([0, 0, 1], grass),
        ([0, 1, 1], grass),
        ([3, 3, 3], grass),
    ];
    assert_eq!((filled(&world), world.history()), (expected.to_vec(), (4, 0)));
}

#[test]
fn an_exported_region_opens_as_the_same_voxels() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("part.vox");
    let mut world = edited(empty_world(20), 41);
    let looks = [Material::hex(0xffcc00).metal(0.5), Material::hex(0xff8800).glowing(5.0)]
        .map(|material| world.material(material).unwrap());
    // Longer than one model can be, and touching every side of the region.
    world.edit(Edit::place(Shape::Box(region([-31, -20, -11], [301, 1, 1]), looks[0]))).unwrap();
    world.edit(Edit::place(Shape::Box(region([-31, 30, -11], [1, 1, 270]), looks[1]))).unwrap();
    let part = region([-31, -20, -11], [301, 51, 270]);
    world.export_vox(part, &path).unwrap();
    let opened = World::open(&Files::default(), &path, &OpenOptions::default()).unwrap();
    assert_eq!(opened.bounds().size(), part.size());
    let materials = |world: &World, part: Region| {
        world
            .read(part)
            .materials
            .into_iter()
            .map(|id| (id != 0).then(|| world.materials()[id as usize]))
            .collect::<Vec<_>>()
    };
    assert!(materials(&opened, opened.bounds()) == materials(&world, part));

    // Of too many materials, each becomes a near one.
    let greys = (0..=1000).map(|step| Material { color: [step as f32 / 1000.0; 3], ..Material::default() }).collect();
    let many = World::new(Scene::new(greys, || (1..=1000).map(|step| (ivec3(step, 0, 0), step as u16))).unwrap());
    many.export_vox(many.bounds(), &path).unwrap();
    let near = filled(&World::open(&Files::default(), &path, &OpenOptions::default()).unwrap());
    assert!(
        near.len() == 1000 && near.iter().zip(filled(&many)).all(|(a, b)| (a.1.color[0] - b.1.color[0]).abs() < 0.015)
    );
}

fn survey(rig: &mut Rig, world: World) -> Survey {
    rig.world = world;
    rig.until(World::is_tidy);
    rig.frame();
    Survey::take(&mut rig.runner).unwrap()
}

/// Also over the folder in `FRAMELOOM_CORPUS`, if that is set, against the `expected.tsv` in it.
#[test]
fn the_gpu_counts_the_voxels_and_faces_that_a_scene_has() {
    let mut rig = Rig::on(gpu(), Options::new(SURVEY_GRAPH).size(1, 1), empty_world(1), &[]);
    let world = edited(empty_world(3), 42);
    let (voxels, all) = (world.read(ARENA), places(&world).into_iter().map(IVec3::from).collect::<Vec<_>>());
    let faces = all
        .iter()
        .flat_map(|at| IVec3::AXES.into_iter().flat_map(move |axis| [*at + axis, *at - axis]))
        .filter(|beside| voxels.get(*beside) == 0)
        .count();
    let bounds = all.iter().fold(Region::default(), |bounds, at| bounds.join(Region::new(*at, IVec3::ONE)));
    let centroid = all.iter().map(|at| (*at - bounds.min).as_dvec3() + 0.5).sum::<DVec3>() / all.len() as f64;
    let found = survey(&mut rig, world);
    assert_eq!((found.voxels, found.exposed_faces, found.bounds), (all.len() as u64, faces as u64, bounds));
    assert!(found.centroid.distance(centroid) < 1e-9);

    // More voxels than 32 bits count.
    let mut slab = empty_world(1);
    slab.edit(Edit::place(Shape::Box(region([0; 3], [2048, 1024, 2049]), 1))).unwrap();
    let found = survey(&mut rig, slab);
    assert_eq!((found.voxels, found.centroid), (2048 * 1024 * 2049, DVec3::new(1024.0, 512.0, 1024.5)));

    let Some(corpus) = std::env::var_os("FRAMELOOM_CORPUS").map(PathBuf::from) else { return };
    for line in std::fs::read_to_string(corpus.join("expected.tsv")).unwrap().lines().skip(1) {
        let (name, rest) = line.split_once('\t').unwrap();
        let expected: Vec<f64> = rest.split('\t').take(8).map(|number| number.parse().unwrap()).collect();
        let found =
            survey(&mut rig, World::open(&Files::default(), corpus.join(name), &OpenOptions::default()).unwrap());
        let found = [
            &[found.voxels as f64][..],
            &found.bounds.size().as_dvec3().to_array(),
            &[found.exposed_faces as f64],
            &found.centroid.to_array(),
        ]
        .concat();
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 6e-5), "{name}: {found:?}, not {expected:?}");
    }
}

#[path = "../../../examples/edit_world.rs"]
#[allow(dead_code, reason = "its `main` only reads the command line")]
mod example;

#[test]
fn the_example_puts_a_ball_in_a_bowl() {
    let folder = tempfile::tempdir().unwrap();
    example::build_bowl(folder.path()).unwrap();
    let world = World::open(&Files::default(), folder.path().join("bowl.loom"), &OpenOptions::default()).unwrap();
    // Two voxels of the bowl, painted with moss, and glass from there up.
    assert_eq!(world.read(region([0, 0, 0], [1, 4, 1])).materials, [2, 2, 3, 3]);
    assert_eq!(image::open(folder.path().join("bowl.png")).unwrap().width(), 320);
}
