// A runner that speaks the real protocol, and whose steps take no time.
import { randomBytes, randomUUID } from 'node:crypto';
import { SHOP } from './stage.mjs';

const WAIT = { wait_ms: 20_000 };
/** The server reads no further than a JPEG's first bytes. */
const SCREENSHOT = Buffer.concat([Buffer.from([0xff, 0xd8, 0xff]), randomBytes(50_000)]);
const slot = { case: 0 };
const footprint = { passed: true, pages: ['/orders'], calls: ['GET /api/orders', 'POST /api/orders'] };

/** @param {number} index */
export const passedStep = (index) => ({
  step: {
    slot,
    result: { index, status: 'passed', duration_ms: 30, url: SHOP, log: ['Waited for it to be stable'], answered_by: 'worker' },
  },
});
export const PASSED_CASE = [{ footprint: { slot, footprint } }, { case: { slot, verdict: { verdict: 'passed' }, duration_ms: 90 } }];

export class Runner {
  /** @param {import('./stage.mjs').Stage} stage @param {number} number */
  static async register(stage, number) {
    const runner = new Runner();
    [runner.http, runner.beats] = [0, 1].map(() => stage.client(number, stage.setup.runner_token));
    const device = { device_id: `device ${number}`, name: `Runner ${number}`, version: '1', protocol: 4 };
    runner.id = (await runner.http.post('/runner/register', device)).runner_id;
    return runner;
  }

  async claim() {
    const claim = { runner_id: this.id, claim_id: randomUUID(), ...WAIT };
    for (;;) {
      const { lease } = await this.http.post('/runner/claim', claim);
      if (lease) return lease;
    }
  }

  /**
   * Holds a heartbeat open meanwhile, which the end of the run answers.
   * @param {{id: string, job: any}} lease
   * @param {boolean} [screenshots]
   */
  async pass(lease, screenshots) {
    const path = `/runner/leases/${lease.id}`;
    const beating = this.beats.post(`${path}/heartbeat`, WAIT).catch((error) => {
      if (!error.message.includes(': 409 ')) throw error;
    });
    const steps = lease.job.work.run.cases[0].steps.map((_, index) => passedStep(index));
    for (const { step } of screenshots ? steps : []) {
      step.result.picture = { id: randomUUID().replaceAll('-', ''), width: 1280, height: 720 };
      await this.http.send('PUT', `${path}/pictures/${step.result.picture.id}`, Buffer.concat([SCREENSHOT, randomBytes(16)]));
    }
    await this.http.post(`${path}/results`, { results: [...steps, ...PASSED_CASE] });
    await this.http.post(`${path}/finish`, {});
    await beating;
  }
}
