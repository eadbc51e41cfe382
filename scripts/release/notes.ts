import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Release, repositoriesIn } from './release.ts';

/** @returns the text under the heading `## VERSION`. A date may follow the version. */
export function changesOf(changelog: string, version: string): string {
  const section = changelog.split(/^## /m).find((text) => text.split(/\s/, 1)[0] === version);
  return section?.replace(/^.*/, '').trim() ?? '';
}

/** The notes name the digests of the other files, so they lie beside the folder of those files. */
export function writeNotes(release: Release, references: readonly string[]): void {
  const { flags, version, commit, source, output } = release;
  const { chart } = repositoriesIn(flags.registry);
  const changes = changesOf(readFileSync(join(source, 'CHANGELOG.md'), 'utf8'), version);
  const paragraphs = [
    // On a release page, a relative link leads nowhere.
    flags.sourceUrl
      ? changes.replace(/\]\((?![a-z]+:|#)/g, () => `](${flags.sourceUrl ?? ''}/blob/${commit}/`)
      : changes,
    '### Install',
    `\`\`\`sh\nhelm install gpu-gate oci://${chart} --version ${version} -n gpu-operator --create-namespace --wait\n\`\`\``,
    '### Signed digests',
    references.map((reference) => `- \`${reference}\``).join('\n'),
  ];
  writeFileSync(`${output}.md`, `${paragraphs.filter(Boolean).join('\n\n')}\n`);
}
