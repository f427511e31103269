//! A reference laid over a photo of the same scene, so that each guess can be compared with it cell by cell.

use super::resample::{Area, average, resample};
use super::{Alignment, Lab, Residual};
use crate::pipeline::SmallPicture;
use crate::plan::Size;

#[derive(Clone)]
pub struct Comparison {
    /// The part of the photo that is compared, on whole pixels of a guess, and how many those are.
    area: Area,
    pixels: Size,
    cells: Size,
    /// The reference's cells, and the same after [`Self::allow_for_detail`].
    reference: Vec<[f32; 4]>,
    wanted: Vec<[f32; 4]>,
}

impl Comparison {
    /// Guesses have the size `guess`. Cells hide what is left of a misalignment, so each is several pixels wide.
    pub fn new(guess: Size, reference: &SmallPicture, alignment: &Alignment, cells_along_longer: f64) -> Self {
        const SLACK: f64 = 0.01;
        let overlap = alignment.overlap();
        let sides = guess.sides();
        let start = [0, 1].map(|axis| (overlap.start[axis] * sides[axis] - SLACK).ceil().min(sides[axis] - 1.0));
        let count = [0, 1].map(|axis| ((overlap.end(axis) * sides[axis] + SLACK).floor() - start[axis]).max(1.0));
        let area = Area {
            start: [0, 1].map(|axis| start[axis] / sides[axis]),
            size: [0, 1].map(|axis| count[axis] / sides[axis]),
        };
        let pixels = Size::new(count[0] as i32, count[1] as i32);
        let cells = pixels.scaled((cells_along_longer / count[0].max(count[1])).min(1.0));
        let laid_over = resample(reference, alignment.placement.inverse().part(area), pixels);
        let reference = average(&clipped(&laid_over), Area::WHOLE, cells).pixels;
        Self { area, pixels, cells, wanted: reference.clone(), reference }
    }

    /// A guess is the edit of a reduced photo, and the reference is a reduced edit. They differ wherever fine detail meets
    /// a curve or clips. From a guess and a `sharper` picture of the same edit, this takes the difference out.
    pub fn allow_for_detail(&mut self, guess: &SmallPicture, sharper: &SmallPicture) {
        let reduced = average(&resample(&clipped(sharper), self.area, self.pixels), Area::WHOLE, self.cells);
        let guessed = self.cells_of(guess);
        self.wanted.clone_from(&self.reference);
        for ((wanted, guessed), reduced) in self.wanted.iter_mut().zip(guessed).zip(reduced.pixels) {
            for channel in 0..3 {
                wanted[channel] += guessed[channel] - reduced[channel];
            }
        }
    }

    fn cells_of(&self, guess: &SmallPicture) -> Vec<[f32; 4]> {
        average(&clipped(guess), self.area, self.cells).pixels
    }

    /// The guess's colour and the reference's, for each cell in which both are opaque.
    pub fn colors(&self, guess: &SmallPicture) -> impl Iterator<Item = [Lab; 2]> {
        let both = self.cells_of(guess).into_iter().zip(&self.wanted);
        both.filter(|(guessed, wanted)| guessed[3].min(wanted[3]) > 0.9)
            .map(|(guessed, &wanted)| [Lab::of(guessed), Lab::of(wanted)])
    }

    /// The CIEDE2000 of each of those cells.
    pub fn differences(&self, guess: &SmallPicture) -> Vec<f64> {
        self.colors(guess).map(|[guessed, wanted]| guessed.difference(wanted)).collect()
    }

    pub fn residuals(&self, guess: &SmallPicture) -> Vec<Residual> {
        self.colors(guess).map(|[guessed, wanted]| guessed.residual(wanted)).collect()
    }
}

fn clipped(picture: &SmallPicture) -> SmallPicture {
    picture.map_colors(|value| value.clamp(0.0, 1.0))
}
