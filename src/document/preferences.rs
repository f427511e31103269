//! What the editor remembers between starts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::export::{MAX_DPI, MAX_LONG_EDGE, Options, Sharpening, Watermark};
use super::library::{BATCH_FOLDER, Order, Search};
use crate::filters::parse_color;
use crate::io::{Depth, Format, GainMapChoice, MetadataChoice, OutputSpace, Subsampling};

const MOST_RECENT: usize = 10;
const MOST_FOLDERS: usize = 100;

/// What a later version stored.
type Extra = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// An ICC file. Without one, the display is taken to be sRGB.
    pub display_profile: Option<PathBuf>,
    /// The ICC file that was last used for soft proofing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof_profile: Option<PathBuf>,
    /// The tint of a mask on the canvas, in sRGB, once the user has chosen one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask_color: Option<[u8; 3]>,
    /// Photos and folders, the last opened first.
    pub recent: Vec<PathBuf>,
    pub window: Window,
    pub panels: Panels,
    pub export: ExportPreferences,
    /// The user's own, and the built-in ones that they have changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub export_presets: Vec<ExportPreset>,
    /// The titles of those that the last export used. An empty one stands for `export`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ticked_presets: Vec<String>,
    /// The last opened first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<FolderView>,
    /// After a mark, the next photo opens.
    #[serde(skip_serializing_if = "is_default")]
    pub advances: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub keeps_xmp: bool,
    /// Of the whole interface, on top of the desktop's.
    #[serde(skip_serializing_if = "is_default")]
    pub scale: Option<f32>,
    /// In points.
    #[serde(skip_serializing_if = "is_default")]
    pub thumbnail_width: Option<f32>,
    #[serde(flatten)]
    extra: Extra,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How a folder was left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FolderView {
    pub folder: PathBuf,
    pub has_subfolders: bool,
    pub photo: PathBuf,
    pub copy: u32,
    pub search: Search,
    pub order: Order,
    pub panels: Panels,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportPreset {
    pub title: String,
    #[serde(flatten)]
    pub settings: ExportPreferences,
}

impl ExportPreset {
    pub fn built_in() -> [Self; 3] {
        let jpeg = Options { dither: true, ..Options::new(Format::Jpeg) };
        let web = Options { long_edge: Some(2048), quality: 85, sharpening: Sharpening::Screen, ..jpeg.clone() };
        let print = Options { quality: 98, sharpening: Sharpening::Print, dpi: Some(300), ..jpeg.clone() };
        [("Web", web), ("Print", print), ("Full size", Options { quality: 92, ..jpeg })].map(|(title, options)| {
            let folder = Path::new(BATCH_FOLDER).join(title.to_lowercase().replace(' ', "-"));
            let mut settings = ExportPreferences { folder: Some(folder), ..ExportPreferences::default() };
            settings.remember(&options);
            Self { title: title.to_owned(), settings }
        })
    }
}

/// In points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub size: Option<[f32; 2]>,
    pub position: Option<[f32; 2]>,
    pub maximized: bool,
    #[serde(flatten)]
    extra: Extra,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Panels {
    /// The name of the right panel's tab.
    pub tab: String,
    pub hide_side: bool,
    pub hide_filmstrip: bool,
    /// A folder opens in the grid.
    pub grid: bool,
    pub left_width: Option<f32>,
    pub right_width: Option<f32>,
    #[serde(flatten)]
    extra: Extra,
}

/// The values are named as on the command line. One that is not understood stands for the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportPreferences {
    /// A relative one starts at the photo's folder.
    pub folder: Option<PathBuf>,
    pub name: Option<String>,
    format: String,
    depth: Option<u32>,
    /// Only stored while it is off.
    #[serde(skip_serializing_if = "Option::is_none")]
    dither: Option<bool>,
    quality: Option<u32>,
    lossless: bool,
    subsampling: String,
    color_space: String,
    metadata: String,
    /// Only stored while it is not the default.
    #[serde(skip_serializing_if = "String::is_empty")]
    gain_map: String,
    background: String,
    long_edge: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    fit: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    sharpen: Sharpening,
    #[serde(skip_serializing_if = "is_default")]
    watermark: Option<Watermark>,
    #[serde(skip_serializing_if = "is_default")]
    dpi: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    max_bytes: Option<u64>,
    /// The photos of subfolders all go into the one folder.
    #[serde(skip_serializing_if = "is_default")]
    pub flattens: bool,
    #[serde(flatten)]
    extra: Extra,
}

impl ExportPreferences {
    pub fn options(&self) -> Options {
        fn named<T: Copy + Default>(all: &[T], name: fn(T) -> &'static str, wanted: &str) -> T {
            all.iter().copied().find(|&one| name(one) == wanted).unwrap_or_default()
        }
        let defaults = Options::new(Format::from_extension(&self.format).unwrap_or(Format::Jpeg));
        Options {
            depth: [Depth::U8, Depth::U16, Depth::F32].into_iter().find(|depth| Some(depth.bits()) == self.depth),
            dither: self.dithers(),
            quality: self.quality.map_or(defaults.quality, |quality| quality.clamp(1, 100) as u8),
            lossless: self.lossless,
            subsampling: named(&Subsampling::ALL, Subsampling::name, &self.subsampling),
            space: named(&OutputSpace::ALL, OutputSpace::name, &self.color_space),
            metadata: named(&MetadataChoice::ALL, MetadataChoice::name, &self.metadata),
            gain_map: named(&GainMapChoice::ALL, GainMapChoice::name, &self.gain_map),
            background: parse_color(&self.background).map_or(defaults.background, |[r, g, b, _]| [r, g, b]),
            long_edge: self.long_edge.map(|pixels| pixels.clamp(1, MAX_LONG_EDGE)),
            fit: self.fit.map(|sides| sides.map(|pixels| pixels.clamp(1, MAX_LONG_EDGE))),
            sharpening: self.sharpen,
            watermark: self.watermark.clone(),
            dpi: self.dpi.map(|dpi| dpi.clamp(2, MAX_DPI)),
            max_bytes: self.max_bytes,
            ..defaults
        }
    }

    /// The canvas does the same, so that it shows what an export holds.
    pub fn dithers(&self) -> bool {
        self.dither.unwrap_or(true)
    }

    /// All but leave to overwrite, which is asked for each time.
    pub fn remember(&mut self, options: &Options) {
        let [r, g, b] = options.background;
        *self = Self {
            format: options.format.extension().to_owned(),
            depth: options.depth.map(Depth::bits),
            dither: (!options.dither).then_some(false),
            quality: Some(options.quality.into()),
            lossless: options.lossless,
            subsampling: options.subsampling.name().to_owned(),
            color_space: options.space.name().to_owned(),
            metadata: options.metadata.name().to_owned(),
            gain_map: if options.gain_map == GainMapChoice::default() { "" } else { options.gain_map.name() }
                .to_owned(),
            background: format!("#{r:02x}{g:02x}{b:02x}"),
            long_edge: options.long_edge,
            fit: options.fit,
            sharpen: options.sharpening,
            // JSON cannot hold a path that is not UTF-8.
            watermark: options
                .watermark
                .clone()
                .filter(|mark| mark.image.as_ref().is_none_or(|file| file.to_str().is_some())),
            dpi: options.dpi,
            max_bytes: options.max_bytes,
            ..std::mem::take(self)
        };
    }
}

impl Preferences {
    /// JSON cannot hold a path that is not UTF-8, so such a one is left out.
    pub fn note_opened(&mut self, path: PathBuf) {
        self.recent.retain(|other| *other != path);
        self.recent.splice(..0, path.to_str().is_some().then(|| path.clone()));
        self.recent.truncate(MOST_RECENT);
    }

    pub fn note_folder(&mut self, view: FolderView) {
        if self.folders.first() != Some(&view) && view.folder.to_str().is_some() && view.photo.to_str().is_some() {
            self.folders.retain(|other| other.folder != view.folder);
            self.folders.insert(0, view);
            self.folders.truncate(MOST_FOLDERS);
        }
    }

    pub fn view_of(&self, folder: &Path) -> Option<&FolderView> {
        let folder = std::path::absolute(folder).ok()?;
        self.folders.iter().find(|view| view.folder == folder)
    }

    /// A built-in preset that is as it was shipped is not stored, so that it follows later versions.
    pub fn keep_export_presets(&mut self, all: Vec<ExportPreset>) {
        let built_in = ExportPreset::built_in();
        self.export_presets = all.into_iter().filter(|preset| !built_in.contains(preset)).collect();
    }

    /// The built-in ones, and then the user's own.
    pub fn all_export_presets(&self) -> Vec<ExportPreset> {
        let mut all = Vec::from(ExportPreset::built_in());
        for own in &self.export_presets {
            match all.iter_mut().find(|preset| preset.title == own.title) {
                Some(preset) => *preset = own.clone(),
                None => all.push(own.clone()),
            }
        }
        all
    }

    pub fn load(file: &Path) -> Result<Self, String> {
        let failed = |problem: String| format!("cannot read the settings {}: {problem}", file.display());
        match std::fs::read_to_string(file) {
            Ok(text) => {
                serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| failed(error.to_string()))
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(failed(error.to_string())),
        }
    }

    pub fn store(&self, file: &Path) -> Result<(), String> {
        let failed = |problem: String| format!("cannot write the settings {}: {problem}", file.display());
        let json = serde_json::to_vec_pretty(self).map_err(|error| failed(error.to_string()))?;
        file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| failed(error.to_string()))?;
        crate::io::write_file(file, &json, true).map_err(|error| error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_formats_fixture_opens_and_unknown_settings_survive() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("settings.json");
        let fixture = include_str!("../../tests/fixtures/settings-v1.json");
        std::fs::write(&file, fixture.replacen('{', r#"{"later": 1,"#, 1)).unwrap();
        let preferences = Preferences::load(&file).unwrap();
        assert_eq!(preferences.display_profile, Some("/profiles/display.icc".into()));
        preferences.store(&file).unwrap();
        assert!(std::fs::read_to_string(&file).unwrap().contains(r#""later": 1"#));
    }

    #[test]
    fn the_fixture_with_every_setting_is_read_and_written_whole() {
        let fixture = include_str!("../../tests/fixtures/settings-v1-full.json");
        let mut preferences: Preferences = serde_json::from_str(fixture).unwrap();
        let options = preferences.export.options();
        assert_eq!(
            (options.format, options.space, options.long_edge),
            (Format::Tiff, OutputSpace::ProPhoto, Some(2048))
        );
        preferences.export.remember(&options);
        assert_eq!(serde_json::to_value(&preferences).unwrap(), fixture.parse::<serde_json::Value>().unwrap());
    }
}
