//! The histogram, with the switch for the clipping warnings in its corners.

use egui::{Color32, Mesh, Painter, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::pipeline::Histogram;
use crate::plan::BINS;
use crate::ui::action::{Action, PhotoCommand};
use crate::ui::widgets::theme;

const HEIGHT: f32 = 78.0;
const MARK: f32 = 16.0;
/// The channel that follows red, green and blue.
pub const LUMA: usize = 3;
/// A corner lights up when this share of the pixels is clipped.
const CLIPPED: f32 = 0.0005;

pub fn show(ui: &mut Ui, histogram: Option<&Histogram>, shows_clipping: bool, actions: &mut Vec<Action>) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Histogram"));
    let painter = ui.painter();
    let graph = rect.shrink(2.0);
    painter.rect_filled(rect, theme::RADIUS, theme::WELL);
    let Some(histogram) = histogram else { return };
    let heights = heights(histogram);
    let mut mesh = Mesh::default();
    for (bin, height) in heights.iter().enumerate() {
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| height[a].total_cmp(&height[b]));
        // As if the three were lights that add up.
        let [least, middle, most] = order;
        for (channel, color) in
            [(most, theme::CHANNELS[most]), (middle, theme::CHANNEL_PAIRS[least]), (least, theme::ALL_CHANNELS)]
        {
            mesh.add_colored_rect(bar(graph, bin, height[channel]), color);
        }
    }
    painter.add(mesh);
    let luma = heights.iter().enumerate().map(|(bin, height)| bar(graph, bin, height[LUMA]).center_top());
    painter.line(luma.collect(), Stroke::new(1.0, theme::TEXT));

    let total = histogram.iter().map(|counts| counts[LUMA]).sum::<u32>().max(1) as f32;
    let blown = histogram[BINS - 1].into_iter().max().unwrap_or(0);
    for (name, count, x, color) in [
        ("Shadow", histogram[0][LUMA], rect.left(), theme::CHANNELS[2]),
        ("Highlight", blown, rect.right() - MARK, theme::CHANNELS[0]),
    ] {
        let mark = Rect::from_min_size(pos2(x, rect.top()), vec2(MARK, MARK));
        let share = count as f32 / total;
        let response = ui.interact(mark, ui.make_persistent_id(name), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{name} clipping")));
        let corners = [(0.5, 0.25), (0.8, 0.7), (0.2, 0.7)].map(|(x, y)| mark.lerp_inside(vec2(x, y)));
        let outline = if shows_clipping || response.has_focus() { theme::BRIGHT } else { theme::WELL };
        painter.add(Shape::convex_polygon(
            corners.into(),
            if share > CLIPPED { color } else { theme::RAIL },
            (1.0, outline),
        ));
        if response
            .on_hover_text(format!("{:.1}% is clipped. Click, or press J, to see where.", 100.0 * share))
            .clicked()
        {
            actions.push(Action::photo(PhotoCommand::Clipping));
        }
    }
}

/// One channel, as a curve's background.
pub fn paint_channel(painter: &Painter, graph: Rect, histogram: &Histogram, channel: usize, color: Color32) {
    let mut mesh = Mesh::default();
    for (bin, height) in heights(histogram).iter().enumerate() {
        mesh.add_colored_rect(bar(graph, bin, height[channel]), color);
    }
    painter.add(mesh);
}

fn bar(graph: Rect, bin: usize, height: f32) -> Rect {
    let at = |bin: usize, up: f32| graph.lerp_inside(vec2(bin as f32 / BINS as f32, 1.0 - up));
    Rect::from_min_max(at(bin, height), at(bin + 1, 0.0))
}

/// From 0 to 1, on a square-root scale. The ends stand alone, and do not set the scale. The rest is smoothed, because a
/// stretched 8-bit photo has gaps between its levels.
fn heights(histogram: &Histogram) -> [[f32; 4]; BINS] {
    let smoothed: [[f32; 4]; BINS] = std::array::from_fn(|bin| {
        let around = if bin == 0 || bin == BINS - 1 {
            [bin; 4]
        } else {
            [bin - 1, bin, bin, bin + 1].map(|at| at.clamp(1, BINS - 2))
        };
        [0, 1, 2, 3].map(|channel| around.iter().map(|&at| histogram[at][channel] as f32).sum::<f32>().sqrt())
    });
    let tallest = smoothed[1..BINS - 1].as_flattened().iter().copied().fold(1.0, f32::max);
    smoothed.map(|bin| bin.map(|height| (0.95 * height / tallest).min(1.0)))
}
