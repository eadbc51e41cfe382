// Finds the misspelt fields of a release. The API server or the tool drops such a field, and the
// chart is then installed without those values.
import type { Field } from '../../../base/data/field.ts';
import { misspeltName } from '../helm/intended-key.ts';
import type { Ignored } from '../helm/release.ts';
import { areNvidiaValues } from '../nvidia-values.ts';
import type { Document } from './document.ts';
import { ignoredField } from './misplaced.ts';

export interface KnownFields {
  /** The fields that choose the chart or its values. */
  read: readonly string[];
  /** The other fields that look like one of those, or that have the word "value" in their name. */
  similar?: readonly string[];
}

/** A tool can gain fields. So an unknown field is reported only if it looks like a slip, or holds values. */
export function misspeltFields(
  document: Document,
  mapping: Field,
  { read, similar = [] }: KnownFields,
): Ignored[] {
  return mapping.entries
    .filter(([name]) => !read.includes(name) && !similar.includes(name))
    .flatMap(([name, field]) => {
      const meant = misspeltName(name, read);
      const holdsValues =
        (/value/i.test(name) && typeof field.value !== 'boolean') || areNvidiaValues(field.value);
      if (meant === undefined && !holdsValues) return [];
      return ignoredField(document, field, {
        message: `There is no such field at this place, so it has no effect on the chart.${meant ? ` Did you mean ${meant}?` : ''}`,
        fix: meant
          ? `Write ${meant} instead.`
          : 'Correct the name or the indentation of the field, or remove the field.',
      });
    });
}

export const misspeltInItems = (document: Document, list: Field, known: KnownFields): Ignored[] =>
  list.items.flatMap((item) => misspeltFields(document, item, known));
