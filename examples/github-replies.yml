# Acts on replies in the threads, and on the merge. It checks nothing out, and runs no code of the change.
name: Review replies
on:
  pull_request_review_comment: {types: [created]}
  pull_request_target: {types: [closed, reopened]}
permissions: {contents: write, pull-requests: write, statuses: write}
concurrency: replies-${{ github.event.pull_request.number }}
jobs:
  publish:
    runs-on: self-hosted
    steps:
      - run: reviewdb publish
        env:
          REVIEWDB_URL: ${{ vars.REVIEWDB_URL }}
          REVIEWDB_TOKEN: ${{ secrets.REVIEWDB_TRIAGE_TOKEN }}
          GITHUB_TOKEN: ${{ github.token }}
