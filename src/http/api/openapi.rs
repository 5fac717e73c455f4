//! The API's description, which is generated from the routes, and the pages that show it.

use std::sync::LazyLock;

use axum::Router;
use axum::http::{Method, Uri, header};
use axum::response::IntoResponse;
use axum::routing::get;
use utoipa::OpenApi as _;
use utoipa::openapi::path::{Operation as Entry, ParameterIn, PathItem};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, ResponseBuilder};
use utoipa_swagger_ui::SwaggerUi;

use super::Api;
use crate::analytics::calendar::Interval;
use crate::analytics::trends::GroupBy;
use crate::error::Result;
use crate::http::gate::Access;
use crate::http::problem::PROBLEM_JSON;
use crate::http::{App, query};
use crate::model::{Format, Role, Validation};
use crate::render::{ExportFormat, GithubEvent};
use crate::service::{FindingSort, ListFormat};
use crate::view::Problem;

const SECURITY_SCHEME: &str = "token";

// The schemas of bodies are collected from the routes. Those of parameters have to be listed.
#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "reviewdb",
        description = "A system of record for code review by AI agents. Each operation lists the \
            roles that may call it, and `admin` may call all. A database that never had a token \
            needs none. An unknown parameter is a 400.",
    ),
    components(schemas(
        Problem,
        Format,
        Validation,
        ExportFormat,
        GithubEvent,
        FindingSort,
        Interval,
        GroupBy,
        ListFormat
    ))
)]
struct Preamble;

/// An answer that any route may give.
struct CommonProblem {
    status: &'static str,
    name: &'static str,
    meaning: &'static str,
}

const COMMON_PROBLEMS: [CommonProblem; 2] = [
    CommonProblem {
        status: "4XX",
        name: "Refused",
        meaning: "The request was refused, and stored nothing.",
    },
    CommonProblem {
        status: "503",
        name: "Unavailable",
        meaning: "The server is overloaded or has lost its database. Repeat the request after \
            `Retry-After`.",
    },
];

/// The description before any route is added to it.
pub fn base() -> OpenApi {
    let mut base = Preamble::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    base.components.get_or_insert_default().add_security_scheme(SECURITY_SCHEME, bearer);
    base
}

/// Describes who may call a route, with the roles that `service` asks for.
pub fn security(access: Access) -> SecurityRequirement {
    match access {
        Access::Public => SecurityRequirement::default(),
        Access::Operation(operation) => {
            SecurityRequirement::new(SECURITY_SCHEME, operation.roles().iter().map(Role::to_string))
        }
    }
}

/// The entry of each method that a path takes.
pub fn entries_of(path: &mut PathItem) -> Vec<(Method, &mut Entry)> {
    let by_method = [
        (Method::GET, &mut path.get),
        (Method::POST, &mut path.post),
        (Method::PUT, &mut path.put),
        (Method::PATCH, &mut path.patch),
        (Method::DELETE, &mut path.delete),
    ];
    let mut entries = Vec::new();
    for (method, entry) in by_method {
        if let Some(entry) = entry {
            entries.push((method, entry));
        }
    }
    entries
}

pub fn query_parameters(entry: &Entry) -> Vec<String> {
    let mut names = Vec::new();
    for parameter in entry.parameters.as_deref().unwrap_or_default() {
        if let RefOr::T(parameter) = parameter
            && parameter.parameter_in == ParameterIn::Query
        {
            names.push(parameter.name.clone());
        }
    }
    names
}

/// Serves `/openapi.yaml` and `/docs`, which are open to all.
pub fn documentation_routes() -> Router<App> {
    let viewer = utoipa_swagger_ui::Config::from("/openapi.yaml").validator_url("none");
    Router::new()
        .route("/openapi.yaml", get(get_yaml))
        .merge(SwaggerUi::new("/docs").config(viewer))
}

async fn get_yaml(uri: Uri) -> Result<impl IntoResponse> {
    static YAML: LazyLock<String> = LazyLock::new(write_yaml);
    query::check_names(uri.query().unwrap_or_default(), &[])?;
    Ok(([(header::CONTENT_TYPE, "application/yaml")], YAML.as_str()))
}

fn write_yaml() -> String {
    let mut description = Api::new().router.into_openapi();
    for problem in &COMMON_PROBLEMS {
        add_to_every_route(&mut description, problem);
    }
    description.to_yaml().expect("the description is plain data")
}

fn add_to_every_route(description: &mut OpenApi, problem: &CommonProblem) {
    let response = ResponseBuilder::new()
        .description(problem.meaning)
        .content(PROBLEM_JSON, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    let components = description.components.get_or_insert_default();
    components.responses.insert(problem.name.into(), response.into());
    for path in description.paths.paths.values_mut() {
        for (_, entry) in entries_of(path) {
            let reference = RefOr::Ref(Ref::from_response_name(problem.name));
            entry.responses.responses.insert(problem.status.into(), reference);
        }
    }
}
