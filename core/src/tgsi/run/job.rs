//! The data that one shader runs on, and how JSON gives it.

use super::{
    Program, Register,
    limits::{DEFAULT_SHARED_BYTES, MAX_INVOCATIONS, MAX_UNITS},
    lower::Slot,
};
use crate::{
    kernel::{
        job::{JobError, Node},
        limits::MAX_BUFFER_BYTES,
        raster::{Attribute, Mesh},
        texture::{Format, Layout, Pattern, Sampler, Texture},
    },
    tgsi::{self, File, Resource, Stage, Vocabulary},
};
use alloc::{collections::BTreeMap, format, string::ToString, vec::Vec};
use serde::de::DeserializeOwned;

const RESOURCES: [&str; 6] = ["constants", "buffers", "counters", "textures", "samplers", "images"];

/// The data for one shader. Bytes are little-endian, and whatever is missing reads as zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// How many vertices or fragments there are. Fragments come in quads.
    pub invocations: u32,
    /// Four words for each invocation: of an `IN` or `SV` register, or of what `FBFETCH` reads for an `OUT`.
    pub inputs: BTreeMap<Register, Vec<u8>>,
    /// The number of workgroups of a compute shader.
    pub grid: [u32; 3],
    /// The size of each.
    pub block: [u32; 3],
    /// The size of each one's shared memory.
    pub shared_bytes: u32,
    /// `CONST` buffers.
    pub constants: BTreeMap<u32, Vec<u8>>,
    /// `BUFFER`s.
    pub buffers: BTreeMap<u32, Vec<u8>>,
    /// `HWATOMIC` buffers.
    pub counters: BTreeMap<u32, Vec<u8>>,
    /// Textures, by the number of their `SVIEW` or `SAMP`.
    pub textures: BTreeMap<u32, Texture>,
    /// `SAMP`s.
    pub samplers: BTreeMap<u32, Sampler>,
    /// `IMAGE`s.
    pub images: BTreeMap<u32, Texture>,
}

impl Job {
    /// One vertex, quad or workgroup, with no data.
    pub fn new(program: &Program) -> Self {
        let (inputs, constants, buffers, counters, textures, samplers, images) = Default::default();
        Self {
            invocations: if program.stage() == Stage::Fragment { 4 } else { 1 },
            inputs,
            grid: [1; 3],
            block: program.fixed_block().unwrap_or([1; 3]),
            shared_bytes: DEFAULT_SHARED_BYTES,
            constants,
            buffers,
            counters,
            textures,
            samplers,
            images,
        }
    }

    /// Reads a job for a program.
    pub fn read(program: &Program, root: &Node) -> Result<Self, JobError> {
        let mut job = Self::new(program);
        if program.stage() == Stage::Compute {
            root.only_keys(&[["grid", "block", "shared_bytes", "inputs"].as_slice(), &RESOURCES].concat())?;
            job.read_grid(program, root)?;
        } else {
            root.only_keys(&[["invocations", "inputs"].as_slice(), &RESOURCES].concat())?;
            job.read_invocations(root)?;
        }
        job.read_resources(program, root)?;
        Ok(job)
    }

    /// Reads one stage's part of a picture's job over what is there. Inputs are given for each vertex of a mesh.
    pub(super) fn read_for_mesh(&mut self, program: &Program, mesh: Mesh, root: &Node) -> Result<(), JobError> {
        root.only_keys(&[["inputs"].as_slice(), &RESOURCES].concat())?;
        for (key, node) in entries(root, "inputs")? {
            let bytes = match node.json().is_string() {
                true => attribute_bytes(mesh, parse(&node)?),
                false => input_bytes(&node, mesh.vertex_count() as u32)?,
            };
            self.inputs.insert(input_register(key, &node)?, bytes);
        }
        self.read_resources(program, root)
    }

    pub(super) fn texture(&self, slot: Slot) -> Option<&Texture> {
        match slot {
            Slot::Texture(unit) => self.textures.get(&unit),
            Slot::Image(unit) => self.images.get(&unit),
            _ => None,
        }
    }

    fn read_inputs(&mut self, root: &Node, invocations: u32) -> Result<(), JobError> {
        for (key, node) in entries(root, "inputs")? {
            self.inputs.insert(input_register(key, &node)?, input_bytes(&node, invocations)?);
        }
        Ok(())
    }

    fn read_grid(&mut self, program: &Program, root: &Node) -> Result<(), JobError> {
        self.grid = root.get("grid").map_or(Ok(self.grid), |node| node.dimensions())?;
        self.read_inputs(root, 1)?;
        self.shared_bytes = number(root, "shared_bytes", self.shared_bytes)?;
        if let Some(node) = root.get("block") {
            self.block = node.dimensions()?;
            if let Some(fixed) = program.fixed_block().filter(|&fixed| fixed != self.block) {
                return Err(node.error(format!("the shader's `CS_FIXED_BLOCK_*` properties say {fixed:?}")));
            }
        }
        Ok(())
    }

    fn read_invocations(&mut self, root: &Node) -> Result<(), JobError> {
        let given = root.get("invocations");
        let most = given.as_ref().map_or(Ok(MAX_INVOCATIONS), Node::u32)?;
        self.read_inputs(root, most.min(MAX_INVOCATIONS))?;
        let longest = self.inputs.values().map(|bytes| bytes.len().div_ceil(16) as u32).fold(1, u32::max);
        let Some(node) = given else {
            self.invocations = longest.next_multiple_of(self.invocations);
            return Ok(());
        };
        if most > MAX_INVOCATIONS {
            return Err(node.error(format!("the limit is {MAX_INVOCATIONS}")));
        }
        self.invocations = most;
        Ok(())
    }

    fn read_resources(&mut self, program: &Program, root: &Node) -> Result<(), JobError> {
        let arrays =
            [("constants", &mut self.constants), ("buffers", &mut self.buffers), ("counters", &mut self.counters)];
        for (key, buffers) in arrays {
            for (unit, node) in units(root, key)? {
                buffers.insert(unit, node.typed_array()?);
            }
        }
        let mut room = MAX_BUFFER_BYTES;
        for (unit, node) in units(root, "textures")? {
            self.textures.insert(unit, texture(&node, None, &mut room)?);
        }
        for (unit, node) in units(root, "images")? {
            self.images.insert(unit, texture(&node, declared_format(program, unit), &mut room)?);
        }
        for (unit, node) in units(root, "samplers")? {
            self.samplers.insert(unit, sampler(&node)?);
        }
        Ok(())
    }
}

/// The format in an image's declaration, if it has one.
pub(super) fn declared_format(program: &Program, unit: u32) -> Option<tgsi::Format> {
    match program.declaration(Register::new(File::Image, unit))?.0.resource {
        Resource::Image { format, .. } if format != tgsi::Format::NONE => Some(format),
        _ => None,
    }
}

pub(super) fn attribute_bytes(mesh: Mesh, attribute: Attribute) -> Vec<u8> {
    (0..mesh.vertex_count()).flat_map(|vertex| mesh.attribute(attribute, vertex)).flat_map(f32::to_le_bytes).collect()
}

/// A value that serde reads, such as one of a list of names.
pub(super) fn parse<T: DeserializeOwned>(node: &Node) -> Result<T, JobError> {
    T::deserialize(node.json()).map_err(|error| node.error(error.to_string()))
}

fn number(parent: &Node, key: &str, default: u32) -> Result<u32, JobError> {
    parent.get(key).map_or(Ok(default), |node| node.u32())
}

fn entries<'a>(parent: &Node<'a>, key: &str) -> Result<Vec<(&'a str, Node<'a>)>, JobError> {
    parent.get(key).map_or(Ok(Vec::new()), |node| node.entries())
}

fn units<'a>(parent: &Node<'a>, key: &str) -> Result<Vec<(u32, Node<'a>)>, JobError> {
    let numbered = |(key, node): (&str, Node<'a>)| match key.parse() {
        Ok(unit) if unit < MAX_UNITS => Ok((unit, node)),
        _ => Err(node.error(format!("a key here is a number from 0 to {}", MAX_UNITS - 1))),
    };
    entries(parent, key)?.into_iter().map(numbered).collect()
}

fn input_register(key: &str, node: &Node) -> Result<Register, JobError> {
    let parts = key.strip_suffix(']').and_then(|rest| rest.split_once('['));
    match parts.and_then(|(file, index)| Some((File::from_name(file)?, index.parse().ok()?))) {
        Some((file @ (File::Input | File::SystemValue | File::Output), index)) => {
            Register::checked(file, index).map_err(|message| node.error(message))
        }
        _ => Err(node.error("a key here is a register, such as `IN[0]` or `SV[1]`")),
    }
}

fn input_bytes(node: &Node, invocations: u32) -> Result<Vec<u8>, JobError> {
    let bytes = node.typed_array()?;
    if bytes.len().div_ceil(16) > invocations as usize {
        let words = bytes.len().div_ceil(4);
        return Err(node.error(format!("it has {words} words, more than four for each of {invocations} invocations")));
    }
    Ok(bytes)
}

/// `room` is the number of bytes that this and later textures may take.
fn texture(node: &Node, declared: Option<tgsi::Format>, room: &mut usize) -> Result<Texture, JobError> {
    node.only_keys(&["format", "size", "layers", "levels", "samples", "data", "pattern"])?;
    let given = node.get("format");
    let name = given.as_ref().map(Node::str).transpose()?.or(declared.map(tgsi::Format::short_name));
    let format = name.map_or(Ok(Format::RGBA8), |name| {
        Format::from_name(name.trim_start_matches(tgsi::Format::PREFIX)).ok_or_else(|| {
            let rule = "one kind of number in channels of up to 32 bits, such as `R8G8B8A8_UNORM`";
            given.as_ref().unwrap_or(node).error(format!("`{name}` cannot be run: a format must have {rule}"))
        })
    })?;
    let mut layout = Layout::new(format, node.require("size")?.dimensions()?);
    (layout.layers, layout.samples) = (number(node, "layers", 1)?, number(node, "samples", 1)?);
    let has_all_levels = node.get("levels").is_some_and(|levels| levels.json() == "all");
    layout.levels = if has_all_levels { layout.all_levels() } else { number(node, "levels", 1)? };
    let made = match (node.get("data"), node.get("pattern")) {
        (Some(_), Some(pattern)) => return Err(pattern.error("give `data` or `pattern`, not both")),
        (None, Some(pattern)) => parse::<Pattern>(&pattern)?.texture(layout),
        (data, None) => Texture::new(layout, data.map_or(Ok(Vec::new()), |data| data.typed_array())?),
    };
    let texture = made.map_err(|message| node.error(message))?;
    let too_many = || node.error(format!("the textures are over the limit of {} MiB", MAX_BUFFER_BYTES >> 20));
    *room = room.checked_sub(texture.memory_bytes()).ok_or_else(too_many)?;
    Ok(texture)
}

fn sampler(node: &Node) -> Result<Sampler, JobError> {
    // Each key is tried alone first, so that an error can name it.
    for (key, value) in node.entries()? {
        let alone = serde_json::json!({ key: value.json() });
        serde_json::from_value::<Sampler>(alone).map_err(|error| value.error(error.to_string()))?;
    }
    parse(node)
}
