//! One op of a run as a program of its own.

use std::fmt::Write as _;

use ttnn_ir::{Context, Operation, Type};
use ttnn_ops::ttnn::DeviceType;
use ttnn_tensor::files::Stack;

use super::watch::produced;
use super::{Plan, line_of};
use crate::error::{Error, Locate, Result, bail, ensure};
use crate::execute::{Event, Hook};
use crate::lower::Function;
use crate::mesh::MeshTensor;

/// An op alone, with the tensors that it had in a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Extract {
    /// The op in the program that it came from.
    pub op: Operation,
    /// A module whose one function runs it.
    pub text: String,
    /// That function's arguments, by name.
    pub inputs: Vec<(String, Stack)>,
    /// What it gave by name, or how it failed.
    pub outputs: Result<Vec<(String, Stack)>>,
}

/// Keeps the tensors of the first op on a line to run, and ends the run there.
struct Catch {
    line: u32,
    op: Option<Operation>,
    operands: Vec<(usize, MeshTensor)>,
    produced: Option<Vec<(&'static str, usize, MeshTensor)>>,
}

impl Hook for Catch {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        let ctx = event.ctx();
        let op = event.operation();
        let only_opens_device = matches!(op.results(ctx), [result] if result.ty(ctx).is::<DeviceType>(ctx));
        if line_of(ctx, op) == Some(self.line) && !only_opens_device {
            ensure!(
                op.symbol_references(ctx).is_empty(),
                "refers to other parts of the program; extract an op inside them"
            );
            self.op = Some(op);
            self.operands = event.operands().collect();
        }
        Ok(())
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        if self.op != Some(event.operation()) {
            return Ok(());
        }
        self.produced = Some(produced(event));
        bail!("is the last op that is needed")
    }
}

impl Plan<'_> {
    /// Runs up to the first execution of the op on `line` of the program's file, and gives that op with its tensors.
    pub fn extract(&mut self, arguments: &mut [MeshTensor], line: u32) -> Result<Extract> {
        let has_line =
            |function: &Function| function.op.walk(self.ctx()).any(|op| line_of(self.ctx(), op) == Some(line));
        ensure!(self.program.functions.iter().any(has_line), "@{} runs no op on line {line}", self.name());
        let mut catch = Catch { line, op: None, operands: Vec::new(), produced: None };
        let outcome = self.run_with(arguments, &mut catch);
        let Some(op) = catch.op else {
            outcome?;
            bail!("line {line} has no op that computes a tensor");
        };

        let mut inputs = Vec::new();
        for (number, (_, tensor)) in catch.operands.iter().enumerate() {
            inputs.extend(self.stack(tensor, self.mesh().chips())?.map(|stack| (format!("arg{number}"), stack)));
        }
        let argument_of = |operand: usize| catch.operands.iter().position(|&(index, _)| index == operand);
        let text = self.module_for(op, argument_of).map_err(|error| error.at(self.ctx(), op))?;
        let Some(produced) = &catch.produced else {
            let error = outcome.err().unwrap_or_else(|| Error::new("the op did not end"));
            return Ok(Extract { op, text, inputs, outputs: Err(error) });
        };
        let mut outputs = Vec::new();
        for (kind, index, tensor) in produced {
            let name = match argument_of(*index) {
                Some(argument) if *kind == "operand" => format!("arg{argument}"),
                _ => format!("result{index}"),
            };
            outputs.extend(self.stack(tensor, self.mesh().chips())?.map(|stack| (name, stack)));
        }
        Ok(Extract { op, text, inputs, outputs: Ok(outputs) })
    }

    /// `argument_of` gives the argument that stands for each operand that is a tensor.
    fn module_for(&self, op: Operation, argument_of: impl Fn(usize) -> Option<usize>) -> Result<String> {
        let ctx = self.ctx();
        let mut arguments = Vec::new();
        let mut operands = Vec::new();
        for (index, operand) in op.operands(ctx).iter().enumerate() {
            let ty = operand.ty(ctx);
            match argument_of(index) {
                Some(argument) => {
                    arguments.push(format!("%arg{argument}: {}", ty.display(ctx)));
                    operands.push(format!("%arg{argument}"));
                }
                None if ty.is::<DeviceType>(ctx) => operands.push("%device".to_owned()),
                None => bail!(Unsupported: "cannot be extracted: no file can hold its operand #{index}"),
            }
        }
        ensure!(op.regions(ctx).is_empty(), Unsupported: "cannot be extracted, since it has regions");
        let operand_types = list_types(ctx, op.operands(ctx).iter().map(|operand| operand.ty(ctx)));
        let result_types = list_types(ctx, op.results(ctx).iter().map(|result| result.ty(ctx)));
        let results: Vec<_> = (0..op.results(ctx).len()).map(|index| format!("%{index}")).collect();
        let results = results.join(", ");

        let mut text = format!("module attributes {{ttcore.meshes = #ttcore.meshes<[<\"mesh\" = {}>]>", self.mesh());
        if let Some(system) = op.ancestors(ctx).find_map(|module| module.attr(ctx, "ttcore.system_desc")) {
            _ = write!(text, ", ttcore.system_desc = {}", system.display(ctx));
        }
        _ = writeln!(text, "}} {{\n  func.func @main({}) -> ({result_types}) {{", arguments.join(", "));
        if operands.iter().any(|operand| operand == "%device") {
            text += "    %device = \"ttnn.get_device\"() : () -> !ttnn.device\n";
        }
        let assignment = if results.is_empty() { String::new() } else { format!("{results} = ") };
        let properties = op.properties_attr(ctx).map_or(String::new(), |it| format!(" <{}>", it.display(ctx)));
        let call = format!("\"{}\"({}){properties}", op.name(ctx), operands.join(", "));
        _ = writeln!(text, "    {assignment}{call} : ({operand_types}) -> ({result_types})");
        let returned = if results.is_empty() { String::new() } else { format!(" {results} : {result_types}") };
        _ = writeln!(text, "    return{returned}\n  }}\n}}");
        Ok(text)
    }
}

fn list_types(ctx: &Context, types: impl Iterator<Item = Type>) -> String {
    types.map(|ty| ty.display(ctx).to_string()).collect::<Vec<_>>().join(", ")
}
