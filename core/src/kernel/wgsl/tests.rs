//! The text of shaders. What they compute is tested where there is a device, in `opscope-gpu`.

use super::*;
use crate::kernel::{Address, BadAccess, Builder, Builtin, Format, Inst, Op, Space, Type, Value, Width};

fn shader(source: Option<&str>, body: impl FnOnce(&mut Builder)) -> Result<Wgsl, Diagnostic> {
    let mut b = Builder::new("test", BadAccess::Fault);
    body(&mut b);
    write(&b.finish().unwrap(), &Target::new([64, 1, 1]), source)
}

/// Whether a barrier in a loop that runs up to `bound` makes the shader run in rounds.
fn needs_rounds(bound: fn(&mut Builder) -> Value) -> bool {
    let wgsl = shader(None, |b| {
        let (bound, count) = (bound(b), b.reg(Type::B32));
        b.repeat(|b, after| {
            b.push(Inst::Barrier);
            let more = b.add(count, 1);
            b.set(count, more);
            let is_done = b.ule(bound, count);
            b.jump_if(is_done, after);
        });
    });
    wgsl.unwrap().text.contains("take_summary")
}

#[test]
fn a_barrier_stays_in_place_where_control_is_uniform() {
    assert!(!needs_rounds(|b| b.builtin(Builtin::GroupId(0))));
    assert!(!needs_rounds(|b| b.load(Width::B32, Address::buffer(1, 8))));
    assert!(needs_rounds(|b| b.builtin(Builtin::LocalIndex)));
    assert!(needs_rounds(|b| b.load(Width::B32, Address::new(Space::Shared, 0))));
}

#[test]
fn workgroups_run_one_by_one_only_if_a_fence_can_follow_a_write() {
    let store = Inst::Store { width: Width::B32, address: Address::buffer(0, 0), value: 1.into() };
    let serial = |insts: [Inst; 2], looped: bool| {
        let body = |b: &mut Builder| insts.into_iter().for_each(|inst| b.push(inst));
        let wgsl = shader(None, |b| if looped { b.repeat(|b, _| body(b)) } else { body(b) });
        wgsl.unwrap().interface.one_group_at_a_time
    };
    assert!(serial([store, Inst::Fence], false));
    assert!(serial([Inst::Fence, store], true));
    assert!(!serial([Inst::Fence, store], false));
}

#[test]
fn instructions_follow_their_source_and_map_back_to_it() {
    let (source, spans) = ("load x\nhalve and store", [Span::new(0, 6), Span::new(7, 22)]);
    let wgsl = shader(Some(source), |b| {
        b.source(spans[0]);
        let x = b.variable("%f1", Type::B32, Format::Float);
        b.push(Inst::Load { dst: x, width: Width::B32, address: Address::buffer(0, 4) });
        b.source(spans[1]);
        let half = b.fmul(x, 0.5f32);
        b.store(Width::B32, Address::buffer(1, 0), half);
    });
    let Wgsl { text, lines, .. } = wgsl.unwrap();
    assert_eq!(lines.len(), text.lines().count());
    let of = |span| text.lines().zip(&lines).filter(|line| *line.1 == Some(span)).map(|line| line.0.trim()).collect();
    let [load, store]: [Vec<&str>; 2] = spans.map(of);
    assert_eq!(load, ["// 1: load x", "let f1 = buffer0_at4;"]);
    assert_eq!(store[0], "// 2: halve and store");
    assert!(store[1].ends_with("= fmul_checked(f1, bits(0.5));"), "{store:?}");
}

#[test]
fn source_text_cannot_leave_its_comment() {
    let source = "a\nb\rc\u{b}d\u{c}e\u{85}f\u{2028}g\u{2029}h\0i\u{202e}j udiv64 /* {";
    let wgsl = shader(Some(source), |b| b.source(Span::new(0, source.len()))).unwrap();
    assert!(wgsl.text.contains("\n  // 1: a b c d e f g h i j udiv64 /* {\n}\n"), "{}", wgsl.text);
    assert!(!wgsl.text.contains("fn udiv64"));
}

#[test]
fn a_refusal_points_at_its_instruction() {
    let span = Span::new(4, 8);
    let refused = shader(None, |b| {
        let double = b.load(Width::B64, Address::buffer(0, 0));
        b.source(span);
        let sum = b.op(Op::FAdd, &[double, double]);
        b.store(Width::B64, Address::buffer(0, 0), sum);
    });
    assert_eq!(refused.err(), Some(Diagnostic::error(span, "the GPU cannot run doubles: WebGPU has no f64")));
}

#[test]
fn loops_nest_up_to_the_limit() {
    fn nest(b: &mut Builder, depth: usize) {
        b.repeat(|b, after| {
            let word = b.load(Width::B32, Address::buffer(0, 0));
            let is_done = b.eq(word, depth as u32);
            b.jump_if(is_done, after);
            if depth > 1 {
                nest(b, depth - 1);
            }
            b.store(Width::B32, Address::buffer(0, 0), 1);
        });
    }
    assert!(shader(None, |b| nest(b, limits::MAX_LOOP_NESTING)).is_ok());
    let refused = shader(None, |b| nest(b, limits::MAX_LOOP_NESTING + 1)).err().unwrap();
    assert_eq!(refused.message, "the GPU cannot run loops that are nested more than 16 deep");
}
