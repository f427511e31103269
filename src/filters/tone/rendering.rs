//! How a step's result will be shown. On a RAW or HDR photo a later step turns the scene's light into a picture's
//! tones, and the steps before it need to know where white and mid grey then lie.

use super::{look, tone_map};
use crate::filters::{Filter, Values};

/// A look only nears white. The light that it shows as this much counts as white.
const ALL_BUT_WHITE: f64 = 0.98;
/// Past white, a tone rises by this many stops for each stop of light.
const SLOPE_PAST_WHITE: f64 = 0.1;
/// The stops from 1 within which light is searched for.
const SEARCHED_STOPS: f64 = 48.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Rendering {
    /// Light is shown as it is, and white is 1.
    Direct,
    Look(look::Greys),
    ToneMap {
        headroom: f64,
    },
}

impl Rendering {
    /// From the later steps that act on the whole photo. A look leaves nothing above white, so it decides.
    pub fn by<'a>(later: impl Iterator<Item = (&'a Filter, &'a Values)>) -> Self {
        let mut rendering = Self::Direct;
        for (filter, values) in later {
            if filter == &look::FILTER {
                return Self::Look(look::Greys::new(values));
            }
            if filter == &tone_map::FILTER && values.number("headroom") > 0.0 && rendering == Self::Direct {
                rendering = Self::ToneMap { headroom: values.number("headroom") };
            }
        }
        rendering
    }

    /// The light above which all is lost to white. A look loses none.
    pub fn clips_at(&self) -> Option<f64> {
        match self {
            Self::Direct => Some(1.0),
            Self::Look(_) => None,
            Self::ToneMap { headroom } => Some(headroom.exp2()),
        }
    }

    /// What a grey is shown as. Both are linear.
    pub fn shown(&self, light: f64) -> f64 {
        match self {
            Self::Direct => light,
            Self::Look(greys) => greys.shown(light),
            Self::ToneMap { headroom } => tone_map::shown_grey(*headroom, light),
        }
    }

    /// The least light that is shown as `tone`.
    pub fn light_shown_as(&self, tone: f64) -> f64 {
        if *self == Self::Direct {
            return tone;
        }
        let mut below = -SEARCHED_STOPS;
        let mut above = SEARCHED_STOPS;
        while above - below > 1e-5 {
            let middle = below.midpoint(above);
            if self.shown(middle.exp2()) < tone { below = middle } else { above = middle }
        }
        above.exp2()
    }

    pub fn tone_scale(&self) -> ToneScale<'_> {
        let white = (*self != Self::Direct).then(|| self.light_shown_as(ALL_BUT_WHITE));
        ToneScale { rendering: self, white }
    }
}

/// Between light and the tone that it is shown as. Tones go on rising past white, so that the way back is never lost.
pub struct ToneScale<'a> {
    rendering: &'a Rendering,
    /// The light at which the rendering is left, if it ever levels off.
    white: Option<f64>,
}

impl ToneScale<'_> {
    pub fn tone(&self, light: f64) -> f64 {
        match self.white {
            Some(white) if light > white => ALL_BUT_WHITE * (light / white).powf(SLOPE_PAST_WHITE),
            _ => self.rendering.shown(light),
        }
    }

    pub fn light(&self, tone: f64) -> f64 {
        match self.white {
            Some(white) if tone > ALL_BUT_WHITE => white * (tone / ALL_BUT_WHITE).powf(SLOPE_PAST_WHITE.recip()),
            _ => self.rendering.light_shown_as(tone),
        }
    }
}
