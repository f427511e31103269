use std::collections::BTreeSet;

use crate::plan::{Rect, Size};

fn pixels(rect: Rect) -> BTreeSet<(i32, i32)> {
    rect.xs().flat_map(|x| rect.ys().map(move |y| (x, y))).collect()
}

#[test]
fn rectangles_combine_as_their_sets_of_pixels_do() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut rect = || {
        let [xs, ys] = [(); 2].map(|()| {
            let start = random.i32(-4..4);
            start..start + random.i32(1..7)
        });
        Rect::new(xs, ys)
    };
    for _ in 0..2_000 {
        let [a, b] = [rect(), rect()];
        let common = &pixels(a) & &pixels(b);
        assert_eq!(a.intersection(b).map(pixels), (!common.is_empty()).then_some(common));
        assert_eq!(a.contains(b), pixels(a).is_superset(&pixels(b)));
        assert!(pixels(a.union(b)).is_superset(&(&pixels(a) | &pixels(b))));

        let parts = a.without(b);
        let rest = &pixels(a) - &pixels(b);
        assert_eq!(parts.iter().flat_map(|&part| pixels(part)).collect::<BTreeSet<_>>(), rest);
        assert_eq!(parts.iter().map(|part| part.pixels()).sum::<usize>(), rest.len(), "the parts overlap");
    }
}

#[test]
fn a_rectangle_around_points_holds_their_pixels() {
    assert_eq!(Rect::around([[-0.5, 2.0], [3.9, 1.2]], 0), Some(Rect::new(-1..4, 1..3)));
    assert_eq!(Rect::around([[0.5, 0.5]], 2), Some(Rect::new(-2..3, -2..3)));
    assert_eq!(Rect::around([], 2), None);
}

#[test]
fn a_drafts_size_rounds_up() {
    assert_eq!(Size::new(9, 8).at_level(1), Size::new(5, 4));
    assert_eq!(Size::new(9, 1).at_level(8), Size::new(1, 1));
}

#[test]
fn a_size_is_refused_just_past_either_limit() {
    assert!(Size::new(1 << 20, 1 << 10).check().is_ok());
    assert!(Size::new(1, (1 << 20) + 1).check().is_err());
    assert!(Size::new(1 << 15, (1 << 15) + 1).check().is_err());
}
