- spec: { gfd: { env: [{ name: https_proxy, value: 'proxy:3128' }] } }
  finds: warn spec.gfd.env
  saying: no scheme
- spec: { driver: { env: [{ name: no_proxy, value: 'a, b' }] } }
  finds: warn spec.driver.env
- spec: { driver: { env: [{ name: http_proxy, value: $(URL) }, { name: https_proxy, value: '' }] } }
# Only a shell or the kubelet harms a $ in a password.
- spec: &dollar { driver: { env: [{ name: https_proxy, value: 'http://svc:pa$word@proxy:3128' }] } }
- { spec: *dollar, openShift: Completed, finds: warn spec.driver.env, saying: driver toolkit }
- spec: { gfd: { env: [{ name: https_proxy, value: 'http://svc:pa$$word@proxy:3128' }] } }
  finds: warn spec.gfd.env
  saying: turns $$ into one $
- spec: { driver: { env: [{ name: https_proxy, value: 'http://svc:pa%24word@proxy:3128' }] } }
  openShift: Completed
