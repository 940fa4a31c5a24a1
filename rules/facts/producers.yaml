# What operators make, and what objects other than pods need. "schema" is the kind's CRD as
# datreeio/CRDs-catalog has it.
producers:
  - kind: external-secrets.io/ExternalSecret
    makes: Secret
    names: ["{spec.target.name|metadata.name}"]
    unless: {spec.target.creationPolicy: [Merge, None]}
    keys: ["spec.data[].secretKey", spec.target.template.data]
    otherKeys: {"spec.dataFrom[]": ["*"], "spec.target.template.templateFrom[]": ["*"]}
    source: schema
  - {kind: external-secrets.io/ClusterExternalSecret, makes: Secret, names: ["{spec.externalSecretSpec.target.name|spec.externalSecretName|metadata.name}"], everywhere: true, source: schema}
  - {kind: bitnami.com/SealedSecret, makes: Secret, names: ["{metadata.name}"], keys: [spec.encryptedData, spec.template.data], otherKeys: {"metadata.annotations[sealedsecrets.bitnami.com/patch]": ["*"]}, source: bitnami-labs/sealed-secrets}
  - {kind: cert-manager.io/Certificate, makes: Secret, names: ["{spec.secretName}"], source: schema}
  - kind: networking.k8s.io/Ingress
    makes: Secret
    names: ["{spec.tls[].secretName}"]
    when: {"metadata.annotations[cert-manager.io/issuer]": ["*"], "metadata.annotations[cert-manager.io/cluster-issuer]": ["*"]}
    source: cert-manager's documentation
  - {kind: trust.cert-manager.io/Bundle, makes: ConfigMap, names: ["{metadata.name}"], when: {spec.target.configMap: ["*"]}, everywhere: true, source: cert-manager/trust-manager}
  - {kind: trust.cert-manager.io/Bundle, makes: Secret, names: ["{metadata.name}"], when: {spec.target.secret: ["*"]}, everywhere: true, source: cert-manager/trust-manager}
  - {kind: "secrets.hashicorp.com/Vault*Secret", makes: Secret, names: ["{spec.destination.name}"], when: {spec.destination.create: ["true"]}, source: schema}
  - {kind: ricoberger.de/VaultSecret, makes: Secret, names: ["{metadata.name}"], source: ricoberger/vault-secrets-operator}
  - {kind: onepassword.com/OnePasswordItem, makes: Secret, names: ["{metadata.name}"], source: 1Password/onepassword-operator}
  - {kind: isindir.github.com/SopsSecret, makes: Secret, names: ["{spec.secretTemplates[].name}"], source: schema}
  - {kind: secrets.infisical.com/InfisicalSecret, makes: Secret, names: ["{spec.managedSecretReference.secretName}", "{spec.managedKubeSecretReferences[].secretName}"], source: schema}
  - {kind: secrets.doppler.com/DopplerSecret, makes: Secret, names: ["{spec.managedSecret.name}"], source: schema}
  - {kind: secrets-store.csi.x-k8s.io/SecretProviderClass, makes: Secret, names: ["{spec.secretObjects[].secretName}"], source: schema}
  - {kind: postgresql.cnpg.io/Cluster, makes: Secret, names: ["{metadata.name}-app"], unless: {spec.bootstrap.initdb.secret.name: ["*"]}, source: cloudnative-pg/cloudnative-pg}
  - {kind: postgresql.cnpg.io/Cluster, makes: Secret, names: ["{metadata.name}-superuser"], when: {spec.enableSuperuserAccess: ["true"]}, unless: {spec.superuserSecret.name: ["*"]}, source: cloudnative-pg/cloudnative-pg}
  - {kind: postgresql.cnpg.io/Cluster, makes: Secret, names: ["{metadata.name}-ca", "{metadata.name}-server", "{metadata.name}-replication"], unless: {spec.certificates: ["*"]}, source: cloudnative-pg/cloudnative-pg}
  - {kind: postgresql.cnpg.io/Cluster, makes: Service, names: ["{metadata.name}-rw", "{metadata.name}-ro", "{metadata.name}-r"], source: cloudnative-pg/cloudnative-pg}
  - {kind: postgres-operator.crunchydata.com/PostgresCluster, makes: Secret, names: ["{metadata.name}-pguser-{spec.users[].name|metadata.name}"], source: CrunchyData/postgres-operator}
  - {kind: postgres-operator.crunchydata.com/PostgresCluster, makes: Service, names: ["{metadata.name}-primary"], source: CrunchyData/postgres-operator}
  - {kind: acid.zalan.do/postgresql, makes: Secret, names: ["*.{metadata.name}.credentials.postgresql.acid.zalan.do"], source: zalando/postgres-operator}
  - {kind: acid.zalan.do/postgresql, makes: Service, names: ["{metadata.name}"], source: zalando/postgres-operator}
  - {kind: k8s.mariadb.com/MariaDB, makes: Secret, names: ["{spec.rootPasswordSecretKeyRef.name}"], when: {spec.rootPasswordSecretKeyRef.generate: ["true"]}, source: schema}
  - {kind: k8s.mariadb.com/Connection, makes: Secret, names: ["{spec.secretName}"], source: schema}
  - {kind: kafka.strimzi.io/KafkaUser, makes: Secret, names: ["{metadata.name}"], when: {spec.authentication.type: [tls, scram-sha-512]}, source: strimzi/strimzi-kafka-operator}
  - {kind: kafka.strimzi.io/Kafka, makes: Secret, names: ["{metadata.name}-cluster-ca-cert"], source: strimzi/strimzi-kafka-operator}
  - {kind: kafka.strimzi.io/Kafka, makes: Service, names: ["{metadata.name}-kafka-bootstrap"], source: strimzi/strimzi-kafka-operator}
  - {kind: access.strimzi.io/KafkaAccess, makes: Secret, names: ["{spec.secretName|metadata.name}"], source: strimzi/kafka-access-operator}
  - {kind: rabbitmq.com/RabbitmqCluster, makes: Secret, names: ["{metadata.name}-default-user"], source: rabbitmq/cluster-operator}
  - {kind: rabbitmq.com/RabbitmqCluster, makes: Service, names: ["{metadata.name}"], source: rabbitmq/cluster-operator}
  - {kind: elasticsearch.k8s.elastic.co/Elasticsearch, makes: Secret, names: ["{metadata.name}-es-elastic-user"], source: elastic/cloud-on-k8s}
  - {kind: elasticsearch.k8s.elastic.co/Elasticsearch, makes: Service, names: ["{metadata.name}-es-http"], source: elastic/cloud-on-k8s}
  - {kind: objectbucket.io/ObjectBucketClaim, makes: Secret, names: ["{metadata.name}"], source: rook/rook}
  - {kind: objectbucket.io/ObjectBucketClaim, makes: ConfigMap, names: ["{metadata.name}"], source: rook/rook}
  - {kind: "*.crossplane.io/*", makes: Secret, names: ["{spec.writeConnectionSecretToRef.name}"], everywhere: true, source: schema}
  - {kind: "*.upbound.io/*", makes: Secret, names: ["{spec.writeConnectionSecretToRef.name}"], everywhere: true, source: schema}
  - {kind: Service, makes: Secret, names: ["{metadata.annotations[service.beta.openshift.io/serving-cert-secret-name]}"], source: openshift/openshift-docs}
  - {kind: serving.knative.dev/Service, makes: Service, names: ["{metadata.name}"], source: recalled}
  - {kind: cdi.kubevirt.io/DataVolume, makes: PersistentVolumeClaim, names: ["{metadata.name}"], source: kubevirt/containerized-data-importer}

references:
  - {kind: cert-manager.io/Certificate, at: spec.issuerRef, needs: Issuer, source: schema}
  - {kind: cert-manager.io/Issuer, at: spec.ca.secretName, needs: Secret, degrades: true, source: schema}
  - {kind: external-secrets.io/ExternalSecret, at: spec.secretStoreRef, needs: SecretStore, degrades: true, source: schema}
  - {kind: external-secrets.io/PushSecret, at: "spec.secretStoreRefs[]", needs: SecretStore, degrades: true, source: schema}
  - {kind: autoscaling/HorizontalPodAutoscaler, at: spec.scaleTargetRef, needs: Deployment, degrades: true, source: Kubernetes 1.34}
  - {kind: keda.sh/ScaledObject, at: spec.scaleTargetRef, needs: Deployment, degrades: true, source: schema}
  - {kind: argoproj.io/Rollout, at: spec.workloadRef, needs: Deployment, degrades: true, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.rules[].backendRefs[]", needs: Service, degrades: true, source: schema}
  - {kind: gateway.networking.k8s.io/GRPCRoute, at: "spec.rules[].backendRefs[]", needs: Service, degrades: true, source: schema}
  - {kind: gateway.networking.k8s.io/HTTPRoute, at: "spec.parentRefs[]", needs: Gateway, source: schema}
  - {kind: gateway.networking.k8s.io/GRPCRoute, at: "spec.parentRefs[]", needs: Gateway, source: schema}
  - {kind: apiregistration.k8s.io/APIService, at: spec.service, needs: Service, source: Kubernetes 1.34}
  - {kind: PersistentVolumeClaim, at: spec.volumeName, needs: PersistentVolume, source: Kubernetes 1.34}
