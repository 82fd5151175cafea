//! Everything that the page says about one name.

use super::{
    Isa, Kind, Name, itanium, maths, notes,
    pragma::{check_fit, pragma},
    prototype::Prototype,
    signature::vector_signature,
};
use crate::{
    analysis::{Block, Control, ControlKind, Part, Settings, Tone},
    source::{Diagnostic, Severity},
};
use alloc::{format, string::String, vec, vec::Vec};

/// Explains a name, given its labelled parts.
pub fn explain(name: &Name, parts: Vec<Part>, settings: &Settings) -> Vec<Block> {
    let mut blocks = vec![Block::Parts(parts), Block::Text(name.sentence())];
    blocks.extend(notes(name).iter().map(notice));
    let function = maths::Function::named(name.scalar_name());
    let libraries = function.as_ref().map(|function| function.libraries(name)).unwrap_or_default();
    if !libraries.is_empty() {
        blocks.push(Block::Heading("Where it is usually defined".into()));
        blocks.extend(libraries.into_iter().map(Block::Text));
    }
    let scalar = Scalar::new(name, function, settings);
    blocks.extend(directive(name, &scalar));
    blocks.extend(signatures(name, scalar));
    blocks
}

/// A problem as a paragraph.
pub fn notice(diagnostic: &Diagnostic) -> Block {
    let tone = match diagnostic.severity {
        Severity::Error => Tone::Error,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Marked,
    };
    let sentences = core::iter::once(&diagnostic.message).chain(&diagnostic.notes).map(|text| as_sentence(text));
    Block::Notice(tone, sentences.collect::<Vec<_>>().join(" "))
}

/// Gives a message its capital and its full stop.
pub fn as_sentence(message: &str) -> String {
    let (first, rest) =
        message.split_at_checked(1).filter(|_| !message.starts_with("opscope")).unwrap_or(("", message));
    format!("{}{rest}.", first.to_ascii_uppercase())
}

/// What is known of the scalar function's types.
struct Scalar {
    /// The input that holds its signature.
    control: Control,
    /// The signature, if one was typed or is known.
    prototype: Option<Result<Prototype, String>>,
    /// The parameters that a C++ name spells out. It leaves out the result.
    from_symbol: Option<Prototype>,
}

impl Scalar {
    fn new(name: &Name, function: Option<maths::Function>, settings: &Settings) -> Self {
        let read = |text: &str| Prototype::parse(text).and_then(|parsed| check_fit(name, &parsed).map(|()| parsed));
        let key = format!("signature.{}", name.scalar_name());
        let known = function.map(|function| function.signature()).filter(|text| read(text).is_ok());
        let cxx = itanium::function(name.scalar_name());
        let from_symbol = cxx.as_ref().and_then(|cxx| read(&format!("void {cxx}")).ok());
        let typed = settings.get(&key).filter(|text| !text.trim().is_empty());
        let prototype = typed.or(known.as_ref()).map(|text| match &cxx {
            Some(cxx) if !text.contains('(') => read(&format!("{text} {cxx}")),
            _ => read(text),
        });
        let hint = match &known {
            Some(known) => known.clone(),
            None if from_symbol.is_some() => "the return type is enough, such as float".into(),
            None => "such as float f(float x, int *p)".into(),
        };
        let value = settings.get(&key).cloned().or(known).unwrap_or_default();
        let control = Control { key, label: "Scalar signature".into(), value, kind: ControlKind::Text(hint) };
        Self { control, prototype, from_symbol }
    }
}

fn directive(name: &Name, scalar: &Scalar) -> Vec<Block> {
    let whole = scalar.prototype.as_ref().and_then(|prototype| prototype.as_ref().ok());
    let types = whole.or(scalar.from_symbol.as_ref());
    let mut code = pragma(name, types);
    code.extend(whole.map(|prototype| format!("\n{}", prototype.spelling())));
    let mut remarks = Vec::new();
    if whole.is_none() && name.parameters().any(|parameter| parameter.kind != Kind::Vector || parameter.alignment > 0) {
        remarks.push("`p0` is the first parameter.");
    }
    if types.is_none() && name.parameters().any(|parameter| parameter.kind == Kind::Linear && parameter.alignment == 0)
    {
        remarks.push("For a pointer, the name counts bytes and the clause counts elements: give the signature below.");
    }
    remarks.push(match name.isa {
        _ if name.spans.redirection.is_some() => "The line gives this shape; the redirection is the compiler's own.",
        Isa::Sve if !name.masked => "Compilers emit only masked SVE versions from this line.",
        _ => "The line cannot choose the instruction set: the compiler emits a version for each one of its target.",
    });
    vec![Block::Heading("OpenMP directive".into()), Block::Code(code), Block::Text(remarks.join(" "))]
}

fn signatures(name: &Name, scalar: Scalar) -> Vec<Block> {
    let mut blocks = vec![Block::Heading("Vector signature".into()), Block::Form(vec![scalar.control])];
    match scalar.prototype.map(|prototype| vector_signature(&name.callee(), &prototype?)) {
        Some(Ok(signature)) => {
            blocks.push(Block::Code(signature.code));
            blocks.extend((!signature.remarks.is_empty()).then(|| Block::Text(signature.remarks.join(" "))));
        }
        Some(Err(refusal)) => blocks.push(Block::Notice(Tone::Warning, as_sentence(&refusal))),
        None => blocks.push(Block::Text("Give the scalar function's C declaration to see the vector one.".into())),
    }
    blocks
}
