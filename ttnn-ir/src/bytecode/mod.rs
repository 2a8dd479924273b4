//! MLIR bytecode, byte for byte as MLIR 22 writes it.
//!
//! ```
//! use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
//! use ttnn_ir::text::{self, ParseOptions};
//! use ttnn_ir::Context;
//!
//! let mut ctx = Context::new();
//! let module = text::parse(&mut ctx, "func.func private @f(i32)", &ParseOptions::new("f.mlir"))?.module;
//! let bytes = bytecode::write(&ctx, module, &WriteOptions::new())?;
//! let copy = bytecode::read(&mut ctx, &bytes, &ReadOptions::new("f.mlirbc"))?;
//! assert_eq!(bytecode::write(&ctx, copy, &WriteOptions::new())?, bytes);
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```

mod builtin_attrs;
mod builtin_types;
mod encoding;
mod entry;
mod fragment;
mod properties;
mod read;
mod use_order;
mod wire;
mod write;

pub use encoding::Encoding;
pub use fragment::Fragment;
pub use read::{ReadOptions, Reader, read};
#[cfg(feature = "cli")]
pub(crate) use write::write_lossy;
pub use write::{WriteOptions, Writer, write};

use crate::ensure;

/// The newest version of the format.
pub const VERSION: u32 = 6;

/// How deep attributes and types may nest. Bytecode has a few levels that text does not count, such as an op's
/// dictionary, and all that text can hold must fit.
const MAX_DEPTH: usize = crate::text::MAX_NESTING + 8;

/// Whether `bytes` start with the magic number of MLIR bytecode.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(wire::MAGIC)
}

fn check_version(version: u64) -> wire::Result<u32> {
    ensure!(version <= VERSION.into(), "bytecode version {version} is not supported; the newest is {VERSION}");
    Ok(version as u32)
}
