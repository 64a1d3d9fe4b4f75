# Builds and tests the packages. On a tag, it also drafts a release that holds them.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # The tests hide the checkout in a mount namespace.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with: { init-shell: none }
      - run: scripts/test -R 'test_packages|test_windows'
        env: { GFXCHECK_THOROUGH: "1", GFXCHECK_NO_SKIPS: "1" }
      - run: sha256sum gfxcheck* > SHA256SUMS
        working-directory: dist
      - uses: actions/upload-artifact@v7
        with: { name: packages, path: dist, if-no-files-found: error }

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { name: packages }
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*
        env:
          GH_TOKEN: ${{ github.token }}
