#!/usr/bin/env bash
# Fills a folder for `slipway image build --from`, for hosts that reach package
# registries but not the official release servers. Kubernetes comes from
# conda-forge; etcd, CoreDNS and pause are built from ./nodebins. Needs no root.
set -euo pipefail

readonly kubernetes=(kubeadm kubelet kubectl kube-apiserver kube-controller-manager kube-scheduler kube-proxy)
readonly others=(etcd coredns pause)

refuse() {
	echo "node-binaries: $*" >&2
	exit 2
}

(($# == 2)) || refuse "usage: $0 VERSION DIR"
version=${1#v}
dir=$2
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || refuse "\"$1\" is not an exact version: use one such as 1.32.3, 1.33.4 or 1.34.3"
[[ $(uname -s) == Linux ]] || refuse "node images are built on Linux only"

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")/nodebins" && pwd)
sources_hash=$(cat "$sources"/go.{mod,sum} "$sources"/*/*.go | sha256sum | cut -c1-12)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/slipway/node-binaries
go_binaries=$cache/go-$sources_hash
stamp="$version $sources_hash"

is_complete() {
	[[ -f $dir/.complete && $(<"$dir/.complete") == "$stamp" ]] || return 1
	for name in "${kubernetes[@]}" "${others[@]}"; do
		[[ -x $dir/$name ]] || return 1
	done
}

is_complete && exit 0

command -v micromamba >/dev/null || refuse "micromamba is not on the PATH: install it, or build without --from to use the official release"
command -v go >/dev/null || refuse "go is not on the PATH: install Go"

mkdir -p "$cache" "$dir"
exec 9>"$cache/lock"
flock 9
is_complete && exit 0 # another run did the work while this one waited

rm -f "$dir/.complete"
work=$cache/work
rm -rf "$work"
mkdir "$work"
trap 'rm -rf "$work"' EXIT

echo "Fetching Kubernetes $version from conda-forge" >&2
micromamba create --yes --quiet --prefix "$work/conda" --override-channels --channel conda-forge \
	kubernetes-{server,node,client}=="$version" >&2 ||
	refuse "conda-forge did not supply Kubernetes $version: \`micromamba search -c conda-forge kubernetes-node\` shows what it has"

if [[ ! -d $go_binaries ]]; then
	echo "Building etcd, CoreDNS and pause (a few minutes, once for all versions)" >&2
	export CGO_ENABLED=0
	go build -C "$sources" -o "$work/go/etcd" go.etcd.io/etcd/server/v3
	go build -C "$sources" -o "$work/go/" ./coredns ./pause
	mv "$work/go" "$go_binaries"
fi

install -t "$dir" "${kubernetes[@]/#/$work/conda/bin/}" "${others[@]/#/$go_binaries/}"
echo "$stamp" >"$dir/.complete"
