//! One of Lensfun's files as a tree of elements.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

/// Nine tenths of the data lie in these elements, and a photo needs one of them. So they stay text until then.
const UNPARSED: &str = "calibration";
const UNPARSED_END: &str = "</calibration>";
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, attribute: &str) -> Option<f64> {
        number(self.attribute(attribute)?)
    }

    /// Whether each attribute but `model` is a number, as those of a measurement are.
    pub fn has_only_numbers(&self) -> bool {
        self.attributes.iter().all(|(key, value)| key == "model" || number(value).is_some())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The text of the first child of this name that is not a translation.
    pub fn text_of<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).find(|child| child.attribute("lang").is_none()).map(|child| child.text.as_str())
    }

    fn opened(tag: &BytesStart) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes = tag.attributes().flatten().map(|pair| (text(pair.key.as_ref()), text(&pair.value))).collect();
        Self { name: text(tag.name().as_ref()), attributes, ..Self::default() }
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// One that may start inside an element. [`parse`] checks the ends itself.
fn lenient_reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_unmatched_ends = true;
    reader
}

/// A nameless element around those of the text.
pub fn parse(text: &str) -> Result<Element, String> {
    let mut rest = text;
    let mut reader = lenient_reader(rest);
    let mut outer: Vec<Element> = Vec::new();
    let mut current = Element::default();
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) if tag.name().as_ref() == UNPARSED.as_bytes() => {
                let (inside, after) = rest
                    .get(reader.buffer_position() as usize..)
                    .and_then(|unread| unread.split_once(UNPARSED_END))
                    .ok_or_else(|| format!("it ends inside <{UNPARSED}>"))?;
                current.children.push(Element { text: inside.to_owned(), ..Element::opened(&tag) });
                rest = after;
                reader = lenient_reader(rest);
            }
            Event::Start(_) if outer.len() == MAX_DEPTH => return Err("its elements are nested too deeply".to_owned()),
            Event::Start(tag) => outer.push(std::mem::replace(&mut current, Element::opened(&tag))),
            Event::Empty(tag) => current.children.push(Element::opened(&tag)),
            Event::End(tag) if tag.name().as_ref() != current.name.as_bytes() => {
                return Err(format!("<{}> is not closed", current.name));
            }
            Event::End(_) => {
                let parent = outer.pop().ok_or("an element ends that never began")?;
                let mut child = std::mem::replace(&mut current, parent);
                child.text = child.text.trim().replace(char::is_control, " ");
                current.children.push(child);
            }
            Event::Text(text) => current.text += &String::from_utf8_lossy(&text),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", String::from_utf8_lossy(&name));
                current.text += &unescape(&reference).map_err(|error| error.to_string())?;
            }
            Event::Eof if outer.is_empty() => return Ok(current),
            Event::Eof => return Err(format!("it ends inside <{}>", current.name)),
            _ => {}
        }
    }
}

/// `4:3` or `1.333`.
pub fn ratio(text: &str) -> Option<f64> {
    let (longer, shorter) = text.split_once(':').unwrap_or((text, "1"));
    Some(number(longer)? / number(shorter)?).filter(|ratio| ratio.is_normal())
}
