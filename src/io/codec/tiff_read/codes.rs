//! The values of TIFF's tags that say what samples mean.

/// Photometric interpretations.
pub const WHITE_IS_ZERO: u64 = 0;
pub const BLACK_IS_ZERO: u64 = 1;
pub const RGB: u64 = 2;
pub const PALETTE: u64 = 3;
pub const CMYK: u64 = 5;
pub const YCBCR: u64 = 6;
pub const CIE_LAB: u64 = 8;
pub const ICC_LAB: u64 = 9;

/// Sample formats.
pub const UNSIGNED: u64 = 1;
pub const FLOAT: u64 = 3;

/// The meanings of an extra sample.
pub const PREMULTIPLIED: u64 = 1;
pub const STRAIGHT: u64 = 2;
