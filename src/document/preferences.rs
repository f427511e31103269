//! What the editor remembers between starts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::export::{MAX_LONG_EDGE, Options};
use crate::filters::parse_color;
use crate::io::{Depth, Format, GainMapChoice, MetadataChoice, OutputSpace, Subsampling};

const MOST_RECENT: usize = 10;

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
    #[serde(flatten)]
    extra: Extra,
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
