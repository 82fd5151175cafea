//! What can be typed at the cursor. The line is usually half written, so this reads the text and not the tree.

use super::{MOST_ROWS, highlight, module::View, names, reference};
use crate::{
    analysis::{Completion, Completions, Hover},
    ptx::{
        Special, Target, Type,
        lexer::{Kind, Lexer},
    },
    source::Span,
};
use alloc::{format, string::String, vec::Vec};

/// The directives, with what each does.
const DIRECTIVES: [(&str, &str); 34] = [
    ("version", "the version of the PTX ISA that the module is written in"),
    ("target", "the oldest GPU architecture that the module is for"),
    ("address_size", "how many bits an address has"),
    ("entry", "a kernel, which the host launches"),
    ("func", "a function, which other device code calls"),
    ("visible", "other modules can use this name"),
    ("extern", "this name is defined in another module, or at launch"),
    ("weak", "another module's definition of this name wins"),
    ("common", "modules share one variable of this name"),
    ("reg", "registers, which each thread has its own of"),
    ("param", "a parameter, or memory for a call's arguments"),
    ("local", "memory that each thread has its own of"),
    ("shared", "memory that the threads of a block share"),
    ("global", "memory that all threads see"),
    ("const", "read-only memory"),
    ("align", "the address is a multiple of this many bytes"),
    ("ptr", "the parameter is a pointer, into this state space and with this alignment"),
    ("maxntid", "the most threads that a block of this kernel has"),
    ("reqntid", "the exact size of a block of this kernel"),
    ("minnctapersm", "how many blocks should fit on one multiprocessor"),
    ("maxnreg", "the most registers that a thread may use"),
    ("minperctamemory", "how many bytes of global memory each block needs for itself"),
    ("language", "the languages that the function was compiled from"),
    ("branchtargets", "the labels that a `brx.idx` picks from"),
    ("calltargets", "the functions that an indirect call may reach"),
    ("callprototype", "what the function of an indirect call takes and returns"),
    ("alias", "a second name for a function"),
    ("pragma", "a hint to ptxas"),
    ("file", "gives a source file a number, for `.loc`"),
    ("loc", "the file, line and column that the next instructions come from"),
    ("loc_intermediate", "where the next instruction is in the intermediate source"),
    ("section", "data for debuggers"),
    ("nv_intermediate_source_section", "the intermediate source that the module was compiled from"),
    ("metadata_section", "describes the events of `trace.mark`"),
];

pub(super) fn item(text: impl Into<String>, detail: impl Into<String>) -> Completion {
    Completion { text: text.into(), detail: detail.into() }
}

/// Where the word that ends at `offset` starts. Its dotted parts belong to it.
fn word_start(text: &str, offset: usize) -> usize {
    let mut before = &text[..offset];
    loop {
        before =
            before.trim_end_matches(|character: char| character.is_ascii_alphanumeric() || "_$%.".contains(character));
        match before.strip_suffix("::") {
            Some(rest) => before = rest,
            None => return before.len(),
        }
    }
}

pub(super) fn at(view: &View, offset: usize) -> Option<Completions> {
    let text = view.text();
    let last = highlight::tokens(view, Span::new(offset.saturating_sub(1), offset)).next();
    if last.is_some_and(|token| matches!(token.kind, Kind::Comment | Kind::String | Kind::Number)) {
        return None;
    }
    let start = word_start(text, offset);
    let word = &text[start..offset];
    let statement = text[..start].rsplit(['\n', '\r', ';']).next().unwrap_or_default();
    let mut earlier = statement
        .split_whitespace()
        .filter(|word| !word.starts_with('@') && !word.ends_with(':') && !matches!(*word, "{" | "}"));
    let after_dot = word.rfind('.').map(|dot| start + dot + 1);
    let items = match (earlier.next(), after_dot) {
        (None, _) if !word.starts_with('.') => return reference::complete_mnemonic(word, start),
        (None, _) => DIRECTIVES.map(|(name, meaning)| item(name, meaning)).into(),
        (Some(".target"), _) => Target::all()
            .map(|target| item(format!("{target}"), format!("since PTX {}", target.since().unwrap_or_default())))
            .collect(),
        (Some(first), Some(_)) if first.starts_with('.') => {
            let types = Type::ALL.iter().filter(|ty| ty.is_declarable()).map(|ty| item(ty.name(), ty.meaning()));
            types.chain(DIRECTIVES.map(|(name, meaning)| item(name, meaning))).collect()
        }
        (Some(first), None) if first.starts_with('.') => return None,
        (Some(_), Some(_)) => ["x", "y", "z", "w"].map(|lane| item(lane, "one lane of a vector")).into(),
        (Some(_), None) => names_in_scope(view, word, start as u32),
    };
    Some(Completions { start: after_dot.unwrap_or(start) as u32, items })
}

fn names_in_scope(view: &View, typed: &str, offset: u32) -> Vec<Completion> {
    const MOST_OF_A_SET: usize = 40;
    let module = &view.checked.module;
    let Some(function) = view.function_near(offset) else { return Vec::new() };
    let body = function.body.unwrap_or_default();
    let own = [function.prototype.results, function.prototype.parameters, body.variables]
        .into_iter()
        .flat_map(|run| &module[run]);
    let variables = own
        .chain(module.variables.iter().filter(|variable| variable.owner.is_none()))
        .filter(|variable| variable.name.end < offset);
    let variables = variables.flat_map(|variable| {
        let (name, detail) = (view.slice(variable.name), names::declaration(view, variable));
        let first = typed.strip_prefix(name).and_then(|digits| digits.parse().ok()).unwrap_or(0);
        let numbered =
            (first..variable.count.unwrap_or(0)).take(MOST_OF_A_SET).map(move |number| format!("{name}{number}"));
        numbered.chain(variable.count.is_none().then(|| name.into())).map(move |name| item(name, detail.clone()))
    });
    let labels = module[body.labels].iter().map(|label| item(view.slice(label.name), "a label"));
    let functions =
        module.functions.iter().filter(|function| function.redeclares.is_none() && !function.name.is_empty());
    let all = variables
        .chain(labels)
        .chain(functions.map(|function| item(view.slice(function.name), "a function")))
        .chain(special_registers());
    all.filter(|item| item.text.starts_with(typed)).take(MOST_ROWS).collect()
}

pub(super) fn special_registers() -> impl Iterator<Item = Completion> {
    Special::all().flat_map(|special| {
        let lanes: &[&str] = if special.lanes() > 1 { &[".x", ".y", ".z"] } else { &[""] };
        lanes.iter().map(move |lane| item(special.name().replace('#', "0") + lane, special.meaning()))
    })
}

pub(super) fn directive_hover(text: &str, offset: u32) -> Option<Hover> {
    let start = word_start(text, offset as usize);
    let token = Lexer { text, at: start }
        .take_while(|token| token.span.start <= offset)
        .last()
        .filter(|token| token.kind == Kind::Dotted)?;
    let title = &text[token.span.range()];
    let directive = DIRECTIVES.iter().find(|row| row.0 == &title[1..]).map(|row| row.1);
    Some(Hover {
        span: token.span,
        title: title.into(),
        text: directive.or(Type::named(&title[1..]).map(Type::meaning))?.into(),
    })
}
