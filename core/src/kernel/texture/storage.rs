//! A texture's texels, its mipmaps, and how both lie in a kernel's memory.

use super::{Format, Number};
use alloc::{format, string::String, vec, vec::Vec};

/// The most texels along one axis of a texture, and the most layers or samples.
pub const MAX_TEXTURE_SIDE: u32 = 1 << 20;
/// The most memory that one texture takes.
pub const MAX_TEXTURE_BYTES: u64 = 128 << 20;

/// Everything about a texture but its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// How texels are encoded.
    pub format: Format,
    /// Width, height and depth of the first level.
    pub size: [u32; 3],
    /// Array layers. A cube takes six: +x, -x, +y, -y, +z, -z.
    pub layers: u32,
    /// Mipmap levels.
    pub levels: u32,
    /// Samples in each texel.
    pub samples: u32,
}

/// Texels, packed without gaps in the order level, layer, z, y, x, sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    layout: Layout,
    bytes: Vec<u8>,
}

impl Layout {
    /// One level of one layer.
    pub fn new(format: Format, size: [u32; 3]) -> Self {
        Self { format, size, layers: 1, levels: 1, samples: 1 }
    }

    /// The number of levels down to a single texel.
    pub fn all_levels(&self) -> u32 {
        u32::BITS - (self.size[0] | self.size[1] | self.size[2]).leading_zeros()
    }

    pub(super) fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The number of texels in the levels before `level`.
    fn texels_before(&self, level: u32) -> u64 {
        let texels = |level| {
            let factors = self.level_size(level).into_iter().chain([self.layers, self.samples]);
            factors.map(u64::from).fold(1, u64::saturating_mul)
        };
        (0..level).map(texels).fold(0, u64::saturating_add)
    }

    /// The byte address of a level in a kernel's memory. After the last level comes a table of these.
    pub(super) fn level_address(&self, level: u32) -> u32 {
        self.texels_before(level) as u32 * self.format.words() * 4
    }

    fn packed_bytes(&self, levels: u32) -> usize {
        self.texels_before(levels) as usize * self.format.bytes as usize
    }

    fn check(&self) -> Result<(), String> {
        if !self.size.iter().chain([&self.layers, &self.samples]).all(|side| (1..=MAX_TEXTURE_SIDE).contains(side)) {
            return Err(format!("its size, layers and samples must be from 1 to {MAX_TEXTURE_SIDE}"));
        }
        if !(1..=self.all_levels()).contains(&self.levels) {
            return Err(format!("a texture of this size has from 1 to {} levels", self.all_levels()));
        }
        if self.texels_before(self.levels) > MAX_TEXTURE_BYTES / u64::from(self.format.words() * 4) {
            return Err(format!("it is over the limit of {} MiB", MAX_TEXTURE_BYTES >> 20));
        }
        Ok(())
    }
}

impl Texture {
    /// Takes the texels of all levels, or of the first, from which it averages the others. No bytes means zeros.
    pub fn new(layout: Layout, mut bytes: Vec<u8>) -> Result<Self, String> {
        layout.check()?;
        let (first, all) = (layout.packed_bytes(1), layout.packed_bytes(layout.levels));
        if bytes.is_empty() {
            bytes.resize(all, 0);
        } else if bytes.len() == first && first < all {
            add_mipmaps(&layout, &mut bytes)?;
        } else if bytes.len() != all {
            let or_first = if first < all { format!(", or {first} for the first level alone") } else { String::new() };
            return Err(format!("it has {} bytes of texels, but needs {all}{or_first}", bytes.len()));
        }
        Ok(Self { layout, bytes })
    }

    /// Takes the colour of each texel of the first level from `paint`, given x, y, and z with the layer.
    /// A byte goes to an 8-bit or integer channel as it is, and to a float as 0 to 1.
    pub fn painted(layout: Layout, paint: impl Fn([u32; 3]) -> [u8; 4]) -> Result<Self, String> {
        layout.check()?;
        let (format, [width, height, depth]) = (layout.format, layout.size);
        if !format.can_be_painted() {
            return Err("a pattern or picture needs a format whose channels all have 8 bits, or all 32".into());
        }
        let mut bytes = vec![0; layout.packed_bytes(1)];
        let rows = (0..depth * layout.layers).flat_map(|slice| (0..height).map(move |y| (y, slice)));
        let colors = rows.flat_map(|(y, slice)| (0..width).map(move |x| [x, y, slice])).map(paint);
        for (color, samples) in colors.zip(bytes.chunks_exact_mut((format.bytes * layout.samples) as usize)) {
            samples.chunks_exact_mut(format.bytes as usize).for_each(|texel| format.paint(color, texel));
        }
        Self::new(layout, bytes)
    }

    /// The size of [`Self::to_memory`].
    pub fn memory_bytes(&self) -> usize {
        (self.layout.level_address(self.layout.levels) + 4 * self.layout.levels) as usize
    }

    /// Its size and format.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// What a kernel's binding must hold.
    pub fn to_memory(&self) -> Vec<u8> {
        let format = self.layout.format;
        let mut memory = respace(&self.bytes, format.bytes, format.words() * 4);
        memory.extend((0..self.layout.levels).flat_map(|level| self.layout.level_address(level).to_le_bytes()));
        memory
    }

    /// The reverse of [`Self::painted`], for the first slice in a binding that began as [`Self::to_memory`].
    pub fn colors_in(&self, memory: &[u8]) -> Option<Vec<u8>> {
        let Layout { format, size: [width, height, _], samples, .. } = self.layout;
        let texels = memory.chunks_exact((format.words() * 4 * samples) as usize).take((width * height) as usize);
        format.can_be_painted().then(|| texels.flat_map(|texel| format.color_of(texel)).collect())
    }

    /// The packed texels in a binding that began as [`Self::to_memory`].
    pub fn texels_in(&self, memory: &[u8]) -> Vec<u8> {
        let format = self.layout.format;
        respace(&memory[..self.layout.level_address(self.layout.levels) as usize], format.words() * 4, format.bytes)
    }
}

/// Pads or cuts each texel from one size to another.
fn respace(bytes: &[u8], from: u32, to: u32) -> Vec<u8> {
    if from == to {
        return bytes.into();
    }
    let texels = bytes.chunks_exact(from as usize);
    texels.flat_map(|texel| texel.iter().copied().chain([0; 3]).take(to as usize)).collect()
}

/// Appends each further level, as the average of 2 x 2 x 2 texels of the one before.
fn add_mipmaps(layout: &Layout, bytes: &mut Vec<u8>) -> Result<(), String> {
    let format = layout.format;
    let step = match format.number {
        Number::Unorm | Number::Uint if format.has_only(8) && layout.samples == 1 => 1,
        Number::Float if format.has_only(32) && layout.samples == 1 => 4,
        _ => return Err("mipmaps are made only of 8-bit unsigned or 32-bit float channels: give every level".into()),
    };
    let texel = format.bytes as usize;
    for level in 1..layout.levels {
        let start = layout.packed_bytes(level - 1);
        let [width, height, depth] = layout.level_size(level - 1).map(|side| side as usize);
        let [columns, rows, slices] = layout.level_size(level).map(|side| side as usize);
        for row in 0..layout.layers as usize * slices * rows {
            let (layer, z, y) = (row / rows / slices, row / rows % slices, row % rows);
            let parent = |at: usize, half: usize, side: usize| (2 * at + half).min(side - 1);
            let above: [usize; 4] = core::array::from_fn(|corner| {
                ((layer * depth + parent(z, corner / 2, depth)) * height + parent(y, corner % 2, height)) * width
            });
            for x in 0..columns {
                let parents: [usize; 8] =
                    core::array::from_fn(|corner| start + (above[corner / 2] + parent(x, corner % 2, width)) * texel);
                for channel in (0..texel).step_by(step) {
                    push_average(bytes, parents.map(|parent| parent + channel), step);
                }
            }
        }
    }
    Ok(())
}

fn push_average(bytes: &mut Vec<u8>, places: [usize; 8], width: usize) {
    if width == 1 {
        let sum: u32 = places.iter().map(|&at| u32::from(bytes[at])).sum();
        bytes.push(((sum + 4) / 8) as u8);
    } else {
        let sum: f32 = places.iter().map(|&at| f32::from_le_bytes(core::array::from_fn(|i| bytes[at + i]))).sum();
        bytes.extend((sum / 8.0).to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey(size: [u32; 3]) -> Layout {
        Layout::new(Format::from_name("R8_UNORM").unwrap(), size)
    }

    #[test]
    fn mipmaps_average_each_layer_alone() {
        let layout = Layout { layers: 2, levels: 3, ..grey([4, 1, 1]) };
        let texture = Texture::new(layout, vec![0, 10, 20, 30, 100, 100, 200, 200]).unwrap();
        assert_eq!(texture.bytes[8..], [5, 25, 100, 200, 15, 150]);
        assert_eq!(texture.texels_in(&texture.to_memory()), texture.bytes);
    }

    #[test]
    fn wrong_sizes_are_refused() {
        let refusal = |layout, bytes| Texture::new(layout, vec![0; bytes]).unwrap_err();
        assert_eq!(refusal(grey([2, 2, 1]), 3), "it has 3 bytes of texels, but needs 4");
        assert_eq!(refusal(grey([MAX_TEXTURE_SIDE; 3]), 0), "it is over the limit of 128 MiB");
        assert_eq!(
            refusal(Layout { levels: 3, ..grey([2, 2, 1]) }, 0),
            "a texture of this size has from 1 to 2 levels"
        );
    }
}
