import type { KubeClient } from '../../../io/client/client.ts';
import { inParallel } from '../../../io/runtime/parallel.ts';
import { podNames } from '../../../model/nvidia/gpu-jobs.ts';
import { gpuJobsOn } from '../node-pods.ts';

/** Checking a node costs one list request, and a job can run for weeks, so checks are limited. */
const NODES_AT_A_TIME = 20;

/** Finds the nodes on which no GPU job runs. */
export class IdleNodes {
  readonly #client: KubeClient;
  readonly #recheckMs: number;
  readonly #findJobs: typeof gpuJobsOn;
  #checks = new Map<string, { at: number; jobs: string }>();

  constructor(client: KubeClient, recheckMs: number, findJobs = gpuJobsOn) {
    this.#client = client;
    this.#recheckMs = recheckMs;
    this.#findJobs = findJobs;
  }

  /** The names of the pods that the last check of the node found. */
  jobsOn(name: string): string | undefined {
    return this.#checks.get(name)?.jobs;
  }

  /**
   * Returns the nodes that are idle now. A node that was not checked this time counts as busy.
   *
   * @param newAtATime how many nodes may be checked now, if they have never been checked
   */
  async among(names: readonly string[], newAtATime = NODES_AT_A_TIME): Promise<Set<string>> {
    const asked = new Set(names);
    this.#checks = new Map([...this.#checks].filter(([name]) => asked.has(name)));
    const checkedAt = (name: string): number => this.#checks.get(name)?.at ?? 0;
    const due = [...asked]
      .filter((name) => Date.now() - checkedAt(name) >= this.#recheckMs)
      .sort((a, b) => checkedAt(a) - checkedAt(b))
      .filter((name, index) => index < (this.#checks.has(name) ? NODES_AT_A_TIME : newAtATime));
    return this.#check(due);
  }

  /**
   * Whether all these nodes are idle now. They are checked together only after `among` has found
   * each of them idle, because `among` spreads its checks over time.
   */
  async areAll(names: readonly string[]): Promise<boolean> {
    if (!names.every((name) => this.jobsOn(name) === '')) return false;
    const idle = await this.#check(names);
    return names.every((name) => idle.has(name));
  }

  async #check(names: readonly string[]): Promise<Set<string>> {
    const idle = new Set<string>();
    await inParallel(names, async (name) => {
      const jobs = await this.#findJobs(this.#client, name);
      if (jobs.length === 0) idle.add(name);
      this.#checks.set(name, { at: Date.now(), jobs: podNames(jobs) });
    });
    return idle;
  }
}
