//! Compiled programs: built when first needed, or ahead of need on a thread of their own.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::Error;
use crate::gpu::{self, Argument, DeviceKind, Gpu, Program};
use crate::plan::{Arg, Key, ProgramText, Stage};

/// A program, and enough about its arguments to launch it on nothing.
struct Order {
    text: ProgramText,
    inputs: usize,
    args: Vec<Arg>,
}

impl Order {
    fn new(stage: &Stage, text: &ProgramText) -> Self {
        Self { text: text.clone(), inputs: stage.inputs.len(), args: stage.args.clone() }
    }

    fn build(&self, gpu: &Gpu) -> Result<Program, gpu::Error> {
        let program = gpu.compiler().build(&self.text.source, &self.text.entries)?;
        let group = self.text.shape.group.map(|side| side as usize);
        // Once for each program, and never beside a real launch of it: PoCL 5 aborts when two queues run one kernel.
        static LAUNCHED: Mutex<Vec<Key>> = Mutex::new(Vec::new());
        let mut launched = LAUNCHED.lock().unwrap_or_else(PoisonError::into_inner);
        let runnable = group[0] * group[1] <= program.max_group;
        if gpu.device.kind == DeviceKind::Cpu && runnable && !launched.contains(&self.text.key) {
            launched.push(self.text.key);
            // CPU runtimes finish compiling at the first launch. An empty region keeps that out of a kernel's time.
            let (nothing, zeros, pixel) = (gpu.constant(&[0; 1024])?, [0u8; 16], [0i32, 0, 1, 1]);
            let image = || [Argument::Buffer(&nothing), Argument::Value(bytemuck::bytes_of(&pixel))];
            let mut arguments: Vec<Argument<'_>> = image().into_iter().chain([Argument::Value(&zeros)]).collect();
            arguments.extend((0..self.inputs).flat_map(|_| image()));
            arguments.extend(self.args.iter().map(|arg| match arg {
                Arg::Table(_) => Argument::Buffer(&nothing),
                arg => Argument::Value(&zeros[..arg.bytes().len()]),
            }));
            for entry in 0..self.text.entries.len() {
                gpu.times(&gpu.launch(&program, entry, &arguments, [1, 1], group)?)?;
            }
        }
        Ok(program)
    }
}

/// A user's kernel that does not compile is the edit's fault, and not the driver's.
pub fn blamed(text: &ProgramText, error: gpu::Error) -> Error {
    match (text.origin, error) {
        (Some(origin), gpu::Error::Build { log, .. }) => {
            Error::Recipe(crate::filters::user::explain(origin, &text.source, &log))
        }
        (_, error) => error.into(),
    }
}

struct Background {
    orders: Option<Sender<Order>>,
    built: Receiver<(Key, Option<Program>)>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Background {
    fn start(gpu: &Gpu) -> Self {
        let ((orders, inbox), (outbox, built)) = (channel::<Order>(), channel());
        let (compiler, stop) = (gpu.compiler(), Arc::new(AtomicBool::new(false)));
        let stopped = Arc::clone(&stop);
        let thread = std::thread::spawn(move || {
            let Ok(gpu) = Gpu::in_context(compiler) else { return };
            for order in inbox.iter().take_while(|_| !stopped.load(Ordering::Relaxed)) {
                // A failure is not reported: the passes that this program would have replaced go on serving.
                let _ = outbox.send((order.text.key, order.build(&gpu).ok()));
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
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

#[derive(Default)]
pub struct Programs {
    built: HashMap<Key, Program>,
    ordered: HashSet<Key>,
    outstanding: usize,
    background: Option<Background>,
}

impl Programs {
    pub fn get(&self, text: &ProgramText) -> Option<&Program> {
        self.built.get(&text.key)
    }

    /// Whether it can be had without compiling.
    pub fn is_ready(&self, gpu: &Gpu, text: &ProgramText) -> bool {
        self.built.contains_key(&text.key)
            || (!self.ordered.contains(&text.key) && gpu.compiler().has_binary(&text.source))
    }

    pub fn build(&mut self, gpu: &Gpu, stage: &Stage, text: &ProgramText) -> Result<(), Error> {
        self.built.insert(text.key, Order::new(stage, text).build(gpu).map_err(|error| blamed(text, error))?);
        Ok(())
    }

    pub fn build_later(&mut self, gpu: &Gpu, stage: &Stage, text: &ProgramText) {
        if text.origin.is_none() && !self.is_ready(gpu, text) && self.ordered.insert(text.key) {
            let orders = self.background.get_or_insert_with(|| Background::start(gpu)).orders.as_ref();
            self.outstanding += usize::from(orders.is_some_and(|orders| orders.send(Order::new(stage, text)).is_ok()));
        }
    }

    /// Takes in what has been built in the background, after waiting for all of it if `wait`.
    pub fn collect(&mut self, wait: bool) {
        while let Some(background) = self.background.as_ref().filter(|_| self.outstanding > 0) {
            let next = if wait { background.built.recv().ok() } else { background.built.try_recv().ok() };
            let Some((key, program)) = next else { return };
            self.outstanding -= 1;
            self.built.extend(program.map(|program| (key, program)));
        }
    }
}
