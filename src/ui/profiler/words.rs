//! The profiler in a photographer's words: what the kernels are called, what took the time, and what would help.

use super::frames::FrameLog;
use crate::pipeline::{RowKind, Timings};

/// A frame this quick follows the hand.
const INSTANT_MS: f64 = 20.0;

/// For the passes whose own names say how they work and not what they do.
const PLAIN_NAMES: &[(&str, &str)] = &[
    ("areas", "shadows, highlights"),
    ("bin", "quick RAW colours"),
    ("demosaic guesses", "guess colours"),
    ("demosaic scores", "compare guesses"),
    ("demosaic", "colours from sensor"),
    ("gather grid", "measure areas"),
    ("halve", "shrink"),
    ("haze samples", "look for haze"),
    ("luma", "brightness"),
    ("places", "place the masks"),
    ("primaries", "colour space"),
    ("quantize", "screen colours"),
    ("read back", "fetch the picture"),
    ("reduce", "make a small copy"),
    ("smooth grid", "blend areas"),
    ("to encoded", "light to tones"),
    ("to linear", "tones to light"),
    ("unpack", "read the photo"),
    ("upload", "send the photo"),
];

/// Of a row, which may be several passes in one kernel.
pub fn plain_name(name: &str) -> String {
    let plain = |pass| PLAIN_NAMES.iter().find(|&&(own, _)| own == pass).map_or(pass, |&(_, plain)| plain);
    name.split(" + ").map(plain).collect::<Vec<_>>().join(" + ")
}

/// The step whose kernels took the longest, and their time. A fused kernel counts for each of its steps alike.
fn costliest_step(timings: &Timings) -> Option<(usize, f64)> {
    let kernels = || timings.of(RowKind::Kernel);
    let ms_of = |step: usize| {
        kernels().filter(|row| row.steps.contains(&step)).map(|row| row.ms / row.steps.len() as f64).sum::<f64>()
    };
    kernels().flat_map(|row| &row.steps).map(|&step| (step, ms_of(step))).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// What took the frame's time, and what would help.
pub fn verdict(log: &FrameLog, timings: &Timings, is_on_cpu: bool) -> String {
    let share = |ms: f64| ms / timings.wall_ms.max(1e-9);
    if share(timings.ms(RowKind::Compile)) > 0.5 {
        return "Most of the time went to preparing kernels, which happens only once.".to_owned();
    }
    if timings.of(RowKind::Kernel).next().is_none() {
        return "Nothing had to be computed: all of it was kept from before.".to_owned();
    }
    let costliest = costliest_step(timings).filter(|&(_, ms)| ms >= 0.15 * timings.ms(RowKind::Kernel));
    let cause = match costliest {
        _ if timings.ms(RowKind::Upload) > timings.ms(RowKind::Kernel) => {
            "Sending the photo took the most time.".to_owned()
        }
        Some((step, ms)) => format!("{} took the most, {:.0}% of the time.", log.step_title(step), 100.0 * share(ms)),
        None => "Reading the photo and scaling it took the most time.".to_owned(),
    };
    let is_short_of_memory = timings.peak_bytes > timings.budget_bytes / 10 * 9;
    let help = match costliest {
        _ if timings.wall_ms <= INSTANT_MS => "That is quick enough to follow your hand.",
        Some((_, ms)) if share(ms) > 0.4 => "Switch it off while you work on the steps before it.",
        _ if is_on_cpu => "A graphics card would be many times as fast.",
        _ if is_short_of_memory => "The card's memory is full, so less is kept. More of it would help.",
        _ => "At 100%, only what is in view is computed.",
    };
    format!("{cause} {help}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::Row;
    use crate::testing::recipe;

    #[test]
    fn the_verdict_names_the_costliest_step_and_shares_out_a_fused_kernel() {
        let row = |steps: &[usize], ms| Row {
            kind: RowKind::Kernel,
            name: String::new(),
            steps: steps.to_vec(),
            stage: 0,
            ms,
            bytes: 0,
            pixels: 0,
            spans: Vec::new(),
            queued_ms: 0.0,
            pass: None,
            launch: None,
        };
        let timings =
            Timings { wall_ms: 200.0, rows: vec![row(&[1], 90.0), row(&[2, 3], 100.0)], ..Timings::default() };
        let mut log = FrameLog::default();
        log.record(timings.clone(), recipe(&["denoise", "exposure", "curves"]), None);
        let words = verdict(&log, &timings, false);
        assert!(words.starts_with("Denoise took the most, 45% of the time. Switch it off"), "{words}");
    }
}
