//! The raster path against its oracles and against rays.

mod casts;
mod culling;
mod meshes;
mod shadows;
mod transparency;

use std::collections::HashMap;

use frameloom::glam::DVec3;
use frameloom::voxel::{GRAPH, World};
use frameloom::{Camera, Options};

use super::rig::Rig;
use crate::support::gpu;

const SIZE: [u32; 2] = [200, 120];

/// The renderer with nothing but its first cast, which is by quads.
fn raster(world: World, settings: &[(&str, f64)]) -> Rig {
    let options =
        Options::new(GRAPH).size(SIZE[0], SIZE[1]).keep("visibility").keep("distance").set("first_cast", "raster");
    let off = ["shade", "aerial", "bloom", "tone_map"];
    Rig::on(gpu(), off.iter().fold(options, |options, pass| options.toggle(pass, false)), world, settings)
}

/// The face of a voxel, as the low bits of `visibility`, and its distance.
type Seen = (u32, f64);

impl Rig {
    fn aim(&mut self, eye: DVec3, look: DVec3) {
        self.runner.camera = Camera { fov: self.runner.camera.fov, ..Camera::looking(eye, look) };
        self.until(World::is_in_step);
    }

    /// Runs a frame, and gives its counters.
    fn counted_frame(&mut self) -> HashMap<String, f64> {
        self.frame();
        self.runner.take_counters().into_iter().collect()
    }

    /// Of the last frame.
    fn hits(&self) -> Vec<Seen> {
        let [visibility, distance] = ["visibility", "distance"].map(|name| self.runner.read(name).unwrap().to_f64());
        visibility.into_iter().map(|bits| bits as u32 & 0x3ffff).zip(distance).collect()
    }

    /// Of a frame by a cast that draws faces, for which no rays have stood in.
    #[track_caller]
    fn drawn_by(&mut self, cast: &str) -> Vec<Seen> {
        self.runner.set("first_cast", cast).unwrap();
        let counters = self.counted_frame();
        assert!(
            counters["cast_fell_back_to_rays"] == 0.0 && counters["quads_drawn"] + counters["cubes_drawn"] > 0.0,
            "{counters:?}"
        );
        self.hits()
    }

    fn by_rays(&mut self) -> Vec<Seen> {
        let cast = self.runner.param("first_cast").unwrap().x();
        self.runner.set("first_cast", "rays").unwrap();
        self.frame();
        self.runner.set("first_cast", cast).unwrap();
        self.hits()
    }
}

/// The part of the pixels that are the same.
fn agreement(a: &[Seen], b: &[Seen]) -> f64 {
    a.iter().zip(b).filter(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= 1e-3 * a.1 + 1e-4).count() as f64
        / a.len() as f64
}

fn random_way(rng: &mut fastrand::Rng) -> DVec3 {
    (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5).normalize()
}
