//! Loads, stores and atomics on buffers, shared memory, counters and images, and barriers.

use super::{Kind, Lowerer, Lowering, Slot, Step, Vector, ZERO, texture::Addressing};
use crate::{
    kernel::{Address, AtomicOp, Inst, Op, Space, Type, Value, Width, texture::Texel},
    tgsi::{File, Index, MemoryType, Opcode, Operand, Resource, Stage, Target, Vocabulary, run::program::Register},
};
use alloc::format;

impl Lowerer<'_> {
    pub(super) fn memory(&mut self, step: Step) -> Lowering {
        use Opcode::*;
        match step.opcode {
            Barrier if self.program.stage() != Stage::Compute => return Err("`BARRIER` is for compute shaders".into()),
            Barrier => self.b.push(Inst::Barrier),
            Membar | Mfence | Lfence | Sfence => self.b.push(Inst::Fence),
            Img2hnd => self.handle(step)?,
            _ => {
                let (resource, others) =
                    if step.opcode == Store { (&step.dst[0], step.src) } else { (&step.src[0], &step.src[1..]) };
                let is_bytes = matches!(
                    resource.file,
                    File::Buffer | File::Memory | File::Constant | File::ConstantBuffer | File::HardwareAtomic
                );
                let is_handle = step.instruction.memory.is_some_and(|memory| memory.target != Target::Buffer);
                let result = match is_bytes && !(resource.file == File::Constant && is_handle) {
                    true => self.access_bytes(step, resource, others)?,
                    false => self.access_image(step, resource, others)?,
                };
                if step.opcode != Store {
                    self.write(step, result)?;
                }
            }
        }
        Ok(())
    }

    /// `others` are the address and then the data.
    fn access_bytes(&mut self, step: Step, resource: &Operand, others: &[Operand]) -> Lowering<Vector> {
        if step.opcode == Opcode::Resq {
            return Ok([self.buffer_size(resource)?, ZERO, ZERO, ZERO]);
        }
        if step.opcode != Opcode::Load && matches!(resource.file, File::Constant | File::ConstantBuffer) {
            return Err(format!("`{}` cannot change constants", step.opcode.name()));
        }
        let offset = self.read(&others[0], 0, Kind::Integer)?;
        let address = self.byte_address(resource, offset, step.opcode == Opcode::Load)?;
        let mask = step.dst[0].mask;
        let mut words = [ZERO; 4];
        match step.opcode {
            Opcode::Load => {
                mask.components()
                    .for_each(|place| words[place] = self.b.load(Width::B32, address.plus(4 * place as u32)));
            }
            Opcode::Store => {
                for place in mask.components() {
                    words[place] = self.read(&others[1], place, Kind::Float)?;
                }
                self.unless_helper(|this| {
                    mask.components()
                        .for_each(|place| this.b.store(Width::B32, address.plus(4 * place as u32), words[place]));
                });
            }
            _ => {
                let operands = self.atomic_operands(step)?;
                words = [self.atomic(step.opcode, address, operands); 4];
            }
        }
        Ok(words)
    }

    fn byte_address(&mut self, resource: &Operand, offset: Value, is_load: bool) -> Lowering<Address> {
        let index = resource.index;
        Ok(match resource.file {
            File::Memory => Address::new(self.shared_memory(index)?, offset),
            File::Buffer => Address::buffer(self.unit_buffer(File::Buffer, index, is_load)?, offset),
            File::HardwareAtomic => {
                let unit = resource.dimension.unwrap_or(Index { offset: 0, indirect: None });
                let (buffer, counter) = (self.unit_buffer(resource.file, unit, is_load)?, self.index(index)?);
                let start = self.b.shl(counter, 2);
                Address::buffer(buffer, self.b.add(start, offset))
            }
            _ => Address::buffer(self.unit_buffer(File::Constant, index, is_load)?, offset),
        })
    }

    fn shared_memory(&mut self, index: Index) -> Lowering<Space> {
        let register = Register::checked(File::Memory, index.offset)?;
        match self.program.declaration(register).map(|(declaration, _)| declaration.resource) {
            Some(Resource::Memory(kind)) if kind != MemoryType::Shared => {
                return Err(format!("`{register}` is `{}` memory, but only `SHARED` can be run", kind.name()));
            }
            _ if self.program.stage() != Stage::Compute => return Err("only compute shaders share memory".into()),
            _ => {}
        }
        if self.b.allocate_shared(0, 1) == 0 {
            self.b.allocate_shared(self.job.shared_bytes, 4);
        }
        Ok(Space::Shared)
    }

    fn buffer_size(&mut self, resource: &Operand) -> Lowering<Value> {
        if resource.file != File::Buffer {
            return Err(format!("`RESQ` takes a `BUFFER` or an `IMAGE`, not `{}`", resource.file.name()));
        }
        let (sizes, unit) = (self.slot(Slot::BufferSizes), self.index(resource.index)?);
        let entry = Address::buffer(sizes, self.b.shl(unit, 2));
        Ok(self.b.load(Width::B32, entry))
    }

    fn access_image(&mut self, step: Step, resource: &Operand, others: &[Operand]) -> Lowering<Vector> {
        let first = Register::checked(File::Image, resource.index.offset).ok().filter(|_| resource.file == File::Image);
        let given = step.instruction.memory.map(|memory| memory.target).filter(|&target| target != Target::Buffer);
        let target = given.or_else(|| self.program.target(first?)).unwrap_or(Target::Buffer);
        let addressing = Addressing::of(target)?;
        self.usage.loads.extend(first.filter(|_| step.opcode == Opcode::Load).map(|image| Slot::Image(image.index)));
        let texel = others.first().map(|place| self.image_texel(place, addressing)).transpose()?;
        let data = match step.opcode {
            Opcode::Resq | Opcode::Load => [ZERO; 4],
            Opcode::Store => self.read_first(&others[1], 4, Kind::Float)?,
            _ => self.atomic_operands(step)?,
        };
        self.for_unit(resource, (target, None), Slot::Image, |this, unit, view| {
            let Some(texel) = &texel else { return Ok(addressing.size(&mut this.b, view, ZERO, view.layout.samples)) };
            Ok(match step.opcode {
                Opcode::Load => view.fetch(&mut this.b, texel),
                Opcode::Store => {
                    this.unless_helper(|this| view.store(&mut this.b, texel, data));
                    [ZERO; 4]
                }
                _ if !view.layout.format.is_one_word() => {
                    return Err(format!("an atomic needs one 32-bit channel, which `IMAGE[{unit}]` does not have"));
                }
                atomic => {
                    let address = view.address(&mut this.b, texel);
                    [this.atomic(atomic, address, data); 4]
                }
            })
        })
    }

    fn image_texel(&mut self, place: &Operand, addressing: Addressing) -> Lowering<Texel> {
        let mut texel = self.texel(place, addressing)?;
        if addressing.is_multisampled {
            texel.sample = self.read(place, 3, Kind::Integer)?;
        }
        Ok(texel)
    }

    fn atomic_operands(&mut self, step: Step) -> Lowering<Vector> {
        let kind = if step.opcode == Opcode::Atomfadd { Kind::Float } else { Kind::Integer };
        let second = step.src.get(3).map(|source| self.read(source, 0, kind)).transpose()?;
        Ok([self.read(&step.src[2], 0, kind)?, second.unwrap_or(ZERO), ZERO, ZERO])
    }

    fn atomic(&mut self, opcode: Opcode, address: Address, [first, second, ..]: Vector) -> Value {
        use {AtomicOp::*, Opcode::*};
        let op = match opcode {
            Atomuadd => Apply(Op::Add),
            Atomfadd => Apply(Op::FAdd),
            Atomand => Apply(Op::And),
            Atomor => Apply(Op::Or),
            Atomxor => Apply(Op::Xor),
            Atomumin => Apply(Op::UMin),
            Atomumax => Apply(Op::UMax),
            Atomimin => Apply(Op::SMin),
            Atomimax => Apply(Op::SMax),
            AtomincWrap => IncrementWrap,
            AtomdecWrap => DecrementWrap,
            Atomcas => CompareExchange,
            _ => Exchange,
        };
        let result = self.b.reg(Type::B32);
        self.b.set(result, 0);
        self.unless_helper(|this| {
            let old = match op {
                CompareExchange => this.b.compare_exchange(address, first, second),
                _ => this.b.atomic(op, address, first),
            };
            this.b.set(result, old);
        });
        result.into()
    }
}
