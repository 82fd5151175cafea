//! Describes the Run view as blocks.

mod debugger;
mod result;
mod sheet;
mod wgsl;

use super::{
    COMMAND_KEY, RUN, Screen,
    engines::Engine,
    form::{Form, key},
    limits::{SHOWN_PRINTED_BYTES, SHOWN_PROBLEMS, UNASKED_MS},
    runner::{Halt, PLAY, Runner, TABS, Tab, engine_choice},
};
use opscope_core::{
    analysis::{Arrangement, Block, Button, Buttons, Cell, Image, Table, TableRow, Tone},
    kernel::raster::Picture,
    source::{Action, Diagnostic, FileId, Severity, Span},
};
use std::rc::Rc;

pub fn screen(runner: &Runner) -> Screen {
    let (main, side, line) = match runner.tab() {
        Tab::Debug if runner.work.value.is_ok() => debugger::view(runner),
        Tab::Wgsl => (wgsl::view(runner), Vec::new(), None),
        _ => (result::view(runner), result::inputs(runner), None),
    };
    let [bar, main, side] = [bar(runner), main, side].map(|blocks| blocks.into_iter().map(Rc::new).collect());
    Screen { bar, main, side, line }
}

/// What is under way, or which engine ran and why.
pub fn status(runner: &Runner) -> String {
    let account = runner.output.value().and_then(|output| output.account.as_ref());
    let progress = runner.engines.progress.get().map(|(done, all)| format!(" {}%", done * 100 / all.max(1)));
    let progress = progress.unwrap_or_default();
    match (runner.tab(), account) {
        _ if runner.work.value.is_err() => String::new(),
        (Tab::Wgsl, _) => String::new(),
        (Tab::Debug, _) if runner.is_busy() => "Running…".into(),
        (Tab::Debug, _) => "The debugger runs on the CPU.".into(),
        (Tab::Result, Some((engine, ms))) if runner.output.is_fresh || runner.playing.is_some() => {
            let (place, reason) = match engine {
                Engine::Gpu(adapter) if adapter.is_empty() => ("WebGPU".into(), String::new()),
                Engine::Gpu(adapter) => (format!("WebGPU ({adapter})"), String::new()),
                Engine::Cpu(None) => ("the CPU".into(), ", as you chose".into()),
                Engine::Cpu(Some(why)) => ("the CPU".into(), format!(", because {}", in_words(runner, why))),
            };
            let is_checking = runner.is_busy() && runner.playing.is_none();
            let checking = if is_checking { format!(" Checking…{progress}") } else { String::new() };
            format!("Ran on {place} in {ms:.*} ms{reason}.{checking}", usize::from(*ms < 100.0))
        }
        (Tab::Result, _) if runner.is_busy() => format!("Running…{progress}"),
        (Tab::Result, _) => String::new(),
    }
}

/// The picture that a finished run drew, or why there is none.
pub fn picture_or_reason(runner: &Runner) -> Result<Image, String> {
    let problems = match (&runner.work.value, &runner.output.last) {
        (Err(problems), _) | (_, Some(Err(problems))) => problems,
        (_, Some(Ok(output))) if output.faults.is_empty() => {
            return output.picture.as_ref().map(image).ok_or("a compute shader draws no picture".into());
        }
        (_, Some(Ok(output))) => &output.faults,
        (_, None) => return Err("it takes too long".into()),
    };
    let first = problems.iter().find(|problem| problem.severity == Severity::Error);
    Err(first.map(|problem| in_words(runner, problem)).unwrap_or_default())
}

fn in_words(runner: &Runner, problem: &Diagnostic) -> String {
    match problem.span {
        span if span == Span::default() => problem.message.clone(),
        span => format!("{} (line {})", problem.message, runner.lines.line(span.start)),
    }
}

fn bar(runner: &Runner) -> Vec<Block> {
    let tab = |(tab, id, title): (Tab, &str, &str)| Button {
        pressed: Some(tab == runner.tab()),
        ..Button::new(title, Action::set(key("tab"), id))
    };
    let mut form = Form::new(&runner.settings);
    form.add(buttons("Run", Arrangement::Switch, TABS.map(tab)));
    if runner.tab() == Tab::Result {
        engine_choice(&mut form);
        if runner.playing.is_some() || runner.work.value.as_ref().is_ok_and(|work| work.is_animated()) {
            let title = if runner.playing.is_some() { "Pause" } else { "Play" };
            let play = Button { shortcut: Some("p".into()), ..Button::new(title, command(PLAY)) };
            form.add(buttons("Animation", Arrangement::Row, [play]));
        }
    }
    form.into_blocks()
}

fn command(command: impl Into<String>) -> Action {
    Action::set(COMMAND_KEY, command)
}

fn buttons(label: &str, arrangement: Arrangement, buttons: impl IntoIterator<Item = Button>) -> Block {
    Block::Buttons(Buttons { label: label.into(), arrangement, buttons: buttons.into_iter().collect() })
}

fn image(Picture { width, height, rgba }: &Picture) -> Image {
    let label = format!("A picture of {width} by {height} pixels");
    Image { label, size: [*width, *height], rgba: rgba.clone(), ..Image::default() }
}

/// The picture, in which a pixel can be picked.
fn pickable(picture: &Picture, picked: Option<[u32; 2]>) -> Image {
    let image = image(picture);
    Image { label: format!("{}. The arrow keys pick one.", image.label), key: Some(key("pixel")), picked, ..image }
}

/// Says that work was given up, if it was.
fn halt(runner: &Runner, what: &str) -> Vec<Block> {
    let text = match runner.halt {
        None => return Vec::new(),
        Some(Halt::Asked) => format!("{what} was stopped."),
        Some(Halt::TookLong) => format!("{what} was stopped after {} seconds.", UNASKED_MS / 1000.0),
    };
    vec![Block::Notice(Tone::Warning, text), Block::Button("Run to the end".into(), command(RUN))]
}

/// A table of problems under a heading, unless there are none.
fn problems<'a>(runner: &Runner, heading: &str, problems: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Block> {
    let row = |span: Span, text: &str, tone| {
        let span = Some(span).filter(|&span| span != Span::default());
        let link =
            |span: Span| Cell::Link(runner.lines.line(span.start).to_string(), Action::Reveal(FileId::MAIN, span));
        TableRow { cells: vec![span.map_or(Cell::Code(String::new()), link), Cell::Text(text.into())], span, tone }
    };
    let (mut problems, mut rows) = (problems.into_iter(), Vec::new());
    for problem in problems.by_ref().take(SHOWN_PROBLEMS) {
        let tone = if problem.severity == Severity::Error { Tone::Error } else { Tone::Warning };
        rows.push(row(problem.span, &problem.message, tone));
        rows.extend(problem.labels.iter().map(|label| row(label.span, &label.message, Tone::Muted)));
        rows.extend(problem.notes.iter().map(|note| row(Span::default(), note, Tone::Muted)));
    }
    match problems.count() {
        _ if rows.is_empty() => return Vec::new(),
        0 => {}
        more => rows.push(row(Span::default(), &format!("and {more} more"), Tone::Muted)),
    }
    vec![Block::Heading(heading.into()), Block::Table(Table::new(&["Line", "Problem"], rows))]
}

/// Why something could not be done.
fn errors(runner: &Runner, all: &[Diagnostic]) -> Vec<Block> {
    match all {
        [only] if only.span == Span::default() => {
            vec![Block::Notice(Tone::Error, format!("This cannot run: {}.", only.message))]
        }
        _ => problems(runner, "This cannot run", all.iter().filter(|it| it.severity == Severity::Error)),
    }
}

fn printed(text: &str) -> Vec<Block> {
    let heading = match text.len() {
        0 => return Vec::new(),
        1..=SHOWN_PRINTED_BYTES => "Printed".into(),
        _ => format!("Printed (the first {} KiB)", SHOWN_PRINTED_BYTES >> 10),
    };
    vec![Block::Heading(heading), Block::Code(text[..text.floor_char_boundary(SHOWN_PRINTED_BYTES)].into())]
}
