name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        include:
          # The older system, so that the binary runs with an older C library.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      NAME: pilotfish-${{ github.ref_name }}-${{ matrix.target }}
      TEST_BINARY: target/${{ matrix.target }}/release/pilotfish${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 build --locked --release --target "$TARGET"
      - name: Check that the tag is the version
        run: test "$("$TEST_BINARY" --version)" = "pilotfish ${GITHUB_REF_NAME#v}"
      - run: node --test --test-force-exit tests/portable/smoke.test.mjs
      - name: Pack
        run: |
          mkdir "$NAME" archives
          cp -R "$TEST_BINARY" README.md LICENSE docs "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "archives/$NAME.zip" "$NAME"
          else
            tar -czf "archives/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives

  draft:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum pilotfish-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes pilotfish-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
