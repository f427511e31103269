use super::edited;
use crate::filters::{BLEND, Kind};
use crate::testing::Pixels;

type Color = [f64; 3];

fn luminosity([r, g, b]: Color) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn ends(color: Color) -> (f64, f64) {
    (color.into_iter().fold(f64::MAX, f64::min), color.into_iter().fold(f64::MIN, f64::max))
}

/// The W3C's SetLum, with its ClipColor.
fn with_luminosity(color: Color, of: Color) -> Color {
    let (wanted, color) = (luminosity(of), color.map(|c| c + luminosity(of) - luminosity(color)));
    let (low, high) = ends(color);
    let scale = if low < 0.0 {
        wanted / (wanted - low)
    } else if high > 1.0 {
        (1.0 - wanted) / (high - wanted)
    } else {
        1.0
    };
    color.map(|c| wanted + (c - wanted) * scale)
}

fn with_saturation(color: Color, of: Color) -> Color {
    let ((low, high), (least, most)) = (ends(color), ends(of));
    color.map(|c| (c - low) * (most - least) / (high - low))
}

fn channel(mode: &str, b: f64, s: f64) -> f64 {
    match mode {
        "normal" => s,
        "darken" => b.min(s),
        "multiply" => b * s,
        "color-burn" => 1.0 - ((1.0 - b) / s).min(1.0),
        "lighten" => b.max(s),
        "screen" => 1.0 - (1.0 - b) * (1.0 - s),
        "color-dodge" => (b / (1.0 - s)).min(1.0),
        "add" => b + s,
        "overlay" => channel("hard-light", s, b),
        "soft-light" if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        "soft-light" => {
            b + (2.0 * s - 1.0) * (if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() } - b)
        }
        "hard-light" if s <= 0.5 => 2.0 * b * s,
        "hard-light" => channel("screen", b, 2.0 * s - 1.0),
        "difference" => (b - s).abs(),
        "exclusion" => b + s - 2.0 * b * s,
        "subtract" => b - s,
        _ => unreachable!("{mode} has no formula"),
    }
}

#[test]
fn each_blend_mode_follows_the_w3cs_formula() {
    let (Kind::Choice(modes), image) = (&BLEND.kind, Pixels::photo(60, 40, 1)) else { unreachable!() };
    for &mode in *modes {
        let expected = image.map(|_, _, [r, g, b, a]| {
            let (under, top) = ([r, g, b].map(f64::from), [r, g, b].map(|c| 0.9 - 0.7 * f64::from(c)));
            let blended = match mode {
                "hue" => with_luminosity(with_saturation(top, under), under),
                "saturation" => with_luminosity(with_saturation(under, top), under),
                "color" => with_luminosity(top, under),
                "luminosity" => with_luminosity(under, top),
                _ => [0, 1, 2].map(|c| channel(mode, under[c], top[c])),
            };
            let [r, g, b] = [0, 1, 2].map(|c| (0.25 * under[c] + 0.75 * blended[c]) as f32);
            [r, g, b, a]
        });
        let step = format!("levels:output-black=0.9,output-white=0.2,opacity=0.75,blend={mode}");
        edited(&image, &[&step]).assert_close(&expected, 5e-5, mode);
    }
}

#[test]
fn composite_lays_a_half_clear_file_over_a_half_clear_photo_at_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let (file, image) = (folder.path().join("mark.png"), Pixels::photo(60, 40, 1).transparent());
    let mark =
        image::RgbaImage::from_fn(30, 50, |x, y| image::Rgba([8 * x as u8, 5 * y as u8, 99, (9 * x).min(255) as u8]));
    mark.save(&file).unwrap();
    let seen = |pixels: &Pixels| pixels.map(|_, _, [r, g, b, a]| [r * a, g * a, b * a, a]);
    for mode in ["normal", "multiply", "soft-light"] {
        let expected = image.map(|x, y, under| {
            let top = mark
                .get_pixel_checked((x - 7) as u32, (y - 5) as u32)
                .map_or([0.0; 4], |top| top.0.map(|level| f64::from(level) / 255.0));
            let (under, (above, below)) = (under.map(f64::from), (top[3], f64::from(under[3])));
            let color = |c: usize| {
                above * ((1.0 - below) * top[c] + below * channel(mode, under[c], top[c]))
                    + (1.0 - above) * below * under[c]
            };
            [color(0), color(1), color(2), above + below - above * below].map(|value| value as f32)
        });
        let step = format!("composite:size=actual,left=7,top=5,mode={mode},second={}", file.display());
        seen(&edited(&image, &[&step])).assert_close(&expected, 2e-6, mode);
    }
}
