struct Launch { grid: vec4u, origin: vec4u }

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(2) var<storage, read_write> memory: array<u32>;

var<workgroup> sums: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let block = launch.origin.x + group.x;
  var sum = block * 64u + lane;
  for (var round = 0u; round < 32u; round++) {
    sum = sum * 2654435761u + round;
    sum ^= sum >> 15u;
  }
  sums[lane] = sum;
  for (var half = 32u; half > 0u; half >>= 1u) {
    workgroupBarrier();
    if lane < half {
      sum += sums[lane + half];
      sums[lane] = sum;
    }
  }
  // The shader's one buffer that is not constant starts the memory.
  if lane == 0u { memory[block] = sum; }
}
