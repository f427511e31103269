//! Fits a RAW's `look` step to the preview that its camera embedded.

use super::fitting::{
    Area, Comparison, Control, Controls, Lab, Residual, Solver, align, average, has_lost_color, resample,
};
use crate::filters::tone::look;
use crate::pipeline::{Edit, Engine, Error, SmallPicture, Watch};
use crate::plan::Picture;
use crate::recipe::{Recipe, Step};

/// Above this median CIEDE2000 no look explains the preview, so the development is likely to be wrong.
pub const WILDLY_UNLIKE: f64 = 8.0;

/// The longer sides of the pictures that are aligned, of each guess, and of the grid on which it is judged.
const ALIGNED_SIDE: i32 = 200;
const GUESS_SIDE: f64 = 72.0;
const CELLS: f64 = 20.0;
const ROUNDS: usize = 2;
/// Keeps the look modest: a strong change must gain this much CIEDE2000.
const RESTRAINT: f64 = 0.25;
/// The least lightness of what the sensor clipped, lest burnt-out skies turn grey. It counts as this share of the cells.
const WHITE: f64 = 96.0;
const WHITE_SHARE: f64 = 0.05;
/// A picture whose lightness varies by less than the first shows nothing, and by more than the second shows something.
const BLANK: f64 = 1.0;
const NOT_BLANK: f64 = 10.0;

pub struct CameraLook {
    /// A `look` step. It has its defaults if the development is wildly unlike the preview.
    pub step: Step,
    /// The median CIEDE2000 from the preview that the best look leaves.
    pub difference: f64,
}

fn controls(has_color: bool) -> Controls {
    let mut controls = vec![
        Control::limited(&look::FILTER, "baseline", 2.0, 3.5),
        Control::Curve { filter: &look::FILTER, key: "curve", waves: 4, most_fade: [0.06, 0.0] },
    ];
    if has_color {
        controls.extend(look::CASTS.map(|key| Control::limited(&look::FILTER, key, 50.0, 100.0)));
        controls.extend(look::HUES.map(|key| Control::limited(&look::FILTER, key, 40.0, 60.0)));
        controls.extend(look::SATURATIONS.map(|key| Control::limited(&look::FILTER, key, 60.0, 80.0)));
    }
    Controls::new(controls)
}

/// `developed` is the RAW with all that comes before its look. Returns `None` for a preview that was left blank.
pub fn camera_look(
    engine: &mut Engine,
    developed: &Edit,
    preview: &Picture,
    watch: &Watch<'_>,
) -> Result<Option<CameraLook>, Error> {
    // Fused programs would take longer to compile than the whole fit does to run.
    engine.fusion = false;
    let scene = engine.reduced(developed, ALIGNED_SIDE, watch)?;
    let preview = engine.reduced(&Edit::new(preview.clone(), Recipe::default()), ALIGNED_SIDE, watch)?;
    let alignment = align(&scene, &preview);

    let size = scene.size.scaled((GUESS_SIDE / f64::from(scene.size.width.max(scene.size.height))).min(1.0));
    let tiny = resample(&scene, Area::WHOLE, size);
    let comparison = Comparison::new(size, &preview, &alignment, CELLS);
    let tiny_preview = average(&preview, alignment.content, size);
    if lightness_range(&tiny_preview) < BLANK && lightness_range(&tiny) > NOT_BLANK {
        return Ok(None);
    }
    // A camera that was set to black and white still recorded colours, and they are what a RAW is for.
    let has_color = !has_lost_color(&tiny.pixels, &tiny_preview.pixels);
    let controls = controls(has_color);

    let tiny = Picture::of_floats(size, &tiny.pixels);
    let neutral = Recipe::new(vec![Step::new(&look::FILTER)]);
    let mut render =
        |recipe: Recipe| engine.guess(&Edit::new(tiny.clone(), recipe), size.width.max(size.height), watch);
    let trial = |values: &[f64]| {
        let recipe = controls.applied_to(&neutral, values)?;
        let white = white_residual(&recipe.steps[0]);
        let mut residuals = comparison.residuals(&render(recipe)?);
        if !has_color {
            residuals = residuals.into_iter().map(|[lightness, ..]| [lightness, 0.0, 0.0]).collect();
        }
        residuals.extend(vec![white; (WHITE_SHARE * residuals.len() as f64) as usize]);
        Ok(residuals)
    };
    let mut solver = Solver::new(controls.unknowns(), RESTRAINT, controls.zeros(), trial);
    // The baseline goes first, or the curve would be bent to do its work.
    solver.improve(&controls.first(1), ROUNDS)?;
    solver.improve(&controls.all(), ROUNDS)?;
    let mut fitted = controls.rounded_into(&neutral, &solver.into_values())?;

    let difference = median_difference(&comparison, &render(fitted.clone())?, has_color);
    log::debug!("the camera's look is off by {difference:.1}, with {alignment:?}");
    let step = if difference > WILDLY_UNLIKE { Step::new(&look::FILTER) } else { fitted.steps.remove(0) };
    Ok(Some(CameraLook { step, difference }))
}

/// From the darkest pixel's lightness to the lightest one's.
fn lightness_range(picture: &SmallPicture) -> f64 {
    let lightnesses = picture.pixels.iter().map(|&pixel| Lab::of(pixel).lightness);
    let [darkest, lightest] = lightnesses.fold([100.0, 0.0], |[low, high], next| [next.min(low), next.max(high)]);
    lightest - darkest
}

/// How far the sensor's clipping point falls short of [`WHITE`] under this look.
fn white_residual(step: &Step) -> Residual {
    let shown = step.values().map_or(1.0, |values| look::Greys::new(values).shown(1.0));
    [(116.0 * shown.cbrt() - 16.0 - WHITE).min(0.0), 0.0, 0.0]
}

fn median_difference(comparison: &Comparison, result: &SmallPicture, has_color: bool) -> f64 {
    let compared = |color: Lab| if has_color { color } else { Lab { a: 0.0, b: 0.0, ..color } };
    let mut differences: Vec<f64> =
        comparison.colors(result).map(|[ours, cameras]| compared(ours).difference(compared(cameras))).collect();
    differences.sort_by(f64::total_cmp);
    differences.get(differences.len() / 2).copied().unwrap_or(0.0)
}
