// A tiny application for a test to record on.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { ROOT, until } from './process.mjs';

/** Headers that forbid wasm and inline script. Such a page keeps its script under a path that ends in `.js`. */
export const STRICT_CSP = { 'content-security-policy': "default-src 'self'" };

const HTML = 'text/html; charset=utf-8';
const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.mjs': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

// The request is synchronous, so an event has been kept by the time that the handler which saw it returns.
// Chrome refuses such requests while a page unloads: a test has to `waitFor` the events of that moment.
const SAW_SCRIPT = `function saw(event) {
  const request = new XMLHttpRequest();
  request.open('POST', '/__saw', false);
  try { request.send(String(event)); } catch { navigator.sendBeacon('/__saw', String(event)); }
}`;

/**
 * Serves `pages` on loopback. Each path maps to HTML, to {body, headers, status, delay, redirect}, or to a function
 * from the request to either. Every HTML page can call `saw('event')`. `/npm/PACKAGE/FILE` serves node_modules.
 */
export async function serveApp(pages) {
  let current = pages;
  const events = [];

  async function pageFor(request) {
    const { pathname } = new URL(request.url, 'http://app');
    const type = TYPES[extname(pathname)] ?? HTML;
    if (pathname === '/__saw.js') return { type, body: SAW_SCRIPT };
    if (pathname === '/__saw') {
      events.push(await text(request));
      return { type, status: 204 };
    }
    if (pathname.startsWith('/npm/')) return { type, ...(await packageFile(pathname.slice('/npm/'.length))) };
    const entry = current[pathname] ?? { status: 404, body: 'Not found' };
    const page = typeof entry === 'function' ? await entry(request) : entry;
    return { type, ...(typeof page === 'string' ? { body: page } : page) };
  }

  const server = createServer(async (request, response) => send(response, await pageFor(request)));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  return {
    origin,
    url: (path = '/') => origin + path,
    /** What the pages have passed to `saw`, in order. */
    events,
    /** Returns the events so far, and forgets them. */
    takeEvents: () => events.splice(0),
    waitFor: (event) => until(`a page to see "${event}"`, () => events.includes(event)),
    /** Replaces the given pages and forgets the events, as between recording and replay. */
    swap(changed = {}) {
      current = { ...current, ...changed };
      events.length = 0;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function packageFile(path) {
  return readFile(join(ROOT, 'node_modules', path)).then(
    (body) => ({ body }),
    () => ({ status: 404, body: 'Not found' }),
  );
}

async function send(response, { type, body = '', headers = {}, redirect, status = redirect ? 302 : 200, delay = 0 }) {
  if (delay) await pause(delay, undefined, { ref: false });
  response.setHeader('content-type', type).setHeader('cache-control', 'no-store');
  if (redirect) response.setHeader('location', redirect);
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  const isPage = typeof body === 'string' && response.getHeader('content-type').startsWith('text/html');
  response.writeHead(status).end(isPage ? withSaw(body) : body);
}

function withSaw(html) {
  return `<!doctype html><script src="/__saw.js"></script>${html.replace(/^\s*<!doctype html>/i, '')}`;
}
