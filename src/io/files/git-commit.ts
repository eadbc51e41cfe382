// For `plan --before git:REF`. The commit's files are copied to a temporary folder, so that they are
// read in the same way as any other files. The user's repository and its index are only read.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/data/errors.ts';
import { quote } from '../../base/data/text.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** Without these, git could run a hook, write a shared index, or leave files out. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
].flatMap((setting) => ['-c', setting]);

/** A git hook sets these for its own repository, and relative to its own folder. */
const OF_HOOK = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** @returns the output, or what git says if it fails */
function git(folder: string, args: string[], env: Environment): string | { failure: string } {
  const { error, status, stdout, stderr } = spawnSync('git', [...SETTINGS, ...args], {
    cwd: folder,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (error && 'code' in error && error.code === 'ENOENT')
    throw new InputError(
      '--before git:REF needs the program git, which is not on PATH. Install git, or pass the old files to --before.',
    );
  if (error) throw new InputError(`git cannot be run: ${error.message}`);
  return status === 0
    ? stdout.replace(/\r?\n$/, '')
    : { failure: stderr.trim().replace(/\s+/g, ' ') };
}

/** The path and the commit of each submodule. Git gives a submodule the mode 160000. */
function submodulesOf(root: string, commit: string, env: Environment): [string, string][] {
  const folders = git(root, ['ls-tree', '-r', '-d', '-z', commit], env);
  const entries = typeof folders === 'string' ? folders.split('\0') : [];
  return entries.flatMap((entry): [string, string][] => {
    const [, id, path] = /^160000 commit (\w+)\t(.+)/s.exec(entry) ?? [];
    return id && path ? [[path, id]] : [];
  });
}

function stagedCommit(root: string, path: string, env: Environment): string | undefined {
  const id = git(root, ['rev-parse', '--verify', '--quiet', `:0:${path}`], env);
  return typeof id === 'string' ? id : undefined;
}

/** A deleted path has no folder of its own any more. */
const nearestFolder = (path: string): string =>
  existsSync(path) && statSync(path).isDirectory() ? path : nearestFolder(dirname(path));

function withRealFolder(path: string): string {
  const folder = nearestFolder(path);
  return join(realpathSync(folder), relative(folder, path));
}

export class GitCommit {
  readonly ref: string;
  readonly #env: Environment;
  readonly #scratch = realpathSync(mkdtempSync(join(tmpdir(), 'gpu-gate-')));
  /** The folder with the commit's files, by the root of the repository. */
  readonly #copies = new Map<string, string>();
  readonly #unread: string[] = [];

  constructor(ref: string, env: Environment) {
    this.ref = ref;
    this.#env = { ...env, ...OF_HOOK, GIT_LFS_SKIP_SMUDGE: '1', LC_ALL: 'C' };
  }

  /** @returns the path's copy, which may not exist. Undefined if the path is in no repository. */
  copyOf(path: string): string | undefined {
    const folder = nearestFolder(resolve(path));
    const root = git(folder, ['rev-parse', '--show-toplevel'], this.#env);
    if (typeof root !== 'string') {
      if (root.failure.includes('not a git repository')) return undefined;
      throw new InputError(`${path}: git cannot read its repository: ${root.failure}`);
    }
    const copy = this.#copies.get(root) ?? this.#checkOut(root);
    return join(copy, relative(root, withRealFolder(resolve(path))));
  }

  /** Replaces the temporary folder in a text, so that a file is named as git names it: `REF:path`. */
  readonly withGitNames = (text: string): string =>
    [...this.#copies.values()].reduce(
      (result, copy) => result.replaceAll(copy + sep, () => `${this.ref}:`),
      text,
    );

  /** The changed submodules in or above these paths whose old files are not available. */
  unreadSubmodules(paths: readonly string[]): string[] {
    const named = paths.map((path) => withRealFolder(resolve(path)) + sep);
    return this.#unread.filter((folder) =>
      named.some((path) => path.startsWith(folder + sep) || (folder + sep).startsWith(path)),
    );
  }

  remove(): void {
    rmSync(this.#scratch, { recursive: true, force: true });
  }

  #checkOut(root: string): string {
    const verify = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${this.ref}^{commit}`];
    const commit = git(root, verify, this.#env);
    if (typeof commit !== 'string')
      throw new InputError(
        `The git repository in ${root} has no commit, branch or tag ${quote(this.ref)}. A CI job often clones only one commit. In that case, fetch the branch first, for example with: git fetch origin main`,
      );
    const place = join(this.#scratch, String(this.#copies.size));
    // The name of a folder can tell that its files are values of NVIDIA's chart, so it is kept.
    const copy = join(place, 'files', basename(root));
    // This marks the root, from which Argo CD's paths start.
    mkdirSync(join(copy, '.git'), { recursive: true });
    const failure = this.#copyTree(root, commit, copy);
    if (failure !== undefined)
      throw new InputError(`git cannot read the files of ${quote(this.ref)}: ${failure}`);
    this.#copies.set(root, copy);
    return copy;
  }

  /** @returns what git says, if it fails */
  #copyTree(root: string, commit: string, copy: string): string | undefined {
    const index = join(mkdtempSync(join(this.#scratch, 'index-')), 'index');
    for (const args of [
      ['read-tree', commit],
      ['checkout-index', '--all', `--prefix=${copy}/`],
    ]) {
      const result = git(root, args, { ...this.#env, GIT_INDEX_FILE: index });
      if (typeof result !== 'string') return result.failure;
    }
    for (const [path, old] of submodulesOf(root, commit, this.#env)) {
      const folder = join(root, path);
      // A submodule that is not checked out is empty on both sides, which is right if it has not changed.
      const isRead = existsSync(join(folder, '.git'))
        ? this.#copyTree(folder, old, join(copy, path)) === undefined
        : [old, undefined].includes(stagedCommit(root, path, this.#env));
      if (!isRead) this.#unread.push(folder);
    }
    return undefined;
  }
}
