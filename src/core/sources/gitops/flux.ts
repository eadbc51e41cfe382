// Flux's HelmRelease. It merges `valuesFrom` in order and then `values`. An entry with a
// `targetPath` is the exception: `values` is merged both before it and at the end.
import type { Field } from '../../../base/data/field.ts';
import { quote } from '../../../base/data/text.ts';
import type { Parameter } from '../helm/set.ts';
import { type Data, valuesFrom } from './config-data.ts';
import { type Document, namespaceOf } from './document.ts';
import { withVariables } from './flux-variables.ts';
import { type Installation, unresolvedAt, type ValuesSource, versionAt } from './installation.ts';
import { absentFile, valuesAt, valuesInFile } from './layers.ts';
import { misplacedField } from './misplaced.ts';
import { misspeltFields, misspeltInItems } from './misspelt.ts';
import type { Repository } from './repository.ts';

type Chart = Omit<Installation, 'document' | 'sources'>;

function sourceNamed(
  repository: Repository,
  from: Document,
  reference: Field,
): Document | undefined {
  const type = `source.toolkit.fluxcd.io/${reference.get('kind').text}`;
  const [name, namespace] = [reference.get('name').text, reference.get('namespace').text];
  const [source, ...rivals] = repository.named(type, name, from, namespace);
  return rivals.length === 0 ? source : undefined;
}

/** Of these fields, Flux takes the range if there is one. */
const versionIn = (source: Document): string | undefined =>
  versionAt(source, source.root.get('spec.ref.semver')) ??
  versionAt(source, source.root.get('spec.ref.tag'));

/** @param spec of a HelmChart, or of the template for one in a HelmRelease */
function chartIn(repository: Repository, document: Document, spec: Field): Chart {
  const chart = spec.get('chart').text;
  const reference = spec.get('sourceRef');
  const source = sourceNamed(repository, document, reference);
  const origin = {
    chart,
    repository: source?.root.get('spec.url').text ?? reference.get('name').text,
  };
  if (!/^(?:GitRepository|Bucket)$/.test(reference.get('kind').text))
    return { ...origin, version: versionAt(document, spec.get('version')) };
  return {
    ...origin,
    chartFile: repository.fromRoot(document.file, `${chart}/Chart.yaml`),
    version: source && versionIn(source),
  };
}

function chartOf(repository: Repository, release: Document): Chart {
  const reference = release.root.get('spec.chartRef');
  if (!reference.exists) return chartIn(repository, release, release.root.get('spec.chart.spec'));
  const source = sourceNamed(repository, release, reference);
  const [kind, name] = [reference.get('kind').text, reference.get('name').text];
  if (!source) {
    const message = `the chart's version is in ${kind || 'the source'} ${quote(name)}, but the input does not have exactly one such object. Add its file, or pass --chart-version.`;
    return {
      chart: '',
      repository: name,
      unknownVersion: unresolvedAt(release, reference, message),
    };
  }
  const spec = source.root.get('spec');
  if (kind === 'HelmChart') return { ...chartIn(repository, source, spec), parts: [source] };
  const url = spec.get('url').text;
  return {
    chart: url,
    repository: url,
    version: versionIn(source) ?? (spec.get('ref.digest').text || 'latest'),
    parts: [source],
  };
}

function parameterOf(entry: Field, { text, at }: Data): Parameter {
  const parameter = { name: entry.get('targetPath').text, locate: () => at(1) };
  if (entry.get('literal').isOn) return { ...parameter, text, form: 'literal' };
  return /^(["']).*\1$/s.test(text)
    ? { ...parameter, text: text.replace(/^["']+|["']+$/g, ''), form: 'string' }
    : { ...parameter, text, form: 'typed' };
}

function misspelt(document: Document): ValuesSource[] {
  const spec = document.root.get('spec');
  // In these places, `misplacedField` reports the two fields.
  const similar = ['values', 'valuesFrom'];
  return [
    ...misspeltFields(document, document.root, { read: ['spec'], similar }),
    ...misspeltFields(document, spec, {
      read: [...similar, 'chart', 'chartRef', 'postRenderers', 'targetNamespace'],
    }),
    ...misspeltFields(document, spec.get('chart'), { read: ['spec', 'version'], similar }),
    ...misplacedField(document, spec.get('chart.version'), 'spec.chart.spec.version'),
    ...misspeltFields(document, spec.get('chart.spec'), {
      read: ['version', 'sourceRef', 'valuesFiles'],
      similar,
    }),
    ...misspeltInItems(document, spec.get('valuesFrom'), {
      read: ['kind', 'name', 'valuesKey', 'targetPath', 'optional', 'literal'],
    }),
  ];
}

function sourcesOf(repository: Repository, document: Document): ValuesSource[] {
  const spec = document.root.get('spec');
  const inline = valuesAt(document, spec.get('values'));
  const referred = spec.get('valuesFrom').items.flatMap((entry) => {
    const reference = {
      document,
      at: entry,
      kind: entry.get('kind').text === 'Secret' ? ('Secret' as const) : ('ConfigMap' as const),
      name: entry.get('name').text,
      key: entry.get('valuesKey').text || 'values.yaml',
      isOptional: entry.get('optional').isOn,
    };
    if (!entry.get('targetPath').exists) return valuesFrom(repository, reference);
    return [...inline, ...valuesFrom(repository, reference, (data) => [parameterOf(entry, data)])];
  });
  return [
    ...chartValuesFiles(repository, document),
    ...referred,
    ...inline,
    ...postRenderers(document),
    ...misspelt(document),
    ...['values', 'valuesFrom'].flatMap((name) =>
      [document.root, spec.get('chart'), spec.get('chart.spec')].flatMap((outer) =>
        misplacedField(document, outer.get(name), `spec.${name}`),
      ),
    ),
  ];
}

function chartValuesFiles(repository: Repository, document: Document): ValuesSource[] {
  return document.root.get('spec.chart.spec.valuesFiles').items.flatMap((entry) => {
    const isInGit = document.root.get('spec.chart.spec.sourceRef.kind').text === 'GitRepository';
    // In a packaged chart, this name stands for the chart's own defaults.
    if (!isInGit && entry.text === 'values.yaml') return [];
    const file = isInGit ? repository.fromRoot(document.file, entry.text) : undefined;
    return valuesInFile(repository, file, document) ?? absentFile(document, entry);
  });
}

function postRenderers(document: Document): ValuesSource[] {
  const field = document.root.get('spec.postRenderers');
  if (field.items.length === 0) return [];
  const message =
    'postRenderers change the objects after Helm has made them, and gpu-gate does not apply these changes. To check the result, run: helm get manifest RELEASE | gpu-gate check -';
  const leavesPolicy = !/ClusterPolicy|cluster-policy|NVIDIADriver|GPUCluster/.test(
    JSON.stringify(field.value),
  );
  return [{ ...unresolvedAt(document, field, message), leavesPolicy }];
}

export function fluxInstallations(repository: Repository, written: Document): Installation[] {
  // The search for variables is too slow to run for the releases of all other charts.
  const text = JSON.stringify(written.root.value);
  const hasVariables = text.includes('${') && text.includes('gpu-operator');
  const document = hasVariables ? withVariables(repository, written) : written;
  const spec = document.root.get('spec');
  // Without a chart, the object is a patch of a release.
  if (!spec.get('chart.spec.chart').exists && !spec.get('chartRef').exists) return [];
  const { parts = [], ...chart } = chartOf(repository, document);
  return [
    {
      ...chart,
      document,
      parts: [written, ...parts],
      namespace: spec.get('targetNamespace').text || namespaceOf(document),
      sources: () => sourcesOf(repository, document),
    },
  ];
}
