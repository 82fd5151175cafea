//! What only fragment shaders have: derivatives, kills and interpolation.

use super::{Cell, Kind, Lowerer, Lowering, ONE, Plumbing, Slot, Step, ZERO, math};
use crate::{
    kernel::{
        Value, Width,
        raster::Fragment,
        texture::{Axis, derivative},
    },
    tgsi::{File, Opcode, Operand, PropertyName, Semantic, Stage, Vocabulary, run::program::Register},
};
use alloc::format;

impl Lowerer<'_> {
    /// Whether an opcode can look at the other invocations of the quad.
    pub(super) fn needs_quad(&self, opcode: Opcode) -> bool {
        use Opcode::*;
        self.program.stage() == Stage::Fragment
            && match opcode {
                Ddx | Ddy | DdxFine | DdyFine => true,
                Tex | Txp | Txb | Tex2 | Txb2 | Lodq | Sample | SampleB | SampleC | Lod => true,
                InterpOffset => self.plumbing == Plumbing::Arrays,
                _ => false,
            }
    }

    pub(super) fn fragment_instruction(&mut self, step: Step) -> Lowering {
        use Opcode::*;
        match step.opcode {
            Kill | Demote => self.kill(step.opcode == Demote),
            KillIf => {
                let components = self.read_first(&step.src[0], 4, Kind::Float)?;
                let below = components.map(|component| self.b.flt(component, 0f32));
                let any = below[1..].iter().fold(below[0], |any, &this| self.b.or(any, this));
                let after = self.b.begin_if(any);
                self.kill(false);
                self.b.fall_into(after);
            }
            ReadHelper => {
                let bits = math::all_bits(&mut self.b, self.is_helper.map_or(false.into(), Value::from));
                self.write(step, [bits; 4])?;
            }
            // With one sample in a pixel, it is at the centre.
            InterpCentroid | InterpSample => {
                self.write_each(step, |this, place| this.read(&step.src[0], place, Kind::Float))?;
            }
            InterpOffset => self.interpolate_at_offset(step)?,
            Fbfetch => {
                let (source, register) = (&step.src[0], direct(step, File::Output)?);
                self.write_each(step, |this, place| {
                    let cell = (register, source.swizzle.component(place));
                    let color = if this.fragment.is_some() { ZERO } else { this.job_input(cell) };
                    Ok(this.modify(source, color, Kind::Float))
                })?;
            }
            opcode => {
                self.usage.takes_derivatives = true;
                let axis = if matches!(opcode, Ddx | DdxFine) { Axis::X } else { Axis::Y };
                self.write_each(step, |this, place| {
                    let value = this.read(&step.src[0], place, Kind::Float)?;
                    Ok(derivative(&mut this.b, value, axis, matches!(opcode, DdxFine | DdyFine)))
                })?;
            }
        }
        Ok(())
    }

    /// Discards the fragment. It runs on as a helper for as long as its quad may need it.
    fn kill(&mut self, runs_on: bool) {
        if self.plumbing == Plumbing::Arrays {
            self.unless_helper(|this| {
                let flag = this.element(Slot::Killed, 4);
                this.b.store(Width::B32, flag, 1);
            });
        }
        match self.is_helper.filter(|_| runs_on || self.flow.derivative_may_follow()) {
            Some(is_helper) => self.b.set(is_helper, true),
            None => self.b.exit(),
        }
    }

    /// Adds code with effects that a helper invocation must not have.
    pub(super) fn unless_helper(&mut self, effects: impl FnOnce(&mut Self)) {
        let after = self.is_helper.map(|is_helper| {
            let is_real = self.b.not(is_helper);
            self.b.begin_if(is_real)
        });
        effects(self);
        after.into_iter().for_each(|after| self.b.fall_into(after));
    }

    fn interpolate_at_offset(&mut self, step: Step) -> Lowering {
        let (source, [x, y, ..]) = (&step.src[0], self.read_first(&step.src[1], 2, Kind::Float)?);
        let Some(fragment) = self.fragment else {
            // A job has the inputs only at the centres, so they are taken to be linear within a quad.
            self.usage.takes_derivatives = true;
            return self.write_each(step, |this, place| {
                let centre = this.read(source, place, Kind::Float)?;
                Ok([(Axis::X, x), (Axis::Y, y)].into_iter().fold(centre, |sum, (axis, distance)| {
                    let slope = derivative(&mut this.b, centre, axis, true);
                    let change = this.b.fmul(slope, distance);
                    this.b.fadd(sum, change)
                }))
            });
        };
        let (moved, wanted) = (fragment.moved(&mut self.b, [x, y]), self.index(source.index)?);
        let reach = match source.index.indirect.filter(|_| source.file == File::Input) {
            Some(indirect) => self.program.reach(File::Input, indirect.array),
            None => Some(direct(step, File::Input)?.index).map(|index| index..=index),
        };
        self.write_each(step, |this, place| {
            let value = reach.clone().into_iter().flatten().fold(ZERO, |others, index| {
                let value =
                    this.rasterised(&moved, (Register::new(File::Input, index), source.swizzle.component(place)));
                let is_wanted = this.b.eq(wanted, index);
                this.b.select(is_wanted, value, others)
            });
            Ok(this.modify(source, value, Kind::Float))
        })
    }

    /// The value that the rasteriser gives an `IN` or `SV` register.
    pub(super) fn rasterised(&mut self, fragment: &Fragment, cell @ (register, component): Cell) -> Value {
        use Semantic::*;
        let (b, is_input) = (&mut self.b, register.file == File::Input);
        match (self.program.semantic(register).map(|(semantic, _)| semantic), component) {
            (Some(Position), 0 | 1) => self.window_position(fragment, component),
            (Some(Position), 2) => fragment.depth(b),
            (Some(Position), _) => fragment.inverse_w(b),
            (Some(Face), 0) => {
                let is_front = fragment.is_front(b);
                if is_input { b.select(is_front, 1f32, -1f32) } else { math::all_bits(b, is_front) }
            }
            (Some(Face), 3) if is_input => ONE,
            (Some(Face), 3) | (Some(SampleMask), 0) => 1.into(),
            (Some(PrimitiveId), 0) => fragment.primitive(b),
            (Some(SamplePosition), 0 | 1) => 0.5f32.into(),
            (Some(HelperInvocation), 0) => b.select(fragment.is_covered, 0, u32::MAX),
            (Some(Face | PrimitiveId), _) => ZERO,
            _ if !is_input => ZERO,
            _ => {
                let index = self.varyings.iter().position(|&known| known == cell).unwrap_or_else(|| {
                    self.varyings.push(cell);
                    self.varyings.len() - 1
                });
                fragment.varying(b, index as u32, self.program.interpolation(register))
            }
        }
    }

    fn window_position(&mut self, fragment: &Fragment, axis: usize) -> Value {
        let is_set = |name| self.program.shader().property(name) == Some(1);
        let mut position = fragment.centre[axis];
        if axis == 1 && is_set(PropertyName::FsCoordOrigin) {
            let height = fragment.height(&mut self.b);
            position = self.b.fsub(height, position);
        }
        if is_set(PropertyName::FsCoordPixelCenter) { self.b.fsub(position, 0.5f32) } else { position }
    }
}

/// The first source, which must be a register of `file` with a constant index.
fn direct(step: Step, file: File) -> Lowering<Register> {
    match step.src[0] {
        Operand { file: found, index, .. } if found == file && index.indirect.is_none() => {
            Register::checked(file, index.offset)
        }
        _ => Err(format!("`{}` needs a plain `{}` register as its first source", step.opcode.name(), file.name())),
    }
}
