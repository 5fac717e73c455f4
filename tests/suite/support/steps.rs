//! Requests that the tests of several subjects make.

use serde_json::{Value, json};

use super::{Reply, Server, finding_ids, review, with};

/// Posts a result to a review, and gives the ids of its findings.
pub fn report_in(server: &Server, name: &str, findings: &[Value]) -> Vec<String> {
    finding_ids(&server.submit_to(name, "agent=a", review(findings.to_vec())))
}

pub fn remember(server: &Server, id: &str, comment: &str) {
    let patch = json!({"status": "dismissed", "reason": "false_positive", "remember": true});
    let patch = with(patch, json!({"comment": comment}));
    server.call("PATCH", &format!("/findings/{id}"), patch).expect(200, "");
}

pub fn put_diff(server: &Server, name: &str, diff: &str) {
    let path = format!("/projects/shop/reviews/{name}/rounds/1/diff");
    let reply = server.call("PUT", &path, diff);
    assert!(reply.status < 300, "{reply:?}");
}

pub const RENAME: &str = "diff --git a/src/orders.py b/src/checkout.py\nsimilarity index 100%\n\
    rename from src/orders.py\nrename to src/checkout.py\n";

/// Posts to a review of its own. The result must be stored, or refused with a time to try again.
pub fn post_or_get_503(server: &Server, review_number: usize) -> Reply {
    let path = format!("/projects/shop/reviews/{review_number}/results?agent=a");
    let reply = server.call("POST", &path, "[]");
    if reply.status != 201 {
        assert_eq!(reply.status, 503, "{reply:?}");
        assert_eq!(reply.header("retry-after"), "1", "{reply:?}");
    }
    reply
}
