//! The Debug tab: where each lane is, its registers, and the memory.

use super::{buttons, command, errors, halt, pickable, printed, problems, sheet};
use crate::{
    analysis::EditorRange,
    run::{
        debugging::{GOALS, Place, Session, State},
        form::{Form, key},
        limits::SHOWN_REGISTERS,
        numbers::Item,
        runner::{FOLLOW, Runner, followed},
        work::Sheet,
    },
};
use opscope_core::{
    analysis::{Arrangement, Block, Button, Cell, Table, TableRow, Tone},
    kernel::{
        Fault, Format, Invocation, Type, WARP_SIZE,
        cpu::debug::{Goal, LaneState, LaneView, Stop, VariableView, View},
    },
    source::{Action, Severity, Span, Utf16Map},
};

const HINT: &str = "Click a line's number, or press F9 on the line, for a breakpoint.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Show {
    /// As declared, or else as the bits look.
    Likely,
    As(Format),
    Hex,
}

const SHOWS: [(Show, &str); 5] = [
    (Show::Likely, "automatic"),
    (Show::As(Format::Float), "float"),
    (Show::As(Format::Signed), "signed"),
    (Show::As(Format::Unsigned), "unsigned"),
    (Show::Hex, "hex"),
];

struct Scene<'a> {
    runner: &'a Runner,
    session: &'a Session,
    view: View,
    show: Show,
    /// The followed invocation's place in its warp.
    lane: usize,
}

/// The main column, the side, and the next instruction.
pub fn view(runner: &Runner) -> (Vec<Block>, Vec<Block>, Option<EditorRange>) {
    let mut form = Form::new(&runner.settings);
    let place = runner.place(&mut form);
    let session = runner.session.as_ref().and_then(|session| session.as_ref().ok());
    session.inspect(|session| _ = followed(&mut form, session));
    let show = form.select_named("debug.show", "Registers", &SHOWS, Show::Likely);
    if let (Some(Place::Pixel(pixel)), Some(picture)) =
        (place, runner.output.value().and_then(|it| it.picture.as_ref()))
    {
        form.add(Block::Image(pickable(picture, Some(pixel))));
    }
    form.add(Block::Text(HINT.into()));
    let (mut main, mut side) = (vec![tools()], form.into_blocks());
    let Some(session) = session else {
        main.extend(runner.session.iter().filter_map(|it| it.as_ref().err()).flat_map(|why| errors(runner, why)));
        return ([main, halt(runner, "The run")].concat(), side, None);
    };
    let view = session.debugger.view();
    let scene = Scene { runner, session, show, lane: view.followed as usize % WARP_SIZE, view };
    main.push(scene.position());
    main.extend(scene.faults());
    main.extend(scene.lanes());
    main.extend(scene.registers());
    main.extend(printed(&scene.view.printed));
    let sheets: Vec<_> = shared(session).into_iter().chain(session.sheets()).collect();
    side.extend(sheet::all(&runner.settings, &sheets));
    (main, side, scene.view.span.map(|span| EditorRange::of(span, &Utf16Map::new(&runner.text))))
}

fn tools() -> Block {
    let button = |(goal, id, title, shortcut, hint): (Goal, &str, &str, &str, &str)| Button {
        hint: Some(format!("{hint} ({shortcut})")),
        shortcut: Some(shortcut.into()),
        tone: if goal == Goal::Step { Tone::Marked } else { Tone::Plain },
        ..Button::new(title, command(id))
    };
    buttons("Debugger", Arrangement::Row, GOALS.map(button))
}

fn shared(session: &Session) -> Option<Sheet> {
    let words = Some(session.debugger.shared()).filter(|words| !words.is_empty())?;
    let bytes = Item::U32.pack(words.iter().map(|word| word.unwrap_or(0).into()));
    let sheet = Sheet::new("debug.shared".into(), "Shared memory".into(), Item::U32, bytes);
    Some(Sheet { unwritten: words.iter().map(Option::is_none).collect(), ..sheet })
}

/// A register's name and, for a part of a vector, its component.
fn split(variable: &VariableView) -> (&str, Option<usize>) {
    let component = |(name, last)| Some((name, Some(["x", "y", "z", "w"].iter().position(|&it| it == last)?)));
    variable.name.rsplit_once('.').and_then(component).unwrap_or((&variable.name, None))
}

/// Long integers, such as addresses, differ between lanes in their last digits. A float is cut at its end instead.
fn fit_tile(value: String) -> String {
    const DIGITS: usize = 6;
    let is_long_integer = value.len() > DIGITS + 1 && !value.contains(['.', '-']);
    if is_long_integer { format!("…{}", &value[value.len() - DIGITS..]) } else { value }
}

fn size(variable: &VariableView) -> usize {
    if variable.ty == Type::B64 { 8 } else { 4 }
}

impl Scene<'_> {
    fn line(&self, span: Span) -> u32 {
        self.runner.lines.line(span.start)
    }

    fn value(&self, variable: &VariableView, lane: usize) -> String {
        let Some(bits) = variable.values[lane] else { return "–".into() };
        match self.show {
            _ if variable.ty == Type::Bool => (bits != 0).to_string(),
            Show::Likely => Item::new(variable.format, size(variable)).text(bits),
            Show::As(format) => Item::new(format, size(variable)).text(bits),
            Show::Hex => Item::new(Format::Bits, size(variable)).hex(bits),
        }
    }

    fn is_last_written(&self, variable: &VariableView) -> bool {
        variable.last_written >> self.lane & 1 == 1
    }

    fn position(&self) -> Block {
        let line = self.view.span.map_or(0, |span| self.line(span));
        let (tone, text) = match self.session.state {
            State::Moving => (Tone::Plain, "Running…".into()),
            State::Interrupted => (Tone::Warning, format!("Stopped at line {line}")),
            State::At(Stop::Start) => (Tone::Marked, format!("At the start: line {line} is next")),
            State::At(Stop::Step) => (Tone::Marked, format!("Line {line} is next")),
            State::At(Stop::Breakpoint) => (Tone::Marked, format!("At the breakpoint on line {line}")),
            State::At(Stop::Nan(span)) => (Tone::Warning, format!("Line {} gave a NaN", self.line(span))),
            State::At(Stop::End) => (Tone::Plain, "At the end".into()),
            State::At(Stop::Fault) => (Tone::Error, format!("Ended by a fault at line {line}")),
        };
        Block::Notice(tone, format!("{text} · {}", self.session.describe(&self.view.invocation)))
    }

    fn faults(&self) -> Vec<Block> {
        let diagnostic = |fault: &Fault, severity| fault.diagnostic(severity, &|it| self.session.describe(it));
        let fault = self.view.fault.iter().map(|fault| diagnostic(fault, Severity::Error));
        let all: Vec<_> = fault.chain(self.view.findings.iter().map(|it| diagnostic(it, Severity::Warning))).collect();
        problems(self.runner, "Found so far", &all)
    }

    /// The register whose value each lane shows: the one that was clicked, or else the one last written.
    fn watched(&self) -> Option<(&VariableView, bool)> {
        let (variables, name) = (&self.view.variables, self.runner.settings.get(&key("debug.watch")));
        let chosen = variables.iter().find(|variable| Some(&variable.name) == name).map(|variable| (variable, true));
        let lane = if self.view.active_mask == 0 { self.lane } else { self.view.active_mask.trailing_zeros() as usize };
        chosen.or_else(|| Some((variables.iter().find(|it| it.last_written >> lane & 1 == 1)?, false)))
    }

    fn lanes(&self) -> Vec<Block> {
        let (first, watched) = (self.view.followed as usize - self.lane, self.watched());
        let tile = |(lane, LaneView { state, span }): (usize, &LaneView)| {
            let (index, line) = ((first + lane) as u32, span.map_or(0, |span| self.line(span)));
            let (tone, short, long) = match state {
                LaneState::Running => (Tone::Marked, String::new(), format!("runs line {line} next")),
                LaneState::Diverged => (Tone::Plain, format!("at {line}"), format!("waits at line {line}")),
                LaneState::AtBarrier => (Tone::Plain, "barrier".into(), format!("waits at the barrier on line {line}")),
                LaneState::AtExchange => (Tone::Plain, "waits".into(), format!("waits for other lanes at line {line}")),
                LaneState::Exited => (Tone::Muted, "ended".into(), "has ended".into()),
            };
            let shown = watched.filter(|&(_, is_chosen)| is_chosen || short.is_empty());
            let value = shown.map(|(variable, _)| self.value(variable, lane));
            let who =
                self.session.describe(&Invocation { local: self.session.local_id(index), ..self.view.invocation });
            let mark = if *state == LaneState::Running { "▸" } else { "" };
            Button {
                hint: Some(value.iter().fold(format!("{who} {long}"), |hint, value| format!("{hint}: {value}"))),
                detail: Some(value.map(fit_tile).unwrap_or(if short.is_empty() { "runs".into() } else { short })),
                pressed: Some(lane == self.lane),
                tone,
                ..Button::new(format!("{mark}{lane}"), command(format!("{FOLLOW}{index}")))
            }
        };
        let heading = match self.session.place {
            Place::Pixel(_) => "The quad".into(),
            Place::Vertices => "The vertices".into(),
            Place::Group(_) => format!("Warp {}, active mask `{:#010x}`", first / WARP_SIZE, self.view.active_mask),
        };
        let heading = watched.iter().fold(heading, |heading, (it, _)| format!("{heading}, showing `{}`", it.name));
        let tiles = self.view.lanes[first..].iter().take(WARP_SIZE).enumerate().map(tile);
        vec![Block::Heading(heading), buttons("Lanes", Arrangement::Tiles, tiles)]
    }

    /// Those that have been written, in their own order. Of too many, those around the last write.
    fn registers(&self) -> Vec<Block> {
        let is_written = |parts: &&[VariableView]| parts.iter().any(|part| part.values[self.lane].is_some());
        let is_marked = |parts: &[VariableView]| parts.iter().any(|part| self.is_last_written(part));
        let all: Vec<_> = self.view.variables.chunk_by(|a, b| split(a).0 == split(b).0).filter(is_written).collect();
        let last = all.iter().position(|parts| is_marked(parts)).unwrap_or(0);
        let shown = all.iter().skip((last + SHOWN_REGISTERS / 2).min(all.len()).saturating_sub(SHOWN_REGISTERS));
        let has_vectors = all.iter().any(|parts| split(&parts[0]).1.is_some());
        let watched = self.watched().filter(|&(_, is_chosen)| is_chosen).map(|(variable, _)| &variable.name);
        let row = |parts: &&[VariableView]| {
            let mut cells = vec![Cell::Code(String::new()); if has_vectors { 5 } else { 3 }];
            cells[0] = Cell::Code(split(&parts[0]).0.into());
            for part in *parts {
                let mark = if self.is_last_written(part) { " ●" } else { "" };
                let watch = Action::set(key("debug.watch"), if watched == Some(&part.name) { "" } else { &part.name });
                cells[1 + split(part).1.unwrap_or(0)] = Cell::Link(self.value(part, self.lane) + mark, watch);
                if let (false, Some(bits)) = (has_vectors || part.ty == Type::Bool, part.values[self.lane]) {
                    cells[2] = Cell::Code(Item::new(Format::Bits, size(part)).hex(bits));
                }
            }
            TableRow { cells, span: None, tone: if is_marked(parts) { Tone::Marked } else { Tone::Plain } }
        };
        let columns: &[_] =
            if has_vectors { &["Register", "x", "y", "z", "w"] } else { &["Register", "Value", "Bits"] };
        let note = match all.len() {
            0 => return vec![Block::Text("No register has been written yet.".into())],
            1..=SHOWN_REGISTERS => String::new(),
            count => format!(" These are {SHOWN_REGISTERS} of {count} registers."),
        };
        let table = Table::new(columns, shown.take(SHOWN_REGISTERS).map(row));
        vec![
            Block::Table(table),
            Block::Text(format!("● marks the last write. Click a value to see it in every lane.{note}")),
        ]
    }
}
