// A proxy on loopback between a runner and its server, which a test can break.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/**
 * @typedef {object} Exchange A request that the server has answered.
 * @property {string} path
 * @property {any} body Parsed, if it is JSON
 * @property {number} status
 * @property {any} reply
 */

/** @param {string} serverUrl */
export async function startLink(serverUrl) {
  /** @type {Exchange[]} */
  const exchanges = [];
  let [isCut, stalled, resume] = [false, undefined, () => {}];
  let losesReply = () => false;

  async function relay(request, response) {
    const sent = await buffer(request);
    const hungUp = new AbortController();
    // What a stalled link holds still arrives, though its sender may have given up by then.
    response.on('close', () => stalled || hungUp.abort());
    await stalled;
    const { method, url: path, headers: { authorization, 'content-type': type } } = request;
    const headers = { authorization, 'content-type': type };
    const answer = await fetch(serverUrl + path, { method, headers, body: sent, signal: hungUp.signal });
    const text = await answer.text();
    const body = type === 'application/json' ? JSON.parse(sent) : sent;
    exchanges.push({ path, body, status: answer.status, reply: JSON.parse(text) });
    const isLost = losesReply(exchanges.at(-1));
    await stalled;
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    // Cut short, since Chrome by itself sends a request again that got no byte of a reply.
    if (isLost) response.write(text[0], () => response.destroy());
    else response.end(text);
  }

  const server = createServer((request, response) => {
    if (isCut) response.destroy();
    else relay(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    exchanges,
    /** Breaks every connection, now and until `restore`. Resolves once the runner has tried again. */
    async cut() {
      isCut = true;
      server.closeAllConnections();
      await once(server, 'request');
    },
    /** Lets nothing through and breaks nothing, like a cable that is pulled. */
    stall() {
      stalled = new Promise((resolve) => (resume = resolve));
    },
    /** @param {(exchange: Exchange) => boolean} chooses */
    loseReplies(chooses) {
      losesReply = chooses;
    },
    /** Sends later requests to another server, as a load balancer does. */
    divert(otherUrl) {
      serverUrl = otherUrl;
    },
    restore() {
      [isCut, stalled, losesReply] = [false, undefined, () => false];
      resume();
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
