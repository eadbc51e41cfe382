import type { Field } from '../../../base/data/field.ts';
import { enumerate, quote } from '../../../base/data/text.ts';
import {
  API_HOST_VARIABLE,
  API_PORT_VARIABLE,
  NO_PROXY_VARIABLES,
  URL_NAMES,
  URL_VARIABLES,
} from '../../../base/network/environment.ts';
import { parseNoProxy } from '../../../base/network/no-proxy.ts';
import { apiExemption } from '../../../base/network/proxy-exemptions.ts';
import { parseProxyUrl } from '../../../base/network/proxy-url.ts';
import { sole } from '../../../model/facts/facts.ts';
import type { Rule } from '../rule.ts';
import type { Subject } from '../subject.ts';
import {
  allVariables,
  envLists,
  type ListedVariable,
  type Variable,
  variablesIn,
} from '../variables.ts';

function urlProblem(value: string): string | undefined {
  const url = parseProxyUrl(value);
  if ('problem' in url) return url.problem;
  return value === value.trim()
    ? undefined
    : 'starts or ends with a space or a newline, so curl and dnf fail and Go programs skip the proxy';
}

/** A URL may have a `$` in its password, but two programs change that character on its way. */
function dollarProblem(value: string, isPassedOn: boolean): string | undefined {
  const credentials = /:\/\/(.*)@/s.exec(value)?.[1] ?? '';
  if (credentials.includes('$$'))
    return 'has $$ in its user name or password, and Kubernetes turns $$ into one $';
  return isPassedOn && /\$[\w!*-]/.test(credentials)
    ? "has a $ in its user name or password. OpenShift's driver toolkit reads the URL with a shell, which takes the $ for the start of a variable. The driver is then not built"
    : undefined;
}

/** The driver and the vGPU manager write their variables into a script for the driver toolkit. */
const reachesDriverToolkit = ({ facts }: Subject, { list, component }: ListedVariable): boolean =>
  facts.clusterVersions.objects.size > 0 &&
  ['driver', 'vgpuManager'].includes(list) &&
  !component.section.get('usePrecompiled').isOn;

function listProblem(value: string): string | undefined {
  if (value.includes(';')) return 'is separated by semicolons, but programs expect commas';
  if (value.includes('://'))
    return 'has an entry with a scheme such as http://, and such an entry never matches';
  if (/\s/.test(value)) return 'contains white space, so apt ignores the entries next to it';
  return undefined;
}

function malformation(
  variable: ListedVariable,
  subject: Subject,
): { problem?: string; fix?: string } {
  const { name, value, isLiteral } = variable;
  if (!isLiteral || value === '') return {};
  if (URL_NAMES.includes(name)) {
    const problem = urlProblem(value);
    if (problem) return { problem };
    return {
      problem: dollarProblem(value, reachesDriverToolkit(subject, variable)),
      fix: 'Write each $ of the user name and password as %24.',
    };
  }
  if (!NO_PROXY_VARIABLES.includes(name)) return {};
  return {
    problem: listProblem(value),
    fix: 'Separate hosts, domains and addresses with commas only, as in example.com,10.0.0.1.',
  };
}

const namesProxy = (env: Field | undefined): boolean =>
  [...variablesIn(env).values()].some(
    ({ name, value, isLiteral }) => URL_NAMES.includes(name) && (value !== '' || !isLiteral),
  );

/**
 * The package managers in these operands read the lower-case variables. Every other operand is a
 * Go program, which reads both cases.
 */
const DOWNLOADERS = ['driver', 'gds', 'gdrcopy', 'vgpuManager'];
/** These operands do not call the API server. */
const WITHOUT_API_CALLS = [...DOWNLOADERS, 'toolkit', 'dcgm', 'validator'];

const repaired = ({ facts }: Subject, how: string): string =>
  facts.settings.proxy?.enabled === false ? '' : ` gpu-gate ${how} in the pods that it admits.`;

const hasHttpsProxy = (variables: ReadonlyMap<string, Variable>): boolean =>
  URL_VARIABLES.httpsProxy.some((name) => variables.get(name)?.value);

const apiAddress = (
  { facts }: Subject,
  variables: ReadonlyMap<string, Variable>,
): string | undefined =>
  variables.get(API_HOST_VARIABLE)?.value ?? sole(facts.apiServices)?.spec?.clusterIP;

/** Go reads the upper-case variable first, and treats an empty value as unset. */
function goNoProxy(variables: ReadonlyMap<string, Variable>): Variable | undefined {
  const [lower, upper] = NO_PROXY_VARIABLES.map((name) => variables.get(name));
  return upper && (upper.value !== '' || !upper.isLiteral) ? upper : (lower ?? upper);
}

function missesApiServer(subject: Subject, variables: ReadonlyMap<string, Variable>): boolean {
  const list = goNoProxy(variables);
  if (!hasHttpsProxy(variables) || list?.isLiteral === false) return false;
  const port = Number(variables.get(API_PORT_VARIABLE)?.value) || undefined;
  return apiExemption(list?.value ?? '', apiAddress(subject, variables), port) === 'none';
}

export const proxyRules: Rule[] = [
  {
    id: 'proxy-variable-malformed',
    // Clients differ in what they tolerate, and most operands never use the proxy.
    severity: 'warn',
    reason:
      'If a proxy variable has the wrong format, package managers and Go programs fail, or ignore it without a message.',
    fix: 'Percent-encode any user name and password, for example @ as %40. Write the URL as http://host:port.',
    alsoChecks: 'GPUCluster',
    *check(subject) {
      for (const variable of allVariables(subject)) {
        const { problem, fix } = malformation(variable, subject);
        if (problem) yield { at: variable.at, message: `${variable.name} ${problem}.`, fix };
      }
    },
  },
  {
    id: 'proxy-case-incomplete',
    severity: 'warn',
    reason:
      'apt and wget read only the lower-case proxy variables. curl and dnf ignore HTTP_PROXY in upper case.',
    fix: 'Set each variable in both upper and lower case, such as HTTP_PROXY and http_proxy.',
    *check(subject) {
      for (const { env } of envLists(subject).filter(
        (list) => DOWNLOADERS.includes(list.id) && namesProxy(list.env),
      )) {
        const variables = variablesIn(env);
        const lacking = [...Object.values(URL_VARIABLES), NO_PROXY_VARIABLES].filter(
          ([lower, upper]) => variables.get(upper)?.value && !variables.has(lower),
        );
        if (lacking.length === 0) continue;
        const names = lacking.map(([lower]) => lower);
        yield {
          at: env,
          value: names,
          message: `${enumerate(names)} ${names.length > 1 ? 'are' : 'is'} set only in upper case.${repaired(subject, 'adds the lower-case names')}`,
        };
      }
    },
  },
  {
    id: 'proxy-misses-driver',
    severity: 'warn',
    reason:
      'The driver, GDS and GDRCopy containers all download packages. Each of them reads the proxy only from its own env.',
    fix: "Set the proxy in gpu-gate's settings, which apply to every container. Or repeat the proxy variables in each env.",
    *check(subject) {
      const { deployed, facts } = subject;
      const driver = deployed('driver');
      if (!driver || driver.get('usePrecompiled').isOn || driver.get('secretEnv').text) return;
      const hasOwn =
        facts.settings.proxy?.httpsProxy ??
        facts.settings.proxy?.secretRef ??
        sole(facts.proxies)?.status?.httpsProxy;
      const note = hasOwn ? repaired(subject, 'adds its own proxy') : '';
      const manager = driver.get('manager.env');
      if (!namesProxy(driver.get('env'))) {
        if (namesProxy(manager))
          yield {
            at: manager,
            value: null,
            message: `The proxy is set for the driver's init container, but not for the driver, which downloads the packages.${note}`,
          };
        return;
      }
      for (const at of (['gds', 'gdrcopy'] as const).flatMap(
        (id) => deployed(id)?.get('env') ?? [],
      )) {
        if (!namesProxy(at))
          yield {
            at,
            value: null,
            message: `The driver has a proxy, but this container does not. This container also downloads packages.${note}`,
          };
      }
    },
  },
  {
    id: 'no-proxy-misses-api-server',
    severity: 'warn',
    reason:
      'Operands connect to the API server by its IP address. Names such as .svc in NO_PROXY do not match that address, so the calls go to the proxy.',
    fix: 'Add the cluster IP of the kubernetes Service to NO_PROXY and no_proxy.',
    alsoChecks: 'GPUCluster',
    *check(subject) {
      for (const { env } of envLists(subject).filter(({ id }) => !WITHOUT_API_CALLS.includes(id))) {
        const variables = variablesIn(env);
        if (!missesApiServer(subject, variables)) continue;
        const [list, address] = [goNoProxy(variables), apiAddress(subject, variables)];
        const note =
          subject.facts.settings.proxy?.automaticNoProxy === false
            ? ''
            : repaired(subject, 'adds the address');
        yield {
          at: list?.at ?? env,
          value: parseNoProxy(list?.value ?? ''),
          message: `NO_PROXY lacks the API server's address${address ? `, ${quote(address)}` : ''}.${note}`,
        };
      }
    },
  },
];
