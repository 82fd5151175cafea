//! Texture opcodes: which operand holds what for each target. The filtering itself is the kernel's.

use super::{Kind, Lowerer, Lowering, Slot, Step, Vector, ZERO};
use crate::{
    kernel::{
        Builder, Type, Value,
        texture::{Lod, Lookup, Shape, Texel, View},
    },
    tgsi::{Family, File, Opcode, Operand, Target, Vocabulary, run::program::Register},
};
use alloc::{format, vec::Vec};

/// What a target's coordinates mean.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::tgsi::run) struct Addressing {
    pub shape: Shape,
    pub is_array: bool,
    pub is_shadow: bool,
    pub is_multisampled: bool,
}

impl Addressing {
    pub fn of(target: Target) -> Lowering<Self> {
        use Target::*;
        let (shape, is_array) = match target {
            Buffer | D1 | Shadow1d => (Shape::Line, false),
            Array1d | ShadowArray1d => (Shape::Line, true),
            D2 | Shadow2d | Multisample2d => (Shape::Plane, false),
            Array2d | ShadowArray2d | MultisampleArray2d => (Shape::Plane, true),
            Rect | ShadowRect => (Shape::Rectangle, false),
            D3 => (Shape::Volume, false),
            Cube | ShadowCube => (Shape::Cube, false),
            CubeArray | ShadowCubeArray => (Shape::Cube, true),
            Unknown => return Err("the target is `UNKNOWN`: say it here or in a `DCL SVIEW`".into()),
        };
        let is_multisampled = matches!(target, Multisample2d | MultisampleArray2d);
        Ok(Self { shape, is_array, is_shadow: target.name().starts_with("SHADOW"), is_multisampled })
    }

    /// The sides of a level, then the number of layers or cubes, and `last` in `w`.
    pub(super) fn size(self, b: &mut Builder, view: &View, level: Value, last: u32) -> Vector {
        let (axes, mut size) = (self.shape.axes(), [ZERO, ZERO, ZERO, last.into()]);
        size[..axes].copy_from_slice(&view.size(b, level)[..axes]);
        if self.is_array {
            let exists = b.ult(level, view.layout.levels);
            size[axes] = b.select(exists, view.layout.layers / if self.shape == Shape::Cube { 6 } else { 1 }, 0);
        }
        size
    }
}

/// What an instruction asks of a texture.
enum Request {
    Sample(Lookup),
    Gather(Lookup, Value),
    Lod(Lookup),
    Fetch(Texel),
    Size(Value),
    Samples,
}

impl Lowerer<'_> {
    pub(super) fn texture(&mut self, step: Step) -> Lowering {
        use Opcode::*;
        let is_separate = step.opcode.shape().family != Family::Texture;
        let resource = match step.opcode {
            Samp2hnd => return self.handle(step),
            // Nothing that we draw to has more than one sample, and the samples of a texture have no places.
            SamplePos if step.src[0].file != File::SamplerView => {
                return self.write(step, [0.5f32, 0.5, 0.0, 0.0].map(Value::from));
            }
            SamplePos => return Err("`SAMPLE_POS` of a texture cannot be run: only a device knows it".into()),
            SampleInfo if step.src[0].file != File::SamplerView => {
                return self.write(step, [1.into(), ZERO, ZERO, ZERO]);
            }
            SampleInfo => &step.src[0],
            _ if is_separate => &step.src[1],
            _ => &step.src[step.src.len() - 1],
        };
        let declared = || self.program.target(Register::checked(File::SamplerView, resource.index.offset).ok()?);
        let given = step.instruction.target.filter(|&target| target != Target::Unknown);
        let target = given.or_else(declared).unwrap_or(Target::Unknown);
        let addressing = Addressing::of(target)?;
        let request = self.request(step, addressing)?;
        let own_sampler = match step.src.get(2).filter(|_| is_separate && step.opcode != SampleIMs) {
            Some(sampler) if sampler.index.indirect.is_some() => {
                return Err(format!("`{}` cannot be run with an indirect sampler", step.opcode.name()));
            }
            Some(sampler) => Some(Register::checked(File::Sampler, sampler.index.offset)?.index),
            None => None,
        };
        let result = self.for_unit(resource, (target, own_sampler), Slot::Texture, |this, unit, view| {
            let sampler = this.job.samplers.get(&own_sampler.unwrap_or(unit)).copied().unwrap_or_default();
            let has_choice = view.layout.levels > 1 || sampler.min != sampler.mag || matches!(request, Request::Lod(_));
            this.usage.takes_derivatives |= has_choice && this.needs_quad(step.opcode);
            let b = &mut this.b;
            Ok(match &request {
                Request::Sample(lookup) => view.sample(b, &sampler, lookup),
                Request::Gather(lookup, component) => view.gather(b, &sampler, lookup, *component),
                Request::Lod(lookup) => {
                    let [level, lod] = view.query_lod(b, &sampler, lookup);
                    [level, lod, ZERO, ZERO]
                }
                Request::Fetch(texel) => view.fetch(b, texel),
                Request::Size(level) => addressing.size(b, view, *level, view.layout.levels),
                Request::Samples => [view.layout.samples.into(), ZERO, ZERO, ZERO],
            })
        })?;
        // A view's swizzle rearranges the result.
        let is_swizzled = is_separate && step.opcode != Sviewinfo;
        self.write_each(
            step,
            |_, place| Ok(result[if is_swizzled { resource.swizzle.component(place) } else { place }]),
        )
    }

    fn request(&mut self, step: Step, addressing: Addressing) -> Lowering<Request> {
        use Opcode::*;
        Ok(match step.opcode {
            Txq | Sviewinfo => Request::Size(self.read(&step.src[0], 0, Kind::Integer)?),
            TxqLz => Request::Size(ZERO),
            Txqs | SampleInfo => Request::Samples,
            Txf | TxfLz | SampleI | SampleIMs => Request::Fetch(self.fetched_texel(step, addressing)?),
            _ if addressing.is_multisampled => {
                return Err(format!("`{}` cannot filter a multisampled texture", step.opcode.name()));
            }
            Tg4 | Gather4 if addressing.shape.axes() != 2 => {
                return Err(format!("`{}` needs a 2D, rectangle or cube texture", step.opcode.name()));
            }
            Tg4 if !addressing.is_shadow => {
                Request::Gather(self.lookup(step, addressing)?, self.read(&step.src[1], 0, Kind::Integer)?)
            }
            Tg4 | Gather4 => Request::Gather(self.lookup(step, addressing)?, ZERO),
            Lodq | Lod => {
                Request::Lod(self.lookup(step, Addressing { is_array: false, is_shadow: false, ..addressing })?)
            }
            _ => Request::Sample(self.lookup(step, addressing)?),
        })
    }

    fn lookup(&mut self, step: Step, addressing: Addressing) -> Lowering<Lookup> {
        use Opcode::*;
        let count = addressing.shape.coordinates();
        let used = count + usize::from(addressing.is_array);
        let mut place = self.read_first(&step.src[0], used, Kind::Float)?;
        let reference = match (step.opcode, used.max(2)) {
            (SampleC | SampleCLz, _) => Some((3, 0)),
            (opcode, _) if !addressing.is_shadow || opcode.shape().family != Family::Texture => None,
            (Tex2 | Tg4, 4) => Some((1, 0)),
            (Txb2 | Txl2, 4) => Some((1, 1)),
            (opcode, 4) => return Err(format!("`{}` has no room for a cube array's reference", opcode.name())),
            (_, next) => Some((0, next)),
        };
        let mut reference = reference.map(|(source, at)| self.read(&step.src[source], at, Kind::Float)).transpose()?;
        if step.opcode == Txp {
            let divisor = self.read(&step.src[0], 3, Kind::Float)?;
            place[..count].iter_mut().chain(&mut reference).for_each(|value| *value = self.b.fdiv(*value, divisor));
        }
        let (layer, place) = (addressing.is_array.then_some(place[count]), [place[0], place[1], place[2]]);
        Ok(Lookup { place, layer, reference, offsets: self.offsets(step, addressing)?, lod: self.lod(step, count)? })
    }

    fn lod(&mut self, step: Step, coordinates: usize) -> Lowering<Lod> {
        use Opcode::{SampleB, SampleD, SampleL, Txb, Txb2, Txd, Txl, Txl2};
        let amount = match step.opcode {
            Txd | SampleD => {
                let first = if step.opcode == Txd { 1 } else { 3 };
                let [x, y, z, _] = self.read_first(&step.src[first], coordinates, Kind::Float)?;
                let [u, v, w, _] = self.read_first(&step.src[first + 1], coordinates, Kind::Float)?;
                return Ok(Lod::Gradients([[x, y, z], [u, v, w]]));
            }
            Txb | Txl => self.read(&step.src[0], 3, Kind::Float)?,
            Txb2 | Txl2 => self.read(&step.src[1], 0, Kind::Float)?,
            SampleB | SampleL => self.read(&step.src[3], 0, Kind::Float)?,
            _ => ZERO,
        };
        Ok(if self.needs_quad(step.opcode) { Lod::Implicit(amount) } else { Lod::Level(amount) })
    }

    fn offsets(&mut self, step: Step, addressing: Addressing) -> Lowering<Vec<[Value; 3]>> {
        let offsets = self.program.shader().offsets(step.instruction);
        if offsets.len() > 1 && (offsets.len(), step.opcode) != (4, Opcode::Tg4) {
            return Err("an instruction takes one texel offset, or `TG4` four".into());
        }
        let read = |offset| self.read_first(offset, addressing.shape.axes(), Kind::Integer);
        offsets.iter().map(read).map(|offset| offset.map(|[x, y, z, _]| [x, y, z])).collect()
    }

    /// The place and layer in an integer operand.
    pub(super) fn texel(&mut self, operand: &Operand, addressing: Addressing) -> Lowering<Texel> {
        let axes = addressing.shape.axes();
        let [x, y, z, _] = self.read_first(operand, axes, Kind::Integer)?;
        let has_layers = addressing.is_array || addressing.shape == Shape::Cube;
        let layer = if has_layers { self.read(operand, axes, Kind::Integer)? } else { ZERO };
        Ok(Texel { place: [x, y, z], layer, level: ZERO, sample: ZERO })
    }

    fn fetched_texel(&mut self, step: Step, addressing: Addressing) -> Lowering<Texel> {
        let mut texel = self.texel(&step.src[0], addressing)?;
        for offset in self.offsets(step, addressing)? {
            texel.place = [0, 1, 2].map(|axis| self.b.add(texel.place[axis], offset[axis]));
        }
        let view = step.src[1].index.offset;
        let declared = || self.program.target(Register::checked(File::SamplerView, view).ok()?);
        let target = if step.opcode == Opcode::Txf { step.instruction.target } else { declared() };
        match step.opcode {
            Opcode::SampleIMs => texel.sample = self.read(&step.src[2], 0, Kind::Integer)?,
            Opcode::TxfLz => {}
            _ if addressing.is_multisampled => texel.sample = self.read(&step.src[0], 3, Kind::Integer)?,
            // These have no levels, and compilers leave `w` as it happens to be.
            _ if matches!(target, Some(Target::Buffer | Target::Rect)) => {}
            _ => texel.level = self.read(&step.src[0], 3, Kind::Integer)?,
        }
        Ok(texel)
    }

    /// A bindless handle is the unit plus one.
    pub(super) fn handle(&mut self, step: Step) -> Lowering {
        let unit = self.index(step.src[0].index)?;
        let handle = self.b.add(unit, 1);
        self.write(step, [handle, ZERO, handle, ZERO])
    }

    /// Does `access` on the texture or image that an operand picks. One that the job lacks gives zeros.
    pub(super) fn for_unit(
        &mut self,
        resource: &Operand,
        (target, sampler): (Target, Option<u32>),
        slot: fn(u32) -> Slot,
        mut access: impl FnMut(&mut Self, u32, &View) -> Lowering<Vector>,
    ) -> Lowering<Vector> {
        let files: &[File] =
            if slot(0) == Slot::Image(0) { &[File::Image] } else { &[File::SamplerView, File::Sampler] };
        let mut on_unit = |this: &mut Self, unit| {
            this.usage.targets.entry(slot(unit)).or_insert((target, sampler.unwrap_or(unit)));
            this.view(slot(unit), target)?.map_or(Ok([ZERO; 4]), |view| access(this, unit, &view))
        };
        let wanted = if !files.contains(&resource.file) {
            let handle = self.read(resource, 0, Kind::Integer)?;
            self.b.sub(handle, 1)
        } else if resource.index.indirect.is_some() {
            self.index(resource.index)?
        } else {
            return on_unit(self, Register::checked(resource.file, resource.index.offset)?.index);
        };
        let result = [(); 4].map(|()| self.b.reg(Type::B32));
        result.into_iter().for_each(|component| self.b.set(component, 0));
        let mut units: Vec<_> = files.iter().flat_map(|&file| self.program.units(file)).collect();
        units.sort_unstable();
        units.dedup();
        let shape = |target| Addressing::of(target).map(|addressing| addressing.shape).ok();
        for unit in units {
            if self.program.target(Register::new(files[0], unit)).is_none_or(|own| shape(own) == shape(target)) {
                let is_wanted = self.b.eq(wanted, unit);
                let after = self.b.begin_if(is_wanted);
                let values = on_unit(self, unit)?;
                result.into_iter().zip(values).for_each(|(component, value)| self.b.set(component, value));
                self.b.fall_into(after);
            }
        }
        Ok(result.map(Value::from))
    }

    fn view(&mut self, slot: Slot, target: Target) -> Lowering<Option<View>> {
        let Some(texture) = self.job.texture(slot) else { return Ok(None) };
        let (layout, shape) = (*texture.layout(), Addressing::of(target)?.shape);
        let problem = if layout.size[shape.axes()..].iter().any(|&side| side > 1) {
            "more axes than that"
        } else if shape == Shape::Cube && (layout.size[0] != layout.size[1] || !layout.layers.is_multiple_of(6)) {
            "not six square layers for each cube"
        } else {
            return Ok(Some(View { buffer: self.slot(slot), layout, shape }));
        };
        Err(format!("the target is `{}`, but the job's {} has {problem}", target.name(), slot.name()))
    }
}
