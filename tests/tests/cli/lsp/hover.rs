//! What is shown about the text under the cursor.

use serde_json::json;

use super::{Session, program_at};

impl Session {
    fn hover(&mut self, marked: &str) -> String {
        let hover = self.ask("hover", marked, json!({})).unwrap();
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    #[track_caller]
    fn assert_shows(&mut self, marked: &str, parts: &[&str]) {
        let shown = self.hover(marked);
        assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
    }
}

#[test]
fn ops_and_their_parts_show_their_docs() {
    let mut session = Session::new();
    let call = ["`func.call`", "Calls a function by its name.", "| `callee` | attribute |", "| Its arguments. |"];
    session.assert_shows(&program_at("func.ca|ll"), &call);
    session.assert_shows(&program_at("ret|urn"), &["`func.return`"]);
    session.assert_shows(&program_at("ttnn.a|dd"), &["| `lhs` | operand |", "runs"]);
    session.assert_shows("\"func.call\"() <{cal|lee = @f", &["`callee`", "A function of the nearest symbol table."]);
    session.assert_shows(&program_at("!ttcore.ti|le"), &["`!ttcore.tile`", "| Parameter |"]);
    assert_eq!(session.hover(&program_at("  | return")), "");
}

#[test]
fn names_show_what_they_stand_for() {
    let mut session = Session::new();
    assert_eq!(session.hover(&program_at("step %|c1")), "```mlir\n%c1: index\n```");
    assert_eq!(session.hover(&program_at("#dr|am")), "```mlir\n#dram = #ttnn.buffer_type<dram>\n```");
    assert_eq!(session.hover(&program_at("^do|ne")), "```mlir\n^done(%result: !t):\n```");
    session.assert_shows(&program_at("call @tw|ice"), &["func.func @twice(%x: !t) -> tensor<10x40xbf16, #layout>\n"]);
    session.assert_shows(&program_at("%|0:2"), &["%0#0: tensor<10x40xbf16, #ttnn.ttnn_layout<", "%0#1: index"]);
    assert!(!session.hover(&program_at("%|0#0")).contains("%0#1"));
    assert_eq!(session.hover("#|a = \"```\""), "````mlir\n#a = \"```\"\n````");
}

#[test]
fn a_ttnn_tensor_shows_its_layout_and_bytes() {
    let mut session = Session::new();
    let words = "- 10x40 bf16, in tiles of 32x32, padded to 32x64
- In DRAM, interleaved: 2 pages of 2.0 KiB over 12 banks
- 4.0 KiB: 800 B of data and 3.2 KiB of padding (80%)
- Takes 2.0 KiB from each of the 12 DRAM banks of a wormhole_b0 chip";
    for at in ["return %|0", "(!|t, !t)", "-> tensor<10x|40", "-> tensor<10x40xbf16, #lay|out>"] {
        let shown = session.hover(&program_at(at));
        assert!(shown.ends_with(words) && shown.matches("padded to").count() == 1, "{at}: {shown}");
    }
    assert_eq!(session.hover("!t = ten|sor<4xf32>"), "```mlir\ntensor<4xf32>\n```");

    let tensor = |rest: &str| format!("!|t = tensor<64x3xf32, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), {rest}>>");
    let host = tensor("<1x1>, memref<64x3xf32, #ttnn.buffer_type<system_memory>>");
    session.assert_shows(&host, &["- 64x3 f32, row-major\n- On the host\n- 768 B, with no padding"]);
    let sharded = tensor(
        "<2x1>, memref<1x1x!ttcore.tile<32x32, f32>, #ttnn.buffer_type<l1>>, <height_sharded>, \
         core_ranges = <[#ttnn.core_range<(0,0), (1,0)>]>",
    );
    let place = "In L1, height-sharded: 32x32 elements on each of 2 cores, within 1x2";
    session.assert_shows(&sharded, &[place, "8.0 KiB: 768 B of data", "Takes 4.0 KiB from each of the 64 L1 banks"]);
}
