// Writes the files that are derived from the schemas, the rules and the version.
// With --check it only says which have drifted.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { compile, type JSONSchema } from 'json-schema-to-typescript';
import { format, resolveConfig } from 'prettier';
import project from '../package.json';
import valuesSchema from '../schemas/chart-values.schema.json';
import overrideSchema from '../schemas/policy-override.schema.json';
import { RULES } from '../src/core/validation/catalogue.ts';
import { VALUES_RULES } from '../src/core/validation/values-rules.ts';
import { nvidiaValuesSchema } from './chart/values-schema.ts';
import { crdTemplate } from './crd.ts';
import { operandModules } from './operand-modules.ts';
import { REFERENCE_TABLES } from './reference-pages.ts';
import { filesWithVersion, withVersion } from './release/version.ts';

const ruleIds = [...RULES, ...VALUES_RULES].map(({ id }) => id);

const rewritten = (
  schema: object,
  rewrite: (key: string, value: object) => unknown,
): Record<string, unknown> =>
  JSON.parse(JSON.stringify(schema), rewrite) as Record<string, unknown>;

/** Titles word our error messages and bounds would become tuples; neither belongs in a type. */
const forTypes: JSONSchema = rewritten(overrideSchema, (key, value) => {
  if (key === 'value' && !('type' in value)) return { ...value, tsType: 'unknown' };
  return ['title', 'minItems', 'maxItems'].includes(key) ? undefined : value;
});

const settingsForHelm = rewritten(overrideSchema, (key, value) => {
  // Helm prints a value that misses its pattern, so the chart checks the proxy URLs in a template.
  if (/^https?Proxy$/.test(key)) return { ...value, pattern: undefined };
  if (key === 'rules') return { ...value, propertyNames: { enum: ruleIds } };
  return ['$schema', 'priority', 'match'].includes(key) ? undefined : value;
});

const outputs: Record<string, string> = {
  'src/model/api/override.generated.ts': await compile(forTypes, 'OverrideSpec', {
    bannerComment: '// Generated from schemas/policy-override.schema.json by `npm run generate`.',
  }),
  // Settings name rules, and rules read settings, so the settings cannot import the rules.
  'src/model/api/rule-ids.generated.ts': `// Generated from src/core/validation/ by \`npm run generate\`.
    export const RULE_IDS: readonly string[] = ${JSON.stringify(ruleIds)};`,
  'src/core/operands/modules.generated.ts': operandModules(),
  'schemas/nvidia-values.schema.json': JSON.stringify(nvidiaValuesSchema()),
  'charts/gpu-gate/templates/crd.yaml': crdTemplate(rewritten(overrideSchema, (_, value) => value)),
  'charts/gpu-gate/values.schema.json': JSON.stringify({
    ...valuesSchema,
    description: 'Generated from schemas/ by `npm run generate`.',
    properties: { settings: settingsForHelm, ...valuesSchema.properties },
  }),
};

for (const [page, table] of Object.entries(REFERENCE_TABLES)) {
  outputs[page] = readFileSync(page, 'utf8').replace(
    /(?<=<!-- generated -->).*(?=<!-- \/generated -->)/s,
    () => `\n\n${table}\n\n`,
  );
}

for (const file of filesWithVersion()) {
  const text = outputs[file] ?? readFileSync(file, 'utf8');
  const current = withVersion(text, project.version);
  if (current !== text) outputs[file] = current;
}

for (const [filepath, text] of Object.entries(outputs)) {
  const formatted = await format(text, { ...(await resolveConfig(filepath)), filepath });
  if (existsSync(filepath) && readFileSync(filepath, 'utf8') === formatted) continue;
  if (process.argv.includes('--check')) {
    console.error(`${filepath} is out of date; run "npm run generate".`);
    process.exitCode = 1;
  } else {
    writeFileSync(filepath, formatted);
  }
}
