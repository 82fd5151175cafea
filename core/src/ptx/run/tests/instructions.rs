//! Edge values for single instructions, worked out from the PTX manual's definitions.

use super::*;

/// Each line is `code # inputs = result`, in hex, with further cases after `#` again. Input N is in `%pN`, `%cN`,
/// `%hN`, `%rN` and `%dN`, and the result is register 0 of the kind that the code last names.
fn check(table: &str) {
    let hex = |word: &str| u64::from_str_radix(word.trim(), 16).unwrap();
    let mut wrong = Vec::new();
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let (code, cases) = line.split_once('#').unwrap();
        let cases: Vec<_> = cases.split('#').map(|case| case.split_once('=').unwrap()).collect();
        let load = |n| {
            let at = format!("[%data+{}]", 8 * n);
            format!(
                "ld.b8 %c{n}, {at}; ld.b16 %h{n}, {at}; ld.b32 %r{n}, {at}; ld.b64 %d{n}, {at}; setp.ne.b32 %p{n}, %r{n}, 0;"
            )
        };
        let stores = [
            ("%p0", "selp.b32 %r0, 1, 0, %p0; st.b32 [%data], %r0;"),
            ("%c0", "st.b8 [%data], %c0;"),
            ("%h0", "cvt.u32.u16 %r0, %h0; st.b32 [%data], %r0;"),
            ("%r0", "st.b32 [%data], %r0;"),
            ("%d0", "st.b64 [%data], %d0;"),
        ];
        let store = stores.iter().max_by_key(|(register, _)| code.rfind(register)).unwrap().1;
        let body = format!("{} {code}; {store}", (1..5).map(load).collect::<String>());
        let words = |inputs: &str| {
            let numbers: Vec<_> =
                [0].into_iter().chain(inputs.split_whitespace().map(hex)).chain([0; 4]).take(5).collect();
            numbers.into_iter().flat_map(|number| [number as u32, (number >> 32) as u32])
        };
        let data: Vec<_> = cases.iter().flat_map(|(inputs, _)| words(inputs)).collect();
        for (words, (inputs, expected)) in run(&module("", 40, &body), cases.len() as u32, &data).chunks(10).zip(cases)
        {
            let found = u64::from(words[1]) << 32 | u64::from(words[0]);
            wrong.extend(
                (found != hex(expected)).then(|| format!("{}#{inputs}= {found:x}, not{expected}", code.trim_start())),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn integer_arithmetic() {
    check("
        add.s16 %h0, %h1, %h2 # ffff 2 = 1 # 8000 ffff = 7fff
        add.sat.s32 %r0, %r1, %r2 # 7fffffff 1 = 7fffffff # 80000000 ffffffff = 80000000 # 5 fffffffa = ffffffff
        sub.sat.s32 %r0, %r1, %r2 # 0 80000000 = 7fffffff # fffffffe 7fffffff = 80000000
        add.u16x2 %r0, %r1, %r2 # 1ffff 10001 = 20000
        add.cc.u64 %d5, %d1, %d2; addc.u64 %d0, %d3, 0 # ffffffffffffffff 1 7 = 8 # fffffffffffffffe 1 7 = 7
        add.cc.u32 %r5, %r1, %r1; addc.cc.u32 %r5, %r2, %r3; addc.u32 %r0, 0, 0 # 80000000 ffffffff 0 = 1 # 1 ffffffff 0 = 0
        sub.cc.u32 %r5, %r1, %r2; subc.u32 %r0, %r3, %r4 # 0 1 5 2 = 2 # 1 1 5 2 = 3 # 0 0 5 2 = 3
        mad.lo.cc.u32 %r5, %r1, %r2, %r3; madc.hi.u32 %r0, %r1, %r2, 0 # ffffffff ffffffff ffffffff = ffffffff
        mul.hi.s16 %h0, %h1, %h2 # 8000 7fff = c000 # ffff ffff = 0
        mul.hi.u16 %h0, %h1, %h2 # ffff ffff = fffe
        mul.hi.s64 %d0, %d1, %d2 # ffffffffffffffff 1 = ffffffffffffffff # 8000000000000000 8000000000000000 = 4000000000000000
        mul.wide.s16 %r0, %h1, %h2 # 8000 2 = ffff0000
        mad.wide.s32 %d0, %r1, %r2, %d3 # ffffffff 2 100000000 = fffffffe
        mad.hi.sat.s32 %r0, %r1, %r2, %r3 # 7fffffff 7fffffff 7fffffff = 7fffffff
        mul24.lo.s32 %r0, %r1, %r2 # 12ffffff 2 = fffffffe
        mul24.hi.u32 %r0, %r1, %r2 # ffffffff ffffff = fffffe00
        mad24.hi.sat.s32 %r0, %r1, %r2, %r3 # 800000 7fffff 80000000 = 80000000
        sad.s32 %r0, %r1, %r2, %r3 # 80000000 7fffffff 2 = 1
        sad.u16 %h0, %h1, %h2, %h3 # 1 ffff 1 = ffff
        div.s16 %h0, %h1, %h2 # fff9 2 = fffd # 8000 ffff = 8000 # 1 0 = ffff
        rem.s64 %d0, %d1, %d2 # fffffffffffffff9 2 = ffffffffffffffff # 8000000000000000 ffffffffffffffff = 0
        abs.s16 %h0, %h1 # 8000 = 8000 # ffff = 1
        neg.s16 %h0, %h1 # 1 = ffff
        min.s16x2 %r0, %r1, %r2 # 80000001 7fffffff = 8000ffff
        max.relu.s32 %r0, %r1, %r2 # fffffffe ffffffff = 0
        dp4a.s32.u32 %r0, %r1, %r2, %r3 # ff0000ff ff000002 1 = ffffff00
        dp2a.lo.u32.s32 %r0, %r1, %r2, %r3 # ffff0001 7f7fff02 0 = ffff0003
    ");
}

#[test]
fn bits() {
    check("
        shl.b16 %h0, %h1, %r2 # ffff 4 = fff0 # ffff 10 = 0 # 1 20 = 0
        shl.b64 %d0, %d1, %r2 # 1 3f = 8000000000000000 # 1 40 = 0
        shr.s16 %h0, %h1, %r2 # 8000 1 = c000 # 8000 ffffffff = ffff
        shr.u32 %r0, %r1, %r2 # 80000000 1f = 1 # 80000000 20 = 0
        not.b16 %h0, %h1 # ff = ff00
        cnot.b64 %d0, %d1 # 0 = 1 # 100000000 = 0
        xor.pred %p0, %p1, !%p2 # 1 1 = 1 # 1 0 = 0
        clz.b64 %r0, %d1 # 0 = 40 # 1 = 3f # 100000000 = 1f
        brev.b64 %d0, %d1 # 3 = c000000000000000
        bfind.s32 %r0, %r1 # ffffffff = ffffffff # 0 = ffffffff # fffffffb = 2 # 40000000 = 1e
        bfind.shiftamt.u64 %r0, %d1 # 1 = 3f # 0 = ffffffff
        bfe.s32 %r0, %r1, %r2, %r3 # f0 4 4 = ffffffff # f0 4 0 = 0 # 80000000 1c 8 = fffffff8 # 80000000 40 1 = ffffffff # 70 104 104 = 7
        bfe.u64 %d0, %d1, %r2, %r3 # f000000000000000 3c 20 = f # ff 40 8 = 0 # 8000000000000001 0 ff = 8000000000000001
        bfi.b32 %r0, %r1, %r2, %r3, %r4 # ff 0 1c 8 = f0000000 # ff 1 20 8 = 1 # ff 1 4 0 = 1 # 0 ffffffff 0 20 = 0
        szext.clamp.s32 %r0, %r1, %r2 # 80 8 = ffffff80 # 80 0 = 0 # 80 28 = 80
        szext.wrap.u32 %r0, %r1, %r2 # fff 28 = ff # fff 20 = 0
        bmsk.clamp.b32 %r0, %r1, %r2 # 4 20 = fffffff0 # 20 4 = 0 # 4 0 = 0
        bmsk.wrap.b32 %r0, %r1, %r2 # 21 22 = 6 # 1 20 = 0
        shf.l.clamp.b32 %r0, %r1, %r2, %r3 # a b 0 = b # a b 21 = a # f0000000 1 4 = 1f
        shf.r.wrap.b32 %r0, %r1, %r2, %r3 # a b 20 = a # 10 f 24 = f0000001
        prmt.b32 %r0, %r1, %r2, %r3 # 83020100 07060504 ffff9b47 = ff0407
        prmt.b32.f4e %r0, %r1, %r2, %r3 # 3020100 7060504 7 = 6050403
        prmt.b32.b4e %r0, %r1, %r2, %r3 # 3020100 7060504 1 = 6070001
        prmt.b32.ecl %r0, %r1, %r2, %r3 # 3020100 7060504 1 = 3020101
        prmt.b32.ecr %r0, %r1, %r2, %r3 # 3020100 7060504 2 = 2020100
        prmt.b32.rc16 %r0, %r1, %r2, %r3 # 3020100 7060504 3 = 3020302
        fns.b32 %r0, %r1, %r2, %r3 # aaaaaaaa 3 1 = 3 # aaaaaaaa 2 1 = 3 # aaaaaaaa 2 ffffffff = 1 # aaaaaaaa 2 0 = ffffffff # aaaaaaaa 3 0 = 3 # aaaaaaaa 0 10 = 1f # aaaaaaaa 0 11 = ffffffff
        lop3.b32 %r0, %r1, %r2, %r3, 0x1a # f0 cc aa = 1a
        lop3.b32 %r0, %r1, %r2, %r3, 0xe9 # f0 cc aa = ffffffe9
        lop3.and.b32 _|%p0, %r1, %r2, %r3, 0x80, %p4 # 1 1 1 1 = 1 # 1 2 1 1 = 0
        mov.b64 {%h5, _, %h0, _}, %d1 # 4444333322221111 = 3333
        mov.b32 %r0, {%c1, %c2, %c3, %c4} # 1 2 3 ff = ff030201
        .reg .b128 %q; mov.b128 %q, {%d1, %d2}; mov.b128 {_, %d0}, %q # 1 2 = 2
        ld.s8 %h0, [%data+8] # 80 = ff80
        ld.s16 %d0, [%data+8] # 18000 = ffffffffffff8000
    ");
}

#[test]
fn float_arithmetic() {
    check(
        "
        add.rz.f32 %r0, %r1, %r2 # 3f800000 b3000000 = 3f7fffff # 7f7fffff 7f7fffff = 7f7fffff
        sub.rm.f32 %r0, %r1, %r1 # 3f800000 = 80000000
        mul.ftz.f32 %r0, %r1, %r2 # 80800000 3f000000 = 80000000 # 1 7f000000 = 0
        add.sat.f32 %r0, %r1, %r2 # 7fc00000 0 = 0 # 40000000 0 = 3f800000 # 80000000 80000000 = 0
        fma.rn.f32 %r0, %r1, %r1, %r2 # 3f800001 bf800002 = 28800000
        fma.rp.f64 %d0, %d1, %d1, %d2 # 3ff0000000000000 1 = 3ff0000000000001
        mul.f32x2 %d0, %d1, %d2 # 400000003f800000 4040000040000000 = 40c0000040000000
        div.approx.f32 %r0, %r1, %r2 # 7f000000 ff000000 = 80000000 # 40c00000 40000000 = 40400000
        div.full.f32 %r0, %r1, %r2 # 7f000000 ff000000 = bf800000
        rcp.rp.f32 %r0, %r1 # 40400000 = 3eaaaaab # 80000000 = ff800000
        rcp.approx.ftz.f64 %d0, %d1 # 40080000ffffffff = 3fd5555500000000 # 800fffff00000000 = fff0000000000000
        rsqrt.approx.ftz.f32 %r0, %r1 # 80000001 = ff800000 # 7f800000 = 0
        tanh.approx.f32 %r0, %r1 # ff800000 = bf800000 # 80000000 = 80000000 # 1 = 1
        ex2.approx.ftz.f32 %r0, %r1 # c3000000 = 0 # ff800000 = 0
        min.f32 %r0, %r1, %r2 # 7fc00000 3f800000 = 3f800000 # 0 80000000 = 80000000
        max.NaN.f32 %r0, %r1, %r2 # 3f800000 ffc00000 = 7fffffff
        max.xorsign.abs.f32 %r0, %r1, %r2 # c0000000 3f800000 = c0000000 # c0000000 c0400000 = 40400000
        min.abs.f32 %r0, %r1, %r2, %r3 # c0400000 40000000 bf800000 = 3f800000
        abs.ftz.f32 %r0, %r1 # 80000001 = 0
        copysign.f64 %d0, %d1, %d2 # 8000000000000000 3ff0000000000000 = bff0000000000000
        testp.normal.f32 %p0, %r1 # 0 = 1 # 1 = 0 # 7f800000 = 0 # 80800000 = 1
        testp.notanumber.f64 %p0, %d1 # 7ff0000000000000 = 0 # fff0000000000001 = 1
        add.f16 %h0, %h1, %h2 # 7bff 4c00 = 7c00 # 3c00 1000 = 3c00 # 3c01 1000 = 3c02 # 7c00 fc00 = 7fff
        mul.ftz.f16x2 %r0, %r1, %r2 # 84000001 38007800 = 80000000
        fma.rn.f16 %h0, %h1, %h2, %h3 # 4200 6156 1 = 6801 # 4200 6156 0 = 6800
        fma.rn.relu.bf16 %h0, %h1, %h2, %h3 # 3f80 bf80 0 = 0 # 7f80 0 0 = 7fff # 4040 42ae 1 = 4383
        neg.bf16x2 %r0, %r1 # 80003f80 = bf80
        min.NaN.f16 %h0, %h1, %h2 # 7e00 3c00 = 7fff
        ex2.approx.f16x2 %r0, %r1 # 4000bc00 = 44003800
        add.f32.f16 %r0, %h1, %r2 # 3c00 3f800000 = 40000000
    ",
    );
}

#[test]
fn comparisons() {
    check(
        "
        setp.ne.f32 %p0, %r1, %r2 # 7fc00000 0 = 0 # 1 0 = 1 # 80000000 0 = 0
        setp.equ.f64 %p0, %d1, %d2 # 7ff8000000000000 0 = 1 # 1 0 = 0
        setp.gt.ftz.f32 %p0, %r1, %r2 # 1 0 = 0
        setp.lt.s16 %p0, %h1, %h2 # 8000 0 = 1
        setp.hi.u16 %p0, %h1, -1 # ffff = 0
        setp.eq.b16 %p0, %h1, -1 # ffff = 1
        setp.lt.and.u32 %p1|%p0, %r2, %r3, !%p1 # 0 2 1 = 1 # 0 1 2 = 0 # 1 2 1 = 0
        setp.lt.f16x2 %p5|%p0, %r1, %r2 # 3c00 3c000000 = 1
        set.ge.f32.s64 %r0, %d1, %d2 # 0 ffffffffffffffff = 3f800000
        set.nan.bf16x2.bf16x2 %r0, %r1, %r2 # 7fc00000 0 = 3f800000
        set.eq.u16.f16 %h0, %h1, %h2 # 8000 0 = ffff
        slct.b32.f32 %r0, %r1, %r2, %r3 # 1 2 80000000 = 1 # 1 2 7fc00000 = 2 # 1 2 80000001 = 2
        slct.b16.s32 %h0, %h1, %h2, %r3 # 1 2 80000000 = 2
    ",
    );
}

#[test]
fn conversions() {
    check(
        "
        cvt.s8.s32 %r0, %r1 # 180 = ffffff80
        cvt.u64.s16 %d0, %h1 # 8000 = ffffffffffff8000
        cvt.sat.s8.u32 %h0, %r1 # ffffffff = 7f
        cvt.sat.u16.s64 %h0, %d1 # 8000000000000000 = 0 # 100000000 = ffff
        cvt.sat.s32.u32 %r0, %r1 # 80000000 = 7fffffff
        cvt.sat.u64.s32 %d0, %r1 # ffffffff = 0 # 7fffffff = 7fffffff
        cvt.sat.s64.u64 %d0, %d1 # ffffffffffffffff = 7fffffffffffffff
        cvt.rni.s32.f32 %r0, %r1 # 40200000 = 2 # 4f000000 = 7fffffff # 7fc00000 = 0
        cvt.rmi.ftz.s32.f32 %r0, %r1 # 80000001 = 0 # 80800000 = ffffffff
        cvt.rzi.u8.f32 %h0, %r1 # 43800000 = ff # bf800000 = 0
        cvt.rpi.s16.f16 %h0, %h1 # 7bff = 7fff # fc00 = 8000 # 1 = 1
        cvt.rzi.u64.f32 %d0, %r1 # 7fc00000 = 8000000000000000 # 7f800000 = ffffffffffffffff
        cvt.rzi.s32.f64 %r0, %d1 # 7ff8000000000000 = 80000000
        cvt.rz.f32.u32 %r0, %r1 # ffffffff = 4f7fffff
        cvt.rn.f32.s8 %r0, %h1 # 1ff = bf800000
        cvt.rn.bf16.u32 %h0, %r1 # 80800001 = 4f01 # 80800000 = 4f00
        cvt.rm.f16.s64 %h0, %d1 # 100000 = 7bff # fffffffffff00000 = fc00
        cvt.rn.f16.f64 %h0, %d1 # 3ff0020000000001 = 3c01 # 3ff0020000000000 = 3c00
        cvt.rn.ftz.f32.f64 %r0, %d1 # b800000000000000 = 80000000
        cvt.rni.f16.f16 %h0, %h1 # 4100 = 4000
        cvt.rzi.f64.f64 %d0, %d1 # bfe0000000000000 = 8000000000000000
        cvt.sat.f32.f32 %r0, %r1 # 7fc00000 = 0
        cvt.f64.bf16 %d0, %h1 # bf80 = bff0000000000000
        cvt.rn.bf16.f16 %h0, %h1 # 3c0c = 3f82
        cvt.rn.satfinite.f16x2.f32 %r0, %r1, %r2 # ff800000 7fc00000 = fbff7fff
        cvt.rz.relu.bf16x2.f32 %r0, %r1, %r2 # 7f7fffff bf800000 = 7f7f0000
        cvt.rna.tf32.f32 %r0, %r1 # 3f801000 = 3f802000 # 7f7fffff = 7f800000
        cvt.rs.f16x2.f32 %r0, %r1, %r2, %r3 # 3f800001 bf800001 1fff1ffe = 3c01bc00 # 33000000 33000000 10000fff = 10000
        cvt.rn.scaled::n2::ue8m0.bf16x2.e2m1x2 %r0, %c1, %h2 # 27 80fe = 40007f80
        cvt.rn.tf32.f32 %r0, %r1 # 3f801000 = 3f800000
        cvt.rn.satfinite.e4m3x2.f16x2 %h0, %r1 # fc007e00 = fe7f
        cvt.rn.satfinite.e2m1x2.f32 %c0, %r1, %r2 # ffc00000 be800001 = 79
        cvt.rn.relu.f16x2.e4m3x2 %r0, %h1 # ffb8 = 7fff0000
        cvt.rn.f16x2.e2m1x2 %r0, %c1 # f1 = c6003800
        cvt.rp.satfinite.ue8m0x2.f32 %h0, %r1, %r2 # 3f800001 7f800000 = 80fe # 400000 400001 = 1
        cvt.rn.bf16x2.ue8m0x2 %r0, %h1 # ff = 407fff
        cvt.rn.pzo.f16x2.f32 %r0, %r1, %r2 # 80000001 bf800000 = bc00 # 80000000 7fc00000 = 7fff
        cvt.rz.pzo.tf32.f32 %r0, %r1 # 80001fff = 0 # 80002000 = 80002000
        cvt.rn.satfinite.s2f6x2.f32 %h0, %r1, %r2 # 3f800000 bf000000 = 40e0 # 7fc00000 c1000000 = 7f80 # 3c000000 3cc00000 = 2
        cvt.rn.satfinite.relu.scaled::n2::ue8m0.s2f6x2.bf16x2 %h0, %r1, %h2 # 4080bf80 817f = 4000
        cvt.rn.scaled::n2::ue8m0.bf16x2.s2f6x2 %r0, %h1, %h2 # 807f 807f = c0803ffe
        cvt.rn.satfinite.ue5m3x2.f32 %h0, %r1, %r2 # 3f800000 bf980000 = 787a # 7f800000 7fc00000 = feff # 37000000 36800000 = 100
        cvt.rz.satfinite.pzo.scaled::n1::ue8m0.e4m3x2.f16x2 %h0, %r1, %c2 # 44008001 80 = 4000 # 83ff0400 70 = 40
        cvt.rp.ue5m3x2.f16x2 %h0, %r1 # 3c017c00 = 79ff
        cvt.rn.bf16x2.ue5m3x2 %r0, %h1 # fe01 = 47e03700 # ff78 = 7fff3f80
        cvt.rn.f16x2.ue5m3x2 %r0, %h1 # f7f8 = 7b807c00
        cvt.pack.sat.s16.s32 %r0, %r1, %r2 # 8000 ffff0000 = 7fff8000
        cvt.pack.sat.u2.s32.b32 %r0, %r1, %r2, %r3 # 4 ffffffff f0000001 = 1c
    ",
    );
}

#[test]
fn atomics() {
    check("
        atom.inc.u32 _, [%data+8], %r2; ld.b32 %r0, [%data+8] # 4 5 = 5 # 5 5 = 0
        red.dec.u32 [%data+8], %r2; ld.b32 %r0, [%data+8] # 0 5 = 5 # 6 5 = 5 # 5 5 = 4
        atom.acq_rel.gpu.global.min.s64 %d5, [%data+8], %d2; ld.b64 %d0, [%data+8] # 1 8000000000000000 = 8000000000000000
        atom.cas.b16 %h5, [%data+10], %h2, %h3; ld.b32 %r0, [%data+8] # 10002 1 7 = 70002 # 10002 2 7 = 10002
        atom.add.noftz.f16 %h0, [%data+10], %h2 # 3c004000 3c00 = 3c00
        red.add.noftz.bf16x2 [%data+8], %r2; ld.b32 %r0, [%data+8] # 3f804000 3f803f80 = 40004040
        red.global.add.v2.f32 [%data+8], {%r2, %r3}; ld.b64 %d0, [%data+8] # 3f800000 3f800000 40400000 = 4040000040000000
    ");
}

#[test]
fn video() {
    check(
        "
        vadd.u32.u32.s32.sat %r0, %r1, %r2.b1 # ffffffff 100 = ffffffff # 0 ff00 = 0
        vsub.s32.u32.u32.sat %r0.b2, %r1.h1, %r2, %r3 # 10000 100 11223344 = 11803344
        vabsdiff.u32.s32.s32.add %r0, %r1, %r2, %r3 # 80000000 7fffffff 2 = 1
        vshl.u32.u32.u32.wrap.min %r0, %r1, %r2, %r3 # 1 21 5 = 2
        vshr.s32.s32.u32.clamp %r0, %r1, %r2 # 80000000 40 = ffffffff
        vset.s32.u32.lt %r0, %r1, %r2 # ffffffff ffffffff = 1
        vmad.s32.u32.u32.sat %r0, %r1, %r2, -%r3 # ffffffff ffffffff 1 = 7fffffff # 2 3 7 = ffffffff
        vmad.u32.u32.u32.po.shr7 %r0, %r1.b0, %r2.h0, %r3 # 110 8 7f = 2
        vavrg2.s32.s32.s32 %r0, %r1, %r2, %r3 # ffff0001 0 0 = ffff0001
        vadd4.u32.u32.u32.sat %r0.b20, %r1.b0123, %r2, %r3 # ff000100 1010101 aabbccdd = aa02ccff
        vabsdiff4.u32.u32.u32.add %r0, %r1, %r2, %r3 # ff000001 ff0000 1 = 200
        vset2.s32.s32.gt %r0, %r1, %r2.h10, %r3 # 1 0 0 = 0
    ",
    );
}
