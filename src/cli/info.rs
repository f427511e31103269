//! `darkslide info`: says what was found in photos' files, and what was not applied. It needs no device.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use super::failure::Failure;
use super::terminal::{print, tell};
use crate::document::lenses::{LensReport, Lenses};
use crate::document::{facts, photos_in};
use crate::io::{self, Metadata, Source};
use crate::plan::Picture;

#[derive(clap::Args)]
pub struct Arguments {
    /// Photos, or folders of them
    #[arg(value_name = "PHOTO", required = true)]
    photos: Vec<PathBuf>,
    /// Print a JSON list, with an object for each photo
    #[arg(long)]
    json: bool,
}

/// What is known of one file. Even one that cannot be opened may name its camera.
struct Findings<'a> {
    path: &'a Path,
    metadata: Metadata,
    source: Result<Arc<Source>, io::Error>,
    lens_profile: Option<LensReport>,
}

pub fn run(arguments: &Arguments, lenses: &Lenses) -> Result<(), Failure> {
    let photos = photos_in(&arguments.photos)?;
    let mut objects = Vec::new();
    let mut failures = 0;
    for (index, path) in photos.iter().enumerate() {
        let findings = Findings::of(path, lenses);
        if arguments.json {
            objects.push(findings.to_json());
        } else if findings.source.is_ok() || !findings.metadata.details().is_empty() {
            print(format_args!("{}{}", if index == 0 { "" } else { "\n" }, findings.to_text()))?;
        }
        match findings.source {
            Err(error) if photos.len() == 1 && !arguments.json => return Err(error.to_string().into()),
            Err(error) => {
                tell(format_args!("error: {error}"));
                failures += 1;
            }
            Ok(_) => {}
        }
    }
    if arguments.json {
        print(format_args!("{:#}", Json::Array(objects)))?;
    }
    if failures > 0 {
        return Err(format!("{failures} of {} could not be opened", photos.len()).into());
    }
    Ok(())
}

impl<'a> Findings<'a> {
    fn of(path: &'a Path, lenses: &Lenses) -> Self {
        let picture = io::open(path).map(Picture::new);
        let lens_profile = picture.as_ref().ok().map(|picture| lenses.report(picture));
        let source = picture.map(|picture| picture.source);
        let metadata = source.as_ref().map_or_else(|_| io::probe::metadata(path), |source| source.metadata.clone());
        Self { path, metadata, source, lens_profile }
    }

    fn to_text(&self) -> String {
        let mut rows = self.metadata.details();
        rows.extend(self.lens_profile.iter().map(|report| ("Lens profile", report.to_string())));
        if let Ok(source) = &self.source {
            rows.extend(facts::of_file(source));
        }
        let lines = rows.iter().map(|(label, value)| format!("\n  {label:<16}{value}"));
        format!("{}{}", self.path.display(), lines.collect::<String>())
    }

    fn to_json(&self) -> Json {
        let details = self.metadata.details();
        let detail = |wanted: &str| details.iter().find(|(label, _)| *label == wanted).map(|(_, value)| value);
        let key = |label: &str| label.to_lowercase().replace(' ', "_");
        let exif: Map<String, Json> = details.iter().map(|(label, value)| (key(label), json!(value))).collect();
        let file = self.path.to_string_lossy();
        let source = match &self.source {
            Ok(source) => source,
            Err(error) => {
                return json!({
                    "file": file,
                    "error": error.to_string(),
                    "camera": detail("Camera"),
                    "lens": detail("Lens"),
                    "exif": exif,
                });
            }
        };
        let (width, height) = source.size();
        let preview = source.preview.as_ref().map(|preview| preview.size());
        json!({
            "file": file,
            "width": width,
            "height": height,
            "camera": detail("Camera"),
            "lens": detail("Lens"),
            "lens_profile": self.lens_profile,
            "exif": exif,
            "bits": source.depth.bits(),
            "color_space": facts::color_space(source),
            "sensor": source.mosaic.as_ref().map(|mosaic| facts::sensor(source, mosaic)),
            "color_profile": facts::color_profile(source),
            "embedded_preview": preview.map(|(width, height)| json!({"width": width, "height": height})),
            "cannot_be_developed": source.undeveloped,
            "gain_map_stops": source.gain_map.as_ref().map(|map| map.most_stops()),
            "corrections": facts::corrections(source),
            "not_applied": facts::not_applied(source),
            "notes": source.notes,
        })
    }
}
