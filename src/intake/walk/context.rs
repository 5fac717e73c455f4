//! What the names above a value say about it.

use std::rc::Rc;

use serde_json::Value;

use crate::intake::entry::{Draft, Inherited, Rating};
use crate::intake::fields::{self, Fields};
use crate::intake::names::{self, any_in};
use crate::intake::{location, statements, vocabulary};
use crate::model::{Claim, Format, Limits, Severity};

/// What a list's name says that it holds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum List {
    Findings,
    /// Suggestions or concerns, in a review with no list of findings.
    Advice,
    Remarks,
    Praise,
    SetAside,
    #[default]
    Unnamed,
}

#[derive(Debug, Clone, Default)]
pub struct Context {
    pub list: List,
    /// The nearest key is itself the list's name, not a bucket within it.
    pub names_list: bool,
    /// That key is just `findings`, `issues` or their like.
    pub is_plainly_named: bool,
    pub is_blocking: bool,
    /// It is a bucket such as `critical`, in a review that has a list of findings too.
    pub is_beside_main_list: bool,
    /// Its sentences say what ought to be fixed, or what the author says is.
    pub is_hearsay: bool,
    /// The list is the review's own, so a bare sentence in it is a finding.
    pub takes_sentences: bool,
    pub is_element: bool,
    pub is_root: bool,
    /// The members of this object are the review's own fields.
    in_review: bool,
    /// It is about findings of an earlier round.
    pub past: bool,
    pub claim: Option<Claim>,
    pub of_round: Option<u32>,
    /// The id that the nearest key begins with.
    pub keyed_id: Option<Rc<str>>,
    pub inherited: Inherited,
}

/// What one key says.
struct Name {
    list: List,
    past: bool,
    claim: Option<Claim>,
    words: Vec<String>,
}

impl Name {
    fn of(key: &str) -> Self {
        let words = vocabulary::phrase(key);
        let has = |table| any_in(&words, table);
        let is_new = has(&["new", "introduced", "regressions", "additional"]);
        let checks = has(names::CHECKING_WORDS)
            && !has(&["required", "suggested", "recommended", "proposed", "needed"]);
        let about_earlier = has(names::PAST_WORDS)
            || (checks && (has(&["fixes"]) || words.len() > 1 || words[0] != "status"));
        // In `round2_issues` the number is the present round's, so it takes a status to point back.
        let numbered = statements::round_named(&words).is_some();
        let claim = vocabulary::claim(key, about_earlier || numbered).filter(|_| !is_new);
        // `open_issues` and `remaining_findings` are findings still; `non_security` negates nothing.
        let is_closed = claim.is_some_and(|claim| claim != Claim::Open);
        let past = !is_new
            && (about_earlier || is_closed || (numbered && (claim.is_some() || has(&["from"]))));
        let list = if has(names::SET_ASIDE_WORDS)
            || (has(&["rejected"]) && has(names::FINDINGS_WORDS))
            || words == ["non", "issues"]
        {
            List::SetAside
        } else if has(names::PRAISE_WORDS) && !past {
            List::Praise
        } else if has(names::INDEX_WORDS) && !has(&["by", "per"]) {
            List::Unnamed
        } else if has(names::FINDINGS_WORDS) {
            List::Findings
        } else if has(names::ADVICE_WORDS)
            || (has(&["required", "requested"]) && has(&["changes", "fixes", "actions"]))
        {
            List::Advice
        } else if has(names::REMARK_WORDS) {
            List::Remarks
        } else {
            List::Unnamed
        };
        let claim = claim.filter(|_| {
            past || has(&["fixed", "resolved", "addressed"])
                || !has(&["non", "no", "not", "without"])
        });
        Self { list, past, claim, words }
    }
}

impl Context {
    pub fn root(value: &Value, format: Format) -> Self {
        let looks_rated = |item: &Value| fields::get(item, "severity").is_some();
        let is_list = format == Format::CodeQuality
            || value.as_array().is_some_and(|items| items.iter().any(looks_rated));
        let list = if is_list { List::Findings } else { List::Remarks };
        Self { list, is_plainly_named: is_list, is_root: true, ..Self::default() }
    }

    pub fn element(&self) -> Self {
        Self { is_element: true, is_root: false, keyed_id: None, ..self.clone() }
    }

    /// The context that an object gives all its members. A group's file and severity pass to its findings.
    pub fn inside(&self, fields: &Fields, is_group: bool, format: Format) -> Self {
        let mut inside =
            Self { in_review: self.is_root || is_group, is_root: false, ..self.clone() };
        if inside.in_review {
            inside.list = if matches!(self.list, List::Praise | List::SetAside) {
                self.list
            } else {
                List::Unnamed
            };
            let file = fields.find(&names::FILE[..7], |file| {
                file.as_str().filter(|file| !file.trim().is_empty())
            });
            inside.inherited.file = file.map(shared_path).or(inside.inherited.file);
            let level =
                fields.find(&["severity"], |level| vocabulary::bare_severity(level.as_str()?));
            inside.inherited.severity = level.or(inside.inherited.severity);
        }
        if format == Format::Rdjson {
            let level = |value: &Value| {
                vocabulary::severity(crate::intake::entry::rdjson_level(&fields::scalar(value)?))
            };
            inside.inherited.severity =
                fields.find(&["severity"], level).or(inside.inherited.severity);
        }
        inside
    }

    /// The context of one member of an object.
    pub fn member(&self, key: &str, value: &Value, has_main_list: bool) -> Self {
        let name = Name::of(key);
        let is_container = value.is_array() || value.is_object();
        let bucket = bucket_severity(&name.words).filter(|_| is_container);
        let own_file = Some(key).filter(|key| is_container && location::looks_like_path(key));
        let in_list = matches!(self.list, List::Findings | List::Advice) && !self.is_element;
        let is_own_bucket =
            bucket.is_some() && self.in_review && value.is_array() && name.list == List::Unnamed;
        let is_severe = bucket >= Some(Severity::High) && name.words != ["required"];
        let list = match name.list {
            _ if matches!(self.list, List::Praise | List::SetAside)
                && name.list != List::Findings =>
            {
                self.list
            }
            _ if self.list == List::SetAside => List::SetAside,
            _ if in_list && (bucket.is_some() || own_file.is_some()) => self.list,
            // One level of other names: categories, or the entries' own ids.
            List::Unnamed | List::Advice if in_list && self.names_list => self.list,
            _ if is_own_bucket && (is_severe || !has_main_list) => List::Findings,
            List::Advice if has_main_list || !self.in_review => List::Remarks,
            list => list,
        };
        let names_list = name.list == List::Findings;

        let is_numbered = self.past && crate::model::names::is_number(key);
        let keyed_id =
            statements::leading_ids(key).map(|(ids, _)| ids).or(is_numbered.then_some(key));
        let is_new = any_in(&name.words, &["new"]) && names_list;
        let is_main = matches!(
            name.words.last().map(String::as_str),
            Some("findings" | "issues" | "diagnostics")
        );
        Self {
            list,
            names_list,
            is_plainly_named: is_main && (name.words.len() == 1 || is_new),
            is_blocking: any_in(&name.words, &["blocking", "blockers"])
                && !any_in(&name.words, &["non", "not"]),
            is_beside_main_list: is_own_bucket && has_main_list,
            is_hearsay: self.is_hearsay || any_in(&name.words, names::HEARSAY_WORDS),
            takes_sentences: self.in_review
                || (in_list && self.takes_sentences && (bucket.is_some() || self.is_plainly_named)),
            is_element: false,
            is_root: false,
            in_review: false,
            past: (self.past || (name.past && is_container)) && !is_new,
            claim: name
                .claim
                .filter(|_| is_container || name.past)
                .or(self.claim)
                .filter(|_| !is_new),
            of_round: statements::round_named(&name.words)
                .filter(|_| keyed_id.is_none())
                .or(self.of_round),
            keyed_id: keyed_id.filter(|_| own_file.is_none() && bucket.is_none()).map(Rc::from),
            inherited: Inherited {
                severity: bucket.or(self.inherited.severity),
                file: own_file.map(shared_path).or_else(|| self.inherited.file.clone()),
            },
        }
    }
}

/// A path that every finding below will copy. Just enough of a longer one is kept to refuse it.
fn shared_path(path: &str) -> Rc<str> {
    crate::text::prefix(path, Limits::PATH_BYTES + 4).into()
}

/// Whether a member counts or describes severe findings: `"critical": 2`, `"total_issues": 3`, `"blockers": "…"`.
pub fn tells_of_findings(field: &fields::Field, siblings: &Fields, context: &Context) -> bool {
    let is_text = field.value.as_str().is_some_and(|text| text.trim().contains(' '));
    let is_count = fields::number(field.value).is_some_and(|count| count > 0.0);
    let in_findings =
        context.list == List::Findings && context.takes_sentences && !context.names_list;
    if context.past
        || matches!(context.list, List::Praise | List::SetAside)
        || !(is_count || is_text)
    {
        return false;
    }
    let mut words = vocabulary::phrase(field.key);
    words.retain(|word| !["total", "count", "num", "found"].contains(&word.as_str()));
    let is_severe =
        bucket_severity(&words) >= Some(Severity::High) && !any_in(&words, &["required", "error"]);
    if let Some(text) = field.value.as_str().filter(|_| is_text) {
        let is_keyed_finding =
            in_findings && !any_in(&words, &["summary", "note", "notes", "status"]);
        return (is_severe || is_keyed_finding || words == ["security", "concerns"])
            && !vocabulary::says_nothing_found(text);
    }
    let counts_the_past = || siblings.find(&["resolved", "fixed", "remaining"], Some).is_some();
    is_severe || ((words == ["issues"] || words == ["findings"]) && !counts_the_past())
}

/// A checklist gives the severity that an item would have had.
pub fn is_passed_check(fields: &Fields) -> bool {
    let passed =
        |status: &Value| Some(names::CHECK_PASSED.contains(&&*fields::fold(status.as_str()?)));
    fields.find(&["status", "result"], passed).or_else(|| fields.find(&["passed"], fields::boolean))
        == Some(true)
}

/// The severity in a name such as `critical`, `minor_issues` or `must_fix`.
fn bucket_severity(words: &[String]) -> Option<Severity> {
    let is_filler = |word: &&String| {
        let word = word.as_str();
        (names::FINDINGS_WORDS.contains(&word) && word != "blockers")
            || ["new", "severity", "priority", "observations"].contains(&word)
    };
    vocabulary::bare_severity(
        &words.iter().filter(|word| !is_filler(word)).cloned().collect::<Vec<_>>().join(" "),
    )
}

/// Whether a member is a list of this round's findings, which makes its object a review or a group.
pub fn holds_findings(key: &str, value: &Value, at_root: bool) -> bool {
    if !value.is_array() && !value.is_object() {
        return false;
    }
    let name = Name::of(key);
    let has_objects = || value[0].is_object() || value.as_array().is_some_and(Vec::is_empty);
    let is_linter_list = name.words == ["messages"] && !at_root && has_objects();
    !name.past && (name.list == List::Findings || is_linter_list)
}

/// Whether a document has a list that is named as one of findings, at or near its top.
pub fn lists_findings(value: &Value) -> bool {
    fn within(value: &Value, levels: usize) -> bool {
        let below = |inner: &Value| levels > 0 && within(inner, levels - 1);
        match value {
            Value::Object(object) => object.iter().any(|(key, inner)| {
                // Many a reply has an empty `comments` beside what it really says.
                let is_idle = key == "comments" && inner.as_array().is_some_and(Vec::is_empty);
                (holds_findings(key, inner, true) && !is_idle) || below(inner)
            }),
            Value::Array(items) => items.iter().any(below),
            _ => false,
        }
    }
    within(value, 3)
}

/// An entry may have a list of its own, such as `comments`, and is a finding all the same.
pub fn is_rated_entry(fields: &Fields, context: &Context) -> bool {
    let lists_objects = fields.iter().any(|field| {
        holds_findings(field.key, field.value, false)
            && fields::get(&field.value[0], "severity").is_some()
    });
    !context.is_root && !lists_objects && fields.find(names::SEVERITY, fields::scalar).is_some()
}

/// Whether a whole document is one finding, as each line of JSON Lines is.
pub fn stands_alone(draft: &Draft, fields: &Fields) -> bool {
    let is_tagged = fields
        .find(&["type"], |kind| kind.as_str().filter(|kind| fields::fold(kind) == "finding"))
        .is_some();
    let has_line = draft.place.file.is_some()
        && (draft.place.lines.is_some() || fields.find(&["location"], Some).is_some());
    let has_severity = fields.find(&["severity", "priority"], Some).is_some()
        || (draft.is_rated() && draft.place.file.is_some());
    let has_list = fields.iter().any(|field| {
        field.value[0].is_object()
            && Name::of(field.key).list != List::Unnamed
            && field.name != "suggestions"
    });
    let is_review = fields.find(names::VERDICT, Some).is_some() || has_list;
    is_tagged || (draft.has_text && (has_line || has_severity) && !is_review)
}

/// `{"severity": "INFO", "message": "Starting"}` must not pass for a review that found nothing worse.
pub fn is_log_line(draft: &Draft, fields: &Fields) -> bool {
    matches!(draft.rating, Rating::Known { severity: Severity::Info, .. })
        && draft.place.file.is_none()
        && draft.entry.description.is_empty()
        && fields.find(&["message", "msg"], Some).is_some()
}

/// Whether an object outside any list of findings is one by its shape alone.
pub fn looks_like_finding(draft: &Draft, context: &Context, has_main_list: bool) -> bool {
    if context.is_root {
        return true;
    }
    let has_file = draft.place.file.is_some() || context.inherited.file.is_some();
    let has_severity = match &draft.rating {
        // A priority on a follow-up task, or a type on a note, is not a severity.
        Rating::Known { key, .. } => {
            fields::fold(key).contains("severity") || has_file || !has_main_list
        }
        Rating::Unknown { key, .. } => fields::fold(key) == "severity" && has_file,
        Rating::Missing => false,
    };
    let is_placed = has_file
        && (draft.place.lines.is_some() || context.list == List::Remarks)
        && context.is_element;
    (has_severity && (draft.has_sentence() || (draft.has_text && has_file)))
        || (!has_main_list && is_placed && draft.has_text)
}

pub fn might_be_finding(draft: &Draft) -> bool {
    draft.has_sentence() && draft.place.file.is_some() && draft.place.lines.is_some()
}
