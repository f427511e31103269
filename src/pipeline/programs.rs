//! Compiled programs: built when first needed, or ahead of need on a thread of their own.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::Error;
use crate::gpu::{self, Argument, DeviceKind, Gpu, Program};
use crate::plan::{Arg, Key, ProgramText, Stage, StageWork};

/// Each new run of fused steps is a program, and a long session must not keep them all. The others load from disk.
const MAX_PROGRAMS: usize = 512;

/// A program, and enough about its arguments to launch it on nothing.
pub struct Order {
    text: ProgramText,
    inputs: usize,
    args: Vec<Arg>,
}

impl Order {
    pub fn new(stage: &Stage, text: &ProgramText) -> Self {
        Self { text: text.clone(), inputs: stage.inputs.len(), args: stage.args.clone() }
    }

    pub fn build(&self, gpu: &Gpu) -> Result<Program, gpu::Error> {
        let program = gpu.compiler().build(&self.text.source, &self.text.entries)?;
        if gpu.device.kind == DeviceKind::Cpu {
            self.warm_up(gpu, &program)?;
        }
        Ok(program)
    }

    /// CPU runtimes finish compiling at the first launch. Launching on an empty region keeps that out of a kernel's time.
    fn warm_up(&self, gpu: &Gpu, program: &Program) -> Result<(), gpu::Error> {
        // Once for each program, and never beside a real launch of it: PoCL 5 aborts when two queues run one kernel.
        static LAUNCHED: Mutex<Vec<Key>> = Mutex::new(Vec::new());
        let mut launched = LAUNCHED.lock().unwrap_or_else(PoisonError::into_inner);
        let group = self.text.shape.group.map(|side| side as usize);
        if group[0] * group[1] > program.max_group || launched.contains(&self.text.key) {
            return Ok(());
        }
        launched.push(self.text.key);

        let blank = gpu.constant(&[0; 1024])?;
        let zeros = [0u8; 16];
        let one_pixel = [0i32, 0, 1, 1];
        let image = || [Argument::Buffer(&blank), Argument::Value(bytemuck::bytes_of(&one_pixel))];
        let mut arguments = Vec::from(image());
        // The region to compute.
        arguments.push(Argument::Value(&zeros));
        arguments.extend((0..self.inputs).flat_map(|_| image()));
        arguments.extend(self.args.iter().map(|arg| match arg {
            Arg::Table(_) => Argument::Buffer(&blank),
            arg => Argument::Value(&zeros[..arg.bytes().len()]),
        }));
        for kernel in 0..self.text.entries.len() {
            gpu.times(&gpu.launch(program, kernel, &arguments, [1, 1], group)?)?;
        }
        Ok(())
    }
}

/// A user's kernel that does not compile is the edit's fault, and not the driver's.
pub fn blamed(text: &ProgramText, error: gpu::Error) -> Error {
    match (&text.user, error) {
        (Some(user), gpu::Error::Build { log, .. }) => {
            Error::Recipe(crate::filters::user::explain(&user.file, &text.source, &log))
        }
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
            for order in inbox.iter().take_while(|_| !stopped.load(Ordering::Relaxed)) {
                // The user is not told of a failure: the passes that this program would have replaced go on serving.
                let program =
                    order.build(&gpu).inspect_err(|error| log::warn!("a build ahead of need failed: {error}"));
                let _ = outbox.send((order.text.key, program.ok()));
            }
        });
        Self { orders: Some(orders), built, stop, thread: Some(thread) }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // A driver's compiler must not be running when the process ends.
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
    /// Sent to the background thread, and still there or failed.
    ordered: HashSet<Key>,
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
        self.built.insert(key, Built { program, last_use: Cell::new(self.tick()) });
    }

    fn tick(&self) -> u64 {
        self.clock.replace(self.clock.get() + 1)
    }

    /// How many of the stages would have to wait for the compiler.
    pub fn count_missing(&self, gpu: &Gpu, stages: &[Stage]) -> usize {
        let is_missing = |stage: &&Stage| matches!(&stage.task, StageWork::Run(text) if !self.is_ready(gpu, text));
        stages.iter().filter(is_missing).count()
    }

    /// Whether it can be had without compiling.
    fn is_ready(&self, gpu: &Gpu, text: &ProgramText) -> bool {
        self.built.contains_key(&text.key)
            || (!self.ordered.contains(&text.key) && gpu.compiler().has_binary(&text.source))
    }

    pub fn build_later(&mut self, gpu: &Gpu, stage: &Stage, text: &ProgramText) {
        if text.user.is_some() || self.ordered.contains(&text.key) || self.is_ready(gpu, text) {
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
