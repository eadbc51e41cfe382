import { afterEach, beforeAll, expect, test } from 'vitest';
import { NVIDIA_CRDS, pathTo } from '../../dev/cluster/objects.ts';
import { succeeded } from '../../dev/cluster/programs.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { patchOf, post } from '../support/https.ts';
import {
  configMap,
  driverPod,
  namespace,
  node,
  object,
  override,
  PASSWORD,
  PROXY_WITH_PASSWORD,
  review,
  workloadOf,
} from '../support/objects.ts';
import { gpuGate, newAuthority, processEnv } from '../support/offline.ts';

const authority = await newAuthority();
const DRIVER = workloadOf(driverPod());
const VALIDATING = object(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'gpu-gate',
);
const proxyTo = (host) => ({ proxy: { httpsProxy: `http://${host}:3128` } });
const adding = (path, value) => ({ patch: [{ op: 'add', path, value }] });
const constraint = (schema) => ({
  validation: { constraints: [{ name: 'mine', message: 'No.', schema }] },
});

describeCluster('PolicyOverride', (cluster) => {
  const admitted = async () => (await cluster.tryCreate(driverPod())).stored;
  const conditionOf = async (name, type) =>
    (await cluster.get(override(name, {}))).status.conditions.find((each) => each.type === type);

  beforeAll(async () => {
    await cluster.put(...NVIDIA_CRDS, namespace(), node('ubuntu'));
    await cluster.release.install({ webhook: { pods: { failurePolicy: 'Fail' } } });
    await cluster.release.start();
    await cluster.put(DRIVER);
  });

  afterEach(async () => {
    succeeded(await cluster.kubectl(['delete', 'policyoverrides', '--all']));
    await eventually(async () => expect((await admitted()).metadata.annotations).toBeUndefined());
  });

  test('takes effect on every replica within 2 s', async () => {
    const servers = cluster.release.replicas.filter(({ listen }) => listen);
    expect(servers).toHaveLength(2);
    await cluster.put(override('quick', proxyTo('quick')));
    await eventually(async () => {
      for (const { listen } of servers) {
        const answer = await post(`https://${listen}/mutate`, review(driverPod()));
        expect(JSON.stringify(patchOf(answer))).toContain('http://quick:3128');
      }
    }, 2000);
  });

  test('two that set one field at one priority are both named, and the later name wins', async () => {
    await cluster.put(override('b', proxyTo('b')));
    await eventually(async () =>
      expect((await cluster.tryCreate(override('a', proxyTo('a')))).warnings).toEqual([
        expect.stringContaining('PolicyOverride/a and PolicyOverride/b both set proxy.httpsProxy'),
      ]),
    );
    await cluster.put(override('a', proxyTo('a')));
    await eventually(async () =>
      expect(await conditionOf('b', 'Unopposed')).toMatchObject({ status: 'False' }),
    );
    expect(processEnv((await admitted()).spec.containers[0]).HTTPS_PROXY).toBe('http://b:3128');
  });

  test.each([
    [{ proxy: { httpProxy: 'proxy:3128' } }, 'spec.proxy.httpProxy'],
    [{ proxy: { httpsProxy: PROXY_WITH_PASSWORD } }, 'secretRef'],
    [{ proxy: { noproxy: ['a'] } }, 'Did you mean "noProxy"?'],
    [{ trustedCA: { sources: [{ pem: authority.key }] } }, 'holds a private key'],
    [{ match: { operands: ['drivr'] } }, 'Did you mean "driver"?'],
    [
      { match: { nodeSelector: { matchLabels: { 'a b': 'c' } } } },
      'which is not a valid label key',
    ],
    [{ proxy: { secretRef: { name: 'corp..proxy' } } }, 'spec.proxy.secretRef.name'],
    [
      { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'my.-token', key: 'a' } } }] },
      'secretKeyRef.name',
    ],
    [{ env: [{ name: '..data' }] }, 'spec.env[0].name'],
    [{ resources: { limits: { memory: '2GB' } } }, 'spec.resources.limits.memory'],
    [adding('spec/hostAliases', []), 'must be a JSON Pointer'],
    [adding('/metadata/ownerReferences', []), 'identify the pod or its owner'],
    [adding('/metadata/labels/app', 'other'), 'identify the pod or its owner'],
    [{ validation: { rules: { 'mixed-oss': 'off' } } }, 'Did you mean "mixed-os"?'],
    [constraint({ propertys: {} }), 'propertys'],
    [constraint({ pattern: '(?=a)' }), 'cannot be used'],
    [{ ...constraint({}), match: { operands: ['driver'] } }, 'cannot be combined with match'],
  ])('%j is refused', async (spec, words) => {
    const refusal = await cluster.tryCreate(override('bad', spec)).catch(String);
    expect(refusal).toContain(words);
    expect(refusal).not.toContain(PASSWORD);
  });

  test('the oddest names that are allowed leave the pod valid', async () => {
    const from = { name: `0.a-b.${'c'.repeat(247)}`, key: `-.${'_'.repeat(251)}` };
    const env = [
      { name: '.0', valueFrom: { secretKeyRef: from } },
      { name: '-', valueFrom: { configMapKeyRef: from } },
    ];
    await cluster.put(override('odd', { env }));
    await eventually(async () =>
      expect((await admitted()).spec.containers[0].env).toMatchObject(env),
    );
  });

  test('one that is stored bad all the same is skipped alone, and reported', async () => {
    const selector = (objectSelector) =>
      cluster.client.send({
        method: 'PATCH',
        path: pathTo(VALIDATING),
        contentType: 'application/json-patch+json',
        body: [{ op: 'add', path: '/webhooks/0/objectSelector', value: objectSelector }],
      });
    await selector({ matchLabels: { never: 'set' } });
    const bad = override('bad', { priority: 9, ...proxyTo('bad'), match: { operands: ['drivr'] } });
    await eventually(() => cluster.put(bad));
    await selector({});
    await cluster.put(override('good', proxyTo('good')));

    await cluster.eventSaying('"drivr", which is not an operand');
    await eventually(async () => {
      expect(await conditionOf('bad', 'Ready')).toMatchObject({
        status: 'False',
        reason: 'Invalid',
      });
      expect(processEnv((await admitted()).spec.containers[0]).HTTPS_PROXY).toBe(
        'http://good:3128',
      );
    });
  });

  test('the status counts pods, and names what is missing', async () => {
    const sources = [{ configMap: { name: 'site-ca' } }];
    const site = override('site', { ...proxyTo('site'), trustedCA: { sources } });
    await cluster.put(site);
    await eventually(async () =>
      expect(await conditionOf('site', 'Ready')).toMatchObject({
        status: 'False',
        message: 'ConfigMap site-ca does not exist in namespace gpu-operator.',
      }),
    );
    await cluster.put(configMap('site-ca', { 'ca.crt': authority.ca }));
    await eventually(async () =>
      expect((await cluster.tryCreate(driverPod())).warnings).toEqual([]),
    );
    expect((await cluster.get(site)).status).toMatchObject({
      observedGeneration: 1,
      matchedPods: 1,
      upToDatePods: 0,
    });

    const [stale] = await cluster.pods();
    const explain = (name) =>
      gpuGate(['mutate', '--cluster', '--kubeconfig', cluster.kubeconfig, `pod/${name}`]);
    expect((await explain(stale.metadata.name)).stdout).toMatch(
      /is stale.*The CA bundle with the CA .* is missing \[PolicyOverride\/site\]/s,
    );
    expect(await explain('absent')).toMatchObject({ status: 2 });

    await cluster.remove(stale);
    await eventually(async () =>
      expect((await cluster.kubectl(['get', 'policyoverrides'])).stdout).toMatch(
        /READY +MATCHED +UP-TO-DATE.*\nsite +True +1 +1 /,
      ),
    );
  });

  test.each([
    ['makes the pod invalid', adding('/spec/hostAliases', [{ ip: 'x' }]), 'valid IP'],
    ['names an unknown field', adding('/spec/hostAlias', []), 'unknown field'],
    [
      'does not fit',
      adding('/spec/containers/7/tty', true),
      'the parent of this path does not exist',
    ],
    [
      'mounts what is absent',
      adding('/spec/volumes/-', { name: 'a', configMap: { name: 'absent' } }),
      'ConfigMap absent does not exist',
    ],
    ['drops the volume that Kubernetes adds', adding('/spec/volumes', []), 'kube-api-access'],
  ])('a patch that %s is never used, and costs the others nothing', async (_, spec, words) => {
    await cluster.put(override('bad', spec), override('good', adding('/spec/hostname', 'good')));
    await eventually(async () => {
      const { spec: admittedSpec } = await admitted();
      expect(await conditionOf('bad', 'PatchAccepted')).toMatchObject({
        reason: 'Refused',
        message: expect.stringContaining(words),
      });
      expect(admittedSpec.hostname).toBe('good');
    });
  });

  test('a volume can be appended where only the real pod has a list of them', async () => {
    const patch = [
      ...adding('/spec/volumes/-', { name: 'a', emptyDir: {} }).patch,
      ...adding('/spec/containers/0/volumeMounts/-', { name: 'a', mountPath: '/a' }).patch,
    ];
    await cluster.put(override('volume', { patch }));
    await eventually(async () =>
      expect((await admitted()).spec.volumes.map(({ name }) => name)).toEqual([
        expect.stringContaining('kube-api-access'),
        'a',
      ]),
    );
  });

  test('a patch that is valid only beside one in audit mode is never used', async () => {
    const resolver = adding('/spec/dnsConfig', { nameservers: ['192.0.2.1'] });
    await cluster.put(
      override('audited', { mode: 'audit', ...resolver }),
      override('real', adding('/spec/dnsPolicy', 'None')),
    );
    await eventually(async () =>
      expect(await conditionOf('real', 'PatchAccepted')).toMatchObject({ reason: 'Refused' }),
    );
    expect((await admitted()).spec.dnsPolicy).toBe('ClusterFirst');
  });

  test('a patch is withdrawn when real pods are refused that the dry run passed', async ({
    skip,
  }) => {
    skip(!(await cluster.isAtLeast(30)), 'needs ValidatingAdmissionPolicy');
    const group = 'admissionregistration.k8s.io/v1';
    const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] };
    const guard = [
      object(group, 'ValidatingAdmissionPolicy', 'no-hostname', {
        spec: {
          matchConstraints: { resourceRules: [{ ...rule, operations: ['CREATE'] }] },
          validations: [{ expression: 'request.dryRun || !has(object.spec.hostname)' }],
        },
      }),
      object(group, 'ValidatingAdmissionPolicyBinding', 'no-hostname', {
        spec: { policyName: 'no-hostname', validationActions: ['Deny'] },
      }),
    ];
    await cluster.put(...guard, override('sly', adding('/spec/hostname', 'sly')));
    await eventually(async () => expect((await admitted()).spec.hostname).toBe('sly'));
    await eventually(async () => {
      await cluster.remove(...(await cluster.pods()));
      expect(await conditionOf('sly', 'PatchAccepted')).toMatchObject({ reason: 'Withdrawn' });
    }, 30_000);
    await eventually(async () => {
      const [created] = await cluster.pods();
      expect(created.spec).not.toHaveProperty('hostname');
    }, 30_000);
    await cluster.remove(...guard);
  });
});
