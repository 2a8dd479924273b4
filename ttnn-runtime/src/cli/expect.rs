//! `--expect`: holding a run's outputs against a file.

use std::fmt::Write;

use crate::error::{Error, Result, ensure};
use ttnn_tensor::compare::Comparison;
use ttnn_tensor::files::TensorFile;
use ttnn_tensor::tensor::{DType, Tensor};

/// Adds a line to `lines` for each output, and fails if one is further from its expected value than `tolerance`.
pub(super) fn check(
    outputs: &[(String, Tensor)],
    expected: &TensorFile,
    tolerance: f64,
    lines: &mut String,
) -> Result<()> {
    ensure!(expected.names().next().is_some(), "the file of expected values has no tensors");
    let mut differing = Vec::new();
    for (name, actual) in outputs {
        if expected.shape(name).is_none() {
            _ = writeln!(lines, "{name}: not compared, since no value is expected for it");
            continue;
        }
        let wanted = expected.tensor(name, expected.dtype(name).unwrap_or(DType::F32))?;
        let comparison =
            Comparison::of(actual, &wanted).map_err(|error| Error::new(format!("{name} differs: {error}")))?;
        let differs = comparison.relative_error > tolerance;
        _ = writeln!(lines, "{name}: {comparison}{}", if differs { " (differs)" } else { "" });
        differing.extend(differs.then_some(name.as_str()));
    }
    let absent: Vec<_> = expected.names().filter(|name| outputs.iter().all(|(output, _)| output != name)).collect();
    ensure!(absent.is_empty(), "values are expected for {}, which the run does not give", absent.join(", "));
    ensure!(differing.is_empty(), "the relative error is above {tolerance} (--tolerance) in {}", differing.join(", "));
    Ok(())
}
