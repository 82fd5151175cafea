//! Ballots, shuffles and the other exchanges among the lanes of a warp.

use super::{
    machine::Machine,
    program::{Exchange, Program, Step},
    registers::{Active, CHUNKS, Masks, Row, lanes},
    schedule::Edge,
};
use crate::kernel::{Type, WARP_SIZE, WarpOp, math::Operation};
use fearless_simd::Simd;

/// What each lane brings to an exchange.
struct Operands<'a> {
    values: &'a Row,
    sources: &'a Row,
    /// The lanes that take part, as each lane sees it.
    members: Row,
}

impl<'a> Operands<'a> {
    #[inline(always)]
    fn new(values: &'a Row, sources: &'a Row, mut members: Row, present: u32) -> Self {
        members.0.iter_mut().for_each(|members| *members &= present);
        Self { values, sources, members }
    }

    /// The results for the lanes of `mask`. `truth` has a bit for each value that is true.
    #[inline(always)]
    fn exchange(&self, op: WarpOp, mask: u32, truth: u32) -> Row {
        let (values, mut result) = (&self.values.0, self.members);
        match op {
            WarpOp::Ballot => result.0.iter_mut().for_each(|members| *members &= truth),
            WarpOp::Shuffle => {
                for (lane, (word, source)) in result.0.iter_mut().zip(self.sources.0).enumerate() {
                    let source = source as usize % WARP_SIZE;
                    *word = if *word >> source & 1 == 1 { source } else { lane } as u32;
                }
                result.0.iter_mut().for_each(|word| *word = values[*word as usize % WARP_SIZE]);
            }
            WarpOp::Match => lanes(mask).for_each(|lane| result.0[lane] &= self.values.lanes_with(values[lane])),
            WarpOp::Reduce(op) => {
                let combine = |a, b| Operation::plain(op, Type::B32).evaluate([a, b, 0]);
                let mut left = mask;
                while let Some(first) = lanes(left).next() {
                    let members = self.members.0[first];
                    let total = lanes(members).map(|lane| values[lane].into()).reduce(combine);
                    let alike = self.members.lanes_with(members) & left;
                    lanes(alike).for_each(|lane| result.0[lane] = total.unwrap_or(0) as u32);
                    left ^= alike;
                }
            }
        }
        result
    }
}

impl Machine {
    /// Does an exchange, unless some of its members have yet to arrive.
    #[inline(always)]
    pub fn exchange_now<S: Simd>(&mut self, simd: S, exchange: &Exchange) -> bool {
        let Exchange { op, dst, value, lane, members } = *exchange;
        if let Some(members) = members {
            // The watch hears of an exchange when its lanes are released.
            if self.watch.is_some() {
                return false;
            }
            for Active { warp, mask } in self.registers.active() {
                let (absent, members) =
                    (self.schedule.live[warp] & !mask, &self.registers.file(warp)[members as usize]);
                if absent != 0 && lanes(mask).any(|lane| members.0[lane] & absent != 0) {
                    return false;
                }
            }
        }
        self.registers.for_each_active(
            #[inline(always)]
            |file, Active { mask, .. }| {
                let members = members.map_or(Row::splat(!0), |row| file[row as usize]);
                let operands = Operands::new(&file[value as usize], &file[lane as usize], members, mask);
                let result = operands.exchange(op, mask, operands.values.true_lanes(simd));
                for index in 0..CHUNKS {
                    dst.write(dst.low, file, mask, index, result.chunk(simd, index));
                }
            },
        );
        true
    }

    /// Leaves the running lanes and their operands at an exchange.
    pub fn wait_at_exchange(&mut self, program: &Program, exchange: &Exchange) {
        self.registers.for_each_active(|file, active| {
            let operands = [exchange.value, exchange.lane].into_iter().chain(exchange.members);
            for (operand, kept) in operands.zip(program.exchange_rows..) {
                let operand = file[operand as usize];
                file[kept].blend(&operand, active.mask);
            }
        });
        self.schedule.at_exchange.add(Edge::forward(self.pc as u32), &self.registers.masks);
        self.release_exchanges(program);
    }

    /// Completes the exchanges whose members have all arrived, at that step or at another, or exited.
    pub fn release_exchanges(&mut self, program: &Program) {
        if self.schedule.at_exchange.0.is_empty() {
            return;
        }
        let mut released = Masks::default();
        for (warp, ready) in released.iter_mut().enumerate().take(program.batch_warps()) {
            let file = self.registers.file_mut(warp);
            let [values, sources, members] = [0, 1, 2].map(|index| file[program.exchange_rows + index]);
            let live = self.schedule.live[warp];
            *ready = self.schedule.at_exchange.lanes(warp);
            while let Some(held) = lanes(*ready).find(|&lane| members.0[lane] & live & !*ready != 0) {
                *ready &= !members.lanes_with(members.0[held]);
            }
            let operands = Operands::new(&values, &sources, members, *ready);
            self.watch.iter_mut().for_each(|watch| watch.races.order.exchange(warp, *ready, &operands.members));
            for (edge, masks) in &self.schedule.at_exchange.0 {
                if let (Step::Exchange(exchange), mask @ 1..) = (&program.steps[edge.pc as usize], masks[warp] & *ready)
                {
                    let result = operands.exchange(exchange.op, mask, values.lanes_with(!0));
                    file[exchange.dst.low as usize].blend(&result, mask);
                }
            }
        }
        self.schedule.at_exchange.release(&released, &mut self.schedule.ready);
    }
}
