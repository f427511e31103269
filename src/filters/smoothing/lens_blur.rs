use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey, resample};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Table, code};

/// A wider disc is drawn on a reduced grid, where it has this radius. Its rim is one cell soft.
const WIDEST_DISC: f64 = 8.0;
/// How many times as bright white counts, with highlights at 100.
const BRIGHTEST: f64 = 16.0;

pub static FILTER: Filter = Filter {
    name: "lens-blur",
    title: "Lens blur",
    help: "Throws its mask out of focus, with a round bokeh. What the mask leaves out does not glow into it.",
    params: &[
        Param::number(
            "radius",
            "Lens blur",
            Number::new(12.0, 0.0, 1000.0).slider(0.0, 200.0).logarithmic().unit("px"),
            "The radius of the disc that each point of light becomes.",
        ),
        Param::number(
            "highlights",
            "Bokeh",
            Number::new(25.0, 0.0, 100.0),
            "Gives clipped lights back some of their strength, so that their discs stand out.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// In a single row, a disc of radius 1 has weights of 0.5 + 2 × 0.0858 beside and 2 in the middle.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "radius=1,highlights=0",
    input: &[grey(0.0), grey(1.0), grey(0.0)],
    expected: &[grey(0.485518), grey(0.796694), grey(0.485518)],
};

fn pass(name: &'static str, function: &'static str) -> Pass {
    Pass::point(name, code!("smoothing/lens_blur"), function).including(code!("shared/light")).cost(0.3)
}

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let radius = graph.scaled(values.number("radius"));
    if radius <= 0.5 {
        return Ok(image);
    }
    let image = graph.convert(image, Encoding::Linear);
    let size = graph.size(image);
    let mask = context.mask_weights(graph)?;
    let boost = pass("weigh lights", "bokeh_lights").input(mask.unwrap_or(image.node)).arg(mask.is_some());
    let boost = boost.arg((BRIGHTEST - 1.0) * values.share("highlights").powi(2));
    let mut lights = graph.apply(Image { opaque: image.opaque && mask.is_none(), ..image }, Encoding::Linear, boost);

    let cell = (radius / WIDEST_DISC).max(1.0);
    let grid = size.scaled(cell.recip());
    if grid != size {
        lights = graph.average("reduce", lights, grid);
    }
    let weighted = graph.add(pass("weigh by alpha", "premultiplied").input(lights).scratch());
    let radius = radius / cell;
    let reach = (radius + 0.5).ceil() as i32 - 1;
    let kernel = Kernel::new(code!("smoothing/disc"), "disc", graph.shapes.square());
    let disc = Pass::kernel("lens blur", kernel)
        .reading(weighted, Reach::halo(reach, reach))
        .arg(quarter_disc(radius, reach))
        .arg(reach);
    let mut blurred = graph.derive(lights, disc.cost(1.0 + 0.5 * (radius * radius) as f32));
    if grid != size {
        blurred = resample::enlarged(graph, "enlarge", blurred, size);
    }
    Ok(graph.derive(image, pass("restore alpha", "bokeh_shown").input(image).input(blurred)))
}

/// The disc's weights, as the kernel reads them.
fn quarter_disc(radius: f64, reach: i32) -> Table {
    let weight = |i: i32, j: i32| {
        let on_axes = i32::from(i == 0) + i32::from(j == 0);
        (radius + 0.5 - f64::from(i).hypot(j.into())).clamp(0.0, 1.0) * 0.5f64.powi(on_axes)
    };
    let total: f64 = (0..=reach).flat_map(|j| (0..=reach).map(move |i| 4.0 * weight(i, j))).sum();
    let mut table = Vec::new();
    for j in 0..=reach {
        table.extend((0..=reach).map(|i| (weight(i, j) / total) as f32));
        table.push((0..=reach).filter(|&i| weight(i, j) > 0.0).count() as f32);
    }
    Table::new(table)
}
