import type { Field } from '../../base/data/field.ts';
import type { Component } from '../../model/nvidia/components.ts';
import type { Subject } from './subject.ts';

export interface Variable {
  name: string;
  value: string;
  /** The whole entry in its `env` list. */
  at: Field;
  /** False when the kubelet has yet to fill in the value, or a part of it. */
  isLiteral: boolean;
}

/** The entries that count: where a name is repeated, the last. */
export function variablesIn(env: Field | undefined): Map<string, Variable> {
  // The schema rules report an entry that has no name.
  const named = (env?.items ?? []).filter((at) => typeof at.get('name').value === 'string');
  const variables = named.map((at) => {
    const [name, value] = [at.get('name').text, at.get('value').text];
    return [
      name,
      { name, value, at, isLiteral: !at.get('valueFrom').exists && !value.includes('$(') },
    ] as const;
  });
  return new Map(variables);
}

/** The checks of the sandbox validator, which exists only while sandboxWorkloads is on. */
export const SANDBOX_CHECKS = ['vfioPCI', 'vgpuManager', 'vgpuDevices'];

const validatorChecks = ({ spec, deployed }: Subject): string[] => [
  'driver',
  'toolkit',
  'cuda',
  ...(deployed('devicePlugin') ? ['plugin'] : []),
  ...(spec.get('sandboxWorkloads.enabled').isOn ? SANDBOX_CHECKS : []),
];

interface EnvList {
  /** Its path under a ClusterPolicy's `spec`. */
  id: string;
  env: Field;
  component: Component;
}

/** Every `env` list that reaches a container. */
export function envLists(subject: Subject): EnvList[] {
  return subject.components.flatMap((component) => {
    const { id, section } = component;
    const checks = id === 'validator' ? validatorChecks(subject) : [];
    return [
      { id, component, env: section.get('env') },
      ...checks.map((name) => ({
        id: `${id}.${name}`,
        component,
        env: section.get(`${name}.env`),
      })),
    ];
  });
}

export type ListedVariable = Variable & { list: string; component: Component };

export const allVariables = (subject: Subject): ListedVariable[] =>
  envLists(subject).flatMap(({ id, env, component }) =>
    [...variablesIn(env).values()].map((variable) => ({ ...variable, list: id, component })),
  );

export const isTrue = (value: string | undefined): boolean => /^(1|t|true)$/i.test(value ?? '');

export const isCdiOn = ({ spec, release }: Subject): boolean =>
  release('>=25.10') ? !spec.get('cdi.enabled').isOff : spec.get('cdi.enabled').isOn;

/** The ways in which the device plugin names a GPU to the runtime. */
export function listStrategies(subject: Subject): string[] {
  const written = variablesIn(subject.deployed('devicePlugin')?.get('env')).get(
    'DEVICE_LIST_STRATEGY',
  );
  return (
    written?.value.split(',').map((item) => item.trim()) ?? [
      isCdiOn(subject) ? 'cdi-cri' : 'envvar',
    ]
  );
}
