//! XMP as a list of properties.
//!
//! A property is named as in `dc:title`. A schema in [`schemas`] always has its usual prefix here, whatever prefix
//! the file gave it, and no other schema can have that prefix.

mod read;
mod schemas;
mod write;
mod xml;

use self::schemas::Schemas;
pub use self::schemas::known_name;

/// The language of the one text that stands for all.
const DEFAULT_LANGUAGE: &str = "x-default";

#[derive(Clone, Default, Debug)]
pub struct Xmp {
    properties: Vec<Property>,
    schemas: Schemas,
    /// Part of the file's XMP could not be read.
    pub is_damaged: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Property {
    pub name: String,
    pub value: Value,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Value {
    Text { text: String, language: Option<String> },
    Link(String),
    Array { kind: &'static str, items: Vec<Value> },
    Struct(Vec<Property>),
}

/// How a property holds its texts.
#[derive(Clone, Copy)]
pub enum Shape {
    Single,
    Languages,
    Ordered,
    Unordered,
}

impl Xmp {
    /// Reads what it can. Where packets repeat a property, the first counts.
    pub fn parse(packets: &[Vec<u8>]) -> Self {
        read::read(packets)
    }

    pub fn is_empty(&self) -> bool {
        self.properties.is_empty()
    }

    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|property| property.name == name).map(|property| &property.value)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.properties.iter_mut().find(|property| property.name == name).map(|property| &mut property.value)
    }

    /// A property's text, or the first of its texts, unless that is empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    /// Sets a property that is missing or empty.
    pub fn fill(&mut self, name: &str, shape: Shape, texts: &[String]) {
        let Some(first) = texts.iter().find(|text| !text.is_empty()) else { return };
        if self.text(name).is_some() {
            return;
        }
        let all = || texts.iter().map(Value::plain).collect();
        let value = match shape {
            Shape::Single => Value::plain(first),
            Shape::Ordered => Value::Array { kind: "rdf:Seq", items: all() },
            Shape::Unordered => Value::Array { kind: "rdf:Bag", items: all() },
            Shape::Languages => {
                let text = Value::Text { text: first.clone(), language: Some(DEFAULT_LANGUAGE.to_owned()) };
                Value::Array { kind: "rdf:Alt", items: vec![text] }
            }
        };
        self.remove(|other| other == name);
        self.properties.push(Property { name: name.to_owned(), value });
    }

    /// Removes top-level properties by name, and says whether there were any.
    pub fn remove(&mut self, unwanted: impl Fn(&str) -> bool) -> bool {
        let count = self.properties.len();
        self.properties.retain(|property| !unwanted(&property.name));
        self.properties.len() < count
    }

    /// Keeps, at every depth, the properties and texts that pass. `keep_property` is given a name and its schema's
    /// address. An array or a structure that has lost all its content goes too.
    pub fn retain(&mut self, keep_property: impl Fn(&str, &str) -> bool, keep_text: impl Fn(&str) -> bool) {
        let keep_name = |name: &str| keep_property(name, self.schemas.address_of(name));
        self.properties
            .retain_mut(|property| keep_name(&property.name) && property.value.retain(&keep_name, &keep_text));
    }
}

impl Value {
    pub fn plain(text: impl ToString) -> Self {
        Self::Text { text: text.to_string(), language: None }
    }

    /// The text, or the first of the texts, unless that is empty.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text { text, .. } | Self::Link(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            Self::Array { items, .. } => items.iter().find_map(Self::text),
            // A text with qualifiers.
            Self::Struct(_) => self.field("rdf:value")?.text(),
        }
    }

    /// A list's texts, or the one text.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let items = if let Self::Array { items, .. } = self { items } else { std::slice::from_ref(self) };
        items.iter().filter_map(Self::text)
    }

    pub fn number(&self) -> Option<f64> {
        self.text()?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|field| field.name == name).map(|field| &field.value)
    }

    pub fn field_mut(&mut self, name: &str) -> Option<&mut Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter_mut().find(|field| field.name == name).map(|field| &mut field.value)
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Self>> {
        let Self::Array { items, .. } = self else { return None };
        Some(items)
    }

    /// Says whether anything is left.
    pub fn retain(&mut self, keep_name: &dyn Fn(&str) -> bool, keep_text: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Text { text, .. } | Self::Link(text) => keep_text(text),
            Self::Array { items, .. } => {
                items.retain_mut(|item| item.retain(keep_name, keep_text));
                !items.is_empty()
            }
            Self::Struct(fields) => {
                fields.retain_mut(|field| keep_name(&field.name) && field.value.retain(keep_name, keep_text));
                !fields.is_empty()
            }
        }
    }
}
