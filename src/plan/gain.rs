//! The passes that read a gain map and keep it in step with an edit. A gain is an image whose colours are stops.

use super::{Encoding, Graph, Image, Kernel, Pass, Picture, PixelFormat, Plan, Reach, Span, Table, code};
use crate::io::{GainMap, Source};

/// Steps in the table from samples to stops. Every 8-bit sample falls on one.
const TABLE_STEPS: i32 = 4 * 255;

/// A photo's gain map, as the cache knows it.
#[derive(Clone)]
pub struct GainPicture {
    samples: Picture,
    stops: Table,
    pub has_colors: bool,
}

impl GainPicture {
    pub fn new(map: &GainMap) -> Self {
        let entries = |channel| {
            (0..=TABLE_STEPS).map(move |i| map.meaning.stops(channel, f64::from(i) / f64::from(TABLE_STEPS)) as f32)
        };
        Self {
            samples: Picture::new(Source::from_raster(map.raster.clone())),
            stops: Table::new((0..3).flat_map(entries).collect::<Vec<_>>()),
            has_colors: map.has_colors(),
        }
    }

    /// A map whose white stands for one stop.
    pub fn of_one_stop(samples: Picture) -> Self {
        let ramp: Vec<f32> = (0..=TABLE_STEPS).map(|i| i as f32 / TABLE_STEPS as f32).collect();
        Self { samples, stops: Table::new(ramp.repeat(3)), has_colors: true }
    }
}

fn pass(name: &'static str, function: &'static str) -> Pass {
    Pass::point(name, code!("plan/gain_map"), function)
        .including(code!("shared/light"))
        .including(code!("shared/color"))
}

impl Graph {
    /// The map's gain, at the size of `photo`.
    pub fn gain_of(&mut self, map: &GainPicture, photo: Image) -> Image {
        let stored = self.upload(&map.samples);
        let scale = 1.0 / map.samples.format().full_scale();
        let decode = pass("read gain map", "gain_decoded").input(stored).arg(scale).arg(map.stops.clone());
        let small = self.add(decode.arg(TABLE_STEPS));
        let size = self.size(photo);
        let [x, y] = size.scale_to(map.samples.size());
        let span = |scale| Span::Scale { scale, offset: 0.0, margin: 2 };
        let kernel = Kernel::new(code!("plan/stretch"), "stretch", self.shapes.each_pixel());
        let stretch = Pass::kernel("stretch gain map", kernel).reading(small, Reach::new(span(x), span(y)));
        self.gain_like(photo, stretch.size(size).arg([x, y, 0.0, 0.0]))
    }

    pub fn no_gain(&mut self, like: Image) -> Image {
        self.flat(like, 0.0)
    }

    /// The same gain in every channel.
    pub fn gain_without_color(&mut self, gain: Image) -> Image {
        self.apply(gain, Encoding::Linear, pass("grey gain", "gain_without_color"))
    }

    /// The picture as an HDR screen shows it.
    pub fn with_gain(&mut self, image: Image, gain: Image) -> Image {
        self.apply(image, Encoding::Linear, pass("apply gain", "gain_applied").input(gain))
    }

    /// The gain that leads from one picture to the other.
    pub fn gain_between(&mut self, sdr: Image, hdr: Image, has_colors: bool) -> Image {
        let [sdr, hdr] = [sdr, hdr].map(|image| self.convert(image, Encoding::Linear));
        self.gain_like(sdr, pass("find gain", "gain_between").input(sdr).input(hdr).arg(has_colors))
    }

    /// A picture that differs clearly from this one at every pixel.
    pub fn decoy(&mut self, image: Image) -> Image {
        self.apply(image, Encoding::Linear, pass("decoy", "gain_decoy"))
    }

    /// Takes the gain away wherever the same steps have made the picture and its decoy alike.
    pub fn gain_where_shown(&mut self, gain: Image, image: Image, decoy: Image) -> Image {
        let [image, decoy] = [image, decoy].map(|image| self.convert(image, Encoding::Encoded));
        self.apply(gain, Encoding::Linear, pass("hide gain", "gain_where_shown").input(image).input(decoy))
    }

    /// Takes the gain away where it or the image is transparent.
    pub fn gain_under_alpha(&mut self, gain: Image, image: Image) -> Image {
        self.gain_like(gain, pass("gain under alpha", "gain_under_alpha").input(gain).input(image))
    }

    /// One linear grey all over.
    pub fn flat(&mut self, like: Image, level: f64) -> Image {
        self.gain_like(like, pass("flat", "gain_flat").input(like).arg(level))
    }

    /// Adds what a tone curve took from the light above `knee`. It turned `before` into `after`, and a flat grey of that
    /// light into `shown_knee`.
    pub fn gain_rolled_off(&mut self, gain: Image, before: Image, after: Image, knee: f64, shown_knee: Image) -> Image {
        let [before, after, shown_knee] =
            [before, after, shown_knee].map(|image| self.convert(image, Encoding::Linear));
        let pass = pass("rolled-off gain", "gain_rolled_off").input(before).input(after).input(shown_knee).arg(knee);
        self.apply(gain, Encoding::Linear, pass)
    }

    /// Adds what lies above white.
    pub fn gain_clipped_off(&mut self, gain: Image, image: Image) -> Image {
        let image = self.convert(image, Encoding::Linear);
        self.apply(gain, Encoding::Linear, pass("clipped-off gain", "gain_clipped_off").input(image))
    }

    /// Ends the graph with three floats for each pixel.
    pub fn into_stops(mut self, gain: Image) -> Plan {
        let store = Pass::point("store", code!("shared/color"), "unchanged").input(gain).format(PixelFormat::floats(3));
        let output = self.add(store);
        self.finish(output)
    }

    /// Stops count as linear, so that nothing converts them.
    fn gain_like(&mut self, like: Image, pass: Pass) -> Image {
        self.derive(Image { encoding: Encoding::Linear, opaque: true, ..like }, pass)
    }
}
