//! The lists of reviews and of merges, of one project or of all.

use axum::response::Response;
use maud::{Markup, html};

use crate::error::Result;
use crate::http::dashboard::layout::Section;
use crate::http::dashboard::links;
use crate::http::dashboard::parts::menu::{self, Choice};
use crate::http::dashboard::parts::{lists, pager};
use crate::http::dashboard::visit::Visit;
use crate::http::extract::ProjectPath;
use crate::http::query::Query;
use crate::model::{Severity, Word};
use crate::service::{Paging, ReviewSearchQuery};
use crate::text::count;

/// Nearly every change is merged with a nit open, so only graver findings make an exception.
pub const GRAVE: Severity = Severity::High;

/// A list of merges is of those that have a record, which all lie after this.
const ANY_TIME: &str = "0001-01-01";

pub async fn of_all_projects(
    visit: Visit,
    Query(query): Query<ReviewSearchQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    reviews(visit, None, query, &paging).await
}

pub async fn of_project(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(query): Query<ReviewSearchQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    reviews(visit, Some(project), query, &paging).await
}

pub async fn merges_of_all_projects(
    visit: Visit,
    Query(query): Query<ReviewSearchQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    merges(visit, None, query, &paging).await
}

pub async fn merges_of_project(
    visit: Visit,
    ProjectPath { project }: ProjectPath,
    Query(query): Query<ReviewSearchQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    merges(visit, Some(project), query, &paging).await
}

async fn reviews(
    visit: Visit,
    project: Option<String>,
    query: ReviewSearchQuery,
    paging: &Paging,
) -> Result<Response> {
    let fields = html! {
        (words_field(&query))
        (menu::text_input("Author", "author", query.author.as_deref()))
        (menu::word_filter("State", "state", query.state))
        (menu::word_filter("Verdict", "verdict", query.verdict))
        @if query.open_at_merge.is_some() { (menu::word_filter("Open at the merge, from", "open_at_merge", query.open_at_merge)) }
        (visit.period.fields("Started in"))
        (menu::checkbox("Held back", "held_back", query.held_back == Some(true)))
    };
    let list = List {
        section: Section::REVIEWS,
        title: "Reviews",
        noun: "review",
        note: "The latest activity comes first. A review begins with its first result.",
        fields,
    };
    let query = ReviewSearchQuery { project, started_since: visit.period.since(), ..query };
    list.render(visit, query, paging).await
}

async fn merges(
    visit: Visit,
    project: Option<String>,
    query: ReviewSearchQuery,
    paging: &Paging,
) -> Result<Response> {
    let shows_all = visit.parameter("show").is_some_and(|show| show == "all");
    let floor = query.open_at_merge.unwrap_or(GRAVE);
    let choices = [Choice::new("", "exceptions"), Choice::new("all", "all merges")];
    let fields = html! {
        (words_field(&query))
        (menu::select("Show", "show", shows_all.then_some("all"), &choices))
        (menu::select("Count open findings from", "open_at_merge", Some(floor.as_str()), &menu::words::<Severity>()))
        (visit.period.fields("Merged in"))
        (menu::date_input("Or merged from", "merged_since", query.merged_since.as_deref()))
        (menu::date_input("Merged before", "merged_until", query.merged_until.as_deref()))
    };
    let list = List {
        section: Section::MERGES,
        title: if shows_all { "Merges" } else { "Merges with exceptions" },
        noun: "merge",
        note: "An exception is an override, no approval, a commit that was not reviewed, or an open \
            finding. A merge is recorded by “reviewdb close --merged” or “reviewdb publish”.",
        fields,
    };
    let query = ReviewSearchQuery {
        project,
        merged_since: query.merged_since.or(visit.period.since()).or(Some(ANY_TIME.into())),
        exceptions: (!shows_all).then_some(true),
        open_at_merge: (!shows_all).then_some(floor),
        ..query
    };
    list.render(visit, query, paging).await
}

fn words_field(query: &ReviewSearchQuery) -> Markup {
    html! { label.grow { "Number or title" input type="search" name="q" value=[&query.q]; } }
}

struct List {
    section: Section,
    title: &'static str,
    noun: &'static str,
    /// It also says how an empty list fills.
    note: &'static str,
    fields: Markup,
}

impl List {
    async fn render(
        self,
        mut visit: Visit,
        mut query: ReviewSearchQuery,
        paging: &Paging,
    ) -> Result<Response> {
        query.tz = Some(visit.period.zone.name().to_owned());
        let project = query.project.as_deref();
        if let Some(project) = project {
            visit.check_project_exists(project).await?;
        }
        let found = tokio::try_join!(
            visit.service.search_reviews(&visit.caller, &query, paging),
            visit.service.count_reviews(&visit.caller, &query),
        );
        let found = visit.unless_refused(found)?;
        let filters = serde_urlencoded::to_string(&query).unwrap_or_default();
        let csv_link =
            links::with_parameters("/api/v1/reviews", Some(&filters), &[("format", "csv")]);
        let content = html! {
            div.heading { h1 { (self.title) } a href=(csv_link) { "Download CSV" } }
            form.card.filters role="search" { (self.fields) button.primary { "Search" } }
            @if let Some((page, total)) = found {
                section.card {
                    h2 #total { (count(total, self.noun)) }
                    p.muted.small { (self.note) }
                    (lists::reviews(&visit, &page.items, project.is_none()))
                }
                (pager::render(&visit, page.next_cursor.as_deref()))
            }
        };
        Ok(visit.page(self.title, project, self.section, content))
    }
}
