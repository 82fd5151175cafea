//! Text to syntax tree. A fault costs its statement and no more.

mod constant;
mod debug;
mod directive;
mod function;
mod instruction;
mod scope;
mod variable;

#[cfg(test)]
mod tests;

use super::{
    lexer::{Kind, Lexer, has_line_break},
    syntax::{Body, Function, FunctionId, MnemonicId, Module, Operand, Statement, StatementKind},
};
use crate::source::{Action, Diagnostic, Diagnostics, Parsed, Span};
use alloc::{format, string::String, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// Reads a module, or an excerpt of one, and resolves its names. It reports faults of syntax and names declared
/// twice; all else is for the checker.
pub fn parse(text: &str) -> Parsed<Module> {
    if let Some(refusal) = super::limits::refuse_oversized(text) {
        return refusal;
    }
    let mut parser = Parser::new(text);
    parser.module();
    Parsed { value: parser.module, diagnostics: parser.diagnostics }
}

/// A small kernel has fewer names, declarations and distinct mnemonics than this.
const USUAL_COUNT: usize = 28;

/// A fault that has been reported, with the offset of the token that it was found at.
struct Fault(usize);

type Step<T = ()> = Result<T, Fault>;

/// Between steps, the lexer rests on the first byte of a token.
struct Parser<'a> {
    lexer: Lexer<'a>,
    /// Where the last token ended.
    end: usize,
    module: Module,
    diagnostics: Diagnostics,
    scopes: scope::Scopes<'a>,
    mnemonics: HashMap<&'a [u8], MnemonicId>,
    /// The operands whose list is still open.
    open_operands: Vec<Operand>,
    /// The function being read.
    function: Option<FunctionId>,
    expression_depth: u32,
    /// The numbers that `.file` has given.
    files: HashSet<u64>,
    /// The length of all the stems that sets of labels such as `L<4>` stand for.
    numbered_targets: u64,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut module = Module::default();
        // Compiler output has an instruction in about 30 bytes; growing these lists would copy megabytes.
        let expected = (text.len() / 28).min(1 << 20);
        module.instructions.reserve(expected);
        module.operands.reserve(expected * 3);
        module.statements.reserve(USUAL_COUNT);
        module.variables.reserve(USUAL_COUNT);
        module.mnemonics.reserve(USUAL_COUNT);
        let (scopes, mnemonics) = (scope::Scopes::with_capacity(USUAL_COUNT), HashMap::with_capacity(USUAL_COUNT));
        let (diagnostics, open_operands) = Default::default();
        let mut lexer = Lexer::new(text);
        lexer.skip_trivia();
        Self {
            lexer,
            end: 0,
            module,
            diagnostics,
            scopes,
            mnemonics,
            open_operands,
            function: None,
            expression_depth: 0,
            files: HashSet::new(),
            numbered_targets: 0,
        }
    }

    fn module(&mut self) {
        if self.is_excerpt() {
            return self.excerpt();
        }
        while !self.lexer.is_done() {
            let start = self.lexer.at;
            if let Err(fault) = self.module_statement() {
                self.recover(start, fault);
            }
        }
    }

    /// Whether the text has neither a header nor a function.
    fn is_excerpt(&self) -> bool {
        let mut words = self.lexer.map(|token| self.slice(token.span));
        !words.any(|word| matches!(word, ".version" | ".target" | ".entry" | ".func"))
    }

    fn excerpt(&mut self) {
        self.module.is_excerpt = true;
        self.function = Some(FunctionId(0));
        self.module.functions.push(Function::default());
        let body = self.body(Span::at(0));
        self.module.functions[0].body = Some(Body { span: Span::new(0, self.lexer.text.len()), ..body });
    }

    /// Moves on from a statement that began at `start` and went wrong.
    fn recover(&mut self, start: usize, Fault(at): Fault) {
        self.open_operands.clear();
        self.expression_depth = 0;
        let statement = &self.lexer.text[start..at.max(start)];
        // A statement left half typed runs into the next line, which may well be whole.
        let last_line = statement.rfind(['\n', '\r']).filter(|_| !statement.contains(['(', '{']));
        if let Some(newline) = last_line {
            return self.advance_to(start + newline);
        }
        let mut open = statement.matches(['(', '{']).count().saturating_sub(statement.matches([')', '}']).count());
        self.advance_to(at.max(start));
        while let Some(token) = self.lexer.next() {
            let (word, from) = (self.slice(token.span), token.span.start as usize);
            let is_on_new_line = has_line_break(&self.lexer.text[self.end.min(from)..from]);
            let is_continued = open > 0 && matches!(self.lexer.byte(self.end.saturating_sub(1)), b',' | b'(' | b'{');
            if from > start && ((is_on_new_line && !is_continued && word != ")") || (word == "}" && open == 0)) {
                self.lexer.at = from;
                break;
            }
            match word {
                ";" => break,
                "(" | "{" => open += 1,
                ")" | "}" => open = open.saturating_sub(1),
                _ => {}
            }
            if token.kind != Kind::Comment {
                self.end = token.span.end as usize;
            }
        }
        self.lexer.skip_trivia();
    }

    #[inline]
    fn slice(&self, span: Span) -> &'a str {
        &self.lexer.text[span.range()]
    }

    #[inline]
    fn advance_to(&mut self, end: usize) {
        self.end = end;
        self.lexer.at = end;
        self.lexer.skip_trivia();
    }

    /// Takes the token that runs from here to `end`.
    #[inline]
    fn take(&mut self, end: usize) -> Span {
        let span = Span::new(self.lexer.at, end);
        self.advance_to(end);
        span
    }

    /// The span from `start` to the end of the last token.
    #[inline]
    fn since(&self, start: usize) -> Span {
        Span::new(start, self.end.max(start))
    }

    fn is_on_new_line(&self) -> bool {
        has_line_break(&self.lexer.text[self.end..self.lexer.at])
    }

    #[inline]
    fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.lexer.peek() == mark;
        if is_there {
            self.advance_to(self.lexer.at + 1);
        }
        is_there
    }

    #[inline]
    fn expect(&mut self, mark: u8) -> Step {
        if self.eat(mark) { Ok(()) } else { Err(self.missing(mark)) }
    }

    #[inline]
    fn name(&mut self, what: &str) -> Step<Span> {
        if self.lexer.at_name() { Ok(self.take(self.lexer.name_end())) } else { Err(self.unexpected(what)) }
    }

    /// The dotted word that comes next, without its dot; else the empty string.
    fn dotted(&self) -> &'a str {
        if self.lexer.at_dotted() { &self.lexer.text[self.lexer.at + 1..self.lexer.dotted_end()] } else { "" }
    }

    fn take_dotted(&mut self) -> Span {
        self.take(self.lexer.dotted_end())
    }

    fn eat_dotted(&mut self, word: &str) -> Option<Span> {
        (self.dotted() == word).then(|| self.take_dotted())
    }

    fn string(&mut self) -> Step<Span> {
        match self.lexer.clone().next() {
            Some(token) if token.kind == Kind::String => Ok(self.take(token.span.end as usize)),
            _ => Err(self.unexpected("a string in double quotes")),
        }
    }

    /// Reads one or more of something, with commas between.
    fn separated(&mut self, mut one: impl FnMut(&mut Self) -> Step) -> Step {
        one(self)?;
        while self.eat(b',') {
            one(self)?;
        }
        Ok(())
    }

    fn record(&mut self, start: usize, kind: StatementKind) {
        self.module.statements.push(Statement { span: self.since(start), kind });
    }

    #[cold]
    fn fail(&mut self, diagnostic: Diagnostic) -> Fault {
        let at = diagnostic.span.start as usize;
        self.diagnostics.push(diagnostic);
        Fault(at)
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) -> Fault {
        self.fail(Diagnostic::error(span, message))
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) -> Fault {
        let diagnostic = self.found_instead(expected);
        self.diagnostics.push(diagnostic);
        Fault(self.lexer.at)
    }

    #[cold]
    fn missing(&mut self, mark: u8) -> Fault {
        let mark = char::from(mark);
        let mut diagnostic = self.found_instead(&format!("`{mark}`"));
        if self.lexer.is_done() || self.is_on_new_line() {
            let place = Span::at(self.end);
            diagnostic = diagnostic.with_fix(format!("add `{mark}`"), Action::replace(place, mark));
            diagnostic = diagnostic.with_label(place, format!("`{mark}` belongs here"));
        }
        self.diagnostics.push(diagnostic);
        Fault(self.lexer.at)
    }

    fn found_instead(&self, expected: &str) -> Diagnostic {
        // A log has a fault in every line, and past the limit they are only counted.
        if self.diagnostics.is_full() {
            return Diagnostic::error(Span::at(self.end), "");
        }
        let Some(token) = self.lexer.clone().next() else {
            return Diagnostic::error(Span::at(self.end), format!("expected {expected}, but the text ends"));
        };
        let (span, word) = (token.span, self.slice(token.span));
        match word.chars().next() {
            Some('/') if word.len() > 1 => {
                Diagnostic::error(Span { end: span.start + 2, ..span }, "this comment has no `*/`")
            }
            Some('.') if word.starts_with(".source_begin") && token.kind == Kind::Mark => {
                Diagnostic::error(Span { end: span.start + 1, ..span }, "no line after this holds only `.source_end`")
            }
            Some('#') => Diagnostic::error(span, "PTX has no preprocessor; run `cpp` on the text first"),
            Some(odd) if !odd.is_ascii_graphic() => {
                let message = format!("expected {expected}, found the character U+{:04X}", u32::from(odd));
                let note = if odd == '\x1b' { super::COLOUR_CODE } else { "outside comments, PTX is plain ASCII" };
                let diagnostic = Diagnostic::error(span, message).with_note(note);
                match odd.is_whitespace() {
                    true => diagnostic.with_fix("write a plain space", Action::replace(span, " ")),
                    false => diagnostic,
                }
            }
            _ => Diagnostic::error(span, format!("expected {expected}, found `{}`", super::abridged(word))),
        }
    }
}
