// Writes the files that users download.
import { createHash } from 'node:crypto';
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import type { Image } from './image.ts';
import { type Release, repositoriesIn } from './release.ts';
import { editJson } from './source.ts';
import { CHART_FOLDER } from './version.ts';

export const CHECKSUMS = 'SHA256SUMS';

export interface Chart {
  archive: string;
  /** The content of Chart.yaml. */
  metadata: unknown;
}

/** It keeps the file's comments. @returns the new content */
function setInYaml(file: string, path: readonly string[], value: string): unknown {
  const document = parseDocument(readFileSync(file, 'utf8'));
  document.setIn(path, value);
  writeFileSync(file, document.toString({ lineWidth: 0 }));
  return document.toJS();
}

/** templates/_helpers.tpl explains why the digest is in Chart.yaml. */
export function nameImageInChart(folder: string, repository: string, digest: string): unknown {
  setInYaml(join(folder, 'values.yaml'), ['image', 'repository'], repository);
  const path = ['annotations', 'gpugate.dev/image'];
  return setInYaml(join(folder, 'Chart.yaml'), path, `${repository}@${digest}`);
}

export function packChart(release: Release, digest: string): Chart {
  const { programs, flags, version, source, scratch, output } = release;
  const folder = join(source, CHART_FOLDER);
  const metadata = nameImageInChart(folder, repositoriesIn(flags.registry).image, digest);
  copyFileSync(join(source, 'LICENSE'), join(folder, 'LICENSE'));
  programs.helm(['package', folder, '--destination', scratch]);
  // Helm and npm would give their archives the same name.
  const archive = join(output, `gpu-gate-${version}-chart.tgz`);
  copyFileSync(join(scratch, `gpu-gate-${version}.tgz`), archive);
  return { archive, metadata };
}

export function packCommand({ programs, source, output }: Release, bundle: string): void {
  cpSync(join(bundle, 'dist'), join(source, 'dist'), { recursive: true });
  // The bundle has all the code. So an install needs no network, and adds nothing that the SBOM lacks.
  const unused = { scripts: undefined, dependencies: undefined, devDependencies: undefined };
  editJson(join(source, 'package.json'), (project) => ({ ...project, ...unused }));
  programs.npm(['pack', '--pack-destination', output], { cwd: source });
}

export function writeSboms(release: Release, bundle: string, { layout, digest }: Image): void {
  const { programs, flags, version, scratch, output } = release;
  copyFileSync(join(bundle, 'dist/sbom.cdx.json'), join(output, `gpu-gate-${version}.cdx.json`));
  const env = {
    ...process.env,
    SYFT_CHECK_FOR_APP_UPDATE: 'false',
    SYFT_FILE_METADATA_SELECTION: 'none',
  };
  for (const platform of flags.platform) {
    const name = `gpu-gate-${version}-image-${platform.replace('/', '-')}`;
    // syft cannot read a layout that has several platforms.
    const single = join(scratch, name);
    const copy = ['cp', '--from-oci-layout', '--to-oci-layout', `--platform=${platform}`];
    programs.oras([...copy, `${layout}@${digest}`, `${single}:${version}`]);
    const options = [
      // By default, syft reads neither the bundle's own SBOM, nor the packages of a base made with conda.
      '--select-catalogers=+sbom-cataloger,+conda-meta-cataloger',
      `--source-name=${repositoriesIn(flags.registry).image}`,
      `--source-version=${version}`,
      `--output=cyclonedx-json=${join(output, `${name}.cdx.json`)}`,
    ];
    programs.syft(['scan', `oci-dir:${single}`, ...options], { env });
  }
}

/** In the format of sha256sum. */
export function writeChecksums({ output }: Release): void {
  const lineOf = (name: string): string =>
    `${createHash('sha256')
      .update(readFileSync(join(output, name)))
      .digest('hex')}  ${name}\n`;
  writeFileSync(join(output, CHECKSUMS), readdirSync(output).sort().map(lineOf).join(''));
}
