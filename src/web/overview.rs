//! The first page, and a project's overview.

use axum::http::{HeaderMap, header};

use maud::{Markup, html};

use super::chart::{self, Layer};
use super::layout::Visit;
use super::parts::{self, Period};
use super::{links, reviews};
use crate::analytics::reviews::ReviewStats;
use crate::analytics::trends::{Filter, GroupBy, Point, Trends};
use crate::api::cursor::Paging;
use crate::api::extract::{ProjectPath, Query};
use crate::api::reviews::ReviewFilter;
use crate::error::Result;
use crate::text::count;

const PROJECTS_A_PAGE: usize = 100;

/// With one project, its overview.
pub async fn home(
    visit: Visit,
    headers: HeaderMap,
    Query(paging): Query<Paging>,
    period: Query<Period>,
) -> Result<Markup> {
    let projects =
        visit.app.store.projects(&visit.caller, paging.after()?, PROJECTS_A_PAGE + 1).await?;
    let page = crate::api::cursor::page(
        projects,
        PROJECTS_A_PAGE,
        |project| project.name.clone(),
        |project| project.name,
    );
    let content = match page.items.as_slice() {
        [] => first_steps(
            &visit,
            headers
                .get(header::HOST)
                .and_then(|host| host.to_str().ok())
                .unwrap_or("127.0.0.1:7878"),
        ),
        [only] if paging.cursor.is_none() => {
            return project(visit, ProjectPath { project: only.clone() }, period).await;
        }
        names => html! {
            h1 { "Projects" }
            ul.rows.card { @for name in names { li { a href=(links::project(name)) { (name) } } } }
            (visit.next_page(page.next_cursor.as_deref()))
        },
    };
    Ok(visit.page("Projects", None, content))
}

fn first_steps(visit: &Visit, host: &str) -> Markup {
    const RESULT: &str = r#"{"verdict": "BLOCKING", "findings": [{"severity": "critical", "file": "src/orders.py",
    "line": 42, "category": "security", "description": "The coupon code is pasted into the SQL text."}]}"#;
    let project = links::project(visit.caller.project.as_deref().unwrap_or("shop"));
    let token = if visit.caller.has_token {
        "  -H \"Authorization: Bearer $REVIEWDB_TOKEN\" \\\n"
    } else {
        ""
    };
    html! {
        section.card {
            h1 { "No reviews yet" }
            p { "Post an agent's output, then reload this page. The project, review and round are created on first use." }
            pre { code { "curl 'http://" (host) "/api/v1" (project) "/reviews/1/results?agent=security' \\\n" (token) "  --data-binary '" (RESULT) "'" } }
            p { "Or load an archive with " code { "reviewdb import" } ", or look around with " code { "reviewdb serve --demo" } "." }
        }
    }
}

pub async fn project(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(period): Query<Period>,
) -> Result<Markup> {
    let (store, window) = (&visit.app.store, period.window(&project)?);
    let (by_severity, latest) = (
        Filter { group_by: Some(GroupBy::Severity), ..Filter::default() },
        Paging { limit: Some(6), cursor: None },
    );
    let (recent, (trends, stats)) = tokio::try_join!(
        ReviewFilter::default().page(&visit.app, &project, &latest),
        store.overview(&visit.caller, &window, by_severity),
    )?;
    let content = html! {
        (period.heading("Overview"))
        (figures(&project, &trends, &stats))
        div.pair { (charts(&trends, &stats, &window.interval.to_string())) }
        section.card {
            div.heading { h2 { "Latest reviews" } a href={ (links::project(&project)) "/reviews" } { "All reviews" } }
            (reviews::rows(&recent.items))
        }
    };
    Ok(visit.page(&project, Some((&project, "Overview")), content))
}

fn figures(project: &str, trends: &Trends, stats: &ReviewStats) -> Markup {
    let backlog = |series: &crate::analytics::trends::Series| {
        series.points.last().map_or(0, |point| point.open)
    };
    let severe: i64 = trends
        .series
        .iter()
        .filter(|series| matches!(series.group.as_deref(), Some("critical" | "high")))
        .map(backlog)
        .sum();
    let (total, figure) = (
        &stats.total,
        |name: &str, value: String, note: Markup| html! { div.card { dt { (name) } dd.value { (value) } dd.muted.small { (note) } } },
    );
    let (fixes, rounds, merged) =
        (total.seconds_to_fix, total.rounds_to_approval, total.merged_with_open_findings);
    html! {
        dl.figures {
            (figure("Open findings", trends.series.iter().map(backlog).sum::<i64>().to_string(), html! {
                a href=(links::findings(project, &[("status", "open"), ("sort", "-severity")])) { (severe) " high or critical" }
            }))
            (figure("Reviews", total.reviews.to_string(), html! { (total.verdicts.approved) " approved, " (total.verdicts.blocking) " blocking" }))
            (figure("Approved in round 1", parts::percent(total.first_round_approval), html! { "of " (count(total.first_round_approval.of as usize, "review")) }))
            (figure("Rounds to approval", rounds.mean.map_or("–".into(), |mean| format!("{mean:.1}")), html! { "mean of " (count(rounds.samples as usize, "review")) }))
            (figure("Median time to fix", fixes.median.map_or("–".into(), parts::span), html! { @if let Some(p90) = fixes.p90 { "p90 " (parts::span(p90)) ", " } (fixes.samples) " fixed" }))
            (figure("Merged with findings", merged.count.to_string(), html! {
                a href=(links::findings(project, &[("status", "open"), ("review_state", "merged")])) { "of " (merged.of) " merged" }
            }))
        }
    }
}

fn charts(trends: &Trends, stats: &ReviewStats, interval: &str) -> Markup {
    let starts: Vec<_> = stats.points.iter().map(|point| point.start).collect();
    let layer = |name: &str, tone: &str, value: &dyn Fn(usize) -> i64| Layer {
        name: name.into(),
        tone: tone.into(),
        values: (0..starts.len()).map(value).collect(),
    };
    let summed = |name, tone, of: fn(&Point) -> i64| {
        layer(name, tone, &|at| {
            trends.series.iter().filter_map(|series| series.points.get(at)).map(of).sum()
        })
    };
    let backlog = trends.series.iter().map(|series| {
        let severity = series.group.as_deref().unwrap_or_default();
        layer(severity, severity, &|at| series.points.get(at).map_or(0, |point| point.open))
    });
    let flow = [
        summed("opened", "medium", |point| point.opened + point.reopened),
        summed("closed", "good", |point| point.fixed + point.absent + point.dismissed),
    ];
    let closings = [
        summed("fixed", "good", |point| point.fixed),
        summed("absent", "info", |point| point.absent),
        summed("dismissed", "low", |point| point.dismissed),
    ];
    let verdicts = [
        layer("approved", "good", &|at| stats.points[at].figures.verdicts.approved as i64),
        layer("changes needed", "medium", &|at| {
            stats.points[at].figures.verdicts.changes_needed as i64
        }),
        layer("blocking", "critical", &|at| stats.points[at].figures.verdicts.blocking as i64),
    ];
    html! {
        (chart::bars("Open findings", &starts, &backlog.collect::<Vec<_>>(), false))
        (chart::bars(&format!("Opened and closed, by {interval}"), &starts, &flow, true))
        (chart::bars(&format!("Reviews started, by {interval}"), &starts, &verdicts, false))
        (chart::bars("How findings closed", &starts, &closings, false))
    }
}
