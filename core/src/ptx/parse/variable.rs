//! Declarations of variables and parameters, and initialisers.

use super::{Parser, Step};
use crate::{
    ptx::{
        Class, Space, Type,
        limits::MAX_EXPRESSION_DEPTH,
        syntax::{Constant, Initial, InitialValue, Linkage, Run, Variable, VariableId},
    },
    source::{Action, Diagnostic, Span, closest},
};
use alloc::{format, vec::Vec};

impl Parser<'_> {
    pub(super) fn linkage(&mut self) -> Linkage {
        let linkage = match self.dotted() {
            "extern" => Linkage::Extern,
            "visible" => Linkage::Visible,
            "weak" => Linkage::Weak,
            "common" => Linkage::Common,
            _ => return Linkage::Internal,
        };
        self.take_dotted();
        linkage
    }

    pub(super) fn at_variable(&self) -> bool {
        let word = self.dotted();
        Space::named(word).is_some() || matches!(word, "align" | "attribute")
    }

    /// A declaration of one or more variables, after its linkage.
    pub(super) fn variables(&mut self, linkage: Linkage) -> Step {
        let template = Variable { linkage, ..self.specifiers()? };
        self.separated(|parser| {
            let name = parser.name("a name for the variable")?;
            let id = parser.declarator(Variable { name, ..template.clone() })?;
            parser.declare_variable(id);
            if parser.eat(b'=') { parser.initialiser(id) } else { Ok(()) }
        })?;
        self.expect(b';')
    }

    /// A bracketed list of parameters, if one comes next. The caller declares them.
    pub(super) fn parameters(&mut self) -> Step<Run<Variable>> {
        let first = self.module.variables.len();
        if self.eat(b'(') && !self.eat(b')') {
            self.separated(Self::parameter)?;
            self.expect(b')')?;
        }
        Ok(Run::new(first, self.module.variables.len()))
    }

    fn parameter(&mut self) -> Step {
        let mut variable = self.specifiers()?;
        variable.pointer = self.eat_dotted("ptr");
        if variable.pointer.is_some() && matches!(self.dotted(), "global" | "shared" | "const" | "local") {
            self.take_dotted();
        }
        // This is the alignment of what it points to.
        if self.eat_dotted("align").is_some() {
            self.alignment()?;
        }
        variable.name = match self.lexer.peek() {
            b'_' => self.take(self.lexer.name_end()),
            _ => self.name("a name for the parameter")?,
        };
        self.declarator(variable).map(drop)
    }

    fn alignment(&mut self) -> Step<u64> {
        let start = self.lexer.at;
        let bytes = self.integer("an alignment in bytes")?;
        if !bytes.is_power_of_two() {
            self.error(self.since(start), "an alignment is a power of two");
        }
        Ok(bytes)
    }

    /// `.attribute(...)`, if it comes next; gives the word inside.
    pub(super) fn attribute(&mut self) -> Step<Option<Span>> {
        if self.eat_dotted("attribute").is_none() {
            return Ok(None);
        }
        let mut word = None;
        self.expect(b'(')?;
        self.separated(|parser| {
            if !matches!(parser.dotted(), "managed" | "unified") {
                return Err(parser.unexpected("`.managed` or `.unified`"));
            }
            word = Some(parser.take_dotted());
            if parser.eat(b'(') {
                parser.separated(|parser| parser.integer("half of an identifier").map(drop))?;
                parser.expect(b')')?;
            }
            Ok(())
        })?;
        self.expect(b')').map(|()| word)
    }

    /// All that comes before a variable's name.
    fn specifiers(&mut self) -> Step<Variable> {
        let start = self.lexer.at;
        let (mut space, mut align, mut attribute) = (None, None, None);
        loop {
            if let (None, Some(named)) = (space, Space::named(self.dotted())) {
                self.take_dotted();
                space = Some(named);
                // Constant banks, until PTX 2.1.
                if named == Space::Const && self.eat(b'[') {
                    self.integer("a bank")?;
                    self.expect(b']')?;
                }
            } else if self.eat_dotted("align").is_some() {
                align = Some(self.alignment()?);
            } else if let Some(word) = self.attribute()? {
                attribute = Some(word);
            } else {
                break;
            }
        }
        let space = space.ok_or_else(|| self.unexpected("a state space, such as `.param`"))?;
        let lanes = [2, 4].into_iter().zip(["v2", "v4"]).find(|(_, word)| self.eat_dotted(word).is_some());
        let ty = self.variable_type()?;
        Ok(Variable {
            name: Span::default(),
            specifiers: self.since(start),
            owner: self.function,
            linkage: Linkage::Internal,
            space,
            ty,
            lanes: lanes.map_or(1, |(lanes, _)| lanes),
            align,
            count: None,
            dimensions: Vec::new(),
            initialiser: None,
            attribute,
            pointer: None,
        })
    }

    fn variable_type(&mut self) -> Step<Type> {
        let word = self.dotted();
        let (message, instead) = match Type::named(word) {
            Some(ty) if ty.is_declarable() => {
                self.take_dotted();
                return Ok(ty);
            }
            Some(ty) => (
                format!("`{ty}` exists only in instructions, not as the type of a variable"),
                Type::of(Class::Bits, ty.bits().max(8)),
            ),
            None => match closest(word, Type::ALL.iter().filter(|ty| ty.is_declarable()).map(|ty| ty.name())) {
                Some(near) => (format!("there is no type `.{word}`"), Type::named(near)),
                None => return Err(self.unexpected("a type, such as `.u32`")),
            },
        };
        let span = self.take_dotted();
        let instead = instead.unwrap_or(Type::B32);
        let fix = Action::replace(span, format!("{instead}"));
        self.diagnostics.push(Diagnostic::error(span, message).with_fix(format!("write `{instead}`"), fix));
        Ok(instead)
    }

    /// Reads the `<count>` or `[extents]` after a name, and adds the variable to the module.
    fn declarator(&mut self, mut variable: Variable) -> Step<VariableId> {
        if self.eat(b'<') {
            let start = self.lexer.at;
            let count = self.integer("how many variables to declare")?.try_into();
            variable.count =
                Some(count.map_err(|_| self.error(self.since(start), "this count does not fit in 32 bits"))?);
            self.expect(b'>')?;
        }
        while variable.count.is_none() && self.eat(b'[') {
            let is_open = self.lexer.peek() == b']' && variable.dimensions.is_empty();
            variable.dimensions.push(if is_open { 0 } else { self.integer("the array's extent")? });
            self.expect(b']')?;
            if variable.dimensions.len() > MAX_EXPRESSION_DEPTH as usize {
                let message = format!("this array has over the limit of {MAX_EXPRESSION_DEPTH} dimensions");
                return Err(self.error(variable.name, message));
            }
        }
        self.module.variables.push(variable);
        Ok(VariableId(self.module.variables.len() as u32 - 1))
    }

    fn initialiser(&mut self, id: VariableId) -> Step {
        let variable = &self.module[id];
        let mut values = Vec::new();
        let mut extents = variable.dimensions.clone();
        let is_vector = variable.lanes > 1;
        extents.extend(is_vector.then_some(u64::from(variable.lanes)));
        let outermost = match variable.ty.class() {
            Class::Opaque => self.properties().map(|()| 1),
            _ => self.initial_values(&extents, is_vector, 0, &mut values),
        };
        let variable = &mut self.module.variables[id.0 as usize];
        variable.initialiser = Some(values);
        if let Some(extent @ 0) = variable.dimensions.first_mut() {
            *extent = *outermost.as_ref().unwrap_or(&1);
        }
        outermost.map(drop)
    }

    /// `{ filter_mode = nearest, width = 4 }`, for a texture, sampler or surface.
    fn properties(&mut self) -> Step {
        self.expect(b'{')?;
        self.separated(|parser| {
            parser.name("a property, such as `filter_mode`")?;
            parser.expect(b'=')?;
            if parser.lexer.at_name() { parser.name("").map(drop) } else { parser.expression().map(drop) }
        })?;
        self.expect(b'}')
    }

    /// Reads the values for an array of these extents that starts at scalar `position`; gives how many it lists.
    fn initial_values(
        &mut self,
        extents: &[u64],
        is_vector: bool,
        position: u64,
        values: &mut Vec<Initial>,
    ) -> Step<u64> {
        let start = self.lexer.at;
        let Some((&extent, inner)) = extents.split_first() else {
            let value = self.initial_value()?;
            values.push(Initial { position, value, span: self.since(start) });
            return Ok(1);
        };
        let stride = inner.iter().fold(1u64, |stride, &extent| stride.saturating_mul(extent));
        let mut count = 0u64;
        self.expect(b'{')?;
        if self.lexer.peek() != b'}' {
            self.separated(|parser| {
                let position = position.saturating_add(count.saturating_mul(stride));
                count += 1;
                parser.nested(|parser| parser.initial_values(inner, is_vector, position, values)).map(drop)
            })?;
        }
        self.expect(b'}')?;
        if (count > extent && extent > 0) || (is_vector && inner.is_empty() && count != extent) {
            self.error(self.since(start), format!("this lists {count} values for {extent} elements"));
        }
        Ok(count)
    }

    fn initial_value(&mut self) -> Step<InitialValue> {
        let start = self.lexer.at;
        let value = self.unmasked_value()?;
        let (InitialValue::Constant(Constant::Integer { bits: mask, .. }), true) = (value, self.eat(b'(')) else {
            return Ok(value);
        };
        let shift = mask.trailing_zeros() & 56;
        if mask != 0xff << shift {
            return Err(self.error(self.since(start), "a mask keeps one whole byte, as `0xFF00` does"));
        }
        let mut masked = self.unmasked_value()?;
        match &mut masked {
            InitialValue::Address { byte, .. } => *byte = Some(shift as u8 / 8),
            InitialValue::Constant(Constant::Integer { bits, .. }) => *bits = (*bits & mask) >> shift,
            InitialValue::Constant(_) => return Err(self.error(self.since(start), "a mask cannot apply to a float")),
        }
        self.expect(b')').map(|()| masked)
    }

    fn unmasked_value(&mut self) -> Step<InitialValue> {
        if !self.lexer.at_name() || self.at_warp_size() {
            return self.expression().map(InitialValue::Constant);
        }
        let mut span = self.name("")?;
        let is_generic = self.slice(span) == "generic" && self.eat(b'(');
        if is_generic {
            span = self.name("a variable")?;
            self.expect(b')')?;
        }
        let offset = if self.eat(b'+') { self.integer_expression()? } else { 0 };
        Ok(InitialValue::Address { name: self.look_up(span), offset, is_generic, byte: None })
    }
}
