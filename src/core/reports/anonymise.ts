// Removes from a text the names that tell whose cluster it is about. The same name always gets the same
// replacement, so a reader can still follow one node or one proxy through a report.
import { redactText } from '../../base/data/redaction.ts';
import { maskAddresses } from './addresses.ts';

export interface PrivateNames {
  nodes: readonly string[];
  /** Hosts that the cluster's settings name, such as a proxy or a registry. */
  hosts: readonly string[];
}

/** The names under these domains are the same in everyone's cluster, and a reader needs them. */
const PUBLIC_HOST = new RegExp(
  `(^|\\.)(${`nvidia.com nvidia.cn nvcr.io gpugate.dev kubernetes.io k8s.io x-k8s.io openshift.io openshift.com
    coreos.com redhat.com redhat.io quay.io docker.io docker.com ghcr.io gcr.io github.com ubuntu.com canonical.com
    debian.org centos.org rockylinux.org almalinux.org fedoraproject.org suse.com kernel.org golang.org
    containerd.io cncf.io k3s.io rke2.io microk8s.io talos.dev kubevirt.io cert-manager.io google.com example.com`
    .split(/\s+/)
    .join('|')
    .replaceAll(
      '.',
      '\\.',
    )})$|^(localhost|(kubernetes\\.default\\.)?(svc\\.)?cluster\\.local|kubernetes\\.default(\\.svc)?)$`,
);

/** As a name, such a word tells nothing. Replacing it everywhere would spoil the sentences. */
const COMMON_WORD =
  /^(gpu|node|host|worker|master|server|ubuntu|debian|centos|rhel|rocky|talos|nvidia|driver|kernel|proxy|registry|mirror|repo|cluster|default|kubernetes|local|svc|https?|\d+|.)$/;

/** Top-level domains. Endings such as `.sh`, `.so` and `.run` are more often those of files. */
const DOMAIN_END =
  /\.(com|net|org|edu|gov|mil|int|io|dev|info|biz|cloud|tech|corp|local|localdomain|internal|intra|intranet|lan|home|lab|private|test|example|arpa|(?!sh|so|ko|go|py|rs|md|gz|xz|cc|mk|id|os|rc|el|pb)[a-z]{2})$/;

const NAME = String.raw`[a-z\d](?:[a-z\d-]{0,62})(?:\.[a-z\d][a-z\d-]{0,62}){0,16}`;
const DOTTED_NAME = new RegExp(String.raw`(?<![a-z\d-])${NAME}(?![\w-])`, 'gi');
/** Where a word is a host's name, whatever its form. */
const HOST_PLACES = [
  String.raw`(?:https?|ftp|socks\w*|tcp|oci|docker)://(?:\S{0,256}@)?(${NAME})`,
  String.raw`(?:lookup (?=\S+(?: on |: ))|resolve (?:host|proxy): |resolv(?:e|ing) ['"])(${NAME})`,
  String.raw`(?:dial tcp |[Cc]onnect(?:ing)? to )(${NAME})(?::| port )\d`,
  // A name with a usual port, or with a login before it.
  String.raw`(?<![\w./:@-])(${NAME})(?<!\.(?:go|py|sh|rs|c|h|cc|cpp))(?::| port )(?:80|443|3128|5000|6443|7070|808[01]|8443)(?!\w|[.:-]\d)`,
  String.raw`\*\*\*@(${NAME})`,
  // The words of apt, curl, wget, Python, Node.js and glibc.
  String.raw`(?:Unable to connect to (?=\S+:http)|connection to (?=\S+:\d)|resolve host address .|Resolving (?=\S+ \()|ENOTFOUND |EAI_AGAIN |unknown host )(${NAME})`,
  String.raw`(?<![\w./-])(${NAME})(?=: (?:Name or service not known|Temporary failure in name resolution))`,
  // A setting, or a quoted name.
  String.raw`(?:host(?:[_ ]?name)?|server_?(?:address|name)?|proxy|\bCN)(?:\\?"?\s?=\s?\\?["']?|\\?":\s?\\?"| \\?["'])(?!\w+://|(?:true|false|none|null)\b)(${NAME})(?![\w@-])`,
].map((place) => new RegExp(place, 'gi'));
const CERTIFICATE_NAMES = /x509: certificate is valid for (.*?), not ([\w.-]*\w)/g;

const OTHER_SECRETS: readonly (readonly [RegExp, string])[] = [
  // The query of a signed URL is a credential.
  [/(:\/\/[^\s?"']{1,1024}\?)[^\s"']+/g, '$1***'],
  [/\b(Bearer )[\w.~+/=-]{16,}|\b(?:nvapi-|eyJ)[\w.-]{16,}/g, '$1***'],
  // The tokens of GitHub, GitLab and Docker Hub, and the key ids of AWS.
  [/\b(?:gh[opsur]_|github_pat_|glpat-|dckr_pat_)[\w-]{16,}|\bA[KS]IA[A-Z\d]{16}\b/g, '***'],
  // In YAML, JSON and Go's structs. A plain word after "password: " usually continues a sentence.
  [
    /(\b\w*(?:auth|passw(?:or)?d|token|api_?key)\\?"\s*:\s*\\?")[^"\\]+|(\b\w*(?:passw(?:or)?d|token|api_?key): ?)(?=\S*\d)[^\s"',}]+/gi,
    '$1$2***',
  ],
  [/(\buser(?:name)?=)[^\s"',]+/gi, '$1***'],
  [/(\bUser \\?")[^"\\]+/g, '$1***'],
  [/(\/(?:home|Users)\/)(?!kubernetes\b)[^\s/]+/g, '$1***'],
  [/(?<![\w.+-])[\w.+-]{1,64}@(?=[a-z][\w-]*\.[a-z])/gi, '***@'],
];

function hostsIn(text: string): string[] {
  const placed = HOST_PLACES.flatMap((place) =>
    [...text.matchAll(place)].map(([, host = '']) => host),
  );
  const certified = [...text.matchAll(CERTIFICATE_NAMES)].flatMap(([, names = '', wanted = '']) => [
    ...names.replaceAll('*.', '').split(', '),
    wanted,
  ]);
  const dotted = (text.match(DOTTED_NAME) ?? []).filter((name) =>
    DOMAIN_END.test(name.toLowerCase()),
  );
  return [...placed, ...certified, ...dotted];
}

const isPrivate = (name: string): boolean =>
  /^[a-z\d][a-z\d.-]*$/.test(name) &&
  !/^[\d.]+$/.test(name) &&
  !COMMON_WORD.test(name) &&
  !PUBLIC_HOST.test(name);

/**
 * @param texts all that will be printed, because a host that one line shows in a URL can stand alone in another
 * @returns a function that masks the passwords in a text, and replaces its names and addresses
 */
export function anonymiser(
  known: PrivateNames,
  texts: readonly string[],
): (text: string) => string {
  const aliases = new Map<string, string>();
  const counts = new Map<string, number>();
  function aliasOf(kind: string, name: string): string {
    if (!aliases.has(name)) {
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      aliases.set(name, `${kind}-${counts.get(kind) ?? 0}`);
    }
    return aliases.get(name) ?? kind;
  }

  const masked = (text: string): string =>
    OTHER_SECRETS.reduce((rest, [secret, mask]) => rest.replace(secret, mask), redactText(text));
  const hosts = [...new Set([...known.hosts, ...texts.map(masked).flatMap(hostsIn)])]
    .map((host) => host.toLowerCase())
    // That is a pod, which is named after its node.
    .filter((host) => !known.nodes.some((node) => node.includes('.') && host.endsWith(`-${node}`)));
  /** A node also goes by the first part of its name. */
  const owners = new Map<string, readonly [kind: string, name: string]>([
    ...hosts.map((host) => [host, ['host', host]] as const),
    ...known.nodes.map((node) => [node.replace(/\..*/, ''), ['node', node]] as const),
    ...known.nodes.map((node) => [node, ['node', node]] as const),
  ]);
  const choices = [...owners.keys()].filter(isPrivate).sort((a, b) => b.length - a.length);
  // A name counts also inside a longer one, as a node's name does in the name of a pod.
  const names = new RegExp(
    `(?<![a-z\\d])(?:${choices.join('|').replaceAll('.', '\\.') || '(?!)'})(?![a-z\\d])`,
    'gi',
  );
  return (text) =>
    maskAddresses(
      masked(text).replace(names, (name) =>
        aliasOf(...(owners.get(name.toLowerCase()) ?? ['host', name])),
      ),
      aliasOf,
    );
}
