//! The flags that the commands which run a program share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ttnn_ir::Context;

use super::tool::TtnnTool;
use crate::driver::{Inputs, Limits, LoadedProgram, Loader, Planner, Stage, SystemSource};
use crate::error::{Error, Result};
use crate::model::{Arithmetic, Kernels};

#[derive(clap::Args)]
pub(super) struct Setup {
    /// The function to run [default: the one public function that no op refers to]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The machine: a .ttsys file, or a name such as n150, n300, t3000, galaxy or p150 [default: the program's own]
    #[arg(long, value_name = "NAME|FILE")]
    system: Option<SystemSource>,

    /// The mesh of a program that declares none, such as 2x4
    #[arg(long, value_name = "RxC", value_parser = mesh_shape)]
    mesh: Option<[usize; 2]>,

    /// Read arguments from this file or folder, or from NAME=FILE; may be repeated [default: seeded values]
    #[arg(long, value_name = "FILE")]
    inputs: Vec<OsString>,

    /// Use seeded values for the arguments that --inputs lacks
    #[arg(long)]
    seed_rest: bool,

    /// The seed of random inputs and of random ops
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How matmuls and convolutions multiply and add
    #[arg(long, value_name = "KIND", value_enum, default_value_t)]
    pub arithmetic: Arithmetic,

    /// Let ttnn.dump_tensor and ttnn.load_tensor run, on the files in this folder and no others
    #[arg(long, value_name = "FOLDER")]
    tensor_folder: Option<PathBuf>,

    /// Threads to compute on; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn mesh_shape(text: &str) -> Result<[usize; 2], &'static str> {
    let side = |digits: &str| digits.parse().ok().filter(|&side: &usize| side > 0);
    let shape = text.split_once(['x', 'X']).and_then(|(rows, columns)| Some([side(rows)?, side(columns)?]));
    shape.ok_or("it must be rows and columns, such as 2x4")
}

impl Setup {
    /// Loads a program, and prints what there is to say about that.
    pub(super) fn load(
        &self,
        tool: &TtnnTool<'_>,
        path: &Path,
        stage: Option<Stage>,
        dry_run: bool,
    ) -> Result<LoadedProgram> {
        let register = |ctx: &mut Context| tool.extension.register(ctx);
        let loader = Loader::new().dialects(&register).revision(tool.revision).graph(tool.graph);
        let program = loader.entry(self.entry.as_deref()).stage(stage).allow_unknown(dry_run).load(path)?;
        for warning in program.warnings() {
            ttnn_ir::cli::report(warning);
        }
        Ok(program)
    }

    pub(super) fn planner<'o>(&'o self, program: &LoadedProgram) -> Result<Planner<'static, 'o>> {
        let system = self.system.as_ref().map(SystemSource::open).transpose()?;
        let planner = program.planner().entry(self.entry.as_deref()).system(system).mesh(self.mesh);
        Ok(planner.seed(self.seed).arithmetic(self.arithmetic))
    }

    pub(super) fn kernels(&self, own: &Kernels) -> Result<Kernels> {
        let mut kernels = own.clone();
        if let Some(folder) = &self.tensor_folder {
            kernels.allow_tensor_files(folder)?;
        }
        Ok(kernels)
    }

    pub(super) fn inputs(&self) -> Result<Inputs> {
        Ok(Inputs::open(&self.inputs)?.seed_rest(self.seed_rest))
    }

    /// The files that these flags name, each with its flag.
    pub(super) fn files<'a>(&'a self, inputs: Option<&'a Inputs>) -> Vec<(&'static str, &'a Path)> {
        let mut files: Vec<_> = self.inputs.iter().map(|path| ("--inputs", Path::new(path))).collect();
        let opened = inputs.into_iter().flat_map(Inputs::files).flat_map(|file| file.files());
        files.extend(opened.map(|path| ("--inputs", path.as_path())));
        if let Some(SystemSource::Described(path)) = &self.system {
            files.push(("--system", path));
        }
        files
    }

    /// Calls `work` where it has the threads that were asked for.
    pub(super) fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).stack_size(8 << 20);
        pool.build().map_err(|error| Error::new(format!("cannot start the threads: {error}")))?.install(work)
    }
}

#[derive(clap::Args)]
pub(super) struct Tolerances {
    /// The relative L2 error that an output may have; a row may have 4 times that [default: 0.05, unless --pcc is given]
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    tolerance: Option<f64>,

    /// The least correlation that an output may have, such as 0.99
    #[arg(long, value_name = "PCC", value_parser = correlation)]
    pcc: Option<f64>,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&tolerance| tolerance >= 0.0).ok_or("it must be a number, 0 or more")
}

fn correlation(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|pcc| (0.0..=1.0).contains(pcc)).ok_or("it must be a number from 0 to 1")
}

impl Tolerances {
    pub(super) fn limits(&self) -> Limits {
        Limits::new(self.tolerance, self.pcc)
    }
}
