//! Tests of the table and the glossary::

use super::{Need, glossary, names, opcode, signatures};
use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

#[test]
fn signatures_print_in_the_usual_notation() {
    let printed =
        |name| signatures(name).iter().map(|one| format!("{one} ({})", one.requirement())).collect::<Vec<_>>();
    assert!(printed("add").contains(&"add{.rnd}{.ftz}{.sat}.f32 d, a, b (PTX 1.0, sm_10)".into()));
    assert_eq!(
        printed("shfl")[1],
        "shfl.sync.(up|down|bfly|idx).b32 d{|p}, a, lane, bounds, membermask (PTX 6.0, sm_30)"
    );
    assert_eq!(printed("call")[0], "call{.uni} {(results), }function{, (arguments)} (PTX 1.0, sm_10)");
}

#[test]
fn the_glossary_explains_every_name_word_and_operand() {
    let mut unexplained = BTreeSet::<String>::new();
    for name in names() {
        let (opcode, signatures) = (opcode(name), signatures(name));
        assert!(!signatures.is_empty() && !glossary::instruction(name).is_empty(), "{name}");
        for signature in signatures {
            let words = signature.slots.iter().flat_map(|slot| &slot.words);
            unexplained
                .extend(words.filter(|word| glossary::word(word, opcode).is_none()).map(|word| format!(".{word}")));
            let patterns = signature.operands.iter().flat_map(|pattern| pattern.parts.iter().chain([pattern]));
            let names =
                patterns.map(|pattern| &pattern.need).map(|Need { name, .. }| name).filter(|name| !name.is_empty());
            unexplained
                .extend(names.filter(|name| glossary::operand(name, opcode).is_empty()).map(|&name| name.into()));
        }
    }
    assert_eq!(unexplained, BTreeSet::new());
}
