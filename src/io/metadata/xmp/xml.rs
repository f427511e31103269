//! XML to a tree of elements, forgiving what scripts and careless programs get wrong.
//!
//! A bare `&` or `<` is text. An element that is never closed is left out, and those before it are kept.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};

use super::schemas::{Schemas, is_known_prefix};

/// The code that walks the tree is recursive.
const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 1_000_000;
/// These only hold properties, so what they have is sound even when their end is missing.
const WRAPPERS: [&str; 4] = ["x:xmpmeta", "x:xapmeta", "rdf:RDF", "rdf:Description"];

#[derive(Default)]
pub struct Element {
    /// With the prefix of [`Schemas`]. Empty when the name belongs to no schema.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

pub struct Tree {
    /// A nameless element around all others.
    pub root: Element,
    pub is_damaged: bool,
}

pub fn parse(text: &str, schemas: &mut Schemas) -> Tree {
    let text = escape_stray_brackets(text);
    let mut reader = Reader::from_str(&text);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    config.expand_empty_elements = true;

    let tree = Tree { root: Element::default(), is_damaged: false };
    let mut builder = Builder { schemas, prefixes: HashMap::new(), open: Vec::new(), nodes: 0, tree };
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if builder.open.len() >= MAX_DEPTH || builder.nodes >= MAX_NODES => break,
            Ok(Event::Start(tag)) => builder.start(&tag),
            Ok(Event::End(tag)) => builder.end(tag.name().as_ref()),
            Ok(Event::Text(text)) => builder.add_text(&String::from_utf8_lossy(&text)),
            Ok(Event::GeneralRef(name)) => builder.add_text(&format!("&{};", String::from_utf8_lossy(&name))),
            Ok(Event::CData(text)) => builder.add_text(&escape(String::from_utf8_lossy(&text))),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    builder.abandon_from(0);
    builder.tree
}

struct Builder<'a> {
    schemas: &'a mut Schemas,
    /// From the file's prefixes that are in force to ours.
    prefixes: HashMap<String, String>,
    open: Vec<OpenElement>,
    nodes: usize,
    tree: Tree,
}

struct OpenElement {
    /// Its text is still escaped.
    element: Element,
    tag_name: Vec<u8>,
    /// What the prefixes that it declares meant outside it.
    outer_prefixes: Vec<(String, Option<String>)>,
}

impl Builder<'_> {
    fn start(&mut self, tag: &BytesStart) {
        let mut attributes = Vec::new();
        let mut outer_prefixes = Vec::new();
        for attribute in tag.attributes().with_checks(false).take(MAX_NODES) {
            self.nodes += 1;
            let Ok(attribute) = attribute else {
                self.tree.is_damaged = true;
                continue;
            };
            let name = String::from_utf8_lossy(attribute.key.as_ref()).into_owned();
            let value = unescape(&String::from_utf8_lossy(&attribute.value));
            let declared = if name == "xmlns" { Some("") } else { name.strip_prefix("xmlns:") };
            match declared {
                Some(prefix) if is_usable_declaration(prefix, &value) => {
                    let ours = self.schemas.register(prefix, &value);
                    outer_prefixes.push((prefix.to_owned(), self.prefixes.insert(prefix.to_owned(), ours)));
                }
                // An attribute without a prefix belongs to no schema.
                None if name.contains(':') => attributes.push((name, value)),
                _ => {}
            }
        }
        // Only now, because a declaration may follow its use.
        let attributes =
            attributes.into_iter().filter_map(|(name, value)| Some((self.resolve(&name)?, value))).collect();
        let tag_name = tag.name().as_ref().to_vec();
        let name = self.resolve(&String::from_utf8_lossy(&tag_name)).unwrap_or_default();
        self.nodes += 1;
        self.open.push(OpenElement {
            element: Element { name, attributes, ..Element::default() },
            tag_name,
            outer_prefixes,
        });
    }

    /// A well-known prefix that the file forgot to declare has its usual meaning.
    fn resolve(&self, name: &str) -> Option<String> {
        let (prefix, local) = name.split_once(':').unwrap_or(("", name));
        let ours = match self.prefixes.get(prefix) {
            Some(ours) => ours,
            None if is_known_prefix(prefix) => prefix,
            None => return None,
        };
        is_name(local).then(|| format!("{ours}:{local}"))
    }

    fn add_text(&mut self, escaped: &str) {
        if let Some(open) = self.open.last_mut() {
            open.element.text.push_str(escaped);
        }
    }

    fn end(&mut self, tag_name: &[u8]) {
        let Some(depth) = self.open.iter().rposition(|open| open.tag_name == tag_name) else {
            self.tree.is_damaged = true;
            return;
        };
        self.abandon_from(depth + 1);
        if let Some(element) = self.pop() {
            self.attach(element);
        }
    }

    /// Gives up on the open elements at `depth` and deeper.
    fn abandon_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.pop()
        {
            self.tree.is_damaged = true;
            if WRAPPERS.contains(&element.name.as_str()) {
                self.attach(element);
            }
        }
    }

    fn pop(&mut self) -> Option<Element> {
        let OpenElement { element, outer_prefixes, .. } = self.open.pop()?;
        for (prefix, meaning) in outer_prefixes.into_iter().rev() {
            match meaning {
                Some(meaning) => self.prefixes.insert(prefix, meaning),
                None => self.prefixes.remove(&prefix),
            };
        }
        Some(Element { text: unescape(&element.text), ..element })
    }

    fn attach(&mut self, element: Element) {
        let parent = self.open.last_mut().map_or(&mut self.tree.root, |open| &mut open.element);
        parent.children.push(element);
    }
}

/// A prefix and its address are repeated for each property, so a huge one would multiply.
fn is_usable_declaration(prefix: &str, address: &str) -> bool {
    (prefix.is_empty() || is_name(prefix)) && prefix.len() <= 64 && (1..=512).contains(&address.len())
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(is_name_character)
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Escapes each `<` that starts no tag, as in `<3` or `<ann@example.org>`.
fn escape_stray_brackets(mut rest: &str) -> String {
    let mut repaired = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('<') {
        repaired.push_str(before);
        repaired.push_str(if starts_markup(after) { "<" } else { "&lt;" });
        let verbatim = if after.starts_with("![CDATA[") { after.find("]]>").unwrap_or(after.len()) } else { 0 };
        repaired.push_str(&after[..verbatim]);
        rest = &after[verbatim..];
    }
    repaired + rest
}

fn starts_markup(after_bracket: &str) -> bool {
    if after_bracket.starts_with(['!', '?']) {
        return true;
    }
    let tag = after_bracket.strip_prefix('/').unwrap_or(after_bracket);
    let after_name = tag.trim_start_matches(|c| is_name_character(c) || c == ':');
    let name = &tag[..tag.len() - after_name.len()];
    name.split(':').all(is_name) && after_name.starts_with(|c: char| c.is_whitespace() || c == '/' || c == '>')
}

/// Resolves each reference, and leaves an `&` that starts none as it is.
fn unescape(mut rest: &str) -> String {
    const LONGEST_REFERENCE: usize = "&#x0010FFFF;".len();
    let mut text = String::with_capacity(rest.len());
    while let Some(start) = rest.find('&') {
        text.push_str(&rest[..start]);
        rest = &rest[start..];
        let len = rest.bytes().take(LONGEST_REFERENCE).position(|byte| byte == b';').map_or(1, |end| end + 1);
        match quick_xml::escape::unescape_with(&rest[..len], entity) {
            Ok(resolved) => {
                text.push_str(&resolved);
                rest = &rest[len..];
            }
            Err(_) => {
                text.push('&');
                rest = &rest[1..];
            }
        }
    }
    text + rest
}

/// XML's entities, and those of HTML that are found in copyright notices.
fn entity(name: &str) -> Option<&'static str> {
    match name {
        "copy" => Some("©"),
        "reg" => Some("®"),
        "nbsp" => Some("\u{a0}"),
        _ => quick_xml::escape::resolve_xml_entity(name),
    }
}
