// Bundles the console into the C table that src/http/assets.h declares.
// Usage: node embed.js OUTPUT.c DEPFILE
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

const WEB = fileURLToPath(new URL('.', import.meta.url));
const MEDIA_TYPES = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};
const [output, depfile] = process.argv.slice(2);

execFileSync(join(WEB, 'install'), { stdio: 'inherit' });
const { build } = await import('esbuild');
const { outputFiles, metafile } = await build({
  absWorkingDir: WEB,
  entryPoints: ['src/main.tsx', 'src/icon.svg'],
  loader: { '.svg': 'copy' },
  outdir: 'assets',
  format: 'esm',
  target: 'es2022',
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
}).catch(() => process.exit(1));

const assets = outputFiles.map(({ path, contents }) => {
  const type = extname(path);
  const hash = createHash('sha256').update(contents).digest('hex').slice(0, 16);
  return { type, hash, contents, path: `/assets/${hash}${type}` };
});

const page = readFileSync(join(WEB, 'src/index.html'), 'utf8').replace(
  /"(?:main|icon)(\.\w+)"/g,
  (_, type) => `"@PREFIX@${assets.find((asset) => asset.type === type).path}"`,
);

const literal = (bytes) => `"${Array.from(bytes, (byte) => `\\${byte.toString(8)}`).join('')}"`;
const content = (bytes) => `{${literal(bytes)}, ${bytes.length}}`;
const row = ({ path, type, hash, contents }) =>
  `{"${path}", "${MEDIA_TYPES[type]}", "W/\\"${hash}\\"",\n${content(contents)},\n` +
  `${content(gzipSync(contents, { level: 9 }))}},\n`;

writeFileSync(
  output,
  `#include "http/assets.h"\nconst char CONSOLE_PAGE[] = ${literal(Buffer.from(page))};\n` +
    `const Asset ASSETS[] = {\n${assets.map(row).join('')}{NULL}};\n`,
);
const escaped = (path) => path.replaceAll(' ', '\\ ');
const inputs = Object.keys(metafile.inputs).filter((path) => path.startsWith('src/'));
writeFileSync(
  depfile,
  `${escaped(output)}: ${inputs.map((path) => escaped(join(WEB, path))).join(' ')}\n`,
);
