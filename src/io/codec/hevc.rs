//! One HEVC picture, and the colour description that the decoder passes over.
//!
//! iPhones state their range and matrix only in the sequence parameter set, so it is read here (ITU-T H.265, 7.3.2.2).

use heic_rs::hevc::{self, Frame};
use heic_rs::props::hvcc::HevcConfig;

use super::ycbcr::Signal;
use crate::io::error::{Cause, Result};

const SEQUENCE_PARAMETER_SET: u8 = 33;

pub fn decode(config: &HevcConfig, data: &[u8], max_pixels: u64) -> Result<(Frame, Signal)> {
    let sets = config.parameter_sets();
    let mut signal = Signal::default();
    for set in sets.iter().filter(|set| set.first().is_some_and(|header| header >> 1 & 63 == SEQUENCE_PARAMETER_SET)) {
        let (pixels, stated) = read_sequence(set).ok_or(Cause::damaged("its HEVC parameters are cut short"))?;
        if pixels > max_pixels {
            return Err(Cause::damaged("its picture is larger than its header says"));
        }
        signal = stated;
    }
    let frame = hevc::decode_still(&sets, &config.split_nals(data)?)?;
    frame.validate()?;
    Ok((frame, signal))
}

/// The coded pixels and the colour description.
fn read_sequence(unit: &[u8]) -> Option<(u64, Signal)> {
    let bits = &mut Bits::new(unit.get(2..)?);
    bits.skip(4)?;
    let sub_layers = bits.read(3)?;
    bits.skip(1 + 96)?; // nesting; general profile, tier and level
    let present: Vec<u32> = (0..sub_layers).map(|_| bits.read(2)).collect::<Option<_>>()?;
    bits.skip(if sub_layers > 0 { 2 * (8 - sub_layers) } else { 0 })?;
    bits.skip(present.iter().map(|flags| (flags >> 1) * 88 + (flags & 1) * 8).sum())?;

    bits.skip_codes(1)?; // id
    if bits.code()? == 3 {
        bits.skip(1)?; // separate colour planes
    }
    let pixels = u64::from(bits.code()?) * u64::from(bits.code()?);
    if bits.flag()? {
        bits.skip_codes(4)?; // conformance window
    }
    bits.skip_codes(2)?; // bit depths
    let order_bits = bits.code()?.checked_add(4)?;
    let orderings = if bits.flag()? { sub_layers + 1 } else { 1 };
    bits.skip_codes(3 * orderings + 6)?; // buffering; block sizes
    if bits.flag()? && bits.flag()? {
        skip_scaling_lists(bits)?;
    }
    bits.skip(2)?; // asymmetric partitions, sample adaptive offset
    if bits.flag()? {
        bits.skip(8)?; // PCM
        bits.skip_codes(2)?;
        bits.skip(1)?;
    }
    skip_reference_sets(bits)?;
    if bits.flag()? {
        (0..bits.code()?).try_for_each(|_| bits.skip(order_bits.checked_add(1)?))?; // long-term references
    }
    bits.skip(2)?; // temporal prediction, strong smoothing
    Some((pixels, if bits.flag()? { read_usability(bits)? } else { Signal::default() }))
}

fn read_usability(bits: &mut Bits) -> Option<Signal> {
    if bits.flag()? && bits.read(8)? == 255 {
        bits.skip(32)?; // aspect ratio
    }
    if bits.flag()? {
        bits.skip(1)?; // overscan
    }
    let mut signal = Signal::default();
    if bits.flag()? {
        bits.skip(3)?; // video format
        signal.full_range = bits.flag()?;
        if bits.flag()? {
            let mut code = || Some(bits.read(8)? as u16);
            (signal.primaries, signal.transfer, signal.matrix) = (code()?, code()?, code()?);
        }
    }
    Some(signal)
}

fn skip_scaling_lists(bits: &mut Bits) -> Option<()> {
    for (lists, codes) in [(6, 16), (6, 64), (6, 65), (2, 65)] {
        for _ in 0..lists {
            let codes = if bits.flag()? { codes } else { 1 };
            bits.skip_codes(codes)?;
        }
    }
    Some(())
}

fn skip_reference_sets(bits: &mut Bits) -> Option<()> {
    let mut pictures = 0;
    for set in 0..bits.code()? {
        if set > 0 && bits.flag()? {
            bits.skip(1)?;
            bits.skip_codes(1)?;
            pictures = (0..=pictures).map(|_| Some(u32::from(bits.flag()? || bits.flag()?))).sum::<Option<u32>>()?;
        } else {
            pictures = bits.code()?.checked_add(bits.code()?)?;
            (0..pictures).try_for_each(|_| bits.skip_codes(1).and_then(|()| bits.skip(1)))?;
        }
    }
    Some(())
}

struct Bits {
    bytes: Vec<u8>,
    position: usize,
}

impl Bits {
    /// Drops the 3 that an encoder puts after two zeros.
    fn new(escaped: &[u8]) -> Self {
        let kept = escaped.iter().enumerate().filter(|&(i, _)| !escaped[..=i].ends_with(&[0, 0, 3]));
        Self { bytes: kept.map(|(_, &byte)| byte).collect(), position: 0 }
    }

    fn flag(&mut self) -> Option<bool> {
        let bit = self.bytes.get(self.position / 8)? >> (7 - self.position % 8) & 1;
        self.position += 1;
        Some(bit == 1)
    }

    fn read(&mut self, count: u32) -> Option<u32> {
        (0..count).try_fold(0, |value, _| Some(value << 1 | u32::from(self.flag()?)))
    }

    fn skip(&mut self, count: u32) -> Option<()> {
        self.read(count).map(drop)
    }

    /// An exponential Golomb code.
    fn code(&mut self) -> Option<u32> {
        let zeros = (0..32).find(|_| self.flag() != Some(false))?;
        self.bytes.get(self.position / 8)?;
        Some((1 << zeros) - 1 + self.read(zeros)?)
    }

    fn skip_codes(&mut self, count: u32) -> Option<()> {
        (0..count).try_for_each(|_| self.code().map(drop))
    }
}
