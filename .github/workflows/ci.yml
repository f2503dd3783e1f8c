name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    # A virtual machine, not a container: seccomp would forbid io_uring.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v2
      # Root, for the tests that need loop devices and mounts.
      - run: sudo env "PATH=$PATH" .ci/run

  prebuilds:
    runs-on: ubuntu-24.04
    # Debian 12's toolchain is known to build binaries that run on glibc 2.28.
    container: node:20-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install the cross compiler and liburing
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends g++-aarch64-linux-gnu liburing-dev
          scripts/fetch-arm64-liburing.sh
      - run: npm ci --ignore-scripts
      - run: npm pack
      - name: Check the tarball
        run: |
          tar -tf iodyno-*.tgz package/prebuilds/linux-x64/iodyno.glibc.node package/prebuilds/linux-arm64/iodyno.glibc.node
          npx publint --strict iodyno-*.tgz
          npx attw iodyno-*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: iodyno-*.tgz
          if-no-files-found: error
