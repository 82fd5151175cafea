//! Whether operands fit a form.

use super::Platform;
use crate::{
    ptx::{
        Class, Space, Type, Version,
        isa::{Flags, Form, Kind, Need},
        syntax::{Constant, Function, Guard, LabelKind, Module, Name, Operand, OperandKind, Prefix, Selector, Symbol},
    },
    source::Span,
};

/// Why an operand does not fit.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    /// The instruction has too many or too few operands.
    Count,
    /// It is the wrong sort of thing altogether.
    Sort,
    Undeclared,
    Register(Type),
    Constant(Constant),
    /// A constant is not among those allowed.
    Value,
    /// A vector has this many lanes.
    Lanes(usize),
    Space(Symbol),
    /// It needs this version and target.
    TooNew(Version, u16),
    /// This sentence says it all.
    Rule(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Misfit {
    /// The operand, or the element of it, that is at fault.
    pub span: Span,
    pub cause: Cause,
}

const HANDLES_IN_REGISTERS: (Version, u16) = (Version(3, 1), 20);

const ONLY_MOV_READS_SPECIAL: Cause = Cause::Rule("only `mov` and an integer `cvt` can read a special register");

type Fit<T = ()> = Result<T, Cause>;

fn ensure(holds: bool, cause: Cause) -> Fit {
    if holds { Ok(()) } else { Err(cause) }
}

/// Whether a register of type `found` can be an operand of type `wanted`.
#[inline]
pub(in crate::ptx) fn accepts_register(wanted: Type, found: Type, may_be_wider: bool) -> bool {
    use Class::{Bits, Float, Opaque, Packed, Signed, Unsigned};
    let is_wide_enough = found.bits() == wanted.bits() || (may_be_wider && found.bits() > wanted.bits());
    wanted == found
        || match (wanted.class(), found.class()) {
            (Packed, Bits) => is_wide_enough,
            (Packed, Packed) => matches!(wanted, Type::U16x2 | Type::S16x2 | Type::U8x4 | Type::S8x4),
            (Bits, Bits | Signed | Unsigned | Float | Packed) | (Float, Bits) => is_wide_enough,
            (Signed | Unsigned | Opaque, Bits | Signed | Unsigned | Packed) => is_wide_enough,
            _ => false,
        }
}

pub(in crate::ptx) fn accepts_constant(wanted: Type, constant: Constant) -> bool {
    match constant {
        Constant::Integer { .. } => !matches!(wanted.class(), Class::Float | Class::Packed | Class::Opaque),
        Constant::F32(_) => matches!(wanted, Type::F32 | Type::F64 | Type::B32),
        Constant::F64(_) => matches!(wanted, Type::F32 | Type::F64 | Type::B64),
    }
}

pub(super) struct Fitter<'a> {
    pub text: &'a str,
    pub module: &'a Module,
    pub function: &'a Function,
    pub platform: &'a Platform,
}

impl Fitter<'_> {
    /// On failure, also gives the index of the operand at fault.
    #[inline]
    pub fn operands(&self, form: &Form, operands: &[Operand]) -> Result<(), (usize, Misfit)> {
        if form.operands.len() != operands.len() {
            return Err((0, Misfit { span: Span::default(), cause: Cause::Count }));
        }
        for (at, (need, operand)) in form.operands.iter().zip(operands).enumerate() {
            self.operand(need, operand).map_err(|misfit| (at, misfit))?;
        }
        let is_negated = |at: usize| matches!(operands[at].kind, OperandKind::Name { prefix: Prefix::Minus, .. });
        match operands {
            [_, _, _, last] if !accepts_negations([1, 2, 3].map(is_negated)) => {
                Err((3, Misfit { span: last.span, cause: Cause::Rule("the product and `c` cannot both be negated") }))
            }
            _ => Ok(()),
        }
    }

    pub fn guard(&self, guard: Guard) -> Result<(), Misfit> {
        let fit = self.typed(guard.predicate, Selector::None).and_then(|found| match found {
            Some((Type::Pred, 1)) | None => Ok(()),
            Some((ty, _)) => Err(Cause::Register(ty)),
        });
        fit.map_err(|cause| Misfit { span: guard.span, cause })
    }

    #[inline]
    pub fn operand(&self, need: &Need, operand: &Operand) -> Result<(), Misfit> {
        // Nearly every operand of real code is a plain register.
        if let OperandKind::Name { name: Name::Register(symbol), prefix: Prefix::None, selector: Selector::None } =
            operand.kind
        {
            let variable = &self.module[symbol.variable];
            let is_plain = need.kind == Kind::Value && need.lanes == 0 && variable.lanes == 1;
            let is_usual = variable.ty != Type::F16x2
                && need.ty.class() != Class::Opaque
                && !need.flags.has(Flags::CONSTANT)
                && !need.flags.has(Flags::EXACT);
            if is_plain && is_usual && accepts_register(need.ty, variable.ty, false) {
                return Ok(());
            }
        }
        self.any_operand(need, operand)
    }

    fn any_operand(&self, need: &Need, operand: &Operand) -> Result<(), Misfit> {
        let elements = &self.module[operand.kind.elements()];
        let fit = match (need.kind, operand.kind) {
            (Kind::Value, OperandKind::Vector(_)) if need.lanes > 0 => {
                return self.vector(need, operand.span, elements);
            }
            (Kind::Pair, OperandKind::Pair(_)) | (Kind::Indexed, OperandKind::Indexed(_))
                if elements.len() == need.parts.len() =>
            {
                need.parts.iter().zip(elements).try_for_each(|(need, element)| self.operand(need, element))?;
                if let Some(constant) = elements.iter().find(|one| matches!(one.kind, OperandKind::Constant(_))) {
                    let cause = Cause::Rule("among these a constant can stand only within braces");
                    return Err(Misfit { span: constant.span, cause });
                }
                ensure(
                    elements.iter().any(|element| element.kind != OperandKind::Sink),
                    Cause::Rule("only one of the two results can be `_`"),
                )
            }
            (Kind::Indexed, OperandKind::Address(Some(name), 0)) if need.parts.len() == 1 => {
                self.named_value(&need.parts[0], name, Prefix::None, Selector::None)
            }
            (Kind::Value, _) if need.lanes == 1 && need.is_braced && !need.flags.has(Flags::COORDINATES) => {
                Err(Cause::Sort)
            }
            (Kind::Value, _) => self.value(need, operand),
            (Kind::Address, OperandKind::Address(base, _)) => self.address(need, base),
            (Kind::Address, OperandKind::Element(array, _)) => {
                self.element(array, elements).and_then(|()| self.address(need, Some(array)))
            }
            (Kind::List, OperandKind::List(_)) | (Kind::Sink, OperandKind::Sink) => Ok(()),
            (Kind::Pointer, _) => {
                let sized = |ty| self.value(&Need { ty, ..need.clone() }, operand);
                sized(Type::U32).or_else(|_| sized(Type::U64))
            }
            (Kind::Map, OperandKind::Name { name, .. } | OperandKind::Offset(name, _)) => {
                self.address(need, Some(name))
            }
            (_, OperandKind::Name { name, prefix: Prefix::None, selector: Selector::None }) => {
                self.reference(need.kind, name, operand.span)
            }
            _ => Err(Cause::Sort),
        };
        fit.map_err(|cause| Misfit { span: operand.span, cause })
    }

    fn available(&self, since: (Version, u16)) -> Fit {
        ensure(self.platform.has(since), Cause::TooNew(since.0, since.1))
    }

    fn undeclared(&self) -> Fit {
        ensure(self.module.is_excerpt, Cause::Undeclared)
    }

    fn reference(&self, kind: Kind, name: Name, used_at: Span) -> Fit {
        let fits = match (kind, name) {
            (Kind::Label | Kind::Function | Kind::Targets | Kind::Prototype, Name::Unknown) => {
                return self.undeclared();
            }
            (Kind::Targets | Kind::Prototype, Name::Label(label)) if self.module[label].name > used_at => {
                return Err(Cause::Rule("this label must be declared above the instruction"));
            }
            (_, Name::Label(label)) => matches!(
                (kind, self.module[label].kind),
                (Kind::Label, LabelKind::Code(_))
                    | (Kind::Targets, LabelKind::BranchTargets(_))
                    | (Kind::Prototype, LabelKind::Prototype(_) | LabelKind::CallTargets(_))
            ),
            (Kind::Function, Name::Function(function)) => !self.module[function].is_kernel,
            (Kind::Prototype, Name::Variable(table)) => self.module[table.variable].initialiser.is_some(),
            _ => false,
        };
        ensure(fits, Cause::Sort)
    }

    /// The type and lanes of a register, or nothing for a name that an excerpt does not declare.
    fn typed(&self, name: Name, selector: Selector) -> Fit<Option<(Type, u8)>> {
        let (ty, lanes) = match name {
            Name::Register(symbol) => (self.module[symbol.variable].ty, self.module[symbol.variable].lanes),
            Name::Special(special) => self.available(special.since()).map(|()| (special.ty(), special.lanes()))?,
            Name::Unknown => return self.undeclared().map(|()| None),
            _ => return Err(Cause::Sort),
        };
        match selector {
            Selector::Component(_) if lanes == 1 => Err(Cause::Rule("only a vector has `.x`, `.y`, `.z` and `.w`")),
            Selector::Component(_) => Ok(Some((ty, 1))),
            _ => Ok(Some((ty, lanes))),
        }
    }

    fn value(&self, need: &Need, operand: &Operand) -> Fit {
        match operand.kind {
            OperandKind::Sink => {
                ensure(need.is_result && need.flags.has(Flags::SINK), Cause::Rule("`_` cannot stand here"))
            }
            OperandKind::Name { name, prefix, selector } if !need.flags.has(Flags::CONSTANT) => {
                self.named_value(need, name, prefix, selector)
            }
            _ if need.is_result || need.lanes > 1 || need.flags.has(Flags::REGISTER) => Err(Cause::Sort),
            OperandKind::Constant(constant) => {
                ensure(accepts_constant(need.ty, constant), Cause::Constant(constant))?;
                ensure(!matches!(constant, Constant::Integer { bits, .. } if !need.allows(bits as i64)), Cause::Value)
            }
            _ if need.flags.has(Flags::CONSTANT) => Err(Cause::Sort),
            OperandKind::Offset(Name::Variable(_), _) if !need.flags.has(Flags::VARIABLE) => {
                ensure(accepts_address(need), Cause::Sort)
            }
            OperandKind::Offset(name, _) => self.named_value(need, name, Prefix::None, Selector::None),
            OperandKind::Element(array, index) if need.flags.has(Flags::VARIABLE) => {
                self.element(array, &self.module[index])?;
                self.named_value(need, array, Prefix::None, Selector::None)
            }
            _ => Err(Cause::Sort),
        }
    }

    fn named_value(&self, need: &Need, name: Name, prefix: Prefix, selector: Selector) -> Fit {
        match prefix {
            Prefix::Not => ensure(
                need.ty == Type::Pred && !need.is_result,
                Cause::Rule("`!` applies only to a predicate that is read"),
            )?,
            Prefix::Minus => {
                ensure(need.flags.has(Flags::MINUS), Cause::Rule("this operand cannot be negated; use `neg`"))?
            }
            Prefix::None => {}
        }
        ensure(accepts_selector(need, selector), Cause::Rule("this operand cannot have that selector"))?;
        match name {
            Name::Special(_) if need.is_result => return Err(Cause::Rule("a special register is read-only")),
            Name::Variable(_) | Name::Function(_) if need.is_result || selector != Selector::None => {
                return Err(Cause::Sort);
            }
            Name::Variable(symbol) if need.ty.class() == Class::Opaque => return self.handle(need, symbol),
            Name::Variable(symbol) if need.flags.has(Flags::VARIABLE) => return self.address_value(need, symbol),
            Name::Function(_) => return ensure(accepts_address(need), Cause::Sort),
            _ => {}
        }
        let Some((ty, lanes)) = self.typed(name, selector)? else { return Ok(()) };
        let mut may_be_wider = need.flags.has(Flags::WIDER);
        if let Name::Special(special) = name {
            ensure(need.flags.has(Flags::SPECIAL) && need.ty.class() != Class::Float, ONLY_MOV_READS_SPECIAL)?;
            let has_own_memory =
                || !self.function.is_kernel || self.function.directive(self.text, ".minperctamemory").is_some();
            ensure(
                !special.is_about_block_memory() || has_own_memory(),
                Cause::Rule("a kernel needs `.minperctamemory` to read this register"),
            )?;
            may_be_wider |= special.was_narrower() && need.ty.bits() >= 16;
        }
        if need.ty.class() == Class::Opaque {
            self.available(HANDLES_IN_REGISTERS)?;
        }
        ensure(ty == need.ty || !need.flags.has(Flags::EXACT), Cause::Register(ty))?;
        // Only an operand that has the instruction's own integer type may be a pair of halves.
        ensure(ty != Type::F16x2 || !need.ty.is_integer() || need.type_slot.is_some(), Cause::Register(ty))?;
        ensure(has_lanes(need, lanes.into()), Cause::Lanes(lanes.into()))?;
        ensure(accepts_register(need.ty, ty, may_be_wider), Cause::Register(ty))
    }

    fn handle(&self, need: &Need, symbol: Symbol) -> Fit {
        let variable = &self.module[symbol.variable];
        ensure(variable.ty == need.ty || variable.space == Space::Tex, Cause::Register(variable.ty))
    }

    /// Whether a variable is a `.param` that the function's body declares.
    pub fn is_for_call(&self, symbol: Symbol) -> bool {
        self.module[symbol.variable].space == Space::Param
            && !self.module.is_excerpt
            && self.function.body.is_some_and(|body| body.variables.range().contains(&(symbol.variable.0 as usize)))
    }

    /// A variable's address, as a number.
    fn address_value(&self, need: &Need, symbol: Symbol) -> Fit {
        let is_handle = self.module[symbol.variable].ty.class() == Class::Opaque;
        ensure(accepts_address(need), Cause::Sort)?;
        ensure(!self.is_for_call(symbol), Cause::Rule("a `.param` that is declared for a call has no address"))?;
        ensure(!is_handle || need.ty == Type::U64, Cause::Rule("a handle is read as a `.u64`"))?;
        ensure(need.space.is_none_or(|space| space == self.module[symbol.variable].space), Cause::Space(symbol))
    }

    fn element(&self, array: Name, index: &[Operand]) -> Fit {
        let is_array = |symbol: Symbol| !self.module[symbol.variable].dimensions.is_empty();
        match array {
            Name::Unknown => self.undeclared()?,
            _ => ensure(
                matches!(array, Name::Variable(symbol) if is_array(symbol)),
                Cause::Rule("only an array can be indexed"),
            )?,
        }
        index
            .iter()
            .try_for_each(|index| self.any_operand(&Need::new("", Kind::Pointer), index))
            .map_err(|misfit| misfit.cause)
    }

    fn address(&self, need: &Need, base: Option<Name>) -> Fit {
        match base {
            Some(Name::Special(_)) if need.kind == Kind::Map => Err(ONLY_MOV_READS_SPECIAL),
            None => {
                ensure(need.space == Some(Space::Local), Cause::Rule("a bare number is an address only in `.local`"))
            }
            Some(Name::Variable(symbol)) => {
                let space = self.module[symbol.variable].space;
                let is_reachable = match need.space {
                    Some(wanted) => wanted == space,
                    None => matches!(space, Space::Global | Space::Shared | Space::Local),
                };
                ensure(need.ty != Type::B32, Cause::Rule("an address in tensor memory must be in a register"))?;
                ensure(
                    space == Space::Shared || !need.flags.has(Flags::MBARRIER),
                    Cause::Rule("an mbarrier is in `.shared`"),
                )?;
                ensure(is_reachable, Cause::Space(symbol))?;
                let (prototype, at) = (self.function.prototype, symbol.variable.0 as usize);
                match need.flags.has(Flags::STORED) {
                    true => ensure(
                        !prototype.parameters.range().contains(&at),
                        Cause::Rule("a parameter that is passed in is read-only"),
                    ),
                    false => ensure(
                        !prototype.results.range().contains(&at),
                        Cause::Rule("a function cannot read its own result"),
                    ),
                }
            }
            Some(name) => match self.typed(name, Selector::None)? {
                Some((ty, lanes)) if lanes > 1 || !ty.is_integer_or_bits() || ty == Type::B128 => {
                    Err(Cause::Rule("an address must be in an integer or untyped register"))
                }
                Some((ty, _)) if need.flags.has(Flags::EXACT) => {
                    ensure(ty == need.ty, Cause::Rule("this address must be in a `.b32` register"))
                }
                Some((ty, _)) if need.ty == Type::B32 => {
                    ensure(ty.bits() == 32, Cause::Rule("an address in tensor memory has 32 bits"))
                }
                Some((ty, _)) if need.flags.has(Flags::FULL_ADDRESS) => {
                    ensure(ty.bits() >= 32, Cause::Rule("this address must have 32 or 64 bits"))
                }
                _ => Ok(()),
            },
        }
    }

    /// As in ptxas, the elements first agree on one type, which must then fit.
    fn vector(&self, need: &Need, span: Span, elements: &[Operand]) -> Result<(), Misfit> {
        let whole = |cause| Misfit { span, cause };
        ensure(has_lanes(need, elements.len()) && !need.flags.has(Flags::CONSTANT), Cause::Lanes(elements.len()))
            .map_err(whole)?;
        let (mut agreed, needs_register) = (Agreement::default(), need.flags.has(Flags::REGISTER));
        for (at, element) in elements.iter().enumerate() {
            let fit = match element.kind {
                OperandKind::Sink if need.is_result => ensure(!needs_register, Cause::Rule("`_` cannot stand here")),
                OperandKind::Sink => ensure(
                    need.flags.has(Flags::SINK) && need.ty.bits() as usize * elements.len() == 256,
                    Cause::Rule("`_` cannot be read"),
                ),
                OperandKind::Constant(constant) if !need.is_result => {
                    agreed.add_constant(constant, at == 0 && need.starts_with_index)
                }
                OperandKind::Name { name: Name::Special(_), .. } if need.is_result => {
                    Err(Cause::Rule("a special register is read-only"))
                }
                OperandKind::Name {
                    name,
                    prefix: Prefix::None,
                    selector: selector @ (Selector::None | Selector::Component(_)),
                } => self.typed(name, selector).and_then(|found| {
                    // ptxas reads a special register as untyped bits here.
                    let untyped = |(ty, lanes): (Type, u8)| (Type::of(Class::Bits, ty.bits()).unwrap_or(ty), lanes);
                    let found = if matches!(name, Name::Special(_)) { found.map(untyped) } else { found };
                    agreed.add_register(found, at == 0 && need.starts_with_index)
                }),
                _ => Err(Cause::Sort),
            };
            fit.map_err(|cause| Misfit { span: element.span, cause })?;
        }
        agreed.fits(need).map_err(whole)
    }
}

fn accepts_address(need: &Need) -> bool {
    need.lanes <= 1 && need.ty.is_integer_or_bits()
}

fn has_lanes(need: &Need, lanes: usize) -> bool {
    lanes == usize::from(need.lanes.max(1))
        || (need.flags.has(Flags::COORDINATES) && matches!(lanes, 2 | 4) && lanes > need.lanes.into())
}

/// Whether these of `a`, `b` and `c` can be negated together, in `a * b + c`.
pub(in crate::ptx) fn accepts_negations([a, b, c]: [bool; 3]) -> bool {
    a == b || !c
}

pub(in crate::ptx) fn accepts_selector(need: &Need, selector: Selector) -> bool {
    let (lanes, in_register, packed_flag) = match &selector {
        Selector::Bytes(lanes) => (lanes.digits(), 4, Flags::BYTES),
        Selector::Halves(lanes) => (lanes.digits(), 2, Flags::HALVES),
        Selector::Component(_) => {
            return ![Flags::PART, Flags::HALVES, Flags::BYTES].iter().any(|&flag| need.flags.has(flag));
        }
        Selector::None => return true,
    };
    let are_below = |bound| lanes.iter().all(|&lane| lane < bound);
    match (need.flags.has(packed_flag), need.is_result) {
        (true, true) => are_below(in_register) && lanes.is_sorted_by(|left, right| left > right),
        (true, false) => are_below(2 * in_register) && lanes.len() == usize::from(in_register),
        (false, _) => need.flags.has(Flags::PART) && lanes.len() == 1 && are_below(in_register),
    }
}

/// The type that the elements of a vector have in common.
#[derive(Default)]
struct Agreement {
    registers: Option<Type>,
    constant: Option<Constant>,
    /// How the last element is read. Neighbours must agree, but untyped bits agree with anything.
    last: Option<Class>,
    has_unknown: bool,
}

const BAD_INDEX: Cause = Cause::Rule("the first coordinate picks a layer or sample, so it is a `.u32`");

impl Agreement {
    fn follow(&mut self, class: Class) -> Fit {
        let class = if class == Class::Signed { Class::Unsigned } else { class };
        let agrees = self.last.replace(class).is_none_or(|last| last == class || [last, class].contains(&Class::Bits));
        ensure(agrees, Cause::Rule("a vector cannot mix integers and floats"))
    }

    fn add_register(&mut self, found: Option<(Type, u8)>, is_index: bool) -> Fit {
        let Some((ty, lanes)) = found else {
            self.has_unknown = true;
            return Ok(());
        };
        ensure(lanes == 1, Cause::Rule("a vector cannot hold a vector"))?;
        ensure(!is_index || accepts_register(Type::U32, ty, false), BAD_INDEX)?;
        let so_far = self.registers.unwrap_or(ty);
        ensure(so_far.bits() == ty.bits(), Cause::Rule("the elements of a vector must be equally wide"))?;
        self.registers = if so_far == ty { Some(ty) } else { Type::of(Class::Bits, ty.bits()) };
        self.follow(if is_index { Class::Bits } else { ty.class() })
    }

    fn add_constant(&mut self, constant: Constant, is_index: bool) -> Fit {
        let is_integer = matches!(constant, Constant::Integer { .. });
        if is_index {
            return ensure(is_integer, BAD_INDEX);
        }
        self.constant = Some(constant);
        self.follow(if is_integer { Class::Unsigned } else { Class::Float })
    }

    fn fits(&self, need: &Need) -> Fit {
        match (self.registers, self.constant) {
            (Some(ty), _) => ensure(accepts_register(need.ty, ty, need.flags.has(Flags::WIDER)), Cause::Register(ty)),
            (None, Some(constant)) if !need.flags.has(Flags::REGISTER) => {
                ensure(accepts_constant(need.ty, constant), Cause::Constant(constant))
            }
            (None, _) => ensure(self.has_unknown, Cause::Rule("at least one element must be a register")),
        }
    }
}
