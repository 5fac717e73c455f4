//! The code keeps to the layers that `docs/architecture.md` describes.

use std::path::Path;

use regex::Regex;

use crate::support::ROOT;

/// The text of every source file in a top-level module, or in a folder below one, with its path.
fn sources_of(module: &str) -> Vec<(String, String)> {
    let folder = Path::new(ROOT).join("src").join(module);
    let root = if folder.is_dir() { folder } else { folder.with_extension("rs") };
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(root) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push((path.display().to_string(), std::fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(!sources.is_empty(), "{module}");
    sources
}

/// The top-level modules, in the order in which `lib.rs` lists them.
fn layers() -> Vec<String> {
    let (_, lib) = sources_of("lib").remove(0);
    let declaration = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    declaration.captures_iter(&lib).map(|found| found[1].to_owned()).collect()
}

#[track_caller]
fn assert_never_mentions(module: &str, pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    for (path, source) in sources_of(module) {
        if let Some(found) = pattern.find(&source) {
            panic!("{path} may not use {}", found.as_str());
        }
    }
}

#[test]
fn a_module_uses_only_those_before_it() {
    let layers = layers();
    assert!(layers.len() > 10);
    for (index, module) in layers.iter().enumerate() {
        // An import of the form `crate::{a, b}` would slip past the pattern, so it is refused too.
        let mut later = layers[index + 1..].to_vec();
        later.push(r"\{\s*\w+".into());
        assert_never_mentions(module, &format!(r"crate::({})\b", later.join("|")));
    }
}

#[test]
fn the_core_is_pure() {
    let impure = r"\b(sqlx|axum|tokio|reqwest)::|std::(fs|net|env)\b|(Utc|Instant|SystemTime)::now";
    for module in layers().iter().take_while(|module| *module != "store") {
        assert_never_mentions(module, impure);
    }
}

#[test]
fn every_way_in_goes_through_the_service() {
    assert_never_mentions("service", r"\b(sqlx|axum)::");
    for module in ["demo", "client", "github", "webhooks", "mcp", "http", "cli"] {
        assert_never_mentions(module, r"\bsqlx::|crate::store\b");
    }
    assert_never_mentions("http/api", r"\bdashboard::");
    assert_never_mentions("http/dashboard", r"\bapi::");
}
