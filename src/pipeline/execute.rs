//! Runs one schedule: fills each of its pieces in turn, and lets go of those that no later one reads.

use std::sync::Arc;

use super::Error;
use super::buffers::{Piece, buffer_bytes};
use super::keep::Keep;
use super::launch::Call;
use super::run::Run;
use super::schedule::{Fill, Schedule};
use crate::plan::{Arg, Picture, Rect, StageWork};

impl Run<'_> {
    /// Starts the compiles, loads the tables, and uploads each source that fits whole. The others stream tile by tile.
    pub fn load(&mut self) -> Result<(), Error> {
        self.engine.programs.start_all(&self.engine.gpu, self.stages);
        let mut allowance = self.room() / 2;
        for stage in self.stages.iter().filter(|stage| stage.is_whole()) {
            self.held.extend(self.engine.store.pieces(stage.key).cloned());
        }
        for (index, stage) in self.stages.iter().enumerate() {
            let StageWork::Upload(picture) = &stage.task else { continue };
            let bytes = buffer_bytes(stage.size.pixels() * stage.format.bytes());
            if bytes > allowance.min(self.engine.max_buffer) {
                continue;
            }
            allowance -= bytes;
            let whole = stage.size.rect();
            let cached = self.engine.store.pieces(stage.key).find(|piece| piece.rect == whole).cloned();
            let piece = match cached {
                Some(piece) => piece,
                None => Arc::new(self.upload_source(index, picture, whole)?),
            };
            self.engine.store.insert(stage, Arc::clone(&piece), false);
            self.held.push(piece);
        }
        for arg in self.stages.iter().flat_map(|stage| &stage.args) {
            if let Arg::Table(table) = arg {
                self.engine.store.load_table(&self.engine.gpu, table)?;
            }
        }
        Ok(())
    }

    /// Returns the piece that holds the region which the schedule was made for.
    pub fn execute(&mut self, schedule: Schedule) -> Result<Arc<Piece>, Error> {
        let mut live_bytes = schedule.live_bytes(self.stages);
        let peak_bytes = live_bytes.iter().copied().max().unwrap_or(0);
        let room = self.room();
        let Schedule { fills, hits: mut live, last_reader } = schedule;
        self.bytes_to_come = peak_bytes;
        for fill in fills.iter().filter(|fill| !fill.gaps.is_empty()) {
            if let StageWork::Run(text) = &self.stages[fill.stage].task {
                self.compile(fill.stage, text)?;
            }
        }
        for (index, fill) in fills.into_iter().enumerate() {
            self.bytes_to_come = peak_bytes.saturating_sub(live_bytes[index]);
            // Its buffer may be larger than planned by what is left over for as long as it lives.
            let lifetime = index..last_reader[fill.stage].unwrap_or(index) + 1;
            let slack = live_bytes[lifetime.clone()].iter().max().map_or(0, |&most| room.saturating_sub(most));
            // Only a drag repeats itself often enough to be worth that room.
            let slack = if self.keep == Keep::WhileDragging { slack } else { 0 };
            let piece = Arc::new(self.fill(&fill, &live, slack)?);
            for bytes in &mut live_bytes[lifetime] {
                *bytes += piece.bytes() - fill.bytes(self.stages);
            }
            if self.kept[fill.stage] {
                self.remember(fill.stage, &piece);
            }
            live[fill.stage].push(piece);
            for &(input, _) in &self.stages[fill.stage].inputs {
                if last_reader[input] == Some(index) {
                    live[input].clear();
                }
            }
        }
        self.bytes_to_come = 0;
        live.pop().and_then(|mut root| root.pop()).ok_or(Error::Stopped)
    }

    /// `live` has, by stage, the pieces that the fill's inputs are among.
    fn fill(&mut self, fill: &Fill, live: &[Vec<Arc<Piece>>], slack: usize) -> Result<Piece, Error> {
        if fill.is_spilled {
            let spill = self.spill.take().ok_or(Error::Stopped)?;
            let piece = self.upload(fill.stage, &spill.bytes, spill.rect, fill.rect);
            self.spill = Some(spill);
            return piece;
        }
        let stage = &self.stages[fill.stage];
        let text = match &stage.task {
            StageWork::Upload(picture) => return self.upload_source(fill.stage, picture, fill.rect),
            StageWork::Run(text) => text,
        };
        let piece = self.engine.store.piece_within(&self.engine.gpu, fill.rect, stage.format.bytes(), slack)?;
        for overlap in &fill.overlaps {
            self.copy(fill.stage, &overlap.from, &piece, overlap.rect)?;
        }
        for &gap in &fill.gaps {
            let mut inputs: Vec<&Piece> = Vec::new();
            for (input, reach) in &stage.inputs {
                let needed = reach.needs(gap, self.stages[*input].size);
                inputs.push(live[*input].iter().find(|piece| piece.rect.contains(needed)).ok_or(Error::Stopped)?);
            }
            self.compute(&Call { stage: fill.stage, text, inputs, out: &piece }, gap)?;
        }
        Ok(piece)
    }

    fn upload_source(&mut self, stage: usize, picture: &Picture, rect: Rect) -> Result<Piece, Error> {
        self.upload(stage, picture.source.raster.samples.bytes(), picture.stored_size().rect(), rect)
    }
}
