//! Code that turns a texel's words into four values, and back.

use super::{Format, Number, format::Channel};
use crate::kernel::{Builder, Op, Value};
use alloc::{vec, vec::Vec};

impl Format {
    /// The red, green, blue and alpha of a texel's words.
    pub fn decode(self, b: &mut Builder, words: &[Value]) -> [Value; 4] {
        [0, 1, 2, 3].map(|component| match self.channels[component] {
            Some(channel) => decode_channel(b, self.number_of(component), channel, words[channel.offset as usize / 32]),
            None => self.missing(component),
        })
    }

    /// The words of the texel nearest to a colour.
    pub fn encode(self, b: &mut Builder, color: [Value; 4]) -> Vec<Value> {
        let mut words = vec![Value::from(0); self.words() as usize];
        for (component, channel) in self.channels.into_iter().enumerate() {
            // Luminance and intensity fill several components from one channel, which stores the first.
            let Some(channel) = channel.filter(|_| !self.channels[..component].contains(&channel)) else { continue };
            let bits = encode_channel(b, self.number_of(component), channel.bits, color[component]);
            let placed = b.shl(bits, channel.offset % 32);
            let word = &mut words[channel.offset as usize / 32];
            *word = b.or(*word, placed);
        }
        words
    }

    /// A sampler's border colour, as a texel of this format would give it.
    pub(super) fn border(self, color: [f32; 4]) -> [Value; 4] {
        [0, 1, 2, 3].map(|component| match (self.channels[component], self.number) {
            (None, _) => self.missing(component),
            (_, Number::Unorm | Number::Srgb) => color[component].clamp(0.0, 1.0).into(),
            (_, Number::Snorm) => color[component].clamp(-1.0, 1.0).into(),
            (_, Number::Uint) => (color[component] as u32).into(),
            (_, Number::Sint) => (color[component] as i32).into(),
            (_, Number::Float) => color[component].into(),
        })
    }

    fn missing(self, component: usize) -> Value {
        match component {
            3 if self.is_integer() => 1.into(),
            3 => 1f32.into(),
            _ => 0.into(),
        }
    }

    fn number_of(self, component: usize) -> Number {
        if self.number == Number::Srgb && component == 3 { Number::Unorm } else { self.number }
    }
}

fn ones(bits: u32) -> u32 {
    u32::MAX.unbounded_shr(32 - bits)
}

fn decode_channel(b: &mut Builder, number: Number, Channel { offset, bits }: Channel, word: Value) -> Value {
    let raw = if matches!(number, Number::Snorm | Number::Sint) {
        let at_top = b.shl(word, 32 - bits - offset % 32);
        b.sshr(at_top, 32 - bits)
    } else {
        let at_bottom = b.ushr(word, offset % 32);
        b.and(at_bottom, ones(bits))
    };
    match number {
        Number::Uint | Number::Sint => raw,
        Number::Float if bits == 32 => raw,
        Number::Float => {
            // The floats of 11 and 10 bits are a half float without its sign and lowest bits.
            let half = b.shl(raw, 15u32.saturating_sub(bits));
            b.half_to_f(half)
        }
        Number::Snorm => {
            let whole = b.s_to_f(raw);
            let scaled = b.fdiv(whole, ones(bits - 1) as f32);
            b.fmax(scaled, -1f32)
        }
        Number::Unorm | Number::Srgb => {
            // Processors convert signed integers faster.
            let whole = if bits < 32 { b.s_to_f(raw) } else { b.u_to_f(raw) };
            let scaled = b.fdiv(whole, ones(bits) as f32);
            if number == Number::Srgb { from_srgb(b, scaled) } else { scaled }
        }
    }
}

fn encode_channel(b: &mut Builder, number: Number, bits: u32, value: Value) -> Value {
    let whole = match number {
        Number::Uint | Number::Sint => value,
        Number::Float if bits == 32 => return value,
        Number::Float if bits == 16 => return b.f_to_half(value),
        Number::Float => return encode_small_float(b, bits, value),
        Number::Snorm => {
            let scaled = b.fmul(value, ones(bits - 1) as f32);
            let above_lowest = b.fmax(scaled, -(ones(bits - 1) as f32));
            let is_nan = b.fne(value, value);
            let rounded = b.op(Op::Round, &[above_lowest]);
            let whole = b.f_to_s(rounded);
            b.select(is_nan, 0, whole)
        }
        Number::Unorm | Number::Srgb => {
            let value = if number == Number::Srgb { to_srgb(b, value) } else { value };
            let scaled = b.fmul(value, ones(bits) as f32);
            let rounded = b.op(Op::Round, &[scaled]);
            b.f_to_u(rounded)
        }
    };
    if !matches!(number, Number::Snorm | Number::Sint) {
        return b.umin(whole, ones(bits));
    }
    let not_above = b.smin(whole, ones(bits - 1));
    let clamped = b.smax(not_above, !ones(bits - 1));
    b.and(clamped, ones(bits))
}

/// Cuts off the bits that do not fit. Negative values become 0, and finite ones stay finite.
fn encode_small_float(b: &mut Builder, bits: u32, value: Value) -> Value {
    let half = b.rounded(Op::FToHalf, crate::kernel::Rounding::Zero, &[value]);
    let is_negative = b.flt(value, 0f32);
    let unsigned = b.and(half, 0x7fff);
    let cut = b.ushr(unsigned, 15 - bits);
    b.select(is_negative, 0, cut)
}

fn power(b: &mut Builder, base: Value, exponent: f32) -> Value {
    let logarithm = b.log2(base);
    let scaled = b.fmul(logarithm, exponent);
    b.exp2(scaled)
}

fn from_srgb(b: &mut Builder, value: Value) -> Value {
    let shifted = b.fadd(value, 0.055f32);
    let base = b.fdiv(shifted, 1.055f32);
    let (curve, line) = (power(b, base, 2.4), b.fdiv(value, 12.92f32));
    let is_dark = b.fle(value, 0.04045f32);
    b.select(is_dark, line, curve)
}

fn to_srgb(b: &mut Builder, value: Value) -> Value {
    let root = power(b, value, 1.0 / 2.4);
    let scaled = b.fmul(root, 1.055f32);
    let (curve, line) = (b.fsub(scaled, 0.055f32), b.fmul(value, 12.92f32));
    let is_dark = b.fle(value, 0.003_130_8f32);
    b.select(is_dark, line, curve)
}
