//! Signing in and out.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::http::App;
use crate::http::body::Form;
use crate::http::cookie::{self, SetCookie};
use crate::http::dashboard::layout;

#[derive(Deserialize)]
pub struct SignInForm {
    #[serde(default)]
    token: String,
    /// The page that the visitor wanted.
    next: Option<String>,
}

pub async fn show() -> Markup {
    sign_in_page("/", None)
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
) -> Result<(SetCookie, Redirect)> {
    let secret = form.token.trim();
    let caller = app.service.authenticate(Some(secret)).await?;
    // A database without tokens lets everybody in, but has no token to sign in with.
    if !caller.is_some_and(|caller| caller.has_token) {
        return Err(Error::Unauthenticated("That token is unknown, expired or revoked.".into()));
    }
    let next = match &form.next {
        Some(path) if is_own_page(path) => path,
        _ => "/",
    };
    Ok((cookie::set(secret, &headers), Redirect::to(next)))
}

pub async fn sign_out() -> (SetCookie, Redirect) {
    (cookie::clear(), Redirect::to("/signin"))
}

/// Browsers take `//host` and `/\host` for another site, where a sign-in must not lead.
fn is_own_page(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
