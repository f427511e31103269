//! What an HEVC sequence parameter set says of a picture's size and colour (ITU-T H.265, 7.3.2.2).
//!
//! The size must be known before the decoder allocates for it. iPhones state their range and matrix only here, and
//! libde265 forgets the codes for Display P3 and HLG.

use super::bits::Bits;
use super::ycbcr::Signal;

pub struct Sequence {
    pub pixels: u64,
    pub signal: Signal,
}

/// Gives nothing if the parameter set is cut short.
pub fn read_sequence(payload: &[u8]) -> Option<Sequence> {
    let bytes = unescape(payload);
    let bits = &mut Bits::new(&bytes);
    bits.skip(4)?; // video parameter set
    let sub_layers = bits.read(3)?;
    bits.skip(1 + 96)?; // nesting; general profile, tier and level
    if sub_layers > 0 {
        let mut described_bits = 0;
        for _ in 0..sub_layers {
            described_bits += 88 * bits.read(1)? + 8 * bits.read(1)?; // profile, level
        }
        bits.skip(2 * (8 - sub_layers) + described_bits)?;
    }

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
        for _ in 0..bits.code()? {
            bits.skip(order_bits.checked_add(1)?)?; // long-term references
        }
    }
    bits.skip(2)?; // temporal prediction, strong smoothing
    let signal = if bits.flag()? { read_usability(bits)? } else { Signal::default() };
    Some(Sequence { pixels, signal })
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
            signal.primaries = bits.read(8)? as u16;
            signal.transfer = bits.read(8)? as u16;
            signal.matrix = bits.read(8)? as u16;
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
            for _ in 0..pictures {
                bits.skip_codes(1)?;
                bits.skip(1)?;
            }
        }
    }
    Some(())
}

/// Drops the 3 that an encoder puts after two zeros.
fn unescape(escaped: &[u8]) -> Vec<u8> {
    (0..escaped.len()).filter(|&at| !escaped[..=at].ends_with(&[0, 0, 3])).map(|at| escaped[at]).collect()
}
