//! Reads a PostgreSQL URL, so that no protection which it asks for is silently dropped.
//!
//! sqlx ignores the options that it does not know, and logs them with their values.

use std::str::FromStr;

use anyhow::{Context, bail};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

const INVALID: &str = "the PostgreSQL URL is not valid; write postgres://user:password@host:port/\
    database, with special characters percent-encoded";

const ROOT_CERTIFICATE: &[&str] = &["sslrootcert", "ssl-root-cert", "ssl-ca"];
const OTHERS_THAT_SQLX_KNOWS: &[&str] = &[
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "ssl-cert",
    "ssl-key",
    "ssl-mode",
    "sslcert",
    "sslkey",
    "sslmode",
    "statement-cache-capacity",
    "user",
];

pub fn options(text: &str) -> anyhow::Result<PgConnectOptions> {
    // The causes of these errors are left out, as they may quote a password.
    let given = Url::parse(text).ok().context(INVALID)?;
    let mut url = given.clone();
    url.set_query(None);
    let mut names_authority = false;
    for (name, value) in given.query_pairs() {
        if asks_for_protection(&name, &value) {
            bail!(
                "reviewdb cannot honour {name} in the PostgreSQL URL; use sslmode=verify-full in its place"
            );
        }
        let is_authority = ROOT_CERTIFICATE.contains(&&*name);
        names_authority |= is_authority;
        if is_authority || OTHERS_THAT_SQLX_KNOWS.contains(&&*name) || name.starts_with("options[")
        {
            url.query_pairs_mut().append_pair(&name, &value);
        } else {
            tracing::warn!(option = %name, "an option of the PostgreSQL URL is ignored");
        }
    }
    let options = PgConnectOptions::from_str(url.as_str()).ok().context(INVALID)?;
    // In these modes sqlx takes any certificate, whatever authority is named.
    let takes_any =
        matches!(options.get_ssl_mode(), PgSslMode::Allow | PgSslMode::Prefer | PgSslMode::Require);
    Ok(if names_authority && takes_any { options.ssl_mode(PgSslMode::VerifyCa) } else { options })
}

fn asks_for_protection(name: &str, value: &str) -> bool {
    match name {
        "channel_binding" | "gssencmode" | "sslcertmode" => value == "require",
        "requiressl" => value == "1",
        // rustls speaks nothing older than TLS 1.2.
        "ssl_min_protocol_version" => value.eq_ignore_ascii_case("TLSv1.3"),
        "require_auth" | "requirepeer" | "sslcrl" | "sslcrldir" => !value.is_empty(),
        _ => false,
    }
}
