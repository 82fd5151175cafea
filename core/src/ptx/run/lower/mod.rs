//! Lowers a kernel, and the functions that it calls, to the kernel IR.
//!
//! A register of 8 or 16 bits lives in a `B32` whose other bits are zero.

mod atomic;
mod barrier;
mod bits;
mod compare;
mod convert;
mod float;
mod flow;
mod formats;
mod instruction;
mod integer;
mod matrix;
mod mbarrier;
mod memory;
mod operands;
mod special;
mod video;
mod warp;
mod word;

use super::layout::Layout;
use crate::{
    kernel::{self as ir, BadAccess, Builder, Kernel, Reg},
    ptx::{
        Type,
        syntax::{
            FunctionId, Instruction, Module, Operand, OperandKind, Prefix, Run, Selector, Symbol, Usage, Variable,
        },
    },
    source::Diagnostics,
};
use alloc::string::String;
use core::cell::RefCell;
use hashbrown::{HashMap, HashSet};
use instruction::{Instr, Lowered};
use word::Code;

struct Lowering<'a> {
    text: &'a str,
    module: &'a Module,
    usage: &'a Usage,
    layout: &'a Layout,
    code: Code<'a>,
    functions: HashMap<FunctionId, ir::FunctionId>,
    barriers: barrier::Barriers,
    /// What `%clock` and the timers count.
    clock: Reg,
    /// The top of the memory that `alloca` hands out, and its end.
    alloca: Option<(Reg, u32)>,
    frame: Frame,
    refusals: Diagnostics,
    /// The messages of the refusals, each of which is given once.
    refused: HashSet<String>,
}

/// What belongs to the function that is being lowered.
#[derive(Default)]
struct Frame {
    is_kernel: bool,
    /// The lanes of each register, and the words of each parameter that is kept in registers.
    registers: HashMap<(Symbol, u32), Reg>,
    /// The offsets in the frame of variables in local memory.
    locals: HashMap<Symbol, u32>,
    /// The block that starts at each instruction that is jumped to.
    labels: HashMap<u32, ir::BlockId>,
    results: Run<Variable>,
    carry: Option<Reg>,
    /// The top of `alloca`'s memory on entry.
    alloca_on_entry: Option<Reg>,
}

/// Lowers a kernel whose parameters lie at the given offsets.
pub(super) fn lower(
    text: &str,
    module: &Module,
    kernel: FunctionId,
    usage: &Usage,
    parameters: impl Iterator<Item = (Symbol, u32)>,
) -> Result<(Kernel, Layout), Diagnostics> {
    let builder = RefCell::new(Builder::new(&text[module[kernel].name.range()], BadAccess::Fault));
    let code = Code(&builder);
    let barriers = barrier::Barriers::new(code, module, usage);
    let mut layout = Layout::new(text, module, usage, barriers.shared_bytes)?;
    layout.offsets.extend(parameters);
    code.with(|b| b.allocate_shared(layout.shared_bytes - barriers.shared_bytes, 1));
    code.with(|b| b.allocate_local(layout.local_bytes, 1));

    let (functions, frame, refusals, refused) = Default::default();
    let (clock, alloca) = (code.reg(ir::Type::B64), memory::reserve_alloca(code, module, usage));
    let mut lowering = Lowering {
        text,
        module,
        usage,
        layout: &layout,
        code,
        functions,
        barriers,
        clock,
        alloca,
        frame,
        refusals,
        refused,
    };
    let callees = usage.functions.iter().copied().filter(|&id| id != kernel && module[id].body.is_some());
    for id in callees.clone() {
        let declared = lowering.declare(id);
        lowering.report(declared);
    }
    [kernel].into_iter().chain(callees).for_each(|id| lowering.function(id));

    let mut refusals = lowering.refusals;
    if refusals.has_errors() {
        refusals.sort();
        return Err(refusals);
    }
    let finished = builder.into_inner().finish().map_err(|mut problem| {
        if problem.span.is_empty() {
            problem.span = module[kernel].name;
        }
        problem
    });
    Ok((finished?, layout))
}

impl Lowering<'_> {
    fn report(&mut self, lowered: Lowered) {
        if let Err(refusal) = lowered
            && self.refused.insert(refusal.message.clone())
        {
            self.refusals.push(*refusal);
        }
    }

    fn function(&mut self, id: FunctionId) {
        let Some(body) = self.module[id].body else { return };
        let entered = self.enter(id);
        self.report(entered);
        for (instruction, index) in self.module.code(id).iter().zip(body.instructions.start..) {
            if self.code.with(|b| b.is_too_large()) {
                return;
            }
            self.pass_label(index);
            let lowered = self.guarded(instruction);
            self.report(lowered);
        }
        self.pass_label(body.instructions.end);
        let left = self.leave();
        self.report(left);
    }

    fn guarded(&mut self, instruction: &Instruction) -> Lowered {
        self.code.with(|b| b.source(instruction.span));
        let mut instr = Instr::new(self.module, instruction);
        let guard = instruction.guard.map(|guard| {
            let prefix = if guard.is_negated { Prefix::Not } else { Prefix::None };
            let kind = OperandKind::Name { name: guard.predicate, prefix, selector: Selector::None };
            self.read(Operand { span: guard.span, kind }, Type::Pred)
        });
        match guard.transpose()? {
            guard if instr.opcode == "bra" => self.bra(&mut instr, guard),
            Some(guard) => guard.then(|| self.instruction(&mut instr)),
            None => self.instruction(&mut instr),
        }?;
        instr.finish()
    }

    fn instruction(&mut self, i: &mut Instr) -> Lowered {
        let is_float = i.peek_type().is_some_and(formats::is_float);
        match i.opcode {
            "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2"
            | "ex2" | "tanh" | "min" | "max"
                if is_float =>
            {
                self.float_arithmetic(i)
            }
            "abs" | "neg" | "copysign" if is_float => self.float_sign(i),
            "testp" => self.testp(i),

            "add" | "sub" | "addc" | "subc" => self.add(i),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.multiply(i),
            "div" | "rem" | "abs" | "neg" | "min" | "max" | "sad" => self.integer_arithmetic(i),
            "dp4a" | "dp2a" => self.dot_product(i),

            "and" | "or" | "xor" | "not" | "cnot" | "shl" | "shr" | "popc" | "clz" | "brev" | "bfind" | "bfe"
            | "bfi" | "szext" | "bmsk" | "shf" | "prmt" | "fns" => self.bit_operation(i),
            "lop3" => self.lop3(i),

            "setp" => self.setp(i),
            "set" => self.set(i),
            "selp" | "slct" => self.select(i),
            "cvt" => self.cvt(i),

            "mov" => self.mov(i),
            "ld" | "ldu" => self.ld(i),
            "st" => self.st(i),
            "cvta" => self.cvta(i),
            "isspacep" => self.isspacep(i),
            "cp" => self.cp_async(i),
            "alloca" | "stacksave" | "stackrestore" => self.alloca(i),
            "atom" | "red" => self.atomic(i),

            "brx" => self.brx(i),
            "call" => self.call(i),
            "ret" => {
                i.take("uni");
                self.leave()
            }
            "bar" | "barrier" => self.barrier(i),
            "mbarrier" => self.mbarrier(i),
            "shfl" => self.shfl(i),
            "vote" | "activemask" | "match" | "redux" | "elect" => self.warp_collective(i),

            "ldmatrix" | "stmatrix" => self.matrix_access(i),
            "movmatrix" => self.movmatrix(i),
            "mma" => self.mma(i),
            "wmma" => self.wmma(i),

            "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => self.scalar_video(i),
            "vmad" => self.vmad(i),
            "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" => self.packed_video(i, 2),
            "vadd4" | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => self.packed_video(i, 4),

            _ => self.without_sources(i),
        }
    }

    /// Instructions whose modifiers and sources cannot change a result.
    fn without_sources(&mut self, i: &mut Instr) -> Lowered {
        match i.opcode {
            "exit" => self.code.with(Builder::exit),
            "trap" => self.code.with(|b| b.trap("the kernel ran `trap`")),
            "membar" | "fence" => self.code.fence(),
            "createpolicy" => self.result(i, Type::B64, self.code.word(0u64))?,
            "nanosleep" | "brkpt" | "pmevent" | "prefetch" | "prefetchu" | "applypriority" | "discard"
            | "griddepcontrol" | "setmaxnreg" => {}
            _ => return i.unsupported(),
        }
        i.ignore_all();
        Ok(())
    }
}
