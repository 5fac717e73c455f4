//! What every page knows about its request.

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use maud::{Markup, html};

use super::layout::{self, Section};
use super::links;
use crate::error::{Error, Result};
use crate::http::App;
use crate::service::{Caller, Operation, Service, access};

pub struct Visit {
    pub service: Service,
    pub caller: Caller,
    pub uri: Uri,
    is_demo: bool,
}

impl FromRequestParts<App> for Visit {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Ok(Self {
            service: app.service.clone(),
            caller: Caller::from_request_parts(parts, app).await?,
            uri: parts.uri.clone(),
            is_demo: app.config.is_demo,
        })
    }
}

impl Visit {
    /// Whether to show the forms that change something. The service decides when one is posted.
    pub fn may_triage(&self) -> bool {
        access::authorise(&self.caller, Operation::TriageFinding).is_ok()
    }

    /// A search or a statistic of an unknown project is merely empty, but its page is "not found".
    pub async fn check_project_exists(&self, project: &str) -> Result<()> {
        self.service.project(&self.caller, project).await?;
        Ok(())
    }

    /// The address of this page, with one parameter changed.
    pub fn link_with(&self, name: &str, value: &str) -> String {
        links::with_parameters(self.uri.path(), self.uri.query(), &[(name, value)])
    }

    pub fn next_page_link(&self, cursor: Option<&str>) -> Markup {
        html! {
            @if let Some(cursor) = cursor {
                p { a.button href=(self.link_with("cursor", cursor)) rel="next" { "Next page" } }
            }
        }
    }

    /// A whole page that belongs to no project.
    pub fn page(&self, title: &str, content: Markup) -> Markup {
        self.frame(title, html! {}, content)
    }

    /// A whole page in one section of a project.
    pub fn project_page(
        &self,
        title: &str,
        project: &str,
        section: Section,
        content: Markup,
    ) -> Markup {
        self.frame(title, layout::navigation(project, section), content)
    }

    fn frame(&self, title: &str, navigation: Markup, content: Markup) -> Markup {
        let bar = html! { (navigation) (layout::account(&self.caller)) };
        let content = html! {
            @if self.is_demo { (layout::demo_notice()) }
            (content)
        };
        layout::frame(title, bar, content)
    }
}
