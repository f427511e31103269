//! Runs a batch on its background thread, and sums up how it went.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::progress::{Ending, ExportProgress};
use crate::document::batch::{Batch, Progress, check_clashes};
use crate::document::export::{Error, Job};
use crate::document::{Originals, Places, file_name};
use crate::pipeline::{Edit, Errands};
use crate::ui::action::BatchExport;

/// A summary gives the cause of so many failures, and then only names the photos.
const MOST_EXPLAINED: usize = 5;
const MOST_NAMED: usize = 45;

/// `shoot` is all the photos that were opened together, which no export may replace.
pub fn run(
    BatchExport { photos, folder, template, options }: BatchExport,
    shoot: &[PathBuf],
    places: Places,
    open: impl Fn(&Path) -> Result<Edit, String> + Sync,
    errands: &Errands,
    progress: &ExportProgress,
) -> Result<Ending, String> {
    let batch = Batch::among(Originals::around(shoot, places), photos, &folder, &template, options);
    let count = batch.inputs.len();
    check_clashes(batch.names())?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;

    let show = |so_far: Progress| progress.set(so_far.done as f32 / count as f32, format!("Exporting: {so_far}"));
    show(Progress::new(count));
    let mut tally = Tally::default();
    let render = |photo, export| errands.export(photo, export, Arc::clone(&progress.cancel), |_| {});
    let report = |index, result, so_far| {
        match result {
            Ok(_) => tally.exported += 1,
            Err(Error::Exists(_)) => tally.skipped += 1,
            Err(Error::Failed(problem)) => tally.failures.push((index, problem)),
            Err(Error::Cancelled) => {}
        }
        show(so_far);
    };
    let protect = |job: &mut Job| {
        job.inputs.extend(photos_at_risk(&job.output, shoot, &batch.inputs));
        Ok(())
    };
    batch.run(&progress.cancel, open, protect, || Ok::<_, String>(render), report)?;
    Ok(tally.ending(&batch, &folder))
}

/// The photos that `output` might replace. A RAW's export must not replace the camera's JPEG beside it.
fn photos_at_risk(output: &Path, shoot: &[PathBuf], inputs: &[PathBuf]) -> Vec<PathBuf> {
    let name = output.file_name().unwrap_or_default();
    let namesakes = shoot.iter().filter(|photo| photo.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
    // The camera's JPEG may have arrived since the folder was listed.
    let extension = output.extension().unwrap_or_default();
    let same_stem = inputs.iter().filter(|photo| photo.file_stem() == output.file_stem());
    namesakes.cloned().chain(same_stem.map(|photo| photo.with_extension(extension))).collect()
}

#[derive(Default)]
struct Tally {
    exported: usize,
    skipped: usize,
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
