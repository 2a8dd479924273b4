//! Headless Chromium, driven through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);

/// What a script may call, beside the page's own `all`.
const HELPERS: &str = r#"
    const one = (selector) => document.querySelector(selector);
    const texts = (selector) => all(selector).map((element) => element.textContent);
    const header = (id, title) => all(`#${id} th`).find((it) => it.textContent === title);
    const column = (id, title) => texts(`#${id} td:nth-child(${header(id, title).cellIndex + 1})`);
    const figure = (label) => all(".figures dt").find((it) => it.textContent === label).nextSibling.firstChild.textContent;
    const marked = (title) => texts(".marked td")[header("steps", title).cellIndex];
    const filter = (id, text) => Object.assign(one(`#${id} input`), { value: text }).dispatchEvent(new Event("input"));
    const isInView = (element) => {
        const { top, bottom } = element.getBoundingClientRect();
        return bottom > 0 && top < innerHeight;
    };"#;

/// One tab. An error in a script of its page fails the test.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    calls: u64,
    session: Option<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // Chromium reads the protocol from descriptor 3, and answers on 4.
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh", ttnn_tests::chromium()]);
        command.args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run"]);
        command.args(["--disable-sync", "--disable-background-networking", "--disable-component-update"]);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium's sandbox does not start as root.
        if profile.path().metadata().unwrap().uid() == 0 {
            command.arg("--no-sandbox");
        }
        command.arg("about:blank").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();

        let answers = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            for message in answers.split(0).map_while(Result::ok) {
                _ = sender.send(serde_json::from_slice(&message).unwrap_or_default());
            }
        });
        let mut browser = Self { process, messages, calls: 0, session: None, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        browser.call("Runtime.enable", json!({}));
        browser.set_width(1280);
        browser
    }

    pub fn set_width(&mut self, width: u32) {
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Loads a file anew. Its name may end in an address within the page.
    pub fn open(&mut self, path: &Path) {
        for url in ["about:blank".to_owned(), format!("file://{}", path.display())] {
            self.call("Page.navigate", json!({"url": url}));
        }
        self.run(r#"if (document.readyState !== "complete") await new Promise((done) => (onload = done));"#);
    }

    /// What the body of an asynchronous JavaScript function returns.
    pub fn run(&mut self, body: &str) -> Value {
        let expression = format!("(async () => {{ {HELPERS} {body} }})()");
        let options = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let outcome = self.call("Runtime.evaluate", options);
        assert!(outcome["exceptionDetails"].is_null(), "{outcome}");
        outcome["result"]["value"].clone()
    }

    /// Moves the mouse to `offset` pixels right of the middle of an element, and gives that point.
    pub fn hover(&mut self, selector: &str, offset: f64) -> Value {
        let point = self.run(&format!(
            r#"const element = one({selector:?});
            element.scrollIntoView({{ block: "center", inline: "center" }});
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
            const box = element.getBoundingClientRect();
            return {{ x: box.x + box.width / 2 + {offset}, y: box.y + box.height / 2 }};"#
        ));
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": point["x"], "y": point["y"]}));
        point
    }

    pub fn click(&mut self, selector: &str, offset: f64) {
        let point = self.hover(selector, offset);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point["x"], "y": point["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn back(&mut self) {
        self.run(r#"await new Promise((done) => { addEventListener("popstate", done); history.back(); });"#);
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("Chromium must answer");
            assert!(message["method"] != "Runtime.exceptionThrown" && message["error"].is_null(), "{message}");
            if message["id"] == self.calls {
                return message["result"].clone();
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its pipe is closed, and that ends its messages.
        self.process.stdin = None;
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    _ = self.process.kill();
                    break;
                }
            }
        }
        _ = self.process.wait();
    }
}
