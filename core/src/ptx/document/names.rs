//! The name at an offset, and what it is.

use super::module::View;
use crate::{
    analysis::Hover,
    ptx::{
        Space,
        lexer::{Kind, Lexer},
        syntax::{FunctionId, LabelId, LabelKind, Module, Name, Operand, Symbol, Variable, VariableId},
    },
    source::Span,
};
use alloc::{format, string::String};

/// The name that is used or declared at an offset.
pub(super) fn at(view: &View, offset: u32) -> Option<(Span, Name)> {
    let module = &view.checked.module;
    if let Some(index) = view.instruction_at(offset) {
        let instruction = &module.instructions[index];
        let guard = instruction.guard.filter(|guard| guard.span.touches(offset));
        return guard
            .map(|guard| (guard.span, guard.predicate))
            .or_else(|| in_operands(view, &module[instruction.operands], offset));
    }
    let variable = declared(&module.variables, |variable| variable.name, offset).map(|(span, at)| {
        let symbol = Symbol { variable: VariableId(at), index: 0 };
        (
            span,
            if module[symbol.variable].space == Space::Reg { Name::Register(symbol) } else { Name::Variable(symbol) },
        )
    });
    let label =
        || declared(&module.labels, |label| label.name, offset).map(|(span, at)| (span, Name::Label(LabelId(at))));
    let function = || {
        declared(&module.functions, |function| function.name, offset)
            .map(|(span, at)| (span, Name::Function(FunctionId(at))))
    };
    variable.or_else(label).or_else(function).or_else(|| in_target_list(view, module, offset))
}

fn declared<T>(nodes: &[T], name: impl Fn(&T) -> Span, offset: u32) -> Option<(Span, u32)> {
    let at = nodes.partition_point(|node| name(node).end < offset);
    nodes.get(at).map(name).filter(|span| span.touches(offset) && !span.is_empty()).map(|span| (span, at as u32))
}

fn in_target_list(view: &View, module: &Module, offset: u32) -> Option<(Span, Name)> {
    match module.labels[..module.labels.partition_point(|label| label.name.start < offset)].last()?.kind {
        LabelKind::BranchTargets(names) | LabelKind::CallTargets(names) => in_operands(view, &module[names], offset),
        _ => None,
    }
}

fn in_operands(view: &View, operands: &[Operand], offset: u32) -> Option<(Span, Name)> {
    let operand = operands.get(operands.partition_point(|operand| operand.span.end < offset))?;
    in_operands(view, &view.checked.module[operand.kind.elements()], offset).or_else(|| {
        let name = operand.kind.name()?;
        let token = Lexer::within(view.text(), operand.span).find(|token| token.kind == Kind::Name)?;
        token.span.touches(offset).then_some((token.span, name))
    })
}

pub(super) fn hover(view: &View, offset: u32) -> Option<Hover> {
    let (span, name) = at(view, offset)?;
    let module = &view.checked.module;
    let (title, text) = match name {
        Name::Register(symbol) | Name::Variable(symbol) => {
            let variable = &module[symbol.variable];
            (
                declaration(view, variable),
                format!("{}, declared on line {}.", summary(variable), view.line(variable.name)),
            )
        }
        Name::Special(special) => {
            let (version, target) = special.since();
            let lanes = if special.lanes() > 1 { " .v4" } else { "" };
            (
                format!(".sreg{lanes} {} {}", special.ty(), view.slice(span)),
                format!("A special register, since PTX {version} and sm_{target}: {}.", special.meaning()),
            )
        }
        Name::Function(id) => {
            let function = &module[module.definition(id)];
            let head = module
                .statements
                .get(module.statements.partition_point(|statement| statement.span.end < function.name.end))?;
            let kind = if function.is_kernel { "A kernel" } else { "A function" };
            let verb = if function.body.is_some() { "defined" } else { "declared" };
            (view.condensed(head.span), format!("{kind}, {verb} on line {}.", view.line(function.name)))
        }
        Name::Label(id) => (
            format!("{}:", view.condensed(module[id].name)),
            format!("A label, on line {}.", view.line(module[id].name)),
        ),
        Name::Unknown => return None,
    };
    Some(Hover { span, title, text })
}

pub(super) fn declaration(view: &View, variable: &Variable) -> String {
    let name = format!("{} {}", view.condensed(variable.specifiers), view.condensed(variable.name));
    let name = variable.count.iter().fold(name, |name, count| format!("{name}<{count}>"));
    variable
        .dimensions
        .iter()
        .take(8)
        .fold(name, |name, &extent| if extent == 0 { name + "[]" } else { format!("{name}[{extent}]") })
}

fn summary(variable: &Variable) -> String {
    match variable.space {
        Space::Reg if variable.lanes > 1 => {
            format!("A register of {} lanes, each {}", variable.lanes, variable.ty.meaning())
        }
        Space::Reg => format!("A register that holds {}", variable.ty.meaning()),
        space if variable.dimensions.first() == Some(&0) => {
            format!("An array in `{space}` whose size is given elsewhere")
        }
        space => format!("{} bytes in `{space}`, aligned to {}", variable.bytes(), variable.alignment()),
    }
}
