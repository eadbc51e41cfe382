# This override changes the severity of two built-in rules, and adds two rules of your own.
# Your rules also apply to the operator's default images, and to NVIDIADriver and GPUCluster objects.
apiVersion: gpugate.dev/v1
kind: PolicyOverride
metadata:
  name: house-rules
spec:
  validation:
    rules:
      second-cluster-policy: warn
      configmap-missing: deny
    constraints:
      - name: our-registry
        message: Images come only from registry.example.com.
        schema:
          properties:
            spec:
              additionalProperties: { $ref: '#/definitions/section' }
          definitions:
            image:
              properties:
                repository: { pattern: '^registry\.example\.com(/|$)' }
            # A section can have a second image one level down, as in driver.manager.
            section:
              allOf: [{ $ref: '#/definitions/image' }]
              additionalProperties: { $ref: '#/definitions/image' }
      - name: approved-drivers
        message: Only drivers 580.105.08 and 595.91.07 are approved.
        schema:
          properties:
            spec:
              properties:
                driver:
                  properties:
                    version: { pattern: '^(580\.105\.08|595\.91\.07)(-|$)' }
