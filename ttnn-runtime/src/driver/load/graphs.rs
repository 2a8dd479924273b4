//! Choosing among the dumps of a compile, in which each graph goes through all stages.

use std::fmt;

use crate::error::{Result, bail, ensure};

/// A stage of tt-xla's compile whose dump can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The source of the TTNN program.
    Ttir,
    /// What a card runs.
    Ttnn,
}

/// What the user asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wanted<'a> {
    pub graph: Option<usize>,
    pub entry: Option<&'a str>,
    pub stage: Option<Stage>,
    /// Whether text that is valid MLIR as it stands is left alone.
    pub keeps_mlir: bool,
}

/// The stages that tell graphs apart, by tt-xla's names and in its order. `fb` is the flatbuffer.
const STAGES: [(&str, Option<Stage>); 5] = [
    ("vhlo", None),
    ("ttir", Some(Stage::Ttir)),
    ("ttnn", Some(Stage::Ttnn)),
    ("ttnn_runtime", Some(Stage::Ttnn)),
    ("fb", Some(Stage::Ttnn)),
];

/// The dump of one graph at one stage.
pub(super) struct Dump<T> {
    /// An index into [`STAGES`].
    rank: usize,
    pub contents: T,
}

impl<T> Dump<T> {
    /// `None` for a stage that is of no use here.
    pub(super) fn new(stage: &str, contents: T) -> Option<Self> {
        Some(Self { rank: STAGES.iter().position(|(name, _)| *name == stage)?, contents })
    }

    pub(super) fn rank(&self) -> usize {
        self.rank
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ttir => "TTIR",
            Self::Ttnn => "TTNN",
        })
    }
}

impl Wanted<'_> {
    /// The index of the graph, among `count` that `describe` can tell the user about.
    pub(super) fn choose_graph(&self, count: usize, describe: impl Fn(usize) -> String) -> Result<usize> {
        const LISTED: usize = 200;
        match self.graph {
            None if count == 1 => return Ok(0),
            Some(number) if (1..=count).contains(&number) => return Ok(number - 1),
            _ => {}
        }
        let mut list: String =
            (0..count.min(LISTED)).map(|index| format!("\n{:4}  {}", index + 1, describe(index))).collect();
        if count > LISTED {
            list += &format!("\n      and {} more", count - LISTED);
        }
        match self.graph {
            Some(number) => bail!("there is no graph {number}; --graph takes one of these:{list}"),
            None => bail!("there are {count} graphs; choose one with --graph N:{list}"),
        }
    }

    pub(super) fn check_only_graph(&self) -> Result<()> {
        ensure!(self.stage.is_none(), "this is one program, not a folder or a log with the stages of a compile");
        ensure!(self.graph.is_none_or(|number| number == 1), "there is only one graph, so --graph can only be 1");
        Ok(())
    }

    /// One of `dumps`, which are in the order of their writing.
    pub(super) fn choose_dump<'d, T>(&self, dumps: &'d [Dump<T>], describe: impl Fn(&T) -> String) -> Result<&'d T> {
        let graphs: Vec<_> = dumps.chunk_by(|earlier, later| earlier.rank < later.rank).collect();
        ensure!(!graphs.is_empty(), "there is no dump of TTIR or TTNN here");
        let index = self.choose_graph(graphs.len(), |index| match self.best(graphs[index]) {
            Some(dump) => format!("{} ({})", describe(&dump.contents), STAGES[dump.rank].0),
            None => format!("{} (it did not get that far)", describe(&graphs[index][0].contents)),
        })?;
        match (self.best(graphs[index]), self.stage) {
            (Some(dump), _) => Ok(&dump.contents),
            (None, Some(stage)) => bail!("graph {} has no dump of {stage}", index + 1),
            (None, None) => bail!("graph {} has no dump of TTIR or TTNN", index + 1),
        }
    }

    fn best<'d, T>(&self, graph: &'d [Dump<T>]) -> Option<&'d Dump<T>> {
        let is_wanted =
            |dump: &&Dump<T>| STAGES[dump.rank].1.is_some_and(|stage| self.stage.is_none_or(|wanted| wanted == stage));
        // Of the same TTNN, text that the user can open is better than a flatbuffer.
        let order =
            |dump: &&Dump<T>| (STAGES[dump.rank].1 == Some(Stage::Ttnn), STAGES[dump.rank].0 != "fb", dump.rank);
        graph.iter().filter(is_wanted).max_by_key(order)
    }
}
