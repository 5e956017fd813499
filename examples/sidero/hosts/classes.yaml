# What servers boot from the network, and the classes that clusters choose among. Apply it with kubectl.
apiVersion: metal.sidero.dev/v1alpha2
kind: Environment
metadata: {name: talos-v1.12.6}
spec:
  kernel:
    url: https://github.com/siderolabs/talos/releases/download/v1.12.6/vmlinuz-amd64
    args: [console=tty0, init_on_alloc=1, initrd=initramfs.xz, pti=on, slab_nomerge, talos.platform=metal]
  initrd:
    url: https://github.com/siderolabs/talos/releases/download/v1.12.6/initramfs-amd64.xz
---
apiVersion: metal.sidero.dev/v1alpha2
kind: ServerClass
metadata: {name: small}
spec:
  environmentRef: {name: talos-v1.12.6}
  selector:
    matchLabels: {example.org/shape: small}
---
apiVersion: metal.sidero.dev/v1alpha2
kind: ServerClass
metadata: {name: large}
spec:
  environmentRef: {name: talos-v1.12.6}
  selector:
    matchLabels: {example.org/shape: large}
