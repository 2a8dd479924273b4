//! The check of the readers of tensor files and of whatever holds a program.

use std::io::{Cursor, Write};

use ttnn_runtime::{DType, Loader, TensorFile};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

const MAX_ELEMENTS: f64 = 1e6;

/// What the rest of an input to [`check_file`] is, as its first byte says.
#[derive(Clone, Copy)]
pub enum FileKind {
    /// A tensor file that is known by its contents.
    Tensors,
    /// A `.tensorbin`, which is known by its name.
    Tensorbin,
    /// The pickle of a checkpoint. It is put into an archive here, since a checksum would catch each change to one.
    Pickle,
    /// A flatbuffer, a log, or pasted text.
    Program,
}

const KINDS: [FileKind; 4] = [FileKind::Tensors, FileKind::Tensorbin, FileKind::Pickle, FileKind::Program];

/// A file is refused, or else it gives a program, or tensors of the shapes that it lists.
pub fn check_file(input: &[u8]) -> bool {
    let Some((&kind, bytes)) = input.split_first() else { return false };
    match KINDS[usize::from(kind) % KINDS.len()] {
        FileKind::Tensors => check_tensors("x", bytes),
        FileKind::Tensorbin => check_tensors("x.tensorbin", bytes),
        FileKind::Pickle => check_tensors("x.pt", &checkpoint(bytes)),
        FileKind::Program => Loader::new().load_bytes("input", bytes).is_ok(),
    }
}

fn check_tensors(name: &str, bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let Ok(file) = TensorFile::open(path) else { return false };
    let mut is_whole = true;
    for name in file.names() {
        let shape = file.shape(name).unwrap();
        if shape.iter().map(|&extent| extent as f64).product::<f64>() > MAX_ELEMENTS {
            continue;
        }
        match file.tensor(name, file.dtype(name).unwrap_or(DType::F32)) {
            Ok(tensor) => assert_eq!(tensor.shape(), shape),
            Err(_) => is_whole = false,
        }
    }
    is_whole
}

/// An archive as `torch.save` writes it, with one storage of 64 bytes.
fn checkpoint(pickle: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, contents) in [("model/data.pkl", pickle), ("model/data/0", &[1; 64])] {
        archive.start_file(name, options).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
