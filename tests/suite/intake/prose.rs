//! Reviews in Markdown and plain text.

use fastrand::Rng;
use reviewdb::model::{Format, Severity, Validation, Verdict};

use super::{check, read, read_as};

#[test]
fn findings_are_read_by_their_structure() {
    check(
        r"
        ## Critical issues⏎### 1. The lock leaks⏎**File**: `src/a.rs:12` => -, critical src/a.rs:12
        ## Critical issues⏎### 1. The lock leaks⏎**Severity**: Low⏎See `a.rs`, lines 3-4. => -, low a.rs:3
        ### Important⏎- **Locking**: it leaks in `a.rs:3`⏎### Minor⏎None!⏎### Strengths⏎- Clear names => -, high a.rs:3
        ### The lock leaks⏎- Severity: P0⏎- File: src/a.rs⏎- Line: 7⏎### [PASS] Names⏎- Severity: N/A => -, critical src/a.rs:7
        Review comment:⏎⏎- [P1] Release the lock — src\a.rs:12-14⏎  It is held on error. => -, high src/a.rs:12
        Severity | Issue | File | Status⏎--|--|--|--⏎High | It leaks | a.rs:3 | open⏎High | It hangs | b.rs:4 | fixed => -, high a.rs:3
        Verdict: PASS⏎⏎Check | Result | File⏎--|--|--⏎No SQL injection | ✅ | a.rs:3 => APPROVED
        ## Findings⏎- High: [a.rs](/src/a.rs#L9) leaks the lock => -, high a.rs:9
        File: src/a.rs⏎Line: 46 to 52⏎Type: nitpick⏎⏎The field is unused. => -, low src/a.rs:46
        <h3>Major issues</h3><ul><li>The lock leaks in <code>a.rs:3</code></li></ul> => -, high a.rs:3
        Done:⏎```text⏎Found 1 issue:⏎⏎1. [P1] The lock is never released — a.rs:3⏎``` => -, high a.rs:3
        ## 严重问题⏎### 1. 锁没有释放⏎位置：a.rs 第 12 行 => -, critical a.rs:12
        ## 指摘事項⏎### 1. ロックが解放されない⏎**重要度**: 高⏎**場所**: `a.rs:3` => -, high a.rs:3
        ## 문제점⏎### 1. 잠금이 해제되지 않음⏎심각도: 높음⏎파일: a.rs:3 => -, high a.rs:3
        ## Critical⏎- The lock leaks⏎## Action plan⏎1. **Critical**: release the lock => -, critical :0
        ",
    );
}

#[test]
fn no_break_spaces_read_as_spaces() {
    let text = "## Critical issues\n### 1. The lock leaks\n- **File:** `a.rs:3`";
    assert_eq!(read(text.replace(' ', "\u{a0}")).entries, read(text).entries);
}

#[test]
fn findings_need_no_list_and_no_section() {
    check(
        r"
        [major] a.rs:3 The lock leaks⏎[minor] b.rs:4 The name is vague => -, high a.rs:3, low b.rs:4
        MAJOR a.rs:3 The lock leaks⏎⏎MINOR b.rs:4 The name is vague => -, high a.rs:3, low b.rs:4
        严重：锁没有释放 a.rs:3 => -, critical a.rs:3
        The lock leaks (HIGH)⏎Location: a.rs:3⏎Issue: An error returns early. => -, high a.rs:3
        ### [P1] The lock leaks⏎**Location** `app/(shop)/a.ts:3` => -, high app/(shop)/a.ts:3
        ######## bot :: a.rs:3⏎![high](x.svg)⏎⏎The lock is held on error. => -, high a.rs:3
        ### 1. Locking⏎It leaks.⏎⏎**Fix**: Use a guard. => CHANGES_NEEDED, medium :0
        # Review⏎## The guard is missing⏎An error returns early in `a.rs`. => CHANGES_NEEDED, medium a.rs:0
        Verdict: APPROVE⏎## Tests⏎- [x] They pass⏎- [ ] The error path should have one => APPROVED, medium :0
        ## File 1: a.rs⏎### Minor issues⏎- The name is vague => -, low a.rs:0
        ## Suggestions⏎<details><summary>Release the lock</summary>⏎⏎**Use a guard.**⏎⏎a.rs [3-5]⏎⏎</details><td>High⏎ => -, high a.rs:3
        ## Nits⏎<details><summary>a.rs (2)</summary>⏎⏎`3-4`: **Rename it**⏎⏎`9`: **Drop it**⏎⏎</details>⏎⏎Done. => -, low a.rs:3, low a.rs:9
        verdict: reject⏎issues:⏎  - severity: major⏎    location: `a.rs:3`⏎    description: The lock leaks => BLOCKING, high a.rs:3
        ",
    );
}

#[test]
fn what_is_said_twice_or_in_praise_is_not_counted() {
    check(
        r"
        ## Issues⏎### 1. The lock leaks⏎It is held.⏎## Summary⏎No. | Severity | File | Issue⏎-|-|-|-⏎1 | High | a.rs:3 | Lock leaks => -, high a.rs:3
        ## Minor⏎- The name is vague⏎## Action items⏎- [Low] Improve the vague name => -, low :0
        ## Minor⏎- The name is vague⏎## Action items⏎- [High] Improve the vague name => -, low :0, high :0
        ## Minor⏎- The name is vague⏎## Notes⏎### Critical⏎- Anybody can read all users => -, low :0, critical :0
        **Findings**⏎⏎1. **High: The lock leaks**⏎⏎- It is held in `a.rs:3`.⏎- Callers hang. => -, high a.rs:3
        **Minor issues**⏎- The name is vague⏎⏎**My checkout**⏎- I made a branch => -, low :0
        Verdict: PASS⏎## Findings⏎- [INFO] The parser is correct.⏎- [INFO] The parser is correct, but slow. => APPROVED, info :0
        Verdict: PASS⏎## Findings⏎ID | Severity | Issue⏎-|-|-⏎(none) => APPROVED
        ",
    );
}

#[test]
fn what_only_resembles_praise_or_a_repeat_is_a_finding() {
    check(
        r"
        ## Findings⏎- Nothing ensures that the path is safe⏎- [Low] A typo => -, medium :0, low :0
        ## Findings⏎- Errors aren't properly handled⏎- [Low] A typo => -, medium :0, low :0
        ## Findings⏎- Well-known default password⏎- [Low] A typo => -, medium :0, low :0
        ## Findings⏎- [High] SQL injection in a.py:3⏎## Recommendations⏎- [High] SQL injection in b.py:4 => -, high a.py:3, high b.py:4
        ## Findings⏎- The reviewer's fix violates the rule⏎- [Low] A typo => -, medium :0, low :0
        ## Issues this PR addresses⏎- The lock leaks⏎⏎Verdict: APPROVED => APPROVED
        ",
    );
}

#[test]
fn a_finding_has_its_fields_and_its_lines() {
    let text = "\u{1b}[1m# Review\u{1b}[0m\r\n\r\n## S1: The lock leaks\r\n\r\n\
        **Severity**: High | **Confidence**: Low\r\n**Problem**: An error returns early.\r\n\
        **Fix**: Use a guard.\r\n";
    let reading = read(text);
    assert_eq!(reading.format, Some(Format::Markdown));
    let entry = &reading.entries[0];
    assert_eq!(
        [entry.pointer.as_str(), &entry.title, &entry.description, &entry.suggestion],
        ["/lines/3-7", "The lock leaks", "An error returns early.", "Use a guard."]
    );
    assert_eq!((entry.local_id.as_deref(), entry.severity), (Some("S1"), Severity::High));
}

#[test]
fn a_second_review_declares_what_is_fixed() {
    check(
        r"
        Verdict: APPROVED⏎⏎S1 is fixed. I could not verify S2. => APPROVED, S1 fixed, S2 unclear
        Verdict: APPROVED⏎## Resolved⏎### S1: The lock leaks⏎A guard holds it. => APPROVED, S1 fixed
        Verdict: APPROVED⏎## Previous findings⏎- **S1: The lock**: fixed.⏎- **S2: The name**: still vague. => APPROVED, medium :0, S1 fixed
        Verdict: APPROVED⏎## Previous findings⏎### Critical⏎- The lock leaks => APPROVED, critical :0
        Previous verdict: BLOCK⏎⏎Verdict: APPROVED => APPROVED
        Verdict: BLOCK⏎## Critical⏎- The lock leaks⏎# Re-review⏎All findings are fixed.⏎⏎Verdict: APPROVED => APPROVED
        Verdict: BLOCK⏎## Critical⏎- The lock leaks⏎# Re-review⏎Verdict: APPROVED => BLOCKING, critical :0
        Verdict: BLOCK⏎## Critical⏎- The lock leaks⏎# Re-review of the docs⏎All issues are fixed.⏎⏎Result: PASS => BLOCKING, critical :0
        ## Previous blockers⏎- The lock leaks, as before⏎## New findings⏎None. => -, critical :0
        ## Previous findings⏎- [High] The lock: fixed in a.rs, but b.rs has the same hole⏎## New findings⏎None. => -, high a.rs:0
        ## Previous findings⏎- The lock: no change⏎## New findings⏎None. => CHANGES_NEEDED
        ## Unresolved prior issues⏎- The lock leaks⏎## Minor⏎- The name is vague => -, medium :0, low :0
        Verdict: BLOCK⏎## Critical⏎- The lock leaks⏎# Re-review⏎> Verdict: APPROVED => BLOCKING, critical :0
        Verdict: BLOCK⏎## Critical⏎- The lock leaks⏎# Second reviewer⏎Verdict: APPROVED => BLOCKING, critical :0
        Verdict: APPROVED⏎## Critical⏎- ~~The lock leaks~~ A guard holds it now. => APPROVED
        ",
    );
}

#[test]
fn prose_passes_only_on_evidence() {
    check(
        r"
        **Verdict**: Approved. => APPROVED
        No issues found. => -
        判定: 承認 => APPROVED
        ## Findings⏎None. => -
        # Review of the cache - Approved⏎It is small. => APPROVED
        This change is safe to merge. => APPROVED
        Safe to merge — the earlier defects are resolved. => APPROVED
        Safe to merge — no. => refused: no review
        Ready to merge as soon as the lock is released. => refused: no review
        Approved for staging, not for production. => refused: no review
        This change is safe to merge once the lock is released. => refused: no review
        ## Issues⏎### The name is vague⏎It says little.⏎⏎**Verdict**: Approve => APPROVED, medium :0
        ## 판정⏎통과. 지적 없음. => APPROVED
        Actionable comments posted: 0 => -
        The bot reviewed 4 files and generated 3 comments. => CHANGES_NEEDED
        I must request changes. => CHANGES_NEEDED
        ## 결론: 수정 후 머지 권장⏎## LOW⏎- 이름이 모호함 => CHANGES_NEEDED, low :0
        Verdict: ~~BLOCK~~ APPROVE => APPROVED
        Verdict: BLOCK⏎⏎No blocking findings. => BLOCKING
        **Ready to merge?** With fixes. => CHANGES_NEEDED
        Verdict: hmm => CHANGES_NEEDED
        LGTM⏎⏎Do not merge before the migration. => CHANGES_NEEDED
        Verdict: APPROVED⏎## Issues⏎The lock seems to leak at times. => CHANGES_NEEDED
        Found 2 issues:⏎1. [P3] The name is vague — a.rs:3 => CHANGES_NEEDED, low a.rs:3
        ## Findings⏎- The name is vague => CHANGES_NEEDED, medium :0
        # Review⏎⏎API Error: 429 rate limit exceeded => FAILED
        I could not review the change. No issues found. => FAILED
        Starting the review... => refused: no review
        ## Critical⏎None. => refused: no review
        > Verdict: APPROVED => refused: no review
        Verdict: APPROVED | CHANGES_NEEDED => refused: no review
        You are a reviewer. End with:⏎⏎Verdict: APPROVED => refused: instructions
        No issues found.⏎## Critical issues => refused: truncated
        ",
    );
}

#[test]
fn what_was_not_understood_does_not_pass() {
    let mild = "## Minor\n- `a.py:3` Rename the variable.\n\n";
    let approval = "Verdict: APPROVED\n\n";
    let cases = [
        (mild, "NACK"),
        ("Please hold off merging.\n\n", mild),
        (mild, "| Verdict | Reviewer |\n|---|---|\n| REJECT | A |"),
        (mild, "- [ ] Approve\n- [x] Request changes"),
        (mild, "```\nVERDICT: REJECTED\n```"),
        (mild, "## Showstoppers\n- Anybody can read all users."),
        (mild, "**Verd"),
        (mild, "合并前必做清单\n1. 修复失败的测试。"),
        (
            mild,
            "## Strengths\n<details><summary>Critical issues</summary>\n\n- It leaks\n</details>",
        ),
        (
            mild,
            "<details><summary>Files reviewed</summary>\n\n**Critical**: it leaks keys\n</details>",
        ),
        ("<details><summary>Resolved</summary>\n\n### Critical\n- It leaks keys\n\n", mild),
        (
            "## Findings\n<details><summary>High — Token verified after use</summary>\n\nIt is.\n</details>\n\n",
            mild,
        ),
        ("## Critical\n- 0-length buffers overflow the heap\n\n", mild),
        ("## Critical\nNone in the new code. The old login accepts any password.\n\n", mild),
        ("## Findings\n1. [Low] A typo\n- **Blocker**, the lock leaks\n\n", mild),
        ("## Findings\n- **High** The lock leaks\n\n", mild),
        ("## Findings\n### 1. The lock leaks\nIt does.\n### 2. A typo\nIt is.\n\n", "Verdict: OK"),
        (approval, "CRITICAL: anybody can read all users."),
        (approval, "There is a critical injection in `db.py:12`."),
        (approval, "| Severity | Count |\n|---|---|\n| Critical | 2 |"),
        (approval, "## Critical\n- Anybody can read all users ✅"),
        (approval, "## Critical\n- No validation, so bugs in `a.py:3` corrupt data."),
        ("Review this diff. End with:\n\n", approval),
        ("## Style\n", "No issues found."),
        ("Error: authentication failed\n", "No issues found."),
        ("No security issues found. ", "It crashes on empty input."),
        ("No issues found. ", "Let me check the other files."),
        ("The author wrote ", "\"looks good to me\"."),
    ];
    for (opening, rest) in cases {
        assert!(!approves(&format!("{opening}{rest}")), "{opening}{rest}");
    }
    assert!(approves(mild) && approves(approval));
}

#[test]
fn json_in_prose_loses_nothing_graver() {
    check(
        r#"
        ### 1. The query is unescaped⏎Severity: Critical⏎```json⏎[]⏎``` => -, critical :0
        - **Critical**: a token is logged⏎```json⏎{"findings":[FINDING]}⏎``` => -, high a.rs:3, critical :0
        - **High**: the lock leaks⏎```json⏎{"findings":[FINDING]}⏎``` => -, high a.rs:3
        "#,
    );
}

#[test]
fn prose_past_its_limit_is_refused() {
    let error = read_as(Validation::Standard, "Verdict: APPROVED\n".repeat(60_000)).unwrap_err();
    assert!(error.contains("1048576 bytes"), "{error}");
}

/// A severity and a line, in `src/a.rs`.
type Problem = (Severity, u32);

/// The same problems, gravest first, in each common shape.
fn in_every_shape(problems: &[Problem]) -> [String; 5] {
    let mut shapes = [const { String::new() }; 5];
    shapes[3] += "## Findings\n\n| Severity | Issue | Location |\n| --- | --- | --- |\n";
    for (index, (severity, line)) in problems.iter().enumerate() {
        let title = format!("Lock number {index} is never released");
        let place = format!("src/a.rs:{line}");
        let number = index + 1;
        shapes[0] += &format!("## {severity} issues\n\n### {number}. {title}\n\nAt `{place}`.\n\n");
        shapes[1] += &format!("## {severity}\n\n- **{title}** (`{place}`)\n\n");
        shapes[2] += &format!("### {title}\n\nSeverity: {severity}\nFile: {place}\n\n");
        shapes[3] += &format!("| {severity} | {title} | {place} |\n");
        shapes[4] += &format!("- [{severity}] {title} — {place}\n  It is held on error.\n\n");
    }
    shapes
}

fn any_problems(random: &mut Rng) -> Vec<Problem> {
    let mut problems = vec![(Severity::Critical, random.u32(1..999))];
    for severity in [Severity::High, Severity::Medium, Severity::Low] {
        for _ in 0..random.u8(..3) {
            problems.push((severity, random.u32(1..999)));
        }
    }
    problems
}

fn approves(text: &str) -> bool {
    let Ok(reading) = read_as(Validation::Standard, text) else { return false };
    reading.failure.is_none()
        && reading.verdict <= Some(Verdict::Approved)
        && reading.entries.iter().all(|entry| entry.severity < Severity::High)
}

#[test]
fn every_shape_reads_back_the_same() {
    for seed in 0..20 {
        let problems = any_problems(&mut Rng::with_seed(seed));
        for text in in_every_shape(&problems) {
            let entries = read(&text).entries;
            let found: Vec<_> = entries.iter().map(|entry| (entry.severity, entry.line)).collect();
            assert_eq!(found, problems, "{text}");
            assert!(entries.iter().all(|entry| entry.file == "src/a.rs"), "{text}");
        }
    }
}

#[test]
fn no_truncation_or_quoted_approval_makes_a_rejection_pass() {
    for seed in 0..2 {
        for findings in in_every_shape(&any_problems(&mut Rng::with_seed(seed))) {
            let text = format!("# Review\n\n{findings}\nVerdict: CHANGES_NEEDED\n");
            for (end, _) in text.char_indices() {
                assert!(!approves(&text[..end]), "{}", &text[..end]);
            }
            let json = "```json\n{\"verdict\": \"APPROVED\", \"findings\": []}\n```";
            for approval in ["> Verdict: APPROVED", "```\nLGTM\n```", json] {
                assert!(!approves(&format!("{approval}\n\n{text}")), "{approval} {text}");
                assert!(!approves(&format!("{text}\n{approval}\n")), "{text} {approval}");
            }
        }
    }
}
