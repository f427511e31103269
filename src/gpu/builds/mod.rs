//! First builds, which run side by side in helper processes. Each helper has a thread here that feeds it.
//!
//! This file shares out the builds, `attempts` takes one through ever plainer styles, and `failures` keeps their record.

mod attempts;
mod failures;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

pub(super) use attempts::{Built, entry, stored};

use super::helper::idle;
use super::{Device, Error, ProgramSource};

/// Each holds a compiler, and on a GPU some hundreds of megabytes of its memory.
const MOST_HELPERS: usize = 4;
/// So that one which hangs does not hold up every build.
const FEWEST_HELPERS: usize = 2;
/// After this long with nothing to do, all helpers but one end. A compiler's first build is its slowest.
const IDLE_LIMIT: Duration = Duration::from_secs(10);
/// How often a wait asks whether it is still wanted.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// One program's build. While it is held, whoever asks for the same program shares its result.
pub struct Build {
    device: Device,
    source: ProgramSource,
    result: Mutex<Option<Result<Built, Error>>>,
    finished: Condvar,
}

impl Build {
    /// Returns true once it has ended, or false once `is_unwanted` does. The build goes on either way.
    pub fn wait(&self, is_unwanted: &dyn Fn() -> bool) -> bool {
        loop {
            let waited =
                self.finished.wait_timeout_while(lock(&self.result), CHECK_INTERVAL, |result| result.is_none());
            if waited.unwrap_or_else(PoisonError::into_inner).0.is_some() {
                return true;
            }
            if is_unwanted() {
                return false;
            }
        }
    }

    pub(super) fn result(&self) -> Result<Built, Error> {
        self.wait(&|| false);
        lock(&self.result).clone().expect("the build has ended")
    }

    fn is_of(&self, device: &Device, source: &ProgramSource) -> bool {
        self.device.index == device.index
            && self.device.optimizes == device.optimizes
            && self.source.kernels == source.kernels
            && self.source.is_fused == source.is_fused
            && self.source.text == source.text
    }
}

struct Pool {
    held: Vec<Weak<Build>>,
    /// The newest is last and goes first, because it is the one that the user is looking at.
    waiting: Vec<Weak<Build>>,
    threads: usize,
    idle_threads: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { held: Vec::new(), waiting: Vec::new(), threads: 0, idle_threads: 0 });
static HAS_WORK: Condvar = Condvar::new();

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns at once. A build that is dropped before its turn does not happen.
pub(super) fn start(device: &Device, source: &ProgramSource) -> Arc<Build> {
    start_in(&mut lock(&POOL), device, source)
}

/// The same for several, of which the last goes first.
pub(super) fn start_all(device: &Device, sources: &[&ProgramSource]) -> Vec<Arc<Build>> {
    let mut pool = lock(&POOL);
    sources.iter().map(|source| start_in(&mut pool, device, source)).collect()
}

fn start_in(pool: &mut Pool, device: &Device, source: &ProgramSource) -> Arc<Build> {
    pool.held.retain(|build| build.strong_count() > 0);
    if let Some(build) = pool.held.iter().filter_map(Weak::upgrade).find(|build| build.is_of(device, source)) {
        if let Some(place) = pool.waiting.iter().position(|waiting| waiting.as_ptr() == Arc::as_ptr(&build)) {
            pool.waiting[place..].rotate_left(1);
        }
        return build;
    }
    let build = Arc::new(Build {
        device: device.clone(),
        source: source.clone(),
        result: Mutex::new(None),
        finished: Condvar::new(),
    });
    pool.held.push(Arc::downgrade(&build));
    pool.waiting.push(Arc::downgrade(&build));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if pool.waiting.len() > pool.idle_threads && pool.threads < cores.clamp(FEWEST_HELPERS, MOST_HELPERS) {
        pool.threads += 1;
        std::thread::spawn(work);
    }
    HAS_WORK.notify_one();
    build
}

fn work() {
    while let Some(build) = next_build() {
        let mut helper = idle::take();
        let result = attempts::build(&mut helper, &build.device, &build.source);
        if let Some(helper) = helper {
            idle::keep(helper);
        }
        *lock(&build.result) = Some(result);
        build.finished.notify_all();
    }
}

/// `None` when this thread is no longer needed.
fn next_build() -> Option<Arc<Build>> {
    let mut pool = lock(&POOL);
    loop {
        pool.idle_threads += 1;
        let waited = HAS_WORK.wait_timeout_while(pool, IDLE_LIMIT, |pool| pool.waiting.is_empty());
        pool = waited.unwrap_or_else(PoisonError::into_inner).0;
        pool.idle_threads -= 1;
        let Some(wanted) = pool.waiting.pop() else { break };
        if let Some(build) = wanted.upgrade() {
            return Some(build);
        }
    }
    pool.threads -= 1;
    drop(pool);
    idle::end_a_spare();
    None
}
