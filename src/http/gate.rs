//! The one gate in front of every route.
//!
//! It finds out who is calling, and asks `service` whether they may ask for the route's operation.
//! The service checks again when it is called, but the gate refuses before a body is read. It also
//! refuses every call of a route that names no operation.

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use rustc_hash::FxHashMap;

use super::authentication::{self, Destination};
use super::{App, dashboard, mcp, query};
use crate::client::KnownCaller;
use crate::error::{Error, Result};
use crate::service::{Operation, access};

/// What a route needs of its caller.
#[derive(Debug, Clone, Copy)]
pub enum Access {
    Public,
    /// The caller must be one who may ask for this.
    Operation(Operation),
}

/// What the gate knows of one method of one route of the API.
pub struct Rule {
    pub method: Method,
    pub access: Access,
    /// The names that the query may hold.
    pub parameters: Vec<String>,
}

/// The rules of the API's routes, by the route's pattern.
#[derive(Default)]
pub struct Policy(FxHashMap<String, Vec<Rule>>);

impl Policy {
    pub fn add(&mut self, route: String, rule: Rule) {
        self.0.entry(route).or_default().push(rule);
    }

    fn find(&self, method: &Method, route: &str) -> Option<&Rule> {
        self.0.get(route)?.iter().find(|rule| rule.method == method)
    }
}

pub async fn guard(
    State(app): State<App>,
    route: MatchedPath,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    // Axum answers HEAD with the handler of GET.
    let method =
        if request.method() == Method::HEAD { Method::GET } else { request.method().clone() };
    if let Some(rule) = app.api_policy.find(&method, route.as_str()) {
        admit(&app, &mut request, rule.access, Destination::Api).await?;
        query::check_names(request.uri().query().unwrap_or_default(), &rule.parameters)?;
    } else if let Some(access) = dashboard::access(&method, route.as_str()) {
        admit(&app, &mut request, access, Destination::Dashboard).await?;
    } else if route.as_str() == mcp::PATH {
        // Each call that a tool makes comes through here again.
        admit(&app, &mut request, Access::Operation(Operation::ReadCaller), Destination::Api)
            .await?;
    } else {
        return Err(Error::Forbidden("this route names no role that may call it".into()));
    }
    Ok(next.run(request).await)
}

/// Refuses a request, or leaves its caller and its operation in it for the extractors.
async fn admit(
    app: &App,
    request: &mut Request,
    needed: Access,
    destination: Destination,
) -> Result<()> {
    match needed {
        Access::Public if request.method().is_safe() => Ok(()),
        Access::Public => authentication::check_same_site(&app.config, request.headers()),
        Access::Operation(operation) => {
            let caller = match request.extensions_mut().remove() {
                Some(KnownCaller(caller)) => caller,
                None => {
                    authentication::identify(app, request.method(), request.headers(), destination)
                        .await?
                }
            };
            access::authorise(&caller, operation)?;
            request.extensions_mut().insert(app.service.with_current_names(caller).await?);
            request.extensions_mut().insert(operation);
            Ok(())
        }
    }
}
