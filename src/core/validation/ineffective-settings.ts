import { Field } from '../../base/data/field.ts';
import { formatPath, isRecord, valueAt } from '../../base/data/json.ts';
import { quote } from '../../base/data/text.ts';
import { MEBIBYTE, parseQuantity } from '../../base/kubernetes/quantity.ts';
import { referencedNames } from '../../base/network/environment.ts';
import { matchesNothing, parseNoProxy } from '../../base/network/no-proxy.ts';
import {
  DRIVER_SPEC,
  GPU_CLUSTER_SPEC,
  intendedField,
  POLICY_SPEC,
  unknownFields,
} from '../../model/nvidia/known-fields.ts';
import { isDeployment, OPERANDS } from '../../model/nvidia/operand.ts';
import type { Layer, LayerFacts } from '../settings/layers.ts';
import type { Violation } from './rule.ts';

/** A constraint also sees the sections that only a GPUCluster has. */
const SPEC = { allOf: [GPU_CLUSTER_SPEC, POLICY_SPEC] };
const POLICY = {
  properties: { apiVersion: {}, kind: {}, metadata: {}, spec: SPEC, status: {} },
};

/** An object that has each field which the schema describes under `properties`. */
function describedBy(schema: unknown): object {
  const properties = valueAt(schema, ['properties']);
  return Object.fromEntries(
    Object.entries(isRecord(properties) ? properties : {}).map(([name, child]) => [
      name,
      describedBy(child),
    ]),
  );
}

/** A schema does not check an absent field, so a misspelt field name lets every policy pass. */
function* ineffectiveConstraints(spec: Field): Iterable<Violation> {
  for (const constraint of spec.get('validation.constraints').items) {
    const at = constraint.get('schema');
    const described = new Field(describedBy(at.value));
    const driver = described.get('spec.driver');
    const noDriverHas = [...unknownFields(driver, DRIVER_SPEC)].map((each) => String(each.at));
    for (const unknown of unknownFields(described, POLICY)) {
      const path = formatPath(unknown.at.path);
      if (path.startsWith('spec.driver.') && !noDriverHas.some((each) => path.startsWith(each)))
        continue;
      const intended = intendedField(unknown, POLICY, []);
      yield {
        at,
        message: `Constraint ${constraint.get('name').text} describes ${quote(path)}, which is not a field of a ClusterPolicy.${intended ? ` Did you mean ${intended}?` : ''}`,
      };
    }
  }
}

function* ineffectiveFloors({ settings }: Layer, spec: Field): Iterable<Violation> {
  for (const bound of ['limits', 'requests'] as const) {
    const memory = settings.resources?.[bound]?.memory;
    if ((parseQuantity(memory) ?? MEBIBYTE) < MEBIBYTE)
      yield {
        at: spec.get(`resources.${bound}.memory`),
        message: `The minimum ${String(memory)} is less than 1Mi. A quantity without a unit is in bytes.`,
      };
  }
}

function* ineffectiveValues({ settings }: Layer, spec: Field): Iterable<Violation> {
  for (const at of spec.get('proxy.noProxy').items) {
    for (const entry of parseNoProxy(at.text))
      if (matchesNothing(entry))
        yield { at, message: `${quote(entry)} is neither a host nor a range of addresses.` };
  }
  for (const at of spec.get('env').items) {
    const name = at.get('name').text;
    if (referencedNames(at.get('value').text).includes(name))
      yield {
        at,
        message: `$(${name}) is expanded only if envFrom supplies ${name}. It cannot refer to the value from the image or the container, because this entry replaces that value.`,
      };
  }
  const { inherit, enabled, sources = [] } = settings.trustedCA ?? {};
  if (inherit === false && enabled !== false && sources.length === 0)
    yield {
      at: spec.get('trustedCA'),
      message:
        'inherit is false and there are no sources, so no CA bundle is mounted. Containers keep the root certificates of their images.',
    };
}

/** The parts of a valid override that can never apply. */
export function* ineffectiveParts(
  layer: Layer,
  spec: Field,
  facts: LayerFacts,
): Iterable<Violation> {
  const { settings, match } = layer;
  if (spec.entries.every(([name]) => ['match', 'priority', 'mode'].includes(name)))
    yield {
      at: spec,
      message: `The override sets nothing.${settings.mode ? ' Its mode applies only to its own fields.' : ''}`,
    };
  if (settings.mode === 'enforce' && facts.settings.mode === 'audit')
    yield {
      at: spec.get('mode'),
      message:
        "mode: enforce has no effect, because the chart's settings put all of gpu-gate into audit mode.",
    };
  const unplaced = OPERANDS.filter(isDeployment).findLast((each) => match.operands?.includes(each));
  if (match.nodeSelector && unplaced)
    yield {
      at: spec.get('match.nodeSelector'),
      message: `A nodeSelector never matches the ${unplaced}'s pod, because that pod has no node yet when it is created.`,
    };
  yield* ineffectiveFloors(layer, spec);
  yield* ineffectiveValues(layer, spec);
  yield* ineffectiveConstraints(spec);
}
