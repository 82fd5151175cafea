//! The names that the emitter declares.

use super::{Binding, Emitter, Kernel, Outcome, Value, line, movable, value::Sort};
use crate::ptx::{
    Class, Space, Type, Version, abridged,
    isa::Kind,
    lexer::Lexer,
    limits::{MAX_EMITTER_NAME_BYTES, MAX_EMITTER_PARAMETERS},
};
use alloc::{format, string::String, vec::Vec};

impl Emitter {
    /// Adds a parameter to the kernel.
    pub fn parameter(&mut self, name: &str, ty: Type) -> Outcome {
        self.require(ty != Type::Pred, || "a kernel's parameter cannot be a predicate".into())?;
        self.check_parameter_count(self.kernel.as_ref().map_or(0, |kernel| kernel.parameters.len() + 1))?;
        self.use_feature("param", (Version(1, 4), 10))?;
        let kernel = self.declare(name, Binding::Parameter(ty), ty)?;
        kernel.parameters.push(format!("\t.param {} {name}", movable(ty)));
        Ok(())
    }

    /// Declares a register that [`set`](Self::set) writes and [`push`](Self::push) reads.
    pub fn local(&mut self, name: &str, ty: Type) -> Outcome {
        self.require(ty == Type::Pred || ty.bits() >= 16, || {
            "a local has at least 16 bits, as `mov` has no narrower form".into()
        })?;
        let kernel = self.declare(name, Binding::Local(ty), ty)?;
        line(&mut kernel.declarations, format_args!("\t.reg {} {name};", ty.register()));
        Ok(())
    }

    /// Declares an array in `.shared` or `.global`, whose address can be pushed; or a texture, sampler or surface.
    pub fn memory(&mut self, space: Space, name: &str, ty: Type, count: u32) -> Outcome {
        let is_opaque = ty.class() == Class::Opaque;
        let is_allowed =
            ty != Type::Pred && count > 0 && (space == Space::Global || (space == Space::Shared && !is_opaque));
        self.require(is_allowed, || format!("there can be no array of {count} `{ty}` in `{space}`"))?;
        self.check_new_name(name)?;
        self.use_type(ty)?;
        let binding = if is_opaque {
            line(&mut self.declarations, format_args!("{space} {ty} {name};"));
            Binding::Plain(Value::new(name, Sort::Typed(ty)))
        } else {
            line(&mut self.declarations, format_args!("{space} .align 16 {} {name}[{count}];", movable(ty)));
            Binding::Memory
        };
        self.has_sampler |= ty == Type::SamplerRef;
        self.names.insert(name.into(), binding);
        Ok(())
    }

    /// Declares a function that another module defines, so that it can be pushed for `call`.
    pub fn function(&mut self, name: &str, parameters: &[Type], results: &[Type]) -> Outcome {
        self.check_new_name(name)?;
        let (results_text, parameters_text) =
            (self.register_list("result", results)?, self.register_list("argument", parameters)?);
        line(&mut self.declarations, format_args!(".extern .func {results_text} {name} {parameters_text};"));
        self.names.insert(name.into(), Binding::Plain(Value::callee(name, Kind::Function, parameters, results)));
        Ok(())
    }

    /// Declares what a function that is called through a pointer takes and returns.
    pub fn prototype(&mut self, name: &str, parameters: &[Type], results: &[Type]) -> Outcome {
        let (results_text, parameters_text) =
            (self.register_list("result", results)?, self.register_list("argument", parameters)?);
        let kernel =
            self.declare(name, Binding::Plain(Value::callee(name, Kind::Prototype, parameters, results)), Type::B32)?;
        line(&mut kernel.declarations, format_args!("{name}: .callprototype {results_text} _ {parameters_text};"));
        Ok(())
    }

    /// Declares a list of labels for `brx.idx` to pick from.
    pub fn targets(&mut self, name: &str, labels: &[&str]) -> Outcome {
        self.require(!labels.is_empty() && !labels.contains(&name), || {
            "a list of targets needs labels, other than itself".into()
        })?;
        labels.iter().try_for_each(|label| self.check_label(label))?;
        let kernel = self.declare(name, Binding::Plain(Value::new(name, Sort::Reference(Kind::Targets))), Type::B32)?;
        labels.iter().for_each(|label| kernel.use_label(label));
        line(&mut kernel.declarations, format_args!("{name}: .branchtargets {};", labels.join(", ")));
        Ok(())
    }

    fn register_list(&mut self, stem: &str, types: &[Type]) -> Outcome<String> {
        self.check_parameter_count(types.len())?;
        let is_passable = |ty: &Type| matches!(ty.bits(), 32 | 64) && ty.class() != Class::Opaque;
        self.require(types.iter().all(is_passable), || "a function takes and returns values of 32 or 64 bits".into())?;
        types.iter().try_for_each(|&ty| self.use_type(ty))?;
        let list: Vec<_> =
            types.iter().enumerate().map(|(at, ty)| format!(".reg {} {stem}{at}", ty.register())).collect();
        Ok(if list.is_empty() && stem == "result" { String::new() } else { format!("({})", list.join(", ")) })
    }

    fn check_parameter_count(&self, count: usize) -> Outcome {
        self.require(count <= MAX_EMITTER_PARAMETERS, || {
            format!("this is over the limit of {MAX_EMITTER_PARAMETERS} parameters")
        })
    }

    pub(super) fn check_label(&self, name: &str) -> Outcome {
        self.require(name.len() <= MAX_EMITTER_NAME_BYTES, || {
            format!("this name is over the limit of {MAX_EMITTER_NAME_BYTES} bytes")
        })?;
        let lexer = Lexer { text: name, at: 0 };
        let is_name = lexer.at_name()
            && lexer.name_end() == name.len()
            && !name.starts_with('%')
            && !matches!(name, "WARP_SZ" | "function_name" | "inlined_at");
        self.require(is_name, || {
            format!("`{}` is no name: start with a letter, then use letters, digits and `_`", abridged(name))
        })?;
        self.require(self.binding(name).is_none(), || format!("`{name}` is already declared"))
    }

    pub(super) fn check_new_name(&self, name: &str) -> Outcome {
        self.check_label(name)?;
        self.require(self.kernel.as_ref().is_none_or(|kernel| !kernel.labels.contains_key(name)), || {
            format!("`{name}` is already a label")
        })
    }

    fn declare(&mut self, name: &str, binding: Binding, ty: Type) -> Outcome<&mut Kernel> {
        self.check_new_name(name)?;
        self.require(ty.class() != Class::Opaque, || {
            format!("a `{ty}` is declared with `global`; its handle is a `.u64`")
        })?;
        self.use_type(ty)?;
        let kernel = self.building()?;
        kernel.names.insert(name.into(), binding);
        Ok(kernel)
    }
}
