import { describe, expect, test } from 'vitest';
import { code, codeBlock, prose } from '../../src/app/cli/output/markdown.ts';
import { anonymiser } from '../../src/core/reports/anonymise.ts';
import { gpuGate } from '../support/command.ts';
import { configMap, env } from '../support/objects.ts';
import { asYaml } from '../support/offline.ts';
import { failingDriver, gpuNode } from '../support/stack.ts';

describe('doctor -o markdown', () => {
  const NODE = 'rack7-a100-with-a-rather-long-name.dc.acme.corp';
  const nodeInfo = {
    osImage: 'Ubuntu 22.04.4 LTS',
    kubeletVersion: 'v1.31.2',
    kernelVersion: '5.15.0-105-generic',
    containerRuntimeVersion: 'containerd://1.7.22',
  };
  const node = {
    ...gpuNode(NODE, { 'nvidia.com/gpu.product': 'NVIDIA-A100' }),
    status: { nodeInfo },
  };
  const objects = failingDriver(
    {
      image: 'harbor.acme.corp/driver:550.90.07-ubuntu22.04',
      env: env({ HTTPS_PROXY: 'http://alice:hunter22@squid01:3128', NO_PROXY: '10.96.0.1' }),
    },
    { nodes: [node] },
  );
  const frame = (mark) =>
    `==== ${mark} logs for container nvidia-driver-ctr of pod gpu-operator/driver-${NODE} ====\n`;
  const line =
    'Received HTTP code 403 from proxy after CONNECT\tsquid01 (10.1.2.3) hunter22 ``` <b>';
  const dump = `${asYaml(...objects)}\n${frame('START')}${line}\n${frame('END')}`;

  test('has the versions, the grid and the findings, and nothing private', async () => {
    const { stdout, status } = await gpuGate(
      ['doctor', '-o', 'markdown', '--show-secrets', '-'],
      dump,
    );
    expect(status).toBe(1);
    for (const part of [
      '- GPU Operator: `26.7.0`',
      '- Kubernetes: `v1.31.2` (1 node)',
      '- OS: `Ubuntu 22.04.4 LTS`',
      '- Kernel: `5.15.0-105-generic`',
      '- Container runtime: `containerd://1.7.22`',
      '- Driver image: `550.90.07-ubuntu22.04`',
      '- GPU: `NVIDIA-A100`',
      '\nnode-1  CRASH',
      '#### error `proxy-blocks-repository`: `Pod/driver-node-1`',
      '````text\nReceived HTTP code 403 from proxy after CONNECT host-1 (address-1) *** ``` <b>\n````',
      '**Fix:** ',
    ])
      expect(stdout).toContain(part);
    expect(stdout).not.toMatch(/rack7|acme|alice|hunter22|squid01|10\.1\.2\.3/);
  });

  test('a host that only a ConfigMap names is replaced in a log line', async () => {
    const mirror = configMap('repos', { 'a.list': 'deb http://aptcache/ubuntu jammy main' });
    const text = `${asYaml(mirror)}\n---\n${dump.replace('<b>', 'asking aptcache')}`;
    const { stdout } = await gpuGate(['doctor', '-o', 'markdown', '-'], text);
    expect(stdout).toMatch(/asking host-\d/);
  });

  test('a tab in a quoted line is a space in the text report too', async () => {
    expect((await gpuGate(['doctor', '-'], dump)).stdout).toMatch(/after CONNECT +squid01/);
  });

  test.each(['check', 'mutate', 'render', 'rules'])('%s refuses it', async (command) => {
    const { status, stderr } = await gpuGate([command, '-o', 'markdown', 'x']);
    const ofCi = command === 'check' ? ', sarif, github, junit' : '';
    expect(stderr).toContain(`Allowed choices are text, json${ofCi}.`);
    expect(status).toBe(2);
  });
});

describe('what a public ticket must not hold', () => {
  const known = {
    nodes: ['gpu-1', 'gpu-10', 'ubuntu', 'ip-10-0-1-2.ec2.internal'],
    hosts: ['squid'],
  };
  const hidden = (text: string) => anonymiser(known, [text])(text);

  test.each([
    ['gpu-10, GPU-1 and pod/driver-gpu-10', 'node-1, node-2 and pod/driver-node-1'],
    ['ip-10-0-1-2 is ip-10-0-1-2.ec2.internal.', 'node-1 is node-1.'],
    ['https://nexus/apt failed, so nexus is down', 'https://host-1/apt failed, so host-1 is down'],
    [
      'lookup artifacts on 10.96.0.10:53: no such host',
      'lookup host-1 on address-1:53: no such host',
    ],
    ['pull reg.acme.de/driver:1 through squid:3128', 'pull host-1/driver:1 through host-2:3128'],
    ['valid for *.apps.acme.com, not api.acme.com.', 'valid for *.host-1, not host-2.'],
    [
      'no answer from nexus:8443, so nexus is down',
      'no answer from host-1:8443, so host-1 is down',
    ],
    ['Unable to connect to nexus:http:', 'Unable to connect to host-1:http:'],
    ["HTTPSConnectionPool(host='nexus', port=443)", "HTTPSConnectionPool(host='host-1', port=443)"],
    ["does not match target host name 'nexus.prod'", "does not match target host name 'host-1'"],
    [
      'wget: unable to resolve host address ‘nexus’',
      'wget: unable to resolve host address ‘host-1’',
    ],
    ['ServerAddress=licence01', 'ServerAddress=host-1'],
    ['nexus: Name or service not known', 'host-1: Name or service not known'],
    ['10.0.0.1,10.0.0.0/8,10.0.0.1.', 'address-1,address-2/8,address-1.'],
    ['[fd00::1]:443 is fd00:0:0:0:0:0:0:1', '[address-1]:443 is address-1'],
    ['GPU-0a1b2c3d-1111-2222-3333-444455556666 at 0c:42:a1:00:11:22', 'GPU-uuid-1 at mac-1'],
    ['{"auth":"Ym9iOmh1bnRlcjI="} password: hunter2', '{"auth":"***"} password: ***'],
    [`user=bob ghp_${'a'.repeat(36)} AKIA${'A'.repeat(16)}`, 'user=*** *** ***'],
    [
      'x509: certificate is valid for nexus, mirror.acme.sh, not artifacts',
      'x509: certificate is valid for host-1, host-2, not host-3',
    ],
    ['User "bob" and bob@acme.com', 'User "***" and ***@host-1'],
    [
      'GET https://nvcr.io/blob?sig=abc Bearer abcdefghijklmnop1234',
      'GET https://nvcr.io/blob?*** Bearer ***',
    ],
  ])('%s', (text, expected) => expect(hidden(text)).toBe(expected));

  test.each([
    'nvidia.com/gpu.present and feature.node.kubernetes.io/pci-10de.present on ubuntu',
    'http://archive.ubuntu.com/ubuntu and nvcr.io/nvidia/driver:550.90.07',
    'libnvidia-ml.so.1, nvidia.ko, main.go:12, config.toml and spec.driver.repoConfig',
    '5.15.167.4-microsoft, 5.14.0-427.13.1.el9_4.x86_64 and 127.0.0.1:5555',
    'validate.go:443 and main.go:80] set proxy=http://localhost:3128 and useProxy=true',
    'failed to fetch oauth token: unexpected status: 403',
    'Xid (PCI:0000:3b:00.0) at 12:30:45 in Acquire::http::Proxy',
  ])('keeps %s', (text) => expect(hidden(text)).toBe(text));
});

test("users' text stays text in Markdown", () => {
  expect(prose('see <img> [a](b) *c* @team #12 a|b http://x www.x &lt; :tada: $x$ as is.')).toBe(
    'see `<img>` `[a](b)` `*c*` `@team` `#12` `a|b` `http://x` `www.x` `&lt`; `:tada:` `$x$` as is.',
  );
  expect(prose('one\n# two')).toBe('`one\\u000a#` two');
  expect(code('`a``')).toBe('``` `a`` ```');
  expect(codeBlock(['````', 'a\n```'])).toEqual(['`````text', '````', 'a\\u000a```', '`````']);
});
