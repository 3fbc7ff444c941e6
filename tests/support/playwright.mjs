// Runs exported cases under @playwright/test, in a project such as a user has.
import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findHeadlessChrome } from './console.mjs';
import { folder } from './home.mjs';
import { ROOT } from './process.mjs';

export function playwrightProject() {
  const config = { workers: 1, expect: { timeout: 10_000 }, use: { launchOptions: { executablePath: findHeadlessChrome() } } };
  const project = folder({ 'package.json': '{}', 'playwright.config.js': `module.exports = ${JSON.stringify(config)}` });
  symlinkSync(join(ROOT, 'node_modules'), project.path('node_modules'));

  /** Runs the files, by default all. Returns each test's title with "passed", or else with its error. */
  async function test(env = {}, ...files) {
    const args = [join(ROOT, 'node_modules/@playwright/test/cli.js'), 'test', '--reporter=json', ...files];
    const options = { cwd: project.path(), env: { ...process.env, BASE_URL: undefined, FORCE_COLOR: '0', ...env } };
    const printed = await new Promise((resolve) => execFile(process.execPath, args, options, (_, stdout) => resolve(stdout)));
    const { suites, errors } = JSON.parse(printed);
    if (errors.length > 0) throw new Error(errors[0].message);
    const outcome = ({ tests: [{ results: [result] }] }) => result.error?.message ?? result.status;
    return Object.fromEntries(suites.flatMap(({ specs }) => specs).map((spec) => [spec.title, outcome(spec)]));
  }

  return { ...project, test };
}
