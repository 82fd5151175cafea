//! The buffers of a launch, which all threads use at once.

use super::memory::Field;
use crate::kernel::{Buffer, Width, math::join};
use alloc::{string::String, sync::Arc, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::*};
use spin::{Mutex, Once};

/// One buffer. It is read where the launch had it until the first write, which copies it to atomic words.
pub struct Words {
    pub name: String,
    pub bytes: u32,
    /// Filled up to whole words. The debugger's checkpoints share it.
    initial: Arc<Vec<u8>>,
    written: Once<Vec<AtomicU32>>,
}

/// A buffer's words, to read.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Initial(&'a [[u8; 4]]),
    Written(&'a [AtomicU32]),
}

impl Words {
    fn new(Buffer { name, bytes: mut initial }: Buffer) -> Self {
        let bytes = initial.len();
        initial.reserve_exact(bytes.next_multiple_of(4) - bytes);
        initial.resize(bytes.next_multiple_of(4), 0);
        Self { name, bytes: bytes as u32, initial: initial.into(), written: Once::new() }
    }

    pub fn into_buffer(self) -> Buffer {
        let mut bytes = Arc::unwrap_or_clone(self.initial);
        let written = self.written.try_into_inner().unwrap_or_default();
        bytes.as_chunks_mut().0.iter_mut().zip(written).for_each(|(out, word)| *out = word.into_inner().to_le_bytes());
        bytes.truncate(self.bytes as usize);
        Buffer::new(self.name, bytes)
    }

    #[inline(always)]
    pub fn contents(&self) -> Contents<'_> {
        self.written.get().map_or(Contents::Initial(self.initial.as_chunks().0), |words| Contents::Written(words))
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u32 {
        match self.contents() {
            Contents::Initial(words) => u32::from_le_bytes(words[index]),
            Contents::Written(words) => words[index].load(Relaxed),
        }
    }

    #[inline(always)]
    pub fn writable(&self) -> &[AtomicU32] {
        self.written
            .call_once(|| self.initial.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word).into()).collect())
    }
}

impl Clone for Words {
    fn clone(&self) -> Self {
        let copy =
            |words: &Vec<AtomicU32>| Once::initialized(words.iter().map(|word| word.load(Relaxed).into()).collect());
        let written = self.written.get().map_or_else(Once::new, copy);
        Self { name: self.name.clone(), bytes: self.bytes, initial: self.initial.clone(), written }
    }
}

pub struct Buffers {
    pub list: Vec<Words>,
    /// Held while both words of a `B64` are used as one.
    pair_lock: Mutex<()>,
}

impl Clone for Buffers {
    fn clone(&self) -> Self {
        Self { list: self.list.clone(), pair_lock: Mutex::new(()) }
    }
}

impl Buffers {
    pub fn new(buffers: Vec<Buffer>) -> Self {
        Self { list: buffers.into_iter().map(Words::new).collect(), pair_lock: Mutex::new(()) }
    }

    #[inline(always)]
    pub fn read(&self, buffer: u32, offset: u32, width: Width) -> u64 {
        let (words, index) = (&self.list[buffer as usize], offset as usize / 4);
        if width != Width::B64 {
            return Field::new(offset, width).get(words.word(index));
        }
        let _both = self.pair_lock.lock();
        join(words.word(index), words.word(index + 1))
    }

    /// Gives the old value, and stores what `change` makes of it, if anything.
    #[inline(always)]
    pub fn update(&self, buffer: u32, offset: u32, width: Width, change: impl Fn(u64) -> Option<u64>) -> u64 {
        let words = &self.list[buffer as usize].writable()[offset as usize / 4..];
        if width != Width::B64 {
            let field = Field::new(offset, width);
            let old = words[0].fetch_update(SeqCst, SeqCst, |word| Some(field.put(word, change(field.get(word))?)));
            return field.get(old.unwrap_or_else(|unchanged| unchanged));
        }
        let _both = self.pair_lock.lock();
        let old = join(words[0].load(Relaxed), words[1].load(Relaxed));
        if let Some(new) = change(old) {
            words[0].store(new as u32, Relaxed);
            words[1].store((new >> 32) as u32, Relaxed);
        }
        old
    }
}
