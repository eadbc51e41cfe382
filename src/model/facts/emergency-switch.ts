import { DISABLED_LABEL } from '../api/names.ts';
import { type Facts, sole } from './facts.ts';

/** Whether an admin has switched gpu-gate off. The API server then creates pods without our changes. */
export const isDisabled = ({ namespaces }: Facts<'namespaces'>): boolean =>
  sole(namespaces)?.metadata.labels?.[DISABLED_LABEL] === 'true';
