// A kustomization's `helmCharts`.
import type { Field } from '../../../base/data/field.ts';
import { patchesPolicy } from '../policy-patches.ts';
import { BUILD_OVERLAY } from '../unchecked.ts';
import type { Document } from './document.ts';
import { type Installation, type ValuesSource, versionAt } from './installation.ts';
import { valuesAt, valuesBeside } from './layers.ts';
import { misspeltFields } from './misspelt.ts';
import { patchesIn, unresolvedPatch } from './patches.ts';
import type { Repository } from './repository.ts';

const FIELDS = {
  read: ['version', 'valuesFile', 'valuesInline', 'valuesMerge', 'additionalValuesFiles'],
};

function sourcesOf(repository: Repository, document: Document, chart: Field): ValuesSource[] {
  const file = chart.get('valuesFile');
  const ofFile = file.exists ? valuesBeside(repository, document, file) : [];
  const inline = valuesAt(document, chart.get('valuesInline'));
  const mode = inline.length > 0 ? chart.get('valuesMerge').text : '';
  return [
    ...(mode === 'merge'
      ? [...inline, ...ofFile]
      : [...(mode === 'replace' ? [] : ofFile), ...inline]),
    ...chart
      .get('additionalValuesFiles')
      .items.flatMap((each) => valuesBeside(repository, document, each)),
    ...misspeltFields(document, chart, FIELDS),
    ...[document.root, ...patchesIn(document)]
      .filter((patch) => patchesPolicy(patch, [{ name: 'cluster-policy' }]))
      .map((patch) =>
        unresolvedPatch(
          repository,
          document,
          patch,
          `this patch changes the chart's policy. ${BUILD_OVERLAY}`,
        ),
      ),
  ];
}

export const kustomizeInstallations = (
  repository: Repository,
  document: Document,
): Installation[] =>
  document.root.get('helmCharts').items.map((at) => {
    const chart = at.get('name').text;
    const home = document.root.get('helmGlobals.chartHome').text || 'charts';
    return {
      document,
      at,
      chart,
      repository: at.get('repo').text,
      chartFile: at.get('repo').exists
        ? undefined
        : repository.files.beside(document.file, `${home}/${chart}/Chart.yaml`),
      version: versionAt(document, at.get('version')),
      namespace: at.get('namespace').text || document.root.get('namespace').text,
      sources: () => sourcesOf(repository, document, at),
    };
  });
