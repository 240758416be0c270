// History for when the server is away. It is in IndexedDB, which content scripts cannot read.

import { remembered } from "../../view/session-state.js";
import { resultOf } from "../database.js";

/**
 * @typedef {import("../../view/types.js").AgentEvent} AgentEvent
 * @typedef {import("../../view/types.js").Session} Session
 */

export const MOST_SESSIONS = 50;
export const MOST_EVENTS = 500;
const MOST_THUMBNAILS = 100;
const FORMAT_VERSION = 1;

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

/** @returns {Promise<IDBDatabase>} */
async function open() {
  const request = indexedDB.open("history", FORMAT_VERSION);
  request.onupgradeneeded = () => {
    // `sessions` has one value, the list. The others' keys are [session, position or name].
    for (const name of ["sessions", "events", "thumbnails"]) request.result.createObjectStore(name);
  };
  return resultOf(request).catch(async (error) => {
    if (error.name !== "VersionError") throw error;
    // A later version wrote it, and the server has all of it anyway.
    await resultOf(indexedDB.deleteDatabase("history"));
    return open();
  });
}

/**
 * Transactions on a store run in the order in which they are made.
 * @param {"sessions" | "events" | "thumbnails"} name
 * @param {IDBTransactionMode} [mode]
 */
async function store(name, mode) {
  opened ??= open();
  return (await opened).transaction(name, mode).objectStore(name);
}

/**
 * A session's keys. An array sorts after every number and string.
 * @param {string} session
 * @param {IDBValidKey} [before]
 */
function keysOf(session, before = []) {
  return IDBKeyRange.bound([session], [session, before], false, true);
}

/**
 * @param {IDBObjectStore} rows
 * @param {string} session
 * @param {number} most
 */
async function keepNewest(rows, session, most) {
  const excess = (await resultOf(rows.count(keysOf(session)))) - most;
  if (excess <= 0) return;
  for (const key of await resultOf(rows.getAllKeys(keysOf(session), excess))) rows.delete(key);
}

/** @returns {Promise<Session[]>} */
export async function cachedSessions() {
  return (await resultOf((await store("sessions")).get("all"))) ?? [];
}

/**
 * Forgets the sessions that are not among the latest of these.
 * @param {Session[]} all
 */
export async function saveSessions(all) {
  const kept = all.slice(0, MOST_SESSIONS).map(remembered);
  const rows = await store("sessions", "readwrite");
  /** @type {Session[]} */
  const earlier = (await resultOf(rows.get("all"))) ?? [];
  rows.put(kept, "all");
  for (const { name } of earlier) {
    if (!kept.some((session) => session.name === name)) await forget(name);
  }
}

/** @param {string} session */
export async function forget(session) {
  (await store("events", "readwrite")).delete(keysOf(session));
  (await store("thumbnails", "readwrite")).delete(keysOf(session));
}

/**
 * @param {string} session
 * @param {AgentEvent[]} events
 */
export async function saveEvents(session, events) {
  const rows = await store("events", "readwrite");
  for (const event of events.slice(-MOST_EVENTS)) rows.put(event, [session, event.position]);
  await keepNewest(rows, session, MOST_EVENTS);
}

/**
 * @param {{session: string, before?: number, limit: number}} params
 * @returns {Promise<import("../../view/types.js").Page>}
 */
export async function cachedEvents({ session, before, limit }) {
  /** @type {AgentEvent[]} */
  const all = await resultOf((await store("events")).getAll(keysOf(session, before)));
  const events = all.slice(-limit);
  for (const event of events) if (event.outcome === "running") event.outcome = "unfinished";
  return { events, hasEarlier: all.length > limit };
}

/**
 * @param {string} session
 * @param {string} name which sorts by the time that it was taken
 * @param {string} thumbnail
 */
export async function saveThumbnail(session, name, thumbnail) {
  const rows = await store("thumbnails", "readwrite");
  rows.put(thumbnail, [session, name]);
  await keepNewest(rows, session, MOST_THUMBNAILS);
}

/**
 * @param {{session: string, name: string}} params
 * @returns {Promise<string | null>}
 */
export async function cachedThumbnail({ session, name }) {
  return (await resultOf((await store("thumbnails")).get([session, name]))) ?? null;
}
