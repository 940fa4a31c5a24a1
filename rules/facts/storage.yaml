# Custom kinds whose data goes when the object does: their operators own the claims, or delete what they stand for.
dataHolders:
  - postgresql.cnpg.io/Cluster
  - acid.zalan.do/postgresql
  - postgres-operator.crunchydata.com/PostgresCluster
  - pgv2.percona.com/PerconaPGCluster
  - stackgres.io/SGCluster
  - elasticsearch.k8s.elastic.co/Elasticsearch
  - rabbitmq.com/RabbitmqCluster
  - rabbitmq.com/Queue
  - kafka.strimzi.io/KafkaTopic
  - cassandra.datastax.com/CassandraDatacenter
  - clickhouse.altinity.com/ClickHouseInstallation
  - k8s.mariadb.com/Database
  - objectbucket.io/ObjectBucketClaim
  - ceph.rook.io/CephBlockPool
  - ceph.rook.io/CephFilesystem
  - ceph.rook.io/CephObjectStore
  - cdi.kubevirt.io/DataVolume
  - longhorn.io/Volume
  - rds.services.k8s.aws/DBInstance
  - rds.services.k8s.aws/DBCluster
  - dynamodb.services.k8s.aws/Table
  - sql.cnrm.cloud.google.com/SQLInstance

# Parts of the names of storage classes and provisioners whose volumes never keep a new pod from starting: they tie
# it to the old pod's node, or any node can mount them.
unattachedStorage: [local, hostpath, host-path, topolvm, lvm, zfs, no-provisioner, nfs, efs, cephfs, smb, azurefile, filestore]
