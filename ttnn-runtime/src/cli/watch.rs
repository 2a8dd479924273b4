//! What `run` does around each op: shows progress, saves tensors, and looks for NaN.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ttnn_ir::{Context, Operation};

use crate::error::{Result, bail};
use crate::execute::{Event, Hook};
use crate::mesh::MeshTensor;
use ttnn_tensor::compare::values;
use ttnn_tensor::tensor::Tensor;

/// The ops that `--save` means.
#[derive(Clone, Debug)]
pub(super) struct Selector(pub String);

impl From<String> for Selector {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl Selector {
    pub(super) fn matches(&self, ctx: &Context, op: Operation) -> bool {
        let text = self.0.as_str();
        if let Ok(line) = text.parse::<u32>() {
            return op.origin(ctx).file_position(ctx).is_some_and(|(_, found, _)| found == line);
        }
        let name = op.name(ctx);
        name == text
            || name.strip_prefix("ttnn.") == Some(text)
            || op.location(ctx).name(ctx).is_some_and(|it| it.contains(text))
    }
}

/// Which values stop a run.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    AtNan,
    AtNanOrInfinity,
}

pub(super) struct Watch<'a> {
    pub selectors: &'a [Selector],
    pub stop: Option<Stop>,
    pub progress: Option<Progress>,
    /// Tensors by their names in the file, with the ops that made them.
    pub saved: Vec<(String, Operation, MeshTensor)>,
}

impl Watch<'_> {
    pub(super) fn is_idle(&self) -> bool {
        self.selectors.is_empty() && self.stop.is_none() && self.progress.is_none()
    }
}

impl Hook for Watch<'_> {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        if let Some(progress) = &mut self.progress {
            progress.show(event);
        }
        Ok(())
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        let (ctx, op) = (event.ctx(), event.operation());
        let produced = || {
            let results = event.results().map(|(index, tensor)| ("result", index, tensor));
            results.chain(event.updated().map(|(index, tensor)| ("operand", index, tensor)))
        };
        if self.selectors.iter().any(|selector| selector.matches(ctx, op)) {
            let name = |kind, index| format!("step{}.{}.{kind}{index}", event.step(), op.name(ctx));
            self.saved.extend(produced().map(|(kind, index, tensor)| (name(kind, index), op, tensor)));
        }
        let Some(stop) = self.stop else { return Ok(()) };
        for (kind, index, tensor) in produced() {
            if let Some(found) = stop.find(&tensor) {
                let inherited = event.operands().find(|(_, operand)| kind == "result" && stop.find(operand).is_some());
                let cause =
                    inherited.map_or(String::new(), |(index, _)| format!("; operand #{index} has such a value too"));
                bail!("gives {found} of {kind} #{index}, in step {}{cause}", event.step());
            }
        }
        Ok(())
    }
}

impl Stop {
    /// The first such value and its place, in words.
    fn find(self, tensor: &MeshTensor) -> Option<String> {
        let stops = |value: f64| value.is_nan() || (matches!(self, Self::AtNanOrInfinity) && value.is_infinite());
        tensor.distinct().iter().filter(|shard| shard.dtype().is_float()).find_map(|shard| {
            let (position, value) = values(shard).enumerate().find(|&(_, value)| stops(value))?;
            let holds = |&chip: &usize| tensor.shard(chip).is_some_and(|it| std::ptr::eq(it, shard));
            let chip = tensor.chips().and_then(|mut chips| chips.find(holds));
            let chip = chip.map_or(String::new(), |chip| format!(" on chip {chip}"));
            Some(format!("{value}{chip} at {:?}", coordinates(shard, position)))
        })
    }
}

fn coordinates(tensor: &Tensor, position: usize) -> Vec<usize> {
    let shape = tensor.shape();
    (0..shape.len()).map(|dim| position / shape[dim + 1..].iter().product::<usize>() % shape[dim]).collect()
}

/// A bar on the terminal, which appears once a run has taken a second.
pub(super) struct Progress {
    started: Instant,
    steps: usize,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub(super) fn on_terminal(steps: usize) -> Option<Self> {
        std::io::stderr().is_terminal().then(|| Self { started: Instant::now(), steps, bar: None })
    }

    fn show(&mut self, event: &Event<'_>) {
        if self.started.elapsed() < Duration::from_secs(1) {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len} ops  {wide_msg}");
            ProgressBar::new(self.steps as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        bar.set_position(event.step() as u64);
        bar.set_message(event.operation().name(event.ctx()).to_owned());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
