//! The emitter's text language: one step on each line.

use super::{Effect, Emitter, Error, value};
use crate::{
    ptx::{
        COLOUR_CODE, Space, Target, Type, Version, abridged, isa,
        syntax::{Constant, Selector},
    },
    source::{Action, Diagnostic, Diagnostics, Parsed, Span, closest},
};
use alloc::{format, string::String, vec::Vec};

/// Each command with its arguments and what it does.
#[rustfmt::skip]
pub(in crate::ptx) const COMMANDS: [(&str, &str, &str); 24] = [
    ("target", "sm_NN", "sets the target, which is `sm_80` otherwise"),
    ("version", "X.Y", "sets the ISA version, which is otherwise the lowest that the code needs"),
    ("kernel", "NAME", "starts a kernel"),
    ("param", "NAME TYPE", "adds a parameter to the kernel"),
    ("local", "NAME TYPE", "declares a register that `set` writes and `push` reads"),
    ("shared", "NAME TYPE [COUNT]", "declares an array in shared memory; `push` gives its address"),
    ("global", "NAME TYPE [COUNT]", "declares an array in global memory, or a texture, sampler or surface"),
    ("func", "NAME TYPES [-> TYPES]", "declares a function of another module, for `op call`"),
    ("prototype", "NAME TYPES [-> TYPES]", "declares the type of a function that is called through a pointer"),
    ("targets", "NAME LABELS", "declares a list of labels, for `op brx.idx`"),
    ("push", "NAME | NUMBER [TYPE]", "pushes a parameter, a local, a special register, an array's address or a constant"),
    ("op", "MNEMONIC [POPS] [-> PUSHES | PART]", "pops the operands, picks the signature that fits their types, and pushes the results"),
    ("set", "LOCAL", "pops a value into a local"),
    ("load", "[SPACE] TYPE", "pops an address and pushes the value there"),
    ("store", "[SPACE]", "pops a value and an address, and stores the one at the other"),
    ("if", "", "pops a predicate; the next instruction runs only where it is true"),
    ("unless", "", "pops a predicate; the next instruction runs only where it is false"),
    ("branch", "LABEL", "jumps to a label, which `LABEL:` places"),
    ("offset", "BYTES", "adds a constant to the address on top, as in `[a+8]`"),
    ("negate", "", "has the top value read as `!p`, or by `vmad` as `-a`"),
    ("select", "PART", "has a video instruction read a part of the top value, such as `b0` or `h10`"),
    ("dup", "", "pushes the top value again"),
    ("swap", "", "exchanges the top two values"),
    ("drop", "", "throws the top value away"),
];

/// What running a text gave.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// One step for each line that has one.
    pub steps: Vec<Step>,
    /// The module, if no step failed.
    pub module: Option<String>,
}

/// One line of a [`Script`].
#[derive(Clone, Debug)]
pub struct Step {
    /// The line, without its comment.
    pub span: Span,
    /// The stack after it; nothing if it or an earlier step failed.
    pub stack: Option<String>,
    /// The PTX that it added to the kernel's code.
    pub code: String,
}

/// The words of the line that starts at `start`, and its comment.
pub(in crate::ptx) fn words(text: &str, start: usize) -> (Vec<Span>, Span) {
    let line = text[start..].split(['\n', '\r']).next().unwrap_or_default();
    let code = [line.find('#'), line.find("//")].into_iter().flatten().min().unwrap_or(line.len());
    let mut at = start;
    let mut spans = Vec::new();
    for piece in line[..code].split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        spans.extend((!word.is_empty()).then(|| Span::new(at, at + word.len())));
        at += piece.len();
    }
    (spans, Span::new(start + code, start + line.len()))
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Whether a line starts with a command, and so is no PTX.
pub(in crate::ptx) fn starts_a_statement(line: &str) -> bool {
    let (spans, _) = words(line, 0);
    let is_command = |first: &Span| COMMANDS.iter().any(|row| row.0 == &line[first.range()]);
    spans.first().is_some_and(is_command) && !spans.iter().any(|span| line[span.range()].contains([';', ',', '(', '=']))
}

/// Runs a text. After a step fails, the stack is unknown, so later lines are only checked for their commands.
pub fn run(text: &str) -> Parsed<Script> {
    if let Some(refusal) = crate::ptx::limits::refuse_oversized(text) {
        return refusal;
    }
    let (mut emitter, mut diagnostics, mut steps) = (Emitter::default(), Diagnostics::default(), Vec::new());
    let starts = core::iter::once(0).chain(memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|end| end + 1));
    for spans in starts.map(|start| words(text, start).0).filter(|spans| !spans.is_empty()) {
        let span = spans[0].to(spans[spans.len() - 1]);
        let words: Vec<_> = spans.iter().map(|span| &text[span.range()]).collect();
        let before = emitter.code().len();
        if words[0] == "kernel" {
            diagnostics.extend(leftovers(&emitter, &steps, &diagnostics));
        }
        match COMMANDS.iter().find(|row| row.0 == words[0]) {
            _ if text[span.range()].contains('\x1b') => diagnostics.push(Diagnostic::error(span, COLOUR_CODE)),
            None if !words[0].ends_with(':') => diagnostics.push(unknown_command(spans[0], words[0])),
            _ if diagnostics.has_errors() => {}
            usage => match execute(&mut emitter, &words) {
                Some(outcome) => diagnostics.extend(outcome.err().map(|error| diagnostic(span, error))),
                None => {
                    let usage =
                        usage.map_or("LABEL:".into(), |(command, arguments, _)| format!("{command} {arguments}"));
                    diagnostics.push(Diagnostic::error(span, format!("expected `{}`", usage.trim_end())));
                }
            },
        }
        let stack = (!diagnostics.has_errors()).then(|| value::shown(emitter.stack()));
        steps.push(Step { span, stack, code: emitter.code().get(before..).unwrap_or_default().trim().into() });
    }
    diagnostics.extend(leftovers(&emitter, &steps, &diagnostics));
    let end = steps.last().map_or(Span::at(0), |step| step.span);
    let finished = (!diagnostics.has_errors()).then(|| emitter.finish());
    let module = finished.and_then(|module| module.map_err(|error| diagnostics.push(diagnostic(end, error))).ok());
    Parsed { value: Script { steps, module }, diagnostics }
}

fn leftovers(emitter: &Emitter, steps: &[Step], diagnostics: &Diagnostics) -> Option<Diagnostic> {
    let last = steps.last().filter(|_| !emitter.stack().is_empty() && !diagnostics.has_errors())?;
    Some(Diagnostic::warning(
        last.span,
        format!("the kernel ends with `{}` left on the stack", value::shown(emitter.stack())),
    ))
}

fn diagnostic(span: Span, Error { message, mut notes, stack }: Error) -> Diagnostic {
    notes.insert(0, format!("the stack is `{stack}`, with its top last"));
    Diagnostic { notes, ..Diagnostic::error(span, message) }
}

fn unknown_command(span: Span, word: &str) -> Diagnostic {
    let diagnostic = Diagnostic::error(span, format!("there is no command `{}`", abridged(word)));
    let instruction = isa::name_of(word).map(|_| format!("op {word}"));
    match instruction.or_else(|| closest(word, COMMANDS.map(|row| row.0)).map(String::from)) {
        Some(meant) => diagnostic.with_fix(format!("write `{}`", abridged(&meant)), Action::replace(span, meant)),
        None => diagnostic,
    }
}

/// Takes one step, unless its arguments are not those of its command.
fn execute(emitter: &mut Emitter, words: &[&str]) -> Option<Result<(), Error>> {
    let ty = |word: &str| Type::named(word.trim_start_matches('.'));
    let part = |word: &str| Selector::named(word.trim_start_matches('.'));
    let space = |words: &[&str]| match words {
        [] => Some(None),
        [word] => Space::named(word.trim_start_matches('.')).filter(|_| !word.contains(':')).map(Some),
        _ => None,
    };
    let types = |words: &[&str]| words.iter().map(|word| ty(word)).collect::<Option<Vec<_>>>();
    let count = |words: &[&str]| match words {
        [] => Some(None),
        [word] => word.parse::<u32>().ok().map(Some),
        _ => None,
    };
    let (words, after_arrow) = match words.iter().position(|&word| word == "->") {
        Some(arrow) if matches!(words[0], "op" | "func" | "prototype") => (&words[..arrow], &words[arrow + 1..]),
        _ => (words, &[][..]),
    };
    Some(match *words {
        ["target", target] => emitter.target(Target::named(target)?),
        ["version", version] => emitter.version(Version::named(version)?),
        ["kernel", name] => emitter.kernel(name),
        ["param", name, word] => emitter.parameter(name, ty(word)?),
        ["local", name, word] => emitter.local(name, ty(word)?),
        [place @ ("shared" | "global"), name, word, ref length @ ..] => {
            emitter.memory(Space::named(place)?, name, ty(word)?, count(length)?.unwrap_or(1))
        }
        ["func", name, ref takes @ ..] => emitter.function(name, &types(takes)?, &types(after_arrow)?),
        ["prototype", name, ref takes @ ..] => emitter.prototype(name, &types(takes)?, &types(after_arrow)?),
        ["targets", name, ref labels @ ..] => emitter.targets(name, labels),
        ["push", number, word] => emitter.push_constant(constant(number)?, Some(ty(word)?)),
        ["push", word] if word.starts_with(|first: char| first.is_ascii_digit() || "-.".contains(first)) => {
            emitter.push_constant(constant(word)?, None)
        }
        ["push", name] => emitter.push(name),
        ["op", mnemonic, ref pops @ ..] => {
            let number = |words| count(words).map(|count| count.map(|count| count as usize));
            let (pushes, selector) = match after_arrow {
                [word] if part(word).is_some() => (None, part(word)?),
                _ => (number(after_arrow)?, Selector::None),
            };
            emitter.op_with(mnemonic, Effect { pops: number(pops)?, pushes, selector })
        }
        ["set", name] => emitter.set(name),
        ["load", ref place @ .., word] => emitter.load(space(place)?, ty(word)?),
        ["store", ref place @ ..] => emitter.store(space(place)?),
        ["if"] => emitter.guard(true),
        ["unless"] => emitter.guard(false),
        ["branch", label] => emitter.branch(label),
        ["offset", bytes] => match constant(bytes)? {
            Constant::Integer { bits, is_unsigned } => {
                emitter.offset(if is_unsigned { bits.try_into() } else { (bits as i64).try_into() }.ok()?)
            }
            _ => return None,
        },
        ["negate"] => emitter.negate(),
        ["select", word] => emitter.select(part(word)?),
        ["dup"] => emitter.duplicate(),
        ["swap"] => emitter.swap(),
        ["drop"] => emitter.discard(),
        [label] => emitter.label(label.strip_suffix(':')?),
        _ => return None,
    })
}

fn constant(word: &str) -> Option<Constant> {
    let (is_negative, digits) = word.strip_prefix('-').map_or((false, word), |digits| (true, digits));
    let digits =
        Some(digits).filter(|digits| digits.starts_with(|first: char| first.is_ascii_digit() || first == '.'))?;
    match (Constant::from_literal(digits).ok()?, is_negative) {
        (constant, false) => Some(constant),
        (Constant::Integer { bits, .. }, true) => {
            (bits <= 1 << 63).then(|| Constant::Integer { bits: bits.wrapping_neg(), is_unsigned: false })
        }
        (Constant::F32(bits), true) => Some(Constant::F32(bits ^ (1 << 31))),
        (Constant::F64(bits), true) => Some(Constant::F64(bits ^ (1 << 63))),
    }
}
