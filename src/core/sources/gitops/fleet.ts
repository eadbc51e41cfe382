// Fleet's fleet.yaml. It merges `values`, then `valuesFiles`, and then `valuesFrom`. A target
// customization adds its own `values` and `valuesFiles` for some clusters.
import type { Field } from '../../../base/data/field.ts';
import { valuesFrom } from './config-data.ts';
import type { Document } from './document.ts';
import { type Installation, unresolvedAt, type ValuesSource, versionAt } from './installation.ts';
import { valuesAt, valuesBeside } from './layers.ts';
import { misspeltFields } from './misspelt.ts';
import type { Repository } from './repository.ts';

function sourcesOf(repository: Repository, document: Document, sections: Field[]): ValuesSource[] {
  const written = sections.flatMap((helm) => [
    ...valuesAt(document, helm.get('values')),
    ...helm.get('valuesFiles').items.flatMap((file) => valuesBeside(repository, document, file)),
  ]);
  const referred = sections
    .flatMap((helm) => helm.get('valuesFrom').items)
    .flatMap(({ entries }) => entries)
    .flatMap(([type, at]) =>
      valuesFrom(repository, {
        document,
        at,
        kind: type === 'secretKeyRef' ? 'Secret' : 'ConfigMap',
        name: at.get('name').text,
        key: at.get('key').text || 'values.yaml',
        namespace: at.get('namespace').text,
      }),
    );
  const unapplied = [
    ...sections.map((helm) => helm.get('templateValues')),
    document.root.get('kustomize.dir'),
  ]
    .filter(({ exists }) => exists)
    .map((field) =>
      unresolvedAt(
        document,
        field,
        `gpu-gate does not apply ${field.toString()}. To check the result, run: helm get manifest RELEASE | gpu-gate check -`,
      ),
    );
  const misspelt = [
    ...misspeltFields(document, document.root, { read: ['helm', 'targetCustomizations'] }),
    ...sections.flatMap((helm) =>
      misspeltFields(document, helm, {
        read: ['version', 'values', 'valuesFiles', 'valuesFrom', 'templateValues'],
      }),
    ),
  ];
  return [...written, ...referred, ...unapplied, ...misspelt];
}

export function fleetInstallations(repository: Repository, document: Document): Installation[] {
  const { root, file } = document;
  const base = root.get('helm');
  const targets = root.get('targetCustomizations').items.map((target) => target.get('helm'));
  const variants = targets.length > 0 ? targets.map((helm) => [base, helm]) : [[base]];
  return variants.flatMap((sections) => {
    const last = (key: string): Field =>
      sections.map((helm) => helm.get(key)).findLast(({ exists }) => exists) ?? base.get(key);
    const [chart, url] = [last('chart').text, last('repo').text];
    if (!sections.some(({ exists }) => exists)) return [];
    return {
      document,
      chart: chart || url,
      repository: url,
      chartFile: url ? undefined : repository.files.beside(file, `${chart || '.'}/Chart.yaml`),
      version: versionAt(document, last('version')),
      namespace: root.get('namespace').text || root.get('defaultNamespace').text,
      sources: () => sourcesOf(repository, document, sections),
    };
  });
}
