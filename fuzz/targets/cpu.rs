//! The CPU engine: the optimised kernel gives what the kernel as written gives, and a step back undoes a step.

#![no_main]

mod launches;

use opscope_core::kernel::{
    Buffer, FaultKind, Inst, Kernel, Launch,
    cpu::{
        self, Checks,
        debug::{Debugger, Goal, Scope, Stop},
    },
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((kernel, launch)) = launches::read(input) {
        optimising_changes_nothing(&kernel, &launch);
        a_step_back_undoes_a_step(&kernel, launch, input.len());
    }
});

fn optimising_changes_nothing(kernel: &Kernel, launch: &Launch) {
    let [Ok(fast), Ok(watched)] = [Checks::Off, Checks::On].map(|checks| cpu::run(kernel, launch.clone(), checks))
    else {
        return;
    };
    let order_matters = leaves_order_open(kernel) || watched.findings.iter().any(|it| it.kind == FaultKind::Race);
    if order_matters || [&fast, &watched].into_iter().flat_map(|it| &it.fault).any(|it| it.kind == FaultKind::OutOfFuel)
    {
        return;
    }
    assert_eq!(fast.fault.is_some(), watched.fault.is_some(), "{:?} {:?}", fast.fault, watched.fault);
    if fast.fault.is_none() {
        // Which NaN an operation gives is open.
        let one_nan = |word| if f32::from_bits(word).is_nan() { !0 } else { word };
        let words = |buffers: &[Buffer]| buffers.iter().flat_map(Buffer::words).map(one_nan).collect::<Vec<_>>();
        assert_eq!(words(&fast.buffers), words(&watched.buffers));
    }
}

/// Atomics show which lane ran first. In a loop with several entries it is also open which lanes run together.
fn leaves_order_open(kernel: &Kernel) -> bool {
    let insts = || kernel.blocks.iter().flat_map(|block| &block.insts);
    let edges = || {
        let blocks = kernel.blocks.iter().enumerate();
        blocks.flat_map(|(from, block)| block.end.successors().map(move |to| (from, to.index())))
    };
    let is_entered_aside = |(last, head)| edges().any(|(from, to)| from < head && (head + 1..=last).contains(&to));
    insts().any(|inst| matches!(inst, Inst::Atomic { .. }))
        || (insts().any(|inst| matches!(inst, Inst::Warp { members: None, .. })) && edges().any(is_entered_aside))
}

fn a_step_back_undoes_a_step(kernel: &Kernel, launch: Launch, choice: usize) {
    let Ok(mut debugger) = Debugger::new(kernel, launch, 0) else { return };
    debugger.follow(choice as u32 % 40, [Scope::Invocation, Scope::Warp, Scope::Group][choice % 3]);
    let mut go = |goal| {
        debugger.start(goal, &[]);
        let stop = std::iter::repeat_with(|| debugger.advance(cpu::SLICE)).flatten().next();
        (stop, debugger.view())
    };
    go(Goal::Restart);
    go([Goal::Step, Goal::Over, Goal::FirstNan, Goal::Continue][choice % 4]);
    if let (Some(Stop::Step), before) = go(Goal::Back) {
        go(Goal::Step);
        assert_eq!(go(Goal::Back).1, before);
    }
}
