# A check that podsim works in a project that it has never seen.

.PHONY: test-init

test-init: ## Run init, run and explore in a fresh kubebuilder project, with no edit
	cmd/podsim/test-init.sh
