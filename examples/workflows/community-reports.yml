# For a repository of reports. Copy this to .github/workflows/, and set Pages to deploy from Actions.
# It expects gfxcheck as a submodule in tools/gfxcheck, and the reports in reports/.
name: Community reports

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  validate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      # This is the merge, and its first parent is the branch that would take it.
      - uses: actions/checkout@v6
        with: { submodules: true, fetch-depth: 2, persist-credentials: false }
      - name: It only adds reports
        run: |
          git diff --exit-code --name-only HEAD^ HEAD -- ':(exclude,glob)reports/*.json'
          git diff --exit-code --name-only --no-renames --diff-filter=a HEAD^ HEAD
      - uses: ./tools/gfxcheck
      - name: They are whole, and hold nothing private
        run: git diff -z --name-only HEAD^ HEAD | xargs -0 gfxcheck submit --verify

  publish:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment: github-pages
    concurrency: pages
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true, persist-credentials: false }
      - uses: ./tools/gfxcheck
      - run: |
          mkdir -p reports
          gfxcheck dashboard reports --out site
      - uses: actions/upload-pages-artifact@v5
        with: { path: site }
      - uses: actions/deploy-pages@v5
