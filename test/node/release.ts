// Steps of the story in incidents.test.ts. dev/node/local-release.ts has made the release.
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git } from '../../dev/cluster/checkout.ts';
import { projectPath, run, succeeded } from '../../dev/cluster/programs.ts';
import { currentSandbox } from '../../dev/node/sandbox.ts';
import project from '../../package.json';

const { version } = project;
const { registry, checkout, variables, outsideRequests } = currentSandbox().release;
const [host] = registry.split('/');
const env = { ...process.env, ...variables, NODE: process.execPath };
const downloads = mkdtempSync(join(tmpdir(), 'downloads-'));
const bash = (line: string, cwd = downloads) => run('bash', ['-c', line], { cwd, env });
const json = (name: string) => JSON.parse(readFileSync(join(downloads, name), 'utf8'));

export const RELEASED_CHART = [
  `oci://${registry}/charts/gpu-gate`,
  `--version=${version}`,
  '--plain-http',
];

async function manifest(name: string, reference: string) {
  const accept = ['index', 'manifest'].map((kind) => `application/vnd.oci.image.${kind}.v1+json`);
  const response = await fetch(`http://${host}/v2/platform/${name}/manifests/${reference}`, {
    headers: { accept: accept.join() },
  });
  return { digest: response.headers.get('docker-content-digest'), ...(await response.json()) };
}

export const releasedImage = async () =>
  `${registry}/gpu-gate@${(await manifest('gpu-gate', version)).digest}`;

const MANUAL = readFileSync(projectPath('docs/releasing.md'), 'utf8');
/** The commands of the manual, for this registry. */
const VERIFY = (/^## Verifying a release$.*?```sh\n(.*?)\n```/ms.exec(MANUAL)?.[1] ?? '')
  .replaceAll('\\\n', '')
  .replaceAll('registry.example.com/platform', registry)
  .replace('oras pull', 'oras pull --plain-http')
  .split('\n');
const commands = (start: string) => VERIFY.filter((line) => line.startsWith(start));
const passes = async (lines: string[]) =>
  Promise.all(lines.map(async (line) => (await bash(line)).status === 0));

function describeVerification() {
  test('signing with a key has reached nothing but the registry', () => {
    expect(outsideRequests).toEqual([]);
  });

  test("a wrong key fails the manual's commands, and the right key passes them", async () => {
    succeeded(await bash(`cosign generate-key-pair && ${commands('oras')[0]}`));
    expect(await passes(commands('cosign'))).toEqual([false, false, false]);
    succeeded(await bash(`cp '${checkout}/cosign.pub' .`));
    for (const line of VERIFY) succeeded(await bash(line));
  });

  test.each([
    [`gpu-gate-${version}.tgz`, 'sha256sum'],
    ['SHA256SUMS', 'cosign verify-blob'],
  ])('a changed %s fails %s', async (name, command) => {
    const content = readFileSync(join(downloads, name));
    appendFileSync(join(downloads, name), '\n');
    expect(await passes(commands(command))).toEqual([false]);
    writeFileSync(join(downloads, name), content);
  });
}

function describeContents() {
  test('the image has two platforms, each with an SBOM of what is in it', async () => {
    const { manifests } = await manifest('gpu-gate', version);
    const architectures = manifests.map(({ platform }) => platform.architecture);
    expect(architectures).toEqual(['amd64', 'arm64']);
    const packagesIn = (name) =>
      json(`gpu-gate-${version}${name}.cdx.json`).components.map(
        ({ name, version }) => `${name} ${version}`,
      );
    expect(packagesIn('')).toContainEqual(expect.stringMatching(/^express 5/));
    for (const architecture of architectures) {
      const inImage = packagesIn(`-image-linux-${architecture}`);
      expect(inImage).toEqual(expect.arrayContaining(packagesIn('')));
      // Only the base of this machine's platform has programs.
      const isOwn = architecture === process.arch.replace('x64', 'amd64');
      for (const start of ['libc6 2.', 'nodejs 24.'])
        expect([start, inImage.some((each) => each.startsWith(start))]).toEqual([start, isOwn]);
    }
  });

  test('the command installs with no network, and knows its version and its image', async () => {
    succeeded(await bash(`npm install --global --prefix . --offline ./gpu-gate-${version}.tgz`));
    expect(succeeded(await bash('bin/gpu-gate --version'))).toBe(`${version}\n`);
    const examples = 'lib/node_modules/gpu-gate/examples';
    const { stdout } = await bash(
      `bin/gpu-gate images ${examples}/pools --values ${examples}/values.yaml`,
    );
    expect(stdout).toContain(`${registry}/gpu-gate:${version}`);
  });

  test.each(['helm', 'helm3'] as const)(
    'with no values, %s names the image by digest',
    async (helm) => {
      const args = ['template', ...RELEASED_CHART];
      const manifests = succeeded(await run(currentSandbox().tools[helm], args));
      expect(new Set(manifests.match(/(?<=^ +image: ").+(?=")/gm))).toEqual(
        new Set([await releasedImage()]),
      );
    },
  );
}

function describeRefusals() {
  const other = `--registry ${host}/other`;
  const script = `$NODE --import tsx scripts/release.ts`;
  const setVersion = `sed -i 's/^version: .*/version: 0.0.1/' charts/gpu-gate/Chart.yaml`;
  const commit = 'git -c user.name=test -c user.email=test@example.com commit -qam test';

  test.each([
    [`${script} --registry ${registry}/`, `The version ${version} is already pushed`],
    [`${script} --registry platform`, 'Start with the host'],
    [`${script} --registry 127.0.0.1:1/other`, 'The registry does not tell'],
    [`${script} ${other} --tag v9.9.9`, 'The tag "v9.9.9" disagrees with package.json'],
    [`git tag v9.9.8 && ${script} ${other}`, 'The tag "v9.9.8" disagrees with package.json'],
    [
      `git tag v${version} && ${commit} --allow-empty && ${script} ${other}`,
      'is on another commit',
    ],
    [`touch src/new.ts && ${script} ${other}`, /not committed.*\n.*src\/new\.ts/],
    [
      `${setVersion} && ${commit} && ${script} ${other}`,
      'The version in charts/gpu-gate/Chart.yaml',
    ],
    [
      `sed -i 's/^## ${version}/## Next/' CHANGELOG.md && ${commit} && ${script} ${other}`,
      'so the release would have no notes',
    ],
    [`PATH=/absent GPU_GATE_TOOLS=/absent ${script} ${other}`, /lacks buildah.*\n.*lacks cosign/],
    [`${script} ${other} --key absent.key`, 'the key absent.key does not exist'],
    [`COSIGN_PASSWORD=wrong ${script} ${other}`, 'cosign cannot open the key cosign.key'],
  ])('this is refused, and nothing is pushed: %s', async (line, message) => {
    const head = (await git(checkout, 'rev-parse', 'HEAD')).trim();
    const { status, stderr } = await bash(line, checkout);
    await bash(`git reset --hard ${head}; git tag | xargs -r git tag -d`, checkout);
    rmSync(join(checkout, 'src/new.ts'), { force: true });
    expect(stderr).toMatch(message);
    expect(status).toBe(2);
    expect(await (await fetch(`http://${host}/v2/_catalog`)).text()).not.toContain('other');
  });
}

export function describeRelease() {
  describe('the release', () => {
    describeVerification();
    describeContents();
    describeRefusals();
  });
}
