//! Lowers a shader to the kernel IR.
//!
//! Each component of each register becomes a variable when it is first used, and the code that gives it its
//! first value goes to the entry block.

mod arithmetic;
mod flow;
mod fragment;
mod math;
mod memory;
mod registers;
mod stage;
mod texture;
mod vector;
mod wide;

pub(super) use texture::Addressing;

use super::{Job, Program, Register};
use crate::{
    kernel::{self, BadAccess, BlockId, Builder, Kernel, Reg, Value, raster::Fragment},
    source::{Diagnostic, Span},
    tgsi::{Components, Family, File, Instruction, Opcode, Operand, PropertyName, Stage, Target, Vocabulary},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};

type Lowering<T = ()> = Result<T, String>;
type Vector = [Value; 4];

const ZERO: Value = Value::UNUSED;
const ONE: Value = Value::constant(kernel::Type::B32, 1f32.to_bits() as u64);

/// Where a vertex or fragment shader's inputs come from, and where its outputs go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plumbing {
    /// From a job's arrays to arrays.
    Arrays,
    /// From the rasteriser to pixels.
    Pixels,
    /// From the rasteriser to both pixels and arrays.
    Probe,
}

/// What one of a launch's buffers holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    Constants(u32),
    Buffer(u32),
    Counters(u32),
    Texture(u32),
    Image(u32),
    Input(Register),
    Output(u32),
    /// A word for each invocation.
    Killed,
    /// The number of invocations.
    Count,
    /// The bytes in each `BUFFER`.
    BufferSizes,
    Triangles,
    Quads,
    Pixels,
}

impl Slot {
    /// What messages call it.
    pub fn name(self) -> String {
        let register = match self {
            Self::Constants(unit) => return format!("`CONST[{unit}]`"),
            Self::Texture(unit) => return format!("texture {unit}"),
            Self::Buffer(unit) => Register::new(File::Buffer, unit),
            Self::Counters(unit) => Register::new(File::HardwareAtomic, unit),
            Self::Image(unit) => Register::new(File::Image, unit),
            Self::Output(index) => Register::new(File::Output, index),
            Self::Input(register) => register,
            _ => return "the pipeline's state".into(),
        };
        format!("`{register}`")
    }
}

/// One component of a register.
pub(super) type Cell = (Register, usize);

/// How an instruction takes an operand's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Float,
    Integer,
}

/// What a shader does with its registers and resources.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    /// The inputs, system values and constants that it reads, as the first instruction takes them.
    pub reads: BTreeMap<Cell, Kind>,
    /// The components of outputs that it may write.
    pub writes: BTreeSet<Cell>,
    /// The buffers and images that it reads at computed addresses.
    pub loads: BTreeSet<Slot>,
    /// The textures and images that it uses, each with the target and sampler that it is first used with.
    pub targets: BTreeMap<Slot, (Target, u32)>,
    /// Whether it compares the invocations of a quad.
    pub takes_derivatives: bool,
}

/// A kernel, with what its launches need.
#[derive(Clone, Debug)]
pub(super) struct Lowered {
    pub kernel: Kernel,
    pub slots: Vec<Slot>,
    /// The inputs that the rasteriser must interpolate, in order.
    pub varyings: Vec<Cell>,
    pub usage: Usage,
}

/// An instruction with its operands.
#[derive(Clone, Copy)]
struct Step<'a> {
    instruction: &'a Instruction,
    opcode: Opcode,
    dst: &'a [Operand],
    src: &'a [Operand],
}

struct Lowerer<'a> {
    b: Builder,
    program: &'a Program,
    job: &'a Job,
    plumbing: Plumbing,
    /// The block that gives variables their first values.
    entry: BlockId,
    registers: registers::Registers,
    flow: flow::Flow,
    /// This invocation's index in the launch; 0 in a compute shader, whose invocations share their inputs.
    index: Value,
    fragment: Option<Fragment>,
    /// Whether the invocation runs only for its quad, if it ever may.
    is_helper: Option<Reg>,
    clock: Option<Reg>,
    zero_wins: bool,
    slots: Vec<Slot>,
    varyings: Vec<Cell>,
    usage: Usage,
}

/// Lowers a program. Of the job, only the textures' and images' layouts, the samplers and the size of shared
/// memory go into the kernel.
pub(super) fn lower(program: &Program, job: &Job, plumbing: Plumbing) -> Result<Lowered, Diagnostic> {
    let shader = program.shader();
    let b = Builder::new("main", BadAccess::Ignore);
    let is_set = |name| shader.property(name).is_some_and(|value| value != 0);
    let mut lowerer = Lowerer {
        entry: b.current_block(),
        b,
        program,
        job,
        plumbing,
        registers: registers::Registers::default(),
        flow: flow::Flow::default(),
        index: ZERO,
        fragment: None,
        is_helper: None,
        clock: None,
        zero_wins: is_set(PropertyName::LegacyMathRules) || is_set(PropertyName::MulZeroWins),
        slots: Vec::new(),
        varyings: Vec::new(),
        usage: Usage::default(),
    };
    let at_header = |message| Diagnostic::error(program.header(), message);
    lowerer.plan_flow();
    lowerer.begin();
    lowerer.plan_indexing().map_err(at_header)?;
    for ((instruction, span), number) in shader.instructions().zip(0..) {
        let (dst, src) = (shader.destinations(instruction), shader.sources(instruction));
        let step = Step { instruction, opcode: instruction.opcode, dst, src };
        lowerer.instruction(step, number, span).map_err(|message| Diagnostic::error(span, message))?;
        if lowerer.b.is_too_large() {
            break;
        }
    }
    lowerer.close_flow()?;
    lowerer.finish_invocation().map_err(at_header)?;
    lowerer.name_variables();
    let Lowerer { b, slots, varyings, usage, .. } = lowerer;
    let kernel = b.finish().map_err(|error| Diagnostic { span: error.span.max(program.header()), ..error })?;
    Ok(Lowered { kernel, slots, varyings, usage })
}

impl Lowerer<'_> {
    fn instruction(&mut self, step: Step, number: u32, span: Span) -> Lowering {
        use Opcode::*;
        let (shape, name) = (step.opcode.shape(), step.opcode.name());
        let has_effects = shape.destinations == 0 || shape.family == Family::Atomic || step.opcode == Store;
        if has_effects && step.instruction.predicate.is_some() {
            return Err(format!("a predicate on `{name}` cannot be run: it decides only which components are written"));
        }
        self.flow.number = number;
        if shape.family == Family::Flow {
            return self.control(step, span);
        }
        self.b.source(span);
        match (shape.family, step.opcode) {
            (Family::Geometry, _) => Err(format!("`{name}` is only for geometry shaders")),
            (Family::Fragment, _) if self.program.stage() != Stage::Fragment => {
                Err(format!("`{name}` is only for fragment shaders"))
            }
            (Family::Fragment, _) => self.fragment_instruction(step),
            (Family::Subgroup, _) | (_, Clock) => self.subgroup(step),
            (Family::Texture | Family::Sample | Family::Query, _) => self.texture(step),
            (Family::Memory | Family::Atomic, _) => self.memory(step),
            (Family::Double | Family::Int64, _) => self.wide_arithmetic(step),
            _ if shape.components == Components::Each => self.componentwise(step),
            (Family::Conversion, Pk2h | Pk2us | Pk4b | Pk4ub | Up2h | Up2us | Up4b | Up4ub) => self.packing(step),
            (Family::Conversion, _) => self.wide_conversion(step),
            _ => self.vector(step),
        }
    }

    /// The index of a buffer in the launch.
    fn slot(&mut self, slot: Slot) -> u32 {
        let index = self.slots.iter().position(|&known| known == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.slots.len() - 1
        });
        index as u32
    }

    /// Adds straight-line code to the entry block.
    fn at_entry<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let current = self.b.current_block();
        self.b.switch_to(self.entry);
        let result = write(self);
        self.b.switch_to(current);
        result
    }
}

/// Collects four results, the first error aside.
fn try_vector(mut component: impl FnMut(usize) -> Lowering<Value>) -> Lowering<Vector> {
    Ok([component(0)?, component(1)?, component(2)?, component(3)?])
}
