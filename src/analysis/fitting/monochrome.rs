//! Tells a black-and-white or toned picture from one in colour. In the first, all pixels of one lightness have one colour.

use super::Lab;

/// The range of lightness is cut into so many bands.
const BANDS: f64 = 24.0;
/// A JPEG's own errors stray this far.
const NOISE: f64 = 2.0;
/// A picture whose one colour is more vivid than this shows something of that colour.
const STRONGEST_TONING: f64 = 30.0;

/// A visible pixel, beside the others of its lightness.
struct Deviation {
    /// The chroma of their mean colour.
    toning: f64,
    /// How far the pixel's colour is from that mean.
    distance: f64,
}

fn deviations(pixels: &[[f32; 4]]) -> Vec<Deviation> {
    let mut colors: Vec<Lab> = pixels.iter().filter(|pixel| pixel[3] > 0.5).map(|&pixel| Lab::of(pixel)).collect();
    colors.sort_by(|a, b| a.lightness.total_cmp(&b.lightness));
    let band_of = |color: &Lab| (color.lightness / 100.0 * BANDS) as usize;
    let mut deviations = Vec::new();
    for band in colors.chunk_by(|a, b| band_of(a) == band_of(b)) {
        let mean_a = band.iter().map(|color| color.a).sum::<f64>() / band.len() as f64;
        let mean_b = band.iter().map(|color| color.b).sum::<f64>() / band.len() as f64;
        let toning = mean_a.hypot(mean_b);
        for color in band {
            deviations.push(Deviation { toning, distance: (color.a - mean_a).hypot(color.b - mean_b) });
        }
    }
    deviations
}

pub fn is_monochrome(pixels: &[[f32; 4]]) -> bool {
    // Where light and dark pixels were averaged, their mean has less of the toning.
    let is_stray = |pixel: &&Deviation| pixel.toning > STRONGEST_TONING || pixel.distance > NOISE + 0.2 * pixel.toning;
    let deviations = deviations(pixels);
    deviations.iter().filter(is_stray).count() * 100 <= deviations.len()
}

/// Whether `copy` is a black-and-white or toned picture of `original`, and not merely of a scene that has one colour.
pub fn has_lost_color(original: &[[f32; 4]], copy: &[[f32; 4]]) -> bool {
    if copy.iter().all(|&pixel| Lab::of(pixel).chroma() < 1.0) {
        return true;
    }
    // Beside its original, even a toning that is too strong for `is_monochrome` is plain.
    let is_far_less_varied = variety(copy) < (0.3 * variety(original)).min(1.5 * NOISE);
    !is_monochrome(original) && (is_monochrome(copy) || is_far_less_varied)
}

/// The root mean square of the pixels' distances.
fn variety(pixels: &[[f32; 4]]) -> f64 {
    let deviations = deviations(pixels);
    (deviations.iter().map(|pixel| pixel.distance.powi(2)).sum::<f64>() / deviations.len().max(1) as f64).sqrt()
}
