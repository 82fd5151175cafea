//! The WGSL writer: naga accepts what it writes, and each line has its place in the source.

#![no_main]

mod launches;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use opscope_core::kernel::wgsl::{self, Floats, Target};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((kernel, launch)) = launches::read(input) else { return };
    let floats = if input.len().is_multiple_of(2) { Floats::UNKNOWN } else { Floats::TRUSTED };
    let target = Target { floats, presume_constants: !input.len().is_multiple_of(3), ..Target::of(&launch) };
    let Ok(shader) = wgsl::write(&kernel, &target, str::from_utf8(input).ok()) else { return };
    let text = &shader.text;
    assert_eq!(shader.lines.len(), text.lines().count());
    assert!(shader.lines.iter().flatten().all(|span| span.end as usize <= input.len()));
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let checked = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    checked.unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
});
