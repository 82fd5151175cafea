//! Matrix instructions, against plain loops over the layouts that the PTX manual draws.

use super::*;

#[test]
fn mma_multiplies_tf32_tiles() {
    let a = |row: u32, k: u32| (row * 3 + k * k) as f32;
    let b = |k: u32, column: u32| k as f32 - (column * column) as f32;
    let sum = |(row, column)| (0..8).map(|k| a(row, k) * b(k, column)).sum::<f32>() + 0.5;
    let (mut data, mut expected) = (Vec::new(), Vec::new());
    for (g, t) in (0..32).map(|lane| (lane / 4, lane % 4)) {
        data.extend(
            [a(g, t), a(g + 8, t), a(g, t + 4), a(g + 8, t + 4), b(t, g), b(t + 4, g), 0.5, 0.0].map(f32::to_bits),
        );
        expected.push([(g, 2 * t), (g, 2 * t + 1), (g + 8, 2 * t), (g + 8, 2 * t + 1)].map(|at| sum(at).to_bits()));
    }
    let body = "ld.v8.b32 {%r0, %r1, %r2, %r3, %r4, %r5, %r6, _}, [%data];
        mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%r0, %r1, %r2, %r3}, {%r0, %r1, %r2, %r3}, {%r4, %r5}, {%r6, %r6, %r6, %r6};
        st.v4.b32 [%data], {%r0, %r1, %r2, %r3};";
    let found = run(&module("", 32, body), 32, &data);
    assert_eq!(found.chunks(8).map(|words| &words[..4]).collect::<Vec<_>>(), expected);
}

#[test]
fn integer_mma_saturates_and_counts_bits() {
    let first_sum = |form: &str, a: u32, b: u32, c: u32| {
        per_thread("", 32, &format!("mma.sync.aligned.{form} {{%r0, %r1}}, {{{a}}}, {{{b}}}, {{{c}, 0}};"))[5]
    };
    assert_eq!(first_sum("m8n8k32.row.col.s32.s4.u4.s32", !0, !0, 0), (-32i32 * 15) as u32);
    assert_eq!(first_sum("m8n8k16.row.col.satfinite.s32.u8.u8.s32", !0, !0, 0x7fff_ff00), 0x7fff_ffff);
    assert_eq!(first_sum("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", 0xff, 0xf, 1), 17);
}

#[test]
fn wmma_multiplies_matrices_in_memory() {
    let (a, b) = (|row: u32, k: u32| (row + 2 * k) % 7, |k: u32, column: u32| (3 * k + column) % 5);
    let bytes = (0..512).map(|at| a(at % 32, at / 32)).chain((0..128).map(|at| b(at / 8, at % 8))).map(|it| it as u8);
    let mut data: Vec<_> =
        bytes.collect::<Vec<_>>().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    data.extend([1; 256]);
    let sums = "{%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15}";
    let body = format!(
        "wmma.load.a.sync.aligned.col.m32n8k16.u8 {{%r0, %r1, %r2, %r3}}, [%data];
        wmma.load.b.sync.aligned.row.m32n8k16.u8 {{%r4}}, [%data+512], 8;
        wmma.load.c.sync.aligned.col.m32n8k16.s32 {sums}, [%data+640];
        wmma.mma.sync.aligned.col.row.m32n8k16.s32.u8.u8.s32 {sums}, {{%r0, %r1, %r2, %r3}}, {{%r4}}, {sums};
        wmma.store.d.sync.aligned.row.m32n8k16.s32 [%data+640], {sums};"
    );
    let expected: Vec<u32> = (0..256).map(|at| (0..16).map(|k| a(at / 8, k) * b(k, at % 8)).sum::<u32>() + 1).collect();
    assert_eq!(run(&module("", 0, &body), 32, &data)[160..], expected);
}

#[test]
fn three_ways_to_transpose_agree() {
    // Element (row, column) holds 8 * row + column.
    let start =
        "mad.lo.u32 %r1, %t, 0x20002, 0x10000; and.b32 %r2, %t, 7; mov.u32 %r3, rows; mad.lo.u32 %r3, %r2, 16, %r3;";
    let through_memory = |store: &str, load: &str| {
        format!(
            "stmatrix.sync.aligned.m8n8.x1{store}.shared.b16 [%r3], {{%r1}}; ldmatrix.sync.aligned.m8n8.x1{load}.shared.b16 {{%r0}}, [%r3];"
        )
    };
    let expected: Vec<_> = (0..32).map(|lane| (lane % 4 * 16 + lane / 4) * 0x10001 + (8 << 16)).collect();
    for way in [
        through_memory(".trans", ""),
        through_memory("", ".trans"),
        "movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r1;".into(),
    ] {
        assert_eq!(per_thread(".shared .align 16 .b8 rows[128];", 32, &format!("{start} {way}")), expected);
    }
}
