//! Makes Markdown of what terminals and bots print. Every line keeps its number.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::intake::vocabulary::pattern;

/// A colour or cursor code.
static ESCAPE_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;?]*[A-Za-z]"));

/// A model's reasoning holds drafts, and never its answer. One that is cut off runs to the end.
static REASONING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?ms)^<think(?:ing)?>.*?(?:</think(?:ing)?>|\z)"));

/// A line that a terminal program draws. Markdown would make a heading of the line above it.
static DRAWN_RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]*[=─━═]{40,}[ \t]*$"));

/// A heading that a script has drawn with more marks than Markdown takes.
static DRAWN_HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^#{7,} "));

/// Reviews that are meant for another model wrap their parts in tags of their own making.
static CODE_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^</?(?:code_\w+|\w+_code|diff)>[ \t]*$"));
static FIELD_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^<(location|file|line|severity)>(.*)</\w+>[ \t]*$"));
static OTHER_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^</?[a-z]+_[a-z_]+>[ \t]*$"));

/// The bullets of terminal programs.
static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([ \t]*)[•●▪◦] "));

/// The parser's time is quadratic in the lists that open on one line.
static DEEP_NESTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:[ \t>]*(?:[-*+]|[0-9]{1,9}[.)])[ \t]){16,}"));

/// The opening of a fence that may hold a whole review.
static TEXT_FENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(`{3,})(?:text|txt|md|markdown)?[ \t]*$"));

pub fn prepare(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Text that was copied from a web page has no-break spaces, after which Markdown sees no mark.
    let text = text.replace('\u{a0}', " ");
    let text = ESCAPE_CODE.replace_all(&text, "");
    let text = REASONING.replace_all(&text, |found: &regex::Captures| blank_lines(&found[0]));
    let text = DRAWN_RULE.replace_all(&text, "");
    let text = DRAWN_HEADING.replace_all(&text, "### ");
    let text = CODE_TAG.replace_all(&text, "```");
    let text = FIELD_TAG.replace_all(&text, "$1: $2");
    let text = OTHER_TAG.replace_all(&text, "");
    let text = BULLET.replace_all(&text, "$1- ");
    let text = DEEP_NESTING.replace_all(&text, "- ");
    without_outer_fence(&text).into_owned()
}

fn blank_lines(text: &str) -> String {
    "\n".repeat(text.matches('\n').count())
}

/// A fence that holds most of the text is the review, and not a quotation in it.
fn without_outer_fence(text: &str) -> Cow<'_, str> {
    let Some(opening) = TEXT_FENCE.captures(text) else { return text.into() };
    let Some(line) = opening.get(0) else { return text.into() };
    let before = &text[..line.start()];
    let after = &text[line.end()..];
    let Some((inside, rest)) = after.rsplit_once(&format!("\n{}", &opening[1])) else {
        return text.into();
    };
    let has_own_structure = before.contains("```") || before.lines().any(|it| it.starts_with('#'));
    let closes_early = inside.lines().find(|it| it.starts_with("```")) == Some(&opening[1]);
    if has_own_structure || closes_early || inside.len() * 2 < text.len() {
        return text.into();
    }
    format!("{before}{inside}\n{rest}").into()
}
