// What a shader that stands for a PTX kernel gets from the host, which binds the same buffers as for a generated one.

struct Launch { grid: vec4u, origin: vec4u, buffers: array<vec4u, $BUFFERS + 1>, parameters: array<vec4u, 2> }

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(2) var<storage, read_write> memory: array<u32>;

// The first word of the buffer that a PTX kernel's argument points to.
fn argument(position: u32) -> u32 { return launch.buffers[$FIRST_ARGUMENT + position].x / 4u; }

// A word of a PTX kernel's parameters.
fn parameter(word: u32) -> u32 { return launch.parameters[word / 4u][word % 4u]; }
