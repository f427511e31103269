//! One strip or tile of lossless JPEG (ITU-T T.81, annex H).
//!
//! rawler decodes the samples. It knows no restart markers, which Samsung's phones write, so each interval between
//! them is given to it as a file of its own.

use img_parts::jpeg::markers::{DHT, DRI, EOI, RST0, RST7, SOF3, SOI, SOS};
use rawler::decompressors::ljpeg::LjpegDecompressor;
use rayon::prelude::*;

use crate::io::codec::jpeg_segment::{self, Segments};
use crate::io::error::{Cause, Result};

/// rawler refuses samples of fewer bits.
const LEAST_PRECISION: u8 = 10;

pub struct LosslessJpeg<'a> {
    /// The samples in a row. A DNG may choose any width and count of components that keep its samples in their order.
    row_len: usize,
    rows: usize,
    rows_per_interval: usize,
    /// The segments that the decoder needs, up to the coded samples.
    head: Vec<u8>,
    intervals: Vec<&'a [u8]>,
}

impl<'a> LosslessJpeg<'a> {
    /// `None` for another kind of JPEG. Some cinema cameras file lossy JPEG under the code for lossless.
    pub fn parse(stored: &'a [u8]) -> Result<Option<Self>> {
        let segments = Segments::parse(stored)?;
        let find = |wanted| segments.list.iter().find(|(marker, _)| *marker == wanted).map(|(_, payload)| *payload);
        let Some(frame) = find(SOF3) else { return Ok(None) };
        let (&[_, h1, h0, w1, w0, components @ 1..=4, ..], Some(scan @ [_, ..])) = (frame, find(SOS)) else {
            return Err(Cause::damaged("a lossless JPEG's header is not valid"));
        };
        let width = usize::from(u16::from_be_bytes([w1, w0]));
        let rows = usize::from(u16::from_be_bytes([h1, h0]));
        let pixels_per_interval = find(DRI).and_then(<[u8]>::first_chunk).map_or(0, |&pair| u16::from_be_bytes(pair));
        let (rows_per_interval, intervals) = match usize::from(pixels_per_interval) {
            0 => (rows, vec![segments.data]),
            pixels if pixels.is_multiple_of(width) => (pixels / width, split_at_restarts(segments.data)),
            _ => return Err(Cause::unsupported("lossless JPEG that restarts within a row")),
        };
        let head = head(&segments, frame, scan);
        Ok(Some(Self { row_len: width * usize::from(components), rows, rows_per_interval, head, intervals }))
    }

    pub fn sample_count(&self) -> usize {
        self.row_len * self.rows
    }

    /// Fills `out`, which is not empty, with as many of the first samples as it holds.
    pub fn decode(&self, out: &mut [u16]) -> Result<()> {
        if out.len().is_multiple_of(self.row_len) {
            return self.decode_rows(out);
        }
        let mut rows = vec![0; out.len().next_multiple_of(self.row_len)];
        self.decode_rows(&mut rows)?;
        out.copy_from_slice(&rows[..out.len()]);
        Ok(())
    }

    fn decode_rows(&self, out: &mut [u16]) -> Result<()> {
        let parts = out.par_chunks_mut(self.rows_per_interval * self.row_len);
        if self.intervals.len() < parts.len() {
            return Err(Cause::damaged("a lossless JPEG ends too soon"));
        }
        parts.zip(&self.intervals).try_for_each(|(part, &interval)| {
            let file = [&self.head[..], interval, &[0xFF, EOI][..]].concat();
            let decoder = LjpegDecompressor::new(&file).map_err(failure)?;
            let rows = part.len() / self.row_len;
            decoder.decode(part, 0, self.row_len, self.row_len, rows, false).map_err(failure)
        })
    }
}

fn head(segments: &Segments, frame: &[u8], scan: &[u8]) -> Vec<u8> {
    let mut frame = frame.to_vec();
    let mut scan = scan.to_vec();
    // All that rawler takes from the precision and the point transform is their difference, for its first guess.
    let missing_bits = LEAST_PRECISION.saturating_sub(frame[0]);
    frame[0] += missing_bits;
    if let Some(point_transform) = scan.last_mut() {
        *point_transform = point_transform.saturating_add(missing_bits);
    }
    let mut head = vec![0xFF, SOI];
    jpeg_segment::write(&mut head, SOF3, &[&frame]);
    for (_, table) in segments.list.iter().filter(|(marker, _)| *marker == DHT) {
        jpeg_segment::write(&mut head, DHT, &[table]);
    }
    jpeg_segment::write(&mut head, SOS, &[&scan]);
    head
}

fn split_at_restarts(data: &[u8]) -> Vec<&[u8]> {
    let mut intervals = Vec::new();
    let mut start = 0;
    for position in memchr::memchr_iter(0xFF, data) {
        if matches!(data.get(position + 1), Some(&(RST0..=RST7))) {
            intervals.push(&data[start..position]);
            start = position + 2;
        }
    }
    intervals.push(&data[start..]);
    intervals
}

fn failure(detail: String) -> Cause {
    if detail.to_lowercase().contains("support") {
        Cause::unsupported(format_args!("this kind of lossless JPEG ({detail})"))
    } else {
        Cause::damaged(detail)
    }
}
