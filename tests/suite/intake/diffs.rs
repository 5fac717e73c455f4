//! Diffs as git really prints them, with each of the options that change their form.

use reviewdb::intake::diff;
use reviewdb::model::Diff;
use tempfile::TempDir;

use crate::support::program;

/// After `base`, two commits change different files, and a third changes one of them again.
const HISTORY: &str = r#"
    git init -q . && mkdir src b && seq 1 100 > src/long.txt && seq 200 220 > src/moved.txt
    echo gone > b/gone.txt && echo link > link && printf -- '--\nrule\n' > rule.txt
    git add . && git commit -qm base && git tag base
    sed -e '2d' -e '20s/.*/x/' -e '27s/.*/y/' -e '35s/.*/z/' -e '60,61d' -e '100d' \
        src/long.txt > edited && mv edited src/long.txt
    echo new > b/new.txt && echo new > 'src/é new.txt' && echo new > 'src/two words.txt'
    git add . && git commit -qm first
    git rm -q b/gone.txt link && ln -s src link && git mv src/moved.txt moved.txt
    : > empty.txt && echo rule > rule.txt
    git add . && git commit -qm second && git tag second
    echo more >> src/long.txt && git commit -qam third
"#;

fn run(repository: &TempDir, script: &str) -> Vec<u8> {
    let mut command = program("sh");
    command.args(["-ec", script]).current_dir(repository.path());
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Ada");
        command.env(format!("GIT_{role}_EMAIL"), "ada@example.com");
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn repository() -> TempDir {
    let repository = TempDir::new().unwrap();
    run(&repository, HISTORY);
    repository
}

fn read(repository: &TempDir, command: &str) -> Result<Diff, String> {
    diff::read(&run(repository, command)).map_err(|error| error.to_string())
}

#[test]
fn every_form_of_one_change_reads_as_its_plain_diff() {
    let repository = repository();
    let plain = read(&repository, "git diff base second").unwrap();
    assert_eq!(plain.file("src/long.txt").unwrap().hunks.len(), 5);
    for command in [
        "git diff -U4 base second",
        "git diff -U1000 base second",
        "git diff --function-context base second",
        "git diff --inter-hunk-context=30 base second",
        "git diff --no-prefix base second",
        "git diff --src-prefix=old/ --dst-prefix=new/ base second",
        "git diff --src-prefix=shop/before/ --dst-prefix=after/ base second",
        "git format-patch --stdout base..second",
        "git format-patch --stdout --no-stat base..second",
        "git log -p base..second",
    ] {
        assert_eq!(read(&repository, command).as_ref(), Ok(&plain), "{command}");
    }
}

#[test]
fn a_diff_without_gits_headers_loses_only_a_prefix_that_names_its_side() {
    for (old, new, path) in [
        ("old/src/a.rs", "new/src/a.rs", "src/a.rs"),
        ("backup/a.rs", "src/a.rs", "src/a.rs"),
        ("new/a.rs.orig", "new/a.rs", "new/a.rs"),
    ] {
        let text = format!("--- {old}\n+++ {new}\n@@ -1 +1 @@\n-a\n+b\n");
        assert_eq!(diff::read(text.as_bytes()).unwrap().files[0].path, path);
    }
}

#[test]
fn a_diff_that_cannot_be_read_right_is_refused_with_the_cause() {
    let repository = repository();
    for (command, cause) in [
        ("git format-patch --stdout base", "src/long.txt"),
        ("git log -p base..", "several commits"),
        ("git diff --src-prefix=old- --dst-prefix=new- second HEAD", "prefixes"),
        ("git diff --src-prefix=base/ --dst-prefix= base -- empty.txt", "prefixes"),
        ("printf 'diff --cc a\\n--- a/a\\n+++ b/a\\n@@@ -1 -1 +1 @@@\\n++x\\n'", "merge"),
        (
            "git mv src/long.txt l.txt; git commit -qm m; git format-patch --stdout second",
            "several commits",
        ),
        ("git log -p second..", "several commits"),
    ] {
        let refusal = read(&repository, command).unwrap_err();
        assert!(refusal.contains(cause), "{command}: {refusal}");
    }
}
