//! How the time for each part of a run grows: every input is timed at one size and at ten times that.

use crate::harness::compare;
use opscope_core::{
    kernel::{
        Kernel, Launch,
        cpu::{
            self, Checks, Run,
            debug::{Debugger, Goal},
        },
        wgsl::{self, Target},
    },
    ptx::{self, run::Argument},
    tgsi::{
        self, Dialect,
        run::{Choices, Job, Pipeline, Task, Work},
    },
};
use std::hint::black_box;

pub fn run() {
    for count in [300, 3000] {
        let (text, amount) = (ladder(count), (f64::from(count) / 1e3, "k branches"));
        compare(&format!("lower PTX, {count}"), amount, &mut || _ = black_box(lower_ptx(&text, 1)), None);
        prepare("PTX", count, lower_ptx(&text, 1));
        let text = switch(count);
        compare(&format!("lower TGSI, {count}"), amount, &mut || _ = black_box(lower_tgsi(&text)), None);
        prepare("TGSI", count, lower_tgsi(&text));
    }
    for groups in [100, 1000] {
        let (kernel, launch) = lower_ptx(&counting(100), groups);
        for (name, checks) in [("run", Checks::Off), ("sanitize", Checks::On)] {
            let mut run = || assert_eq!(cpu::run(&kernel, launch.clone(), checks).unwrap().fault, None);
            compare(&format!("{name}, {groups} blocks"), (groups.into(), "blocks"), &mut run, None);
        }
    }
    [10_000, 100_000].into_iter().for_each(step_back);
    [324, 1024].into_iter().for_each(draw);
}

fn module(body: &str) -> String {
    format!(
        ".version 8.0 .target sm_75 .address_size 64
        .entry grows(.param .u64 data) {{
            .reg .pred %p; .reg .u32 %x, %block, %turn; .reg .u64 %own;
            mov.u32 %x, %tid.x; mov.u32 %block, %ctaid.x; mad.lo.u32 %x, %block, 128, %x;
            ld.param.u64 %own, [data]; mad.wide.u32 %own, %x, 4, %own;
            {body}
            st.global.u32 [%own], %x;
        }}"
    )
}

/// Branches into a run of labels, which is the worst shape for finding dominators.
fn ladder(count: u32) -> String {
    let branches = (0..count).map(|rung| format!("setp.eq.u32 %p, %x, {rung}; @%p bra rung{rung};\n"));
    module(&branches.chain((0..count).map(|rung| format!("rung{rung}: mul.lo.u32 %x, %x, 3;\n"))).collect::<String>())
}

fn counting(turns: u32) -> String {
    module(&format!(
        "mov.u32 %turn, 0; again: st.global.u32 [%own], %x; mad.lo.u32 %x, %x, 5, %turn; add.u32 %turn, %turn, 1;
        setp.lt.u32 %p, %turn, {turns}; @%p bra again;"
    ))
}

fn switch(count: u32) -> String {
    let immediates: String = (0..count).map(|case| format!("IMM[{case}] UINT32 {{{case}, 0, 0, 0}}\n")).collect();
    let cases: String = (0..count).map(|case| format!("CASE IMM[{case}].xxxx\nADD OUT[0], OUT[0], IN[0]\n")).collect();
    format!("VERT\nDCL IN[0]\nDCL OUT[0]\n{immediates}SWITCH IN[0].xxxx\n{cases}ENDSWITCH\nEND")
}

fn lower_ptx(text: &str, groups: u32) -> (Kernel, Launch) {
    let module = ptx::parse(text).value;
    let program = ptx::run::Program::new(text, &module, ptx::run::find_kernel(None, text, &module).unwrap()).unwrap();
    let data = Argument::Buffer(vec![0; 4 * 128 * groups as usize]);
    let launch = program.launch([groups, 1, 1], [128, 1, 1], 0, vec![data]).unwrap();
    (program.kernel, launch)
}

fn lower_tgsi(text: &str) -> (Kernel, Launch) {
    let program = tgsi::run::Program::new(&tgsi::parse(text, Dialect::Mesa).value).unwrap();
    let task = Task::new(&program, Job::new(&program)).unwrap();
    (task.kernel().clone(), task.launch())
}

fn prepare(language: &str, count: u32, (kernel, launch): (Kernel, Launch)) {
    let amount = (f64::from(count) / 1e3, "k branches");
    let mut for_cpu = || _ = Run::new(&kernel, launch.clone(), Checks::Off).unwrap();
    compare(&format!("prepare {language} for the CPU, {count}"), amount, &mut for_cpu, None);
    let mut for_gpu = || _ = wgsl::write(&kernel, &Target::of(&launch), None).unwrap();
    compare(&format!("write {language} as WGSL, {count}"), amount, &mut for_gpu, None);
}

/// From the end of a loop, each time one instruction further back.
fn step_back(turns: u32) {
    let (kernel, launch) = lower_ptx(&counting(turns), 1);
    let mut debugger = Debugger::new(&kernel, launch, 0).unwrap();
    let mut go = |goal| {
        debugger.start(goal, &[]);
        while debugger.advance(cpu::SLICE).is_none() {}
        black_box(debugger.view());
    };
    go(Goal::Continue);
    compare(&format!("step back, {turns} turns"), (1.0, "steps"), &mut || go(Goal::Back), None);
}

fn draw(side: u32) {
    let pipeline = Pipeline::open(include_str!("../../static/examples/tgsi/rings.tgsi"), Dialect::Mesa, 1).unwrap();
    let mut scene = pipeline.scene(&Choices::new()).unwrap();
    scene.size = [side; 2];
    let mut draw = || {
        let Ok(Work::Picture(drawing)) = pipeline.work(scene.clone()) else { panic!("it draws a picture") };
        let frame = drawing.frame(&[]);
        black_box(
            drawing.picture(&frame, &cpu::run(drawing.kernel(), drawing.launch(&frame), Checks::Off).unwrap().buffers),
        );
    };
    compare(&format!("draw {side} x {side}"), (f64::from(side * side) / 1e6, "Mpixel"), &mut draw, None);
}
