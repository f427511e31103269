use crate::filters::smoothing::masked::within_mask;
use crate::filters::smoothing::taps::Taps;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Rows, RowsKind, Values, grey};
use crate::plan::{Encoding, Graph, Image};

pub static FILTER: Filter = Filter {
    name: "convolve",
    title: "Convolve",
    help: "Sums each pixel's neighbours with weights of your own.",
    params: &[
        Param::new(
            "matrix",
            "Matrix",
            Kind::Rows { kind: RowsKind::Matrix, default: "0 -1 0;-1 5 -1;0 -1 0" },
            "What one white pixel on black turns into.",
        ),
        Param::new(
            "scale",
            "Scale",
            Kind::Choice(&["none", "normalize"]),
            "Normalize divides the weights by their sum or, if that is 0, by the sum of the positive ones.",
        ),
        Param::number(
            "bias",
            "Bias",
            Number::new(0.0, -1.0, 1.0),
            "Added to the result. 0.5 shows both signs of a matrix that sums to 0.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "matrix=1 2 5,scale=normalize,bias=0.25",
    input: &[grey(0.0), grey(1.0), grey(0.0)],
    expected: &[grey(0.375), grey(0.5), grey(0.875)],
};

/// A sum this small beside its terms is only the rounding of decimal fractions.
const ZERO_SUM: f64 = 1e-9;

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let matrix = values.rows("matrix");
    let divisor = if values.text("scale") == "normalize" { normalizing_divisor(matrix) } else { 1.0 };

    // A convolution turns its matrix half round: the first weight reads the neighbour below and to the right.
    let middle_x = matrix[0].len() as i32 / 2;
    let middle_y = matrix.len() as i32 / 2;
    let taps = (0..).zip(matrix.iter()).flat_map(|(y, row)| {
        (0..).zip(row.iter()).map(move |(x, weight)| ([middle_x - x, middle_y - y], weight / divisor))
    });
    let image = graph.convert(image, Encoding::Encoded);
    let taps = Taps::new(graph, taps);
    let convolve = |graph: &mut Graph, image| taps.apply(graph, "convolve", image, values.number("bias"));
    if taps.only_blurs() { within_mask(graph, image, context, convolve) } else { Ok(convolve(graph, image)) }
}

fn normalizing_divisor(matrix: &Rows) -> f64 {
    let weights = || matrix.iter().flat_map(|row| row.iter());
    let sum: f64 = weights().sum();
    let positive: f64 = weights().map(|weight| weight.max(0.0)).sum();
    if sum.abs() > ZERO_SUM * positive {
        sum.abs()
    } else if positive > 0.0 {
        positive
    } else {
        1.0
    }
}
