//! Pictures and tables that graphs read, and text as editors save it.

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, Rgb32FImage, RgbImage, RgbaImage};
use npyz::WriterBuilder;

use super::case::{Case, near};

pub fn encode(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn npy<T: npyz::AutoSerialize + Copy>(shape: &[u64], order: npyz::Order, numbers: &[T]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(shape).order(order).writer(&mut file).begin_nd().unwrap();
    writer.extend(numbers.iter().copied()).unwrap();
    writer.finish().unwrap();
    file
}

fn texels(file: &[u8], fields: &str, part: &str) -> Vec<f64> {
    Case::new(&format!(r#"resources: {{"i": Image(file: "picture", {fields})}}"#), "")
        .file("picture", file)
        .result(&format!("i{part}"))
}

#[test]
fn a_png_is_srgb_unless_the_graph_says_otherwise() {
    let png = encode(RgbaImage::from_raw(1, 2, vec![255, 188, 0, 51, 0, 0, 0, 255]).unwrap(), ImageFormat::Png);
    near(&texels(&png, "", ""), &[1.0, 0.503, 0.0, 0.2, 0.0, 0.0, 0.0, 1.0], 0.003);
    near(&texels(&png, "srgb: false", "")[..4], &[1.0, 188.0 / 255.0, 0.0, 0.2], 1e-6);
    near(&texels(&png, "mips: true", ".mip(1)"), &[0.5, 0.251, 0.0, 0.6], 0.005);
}

#[test]
fn a_png_of_16_bits_keeps_them() {
    let png = encode(ImageBuffer::<Luma<u16>, _>::from_raw(2, 1, vec![1, 40000]).unwrap(), ImageFormat::Png);
    near(&texels(&png, "srgb: false, format: R32Float", ""), &[1.0 / 65535.0, 40000.0 / 65535.0], 1e-7);
    near(&texels(&png, "", "")[4..], &[0.3309, 0.3309, 0.3309, 1.0], 5e-4);
}

#[test]
fn a_jpeg_is_read_whatever_follows_its_end() {
    let jpeg =
        [encode(RgbImage::from_pixel(8, 8, Rgb([200, 100, 50])), ImageFormat::Jpeg), b"\xff\xda a trailer".to_vec()]
            .concat();
    near(&texels(&jpeg, "srgb: false", "")[..4], &[200.0, 100.0, 50.0, 255.0].map(|code| code / 255.0), 0.01);
}

#[test]
fn hdr_and_exr_are_linear_and_unbounded() {
    let picture = |low| Rgb32FImage::from_raw(2, 1, vec![8.0, 4.0, low, 16.0, 2.0, low]).unwrap();
    near(&texels(&encode(picture(0.5), ImageFormat::Hdr), "", ""), &[8.0, 4.0, 0.5, 1.0, 16.0, 2.0, 0.5, 1.0], 0.07);
    let exr = encode(picture(-0.1), ImageFormat::OpenExr);
    near(&texels(&exr, "format: Rgba32Float", "")[..4], &[8.0, 4.0, -0.1, 1.0], 1e-7);
    near(&texels(&exr, "mips: true", ".mip(1)"), &[12.0, 3.0, -0.1, 1.0], 1e-3);
}

fn table(name: &str, contents: &[u8]) -> Case {
    Case::new(
        &format!(r#"resources: {{"rows": Buffer(file: "{name}"), "sums": Buffer(count: "rows")}}, passes: [Compute(name: "sum", shader: "s.wgsl", over: "rows")]"#),
        "var<storage> rows: array<vec3f>; var<storage, read_write> sums: array<f32>;
        @compute @workgroup_size(1) fn sum(@builtin(global_invocation_id) id: vec3u) { sums[id.x] = dot(rows[id.x], vec3f(100, 10, 1)); }",
    )
    .file(name, contents)
}

#[test]
fn a_numpy_array_of_any_type_and_order_fills_a_buffer_around_its_padding() {
    use npyz::Order::{C, Fortran};
    for file in [
        npy(&[2, 3], C, &[1.0f64, 2.0, 3.0, 4.0, 5.0, 6.0]),
        npy(&[6], C, &[1u8, 2, 3, 4, 5, 6]),
        npy(&[2, 3], Fortran, &[1i64, 4, 2, 5, 3, 6]),
    ] {
        assert_eq!(table("t.npy", &file).result("sums"), [123.0, 456.0]);
    }
    table("t.npy", &npy(&[4], C, &[0.0f32; 4]))
        .refused(&["4 numbers in its file, which do not fill whole elements of 3", "s.wgsl"]);
}

#[test]
fn any_other_file_is_a_buffer_byte_for_byte() {
    assert_eq!(table("t.bin", bytemuck::cast_slice(&[1.0f32, 2.0, 3.0, 9.0])).result("sums"), [123.0]);
    table("t.bin", &[0; 20]).refused(&["20 bytes in its file"]);
}

#[test]
fn byte_order_marks_crlf_comments_and_spaces_in_paths_change_nothing() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let graph = r#"// Größe ✓ 画像
        /* outer /* inner */ still a comment */
        Graph(params: {"größe": Float(default: /* a /* b */ c */ 2 /* after */, range: (0, 4))}, resources: {"seen": Buffer()},
        passes: [ // 一
            /* é */ Compute(name: "mon étape", shader: "my shaders/main file.wgsl", groups: 1.0, set: {"x": "größe * 2" /* , */}),
        ])"#;
    let shader =
        "// ✓\n#import \"ünï cödé.wgsl\"\n@compute @workgroup_size(1) fn étape() { /* /* */ } */ seen = größe + x; }";
    let case = Case::new("", "").file("g.ron", windows(graph)).file("my shaders/main file.wgsl", windows(shader));
    let import = "var<uniform> größe: f32;\nvar<uniform> x: f32;\nvar<storage, read_write> seen: f32; // no line end";
    assert_eq!(case.file("my shaders/ünï cödé.wgsl", windows(import)).result("seen"), [6.0]);
}
