//! Shows a problem as a page, with a way back.

use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::pages::session;
use super::{access, layout};
use crate::view::Problem;

/// The page on which the visitor was, or wanted to be. The address of a form is no page.
pub fn way_back(method: &Method, uri: &Uri, route: &str, referer: Option<&HeaderValue>) -> String {
    if method.is_safe() {
        return uri.to_string();
    }
    let referer: Option<Uri> = referer.and_then(|value| value.to_str().ok()?.parse().ok());
    let mut path = uri.path();
    let mut route = route;
    // A form that was refused is shown again at its own address, so the referer may be no page.
    if let Some(referer) = referer.filter(|referer| referer.path() != path) {
        return referer.path_and_query().map_or("/", |it| it.as_str()).to_owned();
    }
    // Each form lies below its page.
    while access(&Method::GET, route).is_none() {
        let (Some(shorter_path), Some(shorter_route)) =
            (path.rsplit_once('/'), route.rsplit_once('/'))
        else {
            return "/".into();
        };
        path = shorter_path.0;
        route = shorter_route.0;
    }
    uri.query().map_or(path.to_owned(), |query| format!("{path}?{query}"))
}

/// Replaces the body of a response that is a problem, and keeps its status and other headers.
pub fn error_page(response: Response, way_back: &str) -> Response {
    let Some(problem) = response.extensions().get::<Problem>() else { return response };
    let way_back = session::own_page(Some(way_back));
    let page = match response.status() {
        StatusCode::UNAUTHORIZED => session::sign_in_page(way_back, None),
        StatusCode::FORBIDDEN => problem_page(problem, session::link(way_back)),
        _ => problem_page(problem, html! {}),
    };
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, page).into_response()
}

fn problem_page(problem: &Problem, remedy: Markup) -> Markup {
    let content = html! {
        section.card {
            h1 { (problem.title) }
            @for fault in &problem.errors { p { (fault.message) } }
            p.facts { (remedy) a href="/" { "Back to the start" } }
        }
    };
    layout::frame(&problem.title, html! {}, content)
}
