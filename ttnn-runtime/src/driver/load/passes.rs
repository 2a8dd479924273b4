//! Passes on a loaded program, whose context its plans share and so cannot be changed.

use std::sync::Arc;

use ttnn_ir::builtin::StringAttr;
use ttnn_ir::pass::Pipeline;
use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{AttrHandle, Context, Location, Operation};

use super::{LoadedProgram, Loader};
use crate::error::Result;

impl Loader<'_> {
    /// What the passes of `pipeline`, such as `inline, cse`, make of a copy of `program`, which this loader has read.
    ///
    /// Errors about the copy still name the lines of the program's file.
    pub fn run_passes(&self, program: &LoadedProgram, pipeline: &str) -> Result<LoadedProgram> {
        let mut ctx = self.context();
        let pipeline = Pipeline::parse(&ctx, pipeline)?;
        let module = copy_into(&mut ctx, program)?;
        pipeline.run(&mut ctx, module).map_err(|error| program.locate(error.into()))?;
        Ok(LoadedProgram { ctx: Arc::new(ctx), module, source: program.source.clone() })
    }
}

fn copy_into(ctx: &mut Context, program: &LoadedProgram) -> Result<Operation> {
    let mut printed = Vec::new();
    text::print(program.ctx(), program.module, &PrintOptions::new().debug_info(true), &mut printed)?;
    let module = text::parse(ctx, &String::from_utf8_lossy(&printed), &ParseOptions::new("<copy>"))?.module;

    let copies: Vec<_> = module.walk(ctx).collect();
    for (copy, original) in copies.into_iter().zip(program.module.walk(program.ctx())) {
        let origin = match original.origin(program.ctx()).file_position(program.ctx()) {
            Some((file, line, column)) => Location::file_line_column(ctx, StringAttr::get(ctx, file), line, column),
            None => copy.location(ctx),
        };
        copy.set_origin(ctx, origin);
    }
    Ok(module)
}
