//! XMP, copied property by property.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::name::QName;
use quick_xml::{Reader, Writer};

/// Schemas about data that an export does not have: gain maps, depth maps, motion photos, and develop settings that
/// another editor would apply a second time.
const STALE_SCHEMAS: [&str; 9] = [
    "ns.adobe.com/hdr-gain-map/",
    "ns.adobe.com/camera-raw-settings/",
    "ns.adobe.com/xmp/note/",
    "ns.apple.com/HDRGainMap/",
    "ns.apple.com/pixeldatainfo/",
    "ns.google.com/photos/1.0/container/",
    "ns.google.com/photos/1.0/depthmap/",
    "ns.google.com/photos/1.0/image/",
    "ns.google.com/photos/dd/",
];

/// Properties that describe the old file's pixels, as schema and start of name.
#[rustfmt::skip]
const STALE_PROPERTIES: [(&str, &[&str]); 6] = [
    ("ns.adobe.com/tiff/", &[
        "Orientation", "ImageWidth", "ImageLength", "BitsPerSample", "Compression", "PhotometricInterpretation",
        "SamplesPerPixel", "PlanarConfiguration", "YCbCr", "NativeDigest",
    ]),
    ("ns.adobe.com/exif/", &["PixelXDimension", "PixelYDimension", "ColorSpace", "MakerNote", "NativeDigest"]),
    ("ns.adobe.com/xap/", &["Thumbnails"]),
    ("ns.adobe.com/photoshop/", &["ICCProfile", "ColorMode"]),
    ("ns.google.com/photos/1.0/camera/", &["MotionPhoto", "MicroVideo"]),
    ("purl.org/dc/elements/", &["format"]),
];

/// Drones and phones put the position in schemas of their own, so it is found by name. The misspelling is DJI's.
const POSITION_WORDS: [&str; 7] =
    ["gps", "latitude", "longitude", "longtitude", "altitude", "coordinates", "geolocation"];

/// Gives nothing for a packet that is not well-formed, because what it hides cannot be known.
pub fn for_export(packet: &[u8], keep_gps: bool) -> Option<Vec<u8>> {
    let text = std::str::from_utf8(packet).ok()?.trim_end_matches('\0');
    let mut reader = Reader::from_str(text);
    let mut writer = Writer::new(Vec::new());
    let mut filter = Filter { keep_gps, schemas: HashMap::new() };
    let mut depth = 0usize;
    loop {
        let event = match reader.read_event().ok()? {
            Event::Start(element) => {
                let (kept, wanted) = filter.apply(&element)?;
                if !wanted {
                    reader.read_to_end(element.name()).ok()?;
                    continue;
                }
                depth += 1;
                Event::Start(kept)
            }
            Event::Empty(element) => match filter.apply(&element)? {
                (kept, true) => Event::Empty(kept),
                _ => continue,
            },
            Event::End(element) => {
                depth = depth.checked_sub(1)?;
                Event::End(element)
            }
            event @ (Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) if depth > 0 => event,
            Event::Eof => break,
            _ => continue,
        };
        writer.write_event(event).ok()?;
    }
    let body = writer.into_inner();
    let head = "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n";
    (depth == 0 && !body.is_empty()).then(|| [head.as_bytes(), &body, b"\n<?xpacket end=\"w\"?>"].concat())
}

/// Adds the properties of a JPEG's extension packet to its main one.
pub fn merge(main: &[u8], extension: &[u8]) -> Option<Vec<u8>> {
    const END: &str = "</rdf:RDF>";
    let (main, extension) = (std::str::from_utf8(main).ok()?, std::str::from_utf8(extension).ok()?);
    let added = extension.get(extension.find("<rdf:Description")?..extension.rfind(END)?)?;
    let (before, after) = main.split_at(main.rfind(END)?);
    Some([before, added, after].concat().into_bytes())
}

struct Filter {
    keep_gps: bool,
    /// From prefix to schema.
    schemas: HashMap<Vec<u8>, String>,
}

impl Filter {
    /// The element without its unwanted attributes, and whether it is wanted itself.
    fn apply(&mut self, element: &BytesStart) -> Option<(BytesStart<'static>, bool)> {
        let attributes = element.attributes().collect::<Result<Vec<_>, _>>().ok()?;
        for attribute in &attributes {
            if let Some(prefix) = attribute.key.as_ref().strip_prefix(b"xmlns:") {
                self.schemas.insert(prefix.to_vec(), String::from_utf8_lossy(&attribute.value).into_owned());
            }
        }
        let mut kept = element.to_owned();
        kept.clear_attributes();
        for mut attribute in attributes {
            let value = std::str::from_utf8(&attribute.value).ok()?;
            // Viewers look for a gain map wherever its schema is so much as declared.
            let declares = attribute.key.as_ref().starts_with(b"xmlns:");
            if if declares { !is_stale_schema(value) } else { self.wants(attribute.key) } {
                // The value may have been in single quotes, and is written in double ones.
                attribute.value = value.replace('"', "&quot;").into_bytes().into();
                kept.push_attribute(attribute);
            }
        }
        Some((kept, self.wants(element.name())))
    }

    fn wants(&self, name: QName) -> bool {
        let schema = name.prefix().and_then(|prefix| self.schemas.get(prefix.as_ref())).map_or("", String::as_str);
        let local = String::from_utf8_lossy(name.local_name().into_inner());
        let stale = is_stale_schema(schema)
            || STALE_PROPERTIES
                .iter()
                .any(|(s, names)| schema.contains(s) && names.iter().any(|n| local.starts_with(n)));
        let lower = local.to_ascii_lowercase();
        let position = POSITION_WORDS.iter().any(|word| lower.contains(word))
            || matches!(&*lower, "lat" | "lon" | "lng" | "long")
            || ["Lat", "Lon", "Lng"].iter().any(|end| local.ends_with(end));
        !stale && (self.keep_gps || !position)
    }
}

fn is_stale_schema(schema: &str) -> bool {
    STALE_SCHEMAS.iter().any(|stale| schema.contains(stale))
}
