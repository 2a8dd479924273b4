//! From IR to a file.

mod ir;
mod numbering;
mod properties;
mod resources;
mod writer;

use ir::IrWriter;
pub(super) use numbering::{Numbering, Pool};
pub(super) use writer::Pass;
pub use writer::Writer;

use super::entry::Entry;
use super::wire::{MAGIC, Output, Result, Section, since};
use super::{VERSION, check_version};
use crate::{Attribute, Context, Operation, Type, ensure};

/// How [`write()`] writes.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    version: u32,
    producer: String,
}

impl WriteOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The version of the format: `--emit-bytecode-version`. The default is the newest, [`VERSION`].
    #[must_use]
    pub fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// The name of the tool, for the file's header: `--emit-bytecode-producer`. The default names this crate.
    #[must_use]
    pub fn producer(self, producer: impl Into<String>) -> Self {
        Self { producer: producer.into(), ..self }
    }
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { version: VERSION, producer: concat!("ttnn-ir ", env!("CARGO_PKG_VERSION")).to_owned() }
    }
}

/// `root` and all inside it as a bytecode file. It does not verify them.
///
/// # Errors
/// If `root` has results or uses a value from outside, if an op lacks a required attribute, or if the version has no
/// place for the properties of an unregistered op.
pub fn write(ctx: &Context, root: impl Into<Operation>, options: &WriteOptions) -> Result<Vec<u8>> {
    let root = root.into();
    if let Some((op, message)) = unwritable_properties(ctx, root, options.version) {
        return Err(op.error(ctx, message));
    }
    write_file(ctx, root, options)
}

/// As [`write()`], but it leaves out the properties that the version has no place for, as MLIR does, and warns.
#[cfg(feature = "cli")]
pub(crate) fn write_lossy(
    ctx: &Context,
    root: Operation,
    options: &WriteOptions,
) -> Result<(Vec<u8>, Option<crate::Diagnostic>)> {
    let lost = unwritable_properties(ctx, root, options.version);
    let warning =
        lost.map(|(op, message)| crate::Diagnostic::warning(format!("{message}; they are left out")).for_op(ctx, op));
    Ok((write_file(ctx, root, options)?, warning))
}

fn unwritable_properties(ctx: &Context, root: Operation, version: u32) -> Option<(Operation, &'static str)> {
    if version >= since::PROPERTIES {
        return None;
    }
    root.walk(ctx).find_map(|op| match op.info(ctx) {
        None if op.properties_attr(ctx).is_some() => {
            Some((op, "is not registered, and bytecode before version 5 has no place for the properties of such ops"))
        }
        Some(info) if info.has_telling_property(ctx, op.slots(ctx)) => {
            Some((op, "has native properties, and bytecode before version 5 has no place for them"))
        }
        _ => None,
    })
}

fn write_file(ctx: &Context, root: Operation, options: &WriteOptions) -> Result<Vec<u8>> {
    let version = check_version(options.version.into())?;
    ensure!(!options.producer.contains('\0'), "the name of the producer cannot hold a zero byte");
    let mut ir = IrWriter::survey(Writer::new(ctx, version, Pass::Count), root)?;
    ir.op_names.sort();
    ir.writer.attributes.sort();
    ir.writer.types.sort();
    ir.writer.sort_resources();
    ir.writer.pass = Pass::Emit;

    let mut file = MAGIC.to_vec();
    file.varint(version.into());
    file.extend_from_slice(options.producer.as_bytes());
    file.push(0);
    file.section(Section::Dialects, &dialects(&mut ir), 1);
    entries(&mut ir.writer, &mut file);
    file.section(Section::Ir, &ir.emit(root), 1);
    ir.writer.write_resources(&mut file)?;
    file.section(Section::Strings, &strings(&ir.writer.strings), 1);
    if version >= since::PROPERTIES {
        file.section(Section::Properties, &properties(&ir.properties.encoded), 1);
    }
    ir.writer.check()?;
    Ok(file)
}

fn dialects(ir: &mut IrWriter<'_>) -> Vec<u8> {
    let ctx = ir.writer.ctx();
    let version = ir.writer.version();
    let mut write_name = |out: &mut Vec<u8>, name: &str, flag: bool, flag_since: u32| {
        let number = ir.writer.strings.add(name.as_bytes());
        if version >= flag_since { out.flagged(number, flag) } else { out.size(number) }
    };
    let mut out = Vec::new();
    out.size(ir.writer.dialects.len());
    for (name, _) in &ir.writer.dialects {
        write_name(&mut out, name, false, since::DIALECT_VERSIONS);
    }
    if version >= since::OP_NAME_COUNT {
        out.size(ir.op_names.entries.len());
    }
    numbering::write_groups(&ir.op_names.entries, &mut out, |entry, out| {
        let mnemonic = entry.value.as_str(ctx).split_once('.').map_or("", |(_, mnemonic)| mnemonic);
        write_name(out, mnemonic, entry.value.info(ctx).is_some(), since::PROPERTIES);
    });
    out
}

fn entries(writer: &mut Writer<'_>, file: &mut Vec<u8>) {
    fn table<T: Entry>(writer: &mut Writer<'_>, sizes: &mut Vec<u8>) {
        let entries = std::mem::take(&mut T::numbering(writer).entries);
        numbering::write_groups(&entries, sizes, |entry, sizes| {
            let start = writer.out.len();
            let is_encoded = writer.encode(entry.value, entry.dialect);
            if !is_encoded {
                entry.value.print(writer.ctx(), &mut writer.out);
                writer.out.push(0);
            }
            sizes.flagged(writer.out.len() - start, is_encoded);
        });
    }
    let mut sizes = Vec::new();
    sizes.size(writer.attributes.entries.len());
    sizes.size(writer.types.entries.len());
    table::<Attribute>(writer, &mut sizes);
    table::<Type>(writer, &mut sizes);
    file.section(Section::EntrySizes, &sizes, 1);
    file.section(Section::Entries, &std::mem::take(&mut writer.out), 1);
}

fn strings(pool: &Pool) -> Vec<u8> {
    let mut out = Vec::new();
    out.size(pool.iter().len());
    for string in pool.iter().rev() {
        out.size(string.len() + 1);
    }
    for string in pool.iter() {
        out.extend_from_slice(string);
        out.push(0);
    }
    out
}

fn properties(pool: &Pool) -> Vec<u8> {
    let mut out = Vec::new();
    out.size(pool.iter().len());
    for bytes in pool.iter() {
        out.size(bytes.len());
        out.extend_from_slice(bytes);
    }
    out
}
