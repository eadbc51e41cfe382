import { NAMESPACE, object } from './objects.ts';

/** A ControllerRevision of a DaemonSet. Its hash is its number. */
export const revision = (number, { metadata }) =>
  object(
    'apps/v1',
    'ControllerRevision',
    `revision-${number}`,
    { revision: number },
    {
      namespace: NAMESPACE,
      labels: { 'controller-revision-hash': String(number) },
      ownerReferences: [{ kind: 'DaemonSet', uid: metadata.uid, controller: true }],
    },
  );
