// Loads and stores of each width, once for each `$space`. An address is a byte offset, after a segment if it has one.

fn $space_load8($parameters, site: u32) -> u32 {
  let at = $space_place($address, 1u, site);
  return ($space_word(at) >> bit_in_word(at)) & 0xffu;
}

fn $space_load16($parameters, site: u32) -> u32 {
  let at = $space_place($address, 2u, site);
  return ($space_word(at) >> bit_in_word(at)) & 0xffffu;
}

fn $space_load32($parameters, site: u32) -> u32 { return $space_word($space_place($address, 4u, site)); }

fn $space_load64($parameters, site: u32) -> vec2u {
  let at = $space_place($address, 8u, site);
  return vec2($space_word(at), $space_word(next_word(at)));
}

fn $space_store8($parameters, value: u32, site: u32) {
  let at = $write_place($address, 1u, site);
  if at != NOWHERE { $space_set_bits(at >> 2u, 0xffu << bit_in_word(at), value << bit_in_word(at)); }
}

fn $space_store16($parameters, value: u32, site: u32) {
  let at = $write_place($address, 2u, site);
  if at != NOWHERE { $space_set_bits(at >> 2u, 0xffffu << bit_in_word(at), value << bit_in_word(at)); }
}

fn $space_store32($parameters, value: u32, site: u32) {
  let at = $write_place($address, 4u, site);
  if at != NOWHERE { $space_set_word(at >> 2u, value); }
}

fn $space_store64($parameters, value: vec2u, site: u32) {
  let at = $write_place($address, 8u, site);
  if at != NOWHERE {
    $space_set_word(at >> 2u, value.x);
    $space_set_word(next_word(at) >> 2u, value.y);
  }
}
