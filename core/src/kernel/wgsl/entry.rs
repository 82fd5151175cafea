//! Puts the shader together: chooses how invocations wait, and writes `main` and the declarations around the kernel.

use super::{
    Target, Wgsl,
    expression::word,
    graph::Graph,
    interface::{CONSTANT_WRITTEN, Interface, OUT_OF_FLOAT_RANGE, OUT_OF_FUEL},
    library::{Library, is_function},
    limits::MAX_LOOP_NESTING,
    memory,
    names::{Names, type_name},
    refusal,
    statements::{Code, Schedule, Writer, fixed_name},
    structure::{Statement, TooDeep, structure},
    survey::Survey,
    uniformity::uniform_loops,
};
use crate::{
    kernel::ir::*,
    source::{Diagnostic, LineIndex},
};
use alloc::{format, string::String, vec::Vec};

/// What a round takes from the fuel.
const ROUND_COST: u32 = 500;

pub(super) fn shader(
    kernel: &Kernel,
    target: &Target,
    survey: &Survey,
    source: Option<&str>,
) -> Result<Wgsl, Diagnostic> {
    let (graph, body, schedule) = plan(kernel, survey)?;
    let mut writer = Writer {
        kernel,
        target,
        survey,
        graph: &graph,
        schedule: &schedule,
        names: Names::new(kernel, &graph),
        source: source.map(|text| (text, LineIndex::new(text))),
        library: Library::new(),
        interface: Interface::new(kernel, target, survey, &graph),
        code: Code::default(),
        loops_around: 0,
    };
    writer.kernel_function(&body);
    writer.main_function();
    Ok(writer.finish())
}

fn plan<'a>(kernel: &'a Kernel, survey: &Survey) -> Result<(Graph<'a>, Vec<Statement>, Schedule), Diagnostic> {
    let structured = |graph: &Graph| {
        structure(&graph.edges, &graph.entries).map_err(|TooDeep(node)| {
            refusal(graph.nodes[node].first_span(), &format!("loops that are nested more than {MAX_LOOP_NESTING} deep"))
        })
    };
    let graph = Graph::whole(kernel);
    let body = structured(&graph)?;
    let uniform = if survey.synchronizes() { uniform_loops(kernel, survey, &graph, &body) } else { Some(Vec::new()) };
    if let Some(uniform) = uniform {
        return Ok((graph, body, Schedule::InPlace(uniform)));
    }
    let graph = Graph::cut(kernel);
    let body = structured(&graph)?;
    Ok((graph, body, Schedule::Rounds))
}

impl Writer<'_> {
    fn kernel_function(&mut self, body: &[Statement]) {
        let variable =
            |register| format!("{}: {}", self.names.of(register), type_name(self.kernel.registers[register]));
        let variables: Vec<String> = self.names.variables().map(variable).collect();
        self.code
            .push("// Written by opscope. A register holds bits: a float is a u32, and 64 bits are vec2(low, high).");
        self.code.push("// The last argument of each load and store numbers it, for the report of a fault.\n");
        match self.schedule {
            Schedule::InPlace(uniform) => {
                let has_group_fuel = uniform.contains(&true);
                let parameter = if has_group_fuel { ", first_fuel: i32" } else { "" };
                self.code.push(&format!("fn kernel(group_id: vec3u{parameter}) {{"));
                variables.iter().for_each(|variable| self.code.push(&format!("var {variable};")));
                self.code.push("var next: u32;");
                if has_group_fuel {
                    self.code.push("var group_fuel = first_fuel;");
                }
            }
            Schedule::Rounds => {
                variables.iter().for_each(|variable| self.code.push(&format!("var<private> {variable};")));
                self.code.push("\n// Runs from the block `resume` until the invocation has to wait, or ends.");
                self.code.push("fn kernel(group_id: vec3u) {\nvar next = resume;");
            }
        }
        // Uniforms are read before any branch, where software drivers need not read them lane by lane.
        for (slot, &word) in self.survey.fixed_words.iter().enumerate() {
            self.code.push(&format!("let {} = launch.words[{}][{}];", fixed_name(word), slot / 4, slot % 4));
        }
        self.statements(body);
        self.code.span = None;
        self.code.push("}\n");
    }

    fn main_function(&mut self) {
        self.code.push(
            "@compute @workgroup_size(GROUP_SIZE)\n\
             fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, \
             @builtin(local_invocation_index) index: u32) {\n\
             local_index = index;\n\
             invocation = ((group.z * groups.y + group.y) * groups.x + group.x) * GROUP_SIZE + index + launch.zero;",
        );
        let in_rounds = matches!(self.schedule, Schedule::Rounds);
        let needs_fuel = in_rounds || self.kernel_has_loops();
        if needs_fuel {
            // Otherwise an endless loop would use up its fuel once for every workgroup.
            let halted = if self.survey.synchronizes() { "group_is_halted()" } else { "is_halted()" };
            self.code.push(&format!("let too_late = {halted};"));
            self.code.push("let first_fuel = select(launch.fuel, -1, too_late);\nfuel = first_fuel;");
        }
        match self.schedule {
            Schedule::InPlace(uniform) if uniform.contains(&true) => {
                self.code.push("kernel(launch.origin + group, first_fuel);");
            }
            Schedule::InPlace(_) => self.code.push("kernel(launch.origin + group);"),
            Schedule::Rounds => self.rounds(),
        }
        if in_rounds || self.library_has_loops() {
            self.code.push(&format!("check_loops_still_repeat({}u);", Interface::site_of_node(0)));
        }
        self.code.push(if needs_fuel { "if !too_late { report_trouble(); }\n}" } else { "report_trouble();\n}" });
    }

    fn kernel_has_loops(&self) -> bool {
        self.graph.edges.iter().enumerate().any(|(node, edges)| edges.targets().iter().any(|&target| target <= node))
    }

    fn library_has_loops(&self) -> bool {
        self.kernel.blocks.iter().flat_map(|block| &block.insts).any(|inst| match *inst {
            Inst::Compute { dst, op: Op::UDiv | Op::SDiv | Op::URem | Op::SRem, .. } => dst.ty() == Type::B64,
            Inst::Atomic { .. } | Inst::Warp { op: WarpOp::Match | WarpOp::Reduce(_), .. } => true,
            _ => false,
        })
    }

    /// Lets each invocation run to its next wait, has all of them meet, and releases those that can go on.
    fn rounds(&mut self) {
        self.code.push(
            "var group_fuel = first_fuel;\n\
             var idle_rounds = 0u;\n\
             loop {\n\
             let runs = state == RUNNING;\n\
             if runs {\n\
             state = EXITED;\n\
             kernel(launch.origin + group);\n\
             }\n\
             announce(runs);",
        );
        if self.survey.has_warps {
            self.code.push("workgroupBarrier();\nlane_states[index] = vec2(state, members);\noffer(offered);");
        }
        if self.survey.has_ballot {
            self.code.push("vote(offered);");
        }
        self.code.push(self.barrier());
        if self.survey.has_warps {
            self.code.push("release_lane(idle_rounds > 0u);");
        }
        let site = format!("{}u + resume", Interface::site_of_node(0));
        self.code.push(&format!(
            "let announced = take_summary();\n\
             idle_rounds = select(idle_rounds + 1u, 0u, (announced & SOME_RAN) != 0u);\n\
             group_fuel -= {ROUND_COST};\n\
             if (announced & ~SOME_RAN) == 0u || idle_rounds == 3u || group_fuel < 0 {{ break; }}\n\
             }}\n\
             if state != EXITED {{ check_fuel(group_fuel, {site}); }}\n\
             fail_if(state >= IN_WARP, {site}, DEADLOCK, 0u);"
        ));
    }

    fn finish(mut self) -> Wgsl {
        memory::declare(&mut self.library, self.survey, &self.interface);
        let numbers = [
            ("GROUP_SIZE", self.target.group_size()),
            ("BUFFER_COUNT", self.target.buffers),
            ("CONSTANT_BUFFERS", self.survey.constant_buffers),
            ("SHARED_BYTES", self.interface.shared_bytes),
            ("LOCAL_BYTES", self.interface.local_bytes),
            ("LOCAL_STRIDE", self.interface.local_stride()),
            ("SHARED_SEGMENT", SHARED_SEGMENT),
            ("LOCAL_SEGMENT", LOCAL_SEGMENT),
            ("FIXED_VECTORS", self.interface.fixed_vectors() as u32),
            ("OUT_OF_FUEL", OUT_OF_FUEL),
            ("CONSTANT_WRITTEN", CONSTANT_WRITTEN),
            ("OUT_OF_FLOAT_RANGE", OUT_OF_FLOAT_RANGE),
            ("DEADLOCK", 1),
        ];
        let flags =
            [("BAD_ACCESS_FAULTS", self.survey.faults), ("FLUSHES_SUBNORMALS", !self.target.floats.keeps_subnormals)];
        numbers.into_iter().for_each(|(name, number)| self.library.add(&format!("const {name} = {};", word(number))));
        flags.into_iter().for_each(|(name, flag)| self.library.add(&format!("const {name} = {flag};")));
        let needed = self.library.needed_by(&self.code.text);
        self.code.push("");
        for item in &needed {
            if is_function(item) {
                self.code.push("");
            }
            self.code.push_verbatim(item);
        }
        let declares = |name: &str| needed.iter().any(|item| item.contains(&format!("var<workgroup> {name}:")));
        let lanes = self.target.group_size();
        let workgroup_variables = [
            ("shared_memory", self.interface.shared_bytes.max(4)),
            ("lane_values", 4 * lanes),
            ("lane_votes", 4 * lanes.div_ceil(32)),
            ("lane_states", 8 * lanes),
            ("tally", 4),
            ("summary", 4),
            ("halted", 4),
        ];
        let declared = workgroup_variables.into_iter().filter(|(name, _)| declares(name));
        self.interface.workgroup_bytes = declared.map(|(_, bytes)| u64::from(bytes).next_multiple_of(16)).sum();
        Wgsl { text: self.code.text, lines: self.code.lines, interface: self.interface }
    }
}
