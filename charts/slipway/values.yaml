# The manager's image, which "slipway install image" builds. It is required.
image: ""
# A Secret in slipway-system with the login for that image's registry.
imagePullSecret: ""
# Lets the manager install the providers of the Stack, which is as good as
# cluster-admin. Without it, the manager uses only those that others install.
installProviders: true
resources:
  requests: {cpu: 100m, memory: 256Mi}
