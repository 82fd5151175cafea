//! Textures, images and pictures beside what Mesa 22.3.6 gave for the same OpenGL calls.
//!
//! The cases are model-written. In `textures.jsonl`, each shader is what Mesa made of the case's GLSL, and
//! `renderer` says whose values are kept where softpipe and llvmpipe differ. `pictures.jsonl` is from llvmpipe.

use super::*;

fn cases(lines: &str) -> impl Iterator<Item = Json> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn from_hex(hex: &Json) -> Vec<u8> {
    let hex = hex.as_str().unwrap();
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// The texels that the renderers were given. For floats, some high bits are kept clear, so that most are finite.
fn texels(count: u32, is_float: bool) -> Vec<u8> {
    let byte = |at: u32| ((at + 1).wrapping_mul(2_654_435_761).wrapping_mul(at + 7) >> 13) as u8;
    (0..count).map(|at| byte(at) & if is_float && at % 2 == 1 { 0x3f } else { 0xff }).collect()
}

/// Each case shades two quads. `IN[0].x` picks a pixel's constant.
fn check_textures(is_wanted: fn(&str) -> bool) {
    for case in cases(include_str!("textures.jsonl")).filter(|case| is_wanted(case["name"].as_str().unwrap())) {
        let (name, mut job) = (&case["name"], case["job"].clone());
        let texture = &mut job[if case["image"].is_null() { "textures" } else { "images" }]["0"];
        let is_float = texture["format"].as_str().unwrap().ends_with("FLOAT");
        texture["data"] = json!({"u8": texels(case["bytes"].as_u64().unwrap() as u32, is_float)});
        job["inputs"] = json!({"IN[0]": {"f32": (0..32).map(|word| word / 4).collect::<Vec<_>>()}});
        let results = run(case["shader"].as_str().unwrap(), job);
        for (&ours, theirs) in first_output(&results).iter().zip(case["colors"].as_array().unwrap()) {
            let ours = f64::from(f32::from_bits(ours));
            let Some(theirs) = theirs.as_f64() else {
                assert_eq!(ours.to_string().to_lowercase(), *theirs, "{name}");
                continue;
            };
            let tolerance = case["tolerance"].as_f64().unwrap() * theirs.abs().max(1.0);
            assert!((ours - theirs).abs() <= tolerance, "{name}: {ours} is not {theirs}");
        }
        if let Some(image) = results.images.get(&0) {
            assert!(Buffer::new("", from_hex(&case["image"])).words().eq(image.iter().copied()), "{name}");
        }
    }
}

#[test]
fn flat_textures() {
    check_textures(|name| !name.starts_with("image") && !name.contains("Cube"));
}

#[test]
fn cubes() {
    check_textures(|name| !name.starts_with("image") && name.contains("Cube"));
}

#[test]
fn images() {
    check_textures(|name| name.starts_with("image"));
}

#[test]
fn pictures() {
    for case in cases(include_str!("pictures.jsonl")) {
        let ours = draw(&drawing(case["text"].as_str().unwrap(), case["job"].clone())).rgba;
        let theirs = from_hex(&case["pixels"]);
        let worst = ours.iter().zip(&theirs).map(|(ours, &theirs)| ours.abs_diff(theirs)).max();
        assert!(ours.len() == theirs.len() && worst <= Some(1), "{}: off by {worst:?}", case["name"]);
    }
}
