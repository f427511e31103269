//! `darkslide select`: writes a grey mask of the subject, the sky, or a thing that is pointed at.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use super::failure::Failure;
use super::terminal::tell;
use crate::document::export::{self, check_target};
use crate::document::selection::{MODEL_FILE, Selector};
use crate::document::{Resources, answers, decode};
use crate::filters::mask::{self, MOST_CLICKS, Part};
use crate::filters::tone::exposure;
use crate::filters::{Rows, Value};
use crate::io::{self, Format};
use crate::pipeline::{Edit, Engine, Jobs, Settings};
use crate::plan::Size;
use crate::recipe::{Mask, Recipe, Step};

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    Subject,
    Background,
    Sky,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("wanted").required(true).multiple(true))]
pub struct Arguments {
    photo: PathBuf,
    /// Find this, with no pointing
    #[arg(long, group = "wanted", ignore_case = true, conflicts_with_all = ["point", "frame", "not", "candidate"])]
    what: Option<What>,
    /// A pixel on the thing, counted from the upright photo's top left. Repeat it to add to the thing
    #[arg(long, group = "wanted", value_name = "X,Y", value_parser = numbers::<2>)]
    point: Vec<[f64; 2]>,
    /// A pixel that is not on the thing
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>)]
    not: Vec<[f64; 2]>,
    /// A box round the thing
    #[arg(long = "box", group = "wanted", value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = numbers::<4>)]
    frame: Option<[f64; 4]>,
    /// Which of the three things that the points may mean, the likeliest first [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    candidate: Option<u8>,
    /// The mask to write, such as a .png. White is selected
    #[arg(short, long, value_name = "MASK")]
    output: PathBuf,
    /// Replace the mask if it exists
    #[arg(long)]
    overwrite: bool,
}

fn numbers<const COUNT: usize>(text: &str) -> Result<[f64; COUNT], String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| <[f64; COUNT]>::try_from(numbers).ok());
    numbers
        .filter(|numbers| numbers.iter().all(|number| number.is_finite()))
        .ok_or(format!("it must be {COUNT} numbers of pixels, with commas between"))
}

impl Arguments {
    fn part(&self, photo: Size) -> Result<Part, String> {
        let kind = match self.what {
            Some(What::Subject) => return Ok(Part::new(&mask::SUBJECT)),
            Some(What::Background) => return Ok(Part::new(&mask::BACKGROUND)),
            Some(What::Sky) => return Ok(Part::new(&mask::SKY)),
            None => &mask::OBJECT,
        };
        if self.point.len() + self.not.len() > MOST_CLICKS {
            return Err(format!("there may be {MOST_CLICKS} points at most"));
        }
        let [width, height] = photo.sides();
        let mut clicks = Vec::new();
        for (&[x, y], is_inside) in self.point.iter().map(|at| (at, 1.0)).chain(self.not.iter().map(|at| (at, 0.0))) {
            if !(0.0..width).contains(&x) || !(0.0..height).contains(&y) {
                return Err(format!("the point {x},{y} is outside the photo, which is {photo} pixels"));
            }
            clicks.push([x / width, y / height, is_inside]);
        }
        let frame = self.frame.map(|[left, top, right, bottom]| {
            [left / width, top / height, right / width, bottom / height].map(|share| share.clamp(0.0, 1.0))
        });
        if frame.is_some_and(|[left, top, right, bottom]| left >= right || top >= bottom) {
            return Err(format!("the box holds none of the photo's {photo} pixels. It is LEFT,TOP,RIGHT,BOTTOM"));
        }
        let mut part = Part::new(kind);
        part.values.set("clicks", Value::Rows(Rows::from_iter(clicks)))?;
        part.values.set("box", Value::Rows(Rows::from_iter(frame)))?;
        part.values.set("candidate", Value::Number(f64::from(self.candidate.unwrap_or(1) - 1)))?;
        Ok(part)
    }
}

pub fn run(arguments: &Arguments, device: Option<String>, resources: &Resources) -> Result<(), Failure> {
    let Arguments { photo, output, overwrite, .. } = arguments;
    let format = output.extension().and_then(|extension| Format::from_extension(&extension.to_string_lossy()));
    let format = format.filter(|format| [Format::Png, Format::Tiff, Format::Jpeg].contains(format));
    let format =
        format.ok_or(Failure::WrongCall(format!("a mask is a .png, .tif or .jpg, and {} is not", output.display())))?;
    check_target(output, std::slice::from_ref(photo), *overwrite).map_err(|error| match error {
        export::Error::Exists(_) => format!("{error}. Add --overwrite to replace it"),
        error => error.to_string(),
    })?;
    let picture = decode(photo)?;
    let part = arguments.part(picture.size()).map_err(Failure::WrongCall)?;
    let jobs = Jobs::on(Engine::open(&Settings { device, memory: None })?);
    fetch_model(resources.selector())?;

    let step = Step { mask: Some(Mask::new(vec![part])), ..Step::new(&exposure::FILTER) };
    let id = step.id;
    let mut edit = Edit::new(picture, Recipe::new(vec![step]));
    for note in answers::complete(&mut edit, resources, &jobs)? {
        tell(format_args!("{}: {note}", photo.display()));
    }
    let matte = jobs.run(Default::default(), |engine, watch| engine.mask(&edit, id, 0, watch))?;
    let (width, height) = (matte.size.width as u32, matte.size.height as u32);
    io::save_mask(output, [width, height], &matte.cover, format, *overwrite).map_err(|error| error.to_string())?;
    Ok(())
}

fn fetch_model(selector: &Selector) -> Result<(), String> {
    if selector.file().is_some() {
        return Ok(());
    }
    let place = selector.own_file().map(|file| format!(", to {}", file.display())).unwrap_or_default();
    let (megabytes, host) = (MODEL_FILE.megabytes(), MODEL_FILE.host());
    tell(format_args!(
        "Fetching the selection model once: SAM 2.1 tiny, {megabytes} MB from {host}{place}. No photo is sent."
    ));
    // A terminal redraws one line. A log gets a few.
    let (step, end) = if std::io::stderr().is_terminal() { (1, '\r') } else { (25, '\n') };
    let mut shown = 0;
    let show = |bytes: u64| {
        let percent = 100 * bytes / MODEL_FILE.bytes / step * step;
        if std::mem::replace(&mut shown, percent) != percent {
            let _ = write!(std::io::stderr(), "{percent}%{}", if percent == 100 { '\n' } else { end });
        }
    };
    selector.download(&false.into(), show).map_err(|error| error.to_string())
}
