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
 * @typedef {{state: "shown" | "closed" | "resting" | "blocked" | "loading", image?: string, url?: string}} Glimpse
 */

/**
 * Each request's parameters and answer.
 * @typedef {object} Requests
 * @property {[{session: string, before?: number, limit: number}, Page]} events
 * @property {[{session: string, name: string, small?: boolean}, string | null]} picture
 * @property {[{session: string}, Glimpse]} glimpse
 * @property {[{session: string, standing: Standing}, null]} standing
 * @property {[{question: string, answer: string}, boolean]} answer
 * @property {[{port: number | null}, null]} port
 */

/**
 * @typedef {<Name extends keyof Requests>(name: Name, params: Requests[Name][0]) => Promise<Requests[Name][1]>} Ask
 */

export {};
