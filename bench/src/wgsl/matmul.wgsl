var<workgroup> tile_a: array<f32, 256>;
var<workgroup> tile_b: array<f32, 256>;

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let n = parameter(6u);
  let at = (launch.origin.xy + group.xy) * 16u + local.xy;
  var sum = 0.0;
  for (var tile = 0u; tile < n; tile += 16u) {
    tile_a[local.y * 16u + local.x] = bitcast<f32>(memory[argument(0u) + at.y * n + tile + local.x]);
    tile_b[local.y * 16u + local.x] = bitcast<f32>(memory[argument(1u) + (tile + local.y) * n + at.x]);
    workgroupBarrier();
    for (var k = 0u; k < 16u; k++) {
      sum = fma(tile_a[local.y * 16u + k], tile_b[k * 16u + local.x], sum);
    }
    workgroupBarrier();
  }
  memory[argument(2u) + at.y * n + at.x] = bitcast<u32>(sum);
}
