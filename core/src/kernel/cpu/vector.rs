//! Turns an operation into a routine that applies it to every running warp.

use super::registers::{CHUNKS, Registers, Row, Slot, lanes};
use crate::kernel::math::{
    Apply, Operation, Shareable,
    lanes::{Vector, level, with_simd},
};
use alloc::boxed::Box;
use fearless_simd::{prelude::*, u32x8};

pub type Routine = Box<dyn Fn(&mut Registers) + Send + Sync>;

/// The routine for `dst = operation(args)`. `second` is the second operand, if it is a constant.
pub fn routine(operation: Operation, dst: Slot, args: [Slot; 3], second: Option<u64>) -> Routine {
    with_simd!(level(), simd => operation.apply(Maker { simd, dst, args }, second.map(|bits| bits as u32)))
}

/// The routine for `dst = sum(args[0] * args[1], args[2])`, which saves storing the product.
pub fn sum_of_product(sum: Operation, dst: Slot, args: [Slot; 3]) -> Routine {
    with_simd!(level(), simd => sum.apply_to_product(Maker { simd, dst, args }))
}

#[derive(Clone, Copy)]
struct Maker<S> {
    simd: S,
    dst: Slot,
    args: [Slot; 3],
}

#[inline(always)]
fn read<S: Simd, V: Vector<S>>(simd: S, file: &[Row], slot: Slot, index: usize) -> V {
    let zeros = u32x8::splat(simd, 0);
    let low = if V::WORDS > 0 { file[slot.low as usize].chunk(simd, index) } else { zeros };
    V::from_words((low, if V::WORDS > 1 { file[slot.high as usize].chunk(simd, index) } else { zeros }))
}

impl<S: Simd> Apply<S> for Maker<S> {
    type Output = Routine;

    fn vector<A: Vector<S>, B: Vector<S>, C: Vector<S>, R: Vector<S>>(
        self,
        f: impl Fn(A, B, C) -> R + Shareable,
    ) -> Routine {
        let captured = (self, f);
        Box::new(move |registers| {
            // With no more than two references to capture, the call takes them in machine registers.
            let captured = &captured;
            captured.0.simd.vectorize(
                #[inline(always)]
                move || {
                    let (Self { simd, dst, args: [a, b, c] }, f) = (captured.0, &captured.1);
                    registers.for_each_active(
                        #[inline(always)]
                        |file, active| {
                            for index in 0..CHUNKS {
                                let result = f(
                                    read(simd, file, a, index),
                                    read(simd, file, b, index),
                                    read(simd, file, c, index),
                                );
                                let (low, high) = result.to_words();
                                dst.write(dst.low, file, active.mask, index, low);
                                if R::WORDS > 1 {
                                    dst.write(dst.high, file, active.mask, index, high);
                                }
                            }
                        },
                    );
                },
            );
        })
    }

    fn scalar(self, f: impl Fn([u64; 3]) -> u64 + Shareable) -> Routine {
        let Self { dst, args: [a, b, c], .. } = self;
        Box::new(move |registers| {
            registers.count_single_lanes();
            registers.for_each_active(|file, active| {
                for lane in lanes(active.mask) {
                    dst.set(file, lane, f([a.get(file, lane), b.get(file, lane), c.get(file, lane)]));
                }
            });
        })
    }
}
