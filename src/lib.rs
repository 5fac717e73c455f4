//! The inside of the `reviewdb` binary, public only for its own tests and benchmarks.
//!
//! This library is no API, and may change in any release. The supported interfaces are HTTP and
//! the command line.
//!
//! The modules are listed as layers: each may use only those before it.

// Words, terms and safe printing.
mod text;
// The one error type.
pub mod error;
// The domain's types, and a review's state as plain data.
pub mod model;
// From an agent's bytes to entries.
pub mod intake;
// Which finding an entry belongs to.
pub mod matching;
// The rules that give statuses and verdicts.
pub mod lifecycle;
// Trends and statistics.
pub mod analytics;
// A review and a command give a change.
pub mod commands;
// Events, seals and their verification.
pub mod audit;
// The shapes of replies.
mod view;
// Export formats.
mod render;
// All SQL: the sealed record, and what is derived from it.
pub mod store;
// One function for each operation, which checks who may call it.
mod service;
// Made-up reviews to look around in.
mod demo;
// Calls the API, of a server or in this process.
mod client;
// Keeps a pull request in step with its review.
mod github;
// Sends what has happened to those who asked for it.
mod webhooks;
// Tools for agents.
mod mcp;
// The API and the dashboard.
mod http;
// The command line.
pub mod cli;
