//! The WGSL tab: what WebGPU is given, tied to the source that each line came from.

use super::{errors, problems};
use crate::run::{form::Form, limits::SHOWN_WGSL_LINES, runner::Runner};
use opscope_core::{
    analysis::Block,
    kernel::wgsl::{self, Floats, Target},
    source::Span,
};

pub fn view(runner: &Runner) -> Vec<Block> {
    let mut kernels = match &runner.work.value {
        Ok(work) => work.kernels(),
        Err(why) => return errors(runner, why),
    };
    let mut form = Form::new(&runner.settings);
    let stages: Vec<_> = kernels.iter().enumerate().filter_map(|(index, kernel)| Some((index, kernel.0?))).collect();
    let chosen = if stages.len() > 1 { form.select_named("stage", "Shader", &stages, 1) } else { 0 };
    let (stage, kernel, launch) = kernels.swap_remove(chosen);
    let floats = if stage.is_some() { Floats::TRUSTED } else { Floats::UNKNOWN };
    let mut blocks = form.into_blocks();
    match wgsl::write(kernel, &Target { floats, ..Target::of(&launch) }, Some(&runner.text)) {
        Err(why) => blocks.extend(problems(runner, "There is no WGSL for this, so it runs on the CPU", [&why])),
        Ok(shader) => {
            let mut runs: Vec<(String, Option<Span>)> = Vec::new();
            for (line, &span) in shader.text.split_inclusive('\n').zip(&shader.lines).take(SHOWN_WGSL_LINES) {
                match runs.last_mut().filter(|run| run.1 == span) {
                    Some((text, _)) => text.push_str(line),
                    None => runs.push((line.into(), span)),
                }
            }
            blocks.push(Block::Text(match shader.lines.len() {
                ..=SHOWN_WGSL_LINES => "Point at an instruction on either side to find it on the other.".into(),
                all => format!("These are the first {SHOWN_WGSL_LINES} of {all} lines. The command line writes all."),
            }));
            blocks.push(Block::Lines(runs));
        }
    }
    blocks
}
