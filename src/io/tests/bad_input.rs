//! Files that are not what they should be.

use super::*;
use crate::io::fixtures::{self, noise, ramps};
use crate::io::ifd::{kind, tag};

/// A small file of every format.
fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let written = Format::ALL.map(|format| {
        let depth = format.nearest_depth(Depth::U16);
        (format.name(), encode(&noise(24, 20, 3 + u8::from(format.has_alpha()), depth), &encoding(format, depth)))
    });
    let lossless = FileOptions { lossless: true, ..encoding(Format::WebP, Depth::U8) };
    let mut all = written.to_vec();
    all.push(("lossless WebP", encode(&ramps(24, 20, 4, Depth::U8), &lossless)));
    if cfg!(feature = "raw") {
        all.push(("DNG", fixtures::dng(8, 6, 2, &[0, 1, 1, 2], &[1000; 48])));
    }
    let committed = [
        ("BMP", fixture!("ramps.bmp")),
        ("GIF", fixture!("two_frames.gif")),
        #[cfg(feature = "heic")]
        ("HEIC", fixture!("alpha.heic")),
        ("JPEG XL", fixture!("lossless.jxl")),
        ("lossy JPEG XL", fixture!("lossy.jxl")),
        ("progressive JPEG", fixture!("progressive.jpg")),
        ("tiled TIFF", fixture!("two_pages.tif")),
        ("Zstandard TIFF", fixture!("zstd.tif")),
        ("LZMA TIFF", fixture!("lzma.tif")),
        ("JPEG TIFF", fixture!("jpeg_ycbcr.tif")),
        ("fax TIFF", fixture!("group3_2d.tif")),
        ("TIFF after its thumbnail", fixture!("thumbnail_first.tif")),
        ("JPEG with restarts", fixture!("restarts.jpg")),
        #[cfg(feature = "heic")]
        ("4:2:2 HEIC", fixture!("blocks_422.heic")),
        ("JPEG 2000", fixture!("alpha.jp2")),
        ("JPEG 2000 codestream", fixture!("twelve_bit.j2k")),
        ("PSD", fixture!("packed.psd")),
        ("TGA", fixture!("packed.tga")),
        ("Radiance", fixture!("ramps.hdr")),
        ("animated WebP", fixture!("two_frames.webp")),
        ("AVIF grid", fixture!("alpha_per_tile.avif")),
        ("turned AVIF", fixture!("orientation5.avif")),
    ];
    all.extend(committed.map(|(name, file)| (name, file.to_vec())));
    all
}

#[test]
fn a_truncated_file_says_so_unless_its_picture_is_whole() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, file) in specimens() {
        let whole = decode(&file).raster;
        let cuts: Vec<usize> =
            (0..60).map(|_| random.usize(32..file.len())).chain(file.len() - 4..file.len()).collect();
        for len in cuts {
            match open::decode(&file[..len]) {
                Ok(source) => assert!(source.raster == whole, "{name} cut to {len} of {} bytes is misread", file.len()),
                Err(cause) => assert!(cause.to_string().contains("truncated"), "{name} cut to {len} bytes: {cause}"),
            }
        }
    }
}

/// `DARKSLIDE_TEST_MUTATIONS` raises the number of damaged copies of each file.
#[test]
fn a_mutated_file_gives_a_message_or_a_sound_image() {
    let rounds = std::env::var("DARKSLIDE_TEST_MUTATIONS").map_or(150, |rounds| rounds.parse().unwrap());
    for (name, file) in specimens() {
        let mut refused = 0;
        for seed in 0..rounds {
            let (mut random, mut file) = (fastrand::Rng::with_seed(seed), file.clone());
            for _ in 0..random.usize(1..5) {
                // Headers lie at either end, and are where damage matters most.
                let (len, near) = (file.len(), random.usize(..file.len().min(200)));
                let at = [near, len - 1 - near, random.usize(..len)][random.usize(..3)];
                file[at] = [0, 0xFF, random.u8(..), file[at] ^ 1 << random.u8(..8)][random.usize(..4)];
            }
            match open::decode(&file) {
                Ok(Source { raster, .. }) => {
                    assert_eq!(
                        raster.samples.bytes().len(),
                        raster.row_bytes() * raster.height as usize,
                        "{name} {seed}"
                    );
                    assert!((1..=4).contains(&raster.channels) && raster.width.min(raster.height) > 0, "{name} {seed}");
                    assert!(
                        !matches!(&raster.samples, Samples::F32(v) if v.iter().any(|v| !v.is_finite())),
                        "{name} {seed}"
                    );
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 0, "no damage to {name} was noticed");
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let written = |format: Format| encode(&ramps(8, 8, 3, format.depths()[0]), &encoding(format, format.depths()[0]));
    let patched = |mut file: Vec<u8>, after: &[u8], skip: usize, size: &[u8]| {
        let at = position(&file, after) + after.len() + skip;
        file[at..at + size.len()].copy_from_slice(size);
        file
    };
    let (big_endian, little_endian) = ([60_000u32.to_be_bytes(); 2].concat(), [60_000u32.to_le_bytes(); 2].concat());
    let enlarge = |main: &mut ifd::Directory| {
        main.set(tag::WIDTH, kind::LONG, &[60_000]);
        main.set(tag::HEIGHT, kind::LONG, &[60_000]);
    };
    // The count of chunks is optional, and would give the lie away.
    let exr = patched(written(Format::Exr), b"chunkCo", 0, b"xxx");
    let mut png = Vec::new();
    png::Encoder::new(&mut png, 60_000, 60_000).write_header().unwrap();
    let mut files = vec![
        ("PNG", png),
        // A square's side less one in 18 bits, and defaults for the rest.
        ("JPEG XL", [&[0xFF, 0x0A][..], &(2u32 << 1 | 59_999 << 3 | 1 << 21 | 3 << 24).to_le_bytes()].concat()),
        ("JPEG", patched(written(Format::Jpeg), &[0xFF, 0xC0], 3, &[0xEA, 0x60, 0xEA, 0x60])),
        ("TIFF", fixtures::tiff(1, 1, &[8], 1, &[0], enlarge)),
        ("AVIF", patched(written(Format::Avif), b"ispe", 4, &big_endian)),
        ("HEIC", patched(fixture!("ten_bit.heic").to_vec(), b"ispe", 4, &big_endian)),
        ("WebP", patched(fixture!("two_frames.webp").to_vec(), b"VP8X", 8, &[0x5F, 0xEA, 0, 0x5F, 0xEA, 0])),
        ("GIF", patched(fixture!("two_frames.gif").to_vec(), b"GIF89a", 0, &[0x60, 0xEA, 0x60, 0xEA])),
        ("BMP", patched(fixture!("ramps.bmp").to_vec(), b"BM", 16, &little_endian)),
        ("PSD", patched(fixture!("packed.psd").to_vec(), b"8BPS", 10, &big_endian)),
        ("PNM", b"P6 60000 60000 255\n".to_vec()),
        ("JPEG 2000", patched(fixture!("twelve_bit.j2k").to_vec(), &[0xFF, 0x51], 4, &big_endian)),
        ("OpenEXR", patched(exr, b"dataWindow\0box2i\0", 12, &[59_999u32.to_le_bytes(); 2].concat())),
    ];
    if cfg!(feature = "raw") {
        files.push(("DNG", fixtures::dng_with(2, 2, 2, &[0, 1, 1, 2], &[0; 4], enlarge)));
    }
    for (name, file) in files {
        assert_eq!(refusal(&file), "it is too large: 60000 x 60000 pixels, and the limit is 600 megapixels", "{name}");
    }
}

#[test]
fn a_few_bytes_cannot_claim_a_vast_canvas() {
    let mut gif = fixture!("two_frames.gif").to_vec();
    gif[6..10].copy_from_slice([24_000u16.to_le_bytes(); 2].as_flattened());
    let mut webp = fixture!("two_frames.webp").to_vec();
    let at = position(&webp, b"VP8X") + 12;
    webp[at..at + 6].copy_from_slice(&[0xBF, 0x5D, 0, 0xBF, 0x5D, 0]);
    for file in [gif, webp] {
        assert!(refusal(&file).starts_with("it claims 24000 x 24000 pixels"));
    }
}

#[test]
fn a_file_past_a_limit_is_refused_by_name() {
    let refusal_at_length = |start: &[u8], len| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, start).unwrap();
        file.as_file().set_len(len).unwrap();
        open(file.path()).unwrap_err().to_string()
    };
    assert!(refusal_at_length(fixture!("progressive.jpg"), 2_000_000_001).ends_with("this kind of file is 2 GB"));
    assert!(refusal_at_length(b"P5 30000 30000 255\n", 900_000_019).ends_with("the limit is 600 megapixels"));
}

#[test]
fn a_missing_end_marker_costs_nothing() {
    let png = encode(&noise(16, 16, 3, Depth::U8), &encoding(Format::Png, Depth::U8));
    for (file, marker_len) in [(fixture!("restarts.jpg"), 2), (fixture!("progressive.jpg"), 2), (&png, 12)] {
        let source = decode(&file[..file.len() - marker_len]);
        assert!(source.raster == decode(file).raster && source.notes.is_empty());
    }
}

#[test]
fn a_progressive_jpeg_cut_between_scans_is_truncated() {
    let file = fixture!("progressive.jpg");
    let first_scan = position(file, &[0xFF, 0xDA]);
    let tables: Vec<usize> = (first_scan..file.len()).filter(|&at| file[at..].starts_with(&[0xFF, 0xC4])).collect();
    assert!(tables.len() > 4);
    for end in tables {
        assert_eq!(refusal(&file[..end]), "the file is truncated");
    }
}

#[test]
fn a_file_whose_tail_is_zeros_is_refused() {
    let formats = [Format::Jpeg, Format::Png, Format::Avif];
    let written = formats.map(|format| encode(&noise(64, 64, 3, Depth::U8), &encoding(format, Depth::U8)));
    let others = [
        #[cfg(feature = "heic")]
        fixture!("blocks_444.heic"),
        fixture!("twelve_bit.j2k"),
        fixture!("two_frames.gif"),
    ];
    for file in written.iter().map(Vec::as_slice).chain(others) {
        for zeros in [40, file.len() / 3] {
            let mut damaged = file.to_vec();
            damaged[file.len() - zeros..].fill(0);
            assert!(refusal(&damaged).contains("truncated"), "{}", file[..12].escape_ascii());
        }
    }
}

#[test]
fn padding_before_a_restart_marker_costs_no_pixel() {
    let file = fixture!("restarts.jpg");
    let at = position(file, &[0xFF, 0xD1]);
    for padding in [[0x00; 24], [0xFF; 24], [0x55; 24]] {
        let padded = [&file[..at], &padding, &file[at..]].concat();
        assert_eq!(decode(&padded).raster, decode(file).raster);
        assert_eq!(refusal(&padded[..padded.len() - 30]), "the file is truncated");
    }
}

#[test]
fn what_is_no_image_is_refused_by_name_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("album")).unwrap();
    let files: [(_, &[u8]); 3] =
        [("empty.jpg", b""), ("text.bmp", b"BMX riders, in a list"), ("film.heic", b"\0\0\0\x10ftypmp42\0\0\0\0")];
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let causes = [
        ("absent.png", "os error 2"),
        ("album", "folder"),
        ("empty.jpg", "is empty"),
        ("text.bmp", "not an image"),
        ("film.heic", "not an image"),
    ];
    for (name, cause) in causes {
        let message = open(&folder.path().join(name)).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_jpeg_with_harmless_stray_bytes_opens() {
    let file = encode(&noise(16, 16, 3, Depth::U8), &encoding(Format::Jpeg, Depth::U8));
    for at in [position(&file, &[0xFF, 0xDB]), file.len() - 2] {
        assert_eq!(decode(&[&file[..at], &[0; 32], &file[at..]].concat()).raster, decode(&file).raster);
    }
}

#[test]
fn a_jpeg_whose_data_ends_early_is_refused_though_its_end_is_marked() {
    let file = encode(&noise(64, 64, 3, Depth::U8), &encoding(Format::Jpeg, Depth::U8));
    assert!(refusal(&[&file[..file.len() / 2], &[0xFF, 0xD9]].concat()).contains("truncated"));
}

#[test]
fn a_panic_becomes_its_message() {
    assert_eq!(unwind::catch(|| rayon::join(|| (), || panic!("lost at {}", 7))).map(drop), Err("lost at 7".to_owned()));
}
