import { issue } from '../../src/app/certificates/issue.ts';
import { colours } from '../../src/app/cli/output/colours.ts';
import type { KubeObject, Pod } from '../../src/base/kubernetes/kubernetes.ts';
import { STAMP_ANNOTATION } from '../../src/model/api/names.ts';
import { identifyOperand, type Operand } from '../../src/model/nvidia/operand.ts';
import type { ControlPlane } from '../cluster/control-plane.ts';
import { NVIDIA_CRDS, OPENSHIFT_CRDS, put, readObjects } from '../cluster/objects.ts';
import { waitFor } from '../cluster/programs.ts';
import { Release } from '../cluster/release.ts';
import { enter, heading, say, step } from './steps.ts';

const NAMESPACE = '/api/v1/namespaces/gpu-operator';

const incident = (name: string): string => `examples/incidents/${name}.yaml`;

function findPod({ client }: ControlPlane, operand: Operand, other?: Pod): Promise<Pod> {
  return waitFor(`the ${operand} pod`, async () => {
    const { items } = await client.send<{ items: Pod[] }>({ path: `${NAMESPACE}/pods` });
    return items.find(
      (pod) => identifyOperand(pod) === operand && pod.metadata.uid !== other?.metadata.uid,
    );
  });
}

const kubectl = (cluster: ControlPlane, args: string, status = 0): Promise<string> =>
  enter({ line: `kubectl ${args}`, runner: (each) => cluster.kubectl(each), status });

async function recreate(
  cluster: ControlPlane,
  operand: Operand,
  pod: Pod,
  label: string,
): Promise<Pod> {
  await kubectl(cluster, `-n gpu-operator delete pod -l ${label}`);
  const replacement = await findPod(cluster, operand, pod);
  if (!replacement.metadata.annotations?.[STAMP_ANNOTATION])
    throw new Error(`The new ${operand} pod was not changed.`);
  return replacement;
}

function showDriver(label: string, { spec }: Pod): void {
  say(label);
  for (const variable of ['NO_PROXY', 'SSL_CERT_FILE']) {
    const value = spec.containers[0]?.env?.findLast(({ name }) => name === variable)?.value;
    say(`  ${variable.padEnd(15)}${value ?? colours.dim('(not set)')}`);
  }
}

function showOperator(label: string, { spec }: Pod): void {
  say(`${label} memory limit ${String(spec.containers[0]?.resources?.limits?.memory)}`);
}

/** OpenShift's network operator would do this, for every ConfigMap that carries its label. */
async function injectClusterCa({ client }: ControlPlane): Promise<void> {
  const { ca } = await issue(['proxy.example.com'], Date.now(), 365 * 24 * 60 * 60 * 1000);
  await waitFor('the request for the CA', () =>
    client.merge(`${NAMESPACE}/configmaps/gpu-gate-openshift-ca`, {
      data: { 'ca-bundle.crt': ca },
    }),
  );
  await waitFor('the CA bundle', () => client.find(`${NAMESPACE}/configmaps/gpu-gate-ca`));
}

export async function replay(cluster: ControlPlane): Promise<void> {
  heading('Starting a Kubernetes control plane on this machine');
  say('It has the objects of an OpenShift cluster behind a proxy. No pod really runs on it.');
  await cluster.start();
  const objects: KubeObject[] = ['openshift', 'driver', 'operator'].flatMap((name) =>
    readObjects(incident(name)),
  );
  // This cluster has an API server Service of its own.
  await put(
    cluster.client,
    ...NVIDIA_CRDS,
    ...OPENSHIFT_CRDS,
    ...objects.filter(({ kind }) => kind !== 'Service'),
  );
  const [driver, operator] = [await findPod(cluster, 'driver'), await findPod(cluster, 'operator')];

  step('Install gpu-gate');
  await enter({
    line: 'helm install gpu-gate charts/gpu-gate -n gpu-operator',
    runner: (args) => cluster.helm(args),
  });
  await new Release(cluster).start();
  await injectClusterCa(cluster);
  say("gpu-gate is running, and has found the cluster's proxy and CA.");

  step('Give the driver a complete NO_PROXY, and your CA');
  const apiServer = cluster.serviceRange.replace('0/16', '1');
  say(
    `The driver sends its calls for the API server (${apiServer}) to the proxy, where they fail.`,
  );
  showDriver('The old pod has:', driver);
  showDriver(
    'The new pod has:',
    await recreate(cluster, 'driver', driver, 'app=nvidia-driver-daemonset'),
  );

  step('Give the operator enough memory');
  say('On a large cluster, the operator is killed because its memory limit is too low.');
  showOperator('The old pod has the', operator);
  showOperator(
    'The new pod has the',
    await recreate(cluster, 'operator', operator, 'name=gpu-operator'),
  );

  step('Refuse a ClusterPolicy that cannot work');
  say(await kubectl(cluster, `create -f ${incident('bad-policy')}`, 1));
}
