//! Runs a batch on its background thread, and sums up how it went.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::preview::Original;
use super::progress::{Ending, ExportProgress};
use crate::document::export::timeline::Timeline;
use crate::document::export::{
    Batch, BatchProgress, Error, Exported, OpenedPhoto, Originals, Receipt, Standing, check_clashes,
};
use crate::document::{Edits, PendingEdit, PhotoId};
use crate::pipeline::Jobs;
use crate::ui::action::{BatchExport, IfTaken};

/// A summary gives the cause of so many failures, and then only names the photos.
const MOST_EXPLAINED: usize = 5;
const MOST_NAMED: usize = 45;

pub struct Runner {
    /// This photo is exported as it shows, and each of the others with its sidecar's edit.
    pub open: Option<(PhotoId, PendingEdit)>,
    pub edits: Edits,
    pub jobs: Jobs,
    pub progress: ExportProgress,
    pub timeline: Timeline,
}

impl Runner {
    pub fn run(
        &self,
        BatchExport { photos, naming, mut options, if_taken }: BatchExport,
        originals: Originals,
    ) -> Result<Ending, String> {
        options.overwrite = if_taken == IfTaken::Replace;
        let mut batch = Batch::into_folder(originals, photos, &naming, options.clone());
        batch.timeline = self.timeline.clone();
        let variant = |photo: &PhotoId| self.edits.find(&photo.path).unwrap_or_default().of_copy(photo.copy).main;
        let variants: Vec<_> = batch.inputs.iter().map(variant).collect();
        let past: Vec<_> =
            batch.inputs.iter().zip(&variants).map(|(photo, variant)| Receipt::past_files(photo, variant)).collect();
        if if_taken == IfTaken::Update
            && let Some(outputs) = naming.paths_again(&batch.inputs, &past, options.format.extension())
        {
            batch.outputs = outputs;
        }
        check_clashes(batch.names())?;
        let folder = &naming.folder;
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;

        let (mut receipts, mut tags) = (HashMap::new(), HashMap::new());
        for ((photo, output), variant) in batch.inputs.iter().zip(&batch.outputs).zip(variants) {
            let receipt = Receipt::new(photo, &variant, output, &options);
            if if_taken == IfTaken::Update && receipt.standing == Standing::Outdated {
                batch.replaceable.insert(output.clone());
            }
            receipts.insert(photo.clone(), receipt);
            tags.insert(photo.clone(), variant.tags);
        }
        let chosen = batch.inputs.len();
        batch.retain(|photo, _| if_taken != IfTaken::Update || receipts[photo].standing != Standing::UpToDate);
        let count = batch.inputs.len();
        let mut tally = Tally { up_to_date: chosen - count, ..Tally::default() };

        let name = crate::document::file_name(folder);
        let show = |so_far: BatchProgress| {
            self.progress.set(so_far.done as f32 / count.max(1) as f32, format!("Exporting to {name}: {so_far}"))
        };
        show(BatchProgress::new(count));
        let open = |photo: &PhotoId| {
            let original = match &self.open {
                Some((id, edit)) if id == photo => Original::Open(edit.clone()),
                _ => Original::Stored(photo.clone()),
            };
            Ok(OpenedPhoto { edit: original.edit(&self.edits, &self.jobs)?, tags: tags[photo].clone() })
        };
        let cancel = &self.progress.cancel;
        let render = |export| self.jobs.export(export, Arc::clone(cancel), |_| {});
        let report = |index: usize, result, so_far| {
            match result {
                Ok(Exported { notes, .. }) => {
                    receipts[&batch.inputs[index]].file(&self.edits);
                    tally.exported += 1;
                    tally.notes.extend(notes);
                }
                Err(Error::Exists(_)) => tally.skipped += 1,
                Err(Error::Failed(problem)) => tally.failures.push((index, problem)),
                Err(Error::Cancelled) => {}
            }
            show(so_far);
        };
        batch.run(cancel, self.edits.resources(), open, |_| Ok(()), || Ok::<_, String>(render), report)?;
        Ok(tally.ending(&batch, folder))
    }
}

#[derive(Default)]
struct Tally {
    exported: usize,
    skipped: usize,
    up_to_date: usize,
    /// Each once, however many photos it is about.
    notes: BTreeSet<String>,
    /// Each photo's index, and why it failed.
    failures: Vec<(usize, String)>,
}

impl Tally {
    fn ending(mut self, batch: &Batch, folder: &Path) -> Ending {
        let photos = &batch.inputs;
        let mut summary =
            format!("Exported {} of {} photos to {}.", self.exported, photos.len() + self.up_to_date, folder.display());
        if self.up_to_date > 0 {
            summary += &format!(" Left {} that had not changed.", self.up_to_date);
        }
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
            return Ending::Written(summary, folder.to_owned());
        }
        self.failures.sort();
        let (explained, others) = self.failures.split_at(self.failures.len().min(MOST_EXPLAINED));
        for (_, problem) in explained {
            summary += &format!("\n{problem}");
        }
        if !others.is_empty() {
            let names: Vec<String> = others.iter().take(MOST_NAMED).map(|(index, _)| photos[*index].name()).collect();
            summary += &format!("\n{} more failed: {}", others.len(), names.join(", "));
        }
        Ending::Failed(summary)
    }
}
