//! Text that a kernel prints.

use super::{
    machine::{Faulty, Machine, Thread, World},
    memory::{Region, Target},
    printf::{self, Arguments},
    registers::{Slot, lanes},
};
use crate::kernel::{Fault, POINTER_BIAS, Width, limits::MAX_PRINTED_BYTES, wording::Purpose};
use alloc::{boxed::Box, format, string::String, vec::Vec};

/// The fuel that printing a byte takes.
const BYTE_COST: u64 = 8;

/// Pieces of text, each with its workgroup.
#[derive(Clone, Default)]
pub struct Printed {
    pieces: Vec<(u64, Vec<u8>)>,
    bytes: usize,
}

impl Printed {
    /// All the text, in the order of the workgroups.
    pub fn join<'a>(all: impl IntoIterator<Item = &'a Self>) -> String {
        let mut pieces: Vec<_> = all.into_iter().flat_map(|printed| &printed.pieces).collect();
        pieces.sort_by_key(|(group, _)| group);
        let mut bytes: Vec<u8> = pieces.into_iter().flat_map(|(_, text)| text).copied().collect();
        if bytes.len() > MAX_PRINTED_BYTES {
            bytes.truncate(MAX_PRINTED_BYTES);
            bytes.extend(format!("\n[the text past {} MiB is dropped]\n", MAX_PRINTED_BYTES >> 20).bytes());
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

struct Reader<'a> {
    machine: &'a mut Machine,
    world: World<'a>,
    thread: Thread,
    next: u64,
    used: u64,
}

impl Reader<'_> {
    fn read(&mut self, pointer: u64, width: Width) -> Faulty<u64> {
        let (region, offset) = (Region::new((pointer >> 32) as u32, false), pointer as u32 & !POINTER_BIAS);
        let target =
            Target { thread: self.thread, region, offset, width, align: width.bytes(), purpose: Purpose::Read };
        self.machine.work += BYTE_COST;
        self.machine.access(self.world, target, |_| None)
    }
}

impl Arguments for Reader<'_> {
    type Error = Box<Fault>;

    fn next(&mut self, wide: bool) -> Faulty<u64> {
        let width = if wide { Width::B64 } else { Width::B32 };
        let pointer = self.next.checked_next_multiple_of(width.bytes().into()).unwrap_or(0);
        (self.next, self.used) = (pointer.wrapping_add(width.bytes().into()), self.used + 1);
        self.read(pointer, width)
    }

    fn string(&mut self, pointer: u64, limit: usize) -> Faulty<Vec<u8>> {
        let bytes =
            (0..limit as u64).map(|index| self.read(pointer.wrapping_add(index), Width::B8).map(|byte| byte as u8));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }
}

impl Machine {
    #[inline(never)]
    pub fn print(&mut self, world: World, [format, arguments, dst]: &[Slot; 3]) -> Faulty {
        for active in self.registers.active().collect::<Vec<_>>() {
            for lane in lanes(active.mask) {
                let (file, thread) = (self.registers.file(active.warp), Thread { warp: active.warp, lane });
                let (format, next) = (format.get(file, lane), arguments.get(file, lane));
                let (room, mut text) = ((MAX_PRINTED_BYTES + 1).saturating_sub(self.printed.bytes), Vec::new());
                let mut reader = Reader { machine: self, world, thread, next, used: 0 };
                printf::write(&reader.string(format, room)?, &mut reader, &mut text, room)?;
                let (used, group) = (reader.used, self.group(world.program, active.warp));
                dst.set(self.registers.file_mut(active.warp), lane, used);
                self.printed.bytes += text.len();
                match self.printed.pieces.last_mut() {
                    Some((last, piece)) if *last == group => piece.append(&mut text),
                    _ if text.is_empty() => {}
                    _ => self.printed.pieces.push((group, text)),
                }
            }
        }
        Ok(())
    }
}
