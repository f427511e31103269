//! The threads that notice when a kernel's file is saved, and compile it, and when a kernel hangs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::filters::{Filter, user};
use crate::pipeline::{Errands, guard};

/// Looking is cheap, and unlike a system's notifications it works with every editor's way of saving.
const INTERVAL: Duration = Duration::from_millis(250);
/// A kernel that runs this long has hung: one launch is planned to take milliseconds.
const HUNG: Duration = Duration::from_secs(15);

/// One version of a user's kernel.
pub type UserFilter = &'static Filter;

pub enum News {
    /// This comes before the file is compiled, which waits for the device.
    Read {
        file: PathBuf,
        source: String,
    },
    /// The file now stands for this filter. It `is_edited` if it has changed while the window was open.
    Loaded {
        file: PathBuf,
        filter: UserFilter,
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
    pub fn start(ctx: egui::Context, folder: Option<PathBuf>, errands: Errands) -> Self {
        let (nudge, nudges) = channel();
        let (_alive, ending) = channel();
        let (outbox, news) = channel();
        let send = move |news| {
            if outbox.send(news).is_ok() {
                ctx.request_repaint();
            }
        };
        let send_too = send.clone();
        std::thread::spawn(move || watch_files(folder.as_deref(), &errands, &nudges, send));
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

fn watch_files(folder: Option<&Path>, errands: &Errands, nudges: &Receiver<()>, send: impl Fn(News)) {
    let mut stamps = HashMap::new();
    let mut sources = HashMap::new();
    for look in 0u64.. {
        let named = user::installed().into_iter().map(|(file, _)| file);
        for file in named.chain(folder.into_iter().flat_map(user::files_in)) {
            // A file that is gone may be in the middle of being saved.
            let Some(stamp) = crate::io::stamp(&file) else { continue };
            if stamps.insert(file.clone(), stamp) == Some(stamp) {
                continue;
            }
            let source = user::read_source(&file);
            let is_edited = match sources.insert(file.clone(), source.clone()) {
                Some(old) => old != source,
                // A file that was not there at the first look has just been saved.
                None => look > 0,
            };
            let filter = source.and_then(|source| {
                send(News::Read { file: file.clone(), source: source.clone() });
                reload(&file, &source, errands)
            });
            send(match filter {
                Ok(filter) => News::Loaded { file, filter, is_edited },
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
        if !was_hung && let Some((origin, _)) = &hung {
            send(News::Hung { file: origin.file.to_owned() });
        }
        was_hung = hung.is_some();
    }
}

/// The installed filter is replaced only by one that compiles.
fn reload(file: &Path, source: &str, errands: &Errands) -> Result<UserFilter, String> {
    let hash = user::hash(source);
    let is_same = |known: &Path, filter: &Filter| {
        crate::io::same_file(known, file) && filter.user().is_some_and(|kernel| kernel.origin.hash == hash)
    };
    if let Some((_, filter)) = user::installed().into_iter().find(|(known, filter)| is_same(known, filter)) {
        return Ok(filter);
    }
    let filter = user::parse(file, source)?;
    if !user::is_stopped(&hash) {
        let compile = errands.run(Default::default(), |engine, _| Ok(engine.compiler()));
        compile.and_then(|compile| compile(filter)).map_err(|error| error.to_string())?;
    }
    user::install(file, filter).map(|()| filter)
}
