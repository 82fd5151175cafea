//! Values with operators, so that an instruction's meaning reads as a formula.

use crate::kernel::{Address, AtomicOp, Builder, Builtin, Inst, Op, Reg, Rounding, Type, Value, WarpOp, Width};
use core::{cell::RefCell, ops};

/// The kernel that is being written.
#[derive(Clone, Copy)]
pub struct Code<'a>(pub &'a RefCell<Builder>);

/// A value of the kernel. Each operator or method appends the operation that computes its result.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub code: Code<'a>,
    pub value: Value,
}

/// An operand. A plain number takes the size of the word that it meets.
pub trait Term: Copy {
    fn sized(self, ty: Type) -> Value;
}

impl Term for Word<'_> {
    fn sized(self, _: Type) -> Value {
        self.value
    }
}

impl Term for u32 {
    fn sized(self, ty: Type) -> Value {
        Value::constant(ty, self.into())
    }
}

impl Term for f32 {
    fn sized(self, ty: Type) -> Value {
        if ty == Type::B64 { f64::from(self).into() } else { self.into() }
    }
}

impl<'a> Code<'a> {
    /// Uses the builder directly. Words must not be computed meanwhile.
    pub fn with<T>(self, build: impl FnOnce(&mut Builder) -> T) -> T {
        build(&mut self.0.borrow_mut())
    }

    pub fn word(self, value: impl Into<Value>) -> Word<'a> {
        Word { code: self, value: value.into() }
    }

    pub fn define(self, build: impl FnOnce(&mut Builder) -> Value) -> Word<'a> {
        self.word(self.with(build))
    }

    pub fn reg(self, ty: Type) -> Reg {
        self.with(|b| b.reg(ty))
    }

    pub fn set(self, dst: Reg, value: impl Term) {
        self.with(|b| b.set(dst, value.sized(dst.ty())));
    }

    pub fn builtin(self, builtin: Builtin) -> Word<'a> {
        self.define(|b| b.builtin(builtin))
    }

    pub fn lane(self) -> Word<'a> {
        self.builtin(Builtin::LocalIndex) & 31
    }

    pub fn load(self, width: Width, address: Address) -> Word<'a> {
        self.define(|b| b.load(width, address))
    }

    pub fn store(self, width: Width, address: Address, value: impl Term) {
        self.with(|b| b.store(width, address, value.sized(width.ty())));
    }

    pub fn atomic(self, op: AtomicOp, address: Address, value: impl Term) -> Word<'a> {
        self.define(|b| b.atomic(op, address, value.sized(Type::B32)))
    }

    pub fn fence(self) {
        self.with(|b| b.push(Inst::Fence));
    }

    /// Runs `body` again and again until the `Bool` that it gives is true.
    pub fn until(self, body: impl FnOnce() -> Word<'a>) {
        let head = self.with(Builder::block);
        self.with(|b| b.fall_into(head));
        let again = !body();
        self.with(|b| b.jump_if(again.value, head));
    }

    /// Replaces a value in memory by a function of it, in one step, and gives the old value.
    pub fn update(self, ty: Type, address: Address, change: impl FnOnce(Word<'a>) -> Word<'a>) -> Word<'a> {
        let old = self.reg(ty);
        self.until(|| {
            let expected = self.word(old).snapshot();
            let new = change(expected);
            let found = self.define(|b| b.compare_exchange(address, expected.value, new.value));
            self.set(old, found);
            found.eq(expected)
        });
        self.word(old)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl<T: Term> ops::$trait<T> for Word<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

// Shifts are modulo the size, and `>>` shifts in zeros.
operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl,
    Shr shr UShr,);

impl ops::Not for Word<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}

impl ops::Neg for Word<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.like(0) - self
    }
}

impl<'a> Word<'a> {
    pub fn ty(self) -> Type {
        self.value.ty()
    }

    pub fn bits(self) -> u32 {
        if self.ty() == Type::B64 { 64 } else { 32 }
    }

    /// A constant of this word's size.
    pub fn like(self, bits: u64) -> Self {
        self.code.word(Value::constant(self.ty(), bits))
    }

    /// The value that it has now, even if it is a register that is written later.
    pub fn snapshot(self) -> Self {
        self.unary(Op::Copy)
    }

    pub fn unary(self, op: Op) -> Self {
        self.code.define(|b| b.op(op, &[self.value]))
    }

    pub fn binary(self, op: Op, other: impl Term) -> Self {
        let ty = if matches!(op, Op::Shl | Op::UShr | Op::SShr) { Type::B32 } else { self.ty() };
        self.code.define(|b| b.op(op, &[self.value, other.sized(ty)]))
    }

    /// Applies an operation that rounds to this and the other operands.
    pub fn rounded(self, op: Op, rounding: Rounding, others: &[Self]) -> Self {
        let mut args = [self.value; 3];
        args[1..].iter_mut().zip(others).for_each(|(arg, other)| *arg = other.value);
        self.code.define(|b| b.rounded(op, rounding, &args[..op.arity()]))
    }

    pub fn convert(self, op: Op, to: Type, rounding: Rounding) -> Self {
        self.code.define(|b| b.convert(op, to, rounding, self.value))
    }

    /// Chooses by this `Bool`.
    pub fn select(self, then: impl Term, otherwise: impl Term) -> Self {
        let ty = then.sized(otherwise.sized(Type::B32).ty()).ty();
        self.code.define(|b| b.select(self.value, then.sized(ty), otherwise.sized(ty)))
    }

    /// Runs `body` only if this `Bool` is true.
    pub fn then<T>(self, body: impl FnOnce() -> T) -> T {
        let after = self.code.with(|b| b.begin_if(self.value));
        let result = body();
        self.code.with(|b| b.fall_into(after));
        result
    }

    pub fn eq(self, other: impl Term) -> Self {
        self.binary(Op::Eq, other)
    }

    pub fn ne(self, other: impl Term) -> Self {
        self.binary(Op::Ne, other)
    }

    pub fn below(self, other: impl Term) -> Self {
        self.binary(Op::ULt, other)
    }

    pub fn is_negative(self) -> Self {
        self.binary(Op::SLt, 0)
    }

    pub fn is_nan(self) -> Self {
        self.binary(Op::FNe, self)
    }

    pub fn min(self, other: impl Term, signed: bool) -> Self {
        self.binary(if signed { Op::SMin } else { Op::UMin }, other)
    }

    pub fn max(self, other: impl Term, signed: bool) -> Self {
        self.binary(if signed { Op::SMax } else { Op::UMax }, other)
    }

    pub fn abs(self) -> Self {
        self.max(-self, true)
    }

    /// Limits an integer to the range of a type with fewer `bits`.
    pub fn saturate(self, signed: bool, bits: u32, to_signed: bool) -> Self {
        let highest = u64::MAX >> (64 - bits + u32::from(to_signed));
        let raised = if signed { self.max(self.like(if to_signed { !highest } else { 0 }), true) } else { self };
        if bits < self.bits() || (to_signed && !signed) { raised.min(self.like(highest), signed) } else { raised }
    }

    /// `>>`, modulo the size, shifting in the sign or zeros.
    pub fn shift_right(self, count: impl Term, signed: bool) -> Self {
        self.binary(if signed { Op::SShr } else { Op::UShr }, count)
    }

    /// `<<` by any count.
    pub fn shift_left_far(self, count: Self) -> Self {
        count.below(self.bits()).select(self << count, 0)
    }

    /// `>>` by any count.
    pub fn shift_right_far(self, count: Self, signed: bool) -> Self {
        if signed {
            return self.shift_right(count.min(self.bits() - 1, false), true);
        }
        count.below(self.bits()).select(self >> count, 0)
    }

    pub fn low(self) -> Self {
        if self.ty() == Type::B64 { self.unary(Op::Low) } else { self }
    }

    pub fn high(self) -> Self {
        self.unary(Op::High)
    }

    pub fn pack(self, high: impl Term) -> Self {
        self.binary(Op::Pack, high)
    }

    pub fn widen(self, signed: bool) -> Self {
        match self.ty() {
            Type::B32 if signed => self.pack(self.shift_right(31, true)),
            Type::B32 => self.pack(0),
            _ => self,
        }
    }

    /// A `B64` if that many `bits` need one, else a `B32`.
    pub fn resize(self, bits: u32, signed: bool) -> Self {
        if bits > 32 { self.widen(signed) } else { self.low() }
    }

    /// Part number `index` of those with `bits` bits, filled up with its sign or with zeros.
    pub fn part(self, index: u32, bits: u32, signed: bool) -> Self {
        let lowest = index * bits;
        if bits >= self.bits() {
            self
        } else if self.ty() == Type::B64 {
            (if lowest < 32 { self.low() } else { self.high() }).part(lowest % 32 / bits, bits, signed)
        } else if signed {
            (self << (32 - bits - lowest)).shift_right(32 - bits, true)
        } else {
            (self >> lowest) & (u32::MAX >> (32 - bits))
        }
    }

    /// Puts the low `bits` of each part side by side, the first lowest. There is at least one.
    pub fn join(parts: &[Self], bits: u32) -> Self {
        match *parts {
            [only] => only,
            _ if parts.len() as u32 * bits > 32 => {
                let (low, high) = parts.split_at(parts.len() / 2);
                Self::join(low, bits).pack(Self::join(high, bits))
            }
            _ => {
                let placed = parts.iter().zip(0..).map(|(part, index)| part.part(0, bits, false) << (index * bits));
                placed.fold(parts[0].like(0), |all, part| all | part)
            }
        }
    }

    pub fn warp(self, op: WarpOp, members: Option<Self>) -> Self {
        self.code.define(|b| b.warp(op, self.value, members.map(|mask| mask.value)))
    }

    /// This value in another lane.
    pub fn shuffle(self, lane: Self, members: Option<Self>) -> Self {
        if self.ty() == Type::B64 {
            return self.low().shuffle(lane, members).pack(self.high().shuffle(lane, members));
        }
        self.code.define(|b| b.shuffle(self.value, lane.value, members.map(|mask| mask.value)))
    }
}
