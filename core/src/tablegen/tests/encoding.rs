//! Encoding, decoding and overlaps.

use super::*;
use crate::tablegen::InstructionSet;
use alloc::format;

fn with_set(text: &str, test: impl FnOnce(&InstructionSet, &Records)) {
    let Parsed { value, diagnostics } = run(text);
    assert_eq!(*diagnostics, []);
    test(&InstructionSet::new(&value), &value);
}

/// The words are those of `llvm-mc -triple=riscv64` 22.1.8. Branch and jump offsets are halved, as their fields hold them.
#[test]
fn risc_v_agrees_with_llvm_mc() {
    with_set(include_str!("rv32i.td"), |set, records| {
        for (line, word) in [
            ("ADD rs2=16 rs1=4 rd=8", "0x01020433"),
            ("SUB rs2=28 rs1=31 rd=7", "0x41cf83b3"),
            ("SRA rs2=0 rs1=1 rd=1", "0x4000d0b3"),
            ("ADDI imm12=279 rs1=19 rd=12", "0x11798613"),
            ("LW imm12=874 rs1=31 rd=26", "0x36afad03"),
            ("JALR imm12=2184 rs1=5 rd=4", "0x88828267"),
            ("SW imm12=330 rs2=11 rs1=22", "0x14bb2523"),
            ("BEQ imm12=187 rs2=10 rs1=16", "0x16a80b63"),
            ("BGEU imm12=28 rs2=6 rs1=16", "0x02687c63"),
            ("LUI imm20=905247 rd=13", "0xdd01f6b7"),
            ("JAL imm20=308942 rd=1", "0x59d960ef"),
            ("ECALL", "0x00000073"),
        ] {
            assert_eq!(set.encode(records, line).unwrap(), word);
            assert_eq!(set.decode(records, word).unwrap(), [line]);
        }
        assert_eq!(set.encode(records, "JALR rd=4, rs1=0b101, imm12 = -0x778").unwrap(), "0x88828267");
        for word in [
            "01020433",
            "[0x33,0x04,0x02,0x01]",
            "33 04 02 01",
            "0b1_0000_0010_0000_0100_0011_0011",
            "00000001 00000010 00000100 00110011",
        ] {
            assert_eq!(set.decode(records, word).unwrap(), ["ADD rs2=16 rs1=4 rd=8"], "{word}");
        }
    });
}

#[test]
fn every_word_that_decodes_encodes_back() {
    with_set(TINY_ISA, |set, records| {
        let words = (0..=u16::MAX).step_by(61).map(|word| format!("{word:#06x}"));
        let lines = words.flat_map(|word| {
            set.decode(records, &word).unwrap_or_default().into_iter().map(move |line| (line, word.clone()))
        });
        assert!(lines.inspect(|(line, word)| assert_eq!(set.encode(records, line).as_ref(), Ok(word))).count() > 200);
    });
}

#[test]
fn what_does_not_fit_is_refused() {
    with_set(TINY_ISA, |set, records| {
        for (line, fault) in [
            ("BEQ ra=8 rb=0 offset=0", "`ra` has 3 bits, which hold -4 to 7 and not 8"),
            ("BEQ ra=R1 rb=0 offset=3", "the instruction has no place for bit 0 of `offset`, which 3 sets"),
            ("BEQ ra=1 rb=0", "`offset` has no value; write `BEQ offset=N rb=N ra=N`"),
            ("NOP rd=1", "`rd` is out of place; write `NOP`"),
            ("LAOD", "there is no def `LAOD` with bits in a field `Inst`; did you mean `LOAD`?"),
        ] {
            assert_eq!(set.encode(records, line).unwrap_err(), fault);
        }
        assert_eq!(set.decode(records, "0x10002").unwrap_err(), "no instruction matches `0x10002`");
        assert_eq!(set.decode(records, "0x0002").unwrap(), ["NOP", "ADDI imm=0 ra=0 rd=0"]);
    });
    with_set("def X { bit a; field bits<2> Inst = {!not(a), 1}; }", |set, records| {
        assert!(set.encode(records, "X").unwrap_err().starts_with("bit 1 of `Inst` is an expression"));
    });
}

#[test]
fn words_may_be_wider_than_any_integer() {
    with_set("def W { bits<64> a; bits<160> Inst = 1; let Inst{159-96} = a; }", |set, records| {
        let word = "0xfffffffffffffffe000000000000000000000001";
        assert_eq!(set.encode(records, "W a=-2").unwrap(), word);
        assert_eq!(set.decode(records, word).unwrap(), ["W a=18446744073709551614"]);
    });
}

#[test]
fn a_field_past_the_limit_is_no_instruction() {
    with_set("def W { bits<1025> Inst = 1; }", |set, records| {
        assert_eq!(set.encode(records, "W").unwrap_err(), "`W` has no bits set in a field `Inst` of up to 1024 bits");
    });
}

#[test]
fn overlaps_are_pairs_that_one_word_matches() {
    let text = "class I { bits<4> Inst; bit x; bit y; }
        def Twice : I { let Inst = {x, x, 1, 1}; }
        def Mixed : I { let Inst = {1, 0, 1, 1}; }
        def Ones : I { let Inst = {1, 1, 1, 1}; }
        def High : I { let Inst = {1, x, y, 0}; }
        def Low : I { let Inst = {x, y, 1, 0}; }
        def Pseudo : I { let Inst = {x, y, 1, 0}; bit isPseudo = 1; }
        def Apart : I { let Inst = {x, y, 1, 0}; string DecoderNamespace = \"other\"; }";
    with_set(text, |set, records| {
        let found: Vec<_> = set.overlaps(records).0.iter().map(|overlap| overlap.describe(records)).collect();
        assert_eq!(
            found,
            ["`High` and `Low` overlap: `0xa` matches both", "`Ones` is a special case of `Twice`: `0xf` matches both"]
        );
        assert_eq!(set.decode(records, "0b1011").unwrap(), ["Mixed"]);
    });
}
