# `make test` sets up the pinned Python environments and runs every suite.
# `go test ./...` alone needs no Python, and skips the suites that do.

PYTHON         ?= python3
DAGMORPH_VENVS ?= $(CURDIR)/.cache/venvs
SERVERS        ?= $(dir $(DAGMORPH_VENVS))servers
export DAGMORPH_VENVS

REQUIREMENTS := internal/oracle/requirements
UV           := $(DAGMORPH_VENVS)/tools/bin/uv
AIRFLOW3     := $(DAGMORPH_VENVS)/airflow3/.installed
AIRFLOW2     := $(DAGMORPH_VENVS)/airflow2/.installed
AMAZON       := $(DAGMORPH_VENVS)/amazon/.installed
ONNX         := $(DAGMORPH_VENVS)/onnx/.installed
BIN          := $(DAGMORPH_VENVS)/airflow3/bin

# No cloud SDK may look for real credentials.
export AWS_EC2_METADATA_DISABLED := true
export NO_GCE_CHECK := true

# Builds of copies of the checkout, which some suites make, then share one cache.
export GOFLAGS += -trimpath

.PHONY: build environments test servers test-servers lint lint-go lint-python fuzz example example-spark example-planned bench catalog lock wheel release

build:
	go build -o build/dagmorph ./cmd/dagmorph

environments: $(AIRFLOW3) $(AIRFLOW2) $(AMAZON) $(ONNX)

test: environments
	go test -vet=off -timeout 30m ./...
	if [ "$$(go env CGO_ENABLED)" = 1 ] || [ -n "$$DAGMORPH_REQUIRE_ORACLES" ]; then \
		go test -vet=off -race ./internal/oracle/race; \
	else echo "Skipped the race detector, which needs cgo."; fi
	@bash .ci/missing | sed 's/.*/Skipped the suites that need the package &./'

servers: $(AIRFLOW3) $(DAGMORPH_VENVS)/az/.installed $(SERVERS)/livy/.installed $(SERVERS)/hadoop/.installed $(SERVERS)/kubernetes/.installed

test-servers: servers
	DAGMORPH_SERVERS=$(SERVERS) go test -vet=off -count=1 ./internal/oracle/servers

lint: lint-go lint-python

lint-go:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet ./...
	for os in linux darwin windows; do CGO_ENABLED=0 GOOS=$$os go build ./... || exit; done
	go run honnef.co/go/tools/cmd/staticcheck@v0.8.2 ./...

lint-python: $(AIRFLOW3)
	$(BIN)/ruff check $$(git ls-files '*.py' | grep -v /testdata/)
	$(BIN)/mypy $$(git ls-files 'internal/*.py' 'templates/*.py' 'examples/pipeline/*.py' | grep -v /testdata/)

FUZZTIME ?= 10m

# Runs each fuzz target in turn.
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit; \
	done

# Plans, applies and compiles examples/pipeline, and runs it in Airflow, from CSV files to a table in DuckDB.
example: build $(AIRFLOW3)
	rm -rf build/example
	PATH="$(CURDIR)/build:$(BIN):$$PATH" examples/pipeline/run.sh build/example

# Converts the EMR DAG in examples/spark to local Spark, and runs it in Airflow. Needs Java 17 or later.
example-spark: build $(AIRFLOW3)
	rm -rf build/example-spark
	PATH="$(CURDIR)/build:$(BIN):$$PATH" examples/spark/run.sh build/example-spark

# The same for examples/planned, whose steps are made when it runs.
example-planned: build $(AIRFLOW3)
	rm -rf build/example-planned
	PATH="$(CURDIR)/build:$(BIN):$$PATH" examples/spark/run.sh build/example-planned planned_totals examples/planned/dags --to examples/planned/rules.yaml

# BENCH picks groups: make bench BENCH="search build"
bench: build $(AIRFLOW3) $(ONNX)
	go run ./internal/dev/bench -python $(BIN)/python -onnx-python $(dir $(ONNX))bin/python -dagmorph build/dagmorph $(BENCH)

# Rewrites the operator catalogue from the pinned Airflow versions and providers.
catalog: $(AIRFLOW3) $(AIRFLOW2) $(AMAZON)
	$(BIN)/python -B internal/airflow/catalog/generate/generate.py $(DAGMORPH_VENVS) internal/airflow/catalog/data

# Rewrites the pins after a change to a .in file.
lock: $(UV)
	for env in airflow2 airflow3 amazon onnx; do \
		$(UV) pip compile -q --python-version 3.11 --no-header --no-annotate \
			$(REQUIREMENTS)/$$env.in -o $(REQUIREMENTS)/$$env.txt || exit; \
	done
	$(UV) pip compile -q --python-version 3.11 --no-header --no-annotate --prerelease=allow \
		$(REQUIREMENTS)/az.in -o $(REQUIREMENTS)/az.txt

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
DIST      ?= dist
PLATFORMS ?= all

# A wheel that holds the command, for this machine.
wheel:
	go run ./internal/dev/dist -o "$(DIST)" -version "$(VERSION)"

# Wheels and archives. PLATFORMS picks some: make release PLATFORMS="linux/amd64 darwin/arm64"
release:
	go run ./internal/dev/dist -o "$(DIST)" -version "$(VERSION)" -archives $(PLATFORMS)

$(UV):
	$(PYTHON) -m venv $(DAGMORPH_VENVS)/tools
	$(DAGMORPH_VENVS)/tools/bin/pip install -q uv==0.13.15

$(SERVERS)/livy/.installed: internal/oracle/servers/livy/pom.xml
	rm -rf $(@D)
	mvn -q -B -f $< org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
		-DincludeScope=runtime -DoutputDirectory=$(@D)/jars
	touch $@

$(DAGMORPH_VENVS)/%/.installed: $(REQUIREMENTS)/%.txt | $(UV)
	$(UV) venv -q --allow-existing --python 3.11 $(@D)
	$(UV) pip sync -q --python $(@D)/bin/python $<
	touch $@

# The rest of Hadoop comes with pyspark, in the same version. Two runs of Maven
# must not fill its local repository at once.
$(SERVERS)/hadoop/.installed: | $(SERVERS)/livy/.installed
	mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
		-Dartifact=org.apache.hadoop:hadoop-distcp:3.5.0 -DoutputDirectory=$(@D)
	touch $@

SPARK_OPERATOR := github.com/kubeflow/spark-operator/v2@v2.3.0

$(SERVERS)/kubernetes/.installed:
	rm -rf $(@D)
	micromamba create -q -y -p $(@D) -c conda-forge kubernetes-server=1.34.3 etcd=3.4.16
	go mod download $(SPARK_OPERATOR)
	cp "$$(go env GOMODCACHE)/$(SPARK_OPERATOR)/config/crd/bases/sparkoperator.k8s.io_sparkapplications.yaml" $(@D)/sparkapplications.yaml
	touch $@
