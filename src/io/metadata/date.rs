//! When a photo was taken, which may stand in any of a dozen fields.

use super::Metadata;
use super::exif::{self, Exif};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

enum Field {
    Exif(u16),
    Xmp(&'static str),
    Gps,
}

/// The most trusted first.
const TAKEN: [Field; 8] = [
    Field::Exif(exif::DATE_TAKEN),
    Field::Xmp("exif:DateTimeOriginal"),
    Field::Xmp("photoshop:DateCreated"),
    Field::Exif(exif::DATE_DIGITIZED),
    Field::Xmp("exif:DateTimeDigitized"),
    Field::Xmp("xmp:CreateDate"),
    Field::Xmp("dc:date"),
    Field::Gps,
];

const MODIFIED: [Field; 4] = [
    Field::Exif(exif::DATE_MODIFIED),
    Field::Xmp("xmp:ModifyDate"),
    Field::Xmp("tiff:DateTime"),
    Field::Xmp("xmp:MetadataDate"),
];

/// By the camera's clock, without a time zone.
#[derive(Clone, PartialEq, Debug)]
pub struct Date {
    /// As `YYYY-MM-DD`.
    pub day: String,
    /// As `HH:MM:SS`.
    pub time: Option<String>,
}

impl Metadata {
    /// When the photo was taken, or else when it was last changed.
    pub(in crate::io) fn date(&self) -> Option<Date> {
        self.taken().or_else(|| self.modified())
    }

    /// As `YYYY-MM-DD`.
    pub fn day(&self) -> Option<String> {
        Some(self.date()?.day)
    }

    /// By the camera's clock, in seconds since 1970, with the fraction that tells the frames of a burst apart.
    pub fn seconds(&self) -> Option<f64> {
        const FRACTION_TAKEN: u16 = 0x9291;
        let Date { day, time } = self.date()?;
        let fields = day.split('-').chain(time.as_deref().unwrap_or("0:0:0").split(':'));
        let numbers: Vec<i64> = fields.flat_map(str::parse).collect();
        let [year, month, day, hour, minute, second] = numbers.try_into().ok()?;
        // In a year that starts in March, the leap day comes last.
        let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
        let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
        let digits = self.exif.as_ref().and_then(|exif| exif.text(FRACTION_TAKEN));
        let fraction = digits.and_then(|digits| format!("0.{digits}").parse::<f64>().ok()).filter(|&part| part < 1.0);
        Some((((days * 24 + hour) * 60 + minute) * 60 + second) as f64 + fraction.unwrap_or(0.0))
    }

    pub(super) fn taken(&self) -> Option<Date> {
        TAKEN.iter().find_map(|field| self.date_in(field))
    }

    pub(super) fn modified(&self) -> Option<Date> {
        MODIFIED.iter().find_map(|field| self.date_in(field))
    }

    fn date_in(&self, field: &Field) -> Option<Date> {
        match *field {
            Field::Exif(tag) => Date::parse(&self.exif.as_ref()?.text(tag)?),
            Field::Xmp(name) => Date::parse(self.xmp.text(name)?),
            Field::Gps => Date::parse(&self.exif.as_ref().and_then(Exif::gps_day)?),
        }
    }
}

impl Date {
    /// Takes EXIF's `2019:05:04 10:00:00`, XMP's `2019-05-04T10:00+02:00`, IPTC's `20190504 100000` and PNG's
    /// `Sat, 04 May 2019 10:00:00 GMT`. A camera whose clock was never set writes zeros or blanks, which are no date.
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let lower = text.to_ascii_lowercase();
        let (year, month, day) = match MONTHS.iter().position(|month| lower.contains(month)) {
            Some(index) => {
                let day = take_number(&mut rest, 2)?;
                rest = rest.trim_start_matches(|c: char| !c.is_ascii_digit());
                (take_number(&mut rest, 4)?, index as u32 + 1, day)
            }
            None => (take_number(&mut rest, 4)?, take_number(&mut rest, 2)?, take_number(&mut rest, 2)?),
        };
        if year < 1000 || !(1..=12).contains(&month) || !(1..=31).contains(&day) {
            return None;
        }
        let time = rest.strip_prefix([' ', 'T']).and_then(parse_time);
        Some(Self { day: format!("{year}-{month:02}-{day:02}"), time })
    }

    pub fn to_xmp(&self) -> String {
        self.joined_by('T')
    }

    pub fn joined_by(&self, separator: char) -> String {
        match &self.time {
            Some(time) => format!("{}{separator}{time}", self.day),
            None => self.day.clone(),
        }
    }
}

fn parse_time(mut rest: &str) -> Option<String> {
    let hour = take_number(&mut rest, 2).filter(|&hour| hour <= 24)?;
    let minute = take_number(&mut rest, 2).filter(|&minute| minute < 60)?;
    // A minus starts the time zone.
    let second = if rest.starts_with('-') { 0 } else { take_number(&mut rest, 2).unwrap_or(0).min(59) };
    Some(format!("{hour:02}:{minute:02}:{second:02}"))
}

/// Takes up to `max_digits` digits from the start of `rest`, after any separator.
fn take_number(rest: &mut &str, max_digits: usize) -> Option<u32> {
    let text = rest.strip_prefix([':', '-', '/', '.']).unwrap_or(rest);
    let (digits, after) = text.split_at(text.bytes().take(max_digits).take_while(u8::is_ascii_digit).count());
    *rest = after;
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_as_each_standard_writes_it() {
        for (text, expected) in [
            ("2019:05:04 10:20:30", Some("2019-05-04T10:20:30")),
            ("2019-05-04T10:20:30.5+02:00", Some("2019-05-04T10:20:30")),
            ("2019-05-04T10:20-05:00", Some("2019-05-04T10:20:00")),
            ("20190504 102030-0500", Some("2019-05-04T10:20:30")),
            ("Sat, 4 May 2019 10:20:30 GMT", Some("2019-05-04T10:20:30")),
            ("2019/5/4", Some("2019-05-04")),
            ("2019:05:04 \x1b[2J", Some("2019-05-04")),
            ("0000:00:00 00:00:00", None),
            ("    :  :     :  :  ", None),
            ("2019:13:04 10:20:30", None),
            ("2019", None),
        ] {
            assert_eq!(Date::parse(text).map(|date| date.to_xmp()).as_deref(), expected, "{text}");
        }
    }
}
