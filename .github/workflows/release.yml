# A tag such as v0.2.0 makes a draft release, with an archive for each system and the VS Code extension.
name: release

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
  archive:
    strategy:
      fail-fast: false
      matrix:
        # The Linux archive needs the glibc that it was built with, or a newer one, so the runner is an old one.
        runner: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Fetch DXC, which compiles shaders for DX12 far sooner than the compiler in Windows
        if: runner.os == 'Windows'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download v1.8.2502 --repo microsoft/DirectXShaderCompiler --pattern 'dxc_*.zip' --output dxc.zip
          7z x dxc.zip -odxc
          echo DXC_FOLDER=dxc >>"$GITHUB_ENV"
      - run: scripts/package
      - name: Check the examples with the packaged program
        run: cd target/dist/shaderlive-*/ && ./shaderlive check shaders
      - name: Package the VS Code extension
        if: runner.os == 'Linux'
        run: scripts/package-extension && cp editors/vscode/shaderlive.vsix target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
            target/dist/*.vsix
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --notes 'See CHANGELOG.md.' ./*
