use crate::pipeline::Zoom;
use crate::testing::{Pixels, engine, export, request, show};

fn flat(width: i32, height: i32, v: f32) -> Pixels {
    Pixels::from_fn(width, height, |_, _| [v, v, v, 1.0])
}

fn samples(step: &str, v: f32) -> Vec<f64> {
    let result = export(&mut engine(), &flat(256, 128, v).edit(&[step]));
    result.values.iter().flat_map(|pixel| &pixel[..3]).map(|&v| f64::from(v)).collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn each_kind_of_noise_has_its_distributions_mean_spread_and_kurtosis() {
    let impulse = |power: i32| 0.05 * 0.41f64.powi(power) + 0.05 * 0.59f64.powi(power) + 0.9 * 0.01f64.powi(power);
    let poisson = |v: f64, photons: f64| (v, (v / photons).sqrt(), 3.0 + 1.0 / (v * photons));
    let cases = [
        ("gaussian,amount=0.5", 0.4, (0.4, 0.5 * 0.078125, 3.0)),
        ("uniform,amount=2", 0.4, (0.4, 2.0 * 0.015625 / 12f64.sqrt(), 1.8)),
        ("laplacian,amount=1", 0.4, (0.4, 0.0390625 * 2f64.sqrt(), 6.0)),
        ("multiplicative,amount=1", 0.4, (0.4, 0.1, 3.0)),
        ("impulse,amount=1", 0.4, (0.41, impulse(2).sqrt(), impulse(4) / impulse(2).powi(2))),
        ("poisson,amount=1", 0.2, poisson(0.2, 12.5)),
        ("poisson,amount=1", 0.25, poisson(0.25, 12.5)),
        ("poisson,amount=0.25", 0.9, poisson(0.9, 200.0)),
    ];
    for (settings, v, (centre, spread, kurtosis)) in cases {
        let samples = samples(&format!("noise:kind={settings}"), v);
        let moment = |power| mean(samples.iter().map(|v| ((v - centre) / spread).powi(power)));
        // Each bound is about four standard errors for the widest of the distributions.
        let moments = [moment(1), moment(2).sqrt(), moment(4) / kurtosis];
        let close = moments[0].abs() < 0.013 && (moments[1] - 1.0).abs() < 0.02 && (moments[2] - 1.0).abs() < 0.1;
        assert!(close, "{settings} on {v}: {moments:?}");
    }
}

#[test]
fn noise_is_unrelated_between_channels_neighbours_and_seeds() {
    let [first, second] = [1, 2].map(|seed| samples(&format!("noise:amount=1,seed={seed}"), 0.0));
    let correlation = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| a * b)) / 0.078125f64.powi(2);
    for other in [&first[1..], &first[3..], &first[3 * 256..], &second] {
        assert!(correlation(&first, other).abs() < 0.013);
    }
    assert!(first == samples("noise:amount=1,seed=1", 0.0));
}

#[test]
fn a_draft_of_noise_has_the_results_tone_and_roughness() {
    let engine = &mut engine();
    for (kind, v) in [("gaussian", 0.05), ("impulse", 0.2), ("poisson", 0.7)] {
        let request = request(&flat(512, 512, v).edit(&[&format!("noise:kind={kind},amount=1")]), 64, 64, Zoom::Fit);
        let [exact, draft] = [0, 3].map(|level| {
            let reds: Vec<f64> = show(engine, &request, level).1.iter().step_by(4).map(|&red| red.into()).collect();
            let tone = mean(reds.iter().copied());
            (tone, mean(reds.iter().map(|red| (red - tone).powi(2))).sqrt())
        });
        assert!(
            (draft.0 - exact.0).abs() < 1.0 && (draft.1 / exact.1 - 1.0).abs() < 0.3,
            "{kind}: {draft:?}, {exact:?}"
        );
    }
}
