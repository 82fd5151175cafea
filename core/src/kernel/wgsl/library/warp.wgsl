// Warps of 32 lanes on any device, and barriers that not every invocation reaches by the same path.

const WARPS = (GROUP_SIZE + 31u) / 32u;

var<workgroup> lane_values: array<u32, GROUP_SIZE>;

// A bit for each lane of each warp.
var<workgroup> lane_votes: array<atomic<u32>, WARPS>;

fn first_lane() -> u32 { return local_index & ~31u; }

fn own_bit() -> u32 { return 1u << (local_index & 31u); }

// The last warp may be short.
fn whole_warp() -> u32 { return ALL_ONES >> (32u - min(GROUP_SIZE - first_lane(), 32u)); }

fn offer(value: u32) { lane_values[local_index] = value; }

fn vote(value: u32) {
  if value != 0u {
    atomicOr(&lane_votes[local_index / 32u], own_bit());
  } else {
    atomicAnd(&lane_votes[local_index / 32u], ~own_bit());
  }
}

fn lowest_value(lanes: u32) -> u32 { return lane_values[first_lane() + (firstTrailingBit(lanes) & 31u)]; }

fn ballot(lanes: u32) -> u32 { return atomicLoad(&lane_votes[local_index / 32u]) & lanes; }

fn shuffle(lane: u32, lanes: u32) -> u32 {
  let takes_part = ((lanes >> (lane & 31u)) & 1u) != 0u;
  return lane_values[select(local_index, first_lane() + (lane & 31u), takes_part)];
}

fn match_value(lanes: u32) -> u32 {
  var matching = 0u;
  for (var left = lanes; left != 0u; left &= left - 1u) {
    if lowest_value(left) == lane_values[local_index] { matching |= left & (0u - left); }
  }
  return matching;
}

// The block that this invocation goes on at once it has waited.
var<private> resume: u32;

const RUNNING = 0u;

const EXITED = 1u;

const AT_BARRIER = 2u;

// From here on `state` is this plus twice the block that waits, plus 1 if it waits for `members`.
const IN_WARP = 4u;

var<private> state: u32;

var<private> members: u32;

var<private> offered: u32;

// The lanes that take part in the warp instruction that this one has waited for.
var<private> partners: u32;

fn wait_for_lanes(block: u32, value: u32) {
  state = IN_WARP + 2u * block;
  offered = value;
}

fn wait_for_members(block: u32, value: u32, lanes: u32) {
  wait_for_lanes(block, value);
  state++;
  members = lanes;
}

// Each lane's `state` and `members`.
var<workgroup> lane_states: array<vec2u, GROUP_SIZE>;

// Lets a lane go on once its members have come or, if it has none, once it is at the warp's earliest block.
fn release_lane(stalled: bool) {
  if state < IN_WARP { return; }
  let has_members = (state & 1u) != 0u;
  var alive = 0u;
  var together = 0u;
  var is_earliest = true;
  for (var lane = 0u; lane < min(GROUP_SIZE - first_lane(), 32u); lane++) {
    let other = lane_states[first_lane() + lane];
    let other_has_members = other.x >= IN_WARP && (other.x & 1u) != 0u;
    alive |= u32(other.x != EXITED) << lane;
    together |= u32(other.x == state || (has_members && other_has_members && other.y == members)) << lane;
    // If nothing moves, the earlier lanes that wait for members are waiting for this one.
    is_earliest &= other.x < IN_WARP || other.x >= state || (stalled && other_has_members);
  }
  partners = select(together, members & alive, has_members);
  if select(is_earliest, (partners & ~together) == 0u, has_members) { state = RUNNING; }
}

const SOME_RAN = 1u;

const SOME_AT_BARRIER = 2u;

const SOME_IN_WARP = 4u;

var<workgroup> tally: atomic<u32>;

var<workgroup> summary: u32;

// Tells the workgroup where this invocation has stopped.
fn announce(ran: bool) {
  if fault.x != 0u { state = EXITED; }
  let waiting = select(0u, SOME_AT_BARRIER, state == AT_BARRIER) | select(0u, SOME_IN_WARP, state >= IN_WARP);
  atomicOr(&tally, waiting | select(0u, SOME_RAN, ran));
}

// What all have announced, in a form that may guard a barrier. The last invocations at a barrier open it.
fn take_summary() -> u32 {
  if local_index == 0u { summary = atomicExchange(&tally, 0u); }
  let announced = workgroupUniformLoad(&summary);
  if state == AT_BARRIER && (announced & SOME_IN_WARP) == 0u { state = RUNNING; }
  return announced;
}
