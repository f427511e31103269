//! The lists of what an export keeps.
//!
//! *Basic* is what the default keeps: camera, lens, exposure, date, title, caption, keywords, rating, creator and
//! rights. Whatever is not listed is left out, so a field that nobody here has heard of cannot leak.
//!
//! *Stale* is what not even `all` keeps: it shows or describes the pixels from before the edit.

use crate::io::ifd::tag;

/// For the main directory and the EXIF directory alike.
pub fn is_basic_exif(tag: u16) -> bool {
    matches!(
        tag,
        tag::MAKE | tag::MODEL | tag::ORIENTATION | tag::X_RESOLUTION | tag::Y_RESOLUTION | tag::RESOLUTION_UNIT
        | 0x010E | 0x9286 | 0xA436 // description, comment, title
        | 0x013B | 0x8298 | 0xA437 // artist, copyright, photographer
        | 0x4746 | 0x4749 // rating
        | 0x9C9B..=0x9C9F // Windows' title, comment, author, keywords and subject
        | 0x0132 | 0x9003 | 0x9004 | 0x9010..=0x9012 | 0x9290..=0x9292 // dates, their zones and fractions
        | 0x829A | 0x829D | 0x8822 // exposure time, aperture, program
        | 0x8827 | 0x8830..=0x8835 | 0xA215 // ISO
        | 0x9000 // EXIF's version
        | 0x9201..=0x920A // exposure in stops, bias, subject distance, metering, light, flash, focal length
        | 0xA217 | 0xA300 | 0xA301 // kinds of sensor and of source
        | 0xA401..=0xA40A | 0xA40C // modes, white balance, zoom, equivalent focal length, the camera's look
        | 0xA432..=0xA434 // the lens's range, make and model
    )
}

/// The main directory's tags that are about the photo. The rest describe how the old file stored it.
pub fn describes_photo(tag: u16) -> bool {
    // The names of the document and the page, the software and the computer.
    is_basic_exif(tag) || matches!(tag, 269 | 285 | 305 | 316)
}

/// For the EXIF directory.
pub fn is_stale_exif(tag: u16) -> bool {
    matches!(
        tag,
        ..0x8000 | tag::EXIF | tag::GPS | tag::INTEROP // out of place, or pointers
        | 0x9102 // compressed bits a pixel
        | 0x9214 | 0xA214 // the subject's position in the old pixels
        | 0x927C // the maker note: private offsets, previews and sometimes the place
        | 0xA302 | 0xA500 // sensor pattern, gamma
        | 0xEA1C | 0xEA1D // padding
    )
}

pub fn is_basic_iptc(record: u8, dataset: u8) -> bool {
    matches!(
        (record, dataset),
        (1 | 2, 0) | (1, 90) // versions, character set
        | (2, 5 | 105 | 120 | 25) // title, headline, caption, keywords
        | (2, 55 | 60 | 62 | 63) // dates and times
        | (2, 80 | 85 | 110 | 115 | 116) // creator, their title, credit, source, copyright
    )
}

/// The caption as a bitmap, the preview, and the records that carry whole files.
pub fn is_stale_iptc(record: u8, dataset: u8) -> bool {
    record > 2 || matches!((record, dataset), (2, 125 | 200..=202))
}

/// By prefix. The fields of a structure must be listed too.
#[rustfmt::skip]
const BASIC_XMP: [(&str, &[&str]); 14] = [
    ("dc", &["title", "description", "subject", "creator", "rights", "date"]),
    ("xmp", &["CreateDate", "ModifyDate", "Rating", "Label"]),
    ("photoshop", &["DateCreated", "Headline", "Credit", "Source", "AuthorsPosition"]),
    ("lr", &["hierarchicalSubject"]),
    ("xmpRights", &["Marked", "Owner", "UsageTerms", "WebStatement", "Certificate"]),
    ("cc", &["license", "attributionName", "attributionURL", "morePermissions"]),
    ("plus", &[
        "CopyrightOwner", "CopyrightOwnerName", "ImageCreator", "ImageCreatorName", "Licensor", "LicensorName",
        "LicensorURL", "DataMining",
    ]),
    ("Iptc4xmpCore", &[
        "AltTextAccessibility", "ExtDescrAccessibility", "CreatorContactInfo", "CiEmailWork", "CiUrlWork",
    ]),
    ("tiff", &["Make", "Model", "Artist", "Copyright", "ImageDescription", "DateTime"]),
    ("exif", &[
        "DateTimeOriginal", "DateTimeDigitized", "UserComment", "ExposureTime", "FNumber", "ExposureProgram",
        "ExposureMode", "ExposureBiasValue", "ShutterSpeedValue", "ApertureValue", "MaxApertureValue",
        "BrightnessValue", "ISOSpeedRatings", "MeteringMode", "LightSource", "WhiteBalance", "FocalLength",
        "FocalLengthIn35mmFilm", "Flash", "Fired", "Return", "Mode", "Function", "RedEyeMode",
    ]),
    ("exifEX", &[
        "LensMake", "LensModel", "LensSpecification", "PhotographicSensitivity", "SensitivityType", "ISOSpeed",
        "RecommendedExposureIndex",
    ]),
    ("aux", &["Lens", "LensInfo", "LensID"]),
    ("MicrosoftPhoto", &["Rating", "LensManufacturer", "LensModel"]),
    ("rdf", &["value"]),
];

pub fn is_basic_xmp(name: &str) -> bool {
    let Some((prefix, local)) = name.split_once(':') else { return false };
    BASIC_XMP.iter().any(|(schema, names)| *schema == prefix && names.contains(&local))
}

/// Schemas of embedded pictures, of data that an export does not have (gain maps, depth maps, motion photos), and of
/// develop settings that another editor would apply a second time.
const STALE_SCHEMAS: [&str; 12] = [
    "ns.adobe.com/hdr-gain-map",
    "ns.adobe.com/camera-raw-settings",
    "ns.adobe.com/camera-raw-saved-settings",
    "ns.adobe.com/xap/1.0/g/img",
    "ns.adobe.com/xmp/note",
    "ns.apple.com/HDRGainMap",
    "ns.apple.com/pixeldatainfo",
    "ns.google.com/photos/1.0/container",
    "ns.google.com/photos/1.0/depthmap",
    "ns.google.com/photos/1.0/focus",
    "ns.google.com/photos/1.0/image",
    "ns.google.com/photos/dd/",
];

/// By prefix and start of name.
#[rustfmt::skip]
const STALE_XMP: [(&str, &[&str]); 6] = [
    ("tiff", &[
        "Orientation", "ImageWidth", "ImageLength", "BitsPerSample", "Compression", "PhotometricInterpretation",
        "SamplesPerPixel", "PlanarConfiguration", "YCbCr", "NativeDigest", "XResolution", "YResolution",
        "ResolutionUnit",
    ]),
    ("exif", &["PixelXDimension", "PixelYDimension", "ColorSpace", "SubjectArea", "SubjectLocation", "NativeDigest"]),
    ("xmp", &["Thumbnails", "PageInfo", "PageImage"]),
    ("photoshop", &["ICCProfile", "ColorMode", "LegacyIPTCDigest"]),
    ("GCamera", &["MotionPhoto", "MicroVideo"]),
    ("dc", &["format"]),
];

pub fn is_stale_xmp(name: &str, schema_address: &str) -> bool {
    let Some((prefix, local)) = name.split_once(':') else { return true };
    let is_listed =
        |(schema, starts): &(&str, &[&str])| *schema == prefix && starts.iter().any(|s| local.starts_with(s));
    STALE_XMP.iter().any(is_listed)
        || STALE_SCHEMAS.iter().any(|stale| schema_address.contains(stale))
        || local.to_ascii_lowercase().contains("makernote")
}

/// Geotagging programs write the position as keywords, such as `geo:lat=48.85`.
pub fn is_position_keyword(keyword: &str) -> bool {
    let mut words = keyword.split(|c: char| c.is_whitespace() || matches!(c, '|' | '/' | ',' | ';'));
    words.any(|word| word.to_ascii_lowercase().starts_with("geo:") || word.eq_ignore_ascii_case("geotagged"))
}
