#!/bin/bash
# Checks the layout and lints all code.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test lint peers
# Most of clang-tidy's time goes to library headers, so it gets each target as one file.
cmake -B build-lint --log-level=WARNING -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DORESIGHT_TESTS=ON -DORESIGHT_PEERS=ON
git ls-files -z '*.cpp' '*.hpp' '*.cl' | xargs -0 clang-format-16 --dry-run --Werror
NODE_PATH=/usr/share/nodejs eslint --format unix service/*/page service/*/*/page
flake8 --max-line-length 120 tools
mypy --strict --ignore-missing-imports --no-site-packages --cache-dir build-lint/mypy tools/bench/peers/*.py
shellcheck .ci/run tools/*.sh tests/system/*.sh systemd/debian/{postinst,prerm,postrm}
grep -oP '"file": "\K[^"]+' build-lint/compile_commands.json | tac |
    xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-16 -p build-lint --quiet 2> >(grep -v 'warnings generated' >&2)
