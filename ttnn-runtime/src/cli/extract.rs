//! The `extract` command.

use std::io::Write as _;
use std::path::PathBuf;

use ttnn_ir::Diagnostic;
use ttnn_ir::cli::{report, write_output};
use ttnn_tensor::TensorFile;

use super::flags::Setup;
use super::paths;
use super::summary::describe;
use super::tool::TtnnTool;
use crate::driver::LoadedProgram;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Arithmetic;
use crate::model::Kernels;

/// Writes one op as a program of its own, with the inputs that it has in a run and its result
#[derive(clap::Args)]
pub(super) struct Extract {
    /// The program, in any form that `run` takes
    file: PathBuf,

    /// The line of the op
    #[arg(long, value_name = "N")]
    line: u32,

    /// The folder for op.mlir, inputs.safetensors and expected.safetensors
    #[arg(short, value_name = "FOLDER")]
    output: PathBuf,

    #[command(flatten)]
    setup: Setup,
}

impl Extract {
    pub(super) fn run(&self, tool: &TtnnTool<'_>) -> Result<()> {
        let program = self.setup.load(tool, &self.file, None, false)?;
        let kernels = self.setup.kernels(tool.kernels)?;
        self.setup.on_threads(|| self.extract(&program, &kernels).map_err(|error| program.locate(error)))
    }

    fn extract(&self, program: &LoadedProgram, kernels: &Kernels) -> Result<()> {
        let mut plan = self.setup.planner(program)?.kernels(kernels).plan()?;
        let inputs = self.setup.inputs()?;
        let folder = self.output.display();
        std::fs::create_dir_all(&self.output)
            .map_err(|cause| Error::caused_by(ErrorKind::Io, format!("cannot make the folder {folder}"), cause))?;
        let files = ["op.mlir", "inputs.safetensors", "expected.safetensors"].map(|name| self.output.join(name));
        let mut read = self.setup.files(Some(&inputs));
        read.extend(program.path().map(|path| ("the program", path)));
        paths::check(&files.each_ref().map(|path| ("-o", path.as_path())), &read)?;

        let mut arguments = inputs.read(&plan)?;
        for warning in &arguments.warnings {
            report(warning);
        }
        let extract = plan.extract(&mut arguments.tensors, self.line)?;
        let [text_file, inputs_file, expected_file] = &files;
        let mut command = format!("ttnn run {} --inputs {}", text_file.display(), inputs_file.display());
        if self.setup.arithmetic == Arithmetic::Card {
            command += " --arithmetic card";
        }
        write_output(text_file, |out| out.write_all(extract.text.as_bytes()))?;
        TensorFile::write_stacks(inputs_file, extract.inputs)?;
        // After a failure the file is left empty, so that it cannot hold the values of another op.
        let outputs = extract.outputs.unwrap_or_else(|error| {
            report(&Diagnostic::warning(format!(
                "the op has no result, since it fails: {}",
                error.diagnostic().message()
            )));
            Vec::new()
        });
        if !outputs.is_empty() {
            command += &format!(" --expect {}", expected_file.display());
        }
        TensorFile::write_stacks(expected_file, outputs)?;
        _ = writeln!(std::io::stderr(), "extracted {}; to run it:\n  {command}", describe(plan.ctx(), extract.op));
        Ok(())
    }
}
