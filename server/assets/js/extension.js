// Says how the extension in this browser is doing. Its script in this page leaves that on the root element.

const box = /** @type {HTMLElement} */ (document.getElementById('extension-state'));

/** @typedef {{state: string, version?: string, protocol?: number, standing?: {takes: string}}} Status */

/**
 * The first protocol version did not report itself.
 * @param {Status} status
 */
function isOutdated({ state, version, protocol = 1 }) {
  if (!version) return false;
  const isEarlierRelease = version.localeCompare(box.dataset.version ?? '', 'en', { numeric: true }) < 0;
  return state === 'outdated' || isEarlierRelease || protocol < Number(box.dataset.minProtocol);
}

/** @param {Status | null} status */
function stateOf(status) {
  if (!status) return document.readyState === 'complete' ? 'missing' : 'checking';
  if (isOutdated(status)) return 'outdated';
  if (status.state === 'idle') return status.standing?.takes === 'none' ? 'resting' : 'connected';
  return { connecting: 'checking', revoked: 'revoked', running: 'busy', recording: 'busy' }[status.state] ?? 'offline';
}

function draw() {
  const state = stateOf(JSON.parse(document.documentElement.dataset.extension ?? 'null'));
  for (const line of box.querySelectorAll('p')) line.hidden = line.dataset.state !== state;
  for (const part of document.querySelectorAll('[data-needs-extension]')) {
    if (part instanceof HTMLButtonElement) part.disabled = state !== 'connected';
    else part.toggleAttribute('hidden', ['checking', 'missing'].includes(state));
  }
}

document.addEventListener('cuecast:extension', draw);
addEventListener('load', draw);
draw();
