//! Sets the top of the stack against the forms of an instruction. It knows no opcode.

use super::value::{Cost, Marks, Sort, Value};
use crate::ptx::{
    Class, Space, Type,
    check::{accepts_negations, accepts_selector},
    isa::{self, Flags, Form, Kind, Need, Placement},
    syntax::{Constant, Selector},
};
use alloc::{format, string::String, vec, vec::Vec};

/// What an instruction is to pop and push, where its signatures leave that open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// How many it pops. Left out, only one number may fit the stack.
    pub pops: Option<usize>,
    /// How many it pushes. Left out, as few as it can.
    pub pushes: Option<usize>,
    /// The part of its result that a video instruction writes, such as `.h1`.
    pub selector: Selector,
}

/// The forms of a mnemonic, with every choice for the types that it leaves out.
pub(super) fn candidates(mnemonic: &str) -> Vec<Form> {
    let mut forms = Vec::new();
    for placement in isa::placements(mnemonic) {
        let signature = placement.signature;
        let open: Vec<_> = placement.missing().collect();
        if !placement.strays.is_empty() || !open.iter().all(|&slot| signature.slots[slot].is_type()) {
            continue;
        }
        let fill = |placements: Vec<Placement>, slot: usize| {
            let with_each_word = |placement: Placement| {
                signature.slots[slot].words.iter().map(move |&word| {
                    let mut filled = placement.clone();
                    filled.filled[slot] = Some(word);
                    filled
                })
            };
            placements.into_iter().flat_map(with_each_word).collect()
        };
        forms.extend(open.into_iter().fold(vec![placement], fill).iter().flat_map(Placement::forms));
    }
    forms
}

/// One operand, or one side of a pair or part of a bracket, as the stack fills it.
pub(super) enum Piece {
    Text(String),
    /// Registers of these types, which are yet to be made.
    Results(Vec<Type>),
}

/// A form that the top of the stack fits.
pub(super) struct Match<'a> {
    pub form: &'a Form,
    /// One for each leaf of the form's operands.
    pub pieces: Vec<Piece>,
    pub pops: usize,
    pub pushes: usize,
    pub cost: Cost,
}

fn leaves(form: &Form) -> impl Iterator<Item = &Need> {
    form.operands.iter().flat_map(Need::leaves)
}

/// How many values an operand takes off the stack, given the types of a call's arguments.
fn appetite(need: &Need, arguments: &[Type]) -> usize {
    match need.kind {
        _ if need.is_result => 0,
        Kind::Sink => 0,
        Kind::List => arguments.len(),
        _ => need.lanes.max(1).into(),
    }
}

/// How many values a form takes off the stack, unless it passes arguments.
pub(super) fn least_pops(form: &Form) -> usize {
    leaves(form).map(|need| appetite(need, &[])).sum()
}

pub(super) fn fit<'a>(form: &'a Form, stack: &[Value], effect: Effect) -> Option<Match<'a>> {
    let takes_selector = |need: &Need| need.is_result && accepts_selector(need, effect.selector);
    if effect.selector != Selector::None && !form.operands.first().is_some_and(takes_selector) {
        return None;
    }
    // The lists of a call are as long as the function or prototype nearest the top says.
    let is_call = leaves(form).any(|need| matches!(need.kind, Kind::Function | Kind::Prototype));
    let callee = stack.iter().rev().take_while(|_| is_call).find_map(|value| match &value.sort {
        Sort::Callee(_, takes, gives) => Some((takes, gives)),
        _ => None,
    });
    let (arguments, results) = callee.map_or((&[][..], &[][..]), |(takes, gives)| (takes, gives));
    let has_list = |is_result| leaves(form).any(|need| need.kind == Kind::List && need.is_result == is_result);
    if has_list(false) == arguments.is_empty() || has_list(true) == results.is_empty() {
        return None;
    }
    let pops = leaves(form).map(|need| appetite(need, arguments)).sum();
    let mut rest = &stack[stack.len().checked_sub(pops)?..];
    let is_minus = |value: &Value| value.marks.is_negated && value.ty() != Some(Type::Pred);
    if let [a, b, c] = rest
        && !accepts_negations([a, b, c].map(is_minus))
    {
        return None;
    }
    let mut found = Match { form, pieces: Vec::new(), pops, pushes: 0, cost: 0 };
    // The types of the values that are read as the first type, where that is untyped bits.
    let mut carried = Vec::new();
    let placed = |whole: &'a Need| whole.leaves().iter().map(move |leaf| (leaf, whole.kind == Kind::Indexed));
    for (need, is_in_brackets) in form.operands.iter().flat_map(placed) {
        let values = rest.split_off(..appetite(need, arguments))?;
        if need.is_result {
            let types = if need.kind == Kind::List { results.into() } else { vec![need.ty; need.lanes.max(1).into()] };
            found.pushes += types.len();
            found.pieces.push(Piece::Results(types));
            continue;
        }
        let mut texts = Vec::new();
        for (at, value) in values.iter().enumerate() {
            let (text, cost) = if need.kind == Kind::List {
                value.as_plain_operand(arguments[at])?
            } else {
                operand(need, at, value)?
            };
            if is_in_brackets && !need.is_braced && matches!(value.sort, Sort::Constant(..)) {
                return None;
            }
            carried.extend(value.ty().filter(|_| need.type_slot == Some(0) && need.ty.class() == Class::Bits));
            found.cost += cost;
            texts.push(text);
        }
        found.pieces.push(Piece::Text(enclosed(need, &texts)));
    }
    // Moving bits about does not change what they stand for: `shl` of a `.u32` gives a `.u32`.
    for (need, piece) in leaves(form).zip(&mut found.pieces) {
        if let (Piece::Results(types), Some(&kept)) = (piece, carried.first())
            && need.type_slot == Some(0)
            && kept.bits() == need.ty.bits()
        {
            types.fill(kept);
        }
    }
    let has_effect =
        effect.pops.is_none_or(|wanted| wanted == pops) && effect.pushes.is_none_or(|wanted| wanted == found.pushes);
    has_effect.then_some(found)
}

fn accepts_marks(need: &Need, value: &Value) -> bool {
    let Marks { is_negated, selector, offset } = value.marks;
    (!is_negated || need.ty == Type::Pred || need.flags.has(Flags::MINUS))
        && accepts_selector(need, selector)
        && (offset == 0 || need.kind == Kind::Address)
}

/// The text and cost of a value as one lane of an operand.
fn operand(need: &Need, lane: usize, value: &Value) -> Option<(String, Cost)> {
    let is_register = matches!(value.sort, Sort::Typed(_));
    match (need.kind, &value.sort) {
        _ if !accepts_marks(need, value) => None,
        (Kind::Value, Sort::Constant(Constant::Integer { bits, .. }, _)) if !need.allows(*bits as i64) => None,
        (Kind::Value, _) if need.flags.has(if is_register { Flags::CONSTANT } else { Flags::REGISTER }) => None,
        (_, Sort::Typed(ty)) if need.flags.has(Flags::EXACT) && *ty != need.ty => None,
        (Kind::Value, _) if need.starts_with_index && lane == 0 => value.as_operand(Type::U32, false),
        (Kind::Value, _) => value.as_operand(need.ty, need.flags.has(Flags::WIDER) && need.lanes <= 1),

        (Kind::Address | Kind::Pointer | Kind::Map, Sort::Typed(ty)) if ty.is_integer_or_bits() => {
            let is_small_space = need.kind == Kind::Pointer || need.space.is_some_and(|space| space != Space::Global);
            (ty.bits() == need.ty.bits() || (ty.bits() == 32 && is_small_space)).then(|| (value.written(), 0))
        }
        (wanted, Sort::Reference(kind) | Sort::Callee(kind, ..)) => (wanted == *kind).then(|| (value.text.clone(), 0)),
        _ => None,
    }
}

/// The lanes of an operand, in the brackets that it needs.
pub(super) fn enclosed(need: &Need, lanes: &[String]) -> String {
    let lanes = lanes.join(", ");
    match need.kind {
        Kind::Sink => "_".into(),
        Kind::Address => format!("[{lanes}]"),
        Kind::List => format!("({lanes})"),
        _ if need.is_braced => format!("{{{lanes}}}"),
        _ => lanes,
    }
}
