//! The second image that shuffle and composite read.

use crate::filters::{self, Context, FileContent, FileKind, Kind, Values, resample};
use crate::io;
use crate::plan::{Graph, Image, Size};

pub static FILE: FileKind =
    FileKind { none: "original", noun: "an image file", extensions: io::OPEN_EXTENSIONS, content: FileContent::Image };
pub const KIND: Kind = Kind::File(&FILE);

/// The image that the parameter `second` names, at its own size.
pub fn load(graph: &mut Graph, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let Some(file) = FILE.file(values.text("second")) else { return Ok(context.original) };
    let picture = context.inputs.image(&file)?;
    Ok(graph.in_step(0, |graph| filters::unedited(graph, picture)))
}

/// `image`, scaled and centred so that it covers `full`.
pub fn covering(graph: &mut Graph, mut image: Image, full: Size) -> Image {
    if image.full == full {
        return image;
    }
    let size = full.at_level(graph.level);
    let mut from = graph.size(image);
    let ratio = |to: i32, from: i32| f64::from(to) / f64::from(from);
    let scale = |from: Size| ratio(size.width, from.width).max(ratio(size.height, from.height));
    if scale(from) < 1.0 {
        from = from.scaled(scale(from));
        image = graph.average("scale second", image, from);
    }
    let step = scale(from).recip();
    // Whole pixels where nothing is scaled, so that centring does not soften.
    let offset = |from: i32, to: i32| (f64::from(from) - f64::from(to) * step) / 2.0;
    let [x, y] = [offset(from.width, size.width), offset(from.height, size.height)]
        .map(|offset| if step == 1.0 { offset.floor() } else { offset });
    Image { full, ..resample::sampled(graph, "cover", image, size, [step; 2], [x, y]) }
}
