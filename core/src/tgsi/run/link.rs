//! Matches a fragment shader's inputs with a vertex shader's outputs, by semantic.

use super::{Program, Register, lower::Usage, pipeline::Surveyed};
use crate::{
    source::{Diagnostic, Diagnostics, Severity},
    tgsi::{File, Semantic, Vocabulary},
};
use alloc::{format, string::String, vec::Vec};

/// Whether the rasteriser makes an input itself.
pub(super) fn is_generated(semantic: Semantic) -> bool {
    matches!(semantic, Semantic::Position | Semantic::Face | Semantic::PrimitiveId)
}

/// The outputs that feed an input on front faces and on back faces.
pub(super) fn outputs_for(vertex: &Program, (semantic, index): (Semantic, u32)) -> [Option<Register>; 2] {
    let front = vertex.find(File::Output, semantic, index);
    let back = vertex.find(File::Output, Semantic::BackColor, index).filter(|_| semantic == Semantic::Color);
    [front, back.or(front)]
}

/// Reports each way in which the two do not fit.
pub(super) fn check(vertex: &Surveyed, fragment: Option<&Surveyed>, problems: &mut Diagnostics) {
    let position = vertex.program.find(File::Output, Semantic::Position, 0);
    match position.map(|position| (position, unwritten(&vertex.usage, position, 0..4))) {
        None => problems.push(Diagnostic::error(
            vertex.program.header(),
            "the vertex shader has no `POSITION` output, so nothing can be drawn",
        )),
        Some((position, missing)) if !missing.is_empty() => problems.push(Diagnostic::warning(
            vertex.program.span_of(position),
            format!("the vertex shader never writes `{position}.{missing}` of its `POSITION`"),
        )),
        Some(_) => {}
    }
    let Some(fragment) = fragment else { return };
    let mut spare: Vec<_> =
        vertex.program.registers(File::Output).filter(|&at| is_unread(vertex, fragment, at)).collect();
    let read =
        fragment.usage.reads.keys().map(|&(register, _)| register).filter(|register| register.file == File::Input);
    let mut inputs: Vec<_> = fragment.program.registers(File::Input).chain(read).collect();
    inputs.sort_unstable();
    inputs.dedup();
    for input in inputs {
        problems.extend(check_input(vertex, fragment, input, &mut spare));
    }
    problems.extend(spare.into_iter().filter_map(|output| {
        let name = semantic_name(vertex.program.semantic(output)?);
        let message = format!("the fragment shader has no input for `{name}`");
        Some(Diagnostic::new(Severity::Note, vertex.program.span_of(output), message))
    }));
}

/// Whether an output is only for the fragment shader, which does not declare it.
fn is_unread(vertex: &Surveyed, fragment: &Surveyed, output: Register) -> bool {
    use Semantic::{Color, Fog, Generic, Normal, TexCoord};
    vertex.program.semantic(output).is_some_and(|(semantic, index)| {
        matches!(semantic, Color | Fog | Generic | Normal | TexCoord)
            && fragment.program.find(File::Input, semantic, index).is_none()
    })
}

/// Takes from `spare` the output that was probably meant for an input that has none.
fn check_input(
    vertex: &Surveyed,
    fragment: &Surveyed,
    input: Register,
    spare: &mut Vec<Register>,
) -> Option<Diagnostic> {
    let span = fragment.program.span_of(input);
    let read: Vec<_> = (0..4).filter(|&component| fragment.usage.reads.contains_key(&(input, component))).collect();
    let severity = if read.is_empty() { Severity::Warning } else { Severity::Error };
    let Some(wanted @ (semantic, _)) = fragment.program.semantic(input) else {
        return Some(Diagnostic::new(severity, span, format!("`{input}` has no semantic, so no output can feed it")));
    };
    if is_generated(semantic) {
        return None;
    }
    let name = semantic_name(wanted);
    if let [Some(output), _] = outputs_for(&vertex.program, wanted) {
        let missing = unwritten(&vertex.usage, output, read);
        let message = format!("`{input}.{missing}` is read, but the vertex shader never writes that part of `{name}`");
        let declared = vertex.program.span_of(output);
        return (!missing.is_empty()).then(|| Diagnostic::warning(span, message).with_label(declared, "its output"));
    }
    let message = format!("the vertex shader has no `{name}` output for `{input}`");
    let mut problem = match semantic {
        Semantic::Layer | Semantic::ViewportIndex => return None,
        Semantic::Generic => Diagnostic::new(severity, span, message),
        // OpenGL lets a pipeline leave the fixed-function varyings out.
        _ => Diagnostic::warning(span, message).with_note("it reads as (0, 0, 0, 1)"),
    };
    if !spare.is_empty() {
        let output = spare.remove(0);
        let other = semantic_name(vertex.program.semantic(output)?);
        problem = problem.with_label(vertex.program.span_of(output), format!("nothing reads this `{other}`"));
    }
    Some(problem)
}

/// The letters of those components that are never written.
fn unwritten(usage: &Usage, output: Register, components: impl IntoIterator<Item = usize>) -> String {
    let missing = components.into_iter().filter(|&component| !usage.writes.contains(&(output, component)));
    missing.map(|component| char::from(b"xyzw"[component])).collect()
}

/// A semantic as a declaration writes it.
pub(super) fn semantic_name((semantic, index): (Semantic, u32)) -> String {
    match (semantic, index) {
        (Semantic::Generic | Semantic::TexCoord, _) | (_, 1..) => format!("{}[{index}]", semantic.name()),
        _ => semantic.name().into(),
    }
}
