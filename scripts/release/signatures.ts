import type { SpawnSyncOptions } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../src/base/data/errors.ts';
import { CHECKSUMS } from './files.ts';
import type { Flags } from './flags.ts';
import type { Release } from './release.ts';

/**
 * By default, cosign fetches Sigstore's configuration and writes each signature to a public log,
 * even with a key. That would publish the facts of a private release.
 */
const ONLY_THE_REGISTRY = ['--use-signing-config=false', '--tlog-upload=false'];

const signerOf = ({ keyless, key }: Flags): string[] =>
  keyless ? ['--yes'] : [`--key=${key}`, ...ONLY_THE_REGISTRY];

/** On a terminal, cosign asks for the key's password, unless COSIGN_PASSWORD is set. */
const MAY_ASK: SpawnSyncOptions = process.stdin.isTTY ? { stdio: [0, 'pipe', 2] } : {};

/** Finds a missing key or a wrong password before the build. */
export function checkKey({ programs, flags: { key, keyless } }: Release): void {
  if (keyless) return;
  if (!key.includes('://') && !existsSync(key))
    throw new InputError(
      `A release is signed, but the key ${key} does not exist. Make one with "cosign generate-key-pair", or name yours with --key.`,
    );
  try {
    programs.cosign(['public-key', `--key=${key}`], MAY_ASK);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      `cosign cannot open the key ${key}. If the key has a password, set COSIGN_PASSWORD.\n${error.message}`,
    );
  }
}

export function signChecksums({ programs, flags, output }: Release): void {
  const file = join(output, CHECKSUMS);
  const args = ['sign-blob', ...signerOf(flags), `--bundle=${file}.sigstore.json`, file];
  programs.cosign(args, MAY_ASK);
}

/** It signs the image of each platform too, for a mirror that copies only one of them. */
export function signDigests({ programs, flags }: Release, references: readonly string[]): void {
  programs.cosign(['sign', '--recursive', ...signerOf(flags), ...references], MAY_ASK);
}
