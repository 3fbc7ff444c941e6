// A cap on a running server's memory, past which an allocation fails and the server aborts.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

export const MB = 1 << 20;

/** @param {number} pid @param {string} name */
function bytesOf(pid, name) {
  return new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024;
}

/**
 * Does `work` while the server may take `bytes` more than it has now.
 * @template T
 * @param {import('../load/stage.mjs').Stage} stage
 * @param {number} bytes
 * @param {() => Promise<T>} work
 * @returns {Promise<{outcome: T, growth: number, peak: number}>} Of its resident memory, in bytes.
 */
export async function underCap(stage, bytes, work) {
  const { pid } = stage.servers[0].process;
  if (Number.isFinite(bytes)) execFileSync('prlimit', [`--pid=${pid}`, `--data=${bytesOf(pid, 'VmData') + bytes}`]);
  // Makes Linux forget the peak so far.
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const before = bytesOf(pid, 'VmRSS');
  const outcome = await work();
  const peak = bytesOf(pid, 'VmHWM');
  return { outcome, growth: peak - before, peak };
}
