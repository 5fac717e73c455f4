//! The change under review: its functions, what is really wrong with them, and its diff.

use std::fmt::Write;

use super::flaws::Flaw;

pub const PACKAGES: [&str; 2] = ["orders", "billing"];

/// The functions that the base branch has as stubs, file by file and from the top of each.
const FILES: [SourceFile; 3] = [
    SourceFile {
        package: "orders",
        path: "orders/views.py",
        functions: ["list_orders", "search_orders", "show_cart", "apply_coupon", "track_parcel"],
    },
    SourceFile {
        package: "orders",
        path: "orders/stock.py",
        functions: ["reserve_item", "count_shelves", "find_supplier", "move_pallet", "scan_label"],
    },
    SourceFile {
        package: "billing",
        path: "billing/views.py",
        functions: ["list_invoices", "send_receipt", "issue_refund", "charge_card", "export_taxes"],
    },
];

const FUNCTIONS_PER_FILE: usize = 5;
const LINES_BETWEEN_STUBS: usize = 28;

/// Writing a function replaces the one line of its stub with three.
const LINES_GAINED_PER_FUNCTION: usize = 2;

struct SourceFile {
    package: &'static str,
    path: &'static str,
    functions: [&'static str; FUNCTIONS_PER_FILE],
}

/// One function of the base branch. A story writes each at most once, so this also names a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId {
    file_index: usize,
    position: usize,
}

impl FunctionId {
    pub fn all() -> Vec<Self> {
        let mut ids = Vec::new();
        for file_index in 0..FILES.len() {
            for position in 0..FUNCTIONS_PER_FILE {
                ids.push(Self { file_index, position });
            }
        }
        ids
    }

    pub fn name(self) -> &'static str {
        FILES[self.file_index].functions[self.position]
    }

    pub fn path(self) -> &'static str {
        FILES[self.file_index].path
    }

    pub fn package(self) -> &'static str {
        FILES[self.file_index].package
    }

    /// A text of a [`Flaw`], as it reads for this function.
    pub fn fill_in(self, template: &str) -> String {
        let (_, noun) = self.name().split_once('_').unwrap();
        template.replace("FUNCTION", self.name()).replace("NOUN", noun)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Flawed,
    /// It looks flawed to agents, and is not.
    FalsePositive,
    Sound,
}

/// A function that the change writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function {
    pub id: FunctionId,
    pub flaw: &'static Flaw,
    pub condition: Condition,
}

impl Function {
    pub fn looks_flawed(&self) -> bool {
        self.condition != Condition::Sound
    }

    pub fn is_real_blocker(&self) -> bool {
        self.condition == Condition::Flawed && self.flaw.severity.is_blocker()
    }
}

/// One version of the change. A rebase keeps it, and every edit makes another.
#[derive(Clone, Default)]
pub struct Code {
    /// Unique in a story. The diff holds it, so that no two versions have the same content.
    pub version: usize,
    pub functions: Vec<Function>,
}

#[derive(Clone, Default)]
pub struct Commit {
    pub hash: String,
    pub code: Code,
    /// How many lines the base branch has gained at the top of each file.
    pub base_shift: usize,
}

impl Commit {
    /// The line of the function's stub in the base branch.
    fn old_line(&self, id: FunctionId) -> usize {
        10 + self.base_shift + id.position * LINES_BETWEEN_STUBS
    }

    /// The line of the function's `def` in this commit.
    fn new_line(&self, id: FunctionId) -> usize {
        let mut line = self.old_line(id);
        for other in &self.code.functions {
            if other.id.file_index == id.file_index && other.id.position < id.position {
                line += LINES_GAINED_PER_FUNCTION;
            }
        }
        line
    }

    pub fn line_of_flaw(&self, id: FunctionId) -> usize {
        self.new_line(id) + 2
    }

    /// What `git diff` prints for the commit against its base.
    pub fn diff(&self) -> String {
        let mut diff = self.file_header("VERSION");
        writeln!(diff, "@@ -1 +1 @@\n-1.0\n+1.1.dev{}", self.code.version).unwrap();

        let mut functions = self.code.functions.clone();
        functions.sort_by_key(|function| function.id);
        let mut current_path = "";
        for function in &functions {
            if function.id.path() != current_path {
                current_path = function.id.path();
                diff.push_str(&self.file_header(current_path));
            }
            diff.push_str(&self.hunk(function));
        }
        diff
    }

    fn file_header(&self, path: &str) -> String {
        let blobs = format!("{:07x}..{}", self.base_shift + 1, &self.hash[..7]);
        format!("diff --git a/{path} b/{path}\nindex {blobs} 100644\n--- a/{path}\n+++ b/{path}\n")
    }

    fn hunk(&self, function: &Function) -> String {
        let id = function.id;
        let flaw = function.flaw;
        let statement = if function.looks_flawed() { flaw.flawed_line } else { flaw.fixed_line };
        let lines = [
            &format!("@@ -{},3 +{},5 @@", self.old_line(id), self.new_line(id)),
            " def FUNCTION(request):",
            "-    raise NotImplementedError",
            "+    NOUN_key = request.argument()",
            &format!("+    {statement}"),
            "+    return respond(value)",
            " \n",
        ];
        id.fill_in(&lines.join("\n"))
    }
}
