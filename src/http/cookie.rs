//! The cookie of a dashboard sign-in.
//!
//! It holds the token itself, so any server can check it, and revoking the token ends the session.

use ::cookie::time::Duration;
use ::cookie::{Cookie, CookieBuilder, SameSite};
use axum::http::{HeaderMap, HeaderName, header};

const NAME: &str = "reviewdb_token";
const LIFETIME: Duration = Duration::days(7);

/// A header that a handler can return beside its reply.
pub type SetCookie = [(HeaderName, String); 1];

/// The token's secret, if the request carries the cookie.
pub fn secret_in(request_headers: &HeaderMap) -> Option<&str> {
    for value in request_headers.get_all(header::COOKIE) {
        let Ok(text) = value.to_str() else { continue };
        for cookie in Cookie::split_parse(text).flatten() {
            if cookie.name() == NAME {
                return cookie.value_raw();
            }
        }
    }
    None
}

/// Signs a browser in. One that came over HTTPS will send the cookie only over HTTPS.
pub fn set(secret: &str, request_headers: &HeaderMap) -> SetCookie {
    let is_https = ["origin", "x-forwarded-proto"].into_iter().any(|name| {
        request_headers.get(name).is_some_and(|value| value.as_bytes().starts_with(b"https"))
    });
    [(header::SET_COOKIE, build(secret).max_age(LIFETIME).secure(is_https).to_string())]
}

/// Signs a browser out.
pub fn clear() -> SetCookie {
    [(header::SET_COOKIE, build("").max_age(Duration::ZERO).to_string())]
}

fn build(value: &str) -> CookieBuilder<'_> {
    Cookie::build((NAME, value)).path("/").http_only(true).same_site(SameSite::Lax)
}
