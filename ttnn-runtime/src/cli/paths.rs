//! Checking where a command will write, before it starts.

use std::path::Path;

use crate::error::{Error, ErrorKind, Result, ensure};

/// A path, and the flag that names it.
pub(super) type Named<'a> = (&'static str, &'a Path);

/// Fails if one of `outputs` cannot be written, or is another of them, or is one of `inputs`.
pub(super) fn check(outputs: &[Named<'_>], inputs: &[Named<'_>]) -> Result<()> {
    for (index, &(flag, path)) in outputs.iter().enumerate() {
        let name = path.display();
        ttnn_output::check_writable(path)
            .map_err(|cause| Error::caused_by(ErrorKind::Io, format!("cannot write {name} ({flag})"), cause))?;
        for &(other, other_path) in &outputs[..index] {
            ensure!(!ttnn_output::collide(path, other_path), "{other} and {flag} would both write {name}");
        }
        for &(role, input) in inputs {
            ensure!(!ttnn_output::collide(path, input), "{flag} would overwrite {name}, which is read as {role}");
        }
    }
    Ok(())
}
