//! A project's overview: key figures, charts and the latest reviews.

use chrono::NaiveDate;
use maud::{Markup, html};

use crate::analytics::calendar::Interval;
use crate::analytics::reviews::{ReviewFigures, ReviewStats, VerdictCounts};
use crate::analytics::trends::{GroupBy, Point, Trends};
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::chart::{self, Arrangement, Layer};
use crate::http::dashboard::parts::format::{self, NO_VALUE};
use crate::http::dashboard::parts::lists;
use crate::http::dashboard::parts::period::Period;
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query::Query;
use crate::service::{Buckets, Paging, ReviewQuery, TrendQuery};
use crate::text::count;

const LATEST_REVIEWS: usize = 6;

pub async fn show(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
) -> Result<Markup> {
    render(&visit, &project, &period).await
}

pub async fn render(visit: &Visit, project: &str, period: &Period) -> Result<Markup> {
    let query = period.query(project)?;
    let buckets = Buckets { interval: Some(period.interval()) };
    let by_severity = TrendQuery { group_by: Some(GroupBy::Severity), ..TrendQuery::default() };
    let any_review = ReviewQuery::default();
    let first_few = Paging { limit: Some(LATEST_REVIEWS), cursor: None };
    let (latest, (trends, stats)) = tokio::try_join!(
        visit.service.list_reviews(&visit.caller, project, &any_review, &first_few),
        visit.service.overview(&visit.caller, &query, buckets, &by_severity),
    )?;
    let content = html! {
        (period.heading("Overview"))
        dl.figures {
            (open_findings_figure(project, &trends))
            (reviews_figure(&stats.total))
            (first_round_figure(&stats.total))
            (rounds_to_approval_figure(&stats.total))
            (time_to_fix_figure(&stats.total))
            (merged_figure(project, &stats.total))
        }
        div.pair { (charts(&trends, &stats, period.interval())) }
        section.card {
            div.heading {
                h2 { "Latest reviews" }
                a href=(Section::REVIEWS.link(project)) { "All reviews" }
            }
            (lists::reviews(&latest.items))
        }
    };
    Ok(visit.project_page(project, project, Section::OVERVIEW, content))
}

fn figure(name: &str, value: &str, note: Markup) -> Markup {
    html! {
        div.card {
            dt { (name) }
            dd.value { (value) }
            dd.muted.small { (note) }
        }
    }
}

fn open_findings_figure(project: &str, trends: &Trends) -> Markup {
    let mut open = 0;
    let mut severe = 0;
    for series in &trends.series {
        let Some(latest) = series.points.last() else { continue };
        open += latest.open;
        if matches!(series.group.as_deref(), Some("critical" | "high")) {
            severe += latest.open;
        }
    }
    let link = links::search(project, &[("status", "open"), ("sort", "-severity")]);
    let note = html! { a href=(link) { (severe) " high or critical" } };
    figure("Open findings", &open.to_string(), note)
}

fn reviews_figure(total: &ReviewFigures) -> Markup {
    let verdicts = &total.verdicts;
    let note = html! { (verdicts.approved) " approved, " (verdicts.blocking) " blocking" };
    figure("Reviews", &total.reviews.to_string(), note)
}

fn first_round_figure(total: &ReviewFigures) -> Markup {
    let approval = total.first_round_approval;
    let note = html! { "of " (count(approval.of as usize, "review")) };
    figure("Approved in round 1", &format::percent(approval), note)
}

fn rounds_to_approval_figure(total: &ReviewFigures) -> Markup {
    let rounds = total.rounds_to_approval;
    let mean = rounds.mean.map(|mean| format!("{mean:.1}"));
    let note = html! { "mean of " (count(rounds.samples as usize, "review")) };
    figure("Rounds to approval", mean.as_deref().unwrap_or(NO_VALUE), note)
}

fn time_to_fix_figure(total: &ReviewFigures) -> Markup {
    let seconds = total.seconds_to_fix;
    let median = seconds.median.map(format::duration);
    let note = html! {
        @if let Some(p90) = seconds.p90 { "p90 " (format::duration(p90)) ", " }
        (seconds.samples) " fixed"
    };
    figure("Median time to fix", median.as_deref().unwrap_or(NO_VALUE), note)
}

fn merged_figure(project: &str, total: &ReviewFigures) -> Markup {
    let merged = total.merged_with_open_findings;
    let link = links::search(project, &[("status", "open"), ("review_state", "merged")]);
    let note = html! { a href=(link) { "of " (merged.of) " merged" } };
    figure("Merged with findings", &merged.count.to_string(), note)
}

fn charts(trends: &Trends, stats: &ReviewStats, interval: Interval) -> Markup {
    let starts: Vec<NaiveDate> = stats.points.iter().map(|point| point.start).collect();
    let layers = Layers { trends, stats };
    let flow = [
        layers.of_findings("opened", "medium", |point| point.opened + point.reopened),
        layers.of_findings("closed", "good", |point| point.fixed + point.absent + point.dismissed),
    ];
    let verdicts = [
        layers.of_reviews("approved", "good", |verdicts| verdicts.approved),
        layers.of_reviews("changes needed", "medium", |verdicts| verdicts.changes_needed),
        layers.of_reviews("blocking", "critical", |verdicts| verdicts.blocking),
    ];
    let closings = [
        layers.of_findings("fixed", "good", |point| point.fixed),
        layers.of_findings("absent", "info", |point| point.absent),
        layers.of_findings("dismissed", "low", |point| point.dismissed),
    ];
    let flow_title = format!("Opened and closed, by {interval}");
    let verdicts_title = format!("Reviews started, by {interval}");
    html! {
        (chart::bars("Open findings", &starts, &layers.open_by_severity(), Arrangement::Stacked))
        (chart::bars(&flow_title, &starts, &flow, Arrangement::SideBySide))
        (chart::bars(&verdicts_title, &starts, &verdicts, Arrangement::Stacked))
        (chart::bars("How findings closed", &starts, &closings, Arrangement::Stacked))
    }
}

/// Makes the layers of charts, with a value for each bucket of `stats`.
struct Layers<'a> {
    trends: &'a Trends,
    stats: &'a ReviewStats,
}

impl Layers<'_> {
    fn zeroes(&self, name: &str, class: &str) -> Layer {
        let values = vec![0; self.stats.points.len()];
        Layer { name: name.to_owned(), class: class.to_owned(), values }
    }

    fn open_by_severity(&self) -> Vec<Layer> {
        let mut layers = Vec::new();
        for series in &self.trends.series {
            let severity = series.group.as_deref().unwrap_or_default();
            let mut layer = self.zeroes(severity, severity);
            for (value, point) in layer.values.iter_mut().zip(&series.points) {
                *value = point.open;
            }
            layers.push(layer);
        }
        layers
    }

    /// Sums a count over all severities.
    fn of_findings(&self, name: &str, class: &str, count_in: fn(&Point) -> i64) -> Layer {
        let mut layer = self.zeroes(name, class);
        for series in &self.trends.series {
            for (value, point) in layer.values.iter_mut().zip(&series.points) {
                *value += count_in(point);
            }
        }
        layer
    }

    fn of_reviews(&self, name: &str, class: &str, count_in: fn(&VerdictCounts) -> u64) -> Layer {
        let mut layer = self.zeroes(name, class);
        for (value, point) in layer.values.iter_mut().zip(&self.stats.points) {
            *value = count_in(&point.figures.verdicts) as i64;
        }
        layer
    }
}
