//! What each register is called in WGSL, and whether it is a `let` or a `var`.

use super::graph::Graph;
use crate::kernel::ir::*;
use alloc::{collections::BTreeSet, format, string::String, vec, vec::Vec};

/// The most characters of a source name that are kept.
const NAME_LENGTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Unused,
    /// Written once, in this node, and read only there and afterwards.
    Within(usize),
    Variable,
}

pub(super) struct Names {
    names: Vec<Option<String>>,
    uses: Vec<Use>,
}

impl Names {
    pub(super) fn new(kernel: &Kernel, graph: &Graph) -> Self {
        let mut uses = vec![Use::Unused; kernel.registers.len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            let read = |uses: &mut [Use], reg: Reg| {
                if uses[reg.index()] != Use::Within(index) {
                    uses[reg.index()] = Use::Variable;
                }
            };
            for inst in node.insts {
                inst.for_each_read(|reg| read(&mut uses, reg));
                if let Some(dst) = inst.dst() {
                    let first = uses[dst.index()] == Use::Unused;
                    uses[dst.index()] = if first { Use::Within(index) } else { Use::Variable };
                }
            }
            node.for_each_final_read(|reg| read(&mut uses, reg));
        }
        let mut names = vec![None; uses.len()];
        let mut taken = BTreeSet::new();
        for variable in &kernel.variables {
            let Home::Reg(reg) = variable.home else { continue };
            if uses[reg.index()] != Use::Unused {
                let mut name = identifier(&variable.name);
                while !taken.insert(name.clone()) {
                    name = format!("{name}_{}", reg.index());
                }
                names[reg.index()] = Some(name);
            }
        }
        Self { names, uses }
    }

    pub(super) fn of(&self, register: usize) -> String {
        self.names[register].clone().unwrap_or_else(|| format!("t{register}"))
    }

    pub(super) fn is_let(&self, reg: Reg) -> bool {
        self.uses[reg.index()] != Use::Variable
    }

    /// The registers that need declaring.
    pub(super) fn variables(&self) -> impl Iterator<Item = usize> {
        (0..self.uses.len()).filter(|&register| self.uses[register] == Use::Variable)
    }
}

pub(super) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::B32 => "u32",
        Type::B64 => "vec2u",
    }
}

/// A name like `name` that is no word of WGSL or of the writer's own.
fn identifier(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut name = words.join("_");
    name.truncate(NAME_LENGTH);
    let (letters, number) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    // No such word is a capitalised one with a digit, or one or two letters and a number, except these.
    let is_taken = letters == "t" || (matches!(letters, "f" | "i" | "u") && matches!(number, "16" | "32" | "64"));
    let is_short = matches!(letters.len(), 1 | 2) && number.bytes().all(|byte| byte.is_ascii_digit()) && !is_taken;
    let is_capitalised = letters.starts_with(|c: char| c.is_ascii_uppercase());
    if !number.is_empty() && (is_short || is_capitalised) { name } else { format!("v_{name}") }
}

#[cfg(test)]
mod tests {
    use super::identifier;

    #[test]
    fn source_names_are_kept_unless_they_could_mean_something_else() {
        let names = ["%rd12", "TEMP[3].x", "%f32", "%t5", "loop", "SIGN", "add64", "9", "é; }"].map(identifier);
        assert_eq!(names, ["rd12", "TEMP_3_x", "v_f32", "v_t5", "v_loop", "v_SIGN", "v_add64", "v_9", "v_"]);
    }
}
