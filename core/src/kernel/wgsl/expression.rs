//! The WGSL expression for each operation.

use super::Floats;
use crate::kernel::ir::*;
use alloc::{format, string::String, vec::Vec};

/// An operand, as a name or as bits.
pub(super) enum Operand {
    Named(String, Type),
    Constant(Type, u64),
}

impl Operand {
    fn ty(&self) -> Type {
        let (Self::Named(_, ty) | Self::Constant(ty, _)) = self;
        *ty
    }

    pub(super) fn bits(&self) -> String {
        match *self {
            Self::Named(ref name, _) => name.clone(),
            Self::Constant(Type::Bool, bits) => format!("{}", bits != 0),
            Self::Constant(Type::B32, bits) => word(bits as u32),
            Self::Constant(Type::B64, bits) => format!("vec2({}, {})", word(bits as u32), word((bits >> 32) as u32)),
        }
    }

    /// The same, but a constant is shown as a number if every compiler reads that back exactly.
    fn float(&self) -> String {
        let Self::Constant(Type::B32, bits) = *self else { return self.bits() };
        let number = f32::from_bits(bits as u32);
        let decimal = format!("{number:?}");
        let is_safe = (bits == 0 || (1e-30..1e30).contains(&number.abs()))
            && decimal.parse::<f64>().is_ok_and(|double| double as f32 == number);
        if is_safe { format!("bits({decimal})") } else { self.bits() }
    }

    fn is_power_of_two(&self) -> bool {
        matches!(*self, Self::Constant(_, bits) if f32::from_bits(bits as u32).is_normal() && bits & 0x7f_ffff == 0)
    }

    fn signed(&self) -> String {
        match *self {
            Self::Constant(_, bits) => format!("{}", bits as i32),
            Self::Named(ref name, _) => format!("i32({name})"),
        }
    }

    fn shift_count(&self) -> String {
        match *self {
            Self::Constant(_, bits) => word(bits as u32 & 31),
            Self::Named(ref name, _) => format!("({name} & 31u)"),
        }
    }
}

pub(super) fn word(bits: u32) -> String {
    if bits < 0x1_0000 { format!("{bits}u") } else { format!("{bits:#x}u") }
}

/// Whether WGSL leaves the result open in some way that [`Floats`] describes.
pub(super) fn is_arithmetic(op: Op) -> bool {
    matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Fma | Op::Sqrt)
}

/// `op(args)`, of the type `result`. It does no arithmetic on doubles.
pub(super) fn expression(op: Op, rounding: Rounding, args: &[Operand], result: Type, floats: Floats) -> String {
    // An operator on constants alone is evaluated by the compiler, which takes overflow for an error.
    if let [Operand::Constant(Type::B32, _), second @ Operand::Constant(Type::B32, bits)] = args {
        let first = Operand::Named(format!("at_run_time({})", args[0].bits()), Type::B32);
        return expression(op, rounding, &[first, Operand::Constant(second.ty(), *bits)], result, floats);
    }
    if let (Op::Fma, Rounding::Nearest, false, [a, b, c]) = (op, rounding, floats.fuses, args)
        && b.is_power_of_two()
    {
        return format!("ffma_scaled({}, {}, {})", a.float(), b.float(), c.float());
    }
    operator(op, args).unwrap_or_else(|| {
        let (name, takes_mode) = function(op, rounding, args[0].ty(), result, floats);
        let reads_floats = name.starts_with('f');
        let mut args: Vec<String> =
            args.iter().map(if reads_floats { Operand::float } else { Operand::bits }).collect();
        args.extend(takes_mode.then(|| mode(rounding).into()));
        format!("{name}({})", args.join(", "))
    })
}

/// The expression, if WGSL's own operators and functions do just what `op` does.
fn operator(op: Op, args: &[Operand]) -> Option<String> {
    use Op::*;
    let (ty, a) = (args[0].ty(), args[0].bits());
    let infix = |sign: &str| format!("{a} {sign} {}", args[1].bits());
    let signed = |separator: &str| format!("{}{separator}{}", args[0].signed(), args[1].signed());
    Some(match (op, ty) {
        (Copy, _) => a,
        (Select, _) => format!("select({}, {}, {a})", args[2].bits(), args[1].bits()),
        (Not, Type::Bool) => format!("!{a}"),
        (Not, _) => format!("~{a}"),
        (And, _) => infix("&"),
        (Or, _) => infix("|"),
        (Xor, Type::Bool) | (Ne, Type::B32) => infix("!="),
        (Xor, _) => infix("^"),
        (Low, _) => format!("{a}.x"),
        (High, _) => format!("{a}.y"),
        (_, Type::B64) => return None,
        (Pack, _) => format!("vec2({a}, {})", args[1].bits()),
        (Add, _) => infix("+"),
        (Sub, _) => infix("-"),
        (Mul, _) => infix("*"),
        (Eq, _) => infix("=="),
        (ULt, _) => infix("<"),
        (ULe, _) => infix("<="),
        (SLt, _) => signed(" < "),
        (SLe, _) => signed(" <= "),
        (UMin, _) => format!("min({a}, {})", args[1].bits()),
        (UMax, _) => format!("max({a}, {})", args[1].bits()),
        (SMin, _) => format!("u32(min({}))", signed(", ")),
        (SMax, _) => format!("u32(max({}))", signed(", ")),
        (Shl, _) => format!("{a} << {}", args[1].shift_count()),
        (UShr, _) => format!("{a} >> {}", args[1].shift_count()),
        (SShr, _) => format!("u32(i32({a}) >> {})", args[1].shift_count()),
        (CountOnes, _) => format!("countOneBits({a})"),
        (LeadingZeros, _) => format!("countLeadingZeros({a})"),
        (ReverseBits, _) => format!("reverseBits({a})"),
        _ => return None,
    })
}

/// The library function for `op`, and whether its last parameter is a rounding mode.
fn function(op: Op, rounding: Rounding, operand: Type, result: Type, floats: Floats) -> (String, bool) {
    use Op::*;
    let is_wide = operand == Type::B64;
    let name = match (op, rounding) {
        (Round, Rounding::Nearest) => return ("fround".into(), false),
        (Round, Rounding::Zero) => return ("ftrunc".into(), false),
        (Round, Rounding::Down) => return ("ffloor".into(), false),
        (Round, Rounding::Up) => return ("fceil".into(), false),
        (UToF, _) if is_wide => return ("u64_to_f_rounded".into(), true),
        (SToF, _) if is_wide => return ("s64_to_f_rounded".into(), true),
        _ => name(op),
    };
    let suffix = match op {
        _ if is_wide || result == Type::B64 => "64",
        _ if rounding != Rounding::Nearest => "_rounded",
        FToHalf => "_rounded",
        FDiv | Sqrt if !floats.rounds_quotients => "_rounded",
        Fma if !floats.fuses => "_emulated",
        FAdd | FSub | FMul | Fma if !floats.keeps_subnormals => "_checked",
        _ => "",
    };
    (name + suffix, suffix == "_rounded")
}

/// The stem of the names of the library's functions for `op`.
pub(super) fn name(op: Op) -> String {
    use Op::*;
    let name = match op {
        UMulHigh => "umul_high",
        SMulHigh => "smul_high",
        UToF => "u_to_f",
        SToF => "s_to_f",
        FToU => "f_to_u",
        FToS => "f_to_s",
        FToHalf => "f_to_half",
        HalfToF => "half_to_f",
        Fma | Sqrt | Exp2 | Log2 | Sin | Cos => return format!("f{op:?}").to_ascii_lowercase(),
        _ => return format!("{op:?}").to_ascii_lowercase(),
    };
    name.into()
}

fn mode(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "NEAREST",
        Rounding::Zero => "TO_ZERO",
        Rounding::Down => "DOWN",
        Rounding::Up => "UP",
    }
}

/// `op(old, value)`, as atomics and reductions apply it.
pub(super) fn combination(op: Op, floats: Floats) -> String {
    let args = ["old", "value"].map(|name| Operand::Named(name.into(), Type::B32));
    expression(op, Rounding::Nearest, &args, Type::B32, floats)
}
