import { normalize } from 'node:path/posix';
import { enumerate } from '../../base/data/text.ts';
import type { ConfigMap, VolumeMount } from '../../base/kubernetes/kubernetes.ts';
import { BUNDLE_VARIABLES, WGETRC_VARIABLE } from '../../base/network/environment.ts';
import {
  BUNDLE_DIRECTORY,
  BUNDLE_KEYS,
  DIGEST_ANNOTATION,
  SUSE_ANCHOR_PATH,
} from '../../model/api/names.ts';
import { findConfigMap } from '../../model/facts/facts.ts';
import { osFamily, type OsFamily } from '../../model/nvidia/node.ts';
import { installsPackages } from '../../model/nvidia/operand.ts';
import type { BundleRecipe } from '../settings/effective.ts';
import { OPENSHIFT_LAYER } from '../settings/layers.ts';
import { type ContainerEditor, type EditContext, isInOperandNamespace } from './context.ts';
import { visibleVariable } from './variables.ts';

interface TrustFile {
  key: string;
  path: string;
}

// We never mount anything on /etc/ssl/certs. The Ubuntu driver runs update-ca-certificates under
// `set -e`, and that command must be able to write there.
const APT_CONFIG = { key: BUNDLE_KEYS.aptOwnStore, path: '/etc/apt/apt.conf.d/99gpu-gate-ca' };
const UBUNTU_ANCHOR = {
  key: BUNDLE_KEYS.anchors,
  path: '/usr/local/share/ca-certificates/gpu-gate.crt',
};
// No RHEL driver script runs update-ca-trust, so we replace the extracted file itself.
const RHEL_BUNDLE = {
  key: BUNDLE_KEYS.merged,
  path: '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
};
const SUSE_ANCHOR = { key: BUNDLE_KEYS.anchors, path: SUSE_ANCHOR_PATH };

/**
 * apt, dnf and zypper ignore the CA variables, so they need files. Each ignores the others' files.
 */
const RECIPES: Readonly<Record<OsFamily, readonly TrustFile[]>> = {
  ubuntu: [APT_CONFIG, UBUNTU_ANCHOR],
  rhel: [RHEL_BUNDLE],
  suse: [SUSE_ANCHOR],
  unknown: [APT_CONFIG, UBUNTU_ANCHOR, RHEL_BUNDLE, SUSE_ANCHOR],
};

const VARIABLES = [
  ...BUNDLE_VARIABLES.map((name) => ({ name, value: `${BUNDLE_DIRECTORY}/${BUNDLE_KEYS.merged}` })),
  { name: WGETRC_VARIABLE, value: `${BUNDLE_DIRECTORY}/${BUNDLE_KEYS.wget}` },
];

const NVIDIA_TRUST_VOLUME = 'gpu-operator-trusted-ca';
/** apt reads the bundle as an unprivileged user. */
const WORLD_READABLE = 0o644;

/** Normalising a path is slow and rarely needed, so this pattern finds the paths that need it. */
const MAY_BE_ABNORMAL = /^(?!\/)|\/(?:[/.]|$)/;

function isAtOrAbove(mountPath: string, path: string): boolean {
  if (MAY_BE_ABNORMAL.test(mountPath)) return `${path}/`.startsWith(normalize(`/${mountPath}/`));
  return (path[mountPath.length] ?? '/') === '/' && path.startsWith(mountPath);
}

const mountOver = ({ container }: EditContext, path: string): VolumeMount | undefined =>
  container.mounts.items.find(({ mountPath }) => isAtOrAbove(mountPath, path));

function obstacle(context: EditContext, name: string): string | undefined {
  if (!isInOperandNamespace(context))
    return `the bundle is in namespace ${context.facts.namespace}, and the pod is not`;
  const volume = context.pod.volumes.items.find((each) => each.name === name);
  if (volume && (volume.configMap?.name !== name || volume.configMap.items))
    return `the pod has another volume named ${name}`;
  const mount = mountOver(context, BUNDLE_DIRECTORY);
  return mount && mount.name !== name
    ? `volume ${mount.name} is mounted over ${BUNDLE_DIRECTORY}`
    : undefined;
}

function mountBundle(context: EditContext, name: string, layers: readonly string[]): void {
  const { pod, container } = context;
  if (!pod.volumes.items.some((volume) => volume.name === name)) {
    pod.volumes.append({ name, configMap: { name, defaultMode: WORLD_READABLE } });
  }
  if (!mountOver(context, BUNDLE_DIRECTORY)) {
    container.mounts.append({ name, mountPath: BUNDLE_DIRECTORY, readOnly: true });
    context.note('change', `mounts the CA bundle at ${BUNDLE_DIRECTORY}`, layers);
  }
  const added: string[] = [];
  for (const variable of VARIABLES) {
    const own = visibleVariable(context, variable.name);
    if (own && own.value !== variable.value) context.note('skip', `keeps its own ${variable.name}`);
    if (own) continue;
    container.env.append(variable);
    added.push(variable.name);
  }
  if (added.length > 0) context.note('change', `gets ${enumerate(added, added.length)}`, layers);
}

/**
 * NVIDIA's volume covers the only path that dnf reads, and holds only OpenShift's bundle. So we
 * point that volume at our bundle.
 */
function repointNvidiaVolume(
  context: EditContext,
  recipe: BundleRecipe,
  layers: readonly string[],
): void {
  const { volumes } = context.pod;
  const index = volumes.items.findIndex(({ name }) => name === NVIDIA_TRUST_VOLUME);
  const volume = volumes.items[index];
  if (volume?.configMap?.name !== NVIDIA_TRUST_VOLUME) return;
  if (layers.every((layer) => layer === OPENSHIFT_LAYER)) {
    context.note('skip', `already has the cluster's CA bundle at ${RHEL_BUNDLE.path}`);
    return;
  }
  volumes.setField(index, 'configMap/name', recipe.name, {
    ...volume,
    configMap: { ...volume.configMap, name: recipe.name },
  });
  context.note(
    'change',
    `reads gpu-gate's CA bundle through NVIDIA's volume ${NVIDIA_TRUST_VOLUME}`,
    layers,
  );
}

/** A CA file makes the Ubuntu driver run update-ca-certificates, and exit if that cannot write. */
const canUpdateCertificates = (context: EditContext): boolean =>
  !mountOver(context, '/etc/ssl/certs/ca-certificates.crt') &&
  !context.container.original.securityContext?.readOnlyRootFilesystem;

/** A last good bundle is not rebuilt, so it may lack the key for the system's store. */
const keyOf = (file: TrustFile, context: EditContext, bundle: ConfigMap): string =>
  file === APT_CONFIG && canUpdateCertificates(context) && bundle.data?.[BUNDLE_KEYS.aptSystemStore]
    ? BUNDLE_KEYS.aptSystemStore
    : file.key;

/** On RHEL and SUSE, a mount is not enough. trust-script.ts says why. */
function runTrustScript(context: EditContext, bundle: ConfigMap, layers: readonly string[]): void {
  const value = `${BUNDLE_DIRECTORY}/${BUNDLE_KEYS.trustScript}`;
  const own = visibleVariable(context, 'BASH_ENV');
  if (own && own.value !== value && osFamily(context.node) === 'suse')
    context.note(
      'warning',
      `keeps its own BASH_ENV. zypper trusts your CAs only if that script runs ${value}`,
      layers,
    );
  if (own || !bundle.data?.[BUNDLE_KEYS.trustScript]) return;
  context.container.env.append({ name: 'BASH_ENV', value });
  context.note('change', "gets BASH_ENV, which joins your CAs with the image's own", layers);
}

function mountSystemFiles(
  context: EditContext,
  bundle: ConfigMap,
  name: string,
  layers: readonly string[],
): void {
  const family = osFamily(context.node);
  for (const file of RECIPES[family]) {
    const mount = mountOver(context, file.path);
    if (!bundle.data?.[file.key] || mount?.name === name || mount?.name === NVIDIA_TRUST_VOLUME)
      continue;
    if (mount) {
      context.note(
        'warning',
        `does not get ${file.path}, because volume ${mount.name} is mounted there`,
        layers,
      );
    } else if (file === UBUNTU_ANCHOR && !canUpdateCertificates(context)) {
      context.note(
        'skip',
        `does not get ${file.path}, because /etc/ssl/certs is not writable`,
        layers,
      );
    } else {
      context.container.mounts.append({
        name,
        mountPath: file.path,
        subPath: keyOf(file, context, bundle),
        readOnly: true,
      });
      context.note('change', `mounts ${file.path} (node OS: ${family})`, layers);
      if (file === RHEL_BUNDLE || file === SUSE_ANCHOR) runTrustScript(context, bundle, layers);
    }
  }
}

export const injectTrust: ContainerEditor = (context) => {
  const { bundle: wanted, bundleDisabledBy } = context.settings;
  if (bundleDisabledBy)
    context.note('skip', 'gets no CA bundle, because trustedCA.enabled is false', [
      bundleDisabledBy,
    ]);
  if (!wanted) return undefined;
  const recipe =
    wanted.fallback && !findConfigMap(context.facts, wanted.name)
      ? { ...wanted, name: wanted.fallback }
      : wanted;
  const layers = [...new Set(recipe.sources.map(({ layer }) => layer))];

  // A pod that mounts a missing ConfigMap never starts.
  const bundle = findConfigMap(context.facts, recipe.name);
  if (!bundle?.data?.[BUNDLE_KEYS.merged] || bundle.metadata.deletionTimestamp) {
    context.note(
      'warning',
      `gets no CA bundle, because the controller has not built ConfigMap ${recipe.name} yet`,
      layers,
    );
    return undefined;
  }
  const why = obstacle(context, recipe.name);
  if (why) {
    context.note('warning', `gets no CA bundle, because ${why}`, layers);
    return undefined;
  }

  mountBundle(context, recipe.name, layers);
  if (context.container.mounts.items.some(({ name }) => name === NVIDIA_TRUST_VOLUME)) {
    repointNvidiaVolume(context, recipe, layers);
  }
  if (installsPackages(context.container.name))
    mountSystemFiles(context, bundle, recipe.name, layers);
  return [recipe.name, bundle.metadata.annotations?.[DIGEST_ANNOTATION]];
};
