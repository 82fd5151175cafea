//! Declarations, and the reads and writes of registers.

use super::{Checker, Place, Role, Slot};
use crate::{
    source::{Severity, Span},
    tgsi::*,
};
use alloc::{format, string::String, vec::Vec};

/// A file, and the first index of a two-dimensional one.
type Bank = (File, u16);

/// Declared registers.
#[derive(Clone, Copy)]
struct Range {
    bank: Bank,
    first: u16,
    last: u16,
    mask: Mask,
    span: Span,
}

struct Registers<'a, 'c> {
    checker: &'c mut Checker<'a>,
    /// In order, and without overlaps.
    ranges: Vec<Range>,
    /// For each array number, one bit for each file that has it.
    arrays: Vec<u16>,
    immediates: usize,
    /// The last declaration before any instruction, or the header.
    last_declaration: Span,
    /// The undeclared registers that have been reported, in order.
    reported: Vec<(Bank, i16)>,
    written: Written,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let shader = checker.shader;
    let (ranges, arrays, reported, written) = Default::default();
    let (immediates, last_declaration) = (shader.immediates().count(), shader.header.unwrap_or_default());
    let mut registers = Registers { checker, ranges, arrays, immediates, last_declaration, reported, written };
    let first_instruction = shader.instructions().next().map(|(_, span)| span);
    let mut declarations: Vec<_> = shader.declarations().collect();
    for &(_, span) in &declarations {
        if first_instruction.is_some_and(|first| first < span) {
            let message = "declarations belong before the first instruction".into();
            registers.checker.report(Severity::Warning, Place::operand(span, 0), message);
        } else {
            registers.last_declaration = span;
        }
    }
    crate::order::sort_by_key(&mut declarations, |(it, _)| {
        (it.file as u32, u32::from(it.dimension.unwrap_or(0)) << 16 | u32::from(it.first))
    });
    declarations.into_iter().for_each(|(declaration, span)| registers.declare(declaration, span));
    let knows_declarations = !shader.gaps.iter().any(|gap| gap.may_declare);
    let (mut loops, mut knows_writes) = (0usize, shader.gaps.is_empty());
    let mut rest = shader.statements.iter();
    for &span in &shader.spans {
        let Some(Statement::Instruction(it)) = rest.next() else { continue };
        match it.opcode {
            // What a later line of a loop writes, an earlier one may read.
            Opcode::Bgnloop if loops == 0 => registers.written.add_loop(shader, rest.as_slice()),
            Opcode::Cal | Opcode::Callnz | Opcode::Bgnsub => knows_writes = false,
            _ => {}
        }
        loops = (loops + usize::from(it.opcode == Opcode::Bgnloop))
            .saturating_sub(usize::from(it.opcode == Opcode::Endloop));
        registers.instruction(it, span, knows_declarations, knows_writes);
    }
}

fn is_read_only(file: File) -> bool {
    use File::*;
    matches!(file, Constant | Input | Immediate | SystemValue | Sampler | SamplerView | ConstantBuffer)
}

fn name_of((file, dimension): Bank, index: i32) -> String {
    if dimension == 0 { format!("{file}[{index}]") } else { format!("{file}[{dimension}][{index}]") }
}

impl Registers<'_, '_> {
    /// Declarations come in the order of their registers, so only the last range can overlap.
    fn declare(&mut self, it: &Declaration, span: Span) {
        if let Some(array) = it.array.map(usize::from) {
            self.arrays.resize(self.arrays.len().max(array + 1), 0);
            self.arrays[array] |= 1 << it.file as u8;
        }
        let mut new =
            Range { bank: (it.file, it.dimension.unwrap_or(0)), first: it.first, last: it.last, mask: it.mask, span };
        if let Some(old) = self.ranges.pop_if(|old| old.bank == new.bank && old.last >= new.first) {
            // Varyings may share a register, each with components of its own.
            let is_varying = matches!(it.file, File::Input | File::Output);
            if !is_varying || old.mask.0 & new.mask.0 != 0 {
                // Mesa sends virglrenderer repeated varyings, which it skips.
                let is_skipped = is_varying && self.checker.shader.dialect == Dialect::Virgl;
                let severity = if is_skipped { Severity::Warning } else { Severity::Error };
                let message = format!("`{}` is declared twice", name_of(new.bank, new.first.into()));
                let error = self.checker.problem(severity, Place::operand(span.max(old.span), 0), message);
                self.checker.diagnostics.push(error.with_label(span.min(old.span), "first declared here"));
            }
            // Merged ranges keep only the components that all their registers have.
            let is_same = (old.first, old.last) == (new.first, new.last);
            let mask = Mask(if is_same { old.mask.0 | new.mask.0 } else { old.mask.0 & new.mask.0 });
            new = Range { first: old.first, mask, ..if old.last >= new.last { old } else { new } };
        }
        self.ranges.push(new);
    }

    fn at_or_below(&self, bank: Bank, index: u16) -> Option<&Range> {
        self.ranges[..self.ranges.partition_point(|range| (range.bank, range.first) <= (bank, index))].last()
    }

    fn instruction(&mut self, it: &Instruction, span: Span, knows_declarations: bool, knows_writes: bool) {
        let shader = self.checker.shader;
        let (shape, destinations) = (it.opcode.shape(), shader.destinations(it));
        let places = match (shape.components, destinations) {
            (Components::Each, [destination]) => destination.mask,
            _ => Mask::ALL,
        };
        let read = |this: &mut Self, file, index, components, place| {
            let is_declared = !knows_declarations || this.require((file, 0), index, place);
            if is_declared && knows_writes {
                this.read(file, index, components, Components::Each, place);
            }
        };
        if let Some(predicate) = it.predicate {
            read(self, File::Predicate, predicate.index, Mask(0), Place(span, Slot::Predicate, Role::Operand));
        }
        for (number, operand) in shader.operands(it).iter().enumerate() {
            let place = Place::operand(span, number);
            let slots = [Slot::Operand(number as u8), Slot::Dimension(number as u8)];
            for (index, slot) in [Some(operand.index), operand.dimension].into_iter().zip(slots) {
                if let Some(by) = index.and_then(|index| index.indirect) {
                    read(self, by.file, by.index, Mask(1 << by.component), Place(span, slot, Role::Indirect));
                }
            }
            let is_declared = !knows_declarations || self.require_operand(operand, place);
            if number < destinations.len() {
                if is_read_only(operand.file) {
                    self.checker.report(Severity::Error, place, format!("`{}` registers are read-only", operand.file));
                }
            } else if is_declared && knows_writes && operand.index.indirect.is_none() {
                let components = places.components().fold(0, |mask, at| mask | 1 << operand.swizzle.component(at));
                self.read(operand.file, operand.index.offset, Mask(components), shape.components, place);
            }
        }
        destinations.iter().for_each(|destination| self.written.add(destination));
    }

    fn require_operand(&mut self, operand: &Operand, place: Place) -> bool {
        let file = operand.file;
        let dimension = operand.dimension.filter(|_| !self.checker.shader.stage.has_vertex_index(file));
        let is_fixed = operand.index.indirect.is_none() && dimension.is_none_or(|it| it.indirect.is_none());
        if is_fixed {
            return self.require((file, dimension.map_or(0, |it| it.offset as u16)), operand.index.offset, place);
        }
        let array = operand.index.indirect.map(|indirect| indirect.array).filter(|&array| array != 0);
        let message = if let Some(array) =
            array.filter(|&array| self.arrays.get(usize::from(array)).is_none_or(|files| files >> file as u8 & 1 == 0))
        {
            format!("no `{file}` registers are declared as `ARRAY({array})`")
        } else if file != File::Immediate
            && self.at_or_below((file, u16::MAX), u16::MAX).is_none_or(|range| range.bank.0 != file)
        {
            format!("no `{file}` register is declared")
        } else {
            return true;
        };
        self.checker.report(Severity::Error, place, message);
        false
    }

    /// Whether a register is declared. Each one that is not is reported once.
    fn require(&mut self, bank: Bank, index: i16, place: Place) -> bool {
        let is_declared = u16::try_from(index).is_ok_and(|index| match bank.0 {
            File::Null => true,
            File::Immediate => usize::from(index) < self.immediates,
            _ => self.at_or_below(bank, index).is_some_and(|range| range.bank == bank && index <= range.last),
        });
        if !is_declared && let Err(at) = self.reported.binary_search(&(bank, index)) {
            if !self.checker.diagnostics.is_full() {
                self.reported.insert(at, (bank, index));
            }
            let name = name_of(bank, index.into());
            // Mesa itself leaves out the declaration of shared memory.
            let severity = if bank.0 == File::Memory { Severity::Warning } else { Severity::Error };
            let mut error = self.checker.problem(severity, place, format!("`{name}` is not declared"));
            // The others need more than their names.
            if matches!(bank.0, File::Temporary | File::Address | File::Constant | File::Sampler | File::Predicate)
                && index >= 0
            {
                error = self.checker.with_line(error, self.last_declaration, &format!("DCL {name}"));
            }
            self.checker.diagnostics.push(error);
        }
        is_declared
    }

    /// Where it is not known which of `components` an opcode reads, one written component is enough.
    fn read(&mut self, file: File, index: i16, components: Mask, flow: Components, place: Place) {
        let Some(written) = self.written.of(file, index) else { return };
        let missing = Mask(components.0 & !*written);
        if missing.0 != 0 && (flow == Components::Each || missing == components) {
            *written |= missing.0;
            let letters: String = missing.components().map(|at| ['x', 'y', 'z', 'w'][at]).collect();
            let message = format!("`{file}[{index}].{letters}` is read before anything writes it");
            self.checker.report(Severity::Warning, place, message);
        }
    }
}

/// The components of temporaries and address registers that some instruction has written.
#[derive(Default)]
struct Written {
    masks: [Vec<u8>; 2],
    /// An indirect write may reach any register of an array, so those from its base up count as written.
    lowest_indirect: [Option<i16>; 2],
}

impl Written {
    fn column(file: File) -> Option<usize> {
        [File::Temporary, File::Address].iter().position(|&tracked| tracked == file)
    }

    fn of(&mut self, file: File, index: i16) -> Option<&mut u8> {
        let column =
            Self::column(file).filter(|&column| self.lowest_indirect[column].is_none_or(|base| index < base))?;
        let (masks, index) = (&mut self.masks[column], usize::try_from(index).ok()?);
        if masks.len() <= index {
            masks.resize(index + 1, 0);
        }
        masks.get_mut(index)
    }

    fn add(&mut self, destination: &Operand) {
        let Index { offset, indirect } = destination.index;
        if let (Some(column), Some(_)) = (Self::column(destination.file), indirect) {
            self.lowest_indirect[column] = Some(self.lowest_indirect[column].map_or(offset, |base| base.min(offset)));
        } else if let Some(written) = self.of(destination.file, offset) {
            *written |= destination.mask.0;
        }
    }

    /// Adds the writes of the loop whose body `statements` start with.
    fn add_loop(&mut self, shader: &Shader, statements: &[Statement]) {
        let mut depth = 1;
        for statement in statements {
            let Statement::Instruction(it) = statement else { continue };
            depth += i32::from(it.opcode == Opcode::Bgnloop) - i32::from(it.opcode == Opcode::Endloop);
            if depth == 0 {
                return;
            }
            shader.destinations(it).iter().for_each(|destination| self.add(destination));
        }
    }
}
