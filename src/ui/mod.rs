pub struct Launch {
    pub paths: Vec<std::path::PathBuf>,
    pub start: crate::document::Start,
    pub settings: crate::pipeline::Settings,
}
pub fn run(_: Launch) -> Result<(), String> {
    todo!()
}
