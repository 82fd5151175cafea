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
fn a_step_back_leaves_checkpoints_for_the_next() {
    let debugger = &mut debugger(600);
    debugger.interval = 10;
    go(debugger, Goal::Continue, &[]);
    go(debugger, Goal::Back, &[]);
    let now = debugger.state.time();
    assert!(debugger.checkpoints.iter().any(|checkpoint| (now - 3..=now).contains(&checkpoint.time())));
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

/// Thread 0 of the first workgroup writes a word and does `send`. Thread 0 of the second does `receive` and reads it.
fn races_across(send: fn(&mut Builder), receive: fn(&mut Builder)) -> bool {
    let found = findings(|b, index| {
        let (group, data) = (b.builtin(Builtin::GroupId(0)), Address::buffer(1, 0));
        let place = b.mul(group, 100);
        let place = b.add(place, index);
        let [is_sender, is_receiver] = [0, 100].map(|wanted| b.eq(place, wanted));
        b.if_then(is_sender, |b| {
            b.store(Width::B32, data, 1);
            send(b);
        });
        let result = b.reg(Type::B32);
        b.if_then(is_receiver, |b| {
            receive(b);
            let word = b.load(Width::B32, data);
            b.set(result, word);
        });
        result.into()
    });
    found.iter().any(|finding| finding.0 == FaultKind::Race)
}

#[test]
fn a_signal_takes_a_fence_and_then_atomics_on_one_word() {
    fn count(b: &mut Builder, offset: u32) {
        b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(1, offset), 1);
    }
    let send = |b: &mut Builder| {
        b.push(Inst::Fence);
        count(b, 4);
    };
    let fence_too_late = |b: &mut Builder| {
        count(b, 4);
        b.push(Inst::Fence);
    };
    assert!(!races_across(send, |b| count(b, 4)));
    assert!(races_across(send, |b| count(b, 8)));
    assert!(races_across(fence_too_late, |b| count(b, 4)));
    assert!(races_across(|b| count(b, 4), send));
}

#[test]
fn a_signal_speaks_for_all_that_a_barrier_has_put_before_it() {
    let last_reads_first = |barriers: [bool; 2]| {
        findings(|b, index| {
            let (is_leader, is_writer) = (b.eq(index, 0), b.eq(index, 39));
            let (group, result) = (b.builtin(Builtin::GroupId(0)), b.reg(Type::B32));
            let own = Address::buffer(1, b.mul(group, 4));
            b.if_then(is_writer, |b| b.store(Width::B32, own, 1));
            barriers[0].then(|| b.push(Inst::Barrier));
            b.if_then(is_leader, |b| {
                b.push(Inst::Fence);
                b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(1, 8), 1);
            });
            barriers[1].then(|| b.push(Inst::Barrier));
            b.if_then(is_writer, |b| {
                let first = b.load(Width::B32, Address::buffer(1, 0));
                b.set(result, first);
            });
            result.into()
        })
        .len()
    };
    assert_eq!([[true, true], [false, true], [true, false]].map(last_reads_first), [0, 1, 1]);
}

#[test]
fn a_byte_is_not_forgotten_for_its_neighbour() {
    let found = findings(|b, index| {
        b.allocate_shared(4, 4);
        let result = b.reg(Type::B32);
        for (thread, offset) in [(0, 0), (1, 1), (2, 0)] {
            let is_turn = b.eq(index, thread);
            b.if_then(is_turn, |b| {
                at(b, thread as usize);
                b.store(Width::B8, Address::new(Space::Shared, offset), thread + 1);
            });
        }
        result.into()
    });
    assert_eq!(found, [(FaultKind::Race, 2, Some(0))]);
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
