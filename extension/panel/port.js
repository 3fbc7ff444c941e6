// The panel's line to the service worker, which holds all state.
import { say, showIf, write } from './page.js';

const RECONNECT_MS = 250;

/** @type {chrome.runtime.Port | undefined} */
let port;
let lastId = 0;
/** @type {Map<number, (refusal: Problem | null) => void>} */
const waiting = new Map();

/** @param {(news: {status?: Status, view?: View}) => void} hear */
export function connect(hear) {
  const opened = chrome.runtime.connect();
  opened.onMessage.addListener((message) => {
    // A worker that is still starting does not listen yet, so nothing is sent until it has spoken.
    port = opened;
    if (!message.id) return hear(message);
    waiting.get(message.id)?.(message.refusal);
    waiting.delete(message.id);
  });
  // Chrome may stop the worker at any time, and connecting starts it again.
  opened.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    port = undefined;
    for (const answer of waiting.values()) answer({ code: 'restarted' });
    waiting.clear();
    setTimeout(connect, RECONNECT_MS, hear);
  });
}

/**
 * Shows the refusal, if there is one.
 * @param {string | object} request
 * @returns {Promise<boolean>} Whether the worker took it.
 */
export async function ask(request) {
  showIf({ refusal: false });
  /** @type {Problem | null} */
  const refusal = await new Promise((answer) => {
    if (!port) return answer({ code: 'restarted' });
    waiting.set(++lastId, answer);
    port.postMessage({ id: lastId, request });
  });
  if (refusal) {
    write({ refusal: say(`panel-refusal-${refusal.code}`, { message: refusal.message }) });
    showIf({ refusal: true });
  }
  return !refusal;
}

/**
 * Tells the recording engine. What comes of it shows in the next view.
 * @param {string} name
 * @param {object} [fields]
 */
export const command = (name, fields) => ask({ manual: { command: name, ...fields } });
