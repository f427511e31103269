//! IPTC's older, binary records. Only JPEG and TIFF have a place for them, so their content is copied into XMP.

use super::date::Date;
use super::xmp::{Shape, Value, Xmp};
use super::{keep, text};

const MARKER: u8 = 0x1C;
/// The record that describes the photo. The first is an envelope for sending it.
const APPLICATION: u8 = 2;
const VERSION: u8 = 0;
const KEYWORDS: u8 = 25;
/// A length with this bit says how many bytes the real length has.
const LONG_LENGTH: u16 = 0x8000;
/// The standard cuts a keyword off here.
const MAX_KEYWORD: usize = 64;

/// The XMP property for each dataset, as IPTC's Photo Metadata Standard gives it.
const PROPERTIES: [(u8, &str, Shape); 22] = [
    (4, "Iptc4xmpCore:IntellectualGenre", Shape::Single),
    (5, "dc:title", Shape::Languages),
    (10, "photoshop:Urgency", Shape::Single),
    (12, "Iptc4xmpCore:SubjectCode", Shape::Unordered),
    (15, "photoshop:Category", Shape::Single),
    (20, "photoshop:SupplementalCategories", Shape::Unordered),
    (KEYWORDS, "dc:subject", Shape::Unordered),
    (40, "photoshop:Instructions", Shape::Single),
    (80, "dc:creator", Shape::Ordered),
    (85, "photoshop:AuthorsPosition", Shape::Single),
    (90, "photoshop:City", Shape::Single),
    (92, "Iptc4xmpCore:Location", Shape::Single),
    (95, "photoshop:State", Shape::Single),
    (100, "Iptc4xmpCore:CountryCode", Shape::Single),
    (101, "photoshop:Country", Shape::Single),
    (103, "photoshop:TransmissionReference", Shape::Single),
    (105, "photoshop:Headline", Shape::Single),
    (110, "photoshop:Credit", Shape::Single),
    (115, "photoshop:Source", Shape::Single),
    (116, "dc:rights", Shape::Languages),
    (120, "dc:description", Shape::Languages),
    (122, "photoshop:CaptionWriter", Shape::Single),
];

/// The datasets of a day and of its time, and the one property for both.
const DATES: [([u8; 2], &str); 2] = [([55, 60], "photoshop:DateCreated"), ([62, 63], "xmp:CreateDate")];

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Iptc {
    fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Debug)]
struct Field {
    record: u8,
    dataset: u8,
    data: Vec<u8>,
}

impl Field {
    fn describes_photo(&self) -> bool {
        self.record == APPLICATION && self.dataset != VERSION
    }
}

impl Iptc {
    /// Reads up to the end, the padding or the first damage.
    pub fn parse(mut rest: &[u8]) -> Self {
        let mut fields = Vec::new();
        while let Some((field, after)) = split_field(rest) {
            fields.push(field);
            rest = after;
        }
        Self { fields }
    }

    pub fn is_empty(&self) -> bool {
        !self.fields.iter().any(Field::describes_photo)
    }

    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        if self.is_empty() {
            return None;
        }
        let mut bytes = Vec::new();
        for field in &self.fields {
            bytes.extend([MARKER, field.record, field.dataset]);
            if field.data.len() < usize::from(LONG_LENGTH) {
                bytes.extend((field.data.len() as u16).to_be_bytes());
            } else {
                bytes.extend((LONG_LENGTH | 4).to_be_bytes());
                bytes.extend((field.data.len() as u32).to_be_bytes());
            }
            bytes.extend(&field.data);
        }
        Some(bytes)
    }

    pub fn remove(&mut self, datasets: &[u8]) {
        self.fields.retain(|field| field.record != APPLICATION || !datasets.contains(&field.dataset));
    }

    pub fn remove_stale(&mut self) {
        self.fields.retain(|field| {
            let is_data = || field.data.len() > text::MAX_BINARY && !text::is_prose(&text::decode(&field.data));
            !keep::is_stale_iptc(field.record, field.dataset) && !is_data()
        });
    }

    pub fn keep_basic(&mut self) {
        self.fields.retain(|field| {
            let is_position = field.dataset == KEYWORDS && keep::is_position_keyword(&text::decode(&field.data));
            keep::is_basic_iptc(field.record, field.dataset) && !is_position
        });
    }

    /// The datasets that [`Self::fill`] does not copy.
    pub fn datasets_without_xmp(&self) -> Vec<u8> {
        let has_property = |dataset: &u8| {
            PROPERTIES.iter().any(|(known, ..)| known == dataset)
                || DATES.iter().any(|(pair, _)| pair.contains(dataset))
        };
        let described = self.fields.iter().filter(|field| field.describes_photo()).map(|field| field.dataset);
        let mut datasets: Vec<u8> = described.filter(|dataset| !has_property(dataset)).collect();
        datasets.sort_unstable();
        datasets.dedup();
        datasets
    }

    /// Adds to `xmp` what it does not say yet.
    pub fn fill(&self, xmp: &mut Xmp) {
        if let Some(keywords) = xmp.get_mut("dc:subject").and_then(Value::items_mut) {
            add_keywords(keywords, self.texts(KEYWORDS));
        }
        for (dataset, property, shape) in PROPERTIES {
            xmp.fill(property, shape, &self.texts(dataset));
        }
        for (datasets, property) in DATES {
            let [day, time] = datasets.map(|dataset| self.texts(dataset).into_iter().next().unwrap_or_default());
            if let Some(date) = Date::parse(&format!("{day} {time}")) {
                xmp.fill(property, Shape::Single, &[date.to_xmp()]);
            }
        }
    }

    fn texts(&self, dataset: u8) -> Vec<String> {
        let fields = self.fields.iter().filter(|field| field.record == APPLICATION && field.dataset == dataset);
        fields.map(|field| text::decode_field(&field.data)).filter(|text| text::is_prose(text)).collect()
    }
}

/// A program that knows only IPTC may have added keywords that XMP lacks.
fn add_keywords(in_xmp: &mut Vec<Value>, in_iptc: Vec<String>) {
    let shortened = |keyword: &str| keyword[..keyword.floor_char_boundary(MAX_KEYWORD)].to_owned();
    let mut known: std::collections::HashSet<String> = in_xmp.iter().filter_map(Value::text).map(shortened).collect();
    for keyword in in_iptc {
        if known.insert(shortened(&keyword)) {
            in_xmp.push(Value::plain(keyword));
        }
    }
}

fn split_field(bytes: &[u8]) -> Option<(Field, &[u8])> {
    let (&[MARKER, record, dataset, high, low], mut rest) = bytes.split_first_chunk()? else { return None };
    let stated = u16::from_be_bytes([high, low]);
    let mut len = usize::from(stated);
    if stated & LONG_LENGTH != 0 {
        let (digits, after) = rest.split_at_checked(usize::from(stated & !LONG_LENGTH))?;
        len = digits.iter().fold(0, |sum, &digit| sum << 8 | usize::from(digit));
        rest = after;
    }
    let (data, after) = rest.split_at_checked(len)?;
    Some((Field { record, dataset, data: data.to_vec() }, after))
}
