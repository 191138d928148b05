version: "2"

run:
  timeout: 20m
  build-tags: [browser]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,*testing.B,testing.TB"}]
        - name: exported
          arguments: [disableChecksOnMethods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
    # Imports run one way: cmd, controller, kind, scenarios, properties, sim, kubeletfake.
    # Only tests may import upward.
    depguard:
      rules:
        kubeletfake:
          files: ["${base-path}/kubeletfake/**", "!$test"]
          list-mode: lax
          allow: [github.com/podsim/podsim/kubeletfake]
          deny: [{pkg: github.com/podsim/podsim, desc: kubeletfake stands alone}]
        trace:
          files: ["${base-path}/sim/trace/*", "!$test"]
          deny: [{pkg: github.com/podsim/podsim, desc: sim/trace is a leaf}]
        sim:
          files: ["${base-path}/sim/**", "!$test"]
          list-mode: lax
          allow: [github.com/podsim/podsim/sim, github.com/podsim/podsim/kubeletfake, github.com/podsim/podsim/internal]
          deny: [{pkg: github.com/podsim/podsim, desc: sim imports only kubeletfake}]
        properties:
          files: ["${base-path}/properties/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/podsim/podsim/sim/trace
            - github.com/podsim/podsim/internal/expression
            - github.com/podsim/podsim/internal/fieldpath
          deny: [{pkg: github.com/podsim/podsim, desc: a judge sees only the trace}]
        scenarios:
          files: ["${base-path}/scenarios/**", "!$test"]
          deny:
            - {pkg: github.com/podsim/podsim/kind, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/controller, desc: the harness knows no controller}
            - {pkg: github.com/podsim/podsim/cmd, desc: imports run one way}
        kind:
          files: ["${base-path}/kind/*.go", "${base-path}/kind/internal/**", "${base-path}/kind/soak/**", "!$test"]
          deny:
            - {pkg: github.com/podsim/podsim/controller, desc: the harness knows no controller}
            - {pkg: github.com/podsim/podsim/cmd, desc: imports run one way}
        controller:
          files: ["${base-path}/controller/**", "!**/*test/*.go", "!**/targetkit/**", "!**/mutants/**", "!$test"]
          list-mode: lax
          allow: [github.com/podsim/podsim/controller]
          deny: [{pkg: github.com/podsim/podsim, desc: production code imports nothing of the harness}]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: kubeletfake/cause.go, linters: [unparam]} # The methods' results are an interface's.

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
