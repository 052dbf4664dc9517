//! A scene to try things on: an island with a lighthouse, a cottage and woods, in a piece of sea.

use glam::{IVec3, Vec2, Vec3, ivec3, vec2};

use super::{AIR, Edit, Material, MaterialId, Region, Scene, Shape, Voxels};

const SIZE: IVec3 = ivec3(288, 132, 288);
const SEA: i32 = 20;
const LIGHTHOUSE: Vec2 = vec2(96.0, 112.0);
const COTTAGE: Vec2 = vec2(164.0, 168.0);

macro_rules! materials {
    ($($name:ident = $material:expr;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        enum Stuff { $($name),* }

        fn materials() -> Vec<Material> {
            vec![Material::default(), $($material),*]
        }
    };
}

materials! {
    Water = Material::hex(0x38a8c4).glass(0.12, 1.33);
    Sand = Material::hex(0xe0cf9c);
    Soil = Material::hex(0x7a5a3c);
    Rock = Material::hex(0x8a847c);
    DarkRock = Material::hex(0x6e6a68);
    Grass = Material::hex(0x6a9e3c);
    DryGrass = Material::hex(0x86ab48);
    Bark = Material::hex(0x5a3e28);
    Leaves = Material::hex(0x4c8a34);
    Needles = Material::hex(0x2e6440);
    Autumn = Material::hex(0xdc8a2c);
    Blossom = Material::hex(0xf0a4bc);
    Plaster = Material::hex(0xf0ece0);
    Stripe = Material::hex(0xc8382e);
    Tile = Material::hex(0xa8503a);
    Plank = Material::hex(0xa07848);
    Brass = Material::hex(0xf0c060).metal(0.15);
    Iron = Material::hex(0x3c4048).metal(0.5);
    Glass = Material::hex(0xd8f0f8).glass(0.05, 1.5);
    Lamp = Material::hex(0xffd08a).glowing(8.0);
    Window = Material::hex(0xffb860).glowing(2.0);
}

use Stuff::*;

fn id(stuff: Stuff) -> MaterialId {
    stuff as MaterialId + 1
}

/// From 0 to 1.
fn random(at: IVec3) -> f32 {
    let mix = |hash: u32, number: i32| (hash ^ hash >> 15 ^ number as u32).wrapping_mul(0x2c1b_3c6d).rotate_left(13);
    (at.to_array().into_iter().chain([0, 0]).fold(1, mix) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth, from about -1 to 1, with details down to an eighth of `width`.
fn noise(at: Vec2, width: f32) -> f32 {
    let octave = |octave: i32| {
        let at = at / width * (1 << octave) as f32;
        let (cell, blend) = (at.floor().as_ivec2(), at.fract_gl().map(|t| t * t * (3.0 - 2.0 * t)));
        let corner = |x, y| random(ivec3(cell.x + x, cell.y + y, octave + width as i32)) * 2.0 - 1.0;
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * blend.x;
        (row(0) + (row(1) - row(0)) * blend.y) / (1 << octave) as f32
    };
    (0..4).map(octave).sum::<f32>() * 0.7
}

fn ground(at: Vec2) -> f32 {
    let rise = |centre: Vec2, near: f32, far: f32, rough: f32| {
        let t = ((far - at.distance(centre) - noise(at, 40.0) * rough) / (far - near)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    };
    let land = 7.0 + 15.5 * rise(vec2(140.0, 142.0), 84.0, 138.0, 24.0) + noise(at, 23.0) * 1.6;
    let hills = 7.0 * rise(vec2(142.0, 136.0), 44.0, 84.0, 18.0) + 15.0 * rise(vec2(188.0, 98.0), 4.0, 44.0, 10.0);
    let cliff = 13.0 * rise(LIGHTHOUSE, 34.0, 43.0, 14.0) + 10.0 * rise(LIGHTHOUSE, 19.0, 25.0, 9.0);
    let yard = rise(COTTAGE, 20.0, 32.0, 0.0);
    (land + hills + cliff) * (1.0 - yard) + 29.5 * yard
}

struct Builder(Voxels);

impl Builder {
    /// Fills the voxels within `reach` of `centre` for which `stuff`, given the way from the centre, has something.
    fn shape(&mut self, centre: IVec3, reach: IVec3, stuff: impl Fn(IVec3) -> Option<Stuff>) {
        for offset in (Region { min: -reach, max: reach + 1 }).voxels() {
            stuff(offset).into_iter().for_each(|stuff| self.0.set(centre + offset, id(stuff)));
        }
    }

    fn block(&mut self, min: IVec3, size: IVec3, stuff: Stuff) {
        self.0.apply(&Edit::place(Shape::Box(Region::new(min, size), id(stuff))));
    }

    fn terrain(&mut self) {
        let middle = vec2(SIZE.x as f32, SIZE.z as f32) / 2.0;
        for foot in Region::new(IVec3::ZERO, SIZE.with_y(1)).voxels() {
            let at = vec2(foot.x as f32, foot.z as f32) + 0.5;
            if at.distance(middle) > middle.x {
                continue;
            }
            let height = ground(at);
            let steep = vec2(ground(at + Vec2::X) - height, ground(at + Vec2::Y) - height).length() > 0.9;
            let (shore, patch) = (height < SEA as f32 + 3.2 + noise(at, 11.0), noise(at, 17.0));
            for y in 0..(height as i32).max(SEA) {
                let stuff = match height as i32 - y {
                    ..=0 => Water,
                    1..=2 if shore && !steep => Sand,
                    1 if !steep => {
                        if patch > 0.15 {
                            DryGrass
                        } else {
                            Grass
                        }
                    }
                    ..=3 if !steep => Soil,
                    _ => {
                        if (y as f32 + patch * 3.0) as i32 % 5 < 2 {
                            DarkRock
                        } else {
                            Rock
                        }
                    }
                };
                self.0.set(foot.with_y(y), id(stuff));
            }
        }
    }

    fn woods(&mut self) {
        for cell in Region::new(IVec3::ZERO, (SIZE / 13).with_y(1)).voxels() {
            let at = (vec2(cell.x as f32, cell.z as f32) + vec2(random(cell), random(cell.with_y(1)))) * 13.0;
            let foot = ivec3(at.x as i32, ground(at) as i32, at.y as i32);
            let grassy = [id(Grass), id(DryGrass)].contains(&self.0.get(foot - IVec3::Y));
            let in_front = (at - COTTAGE).dot(vec2(0.57, 0.82)) > 0.0 && at.distance(COTTAGE) < 55.0;
            if grassy
                && !in_front
                && at.distance(LIGHTHOUSE) > 24.0
                && at.distance(COTTAGE) > 27.0
                && random(cell.with_y(2)) < 0.6
            {
                self.tree(foot, random(cell.with_y(3)), 1.0 + random(cell.with_y(4)) * 0.5);
            }
        }
    }

    fn tree(&mut self, foot: IVec3, kind: f32, scale: f32) {
        let trunk = (8.0 * scale) as i32;
        self.block(foot - ivec3(0, 2, 0), ivec3(2, trunk + 2, 2), Bark);
        let ragged = |offset: IVec3| random((foot + offset) >> 1) * 1.4;
        if foot.y > 36 || kind < 0.25 {
            let height = (18.0 * scale) as i32;
            return self.shape(foot + ivec3(0, 4, 0), ivec3(9, height, 9), |offset| {
                let radius = (height - offset.y) as f32 * 0.26 + 1.2 - (offset.y % 4) as f32 * 0.5;
                (offset.y >= 0
                    && (offset.with_y(0).as_vec3() - Vec3::new(0.5, 0.0, 0.5)).length() < radius + ragged(offset) * 0.4)
                    .then_some(Needles)
            });
        }
        let leaves = if kind > 0.86 {
            Blossom
        } else if kind > 0.7 {
            Autumn
        } else {
            Leaves
        };
        for lump in 0..4 {
            let side = Vec3::new(
                random(foot.with_y(lump)) - 0.5,
                random(foot.with_y(lump + 9)) * 0.6,
                random(foot.with_y(lump + 19)) - 0.5,
            );
            let centre = foot + ivec3(0, trunk, 0) + (side * 6.0 * scale).as_ivec3();
            self.shape(centre, IVec3::splat(8), |offset| {
                ((offset.as_vec3() * Vec3::new(1.0, 1.25, 1.0)).length() < 3.1 * scale + ragged(offset))
                    .then_some(leaves)
            });
        }
    }

    fn lighthouse(&mut self) {
        let foot = ivec3(LIGHTHOUSE.x as i32, ground(LIGHTHOUSE) as i32 - 3, LIGHTHOUSE.y as i32);
        self.shape(foot, ivec3(12, 80, 12), |offset| {
            let (radius, y) = (offset.with_y(0).as_vec3().length(), offset.y);
            let (wall, on_axis, on_diagonal) =
                (9.4 - y as f32 * 0.06, offset.x == 0 || offset.z == 0, offset.x.abs() == offset.z.abs());
            Some(match y {
                0..7 if radius < 10.8 => DarkRock,
                7..52 if radius < wall && on_axis && y % 18 > 13 => Window,
                7..52 if radius < wall => {
                    if (y - 7) / 9 % 2 == 0 {
                        Plaster
                    } else {
                        Stripe
                    }
                }
                52..54 if radius < 9.6 => Iron,
                54..58 if (8.5..9.6).contains(&radius) && (y == 57 || on_axis || on_diagonal) => Iron,
                54..65 if (4.6..5.8).contains(&radius) => {
                    if on_diagonal || y < 56 {
                        Brass
                    } else {
                        Glass
                    }
                }
                54..63 if radius < 2.4 => {
                    if y > 56 {
                        Lamp
                    } else {
                        Brass
                    }
                }
                65..78 if radius.hypot((y - 64) as f32) < 7.2 || radius < 0.5 => Brass,
                _ => return None,
            })
        });
    }

    fn cottage(&mut self) {
        let floor = ivec3(COTTAGE.x as i32, 29, COTTAGE.y as i32);
        self.shape(floor, ivec3(16, 26, 12), |IVec3 { x, y, z }| {
            let (inside, roof) = (x.abs() <= 13 && z.abs() <= 9, 21 - z.abs());
            let window = (5..9).contains(&y) && ((6..10).contains(&x.abs()) || z.abs() < 3);
            Some(match y {
                ..0 => return None,
                _ if (-9..-5).contains(&x) && (-5..-1).contains(&z) && y < 25 => Rock,
                _ if x.abs() <= 15 && z.abs() <= 11 && (roof..roof + 2).contains(&y) => Tile,
                _ if !inside || y >= roof => return None,
                0..8 if x.abs() < 3 => Plank,
                0..2 => Rock,
                _ if y == 11 || (x.abs() == 13 && z.abs() == 9) => Bark,
                _ if window => Window,
                _ => Plaster,
            })
        });
        // A path down to the shore, which goes on as a jetty.
        let mut over_water = 0;
        for z in floor.z + 10..SIZE.z - 8 {
            let top = (ground(vec2(COTTAGE.x, z as f32)) as i32).max(SEA + 3);
            over_water += i32::from(top == SEA + 3);
            self.block(ivec3(floor.x - 2, top - 1, z), ivec3(5, 1, 1), if over_water > 0 { Plank } else { Sand });
            for x in [floor.x - 3, floor.x + 3].into_iter().filter(|_| over_water % 9 == 1) {
                let lamp = x < floor.x && over_water % 18 == 1;
                self.block(ivec3(x, 8, z), ivec3(1, SEA - if lamp { -3 } else { 3 }, 1), Bark);
                self.block(ivec3(x, SEA + 11, z), ivec3(1, 2, 1) * i32::from(lamp), Lamp);
            }
            if over_water == 38 {
                return self.boat(ivec3(floor.x + 14, SEA + 2, z - 8));
            }
        }
    }

    fn boat(&mut self, deck: IVec3) {
        self.shape(deck, ivec3(5, 26, 13), |IVec3 { x, y, z }| {
            let hull = (Vec3::new(x as f32 / 4.6, y as f32 / 4.4, z as f32 / 12.5)).length() < 1.0;
            Some(match y {
                ..0 if hull => Stripe,
                0 if hull => Plank,
                1..25 if x == 0 && z == 2 => Bark,
                4..24 if x == (z - 2) * (z + 10) / 16 && z < 2 && (2 - z) * 5 < (25 - y) * 3 => Plaster,
                _ => return None,
            })
        });
    }
}

impl Scene {
    /// A small island to look at, with water, glass, metal and lamps.
    pub fn showcase() -> Self {
        let mut builder = Builder(Voxels::empty(Region::new(IVec3::ZERO, SIZE)));
        builder.terrain();
        builder.woods();
        builder.lighthouse();
        builder.cottage();
        let voxels = builder.0;
        let filled =
            || voxels.region.voxels().zip(voxels.materials.iter().copied()).filter(|(_, material)| *material != AIR);
        let filled: Vec<_> = filled().collect();
        Self::new(materials(), || filled.iter().copied()).expect("the showcase is within every limit")
    }
}
