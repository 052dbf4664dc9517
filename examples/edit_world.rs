//! Edits a voxel world from Rust, with no window: `cargo run --example edit_world -- FOLDER`.

use std::sync::Arc;
use std::time::Duration;

use frameloom::glam::{IVec3, dvec3, ivec3};
use frameloom::voxel::{Edit, GRAPH, Material, Region, Scene, Shape, Voxels, World};
use frameloom::{Camera, Gpu, Options, Runner};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn frame(gpu: &Gpu, runner: &mut Runner, world: &mut World) -> Result<()> {
    world.update(runner)?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    runner.record(&mut encoder);
    Ok(gpu.wait(Some(gpu.queue.submit([encoder.finish()])), Duration::from_secs(120))?)
}

fn main() -> Result<()> {
    build_bowl(std::env::args_os().nth(1).ok_or("give a folder to write to")?.as_ref())
}

pub(crate) fn build_bowl(folder: &std::path::Path) -> Result<()> {
    let gpu = pollster::block_on(Gpu::new())?;
    let mut runner = Runner::open(&gpu.device, &gpu.queue, Options::new(GRAPH).size(320, 180))?;

    let mut world = World::new(Scene::default());
    let (stone, moss) = (world.material(Material::hex(0x9a948c))?, world.material(Material::hex(0x5c8f3e))?);
    let glass = world.material(Material::hex(0x80c0ff).glass(0.1, 1.5))?;
    world.edit(Edit::place(Shape::Box(Region::new(ivec3(-32, 0, -32), ivec3(64, 16, 64)), stone)))?;
    world.edit(Edit::erase(Shape::Sphere { centre: ivec3(0, 20, 0), radius: 18.0, material: 0 }))?;
    let stripes = Voxels::from_fn(world.bounds(), |at| if (at.x + at.z) & 8 == 0 { moss } else { 0 });
    world.edit(Edit::paint(Shape::Dense(Arc::new(stripes))))?;
    while !world.is_in_step() {
        frame(&gpu, &mut runner, &mut world)?;
    }

    // A glass ball on the bottom of the bowl, wherever a ray from above finds that.
    world.pick(dvec3(0.5, 100.0, 0.5), dvec3(0.0, -1.0, 0.0));
    let hit = loop {
        frame(&gpu, &mut runner, &mut world)?;
        if let Some(pick) = world.take_picks().pop() {
            break pick.hit.ok_or("the ray met nothing")?;
        }
    };
    world.edit(Edit::place(Shape::Sphere { centre: hit.voxel + IVec3::Y * 11, radius: 10.0, material: glass }))?;

    let (eye, look) = world.framing(60.0, 16.0 / 9.0);
    runner.camera = Camera::looking(eye, look);
    frame(&gpu, &mut runner, &mut world)?;
    runner.read("output")?.save(folder.join("bowl.png"))?;
    world.save(folder.join("bowl.loom"))?;
    println!("the bottom of the bowl is at {}", hit.voxel);
    Ok(())
}
