//! Whether a JPEG's scans are all there. libjpeg shows a progressive file that lacks its last ones without a word.

const SOS: u8 = 0xDA;
const EOI: u8 = 0xD9;
const PROGRESSIVE_FRAMES: [u8; 2] = [0xC2, 0xCA];

/// What a walk over all of a file's markers finds.
#[derive(Default)]
pub struct Scans {
    pub has_end_marker: bool,
    is_progressive: bool,
    /// Each component's identifier, and a bit for each of its 64 coefficients that is still to come in full.
    missing: Vec<(u8, u64)>,
}

impl Scans {
    pub fn find(file: &[u8]) -> Self {
        let mut scans = Self::default();
        let mut rest = file;
        loop {
            match *rest {
                [0xFF, EOI, ..] => return Self { has_end_marker: true, ..scans },
                [0xFF, marker @ (0xC0..=0xCF | SOS..=0xFE), high, low, ref tail @ ..] => {
                    let len = usize::from(u16::from_be_bytes([high, low])).saturating_sub(2);
                    let Some((payload, after)) = tail.split_at_checked(len) else { return scans };
                    if is_frame_header(marker) {
                        scans.start_frame(marker, payload);
                    } else if marker == SOS {
                        scans.add_scan(payload);
                    }
                    rest = after;
                }
                [_, ref tail @ ..] => rest = tail,
                [] => return scans,
            }
        }
    }

    /// Whether every coefficient has had its last scan start.
    pub fn are_all_present(&self) -> bool {
        self.missing.iter().all(|&(_, coefficients)| coefficients == 0)
    }

    fn start_frame(&mut self, marker: u8, header: &[u8]) {
        self.is_progressive = PROGRESSIVE_FRAMES.contains(&marker);
        let components = header.get(6..).unwrap_or_default().chunks_exact(3);
        self.missing = components.map(|component| (component[0], u64::MAX)).collect();
    }

    fn add_scan(&mut self, header: &[u8]) {
        let &[_, ref components @ .., first, last, precision] = header else { return };
        let has_lowest_bit = precision & 0x0F == 0;
        let finished = match (self.is_progressive, has_lowest_bit) {
            (false, _) => u64::MAX,
            (true, true) => (first..=last.min(63)).map(|coefficient| 1 << coefficient).sum(),
            (true, false) => 0,
        };
        for (identifier, coefficients) in &mut self.missing {
            if components.iter().step_by(2).any(|scanned| scanned == identifier) {
                *coefficients &= !finished;
            }
        }
    }
}

pub fn is_frame_header(marker: u8) -> bool {
    matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF)
}
