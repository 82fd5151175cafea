//! Colours, help, completion and definitions within the text.

use super::{Program, Record};
use crate::{
    analysis::{Completion, Completions, Highlight, Hover, Style},
    source::Span,
    tablegen::{
        model::{ClassId, Field, ShapeId, Symbol, Target, Value},
        operators::{OPERATORS, Op},
        sources::Site,
        syntax::scan::{self, Flaw, KEYWORDS, Lexeme, Scanner},
    },
};
use alloc::{format, string::String, vec::Vec};
use hashbrown::HashSet;

const MAX_COMPLETIONS: usize = 500;
const MAX_COMMENT_LINES: usize = 12;

impl Program {
    /// The main text's lexemes, with the regions that `#ifdef` leaves out.
    fn lexemes(&self) -> impl Iterator<Item = (Lexeme, Span)> {
        let (text, mut scanner) = (self.text(), Scanner::new(self.text(), self.dialect));
        core::iter::from_fn(move || {
            let (mut lexeme, start) = scanner.next(text);
            if lexeme == Lexeme::Mark(b'#')
                && scanner.starts_line
                && let Some((_, end)) = scan::directive(text.as_bytes(), scanner.at)
            {
                (lexeme, scanner.at) = (Lexeme::Directive, end);
            }
            (lexeme != Lexeme::End).then(|| (lexeme, Span::new(start, scanner.at)))
        })
    }

    pub(super) fn mention_at(&self, offset: u32) -> Option<(Site, Target)> {
        let mentions = &self.index.mentions[..self.index.mentions.partition_point(|(site, _)| site.start <= offset)];
        // A def's pasted name holds other names.
        mentions.iter().rev().take(4).find(|(site, _)| offset <= site.end).copied()
    }

    pub(super) fn colours(&self, visible: Span) -> Vec<Highlight> {
        let lexemes = self
            .lexemes()
            .skip_while(|(_, span)| span.end <= visible.start)
            .take_while(|(_, span)| span.start < visible.end);
        let style = |lexeme, span: Span| match lexeme {
            Lexeme::Keyword(keyword) if keyword.starts_type() => Some(Style::Type),
            Lexeme::Keyword(_) | Lexeme::Directive => Some(Style::Keyword),
            Lexeme::Decimal | Lexeme::Hex | Lexeme::Binary => Some(Style::Number),
            Lexeme::String | Lexeme::Code | Lexeme::Bad(Flaw::OpenString | Flaw::OpenCode) => Some(Style::String),
            Lexeme::Comment | Lexeme::Bad(Flaw::OpenComment) => Some(Style::Comment),
            Lexeme::Bang => Some(Style::Opcode),
            Lexeme::Label => Some(Style::Modifier),
            Lexeme::Word => match self.mention_at(span.start)?.1 {
                Target::Class(_) | Target::Declared(..) => Some(Style::Type),
                Target::Def(_) => Some(Style::Label),
                Target::Variable(..) => Some(Style::Register),
                Target::Field(_) | Target::File(_) => None,
            },
            _ => None,
        };
        lexemes.filter_map(|(lexeme, span)| Some(Highlight { span, style: style(lexeme, span)? })).collect()
    }

    pub(super) fn declaration(&self, target: Target) -> Site {
        match target {
            Target::Class(class) => self.records.class(class).site,
            Target::Def(def) => self.records.history.origin(self.records.def(def).trail),
            Target::Field(Field { site, .. }) | Target::Variable(site, _) | Target::Declared(site, _) => site,
            Target::File(file) => {
                Site { start: self.records.sources.start(file), end: self.records.sources.start(file) }
            }
        }
    }

    /// The text of a heading, whose site ends before the `>` of its parameters.
    pub(super) fn heading(&self, site: Site) -> String {
        let text = self.records.sources.excerpt(site);
        if text.matches('<').count() > text.matches('>').count() { text + ">" } else { text }
    }

    /// One line of code that says what a name stands for.
    fn title(&self, target: Target) -> String {
        let records = &self.records;
        match target {
            Target::Class(class) => self.heading(records.class(class).heading),
            Target::Declared(_, heading) => self.heading(heading),
            Target::Def(def) => {
                let parents = records
                    .parents(records.def(def).lineage)
                    .iter()
                    .map(|&class| records.symbols.text(records.class(class).name));
                let parents = parents.collect::<Vec<_>>().join(", ");
                format!("def {}{}{parents}", records.def_name(def), if parents.is_empty() { "" } else { " : " })
            }
            Target::Field(field) => format!("{} {}", records.show_type(field.ty), records.symbols.text(field.name)),
            Target::Variable(site, value) => {
                let ty = records.show_type(records.type_of(value));
                match records.values.as_variable(value) {
                    Some(name) if records.symbols.bytes(name).ends_with(b":NAME") => format!("{ty} NAME"),
                    Some(_) => format!("{ty} {}", records.sources.text(site)),
                    None => format!("{ty} {} = {}", records.sources.text(site), self.brief(value)),
                }
            }
            Target::File(file) => records.file(file).name.clone(),
        }
    }

    /// The `//` lines above a place, or else the comment after it on its line.
    fn comment(&self, site: Site) -> String {
        let (file, span) = self.records.sources.locate(site);
        let (before, after) = self.records.file(file).text.split_at(span.start as usize);
        let above =
            before.rsplit('\n').skip(1).map_while(|line| line.trim().strip_prefix("//")).take(MAX_COMMENT_LINES);
        let mut lines: Vec<_> = above.take_while(|line| !line.contains("===")).collect();
        lines.reverse();
        if lines.is_empty() {
            lines.extend(after.lines().next().and_then(|line| line.split_once(" //")).map(|(_, comment)| comment));
        }
        lines.iter().map(|line| line.trim_start_matches('/').trim()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn help(&self, offset: u32) -> Option<Hover> {
        if let Some((site, target)) = self.mention_at(offset) {
            let declaration = self.declaration(target);
            let value = self
                .focus(offset)
                .zip(if let Target::Field(field) = target { Some(field) } else { None })
                .and_then(|(focus, field)| {
                    let contents = self.contents(self.listing.rows[focus.row as usize]);
                    let is_own = !self.text()[..site.start as usize].ends_with('.');
                    let value =
                        contents.values[self.records.shapes[contents.shape].slot(field.name).filter(|_| is_own)?];
                    Some(format!("In `{}` it is `{}`.", self.records.symbols.text(contents.name), self.brief(value)))
                });
            let paragraphs =
                [Some(self.comment(declaration)), value, Some(format!("From {}.", self.place(declaration)))];
            let text = paragraphs.into_iter().flatten().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
            return Some(Hover { span: self.records.sources.in_main(site)?, title: self.title(target), text });
        }
        let (lexeme, span) =
            self.lexemes().find(|(_, span)| span.end > offset).filter(|(_, span)| span.start <= offset)?;
        let (title, text) = match lexeme {
            Lexeme::Bang => {
                Op::named(&self.text().as_bytes()[span.range()][1..]).map(|op| (op.row().signature, op.row().help))?
            }
            Lexeme::Keyword(keyword) => KEYWORDS.iter().find(|row| row.0 == keyword).map(|row| (row.1, row.2))?,
            _ => return None,
        };
        Some(Hover { span, title: title.into(), text: text.into() })
    }

    pub(super) fn candidates(&self, offset: u32) -> Option<Completions> {
        let before = self.text().get(..offset as usize)?;
        let is_prose =
            |lexeme| matches!(lexeme, Lexeme::Comment | Lexeme::String | Lexeme::Code | Lexeme::Bad(Flaw::OpenString));
        if self
            .lexemes()
            .find(|(_, span)| span.end >= offset)
            .is_some_and(|(lexeme, span)| span.start < offset && is_prose(lexeme))
        {
            return None;
        }
        let (lead, typed) = split_word(before);
        if let Some(lead) = lead.strip_suffix('!') {
            let items =
                OPERATORS.iter().map(|row| Completion { text: format!("!{}", row.name), detail: row.signature.into() });
            return Some(Completions { start: lead.len() as u32, items: items.collect() });
        }
        let own_shape = self.focus(offset).map(|focus| self.contents(self.listing.rows[focus.row as usize]).shape);
        let (mut items, mut named) = (Vec::new(), Vec::new());
        match (lead.strip_suffix('.'), split_word(lead.trim_end()).1) {
            (Some(record), _) => named.extend(self.shapes_of(record).into_iter().flat_map(|shape| self.fields(shape))),
            (_, "let") if let Some(shape) = own_shape => named.extend(self.fields(shape)),
            (_, "let") => {
                named.extend(self.records.classes.iter().rev().flat_map(|class| self.fields(class.body.shape)))
            }
            _ => {
                let keywords = KEYWORDS.iter().filter(|row| row.0.is_in(self.dialect));
                items.extend(keywords.map(|row| Completion { text: row.1.into(), detail: "keyword".into() }));
                named.extend(own_shape.into_iter().flat_map(|shape| self.fields(shape)));
                named.extend(self.variables_before(offset).chain(self.index.names.iter().copied()));
                named.extend(self.all.iter().filter_map(|&record| match record {
                    Record::Def(def) => {
                        (!self.records.def(def).is_anonymous).then(|| (self.records.def(def).name, Target::Def(def)))
                    }
                    Record::Class(class) => Some((self.records.class(class).name, Target::Class(class))),
                }));
            }
        }
        let fits = |name| {
            self.records
                .symbols
                .bytes(name)
                .get(..typed.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(typed.as_bytes()))
        };
        let (is_crowded, mut seen) = (named.len() > MAX_COMPLETIONS, HashSet::new());
        let named = named
            .into_iter()
            .filter(|&(name, _)| (!is_crowded || fits(name)) && seen.insert(name))
            .take(MAX_COMPLETIONS);
        items.extend(named.map(|(name, target)| Completion {
            text: self.records.symbols.text(name).into(),
            detail: self.title(target),
        }));
        Some(Completions { start: lead.len() as u32, items })
    }

    fn fields(&self, shape: ShapeId) -> impl Iterator<Item = (Symbol, Target)> {
        self.records.shapes[shape].fields.iter().map(|&field| (field.name, Target::Field(field)))
    }

    /// The variables that the main text declares before a place, the nearest first.
    fn variables_before(&self, offset: u32) -> impl Iterator<Item = (Symbol, Target)> {
        let declared = self.index.mentions.iter().rev().filter(move |&&(site, target)| {
            site.end < offset && matches!(target, Target::Variable(own, _) if own == site)
        });
        declared.filter_map(|&(site, target)| {
            Some((self.records.symbols.find(self.records.sources.text(site).as_bytes())?, target))
        })
    }

    /// The fields of the record that the last word of a text names. A line that is being typed has no mentions.
    fn shapes_of(&self, text: &str) -> Vec<ShapeId> {
        let (records, word) = (&self.records, split_word(text).1);
        let variable =
            self.variables_before(text.len() as u32).find(|&(name, _)| records.symbols.bytes(name) == word.as_bytes());
        let value = match variable {
            Some((_, Target::Variable(_, value))) => Some(value),
            _ => records.def_named(word).map(Value::def),
        };
        match value {
            Some(value) if let Some(def) = value.as_def() => Vec::from([records.def(def).shape]),
            _ => {
                let classes: &[ClassId] = value
                    .and_then(|value| records.types.classes(records.type_of(value)))
                    .map_or(&[], |classes| classes);
                classes.iter().map(|&class| records.class(class).body.shape).collect()
            }
        }
    }
}

/// A text without its last word, and that word.
fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.bytes().rev().take_while(|&byte| scan::is_word_byte(byte)).count())
}
