#!/usr/bin/env bash
# Keeps a real and a simulated plane's folder, and a backup of each, as bin/slipway
# writes them today. Every later version has to open them. It needs kubectl.
set -euo pipefail
cd "$(dirname "$0")/.."
slipway=$PWD/bin/slipway
kept=$PWD/test/simulated/testdata/formats/${1:?give the next number}
mkdir -p "$(dirname "$kept")"
mkdir "$kept"
work=$(mktemp -d)
trap '"$slipway" down; rm -rf "$work"' EXIT
recipient=$("$slipway" backup keygen "$kept/backup.key")

# documents PAUSED prints a cluster that the passing of time does not change.
documents() {
  cat <<YAML
---
{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {}}}
---
{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: node}, spec: {site: local, ref: node, version: 1.34.3, os: debian}}
---
{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: kept},
  spec: {site: local, version: 1.34.3, paused: $1, healing: {renewCertificates: false}, nodeGroups: [{name: a, replicas: 1}]}}
YAML
}

keep() {
  kubectl --kubeconfig "$SLIPWAY_HOME/kubeconfig" create secret generic values --from-literal a=b
  "$slipway" backup "$kept/$1.age" -r "$recipient"
  "$slipway" down
  tar -C "$SLIPWAY_HOME" --exclude logs --exclude status.json --owner 0 --group 0 -czf "$kept/$1.tar.gz" .
}

export SLIPWAY_HOME=$work/real
"$slipway" up --detach
documents true | kubectl --kubeconfig "$SLIPWAY_HOME/kubeconfig" apply -f -
keep real

export SLIPWAY_HOME=$work/simulated
"$slipway" up --detach --simulate
documents false | "$slipway" apply -f - --yes --wait
keep simulated
chmod 644 "$kept"/*
