//! Addresses, loads, stores and copies.

use super::{
    Lowering,
    instruction::{Instr, Lowered, refuse},
    operands::without_b128,
    word::{Code, Word},
};
use crate::{
    kernel::{self as ir, Address, AtomicOp, POINTER_BIAS, Reg, Width},
    ptx::{
        Space, Type,
        run::{
            layout::{GLOBALS, segment},
            limits::ALLOCA_BYTES,
        },
        syntax::{Module, Name, Operand, OperandKind, Selector, Symbol, Usage},
    },
};
use alloc::{format, vec::Vec};

/// Modifiers that only advise the caches, or say who must see an access when we let everyone see it.
pub const HINTS: [&str; 16] =
    ["ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc", "L1", "L2", "cta", "cluster", "gpu", "sys", "weak", "mmio"];

/// Where a load or store goes.
#[derive(Clone, Copy)]
pub enum Place {
    Memory(Address),
    /// So many bytes into a call's parameter. Unless its address is taken, it is kept in registers.
    Parameter(Symbol, u32),
}

/// What `.relaxed`, `.acquire` and the like ask for.
#[derive(Clone, Copy)]
pub struct Ordering {
    is_atomic: bool,
    acquires: bool,
    releases: bool,
}

impl Ordering {
    pub fn take(i: &mut Instr) -> Self {
        let is_volatile = i.take("volatile");
        i.ignore(&HINTS);
        let word = i.take_one_of(&["relaxed", "acquire", "release", "acq_rel"]);
        let is = |name| word == Some(name) || word == Some("acq_rel");
        // Older code signals to other lanes and blocks through volatile accesses.
        Self { is_atomic: word.is_some(), acquires: is("acquire") || is_volatile, releases: is("release") }
    }

    /// Makes an access, between the fences that it needs.
    pub fn around<T>(self, code: Code, access: impl FnOnce() -> T) -> T {
        let fence_if = |wanted: bool| wanted.then(|| code.fence());
        fence_if(self.releases);
        let result = access();
        fence_if(self.acquires);
        result
    }
}

pub fn width(bits: u32) -> Width {
    match bits {
        ..=8 => Width::B8,
        9..=16 => Width::B16,
        17..=32 => Width::B32,
        _ => Width::B64,
    }
}

/// The address `bytes` further on.
pub fn advanced(address: Address, bytes: Word) -> Address {
    Address { offset: (bytes.code.word(address.offset) + bytes).value, ..address }
}

/// Element `index` of a vector of `count`. The first answers for the alignment of them all.
pub fn element_address(address: Address, width: Width, index: usize, count: usize) -> Address {
    let whole = (width.bytes() as usize * count).min(32) as u8;
    if index == 0 { address.aligned(whole) } else { address.plus(index as u32 * width.bytes()) }
}

/// Sets aside the memory for `alloca`, if it is used, and gives the register for its top, and its end.
pub fn reserve_alloca(code: Code, module: &Module, usage: &Usage) -> Option<(Reg, u32)> {
    usage
        .instructions(module)
        .any(|instruction| matches!(module.opcode(instruction), "alloca" | "stacksave" | "stackrestore"))
        .then(|| {
            let (top, start) = (code.reg(ir::Type::B32), code.with(|b| b.allocate_local(ALLOCA_BYTES, 16)));
            code.set(top, start);
            (top, start + ALLOCA_BYTES)
        })
}

fn offset_in(space: Space, offset: Word) -> Address {
    let space = match space {
        Space::Shared => ir::Space::Shared,
        Space::Local => ir::Space::Local,
        _ => ir::Space::Buffer(segment(space).into()),
    };
    Address::new(space, offset.value)
}

impl<'a> Lowering<'a> {
    /// Gives a variable room in the current function's frame.
    pub(super) fn allocate_local(&mut self, symbol: Symbol) -> u32 {
        let variable = &self.module[symbol.variable];
        // Parameters are copied as whole words.
        let sizes = [variable.bytes().saturating_add(3) & !3, variable.alignment().max(4)];
        let [bytes, align] = sizes.map(|size| size.try_into().unwrap_or(u32::MAX));
        *self.frame.locals.entry(symbol).or_insert_with(|| self.code.with(|b| b.allocate_local(bytes, align)))
    }

    /// The memory that a variable is in, and its offset there.
    fn locate(&mut self, operand: Operand, symbol: Symbol) -> Lowered<(Space, Word<'a>)> {
        let variable = &self.module[symbol.variable];
        if let Some(&offset) = self.layout.offsets.get(&symbol) {
            return Ok((variable.space, self.code.word(offset)));
        }
        if variable.space != Space::Local && !self.frame.locals.contains_key(&symbol) {
            return self.bad_operand(operand);
        }
        let offset = self.allocate_local(symbol);
        Ok((Space::Local, self.code.define(|b| b.frame()) + offset))
    }

    /// A variable's address in its own state space.
    pub(super) fn address_of(&mut self, operand: Operand, symbol: Symbol) -> Lowered<Word<'a>> {
        let (space, offset) = self.locate(operand, symbol)?;
        Ok(if space == Space::Global { (offset + POINTER_BIAS).pack(GLOBALS) } else { offset })
    }

    /// The bytes between the start of the array and `array[index]`.
    pub(super) fn element_offset(&mut self, operand: Operand) -> Lowered<Word<'a>> {
        let (Some(Name::Variable(array)), &[index]) = (operand.kind.name(), &self.module[operand.kind.elements()])
        else {
            return self.bad_operand(operand);
        };
        Ok(self.read(index, Type::S32)? * self.module[array.variable].element_bytes() as u32)
    }

    pub(super) fn place(&mut self, operand: Operand, space: Option<Space>) -> Lowered<Place> {
        let (name, displacement) = match operand.kind {
            OperandKind::Address(name, displacement) => (name, displacement),
            OperandKind::Name { name, .. } | OperandKind::Element(name, _) => (Some(name), 0),
            _ => return self.bad_operand(operand),
        };
        let address = if let Some(Name::Variable(symbol)) = name {
            let in_memory = self.layout.offsets.contains_key(&symbol) || self.frame.locals.contains_key(&symbol);
            if self.module[symbol.variable].space == Space::Param && !in_memory {
                return Ok(Place::Parameter(symbol, displacement as u32));
            }
            let (space, mut offset) = self.locate(operand, symbol)?;
            if matches!(operand.kind, OperandKind::Element(..)) {
                offset = offset + self.element_offset(operand)?;
            }
            offset_in(space, offset)
        } else {
            let pointer = match name {
                Some(name) => self.value_of(operand, name, Selector::None)?.0,
                None => self.code.word(0u64),
            };
            // A displacement wraps at 32 bits, so the rest of a larger one goes into the pointer.
            let rest = displacement.wrapping_sub((displacement as i32).into());
            self.pointed_at(operand, if rest == 0 { pointer } else { pointer + pointer.like(rest as u64) }, space)?
        };
        Ok(Place::Memory(address.plus(displacement as u32)))
    }

    fn pointed_at(&self, operand: Operand, pointer: Word<'a>, space: Option<Space>) -> Lowered<Address> {
        let segment = match space {
            Some(Space::Global) => ir::Space::Buffer,
            Some(space) => return Ok(offset_in(space, pointer.low())),
            None => ir::Space::Generic,
        };
        if pointer.ty() != ir::Type::B64 {
            return refuse(operand.span, "code with 32-bit global or generic addresses");
        }
        Ok(Address::new(segment(pointer.high().value), pointer.low().value).plus(POINTER_BIAS))
    }

    pub(super) fn address(&mut self, operand: Operand, space: Option<Space>) -> Lowered<Address> {
        match self.place(operand, space)? {
            Place::Memory(address) => Ok(address),
            Place::Parameter(..) => self.bad_operand(operand),
        }
    }

    fn parameter_word(&mut self, symbol: Symbol, offset: u32) -> Reg {
        *self.frame.registers.entry((symbol, offset / 4)).or_insert_with(|| self.code.reg(ir::Type::B32))
    }

    /// Loads element `index` of a vector of `count`.
    pub(super) fn load(&mut self, place: Place, width: Width, index: usize, count: usize) -> Word<'a> {
        let (symbol, start) = match place {
            Place::Memory(address) => return self.code.load(width, element_address(address, width, index, count)),
            Place::Parameter(symbol, start) => (symbol, start),
        };
        let (code, offset) = (self.code, start.wrapping_add(index as u32 * width.bytes()));
        let word = code.word(self.parameter_word(symbol, offset));
        match width {
            Width::B64 => word.pack(code.word(self.parameter_word(symbol, offset.wrapping_add(4)))),
            _ => word.part(offset % 4 / width.bytes(), width.bytes() * 8, false),
        }
    }

    /// Stores element `index` of a vector of `count`.
    pub(super) fn store(&mut self, place: Place, width: Width, index: usize, count: usize, value: Word<'a>) {
        let (symbol, start) = match place {
            Place::Memory(address) => {
                return self.code.store(width, element_address(address, width, index, count), value);
            }
            Place::Parameter(symbol, start) => (symbol, start),
        };
        let (code, offset) = (self.code, start.wrapping_add(index as u32 * width.bytes()));
        let word = self.parameter_word(symbol, offset);
        if width == Width::B64 {
            code.set(self.parameter_word(symbol, offset.wrapping_add(4)), value.high());
        }
        let shift = offset % 4 * 8;
        let field = (u32::MAX >> 32u32.saturating_sub(width.bytes() * 8)) << shift;
        code.set(
            word,
            if field == u32::MAX { value.low() } else { (code.word(word) & !field) | ((value.low() << shift) & field) },
        );
    }

    /// Takes the modifiers of `ld` or `st`, and finds the place that operand `index` names.
    fn access(&mut self, i: &mut Instr, index: usize) -> Lowered<(Type, usize, Place, Ordering)> {
        let (ty, count) = without_b128(i.ty()?, i.vector_length());
        // The address of a function's parameter is a local one.
        let param = if self.frame.is_kernel { Space::Param } else { Space::Local };
        let space = i.choice(&[("param", param), ("param::func", Space::Local)]).or_else(|| i.space());
        Ok((ty, count, self.place(i.operand(index)?, space)?, Ordering::take(i)))
    }

    pub(super) fn ld(&mut self, i: &mut Instr) -> Lowered {
        let (ty, count, place, ordering) = self.access(i, 1)?;
        let (code, width) = (self.code, width(ty.bits()));
        let values: Vec<_> = ordering.around(code, || match place {
            Place::Memory(address) if ordering.is_atomic && width == Width::B32 && count == 1 => {
                [code.atomic(AtomicOp::Apply(ir::Op::Or), address, 0)].into()
            }
            _ => (0..count).map(|index| self.load(place, width, index, count)).collect(),
        });
        self.write_vector(i.operand(0)?, ty, &values)
    }

    pub(super) fn st(&mut self, i: &mut Instr) -> Lowered {
        let (ty, count, place, ordering) = self.access(i, 0)?;
        let (code, width) = (self.code, width(ty.bits()));
        let values = self.read_vector(i.operand(1)?, ty, count)?;
        ordering.around(code, || match place {
            Place::Memory(address) if ordering.is_atomic && width == Width::B32 && count == 1 => {
                code.atomic(AtomicOp::Exchange, address, values[0]);
            }
            _ => values.iter().enumerate().for_each(|(index, &value)| self.store(place, width, index, count, value)),
        });
        Ok(())
    }

    pub(super) fn cvta(&mut self, i: &mut Instr) -> Lowered {
        let (Some(space), ty, is_to_space) = (i.space(), i.ty()?, i.take("to")) else { return i.unsupported() };
        let address = self.source(i, 1, ty)?;
        let converted = match space {
            Space::Global => address,
            _ if is_to_space => (address.low() - POINTER_BIAS).resize(ty.bits(), true),
            _ => (address.low() + POINTER_BIAS).pack(segment(space)),
        };
        self.result(i, ty, converted)
    }

    pub(super) fn isspacep(&mut self, i: &mut Instr) -> Lowered {
        let Some(space) = i.space() else { return i.unsupported() };
        let found = self.source(i, 1, Type::B64)?.high();
        let is_inside = match space {
            // The window of kernel parameters lies within that of global memory.
            Space::Global => {
                found.ne(segment(Space::Shared)) & found.ne(segment(Space::Local)) & found.ne(segment(Space::Const))
            }
            _ => found.eq(segment(space)),
        };
        self.result(i, Type::Pred, is_inside)
    }

    /// Copies at once, which is one of the times that `cp.async` may choose, and leaves nothing to wait for.
    pub(super) fn cp_async(&mut self, i: &mut Instr) -> Lowered {
        if !i.take("async") || i.take("reduce") {
            return i.unsupported();
        } else if i.take_one_of(&["commit_group", "wait_group", "wait_all", "prefetch"]).is_some() {
            i.ignore_all();
            return Ok(());
        } else if i.take("bulk") {
            return self.cp_async_bulk(i);
        } else if i.take("mbarrier") {
            return self.cp_async_arrive(i);
        }
        let has_policy = i.take("L2::cache_hint");
        i.ignore(&HINTS);
        let (to, from) = (self.address(i.operand(0)?, i.space())?, self.address(i.operand(1)?, i.space())?);
        let Some(size @ (4 | 8 | 16)) = self.source(i, 2, Type::U32)?.value.bits() else { return i.unsupported() };
        let (code, size, count) = (self.code, size as u32, size as usize / 4);
        let word_of = |address, index| element_address(address, Width::B32, index, count);
        let copy = || {
            (0..count).for_each(|at| code.store(Width::B32, word_of(to, at), code.load(Width::B32, word_of(from, at))))
        };
        if i.operands.len() <= 3 + usize::from(has_policy) {
            copy();
            return Ok(());
        }
        let present = match self.source(i, 3, Type::Pred) {
            Ok(ignores_source) if ignores_source.value.reg().is_some() => ignores_source.select(0, size),
            _ => self.source(i, 3, Type::U32)?,
        };
        let is_partial = present.below(size);
        (!is_partial).then(copy);
        is_partial.then(|| {
            (0..count).for_each(|index| code.store(Width::B32, word_of(to, index), 0));
            let left = code.reg(ir::Type::B32);
            code.set(left, present);
            present.ne(0).then(|| {
                code.until(|| {
                    let byte = code.word(left) - 1;
                    code.store(Width::B8, advanced(to, byte), code.load(Width::B8, advanced(from, byte)));
                    code.set(left, byte);
                    byte.eq(0)
                });
            });
        });
        Ok(())
    }

    pub(super) fn alloca(&mut self, i: &mut Instr) -> Lowered {
        let (Some((top, end)), ty, code) = (self.alloca, i.ty()?, self.code) else { return i.unsupported() };
        match i.opcode {
            "stacksave" => return self.result(i, ty, code.word(top)),
            "stackrestore" => code.set(top, self.source(i, 0, ty)?.low()),
            _ => {
                let align =
                    if i.operands.len() > 2 { self.source(i, 2, Type::U32)?.max(16, false) } else { code.word(16) };
                let start = (code.word(top) + align - 1) & -align;
                let (bytes, room) = (self.source(i, 1, ty)?.widen(false), (code.word(end) - start).max(0, true));
                let message = format!("`alloca` is over the limit of {} KiB", ALLOCA_BYTES >> 10);
                room.widen(false).below(bytes).then(|| code.with(|b| b.trap(message)));
                code.set(top, start + bytes.low());
                self.result(i, ty, start)?;
            }
        }
        Ok(())
    }
}
