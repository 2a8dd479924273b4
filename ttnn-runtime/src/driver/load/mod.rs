//! From what an engineer has on disk to a module.
//!
//! Whatever is cut away around the IR leaves its lines behind, so that errors name the lines of the user's own file.

mod flatbuffer;
mod folder;
mod graphs;
mod lone_op;
mod modules;
mod passes;
mod paste;
mod scan;

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ttnn_ir::text::{self, ParseOptions};
use ttnn_ir::{Context, Diagnostic, Operation, SourceLines, bytecode};
use ttnn_ops::ttir::Ttir;
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::upgrade::{self, Upgraded};
use ttnn_ops::v2025::V2025;

pub use self::graphs::Stage;
use self::graphs::Wanted;
use super::Planner;
use crate::error::{Error, ErrorKind, Result};

const STABLEHLO: [&str; 4] = ["stablehlo", "vhlo", "sdy", "chlo"];
const STABLEHLO_ADVICE: &str = "this is StableHLO, not TTNN; compile it with `ttmlir-opt --stablehlo-to-ttir-pipeline \
                                --ttir-to-ttnn-backend-pipeline`";

/// A form of the `ttnn` dialect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Revision {
    /// Today's. Older text is upgraded to it.
    #[default]
    Current,
    /// With five ops as they were in early 2025.
    Early2025,
}

impl Revision {
    /// Registers the dialects that a program of this revision may use.
    pub fn register(self, ctx: &mut Context) {
        self.register_ttnn(ctx);
        ctx.register::<Ttir>();
        ttnn_dialects::register_all(ctx);
    }

    pub(crate) fn register_ttnn(self, ctx: &mut Context) {
        match self {
            Self::Current => ctx.register::<Ttnn>(),
            Self::Early2025 => ctx.register::<V2025>(),
        }
    }
}

/// Opens a program: text, bytecode, a `.ttnn` flatbuffer, a tt-xla export folder, a log, or IR pasted from an issue.
///
/// ```
/// let pasted = r#"%7 = "ttnn.neg"(%5) : (tensor<4xf32>) -> tensor<4xf32> loc(#loc12)"#;
/// let program = ttnn_runtime::Loader::new().load_bytes("issue.txt", pasted)?;
/// let plan = program.planner().plan()?;
/// assert_eq!(plan.arguments()[0].spec().shape(), [4]);
/// # Ok::<(), ttnn_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Loader<'a> {
    register: Option<&'a dyn Fn(&mut Context)>,
    revision: Revision,
    wanted: Wanted<'a>,
    allow_unknown: bool,
}

/// The text or bytecode of one module, before it is parsed.
pub(crate) struct Extracted {
    /// What diagnostics call it.
    pub name: String,
    path: Option<PathBuf>,
    pub bytes: Vec<u8>,
    /// What was done to the text.
    pub notes: Vec<Diagnostic>,
    /// Found when the first diagnostic needs them.
    lines: OnceLock<SourceLines>,
}

/// A verified module, with its context and its source.
pub struct LoadedProgram {
    ctx: Arc<Context>,
    module: Operation,
    source: Arc<Extracted>,
}

impl<'a> Loader<'a> {
    /// One for today's dialect, which wants the one graph that there is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has `register` add dialects of your own to the context.
    pub fn dialects(self, register: &'a dyn Fn(&mut Context)) -> Self {
        Self { register: Some(register), ..self }
    }

    /// The form of the `ttnn` dialect.
    pub fn revision(self, revision: Revision) -> Self {
        Self { revision, ..self }
    }

    /// Which of several graphs to take, counted from 1. Without it, several are an error that lists them.
    pub fn graph(mut self, number: impl Into<Option<usize>>) -> Self {
        self.wanted.graph = number.into();
        self
    }

    /// Takes the one module that has a function of this name, if there are several and no graph is named.
    pub fn entry(mut self, name: impl Into<Option<&'a str>>) -> Self {
        self.wanted.entry = name.into();
        self
    }

    /// Which dump to take from a folder or a log. By default it is the latest stage that the graph reached.
    pub fn stage(mut self, stage: impl Into<Option<Stage>>) -> Self {
        self.wanted.stage = stage.into();
        self
    }

    /// Whether unknown ops and dialects are kept, as a dry run can afford.
    pub fn allow_unknown(self, allow_unknown: bool) -> Self {
        Self { allow_unknown, ..self }
    }

    /// Reads the file or the folder at `path`, or stdin if that is `-`.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<LoadedProgram> {
        self.parse(self.extract(path.as_ref())?)
    }

    /// Reads the contents of a file, which errors call `name`.
    pub fn load_bytes(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<LoadedProgram> {
        self.parse(unwrap(name.to_owned(), bytes.into(), self.wanted)?)
    }

    /// As [`Loader::extract`], but a file that MLIR's own tools read stays as it is.
    #[cfg(feature = "cli")]
    pub(crate) fn extract_unless_mlir(mut self, path: &Path) -> Result<Extracted> {
        self.wanted.keeps_mlir = true;
        self.extract(path)
    }

    fn extract(&self, path: &Path) -> Result<Extracted> {
        if path.as_os_str() == "-" {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).map_err(|cause| unreadable(Path::new("<stdin>"), cause))?;
            return unwrap("<stdin>".to_owned(), bytes, self.wanted);
        }
        let mut wanted = self.wanted;
        let mut path = path.to_owned();
        if path.is_dir() {
            path = folder::choose(&path, wanted).map_err(|error| in_file(&path.to_string_lossy(), error))?;
            wanted.graph = None;
            wanted.stage = None;
        }
        let bytes = std::fs::read(&path).map_err(|cause| unreadable(&path, cause))?;
        let extracted = unwrap(path.to_string_lossy().into_owned(), bytes, wanted)?;
        Ok(Extracted { path: Some(path), ..extracted })
    }

    fn context(&self) -> Context {
        let mut ctx = Context::new();
        self.revision.register(&mut ctx);
        if let Some(register) = self.register {
            register(&mut ctx);
        }
        if self.allow_unknown {
            ctx.allow_unregistered_dialects(true);
            ctx.allow_unknown_ops("ttnn");
            ctx.allow_unknown_ops("ttir");
        }
        ctx
    }

    fn parse(&self, mut source: Extracted) -> Result<LoadedProgram> {
        let mut ctx = self.context();
        let read = self.read(&mut ctx, &source).map_err(explain);
        let (module, warnings) = read.map_err(|error| source.locate(error.into()))?;
        refuse_stablehlo(&ctx, module).map_err(|error| source.locate(error.into()))?;
        let warnings: Vec<_> = warnings.into_iter().map(|warning| source.with_excerpt(warning)).collect();
        source.notes.extend(warnings);
        Ok(LoadedProgram { ctx: Arc::new(ctx), module, source: Arc::new(source) })
    }

    /// The module and the warnings.
    fn read(&self, ctx: &mut Context, source: &Extracted) -> Result<(Operation, Vec<Diagnostic>), Diagnostic> {
        let name = source.name.as_str();
        if bytecode::is_bytecode(&source.bytes) {
            let module = bytecode::read(ctx, &source.bytes, &bytecode::ReadOptions::new(name));
            return Ok((module.map_err(|error| upgrade::advise(error, &source.bytes))?, Vec::new()));
        }
        let text = scan::as_text(name, &source.bytes)?;
        if self.revision != Revision::Current {
            let parsed = text::parse(ctx, text, &ParseOptions::new(name))?;
            return Ok((parsed.module, parsed.warnings));
        }
        // Current text passes through an upgrade unchanged, so one reading serves both.
        let Upgraded { mut parsed, changes, .. } = upgrade::parse(ctx, text, &ParseOptions::new(name))?;
        if !changes.is_empty() {
            let summary = Diagnostic::note(format!("upgraded from an older tt-mlir:\n{changes}"));
            parsed.warnings.push(summary.at_position(name, 0, 0));
        }
        Ok((parsed.module, parsed.warnings))
    }
}

impl std::fmt::Debug for Loader<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loader").field("revision", &self.revision).field("wanted", &self.wanted).finish_non_exhaustive()
    }
}

/// Takes the wanted module out of whatever surrounds it.
fn unwrap(name: String, mut bytes: Vec<u8>, wanted: Wanted<'_>) -> Result<Extracted> {
    let placed = |error| in_file(&name, error);
    if flatbuffer::is_program(&bytes) {
        bytes = flatbuffer::program_text(&bytes).map_err(placed)?.to_vec();
    }
    let mut notes = Vec::new();
    if bytecode::is_bytecode(&bytes) {
        wanted.check_only_graph().map_err(placed)?;
    } else if let Cow::Owned(text) = paste::extract(&bytes, wanted, &mut notes).map_err(placed)? {
        bytes = text;
    }
    let notes = notes.into_iter().map(|note| Diagnostic::note(note).at_position(&name, 0, 0)).collect();
    Ok(Extracted { name, path: None, bytes, notes, lines: OnceLock::new() })
}

fn in_file(name: &str, error: Error) -> Error {
    error.map_diagnostic(|diagnostic| diagnostic.at_position(name, 0, 0))
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    in_file(&path.to_string_lossy(), Error::caused_by(ErrorKind::Io, "cannot read this file", cause))
}

/// Adds to the error of a file that could not be read what the file is, if it is of an earlier stage.
pub(crate) fn explain(error: Diagnostic) -> Diagnostic {
    match error.kind() {
        ttnn_ir::ErrorKind::UnregisteredDialect(name) if STABLEHLO.contains(&&**name) => {
            error.with_note(Diagnostic::note(STABLEHLO_ADVICE))
        }
        _ => error,
    }
}

/// A dry run lets unknown ops pass, but its figures for a program of nothing else would have no meaning.
fn refuse_stablehlo(ctx: &Context, module: Operation) -> Result<(), Diagnostic> {
    let dialect = |op: Operation| op.operation_name(ctx).dialect(ctx);
    if module.walk(ctx).any(|op| ["ttnn", "ttir"].contains(&dialect(op))) {
        return Ok(());
    }
    match module.walk(ctx).find(|&op| op.info(ctx).is_none() && STABLEHLO.contains(&dialect(op))) {
        Some(op) => Err(op.error(ctx, "cannot be run").with_note(Diagnostic::note(STABLEHLO_ADVICE))),
        None => Ok(()),
    }
}

impl Extracted {
    fn with_excerpt(&self, diagnostic: Diagnostic) -> Diagnostic {
        if bytecode::is_bytecode(&self.bytes) {
            return diagnostic;
        }
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        diagnostic.with_lines(&self.name, text, self.lines.get_or_init(|| SourceLines::new(text)))
    }

    fn locate(&self, error: Error) -> Error {
        if error.position().is_none() {
            return in_file(&self.name, error);
        }
        error.map_diagnostic(|diagnostic| self.with_excerpt(diagnostic))
    }
}

impl LoadedProgram {
    /// The context that holds it.
    pub fn ctx(&self) -> &Context {
        &self.ctx
    }

    /// Its outermost op.
    pub fn module(&self) -> Operation {
        self.module
    }

    /// What errors call its file.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The file that it came from.
    pub fn path(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// Its text, with each line where the file has it. `None` for bytecode.
    pub fn text(&self) -> Option<&str> {
        if bytecode::is_bytecode(&self.source.bytes) { None } else { str::from_utf8(&self.source.bytes).ok() }
    }

    /// What the user should know of how it was read, such as that it was upgraded.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.source.notes
    }

    /// A planner whose plans share the context, and so may outlive this.
    pub fn planner<'o>(&self) -> Planner<'static, 'o> {
        Planner::shared(self.ctx.clone(), self.module)
    }

    /// Adds the lines that `error` points at, or the file's name if it points nowhere.
    pub fn locate(&self, error: Error) -> Error {
        self.source.locate(error)
    }
}

impl std::fmt::Debug for LoadedProgram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "LoadedProgram({})", self.name())
    }
}
