//! The forms: what they change, and what they keep when they are refused.

use super::*;

on_both!(
    a_stale_or_blank_form_comes_back_with_its_input,
    several_findings_are_dismissed_at_once_or_not_at_all,
    a_merge_can_keep_a_dismissal,
    no_form_acts_on_what_its_page_did_not_show,
    settings_and_rules_are_changed,
    signing_in_leads_back_to_a_page,
);

/// The value of the first field of that name, ready to be posted.
fn field(html: &str, name: &str) -> String {
    let value = all_of(&format!(r#"name="{name}" value="([^"]*)""#), html).remove(0);
    format!("{name}={}", encoded(&value))
}

fn a_stale_or_blank_form_comes_back_with_its_input(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection_reworded()]));
    let path = format!("/findings/{id}");
    let post = |form: String| server.request("POST", &format!("{path}/triage"), form);
    let dismissal = "status=dismissed&reason=deferred&comment=Next+week";
    let (old, old_round) = (field(&page(&server, &path), "etag"), field(&page(&server, R), "etag"));
    server.submit("agent=b", review([injection()]));

    let refused = post(format!("{dismissal}&{old}")).expect(412, "Next week</textarea>");
    assert!(refused.text.contains(r#"value="deferred" selected"#));
    assert_says(&refused.text, "Not done");
    let form = format!("verdict=APPROVED&reason=Hotfix&{old_round}");
    server
        .request("POST", &format!("{R}/rounds/1/override"), form)
        .expect(412, r#"value="Hotfix""#);
    assert_eq!(server.verdict(), "BLOCKING");
    post("comment=+&reason=wont_fix".into()).expect(422, "the comment is blank");

    post(format!("severity=low&{}", field(&refused.text, "etag"))).expect(303, "");
    assert_eq!(server.finding(&id)["severity"], "low");
}

fn several_findings_are_dismissed_at_once_or_not_at_all(database: Database) {
    let server = database.serve();
    let ids = finding_ids(&server.submit("agent=a", review([leak(), injection_reworded()])));
    let dismiss_all_of = |html: &str| {
        let boxes = all_of(r#"name="finding" value="([^"]*)""#, html);
        let form = format!("reason=wont_fix&comment=Legacy&finding={}", boxes.join("&finding="));
        server.request("POST", "/projects/shop/findings/dismiss", form)
    };
    let list = page(&server, "/projects/shop/findings");
    server.submit("agent=b", review([injection()]));

    let refused = dismiss_all_of(&list).expect(412, "has changed").expect(412, r#"value="Legacy""#);
    assert_eq!([server.status(&ids[0]), server.status(&ids[1])], ["open", "open"]);
    dismiss_all_of(&refused.text).expect(303, "");
    assert_eq!([server.status(&ids[0]), server.status(&ids[1])], ["dismissed", "dismissed"]);
}

fn no_form_acts_on_what_its_page_did_not_show(database: Database) {
    let server = database.serve();
    let posted = server.submit("agent=a", review([injection(), leak(), race(), typo()]));
    let ids = finding_ids(&posted);
    let (of_review, of_finding) =
        (page(&server, R), page(&server, &format!("/findings/{}", ids[0])));
    server.triage(&ids[1], "dismissed");
    server.call("POST", &format!("/findings/{}/merge", ids[3]), json!({"into": ids[2]})).json(200);

    let merge = format!("into={}&keep_status=true&{}", ids[1], field(&of_finding, "shown_at"));
    server
        .request("POST", &format!("/findings/{}/regroup", ids[0]), merge)
        .expect(412, "has changed");
    let ticked =
        all_of(&format!(r#"name="finding" value="({}[^"]*)""#, ids[2]), &of_review).remove(0);
    let dismissal = format!("reason=wont_fix&finding={ticked}&{}", field(&of_review, "shown_at"));
    server.request("POST", "/projects/shop/findings/dismiss", dismissal).expect(412, "has changed");
    let retract = |html: &str| {
        let path = format!("{R}/results/{}/retract", text(&posted["result"]["id"]));
        server.request("POST", &path, format!("reason=Mistake&{}", field(html, "review_version")))
    };
    let refused = retract(&of_review).expect(412, r#"value="Mistake""#);
    assert_eq!([server.status(&ids[0]), server.status(&ids[2])], ["open", "open"]);
    retract(&refused.text).expect(303, "");
}

fn a_merge_can_keep_a_dismissal(database: Database) {
    let server = database.serve();
    let dismissed = server.report("agent=a", review([leak()]));
    server.triage(&dismissed, "dismissed");
    let duplicate = server.report("agent=b", review([with(leak(), json!({"file": "b.py"}))]));
    let path = format!("/findings/{duplicate}");
    assert_says(&page(&server, &path), "src/export.py:10 · a · dismissed · high · The report");

    let shown_at = field(&page(&server, &path), "shown_at");
    let form = format!("into={dismissed}&keep_status=true&{shown_at}");
    server.request("POST", &format!("{path}/regroup"), form).expect(303, "");
    assert_eq!(server.status(&duplicate), "dismissed");
}

fn settings_and_rules_are_changed(database: Database) {
    let server = database.serve();
    server.configure(json!({"footer": "One\nTwo"}));
    let path = "/projects/shop/settings";
    let version = field(&page(&server, path), "version");
    let save = |fields: &str| {
        let rest = "block_at=high&changes_at=medium&gate_on=all&dedup=similar&footer=OneTwo";
        server.request("POST", path, format!("{rest}&{version}&{fields}"))
    };
    save("extensions=(&expected_agents=a").expect(422, r#"name="extensions" value="(""#);
    save("expected_agents=a,+b&remember_deferred=true&max_severity=lint=low").expect(303, "");
    save("").expect(412, "somebody else");
    let settings = &server.get("/projects/shop");
    assert_eq!(
        row(settings, "block_at agents remember max_severity/lint"),
        r#"high ["a","b"] ["deferred"] low"#
    );

    assert_eq!(settings["footer"], "One\nTwo");

    let add = |form: &str| server.request("POST", &format!("{path}/rules"), form.to_owned());
    add("reason=wont_fix&path=docs/**&expires_at=soon").expect(400, r#"value="docs/**""#);
    add("reason=wont_fix&path=README.md&category=&agent=&max_severity=&expires_at=")
        .expect(303, "");
    assert_eq!(server.status(&server.report("agent=a", review([typo()]))), "dismissed");
    let deletion = all_of(r#"action="([^"]*/delete)""#, &page(&server, path)).remove(0);
    server.request("POST", &deletion, "").expect(303, "");
    server.request("POST", &deletion, "").expect(400, "Suppression rules");
    assert_says(&page(&server, path), "Suppression rules (0)");
}

fn signing_in_leads_back_to_a_page(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let token = database.token("--name kim --role triage");
    for (form, back) in [
        (format!("/findings/{id}/triage?days=7"), format!("/findings/{id}?days=7")),
        (format!("{R}/rounds/1/override"), R.to_owned()),
    ] {
        let asked = server.request("POST", &form, "").expect(401, "Access token");
        let mistyped = format!("token=wrong&{}", field(&asked.text, "next"));
        let again = server.request("POST", "/signin", mistyped).expect(401, "unknown");
        let right = format!("token={token}&{}", field(&again.text, "next"));
        assert_eq!(server.request("POST", "/signin", right).header("location"), back);
    }
}
