// dnf and zypper have no hook for CAs. But bash starts every container that runs them, and bash first
// runs the file that BASH_ENV names.
import { BUNDLE_DIRECTORY, BUNDLE_KEYS, SUSE_ANCHOR_PATH } from '../../model/api/names.ts';

/**
 * Our bundle is mounted over the one file of CAs that dnf reads. That hides the CAs that a custom
 * image has added, as NVIDIA's vGPU manager does. dnf opens a link to the hidden file, so the script
 * replaces that link with a joined copy. If a step fails, the link stays. openssl checks each file,
 * because one corrupt certificate spoils the whole copy.
 */
const RHEL = `store=/etc/pki/tls/certs/ca-bundle.crt
test -L "$store" || exit 0
own=$(
  for file in /etc/pki/ca-trust/source/anchors/* /usr/share/pki/ca-trust-source/anchors/*; do
    test -f "$file" || continue
    openssl crl2pkcs7 -nocrl -certfile "$file" | openssl pkcs7 -print_certs | grep . ||
      openssl x509 -inform DER -in "$file" || true
  done
)
test -n "$own" || exit 0
{ cat ${BUNDLE_DIRECTORY}/${BUNDLE_KEYS.merged} && echo "$own"; } > "$store.$$" &&
  chmod 644 "$store.$$" && mv -f "$store.$$" "$store"`;

/**
 * zypper reads the store that update-ca-certificates builds, and NVIDIA's SUSE driver never runs that
 * command. The command can be a bash script too, so it must not get BASH_ENV.
 */
const SUSE = `updated=/var/lib/ca-certificates/gpu-gate.updated
test -f ${SUSE_ANCHOR_PATH} && test -w /var/lib/ca-certificates || exit 0
test -e "$updated" || { BASH_ENV= update-ca-certificates && : > "$updated"; }`;

/** A part must not change the container's shell, read its input, print, or stop it under `set -e`. */
const isolated = (purpose: string, part: string): string =>
  `# ${purpose}\n{ (\n${part}\n) < /dev/null > /dev/null || true; } 2> /dev/null\n`;

export const TRUST_SCRIPT = [
  isolated("On RHEL, add the CAs of this image to gpu-gate's bundle, for dnf.", RHEL),
  isolated("On SUSE, add gpu-gate's CAs to the store of this image, for zypper.", SUSE),
].join('\n');
