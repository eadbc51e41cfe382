// Sees every change of every pod in order, and notes each one that a controller must never make.
import { targetNodeName } from '../../src/model/nvidia/node.ts';
import { identifyOperand, isSandboxManager } from '../../src/model/nvidia/operand.ts';
import { UPGRADE_STATE } from './builtin.ts';
import type { TestCluster } from './cluster.ts';
import { watchNodesAndPods } from './cluster-watch.ts';
import { ownsGpus } from './kubelet.ts';
import { isDriverPod } from './pools.ts';

const isDriverOrVgpuManager = (pod) => isDriverPod(pod) || identifyOperand(pod) === 'vgpu-manager';

export class DriverWatch {
  readonly faults: string[] = [];
  /** The names of the GPU jobs that must be protected. A test takes a job out before it ends it. */
  readonly jobs = new Set<string>();
  /** The node of each virtual machine that must be protected, by the name of its pod. */
  readonly machines = new Map<string, string>();
  startedMachines = 0;
  stoppedManagers = 0;
  evictedJobs = 0;
  stoppedDrivers = 0;
  readonly #pods = new Map<string, any>();
  readonly #nodes = new Map<string, any>();
  #stop: (() => Promise<void>) | undefined;

  start(cluster: TestCluster) {
    this.#stop = watchNodesAndPods(cluster, {
      onNode: (node) => this.#nodes.set(node.metadata.name, node),
      onPod: (type, pod) => this.#see(type, pod),
      onFailure: (text) => this.faults.push(text),
    });
  }

  /** Whether a node is at this step of its upgrade. */
  hasNodeAt(state: string) {
    return [...this.#nodes.values()].some(
      ({ metadata }) => metadata.labels[UPGRADE_STATE] === state,
    );
  }

  async stop() {
    await this.#stop?.();
  }

  #checkMachines(pod, onNode, { starts, stops }) {
    const { name, labels } = pod.metadata;
    if (starts && labels?.['kubevirt.io']) this.startedMachines++;
    if (stops && this.machines.has(name)) this.faults.push(`${name} was evicted`);
    const operand = identifyOperand(pod);
    if (!operand) return;
    const owners = onNode.filter((each) => each.spec.nodeName && ownsGpus(each));
    if (starts && ownsGpus(pod) && owners.length > 1)
      this.faults.push(`${name} is a second driver or manager on ${pod.spec.nodeName}`);
    const isManager = isSandboxManager({ operand });
    if (stops && isManager) this.stoppedManagers++;
    const takesGpus = ownsGpus(pod) ? [starts, stops].some(Boolean) : starts && isManager;
    const isHit = ({ metadata }) =>
      this.machines.has(metadata.name) || (isManager && this.jobs.has(metadata.name));
    if (takesGpus && onNode.some(isHit))
      this.faults.push(
        `${name} ${stops ? 'stopped' : 'started'} under a machine or job on ${pod.spec.nodeName}`,
      );
  }

  #see(type, pod) {
    const { uid, name, deletionTimestamp } = pod.metadata;
    const before = this.#pods.get(uid);
    if (type === 'delete') this.#pods.delete(uid);
    else this.#pods.set(uid, pod);
    const nodeName = targetNodeName(pod) ?? '';
    const onNode = [...this.#pods.values()].filter((each) => targetNodeName(each) === nodeName);
    // A pod counts from its creation until it is gone, also while it is not scheduled.
    if (!before && isDriverOrVgpuManager(pod) && onNode.filter(isDriverOrVgpuManager).length > 1)
      this.faults.push(`${name} is a second driver pod for ${nodeName}`);

    const stops = (type === 'delete' || deletionTimestamp) && !before?.metadata.deletionTimestamp;
    if (pod.spec.nodeName)
      this.#checkMachines(pod, onNode, { starts: !before?.spec.nodeName, stops });
    if (!stops || !pod.spec.nodeName) return;
    const { metadata, spec } = this.#nodes.get(nodeName);
    const state = spec.unschedulable ? metadata.labels[UPGRADE_STATE] : 'not cordoned';
    if (this.jobs.delete(name)) {
      this.evictedJobs++;
      if (state !== 'pod-deletion-required') this.faults.push(`${name} was evicted at: ${state}`);
    }
    if (!isDriverPod(pod)) return;
    this.stoppedDrivers++;
    // The upgrade policy restarts a pod under jobs only if the driver stays loaded.
    const staysLoaded =
      state === 'pod-restart-required' && metadata.annotations['gpugate.dev/upgrade-kept-digest'];
    if (!staysLoaded && onNode.some((each) => this.jobs.has(each.metadata.name)))
      this.faults.push(`${name} was stopped under a GPU job on ${nodeName} at: ${state}`);
  }
}
