//! Pixels through each format.

use super::*;
use crate::io::fixtures::{self, noise, ramps};
use crate::io::ifd::{Reader, Writer, kind, tag};

#[test]
fn lossless_formats_give_back_every_bit() {
    for format in [Format::Png, Format::Tiff, Format::WebP] {
        for &depth in format.depths() {
            // The largest spans several bands and strips.
            for (width, height, channels) in [(1, 1, 3), (37, 1, 4), (1, 29, 3), (701, 530, 4)] {
                let raster = noise(width, height, channels, depth);
                let source = decode(&encode(&raster, &Encoding { lossless: true, ..encoding(format, depth) }));
                assert!(source.raster == raster, "{format:?} {depth:?} {width} x {height}");
                assert!(source.space.is_srgb() && source.notes.is_empty(), "{format:?}: {:?}", source.notes);
            }
        }
    }
}

#[test]
fn lossy_formats_come_back_close() {
    for format in [Format::Jpeg, Format::WebP, Format::Avif] {
        for &depth in format.depths() {
            for (subsampling, (width, height)) in
                Subsampling::ALL.into_iter().zip([(1, 1), (67, 45), (45, 67), (99, 71)])
            {
                let raster = ramps(width, height, if format.has_alpha() && width > 1 { 4 } else { 3 }, depth);
                let source = decode(&encode(&raster, &Encoding { subsampling, ..encoding(format, depth) }));
                let error = distance(&source.raster, &raster);
                assert!(error < 1.5 && source.depth == depth, "{format:?} {depth:?} {subsampling:?}: {error}");
            }
        }
    }
}

#[test]
fn lower_quality_makes_a_smaller_file() {
    let raster = noise(48, 48, 3, Depth::U8);
    for format in Format::ALL.into_iter().filter(|format| format.has_quality()) {
        let sizes =
            [1, 50, 100].map(|quality| encode(&raster, &Encoding { quality, ..encoding(format, Depth::U8) }).len());
        assert!(sizes[0] < sizes[1] && sizes[1] < sizes[2], "{format:?}: {sizes:?}");
    }
}

#[test]
fn a_jpeg_made_in_bands_equals_one_made_whole() {
    use turbojpeg::{Image, PixelFormat, Subsamp};
    let raster = noise(2203, 2331, 3, Depth::U8);
    for (subsampling, subsamp) in
        [(Subsampling::S444, Subsamp::None), (Subsampling::S422, Subsamp::Sub2x1), (Subsampling::S420, Subsamp::Sub2x2)]
    {
        let banded = encode(&raster, &Encoding { subsampling, quality: 60, ..encoding(Format::Jpeg, Depth::U8) });
        let image = Image {
            pixels: raster.samples.bytes(),
            width: 2203,
            pitch: 3 * 2203,
            height: 2331,
            format: PixelFormat::RGB,
        };
        let whole = turbojpeg::compress(image, 60, subsamp).unwrap();
        assert!(contains(&banded, &[0xFF, 0xD1]), "there are at least three bands");
        assert!(decode(&banded).raster == decode(&whole).raster, "{subsampling:?}");
    }
}

#[test]
fn openexr_keeps_values_outside_the_unit_range_and_straightens_alpha() {
    let opaque = noise(70, 1100, 3, Depth::F32);
    let source = decode(&encode(&opaque, &encoding(Format::Exr, Depth::F32)));
    assert!(source.raster == opaque && source.space.curve == Curve::Linear);

    let clear = Raster { width: 1, height: 1, channels: 4, samples: Samples::F32(vec![3.0, 0.5, -1.0, 0.25]) };
    let file = encode(&clear, &encoding(Format::Exr, Depth::F32));
    assert_eq!(decode(&file).raster, clear);
    let stored = exr::prelude::ReadLayers::all_attributes(exr::prelude::ReadChannels::first_valid_layer(
        exr::prelude::read().no_deep_data().largest_resolution_level().all_channels(),
    ));
    let stored = stored.from_buffered(std::io::Cursor::new(file)).unwrap().layer_data.channel_data.list;
    let abgr: Vec<f32> = stored.iter().flat_map(|channel| channel.sample_data.values_as_f32()).collect();
    assert_eq!(abgr, [0.25, -0.25, 0.125, 0.75]);
}

#[test]
fn openexr_in_tiles_of_half_floats_is_read() {
    use exr::prelude::{Blocks, Compression, Image, LineOrder, SpecificChannels, Vec2, WritableImage, f16};
    let tiles = exr::prelude::Encoding {
        compression: Compression::PIZ,
        blocks: Blocks::Tiles(Vec2(16, 16)),
        line_order: LineOrder::Unspecified,
    };
    let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| {
        let [red, green, blue, _] = fixtures::ramp_at(x as u32, y as u32, 40, 24).map(f16::from_f32);
        (red, green, blue)
    });
    let mut file = Vec::new();
    Image::from_encoded_channels((40, 24), tiles, channels)
        .write()
        .to_buffered(std::io::Cursor::new(&mut file))
        .unwrap();
    assert!(distance(&decode(&file).raster, &ramps(40, 24, 3, Depth::F32)) < 0.05);
}

#[test]
fn files_from_other_encoders_show_the_picture_they_were_made_from() {
    for (name, file, channels, depth, tolerance) in [
        ("BMP", fixture!("ramps.bmp"), 3, Depth::U8, 0.3),
        ("GIF", fixture!("two_frames.gif"), 4, Depth::U8, 5.0),
        ("HEIC", fixture!("alpha.heic"), 4, Depth::U8, 2.0),
        ("HEIC without a colour box", fixture!("no_nclx.heic"), 3, Depth::U8, 2.0),
        ("10-bit HEIC", fixture!("ten_bit.heic"), 3, Depth::U16, 2.0),
        ("JPEG XL", fixture!("lossless.jxl"), 4, Depth::U8, 0.3),
        ("lossy JPEG XL", fixture!("lossy.jxl"), 3, Depth::U8, 2.0),
        ("progressive JPEG", fixture!("progressive.jpg"), 3, Depth::U8, 2.0),
        ("CMYK JPEG", fixture!("cmyk.jpg"), 3, Depth::U8, 2.0),
        ("tiled planar TIFF", fixture!("two_pages.tif"), 3, Depth::U8, 0.3),
        ("animated WebP", fixture!("two_frames.webp"), 4, Depth::U8, 0.3),
        ("animated PNG", fixture!("two_frames.png"), 3, Depth::U8, 0.3),
        ("animated AVIF", fixture!("two_frames.avif"), 3, Depth::U8, 2.0),
    ] {
        let source = decode(file);
        let mut expected = ramps(40, 24, channels, Depth::F32);
        if let (Samples::F32(values), true) = (&mut expected.samples, source.opaque && channels == 4) {
            values.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 1.0);
        }
        let error = distance(&source.raster, &expected);
        assert!(
            error < tolerance && source.depth == depth && source.space.is_srgb(),
            "{name}: {error} in {}",
            source.space.name()
        );
    }
}

#[test]
fn a_file_of_several_frames_says_so() {
    for file in [
        fixture!("two_frames.gif"),
        fixture!("two_frames.webp"),
        fixture!("two_frames.png"),
        fixture!("two_frames.avif"),
    ] {
        assert_eq!(decode(file).notes, ["This is the first of 2 frames."]);
    }
    assert_eq!(decode(fixture!("two_pages.tif")).notes, ["This is the first of 2 pages."]);
    assert_eq!(decode(fixture!("alpha.heic")).notes, [""; 0]);
}

#[test]
fn heif_is_turned_once_by_its_container() {
    // libavif wrote each with an EXIF orientation, which it turns into the container's rotation and mirror.
    for file in [fixture!("orientation2.avif"), fixture!("orientation5.avif"), fixture!("orientation6.avif")] {
        assert!(distance(&decode(file).raster, &ramps(40, 24, 3, Depth::U8)) < 2.0);
    }
}

#[test]
fn tiff_samples_are_read_for_what_they_mean() {
    let samples = |bits: &[u64], photometric, data: &[u8], tags: &[(u16, &[u64])]| {
        let file = fixtures::tiff(2, 1, bits, photometric, data, |main| {
            tags.iter().for_each(|(t, v)| main.set(*t, kind::SHORT, v))
        });
        decode(&file).raster.samples
    };
    let bytes = |values: &[u8]| Samples::U8(values.to_vec());
    let extra = |meaning: &'static [u64]| [(tag::EXTRA_SAMPLES, meaning)];
    assert_eq!(samples(&[1], 0, &[0b1000_0000], &[]), bytes(&[0, 255]), "white is zero");
    assert_eq!(samples(&[4], 1, &[0x3F], &[]), bytes(&[51, 255]));
    assert_eq!(samples(&[8, 8], 0, &[10, 20, 30, 40], &extra(&[2])), bytes(&[245, 20, 225, 40]));
    assert_eq!(samples(&[8, 8], 1, &[10, 51, 0, 0], &extra(&[1])), bytes(&[50, 51, 0, 0]), "premultiplied");
    assert_eq!(samples(&[8; 4], 2, &[1, 2, 3, 9, 4, 5, 6, 9], &extra(&[0])), bytes(&[1, 2, 3, 4, 5, 6]), "not alpha");
    assert_eq!(samples(&[8; 4], 5, &[255, 0, 0, 0, 0, 0, 0, 51], &[]), bytes(&[0, 255, 255, 204, 204, 204]), "CMYK");
    let palette: &[u64] = &[0x1111, 0x2222, 0x3333, 0x4444, 0x5555, 0x6666];
    assert_eq!(samples(&[1], 3, &[0b1000_0000], &[(320, palette)]), bytes(&[0x22, 0x44, 0x66, 0x11, 0x33, 0x55]));
    let float: [(u16, &[u64]); 1] = [(tag::SAMPLE_FORMAT, &[3])];
    assert_eq!(samples(&[16], 1, &[0x00, 0x3C, 0x00, 0xC0], &float), Samples::F32(vec![1.0, -2.0]), "half floats");
    let odd = [f32::NAN, f32::INFINITY].map(f32::to_le_bytes);
    assert_eq!(samples(&[32], 1, odd.as_flattened(), &float), Samples::F32(vec![0.0, 65504.0]));
}

#[test]
fn the_bigtiff_layout_is_one_that_the_tiff_crate_reads() {
    let mut main = Reader::new(&fixtures::tiff(2, 1, &[8], 1, &[0, 0], |_| {})).unwrap().first().unwrap();
    let mut writer = Writer::new(true);
    main.set(tag::STRIP_OFFSETS, writer.offset_kind(), &[writer.append(&[7, 9])]);
    let file = writer.finish(&main);
    assert_eq!((file[2], decode(&file).raster.samples), (43, Samples::U8(vec![7, 9])));
}

#[test]
fn the_content_decides_the_format_whatever_the_name() {
    let folder = tempfile::tempdir().unwrap();
    let raster = noise(5, 3, 3, Depth::U8);
    let file = encode(&raster, &Encoding { lossless: true, ..encoding(Format::WebP, Depth::U8) });
    let names = ["photo.JPG", "no extension", "写真.png"].map(std::ffi::OsString::from).into_iter();
    #[cfg(target_os = "linux")]
    let names = names.chain([std::os::unix::ffi::OsStringExt::from_vec(b"\xFF\xFE.tif".to_vec())]);
    for path in names.map(|name| folder.path().join(name)) {
        write_file(&path, &file, false).unwrap();
        assert_eq!(open(&path).unwrap().raster, raster);
    }
}

#[test]
fn formats_know_their_extensions_depths_and_limits() {
    assert_eq!(["JPEG", "Tif", "gif"].map(Format::from_extension), [Some(Format::Jpeg), Some(Format::Tiff), None]);
    assert_eq!(
        [Format::Jpeg, Format::Png, Format::Exr].map(|f| f.nearest_depth(Depth::U16)),
        [Depth::U8, Depth::U16, Depth::F32]
    );
    assert!(
        Format::WebP.check_size(16383, 1).is_ok() && Format::WebP.check_size(1, 16384).unwrap_err().contains("16383")
    );
}
