# Checks llama.cpp's newest release each day, so that a change which breaks gfxcheck shows here first.
name: Newest llama.cpp

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - uses: ./
      - name: Check it on the CPU
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: gfxcheck matrix run .github/upstream-matrix.json --engine=newest --out=reports --markdown="$GITHUB_STEP_SUMMARY"
      # A build that the tap can't drive still passes, through its server, with a warning.
      - name: Require that the tap still works in full
        run: jq --exit-status --slurp 'length > 0 and all(.warnings == [])' reports/*/*/report.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: { name: reports, path: reports }
