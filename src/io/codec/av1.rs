//! One AV1 picture, through the Rust port of dav1d.

use heic_rs::ChromaFormat;
use heic_rs::hevc::Frame;
use re_rav1d::pixel::YUVRange;
use re_rav1d::{Decoder, Error, Picture, PixelLayout, PlanarImageComponent, Settings};

use super::ycbcr::Signal;
use crate::io::error::{Cause, Result};

pub fn decode(data: Vec<u8>, max_pixels: u64) -> Result<(Frame, Signal)> {
    if data.is_empty() {
        return Err(Cause::Truncated);
    }
    let picture = run(data, max_pixels).map_err(|error| Cause::damaged(format_args!("AV1: {error}")))?;
    let chroma = match picture.pixel_layout() {
        PixelLayout::I400 => ChromaFormat::Monochrome,
        PixelLayout::I420 => ChromaFormat::Yuv420,
        PixelLayout::I422 => ChromaFormat::Yuv422,
        PixelLayout::I444 => ChromaFormat::Yuv444,
    };
    let (width, height) = (picture.width(), picture.height());
    let chroma_size = chroma.chroma_size(width, height);
    let bit_depth = picture.bits_per_component().map_or(8, |bits| bits.0 as u8);
    let plane = |component, (width, height): (u32, u32)| {
        let mut samples = Vec::with_capacity(width as usize * height as usize);
        if width > 0 {
            for row in picture.plane(component).chunks(picture.stride(component) as usize).take(height as usize) {
                match bit_depth {
                    8 => samples.extend(row[..width as usize].iter().copied().map(u16::from)),
                    _ => samples.extend(row.as_chunks().0[..width as usize].iter().copied().map(u16::from_ne_bytes)),
                }
            }
        }
        samples
    };
    let frame = Frame {
        width,
        height,
        bit_depth,
        chroma,
        y: plane(PlanarImageComponent::Y, (width, height)),
        cb: plane(PlanarImageComponent::U, chroma_size),
        cr: plane(PlanarImageComponent::V, chroma_size),
        y_stride: width,
        c_stride: chroma_size.0,
    };
    frame.validate()?;
    let signal = Signal {
        primaries: picture.color_primaries() as u16,
        transfer: picture.transfer_characteristic() as u16,
        matrix: picture.matrix_coefficients() as u16,
        full_range: picture.color_range() == YUVRange::Full,
    };
    Ok((frame, signal))
}

fn run(data: Vec<u8>, max_pixels: u64) -> std::result::Result<Picture, Error> {
    let mut settings = Settings::new();
    // The tiles of a grid already run side by side.
    let threads = if rayon::current_thread_index().is_some() { 1 } else { rayon::current_num_threads().min(32) };
    settings.set_n_threads(threads as u32);
    settings.set_max_frame_delay(1);
    settings.set_all_layers(false);
    settings.set_frame_size_limit(max_pixels as u32);
    let mut decoder = Decoder::with_settings(&settings)?;
    match decoder.send_data(data, None, None, None) {
        Ok(()) | Err(Error::Again) => {}
        Err(error) => return Err(error),
    }
    // A second request drains a picture that the first left in the decoder.
    decoder.get_picture().or_else(|error| if error.is_again() { decoder.get_picture() } else { Err(error) })
}
