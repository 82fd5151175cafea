//! Writes the body of the kernel: its control flow and each instruction.

use super::{
    Target,
    expression::{self, Operand, combination, expression, word},
    graph::{End, Graph},
    interface::{Interface, SiteKind},
    library::Library,
    memory,
    names::{Names, type_name},
    structure::Statement,
    survey::{Memory, Survey, impossible},
};
use crate::{
    kernel::{ir::*, wording::Purpose},
    source::{LineIndex, Span},
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

/// The most characters of a source instruction in its comment.
const COMMENT_LENGTH: usize = 160;

/// What a barrier or a warp instruction takes from the fuel, as it is far slower than other instructions.
const WAIT_COST: usize = 50;

/// What going round a loop takes besides its instructions, so that a tight endless loop ends before a watchdog acts.
const TURN_COST: usize = 20;

/// How invocations wait for each other.
pub(super) enum Schedule {
    /// They do so in place, if at all. Says for each node whether it starts a loop that all go round together.
    InPlace(Vec<bool>),
    /// Each runs to its next wait and returns, and then all meet in `main`.
    Rounds,
}

/// Lines of WGSL, each with the source instruction that it is for.
#[derive(Default)]
pub(super) struct Code {
    pub text: String,
    pub lines: Vec<Option<Span>>,
    pub span: Option<Span>,
    depth: usize,
}

impl Code {
    /// Adds lines, and indents what comes between those that open and close braces.
    pub(super) fn push(&mut self, lines: &str) {
        for line in lines.split('\n') {
            self.depth -= usize::from(line.starts_with('}'));
            self.push_verbatim(line);
            self.depth += usize::from(line.ends_with('{') && !line.starts_with("//"));
        }
    }

    /// Adds lines that bring their own indentation.
    pub(super) fn push_verbatim(&mut self, lines: &str) {
        for line in lines.split('\n') {
            self.text.extend(core::iter::repeat_n("  ", if line.is_empty() { 0 } else { self.depth }));
            self.text.push_str(line);
            self.text.push('\n');
            self.lines.push(self.span);
        }
    }
}

pub(super) struct Writer<'a> {
    pub kernel: &'a Kernel,
    pub target: &'a Target,
    pub survey: &'a Survey,
    pub graph: &'a Graph<'a>,
    pub schedule: &'a Schedule,
    pub names: Names,
    pub source: Option<(&'a str, LineIndex)>,
    pub library: Library,
    pub interface: Interface,
    pub code: Code,
    pub loops_around: usize,
}

impl Writer<'_> {
    pub(super) fn statements(&mut self, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Block(node) => self.node(*node),
                Statement::If(node, then, otherwise) => self.choice(*node, then, otherwise),
                Statement::Aim(node) => self.code.push(&format!("next = {node}u;")),
                Statement::When(nodes, body) => {
                    let tests: Vec<String> = nodes.iter().map(|node| format!("next == {node}u")).collect();
                    // A long chain of `||` would pass the compilers' limits on nesting.
                    let tests = tests.chunks(16).map(|chunk| chunk.join(" || ")).collect::<Vec<_>>();
                    let test =
                        if let [test] = &tests[..] { test.clone() } else { format!("({})", tests.join(") || (")) };
                    self.code.span = None;
                    self.guarded(&test, body, &[]);
                }
                Statement::Loop(header, body) => self.repetition(*header, body),
                Statement::Break => self.code.push("break;"),
                Statement::Continue => self.code.push("continue;"),
                Statement::Return => self.code.push("return;"),
            }
        }
    }

    fn choice(&mut self, node: usize, then: &[Statement], otherwise: &[Statement]) {
        let End::Kernel(&Terminator::Branch { condition, .. }) = self.graph.nodes[node].end else { return };
        let condition = self.value(condition);
        match (then, otherwise) {
            ([], []) => {}
            ([], _) => self.guarded(&format!("!{condition}"), otherwise, &[]),
            _ => self.guarded(&condition, then, otherwise),
        }
    }

    fn guarded(&mut self, condition: &str, then: &[Statement], otherwise: &[Statement]) {
        let span = self.code.span;
        self.code.push(&format!("if {condition} {{"));
        self.statements(then);
        self.code.span = span;
        if !otherwise.is_empty() {
            self.code.push("} else {");
            self.statements(otherwise);
            self.code.span = span;
        }
        self.code.push("}");
    }

    fn repetition(&mut self, header: usize, body: &[Statement]) {
        let together = matches!(self.schedule, Schedule::InPlace(uniform) if uniform.get(header) == Some(&true));
        let fuel = if together { "group_fuel" } else { "fuel" };
        let site = Interface::site_of_node(header);
        self.code.span = None;
        self.code.push("loop {");
        self.loops_around += 1;
        self.statements(body);
        self.loops_around -= 1;
        self.code.span = None;
        self.code
            .push(&format!("continuing {{ {fuel} -= {}; break if {fuel} < 0; }}\n}}", TURN_COST + self.cost(body)));
        self.code.push(&format!("check_fuel({fuel}, {site}u);"));
        if self.loops_around == 0 {
            self.code.push(&format!("check_loops_still_repeat({site}u);"));
        }
    }

    /// The fuel for the longest way through some statements. Loops pay for themselves.
    fn cost(&self, body: &[Statement]) -> usize {
        let costs = body.iter().map(|statement| match statement {
            Statement::Block(node) => {
                let insts = self.graph.nodes[*node].insts;
                let waits = insts.iter().filter(|inst| matches!(inst, Inst::Barrier | Inst::Warp { .. })).count();
                1 + operations(insts) + WAIT_COST * waits
            }
            Statement::If(_, then, otherwise) => self.cost(then).max(self.cost(otherwise)),
            Statement::When(_, body) => self.cost(body),
            _ => 0,
        });
        costs.sum()
    }

    fn node(&mut self, index: usize) {
        let node = &self.graph.nodes[index];
        self.code.span = Some(node.span).filter(|span| !span.is_empty());
        node.insts.iter().for_each(|inst| self.instruction(inst));
        match node.end {
            End::Kernel(Terminator::Switch { value, cases, .. }) => self.switch(index, *value, cases),
            End::Kernel(Terminator::Trap(message)) => {
                let site = self.site(SiteKind::Trap(message.clone()));
                self.code.push(&format!("fail_if(true, {site}u, 0u, 0u);"));
            }
            End::Kernel(_) => {}
            End::Wait(reason, resume) => {
                let wait = match reason {
                    Some(&Inst::Warp { value, members: Some(members), .. }) => {
                        format!("wait_for_members({index}u, {}, {})", self.as_word(value), self.value(members))
                    }
                    Some(&Inst::Warp { value, .. }) => format!("wait_for_lanes({index}u, {})", self.as_word(value)),
                    Some(_) => "state = AT_BARRIER".into(),
                    None => format!("wait_for_lanes({index}u, 0u)"),
                };
                self.code.push(&format!("{wait};\nresume = {resume}u;"));
            }
        }
    }

    fn switch(&mut self, node: usize, value: Value, cases: &[(u32, BlockId)]) {
        let targets = self.graph.edges[node].targets();
        let mut by_target: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        cases
            .iter()
            .zip(&targets)
            .for_each(|(&(case, _), &target)| by_target.entry(target).or_default().push(word(case)));
        by_target.entry(targets[cases.len()]).or_default().push("default".into());
        self.code.push(&format!("switch {} {{", self.value(value)));
        for (target, cases) in by_target {
            self.code.push(&format!("case {}: {{ next = {target}u; }}", cases.join(", ")));
        }
        self.code.push("}");
    }

    fn instruction(&mut self, inst: &Inst) {
        if let Some(what) = impossible(inst) {
            let site = self.site(SiteKind::Impossible(what));
            self.code.push(&format!("refuse({site}u);"));
            return inst.dst().into_iter().for_each(|dst| self.assign(dst, &self.value(Value::constant(dst.ty(), 0))));
        }
        match *inst {
            Inst::Source(span) => self.comment(span),
            Inst::Compute { dst, op, rounding, args } => {
                let args: Vec<Operand> = args[..op.arity()].iter().map(|&arg| self.operand(arg)).collect();
                self.assign(dst, &expression(op, rounding, &args, dst.ty(), self.target.floats));
            }
            Inst::Builtin { dst, builtin } => self.assign(dst, &self.builtin(builtin)),
            Inst::Load { dst, width, address } => match self.survey.words_loaded(inst)[..] {
                [word] if self.is_fixed(word) => self.assign(dst, &fixed_name(word)),
                [low, high] if self.is_fixed(high) => {
                    self.assign(dst, &format!("vec2({}, {})", fixed_name(low), fixed_name(high)));
                }
                _ => self.access(&format!("load{}", 8 * width.bytes()), width, address, &[], Some(dst)),
            },
            Inst::Store { width, address, value } => {
                self.access(&format!("store{}", 8 * width.bytes()), width, address, &[("value", value)], None);
            }
            Inst::Atomic { dst, op, address, value, expected } => {
                let name = memory::declare_atomic(&mut self.library, self.survey, op, self.target.floats);
                let operands = [("expected", expected), ("value", value)];
                let unused = usize::from(op != AtomicOp::CompareExchange);
                self.access(&name, Width::B32, address, &operands[unused..], Some(dst));
            }
            Inst::Barrier => self.code.push(self.barrier()),
            Inst::Warp { dst, op, value, lane, members } => self.warp(dst, op, value, lane, members),
            // A fence has a stand-in, and printing is impossible.
            Inst::Fence | Inst::Print { .. } => {}
        }
    }

    fn is_fixed(&self, word: (u32, u32)) -> bool {
        self.survey.fixed_words.binary_search(&word).is_ok()
    }

    /// A barrier that orders every memory that the kernel writes.
    pub(super) fn barrier(&self) -> &'static str {
        if self.survey.writes_buffers { "workgroupBarrier(); storageBarrier();" } else { "workgroupBarrier();" }
    }

    fn comment(&mut self, span: Span) {
        self.code.span = Some(span);
        let Some((source, lines)) = &self.source else { return };
        if let Some(text) = source.get(span.range()).filter(|text| !text.is_empty()) {
            self.code.push(&format!("// {}: {}", lines.line(span.start), one_line(text)));
        }
    }

    fn builtin(&self, builtin: Builtin) -> String {
        let block = self.target.block;
        let component = |axis: u8| ["x", "y", "z"][usize::from(axis)];
        match builtin {
            Builtin::LocalIndex => "local_index".into(),
            Builtin::LocalId(axis) => {
                let axis = usize::from(axis);
                match block[..axis].iter().product::<u32>() {
                    1 => format!("local_index % {}u", block[axis]),
                    stride => format!("local_index / {stride}u % {}u", block[axis]),
                }
            }
            Builtin::GroupId(axis) => format!("group_id.{}", component(axis)),
            Builtin::GroupSize(axis) => word(block[usize::from(axis)]),
            Builtin::GroupCount(axis) => format!("launch.grid.{}", component(axis)),
            Builtin::LaunchSharedBytes => word(self.target.shared_bytes),
        }
    }

    /// Calls the function of the address's memory whose name ends in `name`.
    fn access(&mut self, name: &str, width: Width, address: Address, operands: &[(&str, Value)], dst: Option<Reg>) {
        let memory = self.survey.memory(address.space);
        if let Memory::Generic(_) = memory {
            let operands: Vec<_> = operands.iter().map(|&(name, value)| (name, type_name(value.ty()))).collect();
            let result = dst.map(|dst| type_name(dst.ty()));
            memory::declare_generic(&mut self.library, &self.interface, name, &operands, result);
        }
        let align = u32::from(address.align).max(width.bytes());
        let purpose = match (operands, dst) {
            ([], _) => Purpose::Read,
            (_, None) => Purpose::Write,
            _ => Purpose::Atomic,
        };
        let site = self.site(SiteKind::Access { purpose, width, align });
        let segment = self.value(memory.segment());
        let offset = match (address.offset, address.displacement) {
            (Value::Const(_, offset), displacement) => word((offset as u32).wrapping_add(displacement)),
            (offset, 0) => self.value(offset),
            (offset, displacement) => format!("{} + {}", self.value(offset), word(displacement)),
        };
        if align > width.bytes() && self.survey.faults {
            self.code.push(&format!("check_alignment({segment}, {offset}, {align}u, {site}u);"));
        }
        let mut arguments: Vec<String> = memory.has_segments().then_some(segment).into_iter().chain([offset]).collect();
        arguments.extend(operands.iter().map(|&(_, value)| self.value(value)));
        let call = format!("{}_{name}({}, {site}u)", memory.prefix(), arguments.join(", "));
        match dst {
            Some(dst) => self.assign(dst, &call),
            None => self.code.push(&format!("{call};")),
        }
    }

    fn warp(&mut self, dst: Reg, op: WarpOp, value: Value, lane: Value, members: Option<Value>) {
        let in_place = matches!(self.schedule, Schedule::InPlace(_));
        let lanes = match members {
            _ if !in_place => "partners".into(),
            Some(members) => format!("{} & whole_warp()", self.value(members)),
            None => "whole_warp()".into(),
        };
        let result = match op {
            WarpOp::Ballot => format!("ballot({lanes})"),
            WarpOp::Shuffle => format!("shuffle({}, {lanes})", self.value(lane)),
            WarpOp::Match => format!("match_value({lanes})"),
            WarpOp::Reduce(op) => {
                let name = format!("reduce_{}", expression::name(op));
                self.library
                    .add(&REDUCE.replace("$name", &name).replace("$result", &combination(op, self.target.floats)));
                format!("{name}({lanes})")
            }
        };
        if in_place {
            // A ballot with members is also how a warp orders its accesses to memory.
            let (publish, barrier) =
                if op == WarpOp::Ballot { ("vote", self.barrier()) } else { ("offer", "workgroupBarrier();") };
            self.code.push(&format!("{publish}({});\n{barrier}", self.as_word(value)));
        }
        self.assign(dst, &result);
        if in_place {
            self.code.push("workgroupBarrier();");
        }
    }

    fn assign(&mut self, dst: Reg, expression: &str) {
        let keyword = if self.names.is_let(dst) { "let " } else { "" };
        self.code.push(&format!("{keyword}{} = {expression};", self.names.of(dst.index())));
    }

    fn site(&mut self, kind: SiteKind) -> usize {
        self.interface.add_site(self.code.span.unwrap_or_default(), kind)
    }

    fn operand(&self, value: Value) -> Operand {
        match value {
            Value::Reg(reg) => Operand::Named(self.names.of(reg.index()), reg.ty()),
            Value::Const(ty, bits) => Operand::Constant(ty, bits),
        }
    }

    fn value(&self, value: Value) -> String {
        self.operand(value).bits()
    }

    fn as_word(&self, value: Value) -> String {
        if value.ty() == Type::Bool { format!("u32({})", self.value(value)) } else { self.value(value) }
    }
}

/// The name of a word that is passed as a uniform.
pub(super) fn fixed_name((buffer, offset): (u32, u32)) -> String {
    format!("buffer{buffer}_at{offset}")
}

const REDUCE: &str = "\
fn $name(lanes: u32) -> u32 {
  var old = lowest_value(lanes);
  for (var left = lanes & (lanes - 1u); left != 0u; left &= left - 1u) {
    let value = lowest_value(left);
    old = $result;
  }
  return old;
}";

/// Text that cannot end a comment, nor reorder how its line is shown.
fn one_line(text: &str) -> String {
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    words.flat_map(|word| [" ", word]).skip(1).flat_map(str::chars).take(COMMENT_LENGTH).collect()
}
