// Loads the worker's wasm and starts the runner in it.
/* global wasm_bindgen */
importScripts('wasm/worker.js');

// Chrome starts a stopped worker only for an event that has a listener. Starting is all that these are for.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create('wake', { periodInMinutes: 0.5 });

// A panic leaves the wasm unusable. A fresh worker reports the job that was under way, and takes the next.
addEventListener('error', ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) chrome.runtime.reload();
});

wasm_bindgen({ module_or_path: 'wasm/worker_bg.wasm' }).then(() => wasm_bindgen.run());
