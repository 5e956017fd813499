#!/usr/bin/env bash
# Removes all that up.sh made, but for the node image, which is a cache.
set -euo pipefail
cd "$(dirname "$0")/../.."
source hack/demo/common.sh

if [[ -d $home ]]; then
  become_root "delete the demo's nodes and network" "stop its plane and delete $home"
  "${sudo[@]}" test -f "$home/plane.json" || { echo "$home does not hold a plane, and is left alone." >&2; exit 2; }
  # Only the plane knows its clusters, among them any that were added by hand.
  slipway up --detach
  clusters=$(slipway get clusters --all-namespaces -o yaml)
  if [[ $clusters == *"kind: ManagedCluster"* ]]; then
    slipway delete --yes -f - <<<"$clusters"
  fi
  slipway down 2>/dev/null
  "${sudo[@]}" rm -rf "$home"
fi
rm -rf "$files"
echo "The demo is gone. Node images stay in $images, for next time."
