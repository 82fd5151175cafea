//! The operations that compute a value from values.

use super::Type;
use serde::{Deserialize, Serialize};

/// Which way an inexact float result goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rounding {
    /// To the nearest, and to even on a tie.
    #[default]
    Nearest,
    /// Towards zero.
    Zero,
    /// Towards minus infinity.
    Down,
    /// Towards plus infinity.
    Up,
}

/// A pure operation with a result for all operands.
///
/// Unless it says otherwise, operands and result are all `B32` or all `B64`. Integers wrap. Floats are IEEE 754
/// `f32` or `f64` with subnormals; where a result is NaN, its sign and payload are open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// `a`, of any type.
    Copy,
    /// `b` if the `Bool` `a` is true, else `c`, of any type.
    Select,
    /// `!a`, of any type.
    Not,
    /// `a & b`, of any type.
    And,
    /// `a | b`, of any type.
    Or,
    /// `a ^ b`, of any type.
    Xor,

    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// The low half of `a * b`.
    Mul,
    /// The high half of the unsigned `a * b`.
    UMulHigh,
    /// The high half of the signed `a * b`.
    SMulHigh,
    /// Unsigned `a / b`; all ones if `b` is 0.
    UDiv,
    /// Signed `a / b` towards zero; all ones if `b` is 0. `MIN / -1` is `MIN`.
    SDiv,
    /// Unsigned `a % b`; all ones if `b` is 0.
    URem,
    /// Signed `a % b`, with the sign of `a`; all ones if `b` is 0. `MIN % -1` is 0.
    SRem,
    /// The smaller, unsigned.
    UMin,
    /// The smaller, signed.
    SMin,
    /// The larger, unsigned.
    UMax,
    /// The larger, signed.
    SMax,
    /// `a << b`. The count is a `B32`, taken modulo the width of `a`.
    Shl,
    /// `a >> b`, shifting in zeros. The count is as for `Shl`.
    UShr,
    /// `a >> b`, shifting in the sign. The count is as for `Shl`.
    SShr,
    /// The number of ones in a `B32`.
    CountOnes,
    /// The number of zeros above the highest one of a `B32`; 32 for 0.
    LeadingZeros,
    /// The bits of a `B32` in reverse order.
    ReverseBits,

    /// The `Bool` `a == b`.
    Eq,
    /// The `Bool` `a != b`.
    Ne,
    /// The `Bool` `a < b`, unsigned.
    ULt,
    /// The `Bool` `a <= b`, unsigned.
    ULe,
    /// The `Bool` `a < b`, signed.
    SLt,
    /// The `Bool` `a <= b`, signed.
    SLe,
    /// The `Bool` `a == b` of floats; false for NaN.
    FEq,
    /// The `Bool` `a != b` of floats; true for NaN.
    FNe,
    /// The `Bool` `a < b` of floats; false for NaN.
    FLt,
    /// The `Bool` `a <= b` of floats; false for NaN.
    FLe,

    /// `a` with its sign bit flipped.
    FNeg,
    /// `a` with its sign bit cleared.
    FAbs,
    /// `a + b`, rounded.
    FAdd,
    /// `a - b`, rounded.
    FSub,
    /// `a * b`, rounded.
    FMul,
    /// `a / b`, rounded.
    FDiv,
    /// `a * b + c`, rounded once.
    Fma,
    /// The square root, rounded.
    Sqrt,
    /// The smaller, with -0 below +0. If one is NaN, the other.
    FMin,
    /// The larger, with -0 below +0. If one is NaN, the other.
    FMax,
    /// `a` rounded to a whole float: round to even, trunc, floor or ceil.
    Round,
    /// 2 to the power of an `f32`. This and the next three are approximate: within 2 units in the last place on the
    /// CPU, and as good as the device on a GPU.
    Exp2,
    /// The base 2 logarithm of an `f32`.
    Log2,
    /// The sine of an `f32` in radians.
    Sin,
    /// The cosine of an `f32` in radians.
    Cos,

    /// The low `B32` of a `B64`.
    Low,
    /// The high `B32` of a `B64`.
    High,
    /// The `B64` with the `B32` `a` as its low half and `b` as its high half.
    Pack,
    /// An unsigned integer of either size as a float of either size, rounded.
    UToF,
    /// A signed integer of either size as a float of either size, rounded.
    SToF,
    /// A float of either size as an unsigned integer of either size: towards zero, clamped, and 0 for NaN.
    FToU,
    /// A float of either size as a signed integer of either size: towards zero, clamped, and 0 for NaN.
    FToS,
    /// An `f32` as an `f64`, or an `f64` as an `f32`, rounded.
    FToF,
    /// An `f32` as an `f16`, rounded, in the low half of a `B32`. NaN is `0x7fff`.
    FToHalf,
    /// The `f16` in the low half of a `B32` as an `f32`.
    HalfToF,
}

impl Op {
    /// The number of operands.
    pub const fn arity(self) -> usize {
        use Op::*;
        match self {
            Select | Fma => 3,
            Copy | Not | CountOnes | LeadingZeros | ReverseBits | FNeg | FAbs | Sqrt | Round | Exp2 | Log2 | Sin
            | Cos | Low | High | UToF | SToF | FToU | FToS | FToF | FToHalf | HalfToF => 1,
            _ => 2,
        }
    }

    /// Whether it takes a [`Rounding`] other than the default.
    pub const fn rounds(self) -> bool {
        use Op::*;
        matches!(self, FAdd | FSub | FMul | FDiv | Fma | Sqrt | Round | UToF | SToF | FToF | FToHalf)
    }

    /// Whether an atomic or a reduction may apply it.
    pub const fn combines(self) -> bool {
        use Op::*;
        matches!(self, Add | And | Or | Xor | UMin | SMin | UMax | SMax | FAdd | FMin | FMax)
    }

    /// Whether it compares two numbers.
    pub const fn compares(self) -> bool {
        use Op::*;
        matches!(self, Eq | Ne | ULt | ULe | SLt | SLe | FEq | FNe | FLt | FLe)
    }

    /// Whether its result is a float that it worked out, rather than bits that it passed on.
    pub const fn gives_float(self) -> bool {
        use Op::*;
        matches!(self, FMin | FMax | Exp2 | Log2 | Sin | Cos | HalfToF) || (self.rounds() && !matches!(self, FToHalf))
    }

    /// The type of the result for operands of these types. A conversion may also give the other size.
    pub const fn result(self, [a, b, _]: [Type; 3]) -> Type {
        match self {
            _ if self.compares() => Type::Bool,
            Self::Select => b,
            Self::Low | Self::High => Type::B32,
            Self::Pack => Type::B64,
            _ => a,
        }
    }

    /// Whether it can take operands of these types and give `result`.
    pub(in crate::kernel) fn accepts(self, types @ [a, b, c]: [Type; 3], result: Type) -> bool {
        use {Op::*, Type::*};
        let alike = types[..self.arity()].iter().all(|&ty| ty == a);
        let operands_fit = match self {
            UToF | SToF | FToU | FToS => return a != Bool && result != Bool,
            FToF => return a != Bool && result != Bool && a != result,
            Select => a == Bool && b == c,
            Copy | Not | And | Or | Xor => alike,
            Shl | UShr | SShr => a != Bool && b == B32,
            CountOnes | LeadingZeros | ReverseBits | Exp2 | Log2 | Sin | Cos | Pack | FToHalf | HalfToF => {
                alike && a == B32
            }
            Low | High => a == B64,
            _ => alike && a != Bool,
        };
        operands_fit && result == self.result(types)
    }
}
