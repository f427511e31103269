//! Runs a batch on its background thread, and sums up how it went.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::progress::{Ending, ExportProgress};
use crate::document::export::timeline::Timeline;
use crate::document::export::{Batch, BatchProgress, Error, Exported, Originals, check_clashes};
use crate::document::file_name;
use crate::pipeline::{Edit, Jobs};
use crate::ui::action::BatchExport;

/// A summary gives the cause of so many failures, and then only names the photos.
const MOST_EXPLAINED: usize = 5;
const MOST_NAMED: usize = 45;

pub fn run(
    BatchExport { photos, folder, template, options }: BatchExport,
    originals: Originals,
    open: impl Fn(&Path) -> Result<Edit, String> + Sync,
    jobs: &Jobs,
    progress: &ExportProgress,
    timeline: Timeline,
) -> Result<Ending, String> {
    let mut batch = Batch::into_folder(originals, photos, &folder, &template, options);
    batch.timeline = timeline;
    let count = batch.inputs.len();
    check_clashes(batch.names())?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;

    let show = |so_far: BatchProgress| progress.set(so_far.done as f32 / count as f32, format!("Exporting: {so_far}"));
    show(BatchProgress::new(count));
    let mut tally = Tally::default();
    let render = |export| jobs.export(export, Arc::clone(&progress.cancel), |_| {});
    let report = |index, result, so_far| {
        match result {
            Ok(Exported { notes, .. }) => {
                tally.exported += 1;
                tally.notes.extend(notes);
            }
            Err(Error::Exists(_)) => tally.skipped += 1,
            Err(Error::Failed(problem)) => tally.failures.push((index, problem)),
            Err(Error::Cancelled) => {}
        }
        show(so_far);
    };
    batch.run(&progress.cancel, open, |_| Ok(()), || Ok::<_, String>(render), report)?;
    Ok(tally.ending(&batch, &folder))
}

#[derive(Default)]
struct Tally {
    exported: usize,
    skipped: usize,
    /// Each once, however many photos it is about.
    notes: BTreeSet<String>,
    /// Each photo's index, and why it failed.
    failures: Vec<(usize, String)>,
}

impl Tally {
    fn ending(mut self, batch: &Batch, folder: &Path) -> Ending {
        let photos = &batch.inputs;
        let mut summary = format!("Exported {} of {} photos to {}.", self.exported, photos.len(), folder.display());
        if self.skipped > 0 {
            summary += &format!(" Skipped {} already there.", self.skipped);
        }
        if !batch.earlier_exports.is_empty() {
            summary += &format!(" Left out {} that an earlier export wrote.", batch.earlier_exports.len());
        }
        if self.exported + self.skipped + self.failures.len() < photos.len() {
            summary += " The rest were cancelled.";
        }
        for note in self.notes.iter().take(MOST_EXPLAINED) {
            summary += &format!("\n{note}");
        }
        if self.failures.is_empty() {
            return Ending::Summary(summary);
        }
        self.failures.sort();
        let (explained, others) = self.failures.split_at(self.failures.len().min(MOST_EXPLAINED));
        for (_, problem) in explained {
            summary += &format!("\n{problem}");
        }
        if !others.is_empty() {
            let names: Vec<String> =
                others.iter().take(MOST_NAMED).map(|(index, _)| file_name(&photos[*index])).collect();
            summary += &format!("\n{} more failed: {}", others.len(), names.join(", "));
        }
        Ending::Failed(summary)
    }
}
