//! The white balance that makes one spot of a photo grey.

use crate::filters::Value;
use crate::filters::color::white_balance;
use crate::filters::raw::{self, balance};
use crate::filters::tone::look;
use crate::io::{Curve, Depth, Illuminant, Source, matrix, srgb_decode};
use crate::pipeline::{self, Edit, Engine, Watch};
use crate::plan::Point;
use crate::recipe::{Recipe, Step};

/// In linear light. In 8-bit sRGB they are the levels 10 and 250.
const BLACK: f64 = 0.003;
const CLIPPED: f64 = 0.955;

#[derive(Debug, thiserror::Error)]
pub enum SpotError {
    #[error("That spot is black, so it has no colour to go by. Pick something lighter that should be grey.")]
    Black,
    #[error("That spot is clipped, so its colour is lost. Pick something darker that should be grey.")]
    Clipped,
    #[error("That spot is too vivid to be grey in any light. Pick something that should be grey or white.")]
    Vivid,
    #[error("This photo is not a RAW, so its development does nothing. Use the white balance of the Basic tab.")]
    NotRaw,
    #[error(transparent)]
    Render(#[from] pipeline::Error),
}

/// The pixels within `radius` of a point of the edited picture.
pub struct Spot<'a> {
    pub edit: &'a Edit,
    pub point: Point,
    pub radius: i32,
}

impl Spot<'_> {
    /// The values of a `white-balance` step that follows the edit.
    pub fn shift(&self, engine: &mut Engine, watch: &Watch<'_>) -> Result<[(&'static str, Value); 2], SpotError> {
        self.as_recorded(engine, watch)?;
        let color = engine.color_at(self.edit, self.point, self.radius, watch)?;
        white_balance::neutralizing(color.map(srgb_decode)).ok_or(SpotError::Vivid)
    }

    /// The light to correct a RAW photo for, so that the spot is grey after the edit's look.
    pub fn light(&self, engine: &mut Engine, watch: &Watch<'_>) -> Result<Illuminant, SpotError> {
        let sensor = self.edit.picture.source.mosaic.as_ref().ok_or(SpotError::NotRaw)?;
        let color = self.as_recorded(engine, watch)?;
        let wanted = matrix::apply(matrix::invert(matrix::widen(sensor.to_srgb)), shown_as_grey(&self.edit.recipe));
        let light = balance::of_grey(sensor, [0, 1, 2].map(|c| color[c] / wanted[c]));
        if light.is_at_limit() { Err(SpotError::Vivid) } else { Ok(light) }
    }

    /// Its linear colour before any edit, which could hide that it clipped. A RAW's is in the camera's own channels.
    fn as_recorded(&self, engine: &mut Engine, watch: &Watch<'_>) -> Result<[f64; 3], SpotError> {
        let Edit { picture, recipe, .. } = self.edit;
        let size = picture.size();
        let place = recipe.map_at(usize::MAX, size).place(self.point);
        let mut development = Step::new(&raw::FILTER);
        development.set("colors", Value::Text("daylight".to_owned())).map_err(pipeline::Error::Recipe)?;
        let unedited = Edit { recipe: Recipe::new(vec![development]), ..self.edit.clone() };
        let point = [0, 1].map(|axis| place[axis] * size.sides()[axis]);
        let mut color = engine.color_at(&unedited, point, self.radius, watch)?.map(srgb_decode);

        let mut ceilings = [brightest(&picture.source); 3];
        if let Some(sensor) = &picture.source.mosaic {
            let exposure = f64::from(sensor.baseline_ev).exp2();
            color = matrix::apply(matrix::invert(matrix::widen(sensor.to_srgb)), color).map(|light| light / exposure);
            ceilings = sensor.ceilings().map(f64::from);
        }
        if color.iter().all(|&light| light < BLACK) {
            Err(SpotError::Black)
        } else if color.iter().zip(ceilings).any(|(&light, ceiling)| light > CLIPPED * ceiling) {
            Err(SpotError::Clipped)
        } else {
            Ok(color)
        }
    }
}

/// The colour that comes out of the look as grey. A camera's look may have a slight cast.
fn shown_as_grey(recipe: &Recipe) -> [f64; 3] {
    let step = recipe.basic_step(&look::FILTER).filter(|step| step.enabled);
    let colors = step.and_then(Step::values).and_then(look::camera_colors).map(matrix::widen);
    match colors {
        Some(colors) if matrix::is_usable(colors) => matrix::apply(matrix::invert(colors), [1.0; 3]),
        _ => [1.0; 3],
    }
}

/// The most light that a file which is not a RAW can hold.
fn brightest(source: &Source) -> f64 {
    match &source.space.curve {
        _ if source.depth == Depth::F32 => f64::INFINITY,
        Curve::Table(lights) => lights.last().map_or(1.0, |&light| light.into()),
        Curve::Srgb | Curve::Linear => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::{Mosaic, Raster, Samples};
    use crate::plan::Picture;
    use crate::testing::{engine, export, recipe};

    /// What the picker makes of the left pixel of two, after steps that hide its level and move it to the right.
    fn picked(engine: &mut Engine, samples: [u8; 3], mosaic: Option<Mosaic>) -> Result<(), SpotError> {
        let raster = Raster { width: 2, height: 1, channels: 3, samples: Samples::U8([samples, [99; 3]].concat()) };
        let picture = Picture::new(Source { mosaic, ..Source::from_raster(raster) });
        let edit = Edit::new(picture, recipe(&["levels:output-black=0.2,output-white=0.7", "orient:turn=180"]));
        let spot = Spot { edit: &edit, point: [1.5, 0.5], radius: 0 };
        match edit.picture.is_raw() {
            true => spot.light(engine, &Watch::NONE).map(drop),
            false => spot.shift(engine, &Watch::NONE).map(drop),
        }
    }

    #[test]
    fn a_spot_that_was_black_or_clipped_in_the_file_is_refused() {
        let engine = &mut engine();
        assert!(matches!(picked(engine, [6, 4, 8], None), Err(SpotError::Black)));
        assert!(matches!(picked(engine, [255; 3], None), Err(SpotError::Clipped)));
        assert!(matches!(picked(engine, [255, 240, 220], None), Err(SpotError::Clipped)));
        assert!(picked(engine, [244, 236, 220], None).is_ok() && picked(engine, [24, 20, 18], None).is_ok());
    }

    #[test]
    fn a_raws_picked_spot_is_grey_even_after_a_look_with_a_cast() {
        let raster = Raster { width: 1, height: 1, channels: 3, samples: Samples::U8(vec![40, 32, 20]) };
        let mosaic = Some(Mosaic { white: [255.0; 3], ..Mosaic::default() });
        let picture = Picture::new(Source { mosaic, ..Source::from_raster(raster) });
        let (look, engine) = ("look:warmth=20,tint=-15", &mut engine());
        let edit = Edit::new(picture.clone(), recipe(&["raw", look]));
        let light = Spot { edit: &edit, point: [0.5; 2], radius: 0 }.light(engine, &Watch::NONE).unwrap();
        let development = format!("raw:temperature={},tint={}", light.kelvin, light.tint);
        let [r, g, b, _] = export(engine, &Edit::new(picture, recipe(&[&development, look]))).at(0, 0);
        assert!((r - g).abs() < 1e-3 && (b - g).abs() < 1e-3, "{r}, {g}, {b}");
    }

    #[test]
    fn a_raws_spot_is_judged_by_what_its_sensor_can_hold() {
        let engine = &mut engine();
        let sensor =
            Mosaic { white: [255.0; 3], white_balance: [2.0, 1.0, 1.5], baseline_ev: 1.0, ..Mosaic::default() };
        let mut picked = |samples| picked(engine, samples, Some(sensor.clone()));
        assert!(matches!(picked([0; 3]), Err(SpotError::Black)));
        assert!(matches!(picked([140, 255, 170]), Err(SpotError::Clipped)));
        assert!(matches!(picked([5, 200, 5]), Err(SpotError::Vivid)));
        // Its red is far above white once it is balanced.
        assert!(picked([180, 220, 110]).is_ok());
    }
}
