//! Dragging up or down on the photo, to move the curve or the mixer's bands where they act on that spot.

use egui::{Align2, CursorIcon, FontId, Pos2, vec2};

use super::surface::{Drag, Surface};
use crate::filters::color::mixer;
use crate::filters::color::oklab::Oklch;
use crate::filters::tone::curves::Spline;
use crate::filters::{Kind, Param, Rows, RowsKind, Value, Values};
use crate::io::srgb_decode;
use crate::ui::action::{Action, DevelopAction, Target};
use crate::ui::widgets::theme;

/// A drag of this many points moves the curve from black to white, or a band from -100 to 100.
const FULL_DRAG: f32 = 500.0;
/// A point of the curve that is this near to the spot's tone is moved, instead of a new one.
const NEAR_POINT: f64 = 0.04;
/// In Oklab. Under it, a colour's hue is mostly noise.
const LEAST_CHROMA: f64 = 0.008;

#[derive(Default)]
pub struct AdjustDrag {
    grab: Option<Grab>,
}

/// One drag. It lasts until its spot has been measured, even if the hand has let go by then.
struct Grab {
    /// The step's values when the drag began.
    start: Values,
    from: Pos2,
    /// The spot's encoded colour at the step's input.
    color: Option<[f64; 3]>,
    /// How far the hand has gone up, in shares of a full drag, and how far it had when values were last set.
    rise: f64,
    applied_rise: f64,
    has_ended: bool,
}

/// The values that a drag sets, and how they read beside the pointer.
struct Adjustment {
    settings: Vec<(String, Value)>,
    caption: String,
}

impl AdjustDrag {
    pub fn take_color(&mut self, color: [f64; 3]) {
        if let Some(grab) = &mut self.grab {
            grab.color = Some(color);
        }
    }

    /// `tab` tells which curve moves, or whether the bands' hue, chroma or lightness does.
    pub fn show(
        &mut self,
        surface: &Surface<'_>,
        target: Target,
        tab: &str,
        values: &Values,
        actions: &mut Vec<Action>,
    ) {
        surface.cursor(CursorIcon::ResizeVertical);
        let drag = surface.dragged().filter(|drag| surface.picture.contains(drag.from));
        if let Some(Drag { from, .. }) = drag
            && self.grab.as_ref().is_none_or(|grab| grab.has_ended)
        {
            self.grab =
                Some(Grab { start: values.clone(), from, color: None, rise: 0.0, applied_rise: 0.0, has_ended: false });
            actions.push(Action::Develop(DevelopAction::PickSpot(target, surface.point(from))));
        }
        let Some(grab) = &mut self.grab else { return };
        grab.has_ended = drag.as_ref().is_none_or(|drag| drag.has_ended);
        if let Some(drag) = drag {
            grab.rise = f64::from((drag.from.y - drag.to.y) / FULL_DRAG);
        }
        surface.circle(grab.from, 6.0, theme::BRIGHT);

        let Some(color) = grab.color else { return };
        let Adjustment { settings, caption } = adjustment(&grab.start, tab, color, grab.rise);
        paint_caption(surface, grab.from + vec2(14.0, 0.0), caption);
        if grab.rise != grab.applied_rise {
            grab.applied_rise = grab.rise;
            actions.extend(settings.into_iter().map(|(key, value)| Action::set(target, &key, value)));
        }
        if grab.has_ended {
            self.grab = None;
        }
    }
}

fn paint_caption(surface: &Surface<'_>, at: Pos2, caption: String) {
    let painter = surface.painter();
    let text = painter.layout_no_wrap(caption, FontId::proportional(12.0), theme::BRIGHT);
    let rect = Align2::LEFT_CENTER.anchor_size(at, text.size());
    painter.rect_filled(rect.expand(3.0), theme::RADIUS, theme::WELL);
    painter.galley(rect.min, text, theme::BRIGHT);
}

fn adjustment(start: &Values, tab: &str, color: [f64; 3], rise: f64) -> Adjustment {
    let on_tab: Vec<&Param> = start.iter().map(|(param, _)| param).filter(|param| param.tab == tab).collect();
    match on_tab[..] {
        [curve @ Param { kind: Kind::Rows { .. }, .. }] => move_curve(start, &curve.name, color, rise),
        _ => move_bands(start, &on_tab, color, rise),
    }
}

fn move_curve(start: &Values, key: &str, color: [f64; 3], rise: f64) -> Adjustment {
    // A channel's curve comes after the master curve.
    let tone = match ["red", "green", "blue"].iter().position(|&channel| channel == key) {
        Some(channel) => Spline::new(start.rows("master")).at(color[channel]),
        None => 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2],
    };
    let rounded = |value: f64| (value.clamp(0.0, 1.0) * 1000.0).round() / 1000.0;
    let tone = rounded(tone);
    let curve = start.rows(key);
    let mut points: Vec<Vec<f64>> = curve.iter().map(|point| point.to_vec()).collect();
    let distance = |index: &usize| (curve[*index][0] - tone).abs();
    let mut held = (0..curve.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    if distance(&held) > NEAR_POINT {
        let place = points.partition_point(|point| point[0] < tone);
        let mut with_new = points.clone();
        with_new.insert(place, vec![tone, Spline::new(curve).at(tone)]);
        // A curve that is full has its nearest point moved.
        if RowsKind::Curve.allows(&with_new.iter().cloned().collect()) {
            points = with_new;
            held = place;
        }
    }
    points[held][1] = rounded(points[held][1] + rise);
    let caption = format!("{:.0} to {:.0}", 255.0 * points[held][0], 255.0 * points[held][1]);
    Adjustment { settings: vec![(key.to_owned(), Value::Rows(points.into_iter().collect::<Rows>()))], caption }
}

/// The band that has most of the colour follows the hand, and its neighbour by its share.
fn move_bands(start: &Values, bands: &[&Param], color: [f64; 3], rise: f64) -> Adjustment {
    let color = Oklch::from_linear_srgb(color.map(srgb_decode));
    if color.chroma < LEAST_CHROMA {
        return Adjustment { settings: Vec::new(), caption: "This spot is grey, so no band acts on it".to_owned() };
    }
    let shares = mixer::band_shares(color.hue);
    let greatest = shares.into_iter().fold(0.0, f64::max);
    let mut settings = Vec::new();
    let mut captions = Vec::new();
    for (band, share) in bands.iter().zip(shares).filter(|(_, share)| *share > 0.05) {
        // Adding 0 turns -0 into 0.
        let value = (start.number(&band.name) + 200.0 * rise * share / greatest).clamp(-100.0, 100.0).round() + 0.0;
        settings.push((band.name.to_string(), Value::Number(value)));
        captions.push(format!("{} {value:+}", band.label));
    }
    Adjustment { settings, caption: captions.join(", ") }
}
