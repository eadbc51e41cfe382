// Installs release 0.1.0, upgrades it to this checkout, and rolls it back.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { pathTo } from '../../../dev/cluster/objects.ts';
import { GPU_GATE, projectPath, succeeded, waitFor } from '../../../dev/cluster/programs.ts';
import { CHART } from '../../../dev/cluster/release.ts';
import { ignoring } from '../../../src/io/client/client.ts';
import { BUNDLE_KEYS } from '../../../src/model/api/names.ts';
import { describeCluster, eventually } from '../cluster.ts';
import { healingSteps } from '../healing.ts';
import { Kubelets } from '../kubelet.ts';
import { NAMESPACE, PROXY } from '../objects.ts';
import { APPS, operatorSet } from '../stack.ts';
import { crashing, running } from '../statuses.ts';
import { Admissions, answersOf } from './admissions.ts';
import {
  nodeFor,
  objectsBeforeInstall,
  type Operands,
  OPERATORS_DAEMON_SETS,
  OVERRIDES,
  STORED_POLICY,
  valuesFor,
} from './installation.ts';
import { releasedVersion, type Version } from './released.ts';
import { upgradeSteps } from './steps.ts';
import { Disruptions, missingFiles, storedObjects } from './stored.ts';

const CURRENT: Version = {
  number: JSON.parse(readFileSync(projectPath('package.json'), 'utf8')).version,
  chart: CHART,
  program: GPU_GATE,
};

const TIMEOUT_MS = 400_000;

interface Scenario {
  operands: Operands;
  helm: 'helm' | 'helm3';
  /** Each flag gets one upgrade and one rollback. */
  flags: ('--values' | '--reuse-values' | '--reset-then-reuse-values')[];
}

export function describeUpgrade({ operands, helm: helmName, flags }: Scenario) {
  describeCluster(`an upgrade from 0.1.0, with operands: ${operands} (${helmName})`, (cluster) => {
    const { release } = cluster;
    const values = valuesFor(operands);
    const kubelets = new Kubelets();
    const disruptions = new Disruptions();
    const admissions = new Admissions(cluster);
    const steps = upgradeSteps(cluster, operands, admissions);
    const { podOf, successorOf, setStatus } = healingSteps(cluster);
    let released: Version;
    let nodes = 0;
    const podsOnNode = operands === 'builtin' ? 6 : OPERATORS_DAEMON_SETS.length;

    const helm = async (...args: string[]) =>
      succeeded(await cluster.helm([...args, '-n', NAMESPACE], '', inject('tools')?.[helmName]));
    const valuesFile = () => cluster.write('values.json', JSON.stringify(values));

    /** The new node's pods get their stamps from the release that runs now. */
    async function addNode() {
      const name = `gpu-${++nodes}`;
      await cluster.put(nodeFor(operands, name));
      await eventually(
        () =>
          expect(kubelets.started.filter((each) => each.endsWith(name))).toHaveLength(podsOnNode),
        60_000,
      );
    }

    /** The first pods came before the patch had been tried, and before the site had its bundle. */
    async function renewFirstPods() {
      await eventually(async () => {
        const { driver, remoteDriver } = await answersOf(cluster, operands);
        expect(driver.spec.hostAliases).toBeDefined();
        expect(JSON.stringify(remoteDriver)).toContain('gpu-gate-ca-');
      }, 60_000);
      kubelets.started = [];
      const pods = (await cluster.pods()).filter(({ spec }) => spec.nodeName);
      for (const pod of pods) await cluster.remove(pod).catch(ignoring(404));
      await eventually(() => expect(kubelets.started).toHaveLength(nodes * podsOnNode), 60_000);
    }

    async function killOperatorOnce() {
      const pod = await podOf('gpu-operator');
      await cluster.remove(pod);
      const admitted = await successorOf(pod);
      await setStatus(admitted, crashing(admitted, 'OOMKilled'));
      const raised = await successorOf(admitted);
      expect(raised.spec.containers[0].resources.limits.memory).toBe('2Gi');
      await setStatus(raised, running(raised));
      if (operands === 'nvidia') return;
      await cluster.client.merge(pathTo(operatorSet()), { spec: { replicas: 0 } });
      await waitFor('the operator to go', async () => !(await cluster.get(raised)));
    }

    async function changeTo(version: Version, ...helmArgs: string[]) {
      const before = await storedObjects(cluster);
      await helm(...helmArgs);
      await steps.runAsItIs();
      release.program = version.program;
      await steps.rollOut('serve');
      await steps.runAsItIs();
      await steps.rollOut('controller');
      await steps.untilControllerActs();
      await addNode();
      await steps.runAsItIs();
      // Otherwise no pod would mount a file that a rollback could take away.
      expect
        .soft(JSON.stringify(await podOf(APPS.driver, 'gpu-3')))
        .toContain(BUNDLE_KEYS.aptSystemStore);

      expect.soft([...admissions.failures]).toEqual([]);
      expect.soft([...disruptions.seen]).toEqual([]);
      expect.soft(await missingFiles(cluster)).toEqual([]);
      delete before['PolicyOverride/edited'];
      expect.soft(await storedObjects(cluster)).toMatchObject(before);
      expect(JSON.parse(await helm('get', 'values', 'gpu-gate', '-o', 'json'))).toEqual(values);
      const { spec } = await cluster.get(
        `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/gpu-gate-serve`,
      );
      expect(spec.template.spec.containers[0].image).toBe(
        `${values.image.repository}:${version.number}`,
      );
      const metrics = await steps.controllerMetrics();
      expect.soft(metrics).toMatch(/^gpugate_canary_success.* 1$/m);
      expect.soft(metrics.match(/^gpugate_stale_pods.* [1-9].*/gm)).toBeNull();
    }

    beforeAll(async () => {
      released = await releasedVersion();
      await cluster.put(...(await objectsBeforeInstall(operands)));
      await helm('install', 'gpu-gate', released.chart, '--values', valuesFile());
      release.program = released.program;
      await release.start();
      await eventually(() => cluster.put(...OVERRIDES), 60_000);
      await killOperatorOnce();
      await eventually(() => cluster.put(STORED_POLICY), 60_000);
      if (operands === 'nvidia') await cluster.put(...OPERATORS_DAEMON_SETS);
      kubelets.statusOf = (pod) => running(pod);
      kubelets.start(cluster);
      await addNode();
      await addNode();
      await renewFirstPods();
      await steps.untilControllerActs();
    }, TIMEOUT_MS);
    afterAll(() => Promise.all([admissions.stop(), kubelets.stop(), disruptions.stop()]));

    test('release 0.1.0 has patched the pods with every setting', async () => {
      const answers = await answersOf(cluster, operands);
      expect(answers).toMatchObject({ approvedPolicy: 'accepted', otherPolicy: 'denied' });
      const proxy = operands === 'builtin' ? PROXY : 'gpu-gate-openshift-proxy';
      for (const [pod, words] of [
        [answers.driver, proxy],
        [await podOf(APPS.driver, 'gpu-1'), proxy],
        [answers.remoteDriver, 'site-proxy'],
        [await podOf(APPS.driver, 'gpu-2'), 'site-proxy'],
      ]) {
        for (const word of [words, 'gpu-gate-ca', 'NODE_IP', '192.0.2.9'])
          expect(JSON.stringify(pod.spec)).toContain(word);
      }
      disruptions.start(cluster);
      admissions.start(operands, answers);
    });

    for (const flag of flags) {
      test(
        `helm upgrade ${flag} disturbs nothing`,
        () => {
          const file = flag === '--values' ? [valuesFile()] : [];
          return changeTo(CURRENT, 'upgrade', 'gpu-gate', CHART, flag, ...file);
        },
        TIMEOUT_MS,
      );
      test(
        `helm rollback after ${flag} disturbs nothing`,
        () => changeTo(released, 'rollback', 'gpu-gate'),
        TIMEOUT_MS,
      );
    }
  });
}
