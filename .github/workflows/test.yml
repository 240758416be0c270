name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # In Debian, whose Chromium can load an unpacked extension by a flag. Chrome cannot.
  linux:
    name: Linux (${{ matrix.script }})
    strategy:
      fail-fast: false
      matrix:
        script: [test, test-long, conformance, check-install, check-source-install]
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      # Some of the long tests mount files in namespaces of their own.
      options: --init --shm-size=2g --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: apt-get update && apt-get install -y --no-install-recommends chromium
      - run: scripts/${{ matrix.script }}

  targets:
    name: Clippy for Windows and macOS
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      - run: rustup default 1.95
      - run: rustup target add x86_64-pc-windows-msvc aarch64-apple-darwin
      - run: scripts/check-targets

  # With the runner's own Chrome. The full suite needs X11 and other Unix tools.
  portable:
    name: Portable tests (${{ matrix.os }})
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      - run: rustup default 1.95
      # A unit test reads the DevTools protocol from a package.
      - run: npm ci --no-audit --no-fund
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked --lib
      - run: cargo build --locked
      - run: node --test --test-force-exit tests/portable/smoke.test.mjs
