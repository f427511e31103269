use crate::plan::{Bend, Layout, Link, Map, Point, Size};

const PHOTO: Size = Size::new(600, 800);

#[track_caller]
fn assert_near(got: Point, wanted: Point) {
    assert!((got[0] - wanted[0]).hypot(got[1] - wanted[1]) < 1e-6, "{got:?}, not {wanted:?}");
}

/// A crop of 200 × 400 pixels at (100, 40), and then half its size.
fn cropped_and_halved() -> Map {
    let mut map = Map::new(PHOTO);
    map.push(Layout { size: Size::new(200, 400), link: Link::scale([1.0; 2], [100.0, 40.0]) });
    map.push(Layout { size: Size::new(100, 200), link: Link::scale([2.0; 2], [0.0; 2]) });
    map
}

#[test]
fn a_map_undoes_the_last_step_first() {
    let map = cropped_and_halved();
    assert_eq!(map.size, Size::new(100, 200));
    assert_near(map.place([10.0, 20.0]), [120.0 / 600.0, 80.0 / 800.0]);
    assert_near(map.point([120.0 / 600.0, 80.0 / 800.0]), [10.0, 20.0]);
}

#[test]
fn the_unit_of_length_is_the_photos_longer_side() {
    let map = cropped_and_halved();
    assert_near(map.extent(), [0.75, 1.0]);
    assert!((map.pixels_per_unit([0.3, 0.3]) - 400.0).abs() < 1e-6);
}

#[test]
fn a_bend_moves_a_corner_by_its_strength_and_is_undone() {
    for strength in [-0.25, 0.1, 0.25] {
        let link = Link::Bend(Bend::new([300.0, 400.0], 500.0, &[0.9, 0.0, 0.9 * strength]));
        let factor = 0.9 * (1.0 + strength);
        assert_near(link.back([600.0, 800.0]), [300.0 + 300.0 * factor, 400.0 + 400.0 * factor]);
        for point in [[0.0, 0.0], [300.0, 400.0], [123.0, 700.0]] {
            assert_near(link.forth(link.back(point)), point);
        }
    }
}

#[test]
fn a_bend_with_every_term_is_undone_also_far_outside_its_frame() {
    let radial = [1.02, 0.01, -0.1, 0.02, 0.03, 0.0, -0.02];
    let bend = Bend { tangential: [0.002, -0.001], ..Bend::new([310.0, 390.0], 500.0, &radial) };
    for point in [[0.0, 0.0], [310.0, 390.0], [123.0, 700.0], [2000.0, -900.0]] {
        let [x, y] = bend.forth(bend.back(point));
        assert!((x - point[0]).hypot(y - point[1]) < 1e-3, "{point:?}: {x}, {y}");
    }
}

#[test]
fn a_projection_divides_by_depth_and_is_undone() {
    let link = Link::Project([[1.0, 0.0, 0.0], [0.0, 1.0, 10.0], [0.0, 0.01, 1.0]]);
    assert_near(link.back([50.0, 100.0]), [25.0, 55.0]);
    assert_near(link.forth([25.0, 55.0]), [50.0, 100.0]);
}
