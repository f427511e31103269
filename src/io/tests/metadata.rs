//! What is read of a photo's metadata, and what an export repeats.

use img_parts::jpeg::markers::{APP0, APP1, COM};

use super::*;
use crate::io::fixtures::{self, ramps};
use crate::io::ifd::kind::ASCII;
use crate::io::ifd::{Directory, Reader, Writer, kind, tag};
use crate::io::metadata::container::jpeg::{XMP_EXTENSION_ID, XMP_ID};

const FORMATS: [Format; 5] = [Format::Jpeg, Format::Png, Format::Tiff, Format::WebP, Format::Avif];
const MAKER_NOTE: u16 = 0x927C;

/// Some prefixes are not the usual ones, because only the address counts.
fn packet(attributes: &str, elements: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:t="http://ns.adobe.com/tiff/1.0/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xap="http://ns.adobe.com/xap/1.0/"
 xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:gain="http://ns.adobe.com/hdr-gain-map/1.0/"
 xmlns:G="http://ns.google.com/photos/1.0/camera/" xmlns:GAudio="http://ns.google.com/photos/1.0/audio/"
 xmlns:GPano="http://ns.google.com/photos/1.0/panorama/" xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#"
 xmlns:new="http://example.org/new/" {attributes}>{elements}</rdf:Description></rdf:RDF></x:xmpmeta>"#
    )
}

fn iptc(fields: &[(u8, &[u8])]) -> Vec<u8> {
    let field =
        |&(dataset, data): &(u8, &[u8])| [&[0x1C, 2, dataset], &(data.len() as u16).to_be_bytes()[..], data].concat();
    fields.iter().flat_map(field).collect()
}

fn texts(fields: &[(u16, &str)]) -> Directory {
    let mut directory = Directory::default();
    for (tag, text) in fields {
        directory.set_bytes(*tag, ASCII, format!("{text}\0").as_bytes());
    }
    directory
}

/// Stored as 24 by 16.
fn tiff(edit: impl FnOnce(&mut Directory)) -> Vec<u8> {
    fixtures::tiff(24, 16, &[8; 3], 2, ramps(24, 16, 3, Depth::U8).samples.bytes(), edit)
}

fn with_xmp(xmp: impl AsRef<[u8]>, orientation: u64) -> Source {
    decode(&tiff(|main| {
        main.set(tag::ORIENTATION, kind::SHORT, &[orientation]);
        main.set_bytes(tag::XMP, kind::BYTE, xmp.as_ref());
    }))
}

fn jpeg_with(marker: u8, payload: &[u8]) -> Vec<u8> {
    let plain = encode(&ramps(24, 16, 3, Depth::U8), &encoding(Format::Jpeg, Depth::U8));
    [&[0xFF, 0xD8, 0xFF, marker], &(payload.len() as u16 + 2).to_be_bytes()[..], payload, &plain[2..]].concat()
}

fn png_with(edit: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 2);
    encoder.set_color(png::ColorType::Rgb);
    edit(&mut encoder);
    encoder.write_header().unwrap().write_image_data(&[0; 12]).unwrap();
    file
}

fn export_as(
    source: &Source,
    raster: &Raster,
    format: Format,
    metadata: MetadataChoice,
    framing: Framing,
) -> save::Encoded {
    let encoding = FileOptions { metadata, ..encoding(format, raster.samples.depth()) };
    save::encode_with_notes(Rendered { raster, framing, gain_map: None }, &encoding, source, &AtomicBool::new(false))
        .unwrap()
}

fn export(source: &Source, format: Format, metadata: MetadataChoice) -> Vec<u8> {
    export_as(source, &source.raster, format, metadata, Framing::Whole).file
}

fn notes(source: &Source, format: Format, metadata: MetadataChoice) -> String {
    let raster = ramps(8, 8, 3, format.depths()[0]);
    export_as(source, &raster, format, metadata, Framing::Whole).notes.concat()
}

fn has(file: &[u8], text: &str) -> bool {
    contains(file, text.as_bytes())
}

/// The main and the EXIF directory of a file.
fn directories(file: &[u8]) -> (Directory, Directory) {
    let block = Metadata::from_file(file).exif.unwrap().to_block();
    let reader = Reader::new(&block).unwrap();
    let main = reader.first().unwrap();
    let photo = main.number(tag::EXIF).and_then(|offset| reader.directory(offset));
    (main, photo.unwrap_or_default())
}

fn detail(metadata: &Metadata, label: &str) -> Option<String> {
    metadata.details().into_iter().find(|row| row.0 == label).map(|row| row.1)
}

/// Random, as compressed data is.
fn base64(len: usize) -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let mut line = || (0..76).map(|_| random.alphanumeric()).collect::<String>() + "&#xA;";
    (0..len / 76).map(|_| line()).collect()
}

/// What says KEPT belongs in every export, PRIVATE only in one with `all`, and STALE in none.
fn talkative_photo() -> Source {
    let data = base64(2000);
    let xmp = packet(
        r#"e:GPSLatitude="PRIVATE-01" new:Where="PRIVATE-02" ps:City="PRIVATE-03" t:Orientation="STALE"
           gain:Version="STALE" G:HdrPlusMakernote="STALE" xap:Rating="4" ps:Credit='KEPT-01 "b"'"#,
        &format!(
            r#"<dc:title>KEPT-02 &amp; chips</dc:title>
<dc:subject><rdf:Bag><rdf:li>KEPT-03</rdf:li><rdf:li>geo:lat=PRIVATE-04</rdf:li></rdf:Bag></dc:subject>
<dc:creator><rdf:Seq><rdf:li rdf:value="KEPT-04" new:Home="PRIVATE-05"/></rdf:Seq></dc:creator>
<ps:TextLayers><rdf:Seq><rdf:li ps:LayerText="PRIVATE-06"/></rdf:Seq></ps:TextLayers>
<dc:rights xmlns:dc="http://example.org/impostor/">PRIVATE-07</dc:rights>
<GAudio:Data>{data}PRIVATE-08</GAudio:Data>
<xap:Thumbnails><rdf:Alt><rdf:li>STALE</rdf:li></rdf:Alt></xap:Thumbnails>
<xap:PageInfo><rdf:Seq><rdf:li xap:PageImage="STALE"/></rdf:Seq></xap:PageInfo>
<new:Layers><rdf:Bag><rdf:li><rdf:Description new:Pixels="{data}STALE"/></rdf:li></rdf:Bag></new:Layers>
<ps:Headline>data:image/png;base64,iVBORw0KGgo{}STALE</ps:Headline>"#,
            "A".repeat(60)
        ),
    );
    let binary = [b"\xFF\xD8\xFF\xE0STALE", fixtures::noise(20, 10, 3, Depth::U8).samples.bytes()].concat();
    decode(&tiff(|main| {
        main.fields.extend(texts(&[(tag::MAKE, "KEPT-05"), (269, "PRIVATE-09"), (316, "PRIVATE-10")]).fields);
        main.set(tag::ORIENTATION, kind::SHORT, &[6]);
        main.set_bytes(tag::XMP, kind::BYTE, xmp.as_bytes());
        let records = iptc(&[
            (120, b"KEPT-06"),
            (92, b"PRIVATE-11"),
            (25, b"geo:lon=PRIVATE-12"),
            (202, b"STALE"),
            (230, &binary),
        ]);
        main.set_bytes(tag::IPTC, kind::UNDEFINED, &records);
        main.set_bytes(tag::PHOTOSHOP, kind::BYTE, b"8BIM\x04\x0C\0\0\0\0\0\x06STALE!");
        let mut photo = texts(&[
            (0x9003, "2020:02:03 04:05:06"),
            (0xA430, "PRIVATE-13"),
            (0xA431, "PRIVATE-14"),
            (0xA434, "KEPT-07\0STALE"),
        ]);
        photo.set_bytes(MAKER_NOTE, kind::UNDEFINED, b"STALE");
        photo.set_bytes(0xC000, kind::UNDEFINED, &binary);
        photo.set_bytes(0x9286, kind::UNDEFINED, &[&[0; 8], &binary[..]].concat());
        photo.set(tag::PIXEL_WIDTH, kind::LONG, &[24]);
        main.children.extend([(tag::EXIF, photo), (tag::GPS, texts(&[(0x12, "PRIVATE-15")]))]);
    }))
}

#[test]
fn all_eight_orientations_come_upright_from_exif_or_from_xmp() {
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
        let xmp = |value| packet(&format!("t:Orientation='{value}'"), "");
        let in_exif = fixtures::tiff(width, 6 / width, &[8], 1, data, |main| {
            main.set(tag::ORIENTATION, kind::SHORT, &[value]);
            main.set_bytes(tag::XMP, kind::BYTE, xmp(3).as_bytes());
        });
        let in_xmp = fixtures::tiff(width, 6 / width, &[8], 1, data, |main| {
            main.set_bytes(tag::XMP, kind::BYTE, xmp(value).as_bytes())
        });
        for file in [in_exif, in_xmp] {
            let raster = decode(&file).raster;
            assert_eq!((raster.width, raster.samples.bytes()), (3, &b"123456"[..]), "orientation {value}");
        }
    }
}

#[test]
fn the_default_keeps_only_what_is_listed_and_all_keeps_the_rest() {
    let source = talkative_photo();
    for format in FORMATS {
        let [all, default, none] = MetadataChoice::ALL.map(|choice| export(&source, format, choice));
        for kept in (1..=7).map(|number| format!("KEPT-{number:02}")) {
            assert!(has(&all, &kept) && has(&default, &kept), "{kept} in {format:?}");
        }
        for private in (1..=15).map(|number| format!("PRIVATE-{number:02}")) {
            assert!(has(&all, &private), "{private} in {format:?}");
        }
        assert!(!has(&default, "PRIVATE"), "{format:?}");
        assert!(!has(&none, "PRIVATE") && !has(&none, "KEPT"), "{format:?}");
    }
}

#[test]
fn no_export_carries_a_picture_or_what_described_the_old_pixels() {
    let mut trailer = jpeg_with(APP0, b"JFXX\0\x10STALE");
    trailer.extend(b"\xFF\xD8\xFF\xE0STALE");
    let in_text = png_with(|png| png.add_text_chunk("Preview".into(), base64(600) + "STALE").unwrap());
    for source in [talkative_photo(), decode(&trailer), decode(&in_text)] {
        for format in FORMATS {
            for choice in MetadataChoice::ALL {
                let file = export(&source, format, choice);
                assert!(!has(&file, "STALE") && !has(&file, "hdr-gain-map"), "{format:?} with {choice:?}");
            }
        }
    }
}

#[test]
fn an_export_describes_its_own_pixels_and_can_be_exported_again() {
    let source = talkative_photo();
    for format in FORMATS {
        let file = export(&source, format, MetadataChoice::NoGps);
        let again = decode(&file);
        assert_eq!((again.raster.width, again.raster.height), (16, 24), "{format:?} is not turned twice");
        let (main, photo) = directories(&file);
        assert_eq!(main.number(tag::ORIENTATION), Some(1));
        assert_eq!(photo.bytes(0x9003), Some(&b"2020:02:03 04:05:06\0"[..]));
        assert_eq!(photo.number(tag::PIXEL_WIDTH), (format != Format::Tiff).then_some(16));

        let second = export(&again, Format::Jpeg, MetadataChoice::NoGps);
        assert!(
            has(&second, "<dc:title>KEPT-02 &amp; chips</dc:title>") && has(&second, "<xmp:Rating>4<"),
            "{format:?}"
        );
        assert_eq!(contains(&file, &iptc(&[(120, b"KEPT-06")])), matches!(format, Format::Jpeg | Format::Tiff));
    }
}

#[test]
fn xmp_as_scripts_write_it_keeps_its_copyright() {
    let notice = "© Smith & Sons; R&D <ann@example.org>";
    let in_element = packet("e:GPSLatitude='PRIVATE'", &format!("<dc:rights>{notice}</dc:rights>"));
    let in_attribute = packet(&format!("dc:rights='{notice}'"), "");
    let latin_1 = encoding_rs::WINDOWS_1252.encode(&in_element).0.into_owned();
    let utf_16 = in_element.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let variants = [
        in_element.replace('©', "&copy;"),
        in_element.replace('©', "&#169;\x01"),
        in_element.replace(notice, &format!("<![CDATA[{notice}]]>")),
        in_element.replace("xmlns:dc=", "xmlns:unused="),
        in_element.clone() + "\0\0",
        in_attribute,
    ];
    for xmp in variants.map(String::into_bytes).into_iter().chain([latin_1, utf_16]) {
        let source = with_xmp(&xmp, 1);
        let file = export(&source, Format::Jpeg, MetadataChoice::NoGps);
        let expected = "<dc:rights>© Smith &amp; Sons; R&amp;D &lt;ann@example.org&gt;</dc:rights>";
        assert!(has(&file, expected) && !has(&file, "PRIVATE"), "{}", String::from_utf8_lossy(&xmp));
        assert_eq!(notes(&source, Format::Jpeg, MetadataChoice::NoGps), "");
    }
}

#[test]
fn damaged_xmp_keeps_what_can_be_read_and_says_so() {
    let whole =
        packet("", "<dc:rights>KEPT</dc:rights><dc:title>Fish</dc:title><e:GPSLatitude>PRIVATE</e:GPSLatitude>");
    let cut = whole[..whole.find("Fish").unwrap()].to_owned();
    for xmp in [whole.replace("</dc:title>", ""), cut, whole.replace("Fish", &"<new:a>".repeat(100_000))] {
        let source = with_xmp(xmp, 1);
        let file = export(&source, Format::Jpeg, MetadataChoice::NoGps);
        assert!(has(&file, "KEPT") && !has(&file, "PRIVATE"));
        assert!(notes(&source, Format::Jpeg, MetadataChoice::NoGps).contains("XMP is damaged"));
    }
}

#[test]
fn only_the_bulk_of_large_xmp_goes_into_a_jpegs_extension() {
    let ancestors: String = (0..4000).map(|number| format!("<rdf:li>xmp.did:{number:032}</rdf:li>")).collect();
    let elements =
        format!("<ps:DocumentAncestors><rdf:Bag>{ancestors}</rdf:Bag></ps:DocumentAncestors><dc:title>Fish</dc:title>");
    let source = with_xmp(packet("xap:Rating='4'", &elements), 1);
    let file = export(&source, Format::Jpeg, MetadataChoice::All);
    let standard = &file[position(&file, XMP_ID)..position(&file, XMP_EXTENSION_ID)];
    assert!(has(standard, ">Fish<") && has(standard, "Rating>4<") && !has(standard, "xmp.did"));
    assert!(has(&export(&decode(&file), Format::Png, MetadataChoice::All), &ancestors));
    assert_eq!(notes(&source, Format::Jpeg, MetadataChoice::All), "");
}

#[test]
fn a_jpeg_opens_however_much_stands_before_its_pixels() {
    let plain = jpeg_with(COM, b"At the lake");
    let segment = [&[0xFF, 0xE9, 0xFF, 0xFF][..], &[0; 65533]].concat();
    let file = [&plain[..2], &segment.repeat(1100), &plain[2..]].concat();
    assert_eq!(decode(&file).metadata.comment.as_deref(), Some("At the lake"));
}

#[test]
fn what_does_not_fit_is_named() {
    let title = "long ".repeat(30_000);
    let long = decode(&tiff(|main| {
        main.fields.extend(texts(&[(270, &title), (tag::MAKE, "Pinhole")]).fields);
        main.set_bytes(tag::XMP, kind::BYTE, packet("", &format!("<dc:title>{title}</dc:title>")).as_bytes());
        main.set_bytes(tag::IPTC, kind::UNDEFINED, &iptc(&[(118, b"Ann")]));
    }));
    let file = export(&long, Format::Jpeg, MetadataChoice::All);
    assert_eq!(directories(&file).0.bytes(tag::MAKE), Some(&b"Pinhole\0"[..]));
    assert_eq!(decode(&file).metadata.xmp.text("dc:title"), Some(title.trim()));
    let in_jpeg = notes(&long, Format::Jpeg, MetadataChoice::All);
    assert!(in_jpeg.contains("the description") && in_jpeg.contains("extension"), "{in_jpeg}");
    assert!(notes(&long, Format::WebP, MetadataChoice::All).contains("2:118"));
    assert!(notes(&long, Format::Exr, MetadataChoice::NoGps).contains("OpenEXR has no place"));
    assert_eq!(notes(&long, Format::Tiff, MetadataChoice::All) + &notes(&long, Format::Exr, MetadataChoice::None), "");

    let png = decode(&png_with(|png| png.add_text_chunk("Seed\x1b[2J".into(), "42".into()).unwrap()));
    assert!(notes(&png, Format::Jpeg, MetadataChoice::All).contains("Seed [2J"));
    assert!(has(&export(&png, Format::Png, MetadataChoice::All), "\x0042"));
    assert!(!has(&export(&png, Format::Png, MetadataChoice::NoGps), "Seed"));
}

#[test]
fn the_resolution_is_kept_wherever_it_stood() {
    let per_metre = png::PixelDimensions { xppu: 11811, yppu: 11811, unit: png::Unit::Meter };
    let photoshop = b"8BIM\x03\xED\0\0\0\0\0\x10\x01\x2C\0\0\0\x01\0\x01\x01\x2C\0\0\0\x01\0\x01";
    let files = [
        jpeg_with(APP0, b"JFIF\0\x01\x01\x01\x01\x2C\x01\x2C\0\0"),
        png_with(|png| png.set_pixel_dims(Some(per_metre))),
        tiff(|main| {
            main.set_bytes(tag::XMP, kind::BYTE, packet("t:XResolution='600/2' t:YResolution='300'", "").as_bytes())
        }),
        tiff(|main| {
            main.set(tag::X_RESOLUTION, kind::RATIONAL, &[72, 1]);
            main.set_bytes(tag::PHOTOSHOP, kind::BYTE, photoshop);
        }),
        tiff(|main| {
            main.set(tag::X_RESOLUTION, kind::RATIONAL, &[11811, 100]);
            main.set(tag::RESOLUTION_UNIT, kind::SHORT, &[3]);
        }),
    ];
    for source in files.map(|file| decode(&file)) {
        for choice in MetadataChoice::ALL {
            assert!(contains(&export(&source, Format::Jpeg, choice), b"JFIF\0\x01\x01\x01\x01\x2C\x01\x2C"));
            assert!(contains(&export(&source, Format::Png, choice), b"pHYs\0\0\x2E\x23\0\0\x2E\x23\x01"));
        }
        for format in [Format::Tiff, Format::WebP, Format::Avif] {
            let (main, _) = directories(&export(&source, format, MetadataChoice::NoGps));
            assert_eq!((main.ratios(tag::Y_RESOLUTION), main.number(tag::RESOLUTION_UNIT)), (vec![300.0], Some(2)));
        }
    }
}

#[test]
fn the_lens_and_iso_of_a_maker_note_move_into_standard_exif() {
    // A directory that will lie at `offset` from where its own offsets count.
    let directory_at = |offset: usize, fields: &[(u16, u16, &[u64])]| {
        let mut directory = Directory::default();
        for (tag, kind, numbers) in fields {
            directory.set(*tag, *kind, numbers);
        }
        let mut writer = Writer::new(false);
        writer.append(&vec![0; offset - 8]);
        writer.finish(&directory).split_off(offset)
    };
    let name: Vec<u64> = "Zoom 12-40mm\0".bytes().map(u64::from).collect();
    let nikon =
        [(0x25, kind::UNDEFINED, &[84, 1, 12, 0][..]), (0x84, kind::RATIONAL, &[28, 1, 300, 1, 35, 10, 56, 10])];
    let canon = [(0x04, kind::SHORT, &[6, 32, 160][..]), (0x95, ASCII, &name)];
    let panasonic = [(0x3C, kind::SHORT, &[80][..]), (0x51, ASCII, &name)];
    let fujifilm = [(0x1404, kind::RATIONAL, &[23, 1][..]), (0x1406, kind::RATIONAL, &[2, 1])];
    let sony = [(0xB02A, kind::BYTE, &[0, 0, 0x70, 0x02, 0x00, 0x28, 0x28, 0][..])];
    let olympus =
        [directory_at(12, &[(0x2010, kind::LONG, &[30])]), directory_at(30, &[(0x203, ASCII, &name)])].concat();
    // The note lies after the header, a main directory of two entries with a make of 6 bytes, and a directory of one.
    let start = 8 + 30 + 6 + 18;
    let moved_canon = [&directory_at(200, &canon)[..], b"II*\0\xC8\0\0\0"].concat();
    let cameras: [(&str, &[u8], Vec<u8>, &str); 8] = [
        ("NIKON", b"Nikon\0\x02\x10\0\0II*\0\x08\0\0\0", directory_at(8, &nikon), "28-300mm f/3.5-5.6, ISO 400"),
        ("Canon", b"", directory_at(start, &canon), "Zoom 12-40mm, ISO 200"),
        ("Canon", b"", moved_canon, "Zoom 12-40mm, ISO 200"),
        ("Leica", b"Panasonic\0\0\0", directory_at(start + 12, &panasonic), "Zoom 12-40mm, ISO 80"),
        ("Fuji ", b"FUJIFILM\x0C\0\0\0", directory_at(12, &fujifilm), "23mm f/2, ISO 0"),
        ("SONY ", b"SONY DSC \0\0\0", directory_at(start + 12, &sony), "70-200mm f/2.8, ISO 0"),
        ("OM   ", b"OLYMPUS\0II\x03\0", olympus, "Zoom 12-40mm, ISO 0"),
        ("RICOH", b"AOC\0II", directory_at(start + 6, &[(0x14, kind::SHORT, &[11])]), ", ISO 320"),
    ];
    for (make, header, directory, expected) in cameras {
        let mut main = texts(&[(tag::MAKE, make)]);
        main.children.entry(tag::EXIF).or_default().set_bytes(
            MAKER_NOTE,
            kind::UNDEFINED,
            &[header, &directory].concat(),
        );
        let source = decode(&jpeg_with(APP1, &[b"Exif\0\0", &Writer::new(false).finish(&main)[..]].concat()));
        let (_, photo) = directories(&export(&source, Format::Jpeg, MetadataChoice::NoGps));
        let lens = String::from_utf8_lossy(photo.bytes(0xA434).unwrap_or_default()).replace('\0', "");
        assert_eq!(format!("{lens}, ISO {}", photo.number(0x8827).unwrap_or(0)), expected, "{make}");
    }
}

#[test]
fn iptc_reaches_every_format_as_xmp_and_xmp_overrules_it() {
    let records =
        iptc(&[(120, b"caf\xE9"), (25, "öl".as_bytes()), (25, b"sea"), (116, b"Ann"), (5, b"old"), (55, b"20190504")]);
    let xmp = packet("dc:title='new'", "<dc:subject><rdf:Bag><rdf:li>sea</rdf:li></rdf:Bag></dc:subject>");
    let source = decode(&tiff(|main| {
        main.set_bytes(tag::IPTC, kind::UNDEFINED, &records);
        main.set_bytes(tag::XMP, kind::BYTE, xmp.as_bytes());
    }));
    for format in FORMATS {
        let file = export(&source, format, MetadataChoice::NoGps);
        for expected in [
            "<dc:description><rdf:Alt><rdf:li xml:lang=\"x-default\">café<",
            "<dc:subject><rdf:Bag><rdf:li>sea</rdf:li><rdf:li>öl</rdf:li></rdf:Bag>",
            "<dc:rights><rdf:Alt><rdf:li xml:lang=\"x-default\">Ann<",
            "<dc:title>new<",
            "<photoshop:DateCreated>2019-05-04<",
        ] {
            assert!(has(&file, expected), "{expected} in {format:?}");
        }
    }
}

#[test]
fn a_pngs_text_and_a_jpegs_comment_reach_every_format() {
    let png = decode(&png_with(|png| {
        png.add_text_chunk("Author".into(), "Inès".into()).unwrap();
        png.add_ztxt_chunk("Copyright".into(), "(c) 2021".into()).unwrap();
        png.add_itxt_chunk("Title".into(), "港".into()).unwrap();
        png.add_text_chunk("Description".into(), "Boats".into()).unwrap();
        png.add_text_chunk("Comment".into(), "At the lake".into()).unwrap();
    }));
    let jpeg = decode(&jpeg_with(COM, b"At the lake\0"));
    for format in FORMATS {
        let xmp = decode(&export(&png, format, MetadataChoice::NoGps)).metadata.xmp;
        let found = ["dc:creator", "dc:rights", "dc:title", "dc:description"].map(|name| xmp.text(name));
        assert_eq!(found, ["Inès", "(c) 2021", "港", "Boats"].map(Some), "{format:?}");
        let comment: &[u8] = match format {
            Format::Jpeg => b"\xFF\xFE\0\x0DAt the lake",
            Format::Png => b"tEXtComment\0At the lake",
            _ => b"ASCII\0\0\0At the lake",
        };
        for source in [&png, &jpeg] {
            assert!(contains(&export(source, format, MetadataChoice::NoGps), comment), "{format:?}");
            assert!(!has(&export(source, format, MetadataChoice::None), "lake"), "{format:?}");
        }
    }
    assert!(has(&export(&png, Format::Png, MetadataChoice::NoGps), "tEXtCopyright\0(c) 2021"));
}

#[test]
fn the_date_is_found_in_any_field_of_any_format() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("photo");
    let date = |file: &[u8]| {
        std::fs::write(&path, file).unwrap();
        probe::date(&path)
    };
    let unset = "0000:00:00 00:00:00";
    let in_exif = |modified, taken, digitized| {
        tiff(|main| {
            main.fields.extend(texts(&[(306, modified)]).fields);
            main.children.insert(tag::EXIF, texts(&[(0x9003, taken), (0x9004, digitized)]));
        })
    };
    let mut files = vec![
        in_exif("2024:01:01 00:00:00", "2019:05:04 10:00:00", "2023:01:01 00:00:00"),
        in_exif("2024:01:01 00:00:00", unset, "2019:05:04 10:00:00"),
        in_exif("2019:05:04 10:00:00", unset, ""),
        png_with(|png| png.add_text_chunk("Creation Time".into(), "Sat, 04 May 2019 10:00:00 GMT".into()).unwrap()),
    ];
    for property in ["e:DateTimeOriginal", "e:DateTimeDigitized", "ps:DateCreated", "xap:CreateDate", "xap:ModifyDate"]
    {
        let xmp = packet(&format!("{property}='2019-05-04T23:30:00-08:00'"), "");
        files.push(tiff(|main| main.set_bytes(tag::XMP, kind::BYTE, xmp.as_bytes())));
    }
    for (index, file) in files.iter().enumerate() {
        assert_eq!(date(file).as_deref(), Some("2019-05-04"), "file {index}");
        for format in FORMATS {
            let exported = export(&decode(file), format, MetadataChoice::NoGps);
            assert_eq!(date(&exported).as_deref(), Some("2019-05-04"), "file {index} as {format:?}");
        }
    }
    assert_eq!(date(&in_exif(unset, unset, unset)), None);
}

#[test]
fn the_date_is_found_in_the_containers_that_are_only_read() {
    let boxed = |name: &[u8], data: &[u8]| [&(8 + data.len() as u32).to_be_bytes(), name, data].concat();
    let photo = texts(&[(0x9003, "2019:05:04 10:00:00")]);
    let mut main = Directory::default();
    main.children.insert(tag::EXIF, photo.clone());
    let exif = Writer::new(false).finish(&main);
    let len = (exif.len() as u32).to_be_bytes();

    let canon = [
        0x85C0B687_820F11E0_8111F4CE_462B6A48u128.to_be_bytes().to_vec(),
        boxed(b"CMT1", &Writer::new(false).finish(&texts(&[(tag::MAKE, "Canon")]))),
        boxed(b"CMT2", &Writer::new(false).finish(&photo)),
    ];
    let cr3 = [boxed(b"ftyp", b"crx "), boxed(b"moov", &boxed(b"uuid", &canon.concat()))].concat();
    let raf = [
        &b"FUJIFILMCCD-RAW "[..],
        &[0; 68],
        &88u32.to_be_bytes(),
        &jpeg_with(APP1, &[b"Exif\0\0", &exif[..]].concat()),
    ]
    .concat();
    let mrw = [&b"\0MRM"[..], &(8 + exif.len() as u32).to_be_bytes(), b"\0TTW", &len, &exif].concat();
    let psd =
        [&b"8BPS"[..], &[0; 26], &(12 + exif.len() as u32).to_be_bytes(), b"8BIM\x04\x22\0\0", &len, &exif].concat();
    let jp2 = [boxed(b"jP  ", b"\r\n\x87\n"), boxed(b"uuid", &[b"JpgTiffExif->JP2", &exif[..]].concat())].concat();
    // Brotli's header for a block that is stored as it is, and its empty last block.
    let stored = ((exif.len() as u32 + 3) << 4 | 1 << 20).to_le_bytes();
    let jxl = [boxed(b"JXL ", b"\r\n\x87\n"), boxed(b"brob", &[b"Exif", &stored[..3], &[0; 4], &exif, &[3]].concat())]
        .concat();
    for (name, file) in [("CR3", cr3), ("RAF", raf), ("MRW", mrw), ("PSD", psd), ("JPEG 2000", jp2), ("JPEG XL", jxl)] {
        assert_eq!(detail(&Metadata::from_file(&file), "Taken").as_deref(), Some("2019-05-04 10:00:00"), "{name}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn finding_the_date_reads_little_of_a_large_file() {
    let bytes_read = || -> usize {
        let counts = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("photo");
    let source = with_xmp(packet("xap:CreateDate='2019-05-04'", ""), 1);
    for format in FORMATS {
        let raster = fixtures::noise(320, 320, 3, Depth::U8);
        let file = export_as(&source, &raster, format, MetadataChoice::NoGps, Framing::Whole).file;
        std::fs::write(&path, &file).unwrap();
        let before = bytes_read();
        assert_eq!(probe::date(&path).as_deref(), Some("2019-05-04"));
        let read = bytes_read() - before;
        assert!(read < 20_000 && file.len() > 60_000, "{read} of {} bytes of {format:?}", file.len());
    }
}

fn face(size: &str, x: f64, y: f64) -> String {
    let area = format!("<r:Area a:x='{x}' a:y='{y}' a:w='0.25' a:h='0.2' a:unit='normalized'/>");
    let list = format!(
        "<r:RegionList><rdf:Bag><rdf:li><rdf:Description r:Name='Ann'>{area}</rdf:Description></rdf:li></rdf:Bag></r:RegionList>"
    );
    packet("", &format!("<r:Regions rdf:parseType='Resource'><r:AppliedToDimensions {size}/>{list}</r:Regions>"))
}

#[test]
fn a_face_stays_on_its_pixel_when_the_photo_is_turned_upright() {
    let stored = with_xmp("", 1).raster;
    let pixel_at = |raster: &Raster, x: f64, y: f64| {
        let index =
            (y * f64::from(raster.height)) as usize * raster.width as usize + (x * f64::from(raster.width)) as usize;
        raster.samples.bytes()[3 * index..][..3].to_vec()
    };
    for orientation in 1..=8 {
        let source = with_xmp(face("d:w='24' d:h='16'", 0.3, 0.59), orientation);
        let file = export(&source, Format::Tiff, MetadataChoice::All);
        let number = |name: &str| -> f64 {
            let rest = &file[position(&file, format!("<{name}>").as_bytes()) + name.len() + 2..];
            String::from_utf8_lossy(&rest[..position(rest, b"<")]).parse().unwrap()
        };
        let upright = &source.raster;
        assert_eq!(
            pixel_at(upright, number("stArea:x"), number("stArea:y")),
            pixel_at(&stored, 0.3, 0.59),
            "{orientation}"
        );
        assert_eq!(number("stDim:w"), f64::from(upright.width));
        assert_eq!(number("stArea:w"), if upright.width == 24 { 0.25 } else { 0.2 });
    }
}

#[test]
fn regions_and_panorama_sizes_follow_a_resize_and_go_with_any_other_change() {
    let sizes = "GPano:FullPanoWidthPixels='48' GPano:CroppedAreaTopPixels='4' rdf:about=";
    let source = with_xmp(face("d:w='24' d:h='16'", 0.3, 0.59).replace("rdf:about=", sizes), 1);
    let half = ramps(12, 8, 3, Depth::U8);
    let resized = export_as(&source, &half, Format::Jpeg, MetadataChoice::All, Framing::Whole);
    for expected in ["FullPanoWidthPixels>24<", "CroppedAreaTopPixels>2<", "stDim:w>12<", "stArea:x>0.3<"] {
        assert!(has(&resized.file, expected), "{expected}");
    }
    assert_eq!(resized.notes, [""; 0]);

    let cropped = export_as(&source, &half, Format::Jpeg, MetadataChoice::All, Framing::Changed);
    assert!(!has(&cropped.file, "GPano") && !has(&cropped.file, "mwg-rs"));
    assert_eq!(cropped.notes.len(), 2);
    let drawn_upright = with_xmp(face("d:w='16' d:h='24'", 0.3, 0.59), 6);
    assert!(!has(&export(&drawn_upright, Format::Jpeg, MetadataChoice::All), "mwg-rs"));
}

#[test]
fn no_control_character_is_shown() {
    let source = decode(&tiff(|main| {
        main.fields.extend(texts(&[(tag::MODEL, "A\x1b[2J\u{9b}B")]).fields);
        main.set_bytes(tag::XMP, kind::BYTE, packet("dc:rights='C&#x1b;]0;D&#10;E'", "").as_bytes());
    }));
    assert_eq!(detail(&source.metadata, "Camera").unwrap(), "A [2J B");
    assert_eq!(detail(&source.metadata, "Copyright").unwrap(), "C ]0;D E");
}

#[test]
fn mutated_metadata_never_stops_an_export() {
    let source = talkative_photo();
    let raster = ramps(8, 8, 3, Depth::U8);
    for format in FORMATS {
        let whole = export(&source, format, MetadataChoice::All);
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut file = whole.clone();
            for _ in 0..8 {
                file[random.usize(..whole.len())] = random.choice(*b"\0\x01\xFF<>&:\"/").unwrap();
            }
            let damaged = Source { metadata: Metadata::from_file(&file), ..source.clone() };
            let exported = export_as(&damaged, &raster, Format::Jpeg, MetadataChoice::All, Framing::Whole);
            assert!(!Metadata::from_file(&exported.file).xmp.is_damaged, "{format:?} with seed {seed}");
        }
    }
}
