//! Signing in. The cookie holds the token itself, so any server can check it, and revoking the token ends the session.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect};
use maud::{Markup, html};
use serde::Deserialize;

use super::{Form, layout};
use crate::api::App;
use crate::api::access::COOKIE;
use crate::error::{Error, Result};

#[derive(Deserialize)]
pub struct SignIn {
    #[serde(default)]
    token: String,
    next: Option<String>,
}

pub fn page(next: &str, fault: Option<&str>) -> Markup {
    layout::frame(
        "Sign in",
        html! {},
        html! {
            form.card.narrow.stack method="post" action="/signin" {
                h1 { "Sign in" }
                @if let Some(fault) = fault { p.notice role="alert" { (fault) } }
                label { "Access token" input type="password" name="token" required autofocus autocomplete="current-password"; }
                input type="hidden" name="next" value=(next);
                p { button.primary { "Sign in" } }
                p.muted { "An operator makes one with " code { "reviewdb token create" } "." }
            }
        },
    )
}

pub async fn form() -> Markup {
    page("/", None)
}

pub async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    Form(SignIn { token, next }): Form<SignIn>,
) -> Result<impl IntoResponse> {
    let token = token.trim();
    app.store.valid_token(token).await?.ok_or_else(|| {
        Error::Unauthenticated("That token is unknown, expired or revoked.".into())
    })?;
    let is_https =
        |name| headers.get(name).is_some_and(|value| value.as_bytes().starts_with(b"https"));
    let secure = if is_https("origin") || is_https("x-forwarded-proto") { "; Secure" } else { "" };
    let is_own_page = |path: &String| {
        path.starts_with('/')
            && !path.starts_with("//")
            && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    let cookie =
        format!("{COOKIE}={token}; Path=/; Max-Age=604800; HttpOnly; SameSite=Lax{secure}");
    Ok((
        [(header::SET_COOKIE, cookie)],
        Redirect::to(&next.filter(is_own_page).unwrap_or_else(|| "/".into())),
    ))
}

pub async fn sign_out() -> impl IntoResponse {
    (
        [(header::SET_COOKIE, format!("{COOKIE}=; Path=/; Max-Age=0; HttpOnly; SameSite=Lax"))],
        Redirect::to("/signin"),
    )
}
