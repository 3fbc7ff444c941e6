// A loopback proxy in front of an app. It logs each request, and can break one.
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { until } from '../../tests/support/index.mjs';

/**
 * @typedef {import('./app.mjs').App} App
 * @typedef {import('node:http').IncomingMessage} Incoming
 * @typedef {import('node:http').ServerResponse} Response
 *
 * @typedef {object} Request
 * @property {string} method
 * @property {string} url The path and the query.
 * @property {number} occurrence Counted from 1, among the run's requests with this method and URL.
 * @property {'write' | 'page load' | 'read'} type
 *
 * @typedef {{request: Request, kind: keyof typeof FAULTS}} Fault
 */

/** @satisfies {Record<string, (response: Response, app: App) => unknown>} */
export const FAULTS = {
  'status 500': (response) => response.writeHead(500, { 'content-type': 'text/html' }).end('<h1>Server Error (500)</h1>'),
  'dropped connection': (response) => response.destroy(),
  'error in a 200': (response, app) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(app.errorReply)),
};

/** @param {Request} request */
export const nameOf = ({ method, url, occurrence }) => `${method} ${url}${occurrence > 1 ? ` (#${occurrence})` : ''}`;

/** @type {(one: Pick<Request, 'method' | 'url'>, other: Pick<Request, 'method' | 'url'>) => boolean} */
const alike = (one, other) => one.method === other.method && one.url === other.url;

/**
 * Undefined for a script, a style sheet, an image or a font.
 * @param {Incoming} incoming
 * @param {App} app
 * @returns {Request['type'] | undefined}
 */
function typeOf({ method, url, headers }, app) {
  if (method !== 'GET') return app.postedReads?.test(url) ? 'read' : 'write';
  return { document: 'page load', iframe: 'page load', empty: 'read' }[headers['sec-fetch-dest']];
}

export class Proxy {
  /** @type {Request[]} Since `begin`, without static assets. */
  requests = [];
  /** How many of them it broke. */
  broken = 0;
  /** @type {{cookie?: string, fault?: Fault}} */
  #run = {};
  #open = 0;
  #lastActive = 0;
  #app;
  #port;
  // Closing an idle connection just as Chrome reuses it would be a fault that nobody asked for.
  #server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => this.#handle(incoming, response));

  /**
   * @param {App} app
   * @param {number} port The app's.
   */
  constructor(app, port) {
    this.#app = app;
    this.#port = port;
  }

  /** Returns its origin. */
  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  /**
   * Starts the log of a run. `cookie` is added to each of its requests.
   * @param {{cookie?: string, fault?: Fault}} run
   */
  begin(run) {
    this.#run = run;
    this.requests = [];
    this.broken = 0;
  }

  /** @param {number} ms How long no request must have been open, from now on. */
  async quietFor(ms) {
    const start = performance.now();
    await until('the app to be quiet', () => this.#open === 0 && performance.now() - Math.max(start, this.#lastActive) >= ms);
  }

  /** @type {(incoming: Incoming, response: Response) => void} */
  #handle(incoming, response) {
    this.#open++;
    response.on('close', () => {
      this.#open--;
      this.#lastActive = performance.now();
    });
    const request = this.#log(incoming);
    const { fault } = this.#run;
    // Later occurrences break too: Chrome sends a request again when a reused connection drops, and apps may retry.
    if (request && fault && alike(request, fault.request) && request.occurrence >= fault.request.occurrence) {
      this.broken++;
      incoming.resume().on('end', () => FAULTS[fault.kind](response, this.#app));
    } else {
      this.#pass(incoming, response);
    }
  }

  /** @param {Incoming} incoming */
  #log(incoming) {
    const type = typeOf(incoming, this.#app);
    if (!type) return undefined;
    const occurrence = this.requests.filter((earlier) => alike(earlier, incoming)).length + 1;
    this.requests.push({ method: incoming.method, url: incoming.url, occurrence, type });
    return this.requests.at(-1);
  }

  /** @type {(incoming: Incoming, response: Response) => void} */
  #pass(incoming, response) {
    // Both apps take the last cookie of a name.
    const cookie = [incoming.headers.cookie, this.#run.cookie].filter(Boolean).join('; ');
    const { method, url: path, headers } = incoming;
    const outgoing = forward({ host: '127.0.0.1', port: this.#port, method, path, headers: { ...headers, cookie }, agent: false });
    outgoing.on('response', (reply) => reply.on('error', () => response.destroy()).pipe(response.writeHead(reply.statusCode, reply.headers)));
    outgoing.on('error', () => response.destroy());
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing);
  }
}
