//! Opcodes beside Rust's and libm's own arithmetic, on the edges of their domains.

use super::*;
use crate::tgsi::{Family, Opcode, Vocabulary};

const FLOATS: [f32; 14] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, -3.0, 2.0, 1e-40, 3e38, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

/// `OUT[0]` of one instruction, for each row of sources.
fn results<const N: usize>(instruction: &str, rows: &[[[u32; 4]; N]]) -> Vec<[u32; 4]> {
    let input =
        |at: usize| (format!("IN[{at}]"), json!({"u32": rows.iter().flat_map(|row| row[at]).collect::<Vec<_>>()}));
    let job = json!({"inputs": (0..N).map(input).collect::<serde_json::Map<_, _>>()});
    first_output(&run(&format!("VERT\n{instruction}\nEND"), job)).as_chunks().0.into()
}

fn one<const N: usize>(instruction: &str, sources: [[u32; 4]; N]) -> [u32; 4] {
    results(instruction, &[sources])[0]
}

fn floats(values: [f32; 4]) -> [u32; 4] {
    values.map(f32::to_bits)
}

fn doubles(values: [f64; 2]) -> [u32; 4] {
    let [low, high] = values.map(f64::to_bits);
    [low, low >> 32, high, high >> 32].map(|word| word as u32)
}

#[test]
fn every_opcode_lowers_unless_it_is_refused_by_name() {
    let mut refused = Vec::new();
    for entry in Opcode::ENTRIES {
        let opcode = Opcode::from_name(entry.name).unwrap();
        let shape = opcode.shape();
        let mut operands = alloc::vec!["TEMP[0]"; (shape.destinations + shape.sources).into()];
        match (shape.family, opcode) {
            (Family::Flow, _) => continue,
            (_, Opcode::Store) => operands[0] = "BUFFER[0]",
            (_, Opcode::Fbfetch) => operands[1] = "OUT[0]",
            (Family::Memory | Family::Atomic, _) if operands.len() > 1 => operands[1] = "BUFFER[0]",
            (Family::Texture, _) => _ = operands.splice(operands.len() - 1.., ["SAMP[0]", "2D"]),
            (Family::Sample | Family::Query, _) if operands.len() > 2 => operands[2] = "SVIEW[0]",
            _ => {}
        }
        let stage = if opcode == Opcode::Barrier { "COMP" } else { "FRAG" };
        let text = format!("{stage}\nDCL SVIEW[0], 2D, FLOAT\n{} {}", entry.name, operands.join(", "));
        refused.extend(task(&text, json!({"textures": {"0": {"size": [2, 2], "levels": 2}}})).err());
    }
    assert_eq!(refused, ["3: `EMIT` is only for geometry shaders", "3: `ENDPRIM` is only for geometry shaders"]);
}

#[test]
fn pow_has_the_special_cases_of_c() {
    let rows: Vec<_> = FLOATS.iter().flat_map(|&x| FLOATS.map(|y| [floats([x; 4]), floats([y; 4])])).collect();
    for (row, result) in rows.iter().zip(results("POW OUT[0], IN[0], IN[1]", &rows)) {
        let [x, y, ours] = [row[0][0], row[1][0], result[0]].map(f32::from_bits);
        let expected = libm::powf(x, y);
        let is_close = expected.is_normal() && ((ours - expected) / expected).abs() < 2e-5;
        let is_tiny = expected.is_subnormal() && (ours - expected).abs() < 1e-43;
        let is_same = ours.to_bits() == expected.to_bits() || (ours.is_nan() && expected.is_nan());
        assert!(is_close || is_tiny || is_same, "pow({x}, {y}) is {expected}, not {ours}");
    }
}

#[test]
fn ldexp_and_frexp_are_exact() {
    let exponents = [0, 1, -1, 127, 128, -126, -149, -150, 277, -277, 1023, -1074, -1075, 2097, i32::MAX, i32::MIN];
    let cases = || FLOATS[..13].iter().chain(&[1.500_000_1]).flat_map(|&x| exponents.map(|n| (x, n)));
    let rows: Vec<_> = cases().map(|(x, n)| [floats([x; 4]), [n as u32; 4]]).collect();
    let expected: Vec<_> = cases().map(|(x, n)| floats([libm::ldexpf(x, n); 4])).collect();
    assert_eq!(results("LDEXP OUT[0], IN[0], IN[1]", &rows), expected);
    let rows: Vec<_> = cases().map(|(x, n)| [doubles([x.into(), 5e-324]), [n as u32; 4]]).collect();
    let expected: Vec<_> = cases().map(|(x, n)| doubles([x.into(), 5e-324].map(|x| libm::ldexp(x, n)))).collect();
    assert_eq!(results("DLDEXP OUT[0], IN[0], IN[1]", &rows), expected);
    for x in [0.0, -6.0, 1.0, 3e-320, f64::MAX, f64::INFINITY] {
        let (fraction, exponent) = libm::frexp(x);
        let [low, high, ..] = doubles([fraction; 2]);
        assert_eq!(one("DFRACEXP OUT[0].xy, OUT[0].w, IN[0]", [doubles([x; 2])]), [low, high, 0, exponent as u32]);
    }
}

#[test]
fn bit_fields_reach_both_ends_of_the_word() {
    let (word, field) = (0x8765_4321u32, 0xfedc_ba98u32);
    let cases = || (0..32u32).flat_map(|offset| (0..=32 - offset).map(move |bits| (offset, bits)));
    let rows: Vec<_> = cases().map(|(offset, bits)| [[word, field, offset, bits]]).collect();
    let text = "UBFE OUT[0].x, IN[0].xxxx, IN[0].zzzz, IN[0].wwww\nIBFE OUT[0].y, IN[0].xxxx, IN[0].zzzz, IN[0].wwww\n\
        BFI OUT[0].z, IN[0].xxxx, IN[0].yyyy, IN[0].zzzz, IN[0].wwww";
    for ((offset, bits), result) in cases().zip(results(text, &rows)) {
        let ones = ((1u64 << bits) - 1) as u32;
        let unsigned = word >> offset & ones;
        let signed = if unsigned > ones / 2 { unsigned | !ones } else { unsigned };
        let inserted = word & !(ones << offset) | (field & ones) << offset;
        assert_eq!(result, [unsigned, signed, inserted, 0], "{bits} bits from {offset}");
    }
}

#[test]
fn packs_round_and_clamp() {
    let vector = floats([-2.0, 0.5, f32::NAN, 1.0]);
    assert_eq!(one("PK4UB OUT[0], IN[0]", [vector]), [0xff00_8000; 4]);
    assert_eq!(one("PK4B OUT[0], IN[0]", [vector]), [0x7f00_4081; 4]);
    assert_eq!(one("PK2US OUT[0], IN[0].ywww", [vector]), [0xffff_8000; 4]);
    assert_eq!(one("UP4B OUT[0], IN[0]", [[0x7f00_8180; 4]]), floats([-1.0, -1.0, 0.0, 1.0]));
    assert_eq!(one("UP4UB OUT[0], IN[0]", [[0xff00_3300; 4]]), floats([0.0, 0.2, 0.0, 1.0]));
    assert_eq!(one("UP2US OUT[0], IN[0]", [[0xffff_3333; 4]]), floats([0.2, 1.0, 0.2, 1.0]));
}

#[test]
fn only_fma_is_fused() {
    let (x, wide) = (1.0 + f32::EPSILON, 1.0 + f64::EPSILON);
    let (narrow, wide) = (floats([x, x * x, 0.0, 0.0]), doubles([wide, wide * wide]));
    assert_eq!(one("MAD OUT[0], IN[0].xxxx, IN[0].xxxx, -IN[0].yyyy", [narrow]), [0; 4]);
    assert_eq!(one("FMA OUT[0], IN[0].xxxx, IN[0].xxxx, -IN[0].yyyy", [narrow]), floats([f32::EPSILON.powi(2); 4]));
    assert_eq!(one("DMAD OUT[0], IN[0].xyxy, IN[0].xyxy, -IN[0].zwzw", [wide]), [0; 4]);
    assert_eq!(one("DFMA OUT[0], IN[0].xyxy, IN[0].xyxy, -IN[0].zwzw", [wide]), doubles([f64::EPSILON.powi(2); 2]));
}

#[test]
fn doubles_round_and_take_modifiers() {
    for (opcode, expected) in
        [("DTRUNC", [-2.0, -3.0]), ("DCEIL", [-2.0, -3.0]), ("DROUND", [-2.0, -4.0]), ("DSSG", [-1.0, -1.0])]
    {
        assert_eq!(one(&format!("{opcode} OUT[0], -|IN[0]|"), [doubles([2.5, -3.5])]), doubles(expected), "{opcode}");
    }
    assert_eq!(one("D2I OUT[0].yw, IN[0]", [doubles([2.5, -3.5])]), [0, 2, 0, -3i32 as u32]);
}

#[test]
fn zero_wins_only_if_the_shader_says_so() {
    let vector = floats([0.0, f32::INFINITY, 2.0, 3.0]);
    assert!(f32::from_bits(one("DP2 OUT[0], IN[0].xzzz, IN[0].ywww", [vector])[0]).is_nan());
    for property in ["LEGACY_MATH_RULES", "MUL_ZERO_WINS"] {
        let text = format!("PROPERTY {property} 1\nDP2 OUT[0], IN[0].xzzz, IN[0].ywww");
        assert_eq!(one(&text, [vector]), floats([6.0; 4]));
    }
}

#[test]
fn sources_and_predicates_are_read_before_any_write() {
    assert_eq!(one("MOV OUT[0], IN[0]\nMOV OUT[0], OUT[0].wzyx", [[1, 2, 3, 4]]), [4, 3, 2, 1]);
    let text = "MOV PRED[0], IN[0]\n(!PRED[0].yxxw) MOV PRED[0], IN[1]\nMOV OUT[0], PRED[0]";
    assert_eq!(one(text, [[0, 0, 3, 4], [5, 6, 7, 8]]), [5, 6, 7, 4]);
}

#[test]
fn votes_count_only_the_lanes_that_take_part() {
    let text = "UIF IN[0].xxxx\nBALLOT OUT[0].x, IN[0].yyyy\nVOTE_ALL OUT[0].y, IN[0].yyyy\n\
        VOTE_EQ OUT[0].z, IN[0].zzzz\nREAD_FIRST OUT[0].w, IN[0]\nENDIF";
    let results = results(text, &[[[0, 0, 1, 10]], [[1, 1, 2, 11]], [[0, 1, 3, 12]], [[1, 5, 2, 13]]]);
    assert_eq!(results, [[0; 4], [0b1010, !0, !0, 11], [0; 4], [0b1010, !0, !0, 11]]);
}

#[test]
fn views_and_samplers_are_picked_at_run_time_and_apart() {
    let row = |texels: [u32; 2]| json!({"format": "R32_UINT", "size": [2], "data": {"u32": texels}});
    let job = json!({
        "inputs": {"IN[0]": {"u32": [0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0]}},
        "textures": {"0": row([10, 11]), "1": row([20, 21])},
        "samplers": {"1": {"wrap": "clamp_to_edge"}},
    });
    let text = "VERT\nDCL SAMP[0..1]\nDCL SVIEW[0..1], 1D, UINT\nIMM[0] FLT32 {1.25, 0, 0, 0}\nUARL ADDR[0].x, IN[0]\n\
        TEX OUT[0].x, IMM[0], SAMP[ADDR[0].x], 1D\nSAMPLE OUT[0].y, IMM[0], SVIEW[0].xxxx, SAMP[1]\nEND";
    assert_eq!(first_output(&run(text, job)), [10, 11, 0, 0, 21, 11, 0, 0, 0, 11, 0, 0]);
}
