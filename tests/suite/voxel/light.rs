//! What the lit picture must show.

use frameloom::glam::{DVec3, Vec3, dvec3};
use frameloom::voxel::{Edit, GRAPH, Material, Scene, Shape, World};
use frameloom::{Camera, Options};

use super::model::region;
use super::rig::{Rig, island_folder};
use crate::support::{gpu, run, succeed};

pub fn add(world: &mut World, min: [i32; 3], size: [i32; 3], material: Material) {
    let id = world.material(material).unwrap();
    world.edit(Edit::place(Shape::Box(region(min, size), id))).unwrap();
}

/// The mean of `hdr` in a narrow view from `eye` to `point`.
pub fn light_at(rig: &mut Rig, eye: DVec3, point: DVec3) -> Vec3 {
    rig.runner.camera = Camera { fov: 2.0, ..Camera::looking(eye, point) };
    rig.frame();
    let texels = rig.runner.read("hdr").unwrap().to_f64();
    texels.chunks(4).map(|texel| DVec3::from_slice(texel).as_vec3()).sum::<Vec3>() / (texels.len() / 4) as f32
}

#[test]
fn the_sun_casts_shadows_that_glass_tints_and_materials_look_their_part() {
    let mut world = World::new(Scene::default());
    add(&mut world, [-200, -1, -200], [400, 1, 400], Material::default());
    add(&mut world, [20, 30, -5], [10, 1, 10], Material::default());
    add(&mut world, [50, 30, -5], [10, 1, 10], Material::hex(0xff2020).glass(0.1, 1.5));
    add(&mut world, [-40, 0, -5], [10, 1, 10], Material::hex(0x20ff20).glowing(5.0));
    add(&mut world, [-70, 0, -5], [10, 1, 10], Material::default().metal(0.0));
    add(&mut world, [-70, 0, -40], [10, 40, 1], Material::hex(0x2020ff).glowing(5.0));
    let mut rig =
        Rig::on(gpu(), Options::new(GRAPH).size(8, 8).keep("hdr"), world, &[("hour", 12.0), ("latitude", 0.0)]);
    rig.until(World::is_in_step);
    let floor = |rig: &mut Rig, x: f64| light_at(rig, dvec3(x, 12.0, 20.0), dvec3(x, 0.5, 0.0));

    let (sunlit, shaded, tinted) = (floor(&mut rig, 0.0), floor(&mut rig, 25.0), floor(&mut rig, 55.0));
    assert!(sunlit.min_element() > 0.9 && sunlit.max_element() < 1.7, "white in sunlight is about 1, not {sunlit}");
    assert!(
        shaded.x < 0.4 * sunlit.x && shaded.z > shaded.x && shaded.x > 0.05,
        "the shadow has only the sky's light, not {shaded}"
    );
    assert!(tinted.x > 0.8 * sunlit.x && tinted.y < 0.6 * sunlit.y, "red glass gives {tinted}");
    assert!(floor(&mut rig, -35.0).y > 5.0, "the lamp glows");
    let mirrored = floor(&mut rig, -65.0);
    assert!(mirrored.z > 4.0 && mirrored.x < 0.5, "the mirror shows the blue wall, not {mirrored}");
    let through = light_at(&mut rig, dvec3(55.0, 60.0, -20.0), dvec3(55.0, 30.0, 0.0));
    assert!(through.x > 0.7 && through.y < 0.5 * through.x, "the floor is seen through the red pane, not {through}");

    rig.runner.toggle("shadows", false).unwrap();
    assert!(floor(&mut rig, 25.0).x > 0.85 * sunlit.x);
    rig.runner.toggle("shadows", true).unwrap();
    // Under a low roof the sky is hidden too, unless the pass that finds that out is off.
    add(&mut rig.world, [100, 4, -40], [80, 1, 80], Material::hex(0x101010));
    let under_roof = |rig: &mut Rig| light_at(rig, dvec3(140.0, 3.0, 4.0), dvec3(140.0, 0.0, 0.0));
    assert!(under_roof(&mut rig).z < 0.2 * shaded.z);
    rig.runner.toggle("sky_light", false).unwrap();
    assert!(under_roof(&mut rig).z > 0.7 * shaded.z);
}

#[test]
fn with_no_display_the_program_writes_a_picture_and_says_where() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("frameloom.png"), "the user's own").unwrap();
    let said = succeed(folder.path(), "--size 128x72");
    assert!(said.contains("no display") && said.contains("frameloom-2.png"), "{said}");
    let picture = image::open(folder.path().join("frameloom-2.png")).unwrap().into_rgb8();
    let count = |is: fn([i32; 3]) -> bool| picture.pixels().filter(|pixel| is(pixel.0.map(i32::from))).count();
    let (woods, sky, snow) = (
        count(|[r, g, b]| g > r + 15 && g > b + 10),
        count(|[r, g, b]| b > r + 50 && b > g + 30),
        count(|[r, g, b]| r.min(g).min(b) > 190),
    );
    assert!(woods > 1000 && sky > 1000 && snow > 30, "{woods} pixels of woods, {sky} of sky and {snow} of white");

    // The same bytes, however many rounds the loading takes.
    succeed(
        folder.path(),
        "render --size 128x72 --set tree_update/chunks_per_frame=7 --set pool_kib=8 --out again.png",
    );
    let bytes = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert!(bytes("again.png") == bytes("frameloom-2.png") && bytes("frameloom.png") == b"the user's own");
}

#[test]
fn a_scene_gives_the_same_bytes_however_many_rounds_its_loading_takes() {
    let folder = island_folder();
    let render = |options: &str| {
        succeed(folder.path(), &format!("render island.loom --size 128x72 {options} --out x.png"));
        std::fs::read(folder.path().join("x.png")).unwrap()
    };
    assert!(render("") == render("--set tree_update/bricks_per_frame=37 --set pool_kib=8"));
}

#[test]
fn each_config_and_view_renders_its_own_picture() {
    let folder = tempfile::tempdir().unwrap();
    let choices = [
        "--config mobile",
        "--config balanced",
        "--config high",
        "--set show=steps",
        "--set show=normals",
        "--set show=distance",
        "--set first_cast=raster --set show=quads",
        "--set first_cast=raster --set show=chunks",
        "--set first_cast=raster --set show=detail",
        "--set first_cast=raster --set show=overdraw",
        "--off cast",
    ];
    let pictures: std::collections::HashSet<_> = (choices.iter())
        .map(|choice| {
            succeed(folder.path(), &format!("render --size 64x36 {choice} --out x.png"));
            std::fs::read(folder.path().join("x.png")).unwrap()
        })
        .collect();
    assert_eq!(pictures.len(), choices.len());
    let unknown = run(folder.path(), "render --config hihg --out x.png");
    assert!(unknown.status.code() == Some(1) && String::from_utf8_lossy(&unknown.stderr).contains("high.ron"));
}

#[test]
fn profile_times_the_passes_of_a_loaded_scene() {
    let folder = island_folder();
    let profile: serde_json::Value =
        serde_json::from_str(&succeed(folder.path(), "profile island.loom --size 64x36 --frames 2 --json")).unwrap();
    let paths = |list: &str| {
        profile[list].as_array().unwrap().iter().map(|row| row["path"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert!(
        ["cast/beam", "cast/rays", "shadows/rays", "shade"].iter().all(|pass| paths("passes").contains(pass)),
        "{profile}"
    );
    // The scene was in the tree before the first frame, so no edit is applied in those that are timed.
    assert!(paths("groups").contains(&"tree_update") && !paths("groups").contains(&"tree_update/apply"), "{profile}");
    let missing = run(folder.path(), "profile island.loom --size 64x36 --set budget_mib=0.02");
    assert!(missing.status.code() == Some(1) && String::from_utf8_lossy(&missing.stderr).contains("does not fit"));
}
