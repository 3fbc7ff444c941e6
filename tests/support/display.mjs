// Gives a test file a virtual display of its own, so that files can run side by side and not take each other's focus.
// `scripts/test` loads it with --import, where there is no desktop.
import { startDisplay } from './x11.mjs';

if (process.env.NODE_TEST_CONTEXT) process.env.DISPLAY = await startDisplay();
