import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { projectPath } from '../../dev/cluster/programs.ts';
import { maskText, maskValue } from '../../src/base/kubernetes/masking.ts';
import { scrubber } from '../../src/core/doctor/evidence/scrub.ts';
import { gpuGate } from '../support/command.ts';
import { driverPod, policy } from '../support/objects.ts';
import { asYaml, bareFacts } from '../support/offline.ts';

const PASSWORD = 'hunter2';
const URL = `http://svc:${PASSWORD}@proxy.example.com:3128`;
const MASKED = 'http://***@proxy.example.com:3128';
const base64 = (text) => Buffer.from(text).toString('base64');
const variable = (name, value) => ({ name, value });

test.each([
  [`a ${URL},${URL} b`, `a ${MASKED},${MASKED} b`],
  [`Acquire::http::Proxy "${URL}";`, `Acquire::http::Proxy "${MASKED}";`],
  ['socks5://me@example.com:p@ss/w#rd@proxy:1080', 'socks5://***@proxy:1080'],
  ['export https_proxy=svc:hunter2@proxy:3128', 'export https_proxy=***@proxy:3128'],
  ['proxy_username=svc\nproxy_password=hunter2\n', 'proxy_username=svc\nproxy_password=***\n'],
  ['java -Dhttps.proxyPassword=hunter2 -jar a', 'java -Dhttps.proxyPassword=*** -jar a'],
  ['curl -s -U svc:hunter2 example.com', 'curl -s -U svc:*** example.com'],
  ['Proxy-Authorization: Basic c3ZjOmh1bnRlcjI=', 'Proxy-Authorization: Basic ***'],
])('in %j only the password is masked', (text, masked) => {
  expect(maskText(text)).toBe(masked);
});

const IN_TEXT = [
  'Acquire::http::Proxy "http://svc:123/hunter2@proxy:3128";',
  'export https_proxy=http://svc:2024;hunter2@proxy; run',
  'export https_proxy=http://hunter2@proxy && run',
  'https_proxy: "http://svc:hunter2 x@proxy"\nother: 1',
  "Unsupported proxy syntax in 'http://svc:12 hunter2@proxy:3128'",
  "Unsupported proxy syntax in 'svc:pa/hunter2@proxy:3128'",
  "Unsupported proxy syntax in 'svc:p@hunter2@proxy:3128'",
  "Unsupported proxy syntax in 'svc:hunter2 x@proxy:3128'",
  'curl -x svc:hunter2@proxy https://example.com',
  'curl -x hunter2@proxy:3128 https://example.com',
  'curl -x proxy:3128 -Usvc:hunter2 example.com',
  'curl -sSU "svc:a hunter2" example.com',
  'wget --proxy-password hunter2 example.com',
  'echo "proxy_password=a hunter2" >> /etc/dnf/dnf.conf',
  '[main]\nproxy_password = a hunter2\n',
  'export PROXY_AUTH=svc:hunter2',
  'Error: proxy_password: a hunter2',
  'Error: wrong password: hunter2',
  'parse "http://svc:hunter2#x@proxy:3128": invalid port ":hunter2" after host',
  "InvalidURL: nonnumeric port: 'hunter2'",
];

test.each(IN_TEXT)('every command masks the password in %j', (text) => {
  const scrub = scrubber(bareFacts());
  for (const masked of [maskText(text), JSON.stringify(maskValue({ text })), scrub(text)]) {
    expect(masked).toContain('***');
    expect(masked).not.toContain(PASSWORD);
  }
});

test('a password in base64 is masked', () => {
  expect(maskText(`echo ${base64(URL)} | base64 -d`)).toBe('echo *** | base64 -d');
});

test.each([
  { args: ['-x', 'svc:a hunter2@proxy'] },
  { args: ['-U', 'svc:a hunter2'] },
  { args: ['--proxy-password=a hunter2'] },
  ...['PROXY_AUTH', 'PROXY_USER', 'PROXY_CREDENTIALS', 'PROXYUSERPWD', 'PROXY_PASSWORD_B64'].map(
    (name) => ({ env: [variable(name, 'svc:hunter2')] }),
  ),
  ...['http://svc:${A}@proxy', 'http://$(A)@proxy', 'svc:$(A)@proxy'].map((url) => ({
    env: [variable('A', PASSWORD), variable('ANY', url)],
  })),
  { env: [variable('A', PASSWORD), variable('B', 'svc:$(A)')], args: ['curl -x http://$B@proxy'] },
])('the container %j is masked', (container) => {
  const env = [...('env' in container ? container.env : []), variable('OTHER', 'kept')];
  const masked = JSON.stringify(maskValue({ ...container, env, command: ['echo $(OTHER)'] }));
  expect(masked).not.toContain(PASSWORD);
  expect(masked).toContain('kept');
});

test("a log loses each part of a pod's own password", () => {
  const pod: any = driverPod();
  pod.spec.containers[0].env = [variable('HTTPS_PROXY', 'http://svc:first#hunter2@proxy:3128')];
  expect(scrubber(bareFacts([pod]))('no such host hunter2')).toBe('no such host ***');
});

test("the part of a password that a shell prints as a variable's name is masked", () => {
  const pod = driverPod({ env: [variable('https_proxy', 'http://svc:a$hunter2!@proxy:3128')] });
  expect(scrubber(bareFacts([pod]))('hunter2: unbound variable')).toBe('***: unbound variable');
});

test('a long text is masked quickly', () => {
  const start = performance.now();
  for (const part of ['a', 'a:', 'a:b ', '://a:', '"a=', 'proxy', ' ', '@a:'])
    maskText(part.repeat(50_000 / part.length));
  expect(performance.now() - start).toBeLessThan(5000);
});

test.each([
  'failed to fetch anonymous token: unexpected status 401',
  'The URL holds a password: put it in a Secret.',
  'automountServiceAccountToken: true',
  'http://proxy:3128 is down, so write to admin@example.com',
  'registry.example.com:5000/driver:595@sha256:0a1b',
  'oci://registry.example.com:5000/driver@sha256:0a1b',
  'https://example.com:8443/@team/a',
  'ssh://git@example.com/a.git',
  'contact: admin@example.com',
  '{ "a":  "http://proxy:3128", "b": "admin@example.com" }',
])('%j holds no password, and stays as it is', (text) => {
  expect(maskValue({ text })).toEqual({ text });
});

test.each([
  [
    variable('HTTPS_PROXY', 'http://svc:12/ a"b@proxy'),
    variable('HTTPS_PROXY', 'http://***@proxy'),
  ],
  [variable('http_proxy', 'svc:hunter2@proxy:3128'), variable('http_proxy', '***@proxy:3128')],
  [variable('ANY', 'http://svc:a b@proxy:3128'), variable('ANY', 'http://***@proxy:3128')],
  [variable('PROXY_PASSWORD', PASSWORD), variable('PROXY_PASSWORD', '***')],
  [
    { env: [variable('P', PASSWORD), variable('HTTP_PROXY', 'http://svc:$(P)@proxy')] },
    { env: [variable('P', '***'), variable('HTTP_PROXY', 'http://***@proxy')] },
  ],
  [
    ['--proxy', 'svc:hunter2@proxy', '--proxy-user', 'svc:hunter2'],
    ['--proxy', '***@proxy', '--proxy-user', 'svc:***'],
  ],
  [
    { kind: 'Secret', data: { a: base64(URL), b: '/w==' }, stringData: { c: URL } },
    { kind: 'Secret', data: { a: base64(MASKED), b: '/w==' }, stringData: { c: MASKED } },
  ],
])('an object is masked field by field, case %#', (value, masked) => {
  expect(maskValue(value)).toEqual(masked);
  expect(maskValue({ annotation: JSON.stringify(value) })).toEqual({
    annotation: JSON.stringify(masked),
  });
});

const env = [variable('HTTPS_PROXY', URL), variable('https_proxy', URL)];
const pod: any = driverPod();
pod.spec.containers[0].env = env;
pod.metadata.annotations = {
  'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(pod),
};
const forMutate = `${asYaml(pod)}\n---\n${readFileSync(projectPath('examples/incidents/openshift.yaml'), 'utf8')}`;
const forRender = asYaml(policy({ devicePlugin: { env } }));

test.each([
  ['mutate -o json', forMutate],
  ['mutate', forMutate],
  ['render -o json', forRender],
  ['render', forRender],
])('%s masks passwords and says so, unless --show-secrets is given', async (command, input) => {
  const masked = await gpuGate([...command.split(' '), '-'], input);
  expect(masked.stdout).toContain(MASKED);
  expect(masked.stdout + masked.stderr).not.toContain(PASSWORD);
  expect(masked.stderr).toMatch(/masked.*--show-secrets/);

  const shown = await gpuGate([...command.split(' '), '-', '--show-secrets'], input);
  expect(shown.stdout).toContain(URL);
  expect(shown.stdout).not.toContain(MASKED);
  expect(shown.stderr).not.toContain('masked');
});

test.each([
  [['check', '-'], asYaml(policy({ driver: { [URL]: true } }))],
  [['check', '-', '-o', 'json'], asYaml(policy({ driver: { [URL]: true } }))],
  [['check', URL], ''],
  [['doctor', `--proxy=${URL}`], ''],
])('the messages of %j mask a password, and say so', async (args, input) => {
  const { stdout, stderr } = await gpuGate(args, input);
  expect(stdout + stderr).toContain('***@');
  expect(stdout + stderr).not.toContain(PASSWORD);
  expect(stderr).toContain('masked');
});

test('output with no password gets no notice', async () => {
  expect(await gpuGate(['render', 'examples/builtin'])).toMatchObject({ status: 0, stderr: '' });
});

test('an annotation whose name is token is masked', () => {
  expect(maskValue({ 'example.com/token': 'abc', 'example.com/team': 'ml' })).toEqual({
    'example.com/token': '***',
    'example.com/team': 'ml',
  });
});
