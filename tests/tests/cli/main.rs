//! The `ttnn` command, as a user runs it.

#[cfg(unix)]
mod browser;
#[cfg(target_os = "linux")]
mod caps;
mod card_reports;
mod compare;
mod errors;
mod expect;
mod extract;
mod folder;
mod injected_bugs;
mod inputs;
mod loading;
mod lsp;
mod ops;
mod opt;
mod outputs;
#[cfg(unix)]
mod page;
mod passes;
mod reports;
mod run;
mod unknown;
mod upgrade;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// What a command did.
#[derive(Debug)]
struct Finished {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Finished {
    /// Checks that it ended with `status`, and said `cause` on stderr.
    #[track_caller]
    fn assert_fails(&self, status: i32, cause: &str) {
        assert!(self.status == status && self.stderr.contains(cause), "{self:#?}");
    }

    /// What it printed, once it is checked that it succeeded.
    #[track_caller]
    fn output(&self) -> &str {
        assert_eq!(self.status, 0, "{}", self.stderr);
        &self.stdout
    }
}

/// `arguments` are split at spaces.
fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ttnn_under_test"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn ttnn_in(folder: &Path, arguments: &str, stdin: impl AsRef<[u8]>) -> Finished {
    finish(command(folder, arguments), stdin)
}

fn finish(mut command: Command, stdin: impl AsRef<[u8]>) -> Finished {
    let mut child = command.spawn().unwrap();
    // A command that fails early does not read its input.
    child.stdin.take().unwrap().write_all(stdin.as_ref()).ok();
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished {
        status: output.status.code().expect("it was killed"),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

fn ttnn(arguments: &str, stdin: impl AsRef<[u8]>) -> Finished {
    ttnn_in(Path::new("."), arguments, stdin)
}
