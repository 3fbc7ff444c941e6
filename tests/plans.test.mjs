// Plans in real Chromium: login preparation, both policies, cancellation and incognito cases.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, beforeEach, test } from 'node:test';
import {
  assertPassed,
  assertText,
  button,
  click,
  fill,
  label,
  run,
  scratch,
  serveApp,
  startCueCast,
} from './support/index.mjs';

// The profile is kept between jobs, as a personal browser's is.
const cuecast = await startCueCast({ runnerArgs: ['--profile', scratch()] });
const project = `/projects/${cuecast.setup.project_id}`;

/** The app honours only the cookie that holds this, so a new one signs the browser out. */
let validCookie;
const isSignedIn = (request) => request.headers.cookie === `user=${validCookie}`;
const loginPage = (cookie) => `<label>Password <input type="password"></label>
  <button onclick="saw('signed in'); document.cookie = 'user=${cookie}; max-age=3600'">Sign in</button>`;
const workPage = (name) => (request) =>
  `<button onclick="saw('${name} as ${isSignedIn(request) ? 'Mei' : 'guest'}')">Save</button> Ready`;
const PAGES = {
  '/login': () => loginPage(validCookie),
  '/account': (request) => (isSignedIn(request) ? 'Welcome, Mei' : 'Please sign in'),
  '/a': workPage('a'),
  '/b': workPage('b'),
  '/private': workPage('private'),
};
const app = await serveApp(PAGES);
after(() => Promise.all([cuecast.close(), app.close()]));
beforeEach(() => {
  validCookie = randomUUID();
  app.swap(PAGES);
});

async function rest(route, body, credential = session) {
  const [method, path] = route.split(' ');
  const headers = { authorization: `Bearer ${credential}` };
  const response = await fetch(`${cuecast.url.replace(/\/$/, '')}/api/v1${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

const owner = { email: 'owner@example.test', password: randomUUID() };
const reset = await run(['reset-password', '--data', cuecast.data, '--email', owner.email], {
  CUECAST_PASSWORD: owner.password,
});
assert.equal(reset.code, 0, reset.stderr);
const { secret: session } = await rest('POST /session', owner, '');

const work = (timeout_ms) => [click(button('Save')), assertText('Ready', undefined, { timeout_ms })];
const a = await cuecast.record(app.url('/a'), work(1500), { name: 'A' });
const b = await cuecast.record(app.url('/b'), work(100_000), { name: 'B' });
const incognito = await cuecast.record(app.url('/private'), work(), { name: 'Private', incognito: true });
const signIn = [fill(label('Password'), 'quince-Lantern-47'), click(button('Sign in'))];
const login = {
  case_id: await cuecast.record(app.url('/login'), signIn, { name: 'Sign in' }),
  path: '/account',
  check: assertText('Welcome', undefined, { timeout_ms: 1500 }),
};

const savePlan = async (fields) => (await rest(`POST ${project}/plans`, { name: 'Plan', ...fields })).id;
const runPlan = async (fields, more) => cuecast.call('run_plan', { plan_id: await savePlan(fields), ...more });
const statuses = ({ report }) => report.cases.map((each) => each.status);
const neverReady = (name) => `<button onclick="saw('${name}')">Save</button>`;

test('a plan signs in only when it has to, and runs its cases in saved order', async () => {
  const first = await runPlan({ case_ids: [b, a], login });
  assertPassed(first);
  assert.equal(first.report.login.status, 'passed');
  assert.deepEqual(app.takeEvents(), ['signed in', 'b as Mei', 'a as Mei']);

  const second = await runPlan({ case_ids: [a], login });
  assertPassed(second);
  assert.equal(second.report.login.status, 'skipped');
  assert.deepEqual(app.events, ['a as Mei']);
});

test('when signing in does not work, the cases are skipped with that reason', async () => {
  app.swap({ '/login': loginPage('refused') });
  const result = await runPlan({ case_ids: [a, b], login });
  assert.equal(result.status, 'failed');
  assert.match(result.report.reason, /^Login preparation failed.*still not signed in/);
  assert.deepEqual(statuses(result), ['skipped', 'skipped']);
  assert.match(result.report.cases[1].reason, /Login preparation failed/);
  assert.deepEqual(app.events, ['signed in']);
});

for (const [policy, second, events] of [
  ['run_all', 'passed', ['a', 'b as guest']],
  ['stop_on_first_failure', 'skipped', ['a']],
]) {
  test(`under ${policy}, the case after a failure is ${second}`, async () => {
    app.swap({ '/a': neverReady('a') });
    const result = await runPlan({ case_ids: [a, b], policy });
    assert.equal(result.status, 'failed');
    assert.deepEqual([result.report.failure.case_id, result.report.failure.step], [a, 2]);
    assert.deepEqual(statuses(result), ['failed', second]);
    assert.deepEqual(app.events, events);
  });
}

test('a cancelled plan stops acting, and frees its runner', async () => {
  app.swap({ '/b': neverReady('b') });
  const { run_id } = await runPlan({ case_ids: [b, a] }, { wait: false });
  await app.waitFor('b');
  assert.equal((await cuecast.call('cancel_run', { run_id })).status, 'cancelled');
  assertPassed(await cuecast.replay(incognito));
  assert.deepEqual(statuses(await cuecast.call('get_run', { run_id })), ['cancelled', 'skipped']);
  assert.deepEqual(app.events, ['b', 'private as guest']);
});

test('an incognito case starts signed out, and leaves the shared session as it was', async () => {
  assertPassed(await runPlan({ case_ids: [login.case_id, incognito, a] }));
  assert.deepEqual(app.events, ['signed in', 'private as guest', 'a as Mei']);
  await assert.rejects(savePlan({ case_ids: [a, incognito], login }), /"Private" is an incognito case/);
});

test("an environment's login and variables serve a recording and its replay", async () => {
  const environment = 'dev';
  await rest(`POST ${project}/environments`, { name: environment, base_url: app.origin, variables: { who: 'Mei' }, login });
  const caseId = await cuecast.record('/account', [assertText('Welcome, {{who}}')], { environment });
  validCookie = randomUUID();
  assertPassed(await cuecast.replay(caseId, { environment }));
  assert.deepEqual(app.events, ['signed in', 'signed in']);
});
