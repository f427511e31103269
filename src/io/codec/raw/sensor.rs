//! From a sensor's whole readout to the part that makes the photo: its crop, colour pattern and black levels.

use rayon::prelude::*;

use crate::io::error::{Cause, Result};
use crate::io::orientation::Orientation;
use crate::io::raster::{check_dimensions, each_depth};
use crate::io::raw::{Area, Change, Placement};
use crate::io::{Mosaic, Raster, Samples};

/// No pattern of colours or of black levels is larger.
const MAX_REPEAT: usize = 64;
/// No sensor's pixels are further from square than this.
const MAX_SCALE: f64 = 8.0;

/// Values that repeat over the sensor.
pub struct Repeat<T> {
    width: usize,
    height: usize,
    /// For each pixel, one value or one for each channel.
    values: Vec<T>,
    /// Where on the sensor the first value lies.
    origin: [i32; 2],
}

impl<T: Copy> Repeat<T> {
    /// `None` unless there are equally many values for each pixel.
    pub fn new(width: usize, height: usize, values: Vec<T>, origin: [i32; 2]) -> Option<Self> {
        let fits = (1..=MAX_REPEAT).contains(&width) && (1..=MAX_REPEAT).contains(&height);
        let is_whole = fits && !values.is_empty() && values.len().is_multiple_of(width * height);
        is_whole.then_some(Self { width, height, values, origin })
    }

    pub fn flat(value: T) -> Self {
        Self { width: 1, height: 1, values: vec![value], origin: [0, 0] }
    }

    fn at(&self, x: i32, y: i32, channel: usize) -> T {
        let column = (x - self.origin[0]).rem_euclid(self.width as i32) as usize;
        let row = (y - self.origin[1]).rem_euclid(self.height as i32) as usize;
        let per_pixel = self.values.len() / (self.width * self.height);
        self.values[(row * self.width + column) * per_pixel + channel % per_pixel]
    }
}

/// What a file says of its sensor.
pub struct Description {
    /// 1 or 3.
    pub channels: usize,
    /// The part that makes the photo.
    pub crop: Area,
    /// The colour filter, with red, green and blue as 0, 1 and 2.
    pub filter: Option<Repeat<u8>>,
    pub black: Repeat<f32>,
    pub white: [f32; 3],
    /// What makes its pixels square: a factor for the width, and one for the height.
    pub scale: [f64; 2],
    pub orientation: Orientation,
}

/// A sensor that can be developed.
pub struct Sensor {
    stated: Description,
    /// 2 for Bayer, 6 for X-Trans, 0 for none.
    period: usize,
    /// The lowest level of each colour, so that evening out only subtracts and nothing overflows.
    black: [f32; 3],
}

impl Sensor {
    pub fn new(stated: Description) -> Result<Self> {
        let period = stated.filter.as_ref().map_or(Ok(0), period_of)?;
        let mut sensor = Self { stated, period, black: [f32::INFINITY; 3] };
        for (x, y, channel) in sensor.black_sites() {
            let color = sensor.color_at(x, y, channel);
            sensor.black[color] = sensor.black[color].min(sensor.stated.black.at(x, y, channel));
        }
        if sensor.is_monochrome() {
            sensor.black = [sensor.black[0]; 3];
        }
        if sensor.stated.white.iter().zip(sensor.black).any(|(&white, black)| white <= black) {
            return Err(Cause::damaged("its white level is not above its black level"));
        }
        if !sensor.stated.scale.iter().all(|scale| (1.0 / MAX_SCALE..=MAX_SCALE).contains(scale)) {
            return Err(Cause::unsupported("a sensor whose pixels are stretched more than eight times"));
        }
        let (width, height) = sensor.scaled_size();
        check_dimensions(width.into(), height.into())?;
        Ok(sensor)
    }

    pub fn is_monochrome(&self) -> bool {
        self.period == 0 && self.stated.channels == 1
    }

    pub fn has_filter(&self) -> bool {
        self.period > 0
    }

    /// All of a mosaic that is not about colours or corrections.
    pub fn mosaic(&self) -> Mosaic {
        let Placement { origin, right, down } = self.placement();
        let period = self.period as i32;
        let color_at = |i: i32| {
            let [x, y] = [0, 1].map(|axis| origin[axis] + i % period * right[axis] + i / period * down[axis]);
            self.color_at(x, y, 0) as u8
        };
        let crop = self.stated.crop;
        let is_scaled = self.scaled_size() != (crop.width as u32, crop.height as u32);
        Mosaic {
            pattern: (0..period * period).map(color_at).collect(),
            period: self.period as u32,
            black: self.black,
            white: self.stated.white,
            square_size: is_scaled.then(|| self.stated.orientation.upright_size(self.scaled_size())),
            ..Mosaic::default()
        }
    }

    pub fn placement(&self) -> Placement {
        let crop = self.stated.crop;
        // A frame of two pixels by two shows which way each axis runs, and at which corner they start.
        let stored = |x, y| {
            let (x, y) = self.stated.orientation.stored_position(x, y, 2, 2);
            [x as i32, y as i32]
        };
        let corner = stored(0, 0);
        let from_corner = |[x, y]: [i32; 2]| [x - corner[0], y - corner[1]];
        Placement {
            origin: [crop.left + corner[0] * (crop.width - 1), crop.top + corner[1] * (crop.height - 1)],
            right: from_corner(stored(1, 0)),
            down: from_corner(stored(0, 1)),
        }
    }

    /// The photo's pixels to each of the sensor's, along the sensor's axes.
    pub fn scale(&self) -> [f64; 2] {
        let (width, height) = self.scaled_size();
        let crop = self.stated.crop;
        [f64::from(width) / f64::from(crop.width), f64::from(height) / f64::from(crop.height)]
    }

    /// Where a place in the upright photo lies across `frame` and down it. Each is `a x + b y + c`, all in shares.
    pub fn shares_in(&self, frame: Area) -> [[f64; 3]; 2] {
        let Placement { right, down, .. } = self.placement();
        let crop = self.stated.crop;
        let spans =
            [(crop.left - frame.left, crop.width, frame.width), (crop.top - frame.top, crop.height, frame.height)];
        [0, 1].map(|axis| {
            let (start, length, whole) = spans[axis];
            let runs_backwards = right[axis] + down[axis] < 0;
            let corner = if runs_backwards { start + length } else { start };
            [right[axis] * length, down[axis] * length, corner].map(|pixels| f64::from(pixels) / f64::from(whole))
        })
    }

    pub fn crop_area(&self) -> Area {
        self.stated.crop
    }

    /// Cuts the photo's part out of the whole readout, in place.
    pub fn crop(&self, mut samples: Samples, readout_width: usize) -> Raster {
        let Description { crop, channels, .. } = self.stated;
        let row_len = crop.width as usize * channels;
        each_depth!(&mut samples, values => {
            for y in 0..crop.height as usize {
                let start = ((crop.top as usize + y) * readout_width + crop.left as usize) * channels;
                if start != y * row_len {
                    values.copy_within(start..start + row_len, y * row_len);
                }
            }
            values.truncate(row_len * crop.height as usize);
        });
        Raster { width: crop.width as u32, height: crop.height as u32, channels: channels as u8, samples }
    }

    /// What to subtract, from the crop's corner on, so that one black level holds for each colour. `None` if it does.
    pub fn black_evening(&self) -> Option<Change> {
        let [width, height] = self.black_period();
        let excess = |(x, y, channel)| self.stated.black.at(x, y, channel) - self.black[self.color_at(x, y, channel)];
        let levels: Vec<f32> = self.black_sites().map(excess).collect();
        levels.iter().any(|&level| level > 0.0).then_some(Change::SubtractPattern { width, height, levels })
    }

    /// Makes one black level hold for each colour of the cropped samples.
    pub fn even_out_black(&self, raster: &mut Raster) {
        let Some(Change::SubtractPattern { width, levels, .. }) = self.black_evening() else { return };
        let rows: Vec<&[f32]> = levels.chunks(width * self.stated.channels).collect();
        let row_len = raster.row_len();
        match &mut raster.samples {
            Samples::U16(values) => {
                subtract(values, row_len, &rows, |value, excess| value.saturating_sub((excess + 0.5) as u16));
            }
            Samples::F32(values) => subtract(values, row_len, &rows, |value, excess| value - excess),
            Samples::U8(_) => unreachable!("a sensor's samples have at least 16 bits"),
        }
    }

    fn scaled_size(&self) -> (u32, u32) {
        let Description { crop, scale, .. } = self.stated;
        let scaled = |length: i32, scale: f64| (f64::from(length) * scale).round().max(1.0) as u32;
        (scaled(crop.width, scale[0]), scaled(crop.height, scale[1]))
    }

    fn color_at(&self, x: i32, y: i32, channel: usize) -> usize {
        self.stated.filter.as_ref().map_or(channel, |filter| filter.at(x, y, 0).into())
    }

    /// After this many columns and rows, both the colours and the black levels repeat.
    fn black_period(&self) -> [usize; 2] {
        [self.stated.black.width, self.stated.black.height].map(|side| side * self.period.max(1))
    }

    /// The place and the channel of each sample in one such period, from the crop's corner.
    fn black_sites(&self) -> impl Iterator<Item = (i32, i32, usize)> + use<> {
        let Description { crop, channels, .. } = self.stated;
        let [across, down] = self.black_period();
        (0..across * down * channels).map(move |i| {
            let pixel = i / channels;
            (crop.left + (pixel % across) as i32, crop.top + (pixel / across) as i32, i % channels)
        })
    }
}

fn subtract<T: Copy + Send>(values: &mut [T], row_len: usize, pattern: &[&[f32]], minus: impl Fn(T, f32) -> T + Sync) {
    // Whole rows let the compiler work on many samples at once.
    let rows: Vec<Vec<f32>> = pattern.iter().map(|row| row.iter().copied().cycle().take(row_len).collect()).collect();
    values.par_chunks_exact_mut(row_len).enumerate().for_each(|(y, row)| {
        for (value, &excess) in row.iter_mut().zip(&rows[y % rows.len()]) {
            *value = minus(*value, excess);
        }
    });
}

/// A file may state Bayer's pattern several times over.
fn period_of(filter: &Repeat<u8>) -> Result<usize> {
    if filter.values.iter().any(|&color| color > 2) {
        return Err(Cause::unsupported("a sensor with four colours, or with others than red, green and blue"));
    }
    let square = |side: i32| -> Vec<u8> { (0..side * side).map(|i| filter.at(i % side, i / side, 0)).collect() };
    let repeats_after = |period: i32| {
        let is_repeated = |x, y| [filter.at(x + period, y, 0), filter.at(x, y + period, 0)] == [filter.at(x, y, 0); 2];
        (0..filter.height as i32).all(|y| (0..filter.width as i32).all(|x| is_repeated(x, y)))
    };
    let is_bayer = matches!(square(2)[..], [0, 1, 1, 2] | [2, 1, 1, 0] | [1, 0, 2, 1] | [1, 2, 0, 1]);
    let counts = [0, 1, 2].map(|color| square(6).into_iter().filter(|&other| other == color).count());
    // The kernels count on finding each colour that near.
    let has_all_colors = |x, y| (0..3).all(|color| (0..9).any(|i| filter.at(x + i % 3, y + i / 3, 0) == color));
    let is_well_mixed = (0..6).all(|y| (0..6).all(|x| has_all_colors(x, y)));
    if repeats_after(2) && is_bayer {
        Ok(2)
    } else if repeats_after(6) && counts == [8, 20, 8] && is_well_mixed {
        Ok(6)
    } else {
        Err(Cause::unsupported("a colour filter other than Bayer or X-Trans"))
    }
}
