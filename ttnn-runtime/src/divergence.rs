//! What a comparison of two programs found. `compare --json` prints these fields as they are.

use std::fmt;

use serde::Serialize;

use crate::verdict::Verdict;

/// Whether two programs agree, and where they part. It displays as `ttnn compare` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The file that has the program.
    pub file: Option<String>,
    /// The file that has the reference.
    pub reference_file: Option<String>,
    /// Whether the outputs are within their limits, and no op was found wrong. The default limits grow by the error of
    /// the program's block floats.
    pub agrees: bool,
    /// Why not.
    pub cause: Option<Cause>,
    /// The ops at fault, the likeliest first. For [`Cause::Rounding`], those of [`Divergence::rounding`].
    pub suspects: Vec<Suspect>,
    /// The ops that add the most error by rounding, the worst first.
    pub rounding: Vec<Suspect>,
    /// How the outputs hold up against those of the reference.
    pub outputs: Verdict,
    /// How many tensors the program computed.
    pub tensors: usize,
    /// How many of those the reference has too, as nearly as rounding explains.
    pub paired: usize,
    /// The error along the program: each tensor that an op gave, in order.
    pub pairings: Vec<Pairing>,
}

/// A tensor of the program, with the op that gave it and the nearest that the reference has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pairing {
    /// The two ops, and the error before and after them.
    #[serde(flatten)]
    pub ops: Suspect,
    /// Whether it is as near to its pair as the error of its inputs and rounding explain.
    pub is_explained: bool,
    /// Its place in [`Divergence::suspects`], if it is there.
    pub suspect: Option<usize>,
}

/// Why two programs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// An op computes something else.
    WrongOp,
    /// Each op is right, but their rounding adds up to more than the limits allow.
    Rounding,
}

/// An op of the program, with the relative error of its inputs and of its result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The op.
    #[serde(flatten)]
    pub site: OpSite,
    /// The op of the reference that has the same inputs or the nearest result, if there is one.
    pub reference: Option<OpSite>,
    /// The largest error among its inputs. One that is further off than rounding explains counts with what it does.
    pub error_before: f64,
    /// `None` if the reference has nothing like its result.
    pub error_after: Option<f64>,
    /// For an op that only rounds, the error that it adds.
    pub error_added: Option<f64>,
    /// The element type of its result.
    pub dtype: String,
}

/// One execution of an op.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpSite {
    /// Its name.
    pub op: String,
    /// The file that has it.
    pub file: Option<String>,
    /// Its line there.
    pub line: Option<u32>,
    /// How many ops started before it.
    pub step: usize,
    /// The name in its `loc(...)`.
    pub name: Option<String>,
    /// That line, once it is [quoted](Divergence::quote).
    pub text: Option<String>,
}

impl fmt::Display for OpSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{}'", self.op)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => write!(f, " (step {})", self.step),
        }
    }
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error {:.2e} before it, ", self.site, self.error_before)?;
        match self.error_after {
            Some(error) => writeln!(f, "{error:.2e} after it")?,
            None => writeln!(f, "and the reference has nothing like its result")?,
        }
        if let Some(text) = &self.site.text {
            writeln!(f, "    {text}")?;
        }
        if let Some(reference) = &self.reference {
            writeln!(f, "  the reference has {reference}")?;
            if let Some(text) = &reference.text {
                writeln!(f, "    {text}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_ROUNDINGS: usize = 5;
        write!(f, "{}", self.outputs)?;
        writeln!(f, "{} of the program's {} tensors pair with one of the reference", self.paired, self.tensors)?;
        match (self.cause, &self.suspects[..]) {
            (None, _) if self.outputs.passed => writeln!(f, "the two agree")?,
            (None, _) => {
                writeln!(f, "the two agree as far as the program's block floats allow; --tolerance sets a limit")?
            }
            (Some(Cause::Rounding), _) => writeln!(f, "no op is wrong, but rounding adds up")?,
            (Some(Cause::WrongOp), []) => return writeln!(f, "they return different values, and no op is to blame"),
            (Some(Cause::WrongOp), [only]) => return write!(f, "they part at {only}"),
            (Some(Cause::WrongOp), several) => {
                writeln!(f, "they part at one of these {} ops, the likeliest first:", several.len())?;
                for suspect in several {
                    write!(f, "{suspect}")?;
                }
                return Ok(());
            }
        }
        if !self.rounding.is_empty() {
            writeln!(f, "these ops add the most error:")?;
        }
        for Suspect { site, error_added, dtype, .. } in self.rounding.iter().take(SHOWN_ROUNDINGS) {
            writeln!(f, "  {:.2e}  {site}, in {dtype}", error_added.unwrap_or_default())?;
        }
        Ok(())
    }
}
