//! Writing a kernel, one instruction after another.

mod flow;
mod link;
mod ops;

use super::{ir::*, limits::*};
use crate::source::{Diagnostic, Span};
use alloc::{format, string::String, vec, vec::Vec};

/// A function of the source. It exists only while the kernel is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);

/// Makes a [`Kernel`]. Instructions go to the end of the current block.
///
/// A method that computes something returns a new temporary that nothing else writes. A [`Reg`] given as an operand
/// is read when that instruction runs: [`copy`](Self::copy) it to keep an old value. Plain moves and unused
/// results cost nothing once the kernel is optimised.
///
/// ```
/// use opscope_core::kernel::{Address, BadAccess, Builder, Builtin, Width};
///
/// let mut b = Builder::new("double", BadAccess::Fault);
/// let index = b.builtin(Builtin::LocalIndex);
/// let item = Address::buffer(0, b.mul(index, 4));
/// let old = b.load(Width::B32, item);
/// let new = b.fmul(old, 2.0f32);
/// b.store(Width::B32, item, new);
/// assert!(b.finish().is_ok());
/// ```
pub struct Builder {
    kernel: Kernel,
    /// The function that each register was made in.
    owners: Vec<Option<FunctionId>>,
    drafts: Vec<Draft>,
    functions: Vec<Function>,
    current: BlockId,
    span: Span,
    size: usize,
}

/// A block that may still call or return. Until it is ended, it returns.
struct Draft {
    block: Block,
    link: Link,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// The block's terminator is all there is to it.
    None,
    /// It calls a function, and then jumps.
    Call(FunctionId),
    Return,
}

struct Function {
    entry: BlockId,
    /// Callers put arguments here, and find results here. These belong to no function, so no call saves them.
    arguments: Vec<Reg>,
    results: Vec<Reg>,
    /// Where its local memory starts.
    frame: Reg,
    frame_bytes: u32,
}

const ENTRY: FunctionId = FunctionId(0);

impl Builder {
    /// Starts a kernel, in the first block of its entry function.
    pub fn new(name: &str, bad_access: BadAccess) -> Self {
        let kernel = Kernel {
            blocks: Vec::new(),
            registers: vec![Type::B32],
            variables: Vec::new(),
            functions: Vec::new(),
            call_depth: Reg { index: 0, ty: Type::B32 },
            shared_bytes: 0,
            local_bytes: 0,
            bad_access,
            hidden_shared: Vec::new(),
            barrier_rule: BarrierRule::All,
        };
        let (drafts, functions, span) = Default::default();
        let mut builder = Self { kernel, owners: vec![None], drafts, functions, current: BlockId(0), span, size: 0 };
        builder.declare_function(name, &[], &[]);
        builder
    }

    /// Expands calls, orders the blocks, and checks types and limits.
    pub fn finish(mut self) -> Result<Kernel, Diagnostic> {
        let over = |what: String| Err(Diagnostic::error(Span::default(), format!("the kernel has more than {what}")));
        // Linking adds to the size.
        let Some(blocks) = (!self.is_too_large()).then(|| self.link()).filter(|_| !self.is_too_large()) else {
            return over(format!("{MAX_INSTRUCTIONS} operations"));
        };
        self.kernel.blocks = in_running_order(blocks);
        if self.kernel.shared_bytes > MAX_SHARED_BYTES {
            return over(format!("{} KiB of shared memory", MAX_SHARED_BYTES >> 10));
        }
        if self.kernel.local_bytes > MAX_LOCAL_BYTES {
            return over(format!("{} KiB of local memory for each invocation", MAX_LOCAL_BYTES >> 10));
        }
        self.kernel.validate()?;
        Ok(self.kernel)
    }

    /// Whether [`finish`](Self::finish) will refuse the kernel for its size, so that a lowering can stop early.
    pub fn is_too_large(&self) -> bool {
        self.size > MAX_INSTRUCTIONS
    }

    /// Starts a source instruction. The debugger stops here, and faults point at `span`.
    pub fn source(&mut self, span: Span) {
        self.span = span;
        self.push(Inst::Source(span));
    }

    /// Appends an instruction.
    pub fn push(&mut self, inst: Inst) {
        self.size += 1;
        if !self.is_too_large() {
            self.drafts[self.current.index()].block.insts.push(inst);
        }
    }

    /// A register with no name. Each call of the current function has its own; those of the entry function may be
    /// used by all functions.
    pub fn reg(&mut self, ty: Type) -> Reg {
        self.new_reg(ty, Some(self.function()))
    }

    /// A register that the debugger shows and WGSL names. The sanitizer reports a read before its first write.
    pub fn variable(&mut self, name: impl Into<String>, ty: Type, format: Format) -> Reg {
        let reg = self.reg(ty);
        self.name(name, Home::Reg(reg), format);
        reg
    }

    /// Gives a name to a register, or to a word of the entry function's local memory.
    pub fn name(&mut self, name: impl Into<String>, home: Home, format: Format) {
        self.kernel.variables.push(Variable { name: name.into(), home, format, function: self.function().0 });
    }

    /// Sets aside shared memory and returns its offset. With no bytes, it gives the place where the launch's own
    /// shared memory starts, provided that nothing is set aside later.
    pub fn allocate_shared(&mut self, bytes: u32, align: u32) -> u32 {
        allocate(&mut self.kernel.shared_bytes, bytes, align)
    }

    /// Sets aside shared memory that the source cannot see, and that the sanitizer therefore leaves alone.
    pub fn allocate_hidden_shared(&mut self, bytes: u32, align: u32) -> u32 {
        let offset = self.allocate_shared(bytes, align);
        self.kernel.hidden_shared.push(offset..self.kernel.shared_bytes);
        offset
    }

    /// Relaxes what the sanitizer expects of barriers, which at first is [`BarrierRule::All`].
    pub fn set_barrier_rule(&mut self, rule: BarrierRule) {
        self.kernel.barrier_rule = rule;
    }

    /// Sets aside local memory for each call of the current function, and returns its place in the
    /// [`frame`](Self::frame). Frames are aligned to 16 bytes.
    pub fn allocate_local(&mut self, bytes: u32, align: u32) -> u32 {
        let function = self.function();
        allocate(&mut self.functions[function.0 as usize].frame_bytes, bytes, align)
    }

    /// The offset in [`Space::Local`] of the current function's frame. The entry function's is the constant 0.
    pub fn frame(&self) -> Value {
        match self.function() {
            ENTRY => 0.into(),
            FunctionId(index) => self.functions[index as usize].frame.into(),
        }
    }

    /// Writes a register.
    pub fn set(&mut self, dst: Reg, value: impl Into<Value>) {
        self.push(compute(dst, Op::Copy, &[value.into()]));
    }

    /// Asks for a fact about the launch or the invocation.
    pub fn builtin(&mut self, builtin: Builtin) -> Value {
        self.define(Type::B32, |dst| Inst::Builtin { dst, builtin })
    }

    /// See [`Inst::Load`].
    pub fn load(&mut self, width: Width, address: Address) -> Value {
        self.define(width.ty(), |dst| Inst::Load { dst, width, address })
    }

    /// See [`Inst::Store`].
    pub fn store(&mut self, width: Width, address: Address, value: impl Into<Value>) {
        self.push(Inst::Store { width, address, value: value.into() });
    }

    /// See [`Inst::Atomic`].
    pub fn atomic(&mut self, op: AtomicOp, address: Address, value: impl Into<Value>) -> Value {
        let value = value.into();
        self.define(value.ty(), |dst| Inst::Atomic { dst, op, address, value, expected: Value::UNUSED })
    }

    /// See [`AtomicOp::CompareExchange`].
    pub fn compare_exchange(&mut self, address: Address, expected: Value, value: Value) -> Value {
        self.define(value.ty(), |dst| Inst::Atomic { dst, op: AtomicOp::CompareExchange, address, value, expected })
    }

    /// See [`Inst::Warp`]. With `members` and an unused result, a ballot is a barrier for those lanes.
    pub fn warp(&mut self, op: WarpOp, value: impl Into<Value>, members: Option<Value>) -> Value {
        self.define(Type::B32, |dst| Inst::Warp { dst, op, value: value.into(), lane: Value::UNUSED, members })
    }

    /// See [`WarpOp::Shuffle`].
    pub fn shuffle(&mut self, value: Value, lane: impl Into<Value>, members: Option<Value>) -> Value {
        self.define(Type::B32, |dst| Inst::Warp { dst, op: WarpOp::Shuffle, value, lane: lane.into(), members })
    }

    /// See [`Inst::Print`].
    pub fn print(&mut self, format: Value, arguments: Value) -> Value {
        self.define(Type::B32, |dst| Inst::Print { dst, format, arguments })
    }

    fn define(&mut self, ty: Type, inst: impl FnOnce(Reg) -> Inst) -> Value {
        let dst = self.reg(ty);
        self.push(inst(dst));
        dst.into()
    }

    fn new_reg(&mut self, ty: Type, owner: Option<FunctionId>) -> Reg {
        self.kernel.registers.push(ty);
        self.owners.push(owner);
        Reg { index: self.owners.len() as u32 - 1, ty }
    }

    fn function(&self) -> FunctionId {
        FunctionId(self.drafts[self.current.index()].block.function)
    }
}

/// Saturates, so that `finish` sees an oversized total.
fn allocate(used: &mut u32, bytes: u32, align: u32) -> u32 {
    let offset = used.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
    *used = offset.saturating_add(bytes);
    offset
}

pub(super) fn compute(dst: Reg, op: Op, args: &[Value]) -> Inst {
    Inst::Compute { dst, op, rounding: Rounding::Nearest, args: padded(args) }
}

pub(super) fn padded(args: &[Value]) -> [Value; 3] {
    core::array::from_fn(|index| args.get(index).copied().unwrap_or(Value::UNUSED))
}
