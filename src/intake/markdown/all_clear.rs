//! Sentences that say that nothing was found, and those that say that nothing was reviewed.

use std::sync::LazyLock;

use regex::Regex;

use crate::intake::vocabulary::{self, pattern};
use crate::text::{prefix, trim_leading_symbols};

const NOUNS: &str = "issues?|findings?|problems?|bugs?|defects?|vulnerabilit(?:y|ies)|concerns?|\
    regressions?|blockers?|comments|suggestions";

/// What stands in a section of findings that has none.
static NONE: LazyLock<Regex> = LazyLock::new(|| {
    let end = r"\s*(?:$|[.!,;:()—–-])";
    let none = "none|n/a|nothing|nenhuma?|ningun[oa]|aucune?|keine|нет";
    let after_none = r"found|identified|noted|significant|remaining|blocking|to report|at this \w+";
    let level = "critical|high|important|major|medium|warning|minor|low|blocking";
    let after_noun = "were|was|are|found|identified|detected|noted|introduced|remain\\w*|in|to|at|\
        from|worth|that";
    let modifiers = format!(r"(?:(?:{level}), |[\w/-]+ ){{0,5}}");
    let ending = format!(r"(?:{end}| (?:{after_noun})\b)");
    let unspaced = "无|無し?|なし|特になし|該当なし|暂无|没有|未发现|없음|없습니다|해당 없음";
    let forms = [
        format!("(?:{none})(?: (?:{after_none}))*{end}"),
        r"none (?:\w+ )?(?:for|in|on|from|directly) [^.`]{1,80}\.?$".to_owned(),
        r"0(?:\s*$| [^\w\s]|[^\w\s.,/%-])".to_owned(),
        format!(
            r"(?:there (?:are|is|were) |i found )?(?:no|0|zero) {modifiers}(?:{NOUNS}){ending}"
        ),
        r"i (?:did not|didn't) find|all .{0,60}(?:completed|resolved|fixed|addressed)\.?$"
            .to_owned(),
        format!(r"(?:{unspaced})(?:$|[。.，,！）)\s]|问题|需|阻塞|明显|严重|新增)"),
    ];
    pattern(&format!("(?i)^(?:{})", forms.join("|")))
});

/// A sentence that says so of the whole change. One that is only about critical findings does not.
static NOTHING_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "new|other|code|remaining|actionable|blocking|significant|obvious|real|\
        further|security|correctness|functional|high-confidence|exploitable|concrete|\
        discrete|any|or|and";
    pattern(&format!(
        concat!(
            r"(?im)(?:^|[.!] |\b(?:found|see|are|were|with",
            r"|generated) )\W*no (?:(?:{kinds}),? ){{0,4}}(?:{NOUNS})(?:\s*(?:$|[.!,])",
            r"| (?:(?:were|was) )?(?:found|identified|detected|generated|to report))",
            r"|\bi (?:found|see) nothing|\bi (?:did not|didn't|do not|don't) (?:find|see",
            r"|identify) (?:any|a) (?:[\w-]+,? ){{0,4}}(?:{NOUNS})|^\W*lgtm\W*$",
            r"|^\W*actionable comments posted: 0\b|(?:^",
            r"|[.!,] )(?:this |it |overall,? |the (?:change|code|patch",
            r"|pr) )?looks good to me\s*(?:$|[.!])|(?:未|没有)发现(?:任何|明显)?(?:问题|缺陷)|(?:問題",
            r"|指摘)(?:事項|点)?は?(?:ありません|見つかりません|なし)|문제(?:가|는|점이)? (?:없습니다|발견되지 않)",
        ),
        NOUNS = NOUNS,
        kinds = kinds
    ))
});

/// The reviewer did not get to review, or the text is the error that stopped it.
static NOT_REVIEWED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)\b(?:could ?not|couldn't|cannot|can't|unable to|not able to|failed to) ",
        r"(?:(?:fully|properly) )?(?:review|(?:complete|perform|finish|do) (?:the|this|a",
        r"|my) (?:code )?review|",
        r"(?:access|read|fetch|see|retrieve|load|find) (?:the|this|any) (?:diff|pr",
        r"|pull request|changes|patch))\b",
        r"|^\W*(?:api error|error: (?:429|5\d\d|rate.?limit|overloaded)|429\b",
        r"|rate limit (?:exceeded|reached))",
        r"|\b(?:this )?review (?:is (?:incomplete|pending|in progress)",
        r"|(?:was )?(?:skipped|aborted|failed|timed out))",
        r"|\b(?:the diff is empty|no (?:diff|changes|files) (?:was |were )?(?:provided|to review))",
        r"|\A\W*(?:error|fatal):|\busage limit (?:reached|exceeded)|^\W*timed out\b",
        r"|\b0 files reviewed",
        r"|\bi (?:do not|don't) have access to the (?:repo|code|diff|pr|pull|files)",
        r"|\bi (?:have not|haven't|did not|didn't) (?:yet )?review(?:ed)? (?:the (?:code",
        r"|diff|changes?)|this|it)\b",
        r"|(?:差分|変更)を取得できません|无法(?:获取|读取)(?:差异|代码|变更)|无法(?:完成)?(?:审查|评审)",
        r"|レビュー(?:を実施)?できません|리뷰(?:를)? (?:할|진행할) 수 없",
    ))
});

/// Words that are addressed to a reviewer, or a form's blanks.
static INSTRUCTIONS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)^\W*you are (?:an?|the|reviewing)\b|\b(?:respond|reply",
        r"|answer) (?:only )?(?:with|in)\b",
        r"|\bif (?:there are |you find )?no (?:issues|findings|problems)\b",
        r"|\byour (?:task|job) is\b",
        r"|\A\W*(?:please )?(?:review|check|analy[sz]e) (?:this|the|my) (?:diff|code|pr",
        r"|pull|change|following)",
        r"|\b(?:end with|print|output|say|write):\s*$|\bpath/to/|^\W*output format\W*$",
        r"|[<\[{](?:file(?:name|:line|[ _]path)?|severity|title|description|verdict|summary)[>\]}]",
    ))
});

pub fn opens_with_none(text: &str) -> bool {
    let text = trim_leading_symbols(prefix(text.trim(), 600));
    // `Critical: none` has its label first.
    let value = super::fields::split_label(text)
        .filter(|(label, _)| super::topics::of_title(label) != super::topics::Topic::Unknown);
    let text = value.map_or(text, |(_, value)| trim_leading_symbols(value));
    NONE.is_match(text) && !has_exception(text)
}

pub fn clears_whole_change(text: &str) -> bool {
    /// Beside an all-clear, these show that it is only about a part.
    static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)[.!] (?:it|this|the \w+) (?:\w+ )?(?:crashes|breaks|fails|leaks|deletes",
            r"|corrupts|panics|is broken)\b",
        ))
    });
    NOTHING_FOUND.is_match(text) && !has_exception(text) && !TROUBLE.is_match(text)
}

/// Whether a text says that every finding has been dealt with.
pub fn says_all_are_fixed(text: &str) -> bool {
    static ALL_FIXED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)(?:^|[.!-] )all (?:[\w-]+ ){0,8}(?:fixed|resolved|addressed)\b")
    });
    ALL_FIXED.is_match(text) && !has_exception(text) && !text.contains(" not ")
}

/// Whether a text's last sentence announces work that is still to come.
pub fn announces_more(text: &str) -> bool {
    static NEXT_STEP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)(?:^|[.!] )(?:now,? )?(?:let me|i will|i'll) (?:now |next )?(?:check|read",
            r"|look|review|examine|start|begin|analy[sz]e)\b[^.\n]*\W*$",
        ))
    });
    NEXT_STEP.is_match(text)
}

fn has_exception(text: &str) -> bool {
    static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(?:but|however|except|apart from|other than|besides|so far|yet)\b|但|ただし|하지만",
        )
    });
    EXCEPTION.is_match(text) || vocabulary::has_objection(text)
}

/// The words by which a text says that there was no review.
pub fn admission_of_failure(text: &str) -> Option<&str> {
    Some(NOT_REVIEWED.find(text)?.as_str().trim())
}

pub fn is_instruction(text: &str) -> bool {
    INSTRUCTIONS.is_match(text)
}
