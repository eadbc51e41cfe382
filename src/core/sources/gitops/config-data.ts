// Reads the values that a release takes from a ConfigMap or a Secret.
import type { Field } from '../../../base/data/field.ts';
import { enumerate, quote } from '../../../base/data/text.ts';
import type { Position } from '../manifest.ts';
import { type DataName, type Holder, holdersOf } from './data-holders.ts';
import { baseNameOf, type Document, positionOf } from './document.ts';
import { unresolvedAt, type ValuesSource } from './installation.ts';
import { contentOfGenerator } from './kustomizations.ts';
import { valuesInText } from './layers.ts';
import { patchesOf } from './patches.ts';
import { isEncrypted } from './placeholders.ts';
import type { Repository } from './repository.ts';

export interface DataReference extends DataName {
  at: Field;
  key: string;
  isOptional?: boolean;
}

export interface Data {
  text: string;
  at: (line: number) => Position;
}

function dataInObject(document: Document, key: string): Data | undefined {
  const { file, root, yaml } = document;
  const entryIn = (section: string): Field | undefined =>
    root.get(section).entries.find(([name]) => name === key)?.[1];
  const isSecret = root.get('kind').text === 'Secret';
  const plain = entryIn(isSecret ? 'stringData' : 'data');
  if (plain)
    return {
      text: plain.text || (yaml.sourceOf(plain.path)?.text ?? ''),
      at: (line) => ({ file, line: yaml.lineOf(plain.path, line) }),
    };
  const encoded = isSecret ? entryIn('data') : undefined;
  if (!encoded) return undefined;
  const isBase64 = /^[\w+/=\s]*$/.test(encoded.text);
  return {
    text: isBase64 ? Buffer.from(encoded.text, 'base64').toString() : encoded.text,
    at: () => positionOf(document, encoded),
  };
}

function dataInGenerator(
  repository: Repository,
  document: Document,
  generator: Field,
  key: string,
): Data | undefined {
  const literal = generator.get('literals').items.find(({ text }) => text.startsWith(`${key}=`));
  if (literal)
    return {
      text: literal.text.slice(key.length + 1).replace(/^(["'])(.*)\1$/s, '$2'),
      at: (line) => ({ file: document.file, line: document.yaml.lineOf(literal.path, line) }),
    };
  const path = generator
    .get('files')
    .texts.map((entry) => (entry.includes('=') ? entry.split('=') : [baseNameOf(entry), entry]))
    .find(([name]) => name === key)?.[1];
  if (path === undefined) return undefined;
  const file = repository.files.beside(document.file, path);
  const text = repository.valuesTextOf(file, document);
  return text === undefined ? undefined : { text, at: (line) => ({ file, line }) };
}

const contentOf = ({ files }: Repository, { document, generator }: Holder): unknown =>
  generator ? contentOfGenerator(files, document, generator) : document.root.value;

/** @param read makes values of the text. By default, the text is a values file. */
export function valuesFrom(
  repository: Repository,
  reference: DataReference,
  read = ({ text, at }: Data): ValuesSource[] => valuesInText(text, at),
): ValuesSource[] {
  const { document: from, kind, name, key } = reference;
  const unknown = (problem: string, held?: unknown): ValuesSource[] => [
    {
      ...unresolvedAt(
        from,
        reference.at,
        `the release takes values from ${kind} ${quote(name)}, ${problem}`,
      ),
      content: [reference.at.value, held],
    },
  ];
  const { nearest, overlays } = holdersOf(repository, reference);
  const [holder, ...rivals] = nearest;
  if (!holder)
    return unknown(
      `which is not in the input. To check those values, add the file with that ${kind}.`,
    );
  if (rivals.length > 0)
    return unknown(
      `which is in several files: ${enumerate(nearest.map(({ file }) => file))}. To check those values, name only the files of one environment.`,
      [...nearest, ...overlays].map((each) => contentOf(repository, each)),
    );
  const { document, generator } = holder;
  const changes = [
    ...(overlays.length > 0
      ? unknown(
          'which an overlay changes. To check the result, run: kustomize build OVERLAY | gpu-gate check -',
          overlays.map((each) => contentOf(repository, each)),
        )
      : []),
    ...patchesOf(repository, { document, kind, name }),
  ];
  if (!generator) repository.markAsRead(document);
  const data = generator
    ? dataInGenerator(repository, document, generator, key)
    : dataInObject(document, key);
  if (!data)
    return reference.isOptional && !generator
      ? changes
      : [
          ...unknown(
            `but gpu-gate cannot find its key ${quote(key)}. Compare the key with ${document.file}.`,
            contentOf(repository, holder),
          ),
          ...changes,
        ];
  if (isEncrypted(data.text))
    return [
      ...unknown('which is encrypted. To check those values, decrypt the file first.', data.text),
      ...changes,
    ];
  return [...read(data).map((source) => ({ ...source, isSecret: kind === 'Secret' })), ...changes];
}
