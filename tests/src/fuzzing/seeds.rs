//! The fuzzers start from the programs that the test suites read.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use ttnn_ir::bytecode::{self, WriteOptions};

const MAX_BYTES: usize = 16 << 10;

/// If `TTNN_FUZZ_CORPUS` names a folder, copies a test's program there for each fuzzer that can use it.
pub fn keep_seed(source: &str) {
    let Some(folder) = std::env::var_os("TTNN_FUZZ_CORPUS") else { return };
    if source.len() > MAX_BYTES {
        return;
    }
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let hash = hasher.finish();
    let keep = |target: &str, bytes: &[u8]| {
        let folder = PathBuf::from(&folder).join(target);
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(format!("{hash:016x}")), bytes)).unwrap();
    };
    if ttnn_ops::upgrade::is_old(source) {
        keep("upgrade", source.as_bytes());
    }
    if source.contains("@main") {
        keep("run", source.as_bytes());
    }
    let Ok((ctx, module)) = super::parse(super::context(), source) else { return };
    keep("text", source.as_bytes());
    let version = (hash % u64::from(bytecode::VERSION + 1)) as u32;
    if let Ok(bytes) = bytecode::write(&ctx, module, &WriteOptions::new().version(version)) {
        keep("bytecode", &bytes);
    }
}
