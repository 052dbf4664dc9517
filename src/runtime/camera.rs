//! Where the eye is and where it looks.

use glam::{DMat3, DMat4, DVec3, IVec3, Vec3};

/// A right-handed camera with Y up. Its position is a whole cell and a fraction, so that a shader can subtract it in
/// integers and lose nothing far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The position, rounded down.
    pub cell: IVec3,
    /// The rest of the position, from 0 up to 1.
    pub fraction: Vec3,
    /// Radians to the left, from looking along -Z.
    pub yaw: f64,
    /// Radians above the horizon.
    pub pitch: f64,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// The distance at which depth is 1. It is 0 at infinity.
    pub near: f64,
}

impl Default for Camera {
    /// A little above and five units in front of the origin, looking at it.
    fn default() -> Self {
        Self::looking(DVec3::new(0.0, 1.5, 5.0), DVec3::ZERO)
    }
}

impl Camera {
    /// At `eye`, looking at `target`, with a field of view of 60 degrees.
    pub fn looking(eye: DVec3, target: DVec3) -> Self {
        let mut camera = Self { cell: IVec3::ZERO, fraction: Vec3::ZERO, yaw: 0.0, pitch: 0.0, fov: 60.0, near: 0.05 };
        camera.set_eye(eye);
        camera.look_along(target - eye);
        camera
    }

    /// The position.
    pub fn eye(&self) -> DVec3 {
        self.cell.as_dvec3() + self.fraction.as_dvec3()
    }

    /// Moves it, and keeps its direction.
    pub fn set_eye(&mut self, eye: DVec3) {
        self.cell = eye.floor().as_ivec3();
        self.fraction = (eye - eye.floor()).as_vec3().min(Vec3::splat(1.0f32.next_down()));
    }

    /// Turns it. Looking straight up or down, it has +X to its right.
    pub fn look_along(&mut self, direction: DVec3) {
        let level = direction.x.hypot(direction.z);
        self.yaw = if level > 0.0 { (-direction.x).atan2(-direction.z) } else { 0.0 };
        self.pitch = direction.y.atan2(level);
    }

    /// Its right, its up and its back, as columns.
    pub fn axes(&self) -> DMat3 {
        DMat3::from_rotation_y(self.yaw) * DMat3::from_rotation_x(self.pitch)
    }

    /// The direction that it looks in.
    pub fn forward(&self) -> DVec3 {
        -self.axes().z_axis
    }

    /// `view`, `projection` and `view_projection`, and then their inverses.
    pub(super) fn matrices(&self, aspect: f64) -> [DMat4; 6] {
        let inverse_view = DMat4::from_translation(self.eye()) * DMat4::from_mat3(self.axes());
        let view = DMat4::from_mat3(self.axes().transpose()) * DMat4::from_translation(-self.eye());
        let projection =
            glam::dcamera::rh::proj::directx::perspective_infinite_reverse(self.fov.to_radians(), aspect, self.near);
        [view, projection, projection * view, inverse_view, projection.inverse(), inverse_view * projection.inverse()]
    }

    pub(super) fn hash(&self) -> u64 {
        crate::source::fingerprint((
            self.eye().to_array().map(f64::to_bits),
            [self.yaw, self.pitch, self.fov, self.near].map(f64::to_bits),
        ))
    }
}
