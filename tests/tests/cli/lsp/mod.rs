//! `ttnn lsp`, over the protocol. In a program here, `|` marks the cursor.

mod completion;
mod diagnostics;
mod hover;
mod navigation;
mod session;

use std::path::Path;

use serde_json::{Value as Json, json};
use ttnn_tests::editor::{Editor, URI};

/// A server, and the text that it has open.
struct Session {
    editor: Editor,
    text: String,
}

impl Session {
    fn new() -> Self {
        Self::of("lsp")
    }

    fn of(arguments: &str) -> Self {
        let (editor, _) = Editor::start(&mut crate::command(Path::new("."), arguments));
        Self { editor, text: String::new() }
    }

    fn open(&mut self, text: &str) {
        self.text = text.to_owned();
        self.editor.open(text);
    }

    /// Opens `marked`, and asks about its cursor.
    fn ask(&mut self, method: &str, marked: &str, mut params: Json) -> Result<Json, Json> {
        let (before, after) = marked.split_once('|').unwrap();
        self.open(&[before, after].concat());
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["textDocument"] = json!({ "uri": URI });
        params["position"] = json!({ "line": before.matches('\n').count(), "character": column });
        self.editor.request(&format!("textDocument/{method}"), params)
    }

    fn offset(&self, position: &Json) -> usize {
        let number = |key: &str| position[key].as_u64().unwrap() as usize;
        let start: usize = self.text.split_inclusive('\n').take(number("line")).map(str::len).sum();
        let units: Vec<u16> = self.text[start..].encode_utf16().take(number("character")).collect();
        start + String::from_utf16(&units).unwrap().len()
    }

    /// `3: %x` for a range over `%x` on the third line.
    fn shown(&self, range: &Json) -> String {
        let text = &self.text[self.offset(&range["start"])..self.offset(&range["end"])];
        format!("{}: {text}", range["start"]["line"].as_u64().unwrap() + 1)
    }

    /// The text after `edits`, which are in its order.
    fn edited(&self, edits: &[Json]) -> String {
        let mut text = self.text.clone();
        for edit in edits.iter().rev() {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        text
    }

    /// Where the diagnostics of `text` are.
    fn faults(&mut self, text: &str) -> Vec<String> {
        self.open(text);
        let diagnostics = self.editor.diagnostics().to_vec();
        diagnostics.iter().map(|diagnostic| self.shown(&diagnostic["range"])).collect()
    }
}

/// Something of each kind that has a name.
const PROGRAM: &str = r#"#dram = #ttnn.buffer_type<dram>
#layout = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x2x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
!t = tensor<10x40xbf16, #layout>
module @net {
  func.func @twice(%x: !t) -> tensor<10x40xbf16, #layout> {
    %0 = "ttnn.add"(%x, %x) : (!t, !t) -> !t loc(#here)
    return %0 : !t
  }
  func.func @main(%x: !t, %n: index, %flag: i1) -> !t {
    %c1 = arith.constant 1 : index
    %0:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x, %b = %n) -> (!t, index) {
      %y = func.call @twice(%a) : (!t) -> !t
      scf.yield %y, %i : !t, index
    }
    cf.cond_br %flag, ^done(%0#0 : !t), ^done(%x : !t)
  ^done(%result: !t):
    return %result : !t
  }
}
#here = loc("é😀")
"#;

/// [`PROGRAM`] with the cursor where `marked` has it, at the first place that is written so.
fn program_at(marked: &str) -> String {
    let plain = marked.replace('|', "");
    assert!(PROGRAM.contains(&plain), "{plain}");
    PROGRAM.replacen(&plain, marked, 1)
}
