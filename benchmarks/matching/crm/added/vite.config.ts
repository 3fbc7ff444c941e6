import react from '@vitejs/plugin-react';

export default {
  plugins: [react()],
  // Outside node_modules, which copies of the app may share.
  cacheDir: '.cache/node_modules/.vite',
  // The icons' CommonJS files lose their default export when react-admin imports them.
  resolve: { alias: [{ find: /^@mui\/icons-material\/(?!esm)(.+)/, replacement: '@mui/icons-material/esm/$1' }] },
  server: { host: '127.0.0.1' },
  preview: { host: '127.0.0.1' },
};
