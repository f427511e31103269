//! A small merge of each kind. Its frames are one picture in several places.

use std::sync::Arc;

use super::case::{Case, Expected, Outcome};
use crate::filters::merge::{
    Bracket, Canvas, Exposure, Merge, Panorama, Piece, Placement, Projection, RESPONSE_STEPS, Stack, half_sides,
};
use crate::io::matrix;
use crate::pipeline::Edit;
use crate::plan::{Encoding, Graph, Picture, Plan, Size, Table};
use crate::recipe::Recipe;

pub fn cases(photo: &Picture) -> Vec<Case> {
    let size = photo.stored_size();
    let placements =
        [0.0, 0.03].map(|shift| Placement::new(size, [[1.0, 0.0, shift], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]));
    let exposure = |index: usize| Exposure {
        index,
        placement: placements[index],
        stops: -0.5 * index as f64,
        to_sensor: matrix::to_xyz(matrix::SRGB),
    };
    let response = Table::new(vec![1.0; RESPONSE_STEPS + 2]);
    let piece = |index: usize| Piece {
        index,
        placement: placements[index],
        area: size.rect(),
        used: size.rect(),
        mask: photo.clone(),
    };
    let panorama = |correction| Panorama { pieces: vec![piece(0), piece(1)], coarse: canvas(size), correction };
    let merges = [
        ("a bracket", Merge::Bracket(Bracket { frames: vec![exposure(0), exposure(1)], response })),
        ("a focus stack", Merge::Stack(Stack { slices: placements.to_vec() })),
        ("a panorama's seams", Merge::Panorama(panorama(None))),
        ("a panorama", Merge::Panorama(panorama(Some(photo.clone())))),
    ];
    let case = |(name, merge)| {
        let frame = photo.clone();
        Case {
            result: Outcome::Composed(Arc::new(move |graph| plan(graph, &merge, &frame))),
            ..Case::new(name, Edit::new(photo.clone(), Recipe::default()), Expected::AsUnoptimized)
        }
    };
    merges.into_iter().map(case).collect()
}

fn plan(mut graph: Graph, merge: &Merge, photo: &Picture) -> Result<Plan, String> {
    let photos = |graph: &mut Graph, _: usize, _: f64| {
        let image = graph.source(photo);
        Ok(graph.convert(image, Encoding::Linear))
    };
    let result = match merge {
        Merge::Panorama(panorama) if panorama.correction.is_none() => panorama.build_correction(&mut graph, &photos)?,
        _ => merge.build(&mut graph, canvas(photo.stored_size()), &photos)?.node,
    };
    Ok(graph.finish(result))
}

/// What a photo of this size covers when it is not moved.
fn canvas(size: Size) -> Canvas {
    let [right, bottom] = half_sides(size);
    let step = 2.0 * right / f64::from(size.width);
    Canvas { projection: Projection::Plane, size, origin: [-right, -bottom], step: [step; 2] }
}
