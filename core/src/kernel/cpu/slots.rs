//! Gives registers, constants and built-ins their rows.
//!
//! A *stretch* is code that lanes run through with no others getting a turn. A register that no stretch reads before
//! writing it is a temporary: it borrows a row, and is written with no mask.

use super::registers::{RESERVED_ROWS, Slot, ZEROS};
use crate::kernel::{ir::*, optimize::written_first};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// Whether lanes may have to wait at an instruction, which then ends its stretch.
fn waits(inst: &Inst) -> bool {
    matches!(inst, Inst::Barrier | Inst::Warp { members: Some(_), .. })
}

pub struct Slots {
    of_register: Vec<Slot>,
    free: Vec<u32>,
    /// How many temporaries use each borrowed row.
    users: HashMap<u32, u32>,
    live: Vec<bool>,
    /// For the current block, last first: a position, and a temporary that is not needed after it.
    deaths: Vec<(usize, Reg)>,
    pub rows: u32,
    /// The rows before this one, but for the reserved ones, belong to kept registers.
    kept_rows: u32,
    /// The rows of the kept registers that may be read before they are written.
    pub zeroed_rows: Vec<u32>,
    pub constants: HashMap<u32, u32>,
    pub builtins: HashMap<Builtin, u32>,
}

impl Slots {
    /// `shown` are registers that must always hold their values.
    pub fn new(kernel: &Kernel, shown: impl Iterator<Item = Reg>) -> Self {
        let count = kernel.registers.len();
        let mut kept = vec![false; count];
        shown.for_each(|reg| kept[reg.index()] = true);
        let (mut written_in, mut stretch) = (vec![0; count], 0u32);
        for block in &kernel.blocks {
            stretch += 1;
            for inst in &block.insts {
                inst.for_each_read(|reg| kept[reg.index()] |= written_in[reg.index()] != stretch);
                if let Some(dst) = inst.dst() {
                    written_in[dst.index()] = stretch;
                    kept[dst.index()] |= waits(inst);
                }
                stretch += u32::from(waits(inst));
            }
            if let Some(reg) = block.end.operand().and_then(Value::reg) {
                kept[reg.index()] |= written_in[reg.index()] != stretch;
            }
        }
        let (of_register, free, users, deaths, zeroed_rows, builtins) = Default::default();
        let (live, constants) = (vec![false; count], HashMap::from([(0, ZEROS)]));
        let mut slots = Self {
            of_register,
            free,
            users,
            live,
            deaths,
            rows: RESERVED_ROWS,
            kept_rows: 0,
            zeroed_rows,
            constants,
            builtins,
        };
        for ((&ty, kept), is_written) in kernel.registers.iter().zip(kept).zip(written_first(kernel)) {
            let slot = if kept { Slot { kept, ..slots.take(ty) } } else { Slot::default() };
            slots.zeroed_rows.extend([slot.low, slot.high].into_iter().filter(|&row| row != ZEROS && !is_written));
            slots.of_register.push(slot);
        }
        slots.kept_rows = slots.rows;
        slots
    }

    /// Finds where each temporary of a block is last used.
    pub fn enter(&mut self, block: &Block) {
        let Self { of_register, live, deaths, .. } = self;
        let mut note = |position, reg: Reg, is_read| {
            if !of_register[reg.index()].kept && !core::mem::replace(&mut live[reg.index()], is_read) {
                deaths.push((position, reg));
            }
        };
        if let Some(reg) = block.end.operand().and_then(Value::reg) {
            note(2 * block.insts.len(), reg, true);
        }
        for (index, inst) in block.insts.iter().enumerate().rev() {
            inst.dst().into_iter().for_each(|dst| note(2 * index + 1, dst, false));
            inst.for_each_read(|reg| note(2 * index, reg, true));
        }
    }

    pub fn of(&self, reg: Reg) -> Slot {
        self.of_register[reg.index()]
    }

    pub fn read(&mut self, value: Value) -> Slot {
        match value {
            Value::Reg(reg) => self.of(reg),
            Value::Const(ty, bits) => {
                let words =
                    [if ty == Type::Bool { (bits as u32).wrapping_neg() } else { bits as u32 }, (bits >> 32) as u32];
                let [low, high] = words.map(|word| *self.constants.entry(word).or_insert_with(|| next(&mut self.rows)));
                Slot { low, high, kept: true }
            }
        }
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Slot {
        Slot { low: *self.builtins.entry(builtin).or_insert_with(|| next(&mut self.rows)), high: ZEROS, kept: true }
    }

    /// The slot that the block's instruction number `index` writes. Its operands must have been read.
    pub fn write(&mut self, index: usize, dst: Reg) -> Slot {
        self.release_through(2 * index);
        if !self.of_register[dst.index()].kept {
            let slot = self.take(dst.ty());
            self.users.extend([slot.low, slot.high].into_iter().filter(|&row| row != ZEROS).map(|row| (row, 1)));
            self.of_register[dst.index()] = slot;
        }
        self.of_register[dst.index()]
    }

    /// Does a move by letting a temporary use rows that cannot change while it lives. Says whether that was possible.
    pub fn share(&mut self, index: usize, dst: Reg, rows @ [low, high]: [u32; 2]) -> bool {
        if self.of(dst).kept || rows.iter().any(|row| (RESERVED_ROWS..self.kept_rows).contains(row)) {
            return false;
        }
        rows.iter().for_each(|row| self.users.get_mut(row).into_iter().for_each(|users| *users += 1));
        self.release_through(2 * index);
        self.of_register[dst.index()] = Slot { low, high, kept: false };
        true
    }

    /// Whether a register is a temporary that the block's instruction number `index` is the last to read.
    /// If so, it is given no row.
    pub fn forgo(&mut self, reg: Reg, index: usize) -> bool {
        let mut soon = self.deaths.iter().rev().take_while(|death| death.0 <= 2 * index);
        let ends_there = soon.any(|&death| death == (2 * index, reg));
        if ends_there {
            self.of_register[reg.index()] = Slot::default();
        }
        ends_there
    }

    /// Ends the block.
    pub fn leave(&mut self) {
        self.release_through(usize::MAX);
    }

    /// Rows that nothing else uses, now or later.
    pub fn reserve(&mut self, rows: u32) -> u32 {
        self.rows += rows;
        self.rows - rows
    }

    fn release_through(&mut self, position: usize) {
        while let Some((_, reg)) = self.deaths.pop_if(|death| death.0 <= position) {
            let Slot { low, high, .. } = self.of_register[reg.index()];
            for row in [high, low] {
                if let Some(users) = self.users.get_mut(&row) {
                    *users -= 1;
                    self.free.extend((*users == 0).then_some(row));
                }
            }
        }
    }

    fn take(&mut self, ty: Type) -> Slot {
        let mut row = || self.free.pop().unwrap_or_else(|| next(&mut self.rows));
        Slot { low: row(), high: if ty == Type::B64 { row() } else { ZEROS }, kept: false }
    }
}

fn next(rows: &mut u32) -> u32 {
    *rows += 1;
    *rows - 1
}
