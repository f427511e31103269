//! Lookup tables as people have them.

use super::table::UNIT_DOMAIN;
use super::*;
use crate::io::fixtures;

const PLAIN: &str = "LUT_1D_SIZE 2\nDOMAIN_MAX 1 2 4\n0 0.25 0\n1 1 -0.5\n";

fn parse(text: &str) -> Result<Cube, CubeError> {
    Cube::from_bytes(text.as_bytes())
}

/// A look that tells the three axes apart, as rows in which red changes fastest.
fn rotated_channels(size: usize) -> Vec<[f32; 3]> {
    let level = |index: usize| (index % size) as f32 / (size - 1) as f32;
    (0..size.pow(3)).map(|row| [level(row / size), level(row / size / size), level(row)]).collect()
}

#[track_caller]
fn assert_lattice(cube: Cube, expected: &[[f32; 3]], tolerance: f32) {
    let lattice = cube.lattice.unwrap();
    assert_eq!((lattice.size.pow(3), lattice.values.len()), (expected.len(), 3 * expected.len()));
    assert_eq!((cube.curves, lattice.domain), (None, UNIT_DOMAIN));
    for (found, expected) in lattice.values.iter().zip(expected.as_flattened()) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

#[test]
fn files_as_people_have_them_read_alike() {
    let curves = Lookup { size: 2, domain: [[0.0; 3], [1.0, 2.0, 4.0]], values: vec![0.0, 0.25, 0.0, 1.0, 1.0, -0.5] };
    let expected = Cube { curves: Some(curves), lattice: None };
    let marked = format!("\u{feff}{PLAIN}");
    let files = [
        PLAIN.into(),
        marked.replace('\n', " \r\n\r\n").replace(' ', "\t").into(),
        format!("# by hand\rTITLE \"No. #1\"\r{}", PLAIN.replace('\n', " # note\r").replace("0.25", "+2.5e-1")).into(),
        format!("{PLAIN}\u{1a}").to_lowercase().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [b"TITLE \"caf\xe9\"\n", PLAIN.trim_end().as_bytes()].concat(),
    ];
    for file in files {
        assert_eq!(Cube::from_bytes(&file).as_ref(), Ok(&expected));
    }
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    for (from, to, expected) in [
        ("0.25", "0,25", "line 3: \"0,25\" is not a number"),
        ("0 0.25", "NaN 0.25", "line 3: \"NaN\" is not a number"),
        ("1 1 -0.5", "1 1", "line 4: expected 3 numbers, and found 2"),
        ("1 1 -0.5\n", "", "line 3: the file ends after 1 of 2 rows"),
        ("-0.5\n", "0\n0 0 0\n", "line 5: there are more than"),
        ("1D_SIZE 2", "3D_SIZE 99999", "line 1: LUT_3D_SIZE must be"),
        ("LUT_1D_SIZE 2\n", "", "line 2: LUT_1D_SIZE or LUT_3D_SIZE must come before"),
        ("MAX 1 2 4", "MAX 1 0 4", "DOMAIN_MIN must be under"),
        ("DOMAIN_MAX", "LUT_SHAPER", "line 2: \"LUT_SHAPER\" is not a keyword"),
    ] {
        let problem = parse(&PLAIN.replace(from, to)).unwrap_err().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_table_for_video_s_range_gets_black_at_64_and_white_at_940() {
    let identity = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";
    let black_and_white = |flags: &str| {
        let Lookup { domain: [min, max], values, .. } = parse(&format!("{flags}{identity}")).unwrap().curves.unwrap();
        let look_up = |input: f32| values[0] + (values[3] - values[0]) * (input - min[0]) / (max[0] - min[0]);
        [0.0, 1.0].map(|input| (look_up(input) * 1023.0).round())
    };
    assert_eq!(black_and_white("LUT_IN_VIDEO_RANGE\n"), [64.0, 940.0]);
    assert_eq!(black_and_white("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n"), [0.0, 1023.0]);
}

#[test]
fn a_cube_of_codes_is_refused_and_one_of_linear_light_is_not() {
    let with_curve = |header: &str, curve: fn(f32) -> f32| {
        let rows: String = (0..=32).map(|i| format!("{0} {0} {0}\n", curve(i as f32 / 32.0))).collect();
        parse(&format!("LUT_1D_SIZE 33\n{header}\n{rows}"))
    };
    assert_eq!(with_curve("", |x| 255.0 * x), Err(CubeError::WrongScale { largest: 255.0 }));
    assert_eq!(with_curve("DOMAIN_MAX 255 255 255", |x| 255.0 * x * x), Err(CubeError::WrongScale { largest: 255.0 }));
    assert_eq!(with_curve("", |x| (1023.0 * x.powi(20)).round()), Err(CubeError::WrongScale { largest: 1023.0 }));
    // ACEScc, which runs to 222.
    assert!(with_curve("", |x| (17.52 * x - 9.72).exp2()).is_ok());
}

#[test]
fn a_3dl_is_read_at_its_depth_with_blue_changing_fastest() {
    let rows = |white: f32| {
        let code = |index: usize| ((index % 5) as f32 / 4.0 * white).round();
        (0..125).map(|row| format!("{} {} {}\n", code(row / 5), code(row), code(row / 25))).collect::<String>()
    };
    let mesh = "0 256 512 768 1023\n";
    for text in [
        format!("# Photoshop\n{mesh}{}", rows(4095.0)),
        format!("{mesh}{}", rows(1023.0)),
        format!("3DMESH\nMesh 2 16\n{mesh}{}\nLUT8\ngamma 1.0\n", rows(65535.0)),
        rows(4095.0),
    ] {
        assert_lattice(parse(&text).unwrap(), &rotated_channels(5), 5e-4);
    }
    let dark: Vec<_> = rotated_channels(5).iter().map(|row| row.map(|value| value * 1000.0 / 4095.0)).collect();
    assert_lattice(parse(&format!("3DMESH\nMesh 2 12\n{mesh}{}", rows(1000.0))).unwrap(), &dark, 1e-6);

    let refusal = |text: String| parse(&text).unwrap_err().to_string();
    assert!(refusal(format!("{mesh}0 0 0\n")).contains("has 125 rows, and this has 1"));
    assert!(refusal(format!("0 100 300 600 1023\n{}", rows(4095.0))).contains("not evenly spaced"));
}

#[test]
fn an_image_is_read_as_a_hald_table_or_as_tiles() {
    let image = |side: u32, pixels: &[[f32; 3]]| {
        let bytes: Vec<u8> = pixels.as_flattened().iter().map(|value| (value * 255.0).round() as u8).collect();
        Cube::from_bytes(&fixtures::tiff(side, side, &[8; 3], 2, &bytes, |_| {}))
    };
    let look = rotated_channels(16);
    assert_lattice(image(64, &look).unwrap(), &look, 1e-6);

    let in_tiles = |x: usize, y: usize| look[x % 16 + 16 * (y % 16) + 256 * (x / 16 + 4 * (y / 16))];
    let tiles: Vec<_> = (0..64 * 64).map(|i| in_tiles(i % 64, i / 64)).collect();
    assert_lattice(image(64, &tiles).unwrap(), &look, 1e-6);

    let grey = Cube::from_bytes(&fixtures::tiff(8, 8, &[8], 1, &[51; 64], |_| {}));
    assert_lattice(grey.unwrap(), &[[0.2; 3]; 64], 1e-6);
    assert_eq!(image(10, &look[..100]), Err(CubeError::NotHald { width: 10, height: 10 }));
}

#[test]
fn an_oversized_file_is_called_too_large() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(Cube::MAX_FILE_BYTES + 1).unwrap();
    assert!(
        crate::io::read_limited(file.path(), Cube::MAX_FILE_BYTES)
            .unwrap_err()
            .to_string()
            .ends_with("too large: the limit for this kind of file is 500 MB")
    );
}
