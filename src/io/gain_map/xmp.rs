//! The description of a gain map in XMP, as Adobe defined it and Google's Ultra HDR uses it.

use super::{Coding, Meaning, StopsRange, USUAL_OFFSET, Unusable};
use crate::io::metadata::xmp::{Value, Xmp};

const SCHEMA: &str = r#"xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0""#;

/// Whether this is the XMP of a gain map, or of a photo that has one.
pub fn mentions_map(xmp: &Xmp) -> bool {
    xmp.get("hdrgm:Version").is_some()
}

/// Takes the XMP of the map's own image.
pub fn read(xmp: &Xmp) -> Result<Meaning, Unusable> {
    if xmp.text("hdrgm:BaseRenditionIsHDR").is_some_and(|text| text.eq_ignore_ascii_case("true")) {
        return Err(Unusable::Downward);
    }
    let channels = |name, default: Option<f64>| {
        let Some(value) = xmp.get(name) else {
            return default.map(|default| [default; 3]).ok_or(Unusable::Description);
        };
        each_channel(value).ok_or(Unusable::Description)
    };
    let green = |name, default| channels(name, Some(default)).map(|[_, green, _]| green);
    let min = channels("hdrgm:GainMapMin", Some(0.0))?;
    let max = channels("hdrgm:GainMapMax", None)?;
    let gamma = channels("hdrgm:Gamma", Some(1.0))?;
    let meaning = Meaning {
        coding: Coding::Stops([0, 1, 2].map(|c| StopsRange { min: min[c], max: max[c], gamma: gamma[c] })),
        sdr_offset: green("hdrgm:OffsetSDR", USUAL_OFFSET)?,
        hdr_offset: green("hdrgm:OffsetHDR", USUAL_OFFSET)?,
        least_headroom: green("hdrgm:HDRCapacityMin", 0.0)?,
        full_headroom: green("hdrgm:HDRCapacityMax", max[1])?,
    };
    meaning.checked()
}

fn each_channel(value: &Value) -> Option<[f64; 3]> {
    match value {
        Value::Array { items, .. } if items.len() == 3 => {
            Some([items[0].number()?, items[1].number()?, items[2].number()?])
        }
        _ => Some([value.number()?; 3]),
    }
}

/// An `rdf:Description` for the map's own image. Its properties are attributes, as libultrahdr reads nothing else.
pub fn describe_map(meaning: &Meaning) -> String {
    let StopsRange { min, max, gamma } = meaning.common_range();
    let Meaning { sdr_offset, hdr_offset, least_headroom, full_headroom, .. } = meaning;
    format!(
        r#"<rdf:Description rdf:about="" {SCHEMA}
 hdrgm:GainMapMin="{min:.6}" hdrgm:GainMapMax="{max:.6}" hdrgm:Gamma="{gamma:.6}"
 hdrgm:OffsetSDR="{sdr_offset:.6}" hdrgm:OffsetHDR="{hdr_offset:.6}"
 hdrgm:HDRCapacityMin="{least_headroom:.6}" hdrgm:HDRCapacityMax="{full_headroom:.6}"
 hdrgm:BaseRenditionIsHDR="False"/>"#
    )
}

/// One for the photo, which says that a map of this many bytes follows it in the file.
pub fn describe_photo(map_len: usize) -> String {
    format!(
        r#"<rdf:Description rdf:about="" {SCHEMA}
 xmlns:Container="http://ns.google.com/photos/1.0/container/"
 xmlns:Item="http://ns.google.com/photos/1.0/container/item/">
<Container:Directory><rdf:Seq>
<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="Primary" Item:Mime="image/jpeg"/></rdf:li>
<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="GainMap" Item:Mime="image/jpeg" Item:Length="{map_len}"/></rdf:li>
</rdf:Seq></Container:Directory></rdf:Description>"#
    )
}
