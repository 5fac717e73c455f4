//! The kinds of flaw that the simulated code can have, and the words in which agents report them.

pub const SECURITY: &str = "security";
pub const LOGIC: &str = "logic";
pub const LINTER: &str = "lint";
pub const BYSTANDER: &str = "clarity";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub fn is_blocker(self) -> bool {
        self >= Self::High
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

/// In its texts, `FUNCTION` stands for the name of the function that has the flaw, and `NOUN` for
/// the last word of that name. Some texts have neither, and so are equal in every function.
#[derive(Debug, PartialEq)]
pub struct Flaw {
    /// The category, or the linter's rule.
    pub category: &'static str,
    pub severity: Severity,
    pub found_by: &'static [&'static str],
    pub flawed_line: &'static str,
    pub fixed_line: &'static str,
    pub wordings: &'static [&'static str],
}

pub static FLAWS: [Flaw; 9] = [
    Flaw {
        category: "security",
        severity: Severity::Critical,
        found_by: &[SECURITY],
        flawed_line: r#"value = db.execute(f"SELECT * FROM NOUN WHERE name = '{NOUN_key}'")"#,
        fixed_line: r#"value = db.execute("SELECT * FROM NOUN WHERE name = ?", [NOUN_key])"#,
        wordings: &[
            "SQL injection in FUNCTION: NOUN_key is interpolated into the query.",
            "FUNCTION builds its query from NOUN_key unescaped, which allows SQL injection.",
            "SQL injection via unsanitized user input.",
        ],
    },
    Flaw {
        category: "security",
        severity: Severity::High,
        found_by: &[SECURITY],
        flawed_line: "value = read_bytes(UPLOADS + request.path)",
        fixed_line: "value = read_bytes(safe_join(UPLOADS, request.path))",
        wordings: &[
            "Path traversal in FUNCTION: the request's path is appended to the upload folder.",
            "A path with ../ lets a caller of FUNCTION read outside the upload folder.",
        ],
    },
    Flaw {
        category: "authorization",
        severity: Severity::Critical,
        found_by: &[SECURITY, LOGIC],
        flawed_line: "value = NOUN.of_any_tenant(NOUN_key)",
        fixed_line: "value = NOUN.of_tenant(request.tenant, NOUN_key)",
        wordings: &[
            "FUNCTION never checks the tenant, so anyone can reach another tenant's NOUN.",
            "Missing tenant check in FUNCTION.",
        ],
    },
    Flaw {
        category: "concurrency",
        severity: Severity::High,
        found_by: &[LOGIC],
        flawed_line: "value = NOUN.store(NOUN.counter() + 1)",
        fixed_line: "value = NOUN.increment_atomically()",
        wordings: &[
            "Race in FUNCTION: the counter is read and stored without a lock.",
            "Two concurrent calls of FUNCTION lose an update of the counter.",
            "The counter's update is not atomic.",
        ],
    },
    Flaw {
        category: "resources",
        severity: Severity::High,
        found_by: &[LOGIC],
        flawed_line: "value = pool.acquire().fetch(NOUN_key)",
        fixed_line: "value = pool.fetch_and_release(NOUN_key)",
        wordings: &[
            "FUNCTION leaks a connection, which is acquired and never released.",
            "The pool runs dry, because FUNCTION does not release its connection.",
        ],
    },
    Flaw {
        category: "S602",
        severity: Severity::High,
        found_by: &[LINTER],
        flawed_line: "value = subprocess.run(command, shell=True)",
        fixed_line: "value = subprocess.run(shlex.split(command))",
        wordings: &["subprocess call with shell=True identified"],
    },
    Flaw {
        category: "F821",
        severity: Severity::High,
        found_by: &[LINTER],
        flawed_line: "value = NOUN_cache[NOUN_key]",
        fixed_line: "value = caches.NOUN[NOUN_key]",
        wordings: &["Undefined name NOUN_cache"],
    },
    Flaw {
        category: "E711",
        severity: Severity::Medium,
        found_by: &[LINTER],
        flawed_line: "value = NOUN_key == None",
        fixed_line: "value = NOUN_key is None",
        wordings: &["Comparison to None should use is"],
    },
    Flaw {
        category: "readability",
        severity: Severity::Low,
        found_by: &[BYSTANDER],
        flawed_line: "value = NOUN.newer_than(86400)",
        fixed_line: "value = NOUN.newer_than(SECONDS_PER_DAY)",
        wordings: &["86400 is a magic number.", "Give the magic number 86400 a name."],
    },
];
