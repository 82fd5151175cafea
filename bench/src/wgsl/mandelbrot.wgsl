@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec2(parameter(2u), parameter(3u));
  let most_steps = parameter(4u);
  let pixel = launch.origin.xy * 16u + id.xy;
  if any(pixel >= size) { return; }
  let c = vec2f(pixel) / vec2f(size) * 2.5 - vec2(2.0, 1.25);
  var z = vec2f();
  var steps = 0u;
  for (; steps < most_steps; steps++) {
    let squares = z * z;
    if squares.x + squares.y > 4.0 { break; }
    z = vec2(squares.x - squares.y, z.x * z.y * 2.0) + c;
  }
  memory[argument(0u) + pixel.y * size.x + pixel.x] = steps;
}
