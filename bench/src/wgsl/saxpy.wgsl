@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = launch.origin.x * 256u + id.x;
  if i >= parameter(0u) { return; }
  let x = bitcast<f32>(memory[argument(2u) + i]);
  let y = bitcast<f32>(memory[argument(3u) + i]);
  memory[argument(3u) + i] = bitcast<u32>(fma(bitcast<f32>(parameter(1u)), x, y));
}
