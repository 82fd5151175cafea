//! How an invocation starts and ends, where its inputs come from, and what it knows of the others.

use super::{Cell, Kind, Lowerer, Lowering, ONE, Plumbing, Slot, Step, ZERO, math, try_vector};
use crate::{
    kernel::{Address, Builtin, Type, Value, WARP_SIZE, WarpOp, Width, raster::Fragment},
    tgsi::{File, Opcode, Semantic, Stage, Vocabulary, run::program::Register},
};
use alloc::format;

impl Lowerer<'_> {
    /// Writes the start of the entry block, and makes the block for the first instruction current.
    pub(super) fn begin(&mut self) {
        let mut is_spare = None;
        if self.program.stage() != Stage::Compute {
            let [group, lanes, lane] =
                [Builtin::GroupId(0), Builtin::GroupSize(0), Builtin::LocalIndex].map(|fact| self.b.builtin(fact));
            let first = self.b.mul(group, lanes);
            self.index = self.b.add(first, lane);
            is_spare = Some(if self.plumbing == Plumbing::Arrays { self.wrap_index() } else { self.find_pixel() });
        }
        let demotes = self.program.uses(|opcode| opcode == Opcode::Demote);
        if let Some(is_spare) = is_spare.filter(|_| self.flow.last_derivative.is_some() || demotes) {
            let is_helper = *self.is_helper.insert(self.b.reg(Type::Bool));
            self.b.set(is_helper, is_spare);
        }
        let start = self.b.block();
        self.b.fall_into(start);
        if let Some(is_spare) = is_spare.filter(|_| self.flow.last_derivative.is_none()) {
            self.b.if_then(is_spare, |b| b.exit());
        }
    }

    /// Makes the invocations that only fill up the last workgroup repeat the first, and says which they are.
    fn wrap_index(&mut self) -> Value {
        let buffer = self.slot(Slot::Count);
        let count = self.b.load(Width::B32, Address::buffer(buffer, 0));
        let is_spare = self.b.ule(count, self.index);
        self.index = self.b.select(is_spare, 0, self.index);
        is_spare
    }

    fn find_pixel(&mut self) -> Value {
        let (triangles, quads) = (self.slot(Slot::Triangles), self.slot(Slot::Quads));
        let fragment = self.fragment.insert(Fragment::new(&mut self.b, triangles, quads));
        self.b.not(fragment.is_covered)
    }

    /// Stores the outputs.
    pub(super) fn finish_invocation(&mut self) -> Lowering {
        if self.program.stage() == Stage::Compute {
            return Ok(());
        }
        if let Some(is_helper) = self.is_helper {
            self.b.if_then(is_helper, |b| b.exit());
        }
        if self.plumbing != Plumbing::Pixels {
            for cell @ (register, component) in self.usage.writes.clone() {
                let (value, address) =
                    (self.read_cell(cell, Kind::Float)?, self.element(Slot::Output(register.index), 16));
                self.b.store(Width::B32, address.plus(4 * component as u32), value);
            }
        }
        if let Some(fragment) = self.fragment {
            let depth = match self.written(Semantic::Position, 2)? {
                Some(depth) => depth,
                None => fragment.depth(&mut self.b),
            };
            // A shader with no colour shows its depth, and one that leaves alpha alone is opaque.
            let unwritten = if self.program.find(File::Output, Semantic::Color, 0).is_some() { ZERO } else { depth };
            let color = try_vector(|component| {
                Ok(self.written(Semantic::Color, component)?.unwrap_or(if component == 3 { ONE } else { unwritten }))
            })?;
            let pixels = self.slot(Slot::Pixels);
            Fragment::finish(&mut self.b, pixels, self.index, color, depth);
        }
        Ok(())
    }

    fn written(&mut self, semantic: Semantic, component: usize) -> Lowering<Option<Value>> {
        let cell = self.program.find(File::Output, semantic, 0).map(|register| (register, component));
        cell.filter(|cell| self.usage.writes.contains(cell)).map(|cell| self.read_cell(cell, Kind::Float)).transpose()
    }

    /// This invocation's part of an array.
    pub(super) fn element(&mut self, slot: Slot, bytes: u32) -> Address {
        Address::buffer(self.slot(slot), self.b.mul(self.index, bytes))
    }

    pub(super) fn job_input(&mut self, (register, component): Cell) -> Value {
        let address = self.element(Slot::Input(register), 16);
        self.b.load(Width::B32, address.plus(4 * component as u32))
    }

    /// The value of an `IN` or `SV` register.
    pub(super) fn input(&mut self, cell @ (register, component): Cell) -> Lowering<Value> {
        let semantic = self.program.semantic(register).map(|(semantic, _)| semantic);
        if let Some(value) = semantic.and_then(|semantic| self.subgroup_value(semantic, component)) {
            return Ok(value);
        }
        match (self.program.stage(), self.fragment) {
            (Stage::Compute, _) => self.grid_value(register, semantic, component),
            (_, Some(fragment)) => Ok(self.rasterised(&fragment, cell)),
            _ => Ok(self.job_input(cell)),
        }
    }

    fn grid_value(&mut self, register: Register, semantic: Option<Semantic>, component: usize) -> Lowering<Value> {
        let fact = match semantic {
            Some(Semantic::ThreadId) => Builtin::LocalId,
            Some(Semantic::BlockId) => Builtin::GroupId,
            Some(Semantic::BlockSize) => Builtin::GroupSize,
            Some(Semantic::GridSize) => Builtin::GroupCount,
            Some(Semantic::WorkDim) => return Ok(3.into()),
            Some(Semantic::CsUserDataAmd) => return Ok(self.job_input((register, component))),
            Some(other) => {
                return Err(format!("`{register}` is `{}`, which a compute job does not have", other.name()));
            }
            None => return Err(format!("`{register}` is not declared as a system value of compute shaders")),
        };
        Ok(if component < 3 { self.b.builtin(fact(component as u8)) } else { ZERO })
    }

    fn subgroup_value(&mut self, semantic: Semantic, component: usize) -> Option<Value> {
        use Semantic::*;
        let for_first_lane = match semantic {
            SubgroupSize => return Some((WARP_SIZE as u32).into()),
            SubgroupInvocation => return Some(self.lane()),
            SubgroupEqMask => 1,
            SubgroupGeMask | SubgroupLtMask => !0,
            SubgroupGtMask | SubgroupLeMask => !1,
            _ => return None,
        };
        let lane = self.lane();
        let shifted = self.b.shl(for_first_lane, lane);
        let mask = if matches!(semantic, SubgroupLtMask | SubgroupLeMask) { self.b.not(shifted) } else { shifted };
        Some(if component == 0 { mask } else { ZERO })
    }

    fn lane(&mut self) -> Value {
        let index = self.b.builtin(Builtin::LocalIndex);
        self.b.and(index, WARP_SIZE as u32 - 1)
    }

    /// Votes, broadcasts and the clock. A subgroup is a warp.
    pub(super) fn subgroup(&mut self, step: Step) -> Lowering {
        match step.opcode {
            Opcode::Clock => {
                let clock = self.clock.unwrap_or_else(|| self.at_entry(|this| this.b.reg(Type::B32)));
                self.clock = Some(clock);
                let later = self.b.add(clock, 1);
                self.b.set(clock, later);
                self.write(step, [later, ZERO, ZERO, ZERO])
            }
            Opcode::ReadFirst | Opcode::ReadInvoc => {
                let lane = match step.src.get(1) {
                    Some(lane) => self.read(lane, 0, Kind::Integer)?,
                    None => self.first_lane(),
                };
                self.write_each(step, |this, place| {
                    let value = this.read(&step.src[0], place, Kind::Integer)?;
                    Ok(this.b.shuffle(value, lane, None))
                })
            }
            vote => {
                let value = self.read(&step.src[0], 0, Kind::Integer)?;
                let result = self.vote(vote, value);
                self.write(step, if vote == Opcode::Ballot { [result, ZERO, ZERO, ZERO] } else { [result; 4] })
            }
        }
    }

    fn first_lane(&mut self) -> Value {
        let active = self.b.warp(WarpOp::Ballot, true, None);
        math::lowest_bit(&mut self.b, active)
    }

    fn vote(&mut self, opcode: Opcode, value: Value) -> Value {
        // `VOTE_ALL` and `VOTE_EQ` hold if no lane stands out.
        let stands_out = match opcode {
            Opcode::VoteAll => self.b.eq(value, 0),
            Opcode::VoteEq => {
                let lane = self.first_lane();
                let first = self.b.shuffle(value, lane, None);
                self.b.ne(value, first)
            }
            _ => self.b.ne(value, 0),
        };
        let lanes = self.b.warp(WarpOp::Ballot, stands_out, None);
        let holds = match opcode {
            Opcode::Ballot => return lanes,
            Opcode::VoteAny => self.b.ne(lanes, 0),
            _ => self.b.eq(lanes, 0),
        };
        math::all_bits(&mut self.b, holds)
    }
}
