//! The debugger and the sanitizer, on kernels whose instruction `n` has the span `n..n + 1`.

use super::{super::tests::*, *};
use crate::kernel::{cpu::run, *};

fn at(b: &mut Builder, line: usize) {
    b.source(Span::new(line, line + 1));
}

/// Counts `x` up to `turns` through a function, and then takes the root of `1 - index` in odd lanes.
fn debugger(turns: u32) -> Debugger {
    let kernel = kernel(|b, index| {
        let (x, root) = (b.variable("x", Type::B32, Format::Unsigned), b.variable("root", Type::B32, Format::Bits));
        let (entry, increment) = (b.current_block(), b.declare_function("increment", &[], &[]));
        b.begin_function(increment);
        at(b, 9);
        let next = b.add(x, 1);
        b.set(x, next);
        b.switch_to(entry);
        at(b, 1);
        b.set(x, 0);
        b.repeat(|b, after| {
            at(b, 2);
            b.call(increment, &[]);
            at(b, 3);
            let done = b.eq(x, turns);
            b.jump_if(done, after);
        });
        let parity = b.and(index, 1);
        let odd = b.eq(parity, 1);
        b.if_then(odd, |b| {
            at(b, 4);
            let float = b.u_to_f(index);
            let square = b.fsub(1f32, float);
            let result = b.sqrt(square);
            b.set(root, result);
        });
        at(b, 5);
        x.into()
    });
    Debugger::new(&kernel, launch(2, 6), 1).unwrap()
}

/// The stop, the line and `x` in lane 0.
fn go(debugger: &mut Debugger, goal: Goal, breakpoints: &[usize]) -> (Stop, Option<u32>, Option<u64>) {
    debugger.start(goal, &breakpoints.iter().map(|&line| Span::new(line, line + 1)).collect::<Vec<_>>());
    let stop = core::iter::repeat_with(|| debugger.advance(500)).flatten().next().unwrap();
    let view = debugger.view();
    (stop, view.span.map(|span| span.start), view.variables[0].values[0])
}

#[test]
fn steps_go_into_over_and_back() {
    let debugger = &mut debugger(2);
    assert_eq!(go(debugger, Goal::Restart, &[]), (Stop::Start, Some(1), None));
    assert_eq!(go(debugger, Goal::Step, &[]), (Stop::Step, Some(2), Some(0)));
    assert_eq!(go(debugger, Goal::Over, &[]), (Stop::Step, Some(3), Some(1)));
    assert_eq!(go(debugger, Goal::Back, &[]), (Stop::Step, Some(9), Some(0)));
    assert_eq!(debugger.view().function, "increment");
    assert_eq!(go(debugger, Goal::Continue, &[4, 5]), (Stop::Breakpoint, Some(5), Some(2)));
    assert_eq!(go(debugger, Goal::Continue, &[]), (Stop::End, None, Some(2)));
    assert_eq!(debugger.buffers()[0].words().collect::<Vec<_>>(), [0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 2]);
    assert_eq!(go(debugger, Goal::Back, &[]), (Stop::Step, Some(5), Some(2)));
    assert!(debugger.buffers()[0].words().all(|word| word == 0));
    assert_eq!(go(debugger, Goal::Reverse, &[]), (Stop::Start, Some(1), None));
}

#[test]
fn going_back_crosses_checkpoints() {
    let debugger = &mut debugger(60);
    (debugger.interval, debugger.max_checkpoints) = (10, 6);
    go(debugger, Goal::Continue, &[]);
    for x in (0..60).rev() {
        assert_eq!(go(debugger, Goal::Reverse, &[9]), (Stop::Breakpoint, Some(9), Some(x)));
    }
    assert!((2..=6).contains(&debugger.checkpoints.len()));
}

#[test]
fn a_warp_shows_its_divergence_and_its_first_nan() {
    let debugger = &mut debugger(1);
    debugger.follow(0, Scope::Warp);
    go(debugger, Goal::Continue, &[4]);
    let view = debugger.view();
    assert_eq!(view.active_mask, 0b10_1010);
    assert_eq!(view.lanes[0], LaneView { state: LaneState::Diverged, span: Some(Span::new(5, 6)) });
    assert_eq!(go(debugger, Goal::FirstNan, &[]).0, Stop::Nan(Span::new(4, 5)));
    let view = debugger.view();
    assert_eq!(
        (view.followed, view.variables[0].last_written, view.variables[1].last_written),
        (3, 0b1_0101, 0b10_1010)
    );
}

fn findings(body: impl FnOnce(&mut Builder, Value) -> Value) -> Vec<(FaultKind, u32, Option<u32>)> {
    let outcome = run(&kernel(body), launch(2, 40), Checks::On).unwrap();
    assert_eq!(outcome.fault, None);
    outcome.findings.iter().map(|it| (it.kind, it.span.start, it.other.map(|(span, _)| span.start))).collect()
}

#[test]
fn shared_memory_races_unless_something_orders_it() {
    let swap = |between: fn(&mut Builder), distance: u32| {
        findings(|b, index| {
            b.allocate_shared(64, 1);
            at(b, 1);
            b.store(Width::B8, Address::new(Space::Shared, index), index);
            between(b);
            at(b, 2);
            let other = b.xor(index, distance);
            b.load(Width::B8, Address::new(Space::Shared, other))
        })
    };
    let (barrier, ballot) = (
        |b: &mut Builder| b.push(Inst::Barrier),
        |b: &mut Builder| _ = b.warp(WarpOp::Ballot, true, Some((-1).into())),
    );
    assert_eq!(swap(|_| {}, 0), []);
    assert_eq!(swap(|_| {}, 4).len(), 1);
    assert_eq!(swap(barrier, 1), []);
    assert_eq!(swap(ballot, 1), []);
    assert_eq!(swap(ballot, 32), [(FaultKind::Race, 2, Some(1)), (FaultKind::Unwritten, 2, None)]);
}

#[test]
fn workgroups_race_in_buffers_but_not_with_atomics_or_equal_values() {
    let found = findings(|b, index| {
        at(b, 1);
        b.store(Width::B32, Address::buffer(1, 0), 7);
        b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(1, 4), 1);
        at(b, 2);
        let group = b.builtin(Builtin::GroupId(0));
        b.store(Width::B32, Address::buffer(1, 8), group);
        index
    });
    assert_eq!(found, [(FaultKind::Race, 2, Some(2))]);
}

#[test]
fn unwritten_variables_and_partial_barriers_are_found() {
    let found = findings(|b, index| {
        let (x, low) = (b.variable("x", Type::B32, Format::Bits), b.ult(index, 5));
        b.if_then(low, |b| {
            at(b, 1);
            b.set(x, 1);
            b.push(Inst::Barrier);
        });
        at(b, 2);
        let chosen = b.select(low, x, 0);
        at(b, 3);
        b.add(chosen, x)
    });
    assert_eq!(found, [(FaultKind::Unwritten, 3, None), (FaultKind::DivergentBarrier, 1, None)]);
}

#[test]
fn an_ignored_bad_access_gives_zero_and_a_finding() {
    let mut b = Builder::new("test", BadAccess::Ignore);
    b.store(Width::B32, Address::buffer(1, 16), 1);
    let value = b.load(Width::B32, Address::buffer(9, 0));
    let value = b.add(value, 5);
    b.store(Width::B32, Address::buffer(1, 3), value);
    let outcome = run(&b.finish().unwrap(), launch(1, 1), Checks::On).unwrap();
    assert_eq!(outcome.buffers[1].words().collect::<Vec<_>>(), [5, 0, 0, 0]);
    assert_eq!(
        outcome.findings.iter().map(|it| it.kind).collect::<Vec<_>>(),
        [FaultKind::OutOfRange, FaultKind::Misaligned]
    );
}
