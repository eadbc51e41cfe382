// What to do about a file in a folder that cannot be parsed. Most such files are not ours.
import { textsIn } from '../../base/data/json.ts';
import { parseYaml } from '../../base/data/yaml.ts';
import { baseNameOf } from './gitops/document.ts';
import type { Files } from './gitops/repository.ts';
import type { Input } from './manifest.ts';
import { isTemplateText, mayMakePolicy, type Unchecked } from './unchecked.ts';

/** Half of a saved cluster would look like a cluster that lacks objects. */
const SAVED = /creationTimestamp["']?: *["']?\d/;
const FACT = /^kind: *(?:[Cc]onfig[Mm]ap|[Ss]ecret|[Nn]ode)\b|^kind:[^]*nvidia/m;

/** Kustomize reads only the files that it is told to read. */
function isLeftOutByKustomize(file: string, files: Files): boolean {
  const name = baseNameOf(file);
  const kustomization = parseYaml(
    files.textOf(files.beside(file, 'kustomization.yaml'), file) ?? '',
  );
  if ('problem' in kustomization || kustomization.length === 0) return false;
  return !textsIn(kustomization[0]?.value).some((text) => text.includes(name));
}

/**
 * @returns the files that may matter. `uncheckedIn` reports the templates.
 * @throws InputError if a file that is in use holds a policy, a release or a saved cluster
 */
export function unparsedIn({ templates }: Input, files: Files): Unchecked[] {
  return templates.flatMap(({ file, text, problem }) => {
    if (!problem || (isTemplateText(text) && !SAVED.test(text))) return [];
    const isOurs = SAVED.test(text) || mayMakePolicy(text, file);
    if (isOurs && !isLeftOutByKustomize(file, files)) throw problem;
    return isOurs || text === '' || (FACT.test(text) && !text.includes('${'))
      ? {
          file,
          line: 1,
          message: `a file is left out, because it cannot be read: ${problem.message}`,
        }
      : [];
  });
}
