//! From a packet's elements to properties. RDF has several spellings for each kind of value.

use std::borrow::Cow;
use std::collections::HashSet;

use encoding_rs::{UTF_16BE, UTF_16LE};

use super::schemas::prefix_of;
use super::xml::{self, Element};
use super::{Property, Value, Xmp};
use crate::io::metadata::text;

/// No format has more than a standard packet and an extension.
const MAX_PACKETS: usize = 2;
const ARRAYS: [&str; 3] = ["rdf:Alt", "rdf:Bag", "rdf:Seq"];

pub fn read(packets: &[Vec<u8>]) -> Xmp {
    let mut xmp = Xmp::default();
    for packet in packets.iter().take(MAX_PACKETS) {
        let text = decode(packet);
        let tree = xml::parse(&text, &mut xmp.schemas);
        xmp.is_damaged |= tree.is_damaged;
        add_descriptions(tree.root, &mut xmp.properties);
    }
    let mut seen = HashSet::new();
    xmp.properties.retain(|property| seen.insert(property.name.clone()));
    xmp
}

fn decode(packet: &[u8]) -> Cow<'_, str> {
    match packet {
        [b'<', 0, ..] => UTF_16LE.decode(packet).0,
        [0, b'<', ..] => UTF_16BE.decode(packet).0,
        _ => text::decode(packet),
    }
}

/// Finds the outermost `rdf:Description` elements, whatever wraps them.
fn add_descriptions(element: Element, properties: &mut Vec<Property>) {
    if element.name == "rdf:Description" {
        properties.extend(fields(element));
        return;
    }
    for child in element.children {
        add_descriptions(child, properties);
    }
}

/// The properties that an element holds as attributes or as children.
fn fields(element: Element) -> Vec<Property> {
    let mut fields = Vec::new();
    for (name, text) in element.attributes {
        if is_property(&name) {
            fields.push(Property { name, value: Value::Text { text, language: None } });
        }
    }
    for child in element.children {
        if is_property(&child.name) {
            fields.push(Property { name: child.name.clone(), value: value(child) });
        }
    }
    fields
}

fn is_property(name: &str) -> bool {
    name == "rdf:value" || !matches!(prefix_of(name), "" | "rdf" | "xml" | "x")
}

fn value(mut element: Element) -> Value {
    for (index, child) in element.children.iter().enumerate() {
        if child.name == "rdf:Description" {
            return Value::Struct(fields(element.children.swap_remove(index)));
        }
        if let Some(kind) = ARRAYS.into_iter().find(|&kind| child.name == kind) {
            let items = element.children.swap_remove(index).children;
            return Value::Array {
                kind,
                items: items.into_iter().filter(|item| item.name == "rdf:li").map(value).collect(),
            };
        }
    }
    let attribute = |wanted| element.attributes.iter().find(|(name, _)| name == wanted).map(|(_, text)| text.clone());
    if let Some(address) = attribute("rdf:resource") {
        return Value::Link(address);
    }
    let language = attribute("xml:lang");
    let text = std::mem::take(&mut element.text);
    let fields = fields(element);
    if fields.is_empty() || !text.trim().is_empty() { Value::Text { text, language } } else { Value::Struct(fields) }
}
