//! Turns exported TableGen into C++, and compiles that against MLIR 22.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What the generated code needs in scope.
const HEADERS: [&str; 17] = [
    "llvm/ADT/StringExtras.h",
    "llvm/ADT/TypeSwitch.h",
    "mlir/AsmParser/AsmParser.h",
    "mlir/Bytecode/BytecodeOpInterface.h",
    "mlir/Dialect/Traits.h",
    "mlir/IR/Builders.h",
    "mlir/IR/BuiltinTypes.h",
    "mlir/IR/DialectImplementation.h",
    "mlir/IR/OpImplementation.h",
    "mlir/IR/RegionKindInterface.h",
    "mlir/IR/SymbolTable.h",
    "mlir/IR/TypeUtilities.h",
    "mlir/Interfaces/CastInterfaces.h",
    "mlir/Interfaces/ControlFlowInterfaces.h",
    "mlir/Interfaces/DestinationStyleOpInterface.h",
    "mlir/Interfaces/InferTypeOpInterface.h",
    "mlir/Interfaces/SideEffectInterfaces.h",
];

/// An installation of MLIR 22 with its headers.
pub struct Mlir {
    prefix: PathBuf,
}

impl Mlir {
    /// The one under `MLIR_PREFIX`, or else Debian's. A test that calls this is marked as ignored.
    pub fn find() -> Self {
        let prefix = std::env::var_os("MLIR_PREFIX").map_or_else(|| "/usr/lib/llvm-22".into(), PathBuf::from);
        let is_complete = ["bin/mlir-tblgen", "include/mlir/IR/OpBase.td", "include/llvm/ADT"]
            .iter()
            .all(|file| prefix.join(file).exists());
        assert!(is_complete, "mlir-tblgen 22 and the headers of MLIR and LLVM must be under MLIR_PREFIX");
        Self { prefix }
    }

    /// The folder of its headers and `.td` files.
    pub fn headers(&self) -> PathBuf {
        self.prefix.join("include")
    }

    /// Runs every generator on `tablegen`, and writes `dialects.cpp` in `folder`, which includes all that they made.
    /// `dialects` are the names in it, each after those that it depends on.
    pub fn generate(&self, tablegen: &str, dialects: &[&str], folder: &Path) -> PathBuf {
        self.generate_with(tablegen, dialects, folder, |command| drop(run(command)))
    }

    /// As [`generate`](Self::generate), with the caller's way to run a generator.
    pub fn generate_with(
        &self,
        tablegen: &str,
        dialects: &[&str],
        folder: &Path,
        mut run: impl FnMut(&mut Command),
    ) -> PathBuf {
        std::fs::write(folder.join("dialects.td"), tablegen).unwrap();
        let mut source: String = HEADERS.iter().map(|header| format!("#include \"{header}\"\n")).collect();
        for half in ["decls", "defs"] {
            let mut include = |kind: &str, filter: Option<(&str, &str)>, guard: &str| {
                let file = format!("{}{kind}-{half}.inc", filter.map_or(String::new(), |(_, name)| format!("{name}-")));
                let mut command = Command::new(self.prefix.join("bin/mlir-tblgen"));
                command.current_dir(folder).arg("-I").arg(self.prefix.join("include"));
                command.args([&format!("-gen-{kind}-{half}"), "dialects.td", "-o", &file]);
                run(command.args(filter.map(|(flag, name)| format!("-{flag}={name}"))));
                writeln!(source, "{guard}#include \"{file}\"").unwrap();
            };
            for &name in dialects {
                include("dialect", Some(("dialect", name)), "");
            }
            include("enum", None, "");
            for &name in dialects {
                // Each list of definitions brings a parser and a printer of the same name, so they get their own.
                include("attrdef", Some(("attrdefs-dialect", name)), &renamed(name, "ATTRDEF"));
                include("typedef", Some(("typedefs-dialect", name)), &renamed(name, "TYPEDEF"));
            }
            include("op", None, "#define GET_OP_CLASSES\n");
        }
        let path = folder.join("dialects.cpp");
        std::fs::write(&path, source).unwrap();
        path
    }

    /// `g++` with the flags that MLIR's headers need.
    pub fn compiler(&self) -> Command {
        let mut command = Command::new("g++");
        command.args(["-std=c++17", "-O0", "-fno-rtti", "-w", "-I"]).arg(self.prefix.join("include"));
        command
    }

    /// The flags that link a program against MLIR. They go last.
    pub fn libraries(&self) -> [String; 4] {
        let lib = self.prefix.join("lib");
        [format!("-L{}", lib.display()), format!("-Wl,-rpath,{}", lib.display()), "-lMLIR".into(), "-lLLVM".into()]
    }
}

fn renamed(dialect: &str, sort: &str) -> String {
    let mut lines = format!("#define GET_{sort}_CLASSES\n");
    for function in
        ["generatedAttributeParser", "generatedAttributePrinter", "generatedTypeParser", "generatedTypePrinter"]
    {
        writeln!(lines, "#undef {function}\n#define {function} {function}_{dialect}").unwrap();
    }
    lines
}

/// Runs a tool, and returns what it prints.
///
/// # Panics
/// If it fails, with its messages.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
