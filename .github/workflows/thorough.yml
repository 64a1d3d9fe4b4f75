# Runs the tests that are too slow for each change: Wine, Slurm, Chromium, Ollama, the packages and the sanitizers.
name: Thorough tests

on:
  schedule:
    - cron: "43 2 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    container:
      image: debian:12
      # Some tests make mount namespaces.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with: { init-shell: none }
      - run: scripts/test-thorough
