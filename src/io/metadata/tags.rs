//! What people say about a photo: its stars, label, title, caption, keywords and copyright.

use super::exif::{self, Exif};
use super::xmp::{Shape, Value, Xmp};
use super::{Metadata, text};
use crate::io::ifd::{kind, tag};

const MOST_STARS: u8 = 5;
/// darktable numbers its labels in this order.
const DARKTABLE_LABELS: [&str; 5] = ["Red", "Yellow", "Green", "Blue", "Purple"];
const EXIF_RATING: u16 = 0x4746;

/// Each is `None` where nothing is said. An empty text or list says that there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    pub stars: Option<u8>,
    pub rejected: bool,
    pub label: Option<String>,
    pub title: Option<String>,
    pub caption: Option<String>,
    pub keywords: Option<Vec<String>>,
    pub copyright: Option<String>,
}

/// One of the tags, and each other place where a file may say the same.
pub(super) struct Places {
    pub xmp: &'static [&'static str],
    exif: &'static [u16],
    iptc: &'static [u8],
}

/// The first of each one's XMP properties is the one that is written.
const RATING: Places =
    Places { xmp: &["xmp:Rating", "MicrosoftPhoto:Rating"], exif: &[EXIF_RATING, 0x4749], iptc: &[] };
const LABEL: Places =
    Places { xmp: &["xmp:Label", "photoshop:LabelColor", "darktable:colorlabels"], exif: &[], iptc: &[] };
const TITLE: Places = Places { xmp: &["dc:title"], exif: &[0x9C9B, 0xA436], iptc: &[5] };
const CAPTION: Places =
    Places { xmp: &["dc:description", "tiff:ImageDescription"], exif: &[exif::DESCRIPTION], iptc: &[120] };
const KEYWORDS: Places = Places { xmp: &["dc:subject"], exif: &[0x9C9E], iptc: &[25] };
const COPYRIGHT: Places = Places { xmp: &["dc:rights", "tiff:Copyright"], exif: &[exif::COPYRIGHT], iptc: &[116] };
pub(super) const HIERARCHY: &str = "lr:hierarchicalSubject";

impl Tags {
    /// With what `other` says wherever these say nothing.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            stars: self.stars.or(other.stars),
            // XMP has one number for both, so stars of our own also overrule its rejection.
            rejected: self.rejected || (self.stars.is_none() && other.rejected),
            label: self.label.clone().or_else(|| other.label.clone()),
            title: self.title.clone().or_else(|| other.title.clone()),
            caption: self.caption.clone().or_else(|| other.caption.clone()),
            keywords: self.keywords.clone().or_else(|| other.keywords.clone()),
            copyright: self.copyright.clone().or_else(|| other.copyright.clone()),
        }
    }

    /// The same tags as these make with `foreign`, but saying outright whatever `other` says.
    pub fn spelled_out_like(&self, other: &Self, foreign: &Self) -> Self {
        let shown = self.or(foreign);
        let text = |shown: Option<String>, other: &Option<String>| other.as_ref().map(|_| shown.unwrap_or_default());
        Self {
            stars: (other.stars.is_some() || other.rejected).then(|| shown.stars.unwrap_or(0)),
            rejected: shown.rejected,
            label: text(shown.label, &other.label),
            title: text(shown.title, &other.title),
            caption: text(shown.caption, &other.caption),
            keywords: other.keywords.as_ref().map(|_| shown.keywords.unwrap_or_default()),
            copyright: text(shown.copyright, &other.copyright),
        }
    }

    pub(super) fn from_xmp(xmp: &Xmp) -> Self {
        let rating = xmp.get(RATING.xmp[0]).and_then(Value::number);
        let text = |places: &Places| xmp.text(places.xmp[0]).map(str::to_owned);
        let in_darktable = || DARKTABLE_LABELS.get(xmp.get("darktable:colorlabels")?.number()? as usize).copied();
        // Lightroom translates its labels, and names the colour in English beside them.
        let label = xmp.text("photoshop:LabelColor").or(xmp.text("xmp:Label")).or_else(in_darktable);
        Self {
            stars: rating.filter(|&rating| rating >= 0.0).map(|rating| (rating.round() as u8).min(MOST_STARS)),
            rejected: rating.is_some_and(|rating| rating < 0.0),
            label: label.map(str::to_owned),
            title: text(&TITLE),
            caption: text(&CAPTION),
            keywords: xmp.get(KEYWORDS.xmp[0]).map(|list| list.texts().map(str::to_owned).collect()),
            copyright: text(&COPYRIGHT),
        }
    }

    /// Each tag that is said, with its places, its shape and its texts.
    pub(super) fn said(&self) -> Vec<(&'static Places, Shape, Vec<String>)> {
        let rating = if self.rejected { Some("-1".to_owned()) } else { self.stars.map(|stars| stars.to_string()) };
        let one = |text: &Option<String>| text.clone().map(|text| vec![text]);
        let all = [
            (&RATING, Shape::Single, one(&rating)),
            (&LABEL, Shape::Single, one(&self.label)),
            (&TITLE, Shape::Languages, one(&self.title)),
            (&CAPTION, Shape::Languages, one(&self.caption)),
            (&KEYWORDS, Shape::Unordered, self.keywords.clone()),
            (&COPYRIGHT, Shape::Languages, one(&self.copyright)),
        ];
        all.into_iter().filter_map(|(places, shape, texts)| Some((places, shape, texts?))).collect()
    }

    /// Puts what is said in place of what `xmp` has.
    pub(super) fn set_in(&self, xmp: &mut Xmp) {
        for (places, shape, texts) in self.said() {
            xmp.remove(|name| places.xmp.contains(&name));
            xmp.fill(places.xmp[0], shape, &texts);
        }
        // Lightroom would bring a keyword back from its place in the hierarchy.
        let is_kept = |path: &str| {
            self.keywords.as_ref().is_none_or(|kept| kept.iter().any(|word| path.rsplit('|').next() == Some(word)))
        };
        if xmp.get_mut(HIERARCHY).is_some_and(|paths| !paths.retain(&|_| true, &is_kept)) {
            xmp.remove(|name| name == HIERARCHY);
        }
    }
}

impl Metadata {
    pub fn tags(&self) -> Tags {
        let exif = self.exif.as_ref();
        let in_exif = |tag| exif.and_then(|exif| exif.text(tag)).map(|text| text::for_display(&text));
        let stars = exif.and_then(|exif| exif.main.number(EXIF_RATING)).map(|stars| stars.min(MOST_STARS.into()) as u8);
        let older =
            Tags { stars, caption: in_exif(exif::DESCRIPTION), copyright: in_exif(exif::COPYRIGHT), ..Tags::default() };
        Tags::from_xmp(&self.xmp).or(&older)
    }

    /// Wherever the file said something else, that goes.
    pub(super) fn set_tags(&mut self, tags: &Tags) {
        tags.set_in(&mut self.xmp);
        for (places, ..) in tags.said() {
            self.iptc.remove(places.iptc);
            if let Some(Exif { main, .. }) = &mut self.exif {
                main.fields.retain(|tag, _| !places.exif.contains(tag));
                if let Some(photo) = main.children.get_mut(&tag::EXIF) {
                    photo.fields.retain(|tag, _| !places.exif.contains(tag));
                }
            }
        }
        // Many programs look for it only there.
        if let (Some(exif), Some(copyright)) = (&mut self.exif, tags.copyright.as_ref().filter(|text| !text.is_empty()))
        {
            exif.main.set_bytes(exif::COPYRIGHT, kind::ASCII, &[copyright.as_bytes(), &[0]].concat());
        }
    }
}
