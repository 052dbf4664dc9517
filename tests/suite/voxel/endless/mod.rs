//! Worlds whose detail falls with distance.

mod curve;
mod detail;
mod edits;
mod sources;
mod terrain;

use frameloom::glam::{DVec3, IVec3};
use frameloom::voxel::{GRAPH, World};
use frameloom::{Camera, Files, Options};

use super::rays::pixel_directions;
use super::rig::{READ_BACK, Rig};
use crate::support::{files, gpu};

const KM: f64 = 4000.0;

/// WGSL expressions: the height at `place`, and the material of a `voxel` under the top one, which is of material 2.
#[derive(Clone, Copy)]
struct Terrain(&'static str, &'static str);

const FLAT: Terrain = Terrain("0", "1");

impl Terrain {
    fn save(self, files: &Files) {
        let Self(height, inside) = self;
        let land = format!(
            r#"#import "noise.wgsl"
            struct Land {{ height: i32 }}
            fn land_at(place: vec2i, width: i32) -> Land {{ return Land({height}); }}"#
        );
        let terrain = format!(
            r#"#import "../material.wgsl"
            #import "ground.wgsl"
            struct Column {{ span: Span, height: i32 }}
            fn column_at(place: vec2i, width: i32, ground: Ground) -> Column {{
                return Column(Span(ground.lowest, ground.land.height, -0x40000000), ground.land.height);
            }}
            fn voxel_at(voxel: vec3i, width: i32, column: Column) -> u32 {{
                return select(select(u32({inside}), 2u, voxel.y + width >= column.height), 0u, voxel.y >= column.height);
            }}
            fn terrain_material(id: u32) -> Material {{ return Material(vec3f(0.25 * f32(id & 3)), 0, 1, 1, 0, 1.5); }}"#
        );
        files.put("@/shaders/voxel/terrain/land.wgsl", land);
        files.put("@/shaders/voxel/terrain/terrain.wgsl", terrain);
    }
}

/// Ridges along both axes, as `ridge_height` has them.
const RIDGES: Terrain = Terrain("abs((place.x & 255) - 128) / 3 + abs((place.y & 127) - 64) / 2 - 30", "1");

fn ridge_height(at: IVec3) -> i32 {
    ((at.x & 255) - 128).abs() / 3 + ((at.z & 127) - 64).abs() / 2 - 30
}

fn rig_of(world: World, terrain: Option<Terrain>, options: Options, settings: &[(&str, f64)]) -> Rig {
    let files = files(&READ_BACK);
    terrain.into_iter().for_each(|terrain| terrain.save(&files));
    Rig::with_files(gpu(), files, options, world, settings)
}

/// The tree alone, with the pass that reads it back. A voxel is fine enough from 26 of its widths away.
fn tree(world: World, terrain: Option<Terrain>, settings: &[(&str, f64)]) -> Rig {
    rig_of(world, terrain, Options::new("read.ron").keep("voxels").size(120, 120), settings)
}

/// The renderer with nothing but its first cast.
fn caster(world: World, terrain: Option<Terrain>, size: [u32; 2], settings: &[(&str, f64)]) -> Rig {
    let options = Options::new(GRAPH).size(size[0], size[1]).keep("distance").keep("visibility");
    let off = ["shade", "aerial", "bloom", "tone_map"];
    rig_of(world, terrain, off.iter().fold(options, |options, pass| options.toggle(pass, false)), settings)
}

impl Rig {
    fn go(&mut self, eye: DVec3, way: DVec3) {
        self.runner.camera = Camera { fov: self.runner.camera.fov, ..Camera::looking(eye, eye + way) };
    }

    fn settle(&mut self, eye: DVec3, way: DVec3) {
        self.go(eye, way);
        self.until(World::is_in_step);
    }

    /// Of one more frame: each pixel's direction, and its distance, which is 0 for sky.
    fn sights(&mut self) -> Vec<(DVec3, f64)> {
        self.frame();
        let camera = self.runner.camera;
        let directions = pixel_directions(DVec3::ZERO, camera.forward(), camera.fov, self.runner.size());
        directions.zip(self.runner.read("distance").unwrap().to_f64()).collect()
    }

    /// Of one more frame: how many pixels wide the widest voxel looks that is not of the finest.
    fn widest_voxel(&mut self) -> f64 {
        let sights = self.sights();
        let (eye, radius) = (self.runner.camera.eye(), self.runner.param("earth_radius").unwrap().x() * KM);
        let pixels_ahead = f64::from(self.runner.size()[1]) / 2.0 / (self.runner.camera.fov.to_radians() / 2.0).tan();
        let faces = self.runner.read("visibility").unwrap().to_f64();
        let looks = |((direction, distance), visibility): ((DVec3, f64), f64)| {
            let (offset, face) = (direction * distance, (visibility as usize >> 15) & 7);
            let rise = DVec3::Y * offset.with_y(0.0).length_squared() / (2.0 * radius);
            // The curve is followed to 1/4000, so a point a little inside the face is a little deeper far away.
            let inwards = DVec3::AXES[face % 3] * if face < 3 { -1.0 } else { 1.0 } * (0.5 + distance / 3000.0);
            let width = self.world.detail_at((eye + offset + rise + inwards).floor().as_ivec3()).unwrap();
            if width > 1 { f64::from(width) * pixels_ahead / distance } else { 0.0 }
        };
        sights.into_iter().zip(faces).filter(|((_, distance), _)| *distance > 0.0).map(looks).fold(0.0, f64::max)
    }
}
