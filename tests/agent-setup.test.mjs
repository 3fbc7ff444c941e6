// Connecting an agent: the console's page, `cuecast agent install` and `cuecast doctor`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { folder, ownersApi } from './support/home.mjs';
import { ROOT, connectMcp, startCueCast, until } from './support/index.mjs';

const { open } = await startBrowser();
const cuecast = await startCueCast({ runner: false });
after(() => cuecast.close());
const api = await ownersApi(cuecast);

const TOKEN = cuecast.setup.api_token;
const given = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: TOKEN };
const install = (home, args = [], env = given) => home.cuecast(['agent', 'install', ...args], env);

function assertRefused({ code, stdout, stderr }, reason) {
  assert.match(stdout + stderr, reason);
  assert.match(stderr, /^error: .*\n$/);
  assert.ok(!(stdout + stderr).includes(TOKEN));
  assert.equal(code, 1);
}

/** Something that is not CueCast. `credentials` has the Authorization headers that it was sent. */
async function serveOther(context) {
  const credentials = [];
  const server = createServer((request, response) => {
    if (request.headers.authorization) credentials.push(request.headers.authorization);
    response.end('Hello');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  context.after(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, credentials, close: () => once(server.close(), 'close') };
}

test('the page gives an instruction whose guide leads to the skill and to a working connection', async (context) => {
  const page = await open(context, cuecast, { permissions: ['clipboard-read', 'clipboard-write'] });
  await follow(page.getByRole('link', { name: 'Connect an AI agent instead' }));
  await page.getByText('The agent says that no runner is available').click();
  await page.getByText('does not wake a closed Chrome').waitFor();
  await assertAccessible(page);
  await page.getByRole('button', { name: 'Copy' }).first().click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  const instruction = await page.evaluate(() => globalThis.navigator.clipboard.readText());

  const guide = await (await fetch(instruction.match(/http\S+\.md/)[0])).text();
  const [, skillSteps, verification] = [...guide.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]);
  const home = folder();
  const env = { PATH: process.env.PATH, ...home.env, CUECAST_TOKEN: TOKEN };
  const shell = (script) => execFileSync('sh', ['-ec', script], { env, encoding: 'utf8' });
  shell(skillSteps.replaceAll('FOLDER', '~/skill'));
  assert.match(home.read('skill/SKILL.md'), /^---\nname: cuecast-regression\n/);
  const [grant, projects, runners] = shell(verification).trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual([grant.scopes.includes('run:create'), projects[0].name, runners], [true, 'Tests', []]);
});

describe('agent install', () => {
  const FILES = {
    '.codex/config.toml': '\uFEFF# 我的设置\r\nmodel = "o"\r\n\r\n[mcp_servers.docs]\r\ncommand = "docs" # keep\r\n',
    '.claude.json': '{\n  "numStartups": 7,\n  "projects": {"/a": {"mcpServers": {}}}\n}',
    'dotfiles/cursor.json': '{\n  // mine\n  "mcpServers": {\n    "docs": {"command": "docs"},\n  },\n}\n',
  };

  test('keeps each file as its user saved it, and a second run changes nothing', async () => {
    const home = folder(FILES);
    mkdirSync(home.path('.cursor'));
    symlinkSync('../dotfiles/cursor.json', home.path('.cursor/mcp.json'));
    const first = await install(home);
    assert.match(first.stdout, /no runner is online[^]*Restart the agent/, first.stderr);
    assert.ok(!first.stdout.includes(TOKEN));

    const [codex, claude, cursor] = Object.keys(FILES).map(home.read);
    assert.ok(codex.startsWith(FILES['.codex/config.toml']));
    assert.doesNotMatch(codex, /[^\r]\n/);
    const entry = { url: `${cuecast.url}/mcp`, headers: { Authorization: `Bearer ${TOKEN}` } };
    assert.deepEqual(JSON.parse(claude), { ...JSON.parse(FILES['.claude.json']), mcpServers: { cuecast: { type: 'http', ...entry } } });
    assert.ok(cursor.startsWith('{\n  // mine\n  "mcpServers": {\n    "docs": {"command": "docs"},\n    "cuecast"'));
    assert.ok(lstatSync(home.path('.cursor/mcp.json')).isSymbolicLink());
    for (const name of Object.keys(FILES)) assert.equal(statSync(home.path(name)).mode & 0o777, 0o600, name);
    for (const name of ['.agents', '.claude', '.cursor']) assert.match(home.read(`${name}/skills/cuecast-regression/SKILL.md`), /^---/);

    const second = await install(home, [], {});
    assert.equal(second.stdout.match(/up to date/g)?.length, 6, second.stderr);
    assert.deepEqual(Object.keys(FILES).map(home.read), [codex, claude, cursor]);
  });

  test('the real Codex CLI lists the server, with a token that works', async () => {
    const home = folder({ 'codex/config.toml': FILES['.codex/config.toml'] });
    const CODEX_HOME = home.path('codex');
    await install(home, ['codex'], { ...given, CODEX_HOME });
    const env = { PATH: process.env.PATH, ...home.env, CODEX_HOME };
    const listed = execFileSync(join(ROOT, 'node_modules/.bin/codex'), ['mcp', 'list', '--json'], { env, cwd: home.path(), stdio: 'pipe' });
    const [ours, theirs] = JSON.parse(listed);
    assert.deepEqual([ours.name, ours.enabled, ours.transport.type, theirs.name], ['cuecast', true, 'streamable_http', 'docs']);
    const client = await connectMcp(ours.transport.url, ours.transport.http_headers.Authorization.replace('Bearer ', ''));
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === 'run_case'));
    await client.close();
  });

  test('changes no file when one cannot be used, or the token is no good', async () => {
    const broken = folder({ ...FILES, '.claude.json': '{"key": "hunter2",,}' });
    assertRefused(await install(broken), /nothing was changed: cannot read \S+\.claude\.json: line 1 is not valid JSON\n/);
    broken.write({ '.claude.json': Buffer.from('\uFEFF{}', 'utf16le') });
    assertRefused(await install(broken), /UTF-8/);
    broken.write({ '.claude.json': '{}' });
    chmodSync(broken.path('.claude.json'), 0o444);
    assertRefused(await install(broken), /is read-only/);
    assert.equal(broken.read('.codex/config.toml'), FILES['.codex/config.toml']);

    const empty = folder();
    assertRefused(await install(empty), /Name one: codex, claude or cursor/);
    assertRefused(await install(empty, ['codex'], { CUECAST_URL: cuecast.url }), /Set CUECAST_TOKEN, or run this in a terminal/);
    assertRefused(await install(empty, ['codex'], { ...given, CUECAST_TOKEN: cuecast.setup.runner_token }), /is a runner token/);
    assert.deepEqual(readdirSync(empty.path()), []);
  });

  test('writes no token where git would commit it', async () => {
    const home = folder({ 'dotfiles/README': '' });
    home.git('init', '--quiet', 'dotfiles');
    symlinkSync('dotfiles/claude.json', home.path('.claude.json'));
    assertRefused(await install(home, ['claude']), /is in a git repository/);
    assert.ok(!existsSync(home.path('dotfiles/claude.json')));
    assert.equal((await install(home, ['claude', '--token-from-env'])).code, 0);
    assert.equal(JSON.parse(home.read('dotfiles/claude.json')).mcpServers.cuecast.headers.Authorization, 'Bearer ${CUECAST_TOKEN}');
  });
});

describe('doctor', () => {
  const doctor = (env, home = folder()) => home.cuecast(['doctor'], { ...given, ...env });

  test('tells a server that is down from one that is not CueCast, which gets no token', async (context) => {
    const other = await serveOther(context);
    assertRefused(await doctor({ CUECAST_URL: other.url }), /FAIL {2}server .* is not a CueCast server/);
    assert.deepEqual(other.credentials, []);
    await other.close();
    assertRefused(await doctor({ CUECAST_URL: other.url }), /FAIL {2}server +cannot reach/);
  });

  test('says what is wrong with a token, or that no runner is online', async () => {
    const make = (fields) => api('POST', '/tokens', { name: 'Agent', ...fields });
    const expiring = await make({ expires_at: new Date(Date.now() + 60_000).toISOString() });
    assertRefused(await doctor({ CUECAST_TOKEN: expiring.secret }), /"Agent", which expires at/);
    await api('DELETE', `/tokens/${expiring.id}`);
    assertRefused(await doctor({ CUECAST_TOKEN: expiring.secret }), /FAIL {2}token +This token was revoked/);
    assertRefused(await doctor({ CUECAST_TOKEN: 'cuecast_api_wrong' }), /FAIL {2}token +This server does not know/);
    const reader = await make({ scopes: ['test:read', 'run:read'] });
    assertRefused(await doctor({ CUECAST_TOKEN: reader.secret }), /FAIL {2}scopes +the token lacks run:create, report:read/);
    assertRefused(await doctor(), /ok {4}project +Tests\nFAIL {2}runner +no runner is online in the token's organisation/);

    // On a slow machine the time may have passed before the server reads it.
    const brief = await until('a brief token', () => make({ expires_at: new Date(Date.now() + 500).toISOString() }).catch(() => {}));
    await until('it to expire', async () => /FAIL {2}token +This token has expired/.test((await doctor({ CUECAST_TOKEN: brief.secret })).stdout));
  });

  test('says so when Codex has the server switched off', async () => {
    const home = folder({ '.codex/config.toml': '[mcp_servers.cuecast]\nurl = "http://localhost:1/mcp"\nenabled = false\n' });
    assert.match((await install(home)).stdout, /It will see no tools: its entry is switched off/);
    assertRefused(await doctor({}, home), /FAIL {2}agent +Codex: its entry is switched off/);
  });

  test('a saved token goes to no other server, whoever names it', async (context) => {
    const [home, other] = [folder(), await serveOther(context)];
    await install(home, ['cursor']);
    home.write({ '.cuecast.toml': `server = "${other.url}"` });
    assertRefused(await home.cuecast(['doctor']), /ok {4}agent +Cursor[^]*a repository cannot choose the server/);
    home.write({ '.cuecast.toml': `project = "Tests" # ${TOKEN}` });
    assertRefused(await home.cuecast(['doctor']), /it holds a token/);
    assertRefused(await home.cuecast(['mcp', '--url', other.url]), /there is no API token for/);
    assert.deepEqual(other.credentials, []);
  });
});
