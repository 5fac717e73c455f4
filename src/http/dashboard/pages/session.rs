//! Signing in and out.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::Result;
use crate::http::App;
use crate::http::body::Form;
use crate::http::cookie::{self, SetCookie};
use crate::http::dashboard::{layout, links};
use crate::http::query::Query;

#[derive(Deserialize)]
pub struct SignInForm {
    #[serde(default)]
    token: String,
    /// The page that the visitor wanted.
    next: Option<String>,
}

pub async fn show(Query(form): Query<SignInForm>) -> Markup {
    sign_in_page(own_page(form.next.as_deref()), None)
}

pub fn link(next: &str) -> Markup {
    let address = links::with_parameters("/signin", None, &[("next", next)]);
    html! { a href=(address) { "Sign in with another token" } }
}

/// `refusal` says why the last try failed.
pub fn sign_in_page(next: &str, refusal: Option<&str>) -> Markup {
    let content = html! {
        form.card.narrow.stack method="post" action="/signin" {
            h1 { "Sign in" }
            @if let Some(refusal) = refusal { p.notice role="alert" { (refusal) } }
            label {
                "Access token"
                input type="password" name="token" required autofocus
                    autocomplete="current-password";
            }
            input type="hidden" name="next" value=(next);
            p { button.primary { "Sign in" } }
            p.muted { "An operator makes one with " code { "reviewdb token create" } "." }
        }
    };
    layout::frame("Sign in", html! {}, content)
}

pub async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Form(form): Form<SignInForm>,
) -> Result<Response> {
    let secret = form.token.trim();
    let next = own_page(form.next.as_deref());
    let caller = app.service.authenticate(Some(secret)).await?;
    // A database without tokens lets everybody in, but has no token to sign in with.
    if !caller.is_some_and(|caller| caller.has_token) {
        let page = sign_in_page(next, Some("That token is unknown, expired or revoked."));
        return Ok((StatusCode::UNAUTHORIZED, page).into_response());
    }
    Ok((cookie::set(secret, &headers), Redirect::to(next)).into_response())
}

pub async fn sign_out() -> (SetCookie, Redirect) {
    (cookie::clear(), Redirect::to("/signin"))
}

/// Browsers take `//host` and `/\host` for another site, where a form must not lead.
pub fn own_page(path: Option<&str>) -> &str {
    let is_own = |path: &&str| {
        path.starts_with('/')
            && !path.starts_with("//")
            && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    path.filter(is_own).unwrap_or("/")
}
