//! The inside of the `reviewdb` binary, public only for its own tests and benchmarks.
//!
//! This library is no API, and may change in any release. The supported interfaces are HTTP and the command line.

mod analytics;
pub mod api;
mod audit;
pub mod cli;
mod demo;
pub mod error;
pub mod intake;
mod ledger;
mod lifecycle;
mod matching;
pub mod model;
mod render;
pub mod store;
mod text;
mod view;
mod web;
