import type { Flags } from './flags.ts';
import type { Programs } from './programs.ts';

/** What the steps of one release share. */
export interface Release {
  flags: Flags;
  programs: Programs;
  version: string;
  commit: string;
  /** A temporary folder. */
  scratch: string;
  /** A temporary copy of the commit. The steps write the addresses of the release into it. */
  source: string;
  /** The folder for the files that users download. */
  output: string;
}

export const repositoriesIn = (registry: string): Record<'image' | 'chart' | 'files', string> => ({
  image: `${registry}/gpu-gate`,
  chart: `${registry}/charts/gpu-gate`,
  files: `${registry}/files/gpu-gate`,
});
