//! Shadow maps against rays and against geometry, and when they are redrawn.

use frameloom::Options;
use frameloom::glam::{DVec3, Vec3, dvec3, ivec3};
use frameloom::voxel::{Edit, GRAPH, Material, Scene, Shape, World};

use crate::support::gpu;
use crate::voxel::light::add;
use crate::voxel::model::region;
use crate::voxel::rig::Rig;

fn mobile(world: World, settings: &[(&str, f64)]) -> Rig {
    let options =
        Options::new("@/configs/mobile.ron").default_graph(GRAPH).size(160, 96).keep("sunlight").keep("lamplight");
    Rig::on(
        gpu(),
        ["shade", "oit", "aerial"].iter().fold(options, |options, pass| options.toggle(pass, false)),
        world,
        settings,
    )
}

fn texels(rig: &mut Rig, name: &str) -> Vec<Vec3> {
    let counters = rig.counted_frame();
    assert_eq!(counters["shadows_fell_back_to_rays"], 0.0);
    rig.runner.read(name).unwrap().to_f64().chunks(4).map(|texel| DVec3::from_slice(texel).as_vec3()).collect()
}

/// On the top of a floor whose surface is at `point`, from just above it.
fn light_on(rig: &mut Rig, name: &str, point: DVec3) -> Vec3 {
    rig.runner.camera.fov = 2.0;
    rig.aim(point + dvec3(0.5, 2.0, 0.5), point);
    texels(rig, name)[160 * 48 + 80]
}

/// The part of the pixels whose sunlight is about that of rays.
fn like_rays(rig: &mut Rig) -> f64 {
    let mapped = texels(rig, "sunlight");
    rig.runner.set("shadow_maps", false).unwrap();
    let traced = texels(rig, "sunlight");
    rig.runner.set("shadow_maps", true).unwrap();
    assert!(
        traced.iter().filter(|light| light.x < 0.1).count() > 1000
            && traced.iter().filter(|light| light.x > 0.9).count() > 1000
    );
    mapped.iter().zip(&traced).filter(|(a, b)| (**a - **b).abs().max_element() < 0.5).count() as f64
        / traced.len() as f64
}

#[test]
fn they_are_about_what_rays_give_near_and_far() {
    let mut rig = mobile(World::new(Scene::showcase()), &[]);
    for (eye, hour) in
        [(dvec3(238.0, 92.0, 308.0), 14.4), (dvec3(190.0, 60.0, 200.0), 7.5), (dvec3(190.0, 60.0, 200.0), 23.0)]
    {
        rig.runner.set("hour", hour).unwrap();
        rig.aim(eye, dvec3(142.0, 34.0, 160.0));
        let alike = like_rays(&mut rig);
        assert!(alike > 0.94, "{alike} from {eye} at {hour}");
    }
    rig.world = World::endless();
    rig.runner.set("hour", 16.5).unwrap();
    rig.aim(dvec3(-13_840.0, 9050.0, -13_184.0), dvec3(-20_000.0, 6000.0, -20_000.0));
    let alike = like_rays(&mut rig);
    assert!(alike > 0.9, "{alike} of the endless world");
}

#[test]
fn glass_tints_what_is_under_it_and_not_what_is_over_it() {
    let mut world = World::new(Scene::default());
    let (red, blue) = (Material::hex(0xff4040).glass(0.1, 1.5), Material::hex(0x4080ff).glass(0.2, 1.33));
    add(&mut world, [-60, -1, -60], [120, 1, 120], Material::default());
    add(&mut world, [-20, 40, -10], [40, 1, 20], red);
    add(&mut world, [0, 10, -10], [40, 3, 20], blue);
    add(&mut world, [12, 25, -10], [8, 1, 20], Material::default());
    add(&mut world, [-50, 0, -10], [20, 12, 20], blue);
    // So many thin panes that each takes a little.
    (0..100)
        .for_each(|pane| add(&mut world, [0, 5 + 2 * pane, 30], [10, 1, 10], Material::default().glass(0.005, 1.5)));
    let mut rig = mobile(world, &[("hour", 12.0), ("latitude", 0.0)]);
    let through =
        |glass: Material, length: f32| (1.0 - glass.opacity) * Vec3::from(glass.color).powf(0.35 + 0.045 * length);
    for (point, expected) in [
        (dvec3(50.0, 0.0, 0.0), Vec3::ONE),
        (dvec3(-10.0, 0.0, 0.0), through(red, 1.0)),
        (dvec3(30.0, 0.0, 0.0), through(blue, 3.0)),
        (dvec3(6.0, 0.0, 0.0), through(red, 1.0) * through(blue, 3.0)),
        (dvec3(16.0, 26.0, 0.0), through(red, 1.0)),
        (dvec3(16.0, 0.0, 0.0), Vec3::ZERO),
        (dvec3(-40.0, 0.0, 0.0), through(blue, 12.0)),
        (dvec3(5.0, 0.0, 35.0), Vec3::splat(0.995f32.powi(100))),
    ] {
        let light = light_on(&mut rig, "sunlight", point);
        assert!((light - expected).abs().max_element() < 0.025, "{light} and not {expected} at {point}");
    }
}

#[test]
fn the_four_brightest_lamps_give_light_that_walls_stop_and_glass_tints() {
    let mut world = World::new(Scene::default());
    add(&mut world, [-200, -1, -60], [500, 1, 120], Material::default());
    let lamps = [(-160, 80.0), (-80, 80.0), (0, 80.0), (80, 80.0), (224, 3.0)];
    lamps
        .into_iter()
        .for_each(|(x, emission)| add(&mut world, [x + 8, 6, 8], [1; 3], Material::default().glowing(emission)));
    add(&mut world, [12, 0, 0], [1, 12, 16], Material::default());
    add(&mut world, [0, 0, 3], [12, 12, 1], Material::hex(0x20ff20).glass(0.0, 1.5));
    let mut rig = mobile(world, &[]);
    // 80 from one face, 6.5 above the floor and 4 along it.
    let open = 80.0 * 6.5 / (std::f32::consts::PI * (6.5f32 * 6.5 + 16.0).powf(1.5));
    for x in [-160.0, -80.0, 0.0, 80.0] {
        let light = light_on(&mut rig, "lamplight", dvec3(x + 8.5, 0.0, 12.5));
        assert!((light / open - 1.0).abs().max_element() < 0.03, "{light} and not {open} at {x}");
    }
    assert!(light_on(&mut rig, "lamplight", dvec3(16.0, 0.0, 8.5)).x < 0.001);
    let tinted = light_on(&mut rig, "lamplight", dvec3(8.5, 0.0, -2.0));
    assert!(tinted.y > 0.05 && tinted.x < 0.3 * tinted.y, "{tinted}");

    rig.world.edit(Edit::erase(Shape::Box(region([12, 0, 0], [1, 12, 16]), 0))).unwrap();
    assert!(light_on(&mut rig, "lamplight", dvec3(16.0, 0.0, 8.5)).x > 0.1);
    rig.world.edit(Edit::erase(Shape::voxel(ivec3(8, 6, 8), 0))).unwrap();
    assert!(light_on(&mut rig, "lamplight", dvec3(16.0, 0.0, 8.5)).x < 0.005);
    assert!(light_on(&mut rig, "lamplight", dvec3(232.5, 0.0, 8.5)).x > 0.0, "the faint one has a place now");
}

#[test]
fn a_still_world_redraws_nothing_and_an_edit_only_its_own_tiles() {
    let mut rig = mobile(World::new(Scene::showcase()), &[("shadows/maps/lamps", 0.0)]);
    rig.aim(dvec3(190.0, 70.0, 200.0), dvec3(142.0, 34.0, 160.0));
    let first = rig.counted_frame();
    rig.frame();
    let (before, still) = (texels(&mut rig, "sunlight"), rig.counted_frame());
    assert_eq!(["chunks_remeshed", "shadow_tiles_redrawn", "shadow_quads_drawn"].map(|name| still[name]), [0.0; 3]);

    let (roof, glass) =
        (Shape::Box(region([150, 66, 176], [10, 1, 10]), 4), Shape::Box(region([161, 62, 186], [8, 1, 8]), 1));
    for edits in
        [vec![Edit::place(roof.clone()), Edit::place(glass.clone())], vec![Edit::erase(roof), Edit::erase(glass)]]
    {
        rig.world.edit_all(edits).unwrap();
        let (edited, patched) = (rig.counted_frame(), texels(&mut rig, "sunlight"));
        assert!((1.0..first["shadow_tiles_redrawn"] / 4.0).contains(&edited["shadow_tiles_redrawn"]), "{edited:?}");
        assert!(edited["shadow_quads_drawn"] < first["shadow_quads_drawn"] / 2.0, "{edited:?} {first:?}");
        // Skipping a frame makes them start again.
        rig.runner.toggle("shadows/maps", false).unwrap();
        rig.frame();
        rig.runner.toggle("shadows/maps", true).unwrap();
        assert!(
            rig.counted_frame()["shadow_tiles_redrawn"] == first["shadow_tiles_redrawn"]
                && patched == texels(&mut rig, "sunlight")
        );
        assert_eq!(patched == before, rig.world.history().0 == 2);
    }

    rig.runner.set("quad_mib", 0.01).unwrap();
    assert_eq!(rig.counted_frame()["shadows_fell_back_to_rays"], 1.0);
    let stood_in = rig.runner.read("sunlight").unwrap().to_f64();
    rig.runner.set("shadow_maps", false).unwrap();
    rig.frame();
    assert!(stood_in == rig.runner.read("sunlight").unwrap().to_f64());
}
