import renewalSchema from '../../../../schemas/renewal.schema.json';
import { derived } from '../../../base/data/derived.ts';
import { parseJson } from '../../../base/data/json.ts';
import { schemaChecker } from '../../../base/data/schema.ts';
import type { Node } from '../../../base/kubernetes/kubernetes.ts';
import { RENEWAL_ANNOTATION } from '../../../model/api/names.ts';

/** The last request for a node. It is stored on the node, so that no leader repeats it. */
export interface Renewal {
  state: 'requested' | 'replaced' | 'withdrawn' | 'failed';
  /** The uid of the stale pod. */
  pod: string;
  /** The stamp that the new pod should get. Empty once the new pod no longer lacks that stamp. */
  goal: string;
  at: string;
  /** How many upgrades the node has had since its settings were last steady for a long time. */
  count: number;
}

const checkRenewal = schemaChecker(renewalSchema);

export const renewalOf = derived(({ metadata }: Node): Renewal | undefined => {
  const text = metadata.annotations?.[RENEWAL_ANNOTATION];
  const renewal = text === undefined ? undefined : parseJson(text);
  return renewal && checkRenewal(renewal).length === 0 ? (renewal as Renewal) : undefined;
});

/** The change to a node's annotations. `undefined` removes the record. */
export const recording = (renewal: Renewal | undefined): Record<string, string | undefined> => ({
  [RENEWAL_ANNOTATION]: renewal && JSON.stringify(renewal),
});
