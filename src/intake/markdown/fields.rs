//! Labelled lines such as `Severity: High`, and the columns of tables, which have the same names.

use crate::intake::vocabulary::{WordList, fold};

const MAX_LABEL_BYTES: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Title,
    Description,
    Suggestion,
    Verify,
    Severity,
    /// It holds a severity in some reviews, and a category or a sentence in others.
    Type,
    Category,
    Confidence,
    File,
    Line,
    Status,
    /// What was done about it, which says that it is fixed.
    AppliedFix,
    /// More that is said of a finding, such as its impact.
    Detail,
    /// A fact about the review, such as its date.
    Record,
}

/// The labels, folded.
const LABELS: &[(Field, WordList)] = &[
    (Field::Id, &["id", "findingid", "issueid", "编号"]),
    (Field::Title, &["title", "finding", "theme", "标题", "タイトル", "제목"]),
    (
        Field::Description,
        &[
            "issue",
            "problem",
            "theproblem",
            "description",
            "detail",
            "details",
            "comment",
            "concern",
            "bug",
            "message",
            "explanation",
            "feedback",
            "whatswrong",
            "observation",
            "问题说明",
            "failure",
            "问题",
            "描述",
            "问题描述",
            "問題",
            "問題点",
            "問題の説明",
            "内容",
            "指摘",
            "指摘内容",
            "문제",
            "문제점",
            "설명",
            "내용",
        ],
    ),
    (
        Field::Suggestion,
        &[
            "fix",
            "suggestedfix",
            "recommendedfix",
            "fixrequired",
            "suggestion",
            "recommendation",
            "remediation",
            "solution",
            "howtofix",
            "action",
            "proposedfix",
            "suggestedchange",
            "requiredchange",
            "requiredfix",
            "requiredaction",
            "actionrequired",
            "proposedaction",
            "recommendedaction",
            "推奨修正",
            "改善案",
            "改进建议",
            "修改建议",
            "建议",
            "修复",
            "修复建议",
            "修正案",
            "修正方法",
            "修正方針",
            "対応",
            "제안",
            "수정",
            "해결방법",
            "권장",
        ],
    ),
    (Field::AppliedFix, &["fixapplied", "correctionapplied"]),
    (Field::Verify, &["verify"]),
    (
        Field::Severity,
        &[
            "severity",
            "priority",
            "level",
            "sev",
            "risklevel",
            "严重程度",
            "严重性",
            "严重度",
            "级别",
            "等级",
            "优先级",
            "重要度",
            "重大度",
            "深刻度",
            "優先度",
            "심각도",
            "중요도",
            "우선순위",
        ],
    ),
    (Field::Type, &["type", "risk", "impact", "类型", "種別", "유형"]),
    (Field::Category, &["category", "area", "类别", "分类", "カテゴリ", "분류"]),
    (Field::Confidence, &["confidence", "置信度", "確信度", "신뢰도"]),
    (
        Field::File,
        &[
            "file",
            "files",
            "location",
            "locations",
            "path",
            "where",
            "fileline",
            "filelines",
            "affectedfiles",
            "文件",
            "位置",
            "问题位置",
            "filepath",
            "fichier",
            "fichiers",
            "archivo",
            "arquivo",
            "datei",
            "場所",
            "ファイル",
            "該当箇所",
            "箇所",
            "対象",
            "파일",
            "위치",
        ],
    ),
    (Field::Line, &["line", "lines", "行", "行号", "行番号", "라인", "줄"]),
    (Field::Status, &["status", "state", "resolution", "disposition", "状态", "状態", "상태"]),
    (
        Field::Record,
        &[
            "author",
            "date",
            "url",
            "commentid",
            "story",
            "mode",
            "reviewer",
            "reviewers",
            "reviewed",
            "branch",
            "commit",
            "pr",
            "source",
            "model",
            "ticket",
            "checked",
            "notchecked",
            "skipped",
        ],
    ),
    (
        Field::Detail,
        &[
            "why",
            "whyitmatters",
            "evidence",
            "example",
            "examples",
            "before",
            "after",
            "code",
            "currentcode",
            "current",
            "reason",
            "reasoning",
            "rationale",
            "scope",
            "note",
            "effort",
            "exploitscenario",
            "影响",
            "影響",
            "影響度",
            "根拠",
            "理由",
            "영향",
        ],
    ),
];

pub fn named(label: &str) -> Option<Field> {
    // A remark in brackets, as in `Fix (optional)`, is no part of the name.
    let label = fold(label.split(" (").next().unwrap_or_default());
    if label.starts_with("severityof") || label == "severitylevel" {
        return Some(Field::Severity);
    }
    LABELS.iter().find(|(_, labels)| labels.contains(&label.as_str())).map(|&(field, _)| field)
}

/// Splits a line at its first colon, where what stands before that is short enough for a label.
pub fn split_label(line: &str) -> Option<(&str, &str)> {
    let (label, value) = line.split_once([':', '：'])?;
    if label.len() > MAX_LABEL_BYTES || value.starts_with("//") {
        return None;
    }
    Some((label.trim(), value.trim()))
}

/// The field that a line opens, and its value.
pub fn opening(line: &str) -> Option<(Field, &str)> {
    let (label, value) = split_label(line)?;
    Some((named(label)?, value))
}

/// Every field of a line, as `Severity: High | Confidence: Low` has two.
pub fn all_in(line: &str) -> Vec<(Field, &str)> {
    if opening(line).is_none() {
        return Vec::new();
    }
    let pieces =
        line.split(" | ").flat_map(|piece| piece.split(" · ")).flat_map(|it| it.split("` `"));
    let found: Vec<_> = pieces.filter_map(opening).collect();
    if found.len() > 1 { found } else { opening(line).into_iter().collect() }
}
