//! One finding: every agent's words about it, and its history.

use maud::{Markup, html};
use serde_json::{Map, Value};

use super::triage;
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::{badge, format, markdown};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::IdPath;
use crate::model::Word;
use crate::text::printable;
use crate::view::{FindingDetail, FindingView, HistoryEntry, OccurrenceView, Precedent, place};

const MAX_OCCURRENCES_SHOWN: usize = 100;
const MAX_TITLE_CHARS: usize = 300;
const MAX_COMMENT_CHARS: usize = 2_000;

pub async fn show(visit: Visit, IdPath { id }: IdPath) -> Result<Markup> {
    let found = visit.service.finding_in_review(&visit.caller, id).await?;
    let FindingDetail { finding, resembles, precedents, occurrences, history, .. } = &found.detail;
    let title = format::excerpt(&finding.title, MAX_TITLE_CHARS);
    let may_triage = visit.may_triage() && !finding.superseded;
    let may_split = may_triage && occurrences.len() > 1;
    let content = html! {
        p.facts {
            a href=(links::review(&finding.project, &finding.review)) {
                "Review " (format::review_name(&finding.review))
            }
            span #verdict { (badge::verdict(found.review_verdict)) }
        }
        h1 { (title) }
        (finding_facts(finding))
        @if let Some(other) = resembles {
            p { "It resembles " a href=(links::finding(*other)) { "a dismissed finding" } "." }
        }
        @if found.detail.remembered { p { "Its dismissal holds in later reviews too." } }
        (all_occurrences(occurrences, may_split))
        @if !precedents.is_empty() { (precedents_card(precedents)) }
        div.pair {
            @if may_triage {
                (triage::finding_forms(finding, &found.version, &found.merge_candidates))
            }
            section.card {
                h2 { "History" }
                ol.rows {
                    @for entry in history { (history_row(entry)) }
                }
            }
        }
    };
    Ok(visit.project_page(&title, &finding.project, Section::FINDINGS, content))
}

fn finding_facts(finding: &FindingView) -> Markup {
    html! {
        p.facts {
            (badge::severity(finding.severity))
            span #status { (badge::status(finding.status, finding.status.as_str())) }
            @if let Some(reason) = finding.reason { span { (format::spaced(reason.as_str())) } }
            @if !finding.file.is_empty() { code { (finding.place()) } }
            @if !finding.category.is_empty() { span { (finding.category) } }
            @if finding.high_risk { strong { "high risk" } }
            @if finding.out_of_scope { strong { "out of scope" } }
            @if finding.in_diff == Some(false) { strong { "outside the diff" } }
            @if finding.superseded { strong { "superseded" } }
        }
    }
}

fn precedents_card(precedents: &[Precedent]) -> Markup {
    html! {
        section.card #precedents {
            h2 { "In earlier reviews" }
            ol.rows {
                @for precedent in precedents {
                    li {
                        div {
                            a href=(links::finding(precedent.id)) {
                                (format::excerpt(&precedent.title, MAX_TITLE_CHARS))
                            }
                            p.facts {
                                span { "Review " (format::review_name(&precedent.review)) }
                                (badge::status(precedent.status, precedent.status.as_str()))
                                @if let Some(reason) = precedent.reason {
                                    span { (format::spaced(reason.as_str())) }
                                }
                                @if precedent.regression { strong { "regression" } }
                            }
                            @if let Some(comment) = &precedent.comment {
                                p.muted { (format::excerpt(comment, MAX_COMMENT_CHARS)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Shows what each agent said last, and folds away what it said in earlier rounds.
fn all_occurrences(occurrences: &[OccurrenceView], may_split: bool) -> Markup {
    let mut latest = Vec::new();
    let mut earlier = Vec::new();
    for occurrence in occurrences.iter().rev().take(MAX_OCCURRENCES_SHOWN) {
        let was_repeated = occurrences
            .iter()
            .any(|other| other.agent == occurrence.agent && other.round > occurrence.round);
        if was_repeated {
            earlier.push(occurrence);
        } else {
            latest.push(occurrence);
        }
    }
    html! {
        (occurrence_cards(&latest, may_split))
        @if !earlier.is_empty() {
            details.earlier {
                summary { "What they said before (" (earlier.len()) ")" }
                (occurrence_cards(&earlier, may_split))
            }
        }
    }
}

fn occurrence_cards(occurrences: &[&OccurrenceView], may_split: bool) -> Markup {
    html! {
        div.voices {
            @for occurrence in occurrences {
                article.card {
                    div.heading {
                        h2 { (occurrence.agent) }
                        (badge::severity(occurrence.severity))
                    }
                    (occurrence_facts(occurrence))
                    (occurrence_text(occurrence))
                    @if let Some(fields) = occurrence.extra.as_object() { (other_fields(fields)) }
                    @if may_split { (triage::split_form(occurrence)) }
                }
            }
        }
    }
}

fn occurrence_facts(occurrence: &OccurrenceView) -> Markup {
    html! {
        p.facts {
            span { "round " (occurrence.round) }
            @if let Some(id) = &occurrence.local_id { span { (id) } }
            @if let Some(confidence) = occurrence.confidence { span { (confidence) " confidence" } }
            @if let (Some(method), Some(score)) = (occurrence.matched_by, occurrence.match_score) {
                span { (format!("matched by {method}, {score:.2}")) }
            }
            @if !occurrence.file.is_empty() { code { (place(&occurrence.file, occurrence.line)) } }
        }
    }
}

fn occurrence_text(occurrence: &OccurrenceView) -> Markup {
    // Where the agent gave no title, the start of its description serves as one.
    let has_own_title = !occurrence.description.starts_with(occurrence.title.trim_end_matches('…'));
    html! {
        @if has_own_title { h3 { (printable(&occurrence.title)) } }
        (markdown::render(&occurrence.description))
        (labelled_text("Suggestion", &occurrence.suggestion))
        @if let Some(verify) = &occurrence.verify { (labelled_text("To verify", verify)) }
        @if let Some(verbose) = &occurrence.verbose {
            details {
                summary { "Full reasoning" }
                (markdown::render(verbose))
            }
        }
    }
}

fn labelled_text(label: &str, text: &str) -> Markup {
    html! {
        @if !text.is_empty() {
            p.label { (label) }
            (markdown::render(text))
        }
    }
}

fn other_fields(fields: &Map<String, Value>) -> Markup {
    html! {
        @if !fields.is_empty() {
            details {
                summary { "Other fields" }
                @for (name, value) in fields {
                    p.label { (name) }
                    @match value {
                        Value::String(text) => p { (printable(text)) },
                        other => p { (printable(&other.to_string())) },
                    }
                }
            }
        }
    }
}

fn history_row(entry: &HistoryEntry) -> Markup {
    html! {
        li {
            div {
                (entry.message)
                @if let Some(comment) = &entry.comment {
                    blockquote { (format::excerpt(comment, MAX_COMMENT_CHARS)) }
                }
                div.facts {
                    span { "round " (entry.round) }
                    (format::timestamp(entry.at))
                }
            }
        }
    }
}
