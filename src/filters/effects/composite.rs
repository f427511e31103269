use super::second;
use crate::filters::blend::{MODES, blend_mode};
use crate::filters::geometry::pad::place;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Edge, Encoding, Graph, Image, Pass, Size, code};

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
            Kind::Choice(&["cover", "actual"]),
            "Scaled and centred to cover this image, or at its own size.",
        ),
        Param::number("left", "Left", OFFSET.side(0), "At its own size, where its left edge is."),
        Param::number("top", "Top", OFFSET.side(1), "At its own size, where its top edge is."),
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
    let corner = ["left", "top"].map(|key| values.number(key) as i32);
    let top = match values.text("size") {
        "cover" => second::covering(graph, top, full),
        _ if corner[0] >= full.width || corner[1] >= full.height => return Ok(image),
        _ => {
            let seen =
                Size::new(top.full.width.min(full.width - corner[0]), top.full.height.min(full.height - corner[1]));
            let top = place(graph, "crop second", top, seen, [0, 0], Edge::Replicate, None);
            place(graph, "place second", top, full, corner, Edge::Replicate, Some([0.0; 4]))
        }
    };
    let top = graph.convert(top, Encoding::Encoded);
    let blended = blend_mode(graph, image, top, values.text("mode"));
    let pass = Pass::point("composite", code!("effects/composite"), "composite").input(top).input(blended);
    Ok(graph.apply(Image { opaque: image.opaque || top.opaque, ..image }, Encoding::Encoded, pass))
}
