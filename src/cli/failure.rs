//! How a command can end badly.

use crate::{gpu, pipeline};

pub enum Failure {
    /// Exit status 1.
    Failed(String),
    /// Exit status 2.
    WrongCall(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

impl From<pipeline::Error> for Failure {
    fn from(error: pipeline::Error) -> Self {
        match error {
            pipeline::Error::Device(gpu::Error::NoSuchDevice { .. }) => Self::WrongCall(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}
