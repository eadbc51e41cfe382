import { setMaxListeners } from 'node:events';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { parseJson } from '../../base/data/json.ts';
import { pause, withDeadline } from '../runtime/time.ts';
import { hasStatus, refusalOf } from './api-error.ts';
import { type Credential, Credentials } from './credentials.ts';
import { type Connection, loadContext } from './kubeconfig.ts';
import { retryDelay } from './retry.ts';
import { Transport } from './transport.ts';

export { ApiError, hasStatus, ignoring, warningsOf } from './api-error.ts';
export type { Connection };

const REQUEST_TIMEOUT_MS = 30_000;

export interface ApiRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | undefined>;
  body?: unknown;
  contentType?: string;
  signal?: AbortSignal;
}

/**
 * Raw JSON requests. client-node supplies only the credentials: its typed calls drop the fields
 * that they do not know, and open a new connection each time.
 */
export class KubeClient {
  readonly server: string;
  /** While it is set, every request but a read fails with this reason. */
  writeBan: string | undefined;
  readonly #credentials: Credentials;
  readonly #closing = new AbortController();
  readonly #userAgent: string;
  readonly #transport: Transport;

  /** @param userAgent also the field manager of every write */
  constructor(userAgent: string, connection: Connection = {}) {
    const context = loadContext(connection);
    this.#userAgent = userAgent;
    this.server = context.cluster.server;
    this.#transport = new Transport(context, connection);
    this.#credentials = new Credentials(context, this.#transport.socksUrl, connection.environment);
    setMaxListeners(0, this.#closing.signal);
  }

  /**
   * Makes one attempt, with no deadline. Resolves when the headers of a successful answer arrive.
   */
  async open(request: ApiRequest): Promise<IncomingMessage> {
    return this.#attempt(request, await this.#credentials.get(request.signal));
  }

  /**
   * Sends a request, retries it if that is useful and safe, and passes the answer to `consume`.
   *
   * @param timeoutMs for each attempt. The time that a user takes to sign in does not count.
   */
  async read<T>(
    request: ApiRequest,
    consume: (response: IncomingMessage) => Promise<T>,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<T> {
    const waits: number[] = [];
    let mayRenew = this.#credentials.isRenewable;
    for (;;) {
      const credential = await this.#credentials.get(request.signal);
      const progress = { isAnswered: false };
      try {
        return await withDeadline(timeoutMs, request.signal, async (signal) => {
          const response = await this.#attempt({ ...request, signal }, credential);
          progress.isAnswered = true;
          return consume(response);
        });
      } catch (error) {
        if (progress.isAnswered || this.#closing.signal.aborted) throw error;
        if (mayRenew && hasStatus(error, 401)) {
          mayRenew = false;
          continue;
        }
        const delay = retryDelay(request, error, waits);
        if (delay === undefined || !(await this.#wait(delay, request.signal))) throw error;
        waits.push(delay);
      }
    }
  }

  async send<T>(request: ApiRequest): Promise<T> {
    const body = await this.read(request, text);
    // The parser's own message would quote the body, which can be a Secret.
    const answer = parseJson(body);
    if (answer === undefined) throw new Error(`The answer from ${request.path} is not JSON.`);
    return answer as T;
  }

  async find<T>(path: string): Promise<T | undefined> {
    try {
      return await this.send<T>({ path });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  merge<T>(path: string, body: unknown): Promise<T> {
    return this.send({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' });
  }

  /** Server-side apply: the fields in `body` become ours, and all others stay as they are. */
  apply<T>(path: string, body: unknown, signal?: AbortSignal): Promise<T> {
    return this.send({
      method: 'PATCH',
      path,
      query: { force: 'true' },
      body,
      contentType: 'application/apply-patch+yaml',
      signal,
    });
  }

  close(): void {
    this.#closing.abort();
    this.#transport.close();
  }

  async #attempt(request: ApiRequest, credential: Credential): Promise<IncomingMessage> {
    const {
      method = 'GET',
      path,
      query = {},
      body,
      contentType = 'application/json',
      signal,
    } = request;
    if (this.writeBan && method !== 'GET') throw new Error(this.writeBan);
    const url = new URL(this.server + path);
    const fieldManager = method === 'GET' || method === 'DELETE' ? undefined : this.#userAgent;
    for (const [name, value] of Object.entries({ fieldManager, ...query })) {
      if (value !== undefined) url.searchParams.set(name, value);
    }
    // With a string for a body, Node would encode the headers a second time.
    const payload = Buffer.from(body === undefined ? '' : JSON.stringify(body));
    const headers = {
      accept: 'application/json',
      // Node omits this header from a DELETE. The server would then read the body as the next
      // request.
      'content-length': payload.length,
      'content-type': contentType,
      'user-agent': this.#userAgent,
      ...credential.options.headers,
    };
    const options: RequestOptions = { ...credential.options, method, headers, signal };
    if (!this.#transport.socksUrl) options.agent = this.#transport.agent;

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.protocol === 'http:' ? httpRequest : httpsRequest)(url, options, resolve)
        .on('error', (error) => {
          this.#dropIdleConnections();
          reject(this.#transport.explain(error));
        })
        .end(payload);
    });
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    if (status === 401) credential.forget();
    throw await refusalOf(response, path);
  }

  /** @returns false when the caller gave up or the client was closed */
  async #wait(milliseconds: number, signal: AbortSignal | undefined): Promise<boolean> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    for (const each of [signal, this.#closing.signal]) {
      if (each?.aborted) end();
      each?.addEventListener('abort', end, { signal: ended.signal });
    }
    return pause(milliseconds, ended.signal).finally(end);
  }

  /** If one connection has failed, the idle ones have probably failed too. */
  #dropIdleConnections(): void {
    for (const socket of Object.values(this.#transport.agent.freeSockets).flat()) socket?.destroy();
  }
}
