// Kustomize's `replacements`, which copy a field of one object into other objects.
import { Field } from '../../../base/data/field.ts';
import { mayMatch } from '../policy-patches.ts';
import { BUILD_OVERLAY } from '../unchecked.ts';
import type { Unresolved } from '../helm/release.ts';
import { type Document, isKustomization, nameOf } from './document.ts';
import { unresolvedAt } from './installation.ts';
import { contentOfFile, contentOfGenerator, generatorsIn } from './kustomizations.ts';
import { type PatchTarget, selects } from './patch-target.ts';
import type { Repository } from './repository.ts';

/** An entry of `replacements` is one replacement, or names a file with one or with a list. */
function replacementsAt({ files }: Repository, holder: Document, entry: Field): Field[] {
  if (!entry.get('path').exists) return [entry];
  const content = contentOfFile(files, holder.file, entry.get('path').text);
  return Array.isArray(content) ? new Field(content.flat()).items : [];
}

/** What a replacement copies is a part of it, so that `plan` sees a change of the source. */
function sourceOfReplacement(repository: Repository, replacement: Field): unknown {
  const source = replacement.get('source');
  const isNamed = (name: string): boolean => mayMatch(source.get('name'), name);
  if (!source.exists) return [];
  return repository.documents.flatMap((each) =>
    isKustomization(each)
      ? generatorsIn(each)
          .filter((generator) => isNamed(generator.get('name').text))
          .map((generator) => contentOfGenerator(repository.files, each, generator))
      : isNamed(nameOf(each)) && mayMatch(source.get('kind'), each.root.get('kind').text)
        ? [each.root.value]
        : [],
  );
}

const hasReplacements = ({ root }: Document): boolean => root.get('replacements').exists;

export function replacementsOf(repository: Repository, target: PatchTarget): Unresolved[] {
  const message = `this replacement changes ${target.kind}/${target.name}. ${BUILD_OVERLAY}`;
  return repository.kustomizationsAround(target.document, hasReplacements).flatMap((holder) =>
    holder.root.get('replacements').items.flatMap((entry) => {
      const replacements = replacementsAt(repository, holder, entry).filter((each) =>
        each
          .get('targets')
          .items.some(
            (place) =>
              selects(repository, holder, place.get('select'), target) &&
              place.get('fieldPaths').texts.some((path) => !/^metadata\b|amespace$/.test(path)),
          ),
      );
      const content = replacements.map((each) => [
        each.value,
        sourceOfReplacement(repository, each),
      ]);
      return content.length > 0 ? { ...unresolvedAt(holder, entry, message), content } : [];
    }),
  );
}
