# A real server, in the namespace of the clusters that may take it. Apply it with kubectl, and wait until it is "available".
apiVersion: v1
kind: Secret
metadata: {name: rack1-u10-bmc, namespace: default}
stringData: {username: admin, password: change-me}
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: rack1-u10
  namespace: default
  labels: {example.org/pool: kubernetes, example.org/shape: large, topology.kubernetes.io/zone: rack1}
spec:
  online: true
  bootMACAddress: "00:00:5e:00:53:10"
  bmc:
    address: redfish-virtualmedia://198.51.100.10/redfish/v1/Systems/1
    credentialsName: rack1-u10-bmc
  rootDeviceHints: {deviceName: /dev/nvme0n1}
