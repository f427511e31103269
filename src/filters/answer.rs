//! A bulky result of analysis that a step holds: a selection, patch offsets, or the outlines of a text.

use std::io::{Read, Write};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::{Kind, Param};
use crate::plan::Key;

/// Unpacked. It is far more than any that this program makes.
const MOST_BYTES: u64 = 64 << 20;
const HASH_DIGITS: usize = 32;

/// Beside an answer: a hash of the question, so that a changed step or another photo gets a new answer.
pub const FOUND_FOR: Param = Param::new(
    "found-for",
    "Found for",
    Kind::Text { default: "" },
    "What the answer was found for. Darkslide fills it in.",
)
.hidden();

/// A file names it by its hash, and holds its content once, however many steps and snapshots have it.
#[derive(Clone, Default)]
pub struct Answer {
    /// Empty where there is no answer.
    hash: Arc<str>,
    /// Compressed by zlib, in Base64. `None` if the file that named the answer did not hold it.
    packed: Option<Arc<str>>,
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.packed.is_some() == other.packed.is_some()
    }
}

impl std::fmt::Debug for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.hash)
    }
}

impl Answer {
    pub fn new(bytes: &[u8]) -> Self {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        let compressed = encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes any write");
        Self::from_packed(&BASE64_STANDARD.encode(compressed))
    }

    pub fn from_packed(packed: &str) -> Self {
        Self { hash: Key::of_bytes(packed.as_bytes()).hex().into(), packed: Some(packed.into()) }
    }

    /// Nothing, a hash, or the packed content itself.
    pub fn parse(text: &str) -> Option<Self> {
        if text.is_empty() || (text.len() == HASH_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())) {
            return Some(Self { hash: text.into(), packed: None });
        }
        Some(Self::from_packed(text)).filter(|answer| answer.bytes().is_ok())
    }

    pub fn hash(&self) -> &str {
        &self.hash
    }

    pub fn packed(&self) -> Option<&str> {
        self.packed.as_deref()
    }

    pub fn bytes(&self) -> Result<Vec<u8>, String> {
        let compressed = BASE64_STANDARD.decode(self.packed().unwrap_or_default()).map_err(|_| Self::damaged())?;
        let mut bytes = Vec::new();
        ZlibDecoder::new(&compressed[..]).take(MOST_BYTES).read_to_end(&mut bytes).map_err(|_| Self::damaged())?;
        Ok(bytes)
    }

    pub fn damaged() -> String {
        "its stored answer is damaged. Reset the step to have it found again".to_owned()
    }
}
