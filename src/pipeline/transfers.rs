//! Moves a render's pixels: to the device, within it, and back to the host.

use super::buffers::Piece;
use super::recorder::Command;
use super::run::Run;
use super::schedule::copy_work;
use super::transit::copy_side_by_side;
use super::{Error, RowKind};
use crate::gpu::Area;
use crate::plan::Rect;

/// A cautious figure for memory that is not pinned and may not have been touched yet: 2 GB/s.
const BYTES_PER_MS: f64 = 2e6;

/// The rows of `part`, in memory that holds `whole`.
fn area(whole: Rect, part: Rect, pixel_bytes: usize) -> Area {
    let pitch = whole.size().width as usize * pixel_bytes;
    let offset = (part.y0 - whole.y0) as usize * pitch + (part.x0 - whole.x0) as usize * pixel_bytes;
    Area { offset, pitch, width: part.size().width as usize * pixel_bytes, rows: part.size().height as usize }
}

impl Run<'_> {
    /// A new piece with `rect` of the stage, from `host`, which holds `whole`.
    pub fn upload(&mut self, stage: usize, host: &[u8], whole: Rect, rect: Rect) -> Result<Piece, Error> {
        let pixel_bytes = self.stages[stage].format.bytes();
        let piece = self.new_piece(stage, rect)?;
        let mut left = rect;
        while !left.is_empty() {
            let band = self.take_band(&mut left, pixel_bytes)?;
            let enqueued_ms = self.recorder.now_ms();
            let buffer = self.engine.store.buffer(&piece);
            let first_row = (band.y0 - rect.y0) as usize;
            let rows = area(whole, band, pixel_bytes);
            let event = match self.engine.transit.room_for(&self.engine.gpu, rows) {
                Some(pinned) => {
                    copy_side_by_side(&host[rows.offset..rows.end()], pinned);
                    self.engine.gpu.write(pinned, Area { offset: 0, ..rows }, buffer, first_row)?
                }
                None => self.engine.gpu.write(host, rows, buffer, first_row)?,
            };
            let pixels = band.pixels();
            let bytes = pixels * pixel_bytes;
            self.recorder.add(Command { kind: RowKind::Upload, stage, event, enqueued_ms, pixels, bytes, work: 0.0 });
        }
        Ok(piece)
    }

    pub fn copy(&mut self, stage: usize, from: &Piece, to: &Piece, part: Rect) -> Result<(), Error> {
        let pixel_bytes = self.stages[stage].format.bytes();
        let pixels = part.pixels();
        self.spend(self.engine.pace.ms(copy_work(pixels * pixel_bytes)))?;
        let enqueued_ms = self.recorder.now_ms();
        let [source, target] = [from, to].map(|piece| self.engine.store.buffer(piece));
        let [source_rows, target_rows] = [from, to].map(|piece| area(piece.rect, part, pixel_bytes));
        let event = self.engine.gpu.copy(source, source_rows, target, target_rows)?;
        let bytes = 2 * pixels * pixel_bytes;
        self.recorder.add(Command { kind: RowKind::Copy, stage, event, enqueued_ms, pixels, bytes, work: 0.0 });
        Ok(())
    }

    /// Reads `part` of the stage's piece into `host`, which holds `whole`.
    pub fn read(&mut self, stage: usize, piece: &Piece, part: Rect, host: &mut [u8], whole: Rect) -> Result<(), Error> {
        let pixel_bytes = self.stages[stage].format.bytes();
        let mut left = part;
        while !left.is_empty() {
            let band = self.take_band(&mut left, pixel_bytes)?;
            let enqueued_ms = self.recorder.now_ms();
            let [from, to] = [piece.rect, whole].map(|holder| area(holder, band, pixel_bytes));
            let buffer = self.engine.store.buffer(piece);
            let transit = if self.is_host_pinned { None } else { self.engine.transit.room_for(&self.engine.gpu, to) };
            let event = match transit {
                Some(pinned) => {
                    let event = self.engine.gpu.read(buffer, from, pinned, Area { offset: 0, ..to })?;
                    copy_side_by_side(pinned, &mut host[to.offset..to.end()]);
                    event
                }
                None => self.engine.gpu.read(buffer, from, host, to)?,
            };
            let pixels = band.pixels();
            let bytes = pixels * pixel_bytes;
            self.recorder.add(Command { kind: RowKind::Readback, stage, event, enqueued_ms, pixels, bytes, work: 0.0 });
        }
        self.wait_for_device()
    }

    /// Takes off the top of `left` as many rows as may cross the bus at once: one slice's worth if other jobs may be
    /// waiting, and otherwise all.
    fn take_band(&mut self, left: &mut Rect, pixel_bytes: usize) -> Result<Rect, Error> {
        let mut rows = left.size().height;
        if self.watch.turn.is_some() {
            let row_ms = (left.size().width as usize * pixel_bytes) as f64 / BYTES_PER_MS;
            rows = rows.min((self.slice_ms() / row_ms).max(1.0) as i32);
            self.spend(f64::from(rows) * row_ms)?;
        }
        let [band, rest] = left.cut_at_y(left.y0 + rows);
        *left = rest;
        Ok(band)
    }
}
