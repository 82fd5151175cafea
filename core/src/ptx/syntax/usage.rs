//! The part of a module that one kernel can reach.

use super::{FunctionId, InitialValue, Instruction, LabelKind, Module, Name, Operand, OperandKind, Symbol};
use alloc::{collections::BTreeSet, vec, vec::Vec};

/// The functions and variables that one function can reach.
#[derive(Default)]
pub struct Usage {
    /// The kernel, and all that it may call.
    pub functions: BTreeSet<FunctionId>,
    /// Functions whose address is taken.
    pub pointed_at: BTreeSet<FunctionId>,
    /// Variables that are not registers.
    pub variables: BTreeSet<Symbol>,
}

impl Usage {
    /// Follows calls and names from a kernel or function.
    pub fn of(module: &Module, kernel: FunctionId) -> Self {
        let mut usage = Self::default();
        // Each name comes with whether it is called, rather than used as a value.
        let mut pending = vec![(Name::Function(kernel), true)];
        while let Some((name, is_called)) = pending.pop() {
            match name {
                Name::Function(id) if id == kernel || !module[id].is_kernel => {
                    let id = module.definition(id);
                    usage.pointed_at.extend((!is_called).then_some(id));
                    if usage.functions.insert(id) {
                        for instruction in module.code(id) {
                            let is_call = module.opcode(instruction) == "call";
                            push_names(module, &module[instruction.operands], is_call, &mut pending);
                        }
                        for label in module[id].body.iter().flat_map(|body| &module[body.labels]) {
                            if let LabelKind::CallTargets(targets) = label.kind {
                                push_names(module, &module[targets], false, &mut pending);
                            }
                        }
                    }
                }
                Name::Variable(symbol) if usage.variables.insert(symbol) => {
                    for initial in module[symbol.variable].initialiser.iter().flatten() {
                        if let InitialValue::Address { name, .. } = initial.value {
                            pending.push((name, false));
                        }
                    }
                }
                _ => {}
            }
        }
        usage
    }

    /// The instructions of all those functions.
    pub fn instructions<'a>(&self, module: &'a Module) -> impl Iterator<Item = &'a Instruction> {
        self.functions.iter().flat_map(|&id| module.code(id))
    }
}

fn push_names(module: &Module, operands: &[Operand], are_called: bool, names: &mut Vec<(Name, bool)>) {
    for operand in operands {
        if let Some(name @ (Name::Function(_) | Name::Variable(_))) = operand.kind.name() {
            names.push((name, are_called && matches!(operand.kind, OperandKind::Name { .. })));
        }
        push_names(module, &module[operand.kind.elements()], false, names);
    }
}
