# Targets that need a kind cluster. See docs/kind.md.

# OFFLINE=1 runs them beside a private Docker engine, with a node image made from packages.
OFFLINE ?= $(if $(shell command -v dockerd),,1)
WITH_DOCKER = $(if $(OFFLINE),kind/offline/run.sh)
CASES ?= *
# The controller's time-outs are short, since a calm may have to wait for them.
SOAK_FLAGS = --pace 1s --calm 12m --option pendingTimeout=3m,startupTimeout=2m,stoppingTimeout=5m
SOAK ?= --target workspace --duration 30m $(SOAK_FLAGS)
MUTANT ?= ignores-137
E2E = env -C kind/e2e PODSIM_E2E=1 ../../bin/e2e.test -test.timeout=0 -ginkgo.timeout=30m -ginkgo.v -ginkgo.no-color -ginkgo.silence-skips

.PHONY: e2e e2e-smoke soak soak-mutant record-conformance offline-image

e2e: ## Run the end-to-end suites on kind
	$(call with-docker,go build -o bin/ ./cmd/... && go test -vet=off -c -o bin/e2e.test ./kind/e2e,$(E2E))

e2e-smoke: ## Run the short part of the end-to-end suites
	$(call with-docker,go test -vet=off -c -o bin/e2e.test ./kind/e2e,$(E2E) -ginkgo.label-filter=smoke)

soak: ## Soak a target on kind; SOAK holds the flags
	$(call with-docker,go build -o bin/ ./cmd/podsim,bin/podsim soak $(SOAK))

# In this build, the target "workspace" is the mutant's copy.
soak-mutant: ## Show that a soak on kind catches MUTANT, a mutant of the workspace controller
	mkdir -p bin/mutant
	go run ./controller/internal/mutants/overlay bin/mutant workspace/$(MUTANT)
	sed 's|controller/workspace/|controller/workspace-$(MUTANT)/|' cmd/podsim/internal/cli/targets.go >bin/mutant/targets
	sed -i 's|"Replace":{|&"cmd/podsim/internal/cli/targets.go":"bin/mutant/targets",|' bin/mutant/overlay.json
	$(call with-docker,go build -overlay bin/mutant/overlay.json -o bin/mutant/ ./cmd/podsim,\
		bin/mutant/podsim soak --target workspace --duration 30m $(SOAK_FLAGS) --out bin/mutant/soak; test $$? = 1)

record-conformance: ## Record the kubelet's conformance cases again on kind, and show what differs
	$(call with-docker,go build -o bin/ ./kind/internal/record,bin/record -out bin/recordings $(addprefix kubeletfake/testdata/cases/,$(CASES)))

offline-image: ## Make the offline Docker engine and node image ahead of time
	kind/offline/prepare.sh

# $(call with-docker,BUILD,RUN) builds while the node image is made, and then runs.
# Nothing is built later, since the sandbox has no route to a module proxy.
define with-docker
$(if $(OFFLINE),kind/offline/prepare.sh & )$(1); built=$$?; wait; exit $$built
$(WITH_DOCKER) $(2)
endef
