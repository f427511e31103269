//! From passes to stages: a run of point operations becomes one kernel, and each stage gets one buffer.

use super::codegen::{self, ProgramText};
use super::graph::Entry;
use super::pass::{Label, Op};
use super::{Arg, Graph, Key, Node, Pass, PassId, Picture, PixelFormat, Plan, Reach, Size};

/// OpenCL promises 1024 bytes of kernel arguments. The rest is for the output's and the alignment.
const MAX_ARGUMENT_BYTES: usize = 900;
const INPUT_BYTES: usize = 32;
/// Longer runs save no more memory traffic worth having, and compile slowly.
const MAX_RUN: usize = 32;
/// The least margin that is kept around the input of an edited step with a halo.
const MIN_FRONTIER: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    On,
    /// Only passes that belong to no step are fused.
    BetweenSteps,
}

pub enum StageWork {
    Upload(Picture),
    Run(ProgramText),
}

/// One buffer, and the upload or the kernel that fills it.
pub struct Stage {
    pub key: Key,
    pub name: String,
    /// The pass whose result it holds.
    pub pass: PassId,
    /// The steps whose work it does, in order.
    pub steps: Vec<usize>,
    pub task: StageWork,
    /// Indices of earlier stages.
    pub inputs: Vec<(usize, Reach)>,
    pub args: Vec<Arg>,
    pub size: Size,
    pub format: PixelFormat,
    pub cost: f32,
    /// How many times as long some pixels may take as others.
    pub unevenness: f32,
    pub scratch: bool,
    /// The step being edited cannot change it.
    pub settled: bool,
    /// The step being edited reads it: the margin to keep around it, so that a growing radius finds it ready.
    pub frontier: Option<i32>,
}

impl Stage {
    /// It can only be computed for the whole image, and not for a tile.
    pub fn is_whole(&self) -> bool {
        self.inputs.iter().any(|(_, reach)| reach.is_whole())
    }
}

/// The stages that the plan's output needs, inputs first. No run crosses into the step being edited.
pub fn lower(plan: &Plan, fusion: Fusion, editing: Option<usize>) -> Vec<Stage> {
    let entries = &plan.graph.entries[..=plan.output.0];
    let lowering = Lowering::new(entries, fusion, editing);
    let margin = lowering.frontier_margin();

    let mut stages: Vec<Stage> = Vec::new();
    // By pass, for the last pass of each run: the index of its stage.
    let mut stage_of = vec![0; entries.len()];
    for run in lowering.runs() {
        let Some(&Node(last)) = run.last() else { continue };
        let stage = stage(&plan.graph, &run, &stage_of, lowering.settled[last]);
        if editing.is_some() && !stage.settled {
            for &(input, _) in &stage.inputs {
                if stages[input].settled {
                    stages[input].frontier = Some(margin);
                }
            }
        }
        stage_of[last] = stages.len();
        stages.push(stage);
    }
    stages
}

/// A kernel or a point operation. Two files may each have one of the same name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: &'static str,
    file: Key,
}

impl Plan {
    /// Those that its output needs.
    pub fn functions(&self) -> Vec<Function> {
        let entries = &self.graph.entries[..=self.output.0];
        let mut functions = Vec::new();
        for node in Lowering::new(entries, Fusion::BetweenSteps, None).runs().concat() {
            let (code, names) = match &entries[node.0].pass.op {
                Op::Upload(_) => continue,
                Op::Point { code, function, .. } => (code, std::slice::from_ref(function)),
                Op::Kernel(kernel) | Op::Gather(kernel) => (&kernel.code, &kernel.entries[..]),
            };
            functions.extend(names.iter().map(|&name| Function { name, file: Key::of(code.last()) }));
        }
        functions
    }
}

/// The stage that computes a run of passes.
fn stage(graph: &Graph, run: &[Node], stage_of: &[usize], settled: bool) -> Stage {
    let members: Vec<&Entry> = run.iter().map(|node| &graph.entries[node.0]).collect();
    let last_node = run[run.len() - 1];
    let last = &graph.entries[last_node.0];
    let (task, inputs) = match &last.pass.op {
        Op::Upload(picture) => (StageWork::Upload(picture.clone()), Vec::new()),
        _ => {
            let (text, inputs) = codegen::program(graph, run);
            (StageWork::Run(text), inputs)
        }
    };
    let labels = labels(&members);
    let mut steps: Vec<usize> = labels.iter().map(|label| label.step).filter(|&step| step > 0).collect();
    steps.sort_unstable();
    steps.dedup();
    let work: f32 = members.iter().map(|member| member.pass.cost * member.size.pixels() as f32).sum();
    Stage {
        key: last.key,
        name: labels.iter().map(|label| label.name).collect::<Vec<_>>().join(" + "),
        pass: graph.id(last_node),
        steps,
        task,
        inputs: inputs.into_iter().map(|(node, reach)| (stage_of[node.0], reach)).collect(),
        args: members.iter().flat_map(|member| member.pass.args.iter().cloned()).collect(),
        size: last.size,
        format: last.pass.format,
        cost: work / last.size.pixels() as f32,
        unevenness: last.pass.unevenness,
        scratch: last.pass.scratch,
        settled,
        frontier: None,
    }
}

/// What a run is called: after the filters' own passes in it, or after its last pass if it only converts.
fn labels(members: &[&Entry]) -> Vec<Label> {
    let own = members.iter().filter(|member| member.step > 0 && !member.pass.conversion);
    let labels: Vec<Label> = own.flat_map(|member| member.labels()).collect();
    if labels.is_empty() { members[members.len() - 1].labels().collect() } else { labels }
}

/// Decides which passes share a kernel. Passes are named by their index in `entries`, whose last is the output.
struct Lowering<'a> {
    entries: &'a [Entry],
    fusion: Fusion,
    editing: Option<usize>,
    /// By pass: it keeps its key while the edited step changes.
    settled: Vec<bool>,
}

/// Passes that are computed by one kernel.
#[derive(Clone, Default)]
struct Run {
    /// From the last to the first.
    passes: Vec<Node>,
    argument_bytes: usize,
}

/// Where a pass stands towards the step being edited. Runs are cut between these, so that a drag repeats only the last.
#[derive(PartialEq)]
enum Side {
    Before,
    /// It converts the edited step's input. The input is kept too, since a new setting may want the other encoding.
    Preparing,
    Changing,
}

impl<'a> Lowering<'a> {
    fn new(entries: &'a [Entry], fusion: Fusion, editing: Option<usize>) -> Self {
        let mut lowering = Self { entries, fusion, editing, settled: Vec::with_capacity(entries.len()) };
        for entry in entries {
            let inputs_settled = entry.pass.inputs.iter().all(|(node, _)| lowering.settled[node.0]);
            let changes = lowering.is_edited(entry) && !entry.pass.conversion;
            lowering.settled.push(inputs_settled && !changes);
        }
        lowering
    }

    fn is_edited(&self, entry: &Entry) -> bool {
        self.editing.is_some_and(|step| entry.works_for(step))
    }

    fn side(&self, index: usize) -> Side {
        if !self.settled[index] {
            Side::Changing
        } else if self.is_edited(&self.entries[index]) {
            Side::Preparing
        } else {
            Side::Before
        }
    }

    /// How far around the edited step's input to compute. It is rounded up, so that it seldom changes during a drag.
    fn frontier_margin(&self) -> i32 {
        let edited = self.entries.iter().filter(|entry| self.is_edited(entry));
        let halos = edited.flat_map(|entry| &entry.pass.inputs).map(|(_, reach)| reach.widest_halo());
        match halos.max() {
            None | Some(0) => 0,
            Some(halo) => (halo as u32).next_power_of_two().max(MIN_FRONTIER) as i32,
        }
    }

    /// By pass: the run that ends in it, in order. It is empty if the pass is inside a run, or if nothing reads it.
    fn runs(&self) -> Vec<Vec<Node>> {
        let output = self.entries.len() - 1;
        let mut runs = vec![Run::default(); self.entries.len()];
        // By pass: the runs that read it, each named by its last pass.
        let mut readers: Vec<Vec<usize>> = vec![Vec::new(); self.entries.len()];
        let mut is_looked_up = vec![false; self.entries.len()];
        for (index, entry) in self.entries.iter().enumerate().rev() {
            let last = match readers[index].first() {
                None if index == output => index,
                None => continue,
                Some(&reader) => {
                    let has_one_reader = readers[index].iter().all(|&other| other == reader);
                    let joins = has_one_reader
                        && !is_looked_up[index]
                        && self.may_fuse(index, reader)
                        && runs[reader].has_room(&entry.pass);
                    if joins { reader } else { index }
                }
            };
            runs[last].passes.push(Node(index));
            runs[last].argument_bytes += argument_bytes(&entry.pass);
            for (input, reach) in &entry.pass.inputs {
                readers[input.0].push(last);
                is_looked_up[input.0] |= matches!(entry.pass.op, Op::Point { .. }) && !reach.is_point();
            }
        }
        runs.into_iter().map(|run| run.passes.into_iter().rev().collect()).collect()
    }

    /// Whether the pass at `index` may be computed inside the run that ends in the pass at `last`.
    fn may_fuse(&self, index: usize, last: usize) -> bool {
        let entry = &self.entries[index];
        let reader = &self.entries[last];
        if !matches!(entry.pass.op, Op::Point { .. }) || entry.pass.format != PixelFormat::RGBA || entry.pass.kept {
            return false;
        }
        let fuses_steps = match reader.pass.op {
            Op::Point { .. } => self.fusion == Fusion::On && !reader.pass.viewing,
            Op::Gather(_) => self.fusion == Fusion::On && entry.step == 0,
            Op::Kernel(_) | Op::Upload(_) => return false,
        };
        if entry.step == 0 {
            // Even during a drag: reading the source again, in its own depth, is as cheap as reading a float copy.
            fuses_steps || reader.step == 0
        } else {
            fuses_steps && self.side(index) == self.side(last)
        }
    }
}

impl Run {
    fn has_room(&self, pass: &Pass) -> bool {
        self.passes.len() < MAX_RUN && self.argument_bytes + argument_bytes(pass) <= MAX_ARGUMENT_BYTES
    }
}

/// The most that a pass adds to its kernel's arguments. Values count double, for their alignment.
fn argument_bytes(pass: &Pass) -> usize {
    let values: usize = pass.args.iter().map(|arg| 2 * arg.bytes().len()).sum();
    let chained = usize::from(pass.inputs.first().is_some_and(|(_, reach)| reach.is_point()));
    values + (pass.inputs.len() - chained) * INPUT_BYTES
}
