//! One embedded text, and the way between its offsets and those of the pasted text.

use crate::source::{Action, Diagnostics, Span, TextEdit};
use alloc::{string::String, vec::Vec};

/// What a program was found in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// It stands as it is, perhaps with other text around it.
    Plain,
    /// The same, once colour codes, HTML markup or a diff's marks are blanked out.
    Cleaned,
    /// Each of its lines has a prefix: a log's time stamp, a quote's `>`, a diff's `+`.
    Prefixed,
    /// String literals.
    Literal,
    /// Its bytes are packed into hex numbers.
    Packed,
}

/// How a piece of the embedded text is written in the pasted text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Byte for byte, and anything can be written there.
    Verbatim,
    /// Byte for byte, in a literal where some characters would need an escape.
    Quoted,
    /// As a whole that has no parts, such as an escape.
    Coded,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    inner: Span,
    outer: Span,
    spelling: Spelling,
}

/// A text found inside another. Its methods take and give offsets into [`Self::text`] unless they say otherwise.
#[derive(Clone, Debug)]
pub struct Embedded {
    host: Host,
    /// Empty for [`Host::Plain`], which needs no copy.
    decoded: String,
    pieces: Vec<Piece>,
}

impl Embedded {
    /// A stretch of the pasted text, as it is.
    pub fn plain(outer: Span) -> Self {
        let piece = Piece { inner: Span::new(0, outer.len()), outer, spelling: Spelling::Verbatim };
        Self { pieces: alloc::vec![piece], ..Self::empty(Host::Plain) }
    }

    pub(super) fn empty(host: Host) -> Self {
        Self { host, decoded: String::new(), pieces: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.decoded.clear();
        self.pieces.clear();
    }

    pub(super) fn push(&mut self, text: &str, outer: Span, spelling: Spelling) {
        if !text.is_empty() {
            let inner = Span::new(self.decoded.len(), self.decoded.len() + text.len());
            self.pieces.push(Piece { inner, outer, spelling });
            self.decoded.push_str(text);
        }
    }

    /// What it was found in.
    pub fn host(&self) -> Host {
        self.host
    }

    /// The text itself, given the text that it was found in.
    pub fn text<'a>(&'a self, pasted: &'a str) -> &'a str {
        if self.host == Host::Plain { &pasted[self.span().range()] } else { &self.decoded }
    }

    /// Where all of it is in the pasted text.
    pub fn span(&self) -> Span {
        self.pieces.first().zip(self.pieces.last()).map(|(first, last)| first.outer.to(last.outer)).unwrap_or_default()
    }

    /// The stretches of the pasted text between its pieces.
    pub fn left_out(&self) -> impl Iterator<Item = Span> + '_ {
        let between = self.pieces.windows(2).map(|pair| Span { start: pair[0].outer.end, end: pair[1].outer.start });
        between.filter(|span| span.start < span.end)
    }

    /// The part of it in `span`, as a text of its own.
    pub fn slice(&self, span: Span) -> Self {
        if self.host == Host::Plain {
            return Self::plain(self.to_pasted(span));
        }
        let mut part = Self::empty(self.host);
        for piece in self.pieces_of(span) {
            part.push(&self.decoded[piece.inner.range()], piece.outer, piece.spelling);
        }
        part
    }

    /// The pieces that `span` covers, cut to it. An empty span has the piece that it ends, or else the first.
    fn pieces_of(&self, span: Span) -> impl Iterator<Item = Piece> + '_ {
        let first = self.pieces.partition_point(|piece| piece.inner.end + u32::from(span.is_empty()) <= span.start);
        let count = self.pieces[first..].partition_point(|piece| piece.inner.start < span.end).max(1);
        self.pieces[first..].iter().take(count).map(move |piece| {
            let inner = Span { start: span.start.max(piece.inner.start), end: span.end.min(piece.inner.end) };
            let shift = |offset: u32| piece.outer.start + (offset - piece.inner.start);
            let outer = match piece.spelling {
                Spelling::Coded if !inner.is_empty() => piece.outer,
                Spelling::Coded if inner.start == piece.inner.start => Span::at(piece.outer.start as usize),
                Spelling::Coded => Span::at(piece.outer.end as usize),
                _ => Span { start: shift(inner.start), end: shift(inner.end) },
            };
            Piece { inner, outer, spelling: piece.spelling }
        })
    }

    /// Where `span` is in the pasted text.
    pub fn to_pasted(&self, span: Span) -> Span {
        let end = Span::at(self.span().end as usize);
        self.pieces_of(span).map(|piece| piece.outer).reduce(Span::to).unwrap_or(end)
    }

    /// The places in the pasted text where `span` can be read as it is, for colouring.
    pub fn legible(&self, span: Span) -> impl Iterator<Item = Span> + '_ {
        self.pieces_of(span).filter(|piece| piece.spelling != Spelling::Coded).map(|piece| piece.outer)
    }

    /// The offset that is nearest to an offset into the pasted text.
    pub fn from_pasted(&self, offset: u32) -> u32 {
        let before = &self.pieces[..self.pieces.partition_point(|piece| piece.outer.start <= offset)];
        before.last().map_or(0, |piece| match piece.spelling {
            _ if offset >= piece.outer.end => piece.inner.end,
            Spelling::Coded => piece.inner.start,
            _ => piece.inner.start + (offset - piece.outer.start),
        })
    }

    /// The edits of the pasted text that make these edits of the embedded one, if it can be edited so.
    pub fn edits(&self, edits: &[TextEdit]) -> Option<Vec<TextEdit>> {
        let mut outer = Vec::new();
        for edit in edits {
            let has_marked_lines = matches!(self.host, Host::Prefixed | Host::Cleaned);
            if self.host == Host::Packed || has_marked_lines && edit.text.contains('\n') {
                return None;
            }
            let mut pieces = self.pieces_of(edit.span);
            let first = pieces.next()?;
            let text = if first.spelling == Spelling::Verbatim { edit.text.clone() } else { escape(&edit.text) };
            outer.push(TextEdit { span: first.outer, text });
            outer.extend(pieces.map(|piece| TextEdit { span: piece.outer, text: String::new() }));
        }
        Some(outer)
    }

    /// Moves problems, with their labels and fixes, to the pasted text. A fix that cannot be made there is dropped.
    pub fn relocate(&self, diagnostics: &mut Diagnostics) {
        for diagnostic in diagnostics.iter_mut() {
            diagnostic.span = self.to_pasted(diagnostic.span);
            diagnostic.labels.iter_mut().for_each(|label| label.span = self.to_pasted(label.span));
            diagnostic.fixes.retain_mut(|fix| match &mut fix.action {
                Action::Edit(edits) => self.edits(edits).map(|moved| *edits = moved).is_some(),
                _ => true,
            });
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}
