//! Which of the database's lenses took a photo.
//!
//! A wrong profile bends straight lines, so it is worse than none. Two names are one lens only if their numbers and
//! makers agree and so do all their words, apart from those that are known to tell no two lenses apart.

use std::collections::BTreeSet;
use std::ops::Range;

use super::camera::{Camera, is_fixed};
use super::name::LensName;
use super::{Database, Lens, brand};
use crate::io::Shot;

/// Words that one name may have and the other lack.
const FILLERS: &str = "conv converter digital ed ext extender if lens mark model pancake smc teleconverter vario zoom";
/// More of those, for one maker's lenses.
const MAKERS_FILLERS: [(&str, &str); 8] = [
    ("olympus", "fisheye is macro pro"),
    ("panasonic", "asph elmar elmarit hd macro mega nocticron ois power summilux x"),
    ("pentax", "al"),
    ("samsung", "2d 3d ois"),
    ("sigma", "asph"),
    ("sony", "distagon planar sonnar t tessar"),
    ("tamron", "af asph ld macro sp xr"),
    ("tokina", "af sd"),
];

/// Sigma's lines. Like a model's code, they are often left out, but two that differ are two lenses.
const LINES: [&str; 3] = ["art", "contemporary", "sports"];

/// Names that lenses go by, and the name under which Lensfun has the same glass.
const SAME_GLASS: [(&str, &str); 9] = [
    ("Canon EF 28-135mm f/3.5-5.6 IS", "Canon EF 28-135mm f/3.5-5.6 IS USM"),
    ("Nikon AF-P DX 18-55mm f/3.5-5.6G", "Nikon AF-P DX 18-55mm f/3.5-5.6G VR"),
    ("smc Pentax-DA L 18-55mm f/3.5-5.6", "Pentax-DA 18-55mm f/3.5-5.6 AL II L WR"),
    ("smc Pentax-DA 18-55mm f/3.5-5.6 AL II", "Pentax-DA 18-55mm f/3.5-5.6 AL II L WR"),
    ("smc Pentax-DA 18-55mm f/3.5-5.6 AL WR", "Pentax-DA 18-55mm f/3.5-5.6 AL II L WR"),
    // These have no stabiliser in some mounts, and their names then lack its letters.
    ("Sigma 18-200mm f/3.5-6.3 DC Macro HSM", "Sigma 18-200mm f/3.5-6.3 DC Macro OS HSM"),
    ("Sigma 18-250mm f/3.5-6.3 DC Macro HSM", "Sigma 18-250mm f/3.5-6.3 DC Macro OS HSM"),
    ("Sigma 18-300mm f/3.5-6.3 DC Macro HSM", "Sigma 18-300mm f/3.5-6.3 DC Macro OS HSM"),
    ("Sigma 17-70mm f/2.8-4 DC Macro HSM", "Sigma 17-70mm f/2.8-4 DC Macro OS HSM"),
];

/// A lens that was measured on a smaller sensor than the photo's says nothing of the photo's corners.
const LEAST_COVERAGE: f64 = 0.96;
/// The photo's crop factor over a measurement's, in the order in which Lensfun prefers them.
const NEARNESS: [Range<f64>; 5] = [1.0..1.01, 1.01..1.11, 1.11..1.31, 1.31..1.41, LEAST_COVERAGE..1.0];
/// Cameras round focal lengths, and some report a shorter one when they focus closely.
const FOCAL_SLACK: f64 = 1.12;
const MOST_OFFERS: usize = 4;
/// A lens whose name differs in more words than this is not worth offering.
const MOST_DIFFERENCES: usize = 2;

pub enum Match<'a> {
    Certain(&'a Lens),
    /// The likeliest comes first.
    Doubtful {
        offers: Vec<&'a Lens>,
        /// Completes "... is not applied, because".
        reason: &'static str,
    },
    None,
}

/// How a lens's name compares with the photo's, given that their numbers and makers do not rule it out.
struct Candidate<'a> {
    lens: &'a Lens,
    /// The words that matter, and that only one of the names has.
    differences: usize,
    is_same: bool,
    /// Each name has a code or a line, and they are not the same.
    is_other_edition: bool,
    has_edition: bool,
    is_same_line: bool,
}

impl Database {
    pub fn identify(&self, shot: &Shot) -> Match<'_> {
        let cameras = self.cameras(shot);
        let found = match &shot.lens {
            _ if cameras.first().is_some_and(|camera| is_fixed(&camera.mount)) => self.fixed_lens(shot, &cameras),
            Some(name) => self.named_lens(shot, name),
            None => Match::None,
        };
        let Match::Certain(lens) = found else { return found };
        let doubt = |reason| Match::Doubtful { offers: vec![lens], reason };
        if self.crop_factor(shot).is_some_and(|factor| !covers(lens, factor)) {
            return doubt("it was measured on a smaller sensor");
        }
        if let (Some(focal), Some([shortest, longest])) = (shot.focal_length, lens.focal_range())
            && !(shortest / FOCAL_SLACK..=longest * FOCAL_SLACK).contains(&focal)
        {
            return doubt("the photo's focal length is not one that this lens has");
        }
        found
    }

    /// The lens that the user chose, by its title or by any name that it is sure to have.
    pub fn chosen(&self, name: &str, shot: &Shot) -> Option<&Lens> {
        let name = name.trim();
        let is_it = |lens: &&Lens| lens.title.eq_ignore_ascii_case(name) || lens.model.eq_ignore_ascii_case(name);
        self.best_calibration(self.lenses.iter().filter(is_it), shot).or_else(|| match self.named_lens(shot, name) {
            Match::Certain(lens) => Some(lens),
            _ => None,
        })
    }

    fn fixed_lens(&self, shot: &Shot, cameras: &[&Camera]) -> Match<'_> {
        let on = |camera: &Camera| {
            let mount = camera.mount.clone();
            self.lenses.iter().filter(move |lens| lens.mounts.contains(&mount))
        };
        // The others are the same lens behind a converter, or at close range.
        let is_bare = |lens: &&Lens| !lens.model.contains([',', '+']);
        if cameras.iter().any(|camera| camera.mount != cameras[0].mount) {
            let offers = distinct(cameras.iter().flat_map(|camera| on(camera)).filter(is_bare));
            return doubtful(offers, "several cameras go by this name");
        }
        // Canon's compact cameras correct their JPEG files, and only the CHDK firmware gives their sensor's data.
        let for_raw = on(cameras[0]).find(|lens| shot.is_raw && lens.model.contains("CHDK"));
        for_raw
            .or_else(|| self.best_calibration(on(cameras[0]).filter(is_bare), shot))
            .map_or(Match::None, Match::Certain)
    }

    fn named_lens(&self, shot: &Shot, written: &str) -> Match<'_> {
        let name = LensName::parse(written);
        let mut candidates = self.candidates(shot, &name);
        if let Some(lens) = self.certain(&candidates, shot) {
            return Match::Certain(lens);
        }
        let same_glass = SAME_GLASS.iter().find(|(other, _)| is_same_name(&LensName::parse(other), &name));
        if let Some((_, known)) = same_glass
            && let Some(lens) = self.certain(&self.candidates(shot, &LensName::parse(known)), shot)
        {
            return Match::Certain(lens);
        }

        let has_only_numbers = name.words.is_empty();
        let maker = brand::of_company(&shot.make);
        candidates.retain(|it| self.fits(it.lens, shot) && (has_only_numbers || it.differences <= MOST_DIFFERENCES));
        candidates.sort_by_key(|it| (it.lens.maker != maker, it.differences));
        let titles = distinct(candidates.iter().map(|it| it.lens));
        let offers = titles.iter().filter_map(|lens| {
            self.best_calibration(self.lenses.iter().filter(|other| other.title == lens.title), shot)
        });
        let reason = if has_only_numbers {
            "the photo gives only the lens's numbers, which other lenses may share"
        } else {
            "its name is not quite the one in the photo"
        };
        doubtful(offers.collect(), reason)
    }

    fn candidates(&self, shot: &Shot, name: &LensName) -> Vec<Candidate<'_>> {
        let maker = brand::of_company(&shot.make);
        let nearest = |lens| Candidate::nearest(lens, name, &maker);
        let mut candidates: Vec<Candidate> = self.lenses.iter().filter_map(nearest).collect();
        // Without a maker, a name such as `E 30mm F2.8` means something only in its own mount.
        if name.brands.is_empty() && name.words.len() < 2 {
            candidates.retain(|it| self.fits(it.lens, shot));
        }
        candidates
    }

    fn certain<'a>(&'a self, candidates: &[Candidate<'a>], shot: &Shot) -> Option<&'a Lens> {
        let mut same: Vec<&Candidate> = candidates.iter().filter(|it| it.is_same).collect();
        // Where a lens has several editions, an entry that names none could be any of them.
        if same.iter().any(|it| it.is_other_edition) {
            same.retain(|it| it.has_edition && !it.is_other_edition);
        }
        if same.iter().any(|it| it.is_same_line) {
            same.retain(|it| it.is_same_line);
        }
        self.best_calibration(same.iter().map(|it| it.lens), shot)
    }

    /// Of one lens's entries, that which was measured on the sensor nearest to the photo's and no smaller.
    fn best_calibration<'a>(&self, entries: impl Iterator<Item = &'a Lens>, shot: &Shot) -> Option<&'a Lens> {
        let factor = self.crop_factor(shot).unwrap_or(1.0);
        let mount = self.camera_or_forerunner(shot).map(|camera| &camera.mount);
        entries.min_by_key(|lens| {
            let ratio = factor / lens.crop_factor;
            let nearness = NEARNESS.iter().position(|ratios| ratios.contains(&ratio)).unwrap_or(NEARNESS.len());
            let is_other_mount = mount.is_some_and(|mount| !lens.mounts.contains(mount));
            let is_other_name = shot.lens.as_ref().is_none_or(|name| !name.eq_ignore_ascii_case(&lens.model));
            (!covers(lens, factor), nearness, is_other_name, is_other_mount)
        })
    }

    /// Whether the lens goes on the photo's camera, or the camera is unknown.
    fn fits(&self, lens: &Lens, shot: &Shot) -> bool {
        let Some(camera) = self.camera_or_forerunner(shot) else { return true };
        let others = self.adaptable.get(&camera.mount).map_or(&[][..], Vec::as_slice);
        lens.mounts.iter().any(|mount| *mount == camera.mount || others.contains(mount))
    }
}

impl<'a> Candidate<'a> {
    /// By the nearest of the lens's names.
    fn nearest(lens: &'a Lens, wanted: &LensName, camera_maker: &str) -> Option<Self> {
        let names = lens.names.iter().filter(|name| numbers_agree(name, wanted));
        let candidates = names.filter_map(|name| Self::new(lens, name, wanted, camera_maker));
        candidates.min_by_key(|it| (!it.is_same, it.differences, !it.has_edition))
    }

    fn new(lens: &'a Lens, name: &LensName, wanted: &LensName, camera_maker: &str) -> Option<Self> {
        let makers: BTreeSet<&str> = name.brands.iter().copied().chain([lens.maker.as_str()]).collect();
        let is_its_maker = wanted.brands.iter().any(|brand| makers.contains(brand));
        if !wanted.brands.is_empty() && !is_its_maker {
            return None;
        }
        let is_filler = |word: &str| {
            let own = MAKERS_FILLERS.iter().filter(|(maker, _)| makers.contains(maker)).map(|(_, words)| *words);
            own.chain([FILLERS]).any(|words| words.split(' ').any(|filler| filler == word))
        };
        let unshared = || name.words.symmetric_difference(&wanted.words).filter(|word| !is_filler(word));
        let differences = unshared().filter(|word| !is_code(word) && !is_line(word)).count();
        // Cameras leave their own maker out. Another maker's lens may pose as one of those, so that must agree in full.
        let words_agree =
            if is_its_maker || makers.contains(camera_maker) { differences == 0 } else { name.words == wanted.words };
        let says_enough = is_its_maker || !wanted.words.is_empty();
        let conflict = |is_kind: fn(&str) -> bool| {
            let [own, other] = [name, wanted].map(|name| of_kind(name, is_kind));
            !own.is_empty() && !other.is_empty() && own.is_disjoint(&other)
        };
        let has_stray_code = !is_its_maker && of_kind(wanted, is_code).iter().any(|&code| !name.words.contains(code));
        Some(Self {
            lens,
            differences,
            is_same: words_agree
                && says_enough
                && !has_stray_code
                && wanted.apertures.is_some() == name.apertures.is_some(),
            is_other_edition: conflict(is_code) || conflict(is_line),
            has_edition: name.words.iter().any(|word| is_code(word) || is_line(word)),
            is_same_line: of_kind(name, is_line) == of_kind(wanted, is_line),
        })
    }
}

fn numbers_agree(a: &LensName, b: &LensName) -> bool {
    let near = |a: [f64; 2], b: [f64; 2], share: f64| (0..2).all(|end| (a[end] - b[end]).abs() <= share * a[end]);
    a.focal_lengths.zip(b.focal_lengths).is_some_and(|(a, b)| near(a, b, 0.001))
        && a.apertures.zip(b.apertures).is_none_or(|(a, b)| near(a, b, 0.025))
}

/// For the few names in [`SAME_GLASS`], with or without their maker.
fn is_same_name(known: &LensName, written: &LensName) -> bool {
    let mut unshared = known.words.symmetric_difference(&written.words);
    numbers_agree(known, written)
        && written.apertures.is_some()
        && written.brands.is_subset(&known.brands)
        && unshared.all(|word| FILLERS.split(' ').any(|filler| filler == word))
}

/// A maker's number for a model, such as `A007`, or the number that a camera knows it by.
fn is_code(word: &str) -> bool {
    word.bytes().filter(u8::is_ascii_digit).count() >= 2 && !word.contains('.')
}

fn is_line(word: &str) -> bool {
    LINES.contains(&word)
}

fn of_kind(name: &LensName, is_kind: fn(&str) -> bool) -> BTreeSet<&str> {
    name.words.iter().map(String::as_str).filter(|word| is_kind(word)).collect()
}

fn covers(lens: &Lens, crop_factor: f64) -> bool {
    crop_factor >= LEAST_COVERAGE * lens.crop_factor
}

/// The first few with different titles.
fn distinct<'a>(lenses: impl Iterator<Item = &'a Lens>) -> Vec<&'a Lens> {
    let mut seen = BTreeSet::new();
    lenses.filter(|lens| seen.insert(&lens.title)).take(MOST_OFFERS).collect()
}

fn doubtful<'a>(offers: Vec<&'a Lens>, reason: &'static str) -> Match<'a> {
    if offers.is_empty() { Match::None } else { Match::Doubtful { offers, reason } }
}
