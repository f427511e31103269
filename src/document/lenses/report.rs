//! What there is for a photo's lens: a profile, some doubtful ones, or a reason why there is none.

use std::fmt;

use serde::Serialize;

use super::Lenses;
use super::coefficients::Coefficients;
use crate::filters::Values;
use crate::filters::geometry::lens_profile::AUTO;
use crate::io::lensfun::{Database, Lens, Match, Setting};
use crate::io::{Change, LensOpcodes, Shot};
use crate::plan::Picture;

const OWN_CORRECTIONS: &str = "The file's own corrections";

/// What a step says about the lens, over what the photo does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LensRequest {
    pub lens: Option<String>,
    pub focal_length: Option<f64>,
    pub aperture: Option<f64>,
}

impl LensRequest {
    /// From the values of a `lens-profile` step.
    pub fn of(values: &Values) -> Self {
        let lens = values.text("lens").trim();
        let given = |key| Some(values.number(key)).filter(|&value| value > 0.0);
        Self {
            lens: (!lens.is_empty() && !lens.eq_ignore_ascii_case(AUTO)).then(|| lens.to_owned()),
            focal_length: given("focal"),
            aperture: given("aperture"),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LensReport {
    /// The name of the profile that applies.
    pub profile: Option<String>,
    /// `file` or `lensfun`.
    pub source: Option<&'static str>,
    /// The profile's `model` in Lensfun's data.
    pub model: Option<String>,
    pub corrects: Vec<&'static str>,
    /// Profiles that may be the right one, the likeliest first. None of them is applied unless it is chosen.
    pub offers: Vec<String>,
    /// Why there is no profile, or what it assumes or leaves out, in whole sentences.
    pub notes: Vec<String>,
    /// Whether Lensfun's data was needed, and is not there.
    pub lacks_data: bool,
    /// Whether the user's choice for this lens's name was followed.
    pub is_remembered: bool,
    #[serde(skip)]
    pub(super) coefficients: Coefficients,
}

impl fmt::Display for LensReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.profile {
            Some(name) => write!(f, "{name}: {}.", self.corrects.join(", "))?,
            None => f.write_str("None.")?,
        }
        self.notes.iter().try_for_each(|note| write!(f, " {note}"))
    }
}

impl Lenses {
    /// What `lens-profile` does to the photo with no parameters. It may wait for the disk.
    pub fn report(&self, picture: &Picture) -> LensReport {
        self.report_for(picture, &LensRequest::default())
    }

    pub fn report_for(&self, picture: &Picture, request: &LensRequest) -> LensReport {
        if picture.source.metadata.is_lens_corrected() && request.lens.is_none() {
            return LensReport::none("The file says that its lens has been corrected already.".to_owned());
        }
        if let Some(opcodes) = own_corrections(picture)
            && request.lens.is_none()
        {
            let coefficients = Coefficients::from_opcodes(opcodes, picture.size());
            if !coefficients.are_in_range() {
                return LensReport::none(format!("{OWN_CORRECTIONS} are damaged."));
            }
            return LensReport::found(OWN_CORRECTIONS, "file", coefficients);
        }
        let mut shot = Shot::of(&picture.source);
        shot.focal_length = request.focal_length.or(shot.focal_length);
        shot.aperture = request.aperture.or(shot.aperture);
        if request.lens.is_none() && shot.lens.is_none() && shot.model.is_empty() {
            return LensReport::none("The photo names neither its lens nor its camera.".to_owned());
        }
        let database = self.database();
        if database.lenses.is_empty() {
            return LensReport { lacks_data: true, ..LensReport::none(self.how_to_get_data(&database)) };
        }
        let mut report = self.look_up(&database, &shot, request, corrects_own_vignetting(picture));
        // What could not be read may have held the answer.
        if report.profile.is_none() {
            let problems = database.problems.iter().cloned().chain(self.state().settings_problem.clone());
            report.notes.extend(problems.map(|problem| format!("Note that {problem}.")));
        }
        report
    }

    fn look_up(&self, database: &Database, shot: &Shot, request: &LensRequest, skips_vignetting: bool) -> LensReport {
        let report_on = |lens| report_on(database, lens, shot, skips_vignetting);
        if let Some(name) = &request.lens {
            return database.chosen(name, shot).map_or_else(|| unknown_name(database, name), report_on);
        }
        let remembered = shot.lens.as_ref().and_then(|written| self.state().settings.choices.get(written).cloned());
        if let Some(lens) = remembered.and_then(|title| database.chosen(&title, shot)) {
            return LensReport { is_remembered: true, ..report_on(lens) };
        }
        match (database.identify(shot), &shot.lens) {
            (Match::Certain(lens), _) => report_on(lens),
            (Match::Doubtful { offers, reason }, _) => {
                let note = format!("“{}” may be the lens, but is not applied, because {reason}.", offers[0].title);
                LensReport { offers: offers.iter().map(|lens| lens.title.clone()).collect(), ..LensReport::none(note) }
            }
            (Match::None, Some(name)) => LensReport::none(format!("Lensfun's data has no profile for “{name}”.")),
            (Match::None, None) => LensReport::none(format!(
                "The photo does not name its lens, and “{}” is not known to have a fixed one. Search for the lens in the \
                 Lens panel.",
                shot.model
            )),
        }
    }

    fn how_to_get_data(&self, database: &Database) -> String {
        let what = match (self.state().folder(), database.problems.first()) {
            (_, Some(problem)) => format!("Lensfun's lens data could not be read: {problem}"),
            (Some(folder), None) => format!("{} holds none of Lensfun's lens data", folder.display()),
            (None, None) => "Lensfun's lens data is not installed".to_owned(),
        };
        format!(
            "{what}. Install the package liblensfun-data-v1 (Debian, Ubuntu) or lensfun (Fedora, Arch, Homebrew), or \
             get it from https://lensfun.github.io and name its folder in the Lens panel or with --lens-data."
        )
    }
}

impl LensReport {
    fn found(name: &str, source: &'static str, coefficients: Coefficients) -> Self {
        let corrects = coefficients.corrections();
        Self { profile: Some(name.to_owned()), source: Some(source), corrects, coefficients, ..Self::default() }
    }

    fn none(why: String) -> Self {
        Self { notes: vec![why], ..Self::default() }
    }
}

pub(super) fn own_corrections(picture: &Picture) -> Option<&LensOpcodes> {
    let opcodes = &picture.source.mosaic.as_ref()?.lens;
    (opcodes.warp.is_some() || opcodes.vignette.is_some()).then_some(opcodes)
}

/// A phone's DNG evens out its light with a gain map, which the development applies.
fn corrects_own_vignetting(picture: &Picture) -> bool {
    let Some(mosaic) = &picture.source.mosaic else { return false };
    let mut corrections = mosaic.corrections.on_samples.iter().chain(&mosaic.corrections.on_colors);
    corrections.any(|correction| matches!(correction.change, Change::GainMap(_)))
}

/// The lens's profile at the photo's settings.
fn report_on(database: &Database, lens: &Lens, shot: &Shot, skips_vignetting: bool) -> LensReport {
    let of_prime = || lens.focal_range().filter(|[shortest, longest]| shortest == longest).map(|[only, _]| only);
    let Some(focal_length) = shot.focal_length.or_else(of_prime) else {
        return LensReport::none(format!("“{}” needs the focal length, which the photo does not give.", lens.title));
    };
    let crop_factor = database.crop_factor(shot);
    let mut measured = lens.measured_at(Setting {
        focal_length,
        aperture: shot.aperture,
        distance: shot.distance,
        crop_factor: crop_factor.unwrap_or(lens.crop_factor),
        aspect: shot.aspect,
    });
    if skips_vignetting {
        measured.vignetting = None;
    }
    let coefficients = Coefficients::from_lensfun(&measured);
    if !coefficients.are_in_range() {
        return LensReport::none(format!("The profile of “{}” is damaged.", lens.title));
    }
    if coefficients.corrections().is_empty() {
        return LensReport::none(format!(
            "The profile of “{}” has no measurements for this photo's settings.",
            lens.title
        ));
    }
    let mut report =
        LensReport { model: Some(lens.model.clone()), ..LensReport::found(&lens.title, "lensfun", coefficients) };
    if crop_factor.is_none() {
        let assumed = lens.crop_factor;
        report.notes.push(format!("The size of the sensor is unknown, so its crop factor is taken to be {assumed}."));
    }
    if shot.aperture.is_none() {
        report.notes.push("Vignetting needs the aperture, which the photo does not give.".to_owned());
    }
    if lens.is_fisheye {
        report.notes.push("A fisheye keeps its projection.".to_owned());
    }
    report
}

fn unknown_name(database: &Database, name: &str) -> LensReport {
    let likeness = |lens: &&Lens| strsim::sorensen_dice(&lens.title.to_lowercase(), &name.to_lowercase());
    let nearest = database.lenses.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest.map(|lens| format!(" Did you mean “{}”?", lens.title)).unwrap_or_default();
    LensReport::none(format!("Lensfun's data has no lens called “{name}”.{hint}"))
}
