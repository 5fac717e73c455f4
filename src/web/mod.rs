use crate::api::{App, access::Access};
pub fn routes() -> axum::Router<App> { axum::Router::new() }
pub fn access(_: &axum::http::Method, _: &str) -> Option<Access> { None }
pub fn error_page(r: axum::response::Response, _: &axum::http::Uri) -> axum::response::Response { r }
