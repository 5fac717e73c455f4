//! The dashboard, as a person uses it in a browser.

use chrono::{DurationRound, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    #[ignore = "needs Chromium; run scripts/test"]
    a_person_triages_by_keyboard_and_from_a_list,
    #[ignore = "needs Chromium; run scripts/test"]
    a_dismissal_is_remembered_and_forgotten,
    #[ignore = "needs Chromium; run scripts/test"]
    a_review_is_shown_as_it_stood,
    #[ignore = "needs Chromium; run scripts/test"]
    signing_in_behind_a_tls_proxy_leads_back_and_keeps_the_cookie_secure,
);

/// WebDriver's code for the key.
const TAB: &str = "\u{e004}";

/// Presses Tab until the element has the focus, and then Enter.
fn activate_by_keyboard(browser: &Browser, xpath: &str) {
    let wanted = browser.find(xpath);
    for _ in 0..60 {
        let focused = browser.send("GET", "/element/active", Value::Null);
        let focused = text(focused.as_object().unwrap().values().next().unwrap());
        if wanted.ends_with(&focused) {
            return browser.type_into(xpath, "\n");
        }
        let keys = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": TAB}));
        let actions = json!([{"type": "key", "id": "keyboard", "actions": keys}]);
        browser.send("POST", "/actions", json!({"actions": actions}));
    }
    panic!("Tab does not reach {xpath}");
}

fn a_person_triages_by_keyboard_and_from_a_list(database: Database) {
    let server = database.serve();
    let title = "<b>Bold</b> <img src=x onerror=alert(1)> injection";
    let findings = [with(injection(), json!({"title": title})), leak(), race()];
    server.submit("agent=a&title=Add+coupons", saying("BLOCK", findings));
    let browser = Browser::start();
    browser.open(&server.url);

    // Each `find` waits for the next page to load.
    activate_by_keyboard(&browser, "//a[contains(., 'Add coupons')]");
    browser.find("//h1[contains(., 'Add coupons')]");
    activate_by_keyboard(&browser, "//a[contains(., 'injection')]");
    browser.find("//*[@id='status']");
    assert_eq!(browser.read("//h1"), title);
    assert!(browser.read("//*[@id='verdict']").contains("Blocking"));
    activate_by_keyboard(&browser, "//button[. = 'Dismiss']");
    browser.find("//*[@id='verdict']/*[@data-verdict='CHANGES_NEEDED']");
    assert!(browser.read("//*[@id='status']").to_lowercase().contains("dismissed"));

    browser.open(&format!("{}/projects/shop/findings?status=open", server.url));
    browser.click("(//input[@name='finding'])[1]");
    browser.click("(//input[@name='finding'])[2]");
    browser.click("//button[. = 'Dismiss the chosen']");
    browser.find("//*[@id='total'][. = '0 findings']");
    assert_eq!(server.verdict(), "APPROVED");
}

fn a_dismissal_is_remembered_and_forgotten(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let browser = Browser::start();
    browser.open(&format!("{}/findings/{id}", server.url));
    browser.type_into("//textarea", "The code is a number");
    browser.click("//option[. = 'remember it']");
    browser.click("//button[. = 'Dismiss']");
    browser.find("//*[@id='remembered']");

    let later = finding_ids(&server.submit_to("2", "agent=b", review([injection()]))).remove(0);
    assert_eq!(server.status(&later), "dismissed");
    browser.open(&format!("{}/findings/{later}", server.url));
    assert!(browser.read("//*[@id='precedents']").contains("The code is a number"));
    browser.find(&format!("//section[h2 = 'History']//a[@href = '/findings/{id}']"));
    browser.click("//nav/a[. = 'Memory']");
    assert!(browser.read("//section[@id='remembered']").contains("applied 1 time"));
    browser.click("//button[. = 'Forget']");
    browser.find("//*[@id='total'][starts-with(., '0 ')]");
    assert_eq!(server.status(&later), "open");
}

fn a_review_is_shown_as_it_stood(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    // The control takes whole seconds.
    let then = Utc::now().duration_round_up(TimeDelta::seconds(1)).unwrap();
    wait_until("that second has passed", || Utc::now() > then);
    server.triage(&id, "dismissed");

    let browser = Browser::start();
    browser.open(&format!("{}{R}?tz=Asia/Tokyo", server.url));
    browser.find("//h2/*[@data-verdict='APPROVED']");
    browser.click("//summary[. = 'Show it as it stood']");
    // How a date is typed depends on the browser's language.
    let script = "document.querySelector('[name=as_of]').value = arguments[0]";
    let in_tokyo = (then + TimeDelta::hours(9)).format("%Y-%m-%dT%H:%M:%S").to_string();
    browser.send("POST", "/execute/sync", json!({"script": script, "args": [in_tokyo]}));
    browser.click("//button[. = 'Show']");
    assert!(browser.read("//*[@id='past']").contains("JST"));
    browser.find("//h2/*[@data-verdict='BLOCKING']");

    browser.click("//a[contains(., 'injection')]");
    assert_eq!(browser.read("//*[@id='status']").to_lowercase(), "open");
    assert!(!browser.read("//main").contains("Triage"));
    browser.click("//a[. = 'Show it as it is now']");
    browser.find("//*[@id='verdict']/*[@data-verdict='APPROVED']");
}

fn signing_in_behind_a_tls_proxy_leads_back_and_keeps_the_cookie_secure(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let token = database.token("--name kim --role triage");
    let proxy = TlsProxy::before(&server);
    let browser = Browser::start();
    let sign_in = |token: &str| browser.type_into("//input[@name='token']", &format!("{token}\n"));

    browser.open(&format!("{}/findings/{id}", proxy.url));
    sign_in("mistyped");
    browser.find("//*[@role='alert']");
    sign_in(&token);
    browser.find("//*[@id='status']");
    let cookie = &browser.send("GET", "/cookie", Value::Null)[0];
    assert_eq!(row(cookie, "secure httpOnly sameSite"), "true true Lax");

    // The session ends while the page is open.
    browser.send("DELETE", "/cookie", Value::Null);
    browser.click("//button[. = 'Dismiss']");
    sign_in(&token);
    browser.click("//button[. = 'Dismiss']");
    browser.find("//*[@id='verdict']/*[@data-verdict='APPROVED']");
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
