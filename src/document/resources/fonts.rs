//! The system's fonts, and the shaping of text in them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use kurbo::{Affine, BezPath, Point};
use parley::fontique::Blob;
use parley::{
    Alignment, AlignmentOptions, FontContext, FontFamily, FontFamilyName, FontStyle, FontWeight, GenericFamily,
    GlyphRun, Layout, LayoutContext, PositionedLayoutItem, StyleProperty,
};
use skrifa::instance::{NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::filters::drawing::text::{EM, Outlines};

pub struct Lettering<'a> {
    pub text: &'a str,
    pub font: &'a str,
    pub is_bold: bool,
    pub is_italic: bool,
    /// `left`, `center` or `right`.
    pub align: &'a str,
}

/// The fonts are listed when the first text needs them.
#[derive(Default)]
pub struct Fonts(Mutex<Option<Listed>>);

struct Listed {
    context: FontContext,
    /// Of the fonts that the window brings. They serve where the system has none, and for emoji, which are drawn in one
    /// colour.
    built_in: Vec<String>,
}

impl Listed {
    fn new() -> Self {
        let mut context = FontContext::new();
        let mut built_in = Vec::new();
        for font in [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::NOTO_EMOJI_REGULAR] {
            for (family, _) in context.collection.register_fonts(Blob::new(Arc::new(font)), None) {
                built_in.extend(context.collection.family_name(family).map(str::to_owned));
            }
        }
        Self { context, built_in }
    }
}

impl Fonts {
    fn with<T>(&self, work: impl FnOnce(&mut Listed) -> T) -> T {
        work(self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(Listed::new))
    }

    pub fn families(&self) -> Vec<String> {
        let mut names: Vec<String> =
            self.with(|listed| listed.context.collection.family_names().map(str::to_owned).collect());
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup();
        names
    }

    /// Also returns a sentence for each thing that could not be done as asked.
    pub fn shape(&self, lettering: &Lettering<'_>) -> (Outlines, Vec<String>) {
        let mut notes = Vec::new();
        let layout = self.with(|listed| lay_out(listed, lettering, &mut notes));
        let size = [layout.full_width(), layout.height()].map(|side| f64::from(side).round());
        let mut letters = BezPath::new();
        let mut missing = BTreeSet::new();
        for line in layout.lines() {
            for item in line.items() {
                if let PositionedLayoutItem::GlyphRun(run) = item {
                    draw_run(&mut letters, &run, Affine::translate((-size[0] / 2.0, -size[1] / 2.0)));
                }
            }
            for run in line.runs() {
                let is_missing = |cluster: &parley::Cluster<'_, ()>| cluster.glyphs().any(|glyph| glyph.id == 0);
                missing.extend(
                    run.clusters().filter(is_missing).filter_map(|cluster| lettering.text.get(cluster.text_range())),
                );
            }
        }
        missing.retain(|letter| !letter.trim().is_empty());
        if !missing.is_empty() {
            let some: Vec<&str> = missing.into_iter().take(8).collect();
            notes.push(format!("No font on this computer has {}. Install one for that script.", some.join(" ")));
        }
        (Outlines { size, letters }, notes)
    }
}

fn lay_out(listed: &mut Listed, lettering: &Lettering<'_>, notes: &mut Vec<String>) -> Layout<()> {
    let Listed { context, built_in } = listed;
    let wanted =
        GenericFamily::parse(lettering.font).map_or(FontFamilyName::named(lettering.font), FontFamilyName::Generic);
    if matches!(wanted, FontFamilyName::Named(_)) && context.collection.family_id(lettering.font).is_none() {
        notes.push(format!("The font “{}” is not installed, so the text is in the default font.", lettering.font));
    }
    let mut families = vec![wanted, FontFamilyName::Generic(GenericFamily::SansSerif)];
    families.extend(built_in.iter().map(|name| FontFamilyName::named(name)));

    let mut scratch = LayoutContext::new();
    let mut builder = scratch.ranged_builder(context, lettering.text, 1.0, false);
    builder.push_default(StyleProperty::FontFamily(FontFamily::List(families.into())));
    builder.push_default(StyleProperty::FontSize(EM as f32));
    builder.push_default(StyleProperty::FontWeight(if lettering.is_bold {
        FontWeight::BOLD
    } else {
        FontWeight::NORMAL
    }));
    builder.push_default(StyleProperty::FontStyle(if lettering.is_italic {
        FontStyle::Italic
    } else {
        FontStyle::Normal
    }));
    let mut layout = builder.build(lettering.text);
    let alignment = match lettering.align {
        "left" => Alignment::Left,
        "right" => Alignment::Right,
        _ => Alignment::Center,
    };
    layout.set_alignment(alignment, AlignmentOptions::default());
    layout.break_all_lines(None);
    layout
}

fn draw_run(letters: &mut BezPath, glyphs: &GlyphRun<'_, ()>, to_middle: Affine) {
    let run = glyphs.run();
    let Ok(font) = FontRef::from_index(run.font().data.as_ref(), run.font().index) else { return };
    let outlines = font.outline_glyphs();
    let axes: Vec<NormalizedCoord> =
        run.normalized_coords().iter().map(|axis| NormalizedCoord::from_bits(axis.to_bits())).collect();
    // A family without an italic is slanted.
    let slant = f64::from(run.synthesis().skew().unwrap_or(0.0)).to_radians().tan();
    for glyph in glyphs.positioned_glyphs() {
        let Some(outline) = outlines.get(GlyphId::new(glyph.id)) else { continue };
        let placement = to_middle * Affine::new([1.0, 0.0, slant, -1.0, glyph.x.into(), glyph.y.into()]);
        // What a damaged font cannot draw is left out.
        let _ = outline
            .draw(DrawSettings::unhinted(Size::new(run.font_size()), &axes[..]), &mut Pen { letters, placement });
    }
}

struct Pen<'a> {
    letters: &'a mut BezPath,
    placement: Affine,
}

impl Pen<'_> {
    fn at(&self, x: f32, y: f32) -> Point {
        (self.placement * Point::new(x.into(), y.into())).round()
    }
}

impl OutlinePen for Pen<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.letters.move_to(self.at(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.letters.line_to(self.at(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.letters.quad_to(self.at(x1, y1), self.at(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.letters.curve_to(self.at(x1, y1), self.at(x2, y2), self.at(x, y));
    }

    fn close(&mut self) {
        self.letters.close_path();
    }
}
