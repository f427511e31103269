//! Compiles a stage's program and launches it, in bands that each take one slice of time.

use super::buffers::Piece;
use super::programs::{Order, blamed};
use super::recorder::Command;
use super::run::Run;
use super::{Error, Launch, RowKind, guard};
use crate::gpu::{Argument, Event, Gpu};
use crate::plan::{Arg, ProgramText, Rect, Shape, Stage};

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
            self.end_slice()?;
            let start_ms = self.recorder.now_ms();
            let order = Order::new(&self.stages[stage], text);
            let built = match self.watch.turn {
                // A user's kernel is compiled alone, so that a crash is blamed on the right one.
                Some(turn) if text.user.is_none() => {
                    let compiler = self.engine.gpu.compiler();
                    self.lend_engine(|engine| turn.step_aside(engine, || order.build(&Gpu::in_context(compiler)?)))?
                }
                _ => {
                    let _running = text.user.as_ref().map(guard::enter);
                    order.build(&self.engine.gpu)
                }
            };
            self.engine.programs.insert(text.key, built.map_err(|error| blamed(text, error))?);
            self.recorder.add_compile(stage, start_ms);
        }
        let items = (text.shape.group[0] * text.shape.group[1]) as usize;
        match self.engine.programs.get(text) {
            Some(program) if program.max_group < items => Err(Error::GroupLimit(program.max_group)),
            _ => Ok(()),
        }
    }

    /// Computes `rect` of the call's output.
    pub fn compute(&mut self, call: &Call<'_>, rect: Rect) -> Result<(), Error> {
        let stage = &self.stages[call.stage];
        let mut left = rect;
        while !left.is_empty() {
            // Asked anew for each band, because slices get shorter when a drag begins.
            let slices = self.engine.pace.ms(work(stage, left)) / self.slice_ms();
            let count = if stage.is_whole() { 1 } else { slices.ceil() as usize };
            let [band, rest] = first_band(left, call.text.shape, count);
            self.spend(self.engine.pace.ms(work(stage, band)))?;
            self.launch(call, band)?;
            left = rest;
        }
        Ok(())
    }

    fn launch(&mut self, call: &Call<'_>, rect: Rect) -> Result<(), Error> {
        // While this render was paused, others may have pushed its program out.
        self.compile(call.stage, call.text)?;
        let Some(user) = &call.text.user else { return self.enqueue_kernels(call, rect) };
        // A user's kernel runs alone, so that it is blamed for no other's crash.
        self.wait_for_device()?;
        let _running = guard::enter(user);
        self.enqueue_kernels(call, rect)?;
        self.wait_for_device()
    }

    fn enqueue_kernels(&mut self, call: &Call<'_>, rect: Rect) -> Result<(), Error> {
        let stage = &self.stages[call.stage];
        let mut bytes = rect.pixels() * stage.format.bytes();
        for (input, reach) in &stage.inputs {
            let input = &self.stages[*input];
            bytes += reach.needs(rect, input.size).pixels() * input.format.bytes();
        }
        let kernels = call.text.entries.len();
        for kernel in 0..kernels {
            let enqueued_ms = self.recorder.now_ms();
            self.recorder.add(Command {
                kind: RowKind::Kernel,
                stage: call.stage,
                event: self.enqueue(call, kernel, rect)?,
                enqueued_ms,
                pixels: rect.pixels(),
                bytes,
                work: work(stage, rect) / kernels as f64,
            });
        }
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

fn work(stage: &Stage, rect: Rect) -> f64 {
    rect.pixels() as f64 * f64::from(stage.cost)
}

/// How many work-groups cover `rect`, across and down.
fn groups(rect: Rect, shape: Shape) -> [usize; 2] {
    let count = |start: i32, end: i32, tile: i32| {
        let start = if shape.aligned { start / tile * tile } else { start };
        ((end - start) as usize).div_ceil(tile as usize)
    };
    [count(rect.x0, rect.x1, shape.tile[0]), count(rect.y0, rect.y1, shape.tile[1])]
}

/// The first of about `count` bands of whole work-groups, and the rest. They are rows, unless there is only one row.
fn first_band(rect: Rect, shape: Shape, count: usize) -> [Rect; 2] {
    let [across, down] = groups(rect, shape);
    let length = |groups: usize, tile: i32| groups.div_ceil(count.max(1)) as i32 * tile;
    if down > 1 {
        rect.cut_at_y(rect.y1.min(rect.y0 + length(down, shape.tile[1])))
    } else {
        rect.cut_at_x(rect.x1.min(rect.x0 + length(across, shape.tile[0])))
    }
}
