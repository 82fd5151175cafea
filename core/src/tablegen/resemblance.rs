//! Whether a text looks like TableGen.

const PREFIX_BYTES: usize = 8 << 10;

/// How much the start of a text looks like TableGen, from 0 to 100.
pub fn resemblance(text: &str) -> u32 {
    let lines = text[..text.floor_char_boundary(PREFIX_BYTES)].trim_start_matches('\u{feff}').lines();
    let score = |line: &str| {
        let line = line.split("//").next().unwrap_or(line).trim();
        let (word, rest) = line.split_once([' ', '\t', '<']).unwrap_or((line, ""));
        let is_heading = rest.contains([';', '{', '<']) && !rest.starts_with('(');
        match word {
            "include" if rest.contains(".td\"") => 60,
            "defm" | "multiclass" | "defvar" | "defset" => 50,
            "def" if is_heading => 45,
            "let" if rest.ends_with(" in") || rest.ends_with(" in {") => 30,
            "class" if is_heading && !rest.contains("public") => 20,
            "bits" | "field" | "dag" | "foreach" if line.ends_with([';', '{']) => 20,
            "let" if rest.contains("} =") => 20,
            _ => 0,
        }
    };
    lines.map(score).sum::<u32>().min(100)
}

#[cfg(test)]
mod tests {
    use super::resemblance;

    #[test]
    fn tells_tablegen_from_its_neighbours() {
        for text in ["def r0 : Reg<0>;", "include \"llvm/Target/Target.td\"", "class I<int n> {\n  bits<8> Inst;\n}"] {
            assert!(resemblance(text) >= 40, "{text}");
        }
        for text in [
            "VERT\nDCL IN[0]\nEND",
            ".version 8.0\n.entry k() {\n ret;\n}",
            "def main():\n  pass",
            "class A : public B {",
        ] {
            assert!(resemblance(text) < 40, "{text}");
        }
    }
}
