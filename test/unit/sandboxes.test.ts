import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { vgpuLayouts } from '../../src/core/operands/vgpu-layouts.ts';
import { gpuHolders } from '../../src/model/nvidia/machines.ts';
import { foundNode } from '../support/builtin.ts';
import { JAMMY, NOBLE, operand, pod, problems, render, tags } from '../support/render-cases.ts';
import { daemonSets, variables } from '../support/rendered.ts';
import { machine, ON, SANDBOXES, userPod } from '../support/sandboxes.ts';
import { withoutSandbox } from '../support/statuses.ts';

describe('a pod holds a GPU', () => {
  const vm = (...devices) => machine('vm', 'a', ...devices);
  const kata = (limits, more = {}) =>
    userPod('kata', 'a', limits, { runtimeClassName: 'kata-qemu-nvidia-gpu-snp', ...more });
  const plain = (resource) => userPod('job', 'a', { [resource]: 1 });

  test.each([
    ['a passthrough GPU', vm('nvidia.com/GA102GL_A10'), true],
    ['a vGPU', vm('nvidia.com/NVIDIA_A10-12Q'), true],
    ['a name that an admin chose', vm('example.com/a10'), true],
    ["such a name in KubeVirt's domain", vm('devices.kubevirt.io/a6000'), true],
    ['a machine that is starting', { ...vm('a.b/c'), status: withoutSandbox(vm()) }, true],
    ['a machine that has ended', { ...vm('a.b/c'), status: { phase: 'Succeeded' } }, false],
    ['a machine without host devices', vm('memory', 'hugepages-1Gi'), false],
    ['a machine on a bridge', vm('bridge.network.kubevirt.io/br1'), false],
    ['Kata', kata({ 'nvidia.com/pgpu': 1 }), true],
    ['Kata with an NVSwitch', kata({ 'nvidia.com/nvswitch': 1 }), true],
    [
      'Kata by a CDI name',
      kata({}, { annotations: { 'cdi.k8s.io/a': 'nvidia.com/pgpu=0' } }),
      true,
    ],
    ['confidential Kata without a GPU', kata({ 'sev-snp.amd.com/esids': 1 }), false],
    ['Kata with zero GPUs', kata({ 'nvidia.com/pgpu': 0 }), false],
    ['P_GPU_ALIAS, under any RuntimeClass', plain('nvidia.com/secure'), true],
    ['a GPU job', plain('nvidia.com/gpu'), true],
    ['a container with a network card', plain('nvidia.com/hostdev'), false],
    ['a container with another device', plain('example.com/fpga'), false],
  ])('%s', (_, subject, expected) => {
    expect(gpuHolders([subject]).length > 0).toBe(expected);
  });
});

test.each([
  ['kata', 'true', true],
  ['kubevirt', 'false', true],
  ['kubevirt', 'true', false],
])(
  'with %s and cc.capable=%s, whether the validator waits for the CC manager',
  (mode, capable, waits) => {
    const spec = { ...SANDBOXES, sandboxWorkloads: { ...ON, mode }, ccManager: ON };
    const node = foundNode('a', '24.04', { 'nvidia.com/cc.capable': capable });
    const [validator] = daemonSets(operand('sandbox-validator', spec, [node]));
    const names = validator.spec.template.spec.initContainers.map(({ name }) => name);
    expect(names.includes('cc-manager-validation')).toBe(waits);
    // The template stays the same when that node has gone.
    const [later] = daemonSets(operand('sandbox-validator', spec, [NOBLE, validator]));
    expect(later.spec.template).toEqual(validator.spec.template);
  },
);

describe('the vGPU manager', () => {
  test('has a DaemonSet for each OS', () => {
    expect(tags(daemonSets(operand('vgpu-manager', SANDBOXES, [JAMMY, NOBLE])))).toEqual({
      'nvidia-vgpu-manager-daemonset': '580.1.1-ubuntu22.04',
      'nvidia-vgpu-manager-daemonset-ubuntu24.04': '580.1.1-ubuntu24.04',
    });
  });

  test('is not precompiled with the driver', () => {
    const rendered = operand('vgpu-manager', { ...SANDBOXES, driver: { usePrecompiled: true } });
    expect(Object.values(tags(daemonSets(rendered)))).toEqual(['580.1.1-ubuntu24.04']);
  });

  test('is the only operand without a default image', () => {
    for (const mode of ['kubevirt', 'kata'])
      expect(
        problems(render({ ...SANDBOXES, sandboxWorkloads: { ...ON, mode }, vgpuManager: ON })),
      ).toEqual({
        'vgpu-manager': expect.stringContaining('spec.vgpuManager has no default image'),
      });
  });
});

test("the VFIO manager finds the host's files where they are mounted", () => {
  const { containers, volumes } = pod('vfio-manager', {
    ...SANDBOXES,
    hostPaths: { rootFS: '/os' },
  });
  const { name } = volumes.find(({ hostPath }) => hostPath.path === '/os');
  const { mountPath } = containers[0].volumeMounts.find((each) => each.name === name);
  expect(variables(containers[0]).HOST_ROOT).toBe(mountPath);
});

test('the vGPU layouts fill each GPU with one type', () => {
  const { default: defaults, ...ofOneType } = parse(vgpuLayouts())['vgpu-configs'];
  const countOf = (type) => ofOneType[type][0]['vgpu-devices'][type];
  const types = ['A10-4Q', 'A40-1Q', 'A100-3-20C', 'H100L-11C', 'DC-1-2QGFX', 'RTX6000-Ada-24Q'];
  expect(types.map(countOf)).toEqual([6, 32, 2, 8, 48, 2]);
  expect(defaults).toContainEqual({
    'device-filter': '0x223610DE',
    devices: 'all',
    'vgpu-devices': { 'A10-12Q': 2 },
  });
  for (const entry of defaults)
    expect(Object.entries(entry['vgpu-devices'])).toEqual([
      [expect.toSatisfy((type) => type in ofOneType), expect.any(Number)],
    ]);
});
