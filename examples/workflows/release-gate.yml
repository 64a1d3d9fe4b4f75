# Copy this to .github/workflows/. It expects gfxcheck as a submodule in tools/gfxcheck.
# Make the job that publishes a release depend on it.
name: Release gate

on:
  workflow_call:
    inputs: &inputs
      engine:
        description: The engine of the matrix file to gate, or a glob for several
        type: string
        required: true
      candidate:
        description: Its release's tag, or if it has no "release", its archive's URL#sha256=DIGEST
        type: string
        required: true
  workflow_dispatch:
    inputs: *inputs

permissions:
  contents: read

env:
  MATRIX: matrix.json
  ENGINE: ${{ inputs.engine }}
  GFXCHECK_PINS: "{${{ toJSON(inputs.engine) }}: ${{ toJSON(inputs.candidate) }}}"
  GITHUB_TOKEN: ${{ github.token }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
      - id: plan
        run: gfxcheck matrix plan "$MATRIX" --engine="$ENGINE" --for-gate --for github >> "$GITHUB_OUTPUT"

  run:
    needs: plan
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.labels }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
        with:
          matrix: ${{ env.MATRIX }}
          cells: ${{ matrix.cells }}
          for-gate: true
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports-${{ matrix.name }}
          path: reports
          overwrite: true

  gate:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
      - uses: actions/download-artifact@v8
        with:
          pattern: reports-*
          merge-multiple: true
          path: reports
      - name: Gate
        run: |
          mkdir -p reports
          gfxcheck gate "$MATRIX" reports --engine="$ENGINE" --markdown="$GITHUB_STEP_SUMMARY" --junit=gate.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: gate
          path: gate.xml
          overwrite: true
