import { NAMESPACE, object } from './objects.ts';

/** A ControllerRevision of a DaemonSet. By default, its hash is its number. */
export const revision = (number, { metadata }, hash = String(number)) =>
  object(
    'apps/v1',
    'ControllerRevision',
    `revision-${number}`,
    { revision: number },
    {
      namespace: NAMESPACE,
      labels: { 'controller-revision-hash': hash },
      ownerReferences: [{ kind: 'DaemonSet', uid: metadata.uid, controller: true }],
    },
  );
