//! Shuffles, votes and the other instructions that a warp runs together.

use super::{
    Lowering,
    atomic::combining_op,
    bits::trailing_zeros,
    float::canonical_nan,
    instruction::{Instr, Lowered},
    word::Word,
};
use crate::{
    kernel::{Op, WarpOp},
    ptx::Type,
};

impl<'a> Lowering<'a> {
    /// The mask that is the last operand of a `.sync` instruction.
    fn members(&mut self, i: &mut Instr) -> Lowered<Option<Word<'a>>> {
        i.take("sync").then(|| self.source(i, i.operands.len().max(1) - 1, Type::B32)).transpose()
    }

    pub(super) fn shfl(&mut self, i: &mut Instr) -> Lowered {
        let (ty, members, lane) = (i.ty()?, self.members(i)?, self.code.lane());
        let [value, b, c] = self.sources(i, Type::B32)?;
        let (b, segment_mask) = (b & 31, (c >> 8) & 31);
        let first = lane & segment_mask;
        let bound = first | (c & 31 & !segment_mask);
        let mode = i.take_one_of(&["up", "down", "bfly", "idx"]);
        let source = match mode {
            Some("up") => lane - b,
            Some("down") => lane + b,
            Some("bfly") => lane ^ b,
            _ => first | (b & !segment_mask),
        };
        let is_in_range =
            if mode == Some("up") { bound.binary(Op::SLe, source) } else { source.binary(Op::SLe, bound) };
        self.result_pair(i, ty, value.shuffle(is_in_range.select(source, lane), members), is_in_range)
    }

    pub(super) fn warp_collective(&mut self, i: &mut Instr) -> Lowered {
        let (code, members) = (self.code, self.members(i)?);
        let ballot = |predicate: Word<'a>| predicate.warp(WarpOp::Ballot, members);
        let taking_part = || ballot(code.word(true));
        if i.opcode == "elect" {
            let leader = trailing_zeros(taking_part());
            return self.result_pair(i, Type::B32, leader, code.lane().eq(leader));
        }
        let ty = i.ty()?;
        let value = match (i.opcode, i.take_one_of(&["all", "any", "uni", "ballot"])) {
            ("activemask", _) => taking_part(),
            ("vote", mode) => {
                let predicate = self.source(i, 1, Type::Pred)?;
                match mode {
                    Some("all") => ballot(!predicate).eq(0),
                    Some("any") => ballot(predicate).ne(0),
                    Some("uni") => ballot(predicate).eq(0) | ballot(!predicate).eq(0),
                    _ => ballot(predicate),
                }
            }
            ("match", mode) => {
                let a = self.source(i, 1, ty)?;
                let matching = |index| a.part(index, 32, false).warp(WarpOp::Match, members);
                let peers = if ty.bits() == 64 { matching(0) & matching(1) } else { matching(0) };
                if mode == Some("any") {
                    return self.result(i, Type::B32, peers);
                }
                let all_match = peers.eq(taking_part());
                return self.result_pair(i, Type::B32, all_match.select(peers, 0), all_match);
            }
            _ => {
                let (Some(op), a) = (combining_op(i, ty), self.source(i, 1, ty)?) else { return i.unsupported() };
                let reduced = (if i.take("abs") { a.unary(Op::FAbs) } else { a }).warp(WarpOp::Reduce(op), members);
                if i.take("NaN") { ballot(a.is_nan()).eq(0).select(reduced, canonical_nan(a)) } else { reduced }
            }
        };
        self.result(i, ty, value)
    }
}
