import { isDeepStrictEqual } from 'node:util';
import { enumerate, quote } from '../../../base/data/text.ts';
import type { Container, EnvVar } from '../../../base/kubernetes/kubernetes.ts';
import {
  effectiveVariable,
  isEmpty,
  PROXY_FIELDS,
  type ProxyField,
  URL_VARIABLES,
} from '../../../base/network/environment.ts';
import { parseNoProxy } from '../../../base/network/no-proxy.ts';
import { maskedProxyUrl } from '../../../base/network/proxy-url.ts';
import { type Change, type Comparison, layersBehind, without } from './comparison.ts';
import { proxySecretOf } from './started-with.ts';
import { secretKey, type Version } from './versions.ts';

function urlVariable({ env }: Container, field: ProxyField): EnvVar | undefined {
  const [lower, upper] = URL_VARIABLES[field];
  const variable = effectiveVariable(env, upper) ?? effectiveVariable(env, lower);
  return variable && !isEmpty(variable) ? variable : undefined;
}

export const hasProxy = (container: Container): boolean =>
  PROXY_FIELDS.some((field) => urlVariable(container, field));

interface Source {
  variable?: EnvVar;
  secret?: string;
  version?: Version;
  /** The masked URL, if it is known. */
  url?: string;
}

function sourceOf(comparison: Comparison, side: 'running' | 'due', field: ProxyField): Source {
  const { versions, startedWith, facts } = comparison;
  const variable = urlVariable(comparison[side], field);
  const secret = proxySecretOf(comparison[side], field, facts);
  if (secret === undefined) return { variable, url: maskedProxyUrl(variable?.value ?? '') };
  const key = secretKey(secret);
  const version = side === 'running' ? startedWith[key] : versions[key]?.at(-1);
  const url = version?.contents[PROXY_FIELDS.indexOf(field)];
  return { variable, secret, version, url: url === '' ? undefined : url };
}

function describe({ secret, url }: Source): string {
  if (secret === undefined) return url ?? 'another value';
  return url ? `${url} (Secret ${secret})` : `the URL in Secret ${secret}`;
}

/** It is the name of our encoded copy, if the container uses that copy. */
const referenceOf = ({ variable }: Source): string | undefined =>
  variable?.valueFrom?.secretKeyRef?.name;

/** If a Secret has changed and all its masked URLs are the same, the change is in the masked part. */
const hasNewCredentials = ({ version: old }: Source, { version: due }: Source): boolean =>
  old?.id !== due?.id && isDeepStrictEqual(old?.contents, due?.contents);

/** @param proxy how to name the proxy in the sentence */
function urlChange(comparison: Comparison, field: ProxyField, proxy: string): Change | undefined {
  const [old, due] = [sourceOf(comparison, 'running', field), sourceOf(comparison, 'due', field)];
  const layers = layersBehind(comparison, 'proxy', URL_VARIABLES[field][1]);
  const change = (text: string, kind: Change['kind'] = 'proxy'): Change => ({ kind, text, layers });
  if (!old.variable) return due.variable && change(`${proxy} ${describe(due)} is missing`);
  if (!due.variable) return change(`${proxy} ${describe(old)} is no longer set`);
  const fromTo = `${proxy} changed from ${describe(old)} to ${describe(due)}`;
  if (old.secret === undefined || old.secret !== due.secret)
    return isDeepStrictEqual({ ...old.variable, name: '' }, { ...due.variable, name: '' })
      ? undefined
      : change(fromTo);
  // A container reads the Secret again when it restarts, so a new URL there is like a new password.
  if (old.url !== due.url) return change(fromTo, 'password');
  if (hasNewCredentials(old, due))
    return change(`the proxy's password or user name in Secret ${old.secret} changed`, 'password');
  return referenceOf(old) === referenceOf(due)
    ? undefined
    : change(`the password in Secret ${old.secret} now reaches new pods in another encoding`);
}

function urlChanges(comparison: Comparison): Change[] {
  const [http, https] = PROXY_FIELDS.map((field) => urlChange(comparison, field, 'the proxy'));
  if (http?.text === https?.text) return https ? [https] : [];
  return [
    urlChange(comparison, 'httpProxy', 'the HTTP proxy'),
    urlChange(comparison, 'httpsProxy', 'the HTTPS proxy'),
  ].filter((change) => change !== undefined);
}

export const noProxyOf = ({ env }: Container): string =>
  (effectiveVariable(env, 'NO_PROXY') ?? effectiveVariable(env, 'no_proxy'))?.value ?? '';

function noProxyChanges(comparison: Comparison): Change[] {
  const { running, due } = comparison;
  if (!hasProxy(running) || !hasProxy(due) || noProxyOf(running) === noProxyOf(due)) return [];
  // A URL with a password may have been pasted into the list. Its parts must not be shown.
  if ([running, due].some((each) => noProxyOf(each).includes('@')))
    return [{ kind: 'noProxy', text: 'NO_PROXY changed' }];
  const [old, wanted] = [parseNoProxy(noProxyOf(running)), parseNoProxy(noProxyOf(due))];
  const [added, removed] = [without(wanted, old), without(old, wanted)];
  const texts = [
    added.length > 0 && `NO_PROXY lacks ${enumerate(added.map(quote))}`,
    removed.length > 0 && `NO_PROXY still has ${enumerate(removed.map(quote))}`,
  ];
  return texts.flatMap((text) => (text ? { kind: 'noProxy', text } : []));
}

export const proxyChanges = (comparison: Comparison): Change[] => [
  ...urlChanges(comparison),
  ...noProxyChanges(comparison),
];
