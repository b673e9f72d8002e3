# Gradle does the building; this file finds a Gradle and gives the usual targets their names.
PREFIX ?= $(HOME)/.local
export PREFIX DESTDIR

GRADLE_VERSION := 9.3.1
ifeq ($(shell command -v micromamba),)
GRADLE ?= ./gradlew
else
GRADLE ?= .tools/gradle/bin/gradle
endif

# The cluster tests need an MPI library. Where there is none, conda-forge has one.
ifeq ($(shell command -v mpicc),)
ifneq ($(shell command -v micromamba),)
TEST_MPI := .tools/mpi/bin/mpicc
test-java: export PATH := $(PATH):$(CURDIR)/.tools/mpi/bin
test-java: export OMPI_CC := cc
endif
endif

# The tests of virtual threads and arenas need a new JDK, which conda-forge has too.
NEW_JDK ?= $(firstword $(wildcard /usr/lib/jvm/*-25-*))
ifeq ($(NEW_JDK),)
ifneq ($(shell command -v micromamba),)
NEW_JDK := $(CURDIR)/.tools/jdk/lib/jvm
TEST_JDK := .tools/jdk/bin/java
endif
endif
export NEW_JDK

.DEFAULT_GOAL := stage
.PHONY: stage run test test-rust test-java test-jvms test-cluster test-threads test-ports soak lint
.PHONY: lint-rust bench install dist portable publish mpj clean
.NOTPARALLEL:

stage: | $(GRADLE)
	$(GRADLE) stage

run: | $(GRADLE)
	$(GRADLE) stage :examples:classes
	build/stage/bin/sysvrun -np 4 -cp java/examples/build/classes/java/main Pi

test: test-java test-rust

test-rust:
	cargo test --locked $(CARGO_OPTIONS)
	RUSTFLAGS='--cfg loom' cargo test --locked $(CARGO_OPTIONS) --lib --target-dir target/loom loom

# ONLY=DeviceTest picks tests; OPTIONS goes to Gradle.
test-java: mpj | $(GRADLE) $(TEST_MPI) $(TEST_JDK)
	$(GRADLE) $(OPTIONS) :tests:test $(if $(ONLY),--tests '$(ONLY)')

# The tests that work JNI hardest, with its checks on, under each collector.
COLLECTORS ?= G1 Serial Z
JNI_TESTS := --tests '*$(or $(JNI_CONFORMANCE),ConformanceTest)' --tests '*.DeviceTest' --tests '*.SegmentTest'
test-jvms: mpj | $(GRADLE)
	for collector in $(COLLECTORS); do \
	  $(GRADLE) "-Dsysvdev.test.jvmOptions=-Xcheck:jni -XX:+Use$${collector}GC" $(OPTIONS) \
	    :tests:test $(JNI_TESTS) || exit; \
	done

# It needs Debian's Open MPI and MPICH.
test-cluster: mpj | $(GRADLE)
	$(GRADLE) $(OPTIONS) :tests:cluster $(if $(ONLY),--tests '$(ONLY)')

# The back end of Windows and macOS, on Linux. A debug build shares its crates with test-rust.
test-threads: mpj | $(GRADLE)
	cargo build --locked --lib --features portable
	$(GRADLE) $(OPTIONS) :tests:threads $(if $(ONLY),--tests '$(ONLY)')

# Wine, qemu and glibc 2.17.
test-ports: portable
	tests/ports/prepare.sh $(GRADLE) $(OPTIONS) :tests:ports $(if $(ONLY),--tests '$(ONLY)')

soak: mpj $(if $(ONLY),,test-jvms) | $(GRADLE) $(TEST_JDK)
	$(GRADLE) $(OPTIONS) :tests:soak $(if $(ONLY),--tests '$(ONLY)')

lint-rust:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

lint: lint-rust mpj | $(GRADLE)
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
	$(GRADLE) --continue lint

bench: mpj | $(GRADLE)
	$(GRADLE) :bench:bench $(if $(ARGS),--args="$$ARGS")

# Files are replaced and not overwritten, so running jobs keep their library.
install: mpj stage
	$(GRADLE) manual
	@case "$$PREFIX" in '~/'*) PREFIX=$$HOME/$${PREFIX#??};; esac; \
	umask 022 && mkdir -p -- "$$DESTDIR$$PREFIX" && \
	cp -R --remove-destination -- build/stage/bin build/stage/lib build/manual/share "$$DESTDIR$$PREFIX" && \
	echo "Installed $$DESTDIR$$PREFIX/bin/sysvrun"

dist: mpj | $(GRADLE)
	$(GRADLE) dist
	@ls build/distributions/*.tar.gz

PLATFORMS ?= linux-amd64 linux-aarch64 windows-amd64 macos-amd64 macos-aarch64
portable: dist
	gradle/cross.sh $(PLATFORMS)
	gradle/portable.sh $(PLATFORMS)

publish: mpj | $(GRADLE)
	$(GRADLE) publishToMavenLocal

# If this fails, Gradle says what is left out or what to install.
mpj:
	@{ [ -e "$$MPJ_HOME/lib/mpj.jar" ] && [ ! -e "$$MPJ_HOME/README.sysvdev" ]; } || \
	[ -e /usr/share/mpj/lib/mpj.jar ] || \
	[ -e .tools/mpj/lib/mpj.jar ] || gradle/fetch-mpj.sh .tools/mpj || true

clean:
	rm -rf build java/*/build tests/build target

.tools/mpi/bin/mpicc:
	micromamba create -q -y -p "$$PWD/.tools/mpi" -c conda-forge openmpi=5

.tools/jdk/bin/java:
	micromamba create -q -y -p "$$PWD/.tools/jdk" -c conda-forge openjdk=25

.tools/gradle/bin/gradle:
	micromamba create -q -y -p "$$PWD/.tools/gradle" -c conda-forge --no-deps gradle=$(GRADLE_VERSION)
