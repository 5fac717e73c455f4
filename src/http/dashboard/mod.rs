//! The dashboard: pages rendered on the server, with no script and nothing from another host.
//!
//! `routes` lists the `pages`, and the `forms` that change something. Each asks `service` for what
//! it shows.

mod error;
mod forms;
mod layout;
mod links;
mod pages;
mod parts;
mod routes;
mod visit;

pub use self::error::{error_page, way_back};
pub use self::routes::{access, routes};
