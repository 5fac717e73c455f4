//! `If-Match` and `Idempotency-Key` on what people decide.

use serde_json::json;

use super::*;

on_both!(a_decision_lands_only_on_what_was_read, a_retry_under_its_key_changes_nothing);

fn dismissal() -> Value {
    json!({"status": "dismissed", "reason": "wont_fix"})
}

fn etag(server: &Server, id: &str) -> String {
    server.call("GET", &format!("/findings/{id}"), "").header("etag").to_owned()
}

fn a_decision_lands_only_on_what_was_read(database: Database) {
    let server = database.serve();
    let mild = with(injection(), json!({"severity": "low"}));
    let ids = finding_ids(&server.submit(&on(A, "a"), review([mild, typo()])));
    let stale = server.with("if-match", &etag(&server, &ids[0]));
    let unaffected = server.with("if-match", &etag(&server, &ids[1]));
    server.submit(&on(A, "b"), review([injection()]));

    patch(&stale, &ids[0], dismissal()).expect(412, "has changed");
    let merge = json!({"into": ids[1]});
    stale.call("POST", &format!("/findings/{}/merge", ids[0]), merge).expect(412, "");
    assert_eq!(server.status(&ids[0]), "open");

    let reply = patch(&unaffected, &ids[1], dismissal()).expect(200, "dismissed");
    assert_eq!(reply.header("etag"), etag(&server, &ids[1]));
}

fn a_retry_under_its_key_changes_nothing(database: Database) {
    let server = database.serve();
    let id = block(&server);
    let keyed = |server: &Server| server.with("idempotency-key", "k1");
    let first = keyed(&server).with("if-match", &etag(&server, &id));
    patch(&first, &id, dismissal()).expect(200, "dismissed");
    server.triage(&id, "open");

    // Another server knows the key too, as it is stored.
    let rows_before = database.rows();
    for retry in [first, keyed(&database.serve())] {
        assert_eq!(patch(&retry, &id, dismissal()).json(200)["status"], "open");
    }
    patch(&keyed(&server), &id, json!({"comment": "Other"})).expect(422, "idempotency key");
    assert_eq!(database.rows(), rows_before);

    // A retried approval does not cover a result that came in between.
    let overrider = server.with("idempotency-key", "k2");
    let path = format!("{R}/rounds/1/override");
    let hotfix = json!({"verdict": "APPROVED", "reason": "Hotfix"});
    assert_eq!(overrider.call("POST", &path, &hotfix).json(200)["verdict"], "APPROVED");
    server.submit(&on(A, "b"), review([leak()]));
    assert_eq!(overrider.call("POST", &path, &hotfix).json(200)["verdict"], "BLOCKING");
    database.assert_intact();
}
