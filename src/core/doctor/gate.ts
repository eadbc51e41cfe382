import { isRecord, parseJson } from '../../base/data/json.ts';
import { counted, enumerate } from '../../base/data/text.ts';
import { secretText } from '../../base/kubernetes/kubernetes.ts';
import { isReady } from '../../base/kubernetes/pod-status.ts';
import { expiryOf, parseCertificates } from '../../base/network/pem.ts';
import {
  BUNDLE_CONFIG_MAP,
  CERTIFICATE_SECRET,
  SETTINGS_CONFIG_MAP,
} from '../../model/api/names.ts';
import { CANARY_KEY, CANARY_OK, STALE_KEY, STALE_SUMMARY_KEY } from '../../model/api/status.ts';
import { findConfigMap, findSecret, isComplete, listed, sole } from '../../model/facts/facts.ts';
import { isWorking, type StackPod } from '../../model/health/chain.ts';
import type { GpuStack } from '../../model/health/gpu-stack.ts';
import { GATE_SIGNATURES } from './signatures/cluster.ts';
import { diagnosed, type StagedDiagnosis } from './signatures/signature.ts';

const RENEWAL_OVERDUE_MS = 7 * 24 * 60 * 60 * 1000;
const LEASE_FRESH_MS = 60_000;

export const isInstalled = ({ facts }: GpuStack): boolean =>
  findConfigMap(facts, SETTINGS_CONFIG_MAP) !== undefined || facts.gateWebhooks.objects.size > 0;

/** @param which picks the expiry time that counts, when there are several certificates */
function expiryIn(pem: string, which: (times: number[]) => number | undefined): number | undefined {
  const certificates = parseCertificates(pem);
  return 'problem' in certificates ? undefined : which(certificates.map(expiryOf));
}

function certificateDiagnoses({ facts, now }: GpuStack): StagedDiagnosis[] {
  const about = sole(facts.gateWebhooks);
  if (!about) return [];
  const bundle = Buffer.from(about.webhooks?.[0]?.clientConfig.caBundle ?? '', 'base64').toString();
  const secret = findSecret(facts, CERTIFICATE_SECRET);
  const trusted = expiryIn(bundle, (times) => Math.max(...times));
  const served = expiryIn((secret && secretText(secret, 'tls.crt')) ?? '', ([leaf]) => leaf);
  const end = trusted === undefined ? undefined : Math.min(trusted, served ?? trusted);
  if (end !== undefined && end > now + RENEWAL_OVERDUE_MS) return [];
  return [
    diagnosed(GATE_SIGNATURES.certificate, {
      about,
      path: 'webhooks',
      stage: 'gate',
      severity: end !== undefined && end > now ? 'warn' : 'error',
      evidence: [
        end === undefined
          ? 'caBundle holds no certificate'
          : `valid until ${new Date(end).toISOString()}`,
      ],
    }),
  ];
}

function stoppedDiagnoses({ facts, now }: GpuStack): StagedDiagnosis[] {
  const isLeading =
    now - Date.parse(sole(facts.gateLeases)?.spec?.renewTime ?? '') < LEASE_FRESH_MS;
  if (isLeading || !isComplete(facts.pods)) return [];
  const ready = [...facts.pods.objects.values()].filter(
    (pod) => pod.metadata.labels?.['app.kubernetes.io/name'] === 'gpu-gate' && isReady(pod),
  );
  return listed(facts.deployments)
    .filter(({ metadata: { name = '' } }) => /^gpu-gate-(serve|controller)$/.test(name))
    .filter(
      ({ metadata: { name = '' } }) =>
        !ready.some(({ metadata }) => metadata.name?.startsWith(name)),
    )
    .map((about) =>
      diagnosed(GATE_SIGNATURES.stopped, {
        about,
        path: 'status',
        stage: 'gate',
        severity: 'warn',
      }),
    );
}

function bundleDiagnoses({ facts, pods }: GpuStack): StagedDiagnosis[] {
  // Files often leave ConfigMaps out, so a bundle counts as gone only if other ConfigMaps were read.
  if (!isComplete(facts.configMaps) || facts.configMaps.objects.size === 0) return [];
  const goneFrom = ({ pod }: StackPod): string | undefined =>
    pod.spec.volumes
      ?.map(({ configMap }) => configMap?.name ?? '')
      .find((name) => name.startsWith(BUNDLE_CONFIG_MAP) && !findConfigMap(facts, name));
  const affected = pods.filter(goneFrom);
  const failing = affected.find((each) => !isWorking(each));
  const first = failing ?? affected[0];
  if (!first) return [];
  return [
    diagnosed(GATE_SIGNATURES.bundleGone, {
      about: first.pod,
      path: 'spec.volumes',
      stage: failing ? 'policy' : 'gate',
      severity: failing ? 'error' : 'warn',
      evidence: [
        `ConfigMap ${goneFrom(first) ?? ''} is mounted by ${counted(affected.length, 'pod')}`,
      ],
    }),
  ];
}

/** gpu-gate's own health, as its controller last recorded it. */
export function gateDiagnoses(stack: GpuStack): StagedDiagnosis[] {
  const found = [
    ...certificateDiagnoses(stack),
    ...stoppedDiagnoses(stack),
    ...bundleDiagnoses(stack),
  ];
  const about = sole(stack.facts.gateStatuses);
  if (!about) return found;
  const { [CANARY_KEY]: canary = CANARY_OK, [STALE_KEY]: counts = '' } = about.data ?? {};
  if (canary !== CANARY_OK)
    found.push(
      diagnosed(GATE_SIGNATURES.canary, {
        about,
        path: 'data.canary',
        stage: 'gate',
        evidence: [canary],
      }),
    );
  const stale = parseJson(counts);
  const each = Object.entries(isRecord(stale) ? stale : {}).map(
    ([operand, count]) => `${String(count)} of the ${operand}`,
  );
  const summaries = about.data?.[STALE_SUMMARY_KEY];
  if (each.length > 0)
    found.push(
      diagnosed(GATE_SIGNATURES.missed, {
        about,
        path: 'data',
        stage: 'gate',
        severity: 'warn',
        evidence: summaries ? summaries.split('\n') : [enumerate(each, 8)],
      }),
    );
  return found;
}
