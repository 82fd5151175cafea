//! Tests of the emitter, and of the whole table through it.

use super::{Effect, Emitter, Outcome, run};
use crate::ptx::{
    Class, Space, Target, Type, Version,
    isa::{self, Flags, Form, Kind, Need, Placement, Signature},
    syntax::Constant,
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use std::{env, fs, process::Command};

const PRELUDE: &str = "kernel k\nparam a u64\nlocal i u32\nlocal s s32\nlocal x f32\nlocal h bf16\nlocal p pred\n";

/// The last line's code and the stack after it, or the first error. `;` separates lines.
fn check(steps: &str, expected: &str) {
    let script = run(&format!("{PRELUDE}{}", steps.replace("; ", "\n")));
    let last = script.value.steps.last().unwrap();
    let outcome = match &script.value.module {
        Some(module) => {
            assert_eq!(*crate::ptx::check(module).diagnostics, [], "{module}");
            format!("{} {}", last.code, last.stack.as_ref().unwrap())
        }
        None => {
            let error = script.diagnostics.last().unwrap();
            format!("{} ({})", error.message, error.notes.first().map_or("", |note| note.split('`').nth(1).unwrap()))
        }
    };
    assert_eq!(outcome, expected);
}

#[test]
fn types_come_from_the_operands() {
    check("push x; push 2; op mul", "mul.f32 %f32_1, %f32_0, 0f40000000; [%f32_1: f32]");
    check("push i; push 4; op mul.wide", "mul.wide.u32 %u64_0, %u32_0, 4; [%u64_0: u64]");
    check("push i; push 1; op shl", "shl.b32 %u32_1, %u32_0, 1; [%u32_1: u32]");
    check("push h; op neg", "neg.bf16 %b16_1, %b16_0; [%b16_1: bf16]");
    check("push a; push x; store global", "st.global.f32 [%u64_0], %f32_0; []");
}

#[test]
fn mixed_types_are_written_from_the_left() {
    check("push s; op cvt.rn.f32", "cvt.rn.f32.s32 %f32_0, %s32_0; [%f32_0: f32]");
    check("push x; dup; op set.lt.u32", "set.lt.u32.f32 %u32_0, %f32_0, %f32_0; [%u32_0: u32]");
    check("push i; dup; push x; op slct", "slct.u32.f32 %u32_1, %u32_0, %u32_0, %f32_0; [%u32_1: u32]");
    check("push i; push s; op vadd.u32", "vadd.u32.u32.s32 %u32_1, %u32_0, %s32_0; [%u32_1: u32]");
    check(
        "global t surfref; push t; push s; push i; op sured.b.add.1d.trap",
        "sured.b.add.1d.u32.trap [t, {%s32_0}], %u32_0; []",
    );
}

#[test]
fn the_number_of_operands_and_results_varies() {
    check("push 0; op bar.sync", "bar.sync 0; []");
    check("push i; dup; op setp.lt", "setp.lt.u32 %pred_0, %u32_0, %u32_0; [%pred_0: pred]");
    check(
        "push i; dup; push p; op setp.lt.and -> 2",
        "setp.lt.and.u32 %pred_1|%pred_2, %u32_0, %u32_0, %pred_0; [%pred_1: pred, %pred_2: pred]",
    );
    check("push a; push i; push 1; op atom.cas", "atom.cas.b32 %u32_1, [%u64_0], %u32_0, 1; [%u32_1: u32]");
    check("push 1; push 64; push p; op bar.red.popc", "bar.red.popc.u32 %u32_0, 1, 64, %pred_0; [%u32_0: u32]");
    check("func f u32 -> f32; push f; push i; op call", "call (%f32_0), f, (%u32_0); [%f32_0: f32]");
}

#[test]
fn guards_and_locals() {
    check("again:; push p; unless; branch again", "@!%pred_0 bra again; []");
    check("push i; push p; if; push 7; set i", "@%pred_0 mov.u32 i, 7; [%u32_0: u32]");
}

#[test]
fn operands_take_selectors_signs_and_offsets() {
    check("push a; offset 24; offset -32; load global f32", "ld.global.f32 %f32_0, [%u64_0+-8]; [%f32_0: f32]");
    check("push i; dup; push p; negate; op selp", "selp.u32 %u32_1, %u32_0, %u32_0, !%pred_0; [%u32_1: u32]");
    check("again:; push p; negate; unless; branch again", "@%pred_0 bra again; []");
    check(
        "push i; select b2; negate; push s; select h1; push i; op vmad.u32",
        "vmad.u32.u32.s32 %u32_2, -%u32_0.b2, %s32_0.h1, %u32_1; [%u32_2: u32]",
    );
    check(
        "push i; dup; select b7654; push i; op vadd4.u32 -> b20",
        "vadd4.u32.u32.u32 %u32_2.b20, %u32_0, %u32_0.b7654, %u32_1; [%u32_2: u32]",
    );
    let refused = |op, stack| format!("no form of `{op}` for `sm_80` takes the values on top of the stack ({stack})");
    check("push i; offset 4; op brev", &refused("brev", "[%u32_0+4: u32]"));
    check("push i; op brev -> b0", &refused("brev", "[%u32_0: u32]"));
    check("push s; dup; negate; dup; op vmad.s32", &refused("vmad.s32", "[%s32_0: s32, -%s32_0: s32, -%s32_0: s32]"));
    check("push s; negate; set s", "the local `s` is `.s32`, and the top of the stack is not ([-%s32_0: s32])");
}

#[test]
fn errors_show_the_stack() {
    check("op add", "`add` pops 2, but the stack is empty ([])");
    check(
        "push i; push x; op add",
        "no form of `add` for `sm_80` takes the values on top of the stack ([%u32_0: u32, %f32_0: f32])",
    );
    check(
        "push i; push s; op add",
        "`add` could be `add.s32` or `add.u32`; write the type ([%u32_0: u32, %s32_0: s32])",
    );
    check(
        "push i; dup; op bar.sync",
        "`bar.sync` could pop `1` or `2`; say how many, as in `op bar.sync 1` ([%u32_0: u32, %u32_0: u32])",
    );
    check("push 1.5; set i", "the local `i` is `.u32`, and the top of the stack is not ([1.5])");
    check("push 300 u8", "`300` is no `.u8` constant ([])");
    check(
        "push p; if; branch end; push i; end:",
        "a branch to `end` skips the code that makes `%u32_0`; keep it in a local ([%u32_0: u32])",
    );
    check("branch nowhere", "the label `nowhere` is never placed in `k` ([])");
    check("push", "expected `push NAME | NUMBER [TYPE]` ()");
}

/// Pushes something for one operand, and gives how many values that is.
fn push_operand(emitter: &mut Emitter, need: &Need, has_list: [bool; 2]) -> Outcome<usize> {
    let name = format!("n{}", emitter.stack().len());
    let [takes, gives] = has_list.map(|is_there| &[Type::U32][..usize::from(is_there)]);
    match need.kind {
        _ if need.is_result => return Ok(0),
        Kind::Sink => return Ok(0),
        Kind::Label => return emitter.push_label("start").map(|()| 1),
        Kind::Targets => emitter.targets(&name, &["start"])?,
        Kind::Function => emitter.function(&name, takes, gives)?,
        Kind::Prototype => emitter.prototype(&name, takes, gives)?,
        Kind::List => emitter.local(&name, Type::U32)?,
        _ if need.flags.has(Flags::CONSTANT) => {
            let value = (0..=128).chain([u32::MAX.into()]).find(|&value| need.allows(value)).unwrap();
            return emitter
                .push_constant(Constant::Integer { bits: value as u64, is_unsigned: false }, None)
                .map(|()| 1);
        }
        _ if need.ty.class() == Class::Opaque => emitter.memory(Space::Global, &name, need.ty, 1)?,
        _ if need.ty.register().bits() == 8 => emitter.parameter(&name, need.ty)?,
        _ => emitter.local(&name, need.ty)?,
    }
    if need.starts_with_index {
        emitter.push("%tid.x")?;
    }
    (need.starts_with_index.into()..need.lanes.max(1)).try_for_each(|_| emitter.push(&name))?;
    Ok(need.lanes.max(1).into())
}

/// A module that ends with this form, for the oldest target that ptxas still knows and that has it.
fn module_with(form: &Form) -> Option<String> {
    let is_allowed = |version, target| form.gates.iter().all(|gate| gate.limit.allows(version, target));
    let targets = Target::all().filter(|target| target.number >= 75 && !matches!(target.number, 82 | 101));
    let versions: Vec<_> = Version::all().collect();
    let newest = |target: Target| {
        versions
            .iter()
            .rev()
            .find(|&&version| Some(version) >= target.since() && is_allowed(version, target))
            .map(|&version| (version, target))
    };
    let (version, target) = targets.chain([Target::plain(13)]).find_map(newest)?;
    let mut emitter = Emitter::default();
    let leaves = || form.operands.iter().flat_map(Need::leaves);
    let has_list =
        [false, true].map(|is_result| leaves().any(|need| need.kind == Kind::List && need.is_result == is_result));
    let mut build = || {
        emitter.target(target)?;
        if version < Version::LATEST {
            emitter.version(version)?;
        }
        emitter.kernel("k")?;
        emitter.label("start")?;
        let pops = leaves().map(|need| push_operand(&mut emitter, need, has_list)).sum::<Outcome<usize>>()?;
        let pushes = leaves().filter(|need| need.is_result).map(|need| usize::from(need.lanes.max(1))).sum();
        emitter.op_with(&form.mnemonic(), Effect { pops: Some(pops), pushes: Some(pushes), ..Effect::default() })?;
        emitter.finish()
    };
    build().ok()
}

/// A module from the emitter whose last instruction but `ret` resolves back to the signature.
fn module_for(signature: &'static Signature) -> String {
    let mut random = fastrand::Rng::with_seed(4);
    for attempt in 0..200 {
        let mut pick = |words: &[&'static str], is_optional: bool| {
            (!is_optional || (attempt > 0 && random.bool())).then(|| words[random.usize(..words.len())])
        };
        let filled = signature.slots.iter().map(|slot| pick(&slot.words, slot.is_optional)).collect();
        let placement = Placement { signature, filled, strays: Vec::new() };
        for form in placement.forms().take(1) {
            let Some(module) = module_with(&form) else { continue };
            let checked = crate::ptx::check(&module);
            assert_eq!(*checked.diagnostics, [], "{module}");
            let state = checked.value.state(&module, checked.value.module.instructions.len() - 2).unwrap();
            if core::ptr::eq(state.signature, signature) {
                return module;
            }
        }
    }
    panic!("nothing resolves back to `{signature}`");
}

fn a_module_for_each_signature() -> Vec<String> {
    isa::names().iter().flat_map(|name| isa::signatures(name)).map(module_for).collect()
}

#[test]
fn every_signature_can_be_emitted_and_resolves_back() {
    assert!(a_module_for_each_signature().len() > 600);
}

#[test]
#[ignore = "needs NVIDIA's ptxas, whose path is in PTXAS"]
fn ptxas_accepts_what_is_emitted_for_every_signature() {
    let ptxas = env::var_os("PTXAS").expect("PTXAS is set");
    let path = env::temp_dir().join(format!("opscope-emitted-{}.ptx", std::process::id()));
    let mut refusals = String::new();
    for module in a_module_for_each_signature() {
        let (target, _) = crate::ptx::parse(&module).value.header.target.unwrap();
        let architecture = target.max(Target::plain(75)).to_string().replace("sm", "compute");
        fs::write(&path, &module).unwrap();
        let output = Command::new(&ptxas)
            .args(["-arch", &architecture])
            .arg(&path)
            .arg("-o")
            .arg(path.with_extension("out"))
            .output()
            .unwrap();
        if !output.status.success() {
            refusals += &format!("{module}{}\n", String::from_utf8_lossy(&output.stderr));
        }
    }
    let _ = [fs::remove_file(&path), fs::remove_file(path.with_extension("out"))];
    assert!(refusals.is_empty(), "{refusals}");
}
