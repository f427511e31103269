//! What a photo says about itself, and how much of that an export repeats.
//!
//! [`container`] finds the blocks in a file, and [`Metadata`] holds them parsed. [`export`] chooses from them by the
//! lists in [`keep`]. Every block of an export is written afresh, so nothing rides along that was not chosen.

pub(super) mod container;
mod date;
mod details;
mod exif;
mod export;
mod iptc;
mod keep;
mod maker_note;
mod regions;
mod resolution;
mod shot;
mod tags;
mod text;
pub(super) mod xmp;
pub mod xmp_file;

pub(super) use exif::Exif;
pub(super) use export::Exported;
pub use regions::Framing;
pub(super) use resolution::Resolution;
pub use shot::Shot;
pub use tags::Tags;

use self::container::Blocks;
use self::container::png::Text;
use self::date::Date;
use self::iptc::Iptc;
use self::xmp::{Shape, Xmp};
use super::content::Content;
use super::ifd::tag;
use super::orientation::Orientation;

/// The keywords of PNG's text chunks that XMP has a property for.
const PNG_KEYWORDS: [(&str, &str, Shape); 6] = [
    ("Title", "dc:title", Shape::Languages),
    ("Author", "dc:creator", Shape::Ordered),
    ("Description", "dc:description", Shape::Languages),
    ("Copyright", "dc:rights", Shape::Languages),
    ("Disclaimer", "xmpRights:UsageTerms", Shape::Languages),
    ("Software", "xmp:CreatorTool", Shape::Single),
];

#[derive(Clone, Default, Debug)]
pub struct Metadata {
    pub(super) exif: Option<Exif>,
    /// With what the file says only in IPTC's records or in a PNG's text.
    pub(super) xmp: Xmp,
    pub(super) iptc: Iptc,
    /// A JPEG's or a PNG's.
    pub(super) comment: Option<String>,
    /// A PNG's text chunks that XMP has no property for.
    pub(super) texts: Vec<Text>,
    pub(super) resolution: Option<Resolution>,
}

impl Metadata {
    /// All that a file of any format holds.
    pub(super) fn from_file(file: &[u8]) -> Self {
        Self::read(Content::in_memory(file))
    }

    pub(super) fn read(file: Content) -> Self {
        Self::gather(container::read(file))
    }

    pub(super) fn from_jpeg(head: &container::jpeg::Head) -> Self {
        let mut blocks = Blocks::default();
        container::jpeg::read(&mut blocks, head);
        Self::gather(blocks)
    }

    /// For blocks that a decoder has found.
    pub(super) fn from_blocks(exif: Option<&[u8]>, xmp: Option<&[u8]>) -> Self {
        let xmp = xmp.into_iter().map(<[u8]>::to_vec).collect();
        Self::gather(Blocks { exif: exif.and_then(Exif::parse), xmp, ..Blocks::default() })
    }

    /// Takes from `other` the EXIF fields that this lacks, and the XMP if this has none.
    pub(super) fn or(mut self, other: Self) -> Self {
        if let Some(exif) = other.exif {
            self.exif.get_or_insert_default().fill_from(exif);
        }
        if self.xmp.is_empty() {
            self.xmp = other.xmp;
        }
        self
    }

    fn gather(blocks: Blocks) -> Self {
        let iptc = blocks.iptc.as_deref().map(Iptc::parse).unwrap_or_default();
        let mut xmp = Xmp::parse(&blocks.xmp);
        iptc.fill(&mut xmp);
        let mut texts = blocks.texts;
        texts.retain(|text| !move_into_xmp(text, &mut xmp));

        let comments: Vec<String> = blocks.comments.into_iter().filter(|comment| text::is_prose(comment)).collect();
        let comment = (!comments.is_empty()).then(|| comments.join("\n").replace(text::is_control_within_line, ""));

        let in_exif = blocks.exif.as_ref().and_then(|exif| Resolution::from_tags(&exif.main));
        let stated = in_exif.into_iter().chain(blocks.resolutions).chain(xmp_resolution(&xmp));
        // A program that sets the resolution in one place often leaves the placeholder in another.
        let resolution = stated.min_by_key(|&resolution| resolution == Resolution::PLACEHOLDER);
        Self { exif: blocks.exif, xmp, iptc, comment, texts, resolution }
    }

    pub(super) fn orientation(&self) -> Orientation {
        Orientation::from_exif(self.orientation_number())
    }

    /// Where a place in the stored image lies in the upright one. Both are shares of the width and the height.
    pub fn upright_place(&self, place: [f64; 2]) -> [f64; 2] {
        self.orientation().upright_place(place)
    }

    /// From 1 to 8, as EXIF numbers them.
    fn orientation_number(&self) -> u64 {
        let in_exif = self.exif.as_ref().and_then(|exif| exif.main.number(tag::ORIENTATION));
        let stated = in_exif.or_else(|| self.xmp.text("tiff:Orientation")?.parse().ok());
        stated.filter(|number| (1..=8).contains(number)).unwrap_or(1)
    }

    /// The text chunks for a PNG file. Many programs read these and not XMP.
    pub(super) fn png_texts(&self) -> Vec<Text> {
        let mut texts = Vec::new();
        for (keyword, property, _) in PNG_KEYWORDS {
            if let Some(text) = self.xmp.text(property) {
                texts.push(Text { keyword: keyword.to_owned(), text: text.to_owned() });
            }
        }
        if let Some(comment) = &self.comment {
            texts.push(Text { keyword: container::png::COMMENT_KEYWORD.to_owned(), text: comment.clone() });
        }
        texts.extend_from_slice(&self.texts);
        texts
    }
}

/// Whether XMP has a property for the text. A value that XMP has already is not replaced.
fn move_into_xmp(Text { keyword, text }: &Text, xmp: &mut Xmp) -> bool {
    if let Some(&(_, property, shape)) = PNG_KEYWORDS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(keyword)) {
        xmp.fill(property, shape, std::slice::from_ref(text));
        return true;
    }
    if keyword.eq_ignore_ascii_case("Creation Time")
        && let Some(date) = Date::parse(text)
    {
        xmp.fill("xmp:CreateDate", Shape::Single, &[date.to_xmp()]);
        return true;
    }
    false
}

fn xmp_resolution(xmp: &Xmp) -> Option<Resolution> {
    let ratio = |property| {
        let text = xmp.text(property)?;
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?)
    };
    let unit = xmp.text("tiff:ResolutionUnit").and_then(|unit| unit.parse().ok());
    Resolution::per_unit(ratio("tiff:XResolution")?, ratio("tiff:YResolution")?, unit)
}
