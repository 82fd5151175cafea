//! Colours for the text on screen.

use super::{module::View, names};
use crate::{
    analysis::{Highlight, Style},
    ptx::{
        Type, isa,
        lexer::{Kind, Lexer, Token},
        syntax::Name,
    },
    source::Span,
};
use alloc::vec::Vec;

/// The tokens that overlap a span.
pub(super) fn tokens(view: &View, span: Span) -> impl Iterator<Item = Token> {
    // A statement's start is never within a comment, so it is a safe place to start.
    let module = &view.checked.module;
    let instructions = &module.instructions[..module.instructions.partition_point(|one| one.span.start <= span.start)];
    let statements = &module.statements[..module.statements.partition_point(|one| one.span.start <= span.start)];
    let start = instructions.last().map(|one| one.span.start).max(statements.last().map(|one| one.span.start));
    let lexer = Lexer::within(view.text(), Span::new(start.unwrap_or(0) as usize, view.text().len()));
    lexer.skip_while(move |token| token.span.end <= span.start).take_while(move |token| token.span.start < span.end)
}

pub(super) fn within(view: &View, visible: Span) -> Vec<Highlight> {
    let mut previous: Option<Highlight> = None;
    let style = |token: Token| {
        let (span, word) = (token.span, view.slice(token.span));
        let is_attached =
            previous.is_some_and(|previous| previous.span.end == span.start && previous.style != Style::Keyword);
        let style = match token.kind {
            Kind::Comment => Style::Comment,
            Kind::Number => Style::Number,
            Kind::String => Style::String,
            Kind::Dotted if Type::named(&word[1..]).is_some() => Style::Type,
            Kind::Dotted if is_attached => Style::Modifier,
            Kind::Dotted => Style::Keyword,
            Kind::Name => name_style(view, span),
            Kind::Mark => return None,
        };
        Some(*previous.insert(Highlight { span, style }))
    };
    tokens(view, visible).filter_map(style).collect()
}

fn name_style(view: &View, span: Span) -> Style {
    let instruction = view.instruction_at(span.start).map(|index| &view.checked.module.instructions[index]);
    match names::at(view, span.start) {
        _ if instruction.is_some_and(|instruction| instruction.mnemonic_span.start == span.start) => Style::Opcode,
        Some((_, Name::Label(_) | Name::Function(_))) => Style::Label,
        Some(_) => Style::Register,
        None if view.slice(span).starts_with('%') => Style::Register,
        None if isa::name_of(view.slice(span)).is_some() => Style::Opcode,
        None => Style::Modifier,
    }
}
