// `cuecast run`, as a CI job uses it.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, beforeEach, test } from 'node:test';
import { folder, ownersApi } from './support/home.mjs';
import { assertText, button, click, launch, scratch, serveApp, startCueCast } from './support/index.mjs';

const page = (name, says) => `<button onclick="saw('pressed')">${name}</button><p>${says}</p>`;
const PAGES = { '/': page('Sign in', 'Welcome'), '/slow': page('Start', 'Done') };
const ODD_NAME = `<b>"茶" & 'tea' ]]>`;

const cuecast = await startCueCast({ headless: true });
const [app, staging] = await Promise.all([serveApp(PAGES), serveApp(PAGES)]);
after(() => Promise.all([cuecast.close(), app.close(), staging.close()]));
beforeEach(() => [app, staging].forEach((each) => each.swap(PAGES)));

const api = await ownersApi(cuecast);
const project = `/projects/${cuecast.setup.project_id}`;
const group = await api('POST', `${project}/groups`, { name: 'Smoke' });
const quickSteps = [click(button('Sign in'), { timeout_ms: 2000 }), assertText('Welcome', undefined, { timeout_ms: 1000 })];
const quick = await cuecast.record(app.url(), quickSteps, { name: ODD_NAME, group_id: group.id });
const slowSteps = [click(button('Start')), assertText('Done', undefined, { timeout_ms: 100_000 })];
const slow = await cuecast.record(app.url('/slow'), slowSteps, { name: 'Slow' });
await api('POST', `${project}/plans`, { name: 'Nightly', case_ids: [quick, slow] });
await api('POST', `${project}/environments`, { name: 'staging', base_url: staging.origin });

const job = folder();
const GIVEN = { ...job.env, CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
const LOCAL = { CUECAST_RUNNER_TOKEN: cuecast.setup.runner_token };
const start = (args, env) =>
  launch(['run', ...args, '--junit', 'out/junit.xml', '--json-report', 'out/run.json'], { ...GIVEN, ...env }, job.path());

/** Waits for the command to end with `code`, and returns what it printed and wrote. */
async function ending(command, code) {
  const ended = await command.ended;
  assert.equal(ended.code, code, command.output());
  return { ...ended, junit: job.read('out/junit.xml'), json: JSON.parse(job.read('out/run.json')) };
}

/** Starts the slow case on a page that keeps it waiting. */
async function startStuck(args = [], env = {}) {
  app.swap({ '/slow': page('Start', 'Working') });
  const command = start(['Slow', ...args], env);
  const [, run_id] = await command.printed(/ as (run_\w+)\n/);
  await app.waitFor('pressed');
  return { command, run_id };
}

test('a case, a group and a plan run by id or name, and a log gets plain lines', async () => {
  for (const [wanted, cases] of [[quick, 1], [`Smoke / ${ODD_NAME}`, 1], ['Smoke', 1], ['Nightly', 2]]) {
    const { stdout, stderr, junit, json } = await ending(start([wanted]), 0);
    assert.match(stdout, new RegExp(`passed +${ODD_NAME}\n[^]*Report: http[^]*${cases} passed in`));
    assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]/u);
    assert.match(junit, new RegExp(`<testsuites [^>]*tests="${cases}"[^>]* failures="0" errors="0"`));
    assert.match(junit, /<testcase name="&lt;b&gt;&quot;茶&quot; &amp; &apos;tea&apos; ]]&gt;"/);
    assert.deepEqual([json.outcome, json.runs[0].report.cases[0].name], ['passed', ODD_NAME]);
  }
});

test('the log and the report files get a link that needs signing in, unless sharing is asked for', async () => {
  const kept = await ending(start([quick]), 0);
  assert.doesNotMatch(JSON.stringify(kept), /pass=/);
  const { run_id, report } = kept.json.runs[0];
  assert.equal(new URL(report.url).pathname, `/runs/${run_id}`);
  assert.ok(kept.stdout.includes(`Report: ${report.url}\n`) && kept.junit.includes(report.url));

  const shared = await ending(start([quick, '--share']), 0);
  assert.match(await (await fetch(shared.stdout.match(/Report: (\S+)/)[1])).text(), /Read-only/);
});

test('--env and --base-url each send the run to another app', async () => {
  for (const place of [['--env', 'staging'], ['--base-url', staging.origin]]) {
    const { stdout, json } = await ending(start([quick, '--json', ...place]), 0);
    assert.deepEqual(JSON.parse(stdout), json);
    assert.deepEqual([app.events, staging.takeEvents()], [[], ['pressed']]);
  }
});

test('a healed step passes and is shown in each report, unless healing is off', async () => {
  app.swap({ '/': page('Log in', 'Welcome') });
  const { stdout, junit, json } = await ending(start([quick]), 0);
  assert.match(stdout, /Step 1 was healed: the button "Sign in" is now the button "Log in"/);
  assert.match(junit, /<property name="healed" value="1"\/>[^]*Step 1 was healed/);
  assert.deepEqual(json.runs[0].healed_steps.map((each) => [each.step, each.new]), [[1, 'the button "Log in"']]);
  await ending(start([quick, '--no-healing']), 1);
});

test('a failing case exits with 1, and names its step and what the page said', async () => {
  app.swap({ '/': page('Sign in', 'Go away') });
  const { stdout, junit, json } = await ending(start(['Nightly']), 1);
  assert.match(stdout, /Step 2: [^]*Expected: Welcome\n +Actual: .*Go away[^]*1 failed, 1 passed/);
  assert.match(junit, /failures="1" errors="0"[^]*<failure [^>]*>Step 2: /);
  assert.deepEqual([json.outcome, json.runs[0].failed_steps[0].step], ['failed', 2]);
});

test('whatever proves nothing about the app exits with 3, and is an error in the reports', async () => {
  const gone = await serveApp({});
  gone.close();
  for (const [args, env, message] of [
    [['Nightyl'], {}, /no case or group or plan named "Nightyl". The closest: the plan "Nightly"/],
    [[quick, '--env', 'live'], {}, /"staging"/],
    [[quick], { CUECAST_TOKEN: 'wrong' }, /token/],
    [[quick], { CUECAST_URL: gone.origin }, /cannot reach/],
    [[quick, '--local'], {}, /set CUECAST_RUNNER_TOKEN/],
    [[quick, '--local'], { CUECAST_RUNNER_TOKEN: 'wrong' }, /cannot register with CUECAST_RUNNER_TOKEN/],
  ]) {
    const { stdout, stderr, junit, json } = await ending(start(args, env), 3);
    assert.match(stdout + stderr, message);
    assert.match(junit, /failures="0" errors="1"/);
    assert.equal(json.outcome, 'error');
  }
  assert.deepEqual(app.events, []);
});

test('Ctrl-C cancels the run, and the reports are still written', async () => {
  const { command, run_id } = await startStuck();
  command.stop('SIGINT');
  const { stderr, junit } = await ending(command, 3);
  assert.match(stderr, new RegExp(`${run_id} was cancelled`));
  assert.match(junit, /<error /);
  assert.equal((await cuecast.call('get_run', { run_id })).status, 'cancelled');
});

test('a cancel that fails says that the run may go on, and --patience waits for a server that is down', async () => {
  const { command, run_id } = await startStuck();
  await cuecast.stopServer('SIGKILL');
  await command.printed(/Trying again/);
  command.stop('SIGINT');
  assert.match((await ending(command, 3)).stderr, new RegExp(`${run_id} could not be cancelled, so the run may go on`));

  const patient = start([quick, '--local', '--patience', '60'], LOCAL);
  await patient.printed(/Trying again/);
  await cuecast.startServer();
  await ending(patient, 0);
  assert.equal((await cuecast.call('cancel_run', { run_id })).status, 'cancelled');
});

test('--local needs no other runner, takes no other work, and leaves nothing behind', async () => {
  await cuecast.runner.stop();
  const temp = scratch();
  const { command, run_id } = await startStuck(['--local'], { ...LOCAL, TMPDIR: temp });
  const { runners } = await cuecast.call('list_runners');
  assert.deepEqual(runners.filter(({ id }) => id !== cuecast.runner.id), []);
  command.stop('SIGTERM');
  await ending(command, 3);
  assert.equal((await cuecast.call('get_run', { run_id })).status, 'cancelled');
  assert.deepEqual(readdirSync(temp), []);
});
