name: Release

# For a tag, it drafts a release. Run by hand, it only makes the packages. It publishes nothing:
# see docs/publishing.md.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  packages:
    name: Packages (${{ matrix.target }})
    strategy:
      fail-fast: false
      matrix:
        include:
          # In Debian, which has a Chromium for both processors.
          - { os: ubuntu-24.04, image: "rust:1.95-bookworm", target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, image: "rust:1.95-bookworm", target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container:
      image: ${{ matrix.image }}
      options: --init --shm-size=2g
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      TEST_BINARY: target/${{ matrix.target }}/release/pilotfish${{ matrix.suffix }}
      # The wheel's tag in packaging/names.mjs says the same.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # build.rs asks git for the commit's date, and the container's user does not own the checkout.
      - if: runner.os == 'Linux'
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # Zig links against an older glibc than the build machine has.
      - name: Build for glibc 2.28
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y --no-install-recommends chromium python3-venv
          python3 -m venv /opt/zig
          /opt/zig/bin/pip install cargo-zigbuild==0.24.1 ziglang==0.17.1
          PATH="/opt/zig/bin:$PATH" cargo zigbuild --locked --release --target "$TARGET.2.28"
      - name: Build
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          rustup default 1.95
          cargo build --locked --release --target "$TARGET"

      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$TEST_BINARY" --version)" = "pilotfish ${GITHUB_REF_NAME#v}"
      - run: node --test --test-force-exit tests/portable/smoke.test.mjs
      - run: scripts/package --binary "$TEST_BINARY"
      - name: Check that the binary needs no newer glibc
        if: runner.os == 'Linux'
        run: ls dist/*-manylinux_2_28_*.whl
      - run: scripts/check-install --packed
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: packages
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      # Every system makes the npm launcher and the extension's zip. The last one's are kept, since
      # Windows gives a file no mode.
      - name: Gather the packages
        run: |
          mkdir release
          for folder in built/* built/x86_64-unknown-linux-gnu; do
            (cd "$folder" && sha256sum --check --quiet SHA256SUMS)
            find "$folder" -type f ! -name SHA256SUMS -exec cp {} release \;
          done
          cd release
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
