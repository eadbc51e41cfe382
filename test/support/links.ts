import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const anchorsOf = (file: string) =>
  [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The links of a Markdown page that lead to no file, or to no heading. */
export function brokenLinks(root: string, page: string) {
  const path = join(root, page);
  return [...readFileSync(path, 'utf8').matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)]
    .filter(([, file, anchor]) => {
      const target = file ? join(dirname(path), file) : path;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    })
    .map(([link]) => `${page}: ${link}`);
}
