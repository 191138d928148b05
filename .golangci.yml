version: "2"

run:
  timeout: 20m
  build-tags: [browser, operators, toolchains]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - gocritic
    - lll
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
    lll: {line-length: 140, tab-width: 4}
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
    # Imports run down the layout in docs/architecture.md. Only tests may import upward.
    depguard:
      rules:
        kubeletfake:
          files: ["${base-path}/kubeletfake/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/podsim/podsim/kubeletfake
            - github.com/podsim/podsim/internal/podresources
            - github.com/podsim/podsim/internal/release
            - github.com/podsim/podsim/internal/restart
            - github.com/podsim/podsim/internal/script
          deny: [{pkg: github.com/podsim/podsim, desc: kubeletfake stands alone}]
        leaves:
          files: ["${base-path}/sim/trace/*", "${base-path}/internal/script/*", "${base-path}/internal/upstream/**", "!$test"]
          deny: [{pkg: github.com/podsim/podsim, desc: this package is a leaf}]
        runspec:
          files: ["${base-path}/internal/runspec/*", "!$test"]
          list-mode: lax
          allow:
            - github.com/podsim/podsim/internal/outside
            - github.com/podsim/podsim/internal/release
            - github.com/podsim/podsim/kubeletfake
            - github.com/podsim/podsim/sim/trace
          deny: [{pkg: github.com/podsim/podsim, desc: a spec knows no backend}]
        cluster:
          files: ["${base-path}/sim/*.go", "${base-path}/internal/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/podsim/podsim/sim$, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/properties, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/internal/scenario, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/scenarios, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/kind, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/controller, desc: imports run one way}
            - {pkg: github.com/podsim/podsim/cmd, desc: imports run one way}
        verbs:
          files: ["${base-path}/internal/scenario/verbs/*", "!$test"]
          deny:
            - {pkg: github.com/podsim/podsim/sim$, desc: the judge reads the table and must not link a backend}
            - {pkg: github.com/podsim/podsim/internal/cluster, desc: the judge reads the table and must not link a backend}
        properties:
          files: ["${base-path}/properties/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/podsim/podsim/sim/trace
            - github.com/podsim/podsim/internal/expression
            - github.com/podsim/podsim/internal/fieldpath
            - github.com/podsim/podsim/internal/outside
            - github.com/podsim/podsim/internal/scenario/verbs
            - github.com/podsim/podsim/internal/upkeep
          deny: [{pkg: github.com/podsim/podsim, desc: a judge sees only the trace}]
        scenarios:
          files: ["${base-path}/scenarios/**", "${base-path}/internal/scenario/**", "!$test"]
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
      # With some states of its cache the linter forgets that a name is deprecated, and then calls the directive unused.
      - {text: is unused for linter "staticcheck", linters: [nolintlint]}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
