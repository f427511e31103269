//! The mounts, cameras and lenses in a folder of Lensfun's files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::brand;
use super::camera::Camera;
use super::name::LensName;
use super::xml::{self, Element};
use crate::io::{files_in, read_limited};

/// Lensfun's largest file has 0.6 MB.
const MAX_FILE_BYTES: u64 = 32 << 20;
const USUAL_ASPECT: f64 = 1.5;

#[derive(Default)]
pub struct Database {
    pub lenses: Vec<Lens>,
    /// A sentence for each file that was left out.
    pub problems: Vec<String>,
    pub(super) cameras: Vec<Camera>,
    /// For a camera's mount, the other mounts whose lenses fit it.
    pub(super) adaptable: HashMap<String, Vec<String>>,
}

/// One lens as it was measured on one size of sensor.
pub struct Lens {
    /// The name that people know it by, with its maker.
    pub title: String,
    /// Of the camera that it was measured on.
    pub crop_factor: f64,
    /// That camera's longer side over its shorter.
    pub(super) aspect: f64,
    /// Where the lens's axis is, from the middle, in halves of the shorter side.
    pub(super) centre: [f64; 2],
    pub is_fisheye: bool,
    /// As the database has it, which is often as a camera writes it.
    pub model: String,
    /// The model and its translations.
    pub(super) names: Vec<LensName>,
    pub(super) maker: String,
    pub(super) mounts: Vec<String>,
    pub(super) focal_lengths: Option<[f64; 2]>,
    /// The measurements, as XML.
    pub(super) calibration: String,
}

impl Database {
    /// Reads the XML files in these folders. Of two entries for one lens, the earlier folder's counts.
    pub fn read(folders: &[PathBuf]) -> Self {
        let mut database = Self::default();
        let mut files = Vec::new();
        for folder in folders {
            match files_in(folder, &["xml"]) {
                Ok(found) => files.extend(found),
                Err(problem) => database.problems.push(problem),
            }
        }
        let parts: Vec<_> = files.par_iter().map(|file| Self::read_file(file)).collect();
        for (file, part) in files.iter().zip(parts) {
            match part {
                Ok(part) => {
                    database.lenses.extend(part.lenses);
                    database.cameras.extend(part.cameras);
                    for (mount, others) in part.adaptable {
                        database.adaptable.entry(mount).or_default().extend(others);
                    }
                }
                Err(problem) => database.problems.push(format!("{} is left out: {problem}", file.display())),
            }
        }
        database
    }

    fn read_file(file: &Path) -> Result<Self, String> {
        let bytes = read_limited(file, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Self::parse(&text)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let document = xml::parse(text)?;
        let root = document.all("lensdatabase").next().ok_or("it is not one of Lensfun's files")?;
        let adaptable = |mount: &Element| Some((mount.text_of("name")?.to_owned(), texts(mount, "compat")));
        Ok(Self {
            lenses: root.all("lens").flat_map(Lens::read).collect(),
            problems: Vec::new(),
            cameras: root.all("camera").filter_map(Camera::read).collect(),
            adaptable: root.all("mount").filter_map(adaptable).collect(),
        })
    }
}

impl Lens {
    /// One for each calibration. The second format may have several.
    fn read(lens: &Element) -> Vec<Self> {
        let calibrations = lens.all("calibration").filter(|calibration| calibration.text.contains("focal"));
        calibrations.filter_map(|calibration| Self::with_calibration(lens, calibration)).collect()
    }

    fn with_calibration(lens: &Element, calibration: &Element) -> Option<Self> {
        let model = lens.text_of("model")?;
        let maker = lens.text_of("maker").unwrap_or_default();
        let setting = |name| calibration.attribute(name).or_else(|| lens.text_of(name));
        let is_readable = |name: &&Element| matches!(name.attribute("lang"), None | Some("en"));
        let names: Vec<LensName> =
            lens.all("model").filter(is_readable).map(|name| LensName::parse(&name.text)).collect();
        let stated_range = lens.all("focal").next().and_then(|focal| {
            let end = |name| focal.number(name).or(focal.number("value"));
            Some([end("min")?, end("max")?])
        });
        let named_range = names[0].focal_lengths.filter(|_| !names[0].words.contains("plus"));
        let mounts = texts(lens, "mount");
        let is_built_in = mounts.first().is_some_and(|mount| super::camera::is_fixed(mount));
        // A model such as `E 25mm f/2` is what the camera writes, and the English name is the one on the lens.
        let in_english = lens.all("model").find(|name| name.attribute("lang") == Some("en"));
        let title = match in_english {
            _ if is_built_in || !names[0].brands.is_empty() => model.to_owned(),
            Some(name) => with_maker(&name.text, maker),
            None => with_maker(model, maker),
        };
        let centre = lens.all("center").next();
        Some(Self {
            title,
            crop_factor: xml::number(setting("cropfactor")?).filter(|&factor| factor > 0.0)?,
            aspect: setting("aspect-ratio").and_then(xml::ratio).unwrap_or(USUAL_ASPECT),
            centre: ["x", "y"].map(|axis| centre.and_then(|centre| centre.number(axis)).unwrap_or(0.0)),
            is_fisheye: lens.text_of("type").is_some_and(|kind| kind != "rectilinear"),
            model: model.to_owned(),
            names,
            maker: brand::of_company(maker),
            mounts,
            focal_lengths: stated_range.or(named_range),
            calibration: calibration.text.clone(),
        })
    }
}

fn with_maker(name: &str, maker: &str) -> String {
    let has_maker = !LensName::parse(name).brands.is_empty() || name.to_lowercase().contains(&maker.to_lowercase());
    if has_maker { name.to_owned() } else { format!("{maker} {name}") }
}

fn texts(element: &Element, name: &str) -> Vec<String> {
    element.all(name).map(|child| child.text.clone()).collect()
}
