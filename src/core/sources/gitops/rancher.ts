// The HelmChart of K3s and RKE2. It merges `valuesContent`, `values` and `valuesSecrets`, then the
// same three of the HelmChartConfig that has its name, and then `set`.
import type { Parameter } from '../helm/set.ts';
import { valuesFrom } from './config-data.ts';
import { type Document, nameOf, namespaceOf } from './document.ts';
import { type Installation, unresolvedAt, type ValuesSource, versionAt } from './installation.ts';
import { locatorOf, valuesAt } from './layers.ts';
import { misplacedField } from './misplaced.ts';
import { misspeltFields, misspeltInItems } from './misspelt.ts';
import type { Repository } from './repository.ts';

function valuesOf(repository: Repository, document: Document): ValuesSource[] {
  const spec = document.root.get('spec');
  const ofSecrets = spec.get('valuesSecrets').items.flatMap((at) =>
    at.get('keys').texts.flatMap((key) =>
      valuesFrom(repository, {
        document,
        at,
        kind: 'Secret',
        name: at.get('name').text,
        key,
        isOptional: at.get('ignoreUpdates').isOn,
      }),
    ),
  );
  return [
    ...valuesAt(document, spec.get('valuesContent')),
    ...valuesAt(document, spec.get('values')),
    ...ofSecrets,
    ...misspeltFields(document, document.root, { read: ['spec'] }),
    ...misspeltFields(document, spec, {
      read: ['chart', 'version', 'valuesContent', 'values', 'valuesSecrets', 'set'],
    }),
    ...misspeltInItems(document, spec.get('valuesSecrets'), { read: ['name', 'keys', 'key'] }),
    ...spec
      .get('valuesSecrets')
      .items.flatMap((at) => misplacedField(document, at.get('key'), 'the list keys')),
  ];
}

/** A string stays a string, unless it is true, false or null. Helm applies the strings last. */
function parameters(document: Document): Parameter[] {
  const all = document.root
    .get('spec.set')
    .entries.sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, field]): Parameter => {
      const isString =
        typeof field.value === 'string' && !/^(?:true|false|null)$/i.test(field.text);
      return {
        name,
        text: typeof field.value === 'string' ? field.text : JSON.stringify(field.value),
        form: isString ? 'string' : 'typed',
        locate: locatorOf(document, field),
      };
    });
  return (['typed', 'string'] as const).flatMap((form) => all.filter((each) => each.form === form));
}

const namesakes = (repository: Repository, document: Document, kind: string): Document[] =>
  repository.named(`helm.cattle.io/${kind}`, nameOf(document), document);

/** If each environment has a HelmChartConfig of its own, each makes an installation. */
export function rancherInstallations(repository: Repository, document: Document): Installation[] {
  const spec = document.root.get('spec');
  const configs = namesakes(repository, document, 'HelmChartConfig');
  return (configs.length > 0 ? configs.map((config) => [config]) : [[]]).map((parts) => ({
    document,
    parts,
    chart: spec.get('chart').text,
    repository: spec.get('repo').text,
    version: versionAt(document, spec.get('version')),
    unknownVersion: spec.get('chartContent').exists
      ? unresolvedAt(
          document,
          spec.get('chartContent'),
          'gpu-gate does not unpack chartContent, so it does not know the version of the chart. Pass --chart-version.',
        )
      : undefined,
    namespace: spec.get('targetNamespace').text || namespaceOf(document),
    sources: () => [
      ...[document, ...parts].flatMap((each) => valuesOf(repository, each)),
      ...parameters(document),
    ],
  }));
}

/** If its HelmChart is absent, only the name or the values of a HelmChartConfig tell which chart is meant. */
export function rancherConfigInstallations(
  repository: Repository,
  document: Document,
): Installation[] {
  const charts = namesakes(repository, document, 'HelmChart');
  // A HelmChart in the input finds this object itself. One that only lies beside it must be read here.
  if (charts.length > 0)
    return charts
      .filter((chart) => !repository.documents.includes(chart))
      .flatMap((chart) => rancherInstallations(repository, chart));
  const message =
    "this HelmChartConfig adds to a HelmChart that is not in the input. To check the chart's version and its other values, add the file with that HelmChart.";
  const sources = (): ValuesSource[] => [
    unresolvedAt(document, document.root, message),
    ...valuesOf(repository, document),
  ];
  return [{ document, chart: '', sources }];
}
