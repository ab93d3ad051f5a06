name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        target: [demo, lint, test, e2e, browser]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.target != 'demo' && matrix.target != 'browser'
        with:
          init-shell: none
      - uses: actions/cache@v4
        if: matrix.target == 'test' || matrix.target == 'e2e'
        with:
          path: ~/.local/share/kubebuilder-envtest
          key: control-plane-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('hack/control-plane.sh') }}
      - run: make ${{ matrix.target }}
        env:
          DAVIT_TEST_BROWSER: google-chrome
