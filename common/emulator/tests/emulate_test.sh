#!/usr/bin/env bash
# Tests emulate.sh as a user calls it. Usage: emulate_test.sh EMULATOR_BUILD_SCRIPT
set -euo pipefail

export EMULATOR_BUILD_SCRIPT=$1
emulate="$(cd "$(dirname "${BASH_SOURCE[0]}")/../../scripts" && pwd)/emulate.sh"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect STATUS OUTPUT ERROR_PATTERN COMMAND...
expect() {
  local status=0
  "${@:4}" >out 2>err || status=$?
  if [[ $status != "$1" || $(<out) != "$2" || ! $(<err) =~ $3 ]]; then
    echo "${*:4}: expected status $1, output '$2' and errors like '$3', but got status $status and:"
    cat out err
    exit 1
  fi
}

cat >"my program.cu" <<'CU'
#include <cstdio>
__global__ void fill(int* items, int n) {
  if (threadIdx.x < n) items[threadIdx.x] = 1;
  if (threadIdx.x == 0) printf("%d", blockIdx.x);
}
int main(int, char** argv) {
  int* items;
  cudaMalloc(&items, 32 * sizeof(int));
  fill<<<BLOCKS, 64>>>(items, atoi(argv[1]));
  if (!strcmp(argv[2], "abort")) abort();
  while (!strcmp(argv[2], "hang")) {}
  return atoi(argv[2]);
}
CU

expect 7 0 '1 +4 +4.0 .*my program.cu:3 +if \(threadIdx.x < n\)' \
  "$emulate" "my program.cu" -DBLOCKS=1 --profile --counters=counters.json -- 32 7
for part in '"name": "fill"' '"global_store_sectors": 4' '"file": "my program.cu"' '"line": 3'; do
  expect 0 '' '^$' grep -qF "$part" counters.json
done

expect 0 '' '^$' "$emulate" "my program.cu" -D BLOCKS=9 --build-only program
order=$(EMULATOR_SCHEDULE_SEED=5 ./program 32 0)
expect 0 "$order" '^$' "$emulate" --schedule-seed 5 "my program.cu" -DBLOCKS=9 -- 32 0
expect 0 '' '^$' test "$(./program 32 0)" != "$order"
expect 2 '' 'cannot write missing/c.json' env EMULATOR_COUNTERS=missing/c.json ./program 32 0

# A fault gives status 1 whatever the program does next.
printed=$(./program 33 0 2>/dev/null || true)
for ending in 0 7 abort hang; do
  expect 1 "$printed" '^my program.cu:3: out of bounds: in kernel fill, block .*, thread \(32, 0, 0\)' ./program 33 "$ending"
done

echo '__global__ void k() {} int main() { k(); }' >called.cu
expect 1 '' '^called.cu:1: invalid call: host code calls the kernel k like a function' "$emulate" called.cu

echo '__global__ void k(float* p) { *p = tex1Dfetch(0, 0); }' >lacking.cu
expect 2 '' 'lacking.cu:1:.*tex1Dfetch' "$emulate" lacking.cu
expect 2 '' 'cannot read absent.cu' "$emulate" absent.cu
expect 2 '' 'name a .cu file' "$emulate"
expect 2 '' 'unknown option --fast' "$emulate" lacking.cu --fast
expect 2 '' 'needs a value' "$emulate" lacking.cu --counters
expect 2 '' 'whole number' "$emulate" lacking.cu --schedule-seed -1
expect 2 '' 'would overwrite' "$emulate" lacking.cu --counters ./lacking.cu

# A machine with little memory can limit the first build. This cmake only shows what it was asked to build.
mkdir -p bin common/scripts
cp "$emulate" common/scripts
cat >bin/cmake <<'SH'
#!/usr/bin/env bash
echo "$*"
[[ $1 != --build ]]
SH
chmod +x bin/cmake
expect 2 '' '--parallel 999' \
  env PATH="$work/bin:$PATH" EMULATOR_BUILD_SCRIPT= CMAKE_BUILD_PARALLEL_LEVEL=999 common/scripts/emulate.sh called.cu
