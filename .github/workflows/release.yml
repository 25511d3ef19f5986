# Builds the program and the wheel for a tag, and puts them in a draft release.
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
  build:
    strategy:
      matrix:
        # On Linux the program needs the glibc that it was built with, so those are old.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist --manifest-path python/Cargo.toml
          manylinux: auto
      - name: Build the program, and try both
        run: |
          cargo build --release --locked --target-dir built
          test "$(built/release/queens --version)" = "queens ${GITHUB_REF_NAME#v}"
          built/release/queens verify 0..14
          pip install dist/*.whl
          python -m queens_count verify 0..14
          mkdir packed queens
          cp dist/*.whl packed
          cp README.md LICENSE-* "built/release/queens$([ "$RUNNER_OS" != Windows ] || echo .exe)" queens
          tar -czf "packed/queens-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH.tar.gz" queens
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: packed

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*
        env:
          GH_TOKEN: ${{ github.token }}
