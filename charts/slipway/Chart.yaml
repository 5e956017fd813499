apiVersion: v2
name: slipway
description: Slipway's manager, which makes Kubernetes clusters on your own hardware
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
