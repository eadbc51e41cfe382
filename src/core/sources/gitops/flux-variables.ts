// The `${NAME}` variables that Flux's Kustomization substitutes before it applies a release.
// A variable that is not certain stays in the text, and its value is then reported as not checked.
import { entryOf } from '../../../base/data/json.ts';
import { parseYaml } from '../../../base/data/yaml.ts';
import { type Document, documentOf, withStringsReplaced } from './document.ts';
import { kustomizationsOver } from './kustomizations.ts';
import type { Repository } from './repository.ts';

type Variables = Readonly<Record<string, string>>;

const VARIABLE = /(?<!\$)\$\{(\w+)(?::?[-=][^{}]*)?\}/g;
const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';

/** A later source wins, and `substitute` wins over all. So an unknown source makes the earlier ones unknown. */
function variablesOf(repository: Repository, kustomization: Document): Variables {
  const postBuild = kustomization.root.get('spec.postBuild');
  const referred = postBuild.get('substituteFrom').items.reduce<Variables>((earlier, source) => {
    const [configMap, other] = repository.named(
      '/ConfigMap',
      source.get('name').text,
      kustomization,
    );
    const isKnown = source.get('kind').text === 'ConfigMap' && configMap && !other;
    return isKnown ? { ...earlier, ...configMap.root.get('data').textMap } : {};
  }, {});
  return { ...referred, ...postBuild.get('substitute').textMap };
}

/** Those whose path leads nearest to the file. Several clusters can apply the same folder. */
function nearestTo(repository: Repository, file: string): Document[] {
  const folderOf = ({ root }: Document): string =>
    `/${root.get('spec.path').text.replace(/^\.?\/|\/$/g, '')}/`;
  const folder = repository.folderOf(file);
  const applying = repository.fluxKustomizations.filter((each) => folder.includes(folderOf(each)));
  const longest = Math.max(...applying.map((each) => folderOf(each).length));
  return applying.filter((each) => folderOf(each).length === longest);
}

/** A release in a base gets the variables of each overlay that builds it. */
const kustomizationsOf = (repository: Repository, document: Document): Document[] => {
  const overlays = kustomizationsOver(repository, document.file);
  return [...new Set([document, ...overlays].flatMap(({ file }) => nearestTo(repository, file)))];
};

/** Flux writes the object as YAML without needless quotes first, so `"${ON}"` can become true. */
function asScalar(text: string): unknown {
  const documents = parseYaml(text);
  const value = 'problem' in documents ? undefined : documents[0]?.value;
  return typeof value === 'number' || typeof value === 'boolean' ? value : text;
}

export function withVariables(repository: Repository, document: Document): Document {
  const isOff = ['labels', 'annotations'].some(
    (section) => document.root.get(`metadata.${section}`).textMap[SWITCH] === 'disabled',
  );
  if (isOff) return document;
  const all = kustomizationsOf(repository, document).map((each) => variablesOf(repository, each));
  const substitute = (text: string): string =>
    text.replace(VARIABLE, (placeholder, name: string) => {
      const [value, ...others] = new Set(all.map((variables) => entryOf(variables, name)));
      return value && others.length === 0 ? value : placeholder;
    });
  const { file, yaml } = withStringsReplaced(document, (text) =>
    substitute(text) === text ? text : asScalar(substitute(text)),
  );
  return documentOf(file, {
    ...yaml,
    sourceOf(path) {
      const source = yaml.sourceOf(path);
      const text = substitute(source?.text ?? '');
      return source && text !== source.text ? { text, isQuoted: false } : source;
    },
  });
}
