// What the driver's DaemonSets and service accounts are called.
import { digest } from '../../../base/data/digest.ts';
import { type DriverPool, isNvidiaDriverPool } from '../../../model/nvidia/driver-pool.ts';
import { type Build, osTag, type Platform } from './platform.ts';

export const DRIVER = 'nvidia-driver-daemonset';
const POLICY_NAMES = { driver: DRIVER, 'vgpu-manager': 'nvidia-vgpu-manager-daemonset' };
export const POLICY_ACCOUNT = 'nvidia-driver';

/** A DaemonSet's name is also the value of its pods' `app` label. */
export const LONGEST_LABEL = 63;

/** The name of a precompiled driver's DaemonSet can be too long for a label. */
export const asLabelValue = (name: string): string =>
  name.length > LONGEST_LABEL ? digest(name) : name;

const typeOf = ({ driver }: DriverPool): string => driver.get('driverType').text || 'gpu';

/** How the names of all the pool's DaemonSets start, whether we or NVIDIA's operator made them. */
export const namePrefixOf = (pool: DriverPool): string =>
  isNvidiaDriverPool(pool) ? `nvidia-${typeOf(pool)}-driver-` : POLICY_NAMES[pool.operand];

/** A kernel's version without its architecture, in the characters that a name may have. */
export const kernelName = (release: string): string =>
  release
    .replace(/(x86_64|aarch64)(_64k)?/g, '')
    .replaceAll('_', '.')
    .replace(/\.$/, '')
    .toLowerCase();

/**
 * NVIDIA's operator hashes the uid of the NVIDIADriver. We hash its name, so that an NVIDIADriver
 * that is created again gets the same DaemonSets.
 */
function nameInPool(pool: DriverPool, platform: Platform): string {
  const hash = digest([pool.name, platform.release]).slice(0, 10);
  const start = `${namePrefixOf(pool)}${osTag(platform).toLowerCase().replaceAll('_', '-')}`;
  return `${start.slice(0, LONGEST_LABEL - hash.length - 1)}-${hash}`;
}

/** For a ClusterPolicy, this is the name that NVIDIA's operator would use, if that name is free. */
export function newName(
  pool: DriverPool,
  platform: Platform,
  build: Build,
  taken: ReadonlySet<string>,
): string {
  if (isNvidiaDriverPool(pool)) return nameInPool(pool, platform);
  const { id, version, release } = platform;
  const start = namePrefixOf(pool);
  const usual = {
    source: start,
    precompiled: `${start}-${kernelName(release)}-${id}${version}`,
    'driver-toolkit': `${start}-${release}`,
  }[build];
  if (!taken.has(usual)) return usual;
  // Two kernels can differ only in their architecture.
  const suffix = build === 'precompiled' ? digest(release).slice(0, 5) : osTag(platform);
  return `${usual}-${suffix.toLowerCase().replaceAll('_', '-')}`;
}

/** An NVIDIADriver has a service account for each OS. */
export function accountName(pool: DriverPool, platform: Platform): string {
  if (!isNvidiaDriverPool(pool)) return POLICY_ACCOUNT;
  const start = pool.operand === 'vgpu-manager' ? 'nvidia-vgpu-manager-' : namePrefixOf(pool);
  return `${start}${pool.name ?? ''}-${osTag(platform)}`;
}
