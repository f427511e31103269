//! Overlapping views as one picture.

use super::pyramid::{COARSER, collapsed, halved};
use super::{Canvas, Photos, Placement, add, kernel};
use crate::plan::{Graph, Node, Pass, Picture, Reach, Rect, Span, code};

/// The widest band is about this share of a photo's shorter side.
const WIDEST_BAND: i32 = 6;

/// One photo's part. The rectangles are in the pixels of the panorama's coarse canvas.
#[derive(Clone)]
pub struct Piece {
    pub index: usize,
    pub placement: Placement,
    /// All that the photo covers.
    pub area: Rect,
    /// All that lies on its side of the seams.
    pub used: Rect,
    /// Over `area`: 1 on its side of the seams.
    pub mask: Picture,
}

#[derive(Clone)]
pub struct Panorama {
    pub pieces: Vec<Piece>,
    /// All of the panorama, in the size at which its seams are found and evened out.
    pub coarse: Canvas,
    /// What [`Self::build_correction`] gave.
    pub correction: Option<Picture>,
}

fn pass(graph: &Graph, name: &'static str, entry: &'static str) -> Pass {
    Pass::kernel(name, kernel(graph, code!("merge/panorama"), entry)).cost(2.0)
}

fn stretched([across, down, x, y]: [f64; 4]) -> Reach {
    Reach::new(Span::Scale { scale: across, offset: x, margin: 2 }, Span::Scale { scale: down, offset: y, margin: 2 })
}

impl Panorama {
    pub(super) fn build(&self, graph: &mut Graph, canvas: Canvas, photos: Photos<'_>) -> Result<Node, String> {
        let laid = self.all_laid(graph, canvas, photos, |piece| piece.used)?;
        let correction = graph.upload(self.correction.as_ref().ok_or("the seams have not been evened out")?);
        let map = canvas.map_to(&self.coarse);
        Ok(add(
            graph,
            pass(graph, "blend the seams", "correct").input(laid).reading(correction, stretched(map)).arg(map),
        ))
    }

    /// On the coarse canvas: the stops by which the laid photos must change for their seams not to show.
    pub fn build_correction(&self, graph: &mut Graph, photos: Photos<'_>) -> Result<Node, String> {
        let laid = self.all_laid(graph, self.coarse, photos, |piece| piece.area)?;
        let sides = self.pieces.iter().map(|piece| piece.area.size().width.min(piece.area.size().height));
        let count = (sides.min().unwrap_or(1) / WIDEST_BAND).max(2).ilog2() as usize + 1;
        let mut means: Vec<Option<Node>> = vec![None; count];
        for piece in &self.pieces {
            let Some(mut share) = self.lay(graph, None, piece, piece.area, self.coarse, photos)? else { continue };
            let mut level = add(graph, pass(graph, "compare", "mismatch").input(laid).input(share));
            for (index, mean) in means.iter_mut().enumerate() {
                let coarser = halved(graph, level);
                let blend = pass(graph, "blend a band", "add_piece")
                    .input(mean.unwrap_or(level))
                    .input(level)
                    .reading(coarser, COARSER);
                *mean = Some(add(graph, blend.input(share).arg(index + 1 == count).arg(mean.is_none())));
                level = coarser;
                share = halved(graph, share);
            }
        }
        Ok(collapsed(graph, &means.into_iter().flatten().collect::<Vec<_>>()))
    }

    fn all_laid(
        &self,
        graph: &mut Graph,
        canvas: Canvas,
        photos: Photos<'_>,
        part: fn(&Piece) -> Rect,
    ) -> Result<Node, String> {
        let mut mean = None;
        for piece in &self.pieces {
            mean = self.lay(graph, mean, piece, part(piece), canvas, photos)?;
        }
        mean.ok_or_else(|| "no photo covers the panorama".to_owned())
    }

    /// The mean so far, with this part of the piece.
    fn lay(
        &self,
        graph: &mut Graph,
        mean: Option<Node>,
        piece: &Piece,
        part: Rect,
        canvas: Canvas,
        photos: Photos<'_>,
    ) -> Result<Option<Node>, String> {
        let Some(area) = canvas.around(&self.coarse.part(part)).intersection(canvas.size.rect()) else {
            return Ok(mean);
        };
        let image = piece.placement.source(graph, piece.index, canvas, photos)?;
        let placed = piece.placement.build(graph, image, canvas.part(area), false);
        // A tile that the piece misses reads one pixel of it, and not a strip along its edge.
        let within = Reach::mapped(move |out| {
            out.intersection(area).map_or(Rect::new(0..1, 0..1), |both| both.moved([-area.x0, -area.y0]))
        });
        let map = canvas.map_to(&self.coarse.part(piece.area));
        let mask = graph.upload(&piece.mask);
        let pass = pass(graph, "lay a photo", "lay").size(canvas.size);
        let pass = match mean {
            Some(mean) => pass.input(mean),
            None => pass.reading(placed, within.clone()),
        };
        Ok(Some(add(
            graph,
            pass.reading(placed, within).reading(mask, stretched(map)).arg(area.corners()).arg(map).arg(mean.is_none()),
        )))
    }
}
