//! The dashboard in headless Chromium, driven over WebDriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::*;

struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    fn start() -> Self {
        let mut driver =
            program("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| {
                Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
            })
            .unwrap();
        std::thread::spawn(|| lines.count());
        let mut browser = Self { driver, session: format!("http://127.0.0.1:{port}/session") };
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
        ];
        // Chromium's sandbox does not start as root.
        flags
            .extend((run(program("id").arg("-u"), "").out.trim() == "0").then_some("--no-sandbox"));
        let options =
            json!({"goog:chromeOptions": {"args": flags}, "timeouts": {"implicit": 60_000}});
        let created = browser.send("POST", "", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session += &format!("/{}", text(&created["sessionId"]));
        browser
    }

    #[track_caller]
    fn send(&self, method: &str, path: &str, body: Value) -> Value {
        let request = http().request(method.parse().unwrap(), format!("{}{path}", self.session));
        let request = if body.is_null() { request } else { request.json(&body) };
        let mut answer: Value = wait(async { request.send().await?.json().await }).unwrap();
        assert!(answer["value"].get("error").is_none(), "{path} {body}: {answer}");
        answer["value"].take()
    }

    fn open(&self, url: &str) {
        self.send("POST", "/url", json!({"url": url}));
    }

    /// Waits for an element, and gives its address.
    #[track_caller]
    fn find(&self, xpath: &str) -> String {
        let found = self.send("POST", "/element", json!({"using": "xpath", "value": xpath}));
        format!("/element/{}", text(found.as_object().unwrap().values().next().unwrap()))
    }

    #[track_caller]
    fn click(&self, xpath: &str) {
        self.send("POST", &format!("{}/click", self.find(xpath)), json!({}));
    }

    #[track_caller]
    fn read(&self, xpath: &str) -> String {
        text(&self.send("GET", &format!("{}/text", self.find(xpath)), Value::Null))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        drop((
            wait(async { http().delete(&self.session).send().await }),
            self.driver.kill(),
            self.driver.wait(),
        ));
    }
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn a_person_dismisses_a_finding_and_sees_the_verdict_change() {
    let server = Database::sqlite().serve();
    let title = "<b>Bold</b> <img src=x onerror=alert(1)> injection";
    server.submit(
        "agent=a&title=Add+coupons",
        saying("BLOCK", [with(injection(), json!({"title": title}))]),
    );
    let (token, browser) = (server.database.token("--name kim --role triage"), Browser::start());
    browser.open(&server.url);
    browser.send(
        "POST",
        &format!("{}/value", browser.find("//input[@name='token']")),
        json!({"text": format!("{token}\n")}),
    );
    browser.click("//a[contains(., 'Add coupons')]");
    browser.find("//h1[contains(., 'Add coupons')]");
    browser.click("//a[contains(., 'injection')]");
    browser.find("//*[@id='status']");
    assert_eq!(browser.read("//h1"), title);
    assert!(browser.read("//*[@id='verdict']").contains("Blocking"));
    browser.click("//button[. = 'Dismiss']");
    assert!(browser.read("//*[@id='verdict']/*[@data-verdict='APPROVED']").contains("Approved"));
    assert!(browser.read("//*[@id='status']").to_lowercase().contains("dismissed"));
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn the_api_reference_works_offline() {
    let (server, browser) = (Database::sqlite().serve(), Browser::start());
    browser.open(&format!("{}/docs", server.url));
    assert_eq!(
        browser.read(
            "//*[contains(@class, 'opblock-summary-description') and contains(., 'Post an')]"
        ),
        "Post an agent's result"
    );
    let script = "return performance.getEntriesByType('resource').map(entry => entry.name)";
    let loaded = browser.send("POST", "/execute/sync", json!({"script": script, "args": []}));
    assert!(
        items(&loaded).len() > 2
            && items(&loaded).iter().all(|url| text(url).starts_with(&server.url)),
        "{loaded}"
    );
}
