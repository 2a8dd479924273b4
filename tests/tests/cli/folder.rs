//! A scratch folder to run the command in.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use ttnn_runtime::{DType, Element, Tensor, TensorFile};
use ttnn_tests::fuzzing::{FileKind, keep_file_seed};
use ttnn_tests::shorthand::mlir;

use crate::{Finished, ttnn_in};

pub struct Folder(TempDir);

pub fn tensor<T: Element>(shape: &[usize], values: &[T]) -> Tensor {
    Tensor::from_slice(shape, values).unwrap()
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One with this program in shorthand as `p.mlir`.
    pub fn with_program(mesh: &str, program: &str) -> Self {
        let folder = Self::new();
        folder.write("p.mlir", mlir(mesh, program));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let kind = if name.ends_with(".tensorbin") { FileKind::Tensorbin } else { FileKind::Program };
        keep_file_seed(kind, contents.as_ref());
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn save(&self, name: &str, tensors: &[(&str, Tensor)]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        TensorFile::write(self.path(name), tensors.iter().map(|(name, tensor)| (name, tensor))).unwrap();
    }

    pub fn names(&self, file: &str) -> Vec<String> {
        TensorFile::open(self.path(file)).unwrap().names().map(str::to_owned).collect()
    }

    pub fn values(&self, file: &str, name: &str) -> Vec<f64> {
        TensorFile::open(self.path(file)).unwrap().tensor(name, DType::F64).unwrap().to_f64_vec().unwrap()
    }

    pub fn ttnn(&self, arguments: &str) -> Finished {
        ttnn_in(self.0.path(), arguments, "")
    }

    /// Runs `p.mlir`.
    pub fn run(&self, flags: &str) -> Finished {
        self.ttnn(&format!("run p.mlir {flags}"))
    }
}
