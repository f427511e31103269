//! Compiles a stage's program and launches it, in bands that are each short enough.

use std::sync::atomic::Ordering;

use super::bands::{Bands, LAUNCH_MS, cautious_ms, groups};
use super::buffers::Piece;
use super::pace::{KernelPace, KernelUse};
use super::programs::{Order, blamed};
use super::recorder::Command;
use super::run::Run;
use super::{Error, Launch, RowKind, guard};
use crate::gpu::{Argument, Event, Gpu};
use crate::plan::{Arg, Key, ProgramText, Rect};

/// A stage's kernels, with the pieces that they read and write.
pub struct Call<'a> {
    pub stage: usize,
    pub text: &'a ProgramText,
    pub inputs: Vec<&'a Piece>,
    pub out: &'a Piece,
}

impl Run<'_> {
    /// Makes sure that the stage's program is built, and that the device can run it.
    pub fn compile(&mut self, stage: usize, text: &ProgramText) -> Result<(), Error> {
        if self.engine.programs.get(text).is_none() {
            self.build(stage, text)?;
        }
        let items = (text.shape.group[0] * text.shape.group[1]) as usize;
        match self.engine.programs.get(text) {
            Some(program) if program.max_group < items => Err(Error::GroupLimit(program.max_group)),
            _ => Ok(()),
        }
    }

    fn build(&mut self, stage: usize, text: &ProgramText) -> Result<(), Error> {
        self.end_slice()?;
        let start_ms = self.recorder.now_ms();
        let order = Order::new(&self.stages[stage], text);
        if let Some(build) = self.engine.programs.start(&self.engine.gpu, &order) {
            let interrupted = self.watch.interrupted;
            let closing = self.engine.closing.clone();
            if !self.without_engine(|| build.wait(&|| interrupted() || closing.load(Ordering::Relaxed)))? {
                return Err(Error::Interrupted);
            }
        }
        let built = if text.user.is_some() || self.watch.turn.is_none() {
            // A user's kernel is loaded alone, so that a crash is blamed on the right one.
            let _running = text.user.as_ref().map(guard::enter);
            order.build(&self.engine.gpu)
        } else {
            let compiler = self.engine.gpu.compiler();
            self.without_engine(|| order.build(&Gpu::in_context(compiler)?))?
        };
        match built {
            Ok(program) => self.engine.programs.insert(text.key, program),
            Err(error) => {
                self.engine.programs.note_failure(text.key, &error);
                return Err(blamed(text, error));
            }
        }
        self.recorder.add_compile(stage, start_ms);
        Ok(())
    }

    /// Lets other jobs have the engine during `work`, if this render has a place in the queue.
    fn without_engine<T>(&mut self, work: impl FnOnce() -> T) -> Result<T, Error> {
        match self.watch.turn {
            Some(turn) => self.lend_engine(|engine| turn.step_aside(engine, work)),
            None => Ok(work()),
        }
    }

    /// Computes `rect` of the call's output. Each kernel covers all of it before the next one starts.
    pub fn compute(&mut self, call: &Call<'_>, rect: Rect) -> Result<(), Error> {
        for kernel in 0..call.text.entries.len() {
            self.compute_kernel(call, kernel, rect)?;
        }
        Ok(())
    }

    fn compute_kernel(&mut self, call: &Call<'_>, kernel: usize, rect: Rect) -> Result<(), Error> {
        let stage = &self.stages[call.stage];
        let used = KernelUse { kernel: Key::of((call.text.key, kernel)), values: Key::of(&stage.args) };
        // The work of the slowest pixel that there may be.
        let pixel_work = self.work(call, 1) * f64::from(stage.unevenness);
        let mut bands = Bands::new(rect, call.text.shape, self.engine.gpu.device.compute_units);
        loop {
            // Asked anew for each band, because each is measured, and slices get shorter when a drag begins.
            let pace = self.engine.pace.of_kernel(used);
            let pixels = match cautious_ms(pace, call.text.user.is_some()) {
                Some(ms) => self.slice_ms().min(LAUNCH_MS) / (ms * pixel_work),
                None => 0.0,
            };
            let Some(band) = bands.take(pixels) else { return Ok(()) };
            // A launch is sized for its worst case, but a slice holds many, so the usual case counts here.
            let work = self.work(call, band.pixels());
            self.spend(match pace {
                KernelPace::Measured(ms) | KernelPace::WithOtherValues(ms) => ms * work,
                KernelPace::Unknown => self.engine.pace.ms(work),
            })?;
            self.launch(call, kernel, used, band)?;
            if !matches!(pace, KernelPace::Measured(_)) && !bands.is_done() {
                self.wait_for_device()?;
            }
        }
    }

    /// Of one of the call's kernels on this many pixels, by the stage's stated cost.
    fn work(&self, call: &Call<'_>, pixels: usize) -> f64 {
        pixels as f64 * f64::from(self.stages[call.stage].cost) / call.text.entries.len() as f64
    }

    fn launch(&mut self, call: &Call<'_>, kernel: usize, used: KernelUse, rect: Rect) -> Result<(), Error> {
        // While this render was paused, others may have pushed its program out.
        self.compile(call.stage, call.text)?;
        let Some(user) = &call.text.user else { return self.enqueue_and_record(call, kernel, used, rect) };
        // A user's kernel runs alone, so that it is blamed for no other's crash.
        self.wait_for_device()?;
        let _running = guard::enter(user);
        self.enqueue_and_record(call, kernel, used, rect)?;
        self.wait_for_device()
    }

    fn enqueue_and_record(&mut self, call: &Call<'_>, kernel: usize, used: KernelUse, rect: Rect) -> Result<(), Error> {
        let stage = &self.stages[call.stage];
        let mut bytes = rect.pixels() * stage.format.bytes();
        for (input, reach) in &stage.inputs {
            let input = &self.stages[*input];
            bytes += reach.needs(rect, input.size).pixels() * input.format.bytes();
        }
        let enqueued_ms = self.recorder.now_ms();
        let command = Command {
            kind: RowKind::Kernel,
            stage: call.stage,
            event: self.enqueue(call, kernel, rect)?,
            enqueued_ms,
            pixels: rect.pixels(),
            bytes,
            work: self.work(call, rect.pixels()),
        };
        self.recorder.add_kernel(command, used);
        self.note_launch(call, rect);
        Ok(())
    }

    fn enqueue(&self, call: &Call<'_>, kernel: usize, rect: Rect) -> Result<Event, Error> {
        let store = &self.engine.store;
        let work_box = rect.corners();
        let out_box = call.out.rect.corners();
        let input_boxes: Vec<[i32; 4]> = call.inputs.iter().map(|piece| piece.rect.corners()).collect();
        let mut arguments = vec![Argument::Buffer(store.buffer(call.out))];
        arguments.extend([&out_box, &work_box].map(|corners| Argument::Value(bytemuck::bytes_of(corners))));
        for (piece, corners) in call.inputs.iter().zip(&input_boxes) {
            arguments.extend([Argument::Buffer(store.buffer(piece)), Argument::Value(bytemuck::bytes_of(corners))]);
        }
        arguments.extend(self.stages[call.stage].args.iter().map(|arg| match arg {
            Arg::Table(table) => Argument::Buffer(store.table(table)),
            arg => Argument::Value(arg.bytes()),
        }));
        let program = self.engine.programs.get(call.text).ok_or(Error::Stopped)?;
        let shape = call.text.shape;
        let group = shape.group.map(|side| side as usize);
        Ok(self.engine.gpu.launch(program, kernel, &arguments, groups(rect, shape), group)?)
    }

    /// The profiler shows each kernel's largest launch.
    fn note_launch(&mut self, call: &Call<'_>, rect: Rect) {
        let group = call.text.shape.group.map(|side| side as usize);
        let [across, down] = groups(rect, call.text.shape);
        let global = [across * group[0], down * group[1]];
        let local_bytes = self.engine.programs.get(call.text).map_or(0, |program| program.local_bytes);
        let row = self.recorder.row(RowKind::Kernel, call.stage);
        if row.launch.is_none_or(|largest| largest.global[0] * largest.global[1] <= global[0] * global[1]) {
            row.launch = Some(Launch { global, group, local_bytes });
        }
    }
}
