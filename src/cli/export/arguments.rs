//! The options of `darkslide export`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::cli::stack::Stack;
use crate::document::Label;
use crate::document::export::{
    Corner, DEFAULT_QUALITY, MAX_DPI, MAX_LONG_EDGE, Options, Sharpening, Template, Watermark,
};
use crate::filters::{parse_color, unknown};
use crate::io::{Depth, Format, GainMapChoice, MetadataChoice, OutputSpace, Subsampling};
use crate::recipe::MOST_STARS;

#[derive(clap::Args)]
pub struct Arguments {
    /// Photos, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    pub(super) inputs: Vec<PathBuf>,
    /// A file, whose extension picks the format; or a folder, with --format
    #[arg(short, long, value_name = "PATH")]
    pub(super) output: PathBuf,
    /// The format for a folder: jpg, png, tif, webp, avif, jxl or exr
    #[arg(long, value_name = "EXT", value_parser = parse_format)]
    format: Option<Format>,
    #[arg(long, value_name = "TEMPLATE", help = format!("The names in a folder: {} [default: {{name}}]", Template::HELP))]
    pub(super) name: Option<Template>,
    /// Give a number to a name that is taken, on disk or in this batch
    #[arg(long, conflicts_with = "overwrite")]
    pub(super) unique: bool,
    /// Subfolders too, mirrored under the output folder
    #[arg(long)]
    pub(super) recursive: bool,
    /// Scale larger results down to fit inside this size
    #[arg(long, value_name = "WxH", value_parser = parse_fit)]
    fit: Option<[u32; 2]>,
    /// Sharpen after resizing, for where the picture will be seen
    #[arg(long, default_value = "none", ignore_case = true, value_parser = one_of(Sharpening::ALL, Sharpening::name))]
    sharpen: Sharpening,
    /// Lay this image on each picture
    #[arg(long, value_name = "FILE", group = "mark")]
    pub(super) watermark: Option<PathBuf>,
    /// Write these words on each picture
    #[arg(long, value_name = "TEXT", group = "mark")]
    watermark_text: Option<String>,
    /// Where the watermark goes [default: bottom-right]
    #[arg(long, value_name = "PLACE", requires = "mark", ignore_case = true, value_parser = one_of(Corner::ALL, Corner::name))]
    watermark_at: Option<Corner>,
    /// The watermark's width, in percent of the picture's [default: 20]
    #[arg(long, value_name = "PERCENT", requires = "mark", value_parser = parse_quality)]
    watermark_width: Option<u8>,
    /// The watermark's opacity [default: 100]
    #[arg(long, value_name = "PERCENT", requires = "mark", value_parser = parse_quality)]
    watermark_opacity: Option<u8>,
    /// The resolution tag, in pixels an inch [default: the source's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_DPI)))]
    dpi: Option<u32>,
    /// Lower the quality until the file is no larger than this, such as 500k or 2M
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    max_size: Option<u64>,
    /// Only the photos that have this colour label
    #[arg(long, ignore_case = true, value_parser = one_of(Label::ALL, Label::name))]
    pub(super) label: Option<Label>,
    /// Scale larger results down to this many pixels on their long edge
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_LONG_EDGE)))]
    long_edge: Option<u32>,
    /// Only the photos that have at least this many stars, and are not rejected
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=i64::from(MOST_STARS)))]
    pub(super) stars: Option<u8>,
    /// A folder's rejects too, which are otherwise left out
    #[arg(long)]
    pub(super) rejected: bool,
    #[command(flatten)]
    pub(super) stack: Stack,
    /// Bits for each sample [default: the source's, where the format has it]
    #[arg(long, value_parser = one_of([Depth::U8, Depth::U16, Depth::F32], depth_name))]
    depth: Option<Depth>,
    /// Dither when reducing to 8 bits, so that gradients show no bands. An unedited 8-bit photo stays as it is
    #[arg(long)]
    dither: bool,
    /// For JPEG, WebP, AVIF and JPEG XL: 1 to 100
    #[arg(long, value_name = "N", default_value_t = DEFAULT_QUALITY, value_parser = parse_quality)]
    quality: u8,
    /// Write WebP or JPEG XL without loss
    #[arg(long)]
    lossless: bool,
    /// JPEG's colour resolution. auto is 444 from quality 90 up, and 420 below
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = one_of(Subsampling::ALL, Subsampling::name))]
    subsampling: Subsampling,
    /// The colour space, whose profile is embedded
    #[arg(long, default_value = "srgb", ignore_case = true, value_parser = one_of(OutputSpace::ALL, OutputSpace::name))]
    color_space: OutputSpace,
    /// Which metadata to carry over. no-gps keeps only the camera, lens, exposure, date, caption, keywords and rights
    #[arg(long, default_value = "no-gps", ignore_case = true, value_parser = one_of(MetadataChoice::ALL, MetadataChoice::name))]
    metadata: MetadataChoice,
    /// The gain map for HDR screens, in a JPEG. keep carries the photo's own; make also derives one from a RAW's or an HDR photo's highlights
    #[arg(long, default_value = "keep", ignore_case = true, value_parser = one_of(GainMapChoice::ALL, GainMapChoice::name))]
    gain_map: GainMapChoice,
    /// What shows through transparency in a JPEG
    #[arg(long, value_name = "#RRGGBB", default_value = "#ffffff", value_parser = parse_background)]
    background: [u8; 3],
    /// Replace existing files. An input is never replaced, and among the photos a batch replaces only its own exports
    #[arg(long)]
    pub(super) overwrite: bool,
    /// Also write the recipe that was used
    #[arg(long, value_name = "FILE")]
    pub(super) save_recipe: Option<PathBuf>,
    /// Also write the kernels' timings, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) timings: Option<PathBuf>,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let values = all.map(|one| PossibleValue::new(name(one)).aliases(other_spellings(name(one))));
    PossibleValuesParser::new(values.clone()).try_map(move |text| {
        values.iter().position(|value| value.matches(&text, true)).map(|index| all[index]).ok_or("unknown")
    })
}

/// As other programs write a choice.
fn other_spellings(name: &str) -> &'static [&'static str] {
    match name {
        "444" => &["4:4:4"],
        "422" => &["4:2:2"],
        "420" => &["4:2:0"],
        "display-p3" => &["displayp3", "display p3", "p3"],
        "adobe-rgb" => &["adobergb", "adobe rgb"],
        "prophoto" => &["prophotorgb", "prophoto rgb", "prophoto-rgb"],
        _ => &[],
    }
}

fn depth_name(depth: Depth) -> &'static str {
    match depth {
        Depth::U8 => "8",
        Depth::U16 => "16",
        Depth::F32 => "32",
    }
}

fn parse_format(text: &str) -> Result<Format, String> {
    Format::from_extension(text.trim_start_matches('.'))
        .ok_or_else(|| unknown("format", text, Format::ALL.map(Format::extension)))
}

fn parse_quality(text: &str) -> Result<u8, &'static str> {
    let quality = text.trim().trim_end_matches('%').parse().ok().filter(|quality| (1..=100).contains(quality));
    quality.ok_or("write a whole number from 1 to 100")
}

fn parse_fit(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_LONG_EDGE).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("write the size as WIDTHxHEIGHT, such as 1920x1080, with each from 1 to {MAX_LONG_EDGE}"))
}

fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("", 1.0), ("k", 1e3), ("m", 1e6), ("ki", 1024.0), ("mi", 1_048_576.0)];
    let unit = units.into_iter().find(|(name, _)| *name == unit.trim_end_matches('b'));
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, (_, unit))| number * unit);
    bytes
        .filter(|&bytes| bytes >= 1000.0)
        .map(|bytes| bytes as u64)
        .ok_or("write a size of at least 1k, such as 500k or 2M")
}

fn parse_background(text: &str) -> Result<[u8; 3], &'static str> {
    if let Some([r, g, b, 255]) = parse_color(text) { Ok([r, g, b]) } else { Err("write the colour as #rrggbb") }
}

pub struct Destination {
    pub format: Format,
    pub is_folder: bool,
}

impl Arguments {
    /// What `-o` and `--format` mean for `count` photos.
    pub(super) fn destination(&self, count: usize) -> Result<Destination, String> {
        let shown = self.output.display();
        let by_extension = self.output.extension().map(|extension| parse_format(&extension.to_string_lossy()));
        let is_plainly_a_folder =
            self.output.is_dir() || self.output.to_string_lossy().ends_with(std::path::is_separator);
        if let Some(format) = self.format
            && (is_plainly_a_folder || !matches!(by_extension, Some(Ok(_))))
        {
            return Ok(Destination { format, is_folder: true });
        }
        if is_plainly_a_folder {
            return Err(format!("{shown} is a folder, so --format must say what to write"));
        }
        if count > 1 {
            return Err(format!("{count} photos need a folder for -o, with --format, not {shown}"));
        }
        match by_extension {
            Some(Ok(format)) if self.format.is_some_and(|asked| asked != format) => {
                Err(format!("--format contradicts the name {shown}"))
            }
            Some(Ok(format)) => Ok(Destination { format, is_folder: false }),
            Some(Err(problem)) => Err(format!("{shown}: {problem}")),
            None => Err(format!("{shown} needs an extension that picks the format, or --format if it is a folder")),
        }
    }

    pub(super) fn names_a_folder(&self) -> bool {
        self.extra_files().is_empty() && self.destination(1).is_ok_and(|destination| destination.is_folder)
    }

    /// The files that are written besides the photo, each with the option that names it.
    pub(super) fn extra_files(&self) -> Vec<(String, &Path)> {
        let options = [("--save-recipe", &self.save_recipe), ("--timings", &self.timings)];
        options.into_iter().filter_map(|(option, file)| Some((option.to_owned(), file.as_deref()?))).collect()
    }

    pub(super) fn options(&self, format: Format) -> Result<Options, String> {
        let Self { depth, quality, lossless, subsampling, metadata, background, long_edge, overwrite, .. } = *self;
        if let Some(depth) = depth.filter(|depth| !format.depths().contains(depth)) {
            let depths: Vec<&str> = format.depths().iter().copied().map(depth_name).collect();
            return Err(format!("{} has no --depth {}, only {}", format.name(), depth.bits(), depths.join(" and ")));
        }
        if lossless && format.has_quality() && !format.has_lossless_mode() {
            return Err(format!("{} cannot be written --lossless; PNG, TIFF, WebP and JPEG XL can", format.name()));
        }
        Ok(Options {
            format,
            depth,
            dither: self.dither,
            quality,
            lossless,
            subsampling,
            space: self.color_space,
            metadata,
            gain_map: self.gain_map,
            background,
            long_edge,
            fit: self.fit,
            sharpening: self.sharpen,
            watermark: self.watermark(),
            dpi: self.dpi,
            max_bytes: self.max_size,
            overwrite,
        })
    }

    fn watermark(&self) -> Option<Watermark> {
        let usual = Watermark::default();
        (self.watermark.is_some() || self.watermark_text.is_some()).then(|| Watermark {
            image: self.watermark.clone(),
            text: self.watermark_text.clone().unwrap_or_default(),
            corner: self.watermark_at.unwrap_or_default(),
            width: self.watermark_width.unwrap_or(usual.width),
            opacity: self.watermark_opacity.unwrap_or(usual.opacity),
        })
    }
}
