//! The export dialog's rows for the encoding.

use egui::{Slider, Ui};

use super::finishing::optional_number;

use crate::document::export::Options;
use crate::io::{Depth, Format, GainMapChoice, MetadataChoice, OutputSpace, Subsampling};
use crate::ui::widgets::rows::choice;
use crate::ui::widgets::theme;

/// `photo_depth` is the depth to start from. A batch has none, and offers each photo's own.
pub fn encoding(ui: &mut Ui, options: &mut Options, photo_depth: Option<Depth>, has_gain_map: bool) {
    let format = options.format;
    let mut depth = options.depth.or(photo_depth).map(|depth| format.nearest_depth(depth));
    let mut depths: Vec<Option<Depth>> = format.depths().iter().copied().map(Some).collect();
    if photo_depth.is_none() {
        depths.insert(0, None);
    }
    if format.depths().len() > 1 && choice(ui, "Depth", &mut depth, &depths, depth_name) {
        options.depth = depth;
    }
    if format.nearest_depth(depth.unwrap_or(Depth::U8)) == Depth::U8 {
        ui.label("Gradients");
        ui.checkbox(&mut options.dither, "Dither").on_hover_text("Keeps bands out of skies. The canvas does the same.");
        ui.end_row();
    }
    if format.has_lossless_mode() {
        choice(
            ui,
            "Compression",
            &mut options.lossless,
            &[false, true],
            |lossless| {
                if lossless { "Lossless" } else { "Lossy" }
            },
        );
    }
    if format.has_quality() && !(format.has_lossless_mode() && options.lossless) {
        let label = ui.label("Quality");
        ui.spacing_mut().slider_width = 240.0;
        ui.visuals_mut().widgets.inactive.bg_fill = theme::RAIL;
        ui.add(Slider::new(&mut options.quality, 1..=100).clamping(egui::SliderClamping::Always)).labelled_by(label.id);
        ui.end_row();
        let mut kilobytes = options.max_bytes.map(|bytes| (bytes / 1000) as u32);
        if optional_number(ui, ["File size", "Any", "At most", " kB"], &mut kilobytes, 1000, 1..=1_000_000) {
            options.max_bytes = kilobytes.map(|kilobytes| u64::from(kilobytes) * 1000);
        }
    } else {
        options.max_bytes = None;
    }
    if matches!(format, Format::Jpeg | Format::Avif) {
        choice(ui, "Subsampling", &mut options.subsampling, &Subsampling::ALL, subsampling_name);
    }
    choice(ui, "Colour space", &mut options.space, &OutputSpace::ALL, space_name);
    if format != Format::Exr {
        choice(ui, "Metadata", &mut options.metadata, &MetadataChoice::ALL, metadata_name);
    }
    if format.has_gain_map() {
        choice(ui, "HDR gain map", &mut options.gain_map, &GainMapChoice::ALL, gain_map_name);
    } else if has_gain_map {
        ui.label("HDR gain map");
        ui.colored_label(theme::ACCENT, "Left out, because only a JPEG holds it");
        ui.end_row();
    }
    if !format.has_alpha() {
        let label = ui.label("Background");
        ui.horizontal(|ui| {
            ui.color_edit_button_srgb(&mut options.background).labelled_by(label.id);
            ui.weak("shows through transparency");
        });
        ui.end_row();
    }
}

fn depth_name(depth: Option<Depth>) -> &'static str {
    match depth {
        None => "Each photo's",
        Some(Depth::U8) => "8-bit",
        Some(Depth::U16) => "16-bit",
        Some(Depth::F32) => "32-bit float",
    }
}

fn subsampling_name(subsampling: Subsampling) -> &'static str {
    match subsampling {
        Subsampling::Auto => "By quality",
        Subsampling::S444 => "4:4:4",
        Subsampling::S422 => "4:2:2",
        Subsampling::S420 => "4:2:0",
    }
}

fn space_name(space: OutputSpace) -> &'static str {
    match space {
        OutputSpace::Srgb => "sRGB",
        OutputSpace::DisplayP3 => "Display P3",
        OutputSpace::AdobeRgb => "Adobe RGB",
        OutputSpace::ProPhoto => "ProPhoto",
        OutputSpace::Source => "Source",
    }
}

fn gain_map_name(choice: GainMapChoice) -> &'static str {
    match choice {
        GainMapChoice::Keep => "Keep the photo's",
        GainMapChoice::None => "None",
        GainMapChoice::Make => "Keep or make",
    }
}

fn metadata_name(metadata: MetadataChoice) -> &'static str {
    match metadata {
        MetadataChoice::All => "All",
        MetadataChoice::NoGps => "Camera, caption and rights",
        MetadataChoice::None => "None",
    }
}
