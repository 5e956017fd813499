# One set of build flags everywhere keeps one build cache.
export CGO_ENABLED := 0

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/slipway
NODE_BINARIES := $(CACHE)/node-binaries
GOLANGCI_LINT ?= golangci-lint
# A cache shared between checkouts reports another checkout's lines, and judges exclusions by them.
export GOLANGCI_LINT_CACHE ?= $(CACHE)/lint$(CURDIR)
TAGS := e2e,bench,upstream,openstack,vsphere,dist

.PHONY: build
build: ## Build bin/slipway
	go build -o bin/slipway ./cmd/slipway

.PHONY: image
image: build ## Build the manager's image into bin/slipway-image.tar, named IMAGE (default: localhost/slipway:dev)
	bin/slipway install image '$(or $(IMAGE),localhost/slipway:dev)' --file bin/slipway-image.tar

.PHONY: dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist: build ## Pack archives, .deb packages and checksums into dist/, for PLATFORMS
	hack/dist.sh $(PLATFORMS)

.PHONY: demo
demo: build ## Bring up a real cluster on this machine, and run a pod in it
	@hack/demo/up.sh

.PHONY: demo-clean
demo-clean: build ## Remove the demo's cluster and plane
	@hack/demo/clean.sh

.PHONY: test
test: build ## Run the tests that need no root
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -short -timeout 30m ./...

.PHONY: test-long
test-long: build ## Run the plane's tests with the slow cases too
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -p 1 -timeout 60m ./test/plane ./test/simulated ./test/stack ./test/console

.PHONY: test-dist
test-dist: dist ## Check what dist packed, and make a simulated cluster with its .deb
	go test -count=1 -tags dist -timeout 20m ./test/release

.PHONY: test-upstream
test-upstream: build ## Build another Cluster API's own managers, and run them through a Stack
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags upstream -timeout 30m ./test/stack -run Upstream

.PHONY: test-incluster
test-incluster: build node-binaries ## Run the manager and its providers as pods on real nodes (as root)
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags e2e -p 1 -timeout 60m ./test/e2e ./test/stack -run 'AsPods|AsDeployments|TestMove'

.PHONY: test-openstack
test-openstack: build ## Run the OpenStack site, and then its real provider, against real OpenStack services (as root)
	go test -count=1 -tags openstack -timeout 20m ./internal/site/openstack -run TestLab -bench . -benchtime 3x
	go build -C test/upstream/openstack -ldflags='-s -w' -o $(CURDIR)/bin/upstream/ tool
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags openstack -timeout 30m -exec $(CURDIR)/hack/loopback-only.sh ./test/openstack

.PHONY: test-magnum
test-magnum: build node-binaries ## Drive the Magnum API with its real clients and tempest, against real OpenStack services (as root)
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags openstack -parallel 4 -timeout 30m -exec $(CURDIR)/hack/loopback-only.sh ./test/magnum
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags e2e -timeout 30m ./internal/magnum -run RealAPIServer

.PHONY: test-vsphere
test-vsphere: build ## Run the real vSphere provider against govmomi's vCenter simulator (as root)
	go build -C test/upstream/vsphere -ldflags='-s -w' -o $(CURDIR)/bin/upstream/ tool
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags vsphere -timeout 30m -exec $(CURDIR)/hack/loopback-only.sh ./test/vsphere

.PHONY: screenshots
screenshots: build ## Picture every page of the console into bin/screenshots, and renew docs/console.png
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -timeout 15m ./test/console -run EveryPage -screenshots $(CURDIR)/bin/screenshots
	cp bin/screenshots/readme.png docs/console.png

.PHONY: soak
soak: build ## Hold many more random changes to their plans
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -v -timeout 60m ./test/simulated -run ThePlanIsWhatHappens -seed 2 -seeds 3 -rounds 12

.PHONY: fuzz
fuzz: ## Fuzz the Magnum API's parsers
	for target in FuzzLiteral FuzzPatch; do go test -run '^$$' -fuzz $$target -fuzztime 1m -fuzzminimizetime 10x ./internal/magnum/wire || exit; done

.PHONY: e2e e2e-long
e2e: ## Run the tests on real nodes (as root)
e2e: SHORT := -short
e2e-long: ## Run them with the slow cases too
e2e e2e-long: build node-binaries
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -count=1 -tags e2e $(SHORT) -p 1 -timeout 60m \
		./test/e2e ./internal/localinfra/host ./internal/localinfra/nodeimage ./internal/disk

.PHONY: bench
bench: build node-binaries ## Measure the plane against upstream's parts, the time to a cluster, and a simulated fleet (as root)
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -tags bench -run '^$$' -bench . -benchtime 1x -timeout 60m ./test/bench

.PHONY: bench-fleet
FLEET ?= 100
bench-fleet: build ## Measure 10 and 100 simulated clusters; with FLEET=1000, 100 and 1,000
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -tags bench -run '^$$' -bench Fleet -benchtime 1x -timeout 4h ./test/bench -fleet $(FLEET)

.PHONY: bench-console
bench-console: build ## Measure the console with 1,000 clusters, in Chromium
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./test/console

.PHONY: bench-magnum
bench-magnum: build ## Measure the Magnum API beside Magnum's own, with 1,000 clusters (as root)
	SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -tags openstack -run '^$$' -bench . -benchtime 1x -timeout 30m -exec $(CURDIR)/hack/loopback-only.sh ./test/magnum

.PHONY: bench-versions
bench-versions: ## Measure the version solver
	go test -run '^$$' -bench . ./internal/versions

.PHONY: bench-checks
bench-checks: ## Measure the checks against a slow Proxmox and a slow vCenter, neither of them real
	go test -run '^$$' -bench . -benchtime 5x -count 5 -p 1 ./internal/site/proxmox ./internal/site/vsphere

.PHONY: bench-mirror
bench-mirror: build ## Measure the mirror's copy beside skopeo, and its memory and an image import's
	for benchmark in Memory Import Skopeo; do \
		SLIPWAY_TEST_BINARY=$(CURDIR)/bin/slipway go test -v -tags bench -run '^$$' -bench $$benchmark -benchtime 1x -timeout 30m ./test/mirror || exit; \
	done

.PHONY: node-binaries
node-binaries: ## Get the Kubernetes programs that some tests run, with micromamba
	hack/node-binaries.sh 1.34.3 $(NODE_BINARIES)/1.34.3
	hack/node-binaries.sh 1.33.4 $(NODE_BINARIES)/1.33.4
	hack/node-binaries.sh 1.32.3 $(NODE_BINARIES)/1.32.3

.PHONY: lint
lint: ## Run the linters, and check that generated files and go.mod are current
	go vet -tags $(TAGS) ./...
	$(GOLANGCI_LINT) run --build-tags $(TAGS) ./...
	cd hack/nodebins && $(GOLANGCI_LINT) run ./...
	shellcheck --external-sources $$(git ls-files '*.sh') .ci/run
	go mod tidy -diff
	! grep -E '^(replace|exclude)' go.mod # either breaks "go install"
	hack/generate.sh --check

.PHONY: generate
generate: ## Write the generated files
	hack/generate.sh

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
