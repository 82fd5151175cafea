//! What is worked out once for all the workgroups of a launch: constants, built-ins and the kernel's prelude.

use super::{
    gather::Shape,
    program::{Program, Step},
    registers::{Masks, Registers, Row},
};
use crate::kernel::{Builtin, Kernel, WARP_SIZE, math::lanes::with_baseline};
use alloc::vec::Vec;
use hashbrown::HashMap;

impl Program {
    /// The registers of a batch, with the rows filled in that never change.
    pub fn registers(&self) -> Registers {
        let mut registers = Registers::new(self.batch_warps(), self.slots.rows as usize);
        let mut everyone = Masks::default();
        everyone[..self.batch_warps()].fill(!0);
        with_baseline!(simd => registers.activate(simd, &everyone));
        registers.for_each_active(|file, active| {
            self.slots.constants.iter().for_each(|(&word, &row)| file[row as usize] = Row::splat(word));
            for (&builtin, &row) in &self.slots.builtins {
                file[row as usize].0 = core::array::from_fn(|lane| {
                    let index = (active.warp % self.group_warps * WARP_SIZE + lane) as u32;
                    match builtin {
                        Builtin::LocalId(axis) => self.launch.invocation(0, index).local[usize::from(axis)],
                        Builtin::LocalIndex => index,
                        _ => self.launch.constant(builtin).unwrap_or(0),
                    }
                });
            }
        });
        for step in &self.steps[..self.entry] {
            if let Step::Compute(routine) = step {
                routine(&mut registers);
            }
        }
        registers
    }

    /// Tells branches and accesses what they would otherwise find out, each time, about rows that the prelude wrote.
    pub fn foresee(&mut self, kernel: &Kernel) {
        let (registers, warps) = (self.registers(), self.batch_warps());
        let slots = kernel.blocks[0].insts.iter().filter_map(|inst| inst.dst()).map(|reg| self.slots.of(reg));
        let rows = |row: u32| (0..warps).map(|warp| &registers.file(warp)[row as usize]).collect::<Vec<_>>();
        let fixed: HashMap<_, _> = slots.filter(|slot| slot.kept).map(|slot| (slot.low, rows(slot.low))).collect();
        for step in &mut self.steps[self.entry..] {
            match step {
                Step::Branch(branch) if let Some(rows) = fixed.get(&branch.condition) => {
                    let truth = |warp| rows.get(warp).map_or(0, |row: &&Row| row.lanes_with(!0));
                    branch.truth = Some(core::array::from_fn(truth).into());
                }
                Step::Load(access) | Step::Store(access) if let Some(rows) = fixed.get(&access.offset) => {
                    let shapes = rows.iter().map(|row| with_baseline!(simd => Shape::of(simd, row)));
                    access.shape = shapes.reduce(|all, shape| if all == shape { all } else { Shape::Scattered });
                }
                _ => {}
            }
        }
    }
}
