// The words of a `$space` in which no two invocations write the same word at once.

fn $space_word(at: u32) -> u32 { return select($space_memory[word_index(at)], 0u, at == NOWHERE); }

fn $space_set_word(index: u32, value: u32) { $space_memory[index] = value; }

fn $space_set_bits(index: u32, mask: u32, value: u32) {
  $space_memory[index] = ($space_memory[index] & ~mask) | (value & mask);
}

fn $space_compare_exchange($parameters, expected: u32, value: u32, site: u32) -> u32 {
  let at = $write_place($address, 4u, site);
  let old = $space_word(at);
  if at != NOWHERE && old == expected { $space_set_word(at >> 2u, value); }
  return old;
}
