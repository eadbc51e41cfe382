export interface Download {
  url: string;
  /** A file of SHA-256 sums that the makers publish beside it. */
  checksumsUrl: string;
  /** Where the program is, when the download is a tar archive. */
  member?: string;
}

export interface Tool {
  program: string;
  version: string;
  condaPackage: string;
  /** Undefined where the makers publish no build. */
  release: (os: string, arch: string) => Download | undefined;
  /** For a program on PATH: the arguments that print its version, and what they must print. */
  probe: [args: string[], expected: RegExp];
}

const KUBERNETES_VERSION = '1.34.3';

export function kubernetesTool(program: string, version = KUBERNETES_VERSION): Tool {
  const isClient = program === 'kubectl';
  return {
    program,
    version,
    condaPackage: isClient ? 'kubernetes-client' : 'kubernetes-server',
    release: (os, arch) => {
      const url = `https://dl.k8s.io/release/v${version}/bin/${os}/${arch}/${program}`;
      return isClient || os === 'linux' ? { url, checksumsUrl: `${url}.sha256` } : undefined;
    },
    probe: isClient
      ? [['version', '--client'], /v1\.\d+/]
      : [['--version'], new RegExp(`v${version.replace(/\d+$/, '')}`)],
  };
}

export const ETCD: Tool = {
  program: 'etcd',
  version: '3.4.16',
  condaPackage: 'etcd',
  release: (os, arch) => {
    const folder = 'https://github.com/etcd-io/etcd/releases/download/v3.4.16';
    const name = `etcd-v3.4.16-${os}-${arch}`;
    return os === 'linux'
      ? {
          url: `${folder}/${name}.tar.gz`,
          checksumsUrl: `${folder}/SHA256SUMS`,
          member: `${name}/etcd`,
        }
      : undefined;
  },
  probe: [['--version'], /Version: 3\.[4-9]/],
};

export const COREDNS: Tool = {
  program: 'coredns',
  version: '1.8.4',
  condaPackage: 'coredns',
  release: (os, arch) => {
    const url = `https://github.com/coredns/coredns/releases/download/v1.8.4/coredns_1.8.4_${os}_${arch}.tgz`;
    return { url, checksumsUrl: `${url}.sha256`, member: 'coredns' };
  },
  probe: [['-version'], /CoreDNS-1\./],
};

function helm(version: string): Tool {
  return {
    program: 'helm',
    version,
    condaPackage: 'kubernetes-helm',
    release: (os, arch) => {
      const url = `https://get.helm.sh/helm-v${version}-${os}-${arch}.tar.gz`;
      return { url, checksumsUrl: `${url}.sha256sum`, member: `${os}-${arch}/helm` };
    },
    probe: [['version', '--short'], new RegExp(`^v${version.charAt(0)}\\.`)],
  };
}

export const HELM_3 = helm('3.19.0');
export const HELM_4 = helm('4.2.0');

export const OPA: Tool = {
  program: 'opa',
  version: '1.17.0',
  condaPackage: 'opa',
  release: (os, arch) => {
    const url = `https://github.com/open-policy-agent/opa/releases/download/v1.17.0/opa_${os}_${arch}_static`;
    return os === 'linux' ? { url, checksumsUrl: `${url}.sha256` } : undefined;
  },
  probe: [['version'], /^Version: 1\.17\./m],
};

/** The archive and the checksums of a project that publishes them with GoReleaser's default names. */
const archiveOnGitHub =
  (owner: string, program: string, version: string): Tool['release'] =>
  (os, arch) => {
    const stem = `https://github.com/${owner}/${program}/releases/download/v${version}/${program}_${version}`;
    return {
      url: `${stem}_${os}_${arch}.tar.gz`,
      checksumsUrl: `${stem}_checksums.txt`,
      member: program,
    };
  };

export const ACTIONLINT: Tool = {
  program: 'actionlint',
  version: '1.7.12',
  condaPackage: 'actionlint',
  release: archiveOnGitHub('rhysd', 'actionlint', '1.7.12'),
  probe: [['-version'], /^v?1\./],
};

export const COSIGN: Tool = {
  program: 'cosign',
  version: '3.0.4',
  condaPackage: 'cosign',
  release: (os, arch) => {
    const folder = 'https://github.com/sigstore/cosign/releases/download/v3.0.4';
    return {
      url: `${folder}/cosign-${os}-${arch}`,
      checksumsUrl: `${folder}/cosign_checksums.txt`,
    };
  },
  probe: [['version'], /GitVersion: +v3\./],
};

export const ORAS: Tool = {
  program: 'oras',
  version: '1.2.3',
  condaPackage: 'oras',
  release: archiveOnGitHub('oras-project', 'oras', '1.2.3'),
  probe: [['version'], /^Version: +1\.([2-9]|\d\d)/m],
};

export const SYFT: Tool = {
  program: 'syft',
  version: '1.44.0',
  condaPackage: 'syft',
  release: archiveOnGitHub('anchore', 'syft', '1.44.0'),
  probe: [['--version'], /^syft 1\./],
};

/** What `npm run release` needs, apart from git, tar and buildah. Helm 3 packs a chart too. */
export const RELEASE_TOOLS = {
  cosign: COSIGN,
  helm: { ...HELM_4, probe: [['version', '--short'], /^v[34]\./] },
  oras: ORAS,
  syft: SYFT,
} satisfies Record<string, Tool>;
