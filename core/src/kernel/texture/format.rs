//! Texel formats, read from their names.

/// How a channel's bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// 0 to 1.
    Unorm,
    /// -1 to 1.
    Snorm,
    /// 0 to 1, with the sRGB curve on all but alpha.
    Srgb,
    /// An unsigned integer.
    Uint,
    /// A signed integer.
    Sint,
    /// A float of 32, 16, 11 or 10 bits.
    Float,
}

/// Where one channel is in a texel. It never straddles two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Channel {
    pub offset: u32,
    pub bits: u32,
}

/// An uncompressed texel format whose channels are all one kind of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// Red, green, blue and alpha. Missing ones read as 0, 0, 0 and 1.
    pub(super) channels: [Option<Channel>; 4],
    /// The kind of number in each channel.
    pub number: Number,
    /// The size of a texel.
    pub bytes: u32,
}

impl Format {
    /// `R8G8B8A8_UNORM`.
    pub const RGBA8: Self = Self::rgba(8, Number::Unorm);

    /// Four channels of 8, 16 or 32 bits each.
    pub const fn rgba(bits: u32, number: Number) -> Self {
        let channels = [
            Some(Channel { offset: 0, bits }),
            Some(Channel { offset: bits, bits }),
            Some(Channel { offset: 2 * bits, bits }),
            Some(Channel { offset: 3 * bits, bits }),
        ];
        Self { channels, number, bytes: bits / 2 }
    }

    /// Red and green of 8, 16 or 32 bits each.
    pub const fn rg(bits: u32, number: Number) -> Self {
        let [red, green, ..] = Self::rgba(bits, number).channels;
        Self { channels: [red, green, None, None], number, bytes: bits / 4 }
    }

    /// Reads a name such as `B5G6R5_UNORM`, which lists channels from the lowest bit up.
    pub fn from_name(name: &str) -> Option<Self> {
        let (mut list, number) = name.split_once('_')?;
        let number = match number {
            "UNORM" => Number::Unorm,
            "SNORM" => Number::Snorm,
            "SRGB" => Number::Srgb,
            "UINT" => Number::Uint,
            "SINT" => Number::Sint,
            "FLOAT" => Number::Float,
            _ => return None,
        };
        let (mut channels, mut offset) = ([None; 4], 0);
        while let Some((letter, rest)) = list.split_at_checked(1) {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let bits = u32::from(rest[..digits].parse::<u8>().ok()?);
            let filled = match letter {
                "R" | "Z" => 0..1,
                "G" => 1..2,
                "B" => 2..3,
                "A" => 3..4,
                "L" => 0..3,
                "I" => 0..4,
                "X" => 0..0,
                _ => return None,
            };
            if offset % 32 + bits > 32 || offset + bits > 128 || !number.has_width(bits) {
                return None;
            }
            channels[filled].fill(Some(Channel { offset, bits }));
            offset += bits;
            list = &rest[digits..];
        }
        (list.is_empty() && offset > 0 && offset % 8 == 0).then_some(Self { channels, number, bytes: offset / 8 })
    }

    /// Whether texels are integers, which cannot be blended.
    pub fn is_integer(self) -> bool {
        matches!(self.number, Number::Uint | Number::Sint)
    }

    /// Whether a texel is one channel of 32 bits, as atomics need.
    pub fn is_one_word(self) -> bool {
        self.bytes == 4 && self.has_only(32)
    }

    /// Whether [`Texture::painted`](super::Texture::painted) takes it.
    pub fn can_be_painted(self) -> bool {
        self.has_only(8) || self.has_only(32)
    }

    pub(super) fn paint(self, color: [u8; 4], texel: &mut [u8]) {
        // Backwards, so that red is what luminance keeps.
        for (channel, byte) in self.channels.into_iter().zip(color).rev() {
            let Some(Channel { offset, bits }) = channel else { continue };
            let at = offset as usize / 8;
            match (bits, self.number) {
                (32, Number::Float) => texel[at..at + 4].copy_from_slice(&(f32::from(byte) / 255.0).to_le_bytes()),
                (32, Number::Unorm) => texel[at..at + 4].fill(byte),
                _ => texel[at] = byte,
            }
        }
    }

    pub(super) fn color_of(self, texel: &[u8]) -> [u8; 4] {
        [0, 1, 2, 3].map(|component| {
            let Some(Channel { offset, bits }) = self.channels[component] else {
                return if component == 3 { u8::MAX } else { 0 };
            };
            let word = || u32::from_le_bytes(texel.as_chunks().0[offset as usize / 32]);
            match (bits, self.number) {
                (32, Number::Float) => (f32::from_bits(word()) * 255.0 + 0.5) as u8,
                (32, Number::Unorm) => (word() >> 24) as u8,
                (32, _) => word().min(255) as u8,
                _ => texel[offset as usize / 8],
            }
        })
    }

    /// The words that a texel takes in a kernel's memory, where no two share a word.
    pub(super) fn words(self) -> u32 {
        self.bytes.div_ceil(4)
    }

    /// Whether every channel has this many bits.
    pub(super) fn has_only(self, bits: u32) -> bool {
        self.channels.iter().flatten().all(|channel| channel.bits == bits && channel.offset % bits == 0)
    }
}

impl Number {
    fn has_width(self, bits: u32) -> bool {
        match self {
            Self::Float => matches!(bits, 10 | 11 | 16 | 32),
            Self::Srgb => bits == 8,
            Self::Snorm => bits >= 2,
            Self::Unorm | Self::Uint | Self::Sint => bits >= 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_list_channels_from_the_lowest_bit() {
        assert_eq!(Format::from_name("R8G8B8A8_UNORM"), Some(Format::RGBA8));
        let packed = Format::from_name("B5G6R5_UNORM").unwrap();
        assert_eq!((packed.channels[0], packed.bytes), (Some(Channel { offset: 11, bits: 5 }), 2));
    }

    #[test]
    fn other_formats_are_refused() {
        for name in ["DXT1_RGB", "R64_FLOAT", "R9G9B9E5_FLOAT", "Z24_UNORM_S8_UINT", "R_UNORM", "_UINT", "R8é_UINT"] {
            assert_eq!(Format::from_name(name), None, "{name}");
        }
    }
}
