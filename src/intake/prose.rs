//! The text around the JSON. It is not read as findings, but it may not say "no" unheard.

use std::sync::LazyLock;

use regex::Regex;

use super::{Reader, vocabulary};
use crate::model::{Claim, Verdict};
use crate::text::quote;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static VERDICT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[ \t#*>_-]*(?:final |overall )?(?:verdict|decision)[ *_]*(?::[ *_]*\s*|\r?\n\s*)(.+)$",
    )
});
static SEVERE_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[ \t]*(?:[-*]|#+|[0-9]+\.)[ *\[]+(?:critical|blocker|high|major|p0|p1)[*]*[\]:][*: ]*(.*)$",
    )
});
static UNDER_SEVERE_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^#+ (?:critical|blockers?|blocking|high|major)(?: issues| findings)?[ \r]*\n\s*(?:[-*]|[0-9]+\.) (.+)$",
    )
});
static ERROR_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?im)^(?:(?:api |fatal )?error:|fatal:|panic:|traceback \(most).*$")
});

impl Reader<'_> {
    pub(super) fn heed_prose(&mut self, prose: &[&str]) {
        if self.reading.format.is_none() {
            return;
        }
        let all = |pattern: &'static Regex| {
            prose.iter().flat_map(|stretch| pattern.captures_iter(stretch))
        };
        for line in all(&VERDICT_LINE) {
            let stated = vocabulary::verdict(&line[1])
                .flatten()
                .filter(|&verdict| verdict > Verdict::Approved);
            if stated.is_some() && self.reading.verdict <= Some(Verdict::Approved) {
                self.reading.verdict = stated;
                let message =
                    format!("the text around the JSON gives the verdict {}", quote(line[1].trim()));
                self.notes.warn("verdict_inferred", "", message);
            }
        }
        if !self.reading.entries.is_empty() {
            return;
        }
        if all(&SEVERE_ITEM).chain(all(&UNDER_SEVERE_HEADING)).any(|item| is_open_problem(&item[1]))
        {
            let message =
                "the text around the JSON lists what looks like findings, and the JSON has none";
            self.notes.fault("unread", "", message, "kept as a failed result");
            self.fail(message);
        }
        if self.reading.verdict.is_some() {
            return;
        }
        if let Some(line) = all(&ERROR_LINE).next() {
            self.fail(&format!("the output reports {}", quote(line[0].trim())));
        } else if prose.iter().any(|stretch| vocabulary::objects(stretch)) {
            self.reading.verdict = Some(Verdict::ChangesNeeded);
            self.notes.warn(
                "verdict_inferred",
                "",
                "the text around the JSON objects; read as CHANGES_NEEDED",
            );
        }
    }
}

/// Not a tally of none, and not the recap of a fix.
fn is_open_problem(item: &str) -> bool {
    let status = item
        .rsplit_once(" - ")
        .or_else(|| item.rsplit_once('('))
        .and_then(|(_, status)| status.split(' ').next())
        .unwrap_or_default();
    !item.starts_with('0')
        && !vocabulary::says_nothing_found(item)
        && vocabulary::claim(status, false) != Some(Claim::Fixed)
}
