# Builds and tests on Linux, Windows and macOS. For a tag such as v0.2.0, it also drafts a release with their packages.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        # The runners have no GPU, so each gets an OpenCL driver for its CPU. On Linux, scripts/test installs one.
        include:
          - system: Linux
            runner: ubuntu-24.04
            tools: ""
          - system: Windows
            runner: windows-2025
            tools: intel-opencl-rt khronos-opencl-icd-loader nasm=2.16
          - system: macOS
            runner: macos-15
            tools: pocl-cpu khronos-opencl-icd-loader
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - name: Install Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"

      - name: Install the OpenCL driver
        if: matrix.tools != ''
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-root-path: ${{ runner.temp }}/conda
          environment-name: tools
          create-args: -c conda-forge ${{ matrix.tools }}
          init-shell: none

      - name: Set up Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $tools = "$env:RUNNER_TEMP\conda\envs\tools\Library\bin"
          Add-Content $env:GITHUB_PATH $tools
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "$tools\intelocl64.dll" /t REG_DWORD /d 0 /f
          # With the C runtime inside it, the program needs nothing installed.
          Add-Content $env:GITHUB_ENV "RUSTFLAGS=-C target-feature=+crt-static"
          Add-Content $env:GITHUB_ENV "VCPKG_ROOT=$env:VCPKG_INSTALLATION_ROOT"
          vcpkg install libde265:x64-windows-static

      - name: Set up macOS
        if: runner.os == 'macOS'
        run: |
          tools=$RUNNER_TEMP/conda/envs/tools
          {
            # As Info.plist says. The codecs in C would otherwise be built for the runner's own version.
            echo "MACOSX_DEPLOYMENT_TARGET=11.0"
            echo "OPENCL_DYLIB_PATH=$tools/lib/libOpenCL.dylib"
            echo "OCL_ICD_VENDORS=$tools/etc/OpenCL/vendors"
          } >>"$GITHUB_ENV"

      - uses: Swatinem/rust-cache@v2

      - name: Run the linters and every test
        if: runner.os == 'Linux'
        run: scripts/test

      - name: Run Clippy and the tests
        if: runner.os != 'Linux'
        run: |
          cargo clippy --locked --all-targets -- -D warnings
          cargo test --locked --no-fail-fast

      - name: Make the package
        if: github.ref_type == 'tag'
        run: scripts/package

      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: package-${{ matrix.system }}
          path: target/package/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: package-*
          merge-multiple: true
          path: packages
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: >-
          gh release create "$GITHUB_REF_NAME" packages/* --draft --verify-tag
          --title "Darkslide ${GITHUB_REF_NAME#v}" --notes "CHANGELOG.md lists what has changed."
