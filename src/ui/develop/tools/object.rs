//! Picking a thing by clicks or a box.

use egui::{CursorIcon, Key, Mesh, Pos2, Rect, Shape, TextureHandle, pos2};

use super::surface::Surface;
use crate::analysis::Prompt;
use crate::document::selection::answers::prompt_of;
use crate::filters::mask::MOST_CLICKS;
use crate::filters::{NumberRow, Rows, Value, Values};
use crate::ui::widgets::theme;

/// It goes on to the next candidate, or to another try of a removal.
pub const NEXT_KEY: Key = Key::Slash;

/// What a click at the pointer would ask the model.
#[derive(Clone, PartialEq)]
pub struct Pick {
    pub prompt: Prompt,
    pub candidate: usize,
}

/// What the pointer has done to the values of an object.
#[derive(Default)]
pub struct Picking {
    pub settings: Vec<(&'static str, Value)>,
    pub hovered: Option<Pick>,
}

pub fn next_candidate(values: &Values) -> Value {
    Value::Number((values.number("candidate") + 1.0) % 3.0)
}

pub fn show(surface: &Surface<'_>, values: &Values, glimpse: Option<&TextureHandle>) -> Picking {
    surface.cursor(CursorIcon::Crosshair);
    if let Some(glimpse) = glimpse {
        paint_over_photo(surface, glimpse);
    }
    let clicks = values.rows("clicks");
    let mut picking = Picking::default();
    for (index, click) in clicks.iter().enumerate() {
        let centre = surface.position([click[0], click[1]]);
        surface.painter().circle(
            centre,
            4.0,
            if click[2] > 0.5 { theme::BRIGHT } else { theme::ERROR },
            (1.5, theme::WELL),
        );
        if surface.grip(&format!("Take back click {}", index + 1), centre, 6.0).clicked() {
            let others = clicks.iter().enumerate().filter(|&(other, _)| other != index);
            picking.settings.push(("clicks", Value::Rows(others.map(|(_, click)| click.clone()).collect())));
        }
    }
    if let Some(drag) = surface.dragged() {
        surface.outline(Rect::from_two_pos(drag.from, drag.to), theme::BRIGHT);
        if drag.has_ended {
            let corners = [drag.from, drag.to].map(|at| surface.place(at)).concat();
            picking.settings = vec![
                ("box", Value::Rows(Rows::from_iter([corners]))),
                ("clicks", Value::Rows(Rows::default())),
                ("candidate", Value::Number(0.0)),
            ];
        }
    } else if let Some(at) = surface.clicked() {
        picking.settings = with_click(surface, values, at);
    } else if let Some(at) = surface.hovered().filter(|&at| surface.picture.contains(at)) {
        let mut wanted = values.clone();
        let is_legal = with_click(surface, values, at).into_iter().all(|(key, value)| wanted.set(key, value).is_ok());
        picking.hovered =
            is_legal.then(|| Pick { prompt: prompt_of(&wanted), candidate: wanted.number("candidate") as usize });
    }
    if surface.key(NEXT_KEY) {
        picking.settings.push(("candidate", next_candidate(values)));
    }
    picking
}

/// A first click keeps the candidate that was on show. Each further one asks a new question.
fn with_click(surface: &Surface<'_>, values: &Values, at: Pos2) -> Vec<(&'static str, Value)> {
    let clicks = values.rows("clicks");
    let is_first = prompt_of(values) == Prompt::default();
    let [x, y] = surface.place(at);
    let is_inside = is_first || !surface.ui.input(|input| input.modifiers.alt);
    let kept = &clicks[clicks.len().saturating_sub(MOST_CLICKS - 1)..];
    let clicks = kept.iter().cloned().chain([NumberRow::from([x, y, is_inside.into()])]).collect();
    let candidate = if is_first { values.number("candidate") } else { 0.0 };
    vec![("clicks", Value::Rows(clicks)), ("candidate", Value::Number(candidate))]
}

/// The texture is stretched over the source photo, wherever geometry has put that.
fn paint_over_photo(surface: &Surface<'_>, texture: &TextureHandle) {
    const CELLS: u32 = 12;
    let mut mesh = Mesh::with_texture(texture.id());
    for corner in 0..(CELLS + 1) * (CELLS + 1) {
        let [column, row] = [corner % (CELLS + 1), corner / (CELLS + 1)];
        let uv = pos2(column as f32, row as f32) / CELLS as f32;
        mesh.vertices.push(egui::epaint::Vertex {
            pos: surface.position([uv.x.into(), uv.y.into()]),
            uv,
            color: theme::UNTINTED,
        });
        if column < CELLS && row < CELLS {
            mesh.add_triangle(corner, corner + 1, corner + CELLS + 1);
            mesh.add_triangle(corner + 1, corner + CELLS + 1, corner + CELLS + 2);
        }
    }
    surface.painter().with_clip_rect(surface.picture).add(Shape::mesh(mesh));
}
