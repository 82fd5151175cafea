//! Template arguments, and the anonymous record that `Class<arguments>` stands for.

use super::{Evaluator, Outcome, record::frame};
use crate::tablegen::{
    limits::{Limit, MAX_NESTED_RECORDS},
    model::{ClassId, DefId, Draft, Event, Kind, Lineage, Parameter, Symbol, Target, Trail, Type, Value},
    sources::Site,
    syntax::ast::{Name, Reference},
};
use alloc::{format, vec::Vec};

/// A template argument as given.
#[derive(Clone, Copy)]
pub struct Given {
    /// The index of its parameter.
    pub index: usize,
    pub is_named: bool,
    pub value: Value,
}

/// What is known of a `Class<arguments>`.
#[derive(Clone, Copy)]
pub struct Instance {
    pub site: Site,
    pub def: Option<DefId>,
}

/// Each parameter's variable with its argument or else its default.
pub fn bind(parameters: &[Parameter], given: impl IntoIterator<Item = Given>) -> Vec<[Value; 2]> {
    let mut pairs = Vec::with_capacity(parameters.len() + 1);
    pairs.extend(parameters.iter().map(|parameter| [parameter.variable, parameter.default]));
    given.into_iter().for_each(|given| pairs[given.index][1] = given.value);
    pairs
}

impl Evaluator {
    /// The arguments of a reference, made to fit their parameters if `casts`.
    pub(super) fn given(
        &mut self,
        reference: &Reference,
        parameters: &[Parameter],
        casts: bool,
    ) -> Outcome<Vec<Given>> {
        let mut given: Vec<Given> = Vec::with_capacity(reference.arguments.len());
        for (position, argument) in reference.arguments.iter().enumerate() {
            let (site, is_named) = (argument.value.site, argument.name.is_some());
            let index = match argument.name {
                _ if position >= parameters.len() => {
                    let (name, count) = (self.text(reference.name.symbol), parameters.len());
                    return Err(
                        self.fail_at(site, format!("this is one template argument too many: `{name}` takes {count}"))
                    );
                }
                Some(name) => self.parameter_named(name, reference, parameters, &given)?,
                None if given.last().is_some_and(|last| last.is_named) => {
                    return Err(self.fail_at(site, "an argument without a name cannot follow one with a name"));
                }
                None => position,
            };
            let ty = self.records.type_of(parameters[index].variable);
            let mut value = self.value(&argument.value, Some(ty))?;
            if is_named && value == Value::UNSET {
                return Err(self.fail_at(site, "an argument with a name cannot be `?`"));
            }
            if casts {
                value = self.records.cast(value, ty)?.ok_or_else(|| {
                    let (name, ty) = (self.text(parameters[index].name), self.records.show_type(ty));
                    let message = format!(
                        "the template argument `{name}` has the type `{ty}`, and cannot take {}",
                        self.described(value)
                    );
                    self.fail_at(site, message)
                })?;
            }
            given.push(Given { index, is_named, value });
        }
        let positional = given.iter().take_while(|given| !given.is_named).count();
        for (index, parameter) in parameters.iter().enumerate().skip(positional) {
            if !self.records.values.is_complete(parameter.default)
                && given[positional..].iter().all(|given| given.index != index)
            {
                let message = format!(
                    "`{}` needs a value for its template argument `{}`",
                    self.text(reference.name.symbol),
                    self.text(parameter.name)
                );
                let mut error = self.records.sources.error(reference.site, message);
                error.labels.push(self.records.sources.label(parameter.site, "declared here"));
                return Err(self.report(reference.site, error));
            }
        }
        Ok(given)
    }

    fn parameter_named(
        &mut self,
        name: Name,
        reference: &Reference,
        parameters: &[Parameter],
        given: &[Given],
    ) -> Outcome<usize> {
        let Some(index) = parameters.iter().position(|parameter| parameter.name == name.symbol) else {
            let message =
                format!("`{}` has no template argument `{}`", self.text(reference.name.symbol), self.text(name.symbol));
            return Err(self
                .unknown(name, self.unknown_error(name, message, parameters.iter().map(|parameter| parameter.name))));
        };
        self.records.mention(name.site, Target::Variable(parameters[index].site, parameters[index].variable));
        if given.iter().any(|given| given.index == index) {
            let message = format!("the template argument `{}` is given twice", self.text(name.symbol));
            return Err(self.fail_within(name.site, reference.site, message));
        }
        Ok(index)
    }

    /// `Class<arguments>`: a record at once if the arguments are known.
    #[inline(never)]
    pub(super) fn class_value(&mut self, reference: &Reference) -> Outcome<Value> {
        let class = self.class_named(reference.name)?;
        let parameters = self.records.class(class).parameters.clone();
        let given = self.given(reference, &parameters, true)?;
        let start = self.parts.len();
        for &Given { index, is_named, value } in &given {
            let name = self.records.values.node(parameters[index].variable).name();
            self.parts.extend([if is_named { Value::string(name) } else { Value::small(index as u32) }, value]);
        }
        self.site = reference.site;
        let instance = self.node_from_parts(Kind::Instance, self.records.class(class).ty, class.0, start)?;
        let known = *self.note_instance(instance, reference.site);
        if let Some(def) = known.def {
            return Ok(Value::def(def));
        }
        for argument in given {
            if self.has_variables(argument.value)? {
                return Ok(instance);
            }
        }
        self.instantiate(instance, known.site)
    }

    /// What is known of an instance, which stands at `site` if it is new.
    pub(super) fn note_instance(&mut self, instance: Value, site: Site) -> &mut Instance {
        if self.records.values.node(instance).note == 0 {
            self.instances.push(Instance { site, def: None });
            self.records.values.set_note(instance, self.instances.len() as u32);
        }
        &mut self.instances[self.records.values.node(instance).note as usize - 1]
    }

    pub(super) fn argument_list(&mut self, pairs: &[[Value; 2]]) -> Outcome<Value> {
        Ok(self.records.node(Kind::List, Type::UNKNOWN, 0, pairs.as_flattened())?)
    }

    /// Makes the anonymous def for a `Class<arguments>` whose arguments are known.
    #[inline(never)]
    pub(super) fn instantiate(&mut self, instance: Value, site: Site) -> Outcome<Value> {
        let outer = self.outermost_instance;
        Limit::NestedRecords.require(
            self.record_count - *self.outermost_instance.get_or_insert(self.record_count) < MAX_NESTED_RECORDS,
        )?;
        let (mut draft, pairs, name) = self.draft_instance(instance, site)?;
        let def = self.deeper(1, |this| {
            this.substitute_in(&mut draft, &pairs)?;
            this.framed(frame(&draft), |this| {
                let def = this.complete(&mut draft, name, Value::UNSET)?;
                this.records.list_def(def);
                this.run_checks(def, &mut draft).map(|()| def)
            })
        })?;
        self.note_instance(instance, site).def = Some(def);
        self.outermost_instance = outer;
        Ok(Value::def(def))
    }

    #[inline(never)]
    fn draft_instance(&mut self, instance: Value, site: Site) -> Outcome<(Draft, Vec<[Value; 2]>, Symbol)> {
        let (class, name) = (ClassId(self.records.values.node(instance).detail), self.next_anonymous_text());
        let pairs = self.records.arguments_of(instance);
        let trail = self.records.history.push(Trail::default(), Event::Defined, site);
        let draft = Draft {
            name: Value::string(name),
            lineage: self.records.with_parent(Lineage::default(), class)?,
            trail: self.records.history.push(trail, Event::Inherited { class, arguments: instance }, site),
            is_anonymous: true,
            ..self.records.class(class).body.clone()
        };
        self.records.shapes.share(draft.shape);
        self.count_record(draft.values.len())?;
        Ok((draft, pairs, name))
    }
}
