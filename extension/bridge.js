// Runs only in the top frames of this browser's own console. It fetches the code that pairs the browser, and tells
// the page how the extension is doing. The credential never comes here.
(() => {
  const REPLACED = 'cuecast:bridge';
  const RECONNECT_MS = 500;

  // The worker adds this script to open pages again when the extension is reloaded or its server changes.
  document.dispatchEvent(new Event(REPLACED));
  const life = new AbortController();
  const { signal } = life;
  document.addEventListener(REPLACED, () => life.abort(), { signal });

  /**
   * @param {{held: string | null}} question
   * @param {unknown} _sender
   * @param {(code: string | null) => void} answer
   */
  function fetchCode({ held }, _sender, answer) {
    const body = new URLSearchParams(held ? { held } : {});
    fetch(`${location.origin}/extension/pairing`, { method: 'POST', body, redirect: 'error' })
      .then((reply) => reply.json())
      .then(({ code }) => answer(code ?? null), () => answer(null));
    return true;
  }

  /** @param {object | null} status */
  function tellPage(status) {
    document.documentElement.dataset.extension = JSON.stringify(status);
    document.dispatchEvent(new Event('cuecast:extension'));
  }

  function connect() {
    if (signal.aborted) return;
    // The extension was removed or reloaded.
    if (!chrome.runtime?.id) return tellPage(null);
    let isAdmitted = false;
    const port = chrome.runtime.connect();
    port.onMessage.addListener(({ status }) => {
      isAdmitted = true;
      if (!signal.aborted) tellPage(status);
    });
    port.onDisconnect.addListener(() => {
      // A port that was open closes when Chrome stops the worker, and connecting starts it again.
      if (isAdmitted || chrome.runtime?.lastError) setTimeout(connect, RECONNECT_MS);
      else if (!signal.aborted) tellPage(null);
    });
  }

  chrome.runtime.onMessage.addListener(fetchCode);
  signal.addEventListener('abort', () => chrome.runtime?.onMessage.removeListener(fetchCode));
  addEventListener('pageshow', ({ persisted }) => persisted && connect(), { signal });
  addEventListener('click', ({ target, isTrusted }) => {
    const wantsPanel = isTrusted && target instanceof Element && target.closest('[data-opens-panel]');
    if (wantsPanel && chrome.runtime?.id) chrome.runtime.sendMessage('open_panel').catch(() => {});
  }, { signal });
  tellPage({ state: 'connecting' });
  connect();
})();
