import { afterAll, beforeAll, expect, test } from 'vitest';
import { pathTo } from '../../dev/cluster/objects.ts';
import { builtInSteps, foundNode, POLICY } from '../support/builtin.ts';
import { describeCluster, eventually } from '../support/cluster.ts';
import { healingSteps } from '../support/healing.ts';
import { expectReady } from '../support/kubelet.ts';
import { object } from '../support/objects.ts';
import { nvidiaDriver } from '../support/pools.ts';

const CRD = object(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'clusterpolicies.nvidia.com',
);

describeCluster("the built-in controller's ClusterPolicy CRD", (cluster) => {
  const { podOf, restartController } = healingSteps(cluster);
  const { kubelets, startBuiltIn, edit, conditionOf } = builtInSteps(cluster);

  beforeAll(startBuiltIn);
  afterAll(() => kubelets.stop());

  test('makes the CRD, and says that the feature labels are lacking', async () => {
    await eventually(() => cluster.put(POLICY));
    expect((await cluster.get(CRD)).metadata.ownerReferences).toBeUndefined();
    await eventually(
      async () =>
        expect(await conditionOf('Ready')).toMatchObject({
          status: 'False',
          reason: 'NFDLabelsMissing',
        }),
      30_000,
    );
  });

  test('what it cannot honour is denied by name, a field that its CRD lacks too', async () => {
    await expect(edit({ toolkit: { args: ['-v'] } })).rejects.toThrow(
      /spec\.toolkit\.args: .*takes no arguments/,
    );
    await expect(edit({ driver: { verison: '580.1.2' } })).rejects.toThrow(
      /spec\.driver\.verison: .*Did you mean version/,
    );
  });

  test("another's CRD is left alone", async () => {
    await cluster.put(foundNode('gpu-1'));
    await expectReady(cluster, POLICY);
    const { spec } = await cluster.get(CRD);
    spec.versions[0].additionalPrinterColumns = [];
    await cluster.client.merge(pathTo(CRD), { spec });
    await restartController();
    await edit({ gfd: { enabled: true } });
    await podOf('gpu-feature-discovery');
    expect((await cluster.get(CRD)).spec.versions[0].additionalPrinterColumns).toBeUndefined();
  });

  test("an unused NVIDIADriver is ignored, if NVIDIA's CRD is too old to call it disabled", async () => {
    const crd = { ...CRD, metadata: { name: 'nvidiadrivers.nvidia.com' } };
    const { spec } = await cluster.get(crd);
    spec.versions[0].schema.openAPIV3Schema.properties.status.properties = {
      state: { type: 'string', enum: ['ignored', 'ready', 'notReady'] },
    };
    await cluster.client.merge(pathTo(crd), { spec });
    const driver = nvidiaDriver('unused');
    await cluster.put(driver);
    // The API server needs a moment before it uses the new schema.
    await eventually(() =>
      expect(
        cluster.client.merge(`${pathTo(driver)}/status`, { status: { state: 'other' } }),
      ).rejects.toThrow(/Unsupported value/),
    );
    await cluster.client.merge(`${pathTo(driver)}/status`, { status: { state: 'ready' } });
    await eventually(async () => expect((await cluster.get(driver)).status.state).toBe('ignored'));
  });
});
