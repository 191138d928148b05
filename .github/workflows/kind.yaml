# The end-to-end suites on kind's stock node image: cgroup v2, containerd 2 and kindnetd.
name: kind

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      target:
        description: The make target
        type: choice
        options: [e2e-smoke, e2e]
        default: e2e-smoke

permissions:
  contents: read

concurrency:
  group: kind-${{ github.ref }}
  cancel-in-progress: true

jobs:
  stock-image:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Run the suite
        env:
          TARGET: ${{ inputs.target || 'e2e-smoke' }}
        run: make "$TARGET" OFFLINE=
