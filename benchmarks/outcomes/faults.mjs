// Breaks each request of each case in turn, and sees at which step the run fails.
import assert from 'node:assert/strict';
import { stepName } from './cases.mjs';
import { FAULTS, nameOf } from './proxy.mjs';

const TARGET_PERCENT = 95;
/** All but the first are misses. A fault is "not reached" when the run ends without sending its request. */
const RESULTS = /** @type {const} */ (['caught', 'failed elsewhere', 'passed', 'not reached']);

/**
 * @typedef {import('./cases.mjs').Case} Case
 * @typedef {import('./proxy.mjs').Fault & {subject: Case, step: number | undefined}} Trial
 * @typedef {Trial & {result: typeof RESULTS[number], line: string}} Finding
 */

/** @param {Trial} trial */
const isRead = ({ request }) => request.type === 'read';

/**
 * The faults for a case's requests, once a clean replay has passed.
 * @param {Case} subject
 * @returns {Promise<Trial[]>}
 */
async function trialsOf(subject) {
  const { name, app, causes } = subject;
  const { status, summary, requests } = await subject.replay();
  assert.ok(status === 'passed', `With nothing broken, ${name} ${summary}`);
  const replayed = requests.map(nameOf);
  for (const each of replayed.filter((each) => !causes.has(each))) console.log(`${name}: no step is known for ${each}, so it is left out`);
  for (const each of causes.keys()) if (!replayed.includes(each)) console.log(`${name}: a clean replay ended without ${each}`);

  // A request that the replay did not wait for stays in, to be counted as a miss.
  return [...causes.values()].flatMap(({ request, step }) => {
    const answersInJson = app.errorReply && request.type !== 'page load';
    const kinds = Object.keys(FAULTS).filter((kind) => answersInJson || kind !== 'error in a 200');
    return kinds.map((kind) => ({ subject, request, kind, step }));
  });
}

/**
 * An opening that several cases share is broken only in the first of them.
 * @param {Case[]} cases
 */
async function plan(cases) {
  const trials = [];
  for (const subject of cases) {
    const opensFirst = subject === cases.find(({ app, flow }) => app === subject.app && flow.start === subject.flow.start);
    trials.push(...(await trialsOf(subject)).filter(({ step }) => step || opensFirst));
  }
  return trials;
}

/**
 * @param {Trial} trial
 * @param {import('./cases.mjs').Replay} replay
 * @returns {Finding['result']}
 */
function resultOf(trial, { status, step, broken }) {
  if (broken === 0) return 'not reached';
  if (status === 'passed') return 'passed';
  // A start page that does not open may end as an error. Any other error, or a timeout, is no verdict on the app.
  const failed = status === 'failed' || (status === 'error' && !trial.step);
  return failed && step === trial.step ? 'caught' : 'failed elsewhere';
}

/**
 * @param {Trial} trial
 * @returns {Promise<Finding>}
 */
async function attempt(trial) {
  const { subject, request, kind, step } = trial;
  const replay = await subject.replay(trial);
  const line = `${subject.name}, ${stepName(step)}, ${request.type} ${nameOf(request)}, ${kind}\n    ${replay.summary}`;
  return { ...trial, result: resultOf(trial, replay), line };
}

/**
 * @param {Finding[]} findings
 * @param {(finding: Finding) => string} groupOf
 */
function printTable(findings, groupOf) {
  const rows = {};
  for (const group of findings.map(groupOf).sort()) rows[group] = Object.fromEntries(RESULTS.map((result) => [result, 0]));
  for (const finding of findings) rows[groupOf(finding)][finding.result]++;
  console.table(rows);
}

/**
 * Prints and returns the share that was caught, in percent.
 * @param {string} title
 * @param {Finding[]} findings
 */
function printShare(title, findings) {
  const caught = findings.filter(({ result }) => result === 'caught').length;
  const percent = findings.length ? (100 * caught) / findings.length : 100;
  console.log(`${title}: ${caught} of ${findings.length} failed at the step that caused them (${percent.toFixed(1)}%)`);
  return percent;
}

/**
 * Returns whether the target is met.
 * @param {Case[]} cases
 * @param {boolean} [skipReads]
 */
export async function breakRequests(cases, skipReads) {
  const trials = (await plan(cases)).filter((trial) => !(skipReads && isRead(trial)));
  const findings = [];
  for (const trial of trials) {
    const finding = await attempt(trial);
    console.log(`[${findings.push(finding)}/${trials.length}] ${finding.result}: ${finding.line}`);
  }

  const misses = findings.filter(({ result }) => result !== 'caught');
  console.log(`\nMisses: ${misses.length}`);
  for (const { result, line } of misses) console.log(`  ${result}: ${line}`);
  printTable(findings, ({ request, kind }) => `${request.type}, ${kind}`);
  printTable(findings, ({ subject, request }) => `${subject.app.name}, ${request.type}`);
  const counted = findings.filter((finding) => !isRead(finding));
  if (!skipReads) printShare('Broken reads', findings.filter(isRead));
  return printShare(`Broken writes and page loads, with a target of ${TARGET_PERCENT}%`, counted) >= TARGET_PERCENT;
}
