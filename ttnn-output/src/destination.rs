//! What a path leads to.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe, or another descriptor that the shell opened.
    Stream,
    /// A regular file or a free name, by its canonical path.
    File(PathBuf),
}

impl Destination {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self::Stdout);
        }
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
        }
        // Links are followed one by one, since the last of `/dev/stdout` hides that the file is already open.
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                return Err(io::ErrorKind::NotFound.into());
            };
            let folder = fs::canonicalize(folder)?;
            if lists_descriptors(&folder) {
                return Ok(match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream,
                });
            }
            let target = folder.join(name);
            match fs::symlink_metadata(&target) {
                Ok(metadata) if metadata.is_symlink() => path = folder.join(fs::read_link(&target)?),
                Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(target)),
            }
        }
        Err(io::Error::other("it is a chain of too many links"))
    }
}

fn lists_descriptors(folder: &Path) -> bool {
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}
