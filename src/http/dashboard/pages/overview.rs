//! A project's overview: key figures, charts and the latest reviews.

use std::cmp::Ordering;

use axum::response::Response;
use maud::{Markup, html};

use super::overview_charts;
use super::reviews::GRAVE;
use crate::analytics::calendar::Interval;
use crate::analytics::reviews::{ReviewFigures, ReviewStats};
use crate::analytics::trends::{GroupBy, Series, Trends};
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::parts::format::{self, NO_VALUE, linked_count};
use crate::http::dashboard::parts::lists;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::model::Word;
use crate::service::{Buckets, Paging, ReviewSearchQuery, TrendQuery};
use crate::text::count;

const LATEST_REVIEWS: usize = 6;
const MAX_WEEKS_CHARTED_BY_DAY: usize = 7;
const MAX_WEEKS_CHARTED_BY_WEEK: usize = 110;

pub async fn show(visit: Visit, ProjectPath { project }: ProjectPath) -> Result<Response> {
    visit.check_project_exists(&project).await?;
    render(&visit, &project).await
}

pub async fn render(visit: &Visit, project: &str) -> Result<Response> {
    let any_review =
        ReviewSearchQuery { project: Some(project.into()), ..ReviewSearchQuery::default() };
    let first_few = Paging { limit: Some(LATEST_REVIEWS), cursor: None };
    let (latest, (trends, stats, interval)) = tokio::try_join!(
        visit.service.search_reviews(&visit.caller, &any_review, &first_few),
        read_statistics(visit, project),
    )?;
    let figures = Figures { visit, project, total: &stats.total };
    let content = html! {
        (visit.period.heading("Overview"))
        dl.figures {
            (figures.open_findings(&trends))
            (figures.reviews())
            (figures.first_round())
            (figures.rounds_to_approval())
            (figures.time_to_fix())
            (figures.merged())
        }
        div.pair { (overview_charts::render(&visit.period, &trends, &stats, interval)) }
        section.card {
            div.heading {
                h2 { "Latest reviews" }
                a href=(visit.link_to(project, Section::REVIEWS, &[])) { "All reviews" }
            }
            @if latest.items.is_empty() {
                p.muted { "There is none yet. Post an agent's output with " code { "reviewdb submit" } "." }
            }
            (lists::reviews(visit, &latest.items, false))
        }
    };
    Ok(visit.page(project, Some(project), Section::OVERVIEW, content))
}

/// How long "all time" is shows only in the answer, which may then call for another interval.
async fn read_statistics(visit: &Visit, project: &str) -> Result<(Trends, ReviewStats, Interval)> {
    let query = visit.period.statistics(Some(project));
    let by_severity = TrendQuery { group_by: Some(GroupBy::Severity), ..TrendQuery::default() };
    let read = |interval| {
        visit.service.overview(
            &visit.caller,
            &query,
            Buckets { interval: Some(interval) },
            &by_severity,
            GRAVE,
        )
    };
    let interval = match visit.period.days {
        Some(days) => interval_for(usize::from(days).div_ceil(7)),
        None => {
            let (trends, stats) = read(Interval::Week).await?;
            match interval_for(stats.points.len()) {
                Interval::Week => return Ok((trends, stats, Interval::Week)),
                other => other,
            }
        }
    };
    let (trends, stats) = read(interval).await?;
    Ok((trends, stats, interval))
}

fn interval_for(weeks: usize) -> Interval {
    if weeks <= MAX_WEEKS_CHARTED_BY_DAY {
        Interval::Day
    } else if weeks <= MAX_WEEKS_CHARTED_BY_WEEK {
        Interval::Week
    } else {
        Interval::Month
    }
}

struct Figures<'a> {
    visit: &'a Visit,
    project: &'a str,
    total: &'a ReviewFigures,
}

impl Figures<'_> {
    fn open_findings(&self, trends: &Trends) -> Markup {
        let is_grave =
            |series: &&Series| matches!(series.group.as_deref(), Some("critical" | "high"));
        let grave: i64 = trends.series.iter().filter(is_grave).map(Series::open_at_end).sum();
        let now: i64 = trends.series.iter().map(Series::open_at_end).sum();
        let before: i64 = trends.series.iter().map(Series::open_at_start).sum();
        // What is open now may be of a review that started before the period.
        let link = |severity| {
            let filters =
                [("status", "open"), ("severity", severity), ("sort", "-severity"), ("days", "")];
            self.visit.link_to(self.project, Section::FINDINGS, &filters)
        };
        let note = html! {
            @if self.visit.period.days.is_some() {
                @match now.cmp(&before) {
                    Ordering::Less => { "down from " (before) }
                    Ordering::Equal => "as at the start",
                    Ordering::Greater => { "up from " (before) }
                }
                br;
            }
            (linked_count(grave, "high or critical", &link("high,critical")))
        };
        figure("Open findings", linked_count(now, "", &link("")), note)
    }

    fn reviews_link(&self, filters: &[(&str, &str)]) -> String {
        self.visit.link_to(self.project, Section::REVIEWS, filters)
    }

    fn reviews(&self) -> Markup {
        let verdicts = &self.total.verdicts;
        let note = html! {
            (linked_count(verdicts.approved, "approved", &self.reviews_link(&[("verdict", "APPROVED")]))) ", "
            (linked_count(verdicts.blocking, "blocking", &self.reviews_link(&[("verdict", "BLOCKING")])))
        };
        figure("Reviews", linked_count(self.total.reviews, "", &self.reviews_link(&[])), note)
    }

    fn first_round(&self) -> Markup {
        let approval = self.total.first_round_approval;
        let note = html! { "of " (count(approval.of as usize, "review")) };
        figure("Approved in round 1", html! { (format::percent(approval)) }, note)
    }

    fn rounds_to_approval(&self) -> Markup {
        let rounds = self.total.rounds_to_approval;
        let mean = rounds.mean.map(|mean| format!("{mean:.1}"));
        let note = html! { "mean of " (count(rounds.samples as usize, "review")) };
        figure("Rounds to approval", html! { (mean.as_deref().unwrap_or(NO_VALUE)) }, note)
    }

    fn time_to_fix(&self) -> Markup {
        let seconds = self.total.seconds_to_dated_fix;
        let median = seconds.median.map(format::duration);
        let undated = self.total.seconds_to_fix.samples - seconds.samples;
        let note = html! {
            @if let Some(p90) = seconds.p90 { "p90 " (format::duration(p90)) ", " }
            (seconds.samples) " fixed"
            @if undated > 0 { ", and " (undated) " with no dates" }
        };
        figure("Median time to fix", html! { (median.as_deref().unwrap_or(NO_VALUE)) }, note)
    }

    fn merged(&self) -> Markup {
        let merged = self.total.merged_with_open_findings;
        let link = self.reviews_link(&[("open_at_merge", GRAVE.as_str())]);
        let note = html! { "high or critical, of " (merged.of) " merged" };
        figure("Merged with findings", linked_count(merged.count, "", &link), note)
    }
}

fn figure(name: &str, value: Markup, note: Markup) -> Markup {
    html! {
        div.card {
            dt { (name) }
            dd.value { (value) }
            dd.muted.small { (note) }
        }
    }
}
