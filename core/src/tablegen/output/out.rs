//! The buffer that printing fills. A short program can make a value of gigabytes, so none is held whole.

use alloc::{string::String, vec::Vec};
use core::ops::{Deref, DerefMut};

/// Takes the output piece by piece.
pub type Sink<'a, E> = dyn FnMut(&[u8]) -> Result<(), E> + 'a;

/// Bytes are handed on between records once there are this many, and within a record at twice as many.
const PIECE_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Out<'a> {
    bytes: Vec<u8>,
    /// With this many bytes it is full.
    room: usize,
    /// Without one, printing stops when it is full.
    sink: Option<&'a mut Sink<'a, ()>>,
    /// How many bytes were handed on.
    handed: usize,
    /// Where the JSON string that is being written has yet to be escaped.
    unescaped: Option<usize>,
}

impl Out<'_> {
    /// Hands all that `put` prints to a sink, until that fails.
    pub fn stream<E>(sink: &mut Sink<E>, put: impl FnOnce(&mut Out)) -> Result<(), E> {
        let mut result = Ok(());
        let mut take = |piece: &[u8]| sink(piece).map_err(|error| result = Err(error));
        let mut out = Out { room: 2 * PIECE_BYTES, sink: Some(&mut take), ..Out::default() };
        put(&mut out);
        out.hand_on();
        result
    }

    /// What `put` prints. If that is over `limit` bytes, so is this, but only that many are right.
    pub fn gather(limit: usize, put: impl FnOnce(&mut Out)) -> Vec<u8> {
        let mut out = Out { room: limit + 1, ..Out::default() };
        put(&mut out);
        out.bytes
    }

    /// How many bytes have been printed.
    pub fn position(&self) -> usize {
        self.handed + self.bytes.len()
    }

    /// What was printed from a position on, unless some of it has been handed on.
    pub fn since(&self, position: usize) -> Option<&[u8]> {
        self.bytes.get(position.checked_sub(self.handed)?..)
    }

    /// Makes room within a record, and says whether more is wanted.
    #[inline]
    pub fn goes_on(&mut self) -> bool {
        self.bytes.len() < self.room || self.hand_on()
    }

    /// The same between records.
    pub fn takes_record(&mut self) -> bool {
        self.bytes.len() < self.room / 2 || self.hand_on()
    }

    #[cold]
    fn hand_on(&mut self) -> bool {
        let Some(sink) = &mut self.sink else { return false };
        if let Some(start) = &mut self.unescaped {
            escape(&mut self.bytes, core::mem::take(start));
        }
        if sink(&self.bytes).is_err() {
            (self.sink, self.room) = (None, 0);
        }
        self.handed += self.bytes.len();
        self.bytes.clear();
        self.sink.is_some()
    }

    pub fn put_joined<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &[u8],
        mut put: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.extend_from_slice(separator);
            }
            if !self.goes_on() {
                return;
            }
            put(self, item);
        }
    }

    /// Writes a JSON string whose content `put` prints.
    #[inline]
    pub fn put_string(&mut self, put: impl FnOnce(&mut Self)) {
        self.push(b'"');
        self.unescaped = Some(self.len());
        put(self);
        let start = self.unescaped.take().unwrap_or_default();
        // Without an early exit, this scan runs on vector instructions.
        let is_special = |byte: u8| !(0x20..0x80).contains(&byte) | (byte == b'"') | (byte == b'\\');
        if self[start..].iter().fold(false, |any, &byte| any | is_special(byte)) {
            escape(self, start);
        }
        self.push(b'"');
    }
}

impl Deref for Out<'_> {
    type Target = Vec<u8>;

    #[inline]
    fn deref(&self) -> &Vec<u8> {
        &self.bytes
    }
}

impl DerefMut for Out<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }
}

pub fn put_int(out: &mut Vec<u8>, number: i64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// LLVM's escapes. `serde_json` would write `\b` and `\f`.
fn escape(out: &mut Vec<u8>, start: usize) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let raw = out.split_off(start);
    for byte in String::from_utf8_lossy(&raw).bytes() {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'\t' => out.extend_from_slice(b"\\t"),
            ..0x20 => out.extend_from_slice(&[b'\\', b'u', b'0', b'0', b'0' + byte / 16, HEX[usize::from(byte % 16)]]),
            _ => out.push(byte),
        }
    }
}
