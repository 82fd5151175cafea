//! The small float formats, against a search through all their values.

use super::*;

/// The value of each code without its sign, up to the largest finite one.
fn magnitudes(exponent_bits: u32, fraction_bits: u32, count: u32) -> Vec<f64> {
    let value = |code: u32| {
        let (exponent, fraction) = (code >> fraction_bits, code & ((1 << fraction_bits) - 1));
        let significand = fraction + (u32::from(exponent > 0) << fraction_bits);
        libm::ldexp(significand.into(), exponent.max(1) as i32 + 1 - (1 << (exponent_bits - 1)) - fraction_bits as i32)
    };
    (0..count).map(value).collect()
}

#[test]
fn narrowing_picks_the_nearest_code_and_the_even_one_on_a_tie() {
    let mut random = fastrand::Rng::with_seed(1);
    for (ty, exponent_bits, fraction_bits, count) in [
        ("f16", 5, 10, 0x7c00),
        ("bf16", 8, 7, 0x7f80),
        ("e5m2", 5, 2, 0x7c),
        ("e4m3", 4, 3, 0x7f),
        ("e3m2", 3, 2, 0x20),
        ("e2m3", 2, 3, 0x20),
    ] {
        let values = magnitudes(exponent_bits, fraction_bits, count);
        let mut cases = Vec::new();
        for code in [0, 1, count - 2].into_iter().chain((0..60).map(|_| random.u32(..count - 1))) {
            let tie = (((values[code as usize] + values[code as usize + 1]) / 2.0) as f32).to_bits();
            let negative = (tie | 1 << 31, code.next_multiple_of(2) | 1 << (exponent_bits + fraction_bits));
            cases.extend([(tie - 1, code), negative, (tie + 1, code + 1)]);
        }
        cases.extend([(f32::MAX.to_bits(), count - 1), (1, 0)]);
        let (inputs, codes): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let convert =
            format!("ld.b32 %r1, [%data]; cvt.rn.satfinite.{ty}x2.f32 %r0, 0f00000000, %r1; st.b32 [%data], %r0;");
        assert_eq!(run(&module("", 4, &convert), inputs.len() as u32, &inputs), codes, "{ty}");

        if count < 0x100 {
            let widen = format!("cvt.rn.f16x2.{ty}x2 %r1, %t; cvt.f32.f16 %r0, %r1;");
            assert_eq!(
                per_thread("", count, &widen),
                values.iter().map(|&it| (it as f32).to_bits()).collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn tanh_is_within_the_error_that_ptx_allows() {
    let inputs: Vec<_> = (-200..200).map(|step| libm::powf(1.05, step as f32)).collect();
    let body = "ld.f32 %r1, [%data]; tanh.approx.f32 %r0, %r1; st.f32 [%data], %r0;";
    let found = run(&module("", 4, body), 400, &inputs.iter().map(|x| x.to_bits()).collect::<Vec<_>>());
    for (x, found) in inputs.into_iter().zip(found) {
        assert!((f32::from_bits(found) / libm::tanhf(x) - 1.0).abs() < 1.0 / 2048.0, "{x}");
    }
}
