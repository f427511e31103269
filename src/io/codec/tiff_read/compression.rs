//! TIFF's compression methods, for one strip or tile.

use std::borrow::Cow;
use std::io::Read;

use super::fax::{self, FaxCoding};
use crate::io::codec::jpeg_read;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, tag};

const FILL_ORDER: u16 = 266;
const T4_OPTIONS: u16 = 292;
const JPEG_TABLES: u16 = 347;

pub struct Compression {
    method: Method,
    /// The first bit of each stored byte is its lowest.
    has_reversed_bits: bool,
}

enum Method {
    None,
    PackBits,
    Lzw,
    Deflate,
    Lzma,
    Zstandard,
    Fax(FaxCoding),
    /// With the tables that all chunks share, if there are any.
    Jpeg(Vec<u8>),
    WebP,
}

/// What a chunk must decompress to.
pub struct ChunkSize {
    pub width: usize,
    pub full_height: usize,
    /// The rows that lie within the image.
    pub rows: usize,
    pub channels: usize,
    pub bits: usize,
    /// The bytes in those rows.
    pub len: usize,
}

impl Compression {
    pub fn new(image: &Directory) -> Result<Self> {
        let method = match image.number(tag::COMPRESSION).unwrap_or(1) {
            1 => Method::None,
            2 => Method::Fax(FaxCoding::Huffman),
            3 if image.number(T4_OPTIONS).unwrap_or(0) & 1 == 0 => Method::Fax(FaxCoding::Group3),
            3 => Method::Fax(FaxCoding::Group3In2d),
            4 => Method::Fax(FaxCoding::Group4),
            5 => Method::Lzw,
            6 => return Err(Cause::unsupported("TIFF with old-style JPEG compression")),
            7 => Method::Jpeg(image.bytes(JPEG_TABLES).unwrap_or_default().to_vec()),
            8 | 32946 => Method::Deflate,
            32773 => Method::PackBits,
            34925 => Method::Lzma,
            50000 | 34926 => Method::Zstandard,
            50001 | 34927 => Method::WebP,
            other => return Err(Cause::unsupported(format_args!("TIFF with compression method {other}"))),
        };
        let has_reversed_bits = image.number(FILL_ORDER) == Some(2) && !matches!(method, Method::Jpeg(_));
        Ok(Self { method, has_reversed_bits })
    }

    pub fn is_jpeg(&self) -> bool {
        matches!(self.method, Method::Jpeg(_))
    }

    /// libtiff ignores the tag for a predictor with the other methods, and files rely on that.
    pub fn allows_predictor(&self) -> bool {
        matches!(self.method, Method::Lzw | Method::Deflate | Method::Lzma | Method::Zstandard)
    }
}

/// Gives at least `size.len` bytes.
pub fn decompress<'a>(compression: &Compression, stored: &'a [u8], size: &ChunkSize) -> Result<Cow<'a, [u8]>> {
    let mut stored = Cow::Borrowed(stored);
    if compression.has_reversed_bits {
        stored = stored.iter().map(|byte| byte.reverse_bits()).collect();
    }
    let bytes: Cow<[u8]> = match &compression.method {
        Method::None => stored,
        Method::PackBits => unpack_bits(&stored, size.len).into(),
        Method::Lzw => lzw(&stored, size.len)?.into(),
        Method::Deflate => read_stream(flate2::bufread::ZlibDecoder::new(&*stored), size.len)?.into(),
        Method::Lzma => read_stream(lzma_rust2::XzReader::new(&*stored, false), size.len)?.into(),
        Method::Zstandard => {
            read_stream(ruzstd::decoding::StreamingDecoder::new(&*stored).map_err(Cause::damaged)?, size.len)?.into()
        }
        Method::Fax(_) if size.bits * size.channels != 1 => {
            return Err(Cause::damaged("it has fax compression and more than one bit a pixel"));
        }
        Method::Fax(coding) => fax::decompress(&stored, *coding, size.width, size.rows)?.into(),
        Method::Jpeg(tables) => jpeg(&stored, tables, size)?.into(),
        Method::WebP => webp(&stored, size)?.into(),
    };
    if bytes.len() < size.len {
        return Err(Cause::damaged("a strip or tile is too short"));
    }
    Ok(bytes)
}

/// Apple's PackBits. Stops once it has `len` bytes, or at the end of the data.
pub fn unpack_bits(mut packed: &[u8], len: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < len
        && let Some(&header) = packed.split_off_first()
    {
        match header {
            0..128 => bytes.extend(packed.split_off(..packed.len().min(usize::from(header) + 1)).unwrap_or_default()),
            128 => {}
            129.. => {
                let Some(&byte) = packed.split_off_first() else { break };
                bytes.resize(bytes.len() + 257 - usize::from(header), byte);
            }
        }
    }
    bytes
}

/// The buffer grows with the data, so a header's claim alone costs nothing.
fn read_stream(stream: impl Read, len: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len.min(1 << 24) + 1);
    // Asking for one more byte takes the decoder to its checksum.
    match stream.take(len as u64 + 1).read_to_end(&mut bytes) {
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof && bytes.len() == len => Ok(bytes),
        Err(error) => Err(Cause::from_stream(error)),
        Ok(_) => Ok(bytes),
    }
}

fn lzw(mut stored: &[u8], len: usize) -> Result<Vec<u8>> {
    use weezl::{BitOrder, LzwStatus, decode::Configuration};
    // Before TIFF 6.0, libtiff wrote its codes as GIF does. The first code tells.
    let configuration = match stored {
        [0, second, ..] if second & 1 == 1 => Configuration::new(BitOrder::Lsb, 8),
        _ => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    // Some writers leave out the code that ends the data.
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    let mut bytes = bytemuck::try_zeroed_vec(len).map_err(|()| Cause::OutOfMemory)?;
    let mut filled = 0;
    while filled < len {
        let step = decoder.decode_bytes(stored, &mut bytes[filled..]);
        stored = &stored[step.consumed_in..];
        filled += step.consumed_out;
        match step.status.map_err(Cause::damaged)? {
            LzwStatus::Done => break,
            _ if step.consumed_in + step.consumed_out == 0 => break,
            _ => {}
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

fn jpeg(stored: &[u8], tables: &[u8], size: &ChunkSize) -> Result<Vec<u8>> {
    // Each is a JPEG file of its own, so the end of one and the start of the other go.
    let stream = match (tables.strip_suffix(&[0xFF, 0xD9]), stored.get(2..)) {
        (Some(tables), Some(rest)) => [tables, rest].concat(),
        _ => stored.to_vec(),
    };
    let raster = jpeg_read::decode_components(&stream, |width, height| size.check_picture(width, height))?;
    if usize::from(raster.channels) != size.channels {
        return Err(Cause::damaged("its JPEG data has other channels than its tags say"));
    }
    let rows = raster.samples.bytes().chunks_exact(raster.row_bytes());
    Ok(rows.map(|row| &row[..size.width * size.channels]).collect::<Vec<_>>().concat())
}

fn webp(stored: &[u8], size: &ChunkSize) -> Result<Vec<u8>> {
    let invalid = || Cause::damaged("its WebP data is not valid");
    let features = webp::BitstreamFeatures::new(stored).ok_or_else(invalid)?;
    size.check_picture(features.width(), features.height())?;
    if !matches!(size.channels, 3 | 4) {
        return Err(invalid());
    }
    let image = webp::Decoder::new(stored).decode().ok_or_else(invalid)?;
    // WebP leaves out an alpha channel that is opaque.
    let channels = if image.is_alpha() { 4 } else { 3 };
    let mut bytes = Vec::new();
    for row in image.chunks_exact(channels * image.width() as usize) {
        for pixel in row.chunks_exact(channels).take(size.width) {
            bytes.extend(pixel.iter().chain(&[u8::MAX]).take(size.channels));
        }
    }
    Ok(bytes)
}

impl ChunkSize {
    /// For a chunk that holds a picture with a size of its own, which may be padded to whole blocks.
    fn check_picture(&self, width: u32, height: u32) -> Result<()> {
        // The only strip of a small image may be as tall as strips usually are.
        const MAX_PADDING: usize = 256;
        let fits = (self.width..self.width + MAX_PADDING).contains(&(width as usize))
            && (self.rows..self.full_height + MAX_PADDING).contains(&(height as usize));
        if self.bits != 8 || !fits {
            return Err(Cause::damaged("a strip or tile has another size than its tags say"));
        }
        Ok(())
    }
}
