//! Makes a kernel cheaper to run without changing what it does. Each pass takes about linear time.

mod copies;
mod dead;
mod flow;
mod launch;
mod propagate;
mod simplify;
#[cfg(test)]
mod tests;
mod unroll;
mod usage;

pub(super) use usage::written_first;

use super::{Home, Kernel, Launch, Reg, ir::operations};

/// The second round picks up what the first one's merged blocks and folded branches made possible.
const ROUNDS: usize = 2;

/// How many loops within each other may be unrolled.
const UNROLLED_DEPTH: usize = 2;

/// The most operations in a kernel whose loops are unrolled, as it must be optimised again after that.
const MAX_TO_UNROLL: usize = 10_000;

impl Kernel {
    /// The kernel with constants folded, copies and repeats removed, dead code dropped and blocks merged.
    ///
    /// [`Inst::Source`](super::Inst::Source) stays, but variables no longer always hold their values, and several
    /// registers may bear one variable's name.
    pub(super) fn optimized(&self) -> Self {
        let mut kernel = self.clone();
        kernel.optimize();
        kernel
    }

    /// Like [`optimized`](Self::optimized), for one launch. Short loops are unrolled, and block 0 is a prelude whose
    /// results serve every workgroup.
    pub(super) fn specialized(&self, launch: &Launch) -> Self {
        let mut kernel = self.clone();
        launch::fix_sizes(&mut kernel, launch);
        kernel.optimize();
        for _ in 0..UNROLLED_DEPTH {
            if kernel.operations() > MAX_TO_UNROLL || !unroll::unroll(&mut kernel) {
                break;
            }
            kernel.optimize();
        }
        launch::add_prelude(&mut kernel);
        kernel
    }

    fn optimize(&mut self) {
        flow::merge_blocks(self);
        copies::coalesce(self);
        for _ in 0..ROUNDS {
            copies::split(self);
            propagate::propagate(self);
            flow::merge_blocks(self);
            dead::remove(self, []);
        }
        copies::coalesce(self);
    }

    /// The number of instructions that do something, and of terminators.
    pub(super) fn operations(&self) -> usize {
        self.blocks.iter().map(|block| 1 + operations(&block.insts)).sum()
    }

    /// The registers that the debugger shows or needs.
    pub(super) fn shown_registers(&self) -> impl Iterator<Item = Reg> {
        let named = self.variables.iter().filter_map(|it| if let Home::Reg(reg) = it.home { Some(reg) } else { None });
        named.chain([self.call_depth])
    }

    /// The kernel as written, but for results that reach neither a variable nor memory.
    pub(super) fn pruned(&self) -> Self {
        let mut kernel = self.clone();
        dead::remove(&mut kernel, self.shown_registers());
        kernel
    }
}
