// What wasm-bindgen's glue defines: `run` in the service worker, `say` in the side panel, and `answer` in content scripts.
declare const wasm_bindgen: {
  (options: { module_or_path: string | BufferSource }): Promise<unknown>;
  run(): Promise<{ admit(port: chrome.runtime.Port): void; takeReports(reports: unknown, sender: chrome.runtime.MessageSender): void }>;
  say(message: unknown, language: string): string;
  answer(description: string, ask: string): string;
};
