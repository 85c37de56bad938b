//! Headless Chromium, driven through `chromedriver` from the path.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

pub(crate) const ENTER: &str = "\u{e007}";
pub(crate) const HOME: &str = "\u{e011}";
pub(crate) const ARROW_DOWN: &str = "\u{e015}";

/// How long a search waits for the page to show an element.
const PATIENCE_MS: u32 = 60_000;

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) struct Browser {
    agent: ureq::Agent,
    /// The address of the session.
    url: String,
    _driver: Driver,
}

impl Browser {
    pub(crate) fn open(page: &Path) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Driver(driver.expect("chromedriver runs; Debian has it in chromium-driver"));
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut browser =
            Self { agent, url: format!("http://127.0.0.1:{}/session", port.unwrap()), _driver: driver };

        let mut flags =
            vec!["--headless", "--window-size=1400,900", "--disable-gpu", "--disable-dev-shm-usage"];
        flags.extend(["--disable-background-networking", "--disable-component-update", "--disable-quic"]);
        // Chromium has no sandbox for root.
        flags.extend(
            (Command::new("id").arg("-u").output().unwrap().stdout == b"0\n").then_some("--no-sandbox"),
        );
        let wanted = json!({
            "goog:chromeOptions": { "args": flags },
            "goog:loggingPrefs": { "browser": "SEVERE" },
            "timeouts": { "implicit": PATIENCE_MS },
        });
        let session = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.post("/url", json!({ "url": format!("file://{}", page.display()) }));
        browser
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let mut response = self.agent.post(format!("{}{path}", self.url)).send_json(&body).unwrap();
        let mut answer: Value = response.body_mut().read_json().unwrap();
        assert!(response.status().is_success(), "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }

    /// Waits for the first element that matches an XPath, and returns its address in the session.
    pub(crate) fn find(&self, xpath: &str) -> String {
        // A list draws its rows anew when it gets its size, which is before the second frame.
        let frames = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))";
        self.post("/element", json!({ "using": "xpath", "value": xpath }));
        self.post("/execute/async", json!({ "script": frames, "args": [] }));
        let found = self.post("/element", json!({ "using": "xpath", "value": xpath }));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub(crate) fn click(&self, xpath: &str) {
        self.post(&(self.find(xpath) + "/click"), json!({}));
    }

    pub(crate) fn type_into(&self, xpath: &str, keys: &str) {
        self.post(&(self.find(xpath) + "/value"), json!({ "text": keys }));
    }

    /// The text of each element that matches a CSS selector now.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)";
        serde_json::from_value(self.post("/execute/sync", json!({ "script": script, "args": [selector] })))
            .unwrap()
    }

    /// The value of a JavaScript expression.
    pub(crate) fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// `back`, `forward` or `refresh`.
    pub(crate) fn command(&self, name: &str) {
        self.post(&format!("/{name}"), json!({}));
    }

    pub(crate) fn resize(&self, width: u32, height: u32) {
        self.post("/window/rect", json!({ "width": width, "height": height }));
    }

    /// Uncaught exceptions, and whatever the page has tried to load.
    pub(crate) fn errors(&self) -> Value {
        self.post("/se/log", json!({ "type": "browser" }))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.url).call();
    }
}
