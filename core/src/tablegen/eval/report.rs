//! Errors at their cause, with the chain of instantiations that led there.

use super::{Evaluator, Outcome, Stop};
use crate::{
    source::{Diagnostic, Label, Severity, closest},
    tablegen::{
        limits::{MAX_ERRORS, MAX_MESSAGE_BYTES},
        model::{Event, Kind, Step, Symbol, Trail, Type, Value},
        operators::Op,
        sources::Site,
        suggest,
        syntax::ast::Name,
    },
};
use alloc::{format, string::String, vec::Vec};

/// How many links are shown at each end of a long chain.
const CHAIN_END: usize = 6;

/// A record, or a statement in a loop or multiclass, that a substitution is working on.
#[derive(Clone, Copy)]
pub struct Frame {
    pub name: Value,
    pub trail: Trail,
    pub focus: Focus,
}

#[derive(Clone, Copy)]
pub enum Focus {
    Whole,
    Field(Symbol),
    Site(Site),
}

impl Evaluator {
    /// Does work on behalf of a record. If it fails, the frame stays for the report.
    #[inline]
    pub(super) fn framed<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.frames.push(frame);
        let value = work(self)?;
        self.frames.pop();
        Ok(value)
    }

    #[inline]
    pub(super) fn focus(&mut self, focus: Focus) {
        if let Some(frame) = self.frames.last_mut() {
            frame.focus = focus;
        }
    }

    /// Makes ready to go on after a statement or an item of a body, and says whether it went well.
    pub(super) fn recover(&mut self, outcome: Outcome) -> bool {
        let Err(stop) = outcome else { return true };
        if let (Stop::Limit(limit), false) = (stop, self.is_exhausted) {
            self.fail(limit.message(self.max_depth, self.max_steps));
            self.is_exhausted = limit.is_total();
        }
        self.parts.clear();
        self.bindings.clear();
        self.shadows.clear();
        self.slots.clear();
        self.frames.clear();
        (self.depth, self.outermost_instance) = (self.outer_depth, None);
        false
    }

    pub(super) fn note_early_stop(&mut self) {
        if self.diagnostics.error_count() >= MAX_ERRORS {
            let message = format!("the rest is not read, after the limit of {MAX_ERRORS} errors");
            let mut note = self.diagnostics[self.diagnostics.len() - 1].clone();
            (note.severity, note.message) = (Severity::Note, message);
            (note.labels, note.notes, note.fixes) = Default::default();
            self.diagnostics.push(note);
        }
    }

    /// Reports a fault in the text at `site`.
    #[cold]
    pub(super) fn fail_at(&mut self, site: Site, message: impl Into<String>) -> Stop {
        self.report(site, self.records.sources.error(site, message))
    }

    /// Reports a fault in a part of an expression. If the whole runs over several lines, its ends are shown too.
    #[cold]
    pub(super) fn fail_within(&mut self, part: Site, whole: Site, message: String) -> Stop {
        let sources = &self.records.sources;
        let mut error = sources.error(part, message);
        let (first, last) =
            (Site { start: whole.start, end: whole.start + 1 }, Site { start: whole.end - 1, end: whole.end });
        for (between, end, label) in [
            (first.to(Site { start: 0, end: part.start }), first, "in what starts here"),
            (part.to(last), last, "in what ends here"),
        ] {
            error.labels.extend(sources.text(between).contains('\n').then(|| sources.label(end, label)));
        }
        self.report(part, error)
    }

    /// Fails unless a value `is_fit` for a place in an expression that `expects` something.
    pub(super) fn require(&mut self, is_fit: bool, expects: &str, value: Value, part: Site, whole: Site) -> Outcome {
        match is_fit {
            true => Ok(()),
            false => Err(self.fail_within(part, whole, format!("expected {expects}, found {}", self.described(value)))),
        }
    }

    /// Reports something that is defined twice.
    #[cold]
    pub(super) fn fail_twice(&mut self, site: Site, message: String, first: Site) -> Stop {
        let mut error = self.records.sources.error(site, message);
        error.labels.push(self.records.sources.label(first, "the first is here"));
        self.report(site, error)
    }

    /// Reports a name that `what` has already.
    #[cold]
    pub(super) fn fail_taken(&mut self, name: Name, what: &str, first: Site) -> Stop {
        self.fail_twice(name.site, format!("there is {what} `{}` already", self.text(name.symbol)), first)
    }

    /// Reports a fault in what is being worked out now.
    #[cold]
    pub(super) fn fail(&mut self, message: impl Into<String>) -> Stop {
        self.fail_with(message.into(), None)
    }

    /// Where what is being worked out now was written.
    pub(super) fn cause(&self) -> Site {
        match self.frames.last() {
            None => self.site,
            Some(&Frame { focus: Focus::Site(site), .. }) => site,
            Some(frame) => self.path(frame).first().map_or(self.site, |step| step.site),
        }
    }

    #[cold]
    pub(super) fn fail_with(&mut self, message: String, note: Option<String>) -> Stop {
        let site = self.cause();
        let mut error = self.records.sources.error(site, message);
        error.notes.extend(note);
        if let (true, Some(draft)) = (self.frames.is_empty(), self.open_draft()) {
            let origin = Step { event: Event::Defined, site: self.records.history.origin(draft.trail) };
            error.labels.push(self.link(origin, draft.name));
        }
        self.report(site, error)
    }

    /// Adds the chain to a diagnostic and records it, unless the same was said of the same place.
    #[cold]
    pub(super) fn report(&mut self, site: Site, mut diagnostic: Diagnostic) -> Stop {
        if diagnostic.message.len() > MAX_MESSAGE_BYTES {
            let kept = &diagnostic.message[..diagnostic.message.floor_char_boundary(MAX_MESSAGE_BYTES)];
            diagnostic.message = format!("{kept}... (cut at the limit of {} KiB)", MAX_MESSAGE_BYTES >> 10);
        }
        if diagnostic.severity != Severity::Note && !self.reported.insert((site, diagnostic.message.clone())) {
            return Stop::Reported;
        }
        // The chain of one that is only counted is not worth working out.
        let count =
            if self.diagnostics.is_full() && diagnostic.severity != Severity::Error { 0 } else { self.frames.len() };
        let near_ends = (0..count).rev().filter(|&level| level < CHAIN_END || level + CHAIN_END >= count);
        let mut chain: Vec<(Site, Label)> = Vec::new();
        for frame in near_ends.map(|level| &self.frames[level]) {
            for step in self.path(frame) {
                if step.site != site && chain.iter().all(|&(shown, _)| shown != step.site) {
                    chain.push((step.site, self.link(step, frame.name)));
                }
            }
        }
        if chain.len() > 2 * CHAIN_END {
            let left_out = chain.drain(CHAIN_END..chain.len() - CHAIN_END).count();
            diagnostic.notes.push(format!("{left_out} more links of this chain are not shown"));
        }
        diagnostic.labels.extend(chain.into_iter().map(|(_, label)| label));
        self.diagnostics.push(diagnostic);
        Stop::Reported
    }

    /// The steps that brought what a frame is working on into its record, from the first.
    fn path(&self, frame: &Frame) -> Vec<Step> {
        let steps: Vec<_> = self.records.history.steps(frame.trail).collect();
        let mut path = match frame.focus {
            Focus::Field(name) => self.records.explain(frame.trail, name).into_iter().next().unwrap_or_default(),
            _ => Vec::new(),
        };
        let before_loops = path.iter().take_while(|step| !step.repeats()).count();
        path.truncate(before_loops);
        match steps.last() {
            Some(&origin @ Step { event: Event::Defined, .. }) => {
                path.extend([origin].into_iter().chain(steps.into_iter().rev().filter(|step| step.repeats())));
            }
            _ => path.extend(steps),
        }
        path
    }

    fn link(&self, step: Step, record: Value) -> Label {
        let message = match step.event {
            Event::Inherited { class, .. } => {
                format!("through the class `{}`", self.text(self.records.class(class).name))
            }
            Event::Declared { field, .. } | Event::Let { field, .. } => format!("for the field `{}`", self.text(field)),
            Event::Looped { variable, value } => {
                format!("with `{}` = `{}`", self.text(variable), self.records.show(value))
            }
            Event::Expanded { multiclass, .. } => format!("in this use of the multiclass `{}`", self.text(multiclass)),
            _ => format!("in `{}`", self.records.show_name(record)),
        };
        self.records.sources.label(step.site, message)
    }

    /// An error on a name that is not among those known, with the nearest of them.
    #[cold]
    pub(super) fn unknown_error(&self, name: Name, message: String, known: impl Iterator<Item = Symbol>) -> Diagnostic {
        let known = known.filter_map(|symbol| str::from_utf8(self.records.symbols.bytes(symbol)).ok());
        let meant = self.is_news(name).then(|| closest(&self.text(name.symbol), known)).flatten();
        suggest(self.records.sources.error(name.site, message), meant.map(String::from))
    }

    #[cold]
    pub(super) fn unknown(&mut self, name: Name, error: Diagnostic) -> Stop {
        if self.is_news(name) { self.report(name.site, error) } else { Stop::Reported }
    }

    fn is_news(&self, name: Name) -> bool {
        !self.names.broken.contains(&name.symbol)
    }

    /// "`1` of type `int`"
    pub(super) fn described(&self, value: Value) -> String {
        match self.records.type_of(value) {
            Type::UNKNOWN => "`?`, which has no type".into(),
            ty => format!("`{}` of type `{}`", self.records.show(value), self.records.show_type(ty)),
        }
    }

    /// Why a value could not be worked out, from the innermost part that could not.
    pub(super) fn why_stuck(&self, mut value: Value) -> String {
        let (records, values) = (&self.records, &self.records.values);
        while let Some(&inner) = values.parts(value).iter().find(|&&part| !values.is_concrete(part)) {
            value = inner;
        }
        let (shown, parts) = (records.show(value), values.parts(value));
        match values.kind(value) {
            Kind::Variable => format!("`{shown}` has no value, or one that depends on itself"),
            Kind::Member if parts[0].as_def().is_some() => format!("`{shown}` is not fully known itself"),
            _ if parts.contains(&Value::UNSET) => format!("`{shown}` needs a value in the place of `?`"),
            Kind::Call(Op::Cast) => {
                let ty = records.show_type(records.type_of(value));
                format!("{} does not fit the type `{ty}`", self.described(parts[0]))
            }
            Kind::Call(Op::Element | Op::Slice) => format!("`{shown}` reaches outside the list"),
            _ => format!("`{shown}` has no result for these operands"),
        }
    }
}
