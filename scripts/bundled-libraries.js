// Describes the libraries whose code is in the bundle. package.json cannot tell that: the bundle
// leaves out some dependencies, and has the dependencies of the others.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|(copyright)?notice)/i;

/** @param metafile from esbuild */
export function librariesIn(metafile) {
  const folders = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(([path, { bytesInOutput }]) => (bytesInOutput && PACKAGE_FOLDER.exec(path)) || []);
  const libraries = [...new Set(folders)].map((folder) => {
    const read = (name) => readFileSync(join(folder, name), 'utf8').trim();
    const { name, version, license, author } = JSON.parse(read('package.json'));
    if (typeof license !== 'string') throw new Error(`${folder}/package.json names no licence.`);
    const notices = readdirSync(folder)
      .filter((file) => LICENCE_FILE.test(file))
      .sort()
      .map(read);
    return { name, version, license, author: author?.name ?? author, notices };
  });
  const byId = new Map(libraries.map((each) => [`${each.name}@${each.version}`, each]));
  return [...byId.keys()].sort().map((id) => byId.get(id));
}

export function noticesOf(libraries) {
  const sections = libraries.map(({ name, version, license, author, notices }) =>
    [
      `${name} ${version} (${license})`,
      ...(notices.length > 0
        ? notices
        : [
            `The package has no licence file. Its author is ${author ?? 'not named'}.`,
            `The text of the licence is at https://spdx.org/licenses/${license}.html`,
          ]),
    ].join('\n\n'),
  );
  const title = 'The files in this folder contain code of the libraries below.';
  return `${[title, ...sections].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

function componentOf(type, { name, version, license }) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  const licence = license.includes(' ') ? { expression: license } : { license: { id: license } };
  return { 'bom-ref': purl, type, name, version, purl, licenses: [licence] };
}

/** @returns an SBOM in the CycloneDX format */
export const sbomOf = (project, libraries) => ({
  bomFormat: 'CycloneDX',
  specVersion: '1.6',
  version: 1,
  metadata: { component: componentOf('application', project) },
  components: libraries.map((library) => componentOf('library', library)),
});
