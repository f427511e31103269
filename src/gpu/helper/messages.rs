//! What a helper is asked and what it replies, each as one line of JSON.
//!
//! Drivers print too, so a reply's line starts with a mark. A compiled program follows its line as plain bytes.

use std::io::{BufRead, Read};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::gpu::EmptyLaunch;

const MARK: &[u8] = b"darkslide-reply ";

#[derive(Serialize, Deserialize)]
pub enum Request {
    NamePlatforms,
    /// List and open the devices of every platform but those with these indices.
    TryDevices {
        skipped_platforms: Vec<usize>,
    },
    Build(BuildRequest),
}

#[derive(Serialize, Deserialize)]
pub struct BuildRequest {
    pub skipped_platforms: Vec<usize>,
    /// Its identity, since its index may differ in another process.
    pub device: String,
    pub text: String,
    pub options: String,
    pub kernels: Vec<String>,
    pub empty_launch: Option<EmptyLaunch>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The first, which nothing asks for.
    Ready {
        version: String,
    },
    Platforms(Vec<String>),
    Tried,
    /// With the binary, if the driver gives one. A failed launch may have spoilt the device for that process.
    Built {
        launch_failed: bool,
    },
    Refused {
        log: String,
    },
    /// The helper has lost the device, or cannot open it, as where only one process may.
    NoDevice,
}

#[derive(Serialize, Deserialize)]
struct Header {
    reply: Reply,
    length: u64,
    checksum: u64,
}

pub enum Heard {
    Reply(Reply, Vec<u8>),
    Other(String),
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("messages are plain data");
    line.push(b'\n');
    line
}

pub fn encode(reply: Reply, bytes: &[u8]) -> Vec<u8> {
    let header = Header { reply, length: bytes.len() as u64, checksum: xxh3_64(bytes) };
    [b"\n", MARK, &line(&header), bytes].concat()
}

/// The next reply or other line of a helper's output, or `None` at its end.
pub fn hear(output: &mut impl BufRead) -> Option<Heard> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        if output.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
    }
    let Some(Ok(Header { reply, length, checksum })) = line.strip_prefix(MARK).map(serde_json::from_slice) else {
        return Some(Heard::Other(String::from_utf8_lossy(line.trim_ascii()).into_owned()));
    };
    let mut bytes = Vec::new();
    output.take(length).read_to_end(&mut bytes).ok()?;
    // One of the driver's threads may have printed in the middle of them.
    if xxh3_64(&bytes) != checksum {
        bytes.clear();
    }
    Some(Heard::Reply(reply, bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_found_among_what_a_driver_prints_and_damaged_bytes_are_dropped() {
        let reply = encode(Reply::Built { launch_failed: false }, b"code\n\xff");
        let damaged = [&reply[..reply.len() - 1], b"!"].concat();
        let output = [b"no newline".as_slice(), &reply, &damaged].concat();
        let mut output = output.as_slice();
        assert!(matches!(hear(&mut output), Some(Heard::Other(line)) if line == "no newline"));
        assert!(matches!(hear(&mut output), Some(Heard::Reply(_, bytes)) if bytes == b"code\n\xff"));
        assert!(matches!(hear(&mut output), Some(Heard::Reply(_, bytes)) if bytes.is_empty()));
        assert!(hear(&mut output).is_none());
    }
}
