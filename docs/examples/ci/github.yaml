on:
  pull_request:
  schedule: [{cron: "0 3 * * *"}]
jobs:
  podsim:
    runs-on: ubuntu-latest
    env: {PODSIM_HTML: /tmp/podsim-report}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - run: go test ./...
      - if: github.event_name == 'schedule'
        run: go test ./internal/controller -run TestExplore -timeout 2h -rapid.checks 100000 -rapid.seed "$(date +%s)"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: podsim
          path: |
            /tmp/podsim-report
            **/testdata/findings
