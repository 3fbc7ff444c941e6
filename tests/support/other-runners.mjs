// The runners of the tools whose files CueCast imports, on the system's Chromium and chromedriver.
import { execFile, spawn } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PuppeteerRunnerExtension, createRunner, parse } from '@puppeteer/replay';
import puppeteer from 'puppeteer-core';
import { findHeadlessChrome } from './console.mjs';
import { ROOT, scratch, until } from './process.mjs';

const PATIENCE_MS = 60_000;
const CHROME_ARGS = ['--no-sandbox', '--disable-dev-shm-usage', '--disable-background-networking'];

/** Replays each Recorder flow in a fresh context. Gives for each the position of the step that failed, or null. */
export async function replayInPuppeteer(flows) {
  const browser = await puppeteer.launch({ executablePath: findHeadlessChrome(), args: CHROME_ARGS, timeout: PATIENCE_MS });
  const replay = async (flow) => {
    const page = await (await browser.createBrowserContext()).newPage();
    const extension = new PuppeteerRunnerExtension(browser, page, { timeout: PATIENCE_MS });
    let position = 0;
    extension.beforeEachStep = async () => void position++;
    return (await createRunner(parse(flow), extension)).run().then(() => null, () => position);
  };
  try {
    const failures = [];
    for (const flow of flows) failures.push(await replay(flow));
    return failures;
  } finally {
    await browser.close();
  }
}

/** Runs a `.side` file's suites with `selenium-side-runner`. Gives each test's name with its failure, or null. */
export async function runInSelenium(file) {
  const driver = spawn(process.env.CHROMEDRIVER ?? 'chromedriver', ['--port=0'], { stdio: ['ignore', 'pipe', 'ignore'] });
  let printed = '';
  driver.stdout.on('data', (text) => (printed += text));
  try {
    const [, port] = await until('chromedriver to start', () => printed.match(/successfully on port (\d+)/));
    const folder = scratch();
    const chromeOptions = { binary: findHeadlessChrome(), args: ['--headless', ...CHROME_ARGS] };
    // JSON is YAML too.
    writeFileSync(join(folder, '.side.yml'), JSON.stringify({ capabilities: { 'goog:chromeOptions': chromeOptions } }));
    const options = ['--server', `http://127.0.0.1:${port}`, '--timeout', PATIENCE_MS, '--max-workers', 1, '--output-directory', 'results'];
    // It leaves a timer of 30 s running.
    options.push('--jest-options', '"--forceExit"');
    const command = [join(ROOT, 'node_modules/selenium-side-runner/dist/bin.js'), ...options, file].map(String);
    const output = await new Promise((resolve) => execFile(process.execPath, command, { cwd: folder }, (_, ...streams) => resolve(streams.join(''))));
    const [results] = readdirSync(join(folder, 'results')).map((name) => readFileSync(join(folder, 'results', name), 'utf8'));
    if (!results) throw new Error(`selenium-side-runner gave no results:\n${output}`);
    const tests = JSON.parse(results).testResults.flatMap((each) => each.assertionResults);
    return Object.fromEntries(tests.map((each) => [each.title.replace('Running test ', ''), each.failureMessages[0] ?? null]));
  } finally {
    driver.kill();
  }
}
