//! The steps that an export adds to the edit: its size, sharpening for where it will be seen, and a watermark.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Options;
use crate::document::Resources;
use crate::document::editing::letter;
use crate::filters::detail::sharpen;
use crate::filters::drawing::text::{self, Outlines};
use crate::filters::effects::composite;
use crate::filters::geometry::resize;
use crate::filters::{Filter, Input, Value};
use crate::pipeline::Edit;
use crate::plan::Map;
use crate::recipe::{Recipe, Step};

/// Between a watermark and the picture's edge, as a share of its shorter side.
const MARGIN: f64 = 0.025;
/// A short text would otherwise be as tall as a fifth of the picture is wide.
const TALLEST_TEXT: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sharpening {
    #[default]
    None,
    Screen,
    Print,
}

impl Sharpening {
    pub const ALL: [Self; 3] = [Self::None, Self::Screen, Self::Print];

    pub fn name(self) -> &'static str {
        ["none", "screen", "print"][self as usize]
    }

    /// The amount and the radius. Ink spreads, so a print needs more than looks right on a screen.
    fn settings(self) -> Option<[f64; 2]> {
        [None, Some([35.0, 0.6]), Some([45.0, 1.1])][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Corner {
    TopLeft,
    TopRight,
    Center,
    BottomLeft,
    Bottom,
    #[default]
    BottomRight,
}

impl Corner {
    pub const ALL: [Self; 6] =
        [Self::TopLeft, Self::TopRight, Self::Center, Self::BottomLeft, Self::Bottom, Self::BottomRight];

    pub fn name(self) -> &'static str {
        ["top-left", "top-right", "center", "bottom-left", "bottom", "bottom-right"][self as usize]
    }

    /// How far across and down the room that the watermark leaves.
    fn shares(self) -> [f64; 2] {
        [[0.0, 0.0], [1.0, 0.0], [0.5, 0.5], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0]][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watermark {
    /// Without one, it is the text.
    pub image: Option<PathBuf>,
    pub text: String,
    pub corner: Corner,
    /// In percent of the picture's.
    pub width: u8,
    /// In percent.
    pub opacity: u8,
}

impl Default for Watermark {
    fn default() -> Self {
        Self { image: None, text: String::new(), corner: Corner::default(), width: 20, opacity: 100 }
    }
}

/// Turns those options into last steps of the recipe, and takes them out of `options`. Returns notes for the user.
pub fn add_steps(edit: &mut Edit, options: &mut Options, resources: &Resources) -> Result<Vec<String>, String> {
    let full = edit.outcome().map_err(|error| error.to_string())?.full;
    let long_edge = options.long_edge.take().unwrap_or(u32::MAX);
    let [width, height] = options.fit.take().unwrap_or([u32::MAX; 2]).map(|side| f64::from(side.min(long_edge)));
    let [across, down] = [width / full.sides()[0], height / full.sides()[1]];
    if across.min(down) < 1.0 {
        edit.recipe
            .steps
            .push(step(&resize::FILTER, &[if across <= down { ("width", width) } else { ("height", height) }])?);
    }
    if let Some([amount, radius]) = std::mem::take(&mut options.sharpening).settings() {
        edit.recipe.steps.push(step(&sharpen::FILTER, &[("amount", amount), ("radius", radius), ("threshold", 8.0)])?);
    }
    let mut notes = Vec::new();
    if let Some(watermark) = options.watermark.take() {
        let map = edit.recipe.map_at(usize::MAX, edit.picture.size());
        let mut step = match &watermark.image {
            Some(file) => watermark.of_image(file.clone(), &map, edit, resources)?,
            None if watermark.text.trim().is_empty() => return Ok(notes),
            None => watermark.of_text(&map, resources, &mut notes)?,
        };
        step.opacity = f64::from(watermark.opacity.min(100)) / 100.0;
        edit.recipe.steps.push(step);
    }
    Ok(notes)
}

fn step(filter: &'static Filter, settings: &[(&str, f64)]) -> Result<Step, String> {
    let mut step = Step::new(filter);
    set(&mut step, settings)?;
    Ok(step)
}

fn set(step: &mut Step, settings: &[(&str, f64)]) -> Result<(), String> {
    settings.iter().try_for_each(|&(key, value)| step.set(key, Value::Number(value)))
}

impl Watermark {
    /// What something of this size is scaled by to be the watermark, and where its middle then lies in the picture.
    fn layout(&self, size: [f64; 2], map: &Map, tallest: f64) -> (f64, [f64; 2]) {
        let picture = map.size.sides();
        let margin = MARGIN * picture[0].min(picture[1]);
        let wanted = f64::from(self.width.clamp(1, 100)) / 100.0 * picture[0];
        let scale = (wanted / size[0]).min(tallest * wanted / size[1]).min(picture[1] / size[1]);
        let middle = [0, 1].map(|axis| {
            let room = picture[axis] - size[axis] * scale;
            let margin = margin.min(room / 2.0);
            margin + self.corner.shares()[axis] * (room - 2.0 * margin) + size[axis] * scale / 2.0
        });
        (scale, middle)
    }

    fn of_image(&self, file: PathBuf, map: &Map, edit: &mut Edit, resources: &Resources) -> Result<Step, String> {
        let mut step = Step::new(&composite::FILTER);
        let file = std::path::absolute(&file).unwrap_or(file);
        step.set("second", Value::Text(file.to_str().ok_or("the watermark's path is not UTF-8")?.to_owned()))?;
        step.set("size", Value::Text("placed".to_owned()))?;
        let named = step.files().pop().ok_or("the watermark names no file")?;
        let picture = resources.inputs(&Recipe::new(vec![step.clone()])).image(&named)?.clone();
        let size = picture.size().sides();
        let (scale, middle) = self.layout(size, map, f64::INFINITY);
        let [x, y] = map.place(middle);
        set(
            &mut step,
            &[("x", x), ("y", y), ("width", (100.0 * size[0] * scale / map.pixels_per_unit([0.5; 2])).max(0.1))],
        )?;
        edit.inputs.insert(named, Input::Image(picture).into());
        Ok(step)
    }

    fn of_text(&self, map: &Map, resources: &Resources, notes: &mut Vec<String>) -> Result<Step, String> {
        // A thin dark outline keeps it readable on white.
        let mut step = step(&text::FILTER, &[("outline", 4.0)])?;
        step.set("outline-color", Value::Text("#000000c0".to_owned()))?;
        step.set("text", Value::Text(self.text.trim().to_owned()))?;
        notes.extend(letter(&mut step, resources));
        let values = step.values().ok_or("the text cannot be set")?;
        let letters = Outlines::from_answer(values.answer("outlines").ok_or("the text cannot be set")?)?.letters;
        let bounds = kurbo::Shape::bounding_box(&(text::placement(values, map) * letters));
        let (scale, middle) = self.layout([bounds.width().max(1e-6), bounds.height().max(1e-6)], map, TALLEST_TEXT);
        let off_centre = bounds.center() - kurbo::Point::from(<(f64, f64)>::from(map.point([0.5; 2])));
        let [x, y] = map.place([middle[0] - scale * off_centre.x, middle[1] - scale * off_centre.y]);
        let size = (values.number("size") * scale).clamp(0.1, 100.0);
        set(&mut step, &[("x", x), ("y", y), ("size", size)])?;
        Ok(step)
    }
}
