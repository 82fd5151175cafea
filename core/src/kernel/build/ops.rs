//! A method for each operation.

use super::{Builder, padded};
use crate::kernel::ir::*;

macro_rules! shorthands {
    ($params:tt $($name:ident $op:ident),*) => { $(shorthands!(@one $name $op $params);)* };
    (@one $name:ident $op:ident ($($param:ident),*)) => {
        #[doc = concat!("See [`Op::", stringify!($op), "`].")]
        pub fn $name(&mut self, $($param: impl Into<Value>),*) -> Value {
            self.op(Op::$op, &[$($param.into()),*])
        }
    };
}

impl Builder {
    /// Applies an operation, rounding to nearest.
    pub fn op(&mut self, op: Op, args: &[Value]) -> Value {
        self.rounded(op, Rounding::Nearest, args)
    }

    /// Applies an operation that [`Op::rounds`].
    pub fn rounded(&mut self, op: Op, rounding: Rounding, args: &[Value]) -> Value {
        let args = padded(args);
        self.define(op.result(args.map(Value::ty)), |dst| Inst::Compute { dst, op, rounding, args })
    }

    /// Applies a conversion whose result has the type `to`.
    pub fn convert(&mut self, op: Op, to: Type, rounding: Rounding, value: impl Into<Value>) -> Value {
        self.define(to, |dst| Inst::Compute { dst, op, rounding, args: padded(&[value.into()]) })
    }

    /// The largest whole float that is not above `a`.
    pub fn floor(&mut self, a: impl Into<Value>) -> Value {
        self.rounded(Op::Round, Rounding::Down, &[a.into()])
    }

    /// A `B32` as a `B64`, filled up with its sign or with zeros.
    pub fn widen(&mut self, a: Value, signed: bool) -> Value {
        let high = if signed { self.sshr(a, 31) } else { 0.into() };
        self.pack(a, high)
    }

    shorthands!((a) copy Copy, not Not, count_ones CountOnes, leading_zeros LeadingZeros, reverse_bits ReverseBits,
        fneg FNeg, fabs FAbs, sqrt Sqrt, exp2 Exp2, log2 Log2, sin Sin, cos Cos, low Low, high High,
        u_to_f UToF, s_to_f SToF, f_to_u FToU, f_to_s FToS, f_to_half FToHalf, half_to_f HalfToF);

    shorthands!((a, b) and And, or Or, xor Xor, add Add, sub Sub, mul Mul, umul_high UMulHigh, smul_high SMulHigh,
        udiv UDiv, sdiv SDiv, urem URem, srem SRem, umin UMin, smin SMin, umax UMax, smax SMax,
        shl Shl, ushr UShr, sshr SShr, eq Eq, ne Ne, ult ULt, ule ULe, slt SLt, sle SLe,
        feq FEq, fne FNe, flt FLt, fle FLe, fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv, fmin FMin, fmax FMax, pack Pack);

    shorthands!((a, b, c) select Select, fma Fma);
}
