//! Orientation, and what an export repeats.

use super::*;
use crate::io::fixtures::{self, ASCII, ramps};
use crate::io::ifd::{Directory, Reader, kind, tag};

const XMP: &str = r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:t="http://ns.adobe.com/tiff/1.0/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:gain="http://ns.adobe.com/hdr-gain-map/1.0/"
 xmlns:dji="http://www.dji.com/drone-dji/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 e:GPSLatitude="SECRET-1" dji:GpsLongtitude="SECRET-2" t:Orientation="STALE-1" gain:Version="STALE-2" dc:source='a "b"'>
<dc:title>Fish &amp; chips</dc:title><dc:coverage rdf:parseType="Resource"><e:GPSLongitude>SECRET-3</e:GPSLongitude></dc:coverage>
<xmp:Thumbnails><rdf:Alt><rdf:li>STALE-3</rdf:li></rdf:Alt></xmp:Thumbnails></rdf:Description></rdf:RDF></x:xmpmeta>"#;

const FORMATS: [Format; 5] = [Format::Jpeg, Format::Png, Format::Tiff, Format::WebP, Format::Avif];

fn photo(xmp: &str) -> Source {
    let with_text = |tag, text: &[u8]| {
        let mut directory = Directory::default();
        directory.set_bytes(tag, ASCII, text);
        directory
    };
    decode(&fixtures::tiff(24, 16, &[8; 3], 2, ramps(24, 16, 3, Depth::U8).samples.bytes(), |main| {
        main.set(tag::ORIENTATION, kind::SHORT, &[6]);
        main.set_bytes(tag::MAKE, ASCII, b"Pinhole\0");
        main.set_bytes(tag::XMP, kind::BYTE, xmp.as_bytes());
        main.set_bytes(tag::IPTC, kind::UNDEFINED, b"\x1C\x02\x78\0\x07Caption");
        let mut exif = with_text(0x9003, b"2020:02:03 04:05:06\0");
        exif.set_bytes(0x927C, kind::UNDEFINED, b"STALE-4");
        exif.set(0xA002, kind::LONG, &[24]);
        main.children.extend([(tag::EXIF, exif), (tag::GPS, with_text(0x12, b"SECRET-4\0"))]);
    }))
}

fn export(source: &Source, format: Format, metadata: MetadataChoice) -> Vec<u8> {
    encode_from(source, &source.raster, &Encoding { metadata, ..encoding(format, Depth::U8) })
}

#[test]
fn all_eight_orientations_come_upright() {
    // The stored rows of an upright 123/456, as the TIFF standard defines each value.
    let stored: [(u32, &[u8; 6]); 8] = [
        (3, b"123456"),
        (3, b"321654"),
        (3, b"654321"),
        (3, b"456123"),
        (2, b"142536"),
        (2, b"362514"),
        (2, b"635241"),
        (2, b"415263"),
    ];
    for (value, (width, data)) in (1..).zip(stored) {
        let file =
            fixtures::tiff(width, 6 / width, &[8], 1, data, |main| main.set(tag::ORIENTATION, kind::SHORT, &[value]));
        let raster = decode(&file).raster;
        assert_eq!((raster.width, raster.samples.bytes()), (3, &b"123456"[..]), "orientation {value}");
    }
}

#[test]
fn exif_and_xmp_carry_over_without_what_is_stale() {
    let source = photo(XMP);
    for format in FORMATS {
        let file = export(&source, format, MetadataChoice::NoGps);
        assert!(!contains(&file, b"STALE") && !contains(&file, b"hdr-gain-map"), "{format:?}");
        let again = decode(&file);
        assert_eq!((again.raster.width, again.raster.height), (16, 24), "{format:?} is not turned twice");

        let block = again.metadata.exif.unwrap().to_block();
        let reader = Reader::new(&block).unwrap();
        let main = reader.first().unwrap();
        let exif = reader.directory(main.number(tag::EXIF).unwrap()).unwrap();
        assert_eq!((main.bytes(tag::MAKE), main.number(tag::ORIENTATION)), (Some(&b"Pinhole\0"[..]), Some(1)));
        assert_eq!(exif.bytes(0x9003), Some(&b"2020:02:03 04:05:06\0"[..]));
        assert_eq!(exif.number(0xA002), (format != Format::Tiff).then_some(16));
        let xmp = again.metadata.xmp.unwrap();
        assert!(contains(&xmp, b"<dc:title>Fish &amp; chips</dc:title>") && contains(&xmp, b"\"a &quot;b&quot;\""));
        assert_eq!(again.metadata.iptc == source.metadata.iptc, matches!(format, Format::Jpeg | Format::Tiff));
    }
}

#[test]
fn the_position_is_written_only_when_asked() {
    let source = photo(XMP);
    for format in FORMATS {
        let [all, no_gps, none] = MetadataChoice::ALL.map(|choice| export(&source, format, choice));
        assert!((1..=4).all(|i| contains(&all, format!("SECRET-{i}").as_bytes())), "{format:?}");
        assert!(!contains(&no_gps, b"SECRET") && contains(&no_gps, b"Pinhole"), "{format:?}");
        assert!(
            [&b"SECRET"[..], b"Pinhole", b"Fish", b"Caption"].iter().all(|text| !contains(&none, text)),
            "{format:?}"
        );
    }
}

#[test]
fn xmp_that_cannot_be_parsed_is_left_out() {
    let file = export(&photo(&XMP.replace("</dc:title>", "")), Format::Jpeg, MetadataChoice::NoGps);
    assert!(!contains(&file, b"SECRET") && !contains(&file, b"Fish"));
}

#[test]
fn xmp_larger_than_a_jpeg_segment_carries_over() {
    let title = "long ".repeat(30_000);
    let again = decode(&export(&photo(&XMP.replace("Fish", &title)), Format::Jpeg, MetadataChoice::NoGps));
    assert!(String::from_utf8(again.metadata.xmp.unwrap()).unwrap().contains(&title));
}

#[test]
fn exif_larger_than_a_jpeg_segment_loses_only_its_largest_field() {
    let source = decode(&fixtures::tiff(1, 1, &[8; 3], 2, &[0; 3], |main| {
        main.set_bytes(270, ASCII, &[b'a'; 70_000]);
        main.set_bytes(tag::MAKE, ASCII, b"Pinhole\0");
    }));
    let again = decode(&export(&source, Format::Jpeg, MetadataChoice::All));
    assert!(contains(&again.metadata.exif.unwrap().to_block(), b"Pinhole"));
}
