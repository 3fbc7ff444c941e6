// What the two benchmarks share: changing an app, running its cases, and asking which of them a change touches.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

export const LOOPBACK = { host: '127.0.0.1', port: 0 };

/** Replaces texts in a file. `pairs` has each text, followed by what replaces it. Returns what the file held. */
export function replaceIn(path, pairs) {
  const original = readFileSync(path, 'utf8');
  let text = original;
  for (let at = 0; at < pairs.length; at += 2) {
    assert.ok(text.includes(pairs[at]), `${path} lacks ${pairs[at]}`);
    text = text.replace(pairs[at], () => pairs[at + 1]);
  }
  writeFileSync(path, text);
  return original;
}

/** Changes a file of a repository for as long as `work` takes, and gives that its diff. */
export async function withChange(repository, path, pairs, work) {
  const original = replaceIn(path, pairs);
  try {
    return await work(execFileSync('git', ['diff'], { cwd: repository, encoding: 'utf8' }));
  } finally {
    writeFileSync(path, original);
  }
}

/** Returns the run's report. */
export async function runToEnd(cuecast, case_ids, options) {
  const { id } = await rest(cuecast, `/projects/${cuecast.setup.project_id}/runs`, { case_ids, options });
  const isOver = ({ status }) => !['queued', 'running'].includes(status);
  while (!isOver(await rest(cuecast, `/runs/${id}?wait_seconds=60`)));
  return rest(cuecast, `/runs/${id}/report`);
}

/** Returns the report, and the names of the cases that did not pass. */
export async function runCases(cuecast, case_ids, options) {
  const report = await runToEnd(cuecast, case_ids, options);
  assert.ok(['passed', 'failed'].includes(report.status), report.reason);
  const failed = report.cases.filter((each) => each.status !== 'passed').map((each) => each.name);
  return { failed, report };
}

/** The names of the cases that are selected for a diff. */
export async function selectCases(cuecast, diff) {
  const { cases } = await rest(cuecast, `/projects/${cuecast.setup.project_id}/match`, { diff });
  return cases.map((each) => each.name);
}

async function rest(cuecast, path, body) {
  const headers = { authorization: `Bearer ${cuecast.setup.api_token}` };
  const request = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
  const reply = await (await fetch(new URL(`/api/v1${path}`, cuecast.url), request)).json();
  assert.ok(!reply.error, reply.error?.message);
  return reply;
}
