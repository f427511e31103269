//! Every colour and measure of the window. The greys are neutral, so that they cannot bias the eye.

use egui::text::{CCursor, CCursorRange};
use egui::{Color32, CornerRadius, FontId, Frame, Margin, RichText, Stroke, TextStyle, vec2};

pub const CANVAS: Color32 = Color32::from_gray(22);
pub const PANEL: Color32 = Color32::from_gray(34);
pub const CARD: Color32 = Color32::from_gray(44);
pub const WELL: Color32 = Color32::from_gray(26);
pub const LINE: Color32 = Color32::from_gray(58);
pub const BUTTON: Color32 = Color32::from_gray(68);
pub const RAIL: Color32 = Color32::from_gray(78);
pub const DIM: Color32 = Color32::from_gray(150);
pub const TEXT: Color32 = Color32::from_gray(212);
pub const BRIGHT: Color32 = Color32::from_gray(244);
pub const ACCENT: Color32 = Color32::from_rgb(226, 164, 76);
pub const ON_ACCENT: Color32 = Color32::from_gray(16);
pub const TRANSFER: Color32 = Color32::from_rgb(112, 156, 200);
pub const ERROR: Color32 = Color32::from_rgb(240, 124, 112);
pub const VEIL: Color32 = Color32::from_black_alpha(170);
pub const GUIDE: Color32 = Color32::from_rgba_premultiplied(110, 110, 110, 110);
pub const CHECKERS: [Color32; 2] = [Color32::from_gray(102), Color32::from_gray(153)];
/// Red, green and blue in graphs, and then each one's absence: cyan, magenta and yellow.
pub const CHANNELS: [Color32; 3] =
    [Color32::from_rgb(206, 78, 72), Color32::from_rgb(84, 168, 88), Color32::from_rgb(76, 122, 214)];
pub const CHANNEL_PAIRS: [Color32; 3] =
    [Color32::from_rgb(78, 158, 164), Color32::from_rgb(160, 92, 166), Color32::from_rgb(176, 164, 78)];
pub const ALL_CHANNELS: Color32 = Color32::from_gray(112);
/// Red, yellow, green, blue and purple.
pub const LABELS: [Color32; 5] = [
    Color32::from_rgb(222, 84, 78),
    Color32::from_rgb(226, 200, 72),
    Color32::from_rgb(92, 182, 96),
    Color32::from_rgb(84, 138, 232),
    Color32::from_rgb(170, 108, 214),
];
pub const UNTINTED: Color32 = Color32::WHITE;

pub const WHOLE_TEXTURE: egui::Rect = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));

pub const RADIUS: u8 = 4;
pub const GAP: f32 = 8.0;
pub const ROW: f32 = 20.0;
pub const STATUS_HEIGHT: f32 = 30.0;
pub const CHECKER: f32 = 8.0;
pub const LEFT_PANEL_WIDTH: f32 = 292.0;
pub const RIGHT_PANEL_WIDTH: f32 = 320.0;
/// Round the photo on the canvas.
pub const CANVAS_MARGIN: f32 = 12.0;
/// How much narrower than usual a side panel can be made.
pub const PANEL_GIVE: f32 = 30.0;
/// The width that the side panels leave for the photo, if they can.
pub const LEAST_CANVAS: f32 = 400.0;
/// Half of a 1920 × 1080 screen each way, less a title bar.
pub const LEAST_WINDOW: [f32; 2] = [960.0, 510.0];
pub const DIALOG_WIDTH: f32 = 480.0;

pub fn apply(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    // Ctrl with plus and minus zooms the photo, and not the window.
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.all_styles_mut(|style| {
        for (text, size) in
            [(TextStyle::Small, 11.5), (TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = ROW;
        style.spacing.tooltip_width = 320.0;
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = CARD;
        visuals.extreme_bg_color = WELL;
        visuals.weak_text_color = Some(DIM);
        visuals.error_fg_color = ERROR;
        visuals.warn_fg_color = ACCENT;
        visuals.selection.bg_fill = Color32::from_gray(100);
        visuals.selection.stroke = Stroke::new(1.0, BRIGHT);
        visuals.window_stroke = Stroke::new(1.0, LINE);
        // A blinking cursor would keep an idle window repainting.
        visuals.text_cursor.blink = false;
        visuals.text_cursor.stroke.color = BRIGHT;
        let widgets = &mut visuals.widgets;
        widgets.inactive.weak_bg_fill = BUTTON;
        widgets.hovered.weak_bg_fill = RAIL;
        widgets.noninteractive.bg_stroke.color = LINE;
        for widget in [&mut widgets.noninteractive, &mut widgets.inactive, &mut widgets.open] {
            widget.fg_stroke.color = TEXT;
        }
        for widget in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open] {
            widget.corner_radius = CornerRadius::same(RADIUS);
        }
    });
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::same(10))
}

pub fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 4))
}

pub fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(RADIUS).inner_margin(Margin::symmetric(8, 6))
}

pub fn dialog(name: &str) -> egui::Modal {
    let frame = card().inner_margin(Margin::same(16)).stroke(Stroke::new(1.0, LINE));
    egui::Modal::new(egui::Id::unique(name)).frame(frame).backdrop_color(VEIL)
}

pub fn section(title: &str) -> RichText {
    RichText::new(title.to_uppercase()).small().color(DIM).extra_letter_spacing(1.0)
}

pub fn primary(label: &str) -> egui::Button<'static> {
    egui::Button::new(RichText::new(label).color(ON_ACCENT)).fill(ACCENT)
}

/// One row whose contents start at the right.
pub fn from_right<T>(ui: &mut egui::Ui, contents: impl FnOnce(&mut egui::Ui) -> T) -> T {
    let layout = egui::Layout::right_to_left(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), layout, contents).inner
}

/// The rest of such a row, from the left again.
pub fn from_left<T>(ui: &mut egui::Ui, contents: impl FnOnce(&mut egui::Ui) -> T) -> T {
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), contents).inner
}

/// Scrolls if the window is too low for it and `spare` points more.
pub fn within_window<T>(ui: &mut egui::Ui, spare: f32, contents: impl FnOnce(&mut egui::Ui) -> T) -> T {
    let most = (ui.ctx().content_rect().height() - spare).max(ROW);
    egui::ScrollArea::vertical().max_height(most).min_scrolled_height(most).show(ui, contents).inner
}

/// Selects the first characters of a text field.
pub fn select_start(ctx: &egui::Context, field: egui::Id, count: usize) {
    let mut state = egui::TextEdit::load_state(ctx, field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(count))));
    state.store(ctx, field);
}
