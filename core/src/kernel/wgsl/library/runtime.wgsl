// What every kernel shares with the host, and the checks on addresses and loops. `interface.rs` is the other side.

struct Launch {
  grid: vec3u,
  fuel: i32,
  // The first workgroup of this dispatch.
  origin: vec3u,
  zero: u32,
  // The start and size in bytes of each buffer, and then of an empty one.
  buffers: array<vec4u, BUFFER_COUNT + 1u>,
}

struct Report {
  // Why the results are not to be trusted.
  doubt: atomic<u32>,
  out_of_fuel: atomic<u32>,
  // The complement of the lowest invocation with a fault.
  lowest: atomic<u32>,
  count: atomic<u32>,
  // Invocation, site, segment and offset.
  faults: array<vec4u, MAX_FAULTS>,
}

@group(0) @binding(0) var<uniform> launch: Launch;

@group(0) @binding(1) var<storage, read_write> report: Report;

@group(0) @binding(3) var<storage, read> constant_memory: array<u32>;

var<private> local_index: u32;

// The invocation's number within the dispatch.
var<private> invocation: u32;

// The site, segment and offset of this invocation's first fault. Sites number the places that can fail, from 1.
var<private> fault: vec3u;

var<private> doubt: u32;

var<private> fuel: i32;

fn fail_if(failed: bool, site: u32, segment: u32, offset: u32) {
  fault = select(fault, vec3(site, segment, offset), failed & (fault.x == 0u));
}

fn doubt_if(doubtful: bool, reason: u32) { doubt = max(doubt, select(0u, reason, doubtful)); }

fn report_trouble() {
  if doubt != 0u { atomicMax(&report.doubt, doubt); }
  if fault.x != 0u && atomicMax(&report.lowest, ~invocation) < ~invocation {
    let slot = atomicAdd(&report.count, 1u);
    if slot < MAX_FAULTS { report.faults[slot] = vec4(invocation, fault); }
  }
}

fn check_fuel(left: i32, site: u32) {
  fail_if(left < 0, site, 0u, 0u);
  if left < 0 { atomicStore(&report.out_of_fuel, 1u); }
}

// Some drivers count an invocation's iterations, and past a limit leave every loop after one pass.
fn check_loops_still_repeat(site: u32) {
  var passes = 0u;
  loop {
    passes++;
    if passes > launch.zero + 1u { break; }
  }
  doubt_if((passes != 2u) & (doubt == 0u), site);
}

// Whether a loop of another invocation has run out of fuel.
fn is_halted() -> bool { return atomicLoad(&report.out_of_fuel) != 0u; }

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
