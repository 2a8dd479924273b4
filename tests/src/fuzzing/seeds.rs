//! The fuzzers start from the programs and files that the test suites read.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use ttnn_ir::bytecode::{self, WriteOptions};

use super::FileKind;

const MAX_BYTES: usize = 16 << 10;

/// The folder that `TTNN_FUZZ_CORPUS` names, if it is to have an input of this size.
fn folder_for(input: &[u8]) -> Option<PathBuf> {
    if input.len() > MAX_BYTES {
        return None;
    }
    std::env::var_os("TTNN_FUZZ_CORPUS").map(PathBuf::from)
}

fn hash_of(input: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish()
}

fn keep(target: &str, input: &[u8]) {
    let Some(folder) = folder_for(input) else { return };
    let folder = folder.join(target);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{:016x}", hash_of(input))), input).unwrap();
}

/// If `TTNN_FUZZ_CORPUS` names a folder, copies a test's program there for each fuzzer that can use it.
pub fn keep_seed(source: &str) {
    let input = source.as_bytes();
    if folder_for(input).is_none() {
        return;
    }
    if ttnn_ops::upgrade::is_old(source) {
        keep("upgrade", input);
    }
    if source.contains("@main") {
        keep("run", input);
    }
    let Ok((ctx, module)) = super::parse(super::context(), source) else { return };
    keep("text", input);
    let version = (hash_of(input) % u64::from(bytecode::VERSION + 1)) as u32;
    if let Ok(bytes) = bytecode::write(&ctx, module, &WriteOptions::new().version(version)) {
        keep("bytecode", &bytes);
    }
}

/// As [`keep_seed`], for a program in the standard dialects.
pub fn keep_standard_seed(source: &str) {
    keep("standard", source.as_bytes());
    if source.contains("@main") {
        keep("cpu", source.as_bytes());
    }
}

/// As [`keep_seed`], for a file.
pub fn keep_file_seed(kind: FileKind, bytes: &[u8]) {
    keep("files", &[&[kind as u8], bytes].concat());
}
