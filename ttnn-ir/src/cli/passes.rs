//! The flags of `opt` that name passes, in the order in which they were given.

use clap::builder::{StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::Tool;
use crate::pass::{PassInfo, Pipeline};
use crate::{Context, Diagnostic};

const HEADING: &str = "Passes, which run in the order given";
const PIPELINE: &str = "pass-pipeline";

#[derive(Clone, Debug)]
enum Request {
    Pass { name: String, options: String },
    Pipeline(String),
}

#[derive(Debug, Default)]
pub(super) struct PassFlags {
    requests: Vec<Request>,
}

/// A context with the dialects and passes of `tool`.
fn context_of(tool: &dyn Tool) -> Context {
    let mut ctx = Context::new();
    ctx.register_pass(tool.canonicalizer().into_pass_info());
    tool.register(&mut ctx);
    ctx
}

impl PassFlags {
    pub(super) fn pipeline(&self, tool: &dyn Tool) -> Result<Pipeline, Diagnostic> {
        let mut pipeline = Pipeline::new();
        if self.requests.is_empty() {
            return Ok(pipeline);
        }
        let ctx = context_of(tool);
        for request in &self.requests {
            pipeline = match request {
                Request::Pass { name, options } => pipeline.then_boxed(ctx.pass(name)?.create(options)?),
                Request::Pipeline(text) => {
                    let place = Diagnostic::note(format!("in --{PIPELINE}"));
                    pipeline.chain(Pipeline::parse(&ctx, text).map_err(|error| error.with_note(place))?)
                }
            };
        }
        Ok(pipeline)
    }
}

/// Gives `command`, and each of its subcommands, a flag for each pass of `tool` if it runs passes.
pub(super) fn with_pass_flags(command: Command, tool: &dyn Tool) -> Command {
    let mut command = command.mut_subcommands(|subcommand| with_pass_flags(subcommand, tool));
    if !command.get_arguments().any(|argument| argument.get_id() == PIPELINE) {
        return command;
    }
    for pass in context_of(tool).passes() {
        // Such a pass can still be named in a pipeline.
        let is_taken = command.get_arguments().any(|argument| argument.get_long() == Some(pass.name()));
        if !is_taken && !["help", "version"].contains(&pass.name()) {
            command = command.arg(flag_of(pass));
        }
    }
    command
}

fn flag_of(pass: &PassInfo) -> Arg {
    let mut help = pass.summary().to_owned();
    for (option, meaning) in pass.options() {
        help += &format!("\n  {option}: {meaning}");
    }
    let name = pass.name().to_owned();
    Arg::new(format!("pass {name}"))
        .long(name.clone())
        .help(help)
        .help_heading(HEADING)
        .value_name("OPTIONS")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("")
        .action(ArgAction::Append)
        .value_parser(StringValueParser::new().map(move |options| Request::Pass { name: name.clone(), options }))
}

impl clap::Args for PassFlags {
    fn augment_args(command: Command) -> Command {
        let pipeline = Arg::new(PIPELINE)
            .long(PIPELINE)
            .short('p')
            .help("Passes in MLIR's syntax, such as 'builtin.module(inline, func.func(canonicalize, cse))'")
            .help_heading(HEADING)
            .value_name("PIPELINE")
            .action(ArgAction::Append)
            .value_parser(StringValueParser::new().map(Request::Pipeline));
        command.arg(pipeline)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for PassFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut placed = Vec::new();
        for id in matches.ids() {
            // Other flags have values of other types.
            if let Ok(Some(requests)) = matches.try_get_many::<Request>(id.as_str())
                && let Some(positions) = matches.indices_of(id.as_str())
            {
                placed.extend(positions.zip(requests.cloned()));
            }
        }
        placed.sort_by_key(|&(position, _)| position);
        Ok(Self { requests: placed.into_iter().map(|(_, request)| request).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
