// Installs Atomic CRM under target/, from npm, and makes it run with no back end and no network.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, parse } from 'node:path';
import { ROOT } from '../../../tests/support/index.mjs';
import { replaceIn } from '../harness.mjs';

const PACKAGE = 'atomic-crm@0.0.2';
/** The package gives only ranges for these. */
const PINNED = ['react-admin@5.15.7', '@mui/material@5.18.0', 'vite@5.4.21', '@vitejs/plugin-react@4'];

/** A file under `src`, its text, and what replaces that. */
const OFFLINE = [
  ['root/CRM.tsx', "'../providers/supabase'", "'../providers/fakerest'"],
  ['layout/Layout.tsx', '        <CheckForApplicationUpdate interval={30 * 1000} />\n', ''],
  ['providers/fakerest/dataProvider.ts', ', true, 300)', ')'],
  ['providers/fakerest/dataGenerator/contacts.ts', 'weightedBoolean(25)', 'false'],
  ['providers/fakerest/dataGenerator/companies.ts', '`./logos/${id}.png`', "'/logo.svg'"],
  ['providers/commons/getContactAvatar.ts', '!record.email', 'true'],
  ['providers/commons/getCompanyAvatar.ts', '!record.website', 'true'],
];

/** Adds what the package lacks, and puts the result under git. */
export function prepare(root) {
  cpSync(join(import.meta.dirname, 'added'), root, { recursive: true });
  for (const [name, ...pairs] of OFFLINE) replaceIn(join(root, 'src', name), pairs);
  writeFileSync(join(root, '.gitignore'), 'node_modules\nlib\ndist\n.cache\n');
  execFileSync('git', ['init', '-q'], { cwd: root });
  execFileSync('git', ['add', '.'], { cwd: root });
}

/** Returns the app's folder. Does nothing if it is installed. */
export function install() {
  const root = join(ROOT, 'target/matching-benchmark');
  if (existsSync(join(root, '.git'))) return root;

  console.log(`Installing ${PACKAGE} in ${root}`);
  const execute = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: 'utf8' }).trim();
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  const archive = execute('npm', 'pack', '--silent', PACKAGE);
  execute('tar', '-xzf', archive, '--strip-components=1');
  rmSync(join(root, archive));
  execute('npm', 'pkg', 'delete', 'devDependencies');
  execute('npm', 'install', '--silent', '--ignore-scripts', '--legacy-peer-deps', ...PINNED);
  prepare(root);
  return root;
}

/** Builds the app into its `dist`. Vite's own build takes twenty times as long, and there is one for each change. */
export async function bundle(root) {
  const { build } = createRequire(join(root, 'package.json'))('esbuild');
  const icons = ({ path }) => ({ path: join(root, 'node_modules/@mui/icons-material/esm', `${parse(path).name}.js`) });
  await build({
    absWorkingDir: root,
    entryPoints: ['src/main.tsx'],
    outdir: 'dist',
    bundle: true,
    minify: true,
    jsx: 'automatic',
    loader: { '.csv': 'text' },
    define: { 'import.meta.env': '{}', 'process.env.NODE_ENV': '"production"' },
    plugins: [{ name: 'icons', setup: (it) => it.onResolve({ filter: /^@mui\/icons-material\/\w+(\.js)?$/ }, icons) }],
    logLevel: 'error',
  });
  cpSync(join(root, 'public'), join(root, 'dist'), { recursive: true });
  const page = readFileSync(join(root, 'index.html'), 'utf8').replace('/src/main.tsx', '/main.js');
  writeFileSync(join(root, 'dist/index.html'), page.replace('</head>', '<link rel="stylesheet" href="/main.css" /></head>'));
}
