#!/usr/bin/env bash
# Checks formatting, then runs clang-tidy. `lint.sh PATTERN` limits clang-tidy to matching targets.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror

# Nearly all of clang-tidy's time goes into library headers, so it reads each target as one unity file.
cmake -S . -B build-lint -DGUIDESWEEP_TESTS=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null
sed -n 's/^ *"file": "\(.*\.c[px][px]\)".*/\1/p' build-lint/compile_commands.json | grep -E "${1:-.}" |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build-lint --quiet --config-file=.clang-tidy \
    --header-filter="^$PWD/(include|src|tests|bench)/"
