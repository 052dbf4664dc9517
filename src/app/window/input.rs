//! The mouse and the keys over the picture: they fly and orbit the camera, and reach the graph as built-ins.

use std::f64::consts::FRAC_PI_2;

use egui::{Key, PointerButton};
use glam::DVec3;

use crate::{Camera, Runner};

pub(super) const HELP: &str = "Left drag: orbit    Right drag: look\nMiddle drag: pan    Wheel: zoom\n\
    W A S D, Q E: fly (Shift: faster)\nHome: first view    F1: hide the panels\nCtrl+Q: close";

const RADIANS_A_POINT: f64 = 0.005;

pub(super) struct Navigator {
    /// How far ahead the point is that the camera orbits. Speeds follow it, so they suit scenes of any size.
    distance: f64,
    home: (Camera, f64),
}

impl Navigator {
    pub fn new(camera: Camera, focus: DVec3) -> Self {
        let distance = camera.eye().distance(focus).max(camera.near);
        Self { distance, home: (camera, distance) }
    }

    /// `picture` is the response of the part of the window that no panel covers.
    pub fn steer(&mut self, picture: &egui::Response, camera: &mut Camera, orbits: bool) {
        let (drag, typing) = (picture.drag_delta(), picture.ctx.egui_wants_keyboard_input());
        let (right, down) = (f64::from(drag.x), f64::from(drag.y));
        let (scroll, flight, home) = picture.ctx.input(|input| {
            let axis = |more, less| f64::from(input.key_down(more)) - f64::from(input.key_down(less));
            let seconds = f64::from(input.unstable_dt).min(0.25) * if input.modifiers.shift { 3.0 } else { 0.75 };
            let flight = DVec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::S, Key::W)) * seconds;
            (
                f64::from(input.smooth_scroll_delta.y),
                if typing || input.modifiers.command { DVec3::ZERO } else { flight },
                input.key_pressed(Key::Home),
            )
        });
        let (before, mut eye) = (camera.eye(), camera.eye());
        let orbiting = orbits && picture.dragged_by(PointerButton::Primary);
        if (orbiting || picture.dragged_by(PointerButton::Secondary)) && drag != egui::Vec2::ZERO {
            let pivot = eye + camera.forward() * self.distance;
            camera.yaw -= right * RADIANS_A_POINT;
            camera.pitch = (camera.pitch - down * RADIANS_A_POINT).clamp(-FRAC_PI_2, FRAC_PI_2);
            eye = if orbiting { pivot - camera.forward() * self.distance } else { eye };
        } else if picture.dragged_by(PointerButton::Middle) {
            let units_a_point = 2.0 * self.distance * (camera.fov.to_radians() / 2.0).tan()
                / f64::from(picture.ctx.content_rect().height());
            eye += camera.axes() * DVec3::new(-right, down, 0.0) * units_a_point;
        }
        if picture.hovered() && scroll != 0.0 {
            let distance = (self.distance * (-scroll * 0.003).exp()).clamp(camera.near, 1e7);
            eye += camera.forward() * (self.distance - distance);
            self.distance = distance;
        }
        eye += (camera.axes() * flight.with_y(0.0) + DVec3::Y * flight.y) * self.distance;
        // A camera that stands still must stay the same to the bit, or `reset_on: camera` would never rest.
        if eye != before {
            camera.set_eye(eye);
        }
        if home && !typing {
            (*camera, self.distance) = self.home;
        }
    }
}

/// Sets `mouse` and `keys`. What a panel takes does not reach the graph.
pub(super) fn feed(picture: &egui::Response, runner: &mut Runner) {
    let (window, [width, height]) = (picture.ctx.content_rect(), runner.size());
    if let Some(at) = picture.hover_pos().or(picture.interact_pointer_pos()) {
        [runner.mouse[0], runner.mouse[1]] =
            [at.x / window.width() * width as f32, at.y / window.height() * height as f32];
    }
    let (held, typing) = (picture.is_pointer_button_down_on(), picture.ctx.egui_wants_keyboard_input());
    picture.ctx.input(|input| {
        [runner.mouse[2], runner.mouse[3]] =
            [input.pointer.primary_down(), input.pointer.secondary_down()].map(|down| f32::from(held && down));
        let modifiers = [(16, input.modifiers.shift), (17, input.modifiers.ctrl), (18, input.modifiers.alt)]
            .map(|(code, down)| down.then_some(code));
        let codes = input.keys_down.iter().map(|key| key_code(*key)).chain(modifiers).flatten();
        runner.keys = if typing { 0 } else { codes.fold(0, |keys, code| keys | 1 << code) };
    });
}

/// The web's `keyCode`, which Shadertoy uses too.
fn key_code(key: Key) -> Option<u8> {
    Some(match (key, key.name().as_bytes()) {
        (_, &[letter_or_digit]) => letter_or_digit,
        (Key::Backspace, _) => 8,
        (Key::Tab, _) => 9,
        (Key::Enter, _) => 13,
        (Key::Escape, _) => 27,
        (Key::Space, _) => 32,
        (Key::ArrowLeft, _) => 37,
        (Key::ArrowUp, _) => 38,
        (Key::ArrowRight, _) => 39,
        (Key::ArrowDown, _) => 40,
        _ => return None,
    })
}
