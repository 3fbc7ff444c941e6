// Makes a sample with the real binary and a real Chrome: node server/tests/data/make.mjs NAME
// `data/` is its data folder, and `facts.json` what the server said of it. `http/old_data.rs` holds later versions to
// that. The key, tokens and passwords in it open nothing but the sample.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertText, button, click, fill, label, run, serveApp, startCueCast } from '../../../tests/support/index.mjs';

const SECRETS = ['quince-Lantern-47', '预发-token-2718'];
const sample = join(import.meta.dirname, process.argv[2]);
assert.ok(!existsSync(sample), 'a sample is never made again');

const page = (submit, greeting) => `<title>登录</title>
  <form onsubmit="document.querySelector('p').textContent = '${greeting}'; return false">
  <label>密码 <input type=password></label><button>${submit}</button></form><p></p>`;
const app = await serveApp({ '/': page('登录', '欢迎') });
const cuecast = await startCueCast({ headless: true });
const project = `/projects/${cuecast.setup.project_id}`;
let session;

async function request(method, path, body) {
  const headers = { authorization: `Bearer ${session}` };
  const reply = await fetch(`${cuecast.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${method} ${path}: ${await reply.text()}`);
  return reply;
}
const rest = async (...args) => JSON.parse((await (await request(...args)).text()) || 'null');

async function addPeople() {
  const { code } = await rest('POST', '/invitations', { email: 'lin@example.test', role: 'admin' });
  await rest('POST', '/join', { code, password: cuecast.owner.password });
  const { id } = await rest('POST', '/tokens', { name: '夜间构建', scopes: ['test:read'] });
  await rest('DELETE', `/tokens/${id}`);
}

async function addCases() {
  await rest('PATCH', project, { viewport: { width: 320, height: 200 }, step_timeout_ms: 3000 });
  const parent = await rest('POST', `${project}/groups`, { name: '账户' });
  const group = await rest('POST', `${project}/groups`, { name: 'Sign in', parent_id: parent.id });
  const draft = { name: '预发', base_url: app.origin, variables: { shop: '上海' } };
  const environment = await rest('POST', `${project}/environments`, draft);
  await rest('PUT', `/environments/${environment.id}/secrets/token`, { value: SECRETS[1] });
  const steps = [fill(label('密码'), SECRETS[0]), click(button('登录')), assertText('欢迎')];
  const caseId = await cuecast.record(app.url(), steps, { name: '登录', group_id: group.id });
  const saved = await rest('GET', `/cases/${caseId}`);
  const typesToken = { new: fill(label('密码'), '{{secret:token}}') };
  await rest('PATCH', `/cases/${caseId}`, { revision: 1, environment: environment.id, steps: [...saved.steps, typesToken] });
  const plan = await rest('POST', `${project}/plans`, { name: '冒烟', case_ids: [caseId], environment_id: environment.id });
  const imported = [{ type: 'navigate', url: app.url() }, { type: 'waitForElement', selectors: ['form'] }];
  await rest('POST', `${project}/import`, { title: 'Imported', steps: imported });
  return { caseId, planId: plan.id, environmentId: environment.id };
}

/** One that passes, one that is healed and one that fails. */
async function addRuns(plan_id) {
  const runs = [];
  for (const [submit, greeting] of [['登录', '欢迎'], ['立即登录', '欢迎'], ['登录', '密码错误']]) {
    app.swap({ '/': page(submit, greeting) });
    runs.push(await cuecast.call('run_plan', { plan_id }));
  }
  assert.deepEqual(runs.map((each) => each.status), ['passed', 'passed', 'failed'], JSON.stringify(runs));
  return runs.map((each) => `/runs/${each.run_id}`);
}

/** Without the fields that change by themselves. */
async function replies(paths) {
  const isPassing = (name, value) => name === 'last_used_at' || (name === 'url' && String(value).includes('?pass='));
  const read = async (path) =>
    JSON.parse(await (await request('GET', path)).text(), (name, value) => (isPassing(name, value) ? undefined : value));
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await read(path)])));
}

async function pictures(owner, reply) {
  const ids = [...JSON.stringify(reply).matchAll(/"id":"([0-9a-f]{32})"/g)].map((match) => match[1]);
  const found = [];
  for (const path of ids.map((id) => `${owner}/pictures/${id}`)) {
    const jpeg = await (await request('GET', path)).arrayBuffer();
    found.push([path, createHash('sha256').update(Buffer.from(jpeg)).digest('base64')]);
  }
  return found;
}

try {
  session = (await rest('POST', '/session', cuecast.owner)).secret;
  await addPeople();
  const { caseId, planId, environmentId } = await addCases();
  const [theCase, runs] = [`/cases/${caseId}`, await addRuns(planId)];
  await cuecast.runner.stop();

  const lists = ['', '/groups', '/cases', '/plans', '/environments', '/runs', '/repairs', '/export'];
  const reports = runs.map((each) => `${each}/report?detail=true`);
  const said = await replies([
    ...['/members', '/tokens', '/audit-events', `/environments/${environmentId}/secrets`],
    ...lists.map((list) => project + list),
    ...['', '/revisions', '/revisions/1', '/secrets'].map((part) => theCase + part),
    ...reports,
  ]);
  const shots = [await pictures(theCase, said[theCase])];
  for (const [index, each] of runs.entries()) shots.push(await pictures(each, said[reports[index]]));
  const facts = {
    setup: cuecast.setup,
    owner: cuecast.owner,
    plan_id: planId,
    secrets: SECRETS,
    pages: [project, `${project}/cases`, theCase, `${theCase}/revisions`, `/plans/${planId}`, ...runs, '/settings/audit'],
    pictures: Object.fromEntries(shots.flat()),
    replies: said,
  };

  await cuecast.stopServer();
  cpSync(cuecast.data, join(sample, 'data'), { recursive: true, filter: (path) => !/-(wal|shm)$/.test(path) });
  writeFileSync(join(sample, 'facts.json'), `${JSON.stringify(facts, null, 1)}\n`);
  assert.equal((await run(['backup', join(sample, 'backup.zip'), '--data', cuecast.data])).code, 0);
} finally {
  await cuecast.close();
}
