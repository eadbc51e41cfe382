import { isCcCapable } from '../../../model/nvidia/node.ts';
import { OPT_IN_SANDBOX_OPERANDS } from '../../../model/nvidia/support-matrix.ts';
import { nameNodes, nodesRunning } from '../nodes.ts';
import type { Rule } from '../rule.ts';

const WORKLOAD_OPERANDS = {
  'vm-vgpu': ['vgpuManager', 'vgpuDeviceManager'],
  'vm-passthrough': ['vfioManager'],
} as const;

export const sandboxRules: Rule[] = [
  {
    id: 'sandbox-workload-unserved',
    severity: 'warn',
    reason:
      'Nodes for virtual machines need sandboxWorkloads.enabled. They also need some operands that are off by default.',
    fix: 'Set this field to true, unless you prepare the hosts in another way.',
    only: 'ClusterPolicy',
    *check({ spec }) {
      const sandbox = spec.get('sandboxWorkloads');
      const workload = sandbox.get('defaultWorkload').text;
      if (workload !== 'vm-vgpu' && workload !== 'vm-passthrough') return;
      if (!sandbox.get('enabled').isOn) {
        yield {
          at: sandbox.get('enabled'),
          message: `defaultWorkload ${workload} is ignored while sandboxWorkloads is off.`,
        };
        return;
      }
      // If the policy sets `enabled: false`, the admin chose that.
      for (const id of WORKLOAD_OPERANDS[workload].filter(
        (each) => !spec.get(`${each}.enabled`).exists,
      )) {
        yield {
          at: spec.get(`${id}.enabled`),
          message: `The default workload is ${workload}, but ${id} is off because ${id}.enabled is not set.`,
        };
      }
    },
  },
  {
    id: 'sandbox-operand-ignored',
    severity: 'warn',
    reason: 'The operands for virtual machines run only while sandboxWorkloads is on.',
    fix: 'Set sandboxWorkloads.enabled to true, or disable this operand.',
    only: 'ClusterPolicy',
    *check({ spec, release }) {
      if (spec.get('sandboxWorkloads.enabled').isOn) return;
      for (const [id, releases] of Object.entries(OPT_IN_SANDBOX_OPERANDS)) {
        const at = spec.get(`${id}.enabled`);
        if (at.isOn && release(releases))
          yield {
            at,
            message: `${id} is enabled, but is not deployed while sandboxWorkloads is off.`,
          };
      }
    },
  },
  {
    id: 'cc-manager-never-starts',
    severity: 'warn',
    reason:
      'The operator deploys the CC manager only with sandboxWorkloads.mode kata. But on a node with the label nvidia.com/cc.capable=true, the sandbox validator waits for it whenever ccManager is enabled.',
    fix: 'Set ccManager.enabled to false.',
    only: 'ClusterPolicy',
    operators: '>=26.3',
    nvidiaOnly: true,
    needs: ['nodes'],
    *check(subject) {
      const at = subject.spec.get('ccManager.enabled');
      if (!at.isOn || subject.deployed('ccManager')) return;
      const waiting = nodesRunning(subject, 'sandbox-validator').filter(isCcCapable);
      if (waiting.length > 0)
        yield {
          at,
          message: `The sandbox validator on ${nameNodes(waiting)} waits for a CC manager that never starts, so virtual machines get no GPU there.`,
        };
    },
  },
];
