//! Shows a problem as a page.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::layout;
use super::pages::session;
use crate::view::Problem;

/// Replaces the body of a response that is a problem, and keeps its status and other headers.
pub fn error_page(response: Response, uri: &Uri) -> Response {
    let Some(problem) = response.extensions().get::<Problem>() else { return response };
    let page = if response.status() != StatusCode::UNAUTHORIZED {
        problem_page(problem)
    } else if uri.path() == "/signin" {
        session::sign_in_page("/", Some(&problem.detail))
    } else {
        let wanted = uri.path_and_query().map_or("/", |wanted| wanted.as_str());
        session::sign_in_page(wanted, None)
    };
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, page).into_response()
}

fn problem_page(problem: &Problem) -> Markup {
    let content = html! {
        h1 { (problem.title) }
        @for fault in &problem.errors { p { (fault.message) } }
        p { a href="/" { "Back to the start" } }
    };
    layout::frame(&problem.title, html! {}, content)
}
