// On RHEL, our bundle is mounted over the one file of CAs that dnf reads. That hides the CAs that a
// custom image has added, as NVIDIA's vGPU manager does. dnf has no hook, but bash starts every
// container that runs dnf, and bash first runs the file that BASH_ENV names.
import { BUNDLE_DIRECTORY, BUNDLE_KEYS } from '../../model/api/names.ts';

/**
 * dnf opens a link to the hidden file, so the script replaces that link with a joined copy. If a step
 * fails, the link stays. openssl checks each file, because one corrupt certificate spoils the whole copy.
 */
export const RHEL_TRUST_SCRIPT = `# Adds the CAs of this image to gpu-gate's bundle, for dnf.
{
  (
    store=/etc/pki/tls/certs/ca-bundle.crt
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
      chmod 644 "$store.$$" && mv -f "$store.$$" "$store"
  ) < /dev/null > /dev/null || true
} 2> /dev/null
`;
