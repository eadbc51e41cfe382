// Bundling leaves out much of client-node that we do not use, which saves memory in every
// process. Splitting lets a command start without loading the code of the others.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { librariesIn, noticesOf, sbomOf } from './bundled-libraries.js';

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { 'gpu-gate': 'src/app/cli/program/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // client-node's node-fetch asks for Node's own punycode, for which Node.js 21 and later print a
  // warning. Node's manual says to use the package of that name.
  alias: { punycode: 'punycode/punycode.js' },
  // The bundled CommonJS libraries require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  // Node keeps the source in memory. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'linked',
  logLevel: 'warning',
  metafile: true,
});

const libraries = librariesIn(metafile);
const project = JSON.parse(readFileSync('package.json', 'utf8'));
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesOf(libraries));
// Scanners of images find an SBOM by the ending .cdx.json.
writeFileSync('dist/sbom.cdx.json', JSON.stringify(sbomOf(project, libraries), undefined, 2));
