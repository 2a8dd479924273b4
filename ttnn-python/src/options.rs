//! The options of `ttnn_emu.load`. Both structs are read from a `ttnn_emu._options.Settings`, which has checked them.

use std::path::PathBuf;

use pyo3::prelude::*;
use ttnn_runtime::{Arithmetic, Kernels, Loader, Planner, Result, Revision, Stage, SystemSource};

use crate::host;
use crate::ir::Owner;

#[derive(Clone, FromPyObject)]
pub(crate) struct Loading {
    graph: Option<usize>,
    entry: Option<String>,
    stage: Option<String>,
    revision: Option<u32>,
    allow_unknown: bool,
}

impl Loading {
    pub(crate) fn loader(&self) -> Loader<'_> {
        let stage = self.stage.as_deref().map(|stage| if stage == "ttir" { Stage::Ttir } else { Stage::Ttnn });
        let revision = if self.revision.is_some() { Revision::Early2025 } else { Revision::Current };
        let loader = Loader::new().graph(self.graph).entry(self.entry.as_deref()).stage(stage);
        loader.revision(revision).allow_unknown(self.allow_unknown)
    }
}

#[derive(FromPyObject)]
pub(crate) struct Planning {
    entry: Option<String>,
    system: Option<String>,
    mesh: Option<[usize; 2]>,
    seed: u64,
    arithmetic: String,
    tensor_folder: Option<PathBuf>,
    kernel_names: Vec<String>,
    pub threads: Option<u16>,
}

impl Planning {
    pub(crate) fn planner<'o>(&'o self, owner: &Owner) -> Result<Planner<'static, 'o>> {
        let system = self.system.as_deref().map(|text| text.parse::<SystemSource>()?.open()).transpose()?;
        let arithmetic = if self.arithmetic == "card" { Arithmetic::Card } else { Arithmetic::Ideal };
        let planner = owner.program().planner().entry(self.entry.as_deref()).system(system).mesh(self.mesh);
        Ok(planner.seed(self.seed).arithmetic(arithmetic))
    }

    /// The kernels of a run with data.
    pub(crate) fn kernels(&self, owner: &Owner) -> Result<Kernels> {
        let mut kernels = Kernels::builtin();
        if let Some(folder) = &self.tensor_folder {
            kernels.allow_tensor_files(folder)?;
        }
        for name in &self.kernel_names {
            let program = owner.program();
            program.check_stand_in(name, &kernels).map_err(|error| program.locate(error))?;
            let owner = owner.clone();
            kernels.add_by_name(name, move |operands, run| host::kernel(&owner, operands, run));
        }
        Ok(kernels)
    }
}
