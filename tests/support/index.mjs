// The end-to-end harness.
//
//   const cuecast = await startCueCast();
//   after(() => cuecast.close());
//
//   test('a click reaches its button', async () => {
//     const app = await serveApp({ '/': `<button onclick="saw('saved')">Save</button>` });
//     const caseId = await cuecast.record(app.url(), [click(button('Save'))]);
//     app.swap();
//     assertPassed(await cuecast.replay(caseId));
//     assert.deepEqual(app.events, ['saved']);
//   });

export * from './actions.mjs';
export * from './app.mjs';
export * from './cuecast.mjs';
export * from './process.mjs';
export * from './flows.mjs';
