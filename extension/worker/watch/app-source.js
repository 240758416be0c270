// What the panel shows under the Wolffish app, or any server of the stock protocol: conversations
// and their events, with no outcomes and no controls.

import { within } from "../time.js";
import * as cache from "./cache.js";

/**
 * @typedef {import("../../view/types.js").AgentEvent} AgentEvent
 * @typedef {import("../../view/types.js").Session} Session
 * @typedef {import("./panels.js").Source} Source
 */

const TIME_TO_ANSWER = 5000;

/** @implements {Source} */
export class AppSource {
  /** @type {Map<string, Session>} */
  #sessions = new Map();
  /** @type {Map<string, AgentEvent[]>} Those that the app has sent on this link. */
  #events = new Map();
  /** @type {Map<string, PromiseWithResolvers<void>>} */
  #awaited = new Map();
  /** @type {string | undefined} A live event names no conversation: it is of the last one synced. */
  #synced;
  #link;
  #tell;

  /**
   * @param {import("../link.js").Link} link
   * @param {import("./panels.js").Tell} tell
   */
  constructor(link, tell) {
    this.#link = link;
    this.#tell = tell;
    this.refresh();
  }

  refresh() {
    this.#link.send({ type: "get_conversations" });
  }

  /** @param {any} message */
  take({ type, event, data }) {
    if (type !== "event") return;
    if (event === "conversations_list" && Array.isArray(data)) this.#takeList(data);
    else if (event === "conversation_events") this.#takeHistory(data);
    else if (event === "events_sync") this.#takeSync(data);
    else if (event === "event_logged" && data) this.#takeLive(data);
  }

  /** @type {Source["answer"]} */
  async answer({ ask, session, before, limit }) {
    if (ask === "picture") return null;
    if (ask !== "events") throw new Error("only a paired hub can do this");
    if (!this.#events.has(session)) await within(TIME_TO_ANSWER, this.#fetch(session));
    const earlier = this.#events.get(session)?.slice(0, before);
    if (!earlier) return cache.cachedEvents({ session, before, limit });
    return { events: earlier.slice(-limit), hasEarlier: earlier.length > limit };
  }

  async end() {
    for (const awaited of this.#awaited.values()) awaited.resolve();
  }

  /** @param {string} conversationId */
  #fetch(conversationId) {
    const awaited = this.#awaited.get(conversationId) ?? Promise.withResolvers();
    this.#awaited.set(conversationId, awaited);
    this.#link.send({ type: "get_conversation_events", conversationId });
    return awaited.promise;
  }

  /** @param {any[]} summaries */
  #takeList(summaries) {
    const earlier = this.#sessions;
    const listed = summaries.filter((summary) => typeof summary?.conversationId === "string");
    this.#sessions = new Map(listed.map((summary) => [summary.conversationId, sessionOf(summary)]));
    // The app may have made the list just before it synced a new conversation.
    const synced = earlier.get(this.#synced ?? "");
    if (synced && !this.#sessions.has(synced.name)) this.#sessions.set(synced.name, synced);

    this.#latestFirst().forEach((session, place) => {
      const known = earlier.get(session.name);
      session.edition = known?.edition;
      if (known?.eventCount === session.eventCount || session.name === this.#synced) return;
      if (place < cache.MOST_SESSIONS) this.#fetch(session.name);
      else this.#events.delete(session.name);
    });
    this.#tellOverview();
  }

  /** @param {any} data */
  #takeHistory(data) {
    const name = data?.conversationId;
    // The synced one has been kept whole, and this answer may have crossed a live event.
    if (Array.isArray(data?.events) && name !== this.#synced) this.#replace(name, data.events);
    this.#awaited.get(name)?.resolve();
    this.#awaited.delete(name);
  }

  /** @param {any} data */
  #takeSync(data) {
    // If this cannot be read, the events that follow it still are not the last conversation's.
    this.#synced = undefined;
    if (typeof data?.conversationId !== "string" || !Array.isArray(data.events)) return;
    const name = data.conversationId;
    const known = this.#sessions.get(name);
    const session = { ...known, ...sessionOf({ title: known?.title, ...data }) };
    this.#sessions.set(name, session);
    this.#synced = name;
    const events = this.#replace(name, data.events);
    session.eventCount = Math.max(known?.eventCount ?? 0, events.length);
    session.lastTimestamp = events.at(-1)?.timestamp ?? Date.now();
    this.#tellOverview();
    this.#tell({ news: "events", session: name, events: events.slice(-cache.MOST_EVENTS) });
  }

  /** @param {any} data */
  #takeLive(data) {
    const session = this.#sessions.get(this.#synced ?? "");
    const events = session && this.#events.get(session.name);
    // With no conversation synced, only the history can say where it belongs.
    if (!session || !events) return this.refresh();
    const event = eventOf(data, events.length);
    events.push(event);
    session.eventCount++;
    session.lastTimestamp = event.timestamp;
    this.#tellOverview();
    this.#tell({ news: "events", session: session.name, events: [event] });
    cache.saveEvents(session.name, [event]);
  }

  /**
   * @param {string} name
   * @param {unknown[]} given
   */
  #replace(name, given) {
    const session = this.#sessions.get(name);
    if (!session) return [];
    const [earlier, events] = [this.#events.get(name), given.filter(Boolean).map(eventOf)];
    this.#events.set(name, events);
    cache.forget(name).then(() => cache.saveEvents(name, events));
    // A panel that shows the earlier ones must start again.
    if (earlier && (earlier.length !== events.length || earlier[0]?.id !== events[0]?.id)) {
      session.edition = crypto.randomUUID();
      this.#tellOverview();
    }
    return events;
  }

  #latestFirst() {
    return [...this.#sessions.values()].sort(
      (a, b) => (b.lastTimestamp ?? 0) - (a.lastTimestamp ?? 0),
    );
  }

  #tellOverview() {
    const sessions = this.#latestFirst();
    this.#tell({ news: "overview", sessions, questions: [] });
    cache.saveSessions(sessions);
  }
}

/**
 * @param {Record<string, any>} summary
 * @returns {Session}
 */
function sessionOf({ conversationId, title, eventCount, lastTimestamp }) {
  return {
    name: conversationId,
    title: String(title ?? ""),
    eventCount: Number(eventCount) || 0,
    lastTimestamp: Number(lastTimestamp) || 0,
  };
}

/**
 * @param {any} event
 * @param {number} position
 * @returns {AgentEvent}
 */
function eventOf({ id, type, title, timestamp }, position) {
  return {
    position,
    id: String(id),
    type: String(type ?? "unknown"),
    title: String(title ?? ""),
    timestamp: Number(timestamp) || 0,
  };
}
