// The image that the values of gpu-gate's own chart name.
import project from '../../../package.json';
import { Field } from '../../base/data/field.ts';
import { printed } from './helm/go-values.ts';
import type { Located } from './manifest.ts';

export const OWN_CHART = 'gpu-gate';

export interface OwnImage extends Located {
  image: string;
  pullSecrets: string[];
}

/** Where the chart comes from. What is unknown is taken from the release of this program. */
interface OwnChart {
  version?: string;
  /** The chart's name, path or URL. */
  chart?: string;
  repository?: string;
}

/** A release puts the chart at HOST/PATH/charts/gpu-gate, and the image at HOST/PATH/gpu-gate. */
function defaultRepository({ chart = '', repository = '' }: OwnChart): string {
  const url = chart.startsWith('oci://') ? chart : repository;
  // Argo CD names an OCI registry without a scheme.
  const [, registry] =
    /^(?:oci:\/\/)?([^/@]+(?:\/[^/]+)*?)\/charts(?:\/gpu-gate)?\/?$/.exec(url) ?? [];
  return registry ? `${registry}/${OWN_CHART}` : project.config.imageRepository;
}

export function ownImageIn(values: unknown, { locate }: Located, from: OwnChart = {}): OwnImage {
  const root = new Field(values);
  const own = root.get(OWN_CHART).exists ? root.get(OWN_CHART) : root;
  const part = (key: string): string | undefined => {
    const { value } = own.get(`image.${key}`);
    return value ? printed(value) : undefined;
  };
  const digest = part('digest');
  const pin = digest ? `@${digest}` : `:${part('tag') ?? from.version ?? project.version}`;
  return {
    image: (part('repository') ?? defaultRepository(from)) + pin,
    pullSecrets: own.get('imagePullSecrets').items.map((item) => item.get('name').text),
    locate,
  };
}
