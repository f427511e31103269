//! A camera in Lensfun's data.

use super::brand;
use super::xml::{self, Element};

pub struct Camera {
    pub maker: String,
    /// The model and its translations, each as its [`words`].
    pub models: Vec<Vec<String>>,
    /// Where a camera has an entry for each shape of frame.
    pub aspect: Option<f64>,
    pub mount: String,
    pub crop_factor: f64,
}

impl Camera {
    pub fn read(camera: &Element) -> Option<Self> {
        Some(Self {
            maker: brand::of_company(camera.text_of("maker")?),
            models: camera.all("model").map(|model| words(&model.text)).collect(),
            aspect: camera.text_of("variant").and_then(xml::ratio),
            mount: camera.text_of("mount")?.to_owned(),
            crop_factor: xml::number(camera.text_of("cropfactor")?).filter(|&factor| factor > 0.0)?,
        })
    }
}

/// Lensfun gives a lens that cannot be taken off a mount of its own, whose name starts with a small letter.
pub fn is_fixed(mount: &str) -> bool {
    mount.starts_with(char::is_lowercase)
}

/// In small letters, without the maker and without "Mark".
pub fn words(model: &str) -> Vec<String> {
    let model = model.to_lowercase().replace("mark", " ");
    let words = model.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.filter(|&word| word == "om" || brand::of_word(word).is_none()).map(str::to_owned).collect()
}
