//! From a file to IR.

mod ir;
mod reader;
mod resources;
mod tables;

pub use reader::Reader;
pub(super) use tables::{Stored, Tables};

use super::wire::{Input, MAGIC, Result, Section, since};
use super::{check_version, is_bytecode};
use crate::builtin::StringAttr;
use crate::{AttrHandle, Context, Diagnostic, ErrorKind, Operation, Region, ensure};

const DUMP_GENERIC_TEXT: &str =
    "dump the program as text instead, with the tool that wrote it and --mlir-print-op-generic";

fn from_another_revision(error: Diagnostic) -> Diagnostic {
    error.with_note(Diagnostic::note(
        "the file may be from another revision of the dialect, whose bytecode cannot be decoded without the definitions of \
         its time; dump the program as text instead, with the tool that wrote it",
    ))
}

/// How [`read`] reads.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    file: String,
    verify: bool,
}

impl ReadOptions {
    /// The defaults, for bytes that diagnostics are to call `file`.
    pub fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), verify: true }
    }

    /// Whether to verify what was read. The default is to.
    #[must_use]
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }
}

/// Reads and verifies a file of any version up to [`VERSION`](super::VERSION). Returns a `builtin.module`: the file's
/// only op if that is one, and else a new one around all its ops.
///
/// # Errors
/// If the file is damaged, exceeds a limit, or holds something that `ctx` has no definition for and cannot keep as it is.
pub fn read(ctx: &mut Context, bytes: &[u8], options: &ReadOptions) -> Result<Operation> {
    let in_file =
        |error: Diagnostic| if error.position().is_some() { error } else { error.at_position(&options.file, 0, 0) };
    let top = read_ops(ctx, bytes).map_err(|error| in_file(error.with_kind(ErrorKind::Bytecode)))?;
    let module = top.into_module(ctx, StringAttr::get(ctx, &options.file));
    if options.verify {
        module.verify(ctx).map_err(in_file)?;
    }
    Ok(module)
}

fn read_ops(ctx: &mut Context, bytes: &[u8]) -> Result<Region> {
    ensure!(is_bytecode(bytes), "this is not MLIR bytecode: it lacks the magic number");
    let mut input = Input::new(bytes);
    input.bytes(MAGIC.len() as u64)?;
    let mut tables = Tables::new(check_version(input.varint()?)?, bytes.len());
    let _producer = input.nul_terminated()?;

    let mut sections = [None; Section::COUNT];
    while !input.is_empty() {
        let (id, contents) = input.any_section()?;
        match sections.get_mut(usize::from(id)) {
            Some(section @ None) => *section = Some(contents),
            _ => return Err(contents.error(format_args!("section {id} is unknown or repeated"))),
        }
    }
    let optional = |section: Section| sections[section as usize];
    let required = |section: Section| {
        optional(section)
            .ok_or_else(|| input.error(format_args!("section {} is missing; is the file truncated?", section as u8)))
    };

    tables.read_strings(required(Section::Strings)?)?;
    if tables.version >= since::PROPERTIES {
        tables.read_properties(required(Section::Properties)?)?;
    }
    tables.read_dialects(ctx, required(Section::Dialects)?)?;
    tables.read_entries(required(Section::EntrySizes)?, required(Section::Entries)?)?;
    if optional(Section::ResourceIndex).or(optional(Section::Resources)).is_some() {
        tables.read_resources(ctx, required(Section::ResourceIndex)?, required(Section::Resources)?)?;
    }
    let top = Region::new(ctx);
    let block = top.add_block(ctx);
    ir::read(ctx, &tables, required(Section::Ir)?, block)?;
    Ok(top)
}
