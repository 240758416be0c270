// What the side panel and the transcript page are told, and may ask (docs/protocol.md).
// Every text in here may come from a page or an agent.

/**
 * A command, with what is known of its end. Wolffish's have no more than the first five fields.
 * @typedef {object} AgentEvent
 * @property {number} position its place in the session, from 0
 * @property {string} id
 * @property {string} type
 * @property {string} title
 * @property {number} timestamp
 * @property {string} [command]
 * @property {Record<string, unknown>} [params]
 * @property {"running" | "done" | "failed" | "cancelled" | "unfinished"} [outcome]
 * @property {number} [duration]
 * @property {string} [error]
 * @property {string} [url]
 * @property {string} [reply]
 * @property {string} [screenshot]
 * @property {EndState} [state] absent from older records, and from those that have no end
 * @property {boolean} [acted] whether something may have happened before it was interrupted
 * @property {string} [cause] the error, without advice for the agent
 * @property {string} [element] such as `button "Place order"`
 * @property {{field: string, value: string | null}[]} [values] null for a password or a secret
 * @property {string} [submitted] the name of the form that it sent, or of its button; may be empty
 * @property {{by: string, answer?: "once" | "always" | "done" | "no", rules: string[]}[]} [allowed]
 * @property {string} [script] one that a person approved
 * @property {boolean} [tabsOnly] whether `close` closed only the session's tabs
 *
 * @typedef {"done" | "failed" | "refused" | "interrupted" | "unknown"} EndState
 *
 * @typedef {object} UnderWay an event whose outcome is `running`
 * @property {string} id
 * @property {"turn" | "pause" | "approval" | "person"} [waitsFor] absent if it really runs
 * @property {string} [element]
 */

/**
 * @typedef {"running" | "paused" | "stopped"} Standing
 *
 * @typedef {object} Session
 * @property {string} name
 * @property {string} [title] Wolffish's, for a conversation
 * @property {number} eventCount
 * @property {number} [lastTimestamp]
 * @property {string} [lastUrl]
 * @property {string} [edition] changes when its events get other positions
 * @property {number} [revision] changes with each line of its journal
 * @property {Standing} [standing] absent where it cannot be controlled
 * @property {boolean} [running] whether it has a browser
 * @property {boolean} [busy] whether a command is under way
 * @property {UnderWay[]} [underWay]
 * @property {boolean} [controlled] whether a person has taken control
 * @property {boolean} [canShowTab] whether it has a tab in a browser with a window
 */

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} session
 * @property {"approval" | "handover"} kind
 * @property {string} command
 * @property {string} arguments JSON
 * @property {string | null} site
 * @property {{rule: string, text: string}[]} reasons
 * @property {string | null} message
 * @property {number} expiresAt
 * @property {string} [element]
 * @property {{title: string, url: string}[]} [tabs] the user's own that it would use, or a hand-over's
 * @property {"command" | "session" | "visit"} [once] how far the answer `once` reaches
 * @property {"secret" | "handover"} [because] what turned the rules on in a managed browser
 * @property {boolean} [needsLiveView] whether it is a hand-over in a browser with no window here
 *
 * @typedef {{site: string | null, rule: string, text: string}} Approval what is allowed always
 */

/**
 * @typedef {object} Overview
 * @property {"overview"} news
 * @property {Session[]} sessions the latest first
 * @property {Question[]} questions
 * @property {boolean} [isStale] whether it is a memory, with the server away
 *
 * @typedef {object} ChangedEvents
 * @property {"events"} news
 * @property {string} session
 * @property {AgentEvent[]} events
 *
 * @typedef {{events: AgentEvent[], hasEarlier: boolean}} Page the oldest first
 */

/**
 * Each request's parameters and answer.
 * @typedef {object} Requests
 * @property {[{session: string, before?: number, limit: number}, Page]} events
 * @property {[{session: string, name: string, small?: boolean}, string | null]} picture
 * @property {[{session: string, standing: Standing}, null]} standing
 * @property {[{question: string, answer: string}, boolean]} answer
 * @property {[{}, null]} ping
 * @property {[{}, string[]]} stopAll
 * @property {[{session: string}, null]} showTab
 * @property {[{}, Approval[]]} approvals
 * @property {[{site: string | null, rule: string}, Approval[]]} revoke
 * @property {[{port: number | null}, null]} port
 * @property {[{code: string}, "paired" | "malformed" | "silent" | "refused"]} pair
 * @property {[{}, null]} unpair
 */

/**
 * @typedef {<Name extends keyof Requests>(name: Name, params: Requests[Name][0]) => Promise<Requests[Name][1]>} Ask
 */

export {};
