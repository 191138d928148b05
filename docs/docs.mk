# Checks of what users read and write. "go test ./docs" runs the manual itself, the tutorial included.

FUZZ_TIME ?= 30s

.PHONY: examples test-browser fuzz

examples: ## Run agent-sandbox's scenarios and exploration, from a module of its own
	go test -C docs/examples/agent-sandbox ./...

test-browser: ## Test the HTML report in Chromium, found on the PATH or in PODSIM_CHROMIUM
	go test -tags browser -count 1 -run Browser ./scenarios/report

fuzz: ## Fuzz the readers of scenarios, targets and traces, each for FUZZ_TIME
	$(call fuzz,scenarios,FuzzScenario)
	$(call fuzz,scenarios,FuzzTarget)
	$(call fuzz,sim/trace,FuzzRead)

# $(call fuzz,PACKAGE,FUNCTION) instruments the package alone. "go test -fuzz" would compile every dependency again.
define fuzz
go test -c -o bin/fuzz.test -gcflags=./$(1)/...=-d=libfuzzer ./$(1)
cd $(1) && $(CURDIR)/bin/fuzz.test -test.run='^$$' -test.fuzz='^$(2)$$' -test.fuzztime=$(FUZZ_TIME) -test.fuzzminimizetime=20x -test.fuzzcachedir=$(CURDIR)/bin/corpus
endef
