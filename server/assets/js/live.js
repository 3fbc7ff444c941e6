// Keeps #live up to date: the event stream says when the page has changed, and the page is then fetched again.
//
// A browser has six connections to a host for all of its tabs. So a hidden tab has no stream, and of the visible ones
// only the last to be used holds one open. The others ask for streams that end after one event.
import { localiseTimes } from './console.js';
import { morph } from './morph.js';

const RETRY_MS = 3000;

const region = /** @type {HTMLElement} */ (document.getElementById('live'));
const tabs = new BroadcastChannel('live');
/** @type {EventSource | undefined} */
let source;
/** When this tab took the open stream, or 0 if another has it. */
let heldSince = 0;
let isFetching = false;
let isStale = false;

/** @param {string} address */
async function fetchPage(address) {
  const response = await fetch(address, { headers: { accept: 'text/html' } });
  if (response.status >= 500) throw new Error(response.statusText);
  // The session or the link has ended, and the page itself says what to do.
  if (!response.ok || response.redirected) return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), 'text/html');
  const fresh = page.getElementById('live');
  if (address !== location.href) isStale = true;
  else if (fresh) show(fresh, page.title);
}

/**
 * @param {HTMLElement} fresh
 * @param {string} title
 */
function show(fresh, title) {
  localiseTimes(fresh);
  morph(region, fresh);
  document.title = title;
  if (!region.dataset.events) source?.close();
  region.dispatchEvent(new Event('refreshed'));
}

/** Shows the page at the present address. Calls that come meanwhile are answered by one more fetch. */
export async function refresh() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  try {
    while (isStale) {
      isStale = false;
      await fetchPage(location.href);
    }
  } catch {
    setTimeout(refresh, RETRY_MS);
  } finally {
    isFetching = false;
  }
}

function listen() {
  source?.close();
  if (document.hidden || !region.dataset.events) return;
  const url = new URL(region.dataset.events, location.href);
  const stream = (source = new EventSource(heldSince ? url : `${url}${url.search ? '&' : '?'}once`));
  stream.onmessage = ({ data }) => data === region.dataset.version || refresh();
  stream.onerror = () => {
    // The browser tries again by itself, unless the server has refused.
    if (stream.readyState !== EventSource.CLOSED) return;
    refresh();
    setTimeout(listen, RETRY_MS);
  };
}

function takeStream() {
  const isTaking = !document.hidden && Boolean(region.dataset.events);
  heldSince = isTaking ? Date.now() + Math.random() : 0;
  if (isTaking) tabs.postMessage(heldSince);
  listen();
}

/** Days begin at the reader's midnight, which only the browser knows. */
async function tellTimeZone() {
  const [known, minutes] = [document.getElementById('zone')?.getAttribute('value'), -new Date().getTimezoneOffset()];
  if (!known || Number(known) === minutes) return;
  await fetch(`/time-zone/${minutes}`, { method: 'POST' });
  await refresh();
}

tabs.onmessage = ({ data: takenAt }) => {
  if (!heldSince || takenAt < heldSince) return;
  heldSince = 0;
  listen();
};
document.addEventListener('visibilitychange', takeStream);
addEventListener('focus', () => heldSince || takeStream());
takeStream();
tellTimeZone();
