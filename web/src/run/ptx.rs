//! A PTX kernel and its launch form.

use super::{
    data::{self, Fill},
    engines::refusal,
    form::Form,
    numbers::Item,
    work::{Compute, Runnable, Sheet, Work},
};
use opscope_core::{
    analysis::Block,
    kernel::{Buffer, Format, Kernel, Launch},
    ptx::{
        Pasted,
        run::{self, Argument, Parameter, Program, Role, Suggested, Suggestion},
    },
    source::Diagnostics,
};
use std::rc::Rc;

/// The items in a buffer for a parameter that was taken for a number.
const UNSUGGESTED_COUNT: u32 = 1024;

struct Chosen {
    program: Rc<Program>,
    suggestion: Suggestion,
}

struct Launched {
    program: Rc<Program>,
    launch: Launch,
    /// The position and type of each argument that is a buffer.
    buffers: Vec<(usize, Item)>,
}

pub fn open(text: &str, form: &mut Form) -> Result<Box<dyn Runnable>, Diagnostics> {
    let pasted = Pasted::read(text, &form.language_settings())?;
    let (text, module) = (pasted.text(), pasted.module());
    let kernels: Vec<_> = run::kernels(text, module).collect();
    let kernel = match kernels[..] {
        [] => return Err(refusal("there is no kernel to run: the text has no `.entry` with a body")),
        [(only, _)] => only,
        [(first, _), ..] => form.select_named("kernel", "Kernel", &kernels, first),
    };
    let mut program = Program::new(text, module, kernel).map_err(|mut refusals| {
        refusals.iter_mut().for_each(|refusal| refusal.span = pasted.outer(refusal.span));
        refusals
    })?;
    program.relocate(|span| pasted.outer(span));
    Ok(Box::new(Chosen { suggestion: program.suggestion(), program: Rc::new(program) }))
}

impl Runnable for Chosen {
    fn configure(&self, form: &mut Form) -> Result<Work, Diagnostics> {
        let Self { program, suggestion } = self;
        let grid = form.size("grid", "Grid", suggestion.grid);
        let block = form.size("block", "Block", suggestion.block);
        let shared_bytes = form.whole("shared", "Dynamic shared bytes", suggestion.shared_bytes);
        let (mut arguments, mut buffers) = (Vec::new(), Vec::new());
        for (position, (parameter, &suggested)) in program.parameters.iter().zip(&suggestion.arguments).enumerate() {
            form.add(Block::Heading(format!("{} `{}`", title(position, parameter), parameter.declared)));
            let (item, argument) = argument(form, &name(position), parameter, suggested);
            buffers.extend(matches!(argument, Argument::Buffer(_)).then_some((position, item)));
            arguments.push(argument);
        }
        let launch = program.launch(grid, block, shared_bytes, arguments).map_err(refusal)?;
        Ok(Work::Compute(Box::new(Launched { program: program.clone(), launch, buffers })))
    }
}

fn name(position: usize) -> String {
    format!("arg{position}")
}

/// A compiler's names end in the position, and start with the kernel's whole mangled name.
fn title(position: usize, parameter: &Parameter) -> String {
    match parameter.name.ends_with(&format!("_param_{position}")) {
        true => format!("Argument {position}"),
        false => format!("Argument {position}, `{}`", parameter.name),
    }
}

fn argument(form: &mut Form, name: &str, parameter: &Parameter, suggested: Suggested) -> (Item, Argument) {
    let format = match parameter.item {
        run::Item::F32 | run::Item::F64 => Format::Float,
        run::Item::I8 | run::Item::I16 | run::Item::I32 | run::Item::I64 => Format::Signed,
        run::Item::U8 | run::Item::U16 | run::Item::U32 | run::Item::U64 => Format::Unsigned,
    };
    let item = Item::new(format, parameter.item.bytes() as usize);
    let (fill, count, number) = match suggested {
        Suggested::Value(number) => (Fill::Zeros, UNSUGGESTED_COUNT, number),
        Suggested::Zeros(count) => (Fill::Zeros, count, 0.0),
        Suggested::Ramp(count) => (Fill::Ramp, count, 0.0),
    };
    let seems_buffer = parameter.role != Role::Value;
    if parameter.bytes == 8 && form.toggle(&format!("{name}.buffer"), "Buffer", seems_buffer) {
        let (item, bytes) = data::buffer(form, name, "Fill", fill, item, count);
        return (item, Argument::Buffer(bytes));
    }
    let size = parameter.bytes as usize;
    let fitting: Vec<_> = Item::ALL.into_iter().filter(|(item, _)| size.is_multiple_of(item.bytes)).collect();
    let item = if seems_buffer { Item::new(Format::Unsigned, 8) } else { item };
    let item = form.select_named(&format!("{name}.as"), "Type", &fitting, item);
    let parse = |text: &str| item.parse_repeated(text, size / item.bytes);
    (item, Argument::Value(form.field(name, "Value", &item.text(item.bits_of(number)), parse)))
}

impl Compute for Launched {
    fn kernel(&self) -> &Kernel {
        &self.program.kernel
    }

    fn launch(&self, _seconds: f32) -> Launch {
        self.launch.clone()
    }

    fn sheets(&self, buffers: &[Buffer]) -> Vec<Sheet> {
        let sheet = |&(position, item): &(usize, Item)| {
            let (title, buffer) =
                (title(position, &self.program.parameters[position]), Program::buffer_index(position));
            Sheet::new(name(position), title, item, buffers[buffer].bytes.clone())
        };
        self.buffers.iter().map(sheet).collect()
    }
}
