//! The threads that notice when a kernel's file is saved, and compile it, and when a kernel hangs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::document::{Resources, kernel_files_in, read_kernel_source};
use crate::filters::user::UserKernel;
use crate::pipeline::{Jobs, guard};

/// Looking is cheap, and unlike a system's notifications it works with every editor's way of saving.
const INTERVAL: Duration = Duration::from_millis(250);
/// A kernel that runs this long has hung: one launch is planned to take milliseconds.
const HUNG: Duration = Duration::from_secs(15);

pub enum News {
    /// This comes before the file is compiled, which waits for the device.
    Read {
        file: PathBuf,
        source: String,
    },
    /// The file now stands for this kernel. It `is_edited` if it has changed while the window was open.
    Loaded {
        file: PathBuf,
        kernel: Arc<UserKernel>,
        is_edited: bool,
    },
    Refused {
        file: PathBuf,
        problem: String,
    },
    Hung {
        file: String,
    },
}

/// The threads end when this is dropped.
pub struct Watcher {
    nudge: Sender<()>,
    _alive: Sender<()>,
    pub news: Receiver<News>,
}

impl Watcher {
    pub fn start(ctx: egui::Context, folder: Option<PathBuf>, resources: Resources, jobs: Jobs) -> Self {
        let (nudge, nudges) = channel();
        let (_alive, ending) = channel();
        let (outbox, news) = channel();
        let send = move |news| {
            if outbox.send(news).is_ok() {
                ctx.request_repaint();
            }
        };
        let send_too = send.clone();
        std::thread::spawn(move || watch_files(folder.as_deref(), &resources, &jobs, &nudges, send));
        // On its own thread, because the other waits for the very device that hangs.
        std::thread::spawn(move || watch_for_hangs(&ending, send_too));
        Self { nudge, _alive, news }
    }

    /// For the thread that saves a file, so that it is seen at once.
    pub fn nudger(&self) -> impl FnOnce() + Send + use<> {
        let nudge = self.nudge.clone();
        move || nudge.send(()).unwrap_or_default()
    }
}

fn watch_files(folder: Option<&Path>, resources: &Resources, jobs: &Jobs, nudges: &Receiver<()>, send: impl Fn(News)) {
    let mut stamps = HashMap::new();
    let mut sources = HashMap::new();
    for look in 0u64.. {
        let registry = resources.registry();
        let named = registry.user_kernels().iter().map(|kernel| kernel.file().to_owned());
        for file in named.chain(folder.into_iter().flat_map(kernel_files_in)) {
            // A file that is gone may be in the middle of being saved.
            let Some(stamp) = crate::io::stamp(&file) else { continue };
            if stamps.insert(file.clone(), stamp) == Some(stamp) {
                continue;
            }
            let source = read_kernel_source(&file);
            let is_edited = match sources.insert(file.clone(), source.clone()) {
                Some(old) => old != source,
                // A file that was not there at the first look has just been saved.
                None => look > 0,
            };
            let kernel = source.and_then(|source| {
                send(News::Read { file: file.clone(), source: source.clone() });
                reload(&file, &source, resources, jobs)
            });
            send(match kernel {
                Ok(kernel) => News::Loaded { file, kernel, is_edited },
                Err(problem) => News::Refused { file, problem },
            });
        }
        if nudges.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}

fn watch_for_hangs(ending: &Receiver<()>, send: impl Fn(News)) {
    let mut was_hung = false;
    while ending.recv_timeout(HUNG / 10) != Err(RecvTimeoutError::Disconnected) {
        let hung = guard::running().filter(|(_, time)| *time > HUNG);
        if !was_hung && let Some((source, _)) = &hung {
            send(News::Hung { file: source.file.display().to_string() });
        }
        was_hung = hung.is_some();
    }
}

/// The installed kernel is replaced only by one that compiles.
fn reload(file: &Path, source: &str, resources: &Resources, jobs: &Jobs) -> Result<Arc<UserKernel>, String> {
    let kernel = UserKernel::parse(file, source)?;
    let registry = resources.registry();
    let is_same = |known: &&Arc<UserKernel>| **known == kernel && crate::io::same_file(known.file(), file);
    if let Some(installed) = registry.user_kernels().iter().find(is_same) {
        return Ok(installed.clone());
    }
    if !registry.is_stopped(&kernel.source.hash) {
        let compile = jobs.run(Default::default(), |engine, _| Ok(engine.compiler()));
        compile.and_then(|compile| compile(kernel.clone())).map_err(|error| error.to_string())?;
    }
    resources.install_kernel(kernel.clone())?;
    Ok(kernel)
}
