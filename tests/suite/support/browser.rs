//! Headless Chromium, driven over WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::*;

/// One WebDriver session, and the `chromedriver` that serves it. Both end when this is dropped.
pub struct Browser {
    driver: Child,
    session_url: String,
}

/// Reads the driver's output until it names the port that it has chosen.
fn read_port(output: &mut BufReader<ChildStdout>) -> String {
    for line in output.lines() {
        let line = line.unwrap();
        if let Some((_, port)) = line.split_once("successfully on port ") {
            return port.trim_end_matches('.').to_owned();
        }
    }
    panic!("chromedriver ended without naming its port");
}

fn chromium_flags() -> Vec<&'static str> {
    let mut flags = vec![
        "--headless",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
    ];
    // Chromium's sandbox does not start as root.
    let user_id = run(program("id").arg("-u"), "").out;
    if user_id.trim() == "0" {
        flags.push("--no-sandbox");
    }
    flags
}

impl Browser {
    pub fn start() -> Self {
        let mut driver =
            program("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(driver.stdout.take().unwrap());
        let port = read_port(&mut output);
        // The driver would stall on a full pipe, so the rest of its output is read too.
        std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));

        let mut browser = Self { driver, session_url: format!("http://127.0.0.1:{port}/session") };
        let options = json!({
            "goog:chromeOptions": {"args": chromium_flags()},
            "acceptInsecureCerts": true,
            "timeouts": {"implicit": 60_000},
        });
        let session = browser.send("POST", "", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session_url += &format!("/{}", text(&session["sessionId"]));
        browser
    }

    /// Sends a WebDriver command that must succeed, and gives its value. A null body is not sent.
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: Value) -> Value {
        let url = format!("{}{path}", self.session_url);
        let mut request = http().request(method.parse().unwrap(), url);
        if !body.is_null() {
            request = request.json(&body);
        }
        let mut answer: Value = wait(async { request.send().await?.json().await }).unwrap();
        assert!(answer["value"].get("error").is_none(), "{path} {body}: {answer}");
        answer["value"].take()
    }

    pub fn open(&self, url: &str) {
        self.send("POST", "/url", json!({"url": url}));
    }

    /// Waits for an element, and gives its path within the session.
    #[track_caller]
    pub fn find(&self, xpath: &str) -> String {
        let found = self.send("POST", "/element", json!({"using": "xpath", "value": xpath}));
        let element_id = found.as_object().unwrap().values().next().unwrap();
        format!("/element/{}", text(element_id))
    }

    #[track_caller]
    pub fn click(&self, xpath: &str) {
        let element = self.find(xpath);
        self.send("POST", &format!("{element}/click"), json!({}));
    }

    #[track_caller]
    pub fn type_into(&self, xpath: &str, keys: &str) {
        let element = self.find(xpath);
        self.send("POST", &format!("{element}/value"), json!({"text": keys}));
    }

    /// The visible text of an element.
    #[track_caller]
    pub fn read(&self, xpath: &str) -> String {
        let element = self.find(xpath);
        text(&self.send("GET", &format!("{element}/text"), Value::Null))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the session closes Chromium, which would outlive a driver that is only killed.
        let _ = wait(async { http().delete(&self.session_url).send().await });
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
