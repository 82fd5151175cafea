//! Functions: their heads, blocks and labels.

use super::{Parser, Step};
use crate::{
    ptx::{
        limits::{MAX_BLOCK_DEPTH, MAX_NUMBERED_TARGET_BYTES},
        listed,
        syntax::{
            Body, Function, FunctionDirective, FunctionId, Label, LabelId, LabelKind, Linkage, Name, Operand,
            OperandKind, Prefix, Prototype, Run, Selector, StatementKind, VariableId,
        },
    },
    source::{Action, Diagnostic, Span},
};
use alloc::{format, vec::Vec};

/// What `.language` takes, by name or as an index here. Two numbers are reserved.
const LANGUAGES: [&str; 11] =
    ["unknown", "", "", "ptx", "nvvm", "cuda c++", "cuda c++ tile", "tile ir", "python-cutile", "fortran", "optix"];

/// The directives that follow a parameter list: name, whether for kernels, most numbers.
const HEAD_DIRECTIVES: [(&str, bool, usize); 13] = [
    ("maxnreg", true, 1),
    ("maxntid", true, 3),
    ("reqntid", true, 3),
    ("minnctapersm", true, 1),
    ("maxnctapersm", true, 1),
    ("reqnctapercluster", true, 3),
    ("maxclusterrank", true, 1),
    ("explicitcluster", true, 0),
    ("blocksareclusters", true, 0),
    ("minperctamemory", true, 1),
    ("noreturn", false, 0),
    ("abi_preserve", false, 1),
    ("abi_preserve_control", false, 1),
];

impl Parser<'_> {
    /// A kernel or function, after its linkage.
    pub(super) fn function(&mut self, start: usize, linkage: Linkage) -> Step {
        let id = FunctionId(self.module.functions.len() as u32);
        let outer = self.function.replace(id);
        let first_variable = self.module.variables.len();
        let mut function = Function { is_kernel: self.dotted() == "entry", linkage, ..Function::default() };
        function.name = Span::at(self.take_dotted().end as usize);
        let mut is_whole = self.function_head(&mut function).is_ok();
        // Old compilers end a declaration with no `;`.
        if is_whole && !self.at_end_of_head() && !super::directive::DIRECTIVES.contains(&self.dotted()) {
            self.unexpected("`{` or `;`");
            is_whole = false;
        }
        while !is_whole && !self.at_end_of_head() {
            self.lexer.next();
            self.advance_to(self.lexer.at);
        }
        let has_body = self.lexer.peek() == b'{' && outer.is_none();
        self.eat(b';');
        self.record(start, StatementKind::FunctionHead);
        self.module.functions.push(function);
        self.declare_function(id, has_body);
        if has_body {
            let open = self.take(self.lexer.at + 1);
            self.record(open.start as usize, StatementKind::Open);
            self.scopes.open();
            (first_variable..self.module.variables.len()).for_each(|at| self.declare_variable(VariableId(at as u32)));
            self.module.functions[id.0 as usize].body = Some(self.body(open));
        }
        self.function = outer;
        Ok(())
    }

    fn at_end_of_head(&self) -> bool {
        matches!(self.lexer.peek(), b'{' | b';') || self.lexer.is_done() || self.at_function()
    }

    /// Whether a function starts here that cannot be a declaration within another.
    fn at_function(&self) -> bool {
        let mut words = self.lexer.map(|token| self.slice(token.span));
        let word =
            words.next().and_then(|word| if matches!(word, ".visible" | ".weak") { words.next() } else { Some(word) });
        match word {
            Some(".func") => {
                words.find(|&word| matches!(word, "{" | ";" | ".func")) != Some(";") || self.scopes.depth() == 0
            }
            word => word == Some(".entry"),
        }
    }

    fn function_head(&mut self, function: &mut Function) -> Step {
        if !function.is_kernel {
            self.attribute()?;
            function.prototype.results = self.parameters()?;
        }
        function.name = self.name(if function.is_kernel { "the kernel's name" } else { "the function's name" })?;
        function.prototype.parameters = self.parameters()?;
        function.directives = self.head_directives(function.is_kernel)?;
        Ok(())
    }

    fn head_directives(&mut self, is_kernel: bool) -> Step<Vec<FunctionDirective>> {
        let mut directives = Vec::new();
        loop {
            let word = self.dotted();
            if word == "pragma" {
                self.pragma()?;
                continue;
            }
            if self.eat_dotted("language").is_some() {
                self.separated(Self::language)?;
                continue;
            }
            let Some(&(_, for_kernels, most)) = HEAD_DIRECTIVES.iter().find(|row| row.0 == word) else {
                return Ok(directives);
            };
            let name = self.take_dotted();
            if for_kernels != is_kernel {
                self.error(
                    name,
                    format!("`.{word}` is only for {}", if for_kernels { "an `.entry`" } else { "a `.func`" }),
                );
            }
            let mut values = Vec::new();
            while values.len() < most && (values.is_empty() || self.eat(b',')) {
                values.push(self.integer("a number")?);
            }
            // A repeated directive replaces the earlier one.
            directives.retain(|earlier: &FunctionDirective| self.slice(earlier.name) != self.slice(name));
            directives.push(FunctionDirective { name, values });
        }
    }

    fn language(&mut self) -> Step {
        let (start, names) = (self.lexer.at, LANGUAGES.into_iter().filter(|name| !name.is_empty()));
        let is_known = if self.lexer.at_number() {
            self.integer("a language")? < LANGUAGES.len() as u64
        } else {
            let written = self.string().map(|span| self.slice(span).trim_matches('"'))?;
            names.clone().any(|name| name.eq_ignore_ascii_case(written))
        };
        if !is_known {
            self.error(self.since(start), format!("a language is a number up to 10, {}", listed(names, "", "or")));
        }
        Ok(())
    }

    fn declare_function(&mut self, id: FunctionId, has_body: bool) {
        let name = self.module[id].name;
        match self.declared_here(name) {
            _ if name.is_empty() => {}
            Some(Name::Function(first)) => {
                self.module.functions[id.0 as usize].redeclares = Some(first);
                if self.module[self.module.definition(first)].body.is_some() {
                    self.report_duplicate(name, Name::Function(first));
                } else if has_body {
                    self.module.functions[first.0 as usize].definition = Some(id);
                }
            }
            _ => self.declare(name, Name::Function(id), None),
        }
    }

    /// The statements up to the `}` that closes the block opened at `open`, or all those of an excerpt.
    pub(super) fn body(&mut self, open: Span) -> Body {
        let lengths = |parser: &Self| {
            let module = &parser.module;
            (module.instructions.len(), module.variables.len(), module.labels.len())
        };
        let first = lengths(self);
        if self.module.is_excerpt {
            self.scopes.open();
        }
        while self.scopes.depth() > 0 {
            let start = self.lexer.at;
            let step = match self.lexer.peek() {
                _ if self.lexer.at_name() => self.label_or_instruction(),
                b'@' => self.guarded_instruction(),
                b'{' | b'}' => self.brace(),
                b'.' if !(matches!(self.dotted(), "visible" | "weak" | "entry" | "func") && self.at_function()) => {
                    self.block_directive()
                }
                byte if byte == b'.' || self.lexer.is_done() => break,
                _ => Err(self.unexpected("an instruction, a label or a directive")),
            };
            if let Err(fault) = step {
                self.recover(start, fault);
            }
        }
        if self.scopes.depth() > 0 && !self.module.is_excerpt {
            let end = Span::at(self.end);
            let unclosed = Diagnostic::error(end, "this function has no closing `}`").with_label(open, "it opens here");
            self.diagnostics.push(unclosed.with_fix("add `}`", Action::replace(end, "\n}")));
        }
        while self.scopes.depth() > 0 {
            self.close_scope();
        }
        let last = lengths(self);
        Body {
            span: self.since(open.start as usize),
            instructions: Run::new(first.0, last.0),
            variables: Run::new(first.1, last.1),
            labels: Run::new(first.2, last.2),
        }
    }

    fn brace(&mut self) -> Step {
        let start = self.lexer.at;
        if self.eat(b'}') {
            // An excerpt may start within a block.
            if !self.module.is_excerpt || self.scopes.depth() > 1 {
                self.close_scope();
            }
            self.record(start, StatementKind::Close);
        } else if self.scopes.depth() < MAX_BLOCK_DEPTH {
            self.eat(b'{');
            self.scopes.open();
            self.record(start, StatementKind::Open);
        } else {
            self.lexer.at = self.lexer.text.len();
            self.error(Span::new(start, start + 1), format!("blocks nest deeper than the limit of {MAX_BLOCK_DEPTH}"));
        }
        Ok(())
    }

    #[inline]
    fn label_or_instruction(&mut self) -> Step {
        let start = self.lexer.at;
        let word = self.take(self.lexer.mnemonic_end());
        if self.lexer.peek() == b':' { self.label(word) } else { self.instruction(start, None, word) }
    }

    fn label(&mut self, name: Span) -> Step {
        if self.slice(name).contains(['.', ':']) {
            return Err(self.error(name, "a label's name has only letters, digits, `_` and `$`"));
        }
        self.expect(b':')?;
        self.record(name.start as usize, StatementKind::Label);
        let (id, start) = (self.module.labels.len(), self.lexer.at);
        self.module.labels.push(Label { name, kind: LabelKind::Code(self.module.instructions.len() as u32) });
        self.declare(name, Name::Label(LabelId(id as u32)), None);
        let directive = self.dotted();
        if !matches!(directive, "branchtargets" | "calltargets" | "callprototype") {
            return Ok(());
        }
        self.take_dotted();
        self.module.labels[id].kind = if directive == "callprototype" {
            let results = self.parameters()?;
            self.expect(b'_')?;
            let parameters = self.parameters()?;
            self.head_directives(false)?;
            LabelKind::Prototype(Prototype { results, parameters })
        } else {
            let first = self.module.operands.len();
            self.separated(|parser| parser.target_of_list(directive == "branchtargets"))?;
            let names = Run::new(first, self.module.operands.len());
            if directive == "calltargets" { LabelKind::CallTargets(names) } else { LabelKind::BranchTargets(names) }
        };
        self.expect(b';')?;
        self.record(start, StatementKind::Directive);
        Ok(())
    }

    /// A function, a label, or a set of labels such as `L<4>`.
    fn target_of_list(&mut self, is_label: bool) -> Step {
        let name = self.name(if is_label { "a label" } else { "a function" })?;
        let add = |parser: &mut Self, resolved, number| {
            if matches!(resolved, Name::Unknown | Name::Label(_)) {
                parser.scopes.defer(parser.module.operands.len(), name, number);
            }
            let kind = OperandKind::Name { name: resolved, prefix: Prefix::None, selector: Selector::None };
            parser.module.operands.push(Operand { span: parser.since(name.start as usize), kind });
        };
        if !(is_label && self.eat(b'<')) {
            add(self, self.look_up(name), None);
            return Ok(());
        }
        let count = self.integer("how many labels")?;
        self.expect(b'>')?;
        self.numbered_targets = self.numbered_targets.saturating_add(count.saturating_mul(name.len() as u64));
        if self.numbered_targets > MAX_NUMBERED_TARGET_BYTES {
            let message = format!(
                "sets of labels stand for names of over the limit of {} KiB in all",
                MAX_NUMBERED_TARGET_BYTES >> 10
            );
            return Err(self.error(self.since(name.start as usize), message));
        }
        (0..count as u32).for_each(|number| add(self, Name::Unknown, Some(number)));
        Ok(())
    }
}
