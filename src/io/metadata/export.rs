//! From a photo's metadata to an export's: what was asked for, true of the new pixels, in the places that the format has.

use super::container::jpeg::MAX_EXIF;
use super::regions::{self, Geometry};
use super::xmp::Shape;
use super::{Framing, Metadata, Resolution, exif, keep, text};
use crate::io::{ColorSpace, FileOptions, Format, MetadataChoice, Raster, Source};

/// The picture that the metadata is for.
pub struct Exported<'a> {
    pub raster: &'a Raster,
    pub encoding: &'a FileOptions,
    pub space: &'a ColorSpace,
    pub framing: Framing,
}

impl Metadata {
    /// Adds to `notes` a sentence for each thing that was asked for and cannot be written.
    pub(in crate::io) fn for_export(source: &Source, exported: &Exported, notes: &mut Vec<String>) -> Self {
        let size = |raster: &Raster| [raster.width, raster.height].map(f64::from);
        let geometry = Geometry {
            framing: exported.framing,
            orientation: source.metadata.orientation_number(),
            upright_size: size(&source.raster),
            export_size: size(exported.raster),
        };
        let turn =
            |stored: Resolution| if geometry.swaps_sides() { Resolution { x: stored.y, y: stored.x } } else { stored };
        let chosen = exported.encoding.dpi.map(|dpi| Resolution { x: dpi.into(), y: dpi.into() });
        let resolution = chosen.or(source.metadata.resolution.map(turn));
        let choice = exported.encoding.metadata;
        if choice == MetadataChoice::None {
            return Self { resolution, ..Self::default() };
        }

        let mut metadata = Self { resolution, ..source.metadata.clone() };
        if metadata.xmp.is_damaged {
            notes.push("The photo's XMP is damaged, and only the part that could be read was kept.".to_owned());
        }
        metadata.remove_stale();
        metadata.set_tags(&exported.encoding.tags);
        if choice == MetadataChoice::All {
            regions::follow(&mut metadata.xmp, geometry, notes);
        } else {
            metadata.keep_basic();
        }
        metadata.name_lens_in_exif();
        metadata.fit(exported, notes);
        metadata
    }

    fn remove_stale(&mut self) {
        if let Some(exif) = &mut self.exif {
            exif.remove_data();
        }
        self.iptc.remove_stale();
        // A sound recording is the one kind of encoded data that is known to show nothing.
        let sound = self.xmp.text("GAudio:Data").map(str::to_owned);
        self.xmp.retain(
            |name, schema| !keep::is_stale_xmp(name, schema),
            |text| !text::holds_encoded_data(text) || Some(text.trim()) == sound.as_deref(),
        );
        // ImageMagick repeats the old file's dates, EXIF and thumbnail under keywords with a colon.
        self.texts.retain(|chunk| !chunk.keyword.contains(':') && text::is_prose(&chunk.text));
    }

    fn keep_basic(&mut self) {
        if let Some(exif) = &mut self.exif {
            exif.keep_basic();
        }
        self.iptc.keep_basic();
        for keywords in ["dc:subject", "lr:hierarchicalSubject"] {
            if let Some(list) = self.xmp.get_mut(keywords)
                && !list.retain(&|_| true, &|keyword| !keep::is_position_keyword(keyword))
            {
                self.xmp.remove(|name| name == keywords);
            }
        }
        self.xmp.retain(|name, _| keep::is_basic_xmp(name), |_| true);
        self.texts.clear();
    }

    /// Most programs show a lens only if EXIF has a name for it.
    fn name_lens_in_exif(&mut self) {
        if let Some(lens) = self.lens()
            && let Some(exif) = &mut self.exif
            && exif.text(exif::LENS_MODEL).is_none()
        {
            exif.set_lens_model(&lens);
        }
    }

    fn fit(&mut self, exported: &Exported, notes: &mut Vec<String>) {
        let format = exported.encoding.format;
        if format == Format::Exr {
            if self.exif.is_some() || !self.xmp.is_empty() || self.comment.is_some() || !self.texts.is_empty() {
                notes.push("OpenEXR has no place for EXIF or XMP, so the photo's metadata was left out.".to_owned());
            }
            return;
        }
        if !matches!(format, Format::Jpeg | Format::Png) {
            self.move_comment_into_exif_and_xmp();
        }
        if format != Format::Png && !self.texts.is_empty() {
            let keywords = std::mem::take(&mut self.texts).into_iter().map(|chunk| chunk.keyword);
            notes.push(no_place(format, "these PNG texts", keywords));
        }
        if !matches!(format, Format::Jpeg | Format::Tiff) {
            let datasets = std::mem::take(&mut self.iptc).datasets_without_xmp();
            if !datasets.is_empty() {
                notes.push(no_place(
                    format,
                    "these IPTC fields",
                    datasets.iter().map(|dataset| format!("2:{dataset}")),
                ));
            }
        }
        // These have no field of their own for the resolution.
        if matches!(format, Format::WebP | Format::Avif | Format::JpegXl) && self.resolution.is_some() {
            self.exif.get_or_insert_default();
        }
        if let Some(exif) = &mut self.exif {
            exif.describe(exported.raster, exported.space);
            if let Some(resolution) = self.resolution {
                resolution.set_tags(&mut exif.main);
            }
        }
        if format == Format::Jpeg {
            self.fit_in_jpeg(notes);
        }
    }

    fn move_comment_into_exif_and_xmp(&mut self) {
        const PROPERTY: &str = "exif:UserComment";
        let Some(mut comment) = self.comment.take() else { return };
        let exif = self.exif.get_or_insert_default();
        if exif.text(exif::USER_COMMENT).is_none() {
            exif.set_comment(&comment);
        }
        if let Some(other) = self.xmp.text(PROPERTY).filter(|&other| other != comment) {
            comment = format!("{other}\n{comment}");
        }
        self.xmp.remove(|name| name == PROPERTY);
        self.xmp.fill(PROPERTY, Shape::Languages, &[comment]);
    }

    fn fit_in_jpeg(&mut self, notes: &mut Vec<String>) {
        let removed = self.exif.as_mut().map(|exif| exif.fit_in_jpeg(MAX_EXIF)).unwrap_or_default();
        if !removed.is_empty() {
            let names = list(removed.into_iter().map(exif_field_name));
            notes.push(format!("JPEG holds 64 KB of EXIF, so its largest fields were left out: {names}."));
        }
        let extension = self.xmp.to_jpeg_packets("").and_then(|packets| packets.extension);
        if extension.is_some_and(|extension| extension.holds_essentials) {
            let note = "The caption or keywords exceed JPEG's 64 KB of XMP. They are in its extension, which many \
                        programs do not read.";
            notes.push(note.to_owned());
        }
    }
}

fn no_place(format: Format, what: &str, names: impl Iterator<Item = String>) -> String {
    format!("{} has no place for {what}, so they were left out: {}.", format.name(), list(names))
}

fn list(names: impl Iterator<Item = String>) -> String {
    text::for_display(&names.collect::<Vec<_>>().join(", "))
}

fn exif_field_name(tag: u16) -> String {
    match tag {
        exif::DESCRIPTION => "the description".to_owned(),
        exif::USER_COMMENT => "the comment".to_owned(),
        exif::COPYRIGHT => "the copyright".to_owned(),
        _ => format!("tag {tag:#06x}"),
    }
}
