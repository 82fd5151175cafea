//! Prints a module back in one layout. Only white space changes: every token and comment stays.

use super::{
    lexer::{Kind, Lexer, Token, has_line_break},
    syntax::{Module, StatementKind},
};
use crate::source::{Diagnostics, Span};
use alloc::{string::String, vec::Vec};

/// The text laid out afresh, or its faults of syntax.
pub fn format(text: &str) -> Result<String, Diagnostics> {
    let parsed = super::parse(text);
    if parsed.diagnostics.has_errors() {
        return Err(parsed.diagnostics);
    }
    let mut printer = Printer { text, out: String::with_capacity(text.len()), depth: 0, end: 0 };
    for (span, kind) in pieces(&parsed.value) {
        printer.comments_until(span.start as usize);
        printer.piece(span, kind);
    }
    printer.comments_until(text.len());
    Ok(printer.out + "\n")
}

/// All statements in order. An instruction has no kind.
fn pieces(module: &Module) -> Vec<(Span, Option<StatementKind>)> {
    let statements = module.statements.iter().map(|statement| (statement.span, Some(statement.kind)));
    let mut pieces: Vec<_> = statements.chain(module.instructions.iter().map(|one| (one.span, None))).collect();
    pieces.sort_by_key(|(span, _)| span.start);
    pieces
}

struct Printer<'a> {
    text: &'a str,
    out: String,
    depth: usize,
    /// Where the last token printed ends in the text.
    end: usize,
}

impl Printer<'_> {
    fn gap(&self, until: u32) -> &str {
        &self.text[self.end..until as usize]
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        self.out.extend(core::iter::repeat_n('\t', depth));
    }

    /// Starts a line for what is at `start`, keeping one blank line where the text has any.
    fn start_line(&mut self, start: u32, depth: usize) {
        if self.out.is_empty() {
            return;
        }
        if ['\n', '\r'].into_iter().any(|line_end| self.gap(start).matches(line_end).nth(1).is_some()) {
            self.out.push('\n');
        }
        self.new_line(depth);
    }

    fn copy(&mut self, span: Span) {
        let written = self.text[span.range()].trim_end();
        match written.contains('\r') {
            true => self.out += &written.replace("\r\n", "\n").replace('\r', "\n"),
            false => self.out += written,
        }
        self.end = span.end as usize;
    }

    fn comments_until(&mut self, end: usize) {
        for Token { span, .. } in Lexer::within(self.text, Span::new(self.end, end)) {
            if has_line_break(self.gap(span.start)) || self.out.is_empty() {
                self.start_line(span.start, self.depth);
            } else {
                self.out.push(' ');
            }
            self.copy(span);
        }
    }

    fn piece(&mut self, span: Span, kind: Option<StatementKind>) {
        self.depth = self.depth.saturating_sub(usize::from(kind == Some(StatementKind::Close)));
        self.start_line(span.start, self.depth.saturating_sub(usize::from(kind == Some(StatementKind::Label))));
        if self.text[span.range()].starts_with("@@") {
            self.copy(span);
        } else {
            self.tokens(span, kind);
        }
        self.depth += usize::from(kind == Some(StatementKind::Open));
    }

    fn tokens(&mut self, span: Span, kind: Option<StatementKind>) {
        let is_head = kind == Some(StatementKind::FunctionHead);
        let mut previous: Option<(Kind, &str)> = None;
        // A list of several parameters gets a line for each.
        let mut is_in_long_list = false;
        for token in Lexer::within(self.text, span) {
            let (word, gap) = (&self.text[token.span.range()], self.gap(token.span.start));
            let (is_apart, is_on_new_line) = (!gap.is_empty(), has_line_break(gap));
            match (previous, word) {
                (None, _) => {}
                (Some((Kind::Comment, comment)), _) if !comment.starts_with("/*") => self.new_line(self.depth + 1),
                _ if token.kind == Kind::Comment => self.out.push(' '),
                (Some((_, "(" | ",")), _) if is_in_long_list => self.new_line(self.depth + 1),
                (_, ")") if is_in_long_list => self.new_line(self.depth),
                (Some((_, ",")), _) if is_on_new_line && kind.is_some() => self.new_line(self.depth + 1),
                (Some((_, ",")), _) => self.out.push(' '),
                (Some((_, "(" | "[" | "{")), _) | (_, "," | ";" | ":" | ")" | "]" | "}") => {}
                (Some((Kind::Dotted, _)), _) if token.kind == Kind::Dotted && kind.is_some() => self.out.push(' '),
                _ if is_apart => self.out.push(' '),
                _ => {}
            }
            if is_head && matches!(word, "(" | ")") {
                let rest = Lexer::within(self.text, Span { start: token.span.start, ..span });
                let mut marks = rest.map(|token| &self.text[token.span.range()]).skip(1);
                is_in_long_list = word == "(" && marks.find(|&mark| matches!(mark, "," | "(" | ")")) == Some(",");
            }
            self.copy(token.span);
            previous = Some((token.kind, word));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::format;

    #[test]
    fn lays_out_and_keeps_comments() {
        let text = "\u{feff}// top\r\n.version 8.0 .target sm_80\r\n\r\n\r\n.entry k(.param.u64 a,.param .u32 n // count\r\n){\r\n.reg.b32 r<2>; L : @!p   ld.v2.u32 { r0 ,r1 },[ a+4 ] ; /* why */\r\n{ret;}}";
        let expected = "// top\n.version 8.0\n.target sm_80\n\n.entry k(\n\t.param .u64 a,\n\t.param .u32 n // count\n\t)\n{\n\t.reg .b32 r<2>;\nL:\n\t@!p ld.v2.u32 {r0, r1}, [a+4]; /* why */\n\t{\n\t\tret;\n\t}\n}\n";
        assert_eq!(format(text).unwrap(), expected);
        assert_eq!(format(expected).unwrap(), expected);
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        assert_eq!(format("mov.u32 a 1;").unwrap_err()[0].message, "expected `,` or `;`, found `1`");
    }
}
