//! Seeded random kernels of `shuffle`, `shuffle2` and swizzle assignments, for one element type at a time.

use fastrand::Rng;

use super::{Check, Extent};
use crate::gpu::{self, Area, Argument, Gpu, ProgramSource};

pub struct Element {
    pub name: &'static str,
    /// The unsigned type of the same size, which masks are made of.
    mask: &'static str,
    bytes: usize,
}

const fn element(name: &'static str, mask: &'static str, bytes: usize) -> Element {
    Element { name, mask, bytes }
}

impl Element {
    /// Whether Darkslide's kernels move vectors of it about. Of the others they have at most a pair of sums.
    pub fn is_used(&self) -> bool {
        self.bytes < 8
    }
}

pub fn elements(extent: Extent, has_doubles: bool) -> impl Iterator<Item = &'static Element> {
    ELEMENTS.iter().filter(move |element| match extent {
        Extent::Quick => element.name == "float",
        Extent::Full => element.name != "double" || has_doubles,
    })
}

const ELEMENTS: [Element; 10] = [
    element("char", "uchar", 1),
    element("uchar", "uchar", 1),
    element("short", "ushort", 2),
    element("ushort", "ushort", 2),
    element("int", "uint", 4),
    element("uint", "uint", 4),
    element("long", "ulong", 8),
    element("ulong", "ulong", 8),
    element("float", "uint", 4),
    element("double", "ulong", 8),
];

const SHUFFLE_WIDTHS: [usize; 4] = [2, 4, 8, 16];
const SWIZZLE_WIDTHS: [usize; 5] = [2, 3, 4, 8, 16];
/// Each case has this many elements for each of `a`, `b`, its mask and its result.
const SLOT: usize = 16;

struct Case {
    /// Statements that leave the result in `r`.
    code: String,
    a_width: usize,
    b_width: usize,
    mask: Vec<u64>,
    /// For each element of the result, its index in `a`, or `SLOT` more than its index in `b`.
    sources: Vec<usize>,
}

fn shuffle(element: &Element, two: bool, from: usize, to: usize, random: &mut Rng) -> Case {
    // All bits are random: the driver must ignore those above the index.
    let mask: Vec<u64> = (0..to).map(|_| random.u64(..) >> (64 - 8 * element.bytes)).collect();
    let lanes = if two { 2 * from } else { from };
    let sources = mask.iter().map(|lane| (lane % lanes as u64) as usize).map(|lane| lane / from * SLOT + lane % from);
    // Compilers treat a constant mask quite differently from one in memory.
    let mask_code = if random.bool() {
        let lanes: Vec<String> = mask.iter().map(|lane| format!("({}){lane}UL", element.mask)).collect();
        format!("({}{to})({})", element.mask, lanes.join(", "))
    } else {
        format!("vload{to}(0, mask)")
    };
    let call = if two { "shuffle2(a, b" } else { "shuffle(a" };
    let code = format!("{}{to} r = {call}, {mask_code});", element.name);
    Case { code, a_width: from, b_width: from, sources: sources.collect(), mask }
}

fn swizzle(element: &Element, from: usize, to: usize, random: &mut Rng) -> Case {
    let counts: Vec<usize> = [1].into_iter().chain(SWIZZLE_WIDTHS).filter(|&count| count <= to).collect();
    let count = counts[random.usize(..counts.len())];
    // A target may not repeat a component. A source may.
    let mut targets: Vec<usize> = (0..to).collect();
    random.shuffle(&mut targets);
    targets.truncate(count);
    let picks: Vec<usize> = (0..count).map(|_| random.usize(..from)).collect();
    let mut sources: Vec<usize> = (SLOT..SLOT + to).collect();
    for (&target, &pick) in targets.iter().zip(&picks) {
        sources[target] = pick;
    }
    let mut selector = |lanes: &[usize], width: usize| -> String {
        let (prefix, names) = match random.u8(..3) {
            0 | 1 if width <= 4 && count <= 4 => ("", "xyzw"),
            0 => ("s", "0123456789abcdef"),
            _ => ("s", "0123456789ABCDEF"),
        };
        prefix.chars().chain(lanes.iter().map(|&lane| char::from(names.as_bytes()[lane]))).collect()
    };
    let code = format!("{}{to} r = b; r.{} = a.{};", element.name, selector(&targets, to), selector(&picks, from));
    Case { code, a_width: from, b_width: to, mask: Vec::new(), sources }
}

fn cases(element: &Element, random: &mut Rng) -> Vec<Case> {
    let pairs =
        |widths: &'static [usize]| widths.iter().flat_map(move |&from| widths.iter().map(move |&to| (from, to)));
    let mut cases = Vec::new();
    for (from, to) in pairs(&SHUFFLE_WIDTHS) {
        cases.extend([false, true].map(|two| shuffle(element, two, from, to, random)));
    }
    cases.extend(pairs(&SWIZZLE_WIDTHS).map(|(from, to)| swizzle(element, from, to, random)));
    cases
}

fn source(element: &Element, cases: &[Case]) -> String {
    let Element { name, mask, .. } = element;
    let mut text = String::from(if *name == "double" { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" });
    text += &format!("__kernel void cases(__global {name} *out, __global {name} *in, __global {mask} *masks) {{\n");
    for (index, Case { code, a_width, b_width, sources, .. }) in cases.iter().enumerate() {
        let at = index * SLOT;
        let [a, b] = [2 * at, 2 * at + SLOT];
        let width = sources.len();
        text += &format!(
            "{{ {name}{a_width} a = vload{a_width}(0, in + {a}); {name}{b_width} b = vload{b_width}(0, in + {b}); \
             __global {mask} *mask = masks + {at}; {code} vstore{width}(r, 0, out + {at}); }}\n"
        );
    }
    text + "}\n"
}

fn run(gpu: &Gpu, element: &Element, cases: &[Case], input: &[u8]) -> Result<Vec<u8>, gpu::Error> {
    let lanes = cases.iter().flat_map(|case| (0..SLOT).map(|lane| case.mask.get(lane).copied().unwrap_or(0)));
    let masks: Vec<u8> = lanes.flat_map(|lane| lane.to_le_bytes().into_iter().take(element.bytes)).collect();
    let source = ProgramSource::new(element.name, &source(element, cases), &["cases"]);
    let program = gpu.compiler().build(&ProgramSource { uses_stored_binary: false, ..source })?;
    let mut output = vec![0; masks.len()];
    let (all, out) = (Area::flat(output.len()), gpu.allocate(output.len())?);
    let buffers = [&out, &gpu.constant(input)?, &gpu.constant(&masks)?];
    gpu.times(&gpu.launch(&program, 0, &buffers.map(Argument::Buffer), [1, 1], [1, 1])?)?;
    gpu.read(&out, all, &mut output, all)?;
    Ok(output)
}

fn mistakes(element: &Element, cases: &[Case], input: &[u8], output: &[u8]) -> Vec<String> {
    let slots = input.chunks(2 * SLOT * element.bytes).zip(output.chunks(SLOT * element.bytes));
    let mistake = |(case, (input, output)): (&Case, (&[u8], &[u8]))| {
        let at = |bytes: &'_ [u8], index: usize| bytes[index * element.bytes..][..element.bytes].to_vec();
        let lane = (0..case.sources.len()).find(|&lane| at(output, lane) != at(input, case.sources[lane]))?;
        let (vector, index) = (["a", "b"][case.sources[lane] / SLOT], case.sources[lane] % SLOT);
        Some(format!(
            "with {}{} a, `{}` does not put {vector}.s{index:X} in r.s{lane:X}",
            element.name, case.a_width, case.code
        ))
    };
    cases.iter().zip(slots).filter_map(mistake).collect()
}

pub fn check(gpu: &Gpu, element: &Element, random: &mut Rng) -> Check {
    let cases = cases(element, random);
    // Every byte has bit 6 clear and bit 5 set, so no float is a NaN or a denormal, which a device may change.
    let input: Vec<u8> = (0..cases.len() * 2 * SLOT * element.bytes).map(|_| random.u8(..) & !0x40 | 0x20).collect();
    let mut found = match run(gpu, element, &cases, &input) {
        Ok(output) => mistakes(element, &cases, &input, &output),
        Err(error) => vec![error.to_string()],
    };
    let check =
        Check { name: format!("{} shuffles and swizzles", element.name), cases: cases.len(), ..Check::default() };
    if element.is_used() {
        return Check { failures: found, ..check };
    }
    if !found.is_empty() {
        found.push("No filter uses these, so photos are not affected.".to_owned());
    }
    Check { notes: found, ..check }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_lane_is_named_with_its_statement() {
        let (element, mut random) = (&ELEMENTS[4], Rng::with_seed(3));
        let gpu = Gpu::open(gpu::choose(crate::testing::device().as_deref()).unwrap(), gpu::Faults::default()).unwrap();
        let cases = cases(element, &mut random);
        let input: Vec<u8> = (0..cases.len() * 2 * SLOT * 4).map(|_| random.u8(..)).collect();
        let mut output = run(&gpu, element, &cases, &input).unwrap();
        assert_eq!(mistakes(element, &cases, &input, &output), [""; 0]);
        output[(5 * SLOT + 1) * 4] ^= 1;
        let found = mistakes(element, &cases, &input, &output);
        assert!(found.len() == 1 && found[0].contains(&cases[5].code) && found[0].ends_with("r.s1"), "{found:?}");
    }
}
