//! Says why an instruction's operands fit none of its forms, and how to mend them.

use super::{
    Checker,
    fit::{Cause, Misfit},
};
use crate::{
    ptx::{
        Class, Special, Type, abridged,
        isa::{Flags, Form, Kind, Limit, Need, words_after},
        lexer::{Kind as TokenKind, Lexer, word_spans},
        syntax::{Constant, Function, Instruction, Operand, OperandKind},
    },
    source::{Action, Diagnostic, Span, TextEdit, closest},
};
use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

/// How many declarations are searched for a name that is spelt nearly the same.
const MOST_NAMES_TRIED: usize = 2000;

impl Checker<'_> {
    /// Reports why no candidate will do, and gives the one that comes nearest.
    #[cold]
    pub(super) fn nearest_form(
        &mut self,
        function: &Function,
        instruction: &Instruction,
        candidates: Range<usize>,
    ) -> usize {
        let fitter = self.fitter(function);
        let operands = &self.module[instruction.operands];
        let outcomes = candidates.clone().rev().map(|at| (at, fitter.operands(&self.forms[at], operands)));
        let progress = |&(at, outcome): &(usize, Result<(), (usize, Misfit)>)| match outcome {
            Ok(()) => (usize::MAX, true, false),
            Err((_, Misfit { cause: Cause::Count, .. })) => (0, false, self.is_allowed[at]),
            Err((operand, misfit)) => (operand + 1, !matches!(misfit.cause, Cause::Sort), self.is_allowed[at]),
        };
        let (at, outcome) = outcomes.max_by_key(progress).unwrap_or((candidates.start, Ok(())));
        self.report(|checker| match outcome {
            Ok(()) => checker.explain_gates(instruction, &checker.forms[at]),
            Err((_, Misfit { cause: Cause::Count, .. })) => {
                checker.explain_count(instruction, &checker.forms[candidates])
            }
            Err((operand, misfit)) => {
                let form = &checker.forms[at];
                let role = format!("operand {} of `{}`", operand + 1, abridged(&checker.module[instruction.mnemonic]));
                let need = checker.innermost(&form.operands[operand], &operands[operand], misfit.span);
                let diagnostic = checker.explain_misfit(function, instruction, &role, need, misfit);
                if matches!(misfit.cause, Cause::Undeclared | Cause::TooNew(..)) {
                    diagnostic
                } else {
                    diagnostic.with_note(format!("the form is `{}`", form.signature))
                }
            }
        });
        at
    }

    fn innermost<'n>(&self, need: &'n Need, operand: &Operand, span: Span) -> &'n Need {
        let mut parts = need.parts.iter().zip(&self.module[operand.kind.elements()]);
        parts.find(|(_, part)| span != operand.span && part.span.overlaps(span)).map_or(need, |(part, _)| part)
    }

    fn explain_gates(&self, instruction: &Instruction, form: &Form) -> Diagnostic {
        let mnemonic = &self.module[instruction.mnemonic];
        let failing = form.gates.iter().rev().filter(|gate| !self.platform.passes(gate.limit));
        let cause = failing.max_by_key(|gate| gate.limit.version()).map_or("", |gate| gate.cause);
        let word = words_after("", mnemonic).iter().position(|&word| word == cause);
        let (span, what) = match word.and_then(|word| word_spans(self.text, instruction.mnemonic_span).nth(word + 1)) {
            Some(span) => (span, format!("`.{cause}` on `{}`", form.signature.name)),
            None if cause.starts_with('+') => {
                (instruction.span, format!("`{}` with the operand `{}`", abridged(mnemonic), &cause[1..]))
            }
            None => (instruction.mnemonic_span, format!("`{}`", abridged(mnemonic))),
        };
        self.platform.diagnose(span, &what, &form.gates.iter().map(|gate| gate.limit).collect::<Vec<_>>())
    }

    fn explain_count(&self, instruction: &Instruction, forms: &[Form]) -> Diagnostic {
        let mut counts: Vec<_> = forms.iter().map(|form| form.operands.len()).collect();
        counts.sort_unstable();
        counts.dedup();
        let (mnemonic, given) = (abridged(&self.module[instruction.mnemonic]), instruction.operands.range().len());
        let noun = if counts == [1] { "operand" } else { "operands" };
        let message =
            format!("`{mnemonic}` takes {} {noun}, not {given}", crate::ptx::listed(counts, "", "or").replace('`', ""));
        let mut notes: Vec<_> = forms.iter().map(|form| format!("the form is `{}`", form.signature)).collect();
        notes.dedup();
        Diagnostic { notes, ..Diagnostic::error(instruction.span, message) }
    }

    pub(super) fn explain_guard(&self, function: &Function, instruction: &Instruction, misfit: Misfit) -> Diagnostic {
        let need = Need { ty: Type::Pred, flags: Flags::REGISTER, ..Need::new("", Kind::Value) };
        self.explain_misfit(function, instruction, "a guard", &need, misfit)
    }

    pub(super) fn explain_misfit(
        &self,
        function: &Function,
        instruction: &Instruction,
        role: &str,
        need: &Need,
        Misfit { span, cause }: Misfit,
    ) -> Diagnostic {
        let (written, wanted) = (abridged(&self.text[span.range()]), description(need));
        let error = |message| Diagnostic::error(span, message);
        match cause {
            Cause::Count | Cause::Sort | Cause::Value => error(format!("{role} must be {wanted}, not `{written}`")),
            Cause::Rule(rule) => error(format!("{role}: {rule}")),
            Cause::Lanes(1) => error(format!("{role} must be {wanted}, but `{written}` is one value")),
            Cause::Lanes(lanes) => error(format!("{role} must be {wanted}, but `{written}` has {lanes} elements")),
            Cause::Undeclared => self.explain_undeclared(function, need, span),
            Cause::TooNew(version, target) => self.platform.diagnose(
                span,
                &format!("`{written}` as {role}"),
                &[&Limit::Version(version), &Limit::Target(target)],
            ),
            Cause::Space(symbol) => {
                let variable = &self.module[symbol.variable];
                let reached = need.space.map_or("a generic address".into(), |space| format!("in `{space}`"));
                error(format!("{role} is {reached}, but `{written}` is in `{}`", variable.space))
                    .with_label(variable.name, "declared here")
            }
            Cause::Constant(constant) => {
                let is_integer = matches!(constant, Constant::Integer { .. });
                let diagnostic = error(format!(
                    "{role} must be {wanted}, but `{written}` is {}",
                    if is_integer { "an integer" } else { "a float" }
                ));
                match (constant, need.ty) {
                    (Constant::Integer { bits, .. }, Type::F32 | Type::F64) if need.lanes <= 1 => {
                        let float = format!("{}.0", bits as i64);
                        diagnostic.with_fix(format!("write `{float}`"), Action::replace(span, float))
                    }
                    (_, Type::F16) => {
                        diagnostic.with_note("`.f16` has no constants: move its bits into a register with `mov.b16`")
                    }
                    _ => diagnostic,
                }
            }
            Cause::Register(found) => {
                let message = match found.bits() == need.ty.bits() || [found, need.ty].contains(&Type::Pred) {
                    true => format!("{role} must be {wanted}, but `{written}` is `{found}`"),
                    false => format!(
                        "{role} needs {} bits (`{}`), but `{written}` is {} bits wide (`{found}`)",
                        need.ty.bits(),
                        need.ty,
                        found.bits()
                    ),
                };
                let mut diagnostic = error(message);
                let operand = self.module[instruction.operands].iter().find(|operand| operand.span == span);
                if let Some(declaration) = operand.and_then(|operand| self.module.declaration_of(operand.kind.name()?))
                {
                    diagnostic = diagnostic.with_label(declaration, format!("declared as `{found}` here"));
                }
                match operand.and_then(|operand| self.conversion(instruction, need, operand, found)) {
                    Some((title, action)) => diagnostic.with_fix(title, action),
                    None => diagnostic,
                }
            }
        }
    }

    /// A fix that passes the operand through `cvt` and a new register.
    fn conversion(
        &self,
        instruction: &Instruction,
        need: &Need,
        operand: &Operand,
        found: Type,
    ) -> Option<(String, Action)> {
        if !matches!(operand.kind, OperandKind::Name { .. }) || need.lanes > 1 {
            return None;
        }
        let numeric = |ty: Type, like: Type| match (ty.class(), like.class()) {
            (Class::Bits, Class::Bits) => Type::of(Class::Unsigned, ty.bits()),
            (Class::Bits, class) => Type::of(class, ty.bits()),
            (Class::Signed | Class::Unsigned | Class::Float, _) => Some(ty),
            _ => None,
        };
        let (wanted, held) = (numeric(need.ty, found)?, numeric(found, need.ty)?);
        let (to, from) = if need.is_result { (held, wanted) } else { (wanted, held) };
        let rounding = match (to.is_integer(), from.is_integer()) {
            (true, false) => ".rzi",
            (false, true) => ".rn",
            (false, false) if to.bits() < from.bits() => ".rn",
            _ => "",
        };
        let (cvt, written) = (format!("cvt{rounding}{to}{from}"), &self.text[operand.span.range()]);
        let guard = &self.text[instruction.span.start as usize..instruction.mnemonic_span.start as usize];
        let temporary = format!("%converted_{}", operand.span.start);
        let (before, after) = match need.is_result {
            true => (String::new(), format!(" {guard}{cvt} {written}, {temporary};")),
            false => (format!("{cvt} {temporary}, {written}; "), String::new()),
        };
        let edits = vec![
            TextEdit {
                span: Span::at(instruction.span.start as usize),
                text: format!("{{ .reg {wanted} {temporary}; {before}"),
            },
            TextEdit { span: operand.span, text: temporary },
            TextEdit { span: Span::at(instruction.span.end as usize), text: after + " }" },
        ];
        Some((format!("convert it with `{cvt}`"), Action::Edit(edits)))
    }

    fn explain_undeclared(&self, function: &Function, need: &Need, operand: Span) -> Diagnostic {
        let token = Lexer::within(self.text, operand).find(|token| token.kind == TokenKind::Name);
        let span = token.map_or(operand, |token| token.span);
        let name = &self.text[span.range()];
        let diagnostic = Diagnostic::error(span, format!("`{}` is not declared", abridged(name)));
        let body = function.body.unwrap_or_default();
        let variables = self.module[function.prototype.parameters]
            .iter()
            .chain(&self.module[body.variables])
            .take(MOST_NAMES_TRIED);
        let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let set =
            variables.clone().find(|variable| variable.count.is_some() && &self.text[variable.name.range()] == stem);
        if let (Some(set), Ok(number)) = (set, name[stem.len()..].parse::<u32>())
            && let Some(count) = set.count.filter(|&count| count <= number)
            && let Some(digits) = Lexer::within(self.text, Span::new(set.name.end as usize, self.text.len()))
                .find(|token| token.kind == TokenKind::Number)
        {
            let larger = format!("{}", u64::from(number) + 1);
            let diagnostic = diagnostic.with_label(set.name, format!("`{stem}<{count}>` stops before `{stem}{count}`"));
            return diagnostic.with_fix(format!("declare `{stem}<{larger}>`"), Action::replace(digits.span, larger));
        }
        if !self.wants_suggestions() {
            return diagnostic;
        }
        let labels = self.module[body.labels].iter().map(|label| label.name).take(MOST_NAMES_TRIED);
        let globals = self.module.variables.iter().take(MOST_NAMES_TRIED).filter(|variable| variable.owner.is_none());
        let functions = self.module.functions.iter().take(MOST_NAMES_TRIED).map(|function| function.name);
        let names = variables
            .chain(globals)
            .filter(|variable| variable.count.is_none())
            .map(|variable| variable.name)
            .chain(labels)
            .chain(functions);
        let specials = Special::all().map(Special::name).filter(|name| !name.contains('#'));
        match closest(name, names.map(|name| &self.text[name.range()]).chain(specials.map(|name| -> &str { name }))) {
            Some(near) if near == name => {
                diagnostic.with_note("its declaration comes later, or is in a block that has closed")
            }
            Some(near) => diagnostic.with_fix(format!("write `{near}`"), Action::replace(span, near)),
            None if need.kind == Kind::Value && need.lanes <= 1 => {
                let declaration = format!(".reg {} {name};", need.ty.register());
                let place = Span::at(body.span.start as usize + 1);
                diagnostic.with_fix(
                    format!("add `{}`", abridged(&declaration)),
                    Action::replace(place, format!("\n\t{declaration}")),
                )
            }
            None => diagnostic,
        }
    }
}

/// What an operand must be, as a noun phrase.
fn description(need: &Need) -> String {
    let ty = need.ty;
    let values = match need.range() {
        Some((least, greatest, 1)) => format!(" from {least} to {greatest}"),
        Some((least, greatest, step)) => format!(" that is a multiple of {step} from {least} to {greatest}"),
        None if need.values.is_empty() => String::new(),
        None => format!(", {}", crate::ptx::listed(need.values.split(','), "", "or")),
    };
    let names = |between| need.parts.iter().map(|part| part.name).collect::<Vec<_>>().join(between);
    match need.kind {
        Kind::Value if need.is_braced => format!("a vector of {} `{ty}`", need.lanes),
        Kind::Value if need.flags.has(Flags::CONSTANT) => format!("an integer constant{values}"),
        Kind::Value if ty.class() == Class::Opaque => format!("a `{ty}` or a 64-bit handle"),
        Kind::Value if need.is_result || need.flags.has(Flags::REGISTER) || ty.class() == Class::Packed => {
            format!("a `{}` register", ty.register())
        }
        Kind::Value => format!("a `{ty}` register or constant{values}"),
        Kind::Address | Kind::Tensor => "an address in brackets".into(),
        Kind::Indexed => format!("of the form `[{}]`", names(", ")),
        Kind::Pair => format!("of the form `{}`", names("|")),
        Kind::List => "a list in parentheses".into(),
        Kind::Sink => "`_`".into(),
        Kind::Pointer => "a 32-bit or 64-bit integer".into(),
        Kind::Map => "the address of a tensor map".into(),
        Kind::Label => "a label".into(),
        Kind::Function => "a `.func`".into(),
        Kind::Targets => "the label of a `.branchtargets`".into(),
        Kind::Prototype => "the label of a `.callprototype` or `.calltargets`".into(),
    }
}
