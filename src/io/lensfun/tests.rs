use super::name::LensName;
use super::{Database, Match};
use crate::io::Shot;

/// Lenses under names of the kinds that Lensfun has, each with one invented measurement.
const LENSES: [(&str, &str, &str); 17] = [
    ("Canon", "Canon EF-S 18-55mm f/3.5-5.6 IS", "Canon EF"),
    ("Canon", "Canon EF-S 18-55mm f/3.5-5.6 IS II", "Canon EF"),
    ("Canon", "Canon EF 300mm f/4L IS USM", "Canon EF"),
    ("Canon", "Canon EF 300mm f/4L IS USM + 1.4x extender", "Canon EF"),
    ("Canon", "Canon EF 28-135mm f/3.5-5.6 IS USM", "Canon EF"),
    ("Sigma", "Sigma 150-600mm f/5-6.3 DG OS HSM | C", "Canon EF"),
    ("Sigma", "Sigma 17-70mm f/2.8-4 DC Macro OS HSM", "Canon EF"),
    ("Sigma", "Sigma 17-70mm f/2.8-4 DC Macro OS HSM Contemporary", "Canon EF"),
    ("Tamron", "Tamron SP 90mm f/2.8 Di VC USD Macro 1:1", "Canon EF"),
    ("Tamron", "Tamron SP 90mm f/2.8 Di VC USD Macro 1:1 F004", "Canon EF"),
    ("Nikon", "Nikon AF-S Zoom-Nikkor 24-70mm f/2.8G ED 147", "Nikon F"),
    ("Tamron", "E 35mm F2.8 F053", "Sony E"),
    ("Sony", "FE 35mm f/1.8", "Sony E"),
    ("Fujifilm", "XF27mmF2.8", "Fujifilm X"),
    ("Panasonic", "Lumix G Vario 12-32mm f/3.5-5.6 Asph. Mega OIS", "Micro 4/3"),
    ("Olympus", "Olympus M.Zuiko Digital ED 12-40mm f/2.8 Pro", "Micro 4/3"),
    ("Fujian", "35mm f/1.7", "C"),
];

fn database() -> Database {
    let lens = |(maker, model, mount): (&str, &str, &str)| {
        format!(
            "<lens><maker>{maker}</maker><model>{model}</model><mount>{mount}</mount><cropfactor>1</cropfactor>\
             <calibration><distortion model=\"poly3\" focal=\"30\" k1=\"0.01\"/></calibration></lens>"
        )
    };
    Database::parse(&format!("<lensdatabase>{}</lensdatabase>", LENSES.map(lens).concat())).unwrap()
}

fn fixture() -> Database {
    Database::parse(include_str!("../../../tests/fixtures/lenses.xml")).unwrap()
}

fn shot(make: &str, model: &str, lens: &str) -> Shot {
    let lens = (!lens.is_empty()).then(|| lens.to_owned());
    Shot { make: make.to_owned(), model: model.to_owned(), lens, aspect: 1.5, ..Shot::default() }
}

#[test]
fn a_names_numbers_are_read_however_they_are_written() {
    for (name, focal_lengths, apertures) in [
        ("EF-S18-55mm f/3.5-5.6 IS II", [18.0, 55.0], [3.5, 5.6]),
        ("XF18-135mmF3.5-5.6R LM OIS WR", [18.0, 135.0], [3.5, 5.6]),
        ("LEICA DG NOCTICRON 42.5/F1.2", [42.5; 2], [1.2; 2]),
        ("24.0-70.0 mm f/2.8", [24.0, 70.0], [2.8; 2]),
        ("Summicron-M 1:2/50", [50.0; 2], [2.0; 2]),
        ("Distagon T* 2,8/21 ZE", [21.0; 2], [2.8; 2]),
        ("AF 56/1.7 XF", [56.0; 2], [1.7; 2]),
        ("TAMRON SP 90mm F/2.8 Di VC USD MACRO1:1 F004", [90.0; 2], [2.8; 2]),
        ("Tokina AT-X 11-20 F2.8 PRO DX (AF 11-20mm f/2.8)", [11.0, 20.0], [2.8; 2]),
    ] {
        let parsed = LensName::parse(name);
        assert_eq!((parsed.focal_lengths, parsed.apertures), (Some(focal_lengths), Some(apertures)), "{name}");
    }
}

#[test]
fn any_text_is_a_name_without_a_panic() {
    let pieces = ["1", "0", "2.8", "-", "/", "f", "F/", "mm", " ", "1:", ",", "é", "×", "İ", "½", ".", "+", "[II]"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let name: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(LensName::parse(&name).words.iter().all(|word| !word.is_empty()), "{name}");
    }
}

#[test]
fn the_names_that_cameras_write_find_their_lenses() {
    let database = database();
    for (make, written, index) in [
        ("Canon", "EF-S18-55mm f/3.5-5.6 IS", 0),
        ("Canon", "EF-S18-55mm f/3.5-5.6 IS II", 1),
        ("SONY", "EF300mm f/4L IS USM", 2),
        ("Canon", "EF300mm f/4L IS USM +1.4x", 3),
        ("Canon", "Canon EF 28-135mm f/3.5-5.6 IS", 4),
        ("Canon", "150-600mm F5-6.3 DG OS HSM | Contemporary 015", 5),
        ("Canon", "Sigma 17-70mm f/2.8-4 DC Macro OS HSM", 6),
        ("Canon", "17-70mm F2.8-4 DC MACRO OS HSM | Contemporary 013", 7),
        ("NIKON CORPORATION", "AF-S Nikkor 24-70mm f/2.8G ED", 10),
        ("SONY", "E 35mm F2.8 F053", 11),
        ("SONY", "Sony FE 35mm F1.8", 12),
        ("OLYMPUS IMAGING CORP.", "LUMIX G VARIO 12-32/F3.5-5.6", 14),
        ("OM Digital Solutions", "OLYMPUS M.12-40mm F2.8", 15),
    ] {
        let Match::Certain(lens) = database.identify(&shot(make, "", written)) else { panic!("{written}") };
        assert_eq!(lens.model, LENSES[index].1, "{written}");
    }
}

#[test]
fn a_lens_that_is_only_like_one_in_the_data_is_offered_and_not_applied() {
    let database = database();
    for (make, written) in [
        ("Canon", "EF-S18-55mm f/3.5-5.6 IS STM"),
        ("Canon", "EF-S18-55mm"),
        ("Canon", "EF300mm f/4L USM"),
        ("Canon", "EF300mm f/4L IS USM +2x"),
        ("Canon", "150-600mm F5-6.3 DG OS HSM | Sports 014"),
        ("Canon", "TAMRON SP 90mm F/2.8 Di VC USD MACRO1:1 F017"),
        ("NIKON CORPORATION", "24.0-70.0 mm f/2.8"),
        ("SONY", "E 35mm F2.8"),
        ("SONY", "AF 35/1.8 FE"),
        ("FUJIFILM", "AF 27/2.8 XF"),
        ("OM Digital Solutions", "OM 12-40mm F2.8 II"),
        ("Panasonic", "35mm f/1.7"),
    ] {
        assert!(matches!(database.identify(&shot(make, "", written)), Match::Doubtful { .. }), "{written}");
    }
    for written in ["Sigma 24-70mm f/2.8", "EF300mm f/2.8L IS USM", "EF-S18-135mm f/3.5-5.6 IS", "Pinhole"] {
        assert!(matches!(database.identify(&shot("Canon", "", written)), Match::None), "{written}");
    }
}

#[test]
fn a_profile_that_cannot_hold_for_the_photo_is_only_offered() {
    let database = fixture();
    let kit = |model| shot("Canon", model, "EF-S19-44mm f/3.5-5.6 IS");
    assert!(matches!(database.identify(&kit("Canon EOS Small")), Match::Certain(_)));
    for shot in [kit("Canon EOS Full"), Shot { focal_length: Some(88.0), ..kit("Canon EOS Small") }] {
        assert!(matches!(database.identify(&shot), Match::Doubtful { .. }), "{shot:?}");
    }
}

#[test]
fn the_crop_factor_is_the_cameras_or_its_forerunners_or_the_photos() {
    let database = fixture();
    for (model, stated, expected) in [
        ("Canon EOS Small", Some(1.5), Some(1.6)),
        ("EOS Small Mark II", None, Some(1.6)),
        ("Canon EOS Full", Some(1.6), Some(1.6)),
        ("Canon EOS Smaller", Some(2.0), Some(2.0)),
        ("Canon Pocket", Some(5.0), Some(4.8)),
        ("Canon Pocket", Some(12.2), Some(12.2)),
        ("Canon Pocket II", None, None),
    ] {
        assert_eq!(
            database.crop_factor(&Shot { crop_factor: stated, ..shot("Canon", model, "") }),
            expected,
            "{model}"
        );
    }
}

#[test]
fn a_file_that_is_cut_short_or_foreign_is_named_and_the_others_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let whole = include_str!("../../../tests/fixtures/lenses.xml");
    for (name, text) in [("a.xml", &whole[..1500]), ("b.xml", "<svg/>"), ("c.xml", &format!("\u{feff}{whole}"))] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let database = Database::read(&[folder.path().to_owned()]);
    assert_eq!(database.lenses.len(), 4);
    let [first, second] = &database.problems[..] else { panic!("{:?}", database.problems) };
    assert!(first.contains("a.xml") && second.contains("b.xml") && second.contains("not one of Lensfun's"));
}

/// lensfunpy's strict search finds 232 of them. It also needs Debian's `liblensfun-data-v1`.
#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_names_find_more_lenses_than_lensfun_does() {
    let images = std::path::PathBuf::from(std::env::var_os("DARKSLIDE_TEST_IMAGES").unwrap());
    let table = std::fs::read_to_string(images.join("../cameras/lenses.tsv")).unwrap();
    let database = Database::read(&["/usr/share/lensfun/version_1".into()]);
    assert_eq!(database.problems, [""; 0]);
    let mut found = 0;
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()).filter(|row| !row[2].is_empty()) {
        let shot = Shot { focal_length: row[3].parse().ok(), ..shot(row[0], row[1], row[2]) };
        found += usize::from(matches!(database.identify(&shot), Match::Certain(_)));
    }
    assert!(found >= 300, "{found}");
}
