// Strikes a run with a fault while the page is placing the second of three orders, and checks four promises: no order
// is placed twice, no acknowledged write is lost, the run ends with the true reason, and the runner takes the next job.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, click } from './actions.mjs';
import { serveApp } from './app.mjs';
import { assertPassed } from './cuecast.mjs';
import { reportedSteps } from './flows.mjs';
import { until } from './process.mjs';

export const RUNNER_SILENT = /^The runner stopped answering and its lease expired\. Steps after the last one reported may or may not have acted/;
export const SERVER_AWAY = /^The runner's lease expired while the server was down or could not write to its storage\./;

const ITEMS = ['tea', 'coffee', 'cake'];

// The request is synchronous, so for as long as the shop holds its reply, the click has acted and is not over.
const SHOP = `${ITEMS.map((item) => `<button onclick="order('${item}')">Order ${item}</button>`).join('')}
  <script>function order(item) {
    const request = new XMLHttpRequest();
    request.open('POST', '/order?' + item, false);
    request.send();
    eval(request.responseText);
  }</script>`;

async function openShop() {
  const orders = [];
  let coffeeReply = '';
  async function order({ url }) {
    orders.push(url.split('?')[1]);
    return { body: Buffer.from(url.endsWith('coffee') ? await coffeeReply : '') };
  }
  const app = await serveApp({ '/': SHOP, '/order': order });
  after(() => app.close());
  /** The function that it returns lets the order end, with a script for the page to run. */
  function holdCoffee() {
    let release;
    coffeeReply = new Promise((resolve) => (release = resolve));
    return (script = '') => {
      coffeeReply = '';
      release(script);
    };
  }
  return { url: app.url(), orders, holdCoffee };
}

const rest = ({ url, setup }, path, init) => fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${setup.api_token}` }, ...init });

/** The first case's step results in an exchange. */
export const stepsIn = ({ body }) => body.results?.flatMap(({ step }) => (step?.slot.case === 0 ? step.result : [])) ?? [];

/** Whatever the server answered with 200 must be in the report, once. */
async function assertNothingLost(cuecast, run, exchanges) {
  const acknowledged = exchanges.filter(({ status }) => status === 200);
  const sent = new Map(acknowledged.flatMap(stepsIn).map((result) => [result.index, result]));
  const reported = await reportedSteps(cuecast, run);
  const essence = ({ index, status, duration_ms }) => ({ index, status, duration_ms });
  assert.deepEqual(reported.slice(0, sent.size).map(essence), [...sent.values()].map(essence));
  for (const { path, body } of acknowledged.filter(({ path }) => path.includes('/pictures/'))) {
    const kept = await rest(cuecast, `/runs/${run.run_id}/pictures/${path.split('/').at(-1)}`);
    assert.ok(body.equals(Buffer.from(await kept.arrayBuffer())), 'an acknowledged screenshot is kept');
  }
}

/**
 * Records the case, with a runner that reaches its server through `link`. `fault(name, options)` then declares a test:
 *   before   what to do before the run is asked for
 *   strike   the fault, given {release, ended}. The order is released afterwards, and the link restored
 *   status, reason   how the run must end. It places all three orders if it passes, and otherwise no more
 *   hasSequel   the run has a second case, which must place its three orders
 *   verify   further checks, given the ended run
 * Other options go to `test`.
 */
export async function startFaults(cuecast, link) {
  const shop = await openShop();
  const patientClick = (item) => click(button(`Order ${item}`), { timeout_ms: 100_000 });
  const isOnline = async () => (await cuecast.call('list_runners')).runners.some(({ online }) => online);
  await until('the runner', isOnline);
  const record = () => cuecast.record(shop.url, ITEMS.map(patientClick));
  const caseId = await record();

  async function runUntilCoffee(case_ids) {
    const body = JSON.stringify({ case_ids, options: { timeout_seconds: 120 } });
    const { id: run_id } = await (await rest(cuecast, `/projects/${cuecast.setup.project_id}/runs`, { method: 'POST', body })).json();
    await until('the second order', () => shop.orders.includes('coffee'));
    await until('the first result', () => link.exchanges.some((each) => each.status === 200 && stepsIn(each).length));
    return () => cuecast.call('get_run', { run_id, wait_seconds: 120 });
  }

  const fault = (name, { before, strike, status, reason = /^Every step passed/, hasSequel, verify, ...options }) =>
    test(name, options, async (context) => {
      const cases = hasSequel ? [caseId, await record()] : [caseId];
      await before?.();
      shop.orders.length = link.exchanges.length = 0;
      const release = shop.holdCoffee();
      const endFault = () => (release(), link.restore());
      context.after(endFault);
      const ended = await runUntilCoffee(cases);
      await strike({ release, ended });
      endFault();

      const run = await ended();
      assert.equal(run.status, status, run.report?.reason);
      assert.match(run.report.reason, reason);
      const lease = link.exchanges.find(({ reply }) => reply.lease).reply.lease.id;
      await verify?.(run);

      await until('the runner', isOnline);
      assertPassed(await cuecast.replay(caseId));
      assert.deepEqual(shop.orders, [...(status === 'passed' ? ITEMS : ['tea', 'coffee']), ...(hasSequel ? ITEMS : []), ...ITEMS]);
      await assertNothingLost(cuecast, run, link.exchanges.filter(({ path }) => path.includes(lease)));
      assert.equal((await ended()).report.reason, run.report.reason, 'the first ending is the last');
    });

  return { fault, shop, caseId };
}
