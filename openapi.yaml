openapi: 3.1.0
info:
  title: reviewdb
  description: A system of record for code review by AI agents. Each operation lists the roles that may call it, and `admin` may call all. A database that never had a token needs none. An unknown parameter is a 400.
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
  version: 0.2.0
paths:
  /api/v1/caller:
    get:
      tags:
      - projects
      summary: Read your own name and role
      operationId: get_caller
      responses:
        '200':
          description: The caller
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CallerView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/events:
    get:
      tags:
      - audit
      summary: Read the audit log
      operationId: list_events
      parameters:
      - name: project
        in: query
        description: Its own events, and those of its reviews.
        required: false
        schema:
          type: string
      - name: review
        in: query
        required: false
        schema:
          type: string
      - name: finding
        in: query
        required: false
        schema:
          type: string
          format: uuid
      - name: type
        in: query
        description: One or more, with commas.
        required: false
        schema:
          type: string
        example: finding.dismissed,round.overridden
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Oldest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/findings:
    get:
      tags:
      - findings
      summary: Search findings
      description: A cursor neither skips nor repeats a finding while results arrive, even one whose severity changes meanwhile.
      operationId: list_findings
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: review
        in: query
        required: false
        schema:
          type: string
      - name: review_state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: status
        in: query
        description: Any of `open`, `fixed`, `absent` and `dismissed`, with commas between.
        required: false
        schema:
          type: string
        example: open
      - name: severity
        in: query
        description: Any of `info`, `low`, `medium`, `high` and `critical`, with commas between.
        required: false
        schema:
          type: string
        example: high,critical
      - name: category
        in: query
        description: In any letter case.
        required: false
        schema:
          type: string
      - name: agent
        in: query
        required: false
        schema:
          type: string
      - name: file
        in: query
        description: The start of the path. Give it up to 100 times, for the findings that match any.
        required: false
        schema:
          type: array
          items:
            type: string
      - name: path
        in: query
        description: Exactly this file.
        required: false
        schema:
          type: string
      - name: folder
        in: query
        description: The files in exactly this folder, and not in those below it.
        required: false
        schema:
          type: string
      - name: reason
        in: query
        description: Why it is dismissed.
        required: false
        schema:
          $ref: '#/components/schemas/Dismissal'
      - name: without_false_positives
        in: query
        description: Leaves out those that are dismissed as such, as hotspots do.
        required: false
        schema:
          type: boolean
      - name: review_since
        in: query
        description: Its review started at or after this, which is how statistics take `since`.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which the dates begin. `UTC` by default.
        required: false
        schema:
          type: string
      - name: id
        in: query
        description: The last digits of the id, up to 12.
        required: false
        schema:
          type: string
      - name: q
        in: query
        description: |-
          Words that must all occur, in any form, in what agents wrote or in the path. Letter
          case means nothing, and nor does punctuation, except in names such as `C++`.
        required: false
        schema:
          type: string
      - name: since
        in: query
        description: A date or a timestamp. Inclusive, on `opened_at`.
        required: false
        schema:
          type: string
      - name: until
        in: query
        description: Exclusive.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: '`-opened_at` by default.'
        required: false
        schema:
          $ref: '#/components/schemas/FindingSort'
      - name: format
        in: query
        description: '`csv` streams every row, and takes no notice of `limit`.'
        required: false
        schema:
          $ref: '#/components/schemas/ListFormat'
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The findings
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingPage'
            text/csv:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/findings/{id}:
    get:
      tags:
      - findings
      summary: Read a finding
      description: The id of a merged finding gives the one that it was merged into.
      operationId: get_finding
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: as_of
        in: query
        description: |-
          A timestamp. Answers with the statuses, severities and verdicts recorded then, by the
          server's clock.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The finding, with its occurrences and history
          headers:
            ETag:
              schema:
                type: string
              description: For If-Match on triage
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingDetail'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
    patch:
      tags:
      - triage
      summary: Triage or comment on a finding
      description: A `submit` token may only comment.
      operationId: update_finding
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: If-Match
        in: header
        description: The ETag of the finding or the round, as it was read; 412 if that has changed.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: The same request again under this key changes nothing more; another request gets 422.
        required: false
        schema:
          type:
          - string
          - 'null'
          maxLength: 255
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FindingPatch'
        required: true
      responses:
        '200':
          description: The finding
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingDetail'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
        - triage
  /api/v1/findings/{id}/merge:
    post:
      tags:
      - triage
      summary: Merge a finding into another
      operationId: merge_finding
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: If-Match
        in: header
        description: The ETag of the finding or the round, as it was read; 412 if that has changed.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: The same request again under this key changes nothing more; another request gets 422.
        required: false
        schema:
          type:
          - string
          - 'null'
          maxLength: 255
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Merge'
        required: true
      responses:
        '200':
          description: The merged finding
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingDetail'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/findings/{id}/similar:
    get:
      tags:
      - findings
      summary: List a finding's near misses
      description: |-
        Findings of the same review that are like this one, and were not joined to it. Merge one that is
        the same problem.
      operationId: list_similar_findings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: The likest first, on one page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_SimilarFinding'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/findings/{id}/split:
    post:
      tags:
      - triage
      summary: Split occurrences off a finding
      operationId: split_finding
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: If-Match
        in: header
        description: The ETag of the finding or the round, as it was read; 412 if that has changed.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: The same request again under this key changes nothing more; another request gets 422.
        required: false
        schema:
          type:
          - string
          - 'null'
          maxLength: 255
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Split'
        required: true
      responses:
        '201':
          description: The new finding, which inherits no triage
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FindingDetail'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/projects:
    get:
      tags:
      - projects
      summary: List projects
      operationId: list_projects
      parameters:
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: By name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ProjectView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/projects/{project}:
    get:
      tags:
      - projects
      summary: Read a project's settings
      operationId: get_project
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      responses:
        '200':
          description: The project
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProjectView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
    delete:
      tags:
      - audit
      summary: Delete a project
      description: |-
        Its reviews go one by one, and then its settings and webhooks. If the request is cut short,
        repeat it.
      operationId: delete_project
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: reason
        in: query
        description: Why, for the tombstone and the audit log.
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Deleted
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
    patch:
      tags:
      - projects
      summary: Create a project, rename it, or change its settings
      operationId: update_project
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SettingsPatch'
          application/toml:
            schema:
              $ref: '#/components/schemas/RavenToml'
        required: true
      responses:
        '200':
          description: The project
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProjectView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
  /api/v1/projects/{project}/brief:
    get:
      tags:
      - projects
      summary: Read the brief for some files
      description: What was merged while still open, what keeps coming back, and what not to raise again.
      operationId: get_brief_for_files
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: file
        in: query
        description: A path in the repository. Give it once for each file, up to 1,000 times.
        required: true
        schema:
          type: array
          items:
            type: string
      - name: max_chars
        in: query
        description: The greatest length, 8,000 by default.
        required: false
        schema:
          type: integer
          minimum: 200
      responses:
        '200':
          description: Markdown for a prompt, the most useful first
          content:
            text/markdown:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/projects/{project}/memory:
    get:
      tags:
      - triage
      summary: List remembered dismissals
      operationId: list_memories
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Those of the latest review first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_MemoryView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/projects/{project}/memory/{id}:
    delete:
      tags:
      - triage
      summary: Forget a dismissal
      description: Its own finding stays dismissed. What it has dismissed in reviews that are still open reopens.
      operationId: forget_memory
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '204':
          description: Forgotten
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/projects/{project}/reviews:
    get:
      tags:
      - reviews
      summary: List a project's reviews
      operationId: list_reviews
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: verdict
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/Verdict'
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Newest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReviewView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/projects/{project}/reviews/{review}:
    get:
      tags:
      - reviews
      summary: Read a review
      operationId: get_review
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: as_of
        in: query
        description: |-
          A timestamp. Answers with the statuses, severities and verdicts recorded then, by the
          server's clock.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The review
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
    delete:
      tags:
      - audit
      summary: Delete a review
      description: |-
        This cannot be undone. A tombstone stays, so that `reviewdb verify` still passes. A review that
        does not verify is a 409.
      operationId: delete_review
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: reason
        in: query
        description: Why, for the tombstone and the audit log.
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Deleted
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
    patch:
      tags:
      - reviews
      summary: Create a review, or describe it
      operationId: update_review
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReviewPatch'
        required: true
      responses:
        '200':
          description: The review
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
        - triage
  /api/v1/projects/{project}/reviews/{review}/brief:
    get:
      tags:
      - reviews
      summary: Read the brief for the next round
      description: |-
        What to recheck, what was dismissed and why, what other reviews found in its files, and how to
        answer.
      operationId: get_brief
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: agent
        in: query
        description: Asks only about the open findings that this agent reported.
        required: false
        schema:
          type: string
      - name: commit
        in: query
        description: Starts from this commit's highest round. A commit that has none starts from the latest.
        required: false
        schema:
          type: string
      - name: agents
        in: query
        description: Agents, with commas, that are expected. The brief names those that have yet to report.
        required: false
        schema:
          type: string
      - name: max_chars
        in: query
        description: |-
          What other reviews found is added only up to this length, 8,000 by default. The review's own
          findings are never left out.
        required: false
        schema:
          type: integer
          minimum: 200
      responses:
        '200':
          description: Markdown for a prompt
          content:
            text/markdown:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/projects/{project}/reviews/{review}/results:
    post:
      tags:
      - results
      summary: Post an agent's result
      description: |-
        The body is the agent's output as it is, under any Content-Type, optionally gzipped. Project, review and round are
        created on first use. The same bytes again change nothing; other bytes supersede the agent's result of the same part in that round.
      operationId: submit_result
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: agent
        in: query
        description: Else the token's agent, else the document's.
        required: false
        schema:
          type: string
        example: security
      - name: part
        in: query
        description: |-
          A shard's name. One agent's results with different parts stand together. Else SARIF's
          category.
        required: false
        schema:
          type: string
      - name: round
        in: query
        description: |-
          Else that of `commit`, else the document's, else the latest that this agent has not
          reviewed.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: commit
        in: query
        description: A new commit opens the next round.
        required: false
        schema:
          type: string
      - name: title
        in: query
        description: The review's title.
        required: false
        schema:
          type: string
      - name: model
        in: query
        required: false
        schema:
          type: string
      - name: duration_ms
        in: query
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: cost_usd
        in: query
        required: false
        schema:
          type: number
          format: double
          minimum: 0
      - name: at
        in: query
        description: When the review happened, in RFC 3339. Never later than now.
        required: false
        schema:
          type: string
      - name: root
        in: query
        description: The checkout directory, to strip from absolute paths.
        required: false
        schema:
          type: string
      - name: error
        in: query
        description: |-
          The agent failed, with this message. The body, which may be empty, is kept as its raw
          output.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Detected by default.
        required: false
        schema:
          $ref: '#/components/schemas/Format'
      - name: validation
        in: query
        description: '`standard` by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Validation'
      - name: dry_run
        in: query
        description: Answer 200 with what would happen, and store nothing.
        required: false
        schema:
          type: boolean
      - name: supersede
        in: query
        description: With `false`, answer 409 in place of superseding the agent's other result in the round.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema: {}
            example:
              verdict: BLOCKING
              findings:
              - severity: critical
                category: security
                file: src/orders.py
                line: 42
                description: The coupon code is pasted into the SQL text.
                suggestion: Bind it as a parameter.
          text/plain:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: A retry or a dry run
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Submitted'
        '201':
          description: Durably stored
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Submitted'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
  /api/v1/projects/{project}/reviews/{review}/rounds:
    post:
      tags:
      - rounds
      summary: Name the head commit
      description: |-
        Answers with the latest round if that has `commit`. Otherwise it opens the next, even for a
        commit that was seen before.
      operationId: declare_head
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: dry_run
        in: query
        description: Answer with what would happen, and store nothing.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RoundDeclaration'
            example:
              commit: 9fceb02d0ae598e95dc970b74767f19372d61af8
        required: true
      responses:
        '200':
          description: The latest round, or a dry run
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        '201':
          description: The round that was opened
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
  /api/v1/projects/{project}/reviews/{review}/rounds/{n}:
    get:
      tags:
      - rounds
      summary: Read a round
      description: '`findings` come by severity, file and line, 1,000 a page unless `limit` is lower.'
      operationId: get_round
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: n
        in: path
        description: A round's number, or `latest`.
        required: true
        schema:
          type: string
          pattern: ^([0-9]{1,9}|latest)$
        example: latest
      - name: commit
        in: query
        description: |-
          Judges this commit as it stands today: with later results on the same code, and later
          triage. It picks the round as it does for an export.
        required: false
        schema:
          type: string
      - name: agents
        in: query
        description: |-
          Agents, with commas, that must have a successful result besides those that the round
          expects.
        required: false
        schema:
          type: string
      - name: as_of
        in: query
        description: |-
          A timestamp. Answers with the statuses, severities and verdicts recorded then, by the
          server's clock.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The round
          headers:
            ETag:
              schema:
                type: string
              description: For If-Match on an override
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
    put:
      tags:
      - rounds
      summary: Declare a round
      operationId: declare_round
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: n
        in: path
        description: A round's number, or `latest`.
        required: true
        schema:
          type: string
          pattern: ^([0-9]{1,9}|latest)$
        example: latest
      - name: dry_run
        in: query
        description: Answer with what would happen, and store nothing.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RoundDeclaration'
        required: true
      responses:
        '200':
          description: The round
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
  /api/v1/projects/{project}/reviews/{review}/rounds/{n}/diff:
    put:
      tags:
      - rounds
      summary: Store a round's diff
      description: |-
        It gives the files reviewed, renames, each finding's `in_diff`, and whether the code has changed. Send it before the
        results, so that they are matched with its help.
      operationId: put_diff
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: n
        in: path
        description: A round's number, or `latest`.
        required: true
        schema:
          type: string
          pattern: ^([0-9]{1,9}|latest)$
        example: latest
      - name: incremental
        in: query
        description: The diff holds only what changed since an earlier round, and only its files were reviewed.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          text/plain:
            schema:
              type: string
            example: |
              --- a/src/orders.py
              +++ b/src/orders.py
              @@ -42 +42 @@
              -old
              +new
        required: true
      responses:
        '200':
          description: The round
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
  /api/v1/projects/{project}/reviews/{review}/rounds/{n}/export:
    get:
      tags:
      - rounds
      summary: Export a round
      operationId: export_round
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: n
        in: path
        description: A round's number, or `latest`.
        required: true
        schema:
          type: string
          pattern: ^([0-9]{1,9}|latest)$
        example: latest
      - name: format
        in: query
        required: true
        schema:
          $ref: '#/components/schemas/ExportFormat'
      - name: agent
        in: query
        description: 'For `panel` and `panel-md`: one agent''s review, in place of the whole round''s.'
        required: false
        schema:
          type: string
      - name: event
        in: query
        description: 'For `github`: in place of the one that follows from the verdict.'
        required: false
        schema:
          $ref: '#/components/schemas/GithubEvent'
      - name: commit
        in: query
        description: |-
          With `latest`, exports this commit's highest round, and answers 404 if it has none. With a
          number, answers 409 if that round is not of this commit.
        required: false
        schema:
          type: string
      - name: agents
        in: query
        description: |-
          Agents, with commas, that must have a successful result besides those that the round
          expects.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The export
          content:
            application/json:
              schema: {}
            application/sarif+json:
              schema: {}
            text/markdown:
              schema:
                type: string
            text/csv:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/projects/{project}/reviews/{review}/rounds/{n}/override:
    post:
      tags:
      - triage
      summary: Override a round's verdict
      description: |-
        An override that improves the verdict holds until another result arrives for this round or an
        earlier one. One that makes it worse holds, in later rounds too, until a person lifts or
        replaces it.
      operationId: override_round
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: n
        in: path
        description: A round's number, or `latest`.
        required: true
        schema:
          type: string
          pattern: ^([0-9]{1,9}|latest)$
        example: latest
      - name: If-Match
        in: header
        description: The ETag of the finding or the round, as it was read; 412 if that has changed.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: The same request again under this key changes nothing more; another request gets 422.
        required: false
        schema:
          type:
          - string
          - 'null'
          maxLength: 255
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewOverride'
        required: true
      responses:
        '200':
          description: The round
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
    delete:
      tags:
      - triage
      summary: Lift an override
      description: Ends the override that is in force in this round, so that the rules decide again.
      operationId: lift_override
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: review
        in: path
        description: One change under review. `PR-38` and `#38` mean `38`.
        required: true
        schema:
          type: string
        example: '38'
      - name: n
        in: path
        description: A round's number, or `latest`.
        required: true
        schema:
          type: string
          pattern: ^([0-9]{1,9}|latest)$
        example: latest
      - name: If-Match
        in: header
        description: The ETag of the finding or the round, as it was read; 412 if that has changed.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: Idempotency-Key
        in: header
        description: The same request again under this key changes nothing more; another request gets 422.
        required: false
        schema:
          type:
          - string
          - 'null'
          maxLength: 255
      responses:
        '200':
          description: The round
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoundView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/projects/{project}/suppressions:
    get:
      tags:
      - triage
      summary: List suppression rules
      operationId: list_suppressions
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Oldest first, expired ones included
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Suppression'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
    post:
      tags:
      - triage
      summary: Add a suppression rule
      description: It applies to rounds that open from now on.
      operationId: create_suppression
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSuppression'
        required: true
      responses:
        '201':
          description: The rule
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suppression'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/projects/{project}/suppressions/{id}:
    delete:
      tags:
      - triage
      summary: Delete a suppression rule
      description: Rounds that are already open keep it.
      operationId: delete_suppression
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '204':
          description: Deleted
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/projects/{project}/webhooks:
    get:
      tags:
      - webhooks
      summary: List webhooks
      operationId: list_webhooks
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Oldest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_WebhookView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
    post:
      tags:
      - webhooks
      summary: Add a webhook
      description: It is told of what happens from now on, in messages that follow Standard Webhooks.
      operationId: create_webhook
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewWebhook'
        required: true
      responses:
        '201':
          description: The webhook, with its secret
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
  /api/v1/projects/{project}/webhooks/{id}:
    delete:
      tags:
      - webhooks
      summary: Delete a webhook
      description: Its messages that have not arrived are dropped.
      operationId: delete_webhook
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '204':
          description: Deleted
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
  /api/v1/projects/{project}/webhooks/{id}/failures:
    get:
      tags:
      - webhooks
      summary: List a webhook's failures
      description: These are the messages that have failed, and have not arrived since.
      operationId: list_webhook_failures
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Oldest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_FailedDelivery'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
  /api/v1/projects/{project}/webhooks/{id}/retry:
    post:
      tags:
      - webhooks
      summary: Send a webhook's failures again
      description: This also turns on a webhook whose receiver had answered 410.
      operationId: retry_webhook
      parameters:
      - name: project
        in: path
        description: A repository, such as `shop` or `acme/shop`.
        required: true
        schema:
          type: string
        example: shop
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Retry'
        required: true
      responses:
        '200':
          description: They are due
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retried'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
  /api/v1/redactions:
    post:
      tags:
      - audit
      summary: Erase a text everywhere
      description: It becomes `[REDACTED]`, and the database is compacted, which holds up writes. This cannot be undone.
      operationId: redact
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Redaction'
        required: true
      responses:
        '200':
          description: The text is gone from every row
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Redacted'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - admin
  /api/v1/results/{id}:
    get:
      tags:
      - results
      summary: Read a result
      operationId: get_result
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: The result
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResultView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/results/{id}/raw:
    get:
      tags:
      - results
      summary: Read a result's exact bytes
      operationId: get_raw
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: As sent, after decompression
          content:
            text/plain:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/results/{id}/retract:
    post:
      tags:
      - triage
      summary: Retract a result
      description: It stays in the record, and the rules ignore it. What it had superseded stands again.
      operationId: retract_result
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRetraction'
        required: true
      responses:
        '200':
          description: The result
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResultView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - triage
  /api/v1/results/{id}/verbose:
    get:
      tags:
      - results
      summary: Read a result's verbose Markdown
      operationId: get_verbose
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      responses:
        '200':
          description: The Markdown
          content:
            text/markdown:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
    put:
      tags:
      - results
      summary: Store a result's verbose Markdown
      description: 'Each `## S1: …` section attaches to the occurrence with that local id.'
      operationId: put_verbose
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          format: uuid
      requestBody:
        content:
          text/markdown:
            schema:
              type: string
            example: |
              ## S1: SQL injection

              The code reaches the query unescaped.
        required: true
      responses:
        '200':
          description: The result
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResultView'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - submit
  /api/v1/reviews:
    get:
      tags:
      - reviews
      summary: Search reviews
      description: |-
        Across the projects that the caller may see. Each filter on the merge leaves out the reviews
        that have none.
      operationId: search_reviews
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: verdict
        in: query
        description: As it is now.
        required: false
        schema:
          $ref: '#/components/schemas/Verdict'
      - name: author
        in: query
        required: false
        schema:
          type: string
      - name: q
        in: query
        description: A number, or a part of a name or a title, in any letter case.
        required: false
        schema:
          type: string
      - name: held_back
        in: query
        description: It is open, and is not approved.
        required: false
        schema:
          type: boolean
      - name: started_since
        in: query
        description: It started at or after this, which is how statistics take `since`.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which the dates begin. `UTC` by default.
        required: false
        schema:
          type: string
      - name: merged_since
        in: query
        description: A date or a timestamp. Inclusive.
        required: false
        schema:
          type: string
      - name: merged_until
        in: query
        description: Exclusive.
        required: false
        schema:
          type: string
      - name: merge_verdict
        in: query
        description: The verdict at the merge.
        required: false
        schema:
          $ref: '#/components/schemas/Verdict'
      - name: overridden
        in: query
        description: Whether an override was in force at the merge.
        required: false
        schema:
          type: boolean
      - name: open_at_merge
        in: query
        description: A finding of this severity or above was open at the merge.
        required: false
        schema:
          $ref: '#/components/schemas/Severity'
      - name: exceptions
        in: query
        description: |-
          Whether any of these held at the merge: an override, no approval, an incomplete round, a
          commit that was not reviewed, or an open finding. `open_at_merge` then only says which open
          findings count.
        required: false
        schema:
          type: boolean
      - name: format
        in: query
        description: '`csv` streams every row, and takes no notice of `limit`.'
        required: false
        schema:
          $ref: '#/components/schemas/ListFormat'
      - name: limit
        in: query
        description: 50 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: That with the latest activity first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReviewView'
            text/csv:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/stats/agents:
    get:
      tags:
      - statistics
      summary: Scorecards, by agent and by model
      operationId: get_agent_stats
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: review_state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: since
        in: query
        description: A date or a timestamp, inclusive. By default, the earliest review.
        required: false
        schema:
          type: string
      - name: until
        in: query
        description: Exclusive. By default, now.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which days begin. `UTC` by default.
        required: false
        schema:
          type: string
        example: Europe/Paris
      - name: interval
        in: query
        description: Gives each scorecard its `points`.
        required: false
        schema:
          $ref: '#/components/schemas/Interval'
      responses:
        '200':
          description: Of the reviews that started in the range
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scorecards'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/stats/hotspots:
    get:
      tags:
      - statistics
      summary: Files, folders and categories that recur
      operationId: get_hotspots
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: review_state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: since
        in: query
        description: A date or a timestamp, inclusive. By default, the earliest review.
        required: false
        schema:
          type: string
      - name: until
        in: query
        description: Exclusive. By default, now.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which days begin. `UTC` by default.
        required: false
        schema:
          type: string
        example: Europe/Paris
      - name: limit
        in: query
        description: For each list. 20 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      responses:
        '200':
          description: Of the reviews that started in the range
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Hotspots'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/stats/recurring:
    get:
      tags:
      - statistics
      summary: Kinds of problem that recur
      description: Findings are grouped across files and reviews by the words of their titles.
      operationId: get_recurring
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: review_state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: since
        in: query
        description: A date or a timestamp, inclusive. By default, the earliest review.
        required: false
        schema:
          type: string
      - name: until
        in: query
        description: Exclusive. By default, now.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which days begin. `UTC` by default.
        required: false
        schema:
          type: string
        example: Europe/Paris
      - name: limit
        in: query
        description: For each list. 20 by default.
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
      responses:
        '200':
          description: Of the latest 5,000 findings that were opened in the range
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recurring'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/stats/reviews:
    get:
      tags:
      - statistics
      summary: Verdicts, rounds to approval and time to fix, over time
      operationId: get_review_stats
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: review_state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: since
        in: query
        description: A date or a timestamp, inclusive. By default, the earliest review.
        required: false
        schema:
          type: string
      - name: until
        in: query
        description: Exclusive. By default, now.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which days begin. `UTC` by default.
        required: false
        schema:
          type: string
        example: Europe/Paris
      - name: interval
        in: query
        description: '`day` by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Interval'
      - name: min_severity
        in: query
        description: '`merged_with_open_findings` leaves out milder findings.'
        required: false
        schema:
          $ref: '#/components/schemas/Severity'
      responses:
        '200':
          description: For the whole range, and for each bucket
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewStats'
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /api/v1/trends:
    get:
      tags:
      - statistics
      summary: Findings opened and closed over time
      description: Each move counts on the day that it happened, under today's grouping and severity. No bucket is left out.
      operationId: get_trends
      parameters:
      - name: project
        in: query
        required: false
        schema:
          type: string
      - name: review_state
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ReviewState'
      - name: since
        in: query
        description: A date or a timestamp, inclusive. By default, the earliest review.
        required: false
        schema:
          type: string
      - name: until
        in: query
        description: Exclusive. By default, now.
        required: false
        schema:
          type: string
      - name: tz
        in: query
        description: The IANA time zone in which days begin. `UTC` by default.
        required: false
        schema:
          type: string
        example: Europe/Paris
      - name: interval
        in: query
        description: '`day` by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Interval'
      - name: group_by
        in: query
        description: Series by agent overlap, as a finding counts for each of its agents.
        required: false
        schema:
          $ref: '#/components/schemas/GroupBy'
      - name: severity
        in: query
        description: One or more, with commas between.
        required: false
        schema:
          type: string
      - name: category
        in: query
        required: false
        schema:
          type: string
      - name: agent
        in: query
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: '`csv` gives flat rows.'
        required: false
        schema:
          $ref: '#/components/schemas/ListFormat'
      responses:
        '200':
          description: At most 5,000 points a series
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Trends'
            text/csv:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /healthz:
    get:
      tags:
      - operations
      summary: The process is running
      operationId: health
      responses:
        '200':
          description: Alive
          content:
            text/plain:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - {}
  /metrics:
    get:
      tags:
      - operations
      summary: Prometheus metrics
      operationId: metrics
      responses:
        '200':
          description: The metrics
          content:
            text/plain:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - token:
        - read
  /readyz:
    get:
      tags:
      - operations
      summary: The database answers
      operationId: readiness
      responses:
        '200':
          description: Ready
          content:
            text/plain:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Refused'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - {}
components:
  schemas:
    CallerView:
      type: object
      required:
      - name
      - role
      - has_token
      properties:
        name:
          type: string
          description: The actor in events.
        role:
          $ref: '#/components/schemas/Role'
        project:
          type:
          - string
          - 'null'
        agent:
          type:
          - string
          - 'null'
        has_token:
          type: boolean
          description: False on a database that never had a token.
    Change:
      type: string
      description: What a round did to a finding.
      enum:
      - new
      - persisting
      - carried
      - reopened
      - fixed
      - absent
      - dismissed
    Confidence:
      type: string
      enum:
      - low
      - medium
      - high
    Cost:
      type: object
      required:
      - total_usd
      - results
      - fixed
      properties:
        total_usd:
          type: number
          format: double
        results:
          type: integer
          format: int64
          description: The results that stated a cost.
          minimum: 0
        fixed:
          type: integer
          format: int64
          description: The fixed findings of the reviews that those results are in.
          minimum: 0
        usd_per_fixed:
          type:
          - number
          - 'null'
          format: double
    Dedup:
      type: string
      enum:
      - similar
      - exact
    Dismissal:
      type: string
      description: Why a finding was dismissed.
      enum:
      - false_positive
      - wont_fix
      - deferred
    EventPage:
      type: object
      required:
      - items
      - resume_cursor
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/EventView'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        resume_cursor:
          type: string
          description: Always set. A poller that passes it as `cursor` never misses or repeats an event.
    EventType:
      type: string
      enum:
      - result.submitted
      - result.verbose_stored
      - result.retracted
      - round.declared
      - round.diff_stored
      - round.overridden
      - round.override_lifted
      - review.updated
      - review.deleted
      - finding.dismissed
      - finding.fixed
      - finding.reopened
      - finding.commented
      - finding.severity_changed
      - finding.merged
      - finding.split
      - memory.forgotten
      - project.created
      - project.updated
      - project.renamed
      - project.deleted
      - tombstone.created
      - suppression.created
      - suppression.deleted
      - webhook.created
      - webhook.deleted
      - token.created
      - token.revoked
      - text.redacted
    EventView:
      type: object
      description: One write. `hash` is the SHA-256, in hex, of `prev_hash` followed by `hashed`.
      required:
      - id
      - seq
      - type
      - actor
      - received_at
      - findings
      - changes
      - prev_hash
      - hash
      - hashed
      properties:
        id:
          type: integer
          format: int64
          description: Its place among all events.
        seq:
          type: integer
          description: Its place in its chain, from 0.
          minimum: 0
        type:
          $ref: '#/components/schemas/EventType'
        actor:
          type: string
        received_at:
          type: string
          format: date-time
        project:
          type:
          - string
          - 'null'
        review:
          type:
          - string
          - 'null'
        round:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        agent:
          type:
          - string
          - 'null'
        result:
          type:
          - string
          - 'null'
          format: uuid
        findings:
          type: array
          items:
            type: string
            format: uuid
          description: The findings that a person acted on.
        reason:
          type:
          - string
          - 'null'
        comment:
          type:
          - string
          - 'null'
        changes:
          type: object
          description: The new `state` and `verdict`, the `rounds` and `findings` that changed, the rounds' `reasons`, and other `details`.
        prev_hash:
          type: string
        hash:
          type: string
        hashed:
          type: string
    ExportFormat:
      type: string
      enum:
      - summary
      - comments
      - github
      - gitlab
      - raven
      - panel
      - panel-md
      - code-quality
      - sarif
      - rdjson
      - csv
    FailedDelivery:
      type: object
      required:
      - id
      - type
      - event
      - review
      - failures
      properties:
        id:
          type: string
          format: uuid
          description: Its `webhook-id`.
        type:
          $ref: '#/components/schemas/WebhookType'
        event:
          type: integer
          format: int64
          description: The id of the event that it tells of.
        review:
          type: string
        failures:
          type: integer
          format: int32
          minimum: 0
        error:
          type:
          - string
          - 'null'
          description: Of its last attempt.
        failed_at:
          type:
          - string
          - 'null'
          format: date-time
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null once it has been given up.
    Fault:
      type: object
      description: One thing that is wrong with a request.
      required:
      - pointer
      - message
      properties:
        pointer:
          type: string
          description: JSON Pointer into the body. Empty for the whole body and for parameters.
          example: /findings/0/severity
        message:
          type: string
    FindingDetail:
      allOf:
      - $ref: '#/components/schemas/FindingView'
      - type: object
        required:
        - remembered
        - precedents
        - regression
        - occurrences
        - history
        properties:
          resembles:
            type:
            - string
            - 'null'
            format: uuid
            description: A dismissed finding that this one was like when it arrived, but not surely the same as.
          remembered:
            type: boolean
            description: Its dismissal holds in later reviews too.
          precedents:
            type: array
            items:
              $ref: '#/components/schemas/Precedent'
            description: The same problem in earlier reviews, the best match first. Empty with `as_of`.
          regression:
            type: boolean
            description: One of its precedents was fixed and merged.
          occurrences:
            type: array
            items:
              $ref: '#/components/schemas/OccurrenceView'
            description: Those that count, by round. Superseded ones are in `history`, and in their results.
          history:
            type: array
            items:
              $ref: '#/components/schemas/HistoryEntry'
            description: Oldest first.
    FindingOutcomes:
      type: object
      required:
      - reported
      - fixed
      - false_positive
      - dismissed
      - open
      properties:
        reported:
          type: integer
          format: int64
          description: Distinct findings, however often each was repeated.
          minimum: 0
        fixed:
          $ref: '#/components/schemas/Rate'
        false_positive:
          $ref: '#/components/schemas/Rate'
        dismissed:
          $ref: '#/components/schemas/Rate'
        open:
          $ref: '#/components/schemas/Rate'
    FindingPage:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/FindingView'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        ignored_words:
          type: array
          items:
            type: string
          description: The words of `q` that are too short or too common to be searched for, if there are any.
    FindingPatch:
      type: object
      properties:
        status:
          oneOf:
          - $ref: '#/components/schemas/Status'
            description: '`dismissed`, `fixed` or `open`. Leave it out to keep the status.'
          - type: 'null'
        severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: It holds until an agent calls the finding worse than both this and what agents had said.
          - type: 'null'
        reason:
          type:
          - string
          - 'null'
          description: |-
            A dismissal needs `false_positive`, `wont_fix` or `deferred`. With another status or a
            severity, any words.
        comment:
          type:
          - string
          - 'null'
        remember:
          type:
          - boolean
          - 'null'
          description: |-
            With a dismissal: the same problem arrives dismissed in later reviews. By default, it does
            where the project's setting `remember` lists the reason.
        on_behalf_of:
          type:
          - string
          - 'null'
          description: Whose words the caller passes on. The actor is then this name, `via`, and the token's name.
          example: github:octocat
        source:
          type:
          - string
          - 'null'
          description: Names the message that is passed on. A review takes each source once, and ignores it after.
          example: github:comment/1296269
      additionalProperties: false
      example:
        status: dismissed
        reason: false_positive
        comment: The gateway validates it.
    FindingSort:
      type: string
      description: A leading `-` sorts from the highest down. Equal severities go by `opened_at`.
      enum:
      - -opened_at
      - opened_at
      - -severity
      - severity
    FindingView:
      type: object
      description: |-
        One problem in a review. Its words are those of its most severe occurrence in the last round
        that reported it.
      required:
      - id
      - project
      - review
      - key
      - status
      - severity
      - category
      - file
      - line
      - end_line
      - title
      - description
      - suggestion
      - agents
      - first_round
      - last_round
      - opened_at
      - out_of_scope
      - high_risk
      - superseded
      properties:
        id:
          type: string
          format: uuid
        project:
          type: string
        review:
          type: string
        key:
          type: string
          example: main.go:42:security
        status:
          $ref: '#/components/schemas/Status'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Dismissal'
            description: Why it is dismissed.
          - type: 'null'
        severity:
          $ref: '#/components/schemas/Severity'
        category:
          type: string
        file:
          type: string
          description: Empty where no agent named one.
        line:
          type: integer
          format: int32
          description: 0 means the whole file.
          minimum: 0
        end_line:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        description:
          type: string
        suggestion:
          type: string
        confidence:
          oneOf:
          - $ref: '#/components/schemas/Confidence'
          - type: 'null'
        scope:
          type:
          - string
          - 'null'
        verify:
          type:
          - string
          - 'null'
        see_verbose:
          type:
          - boolean
          - 'null'
        local_id:
          type:
          - string
          - 'null'
        agents:
          type: array
          items:
            type: string
        first_round:
          type: integer
          format: int32
          minimum: 0
        last_round:
          type: integer
          format: int32
          minimum: 0
        opened_at:
          type: string
          format: date-time
        closed_at:
          type:
          - string
          - 'null'
          format: date-time
        in_diff:
          type:
          - boolean
          - 'null'
          description: Null without a diff.
        out_of_scope:
          type: boolean
        high_risk:
          type: boolean
        superseded:
          type: boolean
          description: It rests only on superseded or retracted results, and is in no list or count.
    Format:
      type: string
      enum:
      - raven
      - panel
      - code-quality
      - sarif
      - rdjson
      - checkstyle
      - generic
      - markdown
    GateOn:
      type: string
      description: Which open findings count towards a verdict, by where they are in the round's diff.
      enum:
      - all
      - changed_files
      - changed_lines
    GithubEvent:
      type: string
      enum:
      - APPROVE
      - REQUEST_CHANGES
      - COMMENT
    GroupBy:
      type: string
      enum:
      - severity
      - category
      - agent
      - project
    HistoryEntry:
      type: object
      required:
      - type
      - at
      - round
      - message
      properties:
        type:
          $ref: '#/components/schemas/HistoryType'
        at:
          type: string
          format: date-time
        round:
          type: integer
          format: int32
          minimum: 0
        actor:
          type:
          - string
          - 'null'
          description: An agent or a person. Null where the rules decided.
        message:
          type: string
          description: What happened, in a sentence.
        comment:
          type:
          - string
          - 'null'
          description: The agent's or the person's own words.
        status:
          oneOf:
          - $ref: '#/components/schemas/Status'
            description: Set where this moved the finding.
          - type: 'null'
        reason:
          oneOf:
          - $ref: '#/components/schemas/Dismissal'
          - type: 'null'
        severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
          - type: 'null'
        related:
          type:
          - string
          - 'null'
          format: uuid
          description: The result, suppression rule or other finding involved.
        source:
          type:
          - string
          - 'null'
          description: Where it was said, if that was in another system.
    HistoryType:
      type: string
      enum:
      - reported
      - superseded
      - retracted
      - resembles
      - declared
      - opened
      - reopened
      - fixed
      - absent
      - dismissed
      - forgotten
      - severity_changed
      - commented
      - merged
      - split
    Hotspot:
      type: object
      required:
      - name
      - reviews
      - findings
      - open
      - severe
      properties:
        name:
          type: string
        project:
          type:
          - string
          - 'null'
          description: Null for a category, which is counted across projects.
        reviews:
          type: integer
          format: int32
          minimum: 0
        findings:
          type: integer
          format: int32
          minimum: 0
        open:
          type: integer
          format: int32
          minimum: 0
        severe:
          type: integer
          format: int32
          description: High or critical.
          minimum: 0
    Hotspots:
      type: object
      description: Each list is sorted by reviews, then findings. False positives are left out.
      required:
      - files
      - folders
      - categories
      properties:
        files:
          type: array
          items:
            $ref: '#/components/schemas/Hotspot'
        folders:
          type: array
          items:
            $ref: '#/components/schemas/Hotspot'
          description: A file counts in the folder that holds it, not in those above.
        categories:
          type: array
          items:
            $ref: '#/components/schemas/Hotspot'
    Interval:
      type: string
      description: Weeks begin on Monday.
      enum:
      - day
      - week
      - month
    ListFormat:
      type: string
      enum:
      - json
      - csv
    MatchedBy:
      type: string
      description: How an occurrence joined its finding.
      enum:
      - key
      - text
      - id
    MemoryView:
      type: object
      description: A dismissal that holds in later reviews.
      required:
      - id
      - review
      - file
      - line
      - title
      - severity
      - reason
      - actor
      - at
      - applied
      properties:
        id:
          type: string
          format: uuid
          description: The id of the finding that was dismissed.
        review:
          type: string
        file:
          type: string
        line:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        severity:
          $ref: '#/components/schemas/Severity'
          description: The highest severity that it covers.
        reason:
          $ref: '#/components/schemas/Dismissal'
        comment:
          type:
          - string
          - 'null'
        actor:
          type: string
        at:
          type: string
          format: date-time
        applied:
          type: integer
          description: How many findings of other reviews it has dismissed.
          minimum: 0
    Merge:
      type: object
      required:
      - into
      properties:
        into:
          type: string
          format: uuid
          description: A finding of the same review.
        keep_status:
          type: boolean
          description: Where `into` is dismissed, it stays so. Otherwise the two are open if either was.
        reason:
          type:
          - string
          - 'null'
      additionalProperties: false
    MergeOverride:
      type: object
      description: The override that was in force.
      required:
      - verdict
      - reason
      - actor
      - at
      properties:
        verdict:
          $ref: '#/components/schemas/Verdict'
        reason:
          type: string
        actor:
          type: string
        at:
          type: string
          format: date-time
    MergeView:
      type: object
      description: How a review stood when its change was merged.
      required:
      - at
      - verdict
      - complete
      - open_findings
      - actor
      - recorded_at
      properties:
        at:
          type: string
          format: date-time
        commit:
          type:
          - string
          - 'null'
          description: Null where it was not named.
        commit_reviewed:
          type:
          - boolean
          - 'null'
          description: Whether that commit had a round with a successful result. Null where it was not named.
        round:
          type:
          - integer
          - 'null'
          format: int32
          description: That commit's round, or else the latest. The fields below are of this round.
          minimum: 0
        verdict:
          $ref: '#/components/schemas/Verdict'
        complete:
          type: boolean
        open_findings:
          type: object
          description: By severity.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
            description: From least to most severe.
            enum:
            - info
            - low
            - medium
            - high
            - critical
        override:
          oneOf:
          - $ref: '#/components/schemas/MergeOverride'
          - type: 'null'
        actor:
          type: string
          description: Who said that it was merged, and when.
        recorded_at:
          type: string
          format: date-time
    Mode:
      type: string
      description: Whether every agent reviews all files, or each its own share.
      enum:
      - all
      - split
    NewOverride:
      type: object
      required:
      - verdict
      - reason
      properties:
        verdict:
          $ref: '#/components/schemas/Verdict'
        reason:
          type: string
      additionalProperties: false
      example:
        verdict: APPROVED
        reason: Hotfix; the open finding is tracked for the next release.
    NewRetraction:
      type: object
      required:
      - reason
      properties:
        reason:
          type: string
      additionalProperties: false
      example:
        reason: Posted to the wrong review.
    NewSuppression:
      type: object
      description: Needs at least one of `path`, `category`, `agent` and `max_severity`.
      required:
      - reason
      properties:
        path:
          type:
          - string
          - 'null'
        category:
          type:
          - string
          - 'null'
        agent:
          type:
          - string
          - 'null'
        max_severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
          - type: 'null'
        reason:
          type: string
          description: |-
            `false_positive`, `wont_fix` or `deferred`. Other words are taken as the comment of a
            `wont_fix`.
        comment:
          type:
          - string
          - 'null'
        expires_at:
          type:
          - string
          - 'null'
          description: A date or a timestamp.
      additionalProperties: false
      example:
        path: vendor/**
        max_severity: medium
        reason: wont_fix
        comment: Not our code
    NewWebhook:
      type: object
      required:
      - url
      properties:
        url:
          type: string
        types:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/WebhookType'
          description: By default, all.
        min_severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: Leaves out milder findings. It has no bearing on the other types.
          - type: 'null'
        format:
          oneOf:
          - $ref: '#/components/schemas/WebhookFormat'
            description: '`slack` sends one readable line, for a chat''s incoming hook.'
          - type: 'null'
      additionalProperties: false
      example:
        url: https://hooks.example.com/reviews
        types:
        - finding.opened
        - review.merged
        min_severity: high
    OccurrenceView:
      type: object
      description: What one agent said about one problem, in one round.
      required:
      - id
      - finding_id
      - result_id
      - agent
      - round
      - pointer
      - key
      - severity
      - category
      - file
      - line
      - end_line
      - title
      - description
      - suggestion
      - extra
      properties:
        id:
          type: string
          format: uuid
        finding_id:
          type: string
          format: uuid
        result_id:
          type: string
          format: uuid
        agent:
          type: string
        round:
          type: integer
          format: int32
          minimum: 0
        pointer:
          type: string
          description: JSON Pointer of the entry in the review document.
        local_id:
          type:
          - string
          - 'null'
        matched_by:
          oneOf:
          - $ref: '#/components/schemas/MatchedBy'
            description: Null where it opened a new finding.
          - type: 'null'
        match_score:
          type:
          - number
          - 'null'
          format: double
          description: From 0 to 1.
        key:
          type: string
        severity:
          $ref: '#/components/schemas/Severity'
        category:
          type: string
        file:
          type: string
        line:
          type: integer
          format: int32
          minimum: 0
        end_line:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        description:
          type: string
        suggestion:
          type: string
        confidence:
          oneOf:
          - $ref: '#/components/schemas/Confidence'
          - type: 'null'
        confidence_score:
          type:
          - number
          - 'null'
          format: double
          description: From 0 to 1, where the agent gave a number.
        scope:
          type:
          - string
          - 'null'
        verify:
          type:
          - string
          - 'null'
        see_verbose:
          type:
          - boolean
          - 'null'
        verbose:
          type:
          - string
          - 'null'
          description: Its section of the result's verbose Markdown.
        extra:
          type: object
          description: The entry's other fields, as sent.
    OtherReport:
      type: object
      required:
      - occurrence_id
      - agent
      - severity
      - title
      - description
      - suggestion
      properties:
        occurrence_id:
          type: string
          format: uuid
        agent:
          type: string
        severity:
          $ref: '#/components/schemas/Severity'
        title:
          type: string
        description:
          type: string
        suggestion:
          type: string
    Outcome:
      type: object
      required:
      - verdict
      - complete
      - converged
      - reasons
      properties:
        verdict:
          $ref: '#/components/schemas/Verdict'
        complete:
          type: boolean
          description: Every expected agent has a successful result, and no agent failed.
        converged:
          type: boolean
          description: A complete round after the first, with no new or reopened finding.
        reasons:
          type: array
          items:
            $ref: '#/components/schemas/Reason'
    OverrideView:
      type: object
      description: A person's verdict.
      required:
      - verdict
      - reason
      - actor
      - at
      - round
      properties:
        verdict:
          $ref: '#/components/schemas/Verdict'
        reason:
          type: string
        actor:
          type: string
        at:
          type: string
          format: date-time
        round:
          type: integer
          format: int32
          description: The round in which it was given.
          minimum: 0
        ended:
          type:
          - string
          - 'null'
          description: Why it no longer holds. Null while it does.
    Page_FailedDelivery:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - id
            - type
            - event
            - review
            - failures
            properties:
              id:
                type: string
                format: uuid
                description: Its `webhook-id`.
              type:
                $ref: '#/components/schemas/WebhookType'
              event:
                type: integer
                format: int64
                description: The id of the event that it tells of.
              review:
                type: string
              failures:
                type: integer
                format: int32
                minimum: 0
              error:
                type:
                - string
                - 'null'
                description: Of its last attempt.
              failed_at:
                type:
                - string
                - 'null'
                format: date-time
              next_attempt_at:
                type:
                - string
                - 'null'
                format: date-time
                description: Null once it has been given up.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Page_MemoryView:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            type: object
            description: A dismissal that holds in later reviews.
            required:
            - id
            - review
            - file
            - line
            - title
            - severity
            - reason
            - actor
            - at
            - applied
            properties:
              id:
                type: string
                format: uuid
                description: The id of the finding that was dismissed.
              review:
                type: string
              file:
                type: string
              line:
                type: integer
                format: int32
                minimum: 0
              title:
                type: string
              severity:
                $ref: '#/components/schemas/Severity'
                description: The highest severity that it covers.
              reason:
                $ref: '#/components/schemas/Dismissal'
              comment:
                type:
                - string
                - 'null'
              actor:
                type: string
              at:
                type: string
                format: date-time
              applied:
                type: integer
                description: How many findings of other reviews it has dismissed.
                minimum: 0
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Page_ProjectView:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Settings'
            - type: object
              required:
              - name
              - created_at
              properties:
                name:
                  type: string
                created_at:
                  type: string
                  format: date-time
                former_names:
                  type: array
                  items:
                    type: string
                  description: The names that it has had, oldest first. They still lead to it.
                warnings:
                  type: array
                  items:
                    $ref: '#/components/schemas/Warning'
                  description: Only in the answer to a change.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Page_ReviewView:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            type: object
            required:
            - project
            - name
            - state
            - verdict
            - dedup
            - rounds
            - open_findings
            - total_findings
            - started_at
            - active_at
            properties:
              project:
                type: string
              name:
                type: string
              title:
                type:
                - string
                - 'null'
              url:
                type:
                - string
                - 'null'
              author:
                type:
                - string
                - 'null'
              state:
                $ref: '#/components/schemas/ReviewState'
              verdict:
                $ref: '#/components/schemas/Verdict'
                description: That of the highest round.
              dedup:
                $ref: '#/components/schemas/Dedup'
              rounds:
                type: array
                items:
                  $ref: '#/components/schemas/RoundSummary'
                description: By number.
              open_findings:
                type: integer
                minimum: 0
              total_findings:
                type: integer
                minimum: 0
              started_at:
                type: string
                format: date-time
                description: When its earliest result happened.
              active_at:
                type: string
                format: date-time
                description: When its latest result or change of status happened.
              merge:
                oneOf:
                - $ref: '#/components/schemas/MergeView'
                  description: Null until it is first marked as merged. Nothing later changes it.
                - type: 'null'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Page_SimilarFinding:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/FindingView'
            - type: object
              required:
              - score
              properties:
                score:
                  type: number
                  format: double
                  description: From 0 to 1. Reports are joined from 0.24, unless a rule keeps them apart.
            description: A finding of the same review that was not joined to this one, though it is like it.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Page_Suppression:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            type: object
            description: Dismisses the findings that meet all its conditions, in rounds opened while it holds.
            required:
            - id
            - reason
            - created_by
            - created_at
            properties:
              id:
                type: string
                format: uuid
              path:
                type:
                - string
                - 'null'
                description: 'Glob on the file: `*` stays within a folder, `**` crosses folders.'
              category:
                type:
                - string
                - 'null'
              agent:
                type:
                - string
                - 'null'
                description: Holds only while no other agent reports the finding.
              max_severity:
                oneOf:
                - $ref: '#/components/schemas/Severity'
                  description: The highest severity that the rule dismisses.
                - type: 'null'
              reason:
                $ref: '#/components/schemas/Dismissal'
              comment:
                type:
                - string
                - 'null'
              expires_at:
                type:
                - string
                - 'null'
                format: date-time
              created_by:
                type: string
              created_at:
                type: string
                format: date-time
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Page_WebhookView:
      type: object
      required:
      - items
      properties:
        items:
          type: array
          items:
            allOf:
            - $ref: '#/components/schemas/Subscription'
            - type: object
              required:
              - id
              - url
              - created_at
              properties:
                id:
                  type: string
                  format: uuid
                url:
                  type: string
                created_at:
                  type: string
                  format: date-time
                disabled_at:
                  type:
                  - string
                  - 'null'
                  format: date-time
                  description: When its receiver answered 410. A retry turns it on again.
                secret:
                  type:
                  - string
                  - 'null'
                  description: Only in the answer that creates it.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    Point:
      type: object
      required:
      - start
      - opened
      - reopened
      - fixed
      - absent
      - dismissed
      - open
      properties:
        start:
          type: string
          format: date
        opened:
          type: integer
          format: int64
        reopened:
          type: integer
          format: int64
        fixed:
          type: integer
          format: int64
        absent:
          type: integer
          format: int64
        dismissed:
          type: integer
          format: int64
        open:
          type: integer
          format: int64
          description: The backlog at the bucket's end.
    Precedent:
      type: object
      description: A finding of an earlier review that is the same problem in the same file.
      required:
      - id
      - review
      - review_state
      - status
      - score
      - regression
      - severity
      - file
      - line
      - title
      - opened_at
      properties:
        id:
          type: string
          format: uuid
        review:
          type: string
        review_state:
          $ref: '#/components/schemas/ReviewState'
        status:
          $ref: '#/components/schemas/Status'
        score:
          type: number
          format: double
          description: From 0 to 1.
        reason:
          oneOf:
          - $ref: '#/components/schemas/Dismissal'
            description: Why it was dismissed.
          - type: 'null'
        comment:
          type:
          - string
          - 'null'
          description: The words of whoever dismissed it.
        regression:
          type: boolean
          description: It was fixed and merged, so the problem has come back.
        severity:
          $ref: '#/components/schemas/Severity'
        file:
          type: string
        line:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        opened_at:
          type: string
          format: date-time
    Problem:
      type: object
      required:
      - type
      - title
      - status
      - detail
      - errors
      properties:
        type:
          type: string
          example: about:blank
        title:
          type: string
          example: Unprocessable Entity
        status:
          type: integer
          format: int32
          example: 422
          minimum: 0
        detail:
          type: string
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
          description: Every fault that was found.
    ProjectView:
      allOf:
      - $ref: '#/components/schemas/Settings'
      - type: object
        required:
        - name
        - created_at
        properties:
          name:
            type: string
          created_at:
            type: string
            format: date-time
          former_names:
            type: array
            items:
              type: string
            description: The names that it has had, oldest first. They still lead to it.
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
            description: Only in the answer to a change.
    Rate:
      type: object
      description: A share, with the sample that it rests on.
      required:
      - count
      - of
      properties:
        rate:
          type:
          - number
          - 'null'
          format: double
          description: '`count / of`; null for an empty sample.'
        count:
          type: integer
          format: int64
          minimum: 0
        of:
          type: integer
          format: int64
          minimum: 0
    RavenToml:
      type: string
      format: binary
      description: A `raven.toml`, whose `[review]` table holds settings.
    Reason:
      type: object
      required:
      - code
      - verdict
      - message
      properties:
        code:
          $ref: '#/components/schemas/ReasonCode'
        verdict:
          $ref: '#/components/schemas/Verdict'
          description: The verdict that this reason gives.
        agent:
          type:
          - string
          - 'null'
        message:
          type: string
          example: ada said BLOCKING in round 1
        way_out:
          type:
          - string
          - 'null'
          description: What would clear this reason. Null where it holds nothing back.
          example: have ada review again, or override the verdict
    ReasonCode:
      type: string
      enum:
      - agent_verdict
      - open_findings
      - agent_failed
      - agent_missing
      - no_results
      - no_verdict
      - no_objection
      - override
      - remembered
    Recurring:
      type: object
      required:
      - items
      - findings_read
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/RecurringProblem'
          description: Those in the most reviews come first. A finding is in one group at most.
        findings_read:
          type: integer
          description: How many findings were grouped. These are the latest, 5,000 at most.
          minimum: 0
    RecurringExample:
      type: object
      required:
      - id
      - project
      - review
      - file
      - line
      - title
      - severity
      - status
      properties:
        id:
          type: string
          format: uuid
        project:
          type: string
        review:
          type: string
        file:
          type: string
        line:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        severity:
          $ref: '#/components/schemas/Severity'
        status:
          $ref: '#/components/schemas/Status'
    RecurringOutcomes:
      type: object
      required:
      - open
      - fixed
      - dismissed
      - false_positive
      - absent
      properties:
        open:
          type: integer
          minimum: 0
        fixed:
          type: integer
          minimum: 0
        dismissed:
          type: integer
          description: For any reason, so false positives are among these.
          minimum: 0
        false_positive:
          type: integer
          minimum: 0
        absent:
          type: integer
          minimum: 0
    RecurringProblem:
      type: object
      required:
      - title
      - reviews
      - files
      - findings
      - outcomes
      - examples
      properties:
        title:
          type: string
          description: The words that its findings share.
        reviews:
          type: integer
          minimum: 0
        files:
          type: integer
          minimum: 0
        findings:
          type: integer
          minimum: 0
        outcomes:
          $ref: '#/components/schemas/RecurringOutcomes'
        examples:
          type: array
          items:
            $ref: '#/components/schemas/RecurringExample'
          description: Up to five, each from another review, the latest first.
    Redacted:
      type: object
      description: What held the text.
      required:
      - reviews
      - projects
      properties:
        reviews:
          type: integer
          minimum: 0
        projects:
          type: integer
          minimum: 0
        compaction_pending:
          type:
          - string
          - 'null'
          description: |-
            Null once no copy is left in the database's files. Otherwise the text is gone from every
            row, and this says why compacting has to wait. Repeat the request to finish it.
    Redaction:
      type: object
      required:
      - text
      properties:
        text:
          type: string
          description: The exact text, of at least 6 bytes.
        project:
          type:
          - string
          - 'null'
          description: By default, every project that the token can see.
        reason:
          type:
          - string
          - 'null'
      additionalProperties: false
      example:
        text: sk-live-0000-example
        reason: A reviewer quoted a key
    ResultSummary:
      type: object
      required:
      - id
      - project
      - review
      - round
      - agent
      - format
      - failed
      - occurrence_count
      - at
      - received_at
      - submitted_by
      - sha256
      - has_verbose
      properties:
        id:
          type: string
          format: uuid
        project:
          type: string
        review:
          type: string
        round:
          type: integer
          format: int32
          minimum: 0
        agent:
          type: string
        part:
          type:
          - string
          - 'null'
          description: Results of one agent with different parts stand together.
        format:
          $ref: '#/components/schemas/Format'
        stated_verdict:
          oneOf:
          - $ref: '#/components/schemas/Verdict'
            description: Null where the agent took no stance.
          - type: 'null'
        summary:
          type:
          - string
          - 'null'
        failed:
          type: boolean
        error:
          type:
          - string
          - 'null'
        occurrence_count:
          type: integer
          minimum: 0
        commit:
          type:
          - string
          - 'null'
        model:
          type:
          - string
          - 'null'
        duration_ms:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        cost_usd:
          type:
          - number
          - 'null'
          format: double
        at:
          type: string
          format: date-time
          description: When the review happened.
        received_at:
          type: string
          format: date-time
          description: By the server's clock.
        submitted_by:
          type: string
        sha256:
          type: string
          description: Of the bytes that `/raw` serves.
        has_verbose:
          type: boolean
        superseded_by:
          type:
          - string
          - 'null'
          format: uuid
        retraction:
          oneOf:
          - $ref: '#/components/schemas/Retraction'
            description: Set where a person has taken the result back.
          - type: 'null'
    ResultView:
      allOf:
      - $ref: '#/components/schemas/ResultSummary'
      - type: object
        required:
        - occurrences
        - warnings
        properties:
          occurrences:
            type: array
            items:
              $ref: '#/components/schemas/OccurrenceView'
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
    Retraction:
      type: object
      description: A person's word that a result was posted by mistake. The rules then ignore the result.
      required:
      - reason
      - actor
      - at
      properties:
        reason:
          type: string
        actor:
          type: string
        at:
          type: string
          format: date-time
    Retried:
      type: object
      required:
      - retried
      properties:
        retried:
          type: integer
          description: How many deliveries are due again.
          minimum: 0
    Retry:
      type: object
      properties:
        ids:
          type: array
          items:
            type: string
            format: uuid
          description: By default, all that have failed.
      additionalProperties: false
    ReviewFigures:
      type: object
      description: A review counts where it started, and a fix where it happened.
      required:
      - reviews
      - verdicts
      - first_round_approval
      - rounds_to_approval
      - seconds_to_fix
      - seconds_to_dated_fix
      - merged_with_open_findings
      properties:
        reviews:
          type: integer
          format: int64
          minimum: 0
        verdicts:
          $ref: '#/components/schemas/VerdictCounts'
        first_round_approval:
          $ref: '#/components/schemas/Rate'
          description: Of the reviews whose first round is complete.
        rounds_to_approval:
          $ref: '#/components/schemas/Spread'
        seconds_to_fix:
          $ref: '#/components/schemas/Spread'
        seconds_to_dated_fix:
          $ref: '#/components/schemas/Spread'
          description: The same without fixes of under ten seconds, which come of results that had no date.
        merged_with_open_findings:
          $ref: '#/components/schemas/Rate'
          description: Of the merged reviews, as each stood at its merge.
    ReviewPatch:
      type: object
      description: Fields that are left out stay as they are.
      properties:
        title:
          type:
          - string
          - 'null'
        url:
          type:
          - string
          - 'null'
          description: An `http` or `https` address.
        author:
          type:
          - string
          - 'null'
        state:
          oneOf:
          - $ref: '#/components/schemas/ReviewState'
            description: The first `merged` freezes the review's `merge`.
          - type: 'null'
        commit:
          type:
          - string
          - 'null'
          description: 'With `merged`: the head of the change that was merged, and not a merge commit.'
        at:
          type:
          - string
          - 'null'
          description: |-
            With `merged`: when, as a date or a timestamp. `merge` then shows the review as it stood at
            that time.
      additionalProperties: false
      example:
        title: Add coupon codes
        state: merged
    ReviewPoint:
      allOf:
      - $ref: '#/components/schemas/ReviewFigures'
      - type: object
        required:
        - start
        properties:
          start:
            type: string
            format: date
    ReviewState:
      type: string
      enum:
      - open
      - merged
      - closed
    ReviewStats:
      type: object
      required:
      - total
      - points
      properties:
        total:
          $ref: '#/components/schemas/ReviewFigures'
        points:
          type: array
          items:
            $ref: '#/components/schemas/ReviewPoint'
    ReviewView:
      type: object
      required:
      - project
      - name
      - state
      - verdict
      - dedup
      - rounds
      - open_findings
      - total_findings
      - started_at
      - active_at
      properties:
        project:
          type: string
        name:
          type: string
        title:
          type:
          - string
          - 'null'
        url:
          type:
          - string
          - 'null'
        author:
          type:
          - string
          - 'null'
        state:
          $ref: '#/components/schemas/ReviewState'
        verdict:
          $ref: '#/components/schemas/Verdict'
          description: That of the highest round.
        dedup:
          $ref: '#/components/schemas/Dedup'
        rounds:
          type: array
          items:
            $ref: '#/components/schemas/RoundSummary'
          description: By number.
        open_findings:
          type: integer
          minimum: 0
        total_findings:
          type: integer
          minimum: 0
        started_at:
          type: string
          format: date-time
          description: When its earliest result happened.
        active_at:
          type: string
          format: date-time
          description: When its latest result or change of status happened.
        merge:
          oneOf:
          - $ref: '#/components/schemas/MergeView'
            description: Null until it is first marked as merged. Nothing later changes it.
          - type: 'null'
    Role:
      type: string
      enum:
      - read
      - submit
      - triage
      - admin
    RoundDeclaration:
      type: object
      description: Fields that are left out stay as they are, and `null` clears one.
      properties:
        agents:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The round is incomplete until each of them has a successful result.
        commit:
          type:
          - string
          - 'null'
        base_branch:
          type:
          - string
          - 'null'
        mode:
          oneOf:
          - $ref: '#/components/schemas/Mode'
          - type: 'null'
        concurrency:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 1
        files:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The files reviewed.
        assignments:
          type:
          - object
          - 'null'
          description: Each agent's own files.
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
        dry_run:
          type:
          - boolean
          - 'null'
          description: As the parameter.
      additionalProperties: false
      example:
        agents:
        - security
        - correctness
        base_branch: main
    RoundFinding:
      allOf:
      - $ref: '#/components/schemas/FindingView'
      - type: object
        required:
        - change
        properties:
          change:
            $ref: '#/components/schemas/Change'
            description: One that closed in an earlier round keeps the change that closed it.
          holds_back:
            type: boolean
            description: It is open, and keeps this round from being approved.
          resembles:
            type:
            - string
            - 'null'
            format: uuid
            description: A dismissed finding that this one was like when it arrived, but not surely the same as.
          other_reports:
            type: array
            items:
              $ref: '#/components/schemas/OtherReport'
            description: Its reports that say something else than the lead.
      description: A finding as it stood at the end of a round.
    RoundStats:
      type: object
      description: Of what this round's results reported.
      required:
      - reported
      - unique
      - duplicates
      - escalations
      - overlap
      - per_agent
      - per_severity
      properties:
        reported:
          type: integer
          description: Occurrences.
          minimum: 0
        unique:
          type: integer
          description: Findings.
          minimum: 0
        duplicates:
          type: integer
          minimum: 0
        escalations:
          type: integer
          description: Duplicates that raised a finding's severity.
          minimum: 0
        overlap:
          type: integer
          description: Findings that several agents reported.
          minimum: 0
        per_agent:
          type: object
          description: Occurrences.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
        per_severity:
          type: object
          description: Findings.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
    RoundSummary:
      allOf:
      - $ref: '#/components/schemas/Outcome'
      - type: object
        required:
        - number
        properties:
          number:
            type: integer
            format: int32
            minimum: 0
          commit:
            type:
            - string
            - 'null'
    RoundView:
      allOf:
      - $ref: '#/components/schemas/RoundSummary'
      - type: object
        required:
        - project
        - review
        - agents
        - assignments
        - has_diff
        - settings
        - opened_at
        - results
        - superseded_results
        - findings
        - stats
        properties:
          project:
            type: string
          review:
            type: string
          agents:
            type: array
            items:
              type: string
            description: 'The agents expected: the round''s, else the project''s.'
          base_branch:
            type:
            - string
            - 'null'
          mode:
            oneOf:
            - $ref: '#/components/schemas/Mode'
            - type: 'null'
          concurrency:
            type:
            - integer
            - 'null'
            format: int32
            minimum: 0
          files:
            type:
            - array
            - 'null'
            items:
              type: string
            description: 'The files reviewed: those declared, else the diff''s.'
          assignments:
            type: object
            additionalProperties:
              type: array
              items:
                type: string
            propertyNames:
              type: string
          has_diff:
            type: boolean
          same_code_as:
            type:
            - integer
            - 'null'
            format: int32
            description: The lowest round on the same code, where that is an earlier one.
            minimum: 0
          override:
            oneOf:
            - $ref: '#/components/schemas/OverrideView'
              description: The round's own override, even one that has ended, or else an earlier one that still holds.
            - type: 'null'
          settings:
            $ref: '#/components/schemas/Settings'
            description: The project's, when the round opened.
          opened_at:
            type: string
            format: date-time
          results:
            type: array
            items:
              $ref: '#/components/schemas/ResultSummary'
            description: By agent.
          superseded_results:
            type: array
            items:
              $ref: '#/components/schemas/ResultSummary'
          retracted_results:
            type: array
            items:
              $ref: '#/components/schemas/ResultSummary'
          findings:
            type: array
            items:
              $ref: '#/components/schemas/RoundFinding'
          next_cursor:
            type:
            - string
            - 'null'
            description: For the rest of `findings`.
          stats:
            $ref: '#/components/schemas/RoundStats'
    Scorecard:
      allOf:
      - $ref: '#/components/schemas/FindingOutcomes'
      - type: object
        required:
        - name
        - reviews
        - resolution
        - alone
        - overlap
        - by_confidence
        - failures
        - duration_ms
        - cost
        - points
        properties:
          name:
            type: string
          reviews:
            type: integer
            format: int64
            minimum: 0
          resolution:
            $ref: '#/components/schemas/Rate'
            description: Of its findings in merged reviews, those that had been fixed at the time of the merge.
          alone:
            $ref: '#/components/schemas/Rate'
            description: Findings that no other reported, and that are no false positives.
          overlap:
            type: object
            description: Its findings that each other one reported too.
            additionalProperties:
              $ref: '#/components/schemas/Rate'
            propertyNames:
              type: string
          by_confidence:
            type: object
            description: Under `high`, `medium`, `low` and `unstated`.
            additionalProperties:
              $ref: '#/components/schemas/FindingOutcomes'
            propertyNames:
              type: string
          failures:
            $ref: '#/components/schemas/Rate'
            description: Of all its results, superseded ones included.
          duration_ms:
            $ref: '#/components/schemas/Spread'
          cost:
            $ref: '#/components/schemas/Cost'
          points:
            type: array
            items:
              $ref: '#/components/schemas/ScorecardPoint'
            description: 'With `interval`: the buckets in which one of its reviews started, the earliest first.'
    ScorecardPoint:
      allOf:
      - $ref: '#/components/schemas/FindingOutcomes'
      - type: object
        required:
        - start
        - reviews
        - resolution
        properties:
          start:
            type: string
            format: date
          reviews:
            type: integer
            format: int64
            minimum: 0
          resolution:
            $ref: '#/components/schemas/Rate'
    Scorecards:
      type: object
      required:
      - agents
      - models
      properties:
        agents:
          type: array
          items:
            $ref: '#/components/schemas/Scorecard'
        models:
          type: array
          items:
            $ref: '#/components/schemas/Scorecard'
          description: Results that name no model are left out.
    Series:
      type: object
      required:
      - points
      properties:
        group:
          type:
          - string
          - 'null'
          description: Null without `group_by`.
        points:
          type: array
          items:
            $ref: '#/components/schemas/Point'
    Settings:
      type: object
      required:
      - dedup
      - agents
      - footer
      - extensions
      - risk_patterns
      - prompts_dir
      - rules_dir
      - project_brief_file
      properties:
        dedup:
          $ref: '#/components/schemas/Dedup'
        block_at:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: An open finding at or above this severity makes the round BLOCKING.
          - type: 'null'
        changes_at:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: An open finding at or above this severity makes the round CHANGES_NEEDED.
          - type: 'null'
        confirm_fixes_at:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: Findings at or above this severity close only by a declaration or by triage.
          - type: 'null'
        agents:
          type: array
          items:
            type: string
          description: The agents expected in a round that declares none.
        gate_on:
          $ref: '#/components/schemas/GateOn'
          description: Only open findings in this part of the round's diff count towards its verdict.
        max_severity:
          type: object
          description: For an agent, the highest severity that its findings count as in a verdict.
          additionalProperties:
            $ref: '#/components/schemas/Severity'
          propertyNames:
            type: string
        require_verdict:
          type: boolean
          description: A result that states no verdict leaves its round incomplete, unless it is a linter's.
        remember:
          type: array
          items:
            $ref: '#/components/schemas/Dismissal'
          description: A person's dismissal for one of these reasons is remembered, unless it says otherwise.
        footer:
          type: string
          description: The last line of the `summary` export.
        extensions:
          type: string
          description: Regular expression. A finding whose file does not match is `out_of_scope`.
        risk_patterns:
          type: string
          description: Regular expression. A finding whose file matches is `high_risk`.
        prompts_dir:
          type: string
        rules_dir:
          type: string
        project_brief_file:
          type: string
    SettingsPatch:
      type: object
      description: Fields that are left out stay as they are. Rounds that are already open keep their settings.
      properties:
        name:
          type:
          - string
          - 'null'
          description: Renames the project. Its former names, and the tokens that are bound to them, keep working.
        dedup:
          oneOf:
          - $ref: '#/components/schemas/Dedup'
          - type: 'null'
        block_at:
          oneOf:
          - $ref: '#/components/schemas/Severity'
          - type: 'null'
        changes_at:
          oneOf:
          - $ref: '#/components/schemas/Severity'
          - type: 'null'
        confirm_fixes_at:
          oneOf:
          - $ref: '#/components/schemas/Severity'
          - type: 'null'
        agents:
          type:
          - array
          - 'null'
          items:
            type: string
        gate_on:
          oneOf:
          - $ref: '#/components/schemas/GateOn'
          - type: 'null'
        max_severity:
          type:
          - object
          - 'null'
          description: It replaces the whole table.
          additionalProperties:
            $ref: '#/components/schemas/Severity'
          propertyNames:
            type: string
        require_verdict:
          type:
          - boolean
          - 'null'
        remember:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Dismissal'
        footer:
          type:
          - string
          - 'null'
        extensions:
          type:
          - string
          - 'null'
        risk_patterns:
          type:
          - string
          - 'null'
        prompts_dir:
          type:
          - string
          - 'null'
        rules_dir:
          type:
          - string
          - 'null'
        project_brief_file:
          type:
          - string
          - 'null'
      additionalProperties: false
      example:
        agents:
        - security
        - correctness
        confirm_fixes_at: critical
    Severity:
      type: string
      description: From least to most severe.
      enum:
      - info
      - low
      - medium
      - high
      - critical
    SimilarFinding:
      allOf:
      - $ref: '#/components/schemas/FindingView'
      - type: object
        required:
        - score
        properties:
          score:
            type: number
            format: double
            description: From 0 to 1. Reports are joined from 0.24, unless a rule keeps them apart.
      description: A finding of the same review that was not joined to this one, though it is like it.
    Split:
      type: object
      required:
      - occurrences
      properties:
        occurrences:
          type: array
          items:
            type: string
            format: uuid
          description: The ids of the occurrences that make the new finding.
        reason:
          type:
          - string
          - 'null'
      additionalProperties: false
    Spread:
      type: object
      description: Percentiles by nearest rank; null for an empty sample.
      required:
      - samples
      properties:
        median:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        p90:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        mean:
          type:
          - number
          - 'null'
          format: double
        samples:
          type: integer
          format: int64
          minimum: 0
    Status:
      type: string
      enum:
      - open
      - fixed
      - absent
      - dismissed
    Submitted:
      type: object
      description: The answer to a posted result.
      required:
      - result
      - round
      - warnings
      - retry
      properties:
        result:
          $ref: '#/components/schemas/ResultView'
        round:
          $ref: '#/components/schemas/RoundSummary'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What intake changed, assumed or left out.
        retry:
          type: boolean
          description: The same bytes were already stored, and nothing changed.
    Subscription:
      type: object
      required:
      - types
      - min_severity
      - format
      properties:
        types:
          type: array
          items:
            $ref: '#/components/schemas/WebhookType'
        min_severity:
          $ref: '#/components/schemas/Severity'
          description: It applies only to the types about findings.
        format:
          $ref: '#/components/schemas/WebhookFormat'
    Suppression:
      type: object
      description: Dismisses the findings that meet all its conditions, in rounds opened while it holds.
      required:
      - id
      - reason
      - created_by
      - created_at
      properties:
        id:
          type: string
          format: uuid
        path:
          type:
          - string
          - 'null'
          description: 'Glob on the file: `*` stays within a folder, `**` crosses folders.'
        category:
          type:
          - string
          - 'null'
        agent:
          type:
          - string
          - 'null'
          description: Holds only while no other agent reports the finding.
        max_severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: The highest severity that the rule dismisses.
          - type: 'null'
        reason:
          $ref: '#/components/schemas/Dismissal'
        comment:
          type:
          - string
          - 'null'
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
        created_by:
          type: string
        created_at:
          type: string
          format: date-time
    Trends:
      type: object
      required:
      - series
      properties:
        series:
          type: array
          items:
            $ref: '#/components/schemas/Series'
    Validation:
      type: string
      enum:
      - strict
      - standard
      - salvage
    Verdict:
      type: string
      description: From best to worst.
      enum:
      - APPROVED
      - CHANGES_NEEDED
      - BLOCKING
    VerdictCounts:
      type: object
      required:
      - APPROVED
      - CHANGES_NEEDED
      - BLOCKING
      properties:
        APPROVED:
          type: integer
          format: int64
          minimum: 0
        CHANGES_NEEDED:
          type: integer
          format: int64
          minimum: 0
        BLOCKING:
          type: integer
          format: int64
          minimum: 0
    Warning:
      type: object
      description: Something that intake changed, assumed or left out.
      required:
      - code
      - pointer
      - message
      properties:
        code:
          type: string
          example: severity_mapped
        pointer:
          type: string
          example: /findings/0/severity
        message:
          type: string
    WebhookFormat:
      type: string
      enum:
      - json
      - slack
    WebhookType:
      type: string
      enum:
      - finding.opened
      - finding.closed
      - verdict.changed
      - round.overridden
      - review.merged
    WebhookView:
      allOf:
      - $ref: '#/components/schemas/Subscription'
      - type: object
        required:
        - id
        - url
        - created_at
        properties:
          id:
            type: string
            format: uuid
          url:
            type: string
          created_at:
            type: string
            format: date-time
          disabled_at:
            type:
            - string
            - 'null'
            format: date-time
            description: When its receiver answered 410. A retry turns it on again.
          secret:
            type:
            - string
            - 'null'
            description: Only in the answer that creates it.
  responses:
    Refused:
      description: The request was refused, and stored nothing.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unavailable:
      description: The server is overloaded or has lost its database. Repeat the request after `Retry-After`.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  securitySchemes:
    token:
      type: http
      scheme: bearer
