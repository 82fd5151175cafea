//! The declarations of each memory, and the functions that read and write it.

use super::{
    Binding, Floats,
    expression::{self, combination},
    interface::Interface,
    library::Library,
    survey::{Memory, Survey},
};
use crate::kernel::ir::*;
use alloc::{format, string::String};

const ACCESS: &str = include_str!("library/access.wgsl");
const PLAIN_WORDS: &str = include_str!("library/plain_words.wgsl");
const ATOMIC_WORDS: &str = include_str!("library/atomic_words.wgsl");

const NATIVE_ATOMIC: &str = "\
fn $space_$name($parameters, value: u32, site: u32) -> u32 {
  let at = $write_place($address, 4u, site);
  if at == NOWHERE { return 0u; }
  return $operation(&$space_memory[at >> 2u], value);
}";

const RETRIED_ATOMIC: &str = "\
fn $space_$name($parameters, value: u32, site: u32) -> u32 {
  var old = $space_load32($address, site);
  loop {
    let found = $space_compare_exchange($address, old, $operation, site);
    if found == old { break; }
    old = found;
  }
  return old;
}";

impl Memory {
    /// What the names of its functions start with.
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Constant(_) => "constant",
            Self::Buffer(_) => "buffer",
            Self::Shared => "shared",
            Self::Local => "local",
            Self::Generic(_) => "generic",
        }
    }

    pub(super) fn segment(self) -> Value {
        match self {
            Self::Constant(index) => index.into(),
            Self::Buffer(segment) | Self::Generic(segment) => segment,
            Self::Shared => SHARED_SEGMENT.into(),
            Self::Local => LOCAL_SEGMENT.into(),
        }
    }

    /// Whether its functions take the segment before the offset.
    pub(super) fn has_segments(self) -> bool {
        !matches!(self, Self::Shared | Self::Local)
    }
}

const ANY_BUFFER: Memory = Memory::Buffer(Value::UNUSED);

fn instantiate(template: &str, memory: Memory) -> String {
    let (parameters, address) = if memory.has_segments() {
        ("segment: u32, offset: u32", "segment, offset")
    } else {
        ("offset: u32", "offset")
    };
    template
        .replace("$write_place", if memory == ANY_BUFFER { "buffer_write_place" } else { "$space_place" })
        .replace("$space", memory.prefix())
        .replace("$parameters", parameters)
        .replace("$address", address)
}

fn is_atomic(survey: &Survey, memory: Memory) -> bool {
    (memory == ANY_BUFFER && survey.atomic_buffers) || (memory == Memory::Shared && survey.atomic_shared)
}

/// Adds each memory, with its loads and stores.
pub(super) fn declare(library: &mut Library, survey: &Survey, interface: &Interface) {
    let word = |memory| if is_atomic(survey, memory) { "atomic<u32>" } else { "u32" };
    let storage = |binding: Binding, name: &str, word: &str| {
        format!("@group(0) @binding({}) var<storage, read_write> {name}_memory: array<{word}>;", binding as u32)
    };
    let words = |bytes: u32| bytes.div_ceil(4).max(1);
    let shared = format!("{}, {}", word(Memory::Shared), words(interface.shared_bytes));
    library.add(&format!("var<workgroup> shared_memory: array<{shared}>;"));
    library.add(&storage(Binding::Buffers, "buffer", word(ANY_BUFFER)));
    library.add(&match interface.local_stride() {
        0 => format!("var<private> local_memory: array<u32, {}>;", words(interface.local_bytes)),
        _ => storage(Binding::Local, "local", "u32"),
    });
    for memory in [Memory::Constant(0), ANY_BUFFER, Memory::Shared, Memory::Local] {
        library.add(&instantiate(ACCESS, memory));
        library.add(&instantiate(if is_atomic(survey, memory) { ATOMIC_WORDS } else { PLAIN_WORDS }, memory));
    }
}

/// Adds each memory's function for an atomic, and returns what their names end with.
pub(super) fn declare_atomic(library: &mut Library, survey: &Survey, op: AtomicOp, floats: Floats) -> String {
    let (name, result) = match op {
        AtomicOp::CompareExchange => return "compare_exchange".into(),
        AtomicOp::Apply(op) => (expression::name(op), combination(op, floats)),
        AtomicOp::Exchange => ("exchange".into(), "value".into()),
        AtomicOp::IncrementWrap => ("increment".into(), "increment_wrap(old, value)".into()),
        AtomicOp::DecrementWrap => ("decrement".into(), "decrement_wrap(old, value)".into()),
    };
    let native = match op {
        AtomicOp::Exchange => Some("atomicExchange"),
        AtomicOp::Apply(Op::Add) => Some("atomicAdd"),
        AtomicOp::Apply(Op::And) => Some("atomicAnd"),
        AtomicOp::Apply(Op::Or) => Some("atomicOr"),
        AtomicOp::Apply(Op::Xor) => Some("atomicXor"),
        AtomicOp::Apply(Op::UMin) => Some("atomicMin"),
        AtomicOp::Apply(Op::UMax) => Some("atomicMax"),
        _ => None,
    };
    let name = format!("atomic_{name}");
    for memory in [ANY_BUFFER, Memory::Shared, Memory::Local] {
        let native = native.filter(|_| is_atomic(survey, memory));
        let (template, operation) = native.map_or((RETRIED_ATOMIC, result.as_str()), |native| (NATIVE_ATOMIC, native));
        library.add(&instantiate(&template.replace("$name", &name).replace("$operation", operation), memory));
    }
    name
}

/// Adds `generic_{name}`, which picks a memory by the segment and passes `operands` on to its function.
pub(super) fn declare_generic(
    library: &mut Library,
    interface: &Interface,
    name: &str,
    operands: &[(&str, &str)],
    result: Option<&str>,
) {
    let parameters: String = operands.iter().map(|(name, ty)| format!("{name}: {ty}, ")).collect();
    let arguments: String = operands.iter().map(|(name, _)| format!("{name}, ")).collect();
    let (returns, verb) = result.map(|ty| (format!(" -> {ty}"), "return ")).unwrap_or_default();
    let mut text = format!("fn generic_{name}(segment: u32, offset: u32, {parameters}site: u32){returns} {{\n");
    text += "  switch segment {\n";
    // A memory that the kernel lacks is as empty as a buffer that the launch lacks.
    let others = [("SHARED", "shared", interface.shared_bytes), ("LOCAL", "local", interface.local_bytes)];
    for (segment, prefix, _) in others.into_iter().filter(|&(.., bytes)| bytes > 0) {
        text += &format!("    case {segment}_SEGMENT: {{ {verb}{prefix}_{name}(offset, {arguments}site); }}\n");
    }
    text += &format!("    default: {{ {verb}buffer_{name}(segment, offset, {arguments}site); }}\n  }}\n}}");
    library.add(&text);
}
