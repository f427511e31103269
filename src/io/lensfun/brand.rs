//! Makers, under the several names that each goes by.

/// Each maker, and the words that stand for it in the name of a camera, a lens or a company.
const BRANDS: [(&str, &[&str]); 18] = [
    ("canon", &["canon"]),
    ("fujifilm", &["fujifilm", "fujinon"]),
    ("kodak", &["kodak", "eastman"]),
    ("leica", &["leica"]),
    ("minolta", &["minolta", "konica"]),
    ("nikon", &["nikon", "nikkor"]),
    ("olympus", &["olympus", "zuiko", "om"]),
    ("panasonic", &["panasonic", "lumix"]),
    ("pentax", &["pentax", "ricoh", "asahi"]),
    ("samsung", &["samsung"]),
    ("samyang", &["samyang", "rokinon"]),
    ("sigma", &["sigma"]),
    ("sony", &["sony"]),
    ("tamron", &["tamron"]),
    ("tokina", &["tokina"]),
    ("viltrox", &["viltrox"]),
    ("voigtlander", &["voigtlander", "voigtländer"]),
    ("zeiss", &["zeiss", "carl"]),
];

pub type Brand = &'static str;

/// The maker that a word in small letters stands for.
pub fn of_word(word: &str) -> Option<Brand> {
    BRANDS.iter().find(|(_, words)| words.contains(&word)).map(|(brand, _)| *brand)
}

/// One word for a company, however its name is written.
pub fn of_company(company: &str) -> String {
    let company = company.to_lowercase();
    let first = company.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    of_word(first).unwrap_or(first).to_owned()
}
