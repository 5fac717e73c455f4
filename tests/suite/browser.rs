//! The dashboard in headless Chromium, driven over WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// One WebDriver session, and the `chromedriver` that serves it. Both end when this is dropped.
struct Browser {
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
    fn start() -> Self {
        let mut driver =
            program("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(driver.stdout.take().unwrap());
        let port = read_port(&mut output);
        // The driver would stall on a full pipe, so the rest of its output is read too.
        std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));

        let mut browser = Self { driver, session_url: format!("http://127.0.0.1:{port}/session") };
        let options = json!({
            "goog:chromeOptions": {"args": chromium_flags()},
            "timeouts": {"implicit": 60_000},
        });
        let session = browser.send("POST", "", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session_url += &format!("/{}", text(&session["sessionId"]));
        browser
    }

    /// Sends a WebDriver command that must succeed, and gives its value. A null body is not sent.
    #[track_caller]
    fn send(&self, method: &str, path: &str, body: Value) -> Value {
        let url = format!("{}{path}", self.session_url);
        let mut request = http().request(method.parse().unwrap(), url);
        if !body.is_null() {
            request = request.json(&body);
        }
        let mut answer: Value = wait(async { request.send().await?.json().await }).unwrap();
        assert!(answer["value"].get("error").is_none(), "{path} {body}: {answer}");
        answer["value"].take()
    }

    fn open(&self, url: &str) {
        self.send("POST", "/url", json!({"url": url}));
    }

    /// Waits for an element, and gives its path within the session.
    #[track_caller]
    fn find(&self, xpath: &str) -> String {
        let found = self.send("POST", "/element", json!({"using": "xpath", "value": xpath}));
        let element_id = found.as_object().unwrap().values().next().unwrap();
        format!("/element/{}", text(element_id))
    }

    #[track_caller]
    fn click(&self, xpath: &str) {
        let element = self.find(xpath);
        self.send("POST", &format!("{element}/click"), json!({}));
    }

    #[track_caller]
    fn type_into(&self, xpath: &str, keys: &str) {
        let element = self.find(xpath);
        self.send("POST", &format!("{element}/value"), json!({"text": keys}));
    }

    /// The visible text of an element.
    #[track_caller]
    fn read(&self, xpath: &str) -> String {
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

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn a_person_dismisses_a_finding_and_sees_the_verdict_change() {
    let server = Database::sqlite().serve();
    let title = "<b>Bold</b> <img src=x onerror=alert(1)> injection";
    let document = saying("BLOCK", [with(injection(), json!({"title": title}))]);
    server.submit("agent=a&title=Add+coupons", document);
    let token = server.database.token("--name kim --role triage");

    // The person signs in.
    let browser = Browser::start();
    browser.open(&server.url);
    browser.type_into("//input[@name='token']", &format!("{token}\n"));

    // They follow the links to the finding. Each `find` waits for the next page to load.
    browser.click("//a[contains(., 'Add coupons')]");
    browser.find("//h1[contains(., 'Add coupons')]");
    browser.click("//a[contains(., 'injection')]");
    browser.find("//*[@id='status']");
    assert_eq!(browser.read("//h1"), title);
    assert!(browser.read("//*[@id='verdict']").contains("Blocking"));

    // They dismiss it.
    browser.click("//button[. = 'Dismiss']");
    assert!(browser.read("//*[@id='verdict']/*[@data-verdict='APPROVED']").contains("Approved"));
    assert!(browser.read("//*[@id='status']").to_lowercase().contains("dismissed"));
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn the_api_reference_works_offline() {
    let server = Database::sqlite().serve();
    let browser = Browser::start();
    browser.open(&format!("{}/docs", server.url));
    let summary = "//*[contains(@class, 'opblock-summary-description') and contains(., 'Post an')]";
    assert_eq!(browser.read(summary), "Post an agent's result");

    // Everything that the page loaded came from the server itself.
    let script = "return performance.getEntriesByType('resource').map(entry => entry.name)";
    let loaded = browser.send("POST", "/execute/sync", json!({"script": script, "args": []}));
    assert!(items(&loaded).len() > 2, "{loaded}");
    for url in items(&loaded) {
        assert!(text(url).starts_with(&server.url), "{loaded}");
    }
}
