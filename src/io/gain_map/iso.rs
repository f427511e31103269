//! The binary description of a gain map in ISO 21496-1: a list of big-endian fractions.

use super::{Coding, Meaning, StopsRange, Unusable};

const HAS_THREE_CHANNELS: u8 = 0x80;
const USES_BASE_COLOR_SPACE: u8 = 0x40;
/// These two are from drafts of the standard, which phones and libultrahdr shipped.
const HAS_COMMON_DENOMINATOR: u8 = 0x08;
const IS_DOWNWARD: u8 = 0x04;

/// The least version that a reader needs, and the writer's. The photo itself carries only this.
pub const VERSIONS: [u8; 4] = [0; 4];
const DENOMINATOR: u32 = 1_000_000;

pub fn read(bytes: &[u8]) -> Result<Meaning, Unusable> {
    let &[least_high, least_low, _, _, flags, ref rest @ ..] = bytes else { return Err(Unusable::Description) };
    if [least_high, least_low] != [0, 0] {
        return Err(Unusable::Version);
    }
    let mut words = rest.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
    let common = if flags & HAS_COMMON_DENOMINATOR == 0 { None } else { words.next() };
    let mut fraction = |is_signed: bool| {
        let numerator = words.next().ok_or(Unusable::Description)?;
        let denominator = common.or_else(|| words.next()).filter(|&word| word != 0).ok_or(Unusable::Description)?;
        let numerator = if is_signed { f64::from(numerator.cast_signed()) } else { f64::from(numerator) };
        Ok(numerator / f64::from(denominator))
    };
    let least_headroom = fraction(false)?;
    let full_headroom = fraction(false)?;
    if flags & IS_DOWNWARD != 0 || least_headroom > full_headroom {
        return Err(Unusable::Downward);
    }
    let mut channel = || {
        let range = StopsRange { min: fraction(true)?, max: fraction(true)?, gamma: fraction(false)? };
        Ok((range, [fraction(true)?, fraction(true)?]))
    };
    let channels = if flags & HAS_THREE_CHANNELS == 0 { [channel()?; 3] } else { [channel()?, channel()?, channel()?] };
    let [_, (_, [sdr_offset, hdr_offset]), _] = channels;
    let coding = Coding::Stops(channels.map(|(range, _)| range));
    Meaning { coding, sdr_offset, hdr_offset, least_headroom, full_headroom }.checked()
}

pub fn write(meaning: &Meaning) -> Vec<u8> {
    let StopsRange { min, max, gamma } = meaning.common_range();
    let mut bytes = VERSIONS.to_vec();
    bytes.push(USES_BASE_COLOR_SPACE);
    for value in
        [meaning.least_headroom, meaning.full_headroom, min, max, gamma, meaning.sdr_offset, meaning.hdr_offset]
    {
        bytes.extend(((value * f64::from(DENOMINATOR)).round() as i32).to_be_bytes());
        bytes.extend(DENOMINATOR.to_be_bytes());
    }
    bytes
}
