// Real programs, run with a mutated pod's variables and mounts in a mount namespace of their own.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { freePort, Program, run, waitFor } from '../../dev/cluster/programs.ts';
import { listen } from '../../src/io/runtime/listen.ts';
import { findConfigMap } from '../../src/model/facts/facts.ts';
import { apiService, driverPod, node, PASSWORD, secret } from '../support/objects.ts';
import { admit, factsOf, newAuthority, processEnv } from '../support/offline.ts';

const ORIGIN = '127.0.0.20';
const API_SERVER = '127.0.0.30';
/** The proxy's outgoing address, by which a server can tell who came through it. */
const PROXY_SOURCE = '127.0.0.40';

// The directories that get mounts are overlaid first, so that the machine's own stay untouched.
const ENTER = `set -e
volume=$1; shift
mount -t tmpfs tmpfs "$volume/../layers"
for dir in /etc /usr/local/share; do
  layer="$volume/../layers/$(basename $dir)"; mkdir -p "$layer/upper" "$layer/work"
  mount -t overlay overlay -o "lowerdir=$dir,upperdir=$layer/upper,workdir=$layer/work" $dir
done
mount -t tmpfs tmpfs /etc/apt; mkdir /etc/apt/apt.conf.d
mkdir -p /usr/local/share/ca-certificates; mount -t tmpfs tmpfs /usr/local/share/ca-certificates
while [ "$1" != -- ]; do
  if [ -d "$volume/$1" ]; then mkdir -p "$2"; else mkdir -p "$(dirname "$2")"; touch "$2"; fi
  mount --bind -o ro "$volume/$1" "$2"; shift 2
done
shift; exec "$@"`;

/** Reads each URL as a repository, as the driver's script does before it installs anything. */
const APT_UPDATE = `mkdir -p /etc/apt/lists/partial; : > /etc/apt/sources.list
for url; do echo "deb [trusted=yes] $url ./" >> /etc/apt/sources.list; done
apt-get update --error-on=any -o APT::Sandbox::User=root -o Acquire::Retries=0 -o Acquire::Languages=none \\
  -o Dir::State::Lists=/etc/apt/lists -o Dir::State::status=/dev/null -o Dir::Cache=/etc/apt`;
const STORE = '/etc/ssl/certs/ca-certificates.crt';

/** A file, which is also a repository with one package. */
function answer({ url = '' }, response) {
  const body = /\/(file|Packages)$/.test(url) ? 'Package: a\nVersion: 1\nArchitecture: all\n' : '';
  response.writeHead(body ? 200 : 404, { 'content-length': body.length }).end(body);
}

describe.skipIf(!inject('hasRealClients'))('real clients', () => {
  const folder = mkdtempSync(join(tmpdir(), 'gpu-gate-'));
  const urls: Record<string, string> = {};
  const visitors: string[] = [];
  const cleanUps: (() => unknown)[] = [() => rmSync(folder, { recursive: true })];
  let proxyData: Record<string, string>;
  let container;
  let facts;
  let trustedCA;

  beforeAll(async () => {
    const authority = await newAuthority([ORIGIN, API_SERVER]);
    for (const host of [ORIGIN, API_SERVER]) {
      const server = createServer(
        { cert: authority.cert, key: authority.key },
        (request, response) => {
          visitors.push(request.socket.remoteAddress ?? '');
          answer(request, response);
        },
      );
      urls[host] = `https://${await listen(server, { host, port: 0 })}/file`;
      cleanUps.push(() => server.close().closeAllConnections());
    }

    const port = await freePort();
    writeFileSync(
      join(folder, 'proxy.conf'),
      `Port ${port}\nListen 127.0.0.1\nBind ${PROXY_SOURCE}\nTimeout 20\nBasicAuth svc ${PASSWORD}\n`,
    );
    const proxy = new Program('tinyproxy', ['-d', '-c', join(folder, 'proxy.conf')]);
    cleanUps.push(() => proxy.stop());
    await waitFor(
      'the proxy',
      async () => (await once(connect(port, '127.0.0.1').end(), 'connect')).length === 0,
    );

    const url = `http://svc:${PASSWORD}@127.0.0.1:${port}`;
    proxyData = { httpProxy: url, httpsProxy: url };
    trustedCA = { sources: [{ pem: authority.ca }] };
    const settings = { proxy: { secretRef: { name: 'proxy' } }, trustedCA };
    facts = factsOf([node('ubuntu'), apiService(API_SERVER), secret('proxy', proxyData)], settings);
    container = admit(driverPod(), facts).main;
    for (const name of ['volume', 'layers']) mkdirSync(join(folder, name));
    for (const [key, text] of Object.entries(findConfigMap(facts, 'gpu-gate-ca')?.data ?? {}))
      writeFileSync(join(folder, 'volume', key), text);
  });
  afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

  function runIn(pod, command: string[]) {
    const mounts = pod.volumeMounts.flatMap(({ subPath = '.', mountPath }) => [subPath, mountPath]);
    const env = {
      PATH: '/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/bin',
      ...processEnv(pod, { proxy: proxyData }),
    };
    return run(
      'unshare',
      [
        '--map-root-user',
        '--mount',
        'sh',
        '-c',
        ENTER,
        'sh',
        join(folder, 'volume'),
        ...mounts,
        '--',
        ...command,
      ],
      { env },
    );
  }

  const CLIENTS = {
    curl: (url) => ['curl', '--fail', '--silent', '--show-error', url],
    wget: (url) => ['wget', '--no-hsts', '--tries=1', '-O-', url],
    apt: (url) => ['sh', '-ec', APT_UPDATE, 'sh', url],
    python: (url) => [
      'python3',
      '-c',
      'import sys, urllib.request as u; u.urlopen(sys.argv[1]).read()',
      url,
    ],
  };

  test.each(Object.entries(CLIENTS))(
    '%s reaches the origin by the proxy, and the API server directly',
    async (_, command) => {
      for (const host of [ORIGIN, API_SERVER]) {
        visitors.length = 0;
        expect(await runIn(container, command(urls[host]))).toMatchObject({ status: 0 });
        const byProxy = new Set(visitors.map((address) => address === PROXY_SOURCE));
        expect([...byProxy]).toEqual([host === ORIGIN]);
      }
    },
  );

  test.each(Object.entries(CLIENTS))('%s fails without the bundle', async (_, command) => {
    const untrusting = {
      env: container.env.filter(({ name }) => /proxy/i.test(name)),
      volumeMounts: [],
    };
    const { status, stdout, stderr } = await runIn(untrusting, command(urls[ORIGIN]));
    expect(stdout + stderr).toMatch(/certificate/i);
    expect(status).not.toBe(0);
  });

  test("the Ubuntu driver's update-ca-certificates still succeeds, and adds the CA", async () => {
    const script =
      'mount -t tmpfs tmpfs /etc/ssl/certs && mount -t tmpfs tmpfs /etc/ca-certificates && update-ca-certificates && ls /etc/ssl/certs/gpu-gate.pem';
    expect(await runIn(container, ['sh', '-c', script])).toMatchObject({ status: 0 });
  });

  describe("a package manager keeps the container's own CAs beside the bundle", () => {
    const ownCa = join(folder, 'own.crt');
    let ownUrl: string;

    beforeAll(async () => {
      const { cert, key, ca } = await newAuthority([ORIGIN]);
      const server = createServer({ cert, key }, answer);
      ownUrl = `https://${await listen(server, { host: ORIGIN, port: 0 })}/file`;
      cleanUps.push(() => server.close().closeAllConnections());
      writeFileSync(ownCa, ca.trim());
    });

    // The copy that apt makes in /tmp is not to outlive the test.
    const update = (pod, prepare: string) =>
      runIn(pod, [
        'sh',
        '-ec',
        `${prepare}\nmount -t tmpfs tmpfs /tmp; unset TMPDIR\n${APT_UPDATE}\n${APT_UPDATE}`,
        'sh',
        urls[ORIGIN],
        ownUrl,
      ]);

    test.each([
      [
        'driver.certConfig, which the driver adds to the store',
        `cp ${ownCa} /usr/local/share/ca-certificates; mount -t tmpfs tmpfs /etc/ssl/certs; mount -t tmpfs tmpfs /etc/ca-certificates; update-ca-certificates`,
      ],
      ['an image that never runs update-ca-certificates', `cp ${ownCa} ${STORE}`],
    ])('from %s', async (_, prepare) => {
      expect(await update(container, prepare)).toMatchObject({ status: 0 });
    });

    test('from a store that is mounted read-only', async () => {
      const { main } = admit(
        driverPod({ volumeMounts: [{ name: 'own', mountPath: STORE }] }),
        facts,
      );
      const ours = { ...main, volumeMounts: main.volumeMounts.slice(1) };
      expect(await update(ours, `mount --bind -o ro ${ownCa} ${STORE}`)).toMatchObject({
        status: 0,
      });
    });

    // dnf uses libcurl, which on RHEL reads only this link.
    const RHEL_STORE = '/etc/pki/tls/certs/ca-bundle.crt';
    const ANCHORS = '/etc/pki/ca-trust/source/anchors';
    const CORRUPT = '-----BEGIN CERTIFICATE-----\\nAAAA\\n-----END CERTIFICATE-----\\n';
    test.each([
      ['a PEM file', `cp ${ownCa} ${ANCHORS}`, '200 200 '],
      ['a DER file', `openssl x509 -in ${ownCa} -outform DER -out ${ANCHORS}/a.cer`, '200 200 '],
      [
        'a corrupt file too',
        `cp ${ownCa} ${ANCHORS}; printf -- '${CORRUPT}' > ${ANCHORS}/a`,
        '200 200 ',
      ],
      ['no CA', ':', '200 000 '],
    ])('on RHEL, if the image has %s', async (_, prepare, answers) => {
      const { main } = admit(driverPod(), factsOf([node('rhel')], { trustedCA }));
      const { stdout, stderr } = await runIn(main, [
        'sh',
        '-ec',
        `mkdir -p ${ANCHORS} /etc/pki/tls/certs; ${prepare}
        ln -sf /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem ${RHEL_STORE}
        bash -euc 'for url; do curl -s -o /dev/null -w "%{http_code} " --cacert ${RHEL_STORE} $url || true; done' bash "$@" < /dev/null`,
        'sh',
        urls[ORIGIN],
        ownUrl,
      ]);
      expect([stdout, stderr]).toEqual([answers, '']);
    });

    // Like SUSE's command, the stand-in is a shell script that builds the store from the anchors.
    const SUSE_STORE = '/var/lib/ca-certificates';
    const UPDATE = `#!/bin/bash\\necho run >> ${SUSE_STORE}/runs; cat /etc/pki/trust/anchors/* > ${SUSE_STORE}/pem\\n`;
    test.each(['sles', 'plan9'])('on %s, where the store is built once', async (os) => {
      const { main } = admit(driverPod(), factsOf([node(os)], { trustedCA }));
      const { stdout, stderr } = await runIn(main, [
        'sh',
        '-ec',
        `mount -t tmpfs tmpfs /var/lib; mkdir ${SUSE_STORE} /var/lib/bin; PATH=/var/lib/bin:$PATH
        printf '${UPDATE}' > /var/lib/bin/update-ca-certificates; chmod +x /var/lib/bin/*
        cp ${ownCa} /etc/pki/trust/anchors/own.crt
        for url; do bash -euc 'curl -s -o /dev/null -w "%{http_code} " --cacert ${SUSE_STORE}/pem $0' $url < /dev/null; done
        cat ${SUSE_STORE}/runs`,
        'sh',
        urls[ORIGIN],
        ownUrl,
      ]);
      expect([stdout, stderr]).toEqual(['200 200 run\n', '']);
    });

    test('and trusts no other', async () => {
      const { status, stderr } = await update(container, ':');
      expect(stderr).toContain(`${ownUrl}/./InRelease  Certificate verification failed`);
      expect(status).not.toBe(0);
    });
  });
});
