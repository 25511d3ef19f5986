# CONTRIBUTING.md says which of these jobs have ever run.
name: CI
on: [push, pull_request]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: scripts/lint
      - run: cargo test --locked

  least-rust:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: |
          least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$least" --profile minimal --component rustfmt,clippy
          RUSTUP_TOOLCHAIN=$least .ci/run
