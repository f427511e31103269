use std::ops::Range;

use crate::plan::{Edge, Reach, Rect, Size, Span};

fn hull(read: impl Iterator<Item = i32> + Clone) -> Range<i32> {
    read.clone().min().unwrap()..read.max().unwrap() + 1
}

#[test]
fn a_shift_needs_exactly_the_hull_of_what_it_reads() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let (length, offset, start) = (random.i32(1..12), random.i32(0..30), random.i32(0..60));
        let out = start..start + random.i32(1..30);
        for edge in [Edge::Replicate, Edge::Mirror, Edge::Wrap] {
            let read = out.clone().map(|i| i - offset).map(|i| match edge {
                Edge::Replicate => i.clamp(0, length - 1),
                Edge::Wrap => i.rem_euclid(length),
                Edge::Mirror if i.rem_euclid(2 * length) < length => i.rem_euclid(2 * length),
                Edge::Mirror => 2 * length - 1 - i.rem_euclid(2 * length),
            });
            assert_eq!(Span::Shift { offset, edge }.needs(out.clone(), length), hull(read), "{edge:?} {out:?}");
        }
    }
}

#[test]
fn halos_and_blocks_need_exactly_the_hull_of_what_they_read() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5_000 {
        let [length, halo, output, input] = [60, 9, 6, 6].map(|limit| random.i32(1..limit));
        let start = random.i32(0..length);
        let out = start..random.i32(start..length) + 1;
        let inside = |i: i32| i.clamp(0, length - 1);

        let around = out.clone().flat_map(|i| i - halo..=i + halo).map(inside);
        assert_eq!(Span::Halo(halo).needs(out.clone(), length), hull(around));
        let blocks = out.clone().flat_map(|i| i / output * input..(i / output + 1) * input).map(inside);
        assert_eq!(Span::Blocks { output, input }.needs(out.clone(), length), hull(blocks));
        assert_eq!(Span::Whole.needs(out, length), 0..length);
    }
}

#[test]
fn a_resize_needs_the_area_that_it_covers_and_at_most_two_pixels_more_on_each_side() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5_000 {
        let [from, to] = [random.i32(1..500), random.i32(1..500)];
        let start = random.i32(0..to);
        let end = random.i32(start..to) + 1;
        let covered = Rect::new(start * from / to..(end * from + to - 1) / to, 0..1);
        let input = Size::new(from, 1);
        let needed = Reach::resized(input, Size::new(to, 1)).needs(Rect::new(start..end, 0..1), input);
        assert!(needed.contains(covered) && covered.grown(2, input).contains(needed), "{from} {to} {start} {end}");
    }
}

#[test]
fn a_mapped_reach_is_clamped_to_the_input_and_never_empty() {
    let needs = |read: Rect| Reach::mapped(move |_| read).needs(Rect::new(0..1, 0..1), Size::new(10, 10));
    assert_eq!(needs(Rect::new(-5..3, 7..20)), Rect::new(0..3, 7..10));
    assert_eq!(needs(Rect::new(-9..-5, 15..20)), Rect::new(0..1, 9..10));
}

#[test]
fn a_tile_across_a_wrapped_edge_is_cut_so_that_no_part_needs_the_whole_input() {
    let input = Size::new(100, 100);
    let reach = Reach::both(Span::Shift { offset: 10, edge: Edge::Wrap });
    let parts = reach.parts(Rect::new(5..15, 8..20), input);
    assert_eq!(parts.len(), 4);
    assert_eq!(parts.iter().map(|&part| reach.needs(part, input).pixels()).sum::<usize>(), 10 * 12);
    assert_eq!(reach.parts(Rect::new(10..30, 20..40), input).len(), 1);
}
