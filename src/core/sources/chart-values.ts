import chartSchema from '../../../schemas/chart-values.schema.json';
import { InputError } from '../../base/data/errors.ts';
import { isRecord, valueAt } from '../../base/data/json.ts';
import { didYouMean, quote } from '../../base/data/text.ts';
import type { Settings } from '../../model/api/override.ts';
import type { Namespaces } from '../../model/facts/kinds.ts';
import { parseSettings } from '../settings/check-settings.ts';

/** The facts that a values file of our chart gives. */
export interface ChartValues {
  settings: Settings;
  isBuiltIn: boolean;
  /** `controller.replacePods` */
  replacePods?: string;
  /** `controller.renewDrivers` */
  renewDrivers?: boolean;
  namespaces: Partial<Namespaces>;
}

/** Under which an umbrella chart has our values. */
const CHART_NAME = 'gpu-gate';
const KEYS = ['settings', ...Object.keys(chartSchema.properties)];

const nameIn = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

/** @throws InputError, also for another chart's values, which would pass as having no settings */
export function parseValues(all: Record<string, unknown>): ChartValues {
  const values = isRecord(all[CHART_NAME]) ? all[CHART_NAME] : all;
  const stranger = Object.keys(values).find((key) => !KEYS.includes(key));
  if (stranger === 'proxy' || stranger === 'trustedCA')
    throw new InputError(`${stranger} belongs under "settings".`);
  if (stranger !== undefined)
    throw new InputError(
      `${quote(stranger)} is no value of gpu-gate's chart.${didYouMean(stranger, KEYS)}`,
    );
  return {
    settings: parseSettings(values.settings ?? {}),
    isBuiltIn: valueAt(values, ['controller', 'operands']) === 'builtin',
    replacePods: nameIn(valueAt(values, ['controller', 'replacePods'])),
    renewDrivers: valueAt(values, ['controller', 'renewDrivers']) === true,
    namespaces: {
      operand: nameIn(values.operandNamespace),
      operator: nameIn(values.operatorNamespace),
    },
  };
}
