//! What virglrenderer refuses, or silently leaves out, when it turns a parsed shader into GLSL (`vrend_shader.c`).

use super::{Checker, Place, Role, Slot};
use crate::{
    source::{Action, Severity, Span},
    tgsi::*,
};
use alloc::format;

const MAX_IMMEDIATES: usize = 1024;
/// Of declarations of inputs, and of outputs.
const MAX_VARYINGS: usize = 64;
/// Of samplers, images, buffers, constant buffers, system values and declarations of counters.
const MAX_BINDINGS: usize = 32;
const MAX_GENERICS: usize = 64;
const MAX_TEXCOORDS: usize = 8;

fn translates_opcode(opcode: Opcode) -> bool {
    use Opcode::*;
    let is_missing = matches!(opcode, Fma | Dfma | Dldexp | Dfracexp | Arr | Sviewinfo | SamplePos | SampleInfo)
        || matches!(opcode, Pk2h | Pk2us | Pk4b | Pk4ub | Up2h | Up2us | Up4b | Up4ub)
        || matches!(opcode, Cal | Bgnsub | Endsub | Cont | Switch | Case | Default | Endswitch);
    !is_missing && opcode.shape().family != Family::Sample && !opcode.name().contains("64")
}

fn takes_property(name: PropertyName) -> bool {
    use PropertyName::*;
    !matches!(name, VsProhibitUcps | VsWindowSpacePosition | FsPostDepthCoverage | NextShader | MulZeroWins)
        && !matches!(name, VsBlitSgprsAmd | CsUserDataComponentsAmd | LayerViewportRelative)
}

fn has_system_value(semantic: Semantic) -> bool {
    use Semantic::*;
    matches!(semantic, InstanceId | VertexId | VertexIdNoBase | BaseVertex | BaseInstance | DrawId | PrimitiveId)
        || matches!(semantic, HelperInvocation | SampleId | SamplePosition | SampleMask | InvocationId)
        || matches!(semantic, TessCoord | VerticesIn | TessOuter | TessInner | ThreadId | BlockId | GridSize)
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let shader = checker.shader;
    let mut host = Host { checker, counts: [0; File::ALL.len()], constant_buffers: 0 };
    for (statement, &span) in shader.statements.iter().zip(&shader.spans) {
        match statement {
            Statement::Property(property) => host.property(property, span),
            Statement::Declaration(declaration) => host.declaration(declaration, span),
            Statement::Immediate(immediate) => host.immediate(immediate, span),
            Statement::Instruction(instruction) => host.instruction(instruction, span),
        }
    }
}

struct Host<'a, 'c> {
    checker: &'c mut Checker<'a>,
    /// How many declarations each file has had.
    counts: [usize; File::ALL.len()],
    /// One bit for each that has been declared.
    constant_buffers: u32,
}

impl Host<'_, '_> {
    fn refuses(&mut self, place: Place, what: &str) {
        self.checker.report(Severity::Error, place, format!("virglrenderer refuses {what}"));
    }

    /// Counts one more declaration, and refuses the first that is too many.
    fn count(&mut self, file: File, limit: usize, span: Span) {
        self.counts[file as usize] += 1;
        if self.counts[file as usize] == limit + 1 {
            self.refuses(Place::operand(span, 0), &format!("more than {limit} declarations of `{file}`"));
        }
    }

    fn property(&mut self, it: &Property, span: Span) {
        if !takes_property(it.name) {
            let message = format!("virglrenderer parses `{}` but then refuses the shader", it.name);
            let mut error = self.checker.problem(Severity::Error, Place::part(span, Role::Property), message);
            if self.checker.text.is_some() {
                error = error.with_fix("remove the property", Action::replace(span, ""));
            }
            self.checker.diagnostics.push(error);
        }
    }

    fn immediate(&mut self, it: &Immediate, span: Span) {
        self.count(File::Immediate, MAX_IMMEDIATES, span);
        if matches!(it.data_type, DataType::Int64 | DataType::Uint64) {
            self.refuses(Place::part(span, Role::DataType), "any use of a 64-bit integer immediate");
        }
    }

    fn declaration(&mut self, it: &Declaration, span: Span) {
        let (file, place) = (it.file, Place::operand(span, 0));
        let highest = usize::from(if file == File::Buffer { it.first } else { it.last });
        match file {
            File::Input | File::Output => self.varying(it, span),
            File::SamplerView | File::Image | File::Buffer if highest >= MAX_BINDINGS => {
                self.refuses(place, &format!("`{file}` registers from {MAX_BINDINGS} up"));
            }
            File::HardwareAtomic => self.count(file, MAX_BINDINGS, span),
            File::SystemValue => {
                self.count(file, MAX_BINDINGS, span);
                match it.semantic {
                    Some(semantic) if has_system_value(semantic.name) => {}
                    Some(it) => {
                        self.refuses(Place::part(span, Role::Semantic), &format!("the system value `{}`", it.name))
                    }
                    None => self.refuses(place, "a system value with no semantic"),
                }
            }
            File::Constant => match it.dimension.unwrap_or(0) {
                0 => {}
                buffer if usize::from(buffer) >= MAX_BINDINGS => {
                    self.refuses(place, &format!("constant buffers from {MAX_BINDINGS} up"));
                }
                buffer if self.constant_buffers >> buffer & 1 == 1 => {
                    self.refuses(place, &format!("a second declaration for constant buffer {buffer}"));
                }
                buffer => self.constant_buffers |= 1 << buffer,
            },
            _ => {}
        }
    }

    fn varying(&mut self, it: &Declaration, span: Span) {
        self.count(it.file, MAX_VARYINGS, span);
        let Some(SemanticUse { name, index, .. }) = it.semantic else { return };
        let limit = match name {
            Semantic::Generic => MAX_GENERICS,
            Semantic::TexCoord => MAX_TEXCOORDS,
            _ => return,
        };
        if usize::from(index) + usize::from(it.last - it.first) >= limit {
            self.refuses(Place::part(span, Role::Semantic), &format!("`{name}` indices from {limit} up"));
        }
    }

    fn instruction(&mut self, it: &Instruction, span: Span) {
        let (shader, opcode) = (self.checker.shader, it.opcode);
        if !translates_opcode(opcode) {
            let message = format!("virglrenderer has no GLSL for `{opcode}` and leaves it out, so the result is wrong");
            self.checker.report(Severity::Error, Place::part(span, Role::Opcode), message);
        }
        if opcode == Opcode::Txqs && !matches!(it.target, Some(Target::Multisample2d | Target::MultisampleArray2d)) {
            self.refuses(Place::part(span, Role::Target), "`TXQS` on a target that is not multisampled");
        }
        let destinations = shader.destinations(it).len();
        for (number, operand) in shader.operands(it).iter().enumerate() {
            let (file, place) = (operand.file, Place::operand(span, number));
            if matches!(file, File::Null | File::Predicate) || file == File::Address && number >= destinations {
                self.refuses(place, &format!("`{file}` as this operand"));
            }
            let slots = [Slot::Operand(number as u8), Slot::Dimension(number as u8)];
            for (index, slot) in [Some(operand.index), operand.dimension].into_iter().zip(slots) {
                if index.and_then(|index| index.indirect).is_some_and(|by| by.file != File::Address) {
                    let message = "virglrenderer indexes only by `ADDR`, and refuses or misreads any other file".into();
                    self.checker.report(Severity::Error, Place(span, slot, Role::Indirect), message);
                }
            }
        }
    }
}
