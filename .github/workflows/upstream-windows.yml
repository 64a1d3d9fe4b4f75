# Checks llama.cpp's newest release for Windows each day, on Windows itself.
name: Newest llama.cpp on Windows

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  windows-package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with: { init-shell: none }
      - run: scripts/package-windows
      - uses: actions/upload-artifact@v7
        with: { name: windows-package, path: dist, if-no-files-found: error }

  # The only run on Windows itself, and on a llama.cpp that MinGW did not compile.
  check-on-windows:
    needs: windows-package
    runs-on: windows-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { name: windows-package, path: dist }
      - run: 7z x dist/*.zip && mv gfxcheck-* package
      - name: Check it on the CPU
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: package/gfxcheck.exe matrix run .github/upstream-matrix.json --engine=newest-windows --out=reports --markdown="$GITHUB_STEP_SUMMARY"
      - name: Require that the tap still works in full
        run: jq --exit-status --slurp 'length > 0 and all(.warnings == [])' reports/*/*/report.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: { name: windows-reports, path: reports }
