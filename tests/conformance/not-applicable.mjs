// The scenarios, or single checks as `scenario:check`, that do not apply, under their reasons.
// All others must pass.

export const NOT_APPLICABLE = {
  "Pilotfish declares no prompts, resources, completions or logging": [
    "caching:sep-2549-prompts-list-caching-hints",
    "caching:sep-2549-resources-list-caching-hints",
    "caching:sep-2549-resources-templates-list-caching-hints",
    "completion-complete",
    "input-required-result-non-tool-request",
    "logging-set-level",
    "prompts-get-embedded-resource",
    "prompts-get-simple",
    "prompts-get-with-args",
    "prompts-get-with-image",
    "prompts-list",
    "resources-list",
    "resources-read-binary",
    "resources-read-text",
    "resources-subscribe",
    "resources-templates-read",
    "resources-unsubscribe",
    "sep-2164-resource-not-found",
    "tools-call-with-logging",
  ],
  "No reply has audio or an embedded resource": [
    "tools-call-audio",
    "tools-call-embedded-resource",
    "tools-call-mixed-content",
  ],
  "Pilotfish never asks a client for sampling or roots": [
    "input-required-result-basic-list-roots",
    "input-required-result-basic-sampling",
    "input-required-result-capability-check",
    "input-required-result-multiple-input-requests",
    "server-stateless:sep-2575-missing-capability-http-400",
    "server-stateless:sep-2575-server-rejects-undeclared-capability",
    "tools-call-sampling",
  ],
  "It wants forms of the suite's own, and Pilotfish has only those for approving and handing over":
    [
      "elicitation-sep1034-defaults",
      "elicitation-sep1330-enums",
      "input-required-result-basic-elicitation",
      "input-required-result-ignore-extra-params",
      "input-required-result-multi-round",
    ],
  "It wants a tool with $schema and $defs, which neither a command nor a user's tool has": [
    "json-schema-2020-12",
  ],
};
