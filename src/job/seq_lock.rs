//! A serialised value in shared memory, with one writer at a time and readers that never wait.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use serde::Serialize;
use serde::de::DeserializeOwned;

#[repr(C)]
pub(super) struct SeqLock<const WORDS: usize> {
    /// Odd during a write.
    sequence: AtomicU64,
    words: [AtomicU64; WORDS],
}

impl<const WORDS: usize> SeqLock<WORDS> {
    /// Returns false, and changes nothing, if the value does not fit.
    pub fn write(&self, value: &impl Serialize) -> bool {
        let mut buffer = [[0; 8]; WORDS];
        let Ok(used) = postcard::to_slice(value, buffer.as_flattened_mut()) else {
            return false;
        };
        let used_words = used.len().div_ceil(8);
        let writing = self.sequence.fetch_or(1, SeqCst) | 1;
        for (word, bytes) in self.words.iter().zip(&buffer[..used_words]) {
            word.store(u64::from_le_bytes(*bytes), SeqCst);
        }
        self.sequence.store(writing.wrapping_add(1), SeqCst);
        true
    }

    /// `None` if the value is damaged, or its writer stopped in mid-write.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        const ATTEMPTS: usize = 20;
        let bytes = (0..ATTEMPTS).find_map(|_| self.snapshot())?;
        postcard::from_bytes(bytes.as_flattened()).ok()
    }

    fn snapshot(&self) -> Option<[[u8; 8]; WORDS]> {
        let sequence = self.sequence.load(SeqCst);
        let words = self.words.each_ref();
        let bytes = words.map(|word| word.load(SeqCst).to_le_bytes());
        if sequence & 1 == 0 && self.sequence.load(SeqCst) == sequence {
            return Some(bytes);
        }
        std::thread::yield_now();
        None
    }
}

/// The first `characters` of `text`, with an ellipsis if there were more.
pub(super) fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
