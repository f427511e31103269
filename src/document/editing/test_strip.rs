//! The values of a test strip.

use std::ops::RangeInclusive;

use crate::filters::Number;

pub const COUNTS: RangeInclusive<usize> = 5..=9;

/// `count` rising values in even steps, or fewer if the slider has no more. `current` is among them, and as near the
/// middle as the slider's ends allow. At a `spread` of 1 they span at most the slider.
pub fn values(number: Number, current: f64, count: usize, spread: f64) -> Vec<f64> {
    let [low, high] = [number.slider[0].min(current), number.slider[1].max(current)];
    let share = spread.min(1.0) / (count - 1) as f64;
    // On a logarithmic slider the steps are ratios, as a darkroom's are, but for a knee that lets them reach 0.
    let knee = (high - low) / 200.0;
    let ladder = |rung: f64| match number.logarithmic {
        true => {
            let ratio = ((high - low) / knee).ln_1p() * share;
            let exact = low + (current - low + knee) * (rung * ratio).exp() - knee;
            rounded(exact, (exact - low + knee) * ratio.min(1.0) / 2.0)
        }
        false => {
            let step = round_step((high - low) * share);
            rounded(current + rung * number.step.map_or(step, |least| (step / least).ceil() * least), step / 1e3)
        }
    };
    let rungs = (1..100 * count).flat_map(|rung| [rung as f64, -(rung as f64)]);
    let mut values = vec![current];
    for value in rungs.map(|rung| number.nearest(ladder(rung).clamp(low, high)) + 0.0) {
        if values.len() < count && !values.contains(&value) {
            values.push(value);
        }
    }
    values.sort_by(f64::total_cmp);
    values
}

/// The largest of 1, 2, 2.5 and 5 times a power of ten that is no more than `step`.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    [5.0, 2.5, 2.0].into_iter().map(|digit| digit * power).find(|&round| round <= step).unwrap_or(power)
}

/// Without the digits that are finer than `precision`.
fn rounded(value: f64, precision: f64) -> f64 {
    let factor = 10f64.powf((-precision.log10().floor()).max(0.0));
    (value * factor).round() / factor
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filters::{self, Kind, Value};

    #[test]
    fn the_steps_are_round_and_shift_to_stay_on_the_slider() {
        let ev = Number::new(0.0, -20.0, 20.0).slider(-4.0, 4.0);
        assert_eq!(values(ev, 0.3, 5, 0.25), [-0.7, -0.2, 0.3, 0.8, 1.3]);
        assert_eq!(values(ev, 3.5, 5, 0.25), [2.0, 2.5, 3.0, 3.5, 4.0]);
        assert_eq!(values(Number::new(3.0, 3.0, 7.0).step(2.0), 3.0, 9, 0.5), [3.0, 5.0, 7.0]);
    }

    #[test]
    fn every_slider_gives_a_full_strip_of_legal_values() {
        for param in filters::all().into_iter().flat_map(|filter| filter.params) {
            let Kind::Number(number) = param.kind else { continue };
            let available = number.step.map_or(f64::MAX, |step| (number.slider[1] - number.slider[0]) / step + 1.0);
            for current in [number.default, number.slider[0], number.slider[1]] {
                for (count, spread) in [(5, 1.0), (9, 1.0), (9, 1.0 / 32.0)] {
                    let values = values(number, current, count, spread);
                    assert!(
                        values.len() >= count.min(available as usize)
                            && values.contains(&current)
                            && values.iter().all(|&value| param.check(Value::Number(value)).is_ok()),
                        "{}: {values:?}",
                        param.name
                    );
                }
            }
        }
    }
}
