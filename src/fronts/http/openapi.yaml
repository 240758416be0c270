# The routes that are not commands. openapi.rs adds the version, the server, the error codes, and a
# copy of `runCommand` for each command.
openapi: 3.1.0
info:
  title: Pilotfish
  description: >-
    Gives an AI agent a browser. The hub listens only on this machine, and refuses a request with
    an Origin or a foreign Host. MCP is at /mcp.
  license: { name: MIT, identifier: MIT }
security: [{ token: [] }]

paths:
  /v1/sessions:
    get:
      operationId: listSessions
      tags: [Sessions]
      summary: List the sessions.
      parameters:
        - { name: details, in: query, description: Add each one's standing and activity., schema: { type: boolean } }
      responses:
        "200":
          description: The sessions.
          content:
            application/json:
              schema:
                type: object
                required: [sessions]
                properties: { sessions: { type: array, items: { $ref: "#/components/schemas/Session" } } }
        default: &refused { $ref: "#/components/responses/Refused" }

  /v1/sessions/{name}:
    parameters: [&name { $ref: "#/components/parameters/name" }]
    put:
      operationId: storeOptions
      tags: [Sessions]
      summary: Store options with a session, which is created if need be.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Options" } } }
      responses:
        "200":
          description: All of its stored options.
          content:
            application/json:
              schema:
                type: object
                properties: { name: { type: string }, options: { $ref: "#/components/schemas/Options" } }
        default: *refused
    delete:
      operationId: removeSession
      tags: [Sessions]
      summary: Delete a session that is not in use, with its profile and downloads.
      security: &user [{ token: [], userKey: [] }]
      responses: &replies
        "200": { $ref: "#/components/responses/Done" }
        default: *refused

  /v1/sessions/{name}/commands/{command}:
    parameters:
      - *name
      - { name: command, in: path, required: true, schema: { type: string } }
    post:
      operationId: runCommand
      tags: [Sessions]
      summary: Run a command by any of its names, or a tool that the skill file adds.
      description: Closing the connection cancels it.
      parameters:
        - $ref: "#/components/parameters/images"
        - $ref: "#/components/parameters/tools"
        - $ref: "#/components/parameters/approve"
        - $ref: "#/components/parameters/options"
      requestBody:
        content: { application/json: { schema: { type: object } } }
      responses:
        "200":
          description: The command's reply, also when it has failed.
          content: { application/json: { schema: { $ref: "#/components/schemas/Reply" } } }
        default: *refused

  /v1/sessions/{name}/events:
    parameters: [*name]
    get:
      operationId: listEvents
      tags: [Journal]
      summary: Read a session's events, or follow them.
      description: >-
        With `Accept: text/event-stream` or `stream=true`, each message's data is one Event, which
        is sent when it begins and again when it ends. `Last-Event-ID` resumes a stream.
      parameters:
        - { name: limit, in: query, description: Only the latest so many., schema: { type: integer, minimum: 0 } }
        - { name: before, in: query, description: Only those before this position. Not for a stream., schema: { type: integer, minimum: 0 } }
        - { name: stream, in: query, schema: { type: boolean } }
        - { name: Last-Event-ID, in: header, schema: { type: string } }
      responses:
        "200":
          description: The events, the oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [events, hasEarlier]
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  hasEarlier: { type: boolean }
            text/event-stream: { schema: { type: string } }
        default: *refused

  /v1/sessions/{name}/assets/{file}:
    parameters: &asset
      - *name
      - { name: file, in: path, required: true, description: An event's screenshot., schema: { type: string } }
    get:
      operationId: getAsset
      tags: [Journal]
      summary: Fetch a screenshot.
      responses:
        "200": &image
          description: The file.
          content: { image/jpeg: {}, image/png: {} }
        default: *refused

  /foxxycode/sessions/{name}/assets/{file}:
    parameters: *asset
    get:
      operationId: getFoxxycodeAsset
      tags: [Journal]
      summary: Fetch a screenshot as from FoxxyCode.
      responses:
        "200": *image
        "400": { description: "The name is empty, starts with a dot, or has a slash." }
        "401": { description: The token is missing or wrong. }
        "404": { description: There is no such file. }
        "503": { description: The session has no folder. }

  /v1/prune:
    post:
      operationId: prune
      tags: [Journal]
      summary: Remove now what the retention settings do not keep.
      responses: *replies

  /v1/sessions/{name}/lease:
    parameters: [*name]
    post:
      operationId: holdLease
      tags: [Sessions]
      summary: Stay open, and let go of the session's browser when the connection ends.
      responses:
        "204": { description: The hub is ending. }
        default: *refused
    delete:
      operationId: endLease
      tags: [Sessions]
      summary: Let go of the session's browser now.
      responses:
        "204": { description: Done. }
        default: *refused

  /v1/sessions/{name}/resume:
    parameters: [*name]
    post:
      operationId: resumeSession
      tags: [The user]
      summary: Let a paused or stopped session go on.
      security: *user
      responses: *replies

  /v1/sessions/{name}/state:
    parameters: [*name]
    post:
      operationId: moveState
      tags: [The user]
      summary: Load cookies and local storage into a session, or without a body get those that it has.
      security: *user
      requestBody:
        content:
          application/json:
            schema:
              description: In Playwright's `storageState` format.
              type: object
              properties:
                cookies: { type: array, items: { type: object } }
                origins: { type: array, items: { type: object } }
      responses: *replies

  /v1/questions/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    post:
      operationId: answerQuestion
      tags: [The user]
      summary: Answer an approval or a hand-over.
      security: *user
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [answer]
              properties:
                answer:
                  description: "`null` says that no person has answered there, and leaves the question open."
                  type: [string, "null"]
                  enum: [once, always, done, "no", null]
                by:
                  description: Where the person answered, for the command's card.
                  type: string
                  enum: [client, terminal]
                  default: client
      responses: *replies

  /v1/transcript:
    post:
      operationId: getTranscriptLink
      tags: [The user]
      summary: Get a link that signs a browser in to the transcript page.
      description: Its data has `url`, which lasts as long as the hub, and `onceUrl`, which works once within a minute.
      security: *user
      responses: *replies

  /v1/extension/reload:
    post:
      operationId: reloadExtension
      tags: [The hub]
      summary: Have every connected extension load its files again.
      responses: *replies

  /v1/status:
    get:
      operationId: getStatus
      tags: [The hub]
      summary: The hub's version, and the extensions that are connected.
      parameters:
        - { name: wait, in: query, description: "Wait a few seconds for an extension, and say why none came.", schema: { type: boolean } }
        - { name: which, in: query, description: "With wait, only the browser that these words choose.", schema: { type: string } }
      responses: *replies

  /v1/stop:
    post:
      operationId: stopHub
      tags: [The hub]
      summary: End the hub and the browsers that it started.
      responses:
        "202": { description: It is ending. }
        default: *refused

  /v1/stop-if-idle:
    post:
      operationId: stopHubIfIdle
      tags: [The hub]
      summary: End the hub unless it has a browser, a call, a question or an open transcript page.
      responses:
        "202": { description: It is ending. }
        "409": { description: "It is in use, and goes on." }
        default: *refused

components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: The token in the home's hub.json. }
    userKey: { type: apiKey, in: header, name: Pilotfish-User-Key, description: The key in the home's user-key.json. }

  parameters:
    name:
      name: name
      in: path
      required: true
      description: The session.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]([A-Za-z0-9._-]*[A-Za-z0-9_-])?$", maxLength: 64 }
    images: { name: images, in: query, description: Put the images in the reply., schema: { type: boolean } }
    tools: { name: tools, in: query, description: How the reply is worded., schema: { type: string, enum: [core, all, wolffish, foxxycode] } }
    approve: { name: approve, in: query, description: Who answers questions. Only `none` goes without the user key., schema: { type: string, enum: [user, all, none] } }
    options:
      name: options
      in: query
      style: form
      explode: true
      description: They apply where the session has stored none.
      schema: { $ref: "#/components/schemas/Options" }

  responses:
    Done:
      description: What was done.
      content: &reply { application/json: { schema: { $ref: "#/components/schemas/Reply" } } }
    Refused:
      description: >-
        400 a bad argument; 401 no token; 403 an Origin, a foreign Host or no user key; 404 no such
        command, session or file; 500 a fault in the home folder; 503 the hub is ending, and did nothing.
      content: *reply

  schemas:
    Code: { type: string }
    Reply:
      type: object
      required: [success, data, text]
      properties:
        success: { type: boolean }
        data: { description: The command's result. }
        error:
          type: object
          required: [code, message]
          properties: { code: { $ref: "#/components/schemas/Code" }, message: { type: string } }
        text: { type: string, description: The reply as an agent reads it. }
        images:
          type: array
          items:
            type: object
            properties: { mediaType: { type: string }, data: { type: string, contentEncoding: base64 } }
    Options:
      type: object
      properties:
        browser: { type: string, examples: [managed, extension, "wss://example.com/chromium", "webdriver:http://grid:4444"] }
        browser_headers: { type: array, items: { type: string }, description: "Each is `Name: value`." }
        ephemeral: { type: boolean }
        vision: { type: string, enum: [auto, always, "off"] }
        ask: { type: string, enum: [risky, always] }
        allow_hosts: { type: array, items: { type: string } }
        block_hosts: { type: array, items: { type: string } }
    Session:
      type: object
      required: [name, running]
      properties:
        name: { type: string }
        running: { type: boolean, description: Whether it has a browser. }
        standing: { type: string, enum: [running, paused, stopped] }
        busy: { type: boolean, description: Whether a command is under way. }
        eventCount: { type: integer }
        lastTimestamp: { type: integer }
        lastUrl: { type: string }
        bytes: { type: integer, description: The size of its journal and screenshots. }
        edition: { type: string, description: Changes when old events are removed and the rest get other positions. }
        revision: { type: integer, description: Changes with each line of its journal. }
    Event:
      type: object
      required: [position, id, type, title, timestamp]
      properties:
        position: { type: integer, description: "Its place in the session, from 0." }
        id: { type: string }
        type: { type: string }
        title: { type: string }
        timestamp: { type: integer, description: "When it began, in Unix milliseconds." }
        command: { type: string }
        params: { type: object }
        outcome: { type: string, enum: [running, done, failed, cancelled, unfinished] }
        duration: { type: integer, description: Milliseconds. }
        error: { $ref: "#/components/schemas/Code" }
        browser: { type: string }
        url: { type: string }
        reply: { type: string }
        screenshot: { type: string }
