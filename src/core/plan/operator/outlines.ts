// The operands that only older releases deploy, so that our renderer does not make them. An outline
// holds what we know: the name, the nodes, and the sections of the policy that reach the pod.
import { isRecord } from '../../../base/data/json.ts';
import { switchesOf } from '../../../model/nvidia/components.ts';
import { CC_CAPABLE_LABEL, deployLabelOf } from '../../../model/nvidia/node.ts';
import { rowOf } from '../../../model/nvidia/operand-table.ts';
import { isRelease } from '../../../model/nvidia/operator.ts';
import { GPU_TAINT } from '../../operands/blocks/daemon-set.ts';
import type { Rendered } from '../../operands/render.ts';
import type { OperatorContext } from './policy-pods.ts';

const OUTLINES = [
  { operand: 'kata-manager', releases: '<26.7', labels: {} },
  { operand: 'cc-manager', releases: '<26.3', labels: { [CC_CAPABLE_LABEL]: 'true' } },
] as const;

const COMMON_FIELDS = ['labels', 'annotations', 'priorityClassName', 'podSecurityContext'];

export function outlinesFor({ operator, spec }: OperatorContext): Rendered[] {
  return OUTLINES.flatMap(({ operand, releases, labels }) => {
    const { apps, section = '', isEnabled } = rowOf(operand);
    if (!isRelease(operator, releases) || !isEnabled(switchesOf(spec, operator))) return [];
    const tolerations = spec
      .get('daemonsets.tolerations')
      .items.map(({ value }) => value)
      .filter(isRecord);
    const pod = {
      nodeSelector: { [deployLabelOf(operand)]: 'true', ...labels },
      tolerations: tolerations.length > 0 ? tolerations : [GPU_TAINT],
      containers: [],
      settings: [section, ...COMMON_FIELDS.map((name) => `daemonsets.${name}`)].map(
        (path) => spec.get(path).value,
      ),
    };
    const daemonSet = {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { name: apps[0] },
      spec: { template: { spec: pod } },
    };
    return { name: operand, objects: [daemonSet] };
  });
}
