//! Blocks, loops, switches and subroutines. Nesting decides where control goes; only `CAL` looks at its label.

use super::{Kind, Lowerer, Lowering, Step};
use crate::{
    kernel::{BlockId, FunctionId, Value},
    source::{Diagnostic, Span},
    tgsi::{Opcode, Vocabulary},
};
use alloc::{collections::BTreeMap, format, vec::Vec};

#[derive(Default)]
pub(super) struct Flow {
    /// The number of the instruction that is being lowered.
    pub number: u32,
    /// The number of the last instruction that may need the other invocations of the quad.
    pub last_derivative: Option<u32>,
    open: Vec<Open>,
    subroutines: BTreeMap<u32, FunctionId>,
    /// Where the main program goes when it ends.
    done: Option<BlockId>,
}

/// A construct that is not yet closed.
#[derive(Clone, Copy)]
struct Open {
    construct: Construct,
    opcode: Opcode,
    span: Span,
    /// What comes after it; for an `IF` without its `ELSE` so far, where a false condition goes.
    after: BlockId,
    around: Around,
}

/// What the constructs around an instruction mean to it.
#[derive(Clone, Copy, Default)]
struct Around {
    break_to: Option<BlockId>,
    continue_to: Option<BlockId>,
    is_subroutine: bool,
    /// The number of the outermost `BGNLOOP`.
    first_loop: Option<u32>,
}

#[derive(Clone, Copy)]
enum Construct {
    Then,
    Else,
    Loop { head: BlockId, next_round: BlockId },
    Switch { selector: Value, next_test: BlockId, default: Option<BlockId> },
    Subroutine,
}

impl Flow {
    fn around(&self) -> Around {
        self.open.last().map(|open| open.around).unwrap_or_default()
    }

    /// Whether an instruction that needs the whole quad can still run after this one.
    pub fn derivative_may_follow(&self) -> bool {
        let around = self.around();
        self.last_derivative
            .is_some_and(|last| around.is_subroutine || last >= around.first_loop.unwrap_or(self.number))
    }
}

impl Lowerer<'_> {
    pub(super) fn plan_flow(&mut self) {
        for ((instruction, _), number) in self.program.shader().instructions().zip(0..) {
            if instruction.opcode == Opcode::Bgnsub {
                let function = self.b.declare_function(&format!("subroutine {number}"), &[], &[]);
                self.flow.subroutines.insert(number, function);
            } else if self.needs_quad(instruction.opcode) {
                // A subroutine can be called from anywhere.
                self.flow.last_derivative = Some(if self.flow.subroutines.is_empty() { number } else { u32::MAX });
            }
        }
        self.flow.done = Some(self.b.block());
    }

    /// Checks that every construct was closed, and goes to where the main program ends.
    pub(super) fn close_flow(&mut self) -> Result<(), Diagnostic> {
        if let Some(open) = self.flow.open.last().filter(|_| !self.b.is_too_large()) {
            return Err(Diagnostic::error(open.span, format!("this `{}` is never closed", open.opcode.name())));
        }
        self.flow.done.into_iter().for_each(|done| self.b.fall_into(done));
        Ok(())
    }

    pub(super) fn control(&mut self, step: Step, span: Span) -> Lowering {
        use Opcode::*;
        let (name, around) = (step.opcode.name(), self.flow.around());
        match step.opcode {
            If | Uif | Bgnloop | Switch | Bgnsub => return self.open(step, span),
            Else | Endif | Endloop | Case | Default | Endswitch | Endsub => return self.divide(step, span),
            _ => self.b.source(span),
        }
        match step.opcode {
            Nop => {}
            Brk => self.b.jump(around.break_to.ok_or("`BRK` is outside any loop or `SWITCH`")?),
            Breakc => {
                let condition = self.condition(step)?;
                self.b.jump_if(condition, around.break_to.ok_or("`BREAKC` is outside any loop or `SWITCH`")?);
            }
            Cont => self.b.jump(around.continue_to.ok_or("`CONT` is outside any loop")?),
            Cal => {
                let label = step.instruction.label.ok_or("`CAL` needs the number of a `BGNSUB`, as in `CAL :7`")?;
                let function = self.flow.subroutines.get(&label);
                self.b.call(*function.ok_or_else(|| format!("instruction {label} is not a `BGNSUB`"))?, &[]);
            }
            Ret if around.is_subroutine => self.b.ret(&[]),
            End if around.is_subroutine => return Err("`END` is inside a subroutine".into()),
            Ret | End => self.flow.done.into_iter().for_each(|done| self.b.jump(done)),
            _ => return Err(format!("`{name}` cannot be run: Mesa never gave it a full meaning")),
        }
        Ok(())
    }

    fn condition(&mut self, step: Step) -> Lowering<Value> {
        let kind = if step.opcode == Opcode::If { Kind::Float } else { Kind::Integer };
        let value = self.read(&step.src[0], 0, kind)?;
        Ok(if kind == Kind::Float { self.b.fne(value, 0f32) } else { self.b.ne(value, 0) })
    }

    fn open(&mut self, step: Step, span: Span) -> Lowering {
        let mut around = self.flow.around();
        if step.opcode != Opcode::Bgnsub {
            self.b.source(span);
        }
        let (construct, after) = match step.opcode {
            Opcode::Bgnsub => {
                if !self.flow.open.is_empty() {
                    return Err("`BGNSUB` is inside another block".into());
                }
                let main = self.b.current_block();
                self.b.begin_function(self.flow.subroutines[&self.flow.number]);
                self.b.source(span);
                around.is_subroutine = true;
                (Construct::Subroutine, main)
            }
            Opcode::Bgnloop => {
                let [head, next_round, after] = [(); 3].map(|()| self.b.block());
                self.b.fall_into(head);
                (around.break_to, around.continue_to) = (Some(after), Some(next_round));
                around.first_loop.get_or_insert(self.flow.number);
                (Construct::Loop { head, next_round }, after)
            }
            Opcode::Switch => {
                let value = self.read(&step.src[0], 0, Kind::Integer)?;
                let (selector, next_test, after) = (self.b.copy(value), self.b.block(), self.b.block());
                self.b.jump(next_test);
                around.break_to = Some(after);
                (Construct::Switch { selector, next_test, default: None }, after)
            }
            _ => {
                let condition = self.condition(step)?;
                (Construct::Then, self.b.begin_if(condition))
            }
        };
        self.flow.open.push(Open { construct, opcode: step.opcode, span, after, around });
        Ok(())
    }

    /// Lowers an instruction that starts the next part of the innermost construct, or closes it.
    fn divide(&mut self, step: Step, span: Span) -> Lowering {
        let name = step.opcode.name();
        let mut open = self.flow.open.pop().ok_or_else(|| format!("`{name}` is outside any block"))?;
        match (step.opcode, &mut open.construct) {
            (Opcode::Else, Construct::Then) => {
                let (otherwise, after) = (open.after, self.b.block());
                self.b.jump(after);
                self.b.switch_to(otherwise);
                (open.construct, open.after) = (Construct::Else, after);
            }
            (Opcode::Case, Construct::Switch { selector, next_test, .. }) => {
                let (body, later_test) = (self.b.block(), self.b.block());
                self.b.jump(body);
                self.b.switch_to(*next_test);
                let value = self.read(&step.src[0], 0, Kind::Integer)?;
                let matches = self.b.eq(*selector, value);
                self.b.branch(matches, body, later_test);
                self.b.switch_to(body);
                *next_test = later_test;
            }
            (Opcode::Default, Construct::Switch { default: Some(_), .. }) => {
                return Err("this `SWITCH` already has a `DEFAULT`".into());
            }
            (Opcode::Default, Construct::Switch { default, .. }) => {
                let body = *default.insert(self.b.block());
                self.b.fall_into(body);
            }
            _ => return self.close(step.opcode, open, span),
        }
        self.b.source(span);
        self.flow.open.push(open);
        Ok(())
    }

    fn close(&mut self, opcode: Opcode, open: Open, span: Span) -> Lowering {
        let b = &mut self.b;
        match (opcode, open.construct) {
            (Opcode::Endif, Construct::Then | Construct::Else) => {
                b.fall_into(open.after);
                b.source(span);
            }
            (Opcode::Endloop, Construct::Loop { head, next_round }) => {
                b.fall_into(next_round);
                b.source(span);
                b.jump(head);
                b.switch_to(open.after);
            }
            (Opcode::Endswitch, Construct::Switch { next_test, default, .. }) => {
                b.jump(open.after);
                b.switch_to(next_test);
                b.jump(default.unwrap_or(open.after));
                b.switch_to(open.after);
                b.source(span);
            }
            (Opcode::Endsub, Construct::Subroutine) => {
                b.source(span);
                b.ret(&[]);
                b.switch_to(open.after);
            }
            (Opcode::Else, Construct::Else) => return Err("this block already has an `ELSE`".into()),
            _ => return Err(format!("`{}` does not belong to the open `{}`", opcode.name(), open.opcode.name())),
        }
        Ok(())
    }
}
