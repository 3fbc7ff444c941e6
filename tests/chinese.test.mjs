// A tester who reads Chinese, with an app in Chinese, meets no English in a report or in the side panel.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startBrowser } from './support/console.mjs';
import { assertThat, button, click, css, serveApp, startCueCast } from './support/index.mjs';
import { startPersonalBrowser, writeExtension } from './support/personal.mjs';

/** URLs, paths and email addresses, and the names that are the same in every language. */
const NOT_PROSE = /https?:\/\/\S+|\S+@\S+|\/\w+|Chrome, \w+|First token|\b(?:CueCast|Tests|Runner|English|MCP|API|GET|POST|Token)\b/g;
const SOON = { timeout_ms: 1500 };

async function assertChinese(page, expected) {
  await page.getByText(expected).first().waitFor();
  const shown = await page.locator('body').innerText();
  assert.deepEqual(shown.replace(NOT_PROSE, '').match(/[A-Za-z]{3,}/g), null, shown);
}

const answer = (status) => ({ status, type: 'application/json', body: '{}' });
const order = ({ action = '保存', state = '', total = 42, script = '' } = {}) => `<h1>订单</h1>
  <button ${state} onclick="${script}; fetch('/orders', { method: 'POST' })">${action}</button><p id=合计>合计 ${total}</p>`;

test('a report of each kind of failure, and of a repair, is wholly Chinese', async (context) => {
  const cuecast = await startCueCast();
  const app = await serveApp({ '/': order(), '/orders': answer(201) });
  context.after(() => Promise.all([app.close(), cuecast.close()]));
  const steps = [click(button('保存'), SOON), { ...assertThat(css('#合计'), 'text_equals', '合计 42'), ...SOON }];
  const caseId = await cuecast.record(app.url(), steps, { name: '保存订单' });
  const page = await (await startBrowser()).open(context, cuecast, { locale: 'zh-CN' });

  for (const [changes, status, expected] of [
    [{ action: '删除' }, 201, '仍未等到“保存”按钮'],
    [{ state: 'disabled' }, 201, '它的状态为不可用'],
    [{ total: 46 }, 201, '它的文本是“合计 46”'],
    [{ script: "confirm('确定吗？')" }, 201, '页面询问“确定吗？”'],
    [{}, 500, '第 1 步发送了 POST /orders，返回了 500'],
    [{ action: '提交' }, 201, '“保存”变成了“提交”'],
  ]) {
    app.swap({ '/': order(changes), '/orders': answer(status) });
    await page.goto(`/runs/${(await cuecast.replay(caseId)).run_id}`);
    await assertChinese(page, expected);
  }
});

test('the side panel is wholly Chinese, with the server\'s refusals and a failed replay', async (context) => {
  const cuecast = await startCueCast({ runner: false });
  const extension = await writeExtension(cuecast.consoleUrl);
  // Chromium may be installed without its language packs, and then it is always in English.
  cpSync(join(extension, '_locales/zh_CN'), join(extension, '_locales/en'), { recursive: true });
  const browser = await startPersonalBrowser(cuecast, { extension });
  const app = await serveApp({ '/': order(), '/orders': answer(201) });
  context.after(async () => {
    await browser.close();
    await Promise.all([app.close(), cuecast.close()]);
  });
  const panel = await browser.sidePanel();
  const press = (name) => panel.getByRole('button', { name, exact: true }).click();

  const page = await browser.newPage(app.url());
  await press('录制此标签页');
  await panel.getByRole('heading', { name: '录制中' }).waitFor();
  await page.getByRole('button').click();
  await assertChinese(panel, '点击“保存”按钮');

  await panel.getByLabel('用例名称').fill(' ');
  await press('保存用例');
  await assertChinese(panel, '此用例没有断言');
  await press('仍然保存');
  await assertChinese(panel, '操作被拒绝');

  await panel.getByLabel('用例名称').fill('保存订单');
  await press('保存用例');
  await press('仍然保存');
  app.swap({ '/': order({ script: "confirm('确定吗？')" }) });
  await press('回放验证');
  await assertChinese(panel, '第 1 步失败：页面询问“确定吗？”');
});
