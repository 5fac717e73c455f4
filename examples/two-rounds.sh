#!/usr/bin/env bash
# Three agents review two commits of one change. Needs `reviewdb` on the PATH, and a server at REVIEWDB_URL.
# Usage: two-rounds.sh [REVIEW]
set -euo pipefail
here=$(dirname "$0")
change=(--project shop --review "${1:-example-$$}")

review() {
  local commit=$1 brief agent
  brief=$(reviewdb brief "${change[@]}")
  for agent in security correctness clarity; do
    "$here/stand-in-agent.sh" "$agent" <<<"$brief" |
      reviewdb submit - "${change[@]}" --agent "$agent" --commit "$commit" --title 'Add coupon codes' >/dev/null &
  done
  wait
  reviewdb gate "${change[@]}" --commit "$commit" --agents security,correctness,clarity
}

review 1111111 || echo 'The author pushes a fix.'
review 2222222
reviewdb export "${change[@]}" --format summary
