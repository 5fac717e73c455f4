# The runner needs reviewdb and your review-agent. Make the status "reviewdb" the required check.
name: Review
on: pull_request
permissions: {contents: write, pull-requests: write, statuses: write}
concurrency: {group: "review-${{ github.event.number }}", cancel-in-progress: true}
env:
  REVIEWDB_URL: ${{ vars.REVIEWDB_URL }}
  REVIEWDB_TOKEN: ${{ secrets.REVIEWDB_SUBMIT_TOKEN }}
jobs:
  review:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - run: reviewdb start --base "origin/$GITHUB_BASE_REF" --agents security,correctness
      - name: Review, with an agent that is not from the pull request and gets no token
        run: |
          for agent in security correctness; do
            failure=()
            reviewdb brief --agent "$agent" >"$RUNNER_TEMP/brief"
            env -u REVIEWDB_TOKEN review-agent "$agent" <"$RUNNER_TEMP/brief" >"$RUNNER_TEMP/output" ||
              failure=(--error "it exited with $?")
            reviewdb submit "$RUNNER_TEMP/output" --agent "$agent" "${failure[@]}" || continue
          done
      - run: reviewdb publish
        if: ${{ !cancelled() }}
        env: {GITHUB_TOKEN: "${{ github.token }}"}
      - run: reviewdb gate
