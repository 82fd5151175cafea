//! Calls, memory, barriers and warps.

use super::*;
use crate::kernel::FaultKind;

/// The kind of fault that ends a run of 64 threads, and the instruction that it points at.
fn fault(declarations: &str, body: &str) -> (FaultKind, String) {
    let text = module(declarations, 4, body);
    let fault = launch(&text, 64, &[0; 64], Checks::Off).fault.unwrap();
    (fault.kind, text[fault.span.range()].into())
}

#[test]
fn recursion_keeps_each_call_its_own_locals() {
    let triangle = ".func (.param .b32 sum) triangle(.param .b32 n) {
        .local .b32 kept; .reg .b32 %n, %below; .reg .b64 %n_at; .reg .pred %is_zero;
        mov.b64 %n_at, n; ld.local.b32 %n, [%n_at]; st.local.b32 [kept], %n; st.param.b32 [sum], 0;
        setp.eq.u32 %is_zero, %n, 0; @%is_zero ret;
        sub.u32 %n, %n, 1; call (%below), triangle, (%n);
        ld.local.b32 %n, [kept]; add.u32 %n, %n, %below; st.param.b32 [sum], %n;
    }";
    assert_eq!(per_thread(triangle, 5, "call (%r0), triangle, (%t);"), [0, 1, 3, 6, 10]);
    assert_eq!(fault(triangle, "call (%r0), triangle, (1000000);").0, FaultKind::Trap);
}

#[test]
fn indirect_calls_and_branches_go_by_thread() {
    let functions = ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; }
        .func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; }
        .global .u64 table[2] = {twice, square};";
    let call = "and.b32 %r1, %t, 1; ld.global.u64 %d1, table[%r1];
        unary: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r0), %d1, (%t), unary;";
    assert_eq!(per_thread(functions, 6, call), [0, 1, 4, 9, 8, 25]);
    let switch = "mov.u32 %r0, 0; cases: .branchtargets b, a; brx.idx %t, cases; a: add.u32 %r0, %r0, 1; b: add.u32 %r0, %r0, 2;";
    assert_eq!(per_thread("", 2, switch), [2, 3]);
    assert_eq!(fault("", switch), (FaultKind::Trap, "brx.idx %t, cases;".into()));
}

#[test]
fn generic_pointers_reach_every_space_even_from_just_before_it() {
    let declarations = ".const .u32 seven = 7; .global .u64 to_seven = generic(seven); .extern .shared .u32 dynamic[];";
    let body = ".local .u32 own; st.local.u32 [own], 100; st.shared.u32 [dynamic+60], 20;
        cvta.local.u64 %d1, own; cvta.shared.u64 %d2, dynamic; ld.u64 %d3, [to_seven]; sub.u64 %d1, %d1, 64;
        ld.u32 %r1, [%d1+64]; ld.u32 %r2, [%d2+60]; ld.u32 %r3, [%d3]; add.u32 %r0, %r1, %r2; add.u32 %r0, %r0, %r3;
        isspacep.shared %p1, %d2; isspacep.global %p2, %d1; @!%p1 trap; @%p2 trap;";
    assert_eq!(per_thread(declarations, 1, body), [127]);
}

#[test]
fn bad_accesses_point_at_their_instruction() {
    for (kind, access) in [
        (FaultKind::OutOfRange, "ld.u32 %r0, [%data+4];"),
        (FaultKind::OutOfRange, "st.global.u32 [%data+-4], 1;"),
        (FaultKind::OutOfRange, "st.u32 [%d1], 1;"),
        (FaultKind::Misaligned, "st.v2.u16 [%data+2], {1, 2};"),
    ] {
        assert_eq!(fault("", &format!("mov.u64 %d1, 0; {access}")), (kind, access.into()));
    }
}

#[test]
fn alloca_hands_out_separate_memory_up_to_its_limit() {
    let body = "alloca.u64 %d1, 5; alloca.u64 %d2, 4, 32; st.local.u32 [%d1], %t; st.local.u32 [%d2], 9; ld.local.u32 %r0, [%d1];";
    assert_eq!(per_thread("", 2, body), [0, 1]);
    assert_eq!(fault("", "alloca.u64 %d1, 0x100000000;").0, FaultKind::Trap);
}

#[test]
fn cp_async_fills_up_with_zeros() {
    let body = "mov.u32 %r1, to; mad.lo.u32 %r1, %t, 4, %r1; st.shared.u32 [%r1], -1;
        cp.async.ca.shared.global [%r1], [from], 4, %t; cp.async.wait_all; ld.shared.u32 %r0, [%r1];";
    let declarations = ".global .u32 from = 0x44332211; .shared .u32 to[5];";
    assert_eq!(per_thread(declarations, 5, body), [0, 0x11, 0x2211, 0x33_2211, 0x4433_2211]);
    assert_eq!(per_thread(declarations, 1, &body.replace("4, %t;", "4, 2;")), [0x2211]);
}

#[test]
fn vprintf_prints_numbers_and_strings() {
    let declarations = ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);
        .global .b8 format[7] = {37, 100, 32, 37, 115, 10}; .const .b8 word[3] = {104, 105};";
    let body =
        ".local .align 8 .b8 list[16]; cvta.const.u64 %d1, word; st.local.u32 [list], %t; st.local.u64 [list+8], %d1;
        mov.u64 %d2, format; cvta.local.u64 %d3, list; call (%r0), vprintf, (%d2, %d3);";
    assert_eq!(launch(&module(declarations, 0, body), 2, &[], Checks::Off).printed, "0 hi\n1 hi\n");
}

#[test]
fn barriers_count_only_threads_that_have_not_exited() {
    let body = "setp.ge.u32 %p1, %t, 40; @%p1 exit; setp.lt.u32 %p2, %t, 35;
        bar.red.popc.u32 %r1, 0, %p2; bar.red.popc.u32 %r2, 0, !%p2; bar.red.and.pred %p3, 0, !%p1;
        @%p3 mad.lo.u32 %r0, %r1, 100, %r2; st.u32 [%data], %r0;";
    let outcome = launch(&module("", 4, body), 64, &[0; 64], Checks::On);
    assert_eq!((outcome.fault, outcome.findings), (None, vec![]));
    assert_eq!(outcome.buffers[Program::buffer_index(0)].words().skip(39).take(2).collect::<Vec<_>>(), [3505, 0]);
}

#[test]
fn named_barriers_pair_a_producer_with_a_consumer() {
    // Warp 0 sums what warp 1 hands it, three times, while warp 2 waits for both at the end.
    let body = "mov.u32 %r0, 0; mov.u32 %r1, 1; shr.u32 %r2, %t, 5; setp.eq.u32 %p1, %r2, 1; setp.eq.u32 %p2, %r2, 2; @%p2 bra done;
        again: @%p1 bra produce;
        bar.sync 1, 64; ld.shared.u32 %r3, [item]; mad.lo.u32 %r0, %r0, 10, %r3; st.shared.u32 [total], %r0; bar.arrive 2, 64; bra next;
        produce: st.shared.u32 [item], %r1; bar.arrive 1, 64; bar.sync 2, 64;
        next: add.u32 %r1, %r1, 1; setp.le.u32 %p3, %r1, 3; @%p3 bra again;
        done: bar.sync 0; ld.shared.u32 %r0, [total];";
    assert_eq!(per_thread(".shared .u32 item, total;", 96, body), [123; 96]);
    assert_eq!(fault("", "bar.sync 1, 96;"), (FaultKind::Trap, "bar.sync 1, 96;".into()));
    assert_eq!(fault("", "shr.u32 %r1, %t, 5; bar.sync %r1;"), (FaultKind::Trap, "bar.sync %r1;".into()));
    assert_eq!(per_thread("", 64, "bar.sync 1; bar.red.popc.u32 %r0, 2, 1; bar.sync 1;"), [64; 64]);
}

#[test]
fn a_barrier_with_a_thread_count_reduces_over_those_threads() {
    // Two pairs of warps have a barrier each, and then one barrier completes twice.
    let body = "shr.u32 %r1, %t, 6; rem.u32 %r2, %t, 3; setp.eq.u32 %p1, %r2, 0; setp.ne.u32 %p2, %t, 127;
        bar.red.popc.u32 %r3, %r1, 64, %p1; bar.red.and.pred %p3, %r1, 64, %p2; bar.red.or.pred %p4, %r1, 64, !%p2;
        bar.red.popc.u32 %r0, 5, 64, 1; mad.lo.u32 %r0, %r3, 100, %r0; @%p3 add.u32 %r0, %r0, 10000; @%p4 not.b32 %r0, %r0;";
    assert_eq!(per_thread("", 128, body), [[12264; 64], [!2164; 64]].concat());
}

#[test]
fn warps_vote_match_and_reduce() {
    let lanes = |body: &str| per_thread("", 4, &format!("and.b32 %r1, %t, 1; setp.ne.u32 %p1, %r1, 0; {body}"));
    assert_eq!(lanes("vote.sync.ballot.b32 %r0, !%p1, -1;"), [5; 4]);
    assert_eq!(lanes("selp.b32 %r2, 10, 5, %p1; vote.sync.uni.pred %p2, %p1, %r2; selp.b32 %r0, 1, 0, %p2;"), [1; 4]);
    assert_eq!(lanes("mov.b64 %d1, {7, %r1}; match.any.sync.b64 %r0, %d1, 15;"), [5, 10, 5, 10]);
    assert_eq!(lanes("match.all.sync.b32 %r0|%p2, %r1, 15;"), [0; 4]);
    assert_eq!(lanes("match.all.sync.b32 %r0|%p2, 7, 15;"), [15; 4]);
    assert_eq!(lanes("redux.sync.or.b32 %r0, %t, 15;"), [3; 4]);
    assert_eq!(lanes("mov.u32 %r0, 9; @%p1 elect.sync %r0|%p2, 10;"), [9, 1, 9, 1]);
    assert_eq!(lanes("mov.u32 %r0, 0; @%p1 activemask.b32 %r0;"), [0, 10, 0, 10]);
    assert_eq!(lanes("shfl.sync.up.b32 %r0|%p2, %t, 1, 0x1e00, 15; @!%p2 mov.u32 %r0, 9;"), [9, 0, 9, 2]);
    assert_eq!(lanes("mov.u32 %r0, %lanemask_le;"), [1, 3, 7, 15]);
}

#[test]
fn only_what_the_kernel_reaches_is_refused_each_kind_once() {
    let declarations = ".extern .func elsewhere; .func unused { wgmma.fence.sync.aligned; }";
    let body = "tex.1d.v4.f32.s32 {%r0, %r1, %r2, %r3}, [%d1, {%t}]; call elsewhere; call elsewhere;
        fma.rn.oob.f16x2 %r0, %r1, %r2, %r3; mov.u32 %r0, %clusterid.x;";
    let refusals = lower(&module(declarations, 0, body)).unwrap_err();
    let expected = [
        "cannot run `tex.1d.v4.f32.s32`",
        "cannot run a call of `elsewhere`, which has no body here",
        "cannot run `fma` with `.oob`",
        "cannot run an instruction with the operand `%clusterid.x`",
    ];
    assert_eq!(refusals.iter().map(|refusal| &refusal.message).collect::<Vec<_>>(), expected);
}

#[test]
fn an_mbarrier_waits_for_its_arrivals_and_its_bytes() {
    let declarations =
        ".shared .b64 gate; .shared .align 16 .u32 to[4]; .global .align 16 .u32 from[4] = {1, 2, 3, 4};";
    // The last thread to run is the one that copies, after it has arrived.
    let body = "setp.eq.u32 %p1, %t, 63; @%p1 mbarrier.init.shared.b64 [gate], 64; bar.sync 0;
        @!%p1 mbarrier.arrive.shared.b64 %d1, [gate];
        @%p1 mbarrier.arrive.expect_tx.shared.b64 %d1, [gate], 16;
        @%p1 mbarrier.test_wait.shared.b64 %p1, [gate], %d1; @%p1 trap; setp.eq.u32 %p1, %t, 63;
        @%p1 cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [to], [from], 16, [gate];
        first: mbarrier.try_wait.shared.b64 %p2, [gate], %d1; @!%p2 bra first;
        ld.shared.u32 %r0, [to+12]; cp.async.mbarrier.arrive.noinc.shared.b64 [gate];
        second: mbarrier.test_wait.parity.shared.b64 %p2, [gate], 1; @!%p2 bra second;";
    assert_eq!(per_thread(declarations, 64, body), [4; 64]);
}

#[test]
fn local_memory_declared_outside_functions_is_shared_between_them() {
    let declarations = ".local .u32 own; .func (.reg .u32 y) get { ld.local.u32 y, [own]; }";
    assert_eq!(per_thread(declarations, 3, "st.local.u32 [own], %t; call (%r0), get;"), [0, 1, 2]);
}
