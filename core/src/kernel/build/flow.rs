//! Blocks, branches and calls.
//!
//! Ending a block makes a new, unreachable one current, so code may follow a jump without harm.

use super::{Builder, Draft, Function, FunctionId, Link};
use crate::kernel::ir::*;
use alloc::{string::String, vec::Vec};

impl Builder {
    /// A new block of the current function. If it is never ended, it returns.
    pub fn block(&mut self) -> BlockId {
        self.block_of(self.function())
    }

    /// The block that instructions now go to.
    pub fn current_block(&self) -> BlockId {
        self.current
    }

    /// Makes a block current, and its function with it.
    pub fn switch_to(&mut self, block: BlockId) {
        self.current = block;
        let block = &mut self.drafts[block.index()].block;
        if block.insts.is_empty() {
            block.span = self.span;
        }
    }

    /// Ends the current block.
    pub fn end(&mut self, end: Terminator) {
        self.end_with(end, Link::None);
        let unreachable = self.block();
        self.switch_to(unreachable);
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, target: BlockId) {
        self.end(Terminator::Jump(target));
    }

    /// Jumps to a block and makes it current, as at a label.
    pub fn fall_into(&mut self, target: BlockId) {
        self.end_with(Terminator::Jump(target), Link::None);
        self.switch_to(target);
    }

    /// Ends the current block with a choice of two.
    pub fn branch(&mut self, condition: impl Into<Value>, then: BlockId, otherwise: BlockId) {
        self.end(Terminator::Branch { condition: condition.into(), then, otherwise });
    }

    /// Jumps if `condition` is true, and otherwise carries on.
    pub fn jump_if(&mut self, condition: impl Into<Value>, then: BlockId) {
        let otherwise = self.block();
        self.end_with(Terminator::Branch { condition: condition.into(), then, otherwise }, Link::None);
        self.switch_to(otherwise);
    }

    /// Runs what follows only if `condition` is true, until the caller [falls into](Self::fall_into) the block
    /// that is returned.
    pub fn begin_if(&mut self, condition: impl Into<Value>) -> BlockId {
        let (then, otherwise) = (self.block(), self.block());
        self.end_with(Terminator::Branch { condition: condition.into(), then, otherwise }, Link::None);
        self.switch_to(then);
        otherwise
    }

    /// Runs `body` only if `condition` is true.
    pub fn if_then(&mut self, condition: impl Into<Value>, body: impl FnOnce(&mut Self)) {
        let after = self.begin_if(condition);
        body(self);
        self.fall_into(after);
    }

    /// Runs `body` again and again until it jumps to the block that it is given.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, BlockId)) {
        let (head, after) = (self.block(), self.block());
        self.fall_into(head);
        body(self, after);
        self.end_with(Terminator::Jump(head), Link::None);
        self.switch_to(after);
    }

    /// Ends the invocation.
    pub fn exit(&mut self) {
        self.end(Terminator::Exit);
    }

    /// Ends the launch with a fault.
    pub fn trap(&mut self, message: impl Into<String>) {
        self.end(Terminator::Trap(message.into()));
    }

    /// Announces a function, which may then be called before it is written. Recursion is allowed.
    pub fn declare_function(&mut self, name: &str, parameters: &[Type], results: &[Type]) -> FunctionId {
        let id = FunctionId(self.functions.len() as u32);
        let [arguments, results] =
            [parameters, results].map(|types| types.iter().map(|&ty| self.new_reg(ty, None)).collect());
        let (entry, frame) = (self.block_of(id), self.new_reg(Type::B32, None));
        self.functions.push(Function { entry, arguments, results, frame, frame_bytes: 0 });
        self.kernel.functions.push(name.into());
        id
    }

    /// Makes a function's first block current and returns the registers that hold its parameters.
    pub fn begin_function(&mut self, function: FunctionId) -> Vec<Reg> {
        let Function { entry, ref arguments, .. } = self.functions[function.0 as usize];
        let arguments = arguments.clone();
        self.switch_to(entry);
        let parameters: Vec<_> = arguments.iter().map(|argument| self.reg(argument.ty)).collect();
        parameters.iter().zip(arguments).for_each(|(&parameter, argument)| self.set(parameter, argument));
        parameters
    }

    /// Returns from the current function. In the entry function it ends the invocation.
    pub fn ret(&mut self, values: &[Value]) {
        let results = self.functions[self.function().0 as usize].results.clone();
        results.into_iter().zip(values).for_each(|(result, &value)| self.set(result, value));
        self.end_with(Terminator::Exit, Link::Return);
        let unreachable = self.block();
        self.switch_to(unreachable);
    }

    /// Calls a function and returns its results.
    pub fn call(&mut self, function: FunctionId, values: &[Value]) -> Vec<Value> {
        let Function { arguments, results, .. } = &self.functions[function.0 as usize];
        let (arguments, results) = (arguments.clone(), results.clone());
        arguments.into_iter().zip(values).for_each(|(argument, &value)| self.set(argument, value));
        let after = self.block();
        self.end_with(Terminator::Jump(after), Link::Call(function));
        self.switch_to(after);
        results.into_iter().map(|result| self.copy(result)).collect()
    }

    /// Calls the one of `candidates` whose number the `B32` `target` holds, and traps if there is none.
    /// They all take `values` and give `results`.
    pub fn call_indirect(
        &mut self,
        target: Value,
        candidates: &[(u32, FunctionId)],
        values: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let results: Vec<_> = results.iter().map(|&ty| self.reg(ty)).collect();
        let cases: Vec<_> = candidates.iter().map(|&(number, _)| (number, self.block())).collect();
        let (default, after) = (self.block(), self.block());
        self.end_with(Terminator::Switch { value: target, cases: cases.clone(), default }, Link::None);
        for (&(_, function), (_, block)) in candidates.iter().zip(cases) {
            self.switch_to(block);
            let returned = self.call(function, values);
            results.iter().zip(returned).for_each(|(&result, value)| self.set(result, value));
            self.end_with(Terminator::Jump(after), Link::None);
        }
        self.switch_to(default);
        self.trap("the pointer that is called is not that of a function with these parameters");
        self.switch_to(after);
        results.into_iter().map(Value::Reg).collect()
    }

    fn block_of(&mut self, function: FunctionId) -> BlockId {
        self.size += 1;
        let block = Block { span: self.span, function: function.0, insts: Vec::new(), end: Terminator::Exit };
        self.drafts.push(Draft { block, link: Link::Return });
        BlockId(self.drafts.len() as u32 - 1)
    }

    fn end_with(&mut self, end: Terminator, link: Link) {
        let draft = &mut self.drafts[self.current.index()];
        (draft.block.end, draft.link) = (end, link);
    }
}
