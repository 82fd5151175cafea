//! Reads and writes operands: swizzles, modifiers, masks, predicates and indirect addressing.

use super::{Cell, Kind, Lowerer, Lowering, Slot, Step, Vector, ZERO, math, try_vector};
use crate::{
    kernel::{Address, Format, Home, Space, Type, Value, Width},
    tgsi::{
        File, Index, Mask, Operand, Vocabulary,
        run::program::{Register, checked_buffer},
    },
};
use alloc::{collections::BTreeMap, format, vec::Vec};
use core::ops::RangeInclusive;

/// An offset that no memory reaches, so that an access does nothing and the sanitizer sees it.
const NOWHERE: u32 = 0xffff_ff00;

#[derive(Default)]
pub(super) struct Registers {
    homes: BTreeMap<Cell, Home>,
    /// The registers of each file that are indexed at run time, and where they start in local memory.
    indexed: Vec<(File, RangeInclusive<u32>, u32)>,
}

/// Where an operand's register is.
#[derive(Clone, Copy)]
enum Place {
    Fixed(Register),
    Computed(Address),
}

impl Lowerer<'_> {
    /// Moves to local memory every register that an indirect operand can reach.
    pub(super) fn plan_indexing(&mut self) -> Lowering {
        use File::*;
        let shader = self.program.shader();
        let operands = shader.instructions().flat_map(|(instruction, _)| shader.operands(instruction));
        let mut reaches: Vec<_> = operands
            .filter(|operand| matches!(operand.file, Input | Output | Temporary | Address | Immediate | SystemValue))
            .filter_map(|operand| {
                Some((operand.file, self.program.reach(operand.file, operand.index.indirect?.array)?))
            })
            .collect();
        reaches.sort_by_key(|(file, range)| (*file as u8, *range.start()));
        let mut merged: Vec<(File, RangeInclusive<u32>)> = Vec::new();
        for (file, range) in reaches {
            match merged.last_mut() {
                Some((last_file, last)) if *last_file == file && range.start() <= last.end() => {
                    *last = *last.start()..=*range.end().max(last.end());
                }
                _ => merged.push((file, range)),
            }
        }
        for (file, range) in merged {
            let start = self.at_entry(|this| this.b.allocate_local(16 * (range.end() - range.start() + 1), 16));
            self.registers.indexed.push((file, range.clone(), start));
            for cell in range.flat_map(|index| [0, 1, 2, 3].map(|component| (Register::new(file, index), component))) {
                self.home(cell)?;
            }
        }
        Ok(())
    }

    pub(super) fn name_variables(&mut self) {
        self.b.switch_to(self.entry);
        for (&(register, component), &home) in &self.registers.homes {
            let format = if register.file == File::Address { Format::Signed } else { Format::Bits };
            self.b.name(register.component_name(component), home, format);
        }
    }

    /// One component of a source, after its swizzle and modifiers.
    pub(super) fn read(&mut self, operand: &Operand, place: usize, kind: Kind) -> Lowering<Value> {
        let value = self.read_bits(operand, place, kind)?;
        Ok(self.modify(operand, value, kind))
    }

    /// The first `count` components of a source, then zeros.
    pub(super) fn read_first(&mut self, operand: &Operand, count: usize, kind: Kind) -> Lowering<Vector> {
        try_vector(|place| if place < count { self.read(operand, place, kind) } else { Ok(ZERO) })
    }

    /// The 64-bit value in `xy` (pair 0) or `zw` (pair 1).
    pub(super) fn read_wide(&mut self, operand: &Operand, pair: usize, kind: Kind) -> Lowering<Value> {
        let low = self.read_bits(operand, 2 * pair, Kind::Integer)?;
        let high = self.read_bits(operand, 2 * pair + 1, Kind::Integer)?;
        let value = self.b.pack(low, high);
        Ok(self.modify(operand, value, kind))
    }

    pub(super) fn modify(&mut self, operand: &Operand, mut value: Value, kind: Kind) -> Value {
        let b = &mut self.b;
        if operand.absolute {
            value = if kind == Kind::Float { b.fabs(value) } else { math::absolute(b, value) };
        }
        if operand.negate {
            value = if kind == Kind::Float { b.fneg(value) } else { math::negate(b, value) };
        }
        value
    }

    fn read_bits(&mut self, operand: &Operand, place: usize, kind: Kind) -> Lowering<Value> {
        let component = operand.swizzle.component(place);
        match self.place(operand)? {
            Place::Fixed(register) => self.read_cell((register, component), kind),
            Place::Computed(address) => {
                self.note_indexed_use(operand, component, Some(kind));
                Ok(self.b.load(Width::B32, address.plus(4 * component as u32)))
            }
        }
    }

    pub(super) fn read_cell(&mut self, cell: Cell, kind: Kind) -> Lowering<Value> {
        match cell.0.file {
            File::Immediate => return self.immediate(cell),
            File::Null => return Ok(ZERO),
            File::Input | File::SystemValue | File::Constant => _ = self.usage.reads.entry(cell).or_insert(kind),
            _ => {}
        }
        Ok(match self.home(cell)? {
            Home::Reg(reg) => reg.into(),
            Home::Local(offset) => self.b.load(Width::B32, Address::new(Space::Local, offset)),
        })
    }

    /// Writes the first destination, saturated if the instruction says so.
    pub(super) fn write(&mut self, step: Step, mut values: Vector) -> Lowering {
        if step.instruction.saturate {
            step.dst[0].mask.components().for_each(|place| values[place] = math::saturate(&mut self.b, values[place]));
        }
        self.write_bits(step, &step.dst[0], step.dst[0].mask, values)
    }

    /// Writes the first destination, working out only the components that its mask has.
    pub(super) fn write_each(
        &mut self,
        step: Step,
        mut component: impl FnMut(&mut Self, usize) -> Lowering<Value>,
    ) -> Lowering {
        let values = try_vector(|place| if step.dst[0].mask.has(place) { component(self, place) } else { Ok(ZERO) })?;
        self.write(step, values)
    }

    /// Writes the components that are in both the destination's mask and `only`.
    pub(super) fn write_bits(&mut self, step: Step, dst: &Operand, only: Mask, values: Vector) -> Lowering {
        match dst.file {
            File::Null => return Ok(()),
            File::Temporary | File::Output | File::Address | File::Predicate => {}
            file => return Err(format!("`{}` cannot write to `{}`", step.opcode.name(), file.name())),
        }
        let place = self.place(dst)?;
        let mut writes: Vec<(Result<Home, Address>, Value, Option<Value>)> = Vec::new();
        for component in Mask(dst.mask.0 & only.0).components() {
            let target = match place {
                Place::Fixed(register) => {
                    if register.file == File::Output {
                        self.usage.writes.insert((register, component));
                    }
                    Ok(self.home((register, component))?)
                }
                Place::Computed(address) => {
                    self.note_indexed_use(dst, component, None);
                    Err(address.plus(4 * component as u32))
                }
            };
            // As in `MOV TEMP[0].xy, TEMP[0].yxxx`, a value may be a variable that is about to change.
            let mut value = values[component];
            if value.reg().is_some_and(|reg| writes.iter().any(|write| write.0 == Ok(Home::Reg(reg)))) {
                value = self.b.copy(value);
            }
            writes.push((target, value, self.predicate(step, component)?));
        }
        for (target, value, condition) in writes {
            let after = condition.map(|condition| self.b.begin_if(condition));
            match target {
                Ok(home) => self.set(home, value),
                Err(address) => self.b.store(Width::B32, address, value),
            }
            after.into_iter().for_each(|after| self.b.fall_into(after));
        }
        Ok(())
    }

    fn predicate(&mut self, step: Step, place: usize) -> Lowering<Option<Value>> {
        let Some(predicate) = step.instruction.predicate else { return Ok(None) };
        let register = Register::checked(File::Predicate, predicate.index)?;
        let bits = self.read_cell((register, predicate.swizzle.component(place)), Kind::Integer)?;
        Ok(Some(if predicate.negate { self.b.eq(bits, 0) } else { self.b.ne(bits, 0) }))
    }

    /// The value in a pair of brackets.
    pub(super) fn index(&mut self, index: Index) -> Lowering<Value> {
        let offset = i32::from(index.offset);
        let Some(indirect) = index.indirect else { return Ok(offset.into()) };
        let register = Register::checked(indirect.file, indirect.index)?;
        let base = self.read_cell((register, indirect.component.into()), Kind::Integer)?;
        Ok(self.b.add(base, offset))
    }

    /// The launch's buffer for the unit that an index picks among those declared in `file`.
    pub(super) fn unit_buffer(&mut self, file: File, index: Index, is_load: bool) -> Lowering<Value> {
        let buffer_of = |this: &mut Self, unit| {
            let slot = match file {
                File::Buffer => Slot::Buffer(unit),
                File::HardwareAtomic => Slot::Counters(unit),
                _ => Slot::Constants(unit),
            };
            this.usage.loads.extend(is_load.then_some(slot));
            this.slot(slot)
        };
        if index.indirect.is_none() {
            return Ok(buffer_of(self, checked_buffer(file, index.offset.into())?).into());
        }
        let wanted = self.index(index)?;
        Ok(self.program.units(file).into_iter().fold(u32::MAX.into(), |others, unit| {
            let (is_wanted, buffer) = (self.b.eq(wanted, unit), buffer_of(self, unit));
            self.b.select(is_wanted, buffer, others)
        }))
    }

    fn place(&mut self, operand: &Operand) -> Lowering<Place> {
        let Operand { file, index, dimension, .. } = *operand;
        if file == File::Constant {
            return self.constant_place(index, dimension.unwrap_or(Index { offset: 0, indirect: None }));
        }
        if dimension.is_some() {
            return Err(format!("`{}` takes one index in this stage", file.name()));
        }
        let Some(indirect) = index.indirect else { return Ok(Place::Fixed(Register::checked(file, index.offset)?)) };
        let reach = self.program.reach(file, indirect.array);
        let Some((start, reach)) = reach.and_then(|reach| Some((self.local_offset(file, *reach.start())?, reach)))
        else {
            return Err(format!("no `{}` registers are declared that can be indexed", file.name()));
        };
        let wanted = self.index(index)?;
        let element = self.b.sub(wanted, *reach.start());
        let (is_inside, bytes) = (self.b.ule(element, reach.end() - reach.start()), self.b.shl(element, 4));
        let offset = self.b.add(bytes, start);
        Ok(Place::Computed(Address::new(Space::Local, self.b.select(is_inside, offset, NOWHERE))))
    }

    fn constant_place(&mut self, index: Index, buffer: Index) -> Lowering<Place> {
        if index.indirect.is_none() && buffer.indirect.is_none() {
            let buffer = checked_buffer(File::Constant, buffer.offset.into())?;
            return Ok(Place::Fixed(Register { buffer, ..Register::checked(File::Constant, index.offset)? }));
        }
        let (buffer, element) = (self.unit_buffer(File::Constant, buffer, true)?, self.index(index)?);
        let limited = self.b.umin(element, NOWHERE / 16);
        Ok(Place::Computed(Address::buffer(buffer, self.b.shl(limited, 4))))
    }

    /// Records an indirect read, or with no `kind` a write, as one of every input or output that it can reach.
    fn note_indexed_use(&mut self, operand: &Operand, component: usize, kind: Option<Kind>) {
        let (File::Input | File::Output, Some(indirect)) = (operand.file, operand.index.indirect) else { return };
        for index in self.program.reach(operand.file, indirect.array).into_iter().flatten() {
            let cell = (Register::new(operand.file, index), component);
            match kind {
                Some(kind) if operand.file == File::Input => _ = self.usage.reads.entry(cell).or_insert(kind),
                Some(_) => {}
                None => _ = self.usage.writes.insert(cell),
            }
        }
    }

    fn local_offset(&self, file: File, index: u32) -> Option<u32> {
        let indexed = &self.registers.indexed;
        let found = indexed.partition_point(|(other, range, _)| (*other as u8, *range.end()) < (file as u8, index));
        let (_, range, start) =
            indexed.get(found).filter(|(other, range, _)| *other == file && range.contains(&index))?;
        Some(start + 16 * (index - range.start()))
    }

    fn home(&mut self, cell @ (register, component): Cell) -> Lowering<Home> {
        if let Some(&home) = self.registers.homes.get(&cell) {
            return Ok(home);
        }
        self.at_entry(|this| {
            let home = match this.local_offset(register.file, register.index) {
                Some(offset) => Home::Local(offset + 4 * component as u32),
                None => Home::Reg(this.b.reg(Type::B32)),
            };
            if let Some(value) = this.first_value(cell)? {
                this.set(home, value);
            }
            this.registers.homes.insert(cell, home);
            Ok(home)
        })
    }

    fn first_value(&mut self, cell @ (register, component): Cell) -> Lowering<Option<Value>> {
        Ok(Some(match register.file {
            File::Temporary | File::Address | File::Predicate => return Ok(None),
            File::Output => ZERO,
            File::Immediate => self.immediate(cell)?,
            File::Input | File::SystemValue => self.input(cell)?,
            File::Constant => {
                let buffer = self.slot(Slot::Constants(register.buffer));
                self.b.load(Width::B32, Address::buffer(buffer, 16 * register.index + 4 * component as u32))
            }
            _ => return Err(format!("`{register}` is a resource, and has no value to compute with")),
        }))
    }

    fn immediate(&self, (register, component): Cell) -> Lowering<Value> {
        let words = self.program.immediate(register.index).ok_or_else(|| format!("there is no `{register}`"))?;
        Ok(words[component].into())
    }

    fn set(&mut self, home: Home, value: Value) {
        match home {
            Home::Reg(reg) => self.b.set(reg, value),
            Home::Local(offset) => self.b.store(Width::B32, Address::new(Space::Local, offset), value),
        }
    }
}
