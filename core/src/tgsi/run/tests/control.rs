//! Control flow, kills and memory.

use super::*;

/// `OUT[0].x` for each value of `IN[0].x`. `IMM[0]` is 0 to 3.
fn first_words(body: &str, inputs: &[u32]) -> Vec<u32> {
    let words: Vec<_> = inputs.iter().flat_map(|&word| [word; 4]).collect();
    let results =
        run(&format!("VERT\nIMM[0] UINT32 {{0, 1, 2, 3}}\n{body}"), json!({"inputs": {"IN[0]": {"u32": words}}}));
    first_output(&results).iter().copied().step_by(4).collect()
}

#[test]
fn a_default_is_only_for_values_that_no_later_case_has() {
    let body = "SWITCH IN[0]\nCASE IMM[0].xxxx\nUADD OUT[0], OUT[0], IMM[0].yyyy\nDEFAULT\n\
        UADD OUT[0], OUT[0], IMM[0].zzzz\nBRK\nCASE IMM[0].yyyy\nMOV OUT[0], IMM[0].yyyy\nENDSWITCH\nEND";
    assert_eq!(first_words(body, &[0, 1, 9]), [3, 1, 2]);
}

#[test]
fn a_break_that_is_not_taken_does_not_leave_its_switch() {
    let body = "SWITCH IMM[0]\nCASE IMM[0]\nUIF IN[0]\nBRK\nENDIF\nMOV OUT[0], IMM[0].wwww\nENDSWITCH\nEND";
    assert_eq!(first_words(body, &[0, 1]), [3, 0]);
}

#[test]
fn subroutines_share_registers_and_may_recurse() {
    let body = "MOV TEMP[0], IN[0]\nCAL :3\nEND\nBGNSUB\nUIF TEMP[0]\nUADD TEMP[0], TEMP[0], -IMM[0].yyyy\nCAL :3\n\
        UADD OUT[0], OUT[0], IMM[0].wwww\nRET\nENDIF\nMOV OUT[0], IMM[0].yyyy\nENDSUB";
    assert_eq!(first_words(body, &[0, 4, 1]), [1, 13, 4]);
}

#[test]
fn an_index_stays_inside_its_array() {
    let body = "DCL TEMP[0..1], ARRAY(1)\nDCL TEMP[2..3], ARRAY(2)\nUARL ADDR[0].x, IN[0]\n\
        MOV TEMP[ADDR[0].x](1), IMM[0].yyyy\nMOV TEMP[ADDR[0].x](2), IMM[0].wwww\n\
        UMAD OUT[0], TEMP[1], IMM[0].zzzz, TEMP[2]\nEND";
    assert_eq!(first_words(body, &[0, 1, 2, 0x1000_0001, u32::MAX]), [0, 2, 3, 0, 0]);
}

#[test]
fn a_killed_fragment_still_serves_its_quad_but_stores_nothing() {
    let text = "FRAG\nIMM[0] UINT32 {0, 1, 0, 0}\nKILL_IF IN[0].xxxx\nMUL TEMP[0], IN[0], IN[0]\nDDX OUT[0].x, TEMP[0]\n\
        ATOMUADD TEMP[1], BUFFER[0], IMM[0].xxxx, IMM[0].yyyy\nEND";
    let xs = [1, 2, -3, 5].map(|x| [x; 4]).concat();
    let results = run(text, json!({"inputs": {"IN[0]": {"f32": xs}}, "buffers": {"0": {"zeros": 4}}}));
    assert_eq!(
        first_output(&results).iter().step_by(4).map(|&x| f32::from_bits(x)).collect::<Vec<_>>(),
        [16.0, 16.0, 0.0, 16.0]
    );
    assert_eq!(results.killed.unwrap(), [false, false, true, false]);
    assert_eq!(results.buffers.unwrap()[&0], [3]);
}

#[test]
fn a_kill_ends_a_loop_that_has_no_other_way_out() {
    let text = "FRAG\nDDX TEMP[0], IN[0]\nBGNLOOP\nKILL\nENDLOOP\nEND";
    assert_eq!(run(text, json!({})).killed.unwrap(), [true; 4]);
}

#[test]
fn invocations_that_only_fill_a_workgroup_have_no_effect() {
    for derivative in ["", "DDY TEMP[1], IN[0]\n"] {
        let text = format!(
            "FRAG\nIMM[0] UINT32 {{0, 1, 0, 0}}\n{derivative}ATOMUADD OUT[0], HWATOMIC[2][1], IMM[0], IMM[0].yyyy"
        );
        let results = run(&text, json!({"invocations": 68, "counters": {"2": {"zeros": 8}}}));
        assert_eq!(results.counters[&2], [0, 68]);
    }
}

#[test]
fn wrapping_atomics_wrap() {
    let text = "COMP\nIMM[0] UINT32 {0, 4, 2, 0}\nATOMINC_WRAP TEMP[0], BUFFER[0], IMM[0].xxxx, IMM[0].zzzz\n\
        ATOMDEC_WRAP TEMP[0], BUFFER[0], IMM[0].yyyy, IMM[0].zzzz\nEND";
    let results = run(text, json!({"block": 4, "buffers": {"0": {"zeros": 8}}}));
    assert_eq!(results.buffers.unwrap()[&0], [1, 2]);
}
