//! Texts of any size in each language, with seeded names and numbers. No code was tuned to them.

use fastrand::Rng;
use opscope_core::{analysis::Language, languages::LanguageId};

/// Makes a text of about so many bytes.
type Text = fn(usize) -> String;

pub struct Subject {
    pub id: LanguageId,
    pub language: Language,
    /// A sound program.
    pub program: Text,
    pub declarations: Option<Text>,
    /// Blocks within each other, as deep as the language allows.
    pub nested: Option<Text>,
    /// What a program starts with, and a line with a misspelt name.
    faulty: (&'static str, fn(usize) -> String),
    is_found_in_logs: bool,
    /// The command's arguments, for a text on standard input.
    pub check: &'static str,
    pub explain: &'static str,
}

impl Subject {
    pub fn all_errors(&self, size: usize) -> String {
        fill(self.faulty.0, size, |number, _| self.faulty.1(number))
    }

    /// Small programs with so many lines of a driver's log before each.
    pub fn log(&self, size: usize, lines: usize) -> Option<String> {
        let program = (self.program)(400);
        let entry = |number: usize, random: &mut Rng| match number % (lines + 1) {
            line if line == lines => program.clone(),
            line => {
                let (time, id) = (number as f64 / 800.0, random.u32(..));
                let said = ["compiled vertex program 'blit'", "fence signalled, flags=<none>", "opened \"card0\" (#2)"];
                format!("[{time:12.6}] gpu: context {id:#010x}: {}\n", said[line % said.len()])
            }
        };
        self.is_found_in_logs.then(|| fill("", size, entry))
    }
}

/// `head`, and then numbered pieces up to `size` bytes.
fn fill(head: &str, size: usize, piece: impl Fn(usize, &mut Rng) -> String) -> String {
    let (mut text, mut random, mut number) = (String::from(head), Rng::with_seed(9), 0);
    while text.len() < size {
        text += &piece(number, &mut random);
        number += 1;
    }
    text
}

pub const SUBJECTS: &[Subject] = &[
    #[cfg(feature = "tgsi")]
    {
        const HEAD: &str = "FRAG\nDCL IN[0], GENERIC[0], LINEAR\nDCL OUT[0], COLOR\nDCL SAMP[0]\nDCL CONST[1][0..99]\n\
                            DCL TEMP[0..999]\nIMM[0] FLT32 {0.5, 1e-7, 3.14159274, -2.0}\n";
        Subject {
            id: LanguageId::Tgsi,
            language: opscope_core::tgsi::LANGUAGE,
            program: |size| {
                let piece = |number: usize, random: &mut Rng| {
                    let (at, temp, constant) = (3 * number, random.u32(..1000), random.u32(..100));
                    format!(
                        "{at:3}: TEX TEMP[{temp}], IN[0].xyyy, SAMP[0], 2D\n\
                         {:3}: MAD_SAT TEMP[{temp}].xz, -|TEMP[{temp}].wzyx|, CONST[1][{constant}], IMM[0].yyyy\n\
                         {:3}: DP3 OUT[0].w, TEMP[{temp}], IN[0]\n",
                        at + 1,
                        at + 2
                    )
                };
                fill(HEAD, size, piece) + "END\n"
            },
            declarations: Some(|size| {
                let piece = |n: usize, _: &mut Rng| format!("DCL CONST[{}][{}]\n", n % 31, n / 31);
                fill("VERT\n", size, piece) + "END\n"
            }),
            nested: Some(|size| {
                format!("{HEAD}{}{}END\n", "BGNLOOP\n".repeat(size / 16), "ENDLOOP\n".repeat(size / 16))
            }),
            faulty: (HEAD, |number| format!("{number:3}: MOVE TEMP[0], IN[0]\n")),
            is_found_in_logs: true,
            check: "tgsi check -",
            explain: "tgsi explain -",
        }
    },
    #[cfg(feature = "ptx")]
    {
        const HEAD: &str = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k(.param .u64 data)\n{\n\
                            .reg .pred %p;\n.reg .b64 %rd<2>;\n.reg .f32 %f<1000>;\nld.param.u64 %rd1, [data];\n";
        Subject {
            id: LanguageId::Ptx,
            language: opscope_core::ptx::LANGUAGE,
            program: |size| {
                let piece = |number: usize, random: &mut Rng| {
                    let (f, offset) = (random.u32(..1000), 4 * random.u32(..4096));
                    format!(
                        "L{number}:\n\tld.global.nc.f32 %f{f}, [%rd1+{offset}];\n\
                         \tfma.rn.ftz.f32 %f0, %f{f}, 0f3F000000, %f0;\n\tsetp.gtu.f32 %p, %f0, %f{f};\n\t@%p bra L{number};\n"
                    )
                };
                fill(HEAD, size, piece) + "ret;\n}\n"
            },
            declarations: Some(|size| fill(HEAD, size, |n, _| format!(".reg .b32 %value_{n};\n")) + "}\n"),
            nested: Some(|size| {
                let nest = "{ .reg .b32 t; mov.b32 t, 1;\n".repeat(50) + &"}\n".repeat(50);
                fill(HEAD, size, |_, _| nest.clone()) + "}\n"
            }),
            faulty: (HEAD, |number| format!("\tadd.rm.f33 %f1, %f2, %g{number};\n")),
            is_found_in_logs: true,
            check: "ptx check -",
            explain: "ptx fields -",
        }
    },
    #[cfg(feature = "tablegen")]
    {
        const HEAD: &str = "class Op<bits<20> word, string name> {\n  bits<32> Inst;\n  bits<6> rd;\n  bits<6> ra;\n  \
                            string AsmString = name # \" $rd, $ra\";\n  let Inst{19-0} = word;\n  \
                            let Inst{25-20} = rd;\n  let Inst{31-26} = ra;\n}\n";
        Subject {
            id: LanguageId::Tablegen,
            language: opscope_core::tablegen::LANGUAGE,
            program: |size| {
                fill(HEAD, size, |n, random| {
                    format!("def OP{n} : Op<{n}, \"op{n}\"> {{\n  int Latency = !add({}, 1);\n}}\n", random.u8(..))
                })
            },
            declarations: Some(|size| fill("def Wide {\n", size, |n, _| format!("  int field{n} = {n};\n")) + "}\n"),
            nested: Some(|size| {
                let (open, close) = ("let rd = 1 in {\n".repeat(50), "}\n".repeat(50));
                fill(HEAD, size, |n, _| format!("{open}def OP{n} : Op<{n}, \"op\">;\n{close}"))
            }),
            faulty: (HEAD, |number| format!("def OP{number} : Opp<1, \"op\">;\n")),
            is_found_in_logs: false,
            check: "tablegen --null-backend",
            explain: "tablegen",
        }
    },
    #[cfg(feature = "vfabi")]
    Subject {
        id: LanguageId::Vfabi,
        language: opscope_core::vfabi::LANGUAGE,
        program: |size| {
            fill("", size, |n, random| {
                let shape = ["bN4v", "dM8vl4u", "nN2vv", "sMxv"][random.usize(..4)];
                format!("{:016x} T _ZGV{shape}_filter{n}\n", random.u32(..))
            })
        },
        declarations: None,
        nested: None,
        faulty: ("", |number| format!("_ZGVdN8q_filter{number}\n")),
        is_found_in_logs: true,
        check: "vfabi demangle",
        explain: "vfabi demangle --json",
    },
];
