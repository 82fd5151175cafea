//! What to say about faulty text, and about text that the real parsers take otherwise than we do.

use super::{Fault, Parser};
use crate::{
    source::{Action, Diagnostic, Span, TextEdit, closest},
    tgsi::{Dialect, Entry, MAX_GUESSES, Operand, is_word_byte},
};
use alloc::{format, string::String, vec, vec::Vec};
use core::ops::RangeInclusive;

/// A list of names is spelt out up to this length.
const MAX_LISTED: usize = 20;

pub(super) fn did_you_mean(mut error: Diagnostic, meant: &str) -> Diagnostic {
    error.message += &format!("; did you mean `{meant}`?");
    write_instead(error, meant)
}

pub(super) fn write_instead(diagnostic: Diagnostic, text: &str) -> Diagnostic {
    let action = Action::replace(diagnostic.span, text);
    diagnostic.with_fix(format!("write `{text}`"), action)
}

pub(super) fn switch_to(diagnostic: Diagnostic, dialect: Dialect) -> Diagnostic {
    diagnostic.with_fix(format!("switch to the dialect `{dialect}`"), Action::set("dialect", dialect.name()))
}

/// Such as "`a`, `b` or `c`".
fn listed(names: &[&str], conjunction: &str) -> String {
    match names {
        [before @ .., last] if !before.is_empty() => format!("`{}` {conjunction} `{last}`", before.join("`, `")),
        _ => format!("`{}`", names.concat()),
    }
}

fn with_article(what: &str) -> String {
    format!("{} {what}", if what.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

impl Parser<'_> {
    #[cold]
    pub(super) fn fail(&mut self, error: Diagnostic) -> Fault {
        self.diagnostics.push(error);
        Fault
    }

    /// Whether a fault is worth a search for what was meant. Nobody reads the faults that marking finds.
    pub(super) fn may_guess(&self) -> bool {
        self.marks.is_none() && self.diagnostics.len() < MAX_GUESSES
    }

    /// The text of a span, cut short for a message.
    pub(super) fn quote(&self, span: Span) -> String {
        let text = &self.text[span.range()];
        let kept = &text[..text.floor_char_boundary(48)];
        format!("`{kept}{}`", if kept.len() < text.len() { "…" } else { "" })
    }

    /// A warning on what the dialect's own parser does with text that we accept.
    pub(super) fn caveat(&self, span: Span, behaviour: &str) -> Diagnostic {
        Diagnostic::warning(span, format!("{}'s own parser {behaviour}", self.shader.dialect.title()))
    }

    /// Warns so of the text from `start` to the end of the last token.
    #[cold]
    pub(super) fn warn(&mut self, start: usize, behaviour: &str) {
        self.diagnostics.push(self.caveat(Span::new(start, self.end), behaviour));
    }

    /// An error for something that only other dialects have.
    pub(super) fn foreign(&self, span: Span, what: &str, has: &dyn Fn(Dialect) -> bool) -> Diagnostic {
        let others: Vec<_> = Dialect::ALL.into_iter().filter(|&dialect| has(dialect)).collect();
        let names: Vec<_> = others.iter().map(|dialect| dialect.name()).collect();
        let dialect = self.shader.dialect;
        let age = match dialect {
            Dialect::Mesa if has(Dialect::Mesa11) => "older Mesa: ",
            Dialect::Mesa11 if has(Dialect::Mesa) => "newer Mesa: ",
            _ => "",
        };
        let message = format!("the dialect `{dialect}` has no {what}, which belongs to {age}{}", listed(&names, "and"));
        others.into_iter().fold(Diagnostic::error(span, message), switch_to)
    }

    /// Whether nothing but white space follows `at`.
    fn is_last(&self, at: usize) -> bool {
        self.text[at..].trim_start().bytes().next().is_none_or(|byte| byte == 0)
    }

    /// An error for what stands, or is missing, where `what` belongs.
    pub(super) fn expectation(&self, what: &str) -> Diagnostic {
        let last = Span::new(self.text.floor_char_boundary(self.end.saturating_sub(1)), self.end);
        let rest = &self.text[self.at..];
        if self.byte == 0 {
            Diagnostic::error(last, format!("the text is cut off in the middle of a statement, before {what}"))
        } else if let Some(len) = placeholder_len(rest) {
            let span = Span::new(self.at, self.at + len);
            let error = Diagnostic::error(span, format!("{} is a placeholder where {what} belongs", self.quote(span)));
            error.with_note("this is a template that the program fills in; write a value in its place")
        } else if self.is_on_new_line() && self.is_within_statement() {
            Diagnostic::error(last, format!("expected {what} before the end of the line"))
        } else {
            Diagnostic::error(self.next_span(), format!("expected {what}, found {}", self.quote(self.next_span())))
        }
    }

    /// Whether a statement has begun, so that a fault belongs on its line.
    fn is_within_statement(&self) -> bool {
        self.statement_start < self.at
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Fault {
        self.fail(self.expectation(what))
    }

    #[cold]
    pub(super) fn missing(&mut self, punctuation: u8) -> Fault {
        let mark = String::from(char::from(punctuation));
        let mut error = self.expectation(&format!("`{mark}`"));
        let would_mend = match punctuation {
            b',' => self.at > self.end && !self.is_on_new_line(),
            b']' | b')' | b'|' | b'}' => {
                self.is_on_new_line() || self.byte == b',' && punctuation != b'}' || self.byte == b'.'
            }
            _ => false,
        };
        if would_mend {
            error = error.with_fix(format!("add `{mark}`"), Action::replace(Span::at(self.end), mark));
        }
        self.fail(error)
    }

    /// The next word is none of the names in `sets` and `keywords`, as far as the dialect has them.
    #[cold]
    pub(super) fn bad_name(&mut self, what: &str, sets: &[&'static [Entry]], keywords: &[&str]) -> Fault {
        let (word, span, dialect) = (self.word(), self.next_span(), self.shader.dialect);
        let entries = || sets.iter().copied().flatten();
        if self.diagnostics.is_full() || self.marks.is_some() {
            return self.fail(Diagnostic::error(span, format!("expected {}", with_article(what))));
        }
        if let Some(entry) = entries().find(|entry| word.is(entry.name) && entry.number(dialect).is_none()) {
            let what = format!("{what} `{}`", entry.name);
            return self.fail(self.foreign(span, &what, &|other| entry.number(other).is_some()));
        }
        let known = entries().filter(|entry| entry.number(dialect).is_some()).map(|entry| entry.name);
        let names: Vec<_> = known.chain(keywords.iter().copied()).take_while(|_| self.may_guess()).collect();
        let text = &self.text[span.range()];
        let is_misplaced = word.bytes.is_empty() || self.is_on_new_line() && self.is_within_statement();
        let mut error = if is_misplaced {
            self.expectation(&with_article(what))
        } else if self.is_last(span.end as usize) && names.iter().any(|name| starts_with_any_case(name, text)) {
            let message = format!("the text is cut off in the middle of {}", with_article(what));
            return self.fail(Diagnostic::error(span, message));
        } else {
            Diagnostic::error(span, format!("no {what} {}", self.quote(span)))
        };
        if let Some(meant) = closest(text, names.iter().copied()).filter(|_| !is_misplaced) {
            return self.fail(did_you_mean(error, meant));
        }
        if (1..=MAX_LISTED).contains(&names.len()) {
            error = error.with_note(format!("it can be {}", listed(&names, "or")));
        }
        self.fail(error)
    }

    /// The span of what was meant as one number.
    pub(super) fn number_span(&self) -> Span {
        let is_part = |&byte: &u8| is_word_byte(byte) || matches!(byte, b'.' | b'-' | b'+');
        Span::new(self.at, self.at + self.text[self.at..].bytes().take_while(is_part).count())
    }

    #[cold]
    pub(super) fn bad_number(&mut self, range: RangeInclusive<i64>) -> Fault {
        let sign = usize::from(matches!(self.byte, b'-' | b'+'));
        if !self.byte_at(self.at + sign).is_ascii_digit() {
            return self.expected("a number");
        }
        let len = self.text[self.at + sign..].bytes().take_while(|&byte| is_word_byte(byte)).count();
        let span = Span::new(self.at, self.at + sign + len);
        let (text, (low, high)) = (&self.text[span.range()], range.into_inner());
        let error = if text[sign..].bytes().all(|byte| byte.is_ascii_digit()) {
            let error = Diagnostic::error(
                span,
                format!("{} does not fit here: the range is {low} to {high}", self.quote(span)),
            );
            if sign == 1 && low == 0 {
                error
            } else {
                error.with_note("the real parsers would silently keep only its low bits")
            }
        } else {
            let error = Diagnostic::error(span, format!("{} is not a whole decimal number", self.quote(span)));
            match text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
                Some(bits) if low < 0 => write_instead(error, &format!("{}", bits as i32)),
                Some(bits) => write_instead(error, &format!("{bits}")),
                None => error,
            }
        };
        self.fail(error)
    }

    /// Something follows a statement that is complete.
    #[cold]
    pub(super) fn trailing(&mut self) -> Fault {
        let rest = self.text[self.at..self.line_end(self.at + 200)].trim_end();
        let span = if self.byte == b',' { Span::new(self.at, self.at + rest.len()) } else { self.next_span() };
        let remove = Action::replace(span, "");
        let error = match self.opcode {
            Some(opcode) if self.byte == b',' => {
                let message = format!("too many operands: `{opcode}` takes {}", opcode.shape());
                Diagnostic::error(span, message).with_fix("remove the rest", remove)
            }
            _ if self.byte.is_ascii_alphanumeric() => {
                let message = "expected white space after the statement; a literal may lack its `\\n`";
                Diagnostic::error(span, message).with_fix("start a new line", Action::replace(Span::at(self.at), "\n"))
            }
            _ if self.byte == b':' => Diagnostic::error(span, "this statement takes no label"),
            _ => self.expectation("the end of the statement").with_fix(format!("remove {}", self.quote(span)), remove),
        };
        self.fail(error)
    }

    /// Offers to say `SUB` or `ABS` with an opcode that every dialect has, given the instruction's last operand.
    pub(super) fn with_rewrite(&self, error: Diagnostic, name: Span, last: &Operand, span: Span) -> Diagnostic {
        let bare = self.text[span.range()].trim_start_matches('-').trim_start();
        let (title, opcode, operand) = match &self.text[name.range()] {
            sub if sub.eq_ignore_ascii_case("SUB") => {
                ("rewrite as `ADD a, -b`", "ADD", if last.negate { bare.into() } else { format!("-{bare}") })
            }
            abs if abs.eq_ignore_ascii_case("ABS") => {
                ("rewrite as `MOV |a|`", "MOV", if last.absolute { bare.into() } else { format!("|{bare}|") })
            }
            _ => return error,
        };
        let edits = vec![TextEdit { span: name, text: opcode.into() }, TextEdit { span, text: operand }];
        error.with_fix(title, Action::Edit(edits))
    }
}

fn starts_with_any_case(name: &str, start: &str) -> bool {
    name.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

/// The length of a `printf` conversion or a `{name}` at the start of `text`.
fn placeholder_len(text: &str) -> Option<usize> {
    let mut rest = text.bytes().take(24);
    let closer = match rest.next()? {
        b'%' => rest.position(|byte| byte.is_ascii_alphabetic() && !b"lhz".contains(&byte)),
        b'{' | b'$' => rest.take_while(|&byte| byte != b',' && byte != b'\n').position(|byte| byte == b'}'),
        _ => None,
    };
    closer.map(|at| at + 2)
}
