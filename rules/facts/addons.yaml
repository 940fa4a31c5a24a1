# Software that gives a cluster addresses, storage or metrics. Seeing one only ever silences a finding,
# unless its pools or flags show that it will not serve. "recalled" marks a row that was not looked up.
addons:
  - {name: MetalLB, images: [metallb/controller, metallb-controller], charts: [metallb, metallb-operator], loadBalancer: {needsPool: true}, source: metallb/metallb}
  - name: MetalLB # before 0.13 it kept its pools as text
    configMap: {name: config, key: config, holds: address-pools}
    loadBalancer: {}
    source: metallb/metallb
  - name: Cilium # dormant until a pool exists, so its images show nothing
    loadBalancer: {needsPool: true, classes: [io.cilium/bgp-control-plane, io.cilium/l2-announcer, io.cilium/node]}
    ingress: {controllers: [cilium.io/ingress-controller], classes: [cilium]}
    source: cilium/cilium, lb-ipam.rst
  - {name: Cilium's ingress controller, charts: [cilium], ingress: {classes: [cilium]}, source: recalled}
  - {name: kube-vip, images: [kube-vip, kube-vip-cloud-provider], charts: [kube-vip, kube-vip-cloud-provider], loadBalancer: {classes: [kube-vip.io/kube-vip-class]}, source: kube-vip/kube-vip-cloud-provider}
  - name: Tailscale
    images: [tailscale/k8s-operator]
    charts: [tailscale-operator]
    loadBalancer: {classes: [tailscale], onlyByClass: true}
    ingress: {controllers: [tailscale.com/ts-ingress], classes: [tailscale]}
    source: public repositories
  - name: AWS Load Balancer Controller
    images: [aws-load-balancer-controller]
    charts: [aws-load-balancer-controller]
    loadBalancer: {classes: [service.k8s.aws/nlb]}
    ingress: {controllers: [ingress.k8s.aws/alb], classes: [alb]}
    source: awsdocs/amazon-eks-user-guide
  - {name: a cloud controller manager, images: ["*cloud-controller-manager", "*cloud-provider*"], charts: ["*cloud-controller-manager", "*-ccm"], loadBalancer: {}, source: hetznercloud/hcloud-cloud-controller-manager}
  - {name: PureLB, images: [purelb/allocator], charts: [purelb], loadBalancer: {classes: [purelb.io/purelb]}, source: recalled}
  - {name: OpenELB, images: [openelb, openelb-controller], charts: [openelb], loadBalancer: {}, source: recalled}
  - {name: LoxiLB, images: [kube-loxilb], charts: [kube-loxilb], loadBalancer: {classes: [loxilb.io/loxilb]}, source: recalled}

  - name: ingress-nginx
    images: [ingress-nginx/controller, ingress-nginx/controller-chroot, nginx-ingress-controller]
    charts: [ingress-nginx, nginx-ingress-controller]
    ingress:
      controllers: [k8s.io/ingress-nginx]
      classes: [nginx]
      serviceFlags: [publish-service]
      addressFlags: [publish-status-address]
      statusFlags: [update-status]
      classlessFlags: [watch-ingress-without-class]
    source: kubernetes/ingress-nginx, cli-arguments.md
  - name: Traefik
    images: [traefik, mirrored-library-traefik]
    charts: [traefik]
    ingress:
      controllers: [traefik.io/ingress-controller]
      classes: [traefik]
      serviceFlags: [providers.kubernetesingress.ingressendpoint.publishedservice, providers.kubernetesingressnginx.publishservice]
      addressFlags:
        - providers.kubernetesingressnginx.publishstatusaddress
        - providers.kubernetesingress.ingressendpoint.ip
        - providers.kubernetesingress.ingressendpoint.hostname
        - providers.kubernetesingress.reportnodeinternalips
        - configfile # which may hold any of these
      silentWith: providers.kubernetesingress
      classlessFlags: [providers.kubernetesingress]
      variablePrefix: TRAEFIK_
    source: traefik/traefik-helm-chart, values.yaml
  - name: F5 NGINX
    images: [nginx/nginx-ingress]
    charts: [nginx-ingress]
    ingress: {controllers: [nginx.org/ingress-controller], classes: [nginx], serviceFlags: [external-service], statusFlags: [report-ingress-status]}
    source: docs.nginx.com, reporting-resources-status
  - name: HAProxy
    images: [haproxytech/kubernetes-ingress, haproxy-ingress]
    charts: [kubernetes-ingress, haproxy-ingress]
    ingress: {controllers: ["haproxy.org/ingress-controller*", haproxy-ingress.github.io/controller], classes: [haproxy], serviceFlags: [publish-service]}
    source: haproxytech/helm-charts
  - {name: Contour, images: [contour], charts: [contour], ingress: {controllers: ["projectcontour.io/*"], classes: [contour]}, source: projectcontour/contour}
  - {name: Kong, images: [kong/kubernetes-ingress-controller], charts: [kong], ingress: {controllers: [ingress-controllers.konghq.com/kong], classes: [kong]}, source: recalled}
  - {name: Istio, images: [istio/pilot], charts: [istiod], ingress: {controllers: [istio.io/ingress-controller], classes: [istio]}, source: recalled}
  - {name: Application Gateway, images: [azure-application-gateway/kubernetes-ingress], charts: [ingress-azure], ingress: {controllers: [azure/application-gateway], classes: [azure-application-gateway, azure/application-gateway]}, source: recalled}

  - {name: local-path-provisioner, images: [local-path-provisioner], charts: [local-path-provisioner], storage: [{values: storageClass, name: local-path, mode: WaitForFirstConsumer}], source: rancher/local-path-provisioner}
  - {name: Longhorn, images: [longhorn-manager], charts: [longhorn], storage: [{values: persistence, name: longhorn, mode: Immediate}], source: longhorn/longhorn}
  - name: Rook
    images: [rook/ceph]
    charts: [rook-ceph, rook-ceph-cluster]
    storage:
      - {values: "cephBlockPools[].storageClass", name: ceph-block, mode: Immediate}
      - {values: "cephFileSystems[].storageClass", name: ceph-filesystem, mode: Immediate}
    source: rook/rook
  - {name: the EBS driver, images: [aws-ebs-csi-driver], charts: [aws-ebs-csi-driver], storage: [{values: "storageClasses[]", mode: WaitForFirstConsumer}], source: kubernetes-sigs/aws-ebs-csi-driver}
  - {name: OpenEBS, images: [provisioner-localpv], charts: [openebs, localpv-provisioner], storage: [{values: hostpathClass, name: openebs-hostpath, mode: WaitForFirstConsumer}], source: openebs/dynamic-localpv-provisioner}
  - {name: Proxmox CSI, images: [proxmox-csi-controller], charts: [proxmox-csi-plugin], storage: [{values: "storageClass[]", mode: WaitForFirstConsumer}], source: sergelogvinov/proxmox-csi-plugin}
  - {name: NFS subdir provisioner, images: [nfs-subdir-external-provisioner], charts: [nfs-subdir-external-provisioner], storage: [{values: storageClass, name: nfs-client, mode: Immediate}], source: kubernetes-sigs/nfs-subdir-external-provisioner}
  - {name: Hetzner CSI, images: [hcloud-csi-driver], charts: [hcloud-csi], storage: [{values: "storageClasses[]", name: hcloud-volumes, mode: WaitForFirstConsumer}], source: hetznercloud/csi-driver}
  - name: a storage driver
    images: [csi-provisioner]
    charts: ["*csi*", "*-provisioner", topolvm, lvms-operator, odf-operator, ocs-operator, piraeus, trident-operator, portworx]
    storage: []
    source: public repositories

  - {name: a metrics server, images: [metrics-server, prometheus-adapter], charts: [metrics-server, prometheus-adapter], metrics: true, source: kubernetes-sigs/metrics-server}
