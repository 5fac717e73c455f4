//! The made-up problems of the demo. `@` stands for the thing that a change is about.

use crate::model::Severity::{self, Critical, High, Info, Low, Medium};

pub struct Problem {
    pub category: &'static str,
    pub severity: Severity,
    pub file: &'static str,
    /// Two agents' title and description.
    pub wordings: [(&'static str, &'static str); 2],
    pub fix: &'static str,
}

pub const SUBJECTS: &[&str] =
    &["order", "cart", "coupon", "invoice", "refund", "shipment", "product", "customer"];

pub const CHANGES: &[&str] = &[
    "Add bulk @ export",
    "Search @s by date",
    "Cache the @ list",
    "Send @ webhooks",
    "Let admins edit @s",
    "Archive old @s",
];

const fn problem(
    category: &'static str,
    severity: Severity,
    file: &'static str,
    wordings: [(&'static str, &'static str); 2],
    fix: &'static str,
) -> Problem {
    Problem { category, severity, file, wordings, fix }
}

pub const PROBLEMS: &[Problem] = &[
    problem(
        "security",
        Critical,
        "src/db/@s.py",
        [
            (
                "SQL injection through the sort parameter",
                "`find_@s` pastes `sort` into the ORDER BY clause, so a caller can run any SQL.",
            ),
            (
                "Unescaped sort value reaches the SQL query",
                "The `sort` parameter is concatenated into the query in `find_@s`, which allows injection.",
            ),
        ],
        "Map `sort` to a fixed set of column names.",
    ),
    problem(
        "security",
        High,
        "src/api/@s.py",
        [
            (
                "Any signed-in user can read another's @",
                "`get_@` loads by id and never compares the owner with the session's account.",
            ),
            (
                "No ownership check in get_@",
                "The handler trusts the id in the URL. An account that is not the owner can read the @.",
            ),
        ],
        "Filter the query by the account of the session.",
    ),
    problem(
        "security",
        Medium,
        "src/jobs/webhooks.py",
        [
            (
                "Webhook secret is written to the log",
                "On failure the whole request is logged, with its `Authorization` header.",
            ),
            (
                "Logged request leaks the Authorization header",
                "The failure path logs all headers, so the webhook secret lands in the log.",
            ),
        ],
        "Log the status and the host only.",
    ),
    problem(
        "correctness",
        High,
        "src/services/@s.py",
        [
            (
                "Two requests can apply the same @ twice",
                "The status is read and then updated without a lock, so concurrent requests both pass.",
            ),
            (
                "Race between status read and update",
                "Nothing locks the row between the read of `status` and the update; concurrent requests apply it twice.",
            ),
        ],
        "Update with `WHERE status = 'pending'`, and check the row count.",
    ),
    problem(
        "correctness",
        Medium,
        "src/services/pricing.py",
        [
            (
                "Totals are summed as floats",
                "`@_total` adds prices as floats, so rounding drifts by a cent on long lists.",
            ),
            (
                "Float rounding in @_total",
                "Prices are floats here. The rounded total can be one cent off.",
            ),
        ],
        "Keep amounts in integer cents.",
    ),
    problem(
        "correctness",
        Medium,
        "src/api/@s.py",
        [
            (
                "The last page is never returned",
                "`page_count` uses floor division, which drops a partial last page.",
            ),
            (
                "Off by one in page_count",
                "Floor division leaves out the final page when it is partial.",
            ),
        ],
        "Round the division up.",
    ),
    problem(
        "correctness",
        Low,
        "src/services/reports.py",
        [
            (
                "Day boundary uses the server's time zone",
                "`datetime.now()` is naive, so the daily cut-off moves with the host's zone.",
            ),
            (
                "Naive datetime in the daily cut-off",
                "The cut-off is built from `datetime.now()` with no time zone.",
            ),
        ],
        "Use the shop's own zone.",
    ),
    problem(
        "reliability",
        Medium,
        "src/jobs/webhooks.py",
        [
            (
                "Outgoing call has no timeout",
                "One slow receiver holds a worker for ever, as `requests.post` has no timeout.",
            ),
            (
                "requests.post can hang the worker",
                "Without a timeout, a slow receiver blocks the worker and the queue behind it.",
            ),
        ],
        "Pass `timeout=10`, and retry with back-off.",
    ),
    problem(
        "reliability",
        Medium,
        "src/jobs/@_export.py",
        [
            (
                "Bare except hides failed exports",
                "Every exception is swallowed, and the job reports success with an empty file.",
            ),
            (
                "Export swallows exceptions",
                "The bare `except` lets the job finish with success after a failure.",
            ),
        ],
        "Catch `OSError` only, and fail the job.",
    ),
    problem(
        "performance",
        High,
        "src/db/@s.py",
        [
            (
                "One query for each row in the list",
                "The loop loads line items separately: 500 @s make 501 queries.",
            ),
            (
                "N+1 queries when loading line items",
                "Line items are fetched inside the loop, one query for each row.",
            ),
        ],
        "Load the items with one join.",
    ),
    problem(
        "performance",
        Medium,
        "migrations/@s.sql",
        [
            ("No index on created_at", "The new date filter scans the whole table."),
            (
                "Date filter needs an index",
                "Filtering on `created_at` is a full table scan without an index.",
            ),
        ],
        "Add an index on `(account_id, created_at)`.",
    ),
    problem(
        "performance",
        Low,
        "web/src/@s/List.tsx",
        [
            (
                "Rows re-render on every keystroke",
                "The `onSelect` callback is recreated on each render, which defeats `memo`.",
            ),
            (
                "Unstable onSelect callback",
                "A new `onSelect` on each render makes every memoised row render again.",
            ),
        ],
        "Wrap it in `useCallback`.",
    ),
    problem(
        "clarity",
        Low,
        "src/services/@s.py",
        [
            ("Magic number 86400", "The cache lifetime is a bare 86400 in two places."),
            (
                "Name the 86400 cache lifetime",
                "86400 appears twice with nothing to say that it is the cache lifetime.",
            ),
        ],
        "Name the constant.",
    ),
    problem(
        "clarity",
        Info,
        "web/src/@s/Form.tsx",
        [
            (
                "Prop legacyMode is unused",
                "Nothing reads `legacyMode` since the old form was removed.",
            ),
            ("Dead legacyMode prop", "`legacyMode` is passed down and never read."),
        ],
        "Delete it.",
    ),
    problem(
        "testing",
        Low,
        "tests/test_@s.py",
        [
            (
                "The empty case is untested",
                "No test covers an account with no @s, where the average divides by zero.",
            ),
            (
                "No test for an empty account",
                "The average divides by zero for an empty account, and no test would notice.",
            ),
        ],
        "Add a test with an empty account.",
    ),
];
