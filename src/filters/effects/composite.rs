use super::second;
pub use super::second::FILE;
use crate::filters::blend::{MODES, blend_mode};
use crate::filters::drawing;
use crate::filters::geometry::pad::place;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Edge, Encoding, Graph, Image, Map, Pass, Rect, Size, code};

const OFFSET: Number = Number::new(0.0, 0.0, Size::MAX_SIDE as f64).slider(0.0, 6000.0).step(1.0).unit("px");

pub static FILTER: Filter = Filter {
    name: "composite",
    title: "Composite",
    help: "Lays a second image over this one, such as a texture or a watermark.",
    params: &[
        Param::new("second", "Second", second::KIND, "The image on top: the unedited photo, or a file."),
        Param::new("mode", "Mode", Kind::Choice(MODES), "How its colours combine with those under it."),
        Param::new(
            "size",
            "Size",
            Kind::Choice(&["cover", "actual", "placed"]),
            "Scaled and centred to cover this image, at its own size, or placed on the photo.",
        ),
        Param::number("left", "Left", OFFSET.side(0), "At its own size, where its left edge is."),
        Param::number("top", "Top", OFFSET.side(1), "At its own size, where its top edge is."),
        Param::number("x", "Centre x", drawing::place(0.5), "When placed, its middle, in shares of the photo.")
            .hidden(),
        Param::number("y", "Centre y", drawing::place(0.5), "The same place.").hidden(),
        Param::number(
            "width",
            "Width",
            Number::new(30.0, 0.1, 400.0).slider(1.0, 100.0).unit("%"),
            "When placed, its width, as a share of the photo's longer side.",
        )
        .hidden(),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "mode=multiply",
    input: &[[0.2, 0.5, 1.0, 0.5]],
    expected: &[[0.146667, 0.416667, 1.0, 0.75]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let top = second::load(graph, values, context)?;
    let full = image.full;
    let frame = frame(values, context.map, top.full);
    let Some(seen) = frame.intersection(full.rect()) else { return Ok(image) };
    let top = second::covering(graph, top, frame.size().check()?);
    let top =
        place(graph, "crop second", top, seen.size(), [frame.x0 - seen.x0, frame.y0 - seen.y0], Edge::Replicate, None);
    let top = place(graph, "place second", top, full, [seen.x0, seen.y0], Edge::Replicate, Some([0.0; 4]));
    let top = graph.convert(top, Encoding::Encoded);
    let blended = blend_mode(graph, image, top, values.text("mode"));
    let pass = Pass::point("composite", code!("effects/composite"), "composite").input(top).input(blended);
    Ok(graph.apply(Image { opaque: image.opaque || top.opaque, ..image }, Encoding::Encoded, pass))
}

/// The pixels that a second image of this size is scaled to cover, in the image that `map` starts from.
pub fn frame(values: &Values, map: &Map, second: Size) -> Rect {
    let (size, corner) = match values.text("size") {
        "cover" => return map.size.rect(),
        "actual" => (second, ["left", "top"].map(|key| values.number(key))),
        _ => {
            let size = second.scaled(values.share("width") * map.pixels_per_unit([0.5; 2]) / f64::from(second.width));
            let centre = map.point(["x", "y"].map(|key| values.number(key)));
            (size, [0, 1].map(|axis| (centre[axis] - size.sides()[axis] / 2.0).round()))
        }
    };
    let [x, y] = corner.map(|at| at.clamp(-1e8, 1e8) as i32);
    Rect::new(x..x.saturating_add(size.width.min(1 << 30)), y..y.saturating_add(size.height.min(1 << 30)))
}
