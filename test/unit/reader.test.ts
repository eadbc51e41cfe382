import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { GPU_GATE, run } from '../../dev/cluster/programs.ts';
import { trimmedIfNumerous } from '../../src/core/sources/keep.ts';
import { readManifests } from '../../src/core/sources/reader.ts';
import { parsePiece } from '../../src/core/sources/split/piece.ts';
import { piecesOf } from '../../src/core/sources/split/pieces.ts';
import { TextCursor } from '../../src/core/sources/split/text-cursor.ts';
import { openFiles } from '../../src/io/files/files.ts';
import { trim } from '../../src/model/facts/trim.ts';
import { bigCluster, listText } from '../support/big-cluster.ts';
import { configMap, policy } from '../support/objects.ts';

const read = async (text: string | Buffer) =>
  (
    await readManifests(
      openFiles(['-'], () => Readable.from([Buffer.from(text)])),
      { keep: trimmedIfNumerous },
    )
  ).manifests.map(({ object }) => trim(object));
const asText = (objects, format) => [...listText(objects, format)].join('');
const list = (items) => ({ apiVersion: 'v1', items, kind: 'List' });
const as11 = (value) => stringify(value, { version: '1.1', aliasDuplicateObjects: false });

const OBJECTS = JSON.parse(JSON.stringify([...bigCluster({ nodes: 2, isFailing: true })]));
const TRIMMED = JSON.parse(JSON.stringify(OBJECTS.map(trim)), (_, value) => value ?? undefined);
const yaml = asText(OBJECTS, 'yaml');

test.each([
  ["kubectl's YAML", yaml],
  ["kubectl's JSON", asText(OBJECTS, 'json')],
  ['compact JSON', JSON.stringify(list(OBJECTS))],
  ['one JSON object a line', OBJECTS.map((each) => JSON.stringify(each)).join('\n')],
  ['indented items', `# saved\n${as11(list(OBJECTS))}`],
  ['documents', OBJECTS.map(as11).join('---\n')],
  ['documents with no mark between them', OBJECTS.map(as11).join('')],
  [
    'two lists, one appended to the other',
    asText(OBJECTS.slice(0, 9), 'yaml') + asText(OBJECTS.slice(9), 'yaml'),
  ],
  ['YAML, then JSON', `${as11(OBJECTS[0])}---\n${asText(OBJECTS.slice(1), 'json')}`],
  ['JSON, then YAML', `${JSON.stringify(OBJECTS[0])}\n---\n${asText(OBJECTS.slice(1), 'yaml')}`],
  ['JSON with a byte order mark', `\ufeff${asText(OBJECTS, 'json')}`],
  ['flow style', stringify(list(OBJECTS), { version: '1.1', collectionStyle: 'flow' })],
  ["PowerShell's UTF-16", Buffer.from(`\ufeff${yaml.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('%s gives the same facts', async (_, text) => {
  expect(await read(text)).toEqual(TRIMMED);
});

test('an alias may point into another item', async () => {
  const metadata = { name: 'a', labels: { team: 'ml' } };
  const nodes = ['a', 'b'].map((name) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { ...metadata, name },
  }));
  expect(await read(stringify(list(nodes)))).toMatchObject(nodes);
});

test('like pods share their parts', async () => {
  const pods = OBJECTS.filter(
    ({ kind, metadata }) => kind === 'Pod' && /toolkit/.test(metadata.name),
  );
  const [first, second]: any[] = await read(asText(pods, 'json'));
  expect(first.spec.containers).toBe(second.spec.containers);
  expect(first.status.containerStatuses[0]).toBe(second.status.containerStatuses[0]);
});

test('whatever the items hold and wherever the chunks end, the pieces are the items', async () => {
  const word = fc.string({
    unit: fc.constantFrom(...Array.from('a"\\{}[],:-#=&* \né😀'), '\n- ', '---'),
  });
  const items = fc.array(fc.record({ a: word, items: fc.array(fc.record({ b: word })) }), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(
      items,
      fc.constantFrom(1, 2, 7, 400),
      fc.constantFrom('json', 'yaml', 'crlf'),
      async (expected, size, format) => {
        const text =
          format === 'crlf'
            ? asText(expected, 'yaml').replaceAll('\n', '\r\n')
            : asText(expected, format);
        const chunks = text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
        const found: unknown[] = [];
        for await (const piece of piecesOf(new TextCursor('-', Readable.from(chunks))))
          if ('listHead' in piece) found.push(parsePiece('-', piece)?.value);
        expect(found).toEqual(expected);
      },
    ),
  );
});

test('a fault in a large file is refused with its line', async () => {
  const objects = [...bigCluster({ nodes: 70 })];
  const [json, text] = [asText(objects, 'json'), asText(objects, 'yaml')];
  await expect(read(json.slice(0, -500))).rejects.toThrow(
    /^-:\d+: is not valid JSON: the file ends/,
  );
  const broken = text.replace(/kind: List\n$/, '- kind: Pod\n  apiVersion: v1\n  spec: 3\n');
  await expect(read(broken)).rejects.toThrow(
    `-:${text.split('\n').length + 1}: in this Pod, spec must be a mapping`,
  );
});

test.each(['json', 'yaml'] as const)(
  'a %s list may name its type after its items',
  async (format) => {
    const text = asText([{ metadata: { name: 'a' } }], format).replace('List', 'NodeList');
    expect(await read(text)).toMatchObject([{ kind: 'Node', metadata: { name: 'a' } }]);
  },
);

test('the text of a file does not choose its encoding', async () => {
  const data = { page: '<meta charset="windows-1252">é' };
  expect(await read(as11(configMap('a', data)))).toMatchObject([{ data }]);
});

test('an item that uses an alias has its own lines, and so has the end of its list', async () => {
  const text = `apiVersion: v1
items:
- {apiVersion: v1, kind: Node, metadata: {name: a, labels: &labels {a: b}}}
- {apiVersion: v1, kind: Node, metadata: {name: b}}
- apiVersion: v1
  kind: Node
  metadata: {name: c, labels: *labels}
  spec: 3
kind: List
`;
  await expect(read(text)).rejects.toThrow('-:8: in this Node, spec');
  await expect(read(`${text.replace('3', '{}')}a: b: c\n`)).rejects.toThrow('-:10: is not valid');
});

test.each(['json', 'yaml'] as const)(
  'check finds the line of a finding in a large %s dump, with little memory',
  async (format) => {
    const text = asText(
      [
        ...[...bigCluster({ nodes: 400 })].filter(({ kind }) => kind === 'Node'),
        policy({ driver: { useOpenKernelModules: true } }),
      ],
      format,
    );
    const { stdout } = await run(
      process.execPath,
      ['--max-old-space-size=48', GPU_GATE, 'check', '-o', 'json', '-'],
      { input: text },
    );
    expect(JSON.parse(stdout).findings).toContainEqual(
      expect.objectContaining({
        path: 'spec.driver.useOpenKernelModules',
        line: text.split('\n').findIndex((line) => line.includes('useOpenKernelModules')) + 1,
      }),
    );
  },
);

test.each([
  ['v1', 'node', 'Node'],
  ['v1', 'Ｎode', 'Node'],
  ['policy/v1', 'PodDisruptionBudget.', 'PodDisruptionBudget'],
  ['helm.toolkit.fluxcd.io/v2', 'Helmrelease', 'HelmRelease'],
])(
  'the kind of %s %s is refused, because it would be left out unseen',
  async (api, kind, meant) => {
    await expect(read(`apiVersion: ${api}\nkind: ${kind}\n`)).rejects.toThrow(
      `Did you mean "${meant}"?`,
    );
  },
);
