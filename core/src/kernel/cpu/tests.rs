//! Kernels with known answers, for each part of the interpreter.

use super::*;
use crate::kernel::*;
use alloc::vec;

/// Builds a kernel that stores `body(local index)` in buffer 0, for each invocation in the grid.
pub(in crate::kernel) fn kernel(body: impl FnOnce(&mut Builder, Value) -> Value) -> Kernel {
    let mut b = Builder::new("test", BadAccess::Fault);
    let index = b.builtin(Builtin::LocalIndex);
    let result = body(&mut b, index);
    let (group, size) = (b.builtin(Builtin::GroupId(0)), b.builtin(Builtin::GroupSize(0)));
    let first = b.mul(group, size);
    let place = b.add(first, index);
    let address = Address::buffer(0, b.mul(place, 4));
    b.store(Width::B32, address, result);
    b.finish().unwrap()
}

/// Buffer 0 has a word for each invocation, and buffer 1 has 16 bytes.
pub(in crate::kernel) fn launch(groups: u32, size: u32) -> Launch {
    let buffers = vec![Buffer::new("out", vec![0; (groups * size * 4) as usize]), Buffer::new("spare", vec![0; 16])];
    Launch { fuel: 1_000_000, ..Launch::new([groups, 1, 1], [size, 1, 1], buffers) }
}

fn check(size: u32, body: impl FnOnce(&mut Builder, Value) -> Value, expected: impl Fn(u32) -> u32) -> Outcome {
    let outcome = run(&kernel(body), launch(3, size), Checks::Off).unwrap();
    assert_eq!(outcome.fault, None);
    let expected: Vec<_> = (0..3 * size).map(|place| expected(place % size)).collect();
    assert_eq!(outcome.buffers[0].words().collect::<Vec<_>>(), expected);
    outcome
}

fn fault(body: impl FnOnce(&mut Builder, Value) -> Value) -> (FaultKind, u32, String) {
    let fault = run(&kernel(body), Launch { fuel: 10_000, ..launch(1, 8) }, Checks::Off).unwrap().fault.unwrap();
    (fault.kind, fault.invocation.unwrap().local[0], fault.message)
}

#[test]
fn lanes_leave_a_loop_at_different_times_and_meet_again() {
    let body = |b: &mut Builder, index| {
        let (count, sum) = (b.reg(Type::B32), b.reg(Type::B32));
        b.repeat(|b, after| {
            let (head, done) = (b.current_block(), b.eq(count, index));
            b.jump_if(done, after);
            let next = b.add(count, 1);
            b.set(count, next);
            let mixed = b.xor(count, index);
            let parity = b.and(mixed, 1);
            let skips = b.eq(parity, 1);
            b.jump_if(skips, head);
            let total = b.add(sum, count);
            b.set(sum, total);
        });
        let together = b.warp(WarpOp::Ballot, true, None);
        let lanes = b.count_ones(together);
        b.add(sum, lanes)
    };
    check(40, body, |n| (1..=n).filter(|k| (k ^ n) & 1 == 0).sum::<u32>() + if n < 32 { 32 } else { 8 });
}

#[test]
fn functions_recurse_with_their_own_registers_and_frames() {
    let body = |b: &mut Builder, index| {
        let (entry, fibonacci) = (b.current_block(), b.declare_function("fibonacci", &[Type::B32], &[Type::B32]));
        let n = b.begin_function(fibonacci)[0];
        let cell = Address::new(Space::Local, b.frame()).plus(b.allocate_local(4, 4));
        let small = b.ult(n, 2);
        b.if_then(small, |b| b.ret(&[n.into()]));
        let less = b.sub(n, 1);
        let first = b.call(fibonacci, &[less])[0];
        b.store(Width::B32, cell, first);
        let less = b.sub(n, 2);
        let second = b.call(fibonacci, &[less])[0];
        let first = b.load(Width::B32, cell);
        let sum = b.add(first, second);
        b.ret(&[sum]);
        let twice = b.declare_function("twice", &[Type::B32], &[Type::B32]);
        let n = b.begin_function(twice)[0];
        let doubled = b.add(n, n);
        b.ret(&[doubled]);
        b.switch_to(entry);
        let (doubled, which) = (b.call(twice, &[index])[0], b.and(index, 1));
        b.call_indirect(which, &[(0, fibonacci), (1, twice)], &[doubled], &[Type::B32])[0]
    };
    check(5, body, |n| [0, 4, 3, 12, 21][n as usize]);
}

#[test]
fn exited_invocations_do_not_hold_up_a_barrier() {
    let body = |b: &mut Builder, index| {
        b.allocate_shared(70, 1);
        b.store(Width::B8, Address::new(Space::Shared, index), index);
        let leaves = b.ule(60, index);
        b.if_then(leaves, Builder::exit);
        b.push(Inst::Barrier);
        let mirror = b.sub(69, index);
        b.load(Width::B8, Address::new(Space::Generic(SHARED_SEGMENT.into()), mirror))
    };
    check(70, body, |n| if n < 60 { 69 - n } else { 0 });
}

#[test]
fn a_shuffle_waits_for_members_on_another_path() {
    let body = |b: &mut Builder, index| {
        let (result, other, low) = (b.reg(Type::B32), b.xor(index, 16), b.ult(index, 16));
        for (condition, offset) in [(low, 100), (b.not(low), 200)] {
            b.if_then(condition, |b| {
                let value = b.add(index, offset);
                let theirs = b.shuffle(value, other, Some((!0u32).into()));
                b.set(result, theirs);
            });
        }
        let sum = b.warp(WarpOp::Reduce(Op::Add), index, Some((!0u32).into()));
        b.add(result, sum)
    };
    check(32, body, |n| 496 + (n ^ 16) + if n < 16 { 200 } else { 100 });
}

#[test]
fn a_spin_lock_within_a_warp_makes_progress() {
    let body = |b: &mut Builder, _| {
        let (lock, total) = (Address::buffer(1, 0), Address::buffer(1, 8));
        b.repeat(|b, locked| {
            let old = b.compare_exchange(lock, 0.into(), 1.into());
            let won = b.eq(old, 0);
            b.jump_if(won, locked);
        });
        let old = b.load(Width::B64, total);
        let new = b.add(old, 0x8000_0001u64);
        b.store(Width::B64, total, new);
        b.atomic(AtomicOp::Exchange, lock, 0)
    };
    assert_eq!(check(2, body, |_| 1).buffers[1].words().collect::<Vec<_>>(), [0, 0, 6, 3]);
}

#[test]
fn every_pattern_of_addresses_reads_back_what_was_stored() {
    for space in [Space::Shared, Space::Local, Space::Buffer(1.into())] {
        for (width, step, busy) in [
            (Width::B32, 4, 1),
            (Width::B32, 4, 3),
            (Width::B32, 8, 1),
            (Width::B32, 0, 1),
            (Width::B64, 8, 1),
            (Width::B16, 6, 2),
            (Width::B64, 0, 1),
        ] {
            let kernel = kernel(|b, index| {
                b.allocate_shared(320, 8);
                b.allocate_local(320, 8);
                let (result, turn, word) = (b.reg(Type::B32), b.urem(index, busy), b.mul(index, step));
                let (address, takes_part, value) = (Address::new(space, word), b.eq(turn, 0), b.add(word, 1));
                b.if_then(takes_part, |b| {
                    let value = if width == Width::B64 { b.pack(7, value) } else { value };
                    b.store(width, address, value);
                    let loaded = b.load(width, address);
                    let loaded = if width == Width::B64 { b.high(loaded) } else { loaded };
                    b.set(result, loaded);
                });
                result.into()
            });
            let mut launch = launch(1, 40);
            launch.buffers[1].bytes.resize(320, 0);
            let expected = (0..40).map(|index| if index % busy == 0 { index * step + 1 } else { 0 });
            assert!(
                run(&kernel, launch, Checks::Off).unwrap().buffers[0].words().eq(expected),
                "{space:?} {width:?} {step}"
            );
        }
    }
}

#[test]
fn a_whole_warp_finds_its_one_bad_address() {
    for (space, bad) in
        [Space::Shared, Space::Buffer(0.into())].into_iter().flat_map(|space| [(space, 2), (space, 128)])
    {
        let kernel = kernel(|b, index| {
            b.allocate_shared(128, 4);
            let (is_last, good) = (b.eq(index, 31), b.mul(index, 4));
            let address = Address::new(space, b.select(is_last, bad, good));
            b.load(Width::B32, address)
        });
        let fault = run(&kernel, launch(1, 32), Checks::Off).unwrap().fault.unwrap();
        let kind = if bad == 2 { FaultKind::Misaligned } else { FaultKind::OutOfRange };
        assert_eq!((fault.kind, fault.invocation.unwrap().local[0]), (kind, 31));
    }
}

#[test]
fn each_batch_starts_with_zeros() {
    let body = |b: &mut Builder, index| {
        b.allocate_shared(4, 4);
        b.allocate_local(8, 4);
        let (total, cells) = (b.reg(Type::B32), [Address::new(Space::Shared, 0), Address::new(Space::Local, 4)]);
        for cell in cells {
            let old = b.load(Width::B32, cell);
            let sum = b.add(total, old);
            b.set(total, sum);
            b.push(Inst::Barrier);
            b.store(Width::B32, cell, 1000);
        }
        let sum = b.add(total, index);
        b.set(total, sum);
        total.into()
    };
    check(200, body, |index| index);
}

#[test]
fn faults_name_the_first_invocation() {
    let load = |step: u32| {
        fault(|b, index| {
            let address = Address::buffer(1, b.mul(index, step));
            b.load(Width::B32, address)
        })
    };
    assert_eq!(
        load(4),
        (FaultKind::OutOfRange, 4, "this 4-byte read at offset 16 of spare is outside its 16 bytes".into())
    );
    assert_eq!(
        load(1),
        (FaultKind::Misaligned, 1, "this 4-byte read at offset 1 of spare is not aligned to 4 bytes".into())
    );
    let endless = fault(|b, index| {
        b.repeat(|_, _| {});
        index
    });
    assert_eq!(endless.0, FaultKind::OutOfFuel);
    let stuck = fault(|b, index| {
        let first = b.eq(index, 0);
        b.if_then(first, |b| b.push(Inst::Barrier));
        b.warp(WarpOp::Ballot, true, Some(0xff.into()))
    });
    assert_eq!((stuck.0, stuck.1), (FaultKind::Deadlock, 1));
}

#[test]
fn each_lane_of_an_atomic_takes_fuel() {
    let kernel = kernel(|b, index| {
        b.repeat(|b, _| _ = b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(1, 0), 1));
        index
    });
    let outcome = run(&kernel, Launch { fuel: 2000, ..launch(1, 64) }, Checks::Off).unwrap();
    assert!((1000..2100).contains(&outcome.buffers[1].words().next().unwrap()));
}

#[test]
fn workers_on_several_threads_lose_no_atomic() {
    let kernel = kernel(|b, _| {
        b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(1, 8), 0xffff_ffffu64);
        b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(1, 0), 1)
    });
    let run = Run::new(&kernel, launch(200, 50), Checks::Off).unwrap();
    let work = || {
        let mut worker = run.worker();
        while worker.advance(&run, 100) {}
        worker
    };
    let workers = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()));
    let outcome = run.finish(workers);
    assert_eq!(outcome.buffers[1].words().collect::<Vec<_>>(), [10_000, 0, 10_000u32.wrapping_neg(), 9_999]);
    let mut tickets: Vec<_> = outcome.buffers[0].words().collect();
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..10_000));
}

#[test]
fn text_is_printed_in_the_order_of_the_workgroups() {
    let body = |b: &mut Builder, index| {
        b.allocate_local(16, 4);
        let (local, group) = (Address::new(Space::Local, 0), b.builtin(Builtin::GroupId(0)));
        b.store(Width::B64, local, u64::from_le_bytes(*b"%d.%d \0\0"));
        b.store(Width::B32, local.plus(8), group);
        b.store(Width::B32, local.plus(12), index);
        let pointer = u64::from(LOCAL_SEGMENT) << 32;
        b.print(pointer.into(), (pointer + 8).into())
    };
    assert_eq!(check(2, body, |_| 2).printed, "0.0 0.1 1.0 1.1 2.0 2.1 ");
}
