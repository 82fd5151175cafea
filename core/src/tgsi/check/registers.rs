//! Declarations, and the reads and writes of registers.

use super::{Checker, Place, Role, Slot};
use crate::{
    source::{Severity, Span},
    tgsi::*,
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};

/// A file, and the first index of a two-dimensional one.
type Bank = (File, u16);

/// Declared registers, from the index in their key up to `last`.
#[derive(Clone, Copy)]
struct Range {
    last: u16,
    mask: Mask,
    span: Span,
}

struct Registers<'a, 'c> {
    checker: &'c mut Checker<'a>,
    /// Ranges that do not overlap.
    ranges: BTreeMap<(Bank, u16), Range>,
    arrays: BTreeSet<(File, u16)>,
    immediates: usize,
    /// The last declaration before any instruction, or the header.
    last_declaration: Span,
    /// The undeclared registers that have been reported.
    reported: BTreeSet<(Bank, i16)>,
    written: Written,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let shader = checker.shader;
    let (ranges, arrays, reported, written) = Default::default();
    let (immediates, last_declaration) = (shader.immediates().count(), shader.header.unwrap_or_default());
    let mut registers = Registers { checker, ranges, arrays, immediates, last_declaration, reported, written };
    let first_instruction = shader.instructions().next().map(|(_, span)| span);
    for (declaration, span) in shader.declarations() {
        registers.declare(declaration, span, first_instruction.is_some_and(|first| first < span));
    }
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
    fn declare(&mut self, it: &Declaration, span: Span, is_late: bool) {
        let (bank, place) = ((it.file, it.dimension.unwrap_or(0)), Place::operand(span, 0));
        if is_late {
            self.checker.report(Severity::Warning, place, "declarations belong before the first instruction".into());
        } else {
            self.last_declaration = span;
        }
        self.arrays.extend(it.array.map(|array| (it.file, array)));
        let (mut first, mut merged, mut is_reported) = (it.first, Range { last: it.last, mask: it.mask, span }, false);
        while let Some((start, old)) = self.at_or_below(bank, it.last).filter(|(_, old)| old.last >= it.first) {
            // Varyings may share a register, each with components of its own.
            let is_varying = matches!(it.file, File::Input | File::Output);
            let is_packed = is_varying && old.mask.0 & it.mask.0 == 0;
            if !is_packed && !is_reported {
                let message = format!("`{}` is declared twice", name_of(bank, start.max(it.first).into()));
                // Mesa sends virglrenderer repeated varyings, which it skips.
                let is_skipped = is_varying && self.checker.shader.dialect == Dialect::Virgl;
                let error =
                    self.checker.problem(if is_skipped { Severity::Warning } else { Severity::Error }, place, message);
                self.checker.diagnostics.push(error.with_label(old.span, "first declared here"));
                is_reported = true;
            }
            self.ranges.remove(&(bank, start));
            (first, merged.last) = (first.min(start), merged.last.max(old.last));
            // Merged ranges keep only the components that all their registers have.
            let is_same = (start, old.last) == (it.first, it.last);
            merged.mask.0 = if is_same { merged.mask.0 | old.mask.0 } else { merged.mask.0 & old.mask.0 };
        }
        self.ranges.insert((bank, first), merged);
    }

    fn at_or_below(&self, bank: Bank, index: u16) -> Option<(u16, Range)> {
        let (&(found, first), &range) = self.ranges.range(..=(bank, index)).next_back()?;
        (found == bank).then_some((first, range))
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
        let message = if let Some(array) = array.filter(|&array| !self.arrays.contains(&(file, array))) {
            format!("no `{file}` registers are declared as `ARRAY({array})`")
        } else if file != File::Immediate
            && self.ranges.range(((file, 0), 0)..=((file, u16::MAX), u16::MAX)).next().is_none()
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
            _ => self.at_or_below(bank, index).is_some_and(|(_, range)| index <= range.last),
        });
        if !is_declared && self.reported.insert((bank, index)) {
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
