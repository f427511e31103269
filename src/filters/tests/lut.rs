use crate::testing::{Pixels, engines, export};

const SIZE: usize = 5;

fn rows(values: &[[f64; 3]]) -> String {
    values.iter().map(|[r, g, b]| format!("{r} {g} {b}\n")).collect()
}

/// Walks from the cell's dark corner to its light one, largest fraction first.
fn tetrahedral(lattice: &[[f64; 3]], color: [f64; 3]) -> [f64; 3] {
    let position = color.map(|v| v.clamp(0.0, 1.0) * (SIZE - 1) as f64);
    let mut corner = position.map(|v| (v as usize).min(SIZE - 2));
    let mut axes = [0, 1, 2].map(|axis| (position[axis] - corner[axis] as f64, axis));
    axes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let at = |[r, g, b]: [usize; 3]| lattice[(b * SIZE + g) * SIZE + r];
    axes.into_iter().fold(at(corner), |sum, (fraction, axis)| {
        let before = at(corner);
        corner[axis] += 1;
        std::array::from_fn(|c| sum[c] + fraction * (at(corner)[c] - before[c]))
    })
}

#[test]
fn every_shape_of_a_lut_interpolates_its_curves_and_then_its_lattice() {
    let mut random = fastrand::Rng::with_seed(1);
    let lattice: Vec<[f64; 3]> = (0..SIZE.pow(3)).map(|_| [(); 3].map(|()| random.f64())).collect();
    let curves = [[0.0, 0.1, 0.0], [0.7, 0.4, 0.5], [1.0, 0.9, 1.0]];
    let shaped = |color: [f64; 3]| -> [f64; 3] {
        std::array::from_fn(|c| {
            let position = ((color[c] + 0.25) / [1.0, 1.5, 2.0][c]).clamp(0.0, 1.0) * 2.0;
            let below = (position as usize).min(1);
            curves[below][c] + (position - below as f64) * (curves[below + 1][c] - curves[below][c])
        })
    };
    let domain = "DOMAIN_MIN -0.25 -0.25 -0.25\nDOMAIN_MAX 0.75 1.25 1.75\nLUT_1D_SIZE 3\n";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("look.cube");
    // Inside both tables' domains.
    let image = Pixels::photo(90, 70, 1).transparent().map(|_, _, [r, g, b, a]| [0.75 * r, g, b, a]);
    let edit = || image.edit(&[&format!("lut:file={}", path.display())]);
    assert!(edit().outcome().unwrap_err().to_string().contains("look.cube"));
    for (has_curves, has_lattice) in [(true, false), (false, true), (true, true)] {
        let parts = [
            (has_curves, domain.to_owned()),
            (has_lattice, format!("LUT_3D_SIZE {SIZE}\n")),
            (has_curves, rows(&curves)),
            (has_lattice, rows(&lattice)),
        ];
        std::fs::write(
            &path,
            parts.into_iter().filter_map(|(wanted, text)| wanted.then_some(text)).collect::<String>(),
        )
        .unwrap();
        let expected = image.map(|_, _, [r, g, b, a]| {
            let color = [r, g, b].map(f64::from);
            let color = if has_curves { shaped(color) } else { color };
            let [r, g, b] = if has_lattice { tetrahedral(&lattice, color) } else { color }.map(|v| v as f32);
            [r, g, b, a]
        });
        for engine in &mut engines() {
            export(engine, &edit()).assert_close(&expected, 3e-6, (has_curves, has_lattice));
        }
    }
}

#[test]
fn colours_outside_a_table_follow_it_so_that_the_identity_changes_none() {
    type Look = fn([f64; 3]) -> [f64; 3];
    let looks: [(&str, Look); 4] = [
        ("identity", |color| color),
        ("swap", |[r, g, b]| [b, g, r]),
        ("grey", |[r, g, b]| [0.3 * r + 0.6 * g + 0.1 * b; 3]),
        ("negative", |color| color.map(|v| 1.0 - v)),
    ];
    let folder = tempfile::tempdir().unwrap();
    let image = Pixels::photo(60, 40, 1).out_of_range();
    let level = |index: usize| (index % SIZE) as f64 / (SIZE - 1) as f64;
    for (name, look) in looks {
        let lattice: Vec<_> = (0..SIZE.pow(3)).map(|i| look([i, i / SIZE, i / SIZE / SIZE].map(level))).collect();
        let curves: Vec<_> = (0..SIZE).map(|i| [level(i); 3]).collect();
        let path = folder.path().join(format!("{name}.cube"));
        let text = format!("LUT_1D_SIZE {SIZE}\nLUT_3D_SIZE {SIZE}\n{}{}", rows(&curves), rows(&lattice));
        std::fs::write(&path, text).unwrap();
        let expected = image.map(|_, _, [r, g, b, a]| {
            let [r, g, b] = look([r, g, b].map(f64::from)).map(|v| v as f32);
            [r, g, b, a]
        });
        super::edited(&image, &[&format!("lut:file={}", path.display())]).assert_close(&expected, 3e-6, name);
    }
}
