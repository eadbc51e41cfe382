// The faults that a real API server cannot be made to show, from a mock that follows a script.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { waitFor } from '../../dev/cluster/programs.ts';
import { messageOf } from '../../src/base/data/errors.ts';
import { CONFIG_MAPS } from '../../src/base/kubernetes/resources.ts';
import { KubeClient } from '../../src/io/client/client.ts';
import { watch } from '../../src/io/client/watch.ts';
import { listen } from '../../src/io/runtime/listen.ts';
import { backoff } from '../../src/io/runtime/time.ts';
import { newAuthority } from '../support/offline.ts';

type Answer = (response: ServerResponse, request: IncomingMessage) => unknown;

const item = (name: string, resourceVersion = '1') => ({ metadata: { name, resourceVersion } });
const line = (type: string, object) => `${JSON.stringify({ type, object })}\n`;
const page =
  (names: string[], metadata: object = { resourceVersion: '1' }): Answer =>
  (response) =>
    response.end(JSON.stringify({ metadata, items: names.map((name) => item(name)) }));
const status =
  (code: number, headers = {}): Answer =>
  (response) =>
    response.writeHead(code, headers).end(JSON.stringify({ message: `refused with ${code}` }));
const events =
  (...lines: string[]): Answer =>
  (response) =>
    response.end(lines.join(''));
const stall: Answer = (response) => response.flushHeaders();

/** A test cannot reset a TLS connection, so the server is plain unless the test needs the token. */
const watching = (...answers: Answer[]) => watchingOver('http', ...answers);

/** Watches a server that gives these answers in turn, and then stalls. */
async function watchingOver(scheme: 'http' | 'https', ...answers: Answer[]) {
  const requests: { query: Record<string, string>; at: number; request: IncomingMessage }[] = [];
  const server =
    scheme === 'http' ? createServer() : createTlsServer(await newAuthority(['127.0.0.1']));
  server.on('request', (request, response) => {
    const query = Object.fromEntries(new URLSearchParams(request.url?.split('?')[1]));
    requests.push({ query, at: Date.now(), request });
    (answers[requests.length - 1] ?? stall)(response, request);
  });
  server.keepAliveTimeout = 0;
  const folder = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
  const [kubeconfig, tokenFile] = [join(folder, 'kubeconfig'), join(folder, 'token')];
  const address = await listen(server, { host: '127.0.0.1', port: 0 });
  writeFileSync(tokenFile, 'first');
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters: [
        {
          name: 'a',
          cluster: { server: `${scheme}://${address}`, 'insecure-skip-tls-verify': true },
        },
      ],
      users: [{ name: 'a', user: { tokenFile } }],
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      'current-context': 'a',
    }),
  );
  const client = new KubeClient('test', { kubeconfig });
  const seen = { names: undefined as string[] | undefined, failures: [] as string[] };
  const stop = new AbortController();
  const done = watch(
    client,
    { ...CONFIG_MAPS, labelSelector: 'ours' },
    {
      trim: ({ metadata }) => metadata.name ?? '',
      replace: (names) => (seen.names = names),
      change: (type, name) =>
        (seen.names = [
          ...(seen.names ?? []).filter((each) => each !== name),
          ...(type === 'put' ? [name] : []),
        ]),
      fail: (error) => seen.failures.push(messageOf(error)),
    },
    stop.signal,
  );
  onTestFinished(async () => {
    stop.abort();
    await done;
    client.close();
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  const untilRequest = (count: number) =>
    waitFor('requests', () => requests.length >= count, 20_000);
  const finished = () => untilRequest(answers.length + 1);
  /** Each request, as `list` or the version that it watches from. */
  const calls = () => requests.map(({ query }) => (query.watch ? query.resourceVersion : 'list'));
  return { client, requests, seen, tokenFile, untilRequest, finished, calls };
}

test('it pages, asks for bookmarks and a timeout, and resumes from the last bookmark', async () => {
  const { finished, requests, seen, calls } = await watching(
    page(['a'], { resourceVersion: '1', continue: 'more' }),
    page(['b']),
    events(
      line('ADDED', item('c', '2')),
      line('DELETED', item('a', '3')),
      line('BOOKMARK', { metadata: { resourceVersion: '9' } }),
    ),
  );
  await finished();
  expect(seen).toEqual({ names: ['b', 'c'], failures: [] });
  expect(calls()).toEqual(['list', 'list', '1', '9']);
  expect(requests[1]?.query).toEqual({ limit: '40', continue: 'more', labelSelector: 'ours' });
  expect(new Set(requests.map(({ query }) => query.labelSelector))).toEqual(new Set(['ours']));
  expect(requests[2]?.query).toMatchObject({ allowWatchBookmarks: 'true', timeoutSeconds: '25' });
  // A stream that ends at once is not opened again at once.
  expect((requests[3]?.at ?? 0) - (requests[1]?.at ?? 0)).toBeGreaterThan(900);
});

test('lines may be split anywhere, even inside a character, and a cut last line is asked for again', async () => {
  const bytes = Buffer.from(
    line('ADDED', item('é😀', '2')) + line('ADDED', item('b', '3')).slice(0, -9),
  );
  const { finished, seen, calls } = await watching(page([]), async (response) => {
    for (const byte of bytes) await setTimeout(1, response.write(Buffer.of(byte)));
    response.end();
  });
  await finished();
  expect(seen).toEqual({ names: ['é😀'], failures: [] });
  expect(calls()).toEqual(['list', '1', '2']);
});

test.each<[string, Answer, string[]]>([
  ['410', status(410), []],
  ['410 in the stream', events(line('ERROR', { code: 410 })), []],
  ['504 for a version from the future', status(504), ['refused with 504']],
  [
    'a reset',
    (_, { socket }) => socket.resetAndDestroy(),
    [expect.stringMatching(/ECONNRESET|hang up/)],
  ],
  [
    'a reset in mid-line',
    (response, { socket }) => response.write('{"ty', () => socket.resetAndDestroy()),
    [expect.any(String)],
  ],
  ['a line that is not JSON', events('<html>\n'), ['The watch sent a line that is not an event.']],
  [
    'an unknown type',
    events(line('SYNC', item('x'))),
    ['The watch sent a line that is not an event.'],
  ],
])('after %s it lists again', async (_, fault, failures) => {
  const { finished, seen, calls } = await watching(
    page(['a']),
    fault,
    page(['b'], { resourceVersion: '7' }),
  );
  await finished();
  expect(seen).toEqual({ names: ['b'], failures });
  expect(calls()).toEqual(['list', '1', 'list', '7']);
});

test('after a 500 or a 429 it resumes with what it has, and no sooner than it is asked to', async () => {
  const { finished, seen, calls, requests } = await watching(
    page(['a']),
    status(500),
    status(429, { 'retry-after': '1' }),
  );
  await finished();
  expect(seen).toEqual({ names: ['a'], failures: ['refused with 500', 'refused with 429'] });
  expect(calls()).toEqual(['list', '1', '1', '1']);
  expect((requests[3]?.at ?? 0) - (requests[2]?.at ?? 0)).toBeGreaterThan(1000);
});

test('a list that fails halfway, or is no list, replaces nothing', async () => {
  const { finished, seen, requests } = await watching(
    page(['a']),
    status(410),
    page(['half'], { resourceVersion: '2', continue: 'expired' }),
    events('{"kind": "Status"}'),
    events('secret text'),
  );
  await finished();
  expect(seen).toEqual({
    names: ['a'],
    failures: [
      'The answer from /api/v1/configmaps is not a list.',
      'The answer from /api/v1/configmaps is not JSON.',
    ],
  });
  expect(requests[4]?.query).toEqual({ limit: '40', labelSelector: 'ours' });
});

test('a plain server gets no token, even with insecure-skip-tls-verify', async () => {
  const mock = await watching(page(['a']));
  await mock.untilRequest(1);
  expect(mock.requests[0]?.request.headers).not.toHaveProperty('authorization');
});

test('after a 401 it reads the token again', async () => {
  const mock = await watchingOver('https', page(['a']), (response, request) => {
    writeFileSync(mock.tokenFile, 'second');
    status(401)(response, request);
  });
  await mock.finished();
  expect(mock.requests.map(({ request }) => request.headers.authorization)).toEqual([
    'Bearer first',
    'Bearer first',
    'Bearer second',
  ]);
});

test('a stalled watch is given up after 35 s, and so are the idle connections beside it', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const { client, untilRequest, finished, seen, requests } = await watching(
    page(['a']),
    stall,
    page([]),
    page(['b']),
  );
  await untilRequest(2);
  await client.find('/idle');
  vi.advanceTimersByTime(34_000);
  await setTimeout(50);
  expect(seen.failures).toEqual([]);
  vi.advanceTimersByTime(1_000);
  await finished();
  expect(seen).toEqual({ names: ['b'], failures: ['No answer within 35 s.'] });
  expect(requests[3]?.request.socket === requests[2]?.request.socket).toBe(false);
});

test('retries back off to ten seconds, with jitter', () => {
  for (const [failures, longest] of [
    [0, 200],
    [3, 1600],
    [2000, 10_000],
  ] as const) {
    const delays = Array.from({ length: 50 }, () => backoff(failures));
    expect(Math.min(...delays)).toBeGreaterThanOrEqual(longest / 2);
    expect(Math.max(...delays)).toBeLessThanOrEqual(longest);
    expect(new Set(delays).size).toBeGreaterThan(1);
  }
});
