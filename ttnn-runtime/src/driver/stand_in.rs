//! Kernels that a user asks for by an op's name.

use ttnn_ir::Operation;

use super::LoadedProgram;
use crate::error::{Result, bail, ensure};
use crate::model::Kernels;

impl LoadedProgram {
    /// Fails if a kernel [for this name](Kernels::add_by_name) would never be called, or would not be given an op
    /// that computes.
    pub fn check_stand_in(&self, name: &str, kernels: &Kernels) -> Result<()> {
        let ctx = self.ctx();
        let is_named = |op: &Operation| op.name(ctx) == name;
        let Some(op) = self.module().walk(ctx).find(is_named) else {
            let names = self.module().walk(ctx).map(|op| op.name(ctx));
            let nearest = names.min_by_key(|known| strsim::levenshtein(known, name)).unwrap_or_default();
            bail!("there is a kernel for '{name}', but no such op; the nearest is '{nearest}'");
        };
        let is_control = op.info(ctx).is_some_and(|class| kernels.can_run(class) && !kernels.has_kernel(class));
        let is_terminator = op.block(ctx).is_some_and(|block| block.last_op(ctx) == Some(op));
        ensure!(
            !is_control && !is_terminator && op.regions(ctx).is_empty(),
            "'{name}' only steers the run, so no kernel can stand in for it"
        );
        Ok(())
    }
}
