//! XMP in a file of its own, as Lightroom and darktable keep it beside a photo and in a preset.

use std::ops::Range;
use std::path::{Path, PathBuf};

use quick_xml::NsReader;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::{Namespace, ResolveResult};

use super::tags::HIERARCHY;
use super::xmp::{Value, Xmp, known_name};
use super::{Metadata, Tags};
use crate::io::{is_raw_name, read_limited, stamp, write_file};

const MAX_BYTES: u64 = 64 << 20;
const EMPTY: &str = "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\n<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\n</rdf:RDF>\n</x:xmpmeta>\n";

/// One of Camera Raw's settings.
#[derive(Clone, Debug)]
pub struct DevelopSetting {
    pub name: String,
    /// Several for a list. A structure, such as a mask or a profile, is its name or else "yes".
    pub texts: Vec<String>,
}

/// The places of a photo's XMP sidecar: after its whole name, and in place of its extension.
pub fn spellings(photo: &Path) -> [PathBuf; 4] {
    [
        photo.with_added_extension("xmp"),
        photo.with_added_extension("XMP"),
        photo.with_extension("xmp"),
        photo.with_extension("XMP"),
    ]
}

/// Those that exist, the newest first.
pub fn beside(photo: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> = spellings(photo).into_iter().filter_map(|file| Some((stamp(&file)?.1, file))).collect();
    found.sort_by_key(|(written, _)| std::cmp::Reverse(*written));
    found.into_iter().map(|(_, file)| file).collect()
}

pub fn read(file: &Path) -> Result<Metadata, String> {
    let bytes = read_limited(file, MAX_BYTES).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let metadata = Metadata::from_blocks(None, Some(&bytes));
    if metadata.xmp.is_damaged {
        return Err(format!("cannot read {}: its XMP is damaged or cut short", file.display()));
    }
    Ok(metadata)
}

/// What the photo's sidecars say. One that cannot be read says nothing.
pub fn tags_beside(photo: &Path) -> Tags {
    beside(photo).iter().flat_map(|file| read(file)).fold(Tags::default(), |tags, other| tags.or(&other.tags()))
}

impl Metadata {
    pub fn develop_settings(&self) -> Vec<DevelopSetting> {
        let texts = |value: &Value| match value {
            Value::Struct(_) => vec![value.field("crs:Name").and_then(Value::text).unwrap_or("yes").to_owned()],
            Value::Array { items, .. } => items.iter().map(|item| item.text().unwrap_or("yes").to_owned()).collect(),
            _ => value.texts().map(str::to_owned).collect(),
        };
        let own = self
            .xmp
            .properties()
            .iter()
            .filter_map(|property| Some((property.name.strip_prefix("crs:")?, &property.value)));
        own.map(|(name, value)| DevelopSetting { name: name.to_owned(), texts: texts(value) }).collect()
    }
}

/// Writes what `tags` say into the photo's XMP sidecar, or into a new one. Every other byte of it stays.
pub fn write_tags(photo: &Path, tags: &Tags) -> Result<(), String> {
    // Lightroom looks for a sidecar only beside a RAW, and only without its extension.
    let usual = if is_raw_name(photo) { photo.with_extension("xmp") } else { photo.with_added_extension("xmp") };
    let existing = beside(photo).into_iter().next();
    let file = existing.clone().unwrap_or(usual);
    let refused = |why: &str| format!("{} is left as it is: {why}", file.display());
    let (mut xmp, text) = match existing {
        Some(_) => {
            let bytes = read_limited(&file, MAX_BYTES).map_err(|error| refused(&error.to_string()))?;
            (read(&file)?.xmp, String::from_utf8(bytes).map_err(|_| refused("it is not UTF-8"))?)
        }
        None => (Xmp::default(), EMPTY.to_owned()),
    };
    let before = xmp.clone();
    tags.set_in(&mut xmp);
    let mut changed: Vec<&str> =
        tags.said().iter().flat_map(|(places, ..)| places.xmp).copied().chain([HIERARCHY]).collect();
    changed.retain(|name| {
        !xmp.get(name).into_iter().flat_map(Value::texts).eq(before.get(name).into_iter().flat_map(Value::texts))
    });
    if changed.is_empty() {
        return Ok(());
    }
    xmp.remove(|name| !changed.contains(&name));
    let spliced = spliced(&text, &changed, &xmp).ok_or_else(|| refused("it is not well-formed XMP"))?;
    write_file(&file, spliced.as_bytes(), true).map_err(|error| error.to_string())
}

/// `text` without the top-level properties that are `unwanted`, and with those of `added`.
fn spliced(text: &str, unwanted: &[&str], added: &Xmp) -> Option<String> {
    // The reader counts its positions from after a byte order mark.
    let body = text.trim_start_matches('\u{feff}');
    let Outline { cuts, end, about } = outline(body, unwanted)?;
    let mut result = text[..text.len() - body.len()].to_owned();
    let mut from = 0;
    for cut in cuts {
        result += &body[from..cut.start];
        from = cut.end;
    }
    result += body.get(from..end)?;
    if !added.is_empty() {
        result += &added.to_description(&about);
    }
    Some(result + &body[end..])
}

#[derive(Default)]
struct Outline {
    /// In order.
    cuts: Vec<Range<usize>>,
    /// Where the last description ends.
    end: usize,
    /// What the descriptions are about, as it is written. They must all agree.
    about: String,
}

fn outline(text: &str, unwanted: &[&str]) -> Option<Outline> {
    let mut reader = NsReader::from_str(text);
    let mut outline = Outline::default();
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) if element_name(&reader, &tag) == "rdf:Description" => {
                let first_cut = outline.cuts.len();
                let mut is_needed = cut_attributes(&reader, &tag, text, unwanted, &mut outline)?;
                if !text[..reader.buffer_position() as usize].ends_with("/>") {
                    is_needed |= cut_children(&mut reader, unwanted, &mut outline)?;
                }
                // Or each change would leave an empty one behind.
                if !is_needed {
                    let end = reader.buffer_position() as usize;
                    outline.cuts.truncate(first_cut);
                    outline.cuts.push(start..end + usize::from(text[end..].starts_with('\n')));
                }
            }
            Event::End(tag) if tag.local_name().as_ref() == b"RDF" => return Some(Outline { end: start, ..outline }),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// With our prefix for its schema, or empty if that is not a known one.
fn name_of((schema, local): (ResolveResult, impl AsRef<[u8]>)) -> String {
    let ResolveResult::Bound(Namespace(address)) = schema else { return String::new() };
    known_name(&String::from_utf8_lossy(address), &String::from_utf8_lossy(local.as_ref())).unwrap_or_default()
}

fn element_name(reader: &NsReader<&[u8]>, tag: &BytesStart) -> String {
    name_of(reader.resolver().resolve_element(tag.name()))
}

/// Returns whether a property is left.
fn cut_attributes(
    reader: &NsReader<&[u8]>,
    tag: &BytesStart,
    text: &str,
    unwanted: &[&str],
    outline: &mut Outline,
) -> Option<bool> {
    let mut has_others = false;
    for attribute in tag.attributes() {
        let attribute = attribute.ok()?;
        let name = name_of(reader.resolver().resolve_attribute(attribute.key));
        // The attribute is a slice of the text.
        let offset = |part: &[u8]| part.as_ptr().addr() - text.as_ptr().addr();
        if unwanted.contains(&name.as_str()) {
            let start = text[..offset(attribute.key.as_ref())].trim_end().len();
            outline.cuts.push(start..offset(&attribute.value) + attribute.value.len() + 1);
        } else if name == "rdf:about" {
            outline.about = String::from_utf8_lossy(&attribute.value).replace('"', "&quot;");
        } else {
            has_others |= attribute.key.as_namespace_binding().is_none();
        }
    }
    Some(has_others)
}

/// Reads to the description's end. Returns whether anything is left in it.
fn cut_children(reader: &mut NsReader<&[u8]>, unwanted: &[&str], outline: &mut Outline) -> Option<bool> {
    let mut has_others = false;
    loop {
        let start = reader.buffer_position() as usize;
        let name = match reader.read_event().ok()? {
            Event::Start(tag) => {
                let name = element_name(reader, &tag);
                reader.read_to_end(tag.name()).ok()?;
                name
            }
            Event::Empty(tag) => element_name(reader, &tag),
            Event::Comment(_) => String::new(),
            Event::End(_) => return Some(has_others),
            Event::Eof => return None,
            _ => continue,
        };
        if unwanted.contains(&name.as_str()) {
            outline.cuts.push(start..reader.buffer_position() as usize);
        } else {
            has_others = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOREIGN: &str = r#"<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <rdf:Description rdf:about="uuid:7" xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:o="urn:other"
   xap:Rating = '2' o:Rating="kept &amp; exact" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <!-- a note --><o:history><rdf:Description xap:Rating="9"/></o:history>
  <dc:subject><rdf:Bag><rdf:li>sea</rdf:li><rdf:li>Oslo</rdf:li></rdf:Bag></dc:subject>
  <dc:title><rdf:Alt><rdf:li xml:lang="x-default">Old</rdf:li></rdf:Alt></dc:title>
 </rdf:Description>
</rdf:RDF></x:xmpmeta>"#;

    #[test]
    fn tags_are_written_into_a_foreign_sidecar_and_all_else_keeps_its_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let (photo, file) = (folder.path().join("a.jpg"), folder.path().join("a.xmp"));
        std::fs::write(&file, format!("\u{feff}{FOREIGN}")).unwrap();
        assert_eq!(tags_beside(&photo).stars, Some(2));
        let mut lengths = Vec::new();
        for stars in [5, 3, 0] {
            let tags = Tags { stars: Some(stars), title: Some("<Ny> & ø".into()), ..Tags::default() };
            write_tags(&photo, &tags).unwrap();
            assert_eq!(tags_beside(&photo), Tags { keywords: Some(vec!["sea".into(), "Oslo".into()]), ..tags });
            lengths.push(file.metadata().unwrap().len());
        }
        assert_eq!(lengths[1], lengths[2]);
        let text = std::fs::read_to_string(&file).unwrap();
        let title = FOREIGN.lines().find(|line| line.contains("Old")).unwrap().trim();
        let rest =
            FOREIGN.replace("\n   xap:Rating = '2'", "").replace(title, "").replace("</rdf:RDF></x:xmpmeta>", "");
        assert!(text.starts_with(&format!("\u{feff}{rest}")), "{text}");
        assert!(!text.contains("rdf:about=\"\""));
    }

    #[test]
    fn a_damaged_sidecar_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.jpg.xmp");
        std::fs::write(&file, &FOREIGN[..430]).unwrap();
        assert!(write_tags(&folder.path().join("a.jpg"), &Tags { stars: Some(1), ..Tags::default() }).is_err());
        assert_eq!(std::fs::read_to_string(&file).unwrap(), FOREIGN[..430]);
    }
}
