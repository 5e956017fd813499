# A libvirt VM that stands in for a server. sushy-tools gives it a Redfish BMC, under its UUID:
#
#   virt-install --name metal-1 --uuid 5e005300-0000-4000-8000-000000000001 --boot uefi --vcpus 4 --memory 8192 \
#     --disk size=40 --network bridge=br-lab,mac=52:54:00:00:53:01 --osinfo linux2022 --print-xml | virsh define /dev/stdin
#   sushy-emulator --interface 198.51.100.1 --port 8000 --libvirt-uri qemu:///system
#
# As started here it asks for no password, so keep it on a network of its own.
apiVersion: v1
kind: Secret
metadata: {name: metal-1-bmc, namespace: default}
stringData: {username: unused, password: unused}
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: metal-1
  namespace: default
  labels: {example.org/pool: kubernetes, example.org/shape: small}
spec:
  online: true
  bootMACAddress: "52:54:00:00:53:01"
  bmc:
    address: redfish-virtualmedia+http://198.51.100.1:8000/redfish/v1/Systems/5e005300-0000-4000-8000-000000000001
    credentialsName: metal-1-bmc
  rootDeviceHints: {deviceName: /dev/vda}
