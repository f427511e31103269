//! The thread that notices when a kernel's file is saved, and compiles it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use crate::filters::{Filter, user};
use crate::pipeline::{Errands, guard};

/// Looking is cheap, and unlike a system's notifications it works with every editor's way of saving.
const INTERVAL: Duration = Duration::from_millis(250);
/// One launch is planned to take milliseconds.
const HUNG: Duration = Duration::from_secs(15);

pub enum News {
    /// A file's text, and the filter that it now stands for or why it was not taken.
    Saved(PathBuf, Option<String>, Result<&'static Filter, String>),
    Hung(&'static str),
}

/// The thread ends when this is dropped.
pub struct Watcher {
    nudge: Sender<()>,
    pub news: Receiver<News>,
}

impl Watcher {
    pub fn start(ctx: egui::Context, folder: Option<PathBuf>, errands: Errands) -> Self {
        let ((nudge, nudges), (outbox, news)) = (channel(), channel());
        std::thread::spawn(move || {
            let send = |news| outbox.send(news).is_ok().then(|| ctx.request_repaint());
            let (mut stamps, mut was_hung) = (HashMap::<PathBuf, (u64, Option<SystemTime>)>::new(), false);
            while nudges.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Disconnected) {
                let hung = guard::running().filter(|(_, time)| *time > HUNG);
                if let Some((origin, _)) = hung.filter(|_| !was_hung) {
                    send(News::Hung(origin.file));
                }
                was_hung = hung.is_some();
                let named = user::installed().into_iter().map(|(file, _)| file);
                for file in named.chain(folder.iter().flat_map(|folder| user::files_in(folder))) {
                    // A file that is gone may be in the middle of being saved.
                    let Ok(stamp) = file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok())) else {
                        continue;
                    };
                    if stamps.insert(file.clone(), stamp) != Some(stamp) {
                        let source = user::read_source(&file);
                        let filter = source.clone().and_then(|source| reload(&file, &source, &errands));
                        send(News::Saved(file, source.ok(), filter));
                    }
                }
            }
        });
        Self { nudge, news }
    }

    /// For the thread that saves a file, so that it is seen at once.
    pub fn nudger(&self) -> impl FnOnce() + Send + use<> {
        let nudge = self.nudge.clone();
        move || nudge.send(()).unwrap_or_default()
    }
}

/// The installed filter is replaced only by one that compiles.
fn reload(file: &Path, source: &str, errands: &Errands) -> Result<&'static Filter, String> {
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
