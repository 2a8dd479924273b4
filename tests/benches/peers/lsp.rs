//! How soon the language server answers an edit, and whether it grows.

use std::process::{Command, Stdio};
use std::time::Instant;

use sysinfo::{Pid, ProcessesToUpdate, System};
use ttnn_tests::cpp::run;
use ttnn_tests::editor::Editor;
use ttnn_tests::mlir_opt;

use crate::{TTNN, corpus, table};

const MODEL: &str = "field/resnet50.mlir";
const BUDGET_MS: f64 = 100.0;

fn upgraded(flags: &[&str]) -> String {
    let mut command = Command::new(TTNN);
    run(command.args(["opt", "--upgrade", "--mlir-print-debuginfo"]).args(flags).arg(corpus().join(MODEL)))
}

/// What an edit sends.
#[derive(Clone, Copy)]
enum Sent {
    Range,
    /// `mlir-lsp-server` 22 forgets the rest of the document when it gets a range.
    WholeText,
}

/// A server with a valid program open, which is edited near its end, so that a reader which stops there gains little.
struct Session {
    editor: Editor,
    valid: String,
    broken: String,
    line: usize,
    column: usize,
}

impl Session {
    fn new(server: &mut Command, text: &str) -> Self {
        const OP: &str = "\"ttnn.conv2d\"(";
        let (before, after) = text.rsplit_once(OP).unwrap();
        let column = before.rsplit_once('\n').unwrap().1.len() + OP.len();
        let (mut editor, _) = Editor::start(server.stderr(Stdio::null()));
        editor.open(text);
        assert!(editor.diagnostics().is_empty());
        let broken = format!("{before}{OP}?{after}");
        Self { editor, valid: text.to_owned(), broken, line: before.matches('\n').count(), column }
    }

    /// Milliseconds from an edit to its diagnostics, the quickest first. Edits break an op and mend it, in turns.
    fn edits(&mut self, count: usize, sent: Sent) -> Vec<f64> {
        let start = [self.line, self.column];
        let mut times = Vec::new();
        for edit in 0..count {
            let breaks = edit % 2 == 0;
            let started = Instant::now();
            match sent {
                Sent::Range if breaks => self.editor.replace(start, start, "?"),
                Sent::Range => self.editor.replace(start, [self.line, self.column + 1], ""),
                Sent::WholeText => self.editor.replace_all(if breaks { &self.broken } else { &self.valid }),
            }
            let errors = self.editor.diagnostics();
            times.push(started.elapsed().as_secs_f64() * 1e3);
            assert_eq!(errors.len(), usize::from(breaks));
            assert!(errors.iter().all(|error| error["range"]["start"]["line"] == self.line), "{errors:?}");
        }
        times.sort_by(f64::total_cmp);
        times
    }

    fn resident_mib(&self) -> f64 {
        let id = Pid::from_u32(self.editor.process_id());
        let mut system = System::new();
        system.refresh_processes(ProcessesToUpdate::Some(&[id]), false);
        system.process(id).unwrap().memory() as f64 / f64::from(1 << 20)
    }
}

fn median(sorted: &[f64]) -> f64 {
    sorted[sorted.len() / 2]
}

pub fn against_mlir() {
    let mut session = Session::new(Command::new(TTNN).arg("lsp"), &upgraded(&[]));
    session.edits(20, Sent::Range);
    let at_first = session.resident_mib();
    let times = session.edits(1000, Sent::Range);
    table::cost("An edit to ResNet-50: the median of 1,000", "a budget", "ms", median(&times), BUDGET_MS);
    table::cost("An edit to ResNet-50: the slowest of 1,000", "a budget", "ms", times[times.len() - 1], BUDGET_MS);
    table::multiple("The server's memory after those edits", "before them", "MiB", session.resident_mib(), at_first);
    session.editor.quit();

    let generic = upgraded(&["--mlir-print-op-generic"]);
    let peer = which::which(mlir_opt()).unwrap().canonicalize().unwrap().with_file_name("mlir-lsp-server");
    let mut ours = Session::new(Command::new(TTNN).arg("lsp"), &generic);
    let mut theirs = Session::new(&mut Command::new(peer), &generic);
    let peer = "`mlir-lsp-server`";
    let our_times = ours.edits(100, Sent::WholeText);
    let their_times = theirs.edits(100, Sent::WholeText);
    table::cost("An edit to ResNet-50 in generic form", peer, "ms", median(&our_times), median(&their_times));
    table::cost("The server's memory with that open", peer, "MiB", ours.resident_mib(), theirs.resident_mib());
    ours.editor.quit();
    theirs.editor.quit();
}
