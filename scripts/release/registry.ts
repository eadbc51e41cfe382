// oras pushes all parts of a release. It reads the logins of `docker login`, as cosign does.
import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../src/base/data/errors.ts';
import { enumerate } from '../../src/base/data/text.ts';
import { endpointOf, isLoopback } from '../../src/base/network/proxy-exemptions.ts';
import { adviceOn } from './advice.ts';
import type { Chart } from './files.ts';
import type { Image } from './image.ts';
import { ProgramFailure } from './programs.ts';
import { type Release, repositoriesIn } from './release.ts';

/** As containerd and cosign do, we use plain HTTP for a registry on this machine that has no TLS. */
async function isPlain(registry: string): Promise<boolean> {
  const url = new URL('/v2/', `http://${registry}`);
  if (!isLoopback(endpointOf(url).host)) return false;
  return fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(10_000) }).then(
    ({ status }) => status === 200 || status === 401,
    () => false,
  );
}

/** Each `push` method sets no tag, and returns REPOSITORY@DIGEST. */
export class Registry {
  readonly #release: Release;
  readonly #repositories: ReturnType<typeof repositoriesIn>;
  readonly #isPlain: boolean;

  private constructor(release: Release, isPlain: boolean) {
    this.#release = release;
    this.#repositories = repositoriesIn(release.flags.registry);
    this.#isPlain = isPlain;
  }

  static async open(release: Release): Promise<Registry> {
    return new Registry(release, await isPlain(release.flags.registry));
  }

  /** Users pin a version, so its content must never change. */
  checkUnreleased(): void {
    const { version } = this.#release;
    const taken = Object.values(this.#repositories)
      .map((repository) => `${repository}:${version}`)
      .filter((reference) => this.#has(reference));
    if (taken.length > 0)
      throw new InputError(
        `The version ${version} is already pushed: the registry has ${enumerate(taken)}. Choose a new version with "npm version".`,
      );
  }

  pushImage({ layout, digest }: Image): string {
    const { image } = this.#repositories;
    const plain = `--to-plain-http=${String(this.#isPlain)}`;
    this.#release.programs.oras(['cp', '--from-oci-layout', plain, `${layout}@${digest}`, image]);
    return `${image}@${digest}`;
  }

  /** `helm push` would set the tag at once, before the chart is signed. */
  pushChart({ archive, metadata }: Chart): string {
    const config = join(this.#release.scratch, 'chart.json');
    writeFileSync(config, JSON.stringify(metadata));
    return this.#push(this.#repositories.chart, [
      `--config=${config}:application/vnd.cncf.helm.config.v1+json`,
      `${basename(archive)}:application/vnd.cncf.helm.chart.content.v1.tar+gzip`,
    ]);
  }

  pushFiles(): string {
    return this.#push(this.#repositories.files, [
      '--artifact-type=application/vnd.gpugate.release.v1',
      ...readdirSync(this.#release.output).map((name) => `${name}:application/octet-stream`),
    ]);
  }

  tag(reference: string): void {
    this.#oras(['tag', reference, this.#release.version]);
  }

  #oras(args: readonly string[], cwd?: string): string {
    return this.#release.programs.oras([...args, `--plain-http=${String(this.#isPlain)}`], { cwd });
  }

  #push(repository: string, args: readonly string[]): string {
    const result = this.#oras(['push', '--format=json', repository, ...args], this.#release.output);
    return `${repository}@${(JSON.parse(result) as { digest: string }).digest}`;
  }

  /** Only a clear "not found" counts as no. After any other failure, the version could exist. */
  #has(reference: string): boolean {
    try {
      this.#oras(['resolve', reference]);
      return true;
    } catch (error) {
      if (!(error instanceof ProgramFailure)) throw error;
      if (error.message.includes(`${reference}: not found`)) return false;
      throw new InputError(
        `The registry does not tell whether ${reference} exists. ${adviceOn(error.message, reference)}\n${error.message}`,
      );
    }
  }
}
