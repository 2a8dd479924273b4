//! The `export` command.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Tool, finish, write_output};
use crate::{Context, export};

/// Describes the dialects, as a reference in Markdown or as ODS for mlir-tblgen.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Export {
    /// What to write
    format: Format,

    /// The dialects to describe [default: this tool's own]
    #[arg(value_name = "DIALECT")]
    dialects: Vec<String>,

    /// Where to write it
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Format {
    /// A reference for people
    Markdown,
    /// ODS, from which mlir-tblgen generates C++
    Tablegen,
}

impl Export {
    /// Whether the user named no dialect, and so gets all that the tool registers.
    pub fn covers_all(&self) -> bool {
        self.dialects.is_empty()
    }

    /// Runs the command, and returns its exit status.
    pub fn run(&self, tool: &dyn Tool) -> ExitCode {
        let mut ctx = Context::new();
        tool.register(&mut ctx);
        let dialects: Vec<&str> = self.dialects.iter().map(String::as_str).collect();
        let text = match self.format {
            Format::Markdown => export::markdown(&ctx, &dialects),
            Format::Tablegen => export::tablegen(&ctx, &dialects),
        };
        finish(text.and_then(|text| write_output(&self.output, |out| out.write_all(text.as_bytes()))))
    }
}
