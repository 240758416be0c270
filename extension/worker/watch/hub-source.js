// What the panel shows while paired with a hub. The hub speaks the panel's own language, so this
// only passes messages on, and keeps the cache up to date.

import { Requests } from "../../view/requests.js";
import { queue } from "../time.js";
import * as cache from "./cache.js";
import { thumbnailOf } from "./thumbnail.js";

/**
 * @typedef {import("../../view/types.js").AgentEvent} AgentEvent
 * @typedef {import("../../view/types.js").Session} Session
 * @typedef {import("./panels.js").Source} Source
 */

/** Of each batch of events, so many get a thumbnail before anyone has looked at them. */
const THUMBNAILS_AHEAD = 10;
/** This worker also relays the agent's commands, which a write for each would slow. */
const SAVE_PAUSE = 1000;

/** @implements {Source} */
export class HubSource {
  /** @type {Map<string, string | undefined>} The edition of each session that the cache has whole. */
  #cached = new Map();
  /** @type {import("./panels.js").News[]} */
  #unsaved = [];
  /** @type {number | undefined} */
  #saveTimer;
  #inTurn = queue();
  #requests;
  #tell;

  /**
   * @param {import("../link.js").Link} link
   * @param {import("./panels.js").Tell} tell
   */
  constructor(link, tell) {
    this.#tell = tell;
    this.#requests = new Requests((message) => {
      if (!link.isOpen()) throw new Error("the hub is not connected");
      link.send({ type: "watch", message });
    });
    link.send({ type: "watch_begin" });
  }

  /** @param {any} wrapped */
  take({ type, message }) {
    if (type !== "watch") return;
    if (!message.news) return this.#requests.settle(message);
    this.#tell(message);
    this.#unsaved.push(message);
    this.#saveTimer ??= setTimeout(() => this.#save(), SAVE_PAUSE);
  }

  /** @type {Source["answer"]} */
  async answer({ id: _id, ask, ...params }) {
    if (ask !== "picture") return this.#requests.ask(ask, params);
    return params.small ? this.#thumbnail(params.session, params.name) : this.#picture(params);
  }

  end() {
    this.#requests.failAll();
    return this.#save();
  }

  /** @param {{session: string, name: string}} params */
  #picture({ session, name }) {
    return this.#requests.ask("picture", { session, name });
  }

  /**
   * @param {string} session
   * @param {string} name
   */
  async #thumbnail(session, name) {
    const cached = await cache.cachedThumbnail({ session, name });
    const picture = cached ? null : await this.#picture({ session, name });
    if (!picture) return cached;
    const thumbnail = await thumbnailOf(picture);
    if (this.#cached.has(session)) await cache.saveThumbnail(session, name, thumbnail);
    return thumbnail;
  }

  async #save() {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    const news = this.#unsaved.splice(0);
    const overview = news.findLast((each) => each.news === "overview");
    const changes = news.filter((each) => each.news === "events");
    await this.#inTurn(async () => {
      const latest = overview && (await this.#catchUp(overview.sessions));
      for (const [session, ofSession] of Map.groupBy(changes, (each) => each.session)) {
        await this.#saveEvents(
          session,
          ofSession.flatMap(({ events }) => events),
        );
      }
      if (latest) await cache.saveSessions(latest);
    }).catch((error) => console.warn("History was not cached:", error));
  }

  /**
   * Fetches the events that the cache has missed. Returns the sessions that it is to keep.
   * @param {Session[]} all
   */
  async #catchUp(all) {
    const [latest, earlier] = [all.slice(0, cache.MOST_SESSIONS), this.#cached];
    this.#cached = new Map(latest.map(({ name, edition }) => [name, edition]));
    const stored = await cache.cachedSessions();
    for (const [at, { name: session, edition, revision }] of latest.entries()) {
      // The live news has kept such a one whole.
      if (earlier.has(session) && earlier.get(session) === edition) continue;
      const known = stored.find(({ name }) => name === session);
      if (known?.edition !== edition) await cache.forget(session);
      else if (known?.revision === revision) continue;
      const wanted = { session, limit: cache.MOST_EVENTS };
      const page = await this.#requests.ask("events", wanted).catch(() => undefined);
      if (page) await this.#saveEvents(session, page.events);
      // Without a revision it is fetched again on the next link.
      else latest[at] = { ...latest[at], revision: undefined };
    }
    return latest;
  }

  /**
   * @param {string} session
   * @param {AgentEvent[]} events
   */
  async #saveEvents(session, events) {
    if (!this.#cached.has(session)) return;
    await cache.saveEvents(session, events);
    for (const name of events.flatMap((event) => event.screenshot ?? []).slice(-THUMBNAILS_AHEAD)) {
      // A card without its picture is no fault.
      this.#thumbnail(session, name).catch(() => {});
    }
  }
}
