//! Pieces that several pages use. Every colour comes with a word and a shape.

use maud::{Markup, html};
use serde::Deserialize;

use super::links;
use crate::analytics::Rate;
use crate::analytics::calendar::{self, Interval};
use crate::error::Result;
use crate::model::names::is_number;
use crate::model::{Severity, Status, Time, Verdict, Word, time};
use crate::store::{Window, now};
use crate::text::{cut, printable};
use crate::view::FindingView;

pub fn verdict(verdict: Verdict) -> Markup {
    let (tone, mark, name) = match verdict {
        Verdict::Approved => ("good", "✓", "Approved"),
        Verdict::ChangesNeeded => ("warn", "!", "Changes needed"),
        Verdict::Blocking => ("bad", "✕", "Blocking"),
    };
    html! { span.badge.(tone) data-verdict=(verdict) { span aria-hidden="true" { (mark) " " } (name) } }
}

pub fn severity(severity: Severity) -> Markup {
    html! { span.severity.(severity) { (severity) } }
}

/// `label` is the status, or the change that led to it.
pub fn status(status: Status, label: &str) -> Markup {
    html! { span.status.(status) { (spaced(label)) } }
}

pub fn spaced(word: &str) -> String {
    word.replace(['_', '.'], " ")
}

pub fn review_name(name: &str) -> String {
    if is_number(name) { format!("#{name}") } else { name.to_owned() }
}

pub fn moment(at: Time) -> Markup {
    html! { time datetime=(time::rfc3339(at)) { (at.format("%Y-%m-%d %H:%M UTC")) } }
}

pub fn span(seconds: u64) -> String {
    match seconds {
        0..120 => format!("{seconds} s"),
        120..7_200 => format!("{} min", seconds / 60),
        7_200..172_800 => format!("{} h", seconds / 3_600),
        _ => format!("{:.1} days", seconds as f64 / 86_400.0),
    }
}

pub fn percent(rate: Rate) -> String {
    rate.rate.map_or("–".into(), |share| format!("{:.0}%", share * 100.0))
}

pub fn rate(rate: Rate) -> Markup {
    html! { (percent(rate)) " " span.muted.small { (rate.count) "/" (rate.of) } }
}

/// A menu whose first choice is to leave the filter out. Each choice is a value and its label.
pub fn select<'a>(
    label: &str,
    name: &str,
    chosen: Option<&str>,
    choices: impl IntoIterator<Item = (&'a str, String)>,
) -> Markup {
    html! {
        label { (label)
            select name=(name) { @for (value, text) in choices { option value=(value) selected[chosen.unwrap_or_default() == value] { (text) } } }
        }
    }
}

pub fn any_of<W: Word>() -> impl Iterator<Item = (&'static str, String)> {
    [("", "any".into())]
        .into_iter()
        .chain(W::ALL.iter().map(|word| (word.as_str(), spaced(&word.as_str().to_lowercase()))))
}

/// Each finding comes with the word for its status.
pub fn finding_list<'a>(
    findings: impl Iterator<Item = (&'a FindingView, &'a str)>,
    shows_review: bool,
) -> Markup {
    html! {
        ul.rows {
            @for (finding, label) in findings {
                li.finding {
                    (severity(finding.severity))
                    div {
                        a href=(links::finding(finding.id)) { (printable(&cut(&finding.title, 200, "…"))) @if finding.title.is_empty() { "(no text)" } }
                        div.facts {
                            @if shows_review { a href=(links::review(&finding.project, &finding.review)) { (review_name(&finding.review)) } }
                            @if !finding.file.is_empty() { code { (finding.place()) } }
                            @if !finding.category.is_empty() { span { (finding.category) } }
                            span { "by " (finding.agents.join(", ")) }
                        }
                    }
                    (status(finding.status, label))
                }
            }
        }
    }
}

/// How far back a page of statistics looks.
#[derive(Deserialize)]
pub struct Period {
    days: Option<u16>,
    tz: Option<String>,
}

impl Period {
    const CHOICES: [(&str, &str); 4] =
        [("", "all time"), ("30", "30 days"), ("90", "90 days"), ("365", "a year")];

    pub fn window(&self, project: &str) -> Result<Window> {
        let zone = calendar::zone(self.tz.as_deref())?;
        let first_day = self.days.map(|days| {
            (now().with_timezone(&zone).date_naive() - chrono::Days::new(days.max(1) as u64 - 1))
                .to_string()
        });
        let since = calendar::instant("days", first_day.as_deref(), zone)?;
        let interval =
            if self.days.is_some_and(|days| days <= 45) { Interval::Day } else { Interval::Week };
        Ok(Window {
            project: Some(project.to_owned()),
            review_state: None,
            since,
            until: None,
            zone,
            interval,
        })
    }

    pub fn heading(&self, title: &str) -> Markup {
        let days = self.days.map(|days| days.to_string());
        html! {
            div.heading {
                h1 { (title) }
                form.filters {
                    (select("Period", "days", days.as_deref(), Self::CHOICES.map(|(days, name)| (days, name.to_owned()))))
                    label { "Time zone" input name="tz" value=[&self.tz] placeholder="UTC" size="12"; }
                    button { "Apply" }
                }
            }
        }
    }
}
