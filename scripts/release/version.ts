// package.json has the version. `npm run generate` copies it to the places that this file knows.
import { readdirSync } from 'node:fs';

export const CHART_FOLDER = 'charts/gpu-gate';

const VERSION = String.raw`\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)[.\d]*\d)?`;
/** The text that comes before the version. */
const PLACES = [
  '^(?:version|appVersion): (?=.*\\n(?:appVersion|kubeVersion):)',
  '/gpu-gate:',
  '\\bgpu-gate-',
  '/charts/gpu-gate --version ',
];
const MENTION = new RegExp(`(${PLACES.join('|')})${VERSION}`, 'gm');

export const isReleasable = (version: string): boolean => new RegExp(`^${VERSION}$`).test(version);

export const filesWithVersion = (): string[] => [
  `${CHART_FOLDER}/Chart.yaml`,
  'README.md',
  ...readdirSync('docs').map((name) => `docs/${name}`),
];

export const withVersion = (text: string, version: string): string =>
  text.replace(MENTION, (_, before: string) => before + version);
