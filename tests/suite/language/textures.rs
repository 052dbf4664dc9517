//! Every shape and format of texture, samplers, and copies between textures.

use super::case::{Case, near, read};
use crate::support::frames;

#[test]
fn a_chain_of_mips_is_built_one_view_at_a_time() {
    let case = Case::new(
        r#"resources: {"chain": Texture(format: R32Float, size: (4, 2), mips: All, init: 1)},
        passes: [Repeat(name: "down", count: "chain.mips - 1", index: "level", passes: [
            Compute(name: "sum", shader: "s.wgsl", over: "chain.mip(level + 1)",
                bind: {"fine": "chain.mip(level)", "coarse": "chain.mip(level + 1)"}),
        ])]"#,
        "var fine: texture_2d<f32>; var coarse: texture_storage_2d<r32float, write>;
        @compute @workgroup_size(1) fn sum(@builtin(global_invocation_id) id: vec3u) {
            textureStore(coarse, id.xy, textureLoad(fine, id.xy * 2, 0) + textureLoad(fine, id.xy * 2 + vec2u(1, 0), 0));
        }",
    );
    assert_eq!(case.results(["chain", "chain.mip(1)", "chain.mip(2)"]), [vec![1.0; 8], vec![2.0; 2], vec![4.0]]);
}

#[test]
fn mips_stop_at_one_texel() {
    for (written, mips) in [("2", 2.0), ("99", 4.0), ("All", 4.0), ("true", 4.0), ("false", 1.0)] {
        let fields = format!(
            r#"resources: {{"t": Texture(format: R8Unorm, size: (9, 3), mips: {written}), "n": Buffer(count: 1, init: "t.mips")}}"#
        );
        assert_eq!(Case::new(&fields, "").result("n"), [mips], "{written}");
    }
}

#[test]
fn layers_are_stored_to_together_and_drawn_to_alone() {
    let case = Case::new(
        r#"resources: {"stack": Texture(format: R32Uint, size: (2, 1), layers: 3), "one": Texture(format: R32Uint, size: (2, 1))},
        passes: [
            Compute(name: "number", shader: "s.wgsl", over: "stack"),
            Fullscreen(name: "double", shader: "s.wgsl", target: "stack.layer(0)", bind: {"source": "stack.layer(2)"}),
            Clear(name: "wipe", target: "stack.layer(2)", value: 7),
            Copy(name: "pick", from: "stack.layer(1)", to: "one"),
        ]"#,
        "var stack: texture_storage_2d_array<r32uint, write>; var source: texture_2d<u32>;
        @compute @workgroup_size(1) fn number(@builtin(global_invocation_id) id: vec3u) { textureStore(stack, id.xy, id.z, vec4u(id.z * 10 + id.x)); }
        @fragment fn double(@builtin(position) at: vec4f) -> @location(0) u32 { return 2 * textureLoad(source, vec2u(at.xy), 0).x; }",
    );
    let [stack, one, middle] = case.results(["stack", "one", "stack.layer(1)"]);
    assert_eq!(stack, [40.0, 42.0, 10.0, 11.0, 7.0, 7.0]);
    assert_eq!([one, middle], [[10.0, 11.0]; 2]);
}

#[test]
fn six_layers_are_a_cube() {
    let case = Case::new(
        r#"resources: {"sky": Texture(format: R16Float, size: (2, 2), layers: 6), "blur": Sampler(), "seen": Buffer(count: 3)},
        passes: [
            Repeat(name: "faces", count: 6, index: "face", passes: [Clear(name: "paint", target: "sky.layer(face)", value: "face")]),
            Compute(name: "look", shader: "s.wgsl", over: "seen"),
        ]"#,
        "var sky: texture_cube<f32>; var blur: sampler; var<storage, read_write> seen: array<f32>;
        @compute @workgroup_size(1) fn look(@builtin(global_invocation_id) id: vec3u) {
            seen[id.x] = textureSampleLevel(sky, blur, array(vec3f(-1, 0, 0), vec3f(0, 1, 0), vec3f(0, 0, -1))[id.x], 0).x;
        }",
    );
    assert_eq!(case.result("seen"), [1.0, 2.0, 5.0]);
}

#[test]
fn a_volume_is_filled_stored_to_drawn_to_and_scaled() {
    let case = Case::new(
        r#"resources: {
            "volume": Texture(format: Rgba8Uint, size: (1, 1, 4), init: 9),
            "half": Texture(format: R32Float, size: "volume.size / 2"),
            "kept": Texture(format: R8Uint, size: (1, 1, 3), persistent: true),
        },
        passes: [
            Compute(name: "store", shader: "s.wgsl", over: (1, 1, 2)),
            Fullscreen(name: "draw", shader: "s.wgsl", target: "volume.layer(3)"),
            Fullscreen(name: "slice", shader: "s.wgsl", target: "kept.layer(1)"),
            Copy(name: "shrink", from: "volume", to: "half"),
        ]"#,
        "var volume: texture_storage_3d<rgba8uint, write>;
        @compute @workgroup_size(1) fn store(@builtin(global_invocation_id) id: vec3u) { textureStore(volume, id, vec4u(id.z + 1)); }
        @fragment fn draw() -> @location(0) vec4u { return vec4u(5); }",
    );
    let [volume, half, kept] = case.results(["volume", "half", "kept"]);
    assert_eq!(volume, [[1.0; 4], [2.0; 4], [9.0; 4], [5.0; 4]].concat());
    assert_eq!((half, kept), (vec![2.0, 5.0], vec![0.0, 5.0, 0.0]));
}

#[test]
fn a_size_of_one_number_is_1d_for_a_shader_that_says_so() {
    let case = Case::new(
        r#"resources: {"row": Texture(format: R32Float, size: 3, init: 8), "early": Texture(format: R16Float, size: 3),
            "wide": Texture(format: R32Float, size: (3, 2))},
        passes: [
            Copy(name: "before", from: "row", to: "early"),
            Compute(name: "store", shader: "s.wgsl", over: 2),
            Copy(name: "after", from: "row", to: "wide"),
        ]"#,
        "var row: texture_storage_1d<r32float, write>;
        @compute @workgroup_size(1) fn store(@builtin(global_invocation_id) id: vec3u) { textureStore(row, id.x, vec4f(f32(id.x))); }",
    );
    assert_eq!(case.results(["row", "early", "wide"]), [vec![0.0, 1.0, 8.0], vec![8.0; 3], [0.0, 1.0, 8.0].repeat(2)]);
}

#[test]
fn every_format_reads_as_its_init() {
    let floats = "R8Unorm R8Snorm Rg8Unorm Rg8Snorm Rgba8Unorm Rgba8UnormSrgb Rgba8Snorm Bgra8Unorm Bgra8UnormSrgb R16Float \
        Rg16Float Rgba16Float R32Float Rg32Float Rgba32Float Rgb10a2Unorm Depth16Unorm Depth24Plus Depth32Float";
    let unsigned = "R8Uint Rg8Uint Rgba8Uint R16Uint Rg16Uint Rgba16Uint R32Uint Rg32Uint Rgba32Uint Rgb10a2Uint";
    let signed = unsigned.replace(" Rgb10a2Uint", "").replace("Uint", "Sint");
    let kinds = [
        (floats, [0.25, 0.5, 0.75, 1.0]),
        (unsigned, [100.0, 7.0, 0.0, 2.0]),
        (&signed, [-100.0, 7.0, -1.0, 2.0]),
        ("Rg11b10Ufloat Rgb9e5Ufloat", [0.0; 4]),
    ];
    let formats =
        || kinds.iter().flat_map(|(formats, init)| formats.split_whitespace().map(move |format| (format, init)));
    let declare = |(format, init): (&str, &[f64; 4])| {
        let init = if init[0] == 0.0 { String::new() } else { format!("init: {init:?}") };
        format!(r#""{format}": Texture(format: {format}, size: (1, 1), {init}),"#)
    };
    let case = Case::new(&format!("resources: {{{}}}", formats().map(declare).collect::<String>()), "");
    let mut runner = case.open(&formats().map(|(format, _)| format).collect::<Vec<_>>());
    frames(&mut runner, 1);
    for (format, init) in formats() {
        let starts = [("Rg11", 3), ("Rgb9", 3), ("Rgb", 4), ("Bgr", 4), ("Rg", 2)];
        let channels = starts.iter().find(|(start, _)| format.starts_with(start)).map_or(1, |(_, channels)| *channels);
        near(&read(&runner, format), &init[..channels], 0.005);
    }
}

#[test]
fn a_texel_is_one_number_for_all_channels_or_three_with_an_opaque_alpha() {
    let case = Case::new(
        r#"resources: {"one": Texture(format: Rgba16Float, size: 1, init: 0.5), "three": Texture(format: Rgba16Float, size: (1, 1, 1), init: (2, 3, "frame"))}"#,
        "",
    );
    assert_eq!(case.results(["one", "three"]), [[0.5; 4], [2.0, 3.0, 1.0, 1.0]]);
}

#[test]
fn samplers_filter_wrap_and_compare() {
    let case = Case::new(
        r#"resources: {
            "ramp": Texture(format: R16Float, size: (2, 1), mips: 2), "far": Texture(format: Depth32Float, init: 0.5),
            "soft": Sampler(), "hard": Sampler(filter: Nearest, address: Repeat), "mirror": Sampler(address: MirrorRepeat, mip_filter: Nearest),
            "sharp": Sampler(anisotropy: 4), "nearer": Sampler(compare: Greater), "seen": Buffer(),
        },
        passes: [
            Fullscreen(name: "paint", shader: "s.wgsl", target: "ramp"),
            Clear(name: "top", target: "ramp.mip(1)", value: 9),
            Compute(name: "look", shader: "s.wgsl", groups: 1),
        ]"#,
        "var ramp: texture_2d<f32>; var far: texture_depth_2d; var<storage, read_write> seen: array<f32, 9>;
        var soft: sampler; var hard: sampler; var mirror: sampler; var sharp: sampler; var nearer: sampler_comparison;
        @fragment fn paint(@location(0) uv: vec2f) -> @location(0) f32 { return uv.x * 4; }
        fn at(how: sampler, x: f32, level: f32) -> f32 { return textureSampleLevel(ramp, how, vec2f(x, 0.5), level).x; }
        @compute @workgroup_size(1) fn look() {
            seen = array(at(soft, 0.5, 0), at(soft, 1.25, 0), at(soft, 0.25, 0.5), at(hard, 1.4, 0), at(mirror, 1.75, 0), at(mirror, 0.25, 0.7),
                at(sharp, 0.25, 1), textureSampleCompareLevel(far, nearer, vec2f(0.5), 0.6), textureSampleCompareLevel(far, nearer, vec2f(0.5), 0.4));
        }",
    );
    near(&case.result("seen"), &[2.0, 3.0, 5.0, 1.0, 1.0, 9.0, 9.0, 1.0, 0.0], 0.05);
}

#[test]
fn a_copy_converts_and_scales() {
    let case = Case::new(
        r#"resources: {
            "ramp": Texture(format: Rg32Float, size: (4, 1)), "half": Texture(format: R16Float, size: (2, 1)),
            "whole": Texture(format: R8Uint, size: (4, 1)), "picked": Texture(format: R32Sint, size: (2, 1)),
            "depth": Texture(format: Depth32Float, size: (1, 1), init: 0.25), "deeper": Texture(format: Depth16Unorm, size: (2, 1)),
        },
        passes: [
            Fullscreen(name: "paint", shader: "s.wgsl", target: "ramp"),
            Copy(name: "average", from: "ramp", to: "half"),
            Copy(name: "cut", from: "ramp", to: "whole"),
            Copy(name: "pick", from: "whole", to: "picked"),
            Copy(name: "narrow", from: "depth", to: "deeper"),
        ]"#,
        "@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec2f { return at.xy; }",
    );
    let [half, whole, picked, deeper] = case.results(["half", "whole", "picked", "deeper"]);
    assert_eq!((half, whole, picked), (vec![1.0, 3.0], vec![0.0, 1.0, 2.0, 3.0], vec![1.0, 3.0]));
    near(&deeper, &[0.25; 2], 1e-4);
}

#[test]
fn output_can_be_stored_to_and_read() {
    let case = Case::new(
        r#"passes: [
            Compute(name: "store", shader: "s.wgsl", over: "output", bind: {"after": "output"}),
            Fullscreen(name: "flip", shader: "s.wgsl", target: "next(output)"),
        ]"#,
        "var after: texture_storage_2d<rgba16float, write>; var output: texture_2d<f32>;
        @compute @workgroup_size(8, 8) fn store(@builtin(global_invocation_id) id: vec3u) { textureStore(after, id.xy, vec4f(f32(id.y * 2 + id.x))); }
        @fragment fn flip(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(output, 1 - vec2i(at.xy), 0); }",
    );
    assert_eq!(case.result("output"), [[3.0; 4], [2.0; 4], [1.0; 4], [0.0; 4]].concat());
}

#[test]
fn a_texture_with_more_than_128_parts_is_cleared_wherever_it_is_seen() {
    let case = Case::new(
        r#"resources: {"many": Texture(format: R8Uint, size: (1, 1), layers: 130, init: 3)},
        passes: [Clear(name: "first", target: "many.layer(0)", value: 1), Fullscreen(name: "last", shader: "s.wgsl", target: "many.layer(129)")]"#,
        "@fragment fn last() -> @location(0) u32 { return 2; }",
    );
    assert_eq!(case.result("many"), [vec![1.0], vec![3.0; 128], vec![2.0]].concat());
}
