// Builds the Dockerfile with buildah. The result stays on this machine until all else is ready.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../src/base/data/errors.ts';
import { adviceOn } from './advice.ts';
import { ProgramFailure, SHOWN } from './programs.ts';
import type { Release } from './release.ts';

export interface Image {
  /** A folder in the OCI layout, with the images of all platforms. */
  layout: string;
  /** Of the index that lists the platforms. */
  digest: string;
}

// chroot needs no container runtime, so the build also works inside a container.
const BUILD = ['build', '--isolation=chroot', '--pull-never'];

/** @param platform by default, that of this machine. @returns the id of the local image */
function pullBase({ programs: { buildah }, flags, source }: Release, platform?: string): string {
  const dockerfile = readFileSync(join(source, 'Dockerfile'), 'utf8');
  const name = flags.baseImage ?? /^ARG BASE_IMAGE=(.+)$/m.exec(dockerfile)?.[1] ?? '';
  // An old copy would give the release old public root CAs, and old security fixes.
  const options = ['--quiet', '--policy=always', ...(platform ? [`--platform=${platform}`] : [])];
  let id: string;
  try {
    id = buildah(['pull', ...options, name]);
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    const mirror = flags.baseImage
      ? ''
      : ' If you have a mirror of that image, name it with --base-image.';
    throw new InputError(
      `The base image ${name} cannot be pulled. ${adviceOn(error.message, name)}${mirror}\n${error.message}`,
    );
  }
  // If the base has only one platform, buildah takes that one, whichever was asked for.
  const format = '--format={{.OCIv1.OS}}/{{.OCIv1.Architecture}}';
  const found = buildah(['inspect', '--type=image', format, id]);
  if (platform && found !== platform)
    throw new InputError(
      `The base image ${name} is for ${found}, not for ${platform}. Use another --base-image, or add --platform ${found}.`,
    );
  return id;
}

/** @returns the id of each platform's base image */
export const pullBases = (release: Release): Map<string, string> =>
  new Map(release.flags.platform.map((platform) => [platform, pullBase(release, platform)]));

/** The build reaches npm's registry as this machine does. */
function npmFlags({ programs: { npm } }: Release): string[] {
  const caFile = npm(['config', 'get', 'cafile']);
  const ca = caFile === 'null' ? process.env.NODE_EXTRA_CA_CERTS : caFile;
  return [
    `--build-arg=NPM_CONFIG_REGISTRY=${npm(['config', 'get', 'registry'])}`,
    ...(ca ? [`--secret=id=ca,src=${ca}`] : []),
  ];
}

/** @returns a folder with the files of the image's /app */
export function buildBundle(release: Release): string {
  const { buildah } = release.programs;
  const [folder, idFile] = [join(release.scratch, 'bundle'), join(release.scratch, 'bundle.id')];
  // This is the last pull, so the base's local name stays with the image of this machine's platform.
  const base = `--build-arg=BASE_IMAGE=${pullBase(release)}`;
  const results = ['--target=bundle', `--output=${folder}`, `--iidfile=${idFile}`];
  buildah([...BUILD, base, ...npmFlags(release), ...results, release.source], SHOWN);
  buildah(['rmi', readFileSync(idFile, 'utf8')]);
  return folder;
}

const labelsOf = ({ version, commit, flags }: Release): string[] =>
  Object.entries({ version, revision: commit, licenses: 'Apache-2.0', source: flags.sourceUrl })
    .filter(([, value]) => value)
    .map(([name, value = '']) => `--label=org.opencontainers.image.${name}=${value}`);

export function buildImage(release: Release, bundle: string, bases: Map<string, string>): Image {
  const { programs, scratch, source } = release;
  const { buildah } = programs;
  const [layout, idFile] = [join(scratch, 'image'), join(scratch, 'image.id')];
  const digestFile = join(scratch, 'image.digest');
  const index = buildah(['manifest', 'create', `localhost/gpu-gate-release:${process.pid}`]);
  const ids: string[] = [];
  try {
    for (const [platform, base] of bases) {
      const options = [
        `--platform=${platform}`,
        `--build-arg=BASE_IMAGE=${base}`,
        // Only the first stage uses it, but buildah warns if it is not set.
        '--build-arg=NPM_CONFIG_REGISTRY=',
        `--build-context=bundle=${bundle}`,
        `--iidfile=${idFile}`,
      ];
      buildah([...BUILD, ...options, ...labelsOf(release), source], SHOWN);
      const id = readFileSync(idFile, 'utf8').replace('sha256:', '');
      ids.push(id);
      buildah(['manifest', 'add', index, `containers-storage:${id}`]);
    }
    buildah(['manifest', 'push', '--all', `--digestfile=${digestFile}`, index, `oci:${layout}`]);
  } finally {
    buildah(['manifest', 'rm', index]);
    if (ids.length > 0) buildah(['rmi', ...ids]);
  }
  return { layout, digest: readFileSync(digestFile, 'utf8') };
}
