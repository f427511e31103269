//! Compiled programs: built side by side when a render first needs them, or ahead of need on a thread of their own.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::Error;
use crate::gpu::{self, BlankArgument, Build, DeviceKind, EmptyLaunch, Gpu, Program, ProgramSource};
use crate::plan::{Arg, Key, ProgramText, Stage, StageWork};

/// Each new run of fused steps is a program, and a long session must not keep them all. The others load from disk.
const MAX_PROGRAMS: usize = 512;

/// A stage's program, as the compiler wants it.
pub struct Order {
    key: Key,
    pub source: ProgramSource,
}

impl Order {
    pub fn new(stage: &Stage, text: &ProgramText) -> Self {
        let name = text.user.as_ref().map_or(stage.name.clone(), |user| user.file.display().to_string());
        let source = ProgramSource {
            empty_launch: Some(empty_launch(stage, text)),
            is_fused: text.entries == ["point"] && stage.steps.len() > 1,
            ..ProgramSource::new(&name, &text.source, &text.entries)
        };
        Self { key: text.key, source }
    }

    pub fn build(&self, gpu: &Gpu) -> Result<Program, gpu::Error> {
        let program = gpu.compiler().build(&self.source)?;
        if gpu.device.kind == DeviceKind::Cpu {
            self.warm_up(gpu, &program)?;
        }
        Ok(program)
    }

    /// CPU runtimes link a kernel at its first launch. Launching on an empty region keeps that out of its time.
    fn warm_up(&self, gpu: &Gpu, program: &Program) -> Result<(), gpu::Error> {
        // Once for each program, and never beside a real launch of it: PoCL 5 aborts when two queues run one kernel.
        static LAUNCHED: Mutex<Vec<Key>> = Mutex::new(Vec::new());
        let mut launched = LAUNCHED.lock().unwrap_or_else(PoisonError::into_inner);
        match &self.source.empty_launch {
            Some(launch) if !launched.contains(&self.key) => {
                launched.push(self.key);
                gpu.launch_on_nothing(program, launch)
            }
            _ => Ok(()),
        }
    }
}

/// An empty region, with images of one pixel and zeros for the values.
fn empty_launch(stage: &Stage, text: &ProgramText) -> EmptyLaunch {
    let corners = |corners: [i32; 4]| BlankArgument::Value(bytemuck::bytes_of(&corners).to_vec());
    let image = || [BlankArgument::Buffer, corners([0, 0, 1, 1])];
    let mut arguments = Vec::from(image());
    arguments.push(corners([0; 4]));
    arguments.extend(stage.inputs.iter().flat_map(|_| image()));
    arguments.extend(stage.args.iter().map(|arg| match arg {
        Arg::Table(_) => BlankArgument::Buffer,
        arg => BlankArgument::Value(vec![0; arg.bytes().len()]),
    }));
    EmptyLaunch { group: text.shape.group.map(|side| side as usize), arguments }
}

/// A user's kernel that does not compile is the edit's fault, and no reason to leave the device.
pub fn blamed(text: &ProgramText, error: gpu::Error) -> Error {
    match (&text.user, error) {
        (Some(user), gpu::Error::Build { log, .. }) => {
            Error::Recipe(crate::filters::user::explain(&user.file, &text.source, &log))
        }
        (Some(_), error @ gpu::Error::CompilerCrashed { .. }) => Error::Recipe(error.to_string()),
        (_, error) => error.into(),
    }
}

/// A program's key, and the program unless its build failed.
type Answer = (Key, Option<Program>);

/// The thread that builds programs ahead of need.
struct Background {
    orders: Option<Sender<Order>>,
    built: Receiver<Answer>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Background {
    fn start(gpu: &Gpu) -> Self {
        let (orders, inbox) = channel::<Order>();
        let (outbox, built) = channel();
        let compiler = gpu.compiler();
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = Arc::clone(&stop);
        let thread = std::thread::spawn(move || {
            let Ok(gpu) = Gpu::in_context(compiler) else { return };
            let is_stopped = || stopped.load(Ordering::Relaxed);
            for order in inbox.iter().take_while(|_| !is_stopped()) {
                let build = gpu.compiler().start(&order.source);
                if build.as_ref().is_some_and(|build| !build.wait(&is_stopped)) {
                    return;
                }
                // The user is not told of a failure: the passes that this program would have replaced go on serving.
                let program =
                    order.build(&gpu).inspect_err(|error| log::warn!("a build ahead of need failed: {error}"));
                let _ = outbox.send((order.key, program.ok()));
            }
        });
        Self { orders: Some(orders), built, stop, thread: Some(thread) }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // The driver must not be loading a program when the process ends.
        self.stop.store(true, Ordering::Relaxed);
        self.orders = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

struct Built {
    program: Program,
    last_use: Cell<u64>,
}

#[derive(Default)]
pub struct Programs {
    built: HashMap<Key, Built>,
    /// Counts uses, to tell which program has gone unused the longest.
    clock: Cell<u64>,
    /// What helpers are compiling, or have compiled and nothing has asked for since.
    started: HashMap<Key, Arc<Build>>,
    /// The compiler crashes on these.
    crashed: HashSet<Key>,
    /// Sent to the background thread, and still there or failed.
    ordered: HashSet<Key>,
    /// Found on disk when they were about to be ordered.
    stored: HashSet<Key>,
    /// How many orders it has not answered yet.
    outstanding: usize,
    background: Option<Background>,
}

impl Programs {
    pub fn get(&self, text: &ProgramText) -> Option<&Program> {
        let built = self.built.get(&text.key)?;
        built.last_use.set(self.tick());
        Some(&built.program)
    }

    pub fn insert(&mut self, key: Key, program: Program) {
        if self.built.len() >= MAX_PROGRAMS
            && let Some((&stalest, _)) = self.built.iter().min_by_key(|(_, built)| built.last_use.get())
        {
            self.built.remove(&stalest);
        }
        self.ordered.remove(&key);
        self.started.remove(&key);
        self.built.insert(key, Built { program, last_use: Cell::new(self.tick()) });
    }

    /// Has a helper compile it, ahead of all that were started before. `None` if there is no need.
    pub fn start(&mut self, gpu: &Gpu, order: &Order) -> Option<Arc<Build>> {
        let build = gpu.compiler().start(&order.source)?;
        self.started.insert(order.key, Arc::clone(&build));
        Some(build)
    }

    /// Has helpers compile what the stages lack, side by side, and returns at once.
    pub fn start_all(&mut self, gpu: &Gpu, stages: &[Stage]) {
        let mut missing = Vec::new();
        for stage in stages {
            if let StageWork::Run(text) = &stage.task
                && !self.built.contains_key(&text.key)
            {
                missing.push(Order::new(stage, text));
            }
        }
        let compiler = gpu.compiler();
        missing.retain(|order| !compiler.has_binary(&order.source));
        // Unrolled loops take the longest, and must not be left until last.
        missing.sort_by_cached_key(|order| order.source.text.matches("UNROLL").count());
        let builds = compiler.start_all(&missing.iter().map(|order| &order.source).collect::<Vec<_>>());
        self.started.extend(missing.iter().map(|order| order.key).zip(builds));
    }

    pub fn note_failure(&mut self, key: Key, error: &gpu::Error) {
        self.started.remove(&key);
        if matches!(error, gpu::Error::CompilerCrashed { .. }) {
            self.crashed.insert(key);
        }
    }

    /// Whether the compiler has been seen to crash on one of the stages.
    pub fn has_crashed_on(&self, stages: &[Stage]) -> bool {
        stages.iter().any(|stage| matches!(&stage.task, StageWork::Run(text) if self.crashed.contains(&text.key)))
    }

    fn tick(&self) -> u64 {
        self.clock.replace(self.clock.get() + 1)
    }

    /// How many of the stages would have to wait for the compiler.
    pub fn count_missing(&self, gpu: &Gpu, stages: &[Stage]) -> usize {
        let is_missing =
            |stage: &&Stage| matches!(&stage.task, StageWork::Run(text) if !self.is_ready(gpu, stage, text));
        stages.iter().filter(is_missing).count()
    }

    /// Whether it can be had without compiling.
    fn is_ready(&self, gpu: &Gpu, stage: &Stage, text: &ProgramText) -> bool {
        self.built.contains_key(&text.key)
            || (!self.ordered.contains(&text.key) && gpu.compiler().has_binary(&Order::new(stage, text).source))
    }

    pub fn build_later(&mut self, gpu: &Gpu, stage: &Stage, text: &ProgramText) {
        if text.user.is_some() || self.ordered.contains(&text.key) || self.stored.contains(&text.key) {
            return;
        }
        if self.is_ready(gpu, stage, text) {
            self.stored.insert(text.key);
            return;
        }
        self.ordered.insert(text.key);
        let background = self.background.get_or_insert_with(|| Background::start(gpu));
        if let Some(orders) = &background.orders
            && orders.send(Order::new(stage, text)).is_ok()
        {
            self.outstanding += 1;
        }
    }

    /// Takes in what has been built in the background so far.
    pub fn collect_background(&mut self) {
        self.collect(|built| built.try_recv().ok());
    }

    pub fn wait_for_background(&mut self) {
        self.collect(|built| built.recv().ok());
    }

    fn collect(&mut self, next: impl Fn(&Receiver<Answer>) -> Option<Answer>) {
        while self.outstanding > 0
            && let Some((key, program)) = self.background.as_ref().and_then(|background| next(&background.built))
        {
            self.outstanding -= 1;
            if let Some(program) = program {
                self.insert(key, program);
            }
        }
    }
}
