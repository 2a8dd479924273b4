//! The `import` command.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use super::{Source, finish, is_standard_stream, report, write_output};
use crate::diagnostic::counted;
use crate::{Diagnostic, import};

/// Where `llvm-tblgen` is looked for, in order. The last is Debian's.
const TOOLS: [&str; 3] = ["llvm-tblgen-22", "llvm-tblgen", "/usr/lib/llvm-22/bin/llvm-tblgen"];

/// Prints Rust for a dialect that is defined in ODS.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Import {
    /// A .td file, or what `llvm-tblgen --dump-json` printed for one: a .json file, or - for stdin
    file: PathBuf,

    /// The dialect to import. Repeat it to import others too, whose attributes and types the first uses
    #[arg(long = "dialect", value_name = "NAME", required = true)]
    dialects: Vec<String>,

    /// A folder of included files. The file's own folder and MLIR's headers are searched after these
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,

    /// The llvm-tblgen to run [default: llvm-tblgen-22 or llvm-tblgen]
    #[arg(long, value_name = "PATH")]
    tblgen: Option<PathBuf>,

    /// Where to write the Rust
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

impl Import {
    /// Runs the command, and returns its exit status.
    pub fn run(&self) -> ExitCode {
        finish(self.import())
    }

    fn import(&self) -> Result<(), Diagnostic> {
        // This also gives the usual messages for a file that is missing or is a folder.
        let source = Source::open(&self.file)?;
        let is_json = is_standard_stream(&self.file)
            || self.file.extension() == Some(OsStr::new("json"))
            || source.bytes().trim_ascii_start().starts_with(b"{");
        let json = if is_json { source.bytes().to_vec() } else { self.dump()? };
        let json = String::from_utf8(json).map_err(|_| {
            Diagnostic::error("this is not UTF-8 text; save it as UTF-8").at_position(source.name(), 0, 0)
        })?;
        let dialects: Vec<&str> = self.dialects.iter().map(String::as_str).collect();
        let imported = import::rust(&json, source.name(), &dialects)?;
        write_output(&self.output, |out| out.write_all(imported.source.as_bytes()))?;
        if !imported.gaps.is_empty() {
            let count = counted(imported.gaps.len(), "part");
            report(&Diagnostic::note(format!(
                "{count} of C++ left to write in Rust; see \"Not imported\" in the doc comments"
            )));
        }
        Ok(())
    }

    /// What `llvm-tblgen` prints for the file. Its own messages go to stderr as they are.
    fn dump(&self) -> Result<Vec<u8>, Diagnostic> {
        let in_file = |message: String| Diagnostic::error(message).at_position(self.file.to_string_lossy(), 0, 0);
        let Some(tool) = self.tblgen.clone().or_else(|| TOOLS.into_iter().find_map(find_program)) else {
            return Err(in_file(
                "reading a .td file needs llvm-tblgen; install it, name it with --tblgen, or give its --dump-json"
                    .into(),
            ));
        };
        let mut command = Command::new(&tool);
        command.arg("--dump-json").stdin(Stdio::null()).stderr(Stdio::inherit());
        let own_folder = self.file.parent().filter(|folder| !folder.as_os_str().is_empty()).map(Path::to_owned);
        for folder in self.includes.iter().cloned().chain(own_folder).chain(headers_of(&tool)) {
            command.arg("-I").arg(folder);
        }
        match command.arg("--").arg(&self.file).output() {
            Ok(output) if output.status.success() => Ok(output.stdout),
            Ok(_) => Err(in_file(format!(
                "{} could not read this file; if it lacks an included one, add its folder with -I",
                tool.display()
            ))),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(in_file(format!("there is no program {}", tool.display())))
            }
            Err(error) => Err(in_file(format!("cannot run {}: {error}", tool.display()))),
        }
    }
}

/// The program with this path, or with this name on the `PATH`.
fn find_program(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&folders).map(|folder| folder.join(&name)).find(|path| path.is_file())
}

/// The headers that were installed with `tool`.
fn headers_of(tool: &Path) -> Option<PathBuf> {
    let headers = tool.canonicalize().ok()?.parent()?.parent()?.join("include");
    headers.is_dir().then_some(headers)
}
