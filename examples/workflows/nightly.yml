# Copy this to .github/workflows/. It expects gfxcheck as a submodule in tools/gfxcheck.
# Set Pages to deploy from Actions. For news in a chat, put its webhook's URL in the secret GFXCHECK_WEBHOOK.
name: Nightly matrix

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night adds to the history of the one before.
concurrency: gfxcheck-nightly

env:
  MATRIX: matrix.json
  GITHUB_TOKEN: ${{ github.token }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      pins: ${{ steps.plan.outputs.pins }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
      - id: plan
        run: gfxcheck matrix plan "$MATRIX" --for github >> "$GITHUB_OUTPUT"

  run:
    needs: plan
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.labels }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      GFXCHECK_PINS: ${{ needs.plan.outputs.pins }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
        with:
          matrix: ${{ env.MATRIX }}
          cells: ${{ matrix.cells }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports-${{ matrix.name }}
          path: reports
          overwrite: true

  gate:
    needs: [plan, run]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.history.outputs.matrix }}
      count: ${{ steps.history.outputs.count }}
      tonight: ${{ env.TONIGHT }}
    env:
      GFXCHECK_PINS: ${{ needs.plan.outputs.pins }}
      TONIGHT: history/${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
      - uses: actions/cache/restore@v5
        with:
          path: history
          key: gfxcheck-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gfxcheck-history-
      - uses: actions/download-artifact@v8
        with:
          pattern: reports-*
          merge-multiple: true
          path: ${{ env.TONIGHT }}
      - uses: actions/upload-artifact@v7
        with:
          name: history
          path: history
          include-hidden-files: true
          overwrite: true
      - name: Tell what is new
        id: history
        run: |
          mkdir -p "$TONIGHT"
          gfxcheck matrix history "$MATRIX" history --markdown="$GITHUB_STEP_SUMMARY" --for github >> "$GITHUB_OUTPUT"
      - name: Gate
        run: gfxcheck gate "$MATRIX" "$TONIGHT" --markdown="$GITHUB_STEP_SUMMARY"

  bisect:
    needs: gate
    if: ${{ !cancelled() && needs.gate.outputs.count > 0 }}
    name: bisect ${{ matrix.name }}
    runs-on: ${{ matrix.labels }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.gate.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
      - uses: actions/download-artifact@v8
        with:
          name: history
          path: history
      - name: Bisect
        env:
          CELLS: ${{ matrix.cells }}
        run: gfxcheck matrix history "$MATRIX" history --cell="$CELLS" --bisect --markdown="$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: bisection-${{ matrix.name }}
          path: history/*/*/*/bisect
          overwrite: true

  publish:
    needs: [plan, gate, bisect]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment: github-pages
    env:
      GFXCHECK_PINS: ${{ needs.plan.outputs.pins }}
      TONIGHT: ${{ needs.gate.outputs.tonight }}
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true }
      - uses: ./tools/gfxcheck
      - uses: actions/download-artifact@v8
        with:
          name: history
          path: history
      - uses: actions/download-artifact@v8
        with:
          pattern: bisection-*
          merge-multiple: true
          path: history
      - name: Post the news
        env:
          GFXCHECK_WEBHOOK: ${{ secrets.GFXCHECK_WEBHOOK }}
        run: |
          mkdir -p "$TONIGHT"
          gfxcheck matrix history "$MATRIX" history --post="$TONIGHT"
      - name: Prune
        run: gfxcheck matrix prune "$MATRIX" history --keep=30 --yes
      - uses: actions/cache/save@v5
        with:
          path: history
          key: gfxcheck-history-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Write the dashboard
        run: gfxcheck dashboard history --matrix="$MATRIX" --out=site
      - uses: actions/upload-pages-artifact@v5
        with: { path: site }
      - uses: actions/deploy-pages@v5
