//! A lens's coefficients at one setting, from those that were measured.
//!
//! The models, their units and the ways of interpolating are Lensfun's, because its data was fitted for them.

use super::Lens;
use super::xml::{self, Element};

/// In metres: far enough to count as infinity.
const FAR: f64 = 1000.0;
/// Vignetting is a mean of all measurements, each weighted by its distance from the setting to this power.
const WEIGHT_POWER: f64 = -3.5;

/// How a lens was set, and on what sensor.
#[derive(Clone, Copy)]
pub struct Setting {
    pub focal_length: f64,
    pub aperture: Option<f64>,
    pub distance: Option<f64>,
    pub crop_factor: f64,
    /// The photo's longer side over its shorter.
    pub aspect: f64,
}

/// Lengths are in halves of the photo's diagonal.
#[derive(Debug)]
pub struct Measured {
    /// Where the lens's axis is, from the photo's middle.
    pub centre: [f64; 2],
    /// The length that is r = 1 for distortion and fringes.
    pub radius: f64,
    /// What belongs at r lies at r times a polynomial in r. These are its terms, from the constant up.
    pub distortion: Option<[f64; 5]>,
    /// The same for red and for blue, from where green lies.
    pub fringes: Option<[[f64; 3]; 2]>,
    /// The length that is r = 1 for vignetting.
    pub vignetting_radius: f64,
    /// The share of light that arrives is 1 + k1 r² + k2 r⁴ + k3 r⁶.
    pub vignetting: Option<[f64; 3]>,
}

/// The terms that were measured at one focal length.
struct Sample<const N: usize> {
    focal_length: f64,
    terms: [f64; N],
}

impl Lens {
    /// The shortest and the longest focal length: those that it is said to have, or else those that were measured.
    pub fn focal_range(&self) -> Option<[f64; 2]> {
        self.focal_lengths.or_else(|| {
            let measured: Vec<f64> = self.measurements().children.iter().filter_map(|it| it.number("focal")).collect();
            Some([measured.iter().copied().reduce(f64::min)?, measured.iter().copied().reduce(f64::max)?])
        })
    }

    pub fn measured_at(&self, setting: Setting) -> Measured {
        let measurements = self.measurements();
        let vignetting_radius = setting.crop_factor / self.crop_factor;
        Measured {
            centre: self.centre.map(|offset| offset / setting.aspect.hypot(1.0)),
            // Half the shorter side of the sensor that it was measured on.
            radius: vignetting_radius / self.aspect.hypot(1.0),
            distortion: distortion(&measurements, setting.focal_length),
            fringes: fringes(&measurements, setting.focal_length),
            vignetting_radius,
            vignetting: self.vignetting(&measurements, setting),
        }
    }

    fn measurements(&self) -> Element {
        // What is damaged is left out. If nothing remains, the user is told that there are no measurements.
        let mut measurements = xml::parse(&self.calibration).unwrap_or_default();
        measurements.children.retain(Element::has_only_numbers);
        measurements
    }

    fn vignetting(&self, measurements: &Element, setting: Setting) -> Option<[f64; 3]> {
        let [shortest, longest] = self.focal_range()?;
        let zoom = if longest > shortest { longest - shortest } else { 1.0 };
        // On these axes, each setting runs over about 1.
        let place = |focal: f64, aperture: f64, distance: f64| [focal / zoom, 4.0 / aperture, 0.1 / distance];
        let wanted = place(setting.focal_length, setting.aperture?, setting.distance.unwrap_or(FAR));

        let mut samples: Vec<([f64; 3], [f64; 3])> = Vec::new();
        for sample in measurements.all("vignetting").filter(|sample| sample.attribute("model") == Some("pa")) {
            let positive = |name| sample.number(name).filter(|&value| value > 0.0);
            let (Some(focal), Some(aperture)) = (positive("focal"), positive("aperture")) else { continue };
            let at = place(focal, aperture, positive("distance").unwrap_or(FAR));
            samples.retain(|(other, _)| *other != at);
            samples.push((at, ["k1", "k2", "k3"].map(|name| sample.number(name).unwrap_or(0.0))));
        }
        let apart = |at: [f64; 3]| (0..3).map(|axis| (at[axis] - wanted[axis]).powi(2)).sum::<f64>().sqrt();
        if !samples.iter().any(|&(at, _)| apart(at) <= 1.0) {
            return None;
        }
        let weight = |at| apart(at).max(1e-6).powf(WEIGHT_POWER);
        let total: f64 = samples.iter().map(|&(at, _)| weight(at)).sum();
        Some([0, 1, 2].map(|k| samples.iter().map(|&(at, terms)| weight(at) * terms[k]).sum::<f64>() / total))
    }
}

fn distortion(measurements: &Element, focal_length: f64) -> Option<[f64; 5]> {
    let model = measurements.all("distortion").next()?.attribute("model")?;
    let names = if model == "ptlens" { ["a", "b", "c"] } else { ["k1", "k2", "k3"] };
    let samples = samples(measurements, "distortion", model, names.map(|name| (name, 0.0)));
    let [a, b, c] = interpolated(&samples, focal_length, 0)?;
    match model {
        "ptlens" => Some([1.0 - a - b - c, c, b, a, 0.0]),
        "poly3" => Some([1.0 - a, 0.0, a, 0.0, 0.0]),
        "poly5" => Some([1.0, 0.0, a, 0.0, b]),
        _ => None,
    }
}

fn fringes(measurements: &Element, focal_length: f64) -> Option<[[f64; 3]; 2]> {
    let model = measurements.all("tca").next()?.attribute("model")?;
    let [red, blue] = match model {
        "linear" => ["kr", "kb"],
        "poly3" => ["vr", "vb"],
        _ => return None,
    };
    let names = [(red, 1.0), (blue, 1.0), ("cr", 0.0), ("cb", 0.0), ("br", 0.0), ("bb", 0.0)];
    let terms = interpolated(&samples(measurements, "tca", model, names), focal_length, 2)?;
    Some([0, 1].map(|color| [terms[color], terms[2 + color], terms[4 + color]]))
}

/// By rising focal length. `terms` are the attributes to read, each with its default. Of two at one length, the later counts.
fn samples<const N: usize>(measurements: &Element, kind: &str, model: &str, terms: [(&str, f64); N]) -> Vec<Sample<N>> {
    let mut samples: Vec<Sample<N>> = Vec::new();
    for element in measurements.all(kind).filter(|element| element.attribute("model") == Some(model)) {
        let Some(focal_length) = element.number("focal").filter(|&focal| focal > 0.0) else { continue };
        samples.retain(|other| other.focal_length != focal_length);
        samples
            .push(Sample { focal_length, terms: terms.map(|(name, default)| element.number(name).unwrap_or(default)) });
    }
    samples.sort_by(|a, b| a.focal_length.total_cmp(&b.focal_length));
    samples
}

/// A Catmull-Rom spline through the samples, which stays level past their ends. The terms from `first_falling` on
/// fall off about as the focal length grows, so it runs through their products with that.
fn interpolated<const N: usize>(samples: &[Sample<N>], focal_length: f64, first_falling: usize) -> Option<[f64; N]> {
    let next = samples.partition_point(|sample| sample.focal_length < focal_length);
    if next == 0 || next == samples.len() {
        return samples.get(next).or(samples.last()).map(|sample| sample.terms);
    }
    let [from, to] = [&samples[next - 1], &samples[next]];
    let before = next.checked_sub(2).map(|index| &samples[index]);
    let after = samples.get(next + 1);
    let t = (focal_length - from.focal_length) / (to.focal_length - from.focal_length);
    Some(std::array::from_fn(|term| {
        let scale = |focal_length: f64| if term >= first_falling { focal_length } else { 1.0 };
        let value = |sample: &Sample<N>| sample.terms[term] * scale(sample.focal_length);
        let rise = value(to) - value(from);
        let leaving = before.map_or(rise, |before| (value(to) - value(before)) / 2.0);
        let arriving = after.map_or(rise, |after| (value(after) - value(from)) / 2.0);
        let curve = t * (1.0 - t) * ((1.0 - t) * (leaving - rise) + t * (rise - arriving));
        (value(from) + t * rise + curve) / scale(focal_length)
    }))
}
