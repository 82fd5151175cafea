//! What the operators on strings compute.

use super::{
    Evaluator, Outcome,
    fold::{Call, Context, Folded},
};
use crate::tablegen::{
    limits::{Limit, MAX_STRING_BYTES},
    model::{DefId, Kind, Symbol, Type, Value},
    operators::Op,
    output::{Out, put_int},
    regex::Regex,
};
use alloc::{format, vec::Vec};
use core::cmp::Ordering;
use memchr::memmem;

/// Byte order, but for runs of digits, of which the longer is the greater.
fn compare_with_numbers(left: &[u8], right: &[u8]) -> Ordering {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let run_start = same - left[..same].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    match (digits(&left[run_start..]), digits(&right[run_start..])) {
        (0, _) | (_, 0) => left.cmp(right),
        (left_digits, right_digits) => left_digits.cmp(&right_digits).then_with(|| left.cmp(right)),
    }
}

impl Evaluator {
    fn spend_on_string(&mut self, len: usize) -> Outcome {
        Limit::StringBytes.require(len <= MAX_STRING_BYTES)?;
        self.spend(len / 8)
    }

    fn new_string(&mut self, text: &[u8], is_code: bool) -> Folded {
        self.spend_on_string(text.len())?;
        Ok(Some(Value::text(self.records.symbols.intern(text), is_code)))
    }

    pub(super) fn decimal(&mut self, number: i64) -> Value {
        Value::string(self.records.symbols.intern(itoa::Buffer::new().format(number).as_bytes()))
    }

    /// Joins the values from `start` on in [`Evaluator::parts`], grouped from the right, and takes them off.
    /// The strings at the end are joined at once, so that the long tails between are never made.
    pub(super) fn join_parts(&mut self, start: usize) -> Outcome<Value> {
        let known = self.parts[start..].iter().rev().map_while(|part| part.as_text());
        let (count, len) = known.fold((0, 0usize), |(count, len), text| {
            (count + 1, len.saturating_add(self.records.symbols.bytes(text).len()))
        });
        let rest = self.parts.len() - count.max(1);
        let mut right = self.parts[rest];
        if count > 1 {
            self.spend_on_string(len)?;
            let texts = &self.parts[rest..];
            let joined = self.records.symbols.join(texts.iter().filter_map(|text| text.as_text()));
            right = Value::text(joined, texts.iter().any(|text| text.is_code()));
        }
        for place in (start..rest).rev() {
            right = self.records.node(Kind::Call(Op::StrConcat), Type::STRING, 0, &[self.parts[place], right])?;
        }
        self.parts.truncate(start);
        Ok(right)
    }

    pub(super) fn join_strings(&mut self, operands: &[Value]) -> Outcome<Value> {
        self.parts.extend_from_slice(operands);
        self.join_parts(self.parts.len() - operands.len())
    }

    #[inline(never)]
    pub(super) fn fold_text(&mut self, call: Call, operands: &[Value], context: Context) -> Folded {
        let text = |index: usize| operands.get(index).and_then(|operand| operand.as_text());
        let int = |index: usize| operands.get(index).and_then(|&operand| self.records.values.as_int(operand));
        let bytes = |symbol| self.records.symbols.bytes(symbol);
        match (call.op, text(0), text(1)) {
            (Op::ToLower, Some(text), _) => self.new_string(&bytes(text).to_ascii_lowercase(), false),
            (Op::ToUpper, Some(text), _) => self.new_string(&bytes(text).to_ascii_uppercase(), false),
            (Op::Repr, ..) => self.represent(operands[0]),
            (Op::Interleave, _, Some(separator)) => self.interleave(operands[0], separator),
            (Op::Subst, Some(old), Some(new)) if let Some(text) = text(2) => self.replace(text, old, new),
            (Op::Subst, ..) => self.replace_whole(operands, call.ty),
            (Op::Substr, Some(text), _) if let (Some(start), Some(len)) = (int(1), int(2)) => {
                let start = self.position(Op::Substr, text, start)?;
                if len < 0 {
                    return Err(self.fail(format!("`!substr` cannot take the negative length {len}")));
                }
                let rest = &self.records.symbols.bytes(text)[start..];
                let part = rest[..len.min(rest.len() as i64) as usize].to_vec();
                self.new_string(&part, operands[0].is_code())
            }
            (Op::Find, Some(text), Some(part)) if let Some(start) = int(2) => {
                let start = self.position(Op::Find, text, start)?;
                let (rest, part) = (&self.records.symbols.bytes(text)[start..], self.records.symbols.bytes(part));
                let found = memmem::find(rest, part).map_or(-1, |at| (start + at) as i64);
                Ok(Some(self.records.values.int(found)))
            }
            (Op::Match, Some(text), Some(pattern)) => Ok(Some(Value::bit(self.matches(text, pattern)?))),
            // Within a record, the answer waits until the record is complete.
            (Op::Instances, Some(pattern), _) if context.is_last || !context.in_record => {
                self.instances_of(call.asked, pattern)
            }
            _ => Ok(None),
        }
    }

    fn position(&mut self, op: Op, text: Symbol, start: i64) -> Outcome<usize> {
        let len = self.records.symbols.bytes(text).len();
        usize::try_from(start).ok().filter(|&start| start <= len).ok_or_else(|| {
            self.fail(format!("`!{}` cannot start at {start} in a string of {len} bytes", op.row().name))
        })
    }

    fn represent(&mut self, value: Value) -> Folded {
        if !self.records.values.is_concrete(value) {
            return Ok(None);
        }
        let text = Out::gather(MAX_STRING_BYTES, |out| match value.as_def() {
            Some(def) => self.records.put_def(out, self.records.def(def)),
            None => self.records.put_value(out, value),
        });
        self.spend(text.len() / 2)?;
        self.new_string(&text, false)
    }

    fn interleave(&mut self, list: Value, separator: Symbol) -> Folded {
        let Some(elements) = self.records.values.as_list(list) else { return Ok(None) };
        let of_strings = self.records.type_of(list) == Type::STRING_LIST;
        let (mut joined, mut is_code) = (Vec::new(), false);
        for (index, &element) in elements.iter().enumerate() {
            // The first element alone does not make the result code.
            if index > 0 {
                joined.extend_from_slice(self.records.symbols.bytes(separator));
                is_code |= element.is_code();
            }
            match (of_strings, element.as_text(), self.records.values.as_number(element)) {
                (true, Some(text), _) => joined.extend_from_slice(self.records.symbols.bytes(text)),
                (false, _, Some(number)) => put_int(&mut joined, number),
                _ => return Ok(None),
            }
            Limit::StringBytes.require(joined.len() <= MAX_STRING_BYTES)?;
        }
        self.spend(elements.len())?;
        self.new_string(&joined, is_code)
    }

    fn replace(&mut self, text: Symbol, old: Symbol, new: Symbol) -> Folded {
        let [whole, old, new] = [text, old, new].map(|symbol| self.records.symbols.bytes(symbol));
        if old.is_empty() {
            return Err(self.fail("`!subst` cannot replace the empty string"));
        }
        let (mut replaced, mut copied) = (Vec::new(), 0);
        while let Some(found) = memmem::find(&whole[copied..], old) {
            replaced.extend_from_slice(&whole[copied..][..found]);
            replaced.extend_from_slice(new);
            copied += found + old.len();
            Limit::StringBytes.require(replaced.len() <= MAX_STRING_BYTES)?;
        }
        if copied == 0 {
            return Ok(Some(Value::string(text)));
        }
        replaced.extend_from_slice(&whole[copied..]);
        self.new_string(&replaced, false)
    }

    /// `!subst` on three defs, or on three variables.
    fn replace_whole(&mut self, operands: &[Value], ty: Type) -> Folded {
        if operands.iter().all(|operand| operand.as_def().is_some()) {
            return Ok(Some(operands[if operands[0] == operands[2] { 1 } else { 2 }]));
        }
        match [0, 1, 2].map(|index| self.records.values.as_variable(operands[index])) {
            [Some(old), Some(new), Some(name)] => {
                Ok(Some(self.records.variable(if name == old { new } else { name }, ty)?))
            }
            _ => Ok(None),
        }
    }

    fn regex(&mut self, pattern: Symbol) -> Outcome<Regex> {
        if let Some((_, regex)) = self.last_regex.take_if(|(known, _)| *known == pattern) {
            return Ok(regex);
        }
        let regex = Regex::new(self.records.symbols.bytes(pattern)).map_err(|refusal| {
            self.fail(format!("`{}` is no regular expression: {refusal}", self.records.show(Value::string(pattern))))
        })?;
        self.spend(regex.len() * 64).map(|()| regex)
    }

    fn matches(&mut self, text: Symbol, pattern: Symbol) -> Outcome<bool> {
        let mut regex = self.regex(pattern)?;
        let (found, steps) = regex.search(self.records.symbols.bytes(text), self.steps_left());
        self.last_regex = Some((pattern, regex));
        self.spend(steps as usize).map(|()| found)
    }

    fn instances_of(&mut self, ty: Type, pattern: Symbol) -> Folded {
        self.last_regex = Some((pattern, self.regex(pattern)?));
        let (seen, mut members) = self.members.remove(&ty).unwrap_or_default();
        let records = &self.records;
        members.extend(records.listed[seen..].iter().filter(|&&def| records.is_a(records.def(def).ty, ty)));
        self.spend(records.listed.len() - seen)?;
        let mut found = Vec::new();
        for &def in &members {
            found.extend(self.matches(self.records.def(def).name, pattern)?.then_some(def));
        }
        self.members.insert(ty, (self.records.listed.len(), members));
        let name = |&def: &DefId| self.records.symbols.bytes(self.records.def(def).name);
        found.sort_unstable_by(|left, right| compare_with_numbers(name(left), name(right)));
        self.spend(found.len() * 8)?;
        Ok(Some(self.records.list(ty, &found.into_iter().map(Value::def).collect::<Vec<_>>())?))
    }
}
