//! Vectors of eight lanes, as they are kept in rows of 32-bit words.

use fearless_simd::{Level, f32x8, f64x8, i32x8, i64x8, mask32x8, mask64x8, prelude::*, u32x8, u64x8};

/// The lanes in a vector.
pub const CHUNK: usize = 8;

/// The best vector instructions that are known to be there. Finding AVX2 takes the `detect-cpu` feature.
pub fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Whether there is an instruction for a fused multiply-add.
#[inline(always)]
pub fn has_fma<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => true,
        _ => cfg!(target_arch = "aarch64"),
    }
}

/// Evaluates an expression with a token for vector instructions. On x86-64 it leaves out the levels between and
/// above SSE2 and AVX2, each of which would be another copy of the interpreter to compile.
macro_rules! with_simd {
    ($level:expr, $simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match $level.as_avx2() {
            Some($simd) => $body,
            None => $crate::kernel::math::lanes::with_baseline!($simd => $body),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, $simd => $body);
        result
    }};
}

/// Evaluates an expression with a token for the vector instructions that every machine of the target has.
macro_rules! with_baseline {
    ($simd:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = fearless_simd::Level::baseline().as_sse2().map(|$simd| $body).expect("every x86-64 has SSE2");
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(fearless_simd::Level::baseline(), $simd => $body);
        result
    }};
}

pub(in crate::kernel) use {with_baseline, with_simd};

/// The low and the high word of each lane.
pub type Halves<S> = (u32x8<S>, u32x8<S>);

/// A type that stands for the operands or results of eight lanes. A true `Bool` is a word of ones.
pub trait Vector<S: Simd>: Copy + 'static {
    /// How many words a lane takes.
    const WORDS: usize;

    fn from_words(words: Halves<S>) -> Self;

    fn to_words(self) -> Halves<S>;
}

macro_rules! vectors {
    ($($ty:ty: $count:literal, |$words:pat_param| $from:expr, |$vector:ident| $to:expr;)*) => {$(
        impl<S: Simd> Vector<S> for $ty {
            const WORDS: usize = $count;

            #[inline(always)]
            fn from_words($words: Halves<S>) -> Self {
                $from
            }

            #[inline(always)]
            fn to_words(self) -> Halves<S> {
                let $vector = self;
                $to
            }
        }
    )*};
}

/// Stands for an operand that an operation does not have.
#[derive(Clone, Copy)]
pub struct Absent<S: Simd>(u32x8<S>);

vectors! {
    Absent<S>: 0, |(low, _)| Absent(low), |it| (it.0, it.0);
    u32x8<S>: 1, |(low, _)| low, |it| (it, it);
    i32x8<S>: 1, |(low, _)| low.bitcast(), |it| (it.bitcast(), it.bitcast());
    f32x8<S>: 1, |(low, _)| low.bitcast(), |it| (it.bitcast(), it.bitcast());
    mask32x8<S>: 1, |(low, _)| low.simd_ne(0), |it| it.to_vector().to_words();
    Halves<S>: 2, |words| words, |it| it;
    u64x8<S>: 2, |(low, high)| low.zip_low(high).combine(low.zip_high(high)).bitcast(), |it| {
        let (first, second) = it.split();
        first.bitcast::<u32x8<S>>().deinterleave(second.bitcast::<u32x8<S>>())
    };
    i64x8<S>: 2, |words| u64x8::from_words(words).bitcast(), |it| it.bitcast::<u64x8<S>>().to_words();
    f64x8<S>: 2, |words| u64x8::from_words(words).bitcast(), |it| it.bitcast::<u64x8<S>>().to_words();
    mask64x8<S>: 1, |(low, _)| u64x8::from_words((low, low)).simd_ne(0), |it| it.to_vector().to_words();
}

#[inline(always)]
pub fn to_doubles<S: Simd>(singles: f32x8<S>) -> f64x8<S> {
    let (first, second) = singles.widen();
    first.combine(second)
}

#[inline(always)]
pub fn to_singles<S: Simd>(doubles: f64x8<S>) -> f32x8<S> {
    let (first, second) = doubles.split();
    first.narrow(second)
}
