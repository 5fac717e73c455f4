//! The README, the examples and the API's description say what the program does.

use std::path::Path;

use crate::support::*;

on_both!(the_example_pipeline_runs);

fn read(name: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

fn shell(server: &Server, script: &str) -> Ran {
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
    run(shell.current_dir(ROOT), "")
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

/// Each `$ command` of a `console` block must print the lines below it, where `…` stands for anything.
#[test]
fn the_readme_shows_real_answers() {
    let (server, readme) = (Database::sqlite().serve(), read("README.md").replace("\\\n", ""));
    let blocks = readme.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() >= 3);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap();
        let printed = shell(&server, &command.replace("http://127.0.0.1:7878", &server.url));
        let pattern = squeezed(shown).split('…').map(regex::escape).collect::<Vec<_>>().join(".*");
        assert!(
            regex::Regex::new(&format!("^{pattern}$")).unwrap().is_match(&squeezed(&printed.out)),
            "{command}: {printed:#?}"
        );
    }
}

fn the_example_pipeline_runs(database: Database) {
    let server = database.serve();
    shell(&server, "examples/two-rounds.sh 1")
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
