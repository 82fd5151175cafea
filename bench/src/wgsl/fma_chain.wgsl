@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let item = argument(0u) + launch.origin.x * 256u + id.x;
  let factor = bitcast<f32>(parameter(2u));
  let term = bitcast<f32>(parameter(3u));
  var x = bitcast<f32>(memory[item]);
  for (var left = parameter(4u); left != 0u; left--) {
    x = fma(x, factor, term);
  }
  memory[item] = bitcast<u32>(x);
}
