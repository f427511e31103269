//! Passes the one engine from thread to thread, in the order that the policy chooses.
//!
//! A job runs on the thread that asked for it. To pause, it hands the engine over and sleeps where it stands, in the
//! middle of a tile if need be, so it has nothing to save and nothing to compute again.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::policy::{Policy, Priority};
use crate::pipeline::client::{Client, JobId, ViewId};
use crate::pipeline::{Engine, Error, Watch};

#[derive(Default)]
struct State {
    /// The engine, while no job has it.
    engine: Option<Engine>,
    /// Why there is no engine at all.
    failure: Option<Error>,
    policy: Policy,
    unfused: bool,
    /// The next job empties the cache first.
    forget_results: bool,
}

#[derive(Default)]
pub struct Turns {
    state: Mutex<State>,
    changed: Condvar,
    closed: Arc<AtomicBool>,
}

impl Turns {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the wait for the first engine.
    pub fn open(&self, engine: Result<Engine, Error>) {
        let mut state = self.state();
        state.failure = engine.as_ref().err().cloned();
        state.engine = engine.ok();
        self.changed.notify_all();
    }

    pub fn set_fusion(&self, on: bool) {
        let mut state = self.state();
        state.unfused = !on;
        // Or the next frame would be all cache hits, and show no difference.
        state.forget_results = true;
    }

    /// Refuses new jobs, and tells the running ones to stop.
    pub fn close(&self) {
        let _state = self.state();
        self.closed.store(true, Ordering::Relaxed);
    }

    /// Makes the jobs that are waiting look again at whether they are still wanted.
    pub fn wake(&self) {
        let _state = self.state();
        self.changed.notify_all();
    }

    /// How many jobs are running, paused or waiting.
    pub fn job_count(&self) -> usize {
        self.state().policy.job_count()
    }

    /// Frees the device. Call it once the queue is closed and has no jobs.
    pub fn drop_engine(&self) {
        let engine = self.state().engine.take();
        drop(engine);
    }

    /// Waits for the engine, and runs `work` on this thread. What a `view` computes is protected in the cache.
    pub fn run<T>(
        &self,
        priority: Priority,
        view: Option<ViewId>,
        is_unwanted: &dyn Fn() -> bool,
        work: impl FnOnce(&mut Engine, &Watch<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let turn = self.enter(priority, view, is_unwanted)?;
        let mut engine = turn.take_first()?;
        let interrupted = || is_unwanted() || self.closed.load(Ordering::Relaxed);
        let watch = Watch { interrupted: &interrupted, turn: Some(&turn), ..Watch::NONE };
        let attempt = || if interrupted() { Err(Error::Interrupted) } else { work(&mut engine, &watch) };
        let result = catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| {
            log::error!("a job of priority {priority:?} panicked, so the cache is emptied");
            engine.clear();
            Err(Error::Stopped)
        });
        if view.is_none() {
            engine.store.release(turn.client);
        }
        turn.give(engine);
        result
    }

    fn enter<'a>(
        &'a self,
        priority: Priority,
        view: Option<ViewId>,
        is_unwanted: &'a dyn Fn() -> bool,
    ) -> Result<Turn<'a>, Error> {
        let mut state = self.state();
        if self.closed.load(Ordering::Relaxed) {
            return Err(Error::Stopped);
        }
        let id = state.policy.add(priority);
        let client = view.map_or(Client::Job(id), Client::View);
        Ok(Turn { turns: self, id, priority, client, is_unwanted, since: Cell::new(Instant::now()) })
    }
}

/// One job's place in the queue.
pub struct Turn<'a> {
    turns: &'a Turns,
    id: JobId,
    priority: Priority,
    client: Client,
    is_unwanted: &'a dyn Fn() -> bool,
    /// The start of the time that the policy has not yet been told of.
    since: Cell<Instant>,
}

impl Turn<'_> {
    /// How long the job may keep the device before it calls [`Self::pause`].
    pub(in crate::pipeline) fn slice_ms(&self) -> f64 {
        self.turns.state().policy.slice_ms()
    }

    /// Lets the jobs that are due run, if there are any. The device must have finished this job's commands.
    pub(in crate::pipeline) fn pause(&self, engine: &mut Engine) {
        let mut state = self.turns.state();
        self.charge(&mut state);
        if state.policy.next() == Some(self.id) {
            return;
        }
        state.engine = Some(engine.take());
        drop(state);
        self.turns.changed.notify_all();
        self.take_back(engine);
    }

    /// Lets any other job have the engine while this one does `work`, which does not need it.
    pub(in crate::pipeline) fn step_aside<T>(&self, engine: &mut Engine, work: impl FnOnce() -> T) -> T {
        self.turns.state().policy.set_wants_device(self.id, false);
        self.give(engine.take());
        // Even a panic must leave this job with the real engine, because it will hand on whichever it has.
        let result = catch_unwind(AssertUnwindSafe(work));
        self.turns.state().policy.set_wants_device(self.id, true);
        self.take_back(engine);
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// From now on only frames run beside this job.
    pub(in crate::pipeline) fn make_exclusive(&self) {
        self.turns.state().policy.make_exclusive(self.id);
    }

    fn take_first(&self) -> Result<Engine, Error> {
        let mut state = self.wait();
        let Some(mut engine) = state.engine.take() else {
            return Err(state.failure.clone().unwrap_or(Error::Stopped));
        };
        engine.store.client = self.client;
        engine.fusion = !state.unfused;
        engine.closing = Arc::clone(&self.turns.closed);
        if std::mem::take(&mut state.forget_results) {
            engine.forget_results();
        }
        Ok(engine)
    }

    fn take_back(&self, engine: &mut Engine) {
        let fusion = engine.fusion;
        let returned = self.wait().engine.take();
        *engine = returned.expect("a queue that has had an engine keeps one");
        engine.store.client = self.client;
        engine.fusion = fusion;
    }

    /// Returns when the engine is this job's to take, or when there is none to wait for.
    fn wait(&self) -> MutexGuard<'_, State> {
        let mut is_hurried = false;
        let must_wait = |state: &mut State| {
            // A view's next frame waits for its outdated refinement to end, which must not wait behind other jobs.
            if !is_hurried && (self.is_unwanted)() {
                is_hurried = true;
                state.policy.hurry(self.id);
                self.turns.changed.notify_all();
            }
            state.failure.is_none() && (state.engine.is_none() || state.policy.next() != Some(self.id))
        };
        let state = self.turns.changed.wait_while(self.turns.state(), must_wait);
        self.since.set(Instant::now());
        state.unwrap_or_else(PoisonError::into_inner)
    }

    fn give(&self, engine: Engine) {
        let mut state = self.turns.state();
        self.charge(&mut state);
        state.engine = Some(engine);
        self.turns.changed.notify_all();
    }

    fn charge(&self, state: &mut State) {
        let since = self.since.replace(Instant::now());
        state.policy.charge(self.priority, since.elapsed().as_secs_f64() * 1e3);
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.state().policy.remove(self.id);
        self.turns.changed.notify_all();
    }
}
