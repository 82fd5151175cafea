//! Opcodes that make each 32-bit component of the result from the same component of the sources.

use super::{Kind, Lowerer, Lowering, ONE, Step, Vector, ZERO, math, try_vector};
use crate::{
    kernel::{Op, Rounding, Value},
    tgsi::{Dialect, Family, Opcode, Vocabulary},
};
use alloc::format;

impl Lowerer<'_> {
    pub(super) fn componentwise(&mut self, step: Step) -> Lowering {
        self.write_each(step, |this, place| {
            let sources = try_vector(|number| match step.src.get(number) {
                Some(source) => this.read(source, place, this.source_kind(step.opcode, number)),
                None => Ok(ZERO),
            })?;
            this.compute(step.opcode, sources)
        })
    }

    fn source_kind(&self, opcode: Opcode, number: usize) -> Kind {
        match (opcode, number) {
            (Opcode::Ucmp, 1 | 2) if self.program.shader().dialect != Dialect::Mesa11 => Kind::Float,
            (Opcode::Ldexp, 1) | (Opcode::I2f | Opcode::U2f | Opcode::Uarl, _) => Kind::Integer,
            _ if opcode.shape().family == Family::Integer => Kind::Integer,
            _ => Kind::Float,
        }
    }

    /// A product of floats, under the shader's rule for zero times infinity.
    pub(super) fn product(&mut self, x: Value, y: Value) -> Value {
        let [x, y] = self.factors(x, y);
        self.b.fmul(x, y)
    }

    fn factors(&mut self, x: Value, y: Value) -> [Value; 2] {
        if !self.zero_wins {
            return [x, y];
        }
        [(x, y), (y, x)].map(|(factor, other)| {
            let (is_zero, sign) = (self.b.feq(other, 0f32), self.b.and(factor, 1u32 << 31));
            self.b.select(is_zero, sign, factor)
        })
    }

    /// What an opcode makes of its sources' values. The 64-bit opcodes that have a twin here come here too.
    pub(super) fn compute(&mut self, opcode: Opcode, sources @ [x, y, z, _]: Vector) -> Lowering<Value> {
        use Opcode::*;
        if let Some(op) = same_in_ir(opcode) {
            return Ok(self.b.op(op, &sources[..op.arity()]));
        }
        if let Some((op, is_swapped, if_true)) = comparison(opcode) {
            let holds = self.b.op(op, &if is_swapped { [y, x] } else { [x, y] });
            return Ok(self.b.select(holds, if_true, 0));
        }
        let b = &mut self.b;
        Ok(match opcode {
            Mov | Uarl => x,
            Mul => self.product(x, y),
            Mad => {
                let product = self.product(x, y);
                self.b.fadd(product, z)
            }
            Fma => {
                let [x, y] = self.factors(x, y);
                self.b.fma(x, y, z)
            }
            Lrp => {
                let difference = b.fsub(y, z);
                let change = self.product(x, difference);
                self.b.fadd(change, z)
            }
            Dmad => {
                let product = b.fmul(x, y);
                b.fadd(product, z)
            }
            Clamp => {
                let (is_below, is_above) = (b.flt(x, y), b.flt(z, x));
                let lowered = b.select(is_above, z, x);
                b.select(is_below, y, lowered)
            }
            Cmp | Ucmp => {
                let is_first = if opcode == Cmp { b.flt(x, 0f32) } else { b.ne(x, 0) };
                b.select(is_first, y, z)
            }
            Ssg | Dssg => math::float_sign(b, x),
            Frc | Dfrac => math::fraction(b, x),
            Flr | Dflr => b.floor(x),
            Ceil | Dceil => math::round(b, Rounding::Up, x),
            Trunc | Dtrunc => math::round(b, Rounding::Zero, x),
            Ldexp | Dldexp => math::scale_by_power_of_two(b, x, y),
            Rcp | Drcp => math::reciprocal(b, x),
            Rsq | Drsq => math::reciprocal_root(b, x),
            Pow => math::power(b, x, y),
            Arl | Arr => {
                let raised = if opcode == Arr { b.fadd(x, 0.5f32) } else { x };
                let whole = b.floor(raised);
                b.f_to_s(whole)
            }
            Umad => {
                let product = b.mul(x, y);
                b.add(product, z)
            }
            Sad => {
                let (larger, smaller) = (b.smax(x, y), b.smin(x, y));
                let distance = b.sub(larger, smaller);
                b.add(distance, z)
            }
            Idiv | I64div => math::signed_quotient(b, x, y),
            Ineg | I64neg => math::negate(b, x),
            Iabs | I64abs => math::absolute(b, x),
            Issg | I64ssg => math::integer_sign(b, x),
            Ibfe => math::extract_field(b, Op::SShr, [x, y, z]),
            Ubfe => math::extract_field(b, Op::UShr, [x, y, z]),
            Bfi => math::insert_field(b, sources),
            Lsb => math::lowest_bit(b, x),
            Umsb => math::highest_bit(b, x),
            Imsb => {
                let sign = b.sshr(x, 31);
                let unlike_sign = b.xor(x, sign);
                math::highest_bit(b, unlike_sign)
            }
            _ => return Err(format!("`{}` cannot be run", opcode.name())),
        })
    }
}

/// The operation that does just what an opcode does.
fn same_in_ir(opcode: Opcode) -> Option<Op> {
    use Opcode::*;
    Some(match opcode {
        Add | Dadd => Op::FAdd,
        Sub => Op::FSub,
        Dmul => Op::FMul,
        Div | Ddiv => Op::FDiv,
        Dfma => Op::Fma,
        Min | Dmin => Op::FMin,
        Max | Dmax => Op::FMax,
        Abs | Dabs => Op::FAbs,
        Dneg => Op::FNeg,
        Round | Dround => Op::Round,
        Sqrt | Dsqrt => Op::Sqrt,
        Ex2 => Op::Exp2,
        Lg2 => Op::Log2,
        Sin => Op::Sin,
        Cos => Op::Cos,
        F2i => Op::FToS,
        F2u => Op::FToU,
        I2f => Op::SToF,
        U2f => Op::UToF,
        Uadd | U64add => Op::Add,
        Umul | U64mul => Op::Mul,
        ImulHi => Op::SMulHigh,
        UmulHi => Op::UMulHigh,
        Udiv | U64div => Op::UDiv,
        Mod | I64mod => Op::SRem,
        Umod | U64mod => Op::URem,
        Imin | I64min => Op::SMin,
        Imax | I64max => Op::SMax,
        Umin | U64min => Op::UMin,
        Umax | U64max => Op::UMax,
        Not => Op::Not,
        And => Op::And,
        Or => Op::Or,
        Xor => Op::Xor,
        Shl | U64shl => Op::Shl,
        Ishr | I64shr => Op::SShr,
        Ushr | U64shr => Op::UShr,
        Brev => Op::ReverseBits,
        Popc => Op::CountOnes,
        _ => return None,
    })
}

/// A comparison's test, whether that takes the sources the other way round, and what stands for true.
pub(super) fn comparison(opcode: Opcode) -> Option<(Op, bool, Value)> {
    use Opcode::*;
    let (op, is_swapped) = match opcode {
        Slt | Fslt | Dslt => (Op::FLt, false),
        Sgt => (Op::FLt, true),
        Sle => (Op::FLe, false),
        Sge | Fsge | Dsge => (Op::FLe, true),
        Seq | Fseq | Dseq => (Op::FEq, false),
        Sne | Fsne | Dsne => (Op::FNe, false),
        Islt | I64slt => (Op::SLt, false),
        Isge | I64sge => (Op::SLe, true),
        Uslt | U64slt => (Op::ULt, false),
        Usge | U64sge => (Op::ULe, true),
        Useq | U64seq => (Op::Eq, false),
        Usne | U64sne => (Op::Ne, false),
        _ => return None,
    };
    Some((op, is_swapped, if matches!(opcode, Slt | Sgt | Sle | Sge | Seq | Sne) { ONE } else { u32::MAX.into() }))
}
