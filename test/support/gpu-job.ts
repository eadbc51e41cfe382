// Pods of users that hold a GPU.
import { object } from './objects.ts';
import { running } from './statuses.ts';

export const inDefault = (apiVersion, kind, name, fields) =>
  object(apiVersion, kind, name, fields, { namespace: 'default' });

export function job(
  name,
  nodeName,
  spec = {},
  resources: object = { limits: { 'nvidia.com/gpu': 1 } },
) {
  const containers = [{ name: 'job', image: 'job', resources }];
  const pod = inDefault('v1', 'Pod', name, {
    spec: { nodeName, terminationGracePeriodSeconds: 0, containers, ...spec },
  });
  return { ...pod, status: running(pod) };
}
