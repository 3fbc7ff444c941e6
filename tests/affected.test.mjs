// `cuecast map` and `cuecast affected`, on a git repository whose app is served with source maps.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { after, afterEach, test } from 'node:test';
import { folder } from './support/home.mjs';
import { assertText, button, click, launch, serveApp, startCueCast } from './support/index.mjs';

const SOURCE = 'src/购物 车.js';
const CART = `function add() {
  document.querySelector('p').textContent = 'Added';
}
async function pay() {
  await fetch('/api/payments', { method: 'POST' });
  document.querySelector('p').textContent = 'Paid';
}
function refund() {
  document.querySelector('p').textContent = 'Refunded';
}
`;
const BACK_END = `@app.post("/api/payments")\ndef pay():\n    fee = 1\n    return fee\n`;

/** The script as a bundler serves it, with a map that pairs each line with itself. */
function built(source) {
  const mappings = source.split('\n').map((_, index) => (index ? 'AACA' : 'AAAA')).join(';');
  const map = JSON.stringify({ version: 3, sources: [SOURCE], sourcesContent: [source], names: [], mappings });
  return { '/app.js': `${source}//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}` };
}

const cuecast = await startCueCast({ headless: true });
const app = await serveApp({
  '/': '<button onclick="add()">Add</button><button onclick="pay()">Pay</button><p></p><script src="/app.js"></script>',
  '/api/payments': '',
  ...built(CART),
});
after(() => Promise.all([cuecast.close(), app.close()]));
await cuecast.record(app.url(), [click(button('Add')), { ...assertText('Added'), timeout_ms: 2000 }], { name: 'Adding' });
await cuecast.record(app.url(), [click(button('Pay')), assertText('Paid')], { name: 'Paying' });

const repository = folder({
  [SOURCE]: CART,
  'server/api.py': BACK_END,
  'old.txt': 'Kept as it is\n'.repeat(9),
  'gone.txt': 'Gone\n',
  '.cuecast.toml': 'project = "Tests"',
  // Each would change what git prints.
  '.gitconfig': '[diff]\nnoprefix = true\nrelative = true\nexternal = false\nrenames = false\n[color]\nui = always\n',
});
repository.git('init', '--quiet', '--initial-branch', 'main');
repository.git('add', '.');
repository.git('commit', '--quiet', '--message', 'Start');
repository.git('switch', '--quiet', '--create', 'work');
afterEach(() => {
  repository.git('reset', '--quiet', '--hard', 'main');
  repository.git('clean', '--quiet', '--force', '-d');
});

const given = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
const affected = (...args) => repository.cuecast(['affected', '--base', 'main', ...args], given, 'src');

async function findings(...args) {
  const { code, stdout, stderr } = await affected('--json', ...args);
  assert.ok(stdout, stderr);
  const found = JSON.parse(stdout);
  return { code, ...found, names: found.cases.map((each) => each.name) };
}

function change(source, served = source) {
  repository.write({ [SOURCE]: source });
  app.swap(built(served));
}

const mapped = await repository.cuecast(['map'], given);

test('map runs every case', () => {
  assert.deepEqual(mapped.stdout.match(/passed +\w+/g)?.map((line) => line.split(/ +/)[1]).sort(), ['Adding', 'Paying'], mapped.stderr);
  assert.equal(mapped.code, 0);
});

test('only the case that ran a changed function is run, and a line that none reaches is a gap', async () => {
  change(CART.replace("'Added'", "'Added it'").replace("'Refunded'", "'Given back'"));
  repository.git('commit', '--quiet', '--all', '--message', 'Reword');
  const { code, stdout } = await affected('--run');
  assert.match(stdout, /Affected: 1 of 2 cases\n +high +Adding/);
  assert.match(stdout, /Gaps\n +src\/购物 车\.js:9\n/);
  assert.match(stdout, /ran +2\n +never ran +9\n[^]*not necessarily asserted on[^]*Passed\.\n$/);
  assert.equal(code, 0);
  assert.equal((await cuecast.call('list_runs')).runs[0].source, 'cli');
});

test('a broken case exits with 1, and a stale build with 3', async () => {
  const broken = CART.replace("'Added'", "'Lost'");
  change(broken, CART);
  const stale = await findings('--run');
  assert.deepEqual([stale.code, stale.runs[0].report.status, stale.watched.stale, stale.outcome], [3, 'passed', true, 'error']);

  change(broken);
  const failed = await findings('--run');
  assert.deepEqual([failed.code, failed.outcome], [1, 'failed']);
});

test('a back-end change is matched by the route above it', async () => {
  repository.write({ 'server/api.py': BACK_END.replace('fee = 1', 'fee = 2') });
  const { terms, names } = await findings();
  assert.deepEqual([terms, names], [['POST /api/payments'], ['Paying']]);
});

test('a file whose path git quotes gives its terms too', async () => {
  repository.write({ 'server/"付款" v2.py': BACK_END });
  assert.deepEqual((await findings()).terms, ['POST /api/payments']);
});

test('renamed, deleted, binary and untracked files count, and the repository is left as it was', async () => {
  repository.write({ 'new "name".txt': repository.read('old.txt'), ':(glob)*.png': Buffer.from([0, 255]), 'nested/a': '' });
  repository.git('init', '--quiet', 'nested');
  for (const name of ['old.txt', 'gone.txt']) rmSync(repository.path(name));
  const state = () => [readFileSync(repository.path('.git/index')), repository.git('count-objects')];
  const before = state();
  const { code, changed_files } = await findings();
  assert.deepEqual([code, changed_files, state()], [0, 3, before]);
  rmSync(repository.path('nested'), { recursive: true });
});

test('what the base gained since the branch began is no change', async () => {
  repository.git('switch', '--quiet', '--create', 'ahead');
  change(`// Later\n${CART}`, CART);
  repository.git('commit', '--quiet', '--all', '--message', 'Later');
  repository.git('switch', '--quiet', 'work');
  const { code, stdout } = await repository.cuecast(['affected', '--base', 'ahead', '--run'], given);
  assert.match(stdout, /^0 files changed[^]*nothing was run/);
  assert.equal(code, 0);
});

test('a base that is no commit, a missing repository and a refused token exit with 3', async () => {
  for (const base of ['--output=written', '$(touch written)', 'main..work', '^main', 'main:old.txt', '']) {
    const { code, stderr } = await repository.cuecast(['affected', `--base=${base}`], given);
    assert.match(stderr, /^error: git knows no commit .*\n$/, base);
    assert.deepEqual([code, existsSync(repository.path('written'))], [3, false]);
  }
  assert.equal((await folder().cuecast(['affected', '--base', 'main'], given)).code, 3);
  assert.equal((await repository.cuecast(['map'], { ...given, CUECAST_TOKEN: 'wrong' })).code, 3);
});

test('with no source maps, words that match nothing rule no case out', async () => {
  app.swap({ '/app.js': CART });
  assert.equal((await repository.cuecast(['map'], given)).code, 0);
  repository.write({ [SOURCE]: CART.replace("'Refunded'", "'Given back'") });
  const { terms, names, notes } = await findings();
  assert.deepEqual([terms, names.sort()], [['Given back', 'Refunded'], ['Adding', 'Paying']]);
  assert.match(notes.join(), /no source maps/);
});

test('with no source maps, the words of one file do not speak for another', async () => {
  repository.write({ 'src/labels.js': "const label = 'Paid';\n" });
  assert.deepEqual((await findings()).names, ['Paying']);
  repository.write({ 'src/rates.js': 'const rate = 2;\n' });
  assert.deepEqual((await findings()).names, ['Paying', 'Adding']);
});

test('Ctrl-C cancels the run', async () => {
  const keepsRunnerBusy = await cuecast.startRecording(app.url());
  const map = launch(['map'], { ...repository.env, ...given }, repository.path());
  const [, run_id] = await map.printed(/Running .* as (\S+)\n/);
  assert.equal((await map.stop('SIGINT')).code, 3);
  assert.equal((await cuecast.call('get_run', { run_id })).status, 'cancelled');
  await keepsRunnerBusy.cancel();
});
