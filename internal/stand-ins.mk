SEQUENCES ?= 1000

.PHONY: stand-ins

stand-ins: ## Compare the stand-ins with the real control plane on SEQUENCES random sequences, and on the slow scenarios
	GOGC=400 go test -vet=off -count 1 -timeout 0 -v ./internal/cluster/standin/differential -sequences $(SEQUENCES) -linger 8
	go test -vet=off -count 1 -timeout 0 ./internal/cluster/standin -slow
