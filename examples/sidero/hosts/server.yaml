# A server registers under its SMBIOS UUID when it first boots from the network. This accepts it, AND SIDERO THEN WIPES ITS DISKS.
#
# A Proxmox VM stands in for one if its UUID and MAC are fixed, and it tries the network first:
#
#   qm create 901 --name metal-1 --cpu host --cores 4 --memory 8192 --scsihw virtio-scsi-single --scsi0 local-lvm:40 \
#     --smbios1 uuid=5e005300-0000-4000-8000-000000000001 --net0 virtio=BC:24:11:00:53:01,bridge=vmbr0 --boot 'order=net0;scsi0'
#
# It has no BMC, so start it yourself, and reset it when a machine gives it back.
apiVersion: metal.sidero.dev/v1alpha2
kind: Server
metadata:
  name: 5e005300-0000-4000-8000-000000000001
  labels: {example.org/shape: small}
spec:
  accepted: true
