//! The file and the lines that a finding's text points at.

use std::sync::LazyLock;

use regex::Regex;

use crate::intake::location::{self, LineRange, Location};
use crate::intake::vocabulary::pattern;
use crate::text::prefix;

const MAX_SEARCHED_BYTES: usize = 4_096;

/// Without a folder or a line, only these tell `orders.py` from `user.name`.
const EXTENSIONS: &str = "astro|c|cc|cjs|clj|cpp|cs|csproj|css|dart|erb|erl|ex|exs|gd|go|gradle|h|\
    heex|hpp|hs|html|ini|java|js|json|jsx|kt|kts|lock|lua|md|mdx|mjs|nix|php|prisma|proto|ps1|py|\
    rb|rs|scala|scss|sh|sol|sql|svelte|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml|zig";

/// Web frameworks name folders `(group)` and `[id]`.
const PATH: &str =
    r"(?:[A-Za-z]:\\)?(?:[A-Za-z0-9_.@/\\\[\]+-]|/\([a-z-]+\)/)*\.[A-Za-z][A-Za-z0-9]{0,9}";

/// These are written as files are.
const PRODUCTS: &[&str] = &["Next.js", "Node.js", "Nuxt.js", "React.js", "Three.js", "Vue.js"];

/// `a.rs:10-12`, `a.rs#L10` or `a.rs [10-12]`.
static PATH_AND_LINES: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"({PATH})`?(?::~?L?|#L| \[)([0-9]+(?:[-–]L?[0-9]+)?)")));
static BARE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"[A-Za-z0-9_.@/\\-]*[A-Za-z0-9_]\.(?:{EXTENSIONS})(?-u:\b)"))
});
/// `lines 12-14`, `L12`, `第 12 行` or `12行目`.
static LINES_IN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:(?-u:\b)(?:[Ll]ines? ~?|L)([0-9]+(?: ?(?:-|–|to) ?[0-9]+)?))",
        r"|([0-9]+(?:[-–~][0-9]+)?) ?(?:行|번째 줄|라인|줄)",
    ))
});

/// The line at the end of a link's target: `a.rs:12`, `a.rs#L12-L14` or `#diff-…R12-R14`.
static LINKED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:\.[A-Za-z]+:|#L|#diff-[0-9a-f]+R)([0-9]+)(?:-[LR]?[0-9]+)?(?:$|['\x22])")
});

pub fn line_of_link(target: &str) -> Option<&str> {
    Some(LINKED_LINE.captures(target)?.get(1)?.as_str())
}

/// The place in the value of a field that is made for it, where any name is a file's.
pub fn in_field(value: &str) -> Location {
    let mut found = with_lines(value).unwrap_or_else(|| in_text(value));
    let first_word = value.split_whitespace().next().unwrap_or_default().trim_matches(['`', ',']);
    if found.file.is_none() && location::looks_like_path(first_word) {
        found.file = clean(first_word);
    }
    found
}

/// The first place that is given with its line.
pub fn with_lines(text: &str) -> Option<Location> {
    for found in PATH_AND_LINES.captures_iter(prefix(text, MAX_SEARCHED_BYTES)) {
        if let Some(file) = clean(&found[1]) {
            return Some(Location { file: Some(file), lines: range(&found[2]) });
        }
    }
    None
}

/// The first file that a text names, and the first lines.
pub fn in_text(text: &str) -> Location {
    let text = prefix(text, MAX_SEARCHED_BYTES);
    let mut paths = BARE_PATH.find_iter(text).map(|path| path.as_str());
    let file = paths.find(|path| !PRODUCTS.contains(path)).and_then(clean);
    Location { file, lines: lines_in(text) }
}

pub fn lines_in(text: &str) -> Option<LineRange> {
    let found = LINES_IN_WORDS.captures(prefix(text, MAX_SEARCHED_BYTES))?;
    range(found.get(1).or(found.get(2))?.as_str())
}

pub fn range(text: &str) -> Option<LineRange> {
    Some(location::parse_line_range(text.trim_matches('`'))?.value)
}

/// An address is no file. A path that was shortened, or that leaves the checkout, keeps its end.
fn clean(path: &str) -> Option<String> {
    if path.starts_with("//") || path.starts_with("www.") {
        return None;
    }
    let path = path.rsplit("../").next().unwrap_or(path).trim_start_matches(['@', '[', '-']);
    if path.is_empty() || path.contains("..\\") { None } else { Some(path.to_owned()) }
}
