//! Rules on variables, functions and labels.

use super::{Checker, accepts_constant};
use crate::{
    ptx::{
        Class, Space, Type, Version, abridged,
        isa::Limit,
        syntax::{Constant, Function, FunctionId, Initial, InitialValue, LabelKind, Linkage, Name, Run, Variable},
    },
    source::{Diagnostic, Span},
};
use alloc::format;

/// The first version and target of each directive that follows a parameter list.
const DIRECTIVES_SINCE: [(&str, Version, u16); 12] = [
    (".maxnreg", Version(1, 3), 10),
    (".maxntid", Version(1, 3), 10),
    (".minnctapersm", Version(2, 0), 10),
    (".reqntid", Version(2, 1), 10),
    (".noreturn", Version(6, 4), 30),
    (".reqnctapercluster", Version(7, 8), 90),
    (".maxclusterrank", Version(7, 8), 90),
    (".explicitcluster", Version(7, 8), 90),
    (".blocksareclusters", Version(9, 0), 90),
    (".minperctamemory", Version(9, 4), 80),
    (".abi_preserve", Version(9, 0), 80),
    (".abi_preserve_control", Version(9, 0), 80),
];

/// The same for statements, by how they start.
const STATEMENTS_SINCE: [(&str, Version, u16); 4] = [
    (".alias", Version(6, 3), 30),
    (".loc_intermediate", Version(9, 4), 10),
    (".nv_intermediate_source_section", Version(9, 4), 10),
    (".metadata_domain", Version(9, 5), 107),
];

/// How many bytes the parameters of any kernel can have, and those of one for `LARGE_PARAMETERS_SINCE`.
const PARAMETER_BYTES: [u64; 2] = [4352, 32764];
const LARGE_PARAMETERS_SINCE: (Version, u16) = (Version(8, 1), 70);

impl Checker<'_> {
    pub(super) fn declarations(&mut self) {
        let module = self.module;
        for &(name, version, target) in &STATEMENTS_SINCE {
            if !self.platform.has((version, target))
                && let Some(first) = module.statements.iter().find(|one| self.text[one.span.range()].starts_with(name))
            {
                self.require(first.span, &format!("`{name}`"), (version, target));
            }
        }
        for (at, variable) in module.variables.iter().enumerate() {
            self.variable(at, variable);
        }
        for (at, function) in module.functions.iter().enumerate() {
            self.function(FunctionId(at as u32), function);
        }
        for label in &module.labels {
            let (targets, are_functions) = match label.kind {
                LabelKind::BranchTargets(targets) => (targets, false),
                LabelKind::CallTargets(targets) => (targets, true),
                _ => continue,
            };
            // All labels of a set such as `L<4>` have one span.
            for set in module[targets].chunk_by(|first, second| first.span == second.span) {
                let target = set.iter().find(|one| one.kind.name() == Some(Name::Unknown)).unwrap_or(&set[0]);
                match (target.kind.name(), are_functions) {
                    (Some(Name::Function(_)), true) | (Some(Name::Label(_)), false) => {}
                    (Some(Name::Unknown), _) if module.is_excerpt => {}
                    (_, true) => self.fault(target.span, "is not a function that is declared above"),
                    _ if set.len() > 1 => {
                        self.fault(target.span, "stands for a label that this function does not have")
                    }
                    (_, false) => self.fault(target.span, "is not a label of this function"),
                }
            }
        }
    }

    /// Reports that the code at `span` has this fault.
    fn fault(&mut self, span: Span, fault: &str) {
        self.diagnostics.push(Diagnostic::error(span, format!("`{}` {fault}", abridged(&self.text[span.range()]))));
    }

    fn require(&mut self, span: Span, what: &str, (version, target): (Version, u16)) {
        if !self.platform.has((version, target)) {
            self.report(|checker| {
                checker.platform.diagnose(span, what, &[&Limit::Version(version), &Limit::Target(target)])
            });
        }
    }

    fn withdrawn(&mut self, span: Span, what: &str, version: Version) {
        let limit = Limit::Until(version, None);
        if !self.platform.passes(&limit) {
            self.report(|checker| checker.platform.diagnose(span, what, &[&limit]));
        }
    }

    fn variable(&mut self, at: usize, variable: &Variable) {
        if let Some(fault) = self.variable_fault(at, variable) {
            return self.fault(variable.name, fault);
        }
        if variable.owner.is_some_and(|owner| {
            self.module[owner].is_kernel && self.module[owner].prototype.parameters.range().contains(&at)
        }) {
            self.require(variable.name, "a kernel's list of parameters", (Version(1, 4), 10));
        }
        if variable.space == Space::Tex {
            self.withdrawn(variable.specifiers, "`.tex`", Version(1, 5));
        }
        if let Some(since) = variable.ty.since() {
            self.require(variable.specifiers, &format!("`{}`", variable.ty), since);
        }
        match variable.linkage {
            Linkage::Weak => self.require(variable.name, "`.weak`", (Version(3, 1), 10)),
            Linkage::Common => self.require(variable.name, "`.common`", (Version(5, 0), 20)),
            _ => {}
        }
        if let Some(attribute) = variable.attribute {
            let since =
                if &self.text[attribute.range()] == ".managed" { (Version(4, 0), 30) } else { (Version(8, 0), 90) };
            self.require(attribute, "this attribute", since);
        }
        for initial in variable.initialiser.iter().flatten() {
            if let Some(fault) = self.initial_fault(variable.ty, initial) {
                self.fault(initial.span, fault);
            }
        }
    }

    fn variable_fault(&self, at: usize, variable: &Variable) -> Option<&'static str> {
        let Variable { space, ty, lanes, linkage, .. } = *variable;
        let owner = variable.owner.map(|owner| &self.module[owner]);
        let is_parameter = owner.is_some_and(|owner| {
            [owner.prototype.parameters, owner.prototype.results].iter().any(|run| run.range().contains(&at))
        });
        let is_in_kernel = owner.is_some_and(|owner| owner.is_kernel);
        let has_abi = self.platform.header.is_none_or(|((version, _), _)| version >= Version(3, 0));
        let is_opaque = ty.class() == Class::Opaque;
        let is_open = variable.dimensions.first() == Some(&0);
        let faults = [
            (
                ty == Type::Pred && (lanes > 1 || !variable.dimensions.is_empty()),
                "is a predicate, so it cannot be a vector or an array",
            ),
            (ty == Type::Pred && space != Space::Reg, "is a predicate, so it must be in `.reg`"),
            (ty == Type::F16x2 && space == Space::Param, "is in `.param`, where two halves are declared as `.b32`"),
            (
                owner.is_some() && linkage != Linkage::Internal,
                "has a linkage, so it must be declared outside functions",
            ),
            (variable.dimensions.iter().skip(1).any(|&extent| extent == 0), "can leave only its first extent open"),
            (is_parameter && variable.count.is_some(), "is a parameter, so it cannot be a numbered set"),
            (is_parameter && is_in_kernel && lanes > 1, "is a kernel's parameter, so it cannot be a vector"),
            (ty.bits() * u32::from(lanes) > 128, "is a vector of more than 128 bits"),
            (space == Space::Reg && !variable.dimensions.is_empty(), "is an array, so it cannot be in `.reg`"),
            (
                is_opaque && space != Space::Global && !(is_parameter && is_in_kernel),
                "is a texture, sampler or surface, so it must be in `.global`",
            ),
            (
                ty == Type::SamplerRef && self.platform.header.is_some() && !self.platform.has_independent_samplers,
                "is a sampler, which needs `texmode_independent` in `.target`",
            ),
            (owner.is_none() && space == Space::Param, "is in `.param`, so it must be declared in a function"),
            (
                owner.is_none() && has_abi && matches!(space, Space::Reg | Space::Local),
                "is in `.reg` or `.local`, so it must be declared in a function",
            ),
            (
                is_parameter && is_in_kernel && space != Space::Param,
                "is a kernel's parameter, so it must be in `.param`",
            ),
            (
                is_parameter && !matches!(space, Space::Param | Space::Reg),
                "is a parameter, so it must be in `.param` or `.reg`",
            ),
            (
                is_parameter && &self.text[variable.name.range()] == "_",
                "cannot name a parameter outside a `.callprototype`",
            ),
            (variable.pointer.is_some() && !is_in_kernel, "has `.ptr`, which only a kernel's parameter can"),
            (linkage == Linkage::Common && space != Space::Global, "is `.common`, so it must be in `.global`"),
            (variable.attribute.is_some() && space != Space::Global, "has an attribute, so it must be in `.global`"),
            (
                variable.initialiser.is_some() && !matches!(space, Space::Global | Space::Const),
                "cannot have an initial value: only `.global` and `.const` can",
            ),
            (
                variable.initialiser.is_some() && linkage == Linkage::Extern,
                "is `.extern`, so it cannot have an initial value",
            ),
            (
                variable.initialiser.is_some() && variable.count.is_some(),
                "is a numbered set, so it cannot have an initial value",
            ),
            (
                is_open && linkage != Linkage::Extern && (space != Space::Param || (is_parameter && is_in_kernel)),
                "needs an extent, as it is not `.extern`",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1)
    }

    fn initial_fault(&self, ty: Type, initial: &Initial) -> Option<&'static str> {
        match initial.value {
            InitialValue::Constant(constant) if accepts_constant(ty, constant) => None,
            InitialValue::Constant(Constant::Integer { .. }) => {
                Some("is an integer, which this variable's type does not take")
            }
            InitialValue::Constant(_) if ty.class() == Class::Bits => None,
            InitialValue::Constant(_) => Some("is a float, which this variable's type does not take"),
            InitialValue::Address { name: Name::Unknown, .. } => {
                (!self.module.is_excerpt).then_some("is not declared above")
            }
            InitialValue::Address { name: Name::Variable(symbol), .. }
                if !matches!(self.module[symbol.variable].space, Space::Global | Space::Const) =>
            {
                Some("is not in `.global` or `.const`, so its address is no constant")
            }
            InitialValue::Address { name: Name::Register(_) | Name::Special(_), .. } => {
                Some("is a register, which has no address")
            }
            InitialValue::Address { byte, .. } => {
                let types = if byte.is_some() { [Type::U8, Type::B8] } else { [Type::U32, Type::U64] };
                (!types.contains(&ty)).then_some("is an address, which this variable's type does not take")
            }
        }
    }

    fn function(&mut self, id: FunctionId, function: &Function) {
        let text = self.text;
        let directive = |name| function.directive(text, name).map(|directive| directive.name);
        let conflicts = [(".maxntid", ".reqntid"), (".reqnctapercluster", ".maxclusterrank")];
        let conflict = conflicts
            .into_iter()
            .find_map(|(first, second)| directive(first).and(directive(second)).map(|span| (first, span)));
        let no_return = directive(".noreturn").filter(|_| !function.prototype.results.range().is_empty());
        if let Some((first, second)) = conflict {
            self.fault(second, &format!("cannot be given with `{first}`"));
        }
        if let Some(span) = directive(".blocksareclusters")
            && directive(".reqntid").and(directive(".reqnctapercluster")).is_none()
        {
            self.fault(span, "needs `.reqntid` and `.reqnctapercluster`");
        }
        if let Some(span) = directive(".maxnctapersm") {
            self.withdrawn(span, "`.maxnctapersm`", Version(2, 1));
        }
        if let [_, second, ..] = &self.module[function.prototype.results]
            && second.space == Space::Param
        {
            self.fault(second.name, "is a second result, so the results must be in `.reg`");
        }
        if let Some(span) = no_return {
            self.fault(span, "is only for a function that has no result");
        }
        for directive in &function.directives {
            if let Some(&(name, version, target)) =
                DIRECTIVES_SINCE.iter().find(|row| row.0 == &self.text[directive.name.range()])
            {
                self.require(directive.name, &format!("`{name}`"), (version, target));
                if directive.values.contains(&0) && function.is_kernel && name != ".minperctamemory" {
                    self.fault(directive.name, "takes numbers above 0");
                }
            }
        }
        if function.linkage == Linkage::Extern && function.body.is_some() {
            self.fault(function.name, "is `.extern`, so it cannot have a body");
        }
        if function.linkage == Linkage::Common {
            self.fault(function.name, "is a function, so it cannot be `.common`");
        }
        self.parameters(function);
        self.counterparts(id, function);
    }

    fn parameters(&mut self, function: &Function) {
        let (parameters, [usual, most]) = (&self.module[function.prototype.parameters], PARAMETER_BYTES);
        if let Some(open) = parameters.iter().rev().skip(1).find(|one| one.dimensions.first() == Some(&0)) {
            self.fault(open.name, "has no extent, so it must be the last parameter");
        }
        let bytes = if function.is_kernel { Variable::total_bytes(parameters) } else { 0 };
        if bytes > most {
            self.fault(function.name, &format!("has {bytes} bytes of parameters, and a kernel can have {most}"));
        } else if bytes > usual {
            self.require(
                function.name,
                &format!("a kernel with over {usual} bytes of parameters"),
                LARGE_PARAMETERS_SINCE,
            );
        }
    }

    /// Sets a function against its earlier declaration, or against the function that it is an alias of.
    fn counterparts(&mut self, id: FunctionId, function: &Function) {
        let is_relinked = |first: FunctionId| match function.linkage {
            Linkage::Internal => self.module[first].linkage == Linkage::Extern && function.body.is_some(),
            linkage => linkage != self.module[first].linkage,
        };
        let (other, message) = match (function.redeclares, function.definition) {
            (Some(first), _) if !self.are_alike(first, id) => {
                (first, "this function does not match its earlier declaration")
            }
            (Some(first), _) if is_relinked(first) => (first, "this function was declared with another linkage"),
            (_, Some(original)) if self.module[original].redeclares != Some(id) && !self.are_alike(original, id) => {
                (original, "this alias does not take and return what its function does")
            }
            _ => return,
        };
        self.diagnostics
            .push(Diagnostic::error(function.name, message).with_label(self.module[other].name, "declared here"));
    }

    fn are_alike(&self, first: FunctionId, second: FunctionId) -> bool {
        let (first, second) = (&self.module[first], &self.module[second]);
        let shapes = |run: Run<Variable>| {
            self.module[run].iter().map(|variable| {
                (variable.space, variable.bytes(), variable.dimensions.is_empty().then_some(variable.ty))
            })
        };
        first.is_kernel == second.is_kernel
            && shapes(first.prototype.parameters).eq(shapes(second.prototype.parameters))
            && shapes(first.prototype.results).eq(shapes(second.prototype.results))
    }
}
