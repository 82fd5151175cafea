//! Turns an operation into a routine that applies it to every running warp with vector instructions.

use super::registers::{Registers, Row, Slot, ZEROS, lanes};
use crate::kernel::{
    Op, Rounding, Type, WARP_SIZE,
    math::{Apply, Lane, Operation, Shareable, elementary},
};
use alloc::boxed::Box;
use fearless_simd::{Level, f32x8, i32x8, prelude::*, u32x8};

/// The lanes in a vector of the kind that explicit vector code uses.
pub const CHUNK: usize = 8;

pub type Routine = Box<dyn Fn(&mut Registers) + Send + Sync>;

/// The best vector instructions that are known to be there. Finding AVX2 takes the `detect-cpu` feature.
pub fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Evaluates an expression with a token for vector instructions. On x86-64 it leaves out the levels between and
/// above SSE2 and AVX2, each of which would be another copy of the interpreter to compile.
macro_rules! with_simd {
    ($level:expr, $simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match ($level.as_avx2(), $level.as_sse2()) {
            (Some($simd), _) => $body,
            (None, Some($simd)) => $body,
            (None, None) => unreachable!("every x86-64 has SSE2"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, $simd => $body);
        result
    }};
}

pub(super) use with_simd;

/// The routine for `dst = operation(args)`. `second` is the second operand, if it is a constant.
pub fn routine(level: Level, operation: Operation, dst: Slot, args: [Slot; 3], second: Option<u64>) -> Routine {
    with_simd!(level, simd => Maker { simd, dst, args }.make(operation, second))
}

#[inline(always)]
pub fn chunk<S: Simd>(simd: S, row: &Row, index: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &row.0[index * CHUNK..][..CHUNK])
}

/// The lanes of a `Bool` row that are true.
#[inline(always)]
pub fn true_lanes<S: Simd>(simd: S, row: &Row) -> u32 {
    let mut mask = 0;
    for index in 0..WARP_SIZE / CHUNK {
        let signs: i32x8<S> = chunk(simd, row, index).bitcast();
        mask |= (signs.simd_lt(0).to_bitmask() as u32) << (index * CHUNK);
    }
    mask
}

#[derive(Clone, Copy)]
struct Maker<S> {
    simd: S,
    dst: Slot,
    args: [Slot; 3],
}

impl<S: Simd> Maker<S> {
    fn make(self, operation: Operation, second: Option<u64>) -> Routine {
        use {Op::*, Rounding::*, Type::*};
        match (operation.op, operation.rounding, operation.from, operation.to, second.map(|bits| bits as u32)) {
            // Only AVX2 can shift each lane by its own count.
            (Shl, _, B32, _, Some(count)) => self.one(move |a: u32| a.wrapping_shl(count)),
            (UShr, _, B32, _, Some(count)) => self.one(move |a: u32| a.wrapping_shr(count)),
            (SShr, _, B32, _, Some(count)) => self.one(move |a: i32| a.wrapping_shr(count)),
            (Fma, Nearest, B32, ..) => self.floats(
                #[inline(always)]
                |a, b, c| a.mul_add_precise(b, c),
            ),
            (Sqrt, Nearest, B32, ..) => self.floats(
                #[inline(always)]
                |a, _, _| a.sqrt(),
            ),
            (Round, Nearest, B32, ..) => self.floats(
                #[inline(always)]
                |a, _, _| a.round_ties_even(),
            ),
            (Round, Zero, B32, ..) => self.floats(
                #[inline(always)]
                |a, _, _| a.trunc(),
            ),
            (Round, Down, B32, ..) => self.floats(
                #[inline(always)]
                |a, _, _| a.floor(),
            ),
            (Round, Up, B32, ..) => self.floats(
                #[inline(always)]
                |a, _, _| a.ceil(),
            ),
            (FToU, _, B32, B32, _) => self.floats(
                #[inline(always)]
                |a, _, _| u32x8::truncate_from_precise(a).bitcast(),
            ),
            (FToS, _, B32, B32, _) => self.floats(
                #[inline(always)]
                |a, _, _| i32x8::truncate_from_precise(a).bitcast(),
            ),
            (Sin, ..) => self.sine::<false>(),
            (Cos, ..) => self.sine::<true>(),
            _ => operation.apply(self),
        }
    }

    fn each_warp(self, body: impl Fn(Self, &mut [Row], u32) + Shareable) -> Routine {
        let routine = (self, body);
        Box::new(move |registers| {
            let routine = &routine;
            routine.0.simd.vectorize(
                #[inline(always)]
                move || {
                    let (maker, body) = (routine.0, &routine.1);
                    registers.for_each_active(
                        #[inline(always)]
                        |file, active| body(maker, file, active.mask),
                    );
                },
            );
        })
    }

    fn floats(self, f: impl Fn(f32x8<S>, f32x8<S>, f32x8<S>) -> f32x8<S> + Shareable) -> Routine {
        self.each_warp(
            #[inline(always)]
            move |Self { simd, dst, args: [a, b, c] }, file, mask| {
                let (a, b, c) = (&file[a.low as usize], &file[b.low as usize], &file[c.low as usize]);
                let mut result = Row::default();
                for (index, out) in result.0.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
                    let (a, b, c) = (chunk(simd, a, index), chunk(simd, b, index), chunk(simd, c, index));
                    f(a.bitcast(), b.bitcast(), c.bitcast()).bitcast::<u32x8<S>>().store_slice(out);
                }
                dst.write(dst.low, file, mask, result);
            },
        )
    }

    fn sine<const COSINE: bool>(self) -> Routine {
        self.each_warp(
            #[inline(always)]
            |Self { simd, dst, args: [angles, ..] }, file, mask| {
                let angles = &file[angles.low as usize].0;
                let (mut result, mut far) = (Row::default(), Row::default());
                for (lane, &angle) in angles.iter().enumerate() {
                    result.0[lane] = elementary::near_sine::<COSINE>(f32::from_bits(angle)).to_bits();
                    far.0[lane] = (f32::from_bits(angle).abs() > elementary::NEAR_ANGLE).to_words().0;
                }
                for lane in lanes(true_lanes(simd, &far) & mask) {
                    result.0[lane] = elementary::sine::<COSINE>(f32::from_bits(angles[lane])).to_bits();
                }
                dst.write(dst.low, file, mask, result);
            },
        )
    }
}

#[inline(always)]
fn rows_of<L: Lane>(file: &[Row], slot: Slot) -> (&Row, &Row) {
    const UNUSED: &Row = &Row::splat(ZEROS);
    let low = if L::WORDS > 0 { &file[slot.low as usize] } else { UNUSED };
    (low, if L::WORDS > 1 { &file[slot.high as usize] } else { UNUSED })
}

impl<S: Simd> Apply for Maker<S> {
    type Output = Routine;

    fn three<A: Lane, B: Lane, C: Lane, R: Lane>(self, f: impl Fn(A, B, C) -> R + Shareable) -> Routine {
        self.each_warp(
            #[inline(always)]
            move |Self { dst, args: [a, b, c], .. }, file, mask| {
                let (a, b, c) = (rows_of::<A>(file, a), rows_of::<B>(file, b), rows_of::<C>(file, c));
                let (mut low, mut high) = (Row::default(), Row::default());
                for lane in 0..WARP_SIZE {
                    let a = A::from_words(a.0.0[lane], a.1.0[lane]);
                    let b = B::from_words(b.0.0[lane], b.1.0[lane]);
                    let c = C::from_words(c.0.0[lane], c.1.0[lane]);
                    (low.0[lane], high.0[lane]) = f(a, b, c).to_words();
                }
                dst.write(dst.low, file, mask, low);
                if R::WORDS > 1 {
                    dst.write(dst.high, file, mask, high);
                }
            },
        )
    }

    fn slow(self, f: impl Fn([u64; 3]) -> u64 + Shareable) -> Routine {
        let Self { dst, args: [a, b, c], .. } = self;
        Box::new(move |registers| {
            registers.for_each_active(|file, active| {
                for lane in lanes(active.mask) {
                    dst.set(file, lane, f([a.get(file, lane), b.get(file, lane), c.get(file, lane)]));
                }
            });
        })
    }
}
