// Screenshots are taken beside the steps. Each must still show its own step.
import assert from 'node:assert/strict';
import jpeg from 'jpeg-js';
import { assertText, button, click, fill, label, link, startFlows } from './support/index.mjs';

const { cuecast, flow } = await startFlows();

const SHADE = 20;

// The page's grey tells how many inputs it has had.
const counting = (body, from = 0) => `<style>html { background: rgb(var(--grey) var(--grey) var(--grey)) } button { background: #00f; color: #00f; border: 0 }</style>
  ${body}<script>let inputs = ${from - 1};
  const count = () => document.documentElement.style.setProperty('--grey', ++inputs * ${SHADE});
  count(); addEventListener('click', count); addEventListener('input', count)</script>`;

async function screenshotsOf(run, steps) {
  const screenshots = [];
  for (const [index, step] of steps.entries()) {
    const { content } = await cuecast.reply('get_screenshot', { run_id: run.run_id, step: index + 1 });
    const { data, width } = jpeg.decode(Buffer.from(content[0].data, 'base64'));
    const at = (x, y) => [...data.subarray((Math.round(y) * width + Math.round(x)) * 4).subarray(0, 3)];
    const { target } = step.picture;
    const [red, , blue] = target ? at(target.x + target.width / 2, target.y + target.height / 2) : [];
    screenshots.push({ inputs: Math.round(at(900, 400)[0] / SHADE), marksButton: blue > 200 && red < 60 });
  }
  return screenshots;
}

flow('a click is shown before its input, and a fill or a check after it', {
  pages: counting('<label>Code <input></label><label>Note <input></label><button>One</button> <button>Two</button>'),
  actions: [
    click(button('One')), click(button('Two')), click(button('One')), fill(label('Code'), 'a'), fill(label('Note'), 'b'),
    click(button('Two')), assertText('Code'), assertText('Note'), click(button('One')), assertText('Code'),
  ],
  verify: async ({ run, steps }) => assert.deepEqual((await screenshotsOf(run, steps)).map((each) => each.inputs), [0, 1, 2, 4, 5, 5, 6, 6, 6, 7]),
});

flow('a screenshot shows its target where the box says, after a scroll, a wait and a new page', {
  pages: {
    '/': counting(`<button>Top</button><div style="height: 3000px"></div>
      <button onclick="setTimeout(() => late.hidden = false, 200)">Bottom</button> <button id=late hidden>Late</button> <a href=/next>On</a>`),
    '/next': counting('<p style="height: 200px"></p><button>Next</button>', 4),
  },
  actions: [assertText('Top', button('Top')), click(button('Bottom')), click(button('Late')), click(button('Top')), click(link('On')), click(button('Next'))],
  async verify({ run, steps }) {
    const screenshots = await screenshotsOf(run, steps);
    assert.deepEqual(screenshots.map((each) => each.inputs), [0, 0, 1, 2, 3, 4]);
    assert.deepEqual(screenshots.map((each) => each.marksButton), [true, true, true, true, false, true]);
  },
});
