# What is stored otherwise than it was written. "schema" is the kind's CRD as datreeio/CRDs-catalog has it. Only
# defaults that have been there for several releases are listed, so that writing them out is safe.
listDefaults:
  - {kind: apps/StatefulSet, at: "spec.volumeClaimTemplates[]", defaults: {apiVersion: v1, kind: PersistentVolumeClaim}, source: Kubernetes 1.34}
  - {kind: "gateway.networking.k8s.io/*Route", at: "spec.parentRefs[]", defaults: {group: gateway.networking.k8s.io, kind: Gateway}, source: schema}
  - {kind: "gateway.networking.k8s.io/*Route", at: "spec.rules[].backendRefs[]", defaults: {group: "", kind: Service, weight: 1}, source: schema}
  - {kind: "gateway.networking.k8s.io/*Route", at: "spec.rules[].matches[].headers[]", defaults: {type: Exact}, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.rules[]", defaults: {matches: [{path: {type: PathPrefix, value: /}}]}, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.rules[].matches[]", defaults: {path: {type: PathPrefix, value: /}}, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.rules[].matches[].path", defaults: {type: PathPrefix, value: /}, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.rules[].matches[].queryParams[]", defaults: {type: Exact}, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.rules[].filters[].requestRedirect", defaults: {statusCode: 302}, source: schema}
  - {kind: gateway.networking.k8s.io/GRPCRoute, at: "spec.rules[].matches[].method", defaults: {type: Exact}, source: schema}
  - {kind: gateway.networking.k8s.io/Gateway, at: "spec.addresses[]", defaults: {type: IPAddress}, source: schema}
  - {kind: gateway.networking.k8s.io/Gateway, at: "spec.listeners[].allowedRoutes.kinds[]", defaults: {group: gateway.networking.k8s.io}, source: schema}
  - {kind: gateway.networking.k8s.io/Gateway, at: "spec.listeners[].tls.certificateRefs[]", defaults: {group: "", kind: Secret}, source: schema}
  - {kind: external-secrets.io/ExternalSecret, at: "spec.data[].remoteRef", defaults: {conversionStrategy: Default, decodingStrategy: None, metadataPolicy: None}, source: schema}
  - {kind: external-secrets.io/ExternalSecret, at: "spec.dataFrom[].extract", defaults: {conversionStrategy: Default, decodingStrategy: None, metadataPolicy: None}, source: schema}
  - {kind: external-secrets.io/ExternalSecret, at: "spec.dataFrom[].find", defaults: {conversionStrategy: Default, decodingStrategy: None}, source: schema}
  - {kind: external-secrets.io/ExternalSecret, at: "spec.dataFrom[].sourceRef.generatorRef", defaults: {apiVersion: generators.external-secrets.io/v1alpha1}, source: schema}
  - {kind: external-secrets.io/ExternalSecret, at: "spec.target.template.templateFrom[]", defaults: {target: Data}, source: schema}
  - {kind: external-secrets.io/PushSecret, at: "spec.data[]", defaults: {conversionStrategy: None}, source: schema}
  - {kind: external-secrets.io/PushSecret, at: "spec.secretStoreRefs[]", defaults: {kind: SecretStore}, source: schema}
  - {kind: "kyverno.io/*Policy", at: "spec.rules[]", defaults: {skipBackgroundRequests: true}, source: schema}
  - {kind: "kyverno.io/*Policy", at: "spec.rules[].validate", defaults: {allowExistingViolations: true}, source: schema}
  - {kind: "kyverno.io/*Policy", at: "spec.rules[].context[].apiCall", defaults: {method: GET}, source: schema}
  - {kind: "kyverno.io/*Policy", at: "spec.rules[].verifyImages[]", defaults: {mutateDigest: true, required: true, useCache: true, verifyDigest: true}, source: schema}
  - {kind: postgresql.cnpg.io/Cluster, at: "spec.managed.roles[]", defaults: {connectionLimit: -1, ensure: present, inherit: true}, source: schema}
  - {kind: postgresql.cnpg.io/Cluster, at: "spec.managed.services.additional[]", defaults: {updateStrategy: patch}, source: schema}
  - {kind: postgresql.cnpg.io/Cluster, at: "spec.plugins[]", defaults: {enabled: true, isWALArchiver: false}, source: schema}
  - {kind: postgresql.cnpg.io/Cluster, at: "spec.externalClusters[].plugin", defaults: {enabled: true, isWALArchiver: false}, source: schema}
  - {kind: postgresql.cnpg.io/Database, at: "spec.extensions[]", defaults: {ensure: present}, source: schema}
  - {kind: postgresql.cnpg.io/Database, at: "spec.schemas[]", defaults: {ensure: present}, source: schema}
  - {kind: monitoring.coreos.com/ServiceMonitor, at: "spec.endpoints[].relabelings[]", defaults: {action: replace}, source: schema}
  - {kind: monitoring.coreos.com/ServiceMonitor, at: "spec.endpoints[].metricRelabelings[]", defaults: {action: replace}, source: schema}
  - {kind: monitoring.coreos.com/PodMonitor, at: "spec.podMetricsEndpoints[].relabelings[]", defaults: {action: replace}, source: schema}
  - {kind: monitoring.coreos.com/PodMonitor, at: "spec.podMetricsEndpoints[].metricRelabelings[]", defaults: {action: replace}, source: schema}

# cert-manager's cainjector, and OpenShift's service CA.
bundleInjectors:
  - cert-manager.io/inject-ca-from
  - cert-manager.io/inject-ca-from-secret
  - cert-manager.io/inject-apiserver-ca
  - service.beta.openshift.io/inject-cabundle

# OpenShift's security context constraints fill in a pod's security context, and the others can be told to.
podMutators:
  - "*.openshift.io/*"
  - "kyverno.io/*Policy"
  - "policies.kyverno.io/*MutatingPolicy"
  - "mutations.gatekeeper.sh/*"
  - autoscaling.k8s.io/VerticalPodAutoscaler
