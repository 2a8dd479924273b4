//! The machine that a user asks for.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::target::System;

/// A machine, parsed from its name or from the path of its `.ttsys` file.
#[derive(Clone, Debug)]
pub enum SystemSource {
    /// One of [`System::all`].
    Named(System),
    /// A system descriptor.
    Described(PathBuf),
}

impl FromStr for SystemSource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(system) => Ok(Self::Named(system)),
            Err(_) if text.contains(['.', '/']) || Path::new(text).is_file() => Ok(Self::Described(text.into())),
            Err(error) => Err(error),
        }
    }
}

impl SystemSource {
    /// The machine. A descriptor is read now.
    pub fn open(&self) -> Result<System> {
        match self {
            Self::Named(system) => Ok(*system),
            Self::Described(path) => System::from_descriptor(path),
        }
    }
}
