//! The frame around every page.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::{links, session};
use crate::api::App;
use crate::api::problem::Problem;
use crate::error::{Error, Result};
use crate::model::{Caller, Role};

const SECTIONS: [(&str, &str); 5] = [
    ("Overview", ""),
    ("Reviews", "/reviews"),
    ("Findings", "/findings"),
    ("Agents", "/agents"),
    ("Hotspots", "/hotspots"),
];

/// What every page knows about its request.
pub struct Visit {
    pub app: App,
    pub caller: Caller,
    pub uri: Uri,
}

impl FromRequestParts<App> for Visit {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Ok(Self {
            app: app.clone(),
            caller: Caller::from_request_parts(parts, app).await?,
            uri: parts.uri.clone(),
        })
    }
}

impl Visit {
    pub fn may_triage(&self) -> bool {
        self.caller.role.includes(Role::Triage)
    }

    /// This page, with some parameters changed.
    pub fn link_with(&self, set: &[(&str, &str)]) -> String {
        links::with(self.uri.path(), self.uri.query(), set)
    }

    pub fn next_page(&self, cursor: Option<&str>) -> Markup {
        html! { @if let Some(cursor) = cursor { p { a.button href=(self.link_with(&[("cursor", cursor)])) rel="next" { "Next page" } } } }
    }

    /// `place` is the project, and the section of it that the page is in.
    pub fn page(&self, title: &str, place: Option<(&str, &str)>, content: Markup) -> Markup {
        let bar = html! {
            @if let Some((project, section)) = place {
                span.project { (project) }
                nav aria-label="Project" {
                    @for (name, path) in SECTIONS {
                        a href={ (links::project(project)) (path) } aria-current=[(name == section).then_some("page")] { (name) }
                    }
                }
            }
            span.account {
                a href="/docs/" { "API" }
                @if self.caller.has_token {
                    form method="post" action="/signout" { button.quiet { "Sign out " (self.caller.name) } }
                }
            }
        };
        let content = html! {
            @if self.app.config.is_demo { p.notice { strong { "Demo data." } " These reviews are made up, and are deleted when the server stops." } }
            (content)
        };
        frame(title, bar, content)
    }
}

pub fn frame(title: &str, bar: Markup, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · reviewdb" }
                link rel="stylesheet" href="/style.css";
                link rel="icon" href="/icon.svg";
            }
            body {
                a.skip href="#content" { "Skip to content" }
                header.bar { div { a.brand href="/" { "reviewdb" } (bar) } }
                main #content { (content) }
            }
        }
    }
}

/// Shows a problem as a page, and keeps its status and headers.
pub fn error_page(response: Response, uri: &Uri) -> Response {
    let Some(problem) = response.extensions().get::<Problem>().cloned() else { return response };
    let page = match response.status() {
        StatusCode::UNAUTHORIZED if uri.path() == "/signin" => {
            session::page("/", Some(&problem.detail))
        }
        StatusCode::UNAUTHORIZED => {
            session::page(uri.path_and_query().map_or("/", |wanted| wanted.as_str()), None)
        }
        _ => frame(
            &problem.title,
            html! {},
            html! {
                h1 { (problem.title) }
                @for fault in &problem.errors { p { (fault.message) } }
                p { a href="/" { "Back to the start" } }
            },
        ),
    };
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, page).into_response()
}
