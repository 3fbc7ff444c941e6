// Checks of downloaded files, and where a job's downloads go.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertAccessible } from './support/console.mjs';
import { ownersApi } from './support/home.mjs';
import {
  ROOT, button, click, fill, label, link, scratch, serveApp, startCueCast, until,
} from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';
import { playwrightProject } from './support/playwright.mjs';

const cuecast = await startCueCast({ runner: false });
after(() => cuecast.close());
const api = await ownersApi(cuecast);

/** Chrome's default folder for downloads is under it. */
function newHome() {
  const HOME = scratch();
  mkdirSync(join(HOME, 'Downloads'));
  return { HOME, XDG_CONFIG_HOME: join(HOME, '.config') };
}
const filesIn = (...path) =>
  readdirSync(join(...path), { recursive: true, withFileTypes: true }).filter((each) => each.isFile()).map((each) => each.name);

const requests = [];
let answerLate;
const attachment = (name, body) => (request) => {
  requests.push(`${request.method} ${request.url}`);
  return { body, headers: { 'content-type': 'application/octet-stream', 'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}` } };
};
const GBK = Buffer.from('d0d5c3fb2cbdf0b6ee0d0ad5c5c8fd2c3138382e3530', 'hex');
const app = await serveApp({
  '/': `<a href="/orders">Link</a> <a href="/moved" target="_blank">New tab</a> <a href="/late" download>Late</a>
    <label>Password <input type="password"></label>
    <form method="post" action="/workbook"><button>Post</button></form>
    <button onclick="save(window.URL.createObjectURL(new Blob(['\\ufeffblob,', document.querySelector('input').value])), 'blob #1.csv')">Blob</button>
    <button onclick="save('data:text/csv,' + 'padding,'.repeat(500) + 'end', 'data.csv')">Data</button>
    <script>const save = (href, download) => Object.assign(document.createElement('a'), { href, download }).click()</script>`,
  '/orders': attachment('订单-2027-01-07.csv', GBK),
  // It is answered only once the next case has opened its page.
  '/late': () => new Promise((resolve) => (answerLate = () => resolve({ body: '姓名' }))),
  '/next': () => (answerLate?.(), '<p>Next'),
  '/moved': { redirect: '/wide' },
  '/wide': attachment('wide.csv', Buffer.from('\ufeffAnn\t7', 'utf16le')),
  '/workbook': attachment('orders.xlsx', readFileSync(join(ROOT, 'tests/fixtures/orders.xlsx'))),
});
after(() => app.close());

const downloaded = (value, name, more) => ({ action: 'assert', check: 'download', value, name, ...more });
const EVERY_WAY = [
  click(link('Link')), downloaded('张三,188.50', '订单-*.csv', { min_bytes: GBK.length, max_bytes: GBK.length }),
  click(link('New tab')), downloaded('Ann 7', 'wide.csv'),
  click(button('Post')), downloaded('龙井 & Co 1188', '*.xlsx'),
  click(button('Blob')), downloaded('blob', 'blob #1.csv'),
  click(button('Data')), downloaded('padding,end', 'data.csv'),
  click(link('Link')), downloaded('姓名', '订单-2027-01-07.csv'),
];
const EACH_ONCE = ['GET /orders', 'GET /wide', 'POST /workbook', 'GET /orders'];

test('a runner checks a file however it came, keeps one that fails, and leaves none behind', async () => {
  const [home, profile] = [newHome(), scratch()];
  const runner = await cuecast.startRunner(['--profile', profile], home);
  const passing = await cuecast.record(app.url(), EVERY_WAY, { name: 'Every way' });
  assert.deepEqual(requests.splice(0), EACH_ONCE);

  const briefly = { timeout_ms: 2_000 };
  const case_ids = [
    passing,
    await cuecast.write(app.url(), [click(link('Link')), downloaded('姓名'), click(link('Late'))]),
    await cuecast.write(app.url('/next'), [downloaded('姓名', undefined, briefly)]),
    await cuecast.write(app.url(), [click(button('Post')), downloaded('¥1,188.50 2027-01-07'), click(link('Link')), downloaded('88.50', undefined, briefly)]),
    await cuecast.write(app.url(), [fill(label('Password'), 'quince-Lantern-47'), click(button('Blob')), downloaded('Ann', undefined, briefly)]),
  ];
  const { id: run_id } = await api('POST', `/projects/${cuecast.setup.project_id}/runs`, { case_ids });
  await cuecast.call('get_run', { run_id, wait_seconds: 240 });
  const { cases: [every, , other, wrong, secret] } = await api('GET', `/runs/${run_id}/report?detail=true`);
  assert.equal(every.status, 'passed', every.reason);
  assert.deepEqual(requests.splice(0), [...EACH_ONCE, 'GET /orders', 'POST /workbook', 'GET /orders']);
  assert.match(other.reason, /the case has downloaded no file/);
  assert.match(wrong.reason, /"订单-2027-01-07.csv" reads "姓名 金额 张三 188.50"/);
  const headers = { authorization: `Bearer ${cuecast.setup.api_token}` };
  const kept = await fetch(`${cuecast.url}/api/v1/runs/${run_id}/files/${wrong.steps.at(-1).file.id}`, { headers });
  assert.deepEqual(Buffer.from(await kept.arrayBuffer()), GBK);
  assert.match(secret.reason, /reads "blob •+"/);
  assert.equal(secret.steps.at(-1).file, undefined);

  await cuecast.record(app.url(), EVERY_WAY.slice(0, 6), { incognito: true });
  await until('the downloads to be deleted', () => filesIn(profile, 'cuecast-downloads').every((name) => name.startsWith('late')));
  await runner.stop();
  assert.deepEqual([filesIn(home.HOME, 'Downloads'), readdirSync(profile).includes('cuecast-downloads')], [[], false]);

  const project = playwrightProject();
  const given = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
  for (const id of [passing, case_ids[2]]) await project.cuecast(['playwright', id, '--output', 'tests/'], given);
  const { 'Every way': outcome, [other.name]: failure } = await project.test();
  assert.equal(outcome, 'passed');
  assert.match(failure, /the number of downloads/);
});

test("the side panel offers the check, and a job in someone's own browser touches only its own downloads", async (context) => {
  const home = newHome();
  const browser = await startPersonalBrowser(cuecast, { env: home });
  context.after(() => browser.close());
  const panel = await browser.sidePanel();
  // Playwright takes over the downloads of a browser that it connects to.
  await (await browser.cdp.newBrowserCDPSession()).send('Browser.setDownloadBehavior', { behavior: 'default' });
  const press = (name) => panel.getByRole('button', { name, exact: true }).click();
  const page = await browser.newPage(app.url());
  await until('the panel to see the tab', async () => (await panel.locator('#tab').textContent()) === page.url());
  await panel.locator('#record').click();
  await panel.getByRole('button', { name: 'Pause' }).waitFor();

  await page.getByRole('link', { name: 'Link' }).click();
  await panel.getByLabel('Text that it must hold').fill('188.50');
  await panel.getByLabel('Smallest size').fill('10');
  await assertAccessible(panel);
  await press('Add this check');
  await panel.getByText('Expect a downloaded file named "订单-*.csv" of at least 10 bytes that holds "188.50"').waitFor();
  await panel.locator('#name').fill('Export');
  await panel.locator('#save-case').click();
  await panel.locator('#saved-title').waitFor();

  // The job's page loads only once the user has downloaded a file of their own, from the URL that the job will use.
  const own = () => filesIn(home.HOME, 'Downloads').sort();
  let serve;
  app.swap({ '/': () => new Promise((resolve) => (serve = resolve)) });
  await panel.locator('#verify').click();
  await until('the job to ask for its page', () => serve);
  await page.getByRole('link', { name: 'Link' }).click();
  const theirs = ['订单-2027-01-07 (1).csv', '订单-2027-01-07.csv'];
  await until("the user's download", () => String(own()) === String(theirs));
  serve('<a href="/orders">Link</a>');
  await panel.locator('#verification.good').waitFor();
  await until("the job's download to be deleted", () => own().length === theirs.length);
  assert.deepEqual([own(), filesIn(home.HOME, 'Downloads/CueCast')], [theirs, []]);
});
