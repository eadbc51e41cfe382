// A Helmfile's releases. Each merges `values` in order, then `secrets`, then `set` and `setString`.
import type { Field } from '../../../base/data/field.ts';
import type { Parameter } from '../helm/set.ts';
import type { Document } from './document.ts';
import { type Installation, unresolvedAt, type ValuesSource, versionAt } from './installation.ts';
import { locatorOf, valuesBeside, valuesInMapping } from './layers.ts';
import { misspeltFields } from './misspelt.ts';
import type { Repository } from './repository.ts';

const UNAPPLIED =
  /^(?:inherit|valuesTemplate|setTemplate|jsonPatches|strategicMergePatches|transformers)$/;

function sourcesOf(repository: Repository, document: Document, release: Field): ValuesSource[] {
  const unapplied = (field: Field): ValuesSource =>
    unresolvedAt(
      document,
      field,
      `gpu-gate does not apply ${field.label}. To check the result, run: helmfile template | gpu-gate check -`,
    );
  const parameters = (list: string, form: Parameter['form']): ValuesSource[] =>
    release.get(list).items.map((entry) => {
      const text = document.yaml.sourceOf(entry.get('value').path)?.text;
      const locate = locatorOf(document, entry.get('name'));
      return text === undefined
        ? unapplied(entry)
        : { name: entry.get('name').text, text, form, locate };
    });
  return [
    ...[...release.get('values').items, ...release.get('secrets').items].flatMap((entry) =>
      entry.text ? valuesBeside(repository, document, entry) : valuesInMapping(document, entry),
    ),
    ...parameters('set', 'typed'),
    ...parameters('setString', 'string'),
    ...misspeltFields(document, release, {
      read: ['version', 'values', 'secrets', 'set', 'setString'],
      similar: ['valuesTemplate', 'valuesPathPrefix'],
    }),
    ...release.entries.flatMap(([key, field]) => (UNAPPLIED.test(key) ? unapplied(field) : [])),
  ];
}

export const helmfileInstallations = (repository: Repository, document: Document): Installation[] =>
  document.root.get('releases').items.flatMap((at) => {
    const chart = at.get('chart').text;
    const source = document.root
      .get('repositories')
      .items.find((each) => chart.startsWith(`${each.get('name').text}/`));
    if (at.get('installed').isOff) return [];
    return {
      document,
      at,
      chart,
      repository: source?.get('url').text,
      chartFile: repository.files.beside(document.file, `${chart}/Chart.yaml`),
      version: versionAt(document, at.get('version')),
      namespace: at.get('namespace').text,
      sources: () => sourcesOf(repository, document, at),
    };
  });
