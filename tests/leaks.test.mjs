// Plants secrets of each kind and length, runs every feature that stores or shows text, and searches for them.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startBrowser } from './support/console.mjs';
import { BRIEFLY, assertPassed, assertText, button, click, css, fill, label, link, navigate, run, scratch, startFlows } from './support/index.mjs';

const { cuecast, serve } = await startFlows();
const { open } = await startBrowser();

/** None is so short, or so like hex, that it could stand in an id or a screenshot's bytes by chance. */
const SECRETS = {
  password: 'Ol1ve & Fern/9',
  word: 'quokka',
  apiKey: 'sk-live-93hfQ83hf02',
  cardCode: 'q7z9w',
  oneTimeCode: '48291375',
  prompt: 'larch-Pier-903',
  startToken: 'eyJhbGciOiJub25lIn0.e30.c3RhcnQ',
  visitToken: 'visit-Token-5581',
  oauthCode: 'SplxlOBeZQQYbYS6WxSbIA',
  session: 'NODE01xq7mzp4',
  marked: 'X7K2P9',
  added: 'added-Key-7730',
  imported: 'imported-Pw-4410',
  unhinted: 'unhinted-Pw-2096',
  suffix: 'Next-Pw-9',
  inUrl: 'Db-Pass-881',
};

const field = (name, more = '') => `<p><label>${name} <input ${more} onchange="echo(value)"></label></p>`;
const PAGES = {
  '/': `${field('Password', 'type=password id=password')}${field('PIN')}${field('API key')}${field('CVV')}${field('短信验证码')}
    ${field('Invitation')}${field('Client secret')}${field('', 'type=password id=f2')}${field('', 'type=password id=f3')}<input id=f4>
    <button onclick="echo(prompt('Enter the admin password'))">Unlock</button> <a href=/sso>Single sign-on</a> <ul id=log></ul>
    <script>function echo(value) {
      log.append(Object.assign(document.createElement('li'), { textContent: '已收到' + value.toUpperCase() + '。' }));
      document.title = 'Got ' + value;
      console.error('rejected ' + JSON.stringify(value));
      fetch('/missing?v=' + encodeURIComponent(value));
    }</script>`,
  '/sso': `<script>location.replace('/home?code=${SECRETS.oauthCode}&state=1#access_token=${SECRETS.oauthCode}x')</script>`,
  '/home': `<a href="/next?sessionid=${SECRETS.session}" onclick="fetch('/missing;jsessionid=${SECRETS.session}'); return false">Continue</a>`,
};

const read = (path) => fetch(path).then((reply) => (reply.ok ? reply.text() : Promise.reject(new Error(`${path}: ${reply.status}`))));

const filesIn = (folder) => readdirSync(folder, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), 'latin1')]);

test('no planted secret is in the database, a backup, a log, an export, a page or a reply', async (context) => {
  const [app, out, said] = [await serve(context, PAGES), scratch(), []];
  const headers = {};
  async function rest(route, body) {
    const [method, path] = route.split(' ');
    const reply = await fetch(`${cuecast.url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    assert.ok(reply.ok, `${route}: ${text}`);
    said.push([route, text]);
    return reply.headers.get('content-type').includes('json') ? JSON.parse(text) : text;
  }
  headers.authorization = `Bearer ${(await rest('POST /session', cuecast.owner)).secret}`;
  const token = (await rest('POST /tokens', { name: 'All', scopes: ['test:read', 'test:write', 'run:create', 'run:read', 'report:read'] })).secret;
  async function command(...args) {
    const { code, stdout, stderr } = await run(args, { CUECAST_URL: cuecast.url, CUECAST_TOKEN: token }, out);
    assert.equal(code, 0, stdout + stderr);
    said.push([args[0], stdout + stderr]);
  }

  const id = await cuecast.record(app.url(`/?id_token=${SECRETS.startToken}`), [
    fill(label('Password'), SECRETS.password), fill(label('PIN'), SECRETS.word), fill(label('API key'), SECRETS.apiKey),
    fill(label('CVV'), SECRETS.cardCode), fill(label('短信验证码'), SECRETS.oneTimeCode), fill(label('Invitation'), SECRETS.marked),
    click(button('Unlock'), { dialog: { accept: true, text: SECRETS.prompt } }),
    assertText(`已收到${SECRETS.apiKey.toUpperCase()}`), assertText(`已收到${SECRETS.marked}。`, css('#log')),
    navigate(`/?access_token=${SECRETS.visitToken}`), click(link('Single sign-on')), click(link('Continue')),
    navigate('/'), fill(css('#f4'), `postgres://app:${SECRETS.inUrl}@db/app`),
  ], { name: `Signs in with ${SECRETS.password}` });
  const runs = [await cuecast.replay(id)];
  const { revision } = await rest(`GET /cases/${id}`);
  // Until it is marked, a value in a field that says nothing of credentials is ordinary text.
  assert.ok(JSON.stringify(cuecast.transcript).includes(SECRETS.marked));
  for (const replies of [cuecast.transcript, said]) {
    const earlier = JSON.stringify(replies.splice(0)).replaceAll(SECRETS.marked, '');
    said.push(['earlier replies', earlier]);
  }
  const { steps, ...marked } = await rest(`POST /cases/${id}/steps/6/secret`, { revision });
  runs.push(await cuecast.replay(id));
  runs.forEach(assertPassed);

  const added = [fill(label('Client secret'), SECRETS.added), fill(css('#f2'), '{{$unique}}'), assertText('Not there', css('#log'), BRIEFLY)];
  await rest(`PATCH /cases/${id}`, { revision: marked.revision, steps: [...steps.slice(0, 9), ...added.map((action) => ({ new: action }))] });
  runs.push(await cuecast.replay(id));
  assert.match(runs[2].report.failure.actual, /^(已收到••••••。 ?){8}$/);

  const changes = [['#password', SECRETS.imported], ['#f2', SECRETS.unhinted], ['#f3', SECRETS.unhinted + SECRETS.suffix]].map(([selector, value]) => ({ type: 'change', selectors: [[selector]], value }));
  const file = join(scratch(), 'flow.json');
  writeFileSync(file, JSON.stringify({ title: `With ${SECRETS.imported}`, steps: [{ type: 'navigate', url: app.url() }, ...changes, { type: 'click', selectors: [['#log']] }] }));
  await command('import', file);
  const project = `/projects/${cuecast.setup.project_id}`;
  const ids = (await cuecast.call('list_cases')).cases.map((each) => each.id);
  await command('run', ids.find((each) => each !== id), '--junit', 'junit.xml', '--json-report', 'report.json');

  const page = await open(context, cuecast);
  const visit = async (path) => said.push([path, await page.evaluate(read, path)]);
  for (const each of ids) {
    await cuecast.call('get_case', { case_id: each });
    for (const { revision: number } of await rest(`GET /cases/${each}/revisions`)) await rest(`GET /cases/${each}/revisions/${number}`);
    await rest(`GET /cases/${each}/playwright`);
    for (const tab of ['', '/revisions', '/secrets', '/settings']) await visit(`/cases/${each}${tab}`);
  }
  for (const { id: run_id } of (await rest(`GET ${project}/runs`)).items) {
    await cuecast.call('get_report', { run_id, detail: true });
    await rest(`GET /runs/${run_id}/report`);
    for (const path of ['', '/download']) await visit(`/runs/${run_id}${path}`);
  }
  for (const path of [`${project}/export`, `${project}/overview`, `${project}/repairs`, '/audit-events']) await rest(`GET ${path}`);
  await command('backup', '--data', cuecast.data, 'backup.zip');
  await command('restore', '--data', join(out, 'restored'), 'backup.zip');

  const places = [...said, ...filesIn(cuecast.data), ...filesIn(out), ['MCP', JSON.stringify(cuecast.transcript)], ['logs', cuecast.logs()]];
  assert.deepEqual(['junit.xml', 'report.json', 'cuecast.db'].filter((name) => !filesIn(out).some(([each]) => each === name)), []);
  const leaks = Object.entries(SECRETS).flatMap(([kind, secret]) => places.flatMap(([place, text]) => {
    const at = [secret, encodeURIComponent(secret)].map((form) => text.toLowerCase().indexOf(form.toLowerCase())).find((index) => index >= 0);
    return at === undefined ? [] : [`${kind} is in ${place}: ${text.slice(Math.max(0, at - 80), at + 40)}`];
  }));
  assert.deepEqual(leaks, []);
});
