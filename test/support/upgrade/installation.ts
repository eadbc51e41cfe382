// What an admin has given to gpu-gate: values, overrides, Secrets and a policy.
import { NVIDIA_CRDS, OPENSHIFT_CRDS } from '../../../dev/cluster/objects.ts';
import { foundNode, POLICY } from '../builtin.ts';
import {
  configMap,
  namespace,
  openShiftProxy,
  override,
  policy,
  PROXY_WITH_PASSWORD,
  secret,
  WITH_PROXY,
} from '../objects.ts';
import { newAuthority } from '../offline.ts';
import { APPS, gpuNode, operandSet, operatorSet } from '../stack.ts';

export type Operands = 'nvidia' | 'builtin';

const AT_SITE = { 'example.com/site': 'remote' };
const PASSWORD_PROXY = { httpProxy: PROXY_WITH_PASSWORD, httpsProxy: PROXY_WITH_PASSWORD };

export const valuesFor = (operands: Operands) => ({
  image: { repository: 'registry.example.com/gpu-gate' },
  settings: {
    // The cluster with NVIDIA's operator has OpenShift's proxy.
    proxy: { ...(operands === 'builtin' && WITH_PROXY.proxy), noProxy: ['.example.com'] },
    trustedCA: { sources: [{ configMap: { name: 'corporate-ca', key: 'ca.crt' } }] },
  },
  // With Fail, a call that is lost shows as a pod that is refused.
  webhook: { pods: { failurePolicy: 'Fail' }, timeoutSeconds: 30 },
  serve: { drainSeconds: 3 },
  // With stale, the controller evicts even a working pod whose stamp it does not accept.
  controller: { operands, replacePods: 'stale', replaceIntervalSeconds: 1 },
});

export const OVERRIDES = [
  override('remote-site', {
    priority: 10,
    match: { nodeSelector: { matchLabels: AT_SITE } },
    proxy: { secretRef: { name: 'site-proxy' } },
    trustedCA: { sources: [{ secret: { name: 'site-ca' } }] },
  }),
  override('variables', {
    match: { operands: ['driver', 'device-plugin'] },
    env: [
      { name: 'MIRROR', value: 'mirror.example.com' },
      { name: 'NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
    ],
  }),
  override('package-mirror', {
    match: { operands: ['driver'] },
    patch: [
      {
        op: 'add',
        path: '/spec/hostAliases',
        value: [{ ip: '192.0.2.9', hostnames: ['mirror.example.com'] }],
      },
    ],
  }),
  override('house-rules', {
    validation: {
      rules: { 'configmap-missing': 'deny' },
      constraints: [
        {
          name: 'approved-drivers',
          message: 'Only drivers of the branch 580 are approved.',
          schema: {
            properties: {
              spec: { properties: { driver: { properties: { version: { pattern: '^580' } } } } },
            },
          },
        },
      ],
    },
  }),
];

/** With the exporter and GPU Feature Discovery, which the other scenarios switch off. */
export const STORED_POLICY = policy({ ...POLICY.spec, dcgmExporter: {}, gfd: {} });

/** gpu-1 has the cluster's proxy and CA. Every other node is at the remote site. */
export function nodeFor(operands: Operands, name: string) {
  const labels = name === 'gpu-1' ? {} : AT_SITE;
  return operands === 'builtin' ? foundNode(name, '22.04', labels) : gpuNode(name, labels);
}

export async function objectsBeforeInstall(operands: Operands) {
  const [corporate, site] = await Promise.all([newAuthority(), newAuthority()]);
  return [
    namespace(),
    configMap('corporate-ca', { 'ca.crt': corporate.ca }),
    secret('site-ca', { 'ca.crt': site.ca }),
    secret('site-proxy', PASSWORD_PROXY),
    operatorSet(),
    ...(operands === 'nvidia'
      ? [...NVIDIA_CRDS, ...OPENSHIFT_CRDS, openShiftProxy(PASSWORD_PROXY)]
      : []),
  ];
}

/** They stand in for what NVIDIA's operator makes. */
export const OPERATORS_DAEMON_SETS = Object.keys(APPS).map((operand) => operandSet(operand));
