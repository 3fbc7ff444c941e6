// What the replay benchmarks share: the product, an app that keeps time, and a little arithmetic.
import { readFileSync, readdirSync } from 'node:fs';
import { assertPassed, serveApp } from '../../tests/support/index.mjs';

/** @typedef {Awaited<ReturnType<typeof import('../../tests/support/index.mjs').startCueCast>>} CueCast */

/** @param {number} length */
export const range = (length) => Array.from({ length }, (_, index) => index);

/** @param {number[]} values */
export const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

/**
 * The median of `rounds` measurements, taken one after another.
 * @param {number} rounds
 * @param {() => Promise<number>} measure
 */
export async function medianOf(rounds, measure) {
  const values = [];
  while (values.length < rounds) values.push(await measure());
  return median(values);
}

/** @param {() => Promise<unknown>} work */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Serves pages that can call `tick()`. `takeTicks` gives the moments at which those calls arrived.
 * @param {Record<string, string>} pages
 */
export async function serveTimedApp(pages) {
  /** @type {number[]} */
  const ticks = [];
  /** @param {Record<string, string>} each */
  const withTick = (each) =>
    Object.fromEntries(Object.entries(each).map(([path, html]) => [path, `<script>const tick = () => fetch('/tick', { keepalive: true })</script>${html}`]));
  const app = await serveApp({ ...withTick(pages), '/tick': () => ({ body: String(ticks.push(performance.now())) }) });
  return { ...app, takeTicks: () => ticks.splice(0), swap: (/** @type {Record<string, string>} */ changed) => app.swap(withTick(changed)) };
}

/**
 * @param {CueCast} cuecast
 * @param {string} caseId
 */
export async function replayed(cuecast, caseId) {
  const run = await cuecast.replay(caseId);
  assertPassed(run);
  return run;
}

/**
 * Calls the REST API as the owner.
 * @param {CueCast} cuecast
 */
export async function restOf(cuecast) {
  /** @type {(method: string, path: string, body?: object, secret?: string) => Promise<any>} */
  const call = async (method, path, body, secret) => {
    const headers = secret ? { authorization: `Bearer ${secret}` } : undefined;
    const reply = await fetch(new URL(`/api/v1${path}`, cuecast.url), { method, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${path}: ${await reply.text()}`);
    return reply.json();
  };
  const { secret } = await call('POST', '/session', cuecast.owner);
  return (/** @type {string} */ method, /** @type {string} */ path, /** @type {object=} */ body) => call(method, path, body, secret);
}

/**
 * A process's resident memory in MB. Linux only.
 * @param {number} pid
 */
export const residentMb = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

/**
 * The process that holds the extension's service worker, among those that `pid` started. Linux only.
 * @param {number} pid
 * @returns {number | undefined}
 */
export function extensionProcessUnder(pid) {
  if (readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('--extension-process')) return pid;
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []);
  return children.map((child) => extensionProcessUnder(Number(child))).find(Boolean);
}
