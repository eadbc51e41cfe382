import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { planBundles } from '../../src/core/bundles/plan.ts';
import {
  configMap,
  driverPod,
  env,
  namespace,
  node,
  openShiftProxy,
  operatorPod,
  secret,
} from '../support/objects.ts';
import { admit, bareFacts, factsOf, newAuthority, processEnv } from '../support/offline.ts';

const [first, second] = await Promise.all([newAuthority(), newAuthority()]);
const ROOT = new X509Certificate(rootCertificates[0] ?? '');
const trusting = (...sources) => ({ trustedCA: { sources } });
const INLINE = trusting({ pem: first.ca });
const RHEL = '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem';
const UBUNTU = [
  '/etc/apt/apt.conf.d/99gpu-gate-ca',
  '/usr/local/share/ca-certificates/gpu-gate.crt',
];
const SUSE = '/etc/pki/trust/anchors/gpu-gate.crt';
const paths = (container) => container.volumeMounts.map(({ mountPath }) => mountPath);

describe('the bundle', () => {
  function build(settings, ...objects) {
    const { configMaps, problems } = planBundles(bareFacts([namespace(), ...objects], settings), [
      ROOT,
    ]);
    return {
      data: configMaps.find(({ metadata }) => metadata.name === 'gpu-gate-ca')?.data,
      problems: problems.map(({ message }) => message),
    };
  }
  const count = (pem = '') => pem.split('BEGIN CERTIFICATE').length - 1;

  test('merges every kind of source with the public roots, once each and in one order', () => {
    const sources = [
      { pem: `# comment\r\n${first.ca.replaceAll('\n', '\r\n')}${second.ca}` },
      { configMap: { name: 'c' } },
      { secret: { name: 's' } },
    ];
    const objects = [
      configMap('c', { 'a.crt': first.ca, 'notes.txt': 'x' }),
      secret('s', { 'ca.crt': second.ca, 'tls.crt': second.cert, 'tls.key': second.key }),
    ];
    const { data } = build(trusting(...sources), ...objects);
    expect([count(data?.['ca-bundle.crt']), count(data?.['private-ca.crt'])]).toEqual([3, 2]);
    expect(data?.['ca-bundle.crt']).toContain(ROOT.toString());
    expect(build(trusting(...sources.toReversed()), ...objects).data).toEqual(data);
  });

  test('can leave out the public roots', () => {
    expect(
      count(
        build({ trustedCA: { ...INLINE.trustedCA, publicRoots: false } }).data?.['ca-bundle.crt'],
      ),
    ).toBe(1);
  });

  test.each([
    ['holds a private key', first.ca + first.key],
    ['is empty', ' \n'],
    ['holds no PEM certificate', 'placeholder'],
    ['lacks its BEGIN or END line', first.ca.slice(0, 200)],
    ['block 1 is not a certificate', first.ca.replace(/\n.{8}/, '\n')],
    ['line is damaged', `${first.ca}\n${second.ca.replaceAll('-----', '---')}`],
    ['is larger than 1 MiB', first.ca.repeat(2000)],
  ])('names a source that %s', (problem, pem) => {
    const { data, problems } = build(
      trusting({ pem: second.ca }, { configMap: { name: 'c', key: 'ca.crt' } }),
      configMap('c', { 'ca.crt': pem }),
    );
    expect(data).toBeUndefined();
    expect(problems).toEqual([expect.stringMatching(`^Key "ca.crt" of ConfigMap c .*${problem}`)]);
  });

  test('names a missing object or key', () => {
    const { problems } = build(
      trusting({ secret: { name: 'gone' } }, { configMap: { name: 'c', key: 'ca.cert' } }),
      configMap('c', { 'ca.crt': first.ca }),
    );
    expect(problems).toEqual([
      'Secret gone does not exist in namespace gpu-operator.',
      'ConfigMap c has no key "ca.cert". Did you mean "ca.crt"?',
    ]);
  });

  test('is refused when the merged result would not fit a ConfigMap', () => {
    const roots = rootCertificates.map((pem) => new X509Certificate(pem));
    // The same certificates under other fingerprints: the last byte of the signature differs.
    const variants = [1, 2, 3].flatMap((flip) =>
      roots.map(
        ({ raw }) =>
          new X509Certificate(
            Buffer.concat([raw.subarray(0, -1), Buffer.of((raw.at(-1) ?? 0) ^ flip)]),
          ),
      ),
    );
    expect(build(trusting({ pem: variants.slice(0, roots.length).join('') })).problems).toEqual([]);
    expect(build(trusting({ pem: variants.join('') })).problems).toEqual([
      expect.stringContaining('a ConfigMap can hold only 1024 KiB'),
    ]);
  });
});

describe('mounting', () => {
  test.each([
    ['ubuntu', UBUNTU],
    ['rhel', [RHEL]],
    ['rhcos', [RHEL]],
    ['sles', [SUSE]],
    ['plan9', [...UBUNTU, RHEL, SUSE]],
  ])('on %s, only the container that installs packages gets system files', (os, files) => {
    const { main, init } = admit(driverPod(), factsOf([node(os)], INLINE));
    expect(paths(main)).toEqual(['/etc/gpu-gate/ca', ...files]);
    expect(paths(init)).toEqual(['/etc/gpu-gate/ca']);
    expect(processEnv(init).SSL_CERT_FILE).toBe('/etc/gpu-gate/ca/ca-bundle.crt');
  });

  test("on SUSE, the container's own BASH_ENV stays, with a warning", () => {
    const pod = driverPod({ env: [{ name: 'BASH_ENV', value: '/own.sh' }] });
    const { main, notes } = admit(pod, factsOf([node('sles')], INLINE));
    expect(processEnv(main).BASH_ENV).toBe('/own.sh');
    expect(notes.filter(({ kind }) => kind === 'warning')).toMatchObject([
      { message: expect.stringContaining('zypper trusts your CAs only if') },
    ]);
  });

  test("goes by the kubelet's osImage where the node has no label", () => {
    const unlabelled = {
      ...node(),
      metadata: { name: 'gpu-1' },
      status: { nodeInfo: { osImage: 'Rocky Linux 9.4' } },
    };
    expect(paths(admit(driverPod(), factsOf([unlabelled], INLINE)).main)).toEqual([
      '/etc/gpu-gate/ca',
      RHEL,
    ]);
  });

  test('a bundle that has not been seen is not mounted', () => {
    const { patch, warnings } = admit(driverPod(), bareFacts([], INLINE));
    expect(patch).toEqual([]);
    expect(warnings[0]).toContain('has not built');
  });

  test.each(['/etc/pk', '/etc/pki/ca-trust/extracted/pe/', `${RHEL}.old`])(
    'does not yield to a mount on %s, which only starts alike',
    (mountPath) => {
      const { main } = admit(
        driverPod({ volumeMounts: [{ name: 'own', mountPath }] }),
        factsOf([node('rhel')], INLINE),
      );
      expect(paths(main)).toEqual([mountPath, '/etc/gpu-gate/ca', RHEL]);
    },
  );

  test.each([
    RHEL,
    '/etc/pki/ca-trust/extracted/pem/',
    '/etc//pki',
    'etc/pki',
    '/etc/./pki',
    '/usr/../etc/pki',
    '/etc/pki',
  ])('yields to a mount on %s', (mountPath) => {
    const { main, warnings } = admit(
      driverPod({ volumeMounts: [{ name: 'own', mountPath }] }),
      factsOf([node('rhel')], INLINE),
    );
    expect(paths(main)).toEqual([mountPath, '/etc/gpu-gate/ca']);
    expect(warnings).toEqual([expect.stringContaining('volume own')]);
  });

  test('adds no anchor where update-ca-certificates would then kill the driver', () => {
    const mountPath = '/etc/ssl/certs/ca-certificates.crt';
    const { main } = admit(
      driverPod({ volumeMounts: [{ name: 'own', mountPath }] }),
      factsOf([node()], INLINE),
    );
    expect(paths(main)).toEqual([mountPath, '/etc/gpu-gate/ca', UBUNTU[0]]);
  });

  test("keeps a container's own variable, and leaves the operator alone", () => {
    const facts = factsOf([], INLINE);
    expect(
      processEnv(admit(driverPod({ env: env({ SSL_CERT_FILE: '/own' }) }), facts).main)
        .SSL_CERT_FILE,
    ).toBe('/own');
    expect(admit(operatorPod(), facts).pod.spec.volumes).toBeUndefined();
  });

  test('a new CA changes the stamp', () => {
    expect(admit(driverPod(), factsOf([], INLINE)).stamp).not.toBe(
      admit(driverPod(), factsOf([], trusting({ pem: second.ca }))).stamp,
    );
  });

  test.each([
    ['stays', {}, 'gpu-operator-trusted-ca'],
    ["is pointed at the merged bundle when it would hide the admin's CA", INLINE, 'gpu-gate-ca'],
  ])("NVIDIA's OpenShift volume %s", (_, settings, expected) => {
    const name = 'gpu-operator-trusted-ca';
    const items = [{ key: 'ca-bundle.crt', path: 'tls-ca-bundle.pem' }];
    const before = driverPod(
      { volumeMounts: [{ name, mountPath: '/etc/pki/ca-trust/extracted/pem' }] },
      { volumes: [{ name, configMap: { name, items } }] },
    );
    const { pod, main, warnings } = admit(
      before,
      factsOf([node('rhcos'), openShiftProxy({ trustedCA: { name: 'user-ca' } })], settings),
    );
    expect(pod.spec.volumes[0].configMap).toEqual({ name: expected, items });
    expect(paths(main)).not.toContain(RHEL);
    expect(warnings).toEqual([]);
  });
});
