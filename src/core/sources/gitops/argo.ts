// Argo CD's Application. It passes `valueFiles` to Helm in order, then `valuesObject` or else
// `values`, and then the parameters.
import type { Field } from '../../../base/data/field.ts';
import type { Parameter } from '../helm/set.ts';
import { type Document, withStringsReplaced } from './document.ts';
import { type Installation, unresolvedAt, type ValuesSource, versionAt } from './installation.ts';
import { absentFile, locatorOf, valuesAt, valuesInFile } from './layers.ts';
import { ignoredField, misplacedField } from './misplaced.ts';
import { misspeltFields, misspeltInItems } from './misspelt.ts';
import { isUnknown } from './placeholders.ts';
import type { Repository } from './repository.ts';

/** A path that starts with `$ref/` or `/` starts at a repository's root. Any other starts at the chart. */
function fileNamed(
  repository: Repository,
  { document, chartFile }: Omit<Installation, 'sources'>,
  path: string,
): string | undefined {
  const fromRoot = /^(?:\$[\w-]+)?\/(.*)/.exec(path)?.[1];
  if (fromRoot !== undefined) return repository.fromRoot(document.file, fromRoot);
  return chartFile === undefined ? undefined : repository.files.beside(chartFile, path);
}

function valueFiles(
  repository: Repository,
  installation: Omit<Installation, 'sources'>,
  helm: Field,
): ValuesSource[] {
  const { document, chartFile } = installation;
  return helm.get('valueFiles').items.flatMap((entry) => {
    const path = entry.text;
    // In a packaged chart, this name stands for the chart's own defaults.
    if (chartFile === undefined && /^(?:\.\/)?values\.yaml$/.test(path)) return [];
    if (isUnknown(path) || /[*?[]|:\/\//.test(path))
      return unresolvedAt(
        document,
        entry,
        'this entry of valueFiles is a pattern, a template or a URL, which gpu-gate does not follow. To check those values, name their files on the command line.',
      );
    const values = valuesInFile(repository, fileNamed(repository, installation, path), document);
    // Only for a chart in this repository is it certain that the file does not exist elsewhere.
    const isIgnored = helm.get('ignoreMissingValueFiles').isOn && chartFile !== undefined;
    return values ?? (isIgnored && !path.startsWith('$') ? [] : absentFile(document, entry));
  });
}

/** Helm applies all of `--set` before any of `--set-string`. */
function parameters(document: Document, helm: Field): Parameter[] {
  const all = helm.get('parameters').items.map((entry): Parameter => {
    const value = entry.get('value');
    return {
      name: entry.get('name').text,
      text: value.text || (document.yaml.sourceOf(value.path)?.text ?? ''),
      form: entry.get('forceString').isOn ? 'string' : 'typed',
      locate: locatorOf(document, entry.get('name')),
    };
  });
  return (['typed', 'string'] as const).flatMap((form) => all.filter((each) => each.form === form));
}

function unapplied(document: Document, helm: Field): ValuesSource[] {
  return [helm.get('fileParameters'), document.root.get('spec.templatePatch')]
    .filter(({ text, items }) => text !== '' || items.length > 0)
    .map((field) =>
      unresolvedAt(
        document,
        field,
        `gpu-gate does not apply ${field.label}. To check the result, run: argocd app manifests APP | gpu-gate check -`,
      ),
    );
}

const VALUES_FIELDS = ['values', 'valuesObject', 'valueFiles', 'parameters'];

const misspelt = (document: Document, spec: Field, source: Field): ValuesSource[] => [
  ...misspeltFields(document, spec, { read: [] }),
  ...misplacedField(document, spec.get('helm'), 'source.helm'),
  ...misspeltFields(document, source, {
    read: ['helm', 'chart', 'targetRevision'],
    similar: VALUES_FIELDS,
  }),
  ...misspeltFields(document, source.get('helm'), { read: [...VALUES_FIELDS, 'fileParameters'] }),
  ...misspeltInItems(document, source.get('helm.parameters'), {
    read: ['name', 'value', 'forceString'],
  }),
];

function ignored(document: Document, source: Field): ValuesSource[] {
  const outside = VALUES_FIELDS.flatMap((name) =>
    misplacedField(document, source.get(name), `helm.${name}`),
  );
  if (!source.get('helm.valuesObject').exists || source.get('helm.values').text.trim() === '')
    return outside;
  return [
    ...outside,
    ...ignoredField(document, source.get('helm.values'), {
      message: 'If valuesObject is set, Argo CD ignores values. It does not merge the two.',
      fix: 'Move these values into valuesObject.',
    }),
  ];
}

function installationsIn(repository: Repository, document: Document, spec: Field): Installation[] {
  const several = spec.get('sources').items;
  return (several.length > 0 ? several : [spec.get('source')]).flatMap((source) => {
    const helm = source.get('helm');
    const [chart, path, url] = ['chart', 'path', 'repoURL'].map((key) => source.get(key).text) as [
      string,
      string,
      string,
    ];
    const isOci = url.startsWith('oci://');
    const isInGit = chart === '' && !isOci;
    const chartFile =
      isInGit && path !== '' ? repository.fromRoot(document.file, `${path}/Chart.yaml`) : undefined;
    // Such a source holds plain manifests, or only the values files.
    if (isInGit && !chartFile && !helm.exists && !/nvidia\/gpu-operator/i.test(url)) return [];
    const installation = {
      document,
      at: several.length > 0 ? source : undefined,
      chart: chart || (isOci ? url : path),
      repository: url,
      chartFile,
      version: versionAt(document, source.get('targetRevision')),
      namespace: helm.get('namespace').text || spec.get('destination.namespace').text,
    };
    const inline = helm.get(helm.get('valuesObject').exists ? 'valuesObject' : 'values');
    const sources = (): ValuesSource[] => [
      ...valueFiles(repository, installation, helm),
      ...valuesAt(document, inline),
      ...parameters(document, helm),
      ...unapplied(document, helm),
      ...ignored(document, source),
      ...misspelt(document, spec, source),
    ];
    return { ...installation, sources };
  });
}

export const argoInstallations = (repository: Repository, document: Document): Installation[] =>
  installationsIn(repository, document, document.root.get('spec'));

/** Fills in `{{name}}` and `{{ .name }}`. Any other action stays, and its value is then unknown. */
const filledIn = (document: Document, element: Field): Document =>
  withStringsReplaced(document, (text) =>
    text.replace(/\{\{ *\.?([\w.-]+) *\}\}/g, (action, name: string) => {
      const { value } = element.get(name);
      return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : action;
    }),
  );

/** The template is read once for each element of a list generator. Other generators need a cluster or git. */
export function argoSetInstallations(repository: Repository, document: Document): Installation[] {
  const generators = document.root.get('spec.generators').items;
  const documents = generators.flatMap((generator) => {
    const elements = [generator, ...generator.get('matrix.generators').items].flatMap(
      (each) => each.get('list.elements').items,
    );
    return elements.length > 0 ? elements.map((element) => filledIn(document, element)) : document;
  });
  return [...new Set(documents.length > 0 ? documents : [document])].flatMap((each) =>
    installationsIn(repository, each, each.root.get('spec.template.spec')).map((installation) => ({
      ...installation,
      parts: [document],
    })),
  );
}
