//! What a section holds, by the words of its title.

use std::sync::LazyLock;

use regex::Regex;

use super::{rating, tone, verdicts};
use crate::intake::vocabulary::pattern;
use crate::model::Severity;
use crate::text::trim_leading_symbols;

/// A longer title is a sentence, and so more likely a finding's.
const MAX_TITLE_WORDS: usize = 6;
const MAX_TITLE_CHARS_WITHOUT_SPACES: usize = 18;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Topic {
    /// The title says nothing of what the section holds.
    Unknown,
    Findings(Option<Severity>),
    /// These are findings where the review lists none, and otherwise mostly repeat them.
    Advice,
    /// Findings that have been dealt with.
    Settled,
    /// The findings of an earlier round, each with what has become of it.
    Earlier,
    /// Praise, plans, and what the reviewer set aside.
    NoFindings,
    /// A summary, a verdict or the scope. It may hold sections of findings, and is none itself.
    Frame,
}

fn words(english: &str, others: &str) -> Regex {
    pattern(&format!(r"(?i)(?-u:\b)(?:{english})(?-u:\b)|{others}"))
}

static SETTLED: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "fixed|resolved|addressed|fixes (?:applied|verified)|no longer",
        "解消|解決済|修正済|対応済|已修复|已解决|해결됨|수정됨|수정 완료",
    )
});
static EARLIER: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "(?:previous(?:ly)?|prior|earlier|original|round.\\d)(?: \\w+)? \
         (?:findings?|issues?|concerns?|blockers?|comments)|\
         findings? (?:status|resolution|verdicts|disposition)|status of|fix(?:es)? verif\\w+",
        "修复情况|修复验证|上一?轮|前回|이전",
    )
});
static STILL_OPEN: LazyLock<Regex> =
    LazyLock::new(|| words("not|partially|partly|be|remaining|unresolved|and new", "未|미해결"));
static ALL_OPEN: LazyLock<Regex> =
    LazyLock::new(|| words("unresolved|unaddressed|outstanding|remaining|open", "未解决|미해결"));
static NEW: LazyLock<Regex> = LazyLock::new(|| words("new", "新|신규"));
static NO_FINDINGS: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "strengths?|positives?|praise|kudos|highlights|good|well|like[ds]|passed|passing|validated|\
         verified|no issues? found|checklist|\
         action plan|next steps|fix order|priority order|roadmap|test plan|acceptance criteria|\
         references?|statistics|metrics|\
         (?:recommendations?|items) summary|checked|examined|\
         probes?|(?:pr|change|commit|it) (?:addresses|fixes|resolves|solves)|\
         verifications? performed|files reviewed",
        "优点|正常|정상|亮点|做得好|下一步|处理记录|良い点|良好|良かった|次のステップ|チェックリスト|修正順序|検証した|\
         (?i:stärken|points forts|fortalezas|pontos fortes)|잘된|잘한|좋은|장점|강점|긍정|다음 단계|체크리스트",
    )
});
static SET_ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "refuted|dismissed|excluded|discarded|filtered|declined|non-?findings|non-?issues|\
         not (?:findings|defects|issues)|false positives?|out.of.scope|findings reviewed|\
         residual risks?|methodology|legend|output format|template|instructions",
        "判定条件",
    )
});
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "summary|overview|verdict|decision|conclusions?|assessment|scope|context|background|\
         walkthrough|changes|changed|files|results?|status|evidence|verification|task|gate|\
         diagram|score|information",
        "总结|结论|概述|范围|摘要|概要|まとめ|サマリー|結果|判定|結論|総評|요약|결론|개요|총평|판정",
    )
});
static FINDINGS: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "findings?|issues?|problems?|bugs?|defects?|vulnerabilit(?:y|ies)|concerns?|violations?|\
         blockers?|showstoppers?|warnings?|suggestions?|nits?|nitpicks?|weaknesses|comments?|\
         refinements|(?:required|requested|needed) (?:changes|fixes)|\
         (?:changes|fixes) (?:required|requested|needed)|\
         areas? (?:for|of) (?:improvement|review)|(?:needs|for) improvement|must.fix|should.fix",
        "必做|问题|缺陷|发现|漏洞|指摘|問題|脆弱性|懸念|改善点|改善が必要|문제|\
         (?i:problèmes|problemas|probleme|schwächen|hallazgos|achados|проблемы)|이슈|지적|취약점|발견",
    )
});
static ADVICE: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "recommendations?|recommended actions?|improvements?|observations?|action items|\
         required actions|gaps|notes|considerations|follow.?ups?",
        "建议|改进|提案|推奨|改善|제안|권장|개선",
    )
});

/// `1.`, `2)`, `#3`, `Issue 4:` or `Vuln 5 —`.
static NUMBERING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?i:issue|finding|vuln\w*|bug|problem|comment|问题|指摘|이슈) ?#?\d{1,3}",
        r"\s*(?:[:：.)\]—–-]|$)",
        r"|\d{1,3}(?:\.\d{1,2})*[.)、]|\d{1,3}(?:\.\d{1,2})+ |[A-Z]?\d{1,3} [—–-] )\s*",
    ))
});
static REMARK_IN_BRACKETS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[(（][^)）]*[)）]"));

/// The text after its number, if it has one.
pub fn after_numbering(text: &str) -> Option<&str> {
    let text = trim_leading_symbols(text);
    Some(&text[NUMBERING.find(text)?.end()..])
}

pub fn of_title(title: &str) -> Topic {
    let title = title.lines().next().unwrap_or_default();
    let unnumbered = after_numbering(title).unwrap_or(title);
    let name = REMARK_IN_BRACKETS.replace_all(unnumbered, "");
    if verdicts::is_in_title(title) {
        return Topic::Frame;
    }
    if is_sentence(&name) || name.contains('`') || is_tagged_title(unnumbered) {
        return Topic::Unknown;
    }
    if EARLIER.is_match(unnumbered) && !NEW.is_match(unnumbered) && !ALL_OPEN.is_match(unnumbered) {
        let is_settled = SETTLED.is_match(unnumbered) && !STILL_OPEN.is_match(unnumbered);
        return if is_settled { Topic::Settled } else { Topic::Earlier };
    }
    if SETTLED.is_match(unnumbered) && !STILL_OPEN.is_match(unnumbered) {
        return Topic::Settled;
    }
    let severity = rating::of_section(unnumbered);
    let is_severe = severity >= Some(Severity::High) && FINDINGS.is_match(&name);
    if (NO_FINDINGS.is_match(unnumbered) || sets_aside(unnumbered)) && !is_severe {
        Topic::NoFindings
    } else if FINDINGS.is_match(&name) && (severity.is_some() || !is_about_findings(&name)) {
        Topic::Findings(severity)
    } else if FRAME.is_match(&name) && !tone::finds_fault(&name) {
        Topic::Frame
    } else if severity.is_some() && rating::is_only_a_rating(&name) {
        Topic::Findings(severity)
    } else if ADVICE.is_match(&name) {
        let is_plan = name.to_lowercase().contains("action");
        if severity.is_some() && !is_plan { Topic::Findings(severity) } else { Topic::Advice }
    } else {
        Topic::Unknown
    }
}

pub fn sets_aside(title: &str) -> bool {
    SET_ASIDE.is_match(title)
}

/// `Minor: the tab is not marked` is a finding's title, whatever words follow its tag. `Minor: nice
/// to have` is a section's.
pub fn is_tagged_title(title: &str) -> bool {
    let Some((tag, rest)) = trim_leading_symbols(title).split_once([':', '：', ']', '—']) else {
        return false;
    };
    let is_tag = rating::is_only_a_rating(tag) && !tag.trim_end().ends_with('s');
    let is_long = rest.split_whitespace().count() > usize::from(!tag.trim().contains(' ')) + 1
        || (!rest.is_ascii() && rest.chars().count() > 8);
    is_tag && is_long && !rating::is_only_a_rating(rest) && !FINDINGS.is_match(rest)
}

/// "Findings summary" only counts them, and "Issue description" is of the work that was asked for.
fn is_about_findings(name: &str) -> bool {
    static ABOUT: LazyLock<Regex> =
        LazyLock::new(|| words("summary|description|counts?|linked|related|analysis of", "统计"));
    ABOUT.is_match(name)
}

fn is_sentence(name: &str) -> bool {
    let words = name.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let unspaced = name.chars().filter(|c| !c.is_ascii() && c.is_alphabetic());
    words.count() > MAX_TITLE_WORDS || unspaced.count() > MAX_TITLE_CHARS_WITHOUT_SPACES
}
