import type { RequestListener } from 'node:http';
import { createServer, type Server } from 'node:https';
import { expiryOf } from '../../base/network/pem.ts';
import { certificatesIn, endOf } from '../certificates/chain.ts';
import type { KeyPair } from '../certificates/issue.ts';

/**
 * Longer than the 90 s for which Go keeps an idle connection. If we closed the connection first, a
 * POST could fail, and Go does not retry it.
 */
const KEEP_ALIVE_MS = 120_000;
const LAST_REQUESTS_MS = 5_000;

export class WebhookServer {
  readonly https: Server;
  #pair: KeyPair | undefined;
  #expiry: number | undefined;
  #isDraining = false;

  constructor(app: RequestListener) {
    this.https = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
      if (this.#isDraining) response.setHeader('connection', 'close');
      app(request, response);
    });
  }

  /** The reasons why this server is not ready for requests. */
  get obstacles(): string[] {
    if (this.#isDraining) return ['shutting down'];
    if (this.#expiry === undefined) return ['no certificate that the API server trusts yet'];
    return this.#expiry > Date.now() ? [] : ['the certificate has expired'];
  }

  /** When the served certificate expires, in milliseconds since 1970. */
  get expiry(): number | undefined {
    return this.#expiry;
  }

  /** For how long the served certificate is valid in all, in milliseconds. */
  get lifetime(): number | undefined {
    const [leaf] = certificatesIn(this.#pair?.cert ?? '');
    return leaf && expiryOf(leaf) - Date.parse(leaf.validFrom);
  }

  /** Takes effect with the next connection. */
  useCertificate(pair: KeyPair): void {
    if (pair.cert === this.#pair?.cert) return;
    this.https.setSecureContext({ cert: pair.cert, key: pair.key, minVersion: 'TLSv1.2' });
    this.#pair = pair;
    this.#expiry = endOf(pair);
  }

  /**
   * Keeps answering, but closes each connection afterwards, so that clients move to another
   * replica.
   */
  startDraining(): void {
    this.#isDraining = true;
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.https.closeAllConnections(), LAST_REQUESTS_MS);
    await new Promise((resolve) => this.https.close(resolve));
    clearTimeout(timer);
  }
}
