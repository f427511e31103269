use super::images;
use crate::testing::{Pixels, engine, engines, export, to_encoded, to_linear};

#[test]
fn exposure_multiplies_linear_light() {
    let ramp = Pixels::from_fn(4096, 3, |x, y| [x as f32 / 4095.0 * [1.0, -1.0, 0.05][y as usize], 0.0, 1.0, 0.5]);
    for engine in &mut engines() {
        for ev in [-3.0, 0.0, 0.7, 2.0] {
            let expose = |v: f32| to_encoded(to_linear(v.into()) * f64::exp2(ev)) as f32;
            let expected = ramp.map(|_, _, [r, g, b, a]| [expose(r), expose(g), expose(b), a]);
            export(engine, &ramp.edit(&[&format!("exposure:ev={ev}")])).assert_close(&expected, 1e-6, ev);
        }
    }
}

#[test]
fn value_invert_matches_gegls_formula() {
    let special = [
        [0.0, 0.0, 0.0, 1.0],
        [1e-4, 0.0, 0.0, 1.0],
        [0.3, 0.3, 0.3, 0.0],
        [0.0, -0.5, -0.1, 1.0],
        [2.0, 1.0, 0.5, 0.5],
    ];
    let special = Pixels { width: 5, height: 1, values: special.to_vec() };
    for engine in &mut engines() {
        for image in images()[..2].iter().chain([&special]) {
            let expected = image.map(|_, _, [r, g, b, a]| {
                let top = f64::from(r.max(g).max(b));
                let invert = |v: f32| if top == 0.0 { 1.0 } else { ((1.0 - top) * f64::from(v) / top) as f32 };
                [invert(r), invert(g), invert(b), a]
            });
            export(engine, &image.edit(&["value-invert"])).assert_close(&expected, 1e-6, "value-invert");
        }
    }
}

#[test]
fn pad_follows_numpys_index_rules_even_when_wider_than_the_image() {
    let image = Pixels::photo(7, 5, 1).transparent();
    for engine in &mut engines() {
        for mode in ["constant", "replicate", "mirror", "wrap"] {
            let index = |i: i32, n: i32| match (mode, i.rem_euclid(2 * n)) {
                ("wrap", _) => i.rem_euclid(n),
                ("mirror", t) => t.min(2 * n - 1 - t),
                _ => i,
            };
            let expected = Pixels::from_fn(7 + 23 + 2, 5 + 1 + 17, |x, y| match (x - 23, y - 1) {
                (0..7, 0..5) => image.at(x - 23, y - 1),
                _ if mode == "constant" => [1.0, 0.2, 0.0, 0.6],
                (i, j) => image.at(index(i, 7), index(j, 5)),
            });
            let step = format!("pad:left=23,top=1,right=2,bottom=17,mode={mode},color=#ff330099");
            export(engine, &image.edit(&[&step])).assert_close(&expected, 0.0, mode);
        }
    }
}

#[test]
fn shuffle_copies_each_lane_of_the_image_and_of_the_padded_original() {
    let image = Pixels::photo(31, 9, 1).transparent();
    for engine in &mut engines() {
        let original = export(engine, &image.edit(&["pad:left=4,mode=mirror"]));
        let edited = export(engine, &image.edit(&["value-invert", "pad:left=4,mode=mirror"]));
        for order in ["brba", "abgr", "01rr", "RGBA", "A1gR", "Bb0G"] {
            let expected = edited.map(|x, y, pixel| {
                let lanes = [&pixel[..], &original.at(x, y), &[0.0, 1.0]].concat();
                std::array::from_fn(|k| lanes["rgbaRGBA01".find(&order[k..=k]).unwrap()])
            });
            let edit = image.edit(&["value-invert", "pad:left=4,mode=mirror", &format!("shuffle:order={order}")]);
            export(engine, &edit).assert_close(&expected, 0.0, order);
        }
    }
}

#[test]
fn a_second_file_is_scaled_to_cover_and_named_when_missing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("second.png");
    let step = format!("shuffle:order=RGBA,second={}", path.display());
    let error = Pixels::photo(4, 4, 1).edit(&[&step]).outcome().unwrap_err().to_string();
    assert!(error.contains("step 1") && error.contains("second.png"), "{error}");

    // A square view of it must show the green middle third, from edge to edge.
    image::RgbImage::from_fn(300, 100, |x, _| if (90..210).contains(&x) { [0, 255, 0] } else { [255, 0, 0] }.into())
        .save(&path)
        .unwrap();
    for side in [33, 100, 250] {
        let green = Pixels::from_fn(side, side, |_, _| [0.0, 1.0, 0.0, 1.0]);
        export(&mut engine(), &Pixels::photo(side, side, 1).edit(&[&step])).assert_close(&green, 1e-6, side);
    }
    let same_size = export(&mut engine(), &Pixels::photo(300, 100, 1).edit(&[&step]));
    assert_eq!([same_size.at(89, 0), same_size.at(90, 0)], [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]);
}

#[test]
fn opacity_mixes_and_a_masked_channel_keeps_its_bits() {
    let (image, engine) = (Pixels::photo(33, 20, 1), &mut engine());
    let full = export(engine, &image.edit(&["exposure:ev=1"]));
    let result = export(engine, &image.edit(&["exposure:ev=1,opacity=0.25,channels=rb"]));
    let mixed = |x, y, c: usize| 0.75 * image.at(x, y)[c] + 0.25 * full.at(x, y)[c];
    result.assert_close(&image.map(|x, y, [_, g, _, a]| [mixed(x, y, 0), g, mixed(x, y, 2), a]), 1e-6, "opacity");
    assert!(result.values.iter().zip(&image.values).all(|(a, b)| a[1] == b[1] && a[3] == 1.0));
    export(engine, &image.edit(&["canny:opacity=0"])).assert_close(&image, 0.0, "opacity 0");
    let faded = export(engine, &image.edit(&["pad:left=1,color=#ffffff,opacity=0.5"]));
    assert_eq!((faded.at(0, 0), faded.at(1, 0)[3]), ([1.0, 1.0, 1.0, 0.5], 1.0));
}
