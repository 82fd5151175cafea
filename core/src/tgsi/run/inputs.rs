//! What a user can set before a run, as plain data, and how each setting goes into a job.

use super::{Job, Register, job::attribute_bytes, limits::MAX_FILLED_WORDS};
use crate::{
    kernel::{
        Format,
        raster::{Attribute, Mesh, Picture, turntable},
        texture::{Layout, Pattern, Sampler, Texture, scramble},
    },
    source::Span,
    tgsi::Stage,
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// The settings that differ from their defaults, by [`Input::id`].
pub type Choices = BTreeMap<String, Setting>;

/// Something that a shader asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// Its key in [`Choices`], such as `FRAG CONST[0][1]`.
    pub id: String,
    /// What the shader calls it, such as `CONST[0][1]` or `IN[0], GENERIC[0]`.
    pub name: String,
    /// The shader that asks.
    pub stage: Stage,
    /// Its declaration.
    pub span: Span,
    /// Its value unless another is chosen.
    pub default: Setting,
    pub(super) place: Place,
}

/// The value of an input.
///
/// A constant can be a `Vector`, `Time` or `Resolution`; an `IN` register an `Attribute`, `Vector` or `Words`; and a
/// buffer `Filled` or `Words`. Other inputs keep the kind of their default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    /// Four words, and how to show them.
    Vector([u32; 4], Format),
    /// The time in seconds, as a float in every component.
    Time,
    /// The picture's width and height in pixels, and one over each, as floats.
    Resolution,
    /// A transformation.
    Matrix(Matrix),
    /// What the mesh has for each vertex.
    Attribute(Attribute),
    /// Words as they are; for an `IN` register, four for each vertex.
    Words(Vec<u32>),
    /// This many words of a pattern.
    Filled(Fill, u32),
    /// A texture and its sampler.
    Texture(Source, Sampler),
    /// What an image starts as, if not zeros.
    Image(Option<Source>),
    /// The size of the grid or of a workgroup.
    Size([u32; 3]),
    /// What is drawn.
    Mesh(Mesh),
}

/// A 4 x 4 matrix. It is stored by rows or by columns, as the shader reads it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matrix {
    /// A view in perspective that turns with the time.
    Turntable,
    /// It changes nothing.
    Identity,
    /// These rows.
    Rows([[f32; 4]; 4]),
}

/// A pattern of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    /// Zeros.
    Zeros,
    /// The integers 0, 1, 2 and so on.
    Integers,
    /// The floats 0, 1, 2 and so on.
    Floats,
    /// Pseudo-random bits.
    RandomBits,
    /// Pseudo-random floats from 0 up to 1.
    RandomFloats,
}

/// Where texels come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A built-in texture.
    Pattern(Pattern),
    /// A picture, whose top left is (0, 0). Each layer or slice gets a copy.
    Picture(Picture),
}

/// Where in a job an input goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Constant(Register),
    Matrix {
        first: Register,
        by_columns: bool,
    },
    Attribute(Register),
    Buffer(u32),
    Counters(u32),
    /// The view, its sampler, and the layout that a pattern gets.
    Texture(u32, u32, Layout),
    Image(u32, Layout),
    Grid,
    Block,
    Mesh,
}

/// Constants that follow the time or the picture's size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Derived {
    pub first: Register,
    rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    Time,
    Resolution,
    Turntable { by_columns: bool },
}

impl Derived {
    pub fn is_animated(&self) -> bool {
        self.rule != Rule::Resolution
    }

    pub fn set_time(&self, job: &mut Job, seconds: f32) {
        match self.rule {
            Rule::Time => set_constant(job, self.first, [seconds.to_bits(); 4]),
            Rule::Turntable { by_columns } => set_matrix(job, self.first, turntable(seconds), by_columns),
            Rule::Resolution => {}
        }
    }

    pub fn set_size(&self, job: &mut Job, size: [u32; 2]) {
        if self.rule == Rule::Resolution {
            let [width, height] = size.map(|side| side as f32);
            set_constant(job, self.first, [width, height, 1.0 / width, 1.0 / height].map(f32::to_bits));
        }
    }
}

impl Input {
    /// Its value: the choice for it, if there is one of the right kind.
    pub fn chosen<'a>(&'a self, choices: &'a Choices) -> &'a Setting {
        choices.get(&self.id).filter(|choice| self.accepts(choice)).unwrap_or(&self.default)
    }

    /// Whether a setting is of a kind that it can have.
    pub fn accepts(&self, setting: &Setting) -> bool {
        use Setting::*;
        match self.place {
            Place::Constant(_) => matches!(setting, Vector(..) | Time | Resolution),
            Place::Attribute(_) => matches!(setting, Attribute(_) | Vector(..) | Words(_)),
            Place::Buffer(_) | Place::Counters(_) => matches!(setting, Filled(..) | Words(_)),
            _ => core::mem::discriminant(setting) == core::mem::discriminant(&self.default),
        }
    }

    pub(super) fn apply(
        &self,
        setting: &Setting,
        mesh: Mesh,
        job: &mut Job,
        derived: &mut Vec<Derived>,
    ) -> Result<(), String> {
        match (self.place, setting) {
            (Place::Constant(register), &Setting::Vector(words, _)) => set_constant(job, register, words),
            (Place::Constant(first), Setting::Time) => derived.push(Derived { first, rule: Rule::Time }),
            (Place::Constant(first), _) => derived.push(Derived { first, rule: Rule::Resolution }),
            (Place::Matrix { first, by_columns }, &Setting::Matrix(matrix)) => {
                set_matrix(job, first, matrix.rows(0.0), by_columns);
                let turning = Derived { first, rule: Rule::Turntable { by_columns } };
                derived.extend((matrix == Matrix::Turntable).then_some(turning));
            }
            (Place::Attribute(register), _) => _ = job.inputs.insert(register, setting.bytes(mesh)?),
            (Place::Buffer(unit), _) => _ = job.buffers.insert(unit, setting.bytes(mesh)?),
            (Place::Counters(unit), _) => _ = job.counters.insert(unit, setting.bytes(mesh)?),
            (Place::Texture(unit, sampler_unit, layout), Setting::Texture(source, sampler)) => {
                job.textures.insert(unit, source.texture(layout)?);
                job.samplers.insert(sampler_unit, *sampler);
            }
            (Place::Image(unit, layout), Setting::Image(source)) => {
                let blank = || Texture::new(layout, Vec::new());
                job.images.insert(unit, source.as_ref().map_or_else(blank, |source| source.texture(layout))?);
            }
            (Place::Grid, &Setting::Size(size)) => job.grid = size,
            (Place::Block, &Setting::Size(size)) => job.block = size,
            _ => {}
        }
        Ok(())
    }
}

impl Setting {
    fn bytes(&self, mesh: Mesh) -> Result<Vec<u8>, String> {
        Ok(match *self {
            Self::Attribute(attribute) => attribute_bytes(mesh, attribute),
            Self::Vector(words, _) => words.map(u32::to_le_bytes).as_flattened().repeat(mesh.vertex_count()),
            Self::Words(ref words) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Self::Filled(_, count) if count > MAX_FILLED_WORDS => {
                return Err(format!("{count} words are over the limit of {MAX_FILLED_WORDS}"));
            }
            Self::Filled(fill, count) => (0..count).flat_map(|index| fill.word(index).to_le_bytes()).collect(),
            _ => Vec::new(),
        })
    }
}

impl Matrix {
    /// Its rows at a time.
    pub fn rows(self, seconds: f32) -> [[f32; 4]; 4] {
        match self {
            Self::Turntable => turntable(seconds),
            Self::Identity => [0, 1, 2, 3].map(|row| [0, 1, 2, 3].map(|column| f32::from(row == column))),
            Self::Rows(rows) => rows,
        }
    }
}

impl Fill {
    /// The word at an index.
    pub fn word(self, index: u32) -> u32 {
        match self {
            Self::Zeros => 0,
            Self::Integers => index,
            Self::Floats => (index as f32).to_bits(),
            Self::RandomBits => scramble(index),
            Self::RandomFloats => ((scramble(index) >> 8) as f32 / (1 << 24) as f32).to_bits(),
        }
    }
}

impl Source {
    fn texture(&self, layout: Layout) -> Result<Texture, String> {
        let Picture { width, height, rgba } = match self {
            Self::Pattern(pattern) => return pattern.texture(layout),
            Self::Picture(picture) => picture,
        };
        if rgba.len() as u64 != u64::from(*width) * u64::from(*height) * 4 {
            return Err(format!("a picture of {width} x {height} pixels cannot have {} bytes", rgba.len()));
        }
        // A line takes the top row, and the faces of a cube the largest square at the top left.
        let side = *width.min(height);
        let size = match layout.size {
            [_, 1, _] => [*width, 1, 1],
            _ if layout.layers.is_multiple_of(6) => [side, side, 1],
            _ => [*width, *height, 1],
        };
        let mut fitted = Layout { size, ..layout };
        fitted.levels = if layout.levels > 1 { fitted.all_levels() } else { 1 };
        Texture::painted(fitted, |[x, y, _]| rgba.as_chunks().0[(y * width + x) as usize])
    }
}

pub(super) fn set_constant(job: &mut Job, register: Register, words: [u32; 4]) {
    let (bytes, start) = (job.constants.entry(register.buffer).or_default(), register.index as usize * 16);
    bytes.resize(bytes.len().max(start + 16), 0);
    bytes[start..start + 16].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
}

fn set_matrix(job: &mut Job, first: Register, rows: [[f32; 4]; 4], by_columns: bool) {
    for line in 0..4 {
        let floats = if by_columns { rows.map(|row| row[line]) } else { rows[line] };
        set_constant(job, Register { index: first.index + line as u32, ..first }, floats.map(f32::to_bits));
    }
}
