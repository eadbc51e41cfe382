// The documents in the input, and those in the files that they name.
import { derived } from '../../../base/data/derived.ts';
import { groupedBy } from '../../../base/data/groups.ts';
import { parseYaml, type YamlDocument } from '../../../base/data/yaml.ts';
import {
  type Document,
  documentOf,
  isFluxKustomization,
  isKustomization,
  mayShareNamespace,
  nameOf,
  namespaceOf,
  typeOf,
} from './document.ts';

/** The files around the input. A file outside the git repository counts as absent. */
export interface Files {
  /** The name of a file or folder whose path starts at the folder of `from`. It need not exist. */
  beside: (from: string, path: string) => string;
  /** The name of an existing file, whose path starts at the folder of `from` or at one above it. */
  above: (from: string, path: string) => string | undefined;
  /** The YAML files in the folder of a file, except very large ones. */
  siblingsOf: (file: string) => string[];
  /** @param from the file that names this file */
  textOf: (file: string, from: string) => string | undefined;
  /** The same for all names of one file, with `/` between the folders. */
  absolute: (file: string) => string;
}

type IsWanted = (kustomization: Document) => boolean;

const keyOf = (type: string, name: string): string => `${type}/${name}`;

export class Repository {
  readonly files: Files;
  /** The documents of the input. */
  readonly documents: readonly Document[];
  readonly fluxKustomizations: readonly Document[];
  /** The documents, and the whole files, that a release has taken up. */
  readonly #read = new Set<YamlDocument | string>();
  readonly #kustomizationsThat = derived((isWanted: IsWanted) =>
    this.documents.filter(isKustomization).filter(isWanted),
  );
  readonly #byFile: Map<string, Document[]>;
  readonly #byName: ReadonlyMap<string, Document[]>;
  /** The name that the user gave to each file of the input, by its absolute path. */
  readonly #inputFiles: ReadonlyMap<string, string>;

  constructor(documents: readonly Document[], inputFiles: readonly string[], files: Files) {
    this.files = files;
    this.documents = documents;
    this.fluxKustomizations = documents.filter(isFluxKustomization);
    this.#byFile = new Map(groupedBy(documents, ({ file }) => files.absolute(file)));
    this.#byName = groupedBy(documents, (each) => keyOf(typeOf(each), nameOf(each)));
    this.#inputFiles = new Map(inputFiles.map((file) => [files.absolute(file), file]));
    for (const file of this.#inputFiles.keys())
      if (!this.#byFile.has(file)) this.#byFile.set(file, []);
  }

  /** A file that is absent, or is not YAML, has no documents. */
  documentsIn(file: string, from = file): Document[] {
    const key = this.files.absolute(file);
    let documents = this.#byFile.get(key);
    if (!documents) {
      const parsed = parseYaml(this.files.textOf(file, from) ?? '');
      documents = 'problem' in parsed ? [] : parsed.map((yaml) => documentOf(file, yaml));
      this.#byFile.set(key, documents);
    }
    return documents;
  }

  /** What a release has taken up is not judged a second time, nor reported as not checked. */
  markAsRead({ yaml }: Document): void {
    this.#read.add(yaml);
  }

  isRead({ file, yaml }: { file: string; yaml?: YamlDocument }): boolean {
    return (
      this.#read.has(this.files.absolute(file)) || (yaml !== undefined && this.#read.has(yaml))
    );
  }

  /** Reads a values file that a release names, and marks the file as read. */
  valuesTextOf(file: string, from: Document): string | undefined {
    // The user may have named a file in another repository.
    const isInInput = this.#inputFiles.has(this.files.absolute(file));
    const text = this.files.textOf(file, isInInput ? file : from.file);
    if (text !== undefined) this.#read.add(this.files.absolute(file));
    return text;
  }

  /** The documents in the same folder, also if the user named only this document's file. */
  readonly siblingsOf = derived(({ file }: Document): Document[] =>
    this.files.siblingsOf(file).flatMap((each) => this.documentsIn(each)),
  );

  /** @param isWanted its results are cached, because each release asks, so pass a constant */
  kustomizationsAround(from: Document, isWanted: IsWanted): Document[] {
    const beside = this.siblingsOf(from).filter(isKustomization).filter(isWanted);
    return [...new Set([...this.#kustomizationsThat(isWanted), ...beside])];
  }

  /**
   * The objects of a type and a name that lie nearest to the document that refers to them.
   * @param namespace by default, that of the document
   */
  named(type: string, name: string, from: Document, namespace = ''): Document[] {
    const fits = (each: Document): boolean =>
      nameOf(each) === name &&
      typeOf(each) === type &&
      mayShareNamespace(namespaceOf(each), namespace || namespaceOf(from));
    const beside = this.siblingsOf(from).filter(fits);
    const all = this.#byName.get(keyOf(type, name)) ?? [];
    return this.nearest(beside.length > 0 ? beside : all.filter(fits), from);
  }

  /** A file whose path starts at the root of a repository. That can be another repository in the input. */
  fromRoot(from: string, path: string): string | undefined {
    const own = this.files.above(from, path);
    if (own !== undefined || !/[^./]\//.test(path)) return own;
    const end = `/${path.replace(/^\.?\//, '')}`;
    const others = [...this.#inputFiles].filter(([file]) => file.endsWith(end));
    return others.length === 1 ? others[0]?.[1] : undefined;
  }

  folderOf(file: string): string {
    return this.files.absolute(file).replace(/[^/]*$/, '');
  }

  /** Those that lie nearest to a document. Several remain if each environment has its own. */
  nearest<T extends { file: string }>(candidates: readonly T[], to: Document): T[] {
    const own = this.files.absolute(to.file).split('/');
    const nearness = candidates.map(({ file }) => {
      const steps = this.files.absolute(file).split('/');
      const shared = own.findIndex((step, index) => step !== steps[index]);
      if (shared < 0) return Infinity;
      // A file in the shared folder itself is nearer than one in a folder below it.
      return 2 * shared + (steps.length === shared + 1 ? 1 : 0);
    });
    const most = Math.max(...nearness);
    return candidates.filter((_, index) => nearness[index] === most);
  }
}
