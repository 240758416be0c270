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
        script: [test, test-long, conformance, check-install]
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: apt-get update && apt-get install -y --no-install-recommends chromium
      - run: scripts/${{ matrix.script }}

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
