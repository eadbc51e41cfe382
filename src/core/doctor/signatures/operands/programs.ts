// Faults of an operand's own image or program. Any known cause comes before these.
import type { TextSignature } from '../signature.ts';

const USE_OWN_RELEASE =
  "If you have set the image or version in the section {section} of the ClusterPolicy, use those that come with the operator's release.";

export const PROGRAM_SIGNATURES: readonly TextSignature[] = [
  {
    id: 'image-lacks-program',
    texts: ['exec: "gpu-feature-discovery": executable file not found in $PATH'],
    pattern:
      /(exec: \\*"|executable file `|(sh|line \d+): (exec: )?)(\/usr\/bin\/|\/bin\/)?(gpu-feature-discovery|config-manager|mps-control-daemon|nvidia-(validator|device-plugin|ctk-installer|toolkit|mig-manager)|driver-manager|vfio-manage|gpu-operator|(ba)?sh)\\*["`]?:? (executable file |command )?(not found|stat \S+ no such file)/,
    cause:
      'The image does not have the program that the operator tells it to run. The image belongs to another release than the operator, or to another operand.',
    fix: `${USE_OWN_RELEASE} A "helm upgrade --reuse-values" keeps the old images, so upgrade without that flag.`,
  },
  {
    id: 'variable-has-dollar',
    texts: ['/mnt/shared-nvidia-driver-toolkit/env: line 31: word: unbound variable'],
    pattern: /driver-toolkit\/env: line \d+: \S+: unbound variable/,
    cause:
      "One of the driver's variables has a $ in its value, often in the password of a proxy. OpenShift's driver toolkit reads the variables with a shell, which takes the $ for the start of a variable.",
    fix: "In the proxy URLs of driver.env and driver.secretEnv, write each $ as %24. Or give the proxy to gpu-gate's setting proxy.secretRef, which encodes the password for you.",
  },
  {
    id: 'script-variable-unset',
    texts: ['/usr/local/bin/nvidia-driver: line 20: KERNEL_MODULE_TYPE: unbound variable'],
    pattern: /line \d+: \S+: unbound variable/,
    cause:
      "The image's script needs a variable that the container does not have. The image and the operator are of different releases, or this build of the image has a bug.",
    fix: "Use the latest patch release of the operator, with the image version that comes with it. NVIDIA rebuilds a driver's image under the same tag, so pull the image again. Until then, set the variable in {section}.env.",
  },
  {
    id: 'program-has-race',
    texts: ['fatal error: concurrent map read and map write'],
    pattern: /fatal error: concurrent map/,
    cause:
      'The program stops because of a bug that shows under load. The operator had such a bug before v24.3.',
    fix: 'Upgrade the operator to its latest release, with the image versions that come with it.',
  },
  {
    id: 'program-crashes',
    texts: ['panic: runtime error: index out of range [8] with length 8'],
    pattern: /^panic: runtime error: |^SIG(SEGV|ABRT): |unexpected signal during runtime execution/,
    // For the operator, the rules of `check` name the settings that make it panic.
    when: ({ operand }) => operand !== 'operator',
    isGeneral: true,
    cause:
      "The operand's program crashes because of a bug. Often the program is older than the node's GPU or driver.",
    fix: 'Set {section}.version to the latest release, or upgrade the operator. If the crash began with an upgrade, go back to the earlier version.',
  },
];
