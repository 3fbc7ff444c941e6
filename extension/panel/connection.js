// The server, who is signed in, whose jobs the browser takes, and the job under way.
import { control, hasChanged, make, onUse, part, say, showIf, write } from './page.js';
import { ask } from './port.js';

const NEED_A_NOTICE = ['signed_out', 'revoked', 'unreachable', 'outdated', 'server_outdated', 'refused'];

let isChangingServer = false;
let redraw = () => {};

/**
 * @param {Status} status
 * @param {'preparing' | 'recording' | 'picking' | 'paused' | null} manualState
 */
export function drawConnection(status, manualState) {
  redraw = () => drawConnection(status, manualState);
  const { state, standing, server, job } = status;
  const hasNotice = NEED_A_NOTICE.includes(state);
  // The console's download would replace the `config.json` that holds the token.
  const notice = state === 'outdated' && status.has_runner_token ? 'outdated_with_token' : state;
  const asksForServer = !server || isChangingServer;
  const shown = manualState ?? (state === 'idle' && standing?.takes === 'none' ? 'off' : state);
  document.body.dataset.state = shown;
  write({
    state: say(`panel-state-${shown}`),
    place: standing?.organisation ?? '',
    'notice-text': hasNotice ? say(`panel-notice-${notice}`, { server, message: status.message }) : '',
    'job-name': job?.name ?? '',
    'job-requester': say('panel-job-requester', { name: job?.requester }),
  });
  showIf({
    notice: hasNotice && !isChangingServer,
    'sign-in': state === 'signed_out',
    download: notice === 'outdated',
    'connect-again': state === 'revoked',
    job: job && !manualState,
    browser: server && !manualState,
    takes: standing,
    'takes-own': standing?.owner,
    'change-server': !status.has_runner_token && !job && !asksForServer,
    server: asksForServer && !manualState,
    'keep-server': server,
  });
  part('sign-in').setAttribute('href', server ?? '');
  part('download').setAttribute('href', `${server}/extension`);
  for (const choice of part('takes').querySelectorAll('input')) choice.checked = choice.value === standing?.takes;
  if (hasChanged('facts', [server, standing])) drawFacts(status);
}

/** @param {Status} status */
function drawFacts({ server, standing, version }) {
  const facts = {
    server: server && make('a', { href: server, target: '_blank' }, server),
    organisation: standing?.organisation,
    user: standing?.owner,
    runner: standing?.name,
    version,
  };
  const rows = Object.entries(facts).flatMap(([name, value]) =>
    value ? [make('dt', {}, say(`panel-fact-${name}`)), make('dd', {}, value)] : []);
  part('facts').replaceChildren(...rows);
}

/** @param {boolean} isChanging */
function changeServer(isChanging) {
  isChangingServer = isChanging;
  showIf({ refusal: false });
  redraw();
  part(isChanging ? 'address' : 'change-server').focus();
}

onUse({
  stop: () => ask('stop'),
  'connect-again': () => ask('connect_again'),
  'change-server': () => changeServer(true),
  'keep-server': () => changeServer(false),
  async server() {
    write({ connect: say('panel-checking') });
    const isFound = await ask({ server: control('address').value });
    write({ connect: say('panel-connect') });
    part('address').ariaInvalid = String(!isFound);
    if (isFound && isChangingServer) changeServer(false);
  },
});

part('takes').addEventListener('change', async ({ target }) => {
  // A choice that the server did not get must not look made.
  if (!(await ask({ takes: /** @type {HTMLInputElement} */ (target).value }))) redraw();
});
