//! One HEVC picture, through libde265.

use heic_rs::hevc::Frame;
use heic_rs::props::hvcc::HevcConfig;
use libde265_rs::{Channel, ChromaFormat, DeError, DecodeResult, Image};

use super::hevc_header::read_sequence;
use super::ycbcr::{Signal, VideoPicture};
use crate::io::error::{Cause, Result};

const SEQUENCE_PARAMETER_SET: u8 = 33;

pub fn decode(config: &HevcConfig, data: &[u8], max_pixels: u64) -> Result<VideoPicture> {
    let (mut input, mut output) = libde265_rs::new_decoder()?;
    let mut signal = Signal::default();
    for unit in config.parameter_sets().into_iter().chain(config.split_nals(data)?) {
        // HEVC never has three zeros in a row, though a writer may leave a few at the end.
        if unit.array_windows().any(|&bytes| u128::from_ne_bytes(bytes) == 0) {
            return Err(Cause::damaged("part of its HEVC data is blank"));
        }
        let [header, _, payload @ ..] = unit else { return Err(Cause::damaged("an HEVC unit is empty")) };
        if header >> 1 & 63 == SEQUENCE_PARAMETER_SET {
            let sequence = read_sequence(payload).ok_or(Cause::damaged("its HEVC parameters are cut short"))?;
            if sequence.pixels > max_pixels {
                return Err(Cause::damaged("its picture is larger than its header says"));
            }
            signal = sequence.signal;
        }
        input.push_nal(unit, 0, 0)?;
    }
    input.flush_data()?;
    loop {
        let progress = input.decode()?;
        // The decoder covers up damage, as suits a video, and only warns of it.
        input.get_warning()?;
        if let Some(image) = output.next_picture() {
            return Ok(VideoPicture { frame: copy_frame(&image)?, signal });
        }
        if matches!(progress, DecodeResult::Done) {
            return Err(Cause::damaged("its HEVC data holds no picture"));
        }
    }
}

fn copy_frame(image: &Image) -> Result<Frame> {
    let chroma = match image.chroma_format() {
        ChromaFormat::Mono => heic_rs::ChromaFormat::Monochrome,
        ChromaFormat::C420 => heic_rs::ChromaFormat::Yuv420,
        ChromaFormat::C422 => heic_rs::ChromaFormat::Yuv422,
        ChromaFormat::C444 => heic_rs::ChromaFormat::Yuv444,
    };
    let bit_depth = image.bits_per_pixel(Channel::Y);
    let mut frame = Frame {
        width: image.width(Channel::Y),
        height: image.height(Channel::Y),
        bit_depth: bit_depth as u8,
        chroma,
        y: copy_plane(image, Channel::Y),
        y_stride: image.width(Channel::Y),
        ..Frame::default()
    };
    if image.chroma_format() != ChromaFormat::Mono {
        if image.bits_per_pixel(Channel::Cb) != bit_depth {
            return Err(Cause::unsupported("HEIC whose luma and chroma differ in depth"));
        }
        frame.cb = copy_plane(image, Channel::Cb);
        frame.cr = copy_plane(image, Channel::Cr);
        frame.c_stride = image.width(Channel::Cb);
    }
    Ok(frame)
}

fn copy_plane(image: &Image, channel: Channel) -> Vec<u16> {
    let (bytes, stride) = image.plane(channel);
    let width = image.width(channel) as usize;
    let mut samples = Vec::with_capacity(width * image.height(channel) as usize);
    for row in bytes.chunks_exact(stride.max(1)) {
        if image.bits_per_pixel(channel) > 8 {
            samples.extend(row.as_chunks().0[..width].iter().copied().map(u16::from_ne_bytes));
        } else {
            samples.extend(row[..width].iter().copied().map(u16::from));
        }
    }
    samples
}

impl From<DeError> for Cause {
    fn from(error: DeError) -> Self {
        Self::damaged(format_args!("HEVC: {error}"))
    }
}
