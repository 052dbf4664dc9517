//! The graphs that turn `source` into `output` within a frame: blur, bloom and tone mapping.

use frameloom::Options;
use frameloom::glam::{DVec2, DVec3, DVec4, dvec2};

use super::graph;
use super::picture::{Picture, SIZES, places};
use crate::support::{frames, open};

const FILTERS: [&str; 3] = ["blur", "bloom", "tone_map"];

/// The filter is used under the name `it`.
fn filtered(name: &str, source: &Picture, settings: impl FnOnce(Options) -> Options) -> Picture {
    let [width, height] = source.size;
    let options = graph(&format!(
        r#"Graph(
            resources: {{"source": Input(format: Rgba16Float, size: ({width}, {height}))}},
            passes: [Use(name: "it", graph: "@/graphs/std/{name}.ron")],
        )"#
    ));
    let mut runner = open(settings(options.size(width, height)));
    source.write(&mut runner, "source");
    frames(&mut runner, 1);
    Picture::read(&runner, "output")
}

#[test]
fn a_filter_that_is_off_passes_its_source_on() {
    let source = Picture::noise([9, 5], 8.0);
    for name in FILTERS {
        assert_eq!(filtered(name, &source, |options| options.toggle("it", false)), source, "{name}");
    }
}

#[test]
fn a_filter_scales_its_source_to_its_output() {
    let stripes =
        |size, split| Picture::new(size, |x, _| DVec3::splat(if x < split { 0.125 } else { 0.5 }).extend(1.0));
    for (name, neutral) in FILTERS.into_iter().zip(["it/sigma", "it/strength", "it/exposure"]) {
        for (size, split) in [([16, 6], 8), ([4, 2], 2)] {
            let result =
                filtered(name, &stripes([8, 3], 4), |options| options.set(neutral, 0.0).size(size[0], size[1]));
            assert_eq!(result, stripes(size, split), "{name}");
        }
    }
}

#[test]
fn blur_is_a_gaussian_convolution() {
    for (size, sigma) in SIZES.into_iter().zip([1.5, 3.0, 0.4, 2.0, 5.0]) {
        let source = Picture::noise(size, 1.0);
        // In two dimensions at once, and much farther out than the shader goes.
        let kernel = Vec::from_iter(
            places([41, 41])
                .map(|(x, y)| (x - 20, y - 20))
                .map(|(x, y)| (x, y, (-f64::from(x * x + y * y) / (2.0 * sigma * sigma)).exp())),
        );
        let total: f64 = kernel.iter().map(|(.., weight)| weight).sum();
        let expected = Picture::new(size, |x, y| {
            kernel.iter().map(|(right, down, weight)| source.at(x + right, y + down) * weight / total).sum()
        });
        filtered("blur", &source, |options| options.set("it/sigma", sigma)).assert_near(&expected, 0.002);
    }
}

/// Resamples with bilinear taps, each an offset in texels of `picture` and a weight.
fn resample(picture: &Picture, size: [u32; 2], taps: &[(DVec2, f64)]) -> Picture {
    let scale = picture.extent() / DVec2::from(size.map(f64::from));
    Picture::new(size, |x, y| {
        let centre = (dvec2(x.into(), y.into()) + 0.5) * scale;
        taps.iter().map(|(offset, weight)| picture.bilinear(centre + offset) * weight).sum()
    })
}

/// As published: five boxes of four taps on the way down, a tent on the way up, and all levels counting alike.
fn bloom(source: &Picture, levels: usize, strength: f64) -> Picture {
    let corners = [dvec2(-1.0, -1.0), dvec2(1.0, -1.0), dvec2(-1.0, 1.0), dvec2(1.0, 1.0)];
    let boxes = corners.map(|centre| (centre, 0.125)).into_iter().chain([(DVec2::ZERO, 0.5)]);
    let down = Vec::from_iter(boxes.flat_map(|(centre, weight)| corners.map(|corner| (centre + corner, weight / 4.0))));
    let tent = corners.map(|corner| (corner / 2.0, 0.25));

    let mut chain = vec![resample(source, source.size.map(|side| side.div_ceil(2)), &down)];
    while let Some(last) = chain.last().filter(|last| chain.len() < levels && last.size != [1, 1]) {
        chain.push(resample(last, last.size.map(|side| (side / 2).max(1)), &down));
    }
    let glows = Vec::from_iter(chain.iter().enumerate().map(|(level, picture)| {
        let finer = chain[..level].iter().rev().chain([source]);
        finer.fold(picture.clone(), |glow, finer| resample(&glow, finer.size, &tent))
    }));
    Picture::new(source.size, |x, y| {
        let glow = glows.iter().map(|glow| glow.at(x, y)).sum::<DVec4>() / glows.len() as f64;
        source.at(x, y).lerp(glow, strength).with_w(source.at(x, y).w)
    })
}

#[test]
fn bloom_matches_the_published_filters() {
    for (size, levels) in SIZES.into_iter().zip([3, 6, 12, 1, 6]) {
        let source = Picture::noise(size, 1.0);
        let result =
            filtered("bloom", &source, |options| options.set("it/levels", levels as f64).set("it/strength", 0.75));
        result.assert_near(&bloom(&source, levels, 0.75), 0.004);
    }
}

#[test]
fn bloom_moves_light_and_adds_none() {
    let source = Picture::new([96, 96], |x, y| DVec4::splat(if (x, y) == (48, 48) { 9216.0 } else { 0.0 }));
    let [near, far] = [1.0, 3.0]
        .map(|levels| filtered("bloom", &source, |options| options.set("it/levels", levels).set("it/strength", 0.5)));
    for result in [&near, &far] {
        assert!((result.mean().x - 1.0).abs() < 0.005, "{}", result.mean());
    }
    assert_eq!(near.at(60, 48).x, 0.0);
    assert!(far.at(60, 48).x > 0.1, "{}", far.at(60, 48));
}

#[test]
fn a_broken_pixel_does_not_spread() {
    for (name, bad) in
        ["bloom", "tone_map"].into_iter().flat_map(|name| [f64::NAN, f64::INFINITY, -5.0].map(|bad| (name, bad)))
    {
        let source = Picture::new([8, 8], |x, y| DVec3::splat(if (x, y) == (3, 3) { bad } else { 0.5 }).extend(1.0));
        let result = filtered(name, &source, |options| options);
        assert!(result.texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0), "{name} of {bad}");
    }
}

#[test]
fn tone_curves_give_their_known_values() {
    // Of greys, at an exposure of one stop. The neutral curve is x up to 0.6, and then 1 - 0.16 / (x - 0.2).
    let greys = [0.0, 0.125, 0.5, 2.0, 30000.0];
    let known = [
        ("clamp", [0.0, 0.25, 1.0, 1.0, 1.0]),
        ("neutral", [0.0, 0.25, 0.8, 0.9579, 1.0]),
        ("filmic", [0.0, 0.3741, 0.8038, 0.9734, 1.0]),
    ];
    let row = |greys: [f64; 5]| Picture::new([5, 1], |x, _| DVec3::splat(greys[x as usize]).extend(1.0));
    for (curve, expected) in known {
        let result =
            filtered("tone_map", &row(greys), |options| options.set("it/curve", curve).set("it/exposure", 1.0));
        result.assert_near(&row(expected), 0.001);
    }
}

#[test]
fn the_neutral_curve_bleaches_bright_colours_and_keeps_their_hue() {
    let source = Picture::new([12, 1], |x, _| (DVec3::new(1.0, 0.25, 0.0) * f64::from(x - 2).exp2()).extend(1.0));
    let result = filtered("tone_map", &source, |options| options);
    assert_eq!(result.texels[..2], source.texels[..2]);
    assert!(result.texels.is_sorted_by(|dim, bright| dim.cmple(*bright).all()), "{result:?}");
    for texel in &result.texels[..9] {
        assert!(((texel.y - texel.z) / (texel.x - texel.z) - 0.25).abs() < 0.02, "{texel}");
    }
    assert!(result.at(11, 0).min_element() > 0.98 && result.at(11, 0).max_element() <= 1.0);
}
