//! `cvt`.

use super::{
    Lowering,
    float::Clamp,
    formats::{Narrowing, before_narrowing, elements, flush, is_float, narrow, widen},
    instruction::{Instr, Lowered, is_signed},
    operands::container,
    word::Word,
};
use crate::{
    kernel::{self as ir, Op, Rounding},
    ptx::Type,
};
use alloc::vec::Vec;

const TO_WHOLE: [(&str, Rounding); 4] =
    [("rni", Rounding::Nearest), ("rzi", Rounding::Zero), ("rmi", Rounding::Down), ("rpi", Rounding::Up)];

/// An `.f32` or `.f64` that is already whole, or is to be cut off, as an integer.
fn to_integer(x: Word, to: Type) -> Word {
    let signed = is_signed(to);
    let whole = x.convert(if signed { Op::FToS } else { Op::FToU }, container(to), Rounding::Nearest);
    let value = if to.bits() < 32 { whole.saturate(signed, to.bits(), signed) } else { whole };
    if x.bits() == 64 || to.bits() == 64 { x.is_nan().select(value.like(1 << (to.bits() - 1)), value) } else { value }
}

/// Applies a conversion that gives an `.f64` if `to` is that, and else an `.f32` that is fit to be narrowed to `to`.
fn to_float(x: Word, op: Op, to: Type, rounding: Rounding) -> Word {
    match to {
        Type::F32 | Type::F64 => x.convert(op, container(to), rounding),
        _ => before_narrowing(rounding, |rounding| x.convert(op, ir::Type::B32, rounding)),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn cvt(&mut self, i: &mut Instr) -> Lowered {
        if i.take("pack") {
            return self.cvt_pack(i);
        }
        let (to, from) = (i.ty()?, i.ty()?);
        if ![to, from].into_iter().all(|ty| ty.is_integer() || (is_float(ty) && elements(ty).1 <= 2)) {
            return i.unsupported();
        }
        if to.is_integer() && from.is_integer() {
            let mut value = self.source(i, 1, from)?.resize(from.bits().max(to.bits()), is_signed(from));
            if i.take("sat") {
                value = value.saturate(is_signed(from), to.bits(), is_signed(to));
            }
            return self.result(i, to, value);
        }

        let ((to_element, count, to_bits), (from_element, from_count, from_bits)) = (elements(to), elements(from));
        let ftz = self.flushes(i, if to == Type::F32 { to } else { from });
        let to_whole = i.choice(&TO_WHOLE);
        let how = Narrowing {
            rounding: i.rounding(),
            ties_away: i.take("rna"),
            stays_finite: i.take("satfinite"),
            random: None,
        };
        let (clamp, only_positive_zero) = (Clamp::take(i), i.take("pzo"));
        let last = i.operands.len().max(1) - 1;
        let random = (count == 2 && i.take("rs")).then(|| self.source(i, last, Type::B32)).transpose()?;
        let scales = i.take("scaled::n2::ue8m0").then(|| self.source(i, last, Type::B16)).transpose()?;
        let scale = i.take("scaled::n1::ue8m0").then(|| self.source(i, last, Type::B8)).transpose()?;
        let convert = |index, x: Word<'a>| {
            let how = Narrowing { random: random.map(|bits| bits.part(index, 16, false)), ..how };
            let mut x = widen(flush(x, from_element, scale.is_some() || (ftz && from == Type::F32)), from_element);
            if let Some(scale) = scale.or(scales.map(|scales| scales.part(index, 8, false))) {
                let op = if to_bits < from_bits { Op::FDiv } else { Op::FMul };
                x = x.rounded(op, how.rounding, &[widen(scale, Type::Ue8m0)]);
            }
            if let Some(rounding) = to_whole.filter(|&rounding| rounding != Rounding::Zero || !to.is_integer()) {
                x = x.rounded(Op::Round, rounding, &[]);
            }
            if to.is_integer() {
                return to_integer(x, to);
            } else if from.is_integer() {
                x = to_float(x, if is_signed(from) { Op::SToF } else { Op::UToF }, to_element, how.rounding);
            } else if (from == Type::F64) != (to == Type::F64) {
                x = to_float(x, Op::FToF, to_element, how.rounding);
            }
            x = flush(narrow(clamp.apply(x), to_element, how), to, ftz && to == Type::F32);
            if only_positive_zero { (widen(x, to_element) << 1).eq(0).select(0, x) } else { x }
        };
        let mut results = Vec::new();
        for index in 0..count {
            results.push(convert(
                index,
                if from_count == count {
                    self.source(i, 1, from)?.part(index, from_bits, is_signed(from))
                } else {
                    // Of separate sources, the first goes highest.
                    self.source(i, (count - index) as usize, from)?
                },
            ));
        }
        self.result(i, to, Word::join(&results, to_bits))
    }

    fn cvt_pack(&mut self, i: &mut Instr) -> Lowered {
        let to = i.ty()?;
        i.ignore(&["sat", "s32", "b32"]);
        if to.bits() > 16 {
            return i.unsupported();
        }
        let [a, b] = self.sources(i, Type::S32)?.map(|x| x.saturate(true, to.bits(), is_signed(to)));
        let mut packed = Word::join(&[b, a], to.bits());
        if to.bits() < 16 {
            packed = packed | (self.source(i, 3, Type::B32)? << (2 * to.bits()));
        }
        self.result(i, Type::B32, packed)
    }
}
