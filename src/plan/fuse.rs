//! From passes to stages: a run of point operations becomes one kernel, and each stage gets one buffer.

use super::codegen::{self, ProgramText};
use super::graph::Entry;
use super::pass::Op;
use super::{Arg, Format, Key, Node, PassId, Picture, Plan, Reach, Size};

/// OpenCL promises 1024 bytes of kernel arguments. The rest is for the output's and the alignment.
const MAX_ARGUMENT_BYTES: usize = 900;
const INPUT_BYTES: usize = 32;
/// Longer runs save no more memory traffic worth having, and compile slowly.
const MAX_RUN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    On,
    /// Only passes that belong to no step are fused.
    BetweenSteps,
}

pub enum Task {
    Upload(Picture),
    Run(ProgramText),
}

pub struct Stage {
    pub key: Key,
    pub name: String,
    /// The pass whose result it holds.
    pub pass: PassId,
    /// The steps whose work it does, in order.
    pub steps: Vec<usize>,
    pub task: Task,
    /// Indices of earlier stages.
    pub inputs: Vec<(usize, Reach)>,
    pub args: Vec<Arg>,
    pub size: Size,
    pub format: Format,
    pub cost: f32,
    pub scratch: bool,
    /// The step being edited cannot change it.
    pub settled: bool,
    /// The step being edited reads it: the margin to keep around it, so that a growing radius finds it ready.
    pub frontier: Option<i32>,
}

impl Stage {
    /// It can only be computed all at once.
    pub fn is_whole(&self) -> bool {
        self.inputs.iter().any(|(_, reach)| reach.is_whole())
    }
}

/// The stages that the plan's output needs, inputs first. No run crosses into the step being edited.
pub fn lower(plan: &Plan, fusion: Fusion, editing: Option<usize>) -> Vec<Stage> {
    let entries = &plan.graph.entries[..=plan.output.0];
    let settled = settled(entries, editing);
    let roots = roots(entries, &settled, fusion, editing);
    let halos = entries.iter().filter(|entry| Some(entry.step) == editing).flat_map(|entry| &entry.pass.inputs);
    let halo = halos.map(|(_, reach)| reach.widest_halo()).max().unwrap_or(0);
    let margin = if halo == 0 { 0 } else { (halo as u32).next_power_of_two().max(64) as i32 };

    let mut stages: Vec<Stage> = Vec::new();
    let mut stage_of = vec![0; entries.len()];
    for (root, entry) in entries.iter().enumerate().filter(|&(node, _)| roots[node] == Some(node)) {
        let run: Vec<Node> = (0..=root).filter(|&node| roots[node] == Some(root)).map(Node).collect();
        let members = || run.iter().map(|node| &entries[node.0]);
        let (task, inputs) = match &entry.pass.op {
            Op::Upload(picture) => (Task::Upload(picture.clone()), Vec::new()),
            _ => {
                let (text, inputs) = codegen::program(&plan.graph, &run);
                (Task::Run(text), inputs)
            }
        };
        for (node, _) in inputs.iter().filter(|(node, _)| editing.is_some() && settled[node.0] && !settled[root]) {
            stages[stage_of[node.0]].frontier = Some(margin);
        }
        let named = named(members().collect());
        let mut steps: Vec<usize> = named.iter().map(|member| member.step).filter(|&step| step > 0).collect();
        steps.sort_unstable();
        steps.dedup();
        let costs = members().map(|member| member.pass.cost * member.size.pixels() as f32);
        stage_of[root] = stages.len();
        stages.push(Stage {
            key: entry.key,
            name: named.iter().map(|member| member.pass.name).collect::<Vec<_>>().join(" + "),
            pass: plan.graph.id(Node(root)),
            steps,
            task,
            inputs: inputs.into_iter().map(|(node, reach)| (stage_of[node.0], reach)).collect(),
            args: members().flat_map(|member| member.pass.args.iter().cloned()).collect(),
            size: entry.size,
            format: entry.pass.format,
            cost: costs.sum::<f32>() / entry.size.pixels() as f32,
            scratch: entry.pass.scratch,
            settled: settled[root],
            frontier: None,
        });
    }
    stages
}

/// Which passes keep their keys while the step `editing` changes.
fn settled(entries: &[Entry], editing: Option<usize>) -> Vec<bool> {
    let mut settled: Vec<bool> = Vec::with_capacity(entries.len());
    for entry in entries {
        let inputs_settled = entry.pass.inputs.iter().all(|(node, _)| settled[node.0]);
        settled.push(inputs_settled && (Some(entry.step) != editing || entry.pass.conversion));
    }
    settled
}

/// For each pass, the last pass of the run that it is computed in. `None` for one that nothing reads.
fn roots(entries: &[Entry], settled: &[bool], fusion: Fusion, editing: Option<usize>) -> Vec<Option<usize>> {
    let output = entries.len() - 1;
    let mut roots = vec![None; entries.len()];
    let mut readers: Vec<Vec<usize>> = vec![Vec::new(); entries.len()];
    // By root: the passes so far, and their argument bytes.
    let mut loads = vec![(0, 0); entries.len()];
    // The edited step's input is kept as it comes, too, because a new setting may want it in the other encoding.
    let side = |node: usize| (settled[node], settled[node] && Some(entries[node].step) == editing);
    let crosses = |node: usize, root: usize| side(node) != side(root);
    for (node, entry) in entries.iter().enumerate().rev() {
        if node != output && readers[node].is_empty() {
            continue;
        }
        let bytes = entry.pass.args.iter().map(|arg| arg.bytes().len() * 2).sum::<usize>()
            + entry.pass.inputs.len().saturating_sub(1) * INPUT_BYTES;
        let joins = |root: usize| {
            let last = &entries[root];
            let takes_steps = fusion == Fusion::On && !last.pass.viewing && matches!(last.pass.op, Op::Point { .. });
            matches!(entry.pass.op, Op::Point { .. })
                && entry.pass.format == Format::RGBA && !entry.pass.kept
                && matches!(last.pass.op, Op::Point { .. } | Op::Gather(_))
                && readers[node].iter().all(|&reader| reader == root)
                && (takes_steps || (entry.step == 0 && last.step == 0))
                // Reading the source again, in its own depth, is as cheap as reading a float copy of it.
                && (entry.step == 0 || !crosses(node, root))
                && loads[root].0 < MAX_RUN
                && loads[root].1 + bytes <= MAX_ARGUMENT_BYTES
        };
        let root = readers[node].first().copied().filter(|&root| joins(root)).unwrap_or(node);
        roots[node] = Some(root);
        loads[root] = (loads[root].0 + 1, loads[root].1 + bytes);
        for (input, _) in &entry.pass.inputs {
            readers[input.0].push(root);
        }
    }
    roots
}

/// The filters' own passes name a run; the conversions around them do only when there is nothing else.
fn named(members: Vec<&Entry>) -> Vec<&Entry> {
    let own: Vec<&Entry> =
        members.iter().copied().filter(|member| member.step > 0 && !member.pass.conversion).collect();
    if own.is_empty() { members.last().copied().into_iter().collect() } else { own }
}
