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
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: scripts/build-release dist
      - name: Try the program and the wheel, and pack them
        run: |
          program=dist/queens$([ "$RUNNER_OS" != Windows ] || echo .exe)
          test "$("$program" --version)" = "queens ${GITHUB_REF_NAME#v}"
          "$program" verify 0..14
          pip install dist/*.whl
          python -m queens_count verify 0..14
          mkdir packed queens
          cp dist/*.whl packed
          cp README.md LICENSE-* "$program" queens
          tar -czf "packed/queens-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH.tar.gz" queens
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: packed

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*
        env:
          GH_TOKEN: ${{ github.token }}
