//! The made-up problems of the demo. `@` stands for the subject of a change.

use crate::model::Severity;

pub struct ProblemTemplate {
    pub category: &'static str,
    pub severity: Severity,
    pub file: &'static str,
    /// The lines that have the problem.
    pub code: &'static str,
    /// Agents word one problem differently, which gives matching something to do.
    pub wordings: [Wording; 2],
    pub fix: &'static str,
}

pub struct Wording {
    pub title: &'static str,
    pub description: &'static str,
}

pub const SUBJECTS: &[&str] =
    &["order", "cart", "coupon", "invoice", "refund", "shipment", "product", "customer"];

pub const REVIEW_TITLES: &[&str] = &[
    "Add bulk @ export",
    "Search @s by date",
    "Cache the @ list",
    "Send @ webhooks",
    "Let admins edit @s",
    "Archive old @s",
];

pub const PROBLEMS: &[ProblemTemplate] = &[
    ProblemTemplate {
        category: "security",
        severity: Severity::Critical,
        file: "src/db/@s.py",
        code: "query = f\"SELECT * FROM @s ORDER BY {sort}\"\nreturn db.execute(query).fetchall()",
        wordings: [
            Wording {
                title: "SQL injection through the sort parameter",
                description: "`find_@s` pastes `sort` into the ORDER BY clause, so a caller can \
                              run any SQL.",
            },
            Wording {
                title: "Unescaped sort value reaches the SQL query",
                description: "The `sort` parameter is concatenated into the query in `find_@s`, \
                              which allows injection.",
            },
        ],
        fix: "Map `sort` to a fixed set of column names.",
    },
    ProblemTemplate {
        category: "security",
        severity: Severity::High,
        file: "src/api/@s.py",
        code: "def get_@(@_id):\n    return db.find_@(@_id)",
        wordings: [
            Wording {
                title: "Any signed-in user can read another's @",
                description: "`get_@` loads by id and never compares the owner with the session's \
                              account.",
            },
            Wording {
                title: "No ownership check in get_@",
                description: "The handler trusts the id in the URL. An account that is not the \
                              owner can read the @.",
            },
        ],
        fix: "Filter the query by the account of the session.",
    },
    ProblemTemplate {
        category: "security",
        severity: Severity::Medium,
        file: "src/jobs/webhooks.py",
        code: "log.info(\"sending %s\", request.headers)\nresponse = send(request)",
        wordings: [
            Wording {
                title: "Webhook secret is written to the log",
                description: "On failure the whole request is logged, with its `Authorization` \
                              header.",
            },
            Wording {
                title: "Logged request leaks the Authorization header",
                description: "The failure path logs all headers, so the webhook secret lands in \
                              the log.",
            },
        ],
        fix: "Log the status and the host only.",
    },
    ProblemTemplate {
        category: "correctness",
        severity: Severity::High,
        file: "src/services/@s.py",
        code: "if @.status == \"new\":\n    apply(@)",
        wordings: [
            Wording {
                title: "Two requests can apply the same @ twice",
                description: "The status is read and then updated without a lock, so concurrent \
                              requests both pass.",
            },
            Wording {
                title: "Race between status read and update",
                description: "Nothing locks the row between the read of `status` and the update; \
                              concurrent requests apply it twice.",
            },
        ],
        fix: "Update with `WHERE status = 'pending'`, and check the row count.",
    },
    ProblemTemplate {
        category: "correctness",
        severity: Severity::Medium,
        file: "src/services/pricing.py",
        code: "def @_total(lines):\n    return sum(float(line.price) for line in lines)",
        wordings: [
            Wording {
                title: "Totals are summed as floats",
                description: "`@_total` adds prices as floats, so rounding drifts by a cent on \
                              long lists.",
            },
            Wording {
                title: "Float rounding in @_total",
                description: "Prices are floats here. The rounded total can be one cent off.",
            },
        ],
        fix: "Keep amounts in integer cents.",
    },
    ProblemTemplate {
        category: "correctness",
        severity: Severity::Medium,
        file: "src/api/@s.py",
        code: "page_count = total // page_size\nreturn Page(rows, page_count)",
        wordings: [
            Wording {
                title: "The last page is never returned",
                description: "`page_count` uses floor division, which drops a partial last page.",
            },
            Wording {
                title: "Off by one in page_count",
                description: "Floor division leaves out the final page when it is partial.",
            },
        ],
        fix: "Round the division up.",
    },
    ProblemTemplate {
        category: "correctness",
        severity: Severity::Low,
        file: "src/services/reports.py",
        code: "cut_off = datetime.now().replace(hour=0)\nrows = since(cut_off)",
        wordings: [
            Wording {
                title: "Day boundary uses the server's time zone",
                description: "`datetime.now()` is naive, so the daily cut-off moves with the \
                              host's zone.",
            },
            Wording {
                title: "Naive datetime in the daily cut-off",
                description: "The cut-off is built from `datetime.now()` with no time zone.",
            },
        ],
        fix: "Use the shop's own zone.",
    },
    ProblemTemplate {
        category: "reliability",
        severity: Severity::Medium,
        file: "src/jobs/webhooks.py",
        code: "response = requests.post(url, json=payload)\nresponse.raise_for_status()",
        wordings: [
            Wording {
                title: "Outgoing call has no timeout",
                description: "One slow receiver holds a worker for ever, as `requests.post` has no \
                              timeout.",
            },
            Wording {
                title: "requests.post can hang the worker",
                description: "Without a timeout, a slow receiver blocks the worker and the queue \
                              behind it.",
            },
        ],
        fix: "Pass `timeout=10`, and retry with back-off.",
    },
    ProblemTemplate {
        category: "reliability",
        severity: Severity::Medium,
        file: "src/jobs/@_export.py",
        code: "except:\n    pass",
        wordings: [
            Wording {
                title: "Bare except hides failed exports",
                description: "Every exception is swallowed, and the job reports success with an \
                              empty file.",
            },
            Wording {
                title: "Export swallows exceptions",
                description: "The bare `except` lets the job finish with success after a failure.",
            },
        ],
        fix: "Catch `OSError` only, and fail the job.",
    },
    ProblemTemplate {
        category: "performance",
        severity: Severity::High,
        file: "src/db/@s.py",
        code: "for @ in @s:\n    @.items = db.line_items(@.id)",
        wordings: [
            Wording {
                title: "One query for each row in the list",
                description: "The loop loads line items separately: 500 @s make 501 queries.",
            },
            Wording {
                title: "N+1 queries when loading line items",
                description: "Line items are fetched inside the loop, one query for each row.",
            },
        ],
        fix: "Load the items with one join.",
    },
    ProblemTemplate {
        category: "performance",
        severity: Severity::Medium,
        file: "migrations/@s.sql",
        code: "ALTER TABLE @s\n    ADD COLUMN created_at timestamptz;",
        wordings: [
            Wording {
                title: "No index on created_at",
                description: "The new date filter scans the whole table.",
            },
            Wording {
                title: "Date filter needs an index",
                description: "Filtering on `created_at` is a full table scan without an index.",
            },
        ],
        fix: "Add an index on `(account_id, created_at)`.",
    },
    ProblemTemplate {
        category: "performance",
        severity: Severity::Low,
        file: "web/src/@s/List.tsx",
        code: "<Row key={row.id}\n     onSelect={() => select(row.id)} />",
        wordings: [
            Wording {
                title: "Rows re-render on every keystroke",
                description: "The `onSelect` callback is recreated on each render, which defeats \
                              `memo`.",
            },
            Wording {
                title: "Unstable onSelect callback",
                description: "A new `onSelect` on each render makes every memoised row render \
                              again.",
            },
        ],
        fix: "Wrap it in `useCallback`.",
    },
    ProblemTemplate {
        category: "clarity",
        severity: Severity::Low,
        file: "src/services/@s.py",
        code: "cache.set(key, @, 86400)\nreturn @",
        wordings: [
            Wording {
                title: "Magic number 86400",
                description: "The cache lifetime is a bare 86400 in two places.",
            },
            Wording {
                title: "Name the 86400 cache lifetime",
                description: "86400 appears twice with nothing to say that it is the cache \
                              lifetime.",
            },
        ],
        fix: "Name the constant.",
    },
    ProblemTemplate {
        category: "clarity",
        severity: Severity::Info,
        file: "web/src/@s/Form.tsx",
        code: "export function Form({ value, legacyMode }: Props) {\n  return <Fields value={value} />;",
        wordings: [
            Wording {
                title: "Prop legacyMode is unused",
                description: "Nothing reads `legacyMode` since the old form was removed.",
            },
            Wording {
                title: "Dead legacyMode prop",
                description: "`legacyMode` is passed down and never read.",
            },
        ],
        fix: "Delete it.",
    },
    ProblemTemplate {
        category: "testing",
        severity: Severity::Low,
        file: "tests/test_@s.py",
        code: "def test_list(account):\n    assert len(list_@s(account)) == 3",
        wordings: [
            Wording {
                title: "The empty case is untested",
                description: "No test covers an account with no @s, where the average divides by \
                              zero.",
            },
            Wording {
                title: "No test for an empty account",
                description: "The average divides by zero for an empty account, and no test would \
                              notice.",
            },
        ],
        fix: "Add a test with an empty account.",
    },
];
