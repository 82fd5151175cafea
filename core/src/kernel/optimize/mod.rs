//! Makes a kernel cheaper to run without changing what it does. Each pass takes about linear time.

mod copies;
mod dead;
mod flow;
mod propagate;
mod simplify;
#[cfg(test)]
mod tests;
mod usage;

pub(super) use usage::written_first;

use super::{Home, Kernel, Reg};

/// The second round picks up what the first one's merged blocks and folded branches made possible.
const ROUNDS: usize = 2;

impl Kernel {
    /// The kernel with constants folded, copies and repeats removed, dead code dropped and blocks merged.
    ///
    /// [`Inst::Source`](super::Inst::Source) stays, but variables no longer always hold their values, and several
    /// registers may bear one variable's name.
    pub fn optimized(&self) -> Self {
        let mut kernel = self.clone();
        flow::merge_blocks(&mut kernel);
        copies::coalesce(&mut kernel);
        for _ in 0..ROUNDS {
            copies::split(&mut kernel);
            propagate::propagate(&mut kernel);
            flow::merge_blocks(&mut kernel);
            dead::remove(&mut kernel, []);
        }
        copies::coalesce(&mut kernel);
        kernel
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
