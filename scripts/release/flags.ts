import { Command, InvalidArgumentError, Option } from 'commander';
import { parseImage } from '../../src/base/kubernetes/image.ts';
import { isHost } from '../../src/core/images/reference.ts';

export interface Flags {
  registry: string;
  key: string;
  keyless?: boolean;
  platform: string[];
  baseImage?: string;
  tag?: string;
  sourceUrl?: string;
}

function parseRegistry(text: string): string {
  const registry = text.trim().replace(/^(oci|https):\/\/|\/+$/g, '');
  const image = parseImage(`${registry}/gpu-gate`);
  if ('problem' in image) throw new InvalidArgumentError(`It cannot be used: ${image.problem}.`);
  // Without a host, the tools would push to Docker Hub.
  if (!isHost(registry.split('/')[0] ?? ''))
    throw new InvalidArgumentError('Start with the host, as in registry.example.com/platform.');
  return registry;
}

function parsePlatforms(text: string): string[] {
  const platforms = text.split(',').map((each) => each.trim());
  if (!platforms.every((each) => /^linux\/[a-z0-9]+$/.test(each)))
    throw new InvalidArgumentError('Write it as in linux/amd64,linux/arm64.');
  return [...new Set(platforms)];
}

export const readFlags = (): Flags =>
  new Command('npm run release --')
    .description('Builds, pushes and signs a release of this commit. See docs/releasing.md.')
    .requiredOption(
      '--registry <host/path>',
      'where to push, such as registry.example.com/platform',
      parseRegistry,
    )
    .option('--key <file>', "cosign's private key, as a file or a KMS address", 'cosign.key')
    .addOption(
      new Option(
        '--keyless',
        "sign as the CI job, and record that in Sigstore's public transparency log",
      ).conflicts('key'),
    )
    .option('--platform <list>', 'the platforms of the image', parsePlatforms, [
      'linux/amd64',
      'linux/arm64',
    ])
    .option('--base-image <image>', "a mirror of the Dockerfile's Node.js image")
    .option('--tag <tag>', 'the git tag that has started this release; it must be vVERSION')
    .option('--source-url <url>', "the address of the git repository, for the image's labels")
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts<Flags>();
