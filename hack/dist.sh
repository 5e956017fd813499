#!/usr/bin/env bash
# Packs a release into dist/: an archive for each OS/ARCH named, a .deb for each Linux, and their checksums.
# bin/slipway must be current. It gives the shells' completions.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

for tool in git tar zip dpkg-deb sha256sum; do
  command -v "$tool" >/dev/null || { echo "make dist needs $tool; on Debian: apt-get install git zip" >&2; exit 2; }
done

SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
export SOURCE_DATE_EPOCH TZ=UTC LC_ALL=C

staged=$(mktemp -d)
trap 'rm -rf "$staged"' EXIT
rm -rf dist
mkdir dist

# licences OS ARCH prints the licences and notices of all that is linked.
licences() {
  local module folder file
  {
    echo "go $(go env GOROOT)"
    GOOS=$1 GOARCH=$2 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/slipway
  } | sort -u | while read -r module folder; do
    find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' | sort | while read -r file; do
      printf '\n===== %s: %s =====\n\n' "$module" "${file##*/}"
      cat "$file"
    done
  done
}

# gather FOLDER OS ARCH puts the rest of an archive beside its binary.
gather() {
  git ls-files -z README.md LICENSE NOTICE docs examples | xargs -0 cp --parents --no-preserve=mode --target-directory "$1"
  cp --no-preserve=mode api/slipway.schema.json "$1"
  licences "$2" "$3" >"$1/THIRD_PARTY_LICENSES"
  if [[ $2 == linux ]]; then
    git ls-files -z packaging/systemd packaging/prometheus | xargs -0 cp --parents --no-preserve=mode --target-directory "$1"
  fi
  find "$1" -exec touch --date "@$SOURCE_DATE_EPOCH" {} +
}

# deb FOLDER ARCH makes a package of such a folder, and uses it up.
deb() {
  local root=$staged/deb-$2 unit
  local share=$root/usr/share
  install -D "$1/slipway" "$root/usr/bin/slipway"
  install -D -m 644 "$1/slipway.schema.json" "$share/slipway/slipway.schema.json"
  mkdir -p "$root"/{DEBIAN,usr/lib/systemd/system} "$share"/{doc,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
  for unit in "$1"/packaging/systemd/*; do
    sed 's|/usr/local/bin/|/usr/bin/|' "$unit" >"$root/usr/lib/systemd/system/${unit##*/}"
  done
  bin/slipway completion bash >"$share/bash-completion/completions/slipway"
  bin/slipway completion zsh >"$share/zsh/vendor-completions/_slipway"
  bin/slipway completion fish >"$share/fish/vendor_completions.d/slipway.fish"
  rm -r "$1"/{slipway,slipway.schema.json,packaging/systemd}
  cat "$1"/{NOTICE,LICENSE} >"$1/copyright"
  mv "$1" "$share/doc/slipway"

  # To dpkg, "~" is what marks a pre-release, and "-" starts a packager's revision.
  local own=${version/-/\~}
  sed -e "s/@VERSION@/${own//-/.}/" -e "s/@ARCHITECTURE@/$2/" -e "s/@SIZE@/$(du -sk --apparent-size "$root/usr" | cut -f 1)/" \
    packaging/deb/control >"$root/DEBIAN/control"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "dist/slipway_${version}_$2.deb" >/dev/null
}

for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  echo "Packing $platform" >&2
  GOOS=$os GOARCH=$arch go build -buildvcs=true -ldflags='-s -w' -o "$staged/built/" ./cmd/slipway
  # Go takes the version from the commit's tag, so a file's name and its binary agree.
  version=$(go version -m "$staged"/built/* | awk '$1 == "mod" { print $3 }')
  if [[ $version != v* ]]; then
    echo "Go found no version for this checkout; run make dist in a plain git clone" >&2
    exit 2
  fi
  version=${version#v}
  name=slipway_${version}_${os}_$arch
  mv "$staged/built" "$staged/$name"
  gather "$staged/$name" "$os" "$arch"
  if [[ $os == windows ]]; then
    (cd "$staged" && find "$name" | sort | zip -q -X -@ "$OLDPWD/dist/$name.zip")
  else
    tar --directory "$staged" --sort=name --owner=0 --group=0 --numeric-owner --create "$name" | gzip -n >"dist/$name.tar.gz"
  fi
  if [[ $os == linux ]]; then
    deb "$staged/$name" "$arch"
  fi
done
cp api/slipway.schema.json dist/
(cd dist && sha256sum slipway* | tee SHA256SUMS)
