//! `DCL` and `PROPERTY`.

use super::{Fault, Outcome, Parser, Role, Slot, advice, operand::mask_of};
use crate::{
    bits::Field,
    source::{Diagnostic, Span},
    tgsi::{
        tokens::layout::{
            Layout,
            declaration::{ARRAY_ID, FIRST, LAST, NAME_INDEX},
        },
        *,
    },
};
use alloc::format;

const WRAP: &str = "CYLWRAP_";

/// What may follow a declared register, in the order that it must have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Attribute {
    Array,
    Local,
    Semantic,
    Resource,
    Stream,
    Interpolation,
    Location,
    Wrap,
    Invariant,
}

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Outcome {
        let it = self.declared_register()?;
        if self.byte == b',' { self.with_attributes(it) } else { self.add(Statement::Declaration(it)) }
    }

    /// Kept apart so that a bare declaration goes straight into the list, with no copy on the stack.
    #[inline(never)]
    fn with_attributes(&mut self, mut it: Declaration) -> Outcome {
        let mut last: Option<(Attribute, Span)> = None;
        while self.byte == b',' {
            if self.at > self.end && matches!(last, Some((Attribute::Array, _))) {
                self.warn(self.end - 1, "refuses white space between `ARRAY(…)` and its comma");
            }
            self.advance(1);
            let start = self.at;
            let Some(attribute) = self.classify(&it, last.map(|(attribute, _)| attribute)) else {
                return Err(self.bad_attribute(&it));
            };
            if let Some((before, span)) = last.filter(|&(before, _)| before >= attribute) {
                let problem = if before == attribute { "cannot go with" } else { "must come before" };
                let message = format!("{} {problem} {}", self.quote(self.next_span()), self.quote(span));
                return Err(self.fail(Diagnostic::error(self.next_span(), message)));
            }
            self.attribute(attribute, &mut it)?;
            if let Some(behaviour) = self.mishandling(attribute, &it, last.map(|(attribute, _)| attribute)) {
                self.warn(start, behaviour);
            }
            last = Some((attribute, Span::new(start, self.end)));
        }
        self.add(Statement::Declaration(it))
    }

    #[inline]
    fn declared_register(&mut self) -> Outcome<Declaration> {
        let start = self.at;
        self.slot = Slot::Operand(0);
        let file = self.file()?;
        let first_start = self.at;
        let mut range = self.range()?;
        let mut dimension = None;
        if self.byte == b'[' {
            self.mark_dimension(first_start);
            if !self.shader.stage.has_vertex_index(file) {
                let (first, last) = self.known_range(range, first_start)?;
                if first != last {
                    let message = "only the first number of this range goes into the tokens";
                    self.diagnostics.push(Diagnostic::warning(Span::new(first_start, self.end), message));
                }
                dimension = Some(first);
            } else if range.is_none() && self.vertices == 0 {
                self.warn(first_start, "refuses `[]` before `PROPERTY GS_INPUT_PRIMITIVE`");
            }
            range = self.range()?;
        }
        let (first, last) = self.known_range(range, first_start)?;
        let mask = self.mask()?;
        self.mark(Role::Operand, start);
        self.slot = Slot::Statement;
        Ok(Declaration { dimension, mask, ..Declaration::new(file, first, last) })
    }

    /// `[a]` or `[a..b]`, or nothing for `[]`.
    #[inline]
    fn range(&mut self) -> Outcome<Option<(u16, u16)>> {
        if let Some(index) = self.plain_brackets() {
            return Ok(Some((index as u16, index as u16)));
        }
        let start = self.at;
        self.expect(b'[')?;
        if self.eat(b']') {
            return Ok(None);
        }
        let first = self.unsigned(FIRST, Role::Index)? as u16;
        let mut last = first;
        if self.byte == b'.' && self.byte_at(self.at + 1) == b'.' {
            self.advance(2);
            last = self.unsigned(LAST, Role::Last)? as u16;
        } else if matches!(self.byte, b'-' | b':') {
            return Err(self.fail(advice::write_instead(self.expectation("`..` or `]`"), "..")));
        }
        self.expect(b']')?;
        self.mark(Role::Brackets, start);
        if first > last {
            let error = Diagnostic::error(Span::new(start, self.end), "this range runs backwards");
            return Err(self.fail(advice::write_instead(error, &format!("[{last}..{first}]"))));
        }
        Ok(Some((first, last)))
    }

    fn known_range(&mut self, range: Option<(u16, u16)>, start: usize) -> Outcome<(u16, u16)> {
        range.or(self.vertices.checked_sub(1).map(|last| (0, last))).ok_or_else(|| {
            let message = "`[]` stands for the vertices of a geometry or tessellation shader; expected an index";
            self.fail(Diagnostic::error(Span::new(start, self.end), message))
        })
    }

    /// Which attribute the next word starts.
    fn classify(&self, it: &Declaration, last: Option<Attribute>) -> Option<Attribute> {
        let word = self.word();
        let is_plain = it.resource == Resource::None;
        let semantic = Semantic::from_word(word).filter(|_| is_plain);
        // The first `COLOR` is a semantic, and the second a mode.
        Some(if semantic.is_some() && (semantic != Some(Semantic::Color) || last < Some(Attribute::Semantic)) {
            Attribute::Semantic
        } else if word.is("ARRAY") {
            Attribute::Array
        } else if is_plain && word.is("LOCAL") {
            Attribute::Local
        } else if Interpolation::from_word(word).is_some() {
            Attribute::Interpolation
        } else if Location::from_word(word).is_some() {
            Attribute::Location
        } else if word.is("INVARIANT") {
            Attribute::Invariant
        } else if word.is("STREAM") && it.semantic.is_some() {
            Attribute::Stream
        } else if Word::new(word.bytes.get(..WRAP.len()).unwrap_or_default()).is(WRAP) {
            Attribute::Wrap
        } else if !is_plain && last < Some(Attribute::Resource) {
            Attribute::Resource
        } else {
            return None;
        })
    }

    #[cold]
    fn bad_attribute(&mut self, it: &Declaration) -> Fault {
        match it.resource {
            Resource::None if it.semantic.is_none() => {
                self.bad_name("semantic", &[Semantic::ENTRIES, Interpolation::ENTRIES], &["LOCAL", "ARRAY"])
            }
            Resource::None => {
                self.bad_name("attribute", &[Interpolation::ENTRIES, Location::ENTRIES], &["INVARIANT", "STREAM"])
            }
            Resource::Image { .. } => self.bad_name("format or access", &[], &["WR", "RAW", "PIPE_FORMAT_…"]),
            _ => self.expected("the end of the declaration"),
        }
    }

    fn attribute(&mut self, attribute: Attribute, it: &mut Declaration) -> Outcome {
        const FLAT: Interpolate =
            Interpolate { mode: Interpolation::Constant, location: Location::Center, wrap: Mask(0) };
        let word = self.word();
        match attribute {
            Attribute::Array => {
                self.take(word, Role::Array).expect(b'(')?;
                self.eat(b'+');
                it.array = Some(self.unsigned(ARRAY_ID, Role::ArrayId)? as u16);
                self.expect(b')')?;
            }
            Attribute::Local => (it.local, _) = (true, self.take(word, Role::Local)),
            Attribute::Semantic => {
                let (name, mut index) = (self.name(Role::Semantic)?, 0);
                if self.eat(b'[') {
                    index = self.unsigned(NAME_INDEX, Role::SemanticIndex)? as u16;
                    self.expect(b']')?;
                }
                it.semantic = Some(SemanticUse { name, index, streams: [0; 4] });
            }
            Attribute::Resource => self.resource(&mut it.resource)?,
            Attribute::Stream => {
                let streams = self.streams()?;
                it.semantic = it.semantic.map(|semantic| SemanticUse { streams, ..semantic });
            }
            Attribute::Interpolation => it.interpolate.get_or_insert(FLAT).mode = self.name(Role::Interpolation)?,
            Attribute::Location => it.interpolate.get_or_insert(FLAT).location = self.name(Role::Location)?,
            Attribute::Wrap => {
                self.require(|layout| layout.wrap, "`CYLWRAP_`")?;
                let wrap = mask_of(&word.bytes[WRAP.len()..]).filter(|mask| mask.0 != 0);
                let wrap = wrap.ok_or_else(|| self.expected("`CYLWRAP_` with some of the letters `XYZW`"))?;
                self.take(word, Role::Wrap);
                it.interpolate.get_or_insert(FLAT).wrap = wrap;
            }
            Attribute::Invariant => (it.invariant, _) = (true, self.take(word, Role::Invariant)),
        }
        Ok(())
    }

    /// Fails at the next word if the dialect's tokens lack the field for it.
    fn require(&mut self, field: fn(&Layout) -> Field, what: &str) -> Outcome {
        let has = |dialect| field(Layout::of(dialect)).width > 0;
        if has(self.shader.dialect) { Ok(()) } else { Err(self.fail(self.foreign(self.next_span(), what, &has))) }
    }

    fn streams(&mut self) -> Outcome<[u8; 4]> {
        self.require(|layout| layout.streams[0], "`STREAM`")?;
        self.take(self.word(), Role::Streams);
        let mut streams = [0; 4];
        for (at, stream) in streams.iter_mut().enumerate() {
            self.expect(if at == 0 { b'(' } else { b',' })?;
            *stream = self.unsigned(self.layout.streams[at], Role::Stream(at as u8))? as u8;
        }
        self.expect(b')').map(|()| streams)
    }

    fn resource(&mut self, resource: &mut Resource) -> Outcome {
        match resource {
            Resource::None => {}
            Resource::Image { target, format, writable, raw } => {
                *target = self.name(Role::Target)?;
                while self.eat_comma_before(|next| next.is_at_format() || next.word().is("WR") || next.word().is("RAW"))
                {
                    match self.word() {
                        word if word.is("WR") => (*writable, _) = (true, self.take(word, Role::Writable)),
                        word if word.is("RAW") => (*raw, _) = (true, self.take(word, Role::Raw)),
                        _ => *format = self.format()?,
                    }
                }
            }
            Resource::View { target, types } => {
                *target = self.name(Role::Target)?;
                if !self.eat(b',') {
                    return Err(self.expected("`,` and a return type, such as `FLOAT`"));
                }
                *types = self.return_types()?;
            }
            Resource::Buffer { atomic } if self.word().is("ATOMIC") => {
                (*atomic, _) = (true, self.take(self.word(), Role::Atomic))
            }
            Resource::Buffer { .. } => return Err(self.bad_name("attribute of a buffer", &[], &["ATOMIC"])),
            Resource::Memory(kind) => *kind = self.name(Role::MemoryType)?,
        }
        Ok(())
    }

    /// Four return types. Where fewer are written, the first stands for all.
    fn return_types(&mut self) -> Outcome<[ReturnType; 4]> {
        let start = self.at;
        let (mut types, mut count) = ([self.name(Role::ReturnType(0))?; 4], 1);
        while count < 4 && self.eat_comma_before(|next| ReturnType::from_word(next.word()).is_some()) {
            types[count] = self.name(Role::ReturnType(count as u8))?;
            count += 1;
        }
        if count < 4 && types != [types[0]; 4] {
            self.warn(start, "gives all four components the first return type");
            types = [types[0]; 4];
        }
        Ok(types)
    }

    fn eat_comma_before(&mut self, wanted: fn(&Self) -> bool) -> bool {
        let before = (self.at, self.byte, self.end);
        let found = self.eat(b',') && wanted(self);
        if !found {
            (self.at, self.byte, self.end) = before;
        }
        found
    }

    /// What the dialect's own parser does wrong with the attribute that was just read.
    fn mishandling(&self, attribute: Attribute, it: &Declaration, last: Option<Attribute>) -> Option<&'static str> {
        let (dialect, stage) = (self.shader.dialect, self.shader.stage);
        let is_old = dialect == Dialect::Mesa11;
        let skips_semantic = it.resource == Resource::None && last < Some(Attribute::Semantic);
        Some(match (attribute, it.resource) {
            (Attribute::Array, _) => return None,
            _ if stage == Stage::Vertex && it.file == File::Input => "refuses this on a vertex shader's input",
            (Attribute::Local | Attribute::Semantic, _) => return None,
            _ if dialect == Dialect::Mesa && skips_semantic => "crashes on this where no semantic comes before it",
            (_, Resource::View { .. }) if last == Some(Attribute::Resource) => "refuses this after a return type",
            (Attribute::Resource, Resource::View { types, .. }) if types != [types[0]; 4] => {
                "gives all four components the first return type"
            }
            (Attribute::Resource, Resource::Buffer { .. }) if is_old => "drops `ATOMIC`",
            (Attribute::Resource, Resource::Memory(_)) | (Attribute::Invariant, _) if is_old => "refuses this word",
            (Attribute::Stream, _) if stage != Stage::Geometry || it.file != File::Output => {
                "reads `STREAM` only on a geometry shader's output"
            }
            (Attribute::Location, _) if last != Some(Attribute::Interpolation) => {
                if is_old {
                    "refuses a location with no mode before it"
                } else {
                    "drops a location with no mode before it"
                }
            }
            (Attribute::Wrap, _) => "refuses `CYLWRAP_`",
            _ => return None,
        })
    }

    /// A property. One that virglrenderer does not know is skipped, as it is there.
    pub(super) fn property(&mut self) -> Outcome {
        let dialect = self.shader.dialect;
        let is_known = || PropertyName::from_word(self.word()).is_some_and(|name| name.number(dialect).is_some());
        if dialect == Dialect::Virgl && !is_known() && self.byte.is_ascii_alphabetic() && !self.is_on_new_line() {
            self.skip_property();
            return Ok(());
        }
        let name: PropertyName = self.name(Role::Property)?;
        let (word, start, values) = (self.word(), self.at, name.values());
        let named = |number| values.iter().find(|value| value.number(dialect) == Some(number));
        let value = if let Some(value) =
            values.iter().find(|value| word.is(value.name) && value.number(dialect).is_some())
        {
            self.take(word, Role::Value(0));
            value.number(dialect).unwrap_or_default()
        } else if values.is_empty() || self.byte.is_ascii_digit() {
            let value = self.last_unsigned(Field { name: "Data", lsb: 0, width: 32 }, Role::Value(0))?;
            if !values.is_empty() {
                let warning =
                    self.caveat(Span::new(start, self.end), "refuses a number here, though dumps may have one");
                self.diagnostics
                    .push(named(value).into_iter().fold(warning, |it, value| advice::write_instead(it, value.name)));
            }
            value
        } else {
            return Err(self.bad_name("value", &[values], &[]));
        };
        if name == PropertyName::GsInputPrimitive && self.shader.stage == Stage::Geometry {
            self.vertices = Primitive::from_number(value, dialect).map_or(0, Primitive::vertices);
        }
        self.add(Statement::Property(Property { name, value }))
    }

    #[cold]
    fn skip_property(&mut self) {
        let span = self.next_span();
        let behaviour = format!("knows no property {} and skips the line, so it makes no tokens", self.quote(span));
        let known = PropertyName::ALL.iter().filter(|name| name.number(Dialect::Virgl).is_some());
        let meant = match PropertyName::from_word(self.word()) {
            Some(PropertyName::LegacyMathRules) => Some(PropertyName::MulZeroWins.name()),
            _ if self.may_guess() => crate::source::closest(&self.text[span.range()], known.map(|name| name.name())),
            _ => None,
        };
        self.diagnostics.push(meant.into_iter().fold(self.caveat(span, &behaviour), advice::write_instead));
        self.take_bytes(self.line_end(usize::MAX) - self.at, Role::Comment);
    }
}
