# Each host node has a bridge br-lab on the Site's network.
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata: {name: lab, namespace: machines}
spec:
  config: '{"cniVersion": "0.3.1", "name": "lab", "type": "bridge", "bridge": "br-lab"}'
