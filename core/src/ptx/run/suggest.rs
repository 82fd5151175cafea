//! A launch for a kernel that nobody has described: a few likely ones are tried until one runs without a fault.

use super::{Argument, Item, Parameter, Program, Role, volume};
use crate::{
    kernel::{
        Launch,
        cpu::{self, Checks},
    },
    ptx::{
        Space,
        syntax::{Linkage, Module, Name, OperandKind, Selector, Usage},
    },
};
use alloc::{format, string::String, vec::Vec};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// The steps that each block of a trial may take.
const TRIAL_FUEL: u64 = 100_000;

/// A kernel that may need more memory than this is not tried.
const TRIAL_BYTES: usize = 32 << 20;

/// The items in each buffer when the threads give no clue.
const AMPLE_ITEMS: u32 = 1 << 16;

/// The dynamic shared memory for a kernel that uses some.
const SHARED_BYTES: u32 = 16 << 10;

const FLOAT_VALUE: f64 = 2.0;

/// What a kernel reads of its launch.
#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    thread_axes: [bool; 3],
    block_axes: [bool; 3],
    has_dynamic_shared: bool,
}

impl Habits {
    pub fn of(module: &Module, usage: &Usage) -> Self {
        let mut variables = usage.variables.iter().map(|symbol| &module[symbol.variable]);
        let has_dynamic_shared = variables.any(|it| (it.space, it.linkage) == (Space::Shared, Linkage::Extern));
        let mut habits = Self { has_dynamic_shared, thread_axes: [true, false, false], ..Self::default() };
        for operand in usage.instructions(module).flat_map(|instruction| &module[instruction.operands]) {
            if let OperandKind::Name {
                name: Name::Special(special), selector: Selector::Component(axis @ 0..3), ..
            } = operand.kind
            {
                habits.thread_axes[usize::from(axis)] |= special.name() == "%tid";
                habits.block_axes[usize::from(axis)] |= special.name() == "%ctaid";
            }
        }
        habits
    }
}

/// A launch in few words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// The number of blocks on each axis.
    pub grid: [u32; 3],
    /// The number of threads in a block on each axis.
    pub block: [u32; 3],
    /// The dynamic shared memory.
    pub shared_bytes: u32,
    /// One for each parameter, in terms of its [`item`](Parameter::item).
    pub arguments: Vec<Suggested>,
}

/// One argument of a [`Suggestion`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Suggested {
    /// This number, in each item of the value.
    Value(f64),
    /// A buffer of so many zeros.
    Zeros(u32),
    /// A buffer of so many items that count up from 0, and wrap if they must.
    Ramp(u32),
}

impl Suggested {
    fn numbers(self, parameter: &Parameter) -> impl Iterator<Item = f64> {
        let (count, first, step) = match self {
            Self::Value(number) => (parameter.bytes / parameter.item.bytes(), number, 0.0),
            Self::Zeros(count) => (count, 0.0, 0.0),
            Self::Ramp(count) => (count, 0.0, 1.0),
        };
        (0..count).map(move |index| first + step * f64::from(index))
    }

    fn argument(self, parameter: &Parameter) -> Argument {
        let bits = |number: f64| match parameter.item {
            Item::F32 => (number as f32).to_bits().into(),
            Item::F64 => number.to_bits(),
            _ => number as u64,
        };
        let size = parameter.item.bytes() as usize;
        let bytes =
            self.numbers(parameter).flat_map(|number| bits(number).to_le_bytes().into_iter().take(size)).collect();
        if matches!(self, Self::Value(_)) { Argument::Value(bytes) } else { Argument::Buffer(bytes) }
    }

    fn json(self, parameter: &Parameter) -> Json {
        let number = |number: f64| match parameter.item {
            Item::F32 | Item::F64 => json!(number),
            Item::U8 => json!(number as u64 as u8),
            Item::I8 => json!(number as u64 as i8),
            Item::U16 => json!(number as u64 as u16),
            Item::I16 => json!(number as u64 as i16),
            _ => json!(number as u64),
        };
        let key = format!("{:?}", parameter.item).to_ascii_lowercase();
        let array = || json!({ key: self.numbers(parameter).map(number).collect::<Json>() });
        match self {
            Self::Value(_) => json!({ "value": array() }),
            Self::Zeros(count) => json!({ "buffer": { "zeros": count * parameter.item.bytes() } }),
            Self::Ramp(_) => json!({ "buffer": array() }),
        }
    }
}

impl Program {
    /// A small launch that runs to its end, if one of those tried does; else the likeliest. This takes a few runs.
    pub fn suggestion(&self) -> Suggestion {
        let mut candidates: Vec<_> =
            [256, 128, 64, 32, 16].into_iter().flat_map(|threads| self.candidates(threads)).collect();
        let runs = |candidate: &Suggestion| {
            let launch = self.suggested_launch(candidate).map(|launch| Launch { fuel: TRIAL_FUEL, ..launch });
            launch
                .and_then(|launch| cpu::run(&self.kernel, launch, Checks::Off))
                .is_ok_and(|outcome| outcome.fault.is_none())
        };
        let bytes = self.globals.len() + self.constants.len() + self.parameters.len() * 8 * AMPLE_ITEMS as usize;
        let found = if bytes <= TRIAL_BYTES { candidates.iter().position(runs) } else { None };
        candidates.swap_remove(found.unwrap_or(0))
    }

    /// The launch that a suggestion stands for.
    pub fn suggested_launch(&self, suggestion: &Suggestion) -> Result<Launch, String> {
        let arguments = suggestion.arguments.iter().zip(&self.parameters).map(|(it, parameter)| it.argument(parameter));
        self.launch(suggestion.grid, suggestion.block, suggestion.shared_bytes, arguments.collect())
    }

    /// The job that a suggestion stands for.
    pub fn suggested_job(&self, suggestion: &Suggestion) -> Json {
        let Suggestion { grid, block, shared_bytes, arguments } = suggestion;
        let args: Json = arguments.iter().zip(&self.parameters).map(|(it, parameter)| it.json(parameter)).collect();
        json!({ "kernel": self.kernel.functions[0], "grid": grid, "block": block, "shared_bytes": shared_bytes, "args": args })
    }

    /// Launches with about so many threads in a block, the likeliest first.
    fn candidates(&self, threads: u32) -> impl Iterator<Item = Suggestion> {
        let Habits { thread_axes, block_axes, has_dynamic_shared } = self.habits;
        let threads = self.most_threads.map_or(threads, |most| most.clamp(1, threads.into()) as u32);
        let axis_count = thread_axes.into_iter().filter(|&is_used| is_used).count() as u32;
        let side = if axis_count == 1 { threads } else { 1 << (threads.ilog2() / axis_count) };
        let block = self.required_block.unwrap_or(thread_axes.map(|is_used| if is_used { side } else { 1 }));
        let blocks = if axis_count == 2 { 8 } else { 4 };
        let grid = block_axes.map(|is_used| if is_used { blocks } else { 1 });
        let total = volume(grid).saturating_mul(volume(block)).min(AMPLE_ITEMS.into()) as u32;
        let width = grid[0].saturating_mul(block[0]).min(total);
        // Whole numbers are most often sizes: of the grid, or of something that fits in it many times.
        [
            (width, total),
            (width, (8 * total).min(AMPLE_ITEMS)),
            (width, AMPLE_ITEMS),
            (16, AMPLE_ITEMS),
            (1, AMPLE_ITEMS),
        ]
        .into_iter()
        .map(move |(size, items)| {
            let suggest = |parameter: &Parameter| match (parameter.role, parameter.item) {
                (Role::Output, _) => Suggested::Zeros(items),
                (Role::Input | Role::InputOutput, _) => Suggested::Ramp(items),
                (Role::Value, Item::F32 | Item::F64) => Suggested::Value(FLOAT_VALUE),
                (Role::Value, item) if item.bytes() != parameter.bytes => Suggested::Value(0.0),
                (Role::Value, item) => Suggested::Value(if item.bytes() == 1 { 1.0 } else { size.into() }),
            };
            let shared_bytes = if has_dynamic_shared { SHARED_BYTES } else { 0 };
            Suggestion { grid, block, shared_bytes, arguments: self.parameters.iter().map(suggest).collect() }
        })
    }
}
