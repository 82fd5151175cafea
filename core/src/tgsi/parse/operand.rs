//! Registers, with their indices, masks and swizzles.

use super::{Fault, Outcome, Parser, Role, advice::write_instead};
use crate::{
    source::{Action, Diagnostic, Span},
    tgsi::{Dialect, File, Index, Indirect, Mask, Operand, Swizzle, Vocabulary, tokens::layout::indirect},
};
use alloc::{format, string::String};

/// The component that a letter names, from 0 for `x`.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn component(letter: u8) -> Option<u8> {
    let from_w = (letter | 0x20).wrapping_sub(b'w');
    (from_w < 4).then_some(from_w.wrapping_sub(1) & 3)
}

/// The mask that letters spell, each once and in order.
#[inline]
pub(super) fn mask_of(letters: &[u8]) -> Option<Mask> {
    let add = |mask: u8, &letter| component(letter).map(|at| 1 << at).filter(|&bit| bit > mask).map(|bit| mask | bit);
    letters.iter().try_fold(0, add).map(Mask)
}

impl Parser<'_> {
    #[inline]
    pub(super) fn destination(&mut self) -> Outcome<Operand> {
        if self.byte == b'-' || self.byte == b'|' {
            return Err(self.signed_destination());
        }
        let mut operand = self.register()?;
        operand.mask = self.mask()?;
        Ok(operand)
    }

    #[cold]
    fn signed_destination(&mut self) -> Fault {
        let span = self.next_span();
        let error = Diagnostic::error(span, format!("only a source can have {}", self.quote(span)));
        self.fail(if self.byte == b'-' { error.with_fix("remove it", Action::replace(span, "")) } else { error })
    }

    #[inline]
    pub(super) fn source(&mut self) -> Outcome<Operand> {
        let negate = self.sign(b'-', Role::Negate);
        let absolute = self.sign(b'|', Role::Absolute);
        let mut operand = self.register()?;
        (operand.negate, operand.absolute) = (negate, absolute);
        if self.byte == b'.' {
            operand.swizzle = Swizzle(self.swizzle(4, Role::Swizzle)?);
        }
        if absolute {
            self.expect(b'|')?;
        }
        Ok(operand)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn sign(&mut self, byte: u8, role: Role) -> bool {
        let found = self.byte == byte;
        if found {
            self.take_bytes(1, role);
        }
        found
    }

    pub(super) fn texel_offset(&mut self) -> Outcome<Operand> {
        let start = self.at;
        let mut operand = self.register()?;
        if operand.index.indirect.is_some() || operand.dimension.is_some() {
            let error = Diagnostic::error(Span::new(start, self.end), "a texel offset has just one constant index");
            return Err(self.fail(error.with_note("its token has no room for more; `MOV` it to a temporary first")));
        }
        operand.swizzle = Swizzle::of_offset(if self.byte == b'.' { self.swizzle(3, Role::Swizzle)? } else { 0 });
        Ok(operand)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn register(&mut self) -> Outcome<Operand> {
        let file = self.file()?;
        let start = self.at;
        let mut operand = Operand::new(file, self.brackets()?);
        if self.byte == b'[' {
            self.mark_dimension(start);
            operand.dimension = Some(operand.index);
            operand.index = self.brackets()?;
        }
        Ok(operand)
    }

    /// Most words of a shader are one of a few files, which every dialect has and which need no look-up.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn file(&mut self) -> Outcome<File> {
        let start = self.at;
        let (file, len) = match self.text.as_bytes()[start..].first_chunk() {
            Some([b'T', b'E', b'M', b'P', b'[', _]) => (File::Temporary, 4),
            Some([b'I', b'M', b'M', b'[', ..]) => (File::Immediate, 3),
            Some([b'I', b'N', b'[', ..]) => (File::Input, 2),
            Some([b'O', b'U', b'T', b'[', ..]) => (File::Output, 3),
            Some(b"CONST[") => (File::Constant, 5),
            _ => return self.any_file(),
        };
        (self.at, self.end, self.byte) = (start + len, start + len, b'[');
        self.mark(Role::File, start);
        Ok(file)
    }

    #[inline(never)]
    fn any_file(&mut self) -> Outcome<File> {
        self.name(Role::File)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn brackets(&mut self) -> Outcome<Index> {
        match self.plain_brackets() {
            Some(offset) => Ok(Index { offset, indirect: None }),
            None => self.any_brackets(),
        }
    }

    /// The usual `[12]`, in one step.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn plain_brackets(&mut self) -> Option<i16> {
        if self.byte == b'['
            && let Some((value, len)) = self.digits_at(self.at + 1)
            && let Ok(offset) = i16::try_from(value)
            && self.byte_at(self.at + len + 1) == b']'
            && self.byte_at(self.at + len + 2) != b'('
            && self.marks.is_none()
        {
            self.advance(len + 2);
            return Some(offset);
        }
        None
    }

    fn any_brackets(&mut self) -> Outcome<Index> {
        let start = self.at;
        self.expect(b'[')?;
        let mut index = if self.byte.is_ascii_alphabetic() && File::from_word(self.word()).is_some() {
            let indirect = Some(self.indirect()?);
            let offset = if matches!(self.byte, b'+' | b'-') { self.index(Role::Index)? } else { 0 };
            Index { offset, indirect }
        } else {
            Index { offset: self.plain_index(Role::Index, self.shader.dialect == Dialect::Virgl)?, indirect: None }
        };
        self.expect(b']')?;
        if self.byte == b'(' && self.at == self.end {
            let start = self.at;
            self.advance(1);
            let array = self.unsigned(indirect::ARRAY_ID, Role::ArrayId)? as u16;
            self.expect(b')')?;
            match &mut index.indirect {
                Some(indirect) => indirect.array = array,
                None => {
                    let message = "only an indirect index names its array, so this is left out of the tokens";
                    self.diagnostics.push(Diagnostic::warning(Span::new(start, self.end), message));
                }
            }
        }
        self.mark(Role::Brackets, start);
        Ok(index)
    }

    fn index(&mut self, role: Role) -> Outcome<i16> {
        Ok(self.integer(i16::MIN.into()..=i16::MAX.into(), role)? as i16)
    }

    /// An index that stands alone in its brackets. Dumps print negative ones, which few parsers read.
    pub(super) fn plain_index(&mut self, role: Role, reads_sign: bool) -> Outcome<i16> {
        let (start, has_sign) = (self.at, !self.byte.is_ascii_digit());
        let index = self.index(role)?;
        if has_sign && !reads_sign {
            self.warn(start, "refuses a sign on this index");
        }
        Ok(index)
    }

    fn indirect(&mut self) -> Outcome<Indirect> {
        let start = self.at;
        let file = self.name(Role::IndirectFile)?;
        if file == File::Null {
            self.warn(start, "drops an index in the file `NULL`");
        }
        self.expect(b'[')?;
        let index = self.plain_index(Role::IndirectIndex, false)?;
        self.expect(b']')?;
        let component = if self.byte == b'.' { self.swizzle(1, Role::IndirectComponent)? } else { 0 };
        self.mark(Role::Indirect, start);
        Ok(Indirect { file, index, component, array: 0 })
    }

    /// A dot and `places` letters, as two bits each.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn swizzle(&mut self, places: usize, role: Role) -> Outcome<u8> {
        self.advance(1);
        let word = self.word();
        let (mut bits, mut valid) = (0, word.bytes.len() == places);
        for place in 0..places {
            let found = component((word.key >> (8 * place)) as u8);
            valid &= found.is_some();
            bits |= found.unwrap_or(0) << (2 * place);
        }
        if !valid {
            return Err(self.bad_swizzle(places));
        }
        self.take(word, role);
        Ok(bits)
    }

    #[cold]
    fn bad_swizzle(&mut self, places: usize) -> Fault {
        let what = ["one", "two", "three", "four"][places - 1];
        let error = self.expectation(&format!("{what} of the letters `x`, `y`, `z` and `w`"));
        let letters = self.lookalike_letters();
        let meant =
            letters.and_then(|it| Some(it.chars().chain([it.chars().last()?; 3]).take(places).collect::<String>()));
        self.fail(meant.into_iter().fold(error, |error, meant| write_instead(error, &meant)))
    }

    /// The next word in lower-case `xyzw`, if it is made of those letters or of `rgba`.
    fn lookalike_letters(&self) -> Option<String> {
        let letter = |byte: &u8| {
            b"xyzwrgba".iter().position(|it| it.eq_ignore_ascii_case(byte)).map(|at| ['x', 'y', 'z', 'w'][at % 4])
        };
        self.word().bytes.iter().map(letter).collect::<Option<String>>().filter(|_| !self.is_on_new_line())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn mask(&mut self) -> Outcome<Mask> {
        if !self.eat(b'.') {
            return Ok(Mask::ALL);
        }
        let word = self.word();
        match mask_of(word.bytes) {
            Some(mask) if mask.0 != 0 => {
                self.take(word, Role::Mask);
                Ok(mask)
            }
            _ => self.odd_mask(),
        }
    }

    #[cold]
    fn odd_mask(&mut self) -> Outcome<Mask> {
        // Dumps print a bare dot for a mask without components.
        if self.byte == b',' || self.is_after_line_end() {
            self.mark(Role::Mask, self.end - 1);
            self.warn(self.end - 1, "refuses an empty mask");
            return Ok(Mask(0));
        }
        let error = self.expectation("some of the letters `x`, `y`, `z` and `w`, in that order");
        let meant =
            self.lookalike_letters().map(|it| "xyzw".chars().filter(|&letter| it.contains(letter)).collect::<String>());
        Err(self.fail(
            meant.into_iter().filter(|it| !it.is_empty()).fold(error, |error, meant| write_instead(error, &meant)),
        ))
    }
}
