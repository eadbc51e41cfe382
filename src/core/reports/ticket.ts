// What a report for a ticket needs beside the findings: the versions, and the names to leave out.
import { groupedBy } from '../../base/data/groups.ts';
import { parseImage } from '../../base/kubernetes/image.ts';
import { allContainers, type Node } from '../../base/kubernetes/kubernetes.ts';
import { NO_PROXY_VARIABLES, URL_NAMES } from '../../base/network/environment.ts';
import { listed, sole } from '../../model/facts/facts.ts';
import { type GpuStack, nameOf } from '../../model/health/gpu-stack.ts';
import { hasGpu, kernelOf, labelOf, osId, osVersion } from '../../model/nvidia/node.ts';
import type { Operand } from '../../model/nvidia/operand.ts';
import { installedOperator } from '../../model/nvidia/operator.ts';
import type { PrivateNames } from './anonymise.ts';

export interface Versions {
  of: string;
  /** The most common first. There is none if the version is unknown. */
  values: { value: string; nodes?: number }[];
}

function tagOn(node: Node, operand: Operand, stack: GpuStack): string | undefined {
  const { pod } = stack.podsOn(nameOf(node)).find((each) => each.operand === operand) ?? {};
  const image = parseImage(pod?.spec.containers[0]?.image ?? '');
  return 'tag' in image ? image.tag : undefined;
}

/** GPU Feature Discovery labels a node with the driver that is loaded. */
function loadedDriver(node: Node): string | undefined {
  const parts = ['major', 'minor', 'rev'].map((part) =>
    labelOf(node, `nvidia.com/cuda.driver.${part}`),
  );
  return labelOf(node, 'nvidia.com/cuda.driver-version.full') ?? parts.filter(Boolean).join('.');
}

const OF_NODES: Readonly<Record<string, (node: Node, stack: GpuStack) => string | undefined>> = {
  Kubernetes: ({ status }) => status?.nodeInfo?.kubeletVersion,
  OS: (node) => node.status?.nodeInfo?.osImage ?? [osId(node), osVersion(node)].join(' ').trim(),
  Kernel: kernelOf,
  'Container runtime': ({ status }) => status?.nodeInfo?.containerRuntimeVersion,
  'Driver image': (node, stack) => tagOn(node, 'driver', stack),
  'Loaded driver': loadedDriver,
  'Toolkit image': (node, stack) => tagOn(node, 'toolkit', stack),
  GPU: (node) => labelOf(node, 'nvidia.com/gpu.product'),
};

export function versionsOf(stack: GpuStack): Versions[] {
  const { deployment, version, isVersionKnown } = installedOperator(stack.facts);
  const openShift = sole(stack.facts.clusterVersions)?.status?.history?.[0]?.version;
  const all = listed(stack.facts.nodes);
  const nodes = all.some(hasGpu) ? all.filter(hasGpu) : all;
  return [
    { of: 'GPU Operator', values: deployment && isVersionKnown ? [{ value: version }] : [] },
    ...(openShift ? [{ of: 'OpenShift', values: [{ value: openShift }] }] : []),
    ...Object.entries(OF_NODES).map(([of, valueOn]) => ({
      of,
      values: [...groupedBy(nodes, (node) => valueOn(node, stack) ?? '')]
        .flatMap(([value, alike]) => (value ? { value, nodes: alike.length } : []))
        .sort((a, b) => b.nodes - a.nodes),
    })),
  ];
}

const hostIn = (url: string): string =>
  url
    .trim()
    .replace(/^\w+:\/\//, '')
    .replace(/^.*@/s, '')
    .replace(/^\*?\.|[:/].*/gs, '');

/** The first part of an image's name is a host only if it has a dot or a port. */
const registryOf = (image = ''): string =>
  /^([^/:]+(?=:\d+\/)|[^/]+\.[^/]+(?=\/))/.exec(image)?.[0] ?? '';

/** The hosts in a repository's file, a licence server's settings or a variable. */
const hostsInSettings = (text: string): string[] =>
  [...text.matchAll(/(?:https?:\/\/(?:[^\s/@]*@)?|^(?:Backup)?ServerAddress=)([\w.-]+)/gm)].map(
    ([, host = '']) => host,
  );

export function privateNamesOf({ facts, pods }: GpuStack): PrivateNames {
  const containers = [...new Set(pods.flatMap(({ pod }) => allContainers(pod.spec)))];
  const proxy = sole(facts.proxies)?.spec;
  const urls = containers
    .flatMap(({ env = [] }) => env)
    .flatMap(({ name, value = '' }) => {
      if (NO_PROXY_VARIABLES.includes(name)) return value.split(',');
      return URL_NAMES.includes(name) ? value : [];
    });
  const policies = [...listed(facts.clusterPolicies), ...listed(facts.nvidiaDrivers)];
  const settings = [
    ...new Set([
      ...containers.flatMap(({ env = [] }) => env.map(({ value = '' }) => value)),
      ...listed(facts.configMaps).flatMap(({ data = {} }) => Object.values(data)),
      JSON.stringify([
        facts.settings,
        [...policies, ...listed(facts.overrides)].map(({ spec }) => spec),
      ]),
    ]),
  ];
  const exempt = [...(proxy?.noProxy?.split(',') ?? []), ...(facts.settings.proxy?.noProxy ?? [])];
  const nodes = listed(facts.nodes).flatMap((node) => [
    nameOf(node),
    labelOf(node, 'kubernetes.io/hostname') ?? '',
  ]);
  return {
    nodes: [...new Set([...nodes, ...pods.map(({ nodeName }) => nodeName)])],
    hosts: [
      ...new Set([
        ...settings.flatMap(hostsInSettings),
        ...[...urls, ...exempt, proxy?.httpProxy ?? '', proxy?.httpsProxy ?? ''].map(hostIn),
        ...containers.map(({ image }) => registryOf(image)),
      ]),
    ],
  };
}
