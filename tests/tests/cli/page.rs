//! The pages of `run --report` and `compare --report`, as a user drives them in Chromium.

use std::fmt::Write;

use serde_json::json;
use ttnn_tests::shorthand::mlir;

use crate::browser::Browser;
use crate::compare::LAYER;
use crate::folder::Folder;
use crate::reports::{CALL_AND_SUM, FRAGMENTED, GATHERS_AND_SCATTER, UNPLANNABLE};

/// Opens the page of a run of `text` that ends with `status`. The folder has to live as long as the page is used.
fn open_run(browser: &mut Browser, text: &str, flags: &str, status: i32) -> Folder {
    let folder = Folder::new();
    folder.write("p.mlir", text);
    let finished = folder.run(&format!("{flags} --report out.html"));
    assert_eq!(finished.status, status, "{finished:?}");
    browser.open(&folder.path("out.html"));
    folder
}

/// 6,000 steps, ten to a column of the chart. Step 4,006 has a tensor of 11.25 MiB, which the terminal
/// rounds to 11.2, and step 5,004 the only one in L1.
fn long_program() -> String {
    let mut program = String::from("func main(%x: 4xf32)\n");
    for index in 0..3000 {
        let ty = match index {
            2003 => "92160x32xf32/tiled",
            2502 => "1x1024xf32/tiled/l1",
            _ => "1x8xf32",
        };
        _ = writeln!(program, "%v{index} = my.op(%x) : {ty}\ndeallocate(%v{index})");
    }
    let named = |(index, line): (usize, &str)| {
        if line.contains("my.op") { format!("{line} loc(\"layer{}\")\n", index / 2) } else { format!("{line}\n") }
    };
    mlir("1x1", &(program + "return %x")).lines().enumerate().map(named).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn the_peak_leads_to_its_step_and_back_returns() {
    let mut browser = Browser::start();
    let folder = open_run(&mut browser, &long_program(), "--dry-run", 0);
    let arrival = r#"
        const row = one(".marked");
        return [location.hash, marked("Step"), marked("Size"), isInView(row), document.activeElement === row];"#;
    for width in [1280, 390] {
        browser.set_width(width);
        for offset in [-2.0, 2.0] {
            browser.click("#chart-DRAM circle", offset);
            assert_eq!(browser.run(arrival), json!(["#step-4006", "4006", "11.2 MiB", true, true]));
            browser.back();
            let returned = browser.run(r##"return [location.hash, isInView(one("#chart-DRAM"))];"##);
            assert_eq!(returned, json!(["", true]));
        }
        browser.hover("#chart-L1 circle", 2.0);
        let tooltip = browser.run(r##"return one("#tooltip").textContent;"##);
        assert_eq!(tooltip, "step 5004: 256.0 KiB\nmy.op\nlayer2502");
    }
    let narrow = r#"
        const heights = all(".chart text").map((label) => label.getBoundingClientRect().height).filter(Boolean);
        return [Math.min(...heights) >= 11, document.documentElement.scrollWidth <= innerWidth];"#;
    assert_eq!(browser.run(narrow), json!([true, true]));

    browser.run(r#"filter("steps", "layer299");"#);
    browser.click("#steps td a", 0.0);
    assert_eq!(browser.run(r##"return [marked("Step"), one("#steps input").value];"##), json!(["598", ""]));
    browser.back();
    let returned =
        r##"return [one("#steps input").value, column("steps", "Step").length, document.activeElement.hash];"##;
    assert_eq!(browser.run(returned), json!(["layer299", 11, "#step-598"]));

    browser.open(&folder.path("out.html#step-4006"));
    assert_eq!(browser.run(arrival), json!(["#step-4006", "4006", "11.2 MiB", true, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_leads_to_its_collectives() {
    let mut browser = Browser::start();
    let _folder = open_run(&mut browser, &mlir("1x4", GATHERS_AND_SCATTER), "--dry-run", 0);
    let note = browser.run(r##"return one("#links .note").textContent.replaceAll("\u00a0", " ");"##);
    assert!(note.as_str().unwrap().starts_with("2 links tie as the busiest: 1 to 0, 2 to 3."), "{note}");
    let shown =
        r##"return [one("#link h2 span").textContent, column("link-ops", "Op"), column("link-ops", "On this link")];"##;
    let busiest = json!(["from chip 1 to chip 0", ["ttnn.all_gather", "ttnn.reduce_scatter"], ["24.0 KiB", "4.0 KiB"]]);
    let clicked = json!(["from chip 0 to chip 1", ["ttnn.reduce_scatter", "ttnn.all_gather"], ["12.0 KiB", "8.0 KiB"]]);
    assert_eq!(browser.run(shown), busiest);
    browser.click(".link[href='#link-0-1']", 0.0);
    assert_eq!(browser.run(shown), clicked);
    browser.click("#link-ops td a", 0.0);
    assert_eq!(browser.run(r#"return [marked("Op"), marked("Line")];"#), json!(["ttnn.reduce_scatter", "7"]));
    browser.back();
    assert_eq!(browser.run(shown), clicked);
    browser.back();
    assert_eq!(browser.run(shown), busiest);
}

#[test]
#[ignore = "needs Chromium"]
fn the_chart_of_a_comparison_leads_to_the_pair_of_ops() {
    let folder = Folder::with_program("1x1", &LAYER.replace("gelu", "relu"));
    folder.write("reference.mlir", mlir("1x1", LAYER));
    folder.ttnn("compare reference.mlir p.mlir --report out.html").assert_fails(1, "it differs");
    let mut browser = Browser::start();
    browser.open(&folder.path("out.html"));
    assert_eq!(browser.run("return document.title;"), "p.mlir against reference.mlir · A wrong op");
    let pair = r##"
        const ops = texts("#pair pre").map((line) => line.match(/ttnn\.\w+/)[0]);
        return [location.hash, ops, texts("#pair .line"), texts("#pair [data-field=Finding]")[0], isInView(one("#pair"))];"##;
    // Seven steps share the chart's width of about 1,100 pixels.
    browser.click("#errors circle", -160.0);
    assert_eq!(browser.run(pair), json!(["#pair-1", ["ttnn.matmul", "ttnn.matmul"], ["3", "3"], "explained", true]));
    browser.click("#errors circle", 0.0);
    assert_eq!(browser.run(pair), json!(["#pair-2", ["ttnn.relu", "ttnn.gelu"], ["4", "4"], "suspect 1", true]));

    folder.ttnn("compare reference.mlir p.mlir --dry-run --report out.html").output();
    browser.open(&folder.path("out.html"));
    let counts = browser.run(r#"return texts(".marked td").map((text) => text.trim());"#);
    assert_eq!(counts, json!(["ttnn.gelu", "1", "0", "ttnn.relu", "0", "1"]));
}

#[test]
#[ignore = "needs Chromium"]
fn tables_sort_filter_and_keep_one_page_of_elements() {
    let mut browser = Browser::start();
    let _folder = open_run(&mut browser, &long_program(), "--dry-run", 0);
    let body = r##"
        const seen = { small: all("*").length < 2500, first: one("#steps output").textContent, scrolled: [] };
        const fromBelow = (act) => {
            one("#steps .scroll").scrollTop = 300;
            act();
            seen.scrolled.push(one("#steps .scroll").scrollTop);
        };
        fromBelow(() => one("#steps .next").click());
        seen.next = column("steps", "Step")[0];
        fromBelow(() => header("steps", "DRAM").click());
        seen.fullest = column("steps", "Name")[0];
        header("steps", "Name").click();
        seen.names = column("steps", "Name").slice(9, 11);
        fromBelow(() => filter("steps", "dram"));
        seen.dram = one("#steps output").textContent;
        filter("steps", "MY.op layer299");
        seen.words = one("#steps output").textContent;
        filter("steps", "step 32");
        seen.step = column("steps", "Step");
        filter("peak-DRAM", "4006");
        seen.maker = column("peak-DRAM", "Made by");
        filter("steps", "nothing");
        seen.none = one("#steps output").textContent;
        seen.padded = [column("padded", "Type")[0], column("padded", "Tile padding")[0], column("padded", "From step")[0]];
        return seen;"##;
    let expected = json!({
        "small": true, "first": "1–50 of 6000", "scrolled": [0, 0, 0], "next": "50", "fullest": "layer2003",
        "names": ["layer9", "layer10"], "dram": "1–50 of 5999", "words": "1–11 of 11", "step": ["32"],
        "maker": ["my.op"], "none": "No row matches", "padded": ["1x1024 f32, L1", "124.0 KiB", "5004"],
    });
    assert_eq!(browser.run(body), expected);

    let _folder = open_run(&mut browser, &mlir("1x2", CALL_AND_SUM), "", 0);
    let body = r##"
        const isTime = (text) => /^[\d.]+ (ns|µs|ms|s)$/.test(text);
        return {
            title: document.title, figures: ["Peak DRAM", "Tile padding", "Peak L1", "Link traffic"].map(figure), legend: texts("#chart-DRAM .legend li"),
            bound: one(".mesh + .note").textContent.includes("82 ns. That is a lower bound from the data sheet"),
            alive: column("peak-DRAM", "Made by"), lines: column("steps", "Line"), results: column("steps", "Results"),
            padding: column("steps", "Tile padding"), fetched: all("[src], link").length,
            timed: [...column("steps", "Host time"), ...column("steps", "Own time")].every(isTime),
        };"##;
    let expected = json!({
        "title": "p.mlir @main · 192.0 KiB of DRAM",
        "figures": ["192.0 KiB", "15.9 KiB", "0 B", "8.0 KiB"],
        "legend": ["data 96 B", "tile padding 15.9 KiB", "unfilled bank space 176.0 KiB"],
        "bound": true,
        "alive": ["argument 0", "ttnn.add", "ttnn.all_reduce", "ttnn.all_reduce (temporary)"],
        "lines": ["5", "2", "6", "7"],
        "results": ["2x3 f32", "2x3 f32", "2x3 f32", ""],
        "padding": ["4.0 KiB", "4.0 KiB", "4.0 KiB", ""],
        "fetched": 0,
        "timed": true,
    });
    assert_eq!(browser.run(body), expected);

    let _folder = open_run(&mut browser, &mlir("2x2", "func main(%x: 2xf32)\nreturn %x"), "--trace trace.json", 0);
    browser.click(".plot", 0.0);
    let found = browser.run(r##"return [one("#steps").textContent, all(".chip").length];"##);
    assert_eq!(found, json!(["There are none.", 4]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_failure_comes_first_and_names_stay_text() {
    const NAME: &str = r#"</script></title></pre>'"><img src=x onerror=fail()>&amp; 層"#;
    let quoted = format!("\"{}\"", NAME.replace('"', "\\22"));
    let text = mlir("1x1", FRAGMENTED).replace("@main", &format!("@{quoted}"));
    let named = |line: &str| if line.starts_with("%b") { format!("{line} loc({quoted})") } else { line.to_owned() };
    let mut browser = Browser::start();
    let _folder = open_run(&mut browser, &text.lines().map(named).collect::<Vec<_>>().join("\n"), "", 1);
    browser.hover("#chart-L1 circle", 0.0);
    let body = r##"
        return {
            heading: texts("h2").slice(0, 2), verdict: one("#failure p").textContent, function: one("h1").textContent,
            headline: texts(".figures dt, .figures b").slice(0, 2), tooltip: one("#tooltip").textContent.split("\n")[2],
            alive: column("alive-at-failure", "Name"), map: texts(".bank title"), images: all("img").length,
        };"##;
    let expected = json!({
        "heading": ["Out of memory in L1 at step 3 (ttnn.exp)", "L1 over time"],
        "verdict": "A tensor (32x307200 f32, tiled, L1) needs 600.0 KiB in each bank. \
                    There are 900.7 KiB free, but in pieces: the largest is 500.7 KiB.",
        "function": format!("@{NAME}"),
        "headline": ["L1 needed", "62.5 MiB"],
        "tooltip": NAME,
        "alive": [NAME],
        "map": [format!("{NAME}: 32x204800 f32, tiled, L1")],
        "images": 0,
    });
    assert_eq!(browser.run(body), expected);

    let padded = mlir("1x1", "func main(%x: 8000000x1x1xbf16/tiled)\nreturn %x");
    let _folder = open_run(&mut browser, &padded, "--dry-run", 1);
    let found =
        browser.run(r##"return [texts(".figures dt, .figures b").slice(0, 4), texts("#failure .legend b")[0]];"##);
    assert_eq!(found, json!([["DRAM needed", "15.3 GiB", "Tile padding", "15.2 GiB"], "15.3 MiB"]));

    let _folder = open_run(&mut browser, UNPLANNABLE, "", 1);
    let found = browser.run(r#"return [document.title, one("pre").textContent.includes("dynamic")];"#);
    assert_eq!(found, json!(["p.mlir · The program cannot be planned", true]));
}
