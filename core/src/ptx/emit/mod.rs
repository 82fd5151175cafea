//! A typed stack machine that builds PTX.
//!
//! ```
//! use opscope_core::ptx::{Space, Type, emit::Emitter};
//!
//! let mut emitter = Emitter::default();
//! emitter.kernel("square")?;
//! emitter.parameter("out", Type::U64)?;
//! emitter.push("out")?;
//! emitter.push("%tid.x")?;
//! emitter.duplicate()?;
//! emitter.op("mul.lo")?;
//! emitter.store(Some(Space::Global))?;
//! assert!(emitter.finish()?.contains("mul.lo.u32 %u32_1, %u32_0, %u32_0;"));
//! # Ok::<(), opscope_core::ptx::emit::Error>(())
//! ```

mod choose;
mod declare;
mod mark;
mod op;
mod script;
mod value;

#[cfg(test)]
mod tests;

pub use choose::Effect;
pub(super) use script::{COMMANDS, starts_a_statement, words};
pub use script::{Script, Step, run};
pub use value::Value;

use super::{
    Class, Space, Special, Target, Type, Version, abridged,
    check::accepts_constant,
    isa::{Form, Kind},
    limits::MAX_EMITTER_STACK,
    syntax::{Constant, Selector},
};
use alloc::{
    collections::BTreeMap,
    format,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::fmt::{self, Write};
use value::Sort;

/// The target of a module that names none.
const USUAL_TARGET: Target = Target::plain(80);

/// Why a step was refused. The stack is as it was before the step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// Further sentences.
    pub notes: Vec<String>,
    /// The stack, with its top last.
    pub stack: String,
}

impl Error {
    fn new(message: String, stack: &[Value]) -> Self {
        Self { message, notes: Vec::new(), stack: value::shown(stack) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; the stack is {}", self.message, self.stack)
    }
}

impl core::error::Error for Error {}

type Outcome<T = ()> = Result<T, Error>;

/// What a name that can be pushed stands for.
#[derive(Clone)]
enum Binding {
    Parameter(Type),
    Local(Type),
    Memory,
    /// A name that is an operand as it is.
    Plain(Value),
}

/// Builds one module. Each step either succeeds or changes nothing.
#[derive(Clone, Default)]
pub struct Emitter {
    /// For each mnemonic, its forms with every choice of the types that it leaves out.
    candidates: BTreeMap<String, Arc<[Form]>>,
    target: Option<Target>,
    version: Option<Version>,
    /// The highest version that an instruction so far needs.
    needed_version: Version,
    has_sampler: bool,
    names: BTreeMap<String, Binding>,
    declarations: String,
    finished_kernels: String,
    kernel: Option<Kernel>,
    stack: Vec<Value>,
}

#[derive(Clone, Default)]
struct Kernel {
    name: String,
    parameters: Vec<String>,
    names: BTreeMap<String, Binding>,
    declarations: String,
    /// How many registers of each type are in use.
    registers: BTreeMap<Type, u32>,
    labels: BTreeMap<String, Label>,
    code: String,
    /// How many instructions there are.
    length: u32,
    /// The guard of the next instruction, as written.
    guard: Option<String>,
}

#[derive(Clone, Copy, Default)]
struct Label {
    is_placed: bool,
    /// The length of the code when the label was first used.
    first_use: Option<u32>,
}

impl Emitter {
    /// Sets the target, which is `sm_80` otherwise. It comes before the first kernel.
    pub fn target(&mut self, target: Target) -> Outcome {
        self.require(target.since().is_some(), || format!("there is no target `{target}`"))?;
        self.set_header(Some(target), self.version)
    }

    /// Sets the version, which is otherwise the lowest that the code needs. It comes before the first kernel.
    pub fn version(&mut self, version: Version) -> Outcome {
        self.require(version.exists(), || format!("there is no PTX version {version}"))?;
        self.set_header(self.target, Some(version))
    }

    fn set_header(&mut self, target: Option<Target>, version: Option<Version>) -> Outcome {
        self.require(self.kernel.is_none(), || "the target and version come before the first kernel".into())?;
        (self.target, self.version) = (target, version);
        Ok(())
    }

    /// Ends the kernel being built, if any, and starts another.
    pub fn kernel(&mut self, name: &str) -> Outcome {
        let (version, target) = self.header();
        self.require(target.since() <= Some(version), || format!("PTX {version} has no target `{target}`"))?;
        self.check_new_name(name)?;
        let finished = self.kernel_text()?;
        self.finished_kernels += &finished;
        self.names.insert(name.into(), Binding::Memory);
        self.kernel = Some(Kernel { name: name.into(), ..Kernel::default() });
        self.stack.clear();
        Ok(())
    }

    /// Pushes the value of a parameter, a local or a special register such as `%tid.x`; the address of an array;
    /// or a name from [`function`](Self::function), [`prototype`](Self::prototype) or [`targets`](Self::targets).
    pub fn push(&mut self, name: &str) -> Outcome {
        let special = || {
            let (special, lane) = name.split_once('.').map_or((name, None), |(special, lane)| (special, Some(lane)));
            let is_lane = matches!(lane.and_then(Selector::named), Some(Selector::Component(_)));
            Special::named(special).filter(|special| if special.lanes() > 1 { is_lane } else { lane.is_none() })
        };
        match (self.binding(name).cloned(), special()) {
            (Some(Binding::Parameter(ty)), _) => self.copy_in("ld.param", &format!("[{name}]"), ty),
            (Some(Binding::Local(ty)), _) => self.copy_in("mov", name, ty),
            (Some(Binding::Memory), _) => self.copy_in("mov", name, Type::U64),
            (Some(Binding::Plain(value)), _) => self.push_value(value),
            (None, Some(special)) => {
                self.require(!special.is_about_block_memory(), || {
                    format!("`{name}` needs `.minperctamemory`, which the emitter does not write")
                })?;
                self.use_feature(name, special.since())?;
                self.copy_in("mov", name, special.ty())
            }
            (None, None) => Err(self.error(format!(
                "`{}` is not a parameter, a local, an array or one lane of a special register",
                abridged(name)
            ))),
        }
    }

    /// Pushes a constant. Without a type, it takes that of the operands that it is used with.
    pub fn push_constant(&mut self, constant: Constant, ty: Option<Type>) -> Outcome {
        let value = Value::constant(constant, ty);
        if let Some(ty) = ty {
            let fits = value::converted(constant, ty).is_some_and(|constant| accepts_constant(ty, constant));
            self.require(fits, || format!("`{}` is no `{ty}` constant", value.text))?;
        }
        self.push_value(value)
    }

    /// Pushes a label, which may be placed later.
    pub fn push_label(&mut self, name: &str) -> Outcome {
        self.check_label(name)?;
        self.push_value(Value::new(name, Sort::Reference(Kind::Label)))?;
        self.building()?.use_label(name);
        Ok(())
    }

    /// Pops a value into a local.
    pub fn set(&mut self, name: &str) -> Outcome {
        let Some(&Binding::Local(ty)) = self.binding(name) else {
            return Err(self.error(format!("`{}` is not a local", abridged(name))));
        };
        let value = self.top(1)?[0].as_plain_operand(ty).map(|(text, _)| text);
        let value = value
            .ok_or_else(|| self.error(format!("the local `{name}` is `{ty}`, and the top of the stack is not")))?;
        self.stack.pop();
        self.building()?.guarded(format_args!("mov{} {name}, {value}", movable(ty)));
        Ok(())
    }

    /// Pushes the top value again.
    pub fn duplicate(&mut self) -> Outcome {
        self.push_value(self.top(1)?[0].clone())
    }

    /// Exchanges the top two values.
    pub fn swap(&mut self) -> Outcome {
        let below = self.stack.len() - self.top(2)?.len();
        self.stack.swap(below, below + 1);
        Ok(())
    }

    /// Throws the top value away.
    pub fn discard(&mut self) -> Outcome {
        self.top(1)?;
        self.stack.pop();
        Ok(())
    }

    /// Pops a predicate. The next `op`, `set`, branch, load or store runs only where it equals `when`.
    pub fn guard(&mut self, when: bool) -> Outcome {
        let top = &self.top(1)?[0];
        self.require(top.sort == Sort::Typed(Type::Pred), || {
            "a guard needs a predicate register on top of the stack".into()
        })?;
        let guard = format!("@{}{} ", if when != top.marks.is_negated { "" } else { "!" }, top.text);
        self.check_no_guard()?;
        self.building()?.guard = Some(guard);
        self.stack.pop();
        Ok(())
    }

    /// Places a label here.
    pub fn label(&mut self, name: &str) -> Outcome {
        self.check_label(name)?;
        self.check_no_guard()?;
        let label = self.building()?.labels.get(name).copied().unwrap_or_default();
        self.require(!label.is_placed, || format!("the label `{name}` is placed twice"))?;
        if let Some(late) = self.stack.iter().find(|value| label.first_use.is_some_and(|first| value.made_at > first)) {
            return Err(self
                .error(format!("a branch to `{name}` skips the code that makes `{}`; keep it in a local", late.text)));
        }
        let kernel = self.building()?;
        kernel.labels.insert(name.into(), Label { is_placed: true, ..label });
        line(&mut kernel.code, format_args!("{name}:"));
        Ok(())
    }

    /// Jumps to a label, which may be placed later.
    pub fn branch(&mut self, label: &str) -> Outcome {
        self.push_label(label)?;
        self.op("bra")
    }

    /// Pops an address, generic if there is no space, and pushes the value there.
    pub fn load(&mut self, space: Option<Space>, ty: Type) -> Outcome {
        self.op(&format!("ld{}{ty}", space.map(|space| space.to_string()).unwrap_or_default()))
    }

    /// Pops a value, then an address, and stores the one at the other.
    pub fn store(&mut self, space: Option<Space>) -> Outcome {
        self.op(&format!("st{}", space.map(|space| space.to_string()).unwrap_or_default()))
    }

    /// The stack, with its top last.
    pub fn stack(&self) -> &[Value] {
        &self.stack
    }

    /// The instructions and labels of the kernel being built, one on each line.
    pub fn code(&self) -> &str {
        self.kernel.as_ref().map_or("", |kernel| &kernel.code)
    }

    /// The whole module. Each kernel ends with a `ret`.
    pub fn finish(&self) -> Outcome<String> {
        self.require(self.kernel.is_some(), || NO_KERNEL.into())?;
        let target = self.header().1;
        let version =
            self.version.unwrap_or(self.needed_version.max(target.since().unwrap_or_default()).max(Version(7, 0)));
        let mode = if self.has_sampler { ", texmode_independent" } else { "" };
        let address_size = if version >= Version(2, 3) { ".address_size 64\n" } else { "" };
        let gap = if self.declarations.is_empty() { "" } else { "\n" };
        let (declarations, kernels, last) = (&self.declarations, &self.finished_kernels, self.kernel_text()?);
        Ok(format!(".version {version}\n.target {target}{mode}\n{address_size}{gap}{declarations}{kernels}{last}"))
    }

    fn kernel_text(&self) -> Outcome<String> {
        let Some(Kernel { name, parameters, declarations, registers, labels, code, .. }) = &self.kernel else {
            return Ok(String::new());
        };
        self.check_no_guard()?;
        if let Some((label, _)) = labels.iter().find(|(_, label)| !label.is_placed) {
            return Err(self.error(format!("the label `{label}` is never placed in `{name}`")));
        }
        let parameters = if parameters.is_empty() { String::new() } else { format!("\n{}\n", parameters.join(",\n")) };
        let mut text = format!("\n.visible .entry {name}({parameters})\n{{\n");
        registers.iter().for_each(|(ty, count)| line(&mut text, format_args!("\t.reg {ty} %{}_<{count}>;", ty.name())));
        Ok(format!("{text}{declarations}\n{code}\tret;\n}}\n"))
    }

    /// The newest version that may be used, and the target.
    fn header(&self) -> (Version, Target) {
        (self.version.unwrap_or(Version::LATEST), self.target.unwrap_or(USUAL_TARGET))
    }

    fn use_feature(&mut self, what: &str, (version, target): (Version, u16)) -> Outcome {
        let is_there = self.header().0 >= version && self.header().1.number >= target;
        self.require(is_there, || format!("`{what}` needs PTX {version} and `sm_{target}`"))?;
        self.needed_version = self.needed_version.max(version);
        Ok(())
    }

    fn use_type(&mut self, ty: Type) -> Outcome {
        ty.since().map_or(Ok(()), |since| self.use_feature(&ty.to_string(), since))
    }

    fn error(&self, message: String) -> Error {
        Error::new(message, &self.stack)
    }

    fn require(&self, holds: bool, message: impl FnOnce() -> String) -> Outcome {
        if holds { Ok(()) } else { Err(self.error(message())) }
    }

    fn building(&mut self) -> Outcome<&mut Kernel> {
        self.kernel.as_mut().ok_or_else(|| Error::new(NO_KERNEL.into(), &self.stack))
    }

    fn binding(&self, name: &str) -> Option<&Binding> {
        self.kernel.as_ref().and_then(|kernel| kernel.names.get(name)).or(self.names.get(name))
    }

    fn check_no_guard(&self) -> Outcome {
        self.require(self.kernel.as_ref().is_none_or(|kernel| kernel.guard.is_none()), || {
            "the last guard has no instruction yet".into()
        })
    }

    fn top(&self, count: usize) -> Outcome<&[Value]> {
        let below = self.stack.len().checked_sub(count);
        below
            .map(|below| &self.stack[below..])
            .ok_or_else(|| self.error(format!("this needs {count} on the stack, which has {}", self.stack.len())))
    }

    fn check_room(&self, count: usize) -> Outcome {
        self.require(self.stack.len() + count <= MAX_EMITTER_STACK, || {
            format!("the stack is over the limit of {MAX_EMITTER_STACK} values")
        })
    }

    fn push_value(&mut self, value: Value) -> Outcome {
        self.building()?;
        self.check_room(1)?;
        self.stack.push(value);
        Ok(())
    }

    /// Pushes a copy, so that a later `set` does not change what is on the stack. ptxas removes the copies.
    fn copy_in(&mut self, opcode: &str, source: &str, ty: Type) -> Outcome {
        self.check_room(1)?;
        let kernel = self.building()?;
        let value = kernel.fresh(ty);
        kernel.unguarded(format_args!("{opcode}{} {}, {source}", movable(ty), value.text));
        self.push_value(value)
    }
}

const NO_KERNEL: &str = "there is no kernel yet: start one with `kernel NAME`";

impl Kernel {
    /// A new register, for the next instruction to write.
    fn fresh(&mut self, ty: Type) -> Value {
        let count = self.registers.entry(ty.register()).or_default();
        *count += 1;
        Value {
            made_at: self.length + 1,
            ..Value::new(&format!("%{}_{}", ty.register().name(), *count - 1), Sort::Typed(ty))
        }
    }

    fn use_label(&mut self, name: &str) {
        self.labels.entry(name.into()).or_default().first_use.get_or_insert(self.length);
    }

    fn unguarded(&mut self, instruction: fmt::Arguments) {
        self.length += 1;
        line(&mut self.code, format_args!("\t{instruction};"));
    }

    fn guarded(&mut self, instruction: fmt::Arguments) {
        let guard = self.guard.take().unwrap_or_default();
        self.unguarded(format_args!("{guard}{instruction}"));
    }
}

fn line(text: &mut String, line: fmt::Arguments) {
    // Writing to a string cannot fail.
    let _ = writeln!(text, "{line}");
}

/// The type that `mov` and `ld` name for a value of this type.
fn movable(ty: Type) -> Type {
    if ty == Type::F16 || ty.class() == Class::Packed {
        Type::of(Class::Bits, ty.bits().max(8)).unwrap_or(ty)
    } else {
        ty
    }
}
