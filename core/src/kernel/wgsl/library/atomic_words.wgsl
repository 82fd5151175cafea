// The words of a `$space` that has atomics, or stores of less than a word.

fn $space_word(at: u32) -> u32 { return select(atomicLoad(&$space_memory[word_index(at)]), 0u, at == NOWHERE); }

fn $space_set_word(index: u32, value: u32) { atomicStore(&$space_memory[index], value); }

// Other invocations may be storing to the rest of the word.
fn $space_set_bits(index: u32, mask: u32, value: u32) {
  atomicAnd(&$space_memory[index], value | ~mask);
  atomicOr(&$space_memory[index], value & mask);
}

fn $space_compare_exchange($parameters, expected: u32, value: u32, site: u32) -> u32 {
  let at = $write_place($address, 4u, site);
  var old = 0u;
  var done = at == NOWHERE;
  while !done {
    let attempt = atomicCompareExchangeWeak(&$space_memory[at >> 2u], expected, value);
    old = attempt.old_value;
    done = attempt.exchanged || old != expected;
  }
  return old;
}
