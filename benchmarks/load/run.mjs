// The load benchmark, for Linux. docs/performance.md has the method.
//   node benchmarks/load/run.mjs [--runners N] [--runs N] [--rate N] [full] [paced] [tenth] [screenshots] [single]
import { parseArgs } from 'node:util';
import { crowd } from './crowd.mjs';
import { single } from './single.mjs';
import { ENGINE, Stage } from './stage.mjs';

const PACED_SECONDS = 30;

const option = (value) => ({ type: 'string', default: value });
const options = { runners: option('1000'), runs: option('20000'), rate: option('150') };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [runners, runs, rate] = [values.runners, values.runs, values.rate].map(Number);
const tenth = { runners: Math.ceil(runners / 10), runs: Math.ceil(runs / 10) };

/** @param {number[]} times */
function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(sorted.length * share) - 1].toFixed(1);
  return `median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms, most ${at(1)} ms`;
}

/** @param {Stage} stage @param {import('./crowd.mjs').Size} size */
async function printCrowd(stage, size) {
  const kills = size.kills && stage.servers.length > 1;
  console.log(`${size.runners} runners, ${size.runs} runs${kills ? ', one server killed midway' : ''}`);
  const { perSecond, claimMs, cpuPerRun, peakMb, retries } = await crowd(stage, { ...size, kills });
  const cpu = Object.entries(cpuPerRun).filter(([, ms]) => ms > 0);
  console.log(`  Each run was claimed once and passed. Requests repeated: ${retries}`);
  console.log(`  Runs a second: ${perSecond.toFixed(0)}`);
  if (size.rate) console.log(`  From submission to lease: ${spread(claimMs)}`);
  console.log(`  CPU for each run: ${cpu.map(([name, ms]) => `${name} ${ms.toFixed(2)} ms`).join(', ')}`);
  console.log(`  Peak memory of a server: ${peakMb.toFixed(0)} MB`);
}

/** @type {Record<string, (stage: Stage) => Promise<void>>} */
const TRIALS = {
  full: (stage) => printCrowd(stage, { runners, runs, kills: true }),
  paced: (stage) => printCrowd(stage, { runners, runs: Math.min(runs, rate * PACED_SECONDS), rate }),
  tenth: (stage) => printCrowd(stage, { ...tenth, kills: true }),
  screenshots: (stage) => printCrowd(stage, { ...tenth, screenshots: true }),
  async single(stage) {
    const { claimMs, returnMs, stepCpuMs, idleMb, usedMb } = await single(stage);
    console.log(`One runner\n  From run_case to lease: ${spread(claimMs)}`);
    console.log(`  From finish to run_case's return: ${spread(returnMs)}`);
    console.log(`  CPU for each step: ${stepCpuMs[100].toFixed(2)} ms of 100, ${stepCpuMs[1000].toFixed(2)} ms of 1,000`);
    console.log(`  Memory of an idle server: ${idleMb.toFixed(0)} MB at first, ${usedMb.toFixed(0)} MB afterwards`);
  },
};

console.log(`On ${ENGINE}`);
for (const name of positionals.length ? positionals : Object.keys(TRIALS)) {
  if (!TRIALS[name]) throw new Error(`There is no trial "${name}". The trials are: ${Object.keys(TRIALS).join(', ')}`);
  process.stdout.write(`\n${name}: `);
  await Stage.with(TRIALS[name]);
}
