//! Noise, texture and sharpness.

pub mod clarity;
pub mod defringe;
pub mod denoise;
pub mod dust;
pub mod focus;
pub mod grain;
pub mod heal;
pub mod local_contrast;
pub mod sharpen;
pub mod texture;
pub mod unsharp;

use super::Group;

pub static GROUP: Group = Group {
    title: "Detail",
    filters: &[
        &denoise::FILTER,
        &sharpen::FILTER,
        &clarity::FILTER,
        &texture::FILTER,
        &defringe::FILTER,
        &heal::FILTER,
        &grain::FILTER,
        &unsharp::FILTER,
        &local_contrast::FILTER,
    ],
};
