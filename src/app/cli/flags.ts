import { type Command, InvalidArgumentError, Option } from 'commander';
import validRange from 'semver/ranges/valid.js';
import { type Milli, parseQuantity } from '../../base/kubernetes/quantity.ts';
import { isDnsLabel } from '../../base/kubernetes/syntax.ts';
import type { Connection } from '../../io/client/kubeconfig.ts';
import type { Address } from '../../io/runtime/listen.ts';
import { FORMATS } from './output/printout.ts';

function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535)
    throw new InvalidArgumentError(
      'Write HOST:PORT, such as 127.0.0.1:8443. To listen on every interface, write :PORT.',
    );
  return { host: bracketed ?? (plain === '' ? undefined : plain), port: Number(port) };
}

export function parseSeconds(text: string): number {
  if (!/^\d{1,9}$/.test(text))
    throw new InvalidArgumentError('Write a whole number of seconds, such as 30.');
  return Number(text);
}

/** It takes what the chart's schema takes. */
export function parseMemory(text: string): Milli {
  const amount = /^(0|\d+(\.\d+)?[MG]i?)$/.test(text) ? parseQuantity(text) : undefined;
  if (amount === undefined) throw new InvalidArgumentError('Write an amount such as 4Gi, or 0.');
  return amount;
}

function parseNamespace(text: string): string {
  if (!isDnsLabel(text))
    throw new InvalidArgumentError('Write the name of a namespace, such as gpu-operator.');
  return text;
}

export const outputOption = (formats: readonly string[] = FORMATS): Option =>
  new Option('-o, --output <format>', 'the output format').choices(formats).default('text');

export const addressOption = (flag: string, purpose: string, port: number): Option =>
  new Option(`${flag} <host:port>`, purpose).argParser(parseAddress).default({ port }, `:${port}`);

export interface ClusterFlags extends Connection {
  namespace?: string;
  operatorNamespace?: string;
}

export const withKubeconfigFlags = (command: Command): Command =>
  command
    .option('--kubeconfig <file>', 'the kubeconfig file to use')
    .option('--context <name>', 'the kubeconfig context to use');

/** The flags that kubectl has too. */
export const withConnectionFlags = (command: Command): Command =>
  withKubeconfigFlags(
    command.option(
      '-n, --namespace <name>',
      'the namespace of the driver and the other operands (default: the one found in the input or the cluster, or gpu-operator)',
      parseNamespace,
    ),
  );

export const withClusterFlags = (command: Command): Command =>
  withConnectionFlags(command).option(
    '--operator-namespace <name>',
    "the namespace of NVIDIA's operator, if it differs from --namespace",
    parseNamespace,
  );

export function parseChartVersion(text: string): string {
  if (text.trim() === '' || validRange(text) === null)
    throw new InvalidArgumentError("Write a version of NVIDIA's chart, such as v25.10.1.");
  return text;
}

export interface ChartFlags {
  chart?: string;
  chartVersion?: string;
  showSecrets?: boolean;
}

export const withChartFlags = (command: Command): Command =>
  command
    .option(
      '--chart-version <version>',
      "the version of NVIDIA's chart (default: the one that the files name, or the newest known)",
      parseChartVersion,
    )
    .option(
      '--chart <path|ref>',
      "run your own helm template with this chart, such as a fork of NVIDIA's or a newer release",
    );

export interface InputFlags extends ClusterFlags, ChartFlags {
  cluster?: boolean;
  values?: string;
}

export const withValuesFlag = (command: Command): Command =>
  command.option(
    '--values <file>',
    "read the settings from this values file of gpu-gate's Helm chart",
  );

export const withSecretsFlag = (command: Command): Command =>
  command.option(
    '--show-secrets',
    'print the real passwords instead of ***, and the Helm values that come from a Secret',
  );

export const withInputFlags = (command: Command, formats?: readonly string[]): Command =>
  withSecretsFlag(withChartFlags(withValuesFlag(withClusterFlags(command))))
    .option('--cluster', 'also read objects, such as Nodes, from the current cluster')
    .addOption(outputOption(formats));

export interface ProcessFlags extends ClusterFlags {
  ownNamespace?: string;
  opsListen: Address;
  logLevel: string;
}

export const withProcessFlags = (command: Command): Command =>
  withClusterFlags(command)
    .option(
      '--own-namespace <name>',
      'the namespace in which gpu-gate is installed (default: same as --namespace)',
      parseNamespace,
    )
    .addOption(
      addressOption('--ops-listen', 'the address for /healthz, /readyz and /metrics', 8080),
    )
    .addOption(
      new Option('--log-level <level>', 'log messages of this level and above')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    );
