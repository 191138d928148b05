# A check that podsim works in a project that it has never seen.

.PHONY: test-init

test-init: ## Run init, run and explore in a fresh kubebuilder project, with no edit, and follow Getting started
	cmd/podsim/test-init.sh
	go test -vet=off -count 1 -timeout 20m ./docs -run TestTheManual/getting-started -slow
