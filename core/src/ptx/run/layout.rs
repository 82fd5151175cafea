//! Where a kernel's data lies, and what its addresses are.
//!
//! An address in shared, local, constant or parameter memory is an offset. A global or generic address has the number
//! of a buffer, or of a segment, in its high half, and [`POINTER_BIAS`] plus the offset in its low half.

use crate::{
    kernel::{LOCAL_SEGMENT, POINTER_BIAS, SHARED_SEGMENT, limits::MAX_BUFFER_BYTES},
    ptx::{
        Space, Type, abridged,
        syntax::{Constant, FunctionId, InitialValue, Linkage, Module, Name, Symbol, Usage, Variable},
    },
    source::Diagnostic,
};
use alloc::{format, vec, vec::Vec};
use hashbrown::HashMap;

// Buffer 0 is empty, for the null pointer to point at.
pub(super) const PARAMETERS: u32 = 1;
pub(super) const GLOBALS: u32 = 2;
pub(super) const CONSTANTS: u32 = 3;
pub(super) const FIRST_ARGUMENT: u32 = 4;

/// The generic address of a buffer or segment.
pub(super) fn start_of(segment: u32) -> u64 {
    u64::from(segment) << 32 | u64::from(POINTER_BIAS)
}

/// The buffer or segment that holds the variables of a state space.
pub(super) fn segment(space: Space) -> u32 {
    match space {
        Space::Shared => SHARED_SEGMENT,
        Space::Local => LOCAL_SEGMENT,
        Space::Const => CONSTANTS,
        Space::Param => PARAMETERS,
        _ => GLOBALS,
    }
}

/// What a pointer to a function holds. It is never 0, and even, as C++ needs for pointers to members.
pub(super) fn function_address(module: &Module, id: FunctionId) -> u32 {
    (module.definition(id).0 + 1).wrapping_mul(16)
}

/// The bits of a number as an operand or initial value of a type.
pub(super) fn constant_bits(constant: Constant, ty: Type) -> u64 {
    match (constant, ty) {
        (Constant::Integer { bits, .. }, Type::Pred) => (bits != 0).into(),
        (Constant::Integer { bits, .. }, Type::F32) => (bits as i64 as f32).to_bits().into(),
        (Constant::Integer { bits, .. }, Type::F64) => (bits as i64 as f64).to_bits(),
        (Constant::Integer { bits, .. }, _) => bits,
        (Constant::F32(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
        (Constant::F32(bits), _) => bits.into(),
        (Constant::F64(bits), _) if ty.bits() == 64 => bits,
        (Constant::F64(bits), _) => (f64::from_bits(bits) as f32).to_bits().into(),
    }
}

/// Sets aside room for a variable after `used` bytes. It saturates, so that a limit catches what is too large.
pub(super) fn place(used: &mut u32, variable: &Variable) -> u32 {
    let offset = u64::from(*used).checked_next_multiple_of(variable.alignment()).unwrap_or(u64::MAX);
    *used = offset.saturating_add(variable.bytes()).try_into().unwrap_or(u32::MAX);
    offset.try_into().unwrap_or(u32::MAX)
}

/// The places of all variables but those in a function's frame, and what the buffers start with.
pub(super) struct Layout {
    pub offsets: HashMap<Symbol, u32>,
    pub globals: Vec<u8>,
    pub constants: Vec<u8>,
    /// Where the launch's own shared memory starts.
    pub shared_bytes: u32,
    /// The size of the local variables that are declared outside functions.
    pub local_bytes: u32,
}

impl Layout {
    /// Lays out what the kernel uses, leaving the first `shared_bytes` of shared memory free.
    pub fn new(text: &str, module: &Module, usage: &Usage, mut shared_bytes: u32) -> Result<Self, Diagnostic> {
        let mut offsets = HashMap::new();
        let (mut global_bytes, mut constant_bytes, mut local_bytes, mut dynamic) = (0, 0, 0, Vec::new());
        for &symbol in &usage.variables {
            let variable = &module[symbol.variable];
            let refuse = |why| {
                let name = abridged(&text[variable.name.range()]);
                Err(Diagnostic::error(variable.name, format!("cannot run a kernel that uses `{name}`: {why}")))
            };
            let used = match (variable.space, variable.linkage) {
                (Space::Shared, Linkage::Extern) => {
                    dynamic.push(symbol);
                    continue;
                }
                (_, Linkage::Extern) => return refuse("it is defined in another module"),
                (Space::Shared, _) => &mut shared_bytes,
                (Space::Global, _) => &mut global_bytes,
                (Space::Const, _) => &mut constant_bytes,
                (Space::Local, _) if variable.owner.is_none() => &mut local_bytes,
                _ => continue,
            };
            offsets.insert(symbol, place(used, variable));
            if *used as usize > MAX_BUFFER_BYTES {
                return refuse(&format!("the variables are over the limit of {} MiB", MAX_BUFFER_BYTES >> 20));
            }
        }
        // CUDA code counts on 16 bytes for dynamic shared memory, and atomics on halves touch the whole word.
        let alignments = dynamic.iter().map(|symbol| module[symbol.variable].alignment().clamp(16, 1 << 20) as u32);
        shared_bytes = shared_bytes.next_multiple_of(alignments.fold(4, u32::max));
        offsets.extend(dynamic.into_iter().map(|symbol| (symbol, shared_bytes)));

        let [globals, constants] =
            [global_bytes, constant_bytes].map(|bytes| vec![0; bytes.next_multiple_of(4) as usize]);
        let mut layout = Self { offsets, globals, constants, shared_bytes, local_bytes };
        usage.variables.iter().try_for_each(|&symbol| layout.initialise(module, symbol))?;
        Ok(layout)
    }

    fn initialise(&mut self, module: &Module, symbol: Symbol) -> Result<(), Diagnostic> {
        let variable = &module[symbol.variable];
        for initial in variable.initialiser.iter().flatten() {
            let refusal = || Diagnostic::error(initial.span, "cannot run a kernel that uses this initial value");
            let bits = match initial.value {
                InitialValue::Constant(constant) => constant_bits(constant, variable.ty),
                InitialValue::Address { name, offset, is_generic, byte } => {
                    let address = self.address_of(module, name, is_generic).ok_or_else(refusal)?;
                    address.wrapping_add_signed(offset) >> (8 * byte.unwrap_or(0)) & byte.map_or(u64::MAX, |_| 0xff)
                }
            };
            let memory = match variable.space {
                Space::Global => &mut self.globals,
                Space::Const => &mut self.constants,
                _ => return Err(refusal()),
            };
            let size = variable.ty.bits().div_ceil(8) as usize;
            let whole = &mut memory[self.offsets[&symbol] as usize..][..variable.bytes() as usize];
            let position = usize::try_from(initial.position).unwrap_or(usize::MAX);
            let scalar = whole.chunks_exact_mut(size).nth(position).ok_or_else(refusal)?;
            scalar.copy_from_slice(&u128::from(bits).to_le_bytes()[..size]);
        }
        Ok(())
    }

    fn address_of(&self, module: &Module, name: Name, is_generic: bool) -> Option<u64> {
        match name {
            Name::Function(id) => Some(function_address(module, id).into()),
            Name::Variable(symbol) => {
                let space = module[symbol.variable].space;
                let start = if is_generic || space == Space::Global { start_of(segment(space)) } else { 0 };
                Some(start + u64::from(*self.offsets.get(&symbol)?))
            }
            _ => None,
        }
    }
}
