#!/bin/bash
# Installs the programs that the recipes run into $1, and changes nothing else. Needs micromamba, Python and npm.
# Recipes for the system's own programs (a C compiler, Java, PostgreSQL, docker...) are skipped where one is missing.
set -euo pipefail
mkdir -p "$1"
cd "$1"
export MAMBA_ROOT_PREFIX=$PWD/mamba

conda() { [ -d "$1" ] || micromamba create -q -y -p "$PWD/$1" -c conda-forge "${@:2}"; }
pypi() { [ -d "$1" ] || { python3 -m venv "$1" && "$1/bin/pip" install -q "${@:2}"; }; }
node() { [ -d "$1" ] || { mkdir "$1" && npm install --prefix "$1" --no-audit --no-fund "${@:2}"; }; }

conda cli ripgrep fd-find the_silver_searcher shellcheck go-shfmt actionlint redis-server rclone rsync openssh gh \
    kubernetes-helm just go-task p7zip aria2 zsh fish tcsh gawk libprotobuf taplo typos nasm bison flex m4 miller \
    go-yq etcd socat
conda langs go-nocgo ruby php lua deno bun
conda more erlang elixir mysql-server mysql-client subversion cppcheck
[ -d rust ] || ln -s "$(rustc --print sysroot)" rust
pypi py uv pytest pytest-timeout nose2 behave ruff mypy flake8 pylint black isort pydocstyle bandit codespell yamllint \
    vulture ty pyrefly sqlfluff requests httpx aiohttp httpie awscli meson scons invoke mercurial csvkit redis \
    'psycopg[binary]' pyyaml click typer poetry clang-format cython ziglang ansible-core
node js typescript@5 eslint@9 prettier jest@29 mocha vitest@3 ava@6 tape jasmine@5 esbuild rollup webpack webpack-cli \
    sass less stylelint@16 markdownlint-cli@0.44 @biomejs/biome oxlint pyright yarn pnpm@9 axios terser jshint htmlhint

conda unseen fossil jujutsu restic xh nushell guile r-base gfortran pandoc typst graphviz cue buf golangci-lint \
    duckdb-cli nginx grpcurl bats-core ugrep lftp pigz brotli stylua s5cmd kustomize
pypi unseen-py robotframework twine alembic nox cpplint mdformat djlint flask yapf doit
node unseen-js qunit uvu standard coffeescript @babel/cli@7 @babel/core@7 ajv-cli wait-on
