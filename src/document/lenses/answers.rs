//! Fills in the steps `lens-profile` and `fringes` for their photo.
//!
//! Each notes what it was filled in for. So it stays as it is on its own photo, with or without a database, and is
//! filled in anew when it comes to another.

use super::LensRequest;
use super::coefficients::rounded;
use super::report::{LensReport, own_corrections};
use crate::analysis::measure_fringes;
use crate::document::Subject;
use crate::document::question::{Answerer, Finding, fingerprint};
use crate::filters::geometry::{fringes, lens_profile};
use crate::filters::{Rows, Value, Values};
use crate::io::Shot;
use crate::plan::{Key, Picture};
use crate::recipe::Step;

pub static PROFILE: Answerer = Answerer {
    filter: &lens_profile::FILTER,
    is_lacking: |asked| lacks_profile(asked.step(), asked.picture),
    find: |step, _, subject| find_profile(step, subject),
};
pub static FRINGES: Answerer = Answerer {
    filter: &fringes::FILTER,
    is_lacking: |asked| lacks_fringes(asked.step(), asked.picture),
    find: |step, _, subject| find_fringes(step, subject),
};

/// A RAW starts with its lens's profile, and with its fringes measured unless that corrects them. Any other photo
/// starts with neither, since its camera may have made these corrections. A doubtful lens is offered in a sentence.
pub fn starting_steps(subject: &Subject<'_>) -> (Vec<Step>, Option<String>) {
    let picture = subject.picture;
    let mut steps = Vec::new();
    if !picture.is_raw() || picture.source.metadata.is_lens_corrected() {
        return (steps, None);
    }
    let report = subject.resources.lenses().report(picture);
    let mut profile = Step::new(&lens_profile::FILTER);
    let has_profile = report.profile.is_some() && store_profile(&mut profile, &report, picture).is_ok();
    if has_profile {
        steps.push(profile);
    }
    let mut fringes = Step::new(&fringes::FILTER);
    if !(has_profile && report.coefficients.corrects_fringes()) && find_fringes(&mut fringes, subject).is_ok() {
        steps.push(fringes);
    }
    (steps, (!report.offers.is_empty()).then(|| not_corrected(&report)))
}

/// How the note on a doubtful lens begins.
pub const NOT_CORRECTED: &str = "The lens is not corrected.";

fn not_corrected(report: &LensReport) -> String {
    let how = report
        .offers
        .first()
        .map(|title| format!(" Choose it in the Lens panel, or with -f \"lens-profile:lens={title}\"."));
    format!("{NOT_CORRECTED} {}{}", report.notes.join(" "), how.unwrap_or_default())
}

/// A `found-for` that is no photo's, so that the step is filled in again though it has coefficients.
pub const OUTDATED: &str = "an earlier search";

/// Makes a `lens-profile` step that found nothing look again, since the data or a choice may have come since.
pub fn look_again(step: &mut Step) {
    if step.is(&lens_profile::FILTER) && step.values().is_some_and(|values| values.text("profile").is_empty()) {
        let _ = step.set("found-for", Value::Text(String::new()));
    }
}

/// The step's `found-for`: all that decides a photo's profile. It starts with [`lens_part`] and ends with
/// [`request_part`], so that each can be compared alone.
fn found_for(picture: &Picture, request: &LensRequest) -> String {
    let shot = Shot::of(&picture.source);
    let [focal, aperture, distance, crop] =
        [shot.focal_length, shot.aperture, shot.distance, shot.crop_factor].map(number_text);
    let kind = match own_corrections(picture) {
        Some(opcodes) => format!("DNG {:.8}", Key::of_bytes(format!("{opcodes:?}").as_bytes()).hex()),
        None => if shot.is_raw { "RAW" } else { "developed" }.to_owned(),
    };
    let setting = format!("{focal} mm, f/{aperture}, {distance} m, crop {crop}, {:.2}:1", shot.aspect);
    format!("{}{}; {setting}; {kind}{}", lens_part(&shot), shot.model, request_part(request))
}

/// A lens without a name may be built in, so on another camera it counts as another lens.
fn lens_part(shot: &Shot) -> String {
    match &shot.lens {
        Some(name) => format!("{name}; "),
        None => format!("no name on {}; ", shot.model),
    }
}

fn request_part(request: &LensRequest) -> String {
    if *request == LensRequest::default() {
        return String::new();
    }
    let lens = request.lens.as_deref().unwrap_or(lens_profile::AUTO);
    format!("; as {lens}, {} mm, f/{}", number_text(request.focal_length), number_text(request.aperture))
}

fn number_text(number: Option<f64>) -> String {
    number.map_or("?".to_owned(), |number| ((number * 100.0).round() / 100.0).to_string())
}

fn lacks_profile(step: &Step, picture: &Picture) -> bool {
    step.values().is_some_and(|values| match values.text("found-for") {
        // Coefficients that were typed are meant for any photo.
        "" => ["bends", "color-bends", "gain"].into_iter().all(|key| values.rows(key).is_empty()),
        stored => stored != found_for(picture, &LensRequest::of(values)),
    })
}

/// Whether the step's lens, focal length or aperture were chosen for a photo that names another lens.
fn was_chosen_for_another(values: &Values, picture: &Picture) -> bool {
    let stored = values.text("found-for");
    let is_newly_typed = stored.is_empty() || !stored.ends_with(&request_part(&LensRequest::of(values)));
    !is_newly_typed && !stored.starts_with(&lens_part(&Shot::of(&picture.source)))
}

fn find_profile(step: &mut Step, subject: &Subject<'_>) -> Finding {
    if step.values().is_some_and(|values| was_chosen_for_another(values, subject.picture)) {
        for key in ["lens", "focal", "aperture"] {
            step.set(key, step.param(key)?.default())?;
        }
    }
    let request = step.values().map(LensRequest::of).unwrap_or_default();
    let report = subject.resources.lenses().report_for(subject.picture, &request);
    let notes = report.notes.join(" ");
    if report.profile.is_none() && request.lens.is_some() {
        return Err(format!("lens-profile: {notes}"));
    }
    store_profile(step, &report, subject.picture)?;
    Ok(match report.profile {
        None => Some(not_corrected(&report)),
        Some(_) => Some(notes).filter(|notes| !notes.is_empty()),
    })
}

fn store_profile(step: &mut Step, report: &LensReport, picture: &Picture) -> Result<(), String> {
    let request = step.values().map(LensRequest::of).unwrap_or_default();
    let colors = if report.coefficients.corrects_fringes() { sensor_colors(picture) } else { Rows::default() };
    let mut filled = step.clone();
    filled.set("found-for", Value::Text(found_for(picture, &request)))?;
    filled.set("profile", Value::Text(report.profile.clone().unwrap_or_default()))?;
    report.coefficients.store_in(&mut filled)?;
    filled.set("sensor-colors", Value::Rows(colors))?;
    *step = filled;
    Ok(())
}

/// From a RAW's own red, green and blue to the working ones. Other photos get no rows.
fn sensor_colors(picture: &Picture) -> Rows {
    let matrix = picture.source.mosaic.as_ref().map(|mosaic| mosaic.to_srgb);
    let row = |row: [f32; 3]| row.map(|value| rounded((f64::from(value) * 1e4).round() / 1e4)).to_vec();
    matrix.into_iter().flatten().map(row).collect()
}

fn lacks_fringes(step: &Step, picture: &Picture) -> bool {
    step.values().is_some_and(|values| match values.text("measured-on") {
        // Values that were typed are meant for any photo.
        "" => fringes::KEYS.as_flattened().iter().all(|key| values.number(key) == 0.0),
        measured_on => measured_on != fingerprint(picture),
    })
}

fn find_fringes(step: &mut Step, subject: &Subject<'_>) -> Finding {
    let picture = subject.picture;
    for (keys, fringe) in fringes::KEYS.into_iter().zip(measure_fringes(&picture.source)) {
        for (key, larger_by) in keys.into_iter().zip([fringe.scale, fringe.corners]) {
            // Adding 0 turns -0 into 0.
            let tenths = (10.0 * fringes::setting_for(larger_by)).round() + 0.0;
            step.set(key, Value::Number(fringes::SCALE.nearest(tenths / 10.0)))?;
        }
    }
    step.set("sensor-colors", Value::Rows(sensor_colors(picture)))?;
    step.set("measured-on", Value::Text(fingerprint(picture)))?;
    Ok(None)
}
