//! What every page knows about its request.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::layout::{self, Section};
use super::links;
use super::parts::period::Period;
use crate::error::{Error, Result};
use crate::http::App;
use crate::http::problem::status_of;
use crate::model::{Time, time};
use crate::service::{Caller, Operation, Service, access, now};

pub struct Visit {
    pub service: Service,
    pub caller: Caller,
    pub uri: Uri,
    /// Whatever the page shows was read after this.
    pub began_at: Time,
    /// It goes along from page to page.
    pub period: Period,
    /// Why the visitor's input was refused. The page says so, and shows its form again.
    refusal: Option<Error>,
    is_demo: bool,
}

impl FromRequestParts<App> for Visit {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let (period, refusal) = Period::of(parts.uri.query().unwrap_or_default());
        Ok(Self {
            service: app.service.clone(),
            caller: Caller::from_request_parts(parts, app).await?,
            uri: parts.uri.clone(),
            began_at: now(),
            period,
            refusal,
            is_demo: app.config.is_demo,
        })
    }
}

impl Visit {
    /// Whether to show a form. The service decides when one is posted.
    pub fn may(&self, operation: Operation) -> bool {
        access::authorise(&self.caller, operation).is_ok()
    }

    /// A search or a statistic of an unknown project is merely empty, but its page is "not found".
    pub async fn check_project_exists(&self, project: &str) -> Result<()> {
        self.service.project(&self.caller, project).await?;
        Ok(())
    }

    /// Gives what succeeded. An error that the visitor can correct is kept for the page to name.
    pub fn unless_refused<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(
                error @ (Error::BadRequest(_)
                | Error::Invalid(_)
                | Error::Stale(_)
                | Error::Conflict(_)),
            ) => {
                self.refusal = Some(error);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// The same, where what is missing is only a part of a page that can still be shown.
    pub fn unless_missing<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Error::NotFound(why)) => self.unless_refused(Err(Error::BadRequest(why))),
            outcome => self.unless_refused(outcome),
        }
    }

    /// After a refused post, has the links of the page that is shown again start from that page.
    pub fn go_back_to(&mut self, path: &str) -> Result<()> {
        self.uri = self.link(path, &[]).parse().map_err(Error::internal)?;
        Ok(())
    }

    pub fn parameter(&self, wanted: &str) -> Option<String> {
        let mut parameters =
            form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes());
        let (_, value) = parameters.find(|(name, value)| name == wanted && !value.is_empty())?;
        Some(value.into_owned())
    }

    /// The address of a page, which keeps the period and the zone unless `parameters` replace them.
    pub fn link(&self, path: &str, parameters: &[(&str, &str)]) -> String {
        links::with_parameters(path, Some(&self.period.as_query()), parameters)
    }

    pub fn link_to(&self, project: &str, section: Section, parameters: &[(&str, &str)]) -> String {
        self.link(&section.path(Some(project)), parameters)
    }

    /// The address of a review or a finding, at the time that this page shows.
    pub fn link_as_of(&self, path: &str) -> String {
        self.link(path, &[("as_of", &self.parameter("as_of").unwrap_or_default())])
    }

    /// The address of this page, with some parameters changed.
    pub fn link_with(&self, changes: &[(&str, &str)]) -> String {
        links::with_parameters(self.uri.path(), self.uri.query(), changes)
    }

    pub fn time(&self, at: Time) -> Markup {
        let local = at.with_timezone(&self.period.zone);
        html! { time datetime=(time::rfc3339(at)) { (local.format("%Y-%m-%d %H:%M %Z")) } }
    }

    /// A whole page, in a section of one project or of all.
    pub fn page(
        &self,
        title: &str,
        project: Option<&str>,
        section: Section,
        content: Markup,
    ) -> Response {
        let bar =
            html! { (layout::navigation(self, project, section)) (layout::account(&self.caller)) };
        let content = html! {
            @if self.is_demo { (layout::demo_notice()) }
            @if let Some(refusal) = &self.refusal { p.notice.refusal role="alert" { (refusal_text(refusal)) } }
            (content)
        };
        let status = self.refusal.as_ref().map_or(StatusCode::OK, status_of);
        (status, layout::frame(title, bar, content)).into_response()
    }
}

fn refusal_text(refusal: &Error) -> String {
    let Error::Invalid(faults) = refusal else { return format!("Not done: {refusal}.") };
    let mut causes = Vec::new();
    for fault in faults {
        match fault.pointer.split('/').nth(1) {
            Some(field) => causes.push(format!("{}: {}", field.replace('_', " "), fault.message)),
            None => causes.push(fault.message.clone()),
        }
    }
    format!("Not done: {}.", causes.join("; "))
}
