//! Writing files so that none is lost: not to a failure, and not to a slip on the command line.
//!
//! The path `-` stands for stdout.

mod destination;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use self::destination::Destination;

/// Replaces the file at `path` with what `write` produces, whole or not at all.
///
/// A link is followed and permissions are kept. A read-only file is refused. A device, a pipe and an open descriptor
/// such as `/dev/stdout` are written where they stand.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let write_to = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        write(&mut out)?;
        out.flush()
    };
    match Destination::of(path)? {
        Destination::Stdout => write_to(&mut io::stdout().lock()),
        Destination::Stderr => write_to(&mut io::stderr().lock()),
        Destination::Stream => write_to(&mut File::options().append(true).open(path)?),
        Destination::File(target) => {
            let mut draft = draft_for(&target)?;
            write_to(draft.as_file_mut())?;
            // Otherwise a crash could leave the new name on data that never reached the disk.
            draft.as_file().sync_all()?;
            draft.persist(&target)?;
            Ok(())
        }
    }
}

/// Gives the error that [`replace_file`] would give before its first byte, so that no work is spent in vain.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if let Destination::File(target) = Destination::of(path)? {
        draft_for(&target)?;
    }
    Ok(())
}

/// Whether writing to `path` writes to this process's stdout.
pub fn is_stdout(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::Stdout))
}

/// Whether two paths lead to one file, be it there yet or not, or both to stdout. Any number may share `/dev/null`.
pub fn collide(first: &Path, second: &Path) -> bool {
    match (Destination::of(first), Destination::of(second)) {
        (Ok(Destination::Stdout), Ok(Destination::Stdout)) => true,
        (Ok(Destination::File(first)), Ok(Destination::File(second))) => {
            first == second || same_file::is_same_file(first, second).unwrap_or(false)
        }
        _ => false,
    }
}

/// An empty file beside `target`, which can take its place.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let permissions = fs::metadata(target).ok().map(|metadata| metadata.permissions());
    if let Some(permissions) = &permissions {
        if permissions.readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // A rename asks only for the folder's permission, so the file's own is tried here.
        File::options().append(true).open(target)?;
    }
    // Opening it here gives it the permissions of an ordinary new file, not those of a temporary one.
    let draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    Ok(draft)
}
