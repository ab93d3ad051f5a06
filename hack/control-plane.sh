#!/usr/bin/env bash
# Prints the folder that holds etcd and the Kubernetes binaries, after installing them if need be.
# The order is KUBEBUILDER_ASSETS, conda-forge through micromamba, then envtest's download.
set -euo pipefail

kubernetes=1.34.3
etcd=v3.6.5

# The folder that setup-envtest uses, so davit finds these binaries with no variable set.
case $(uname -s) in
Darwin) store="$HOME/Library/Application Support/io.kubebuilder.envtest/k8s" ;;
*) store=${XDG_DATA_HOME:-$HOME/.local/share}/kubebuilder-envtest/k8s ;;
esac
dir=$store/$kubernetes-$(go env GOHOSTOS)-$(go env GOHOSTARCH)

installed() {
  local name
  for name in etcd kube-apiserver kube-controller-manager kubectl; do
    [ -x "$dir/$name" ] || return 1
  done
}

# conda-forge's etcd is too old, and the module's replace directives rule out `go install`.
build_etcd() {
  echo "building etcd $etcd, which takes about two minutes" >&2
  mkdir "$scratch/module"
  (
    cd "$scratch/module" && export GOWORK=off &&
      go mod init scratch &&
      go get "go.etcd.io/etcd/server/v3@$etcd" &&
      go build -o "$scratch/etcd" go.etcd.io/etcd/server/v3
  ) >"$scratch/log" 2>&1 || {
    tail -n 20 "$scratch/log" >&2
    exit 1
  }
}

# Files are moved within one file system, so none is ever seen half written.
install_from_conda() {
  mkdir -p "$store"
  scratch=$(mktemp -d "$store/.install-XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  echo "installing Kubernetes $kubernetes from conda-forge into $dir" >&2
  if ! micromamba create --quiet --yes --prefix "$scratch/env" --override-channels --channel conda-forge \
    "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" >&2; then
    echo "micromamba failed; trying envtest's binaries instead" >&2
    return
  fi
  build_etcd
  mkdir -p "$dir"
  mv -f "$scratch/etcd" "$scratch"/env/bin/{kube-apiserver,kube-controller-manager,kubectl} "$dir"
}

if [ -z "${KUBEBUILDER_ASSETS:-}" ]; then
  if ! installed && command -v micromamba >/dev/null; then
    install_from_conda
  fi
  if installed; then
    echo "$dir"
    exit
  fi
fi
cd "$(dirname "$0")/.."
go run ./hack/assets
