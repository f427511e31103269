//! The prefix that stands for each of XMP's schemas.

use std::collections::HashMap;

/// The schemas whose properties are named somewhere in this program.
const KNOWN: [(&str, &str); 30] = [
    ("aux", "http://ns.adobe.com/exif/1.0/aux/"),
    ("cc", "http://creativecommons.org/ns#"),
    ("crs", "http://ns.adobe.com/camera-raw-settings/1.0/"),
    ("darktable", "http://darktable.sf.net/"),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("exif", "http://ns.adobe.com/exif/1.0/"),
    ("exifEX", "http://cipa.jp/exif/1.0/"),
    ("acdsee-rs", "http://ns.acdsee.com/regions/"),
    ("GAudio", "http://ns.google.com/photos/1.0/audio/"),
    ("GCamera", "http://ns.google.com/photos/1.0/camera/"),
    ("GPano", "http://ns.google.com/photos/1.0/panorama/"),
    ("hdrgm", "http://ns.adobe.com/hdr-gain-map/1.0/"),
    ("HDRGainMap", "http://ns.apple.com/HDRGainMap/1.0/"),
    ("Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"),
    ("Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"),
    ("lr", "http://ns.adobe.com/lightroom/1.0/"),
    ("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0/"),
    ("MP", "http://ns.microsoft.com/photo/1.2/"),
    ("mwg-rs", "http://www.metadataworkinggroup.com/schemas/regions/"),
    ("photoshop", "http://ns.adobe.com/photoshop/1.0/"),
    ("plus", "http://ns.useplus.org/ldf/xmp/1.0/"),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("stArea", "http://ns.adobe.com/xmp/sType/Area#"),
    ("stDim", "http://ns.adobe.com/xap/1.0/sType/Dimensions#"),
    ("tiff", "http://ns.adobe.com/tiff/1.0/"),
    ("x", "adobe:ns:meta/"),
    ("xml", "http://www.w3.org/XML/1998/namespace"),
    ("xmp", "http://ns.adobe.com/xap/1.0/"),
    ("xmpNote", "http://ns.adobe.com/xmp/note/"),
    ("xmpRights", "http://ns.adobe.com/xap/1.0/rights/"),
];

/// The other schemas of one photo.
#[derive(Clone, Default, Debug)]
pub struct Schemas {
    addresses: HashMap<String, String>,
    prefixes: HashMap<String, String>,
}

pub fn is_known_prefix(prefix: &str) -> bool {
    KNOWN.iter().any(|(known, _)| *known == prefix)
}

fn known_prefix(address: &str) -> Option<&'static str> {
    // Writers differ in how they end an address.
    let is_same = |known: &str| known.trim_end_matches(['/', '#']) == address.trim_end_matches(['/', '#']);
    KNOWN.iter().find(|(_, known)| is_same(known)).map(|(prefix, _)| *prefix)
}

/// A property's name here, if its schema is a known one.
pub fn known_name(address: &str, local: &str) -> Option<String> {
    Some(format!("{}:{local}", known_prefix(address)?))
}

impl Schemas {
    /// The prefix that the schema at `address` goes by from now on. The file calls it `declared`.
    pub fn register(&mut self, declared: &str, address: &str) -> String {
        if let Some(prefix) = known_prefix(address) {
            return prefix.to_owned();
        }
        if let Some(prefix) = self.prefixes.get(address) {
            return prefix.clone();
        }
        let mut prefix = declared.to_owned();
        while prefix.is_empty() || is_known_prefix(&prefix) || self.addresses.contains_key(&prefix) {
            prefix = format!("{prefix}ns{}", self.addresses.len());
        }
        self.addresses.insert(prefix.clone(), address.to_owned());
        self.prefixes.insert(address.to_owned(), prefix.clone());
        prefix
    }

    /// Takes a property's name, or a prefix alone.
    pub fn address_of(&self, name: &str) -> &str {
        let prefix = prefix_of(name);
        match KNOWN.iter().find(|(known, _)| *known == prefix) {
            Some((_, address)) => address,
            None => self.addresses.get(prefix).map_or("", String::as_str),
        }
    }
}

pub fn prefix_of(name: &str) -> &str {
    name.split_once(':').map_or(name, |(prefix, _)| prefix)
}
