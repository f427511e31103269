//! From properties to a packet, or to the two packets of a JPEG whose XMP outgrows one segment.

use std::collections::BTreeSet;

use super::schemas::prefix_of;
use super::{Property, Value, Xmp};
use crate::io::metadata::container::jpeg::MAX_XMP;
use crate::io::metadata::{keep, text};

const HEADER: &str = "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n";
const TRAILER: &str = "\n<?xpacket end=\"w\"?>";

pub struct JpegPackets {
    pub standard: String,
    pub extension: Option<Extension>,
}

pub struct Extension {
    pub packet: String,
    /// What the standard packet knows it by.
    pub digest: String,
    /// It holds something that a photographer would miss, such as the keywords, in a program that does not read it.
    pub holds_essentials: bool,
}

impl Xmp {
    pub fn to_packet(&self) -> Option<String> {
        (!self.is_empty()).then(|| [HEADER, &self.document(&self.properties, ""), TRAILER].concat())
    }

    /// Few programs read the extension, so it gets the bulk and the standard packet gets what matters. That
    /// includes `further`, which is an `rdf:Description` or empty.
    pub fn to_jpeg_packets(&self, further: &str) -> Option<JpegPackets> {
        if self.is_empty() && further.is_empty() {
            return None;
        }
        let whole = [HEADER, &self.document(&self.properties, further), TRAILER].concat();
        if whole.len() <= MAX_XMP {
            return Some(JpegPackets { standard: whole, extension: None });
        }
        let pointer =
            |digest: &str| Property { name: "xmpNote:HasExtendedXMP".to_owned(), value: Value::plain(digest) };
        let empty_len = self.document([], "").len();
        // This counts a schema's declaration once for each property, so it errs on the safe side.
        let len = |property: &Property| self.document([property], "").len() - empty_len;
        let is_essential = |property: &Property| keep::is_basic_xmp(&property.name);

        let mut by_priority: Vec<&Property> = self.properties.iter().collect();
        by_priority.sort_by_cached_key(|property| (!is_essential(property), len(property)));
        let mut used = HEADER.len() + empty_len + further.len() + len(&pointer(&"0".repeat(32))) + TRAILER.len();
        let mut standard = Vec::new();
        let mut extended = Vec::new();
        for property in by_priority {
            let needed = used + len(property);
            if needed <= MAX_XMP {
                used = needed;
                standard.push(property);
            } else {
                extended.push(property);
            }
        }

        let holds_essentials = extended.iter().any(|property| is_essential(property));
        let packet = self.document(extended, "");
        let digest = format!("{:X}", md5::compute(&packet));
        let standard = self.document(standard.into_iter().chain([&pointer(&digest)]), further);
        let extension = Some(Extension { packet, digest, holds_essentials });
        Some(JpegPackets { standard: [HEADER, &standard, TRAILER].concat(), extension })
    }

    /// An element to put into another packet. `about` is escaped already.
    pub fn to_description(&self, about: &str) -> String {
        let body = Body::of(&self.properties);
        format!(
            "<rdf:Description{} rdf:about=\"{about}\"{}>\n{}</rdf:Description>\n",
            self.declare("rdf"),
            self.declarations(&body),
            body.xml
        )
    }

    fn declare(&self, prefix: &str) -> String {
        format!(" xmlns:{prefix}=\"{}\"", escape_attribute(self.schemas.address_of(prefix)))
    }

    /// Only of the schemas that are used. Viewers look for a gain map wherever its schema is declared.
    fn declarations(&self, body: &Body) -> String {
        body.prefixes.iter().filter(|&&prefix| prefix != "rdf").map(|prefix| self.declare(prefix)).collect()
    }

    fn document<'a>(&self, properties: impl IntoIterator<Item = &'a Property>, further: &str) -> String {
        let body = Body::of(properties);
        let own =
            format!("<rdf:Description rdf:about=\"\"{}>\n{}</rdf:Description>", self.declarations(&body), body.xml);
        let own = if body.xml.is_empty() && !further.is_empty() { "" } else { &own };
        format!(
            "<x:xmpmeta{}><rdf:RDF{}>\n{further}{own}</rdf:RDF></x:xmpmeta>",
            self.declare("x"),
            self.declare("rdf")
        )
    }
}

#[derive(Default)]
struct Body<'a> {
    xml: String,
    prefixes: BTreeSet<&'a str>,
}

impl<'a> Body<'a> {
    fn of(properties: impl IntoIterator<Item = &'a Property>) -> Self {
        let mut body = Self::default();
        for property in properties {
            body.element(&property.name, &property.value);
            body.xml.push('\n');
        }
        body
    }

    fn element(&mut self, name: &'a str, value: &'a Value) {
        self.prefixes.insert(prefix_of(name));
        self.xml += &format!("<{name}");
        match value {
            Value::Text { text, language } => {
                if let Some(language) = language {
                    self.xml += &format!(" xml:lang=\"{}\"", escape_attribute(language));
                }
                self.xml += &format!(">{}", quick_xml::escape::partial_escape(legal_characters(text)));
            }
            Value::Link(address) => self.xml += &format!(" rdf:resource=\"{}\">", escape_attribute(address)),
            Value::Array { kind, items } => {
                self.xml += &format!("><{kind}>");
                for item in items {
                    self.element("rdf:li", item);
                }
                self.xml += &format!("</{kind}>");
            }
            Value::Struct(fields) => {
                self.xml += " rdf:parseType=\"Resource\">";
                for field in fields {
                    self.element(&field.name, &field.value);
                }
            }
        }
        self.xml += &format!("</{name}>");
    }
}

fn escape_attribute(text: &str) -> String {
    quick_xml::escape::escape(legal_characters(text)).into_owned()
}

/// XML has no way to write the others, and a strict reader would refuse the whole packet.
fn legal_characters(text: &str) -> String {
    text.replace(|c| text::is_control_within_line(c) || matches!(c, '\u{fffe}' | '\u{ffff}'), "")
}
