//! Scripted camera paths: where the camera is, and what the params are, at each time.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};
use std::path::Path;

use glam::DVec3;
use serde::Deserialize;

use super::session::STEP;
use crate::lang::{Entries, List, Located, leading_name, parse};
use crate::source::Snapshot;
use crate::{Camera, Diagnostic, Diagnostics, Files, Runner};

/// A day.
const LONGEST: f64 = 86_400.0;

#[derive(Deserialize)]
#[serde(rename = "Path", deny_unknown_fields)]
struct Script {
    keys: Located<List<Located<Key>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    time: f64,
    eye: Option<(f64, f64, f64)>,
    look: Option<(f64, f64, f64)>,
    fov: Option<f64>,
    #[serde(default)]
    set: Entries<f64>,
}

/// One thing at the times of the keys that name it.
struct Track<T>(Vec<(f64, T)>);

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>> Track<T> {
    /// The keys around a time and how far it is between them. Before the first and after the last they are one key.
    fn around(&self, time: f64) -> Option<(usize, usize, f64)> {
        let after = self.0.partition_point(|key| key.0 <= time);
        let (from, to) = (after.saturating_sub(1), after.min(self.0.len().checked_sub(1)?));
        Some((from, to, if from == to { 0.0 } else { (time - self.0[from].0) / (self.0[to].0 - self.0[from].0) }))
    }

    fn straight(&self, time: f64) -> Option<T> {
        self.around(time).map(|(from, to, share)| self.0[from].1 + (self.0[to].1 - self.0[from].1) * share)
    }

    /// A Catmull-Rom spline. It does not look across a cut, so between two keys alone it is even and straight.
    fn smooth(&self, time: f64) -> Option<T> {
        let (from, to, share) = self.around(time)?;
        let (start, end) = (self.0[from], self.0[to]);
        if from == to {
            return Some(start.1);
        }
        let before = from.checked_sub(1).map(|place| self.0[place]).filter(|key| key.0 < start.0).unwrap_or(start);
        let after = self.0.get(to + 1).copied().filter(|key| key.0 > end.0).unwrap_or(end);
        let speed = |a: (f64, T), b: (f64, T)| (b.1 - a.1) * ((end.0 - start.0) / (b.0 - a.0));
        let (step, rest) = (end.1 - start.1, 1.0 - share);
        let bulge = (speed(before, end) - step) * rest - (speed(start, after) - step) * share;
        Some(start.1 + step * share + bulge * (share * rest))
    }
}

pub(super) struct CameraPath {
    eye: Track<DVec3>,
    look: Track<DVec3>,
    fov: Track<f64>,
    params: BTreeMap<String, (Located<String>, Track<f64>)>,
    seconds: f64,
}

impl Key {
    fn fault(&self, earliest: f64) -> Option<String> {
        let is_near = |point: &(f64, f64, f64)| DVec3::from(*point).abs().cmplt(DVec3::splat(i32::MAX.into())).all();
        if !(earliest..=LONGEST).contains(&self.time) {
            Some(format!("this key's time must be from {earliest} to {LONGEST} seconds, not {}", self.time))
        } else if !self.eye.iter().chain(&self.look).all(is_near) {
            Some("a point must be within 2^31 of the origin".to_owned())
        } else if self.eye.is_some() && self.eye == self.look {
            Some("`eye` and `look` are the same point".to_owned())
        } else {
            self.fov
                .filter(|fov| !(0.0 < *fov && *fov < 180.0))
                .map(|_| "`fov` must be above 0 and below 180".to_owned())
        }
    }
}

impl CameraPath {
    /// Whether a file is one, going by its first word.
    pub fn is_in(file: &Path) -> bool {
        Snapshot::new(&Files::default()).text(file, None).is_ok_and(|file| leading_name(&file.text) == "Path")
    }

    pub fn open(file: &Path) -> Result<Self, Diagnostics> {
        let (script, mut errors) = parse::<Script>(&Snapshot::new(&Files::default()).text(file, None)?);
        let Some(Script { keys }) = script else { return Err(errors) };
        let mut seconds = 0.0;
        for key in &keys.value.0 {
            errors.extend(key.fault(seconds).map(|fault| Diagnostic::at(&key.span, fault)));
            seconds = key.time.max(seconds);
        }
        errors.or(())?;
        if keys.value.0.is_empty() {
            return Err(Diagnostic::at(&keys.span, "a path needs at least one key").into());
        }
        let keys = &keys.value.0;
        let mut params = BTreeMap::new();
        for (time, (name, value)) in keys.iter().flat_map(|key| key.set.iter().map(|entry| (key.time, entry))) {
            params.entry(name.value.clone()).or_insert((name.clone(), Track(Vec::new()))).1.0.push((time, *value));
        }
        let points = |point: fn(&Key) -> Option<(f64, f64, f64)>| {
            Track(keys.iter().filter_map(|key| Some((key.time, point(key)?.into()))).collect())
        };
        let fov = Track(keys.iter().filter_map(|key| Some((key.time, key.fov?))).collect());
        Ok(Self { eye: points(|key| key.eye), look: points(|key| key.look), fov, params, seconds })
    }

    /// From its start to its end, both included.
    pub fn frames(&self) -> u64 {
        (self.seconds / STEP).round() as u64 + 1
    }

    /// Sets the camera and the params for a frame. What no key names stays as it is.
    pub fn follow(&self, frame: u64, runner: &mut Runner) -> Result<(), Diagnostic> {
        // So that rounding cannot put a frame just before the cut that is meant for it.
        let time = frame as f64 / (1.0 / STEP).round();
        let Camera { fov, .. } = runner.camera;
        self.eye.smooth(time).into_iter().for_each(|eye| runner.camera.set_eye(eye));
        self.look.smooth(time).into_iter().for_each(|look| runner.camera.look_along(look - runner.camera.eye()));
        runner.camera.fov = self.fov.straight(time).unwrap_or(fov);
        for (name, track) in self.params.values() {
            let result = track.straight(time).map_or(Ok(()), |value| runner.set(name, value));
            result.map_err(|error| Diagnostic::at(&name.span, error.message()))?;
        }
        Ok(())
    }
}
