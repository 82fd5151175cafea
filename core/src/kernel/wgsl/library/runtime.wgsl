// What every kernel shares with the host, and the checks on addresses and loops. `interface.rs` is the other side.

struct Launch {
  grid: vec3u,
  fuel: i32,
  // The first workgroup of this dispatch.
  origin: vec3u,
  zero: u32,
  // The start and size in bytes of each buffer, and then of an empty one.
  buffers: array<vec4u, BUFFER_COUNT + 1u>,
  // The words of constant buffers that are read at fixed offsets.
  words: array<vec4u, FIXED_VECTORS>,
}

@group(0) @binding(0) var<uniform> launch: Launch;

// The greatest `doubt`, then a word for each byte of the lowest invocation's `fault`.
@group(0) @binding(1) var<storage, read_write> report: array<atomic<u32>, 13>;

@group(0) @binding(3) var<storage, read> constant_memory: array<u32>;

var<private> local_index: u32;

// The invocation's number within the dispatch.
var<private> invocation: u32;

// The site, segment and offset of this invocation's first fault. Sites number the places that can fail, from 1.
var<private> fault: vec3u;

// Why the results are not to be trusted.
var<private> doubt: u32;

var<private> fuel: i32;

fn fail_if(failed: bool, site: u32, segment: u32, offset: u32) {
  fault = select(fault, vec3(site, segment, offset), failed & (fault.x == 0u));
}

fn doubt_if(doubtful: bool, reason: u32) { doubt = max(doubt, select(0u, reason, doubtful)); }

// Each byte goes below the complement of the invocation, so that all of the lowest one's win.
fn report_trouble() {
  let words = select(u32(doubt != 0u), 13u, fault.x != 0u);
  for (var word = 0u; word < words; word++) {
    let part = select(select(fault.x, fault.y, word > 4u), fault.z, word > 8u);
    let byte = (part >> (((word - 1u) & 3u) * 8u)) & 0xffu;
    atomicMax(&report[word], select((~invocation << 8u) | byte, doubt, word == 0u));
  }
}

fn check_fuel(left: i32, site: u32) {
  fail_if(left < 0, site, 0u, 0u);
  doubt_if(left < 0, OUT_OF_FUEL);
}

// The invocation has come to something that WebGPU cannot do, so the launch is given up.
fn refuse(site: u32) {
  doubt_if(doubt <= OUT_OF_FUEL, OUT_OF_FUEL + site);
  fuel = -1;
}

// Some drivers count an invocation's iterations, and past a limit leave every loop after one pass.
fn check_loops_still_repeat(site: u32) {
  var passes = 0u;
  loop {
    passes++;
    if passes > launch.zero + 1u { break; }
  }
  doubt_if((passes != 2u) & (doubt <= OUT_OF_FUEL), OUT_OF_FUEL + site);
}

// Whether another invocation has already spoilt the launch.
fn is_halted() -> bool { return atomicLoad(&report[0]) != 0u; }

var<workgroup> halted: u32;

// The same, in a form that may guard a barrier.
fn group_is_halted() -> bool {
  if local_index == 0u { halted = u32(is_halted()); }
  return workgroupUniformLoad(&halted) != 0u;
}

const NOWHERE = 0xffffffffu;

// The byte at which an access to a region of (start, size) begins, or NOWHERE if it is out of range.
fn place(region: vec2u, segment: u32, offset: u32, bytes: u32, site: u32) -> u32 {
  let aligned = offset & ~(bytes - 1u);
  let inside = aligned < (region.y & ~(bytes - 1u));
  if BAD_ACCESS_FAULTS { fail_if(!inside | (aligned != offset), site, segment, offset); }
  return select(NOWHERE, region.x + aligned, inside);
}

fn check_alignment(segment: u32, offset: u32, bytes: u32, site: u32) {
  fail_if((offset & (bytes - 1u)) != 0u, site, segment, offset);
}

fn word_index(at: u32) -> u32 { return select(at >> 2u, 0u, at == NOWHERE); }

fn next_word(at: u32) -> u32 { return at | 4u; }

fn bit_in_word(at: u32) -> u32 { return (at & 3u) * 8u; }

fn constant_place(segment: u32, offset: u32, bytes: u32, site: u32) -> u32 {
  return place(launch.buffers[segment].xy, segment, offset, bytes, site);
}

fn buffer_region(segment: u32) -> vec2u { return launch.buffers[min(segment, BUFFER_COUNT)].xy; }

fn buffer_place(segment: u32, offset: u32, bytes: u32, site: u32) -> u32 {
  return place(buffer_region(segment), segment, offset, bytes, site);
}

fn shared_place(offset: u32, bytes: u32, site: u32) -> u32 {
  return place(vec2(0u, SHARED_BYTES), SHARED_SEGMENT, offset, bytes, site);
}

fn local_place(offset: u32, bytes: u32, site: u32) -> u32 {
  return place(vec2(invocation * LOCAL_STRIDE, LOCAL_BYTES), LOCAL_SEGMENT, offset, bytes, site);
}

// A write through a pointer must not hit a buffer that is also read from `constant_memory`.
fn buffer_write_place(segment: u32, offset: u32, bytes: u32, site: u32) -> u32 {
  doubt_if(((CONSTANT_BUFFERS >> min(segment, 31u)) & 1u) != 0u, CONSTANT_WRITTEN);
  return buffer_place(segment, offset, bytes, site);
}

fn increment_wrap(old: u32, limit: u32) -> u32 { return select(old + 1u, 0u, old >= limit); }

fn decrement_wrap(old: u32, limit: u32) -> u32 { return select(old - 1u, limit, (old == 0u) | (old > limit)); }
