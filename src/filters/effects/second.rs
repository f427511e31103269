//! The second image that shuffle and composite read.

use crate::filters::{self, Context, FileContent, FileKind, Kind, Values};
use crate::io;
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Size, Span, code};

static FILE: FileKind =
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
    let span = |offset| Span::Scale { scale: step, offset, margin: 2 };
    let image = graph.convert(image, Encoding::Linear);
    let pass = Pass::kernel("cover", Kernel::new(code!("effects/cover"), "cover", graph.shapes.each_pixel()));
    let pass = pass.reading(image, Reach::new(span(x), span(y))).size(size).cost(3.0);
    graph.derive(Image { full, ..image }, pass.arg([step, step, x, y]))
}
