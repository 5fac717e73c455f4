#!/usr/bin/env bash
# Stands in for a review agent: reads the brief on standard input, and prints a review.
# Usage: stand-in-agent.sh security|correctness|clarity
set -euo pipefail
here=$(dirname "$0")
brief=$(cat)

if [ "$1" = clarity ]; then
  echo '[{"file": "src/orders.py", "line": 12, "severity": "nit", "category": "simplify",
          "message": "Rename tmp2 to discounted_total.", "why": "The name hides what it holds."}]'
elif grep -qE 'Nothing is open|None of your findings is open' <<<"$brief"; then
  cat "$here/$1".*
else
  # The author has been busy: call every critical or high finding in the brief fixed.
  fixed=$(sed -nE 's/^- .([0-9a-f-]{36}). \((critical|high)\).*/{"id": "\1", "status": "fixed"}/p' <<<"$brief" | paste -sd, -)
  echo "{\"verdict\": \"APPROVED\", \"findings\": [], \"previous_findings\": [$fixed]}"
fi
