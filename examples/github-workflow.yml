# Needs `reviewdb` on the runner, a server that it can reach, and your agents behind ./review-agent.
name: Review

on: pull_request

permissions:
  contents: read

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  REVIEWDB_URL: ${{ vars.REVIEWDB_URL }}
  PROJECT: ${{ github.repository }}
  REVIEW: ${{ github.event.pull_request.number }}
  COMMIT: ${{ github.event.pull_request.head.sha }}

defaults:
  run:
    shell: bash

jobs:
  # The head and its diff come first, so that a force-push or a rebase is known for what it is.
  head:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
          fetch-depth: 0
          persist-credentials: false
      - name: Name the head, and store its diff
        env:
          REVIEWDB_TOKEN: ${{ secrets.REVIEWDB_TOKEN }}
          BASE: ${{ github.event.pull_request.base.sha }}
        run: reviewdb start --base "$BASE" --agents security,correctness,clarity

  agent:
    needs: head
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        agent: [security, correctness, clarity]
    env:
      AGENT: ${{ matrix.agent }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
          fetch-depth: 0
          persist-credentials: false
      - name: Fetch the brief
        env:
          REVIEWDB_TOKEN: ${{ secrets.REVIEWDB_TOKEN }}
        run: reviewdb brief --project "$PROJECT" --review "$REVIEW" --agent "$AGENT" >"$RUNNER_TEMP/brief.md"
      # The agent reads the change's code, so it gets no token.
      - name: Review
        id: review
        continue-on-error: true
        run: ./review-agent "$AGENT" <"$RUNNER_TEMP/brief.md" >"$RUNNER_TEMP/output"
      - name: Submit
        env:
          REVIEWDB_TOKEN: ${{ secrets.REVIEWDB_TOKEN }}
          TITLE: ${{ github.event.pull_request.title }}
          OUTCOME: ${{ steps.review.outcome }}
        run: |
          flags=(--project "$PROJECT" --review "$REVIEW" --agent "$AGENT" --commit "$COMMIT" --root "$PWD" --title "$TITLE")
          [ "$OUTCOME" = success ] || flags+=(--error 'the agent exited with an error')
          reviewdb submit "$RUNNER_TEMP/output" "${flags[@]}"

  gate:
    needs: agent
    # GitHub counts a skipped check as passed, so this one always runs.
    if: always()
    runs-on: self-hosted
    permissions:
      contents: read
      pull-requests: write
    env:
      REVIEWDB_TOKEN: ${{ secrets.REVIEWDB_TOKEN }}
      GH_TOKEN: ${{ github.token }}
      AGENTS: security,correctness,clarity
    steps:
      - name: Post the review
        run: |
          reviewdb export --project "$PROJECT" --review "$REVIEW" --commit "$COMMIT" --agents "$AGENTS" \
            --format github --event COMMENT |
            gh api "repos/$PROJECT/pulls/$REVIEW/reviews" --input - >/dev/null
      - name: Gate
        if: always()
        run: reviewdb gate --project "$PROJECT" --review "$REVIEW" --commit "$COMMIT" --agents "$AGENTS"
