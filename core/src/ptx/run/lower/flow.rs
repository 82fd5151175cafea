//! Branches, calls and returns. Arguments and results travel as 32-bit words, whatever they were declared as.

use super::{
    Frame, Lowering,
    instruction::{Instr, Lowered, refuse},
    operands::without_b128,
    word::Word,
};
use crate::{
    kernel::{self as ir, BlockId, Builder, Terminator, Value, Width},
    ptx::{
        Space, Type, abridged,
        run::{layout::function_address, limits::MAX_PARAMETER_BYTES},
        syntax::{
            FunctionId, InitialValue, LabelKind, Name, Operand, OperandKind, Prefix, Prototype, Run, Selector, Symbol,
            Variable, VariableId,
        },
    },
};
use alloc::{vec, vec::Vec};

fn word_count(variable: &Variable) -> usize {
    let words = match variable.space {
        Space::Reg => u64::from(variable.ty.bits().div_ceil(32)) * u64::from(variable.lanes),
        _ => variable.bytes().div_ceil(4),
    };
    words.min(MAX_PARAMETER_BYTES.into()) as usize
}

fn values(words: &[Word]) -> Vec<Value> {
    words.iter().map(|word| word.value).collect()
}

impl<'a> Lowering<'a> {
    /// How many words a function takes, and how many it gives.
    fn signature(&self, prototype: Prototype) -> [usize; 2] {
        [prototype.parameters, prototype.results].map(|run| self.module[run].iter().map(word_count).sum())
    }

    pub(super) fn declare(&mut self, id: FunctionId) -> Lowered {
        let function = &self.module[id];
        let signature = self.signature(function.prototype);
        if signature.iter().any(|&words| words > MAX_PARAMETER_BYTES as usize / 4) {
            return refuse(
                function.name,
                format_args!("a function with over {MAX_PARAMETER_BYTES} bytes of parameters"),
            );
        }
        let [parameters, results] = signature.map(|words| vec![ir::Type::B32; words]);
        let name = &self.text[function.name.range()];
        self.functions.insert(id, self.code.with(|b| b.declare_function(name, &parameters, &results)));
        Ok(())
    }

    /// Operands that name a function's own parameters or results.
    fn formals(&self, run: Run<Variable>) -> Vec<Operand> {
        let operand = |index| {
            let symbol = Symbol { variable: VariableId(index), index: 0 };
            let variable = &self.module[symbol.variable];
            let name = if variable.space == Space::Reg { Name::Register(symbol) } else { Name::Variable(symbol) };
            Operand {
                span: variable.name,
                kind: OperandKind::Name { name, prefix: Prefix::None, selector: Selector::None },
            }
        };
        (run.start..run.end).map(operand).collect()
    }

    /// Starts a function: its labels, the parameters that need memory, and its arguments.
    pub(super) fn enter(&mut self, id: FunctionId) -> Lowered {
        let (module, code) = (self.module, self.code);
        let Prototype { parameters, results } = module[id].prototype;
        let arguments = self.functions.get(&id).map(|&function| code.with(|b| b.begin_function(function)));
        self.frame = Frame { is_kernel: module[id].is_kernel, results, ..Frame::default() };
        for operand in module.code(id).iter().flat_map(|instruction| &module[instruction.operands]) {
            match operand.kind.name() {
                Some(Name::Label(label)) => {
                    let table =
                        if let LabelKind::BranchTargets(run) = module[label].kind { &module[run] } else { &[][..] };
                    for index in [operand]
                        .into_iter()
                        .chain(table)
                        .filter_map(|&target| self.labelled(target))
                        .collect::<Vec<_>>()
                    {
                        self.frame.labels.entry(index).or_insert_with(|| code.with(Builder::block));
                    }
                }
                Some(Name::Variable(symbol))
                    if module[symbol.variable].space == Space::Param
                        && !matches!(operand.kind, OperandKind::Address(..))
                        && !self.layout.offsets.contains_key(&symbol) =>
                {
                    self.allocate_local(symbol);
                }
                _ => {}
            }
        }
        let Some(arguments) = arguments else { return Ok(()) };
        if let Some((top, _)) = self.alloca {
            self.frame.alloca_on_entry = code.word(top).snapshot().value.reg();
        }
        let words: Vec<_> = arguments.into_iter().map(|reg| code.word(reg)).collect();
        self.receive(&self.formals(parameters), parameters, &words)
    }

    pub(super) fn leave(&mut self) -> Lowered {
        let words = self.send(&self.formals(self.frame.results), self.frame.results)?;
        if let (Some((top, _)), Some(on_entry)) = (self.alloca, self.frame.alloca_on_entry) {
            self.code.set(top, self.code.word(on_entry));
        }
        self.code.with(|b| b.ret(&values(&words)));
        Ok(())
    }

    /// The words of operands that stand for these declarations.
    fn send(&mut self, operands: &[Operand], formals: Run<Variable>) -> Lowered<Vec<Word<'a>>> {
        let mut words = Vec::new();
        for (&operand, formal) in operands.iter().zip(&self.module[formals]) {
            if let Some(Name::Variable(symbol)) = operand.kind.name()
                && self.module[symbol.variable].space == Space::Param
            {
                let place = self.place(operand, Some(Space::Param))?;
                words.extend((0..word_count(formal)).map(|index| self.load(place, Width::B32, index, 1)));
                continue;
            }
            let (ty, count) = without_b128(formal.ty, formal.lanes.into());
            for value in self.read_vector(operand, ty, count)? {
                match value.ty() {
                    ir::Type::Bool => words.push(value.select(1, 0)),
                    ir::Type::B32 => words.push(value),
                    ir::Type::B64 => words.extend([value.low(), value.high()]),
                }
            }
        }
        Ok(words)
    }

    /// Writes words to operands that stand for these declarations.
    fn receive(&mut self, operands: &[Operand], formals: Run<Variable>, mut words: &[Word<'a>]) -> Lowered {
        for (&operand, formal) in operands.iter().zip(&self.module[formals]) {
            let Some(own) = words.split_off(..word_count(formal)).filter(|own| !own.is_empty()) else { continue };
            if let Some(Name::Variable(_)) = operand.kind.name() {
                let place = self.place(operand, Some(Space::Param))?;
                own.iter().enumerate().for_each(|(index, &word)| self.store(place, Width::B32, index, 1, word));
                continue;
            }
            let ty = without_b128(formal.ty, 1).0;
            let value = |words: &[Word<'a>]| if ty == Type::Pred { words[0].ne(0) } else { Word::join(words, 32) };
            let values: Vec<_> = own.chunks(ty.bits().div_ceil(32) as usize).map(value).collect();
            self.write_vector(operand, ty, &values)?;
        }
        Ok(())
    }

    pub(super) fn call(&mut self, i: &mut Instr) -> Lowered {
        i.take("uni");
        let (module, code) = (self.module, self.code);
        let list = |index: usize| match i.operands.get(index) {
            Some(&Operand { kind: OperandKind::List(run), .. }) => Some(&module[run]),
            _ => None,
        };
        let callee_index = usize::from(list(0).is_some());
        let (callee, results) = (i.operand(callee_index)?, list(0).unwrap_or_default());
        let arguments = list(callee_index + 1).unwrap_or_default();
        let direct = if let Some(Name::Function(id)) = callee.kind.name() { Some(module.definition(id)) } else { None };
        let prototype = direct.map(|id| module[id].prototype).or_else(|| self.prototype_of(*i.operands.last()?));
        let Some(prototype) = prototype else { return self.bad_operand(callee) };

        let words = values(&self.send(arguments, prototype.parameters)?);
        let signature @ [takes, gives] = self.signature(prototype);
        if words.len() != takes {
            return refuse(i.span, "a call whose arguments do not fit the function's parameters");
        }
        let returned = match direct {
            Some(id) => match (self.functions.get(&id), &self.text[module[id].name.range()], &words[..]) {
                (Some(&function), ..) => code.with(|b| b.call(function, &words)),
                (_, "vprintf", &[format_low, format_high, low, high]) => code.with(|b| {
                    let (format, arguments) = (b.pack(format_low, format_high), b.pack(low, high));
                    vec![b.print(format, arguments)]
                }),
                (_, "__assertfail", _) => {
                    code.with(|b| b.trap("an assertion failed"));
                    return Ok(());
                }
                (_, name, _) => {
                    return refuse(callee.span, format_args!("a call of `{}`, which has no body here", abridged(name)));
                }
            },
            None => {
                let fitting =
                    self.usage.pointed_at.iter().filter(|&&id| self.signature(module[id].prototype) == signature);
                let candidates: Vec<_> =
                    fitting.filter_map(|&id| Some((function_address(module, id), *self.functions.get(&id)?))).collect();
                let target = self.read(callee, Type::B32)?.value;
                code.with(|b| b.call_indirect(target, &candidates, &words, &vec![ir::Type::B32; gives]))
            }
        };
        let returned: Vec<_> = returned.into_iter().map(|value| code.word(value)).collect();
        self.receive(results, prototype.results, &returned)
    }

    /// What the last operand of an indirect call says that the function takes and gives.
    fn prototype_of(&self, operand: Operand) -> Option<Prototype> {
        let example = match operand.kind.name()? {
            Name::Label(label) => match self.module[label].kind {
                LabelKind::Prototype(prototype) => return Some(prototype),
                LabelKind::CallTargets(targets) => self.module[targets].first()?.kind.name()?,
                _ => return None,
            },
            Name::Variable(table) => match self.module[table.variable].initialiser.as_ref()?.first()?.value {
                InitialValue::Address { name, .. } => name,
                InitialValue::Constant(_) => return None,
            },
            _ => return None,
        };
        if let Name::Function(id) = example { Some(self.module[id].prototype) } else { None }
    }

    /// The index of the instruction that an operand is the label of.
    fn labelled(&self, operand: Operand) -> Option<u32> {
        let Name::Label(label) = operand.kind.name()? else { return None };
        if let LabelKind::Code(index) = self.module[label].kind { Some(index) } else { None }
    }

    fn target(&self, operand: Operand) -> Lowered<BlockId> {
        let block = self.labelled(operand).and_then(|index| self.frame.labels.get(&index));
        block.map_or_else(|| self.bad_operand(operand), |&block| Ok(block))
    }

    /// Enters the block that starts at an instruction, if it is jumped to.
    pub(super) fn pass_label(&mut self, index: u32) {
        if let Some(&block) = self.frame.labels.get(&index) {
            self.code.with(|b| b.fall_into(block));
        }
    }

    pub(super) fn bra(&mut self, i: &mut Instr, guard: Option<Word<'a>>) -> Lowered {
        i.take("uni");
        let target = self.target(i.operand(0)?)?;
        self.code.with(|b| match guard {
            Some(guard) => b.jump_if(guard.value, target),
            None => b.jump(target),
        });
        Ok(())
    }

    pub(super) fn brx(&mut self, i: &mut Instr) -> Lowered {
        i.ignore(&["idx", "uni"]);
        let Some(Name::Label(table)) = i.operand(1)?.kind.name() else { return i.unsupported() };
        let LabelKind::BranchTargets(targets) = self.module[table].kind else { return i.unsupported() };
        let cases = (0..).zip(&self.module[targets]).map(|(index, &label)| Ok((index, self.target(label)?)));
        let (cases, value) = (cases.collect::<Lowered<_>>()?, self.source(i, 0, Type::U32)?.value);
        self.code.with(|b| {
            let default = b.block();
            b.end(Terminator::Switch { value, cases, default });
            b.switch_to(default);
            b.trap("the index of `brx.idx` is past the end of its table");
        });
        Ok(())
    }
}
