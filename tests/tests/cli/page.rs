//! `ttnn run --report F.html`, in headless Chromium.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use ttnn_tests::shorthand::mlir;

use crate::reports::{CALL_AND_SUM, FRAGMENTED, Folder};

/// Calls `probe`, and leaves its result or the first error of any script as the page's only text.
const HARNESS: &str = r#"
    const all = (selector) => [...document.querySelectorAll(selector)];
    const one = (selector) => document.querySelector(selector);
    const texts = (selector) => all(selector).map((element) => element.textContent);
    const header = (id, title) => all(`#${id} th`).find((it) => it.textContent === title);
    const column = (id, title) => texts(`#${id} td:nth-child(${header(id, title).cellIndex + 1})`);
    const filter = (id, text) => Object.assign(one(`#${id} input`), { value: text }).dispatchEvent(new Event("input"));
    onload = () => {
        let result;
        try { result = probe(); } catch (error) { errors.push(String(error)); }
        const bytes = new TextEncoder().encode(JSON.stringify(errors.length ? errors : result));
        document.documentElement.textContent = `result:${bytes.join(" ")}:`;
    };"#;

/// What the body of a JavaScript function returns on `out.html`.
fn probe(folder: &Folder, body: &str) -> Value {
    let mut browser = Command::new(ttnn_tests::chromium());
    let page = fs::read_to_string(folder.0.path().join("out.html")).unwrap();
    let scripts = format!(
        "<script>const errors = []; onerror = (error) => errors.push(error); function probe() {{ {body} }} {HARNESS}</script>"
    );
    let path = folder.0.path().join("probed.html");
    fs::write(&path, page.replacen("</head>", &format!("{scripts}</head>"), 1)).unwrap();

    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium's sandbox does not start as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&path).unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    let output = browser
        .arg(format!("--user-data-dir={}", folder.0.path().join("profile").display()))
        .arg(path)
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let result = dom.split_once(">result:").and_then(|(_, rest)| rest.split_once(':'));
    let (bytes, _) = result.unwrap_or_else(|| panic!("no result: {}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_slice(&bytes.split(' ').map(|byte| byte.parse().unwrap()).collect::<Vec<u8>>()).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn it_shows_the_peak_the_padding_and_the_links() {
    let folder = Folder::new(&mlir("1x2", CALL_AND_SUM));
    folder.run("--report out.html").output();
    let body = r#"
        one(".cards a").click();
        return {
            figures: texts(".figures b"), legend: texts(".legend li"), links: texts(".link title"),
            bound: one(".mesh + .note").textContent.includes("82.0ns. That is a lower bound from the data sheet"),
            alive: column("peak-DRAM", "Made by"), lines: column("steps", "Line"), results: column("steps", "Results"),
            timed: column("steps", "Host time").every((text) => /^[\d.]+ (ns|µs|ms|s)$/.test(text)),
            marked: texts(".marked td")[1], fetched: all("[src], link").length,
        };"#;
    let found = probe(&folder, body);
    let expected = json!({
        "figures": ["144.0 KiB", "11.9 KiB", "0 B", "8.0 KiB", "4"],
        "legend": ["data 72 B", "tile padding 11.9 KiB", "unfilled bank space 132.0 KiB"],
        "links": ["chip 0 to chip 1: 4096 bytes", "chip 1 to chip 0: 4096 bytes"],
        "bound": true,
        "alive": ["argument 0", "ttnn.add", "ttnn.all_reduce"],
        "lines": ["5", "2", "6", "7"],
        "results": ["2x3 f32", "2x3 f32", "2x3 f32", ""],
        "timed": true,
        "marked": "ttnn.all_reduce",
        "fetched": 0,
    });
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_table_sorts_filters_and_keeps_one_page_of_elements() {
    let mut program = String::from("func.func @main(%x: tensor<4xf32>) {\n");
    for index in 0..7500 {
        let ty = format!("tensor<{}x8xf32>", if index == 5000 { 1200 } else { 1 });
        _ = writeln!(program, "%{index} = \"my.op\"(%x) : (tensor<4xf32>) -> {ty} loc(\"layer{index}\")");
        _ = writeln!(program, "\"ttnn.deallocate\"(%{index}) : ({ty}) -> ()");
    }
    let folder = Folder::new(&(program + "return\n}"));
    folder.run("--dry-run --report out.html").output();
    let body = r##"
        const seen = { small: all("*").length < 2000, first: one("#steps output").textContent };
        one("#steps .next").click();
        seen.next = column("steps", "Step")[0];
        header("steps", "DRAM").click();
        seen.fullest = column("steps", "Name")[0];
        header("steps", "Name").click();
        header("steps", "Name").click();
        seen.names = column("steps", "Name").slice(0, 2);
        filter("steps", "MY.op layer749");
        seen.filtered = one("#steps output").textContent;
        filter("steps", "nothing");
        seen.none = one("#steps output").textContent;
        const plot = one(".plot");
        plot.dispatchEvent(new MouseEvent("click", { clientX: plot.getBoundingClientRect().right + 1 }));
        seen.last = texts(".marked td")[0];
        return seen;"##;
    let found = probe(&folder, body);
    let expected = json!({
        "small": true, "first": "1–50 of 15000", "next": "50", "fullest": "layer5000", "names": ["layer7499", "layer7498"],
        "filtered": "1–11 of 11", "none": "No row matches", "last": "14999",
    });
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_failure_comes_first_and_names_stay_text() {
    const NAME: &str = r#"</script></title></pre>'"><img src=x onerror=errors.push(1)>&amp; 層"#;
    let quoted = format!("\"{}\"", NAME.replace('"', "\\22"));
    let text = mlir("1x1", FRAGMENTED).replace("@main", &format!("@{quoted}"));
    let named = |line: &str| if line.starts_with("%b") { format!("{line} loc({quoted})") } else { line.to_owned() };
    let folder = Folder::new(&text.lines().map(named).collect::<Vec<_>>().join("\n"));
    folder.run("--report out.html").assert_fails(1, "out of memory");
    let body = r##"
        return {
            heading: texts("h2")[0], verdict: one("#failure p").textContent, function: one("h1").textContent,
            alive: column("alive-at-failure", "Name"), map: texts(".bank title"), images: all("img").length,
        };"##;
    let found = probe(&folder, body);
    let expected = json!({
        "heading": "Out of memory in L1 at step 3 (ttnn.exp)",
        "verdict": "A tensor (32x307200 f32, tiled, L1) needs 600.0 KiB in each bank. \
                    There are 900.7 KiB free, but in pieces: the largest is 500.7 KiB.",
        "function": format!("@{NAME}"),
        "alive": [NAME],
        "map": [format!("{NAME}: 32x204800 f32, tiled, L1")],
        "images": 0,
    });
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_function_without_ops_has_a_page() {
    let folder = Folder::new(&mlir("2x2", "func main(%x: 2xf32)\nreturn %x"));
    folder.run("--report out.html --trace trace.json").output();
    let found = probe(&folder, r##"return [one("#steps").textContent, all(".chip").length];"##);
    assert_eq!(found, json!(["There are none.", 4]));
}
