//! Pixels through each format.

use super::*;
use crate::io::fixtures::{self, noise, ramps};
use crate::io::ifd::{kind, tag};

#[test]
fn lossless_formats_give_back_every_bit() {
    for format in [Format::Png, Format::Tiff, Format::WebP] {
        for &depth in format.depths() {
            // The largest spans several bands and strips.
            for (width, height, channels) in [(1, 1, 3), (37, 1, 4), (1, 29, 3), (701, 530, 4)] {
                let raster = noise(width, height, channels, depth);
                let source = decode(&encode(&raster, &FileOptions { lossless: true, ..encoding(format, depth) }));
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
                let source = decode(&encode(&raster, &FileOptions { subsampling, ..encoding(format, depth) }));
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
        let sizes = [1, 50, 100].map(|quality| {
            encode(&raster, &FileOptions { quality, lossless: false, ..encoding(format, Depth::U8) }).len()
        });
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
        let banded = encode(&raster, &FileOptions { subsampling, quality: 60, ..encoding(Format::Jpeg, Depth::U8) });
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
fn files_from_other_encoders_show_the_picture_they_were_made_from() {
    for (name, file, channels, depth, tolerance) in [
        ("BMP", fixture!("ramps.bmp"), 3, Depth::U8, 0.3),
        ("GIF", fixture!("two_frames.gif"), 4, Depth::U8, 5.0),
        #[cfg(feature = "heic")]
        ("HEIC", fixture!("alpha.heic"), 4, Depth::U8, 2.0),
        #[cfg(feature = "heic")]
        ("HEIC without a colour box", fixture!("no_nclx.heic"), 3, Depth::U8, 2.0),
        #[cfg(feature = "heic")]
        ("10-bit HEIC", fixture!("ten_bit.heic"), 3, Depth::U16, 2.0),
        ("JPEG XL", fixture!("lossless.jxl"), 4, Depth::U8, 0.3),
        ("lossy JPEG XL", fixture!("lossy.jxl"), 3, Depth::U8, 2.0),
        ("progressive JPEG", fixture!("progressive.jpg"), 3, Depth::U8, 2.0),
        ("CMYK JPEG", fixture!("cmyk.jpg"), 3, Depth::U8, 2.0),
        ("tiled planar TIFF", fixture!("two_pages.tif"), 3, Depth::U8, 0.3),
        ("JPEG 2000", fixture!("alpha.jp2"), 4, Depth::U8, 0.3),
        ("12-bit JPEG 2000 codestream", fixture!("twelve_bit.j2k"), 3, Depth::U16, 0.03),
        ("PSD", fixture!("packed.psd"), 3, Depth::U8, 0.3),
        ("16-bit CMYK PSB", fixture!("cmyk16.psb"), 3, Depth::U16, 0.3),
        ("TGA", fixture!("packed.tga"), 4, Depth::U8, 0.3),
        ("animated WebP", fixture!("two_frames.webp"), 4, Depth::U8, 0.3),
        ("animated PNG", fixture!("two_frames.png"), 3, Depth::U8, 0.3),
        ("animated AVIF", fixture!("two_frames.avif"), 3, Depth::U8, 2.0),
    ] {
        let source = decode(file);
        let mut expected = ramps(40, 24, channels, Depth::F32);
        if let (Samples::F32(values), true) = (&mut expected.samples, source.opaque && channels == 4) {
            for alpha in values.iter_mut().skip(3).step_by(4) {
                *alpha = 1.0;
            }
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
    #[cfg(feature = "heic")]
    assert_eq!(decode(fixture!("alpha.heic")).notes, [""; 0]);
}

#[test]
fn heif_is_turned_once_by_its_container() {
    // libavif wrote each with an EXIF orientation, which it turns into the container's rotation and mirror.
    for file in [fixture!("orientation2.avif"), fixture!("orientation5.avif"), fixture!("orientation6.avif")] {
        assert!(distance(&decode(file).raster, &ramps(40, 24, 3, Depth::U8)) < 2.0);
    }
}

#[cfg(feature = "heic")]
#[test]
fn heic_keeps_sharp_colours_at_every_chroma_layout() {
    // Decoders differ in how they interpolate chroma, so only the middle two columns of each block count.
    let middles = |file| {
        let pixels = units(&decode(file).raster);
        let samples = Samples::F32(pixels.chunks_exact(4 * 3).flat_map(|block| &block[3..9]).copied().collect());
        Raster { width: 36, height: 70, channels: 3, samples }
    };
    // How far libheif's picture is from the one that each file was made from.
    for (file, libheif_error) in [(fixture!("blocks_422.heic"), 2.05), (fixture!("blocks_444.heic"), 2.43)] {
        let error = distance(&middles(file), &middles(fixture!("blocks.png")));
        assert!(error < libheif_error + 0.1, "{error}");
    }
}

#[test]
fn each_tile_of_a_grid_may_have_its_own_alpha() {
    let row = [[100, 51].repeat(64), [150, 204].repeat(64)].concat();
    let expected = Raster { width: 128, height: 64, channels: 2, samples: Samples::U8(row.repeat(64)) };
    assert!(decode(fixture!("alpha_per_tile.avif")).raster == expected);
}

#[test]
fn radiance_is_linear_light() {
    let source = decode(fixture!("ramps.hdr"));
    assert!(distance(&source.raster, &ramps(40, 24, 3, Depth::F32)) < 0.6);
    assert_eq!((source.depth, source.space.curve, source.space.to_srgb), (Depth::F32, Curve::Linear, None));
}

#[test]
fn pnm_is_scaled_by_its_own_largest_value() {
    let samples = |file: &[u8]| decode(file).raster.samples;
    assert_eq!(samples(b"P3\n# by hand\n1 1 15\n15 3 0\n"), Samples::U8(vec![255, 51, 0]));
    assert_eq!(samples(b"P5 2 1 4095\n\x03\x33\x0F\xFF"), Samples::U16(vec![0x3333, 0xFFFF]));
    assert_eq!(samples(b"P4 2 1\n\x80"), Samples::U8(vec![0, 255]));
}

#[test]
fn a_tga_whose_spare_byte_is_always_zero_is_opaque() {
    let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, 30, 20, 10, 0];
    assert_eq!(decode(&file).raster.samples, Samples::U8(vec![10, 20, 30, 255]));
}

#[test]
fn an_orientation_that_only_xmp_states_is_applied() {
    let xmp = r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="3"/></rdf:RDF></x:xmpmeta>"#;
    let file = fixtures::tiff(2, 1, &[8], 1, &[7, 9], |main| main.set_bytes(tag::XMP, kind::BYTE, xmp.as_bytes()));
    assert_eq!(decode(&file).raster.samples, Samples::U8(vec![9, 7]));
}

#[test]
fn the_content_decides_the_format_whatever_the_name() {
    let folder = tempfile::tempdir().unwrap();
    let raster = noise(5, 3, 3, Depth::U8);
    let file = encode(&raster, &FileOptions { lossless: true, ..encoding(Format::WebP, Depth::U8) });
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
