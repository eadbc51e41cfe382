// The credentials of a request and the CAs that it trusts. This adds what client-node lacks.
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, type SecureContext } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { InputError, messageOf } from '../../base/data/errors.ts';
import { valueAt } from '../../base/data/json.ts';
import type { Variables } from '../../base/network/proxy-route.ts';
import { readText } from '../runtime/text.ts';
import { ExecPlugin } from './exec-plugin.ts';
import type { Context } from './kubeconfig.ts';
import type { Impersonation, User } from './kubeconfig-entries.ts';
import { withSystemRoots } from './system-roots.ts';

type Options = Omit<RequestOptions, 'headers'> & {
  headers: OutgoingHttpHeaders;
  secureContext?: SecureContext;
};

export interface Credential {
  options: Options;
  /** To be called when the server has answered 401. */
  forget: () => void;
}

/** Node writes one byte for each character of a header, and the API server reads UTF-8. */
const asBytes = (value: string): string => Buffer.from(value).toString('latin1');

const asHeaderName = (key: string): string =>
  encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');

function impersonationHeaders({ user, uid, groups, extra }: Impersonation): OutgoingHttpHeaders {
  const headers: Impersonation['extra'] = [
    ['User', [user]],
    ['Uid', uid ? [uid] : []],
    ['Group', groups],
    ...extra.map(([key, values]): [string, string[]] => [`Extra-${asHeaderName(key)}`, values]),
  ];
  return Object.fromEntries(
    headers.map(([name, values]) => [`Impersonate-${name}`, values.map(asBytes)]),
  );
}

function verifyAsGo(options: Options, environment: Variables): void {
  if (!options.ca) options.secureContext = withSystemRoots(options, environment);
  // The cluster's CA can be an intermediate.
  options.allowPartialTrustChain = true;
  const name = options.servername;
  if (!name || !isIP(name)) return;
  // TLS does not allow an IP address as the server name.
  options.servername = '';
  options.checkServerIdentity = (_, certificate) => checkServerIdentity(name, certificate);
}

export class Credentials {
  /** Whether a request that got 401 may succeed with renewed credentials. */
  readonly isRenewable: boolean;
  readonly #config = new KubeConfig();
  readonly #user: User;
  readonly #environment: Variables;
  readonly #isPlain: boolean;
  readonly #plugin: ExecPlugin | undefined;
  #lastToken: string | undefined;

  constructor(
    { cluster, user: written }: Context,
    socksUrl: string | undefined,
    environment: Variables = {},
  ) {
    const isPlain = cluster.server.startsWith('http:');
    // As in kubectl, no secret is sent over plain HTTP.
    const user: User = isPlain
      ? { name: written.name, impersonation: written.impersonation }
      : written;
    const { exec, tokenFile, token, username, certData, certFile } = user;
    const hasOwn = [tokenFile, token, username, certData, certFile].some(Boolean);
    this.#user = user;
    this.#environment = environment;
    this.#isPlain = isPlain;
    this.#lastToken = token;
    this.#plugin =
      exec && !hasOwn
        ? ExecPlugin.of({ ...exec, env: { ...environment, ...exec.env } }, cluster)
        : undefined;
    this.isRenewable = this.#plugin !== undefined || tokenFile !== undefined;
    this.#config.loadFromClusterAndUser(
      // Without the flag, client-node refuses a plain server, such as `kubectl proxy`.
      { ...cluster, proxyUrl: socksUrl, skipTLSVerify: isPlain || cluster.skipTLSVerify },
      {
        ...user,
        exec: undefined,
        authProvider: tokenFile ? undefined : (user.authProvider as unknown),
      },
    );
  }

  /** Call this for each request, because tokens and certificates rotate. */
  async get(signal?: AbortSignal): Promise<Credential> {
    const { tokenFile, impersonation } = this.#user;
    const options: Options = { headers: impersonation ? impersonationHeaders(impersonation) : {} };
    const isOidc = valueAt(this.#user.authProvider, ['name']) === 'oidc';
    await this.#config.applyToHTTPSOptions(options).catch((error: unknown) => {
      if (isOidc && valueAt(error, ['syscall']) === undefined) return;
      throw new InputError(
        `Cannot use the kubeconfig's certificates or credentials: ${messageOf(error)}`,
      );
    });
    // We do not renew the token. That can use up the refresh token, and we never write the
    // kubeconfig.
    if (isOidc && !options.headers.Authorization)
      throw new InputError(
        "The kubeconfig's OIDC id-token is missing or has expired. Run any kubectl command to renew it.",
      );
    const issued = await this.#plugin?.credential(signal);
    if (issued?.cert) Object.assign(options, { cert: issued.cert, key: issued.key });
    if (!this.#isPlain) verifyAsGo(options, this.#environment);
    const token = tokenFile ? this.#readToken(tokenFile) : issued?.token;
    if (token) options.headers.Authorization = `Bearer ${token.trim()}`;
    return { options, forget: () => issued && this.#plugin?.forget(issued) };
  }

  /** While the file is being replaced, it can be absent or empty. Then the last token stays in use. */
  #readToken(path: string): string {
    try {
      const token = readText(path).trim();
      if (token === '') throw new Error('the file is empty');
      return (this.#lastToken = token);
    } catch (error) {
      if (this.#lastToken) return this.#lastToken;
      throw new InputError(`Cannot read the tokenFile ${path}: ${messageOf(error)}`);
    }
  }
}
