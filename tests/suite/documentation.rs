//! The README, the examples and the API's description say what the program does.

use std::path::Path;

use crate::support::*;

on_both!(the_example_pipeline_runs);

fn read(name: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

/// Runs a script in a folder, with the binary under test on its path.
fn shell(server: &Server, folder: &Path, script: &str) -> Ran {
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = program("bash");
    shell
        .args(["-ec", script])
        .env("PATH", path)
        .env("REVIEWDB_URL", &server.url)
        .env("no_proxy", "127.0.0.1");
    run(shell.current_dir(folder), "")
}

#[test]
fn openapi_yaml_is_what_the_routes_describe() {
    let server = Database::sqlite().serve();
    let served = server.request("GET", "/openapi.yaml", "").expect(200, "openapi: 3.1").text;
    assert!(
        served == read("openapi.yaml"),
        "start the server and run: curl -o openapi.yaml 127.0.0.1:7878/openapi.yaml"
    );
    server.request("GET", "/openapi.yaml?colour=red", "").expect(400, "colour");
}

/// Each `$ command` of the README's `console` blocks, with the lines that are shown below it. Every
/// block ends in `…`.
fn readme_steps() -> Vec<(String, String)> {
    let readme = read("README.md").replace("\\\n", "");
    let mut steps = Vec::new();
    for rest in readme.split("```console").skip(1) {
        let (block, _) = rest.split_once("…\n```").unwrap();
        let block = format!("{block}…");
        for step in block.split("\n$ ").skip(1) {
            let end = match step.find("\nEND\n") {
                Some(end_of_input) => end_of_input + "\nEND".len(),
                None => step.find('\n').unwrap(),
            };
            let (command, shown) = step.split_at(end);
            steps.push((command.to_owned(), shown.to_owned()));
        }
    }
    steps
}

fn without_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}

/// In what is shown, `…` stands for anything.
#[test]
fn the_readme_shows_real_answers() {
    let server = Database::sqlite().serve();
    let empty_folder = tempfile::tempdir().unwrap();
    let steps = readme_steps();
    assert!(steps.len() >= 3);
    for (command, shown) in steps {
        let printed = shell(&server, empty_folder.path(), &command);
        let pieces: Vec<_> = without_whitespace(&shown).split('…').map(regex::escape).collect();
        let pattern = regex::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap();
        assert!(pattern.is_match(&without_whitespace(&printed.out)), "{command}: {printed:#?}");
    }
}

fn the_example_pipeline_runs(database: Database) {
    let server = database.serve();
    shell(&server, Path::new(ROOT), "examples/two-rounds.sh 1")
        .expect(0, "Held back by")
        .expect(0, "## Code Review Summary");
    assert_eq!(
        rows(&server.get(R)["rounds"], "verdict complete converged"),
        ["BLOCKING true false", "APPROVED true true"]
    );
    let expected = [
        r#"fixed ["correctness","security"]"#,
        r#"fixed ["correctness"]"#,
        r#"persisting ["clarity"]"#,
    ];
    assert_eq!(rows(&server.round(2)["findings"], "change agents"), expected);
}
