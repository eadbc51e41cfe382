// Go's network library writes these errors, so oras and buildah print the same texts.

/** @returns what to do about a program's failure to use the registry of `reference` */
export function adviceOn(failure: string, reference: string): string {
  const [host = ''] = reference.split('/');
  if (failure.includes('certificate signed by unknown authority'))
    return `This machine does not trust the CA of ${host}. Add that CA to the system's CAs, or set SSL_CERT_FILE to a file that has it.`;
  if (failure.includes('x509:'))
    return `The certificate of ${host} is not valid. Check the host's name, and this machine's clock.`;
  if (failure.includes('HTTP response to HTTPS client'))
    return `${host} has no TLS. A release needs TLS, unless it is pushed to this machine.`;
  if (/dial tcp|proxyconnect/.test(failure))
    return `This machine cannot reach ${host}. Check the address. If you are behind a proxy, check HTTPS_PROXY and NO_PROXY.`;
  if (/credential|unauthorized|denied|forbidden/i.test(failure))
    return `Log in with "oras login ${host}" or "docker login ${host}". If you have done that, check that the repository exists, and that your account may use it.`;
  return 'Check the address, and that the repository exists.';
}
