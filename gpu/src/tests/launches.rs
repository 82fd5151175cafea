//! Faults, refusals, limits, and the life of a device.

use super::*;
use crate::Arithmetic;
use opscope_core::{
    kernel::*,
    source::{Diagnostic, Span},
};
use std::ops::ControlFlow;

const HERE: Span = Span::new(3, 9);

fn kernel(bad_access: BadAccess, body: impl FnOnce(&mut Builder)) -> Kernel {
    let mut b = Builder::new("test", bad_access);
    b.source(HERE);
    body(&mut b);
    b.finish().unwrap()
}

/// A row of workgroups, and buffers of zeros with these numbers of words.
fn launch(groups: u32, size: u32, buffers: &[usize]) -> Launch {
    let buffers = buffers.iter().map(|&words| Buffer::new("`data`", vec![0; 4 * words])).collect();
    Launch::new([groups, 1, 1], [size, 1, 1], buffers)
}

fn run(gpu: &mut Gpu, kernel: &Kernel, launch: &Launch) -> Result<Outcome, Error> {
    block_on(gpu.run(kernel, launch, Arithmetic::Exact))
}

/// Checks that both engines give the same buffers or the same fault, and returns the fault's kind.
fn agree(gpu: &mut Gpu, kernel: &Kernel, launch: &Launch) -> Option<FaultKind> {
    let (found, expected) = (run(gpu, kernel, launch).unwrap(), on_cpu(kernel, launch));
    assert_eq!(found.fault, expected.fault.map(|fault| Fault { other: None, ..fault }));
    assert!(found.fault.is_some() || found.buffers == expected.buffers);
    found.fault.map(|fault| fault.kind)
}

fn numbering(b: &mut Builder) {
    let (index, address) = (global_index(b), own(b, 0, 4));
    b.store(Width::B32, address, index);
}

#[test]
fn bad_accesses_are_faults_or_are_ignored_as_the_kernel_says() {
    let Some(mut gpu) = gpu() else { return };
    let short = launch(3, 8, &[23]);
    assert_eq!(agree(&mut gpu, &kernel(BadAccess::Fault, numbering), &short), Some(FaultKind::OutOfRange));
    assert_eq!(agree(&mut gpu, &kernel(BadAccess::Ignore, numbering), &short), None);
    for (address, kind) in [
        (Address::buffer(0, 2), FaultKind::Misaligned),
        (Address::buffer(0, 4).aligned(16), FaultKind::Misaligned),
        (Address::buffer(0, 32), FaultKind::OutOfRange),
        (Address::buffer(7, 0), FaultKind::OutOfRange),
        (Address::new(Space::Shared, 0), FaultKind::OutOfRange),
        (Address::new(Space::Local, -4), FaultKind::OutOfRange),
    ] {
        let load = kernel(BadAccess::Fault, |b| {
            let value = b.load(Width::B32, address);
            b.store(Width::B32, Address::buffer(1, 0), value);
        });
        assert_eq!(agree(&mut gpu, &load, &launch(1, 1, &[8, 1])), Some(kind));
    }
}

#[test]
fn traps_and_deadlocks_are_faults() {
    let Some(mut gpu) = gpu() else { return };
    let in_lane_five = |then: fn(&mut Builder)| {
        kernel(BadAccess::Fault, |b| {
            let index = global_index(b);
            let is_five = b.eq(index, 5);
            b.if_then(is_five, then);
            b.push(Inst::Barrier);
        })
    };
    assert_eq!(agree(&mut gpu, &in_lane_five(|b| b.trap("no")), &launch(1, 8, &[])), Some(FaultKind::Trap));
    let waits_for_all = in_lane_five(|b| _ = b.warp(WarpOp::Ballot, true, Some((-1).into())));
    assert_eq!(agree(&mut gpu, &waits_for_all, &launch(1, 8, &[])), Some(FaultKind::Deadlock));
}

#[test]
fn fences_keep_a_warp_in_step() {
    let Some(mut gpu) = gpu() else { return };
    let reversal = kernel(BadAccess::Fault, |b| {
        let (lane, output) = (global_index(b), own(b, 0, 4));
        let in_first_warp = b.ult(lane, 32);
        b.allocate_shared(128, 4);
        b.if_then(in_first_warp, |b| {
            let [own, opposite] = [lane, b.xor(lane, 31)].map(|lane| Address::new(Space::Shared, b.mul(lane, 4)));
            b.store(Width::B32, own, lane);
            b.push(Inst::Fence);
            let found = b.load(Width::B32, opposite);
            b.store(Width::B32, output, found);
        });
    });
    assert_eq!(agree(&mut gpu, &reversal, &launch(1, 64, &[64])), None);
}

#[test]
fn an_endless_loop_ends_and_the_device_still_works() {
    let Some(mut gpu) = gpu() else { return };
    for barriers in [0, 1] {
        let endless = kernel(BadAccess::Fault, |b| b.repeat(|b, _| (0..barriers).for_each(|_| b.push(Inst::Barrier))));
        let outcome = run(&mut gpu, &endless, &Launch { fuel: 10_000, ..launch(100_000, 4, &[]) });
        assert_eq!(outcome.unwrap().fault.map(|fault| (fault.kind, fault.span)), Some((FaultKind::OutOfFuel, HERE)));
    }
    assert_eq!(agree(&mut gpu, &kernel(BadAccess::Fault, numbering), &launch(1, 4, &[4])), None);
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_refused() {
    let Some(mut gpu) = gpu() else { return };
    let long = kernel(BadAccess::Fault, |b| {
        let value = b.reg(Type::B32);
        b.repeat(|b, after| {
            let count = b.atomic(AtomicOp::Apply(Op::Add), Address::buffer(0, 0), 1);
            b.set(value, count);
            let is_done = b.eq(count, 99_999);
            b.jump_if(is_done, after);
        });
    });
    match run(&mut gpu, &long, &launch(1, 1, &[1])) {
        Ok(outcome) => assert_eq!(outcome.buffers[0].words().next(), Some(100_000)),
        Err(error) => assert!(error.to_string().contains("longer than the device's driver allows"), "{error}"),
    }
}

#[test]
fn a_grid_may_be_wider_than_a_dispatch_and_can_be_stopped() {
    let Some(mut gpu) = gpu() else { return };
    let (kernel, wide) = (kernel(BadAccess::Fault, numbering), launch(70_000, 1, &[70_000]));
    assert_eq!(agree(&mut gpu, &kernel, &wide), None);
    let stopped =
        block_on(gpu.run_with_progress(&kernel, &wide, Arithmetic::Exact, &mut |_, _| ControlFlow::Break(())));
    assert_eq!(stopped, Err(Error::Stopped));
}

#[test]
fn a_write_through_a_pointer_reaches_a_buffer_that_is_read_by_index() {
    let Some(mut gpu) = gpu() else { return };
    let aliasing = kernel(BadAccess::Fault, |b| {
        let zero = b.load(Width::B32, Address::buffer(0, 0));
        b.store(Width::B32, Address::buffer(zero, 4), 7);
        let seven = b.load(Width::B32, Address::buffer(0, 4));
        b.store(Width::B32, Address::buffer(1, 0), seven);
    });
    assert_eq!(agree(&mut gpu, &aliasing, &launch(1, 1, &[2, 1])), None);
}

#[test]
fn what_the_device_cannot_do_is_refused_by_name() {
    let Some(mut gpu) = gpu() else { return };
    let mut refusal = |body: fn(&mut Builder)| match run(&mut gpu, &kernel(BadAccess::Fault, body), &launch(1, 1, &[2]))
    {
        Err(Error::Refused(diagnostic)) => diagnostic.message,
        other => panic!("{other:?}"),
    };
    let root = refusal(|b| {
        let double = b.load(Width::B64, Address::buffer(0, 0));
        let root = b.sqrt(double);
        b.store(Width::B64, Address::buffer(0, 0), root);
    });
    assert_eq!(root, "the GPU cannot run doubles: WebGPU has no f64");
    let atomic = refusal(|b| _ = b.atomic(AtomicOp::Exchange, Address::buffer(0, 0), 1u64));
    assert_eq!(atomic, "the GPU cannot run 64-bit atomics");
    let large = refusal(|b| {
        b.allocate_shared(limits::MAX_SHARED_BYTES, 4);
        b.store(Width::B32, Address::new(Space::Shared, 0), 1);
    });
    assert!(large.starts_with("the GPU cannot run a launch with 262144 bytes of workgroup memory"), "{large}");
}

#[test]
fn doubles_that_are_not_reached_do_no_harm() {
    let Some(mut gpu) = gpu() else { return };
    let in_second_group = kernel(BadAccess::Fault, |b| {
        let group = b.builtin(Builtin::GroupId(0));
        let is_second = b.eq(group, 1);
        b.if_then(is_second, |b| {
            let double = b.convert(Op::UToF, Type::B64, Rounding::Nearest, group);
            b.store(Width::B64, Address::buffer(0, 0), double);
        });
        numbering(b);
    });
    assert_eq!(agree(&mut gpu, &in_second_group, &launch(1, 2, &[4])), None);
    let refusal = Diagnostic::error(HERE, "the GPU cannot run doubles: WebGPU has no f64");
    assert_eq!(run(&mut gpu, &in_second_group, &launch(2, 2, &[4])), Err(Error::Refused(refusal.into())));
}

#[test]
fn a_hundred_exits_continues_or_waits_in_a_row_keep_their_conditions() {
    let Some(mut gpu) = gpu() else { return };
    let ways: [fn(&mut Builder, BlockId); 3] = [|b, _| b.exit(), |b, top| b.jump(top), |b, _| b.push(Inst::Barrier)];
    for leave in ways {
        let chain = kernel(BadAccess::Fault, |b| {
            let (lane, output, key, top) = (global_index(b), own(b, 0, 4), b.reg(Type::B32), b.block());
            b.set(key, lane);
            b.fall_into(top);
            for case in 0..100 {
                let matches = b.eq(key, case);
                b.if_then(matches, |b| {
                    let other = b.add(key, 40 + case);
                    b.set(key, other);
                    leave(b, top);
                });
            }
            b.store(Width::B32, output, key);
        });
        assert_eq!(agree(&mut gpu, &chain, &launch(1, 128, &[128])), None);
    }
}

#[test]
fn other_data_reuses_the_pipeline_and_a_lost_device_is_replaced() {
    let Some(mut gpu) = gpu() else { return };
    let kernel = kernel(BadAccess::Fault, numbering);
    [1, 5]
        .into_iter()
        .for_each(|groups| assert_eq!(agree(&mut gpu, &kernel, &launch(groups, 2, &[2 * groups as usize])), None));
    let device = gpu.device.as_ref().unwrap();
    assert_eq!(device.pipelines.len(), 1);

    device.raw.destroy();
    let lost = run(&mut gpu, &kernel, &launch(1, 2, &[2]));
    assert!(matches!(lost, Err(Error::Device(_))), "{lost:?}");
    assert_eq!(agree(&mut gpu, &kernel, &launch(1, 2, &[2])), None);
}
