//! Other words that people look for a command, a filter or a slider by.

use crate::ui::action::Command::{self, *};
use crate::ui::action::PhotoCommand::*;
use crate::ui::action::ShootCommand::*;

pub fn of_command(command: Command) -> &'static str {
    match command {
        Export | ExportShown => "save as jpeg deliver share publish watermark print web",
        OpenFolder => "import browse library",
        ResetAll => "revert original clear",
        CopyEdit | PasteEdit => "sync settings",
        Photo(Auto) => "enhance fix magic",
        Brighter => "brighten brighter lighter too dark",
        Darker => "darken darker too bright",
        Photo(PickWhite) => "white balance eyedropper pipette grey gray color cast",
        Photo(Crop) => "trim aspect ratio frame",
        Photo(Level) => "horizon tilt rotate angle",
        Photo(Upright) => "keystone transform verticals converging guided upright",
        Photo(TurnLeft | TurnRight) => "rotate 90 orientation",
        Photo(FlipAcross | FlipDown) => "mirror",
        Photo(Heal) => "spot blemish retouch stamp",
        Photo(Remove) => "erase delete object person inpaint content aware fill",
        Photo(Subject) => "person people brighten mask",
        Photo(Sky) => "darken clouds mask",
        Photo(BlurBackground) => "bokeh portrait depth of field",
        Photo(Text) => "add caption type words annotate",
        Photo(Shape) => "annotate line box circle",
        Photo(BlackOut | Pixelate) => "redact censor hide anonymise anonymize face plate mosaic",
        Photo(CutOut) => "remove background transparent",
        Photo(Border) => "frame margin canvas",
        Photo(Brush | Gradient | Radial) => "mask local dodge burn graduated",
        Photo(Clipping) => "blown overexposed zebra",
        PlaceImage => "logo overlay layer",
        Stars(_) => "rate rating pick flag",
        Grid => "thumbnails library lighttable",
        ShowFocus => "peaking sharp",
        Before | Split => "compare original",
        ActualSize => "zoom 1:1 actual pixels loupe",
        LargerInterface | SmallerInterface => "scale font size hidpi ui",
        Shoot(Label(_)) => "color colour tag",
        Shoot(Find) => "search filter keyword camera lens date",
        Shoot(GroupBursts | FoldBursts) => "stack series",
        Shoot(Compare) => "survey side by side cull",
        Shoot(Merge(_)) => "stitch bracket blend combine stacking",
        Shoot(MakeCopy) => "duplicate version variant",
        Shoot(TrashRejects) => "delete recycle bin",
        Side(crate::ui::action::SideTab::Info) => "metadata keywords title caption copyright",
        _ => "",
    }
}

/// `key` is a slider's, or empty for the filter as a whole.
pub fn of_filter(name: &str, key: &str) -> &'static str {
    match (name, key) {
        ("exposure", _) => "brightness brighten darken lighten light",
        ("white-balance", _) => "warmth warmer cooler color colour cast",
        ("tone", "highlights") => "recover",
        ("tone", "shadows") => "fill light lift",
        ("saturation", _) => "colour color vivid",
        ("clarity" | "texture", _) => "structure local contrast",
        ("dehaze", _) => "fog mist",
        ("denoise", _) => "noise reduction grainy",
        ("sharpen", _) => "sharpness sharper detail",
        ("straighten", _) => "rotate horizon tilt",
        ("perspective", _) => "keystone transform",
        ("mixer", _) => "hsl color",
        ("grading", _) => "split toning color",
        ("black-white", _) => "monochrome greyscale grayscale b&w",
        ("fringes" | "defringe", _) => "chromatic aberration",
        ("resize", _) => "scale shrink smaller larger enlarge dimensions",
        ("fill" | "pixelate", _) => "redact censor",
        ("invert", _) => "negative",
        _ => "",
    }
}
