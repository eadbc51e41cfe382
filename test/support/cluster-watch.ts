import { NODES, PODS } from '../../src/base/kubernetes/resources.ts';
import { watch } from '../../src/io/client/watch.ts';
import type { TestCluster } from './cluster.ts';

/** Passes on every change of every node and pod. Returns a function that stops the watches. */
export function watchNodesAndPods({ client }: TestCluster, { onNode, onPod, onFailure }) {
  const stop = new AbortController();
  const follow = (type, change) =>
    watch<any>(
      client,
      type,
      {
        trim: (object) => object,
        replace: (objects = []) => objects.forEach((object) => change('put', object)),
        change,
        fail: (error) => onFailure(`The watch failed: ${String(error)}`),
      },
      stop.signal,
    );
  const running = Promise.all([follow(NODES, (_, node) => onNode(node)), follow(PODS, onPod)]);
  return async () => {
    stop.abort();
    await running;
  };
}
