//! The first page: what needs attention, and all projects side by side. Where there is one project
//! it is that one's overview, and where there is none it says how to begin.

use std::cmp::Reverse;

use axum::http::{HeaderMap, header};
use axum::response::Response;
use maud::{Markup, html};

use super::overview;
use super::reviews::GRAVE;
use crate::analytics::calendar::Interval;
use crate::analytics::trends::{GroupBy, Series, Trends};
use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::format::{NO_VALUE, linked_count};
use crate::http::dashboard::parts::{lists, table};
use crate::http::dashboard::visit::Visit;
use crate::model::zone::parse_instant;
use crate::service::{Buckets, Caller, Paging, ProjectActivity, ReviewSearchQuery, TrendQuery};

const REVIEWS_SHOWN: usize = 5;
const COLUMNS: &[&str] = &[
    "Held back",
    "Open reviews",
    "Open findings",
    "High or critical",
    "Opened",
    "Closed",
    "Merges with exceptions",
    "Last activity",
];
const DEFAULT_HOST: &str = "127.0.0.1:7878";

const EXAMPLE_RESULT: &str = concat!(
    r#"{"verdict": "BLOCKING", "findings": [{"severity": "critical", "file": "src/orders.py","#,
    "\n",
    r#"    "line": 42, "category": "security", "#,
    r#""description": "The coupon code is pasted into the SQL text."}]}"#,
);

pub async fn show(visit: Visit, headers: HeaderMap) -> Result<Response> {
    let first_two = Paging { limit: Some(2), cursor: None };
    let projects = visit.service.list_projects(&visit.caller, &first_two).await?;
    let content = match projects.items.as_slice() {
        [] => first_steps(&visit.caller, host_of(&headers)),
        [only] => return overview::render(&visit, &only.name).await,
        _ => comparison(&visit).await?,
    };
    Ok(visit.page("Projects", None, Section::PROJECTS, content))
}

fn host_of(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or(DEFAULT_HOST)
}

async fn comparison(visit: &Visit) -> Result<Markup> {
    let Visit { service, caller, period, .. } = visit;
    let since = parse_instant("days", period.since().as_deref(), period.zone)?;
    let mut projects = service.project_activity(caller, since, GRAVE).await?;
    projects
        .sort_by_key(|project| Reverse((project.held_back, project.exceptions, project.active_at)));
    let query = period.statistics(None);
    let buckets = Buckets { interval: Some(Interval::Month) };
    let by_project = || TrendQuery { group_by: Some(GroupBy::Project), ..TrendQuery::default() };
    let any = by_project();
    let only_grave = TrendQuery { severity: Some("high,critical".into()), ..by_project() };
    let held_back = ReviewSearchQuery { held_back: Some(true), ..ReviewSearchQuery::default() };
    let exceptions = ReviewSearchQuery {
        exceptions: Some(true),
        open_at_merge: Some(GRAVE),
        merged_since: period.since(),
        tz: query.tz.clone(),
        ..ReviewSearchQuery::default()
    };
    let first_few = Paging { limit: Some(REVIEWS_SHOWN), cursor: None };
    let (all, grave, held_back, exceptions) = tokio::try_join!(
        service.trends(caller, &query, buckets, &any),
        service.trends(caller, &query, buckets, &only_grave),
        service.search_reviews(caller, &held_back, &first_few),
        service.search_reviews(caller, &exceptions, &first_few),
    )?;
    let total =
        |count_in: fn(&ProjectActivity) -> usize| projects.iter().map(count_in).sum::<usize>();
    let held_back_link = visit.link("/reviews", &[("held_back", "true"), ("days", "")]);
    let rows = html! { @for project in &projects { (project_row(visit, project, &all, &grave)) } };
    let note = "Opened, closed and merges are of the period. The others are as they stand now.";
    Ok(html! {
        (period.heading("Projects"))
        (table::card("All projects", Some(note), COLUMNS, rows))
        div.pair {
            section.card #held-back {
                div.heading { h2 { "Held back now" } (linked_count(total(|it| it.held_back), "in all", &held_back_link)) }
                @if held_back.items.is_empty() { p.muted { "Every open review is approved." } }
                (lists::reviews(visit, &held_back.items, true))
            }
            section.card #exceptions {
                div.heading {
                    h2 { "Merged with an exception" }
                    (linked_count(total(|it| it.exceptions), "in all", &visit.link("/merges", &[])))
                }
                @if exceptions.items.is_empty() { p.muted { "None was merged past the gate, or with a grave finding open." } }
                (lists::reviews(visit, &exceptions.items, true))
            }
        }
    })
}

fn project_row(visit: &Visit, project: &ProjectActivity, all: &Trends, grave: &Trends) -> Markup {
    let name = &project.name;
    let open_in = |trends| series_of(trends, name).map_or(0, Series::open_at_end);
    let own = series_of(all, name);
    let points = || own.into_iter().flat_map(|series| &series.points);
    let opened: i64 = points().map(|point| point.opened + point.reopened).sum();
    let closed: i64 = points().map(|point| point.fixed + point.absent + point.dismissed).sum();
    let of_all_time = |section, filters: &[(&str, &str)]| {
        visit.link_to(name, section, &[filters, &[("days", "")]].concat())
    };
    let cells = [
        linked_count(
            project.held_back,
            "",
            &of_all_time(Section::REVIEWS, &[("held_back", "true")]),
        ),
        linked_count(
            project.open_reviews,
            "",
            &of_all_time(Section::REVIEWS, &[("state", "open")]),
        ),
        linked_count(open_in(all), "", &of_all_time(Section::FINDINGS, &[("status", "open")])),
        linked_count(
            open_in(grave),
            "",
            &of_all_time(Section::FINDINGS, &[("status", "open"), ("severity", "high,critical")]),
        ),
        html! { (opened) },
        html! { (closed) },
        linked_count(project.exceptions, "", &visit.link_to(name, Section::MERGES, &[])),
        project.active_at.map_or(html! { (NO_VALUE) }, |at| visit.time(at)),
    ];
    html! {
        tr {
            th scope="row" { a href=(visit.link_to(name, Section::OVERVIEW, &[])) { (name) } }
            @for cell in cells { td.number { (cell) } }
        }
    }
}

fn series_of<'a>(trends: &'a Trends, project: &str) -> Option<&'a Series> {
    trends.series.iter().find(|series| series.group.as_deref() == Some(project))
}

fn first_steps(caller: &Caller, host: &str) -> Markup {
    html! {
        section.card {
            h1 { "No reviews yet" }
            p {
                "Post an agent's output, then reload this page. "
                "The project, review and round are created on first use."
            }
            pre { code { (example_command(caller, host)) } }
            p {
                "Or load an archive with " code { "reviewdb import" }
                ", or look around with " code { "reviewdb serve --demo" } "."
            }
        }
    }
}

/// A command that works as it stands for this visitor, on this server.
fn example_command(caller: &Caller, host: &str) -> String {
    let project = links::project(caller.project.as_deref().unwrap_or("shop"));
    let url = format!("http://{host}/api/v1{project}/reviews/1/results?agent=security");
    let mut lines = vec![format!("curl '{url}'")];
    if caller.has_token {
        lines.push(r#"-H "Authorization: Bearer $REVIEWDB_TOKEN""#.to_owned());
    }
    lines.push(format!("--data-binary '{EXAMPLE_RESULT}'"));
    lines.join(" \\\n  ")
}
