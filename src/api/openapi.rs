//! The API's description, generated from the routes, and the pages that show it.

use std::sync::LazyLock;

use axum::Router;
use axum::http::{Uri, header};
use axum::routing::get;
use utoipa::OpenApi as _;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, ResponseBuilder};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::App;
use super::problem::{PROBLEM_JSON, Problem};
use crate::analytics::calendar::Interval;
use crate::analytics::trends::GroupBy;
use crate::model::{Format, Validation};
use crate::render::{ExportFormat, GithubEvent};
use crate::store::FindingSort;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "reviewdb",
        description = "A system of record for code review by AI agents. Each operation lists the roles that may call it, \
            and `admin` may call all. A database that never had a token needs none. An unknown parameter is a 400.",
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
        super::findings::ListFormat
    ))
)]
struct Description;

pub fn base() -> OpenApi {
    let mut base = Description::openapi();
    base.components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    base
}

/// The text of `openapi.yaml`.
pub fn yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| {
        let mut description = super::routes().into_openapi();
        let problems = [
            ("4XX", "Refused", "The request was refused, and stored nothing."),
            (
                "503",
                "Unavailable",
                "The server is overloaded or has lost its database. Repeat the request after `Retry-After`.",
            ),
        ];
        for (status, name, meaning) in problems {
            let response = ResponseBuilder::new()
                .description(meaning)
                .content(PROBLEM_JSON, Content::new(Some(Ref::from_schema_name("Problem"))));
            description
                .components
                .get_or_insert_default()
                .responses
                .insert(name.into(), response.build().into());
            for path in description.paths.paths.values_mut() {
                for operation in [
                    &mut path.get,
                    &mut path.post,
                    &mut path.put,
                    &mut path.patch,
                    &mut path.delete,
                ]
                .into_iter()
                .flatten()
                {
                    operation
                        .responses
                        .responses
                        .insert(status.into(), RefOr::Ref(Ref::from_response_name(name)));
                }
            }
        }
        description.to_yaml().expect("the description is plain data")
    });
    &YAML
}

pub fn pages() -> Router<App> {
    let description = async |uri: Uri| {
        super::access::check_parameters(uri.query().unwrap_or_default(), &[])
            .map(|()| ([(header::CONTENT_TYPE, "application/yaml")], yaml()))
    };
    Router::new()
        .route("/openapi.yaml", get(description))
        .merge(SwaggerUi::new("/docs").config(Config::from("/openapi.yaml").validator_url("none")))
}
