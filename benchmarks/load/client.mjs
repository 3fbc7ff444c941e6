// A keep-alive connection that speaks just enough HTTP. Node's own client would take a good share of the CPU that the
// servers under test need.
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 100;

export class Client {
  static retries = 0;
  #ports;
  #turn;
  #token;
  #socket;
  #pending;
  #isClosed = false;

  /**
   * Starts with the server `turn` of `ports`, and goes on to the next when one fails, as a load balancer would.
   * @param {number[]} ports
   * @param {number} turn
   * @param {string} token
   */
  constructor(ports, turn, token) {
    [this.#ports, this.#turn, this.#token] = [ports, turn, token];
  }

  /**
   * Repeats the request until a server answers, and throws unless the answer is a success.
   * @param {string} method
   * @param {string} path
   * @param {object | Buffer} [body] JSON, unless it is a buffer.
   * @returns {Promise<any>}
   */
  async send(method, path, body) {
    const content = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body) ?? '');
    const head =
      `${method} /api/v1${path} HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer ${this.#token}\r\n` +
      `content-length: ${content.length}\r\n\r\n`;
    const request = Buffer.concat([Buffer.from(head), content]);
    for (;;) {
      const reply = await new Promise((resolve) => {
        this.#pending = resolve;
        (this.#socket ??= this.#connect()).write(request);
      });
      if (reply?.status >= 300) throw new Error(`${path}: ${reply.status} ${reply.text}`);
      if (reply) return JSON.parse(reply.text || 'null');
      Client.retries++;
      this.#turn++;
      await sleep(RETRY_MS * Math.random());
    }
  }

  /** @param {string} path @param {object} body */
  post(path, body) {
    return this.send('POST', path, body);
  }

  /** A request that is under way is never answered. */
  close() {
    this.#isClosed = true;
    this.#socket?.destroy();
  }

  #connect() {
    const socket = connect({ host: '127.0.0.1', port: this.#ports[this.#turn % this.#ports.length], noDelay: true });
    let received;
    socket.on('data', (chunk) => {
      received = received ? Buffer.concat([received, chunk]) : chunk;
      const bodyAt = received.indexOf('\r\n\r\n') + 4;
      const head = received.latin1Slice(0, bodyAt);
      if (bodyAt < 4 || received.length < bodyAt + Number(/content-length: (\d+)/.exec(head)?.[1] ?? 0)) return;
      this.#settle({ status: Number(head.slice(9, 12)), text: received.utf8Slice(bodyAt) });
      received = undefined;
    });
    socket.on('error', () => {});
    socket.on('close', () => {
      this.#socket = undefined;
      this.#settle(undefined);
    });
    return socket;
  }

  #settle(reply) {
    if (!this.#isClosed) this.#pending?.(reply);
    this.#pending = undefined;
  }
}
