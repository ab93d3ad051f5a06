#!/usr/bin/env bash
# Runs the pinned golangci-lint with the given arguments, after installing it into .tools if need be.
set -euo pipefail

version=2.12.2
prefix=$(cd "$(dirname "$0")/.." && pwd)/.tools/golangci-lint-$version
binary=$prefix/bin/golangci-lint

if [ ! -x "$binary" ] && command -v micromamba >/dev/null; then
  echo "installing golangci-lint $version from conda-forge" >&2
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "golangci-lint=$version" >&2 || echo "micromamba failed; building from source instead" >&2
fi
if [ ! -x "$binary" ]; then
  echo "building golangci-lint $version, which takes about four minutes" >&2
  GOBIN=$prefix/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
exec "$binary" "$@"
