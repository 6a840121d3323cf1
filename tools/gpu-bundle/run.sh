#!/usr/bin/env bash
# Tests and times gpu-rewrite's code on the first GPU. It needs nvcc 13 and its driver.
set -uo pipefail

link=()
elements=$((1 << 24))
if [[ $# == 2 && $1 == --emulator && -e $2/libcuda.so.1 ]]; then
  emulator=$(realpath "$2")
  export LD_LIBRARY_PATH=$emulator${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  link=(-cudart shared -no-compress "-L$emulator" "-L$(dirname "$(command -v nvcc)")/../lib")
  elements=$((1 << 13))
elif (($# != 0)); then
  echo "usage: run.sh [--emulator FOLDER], where FOLDER is the one that 'gpu-rewrite doctor' names" >&2
  exit 2
fi
cd "$(dirname "${BASH_SOURCE[0]}")" || exit 2
export GPU_REWRITE_DEVICE=cuda
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT

# Whatever is not done by then counts as failed, and the tables still come out.
deadline=$((${BUNDLE_SECONDS:-460} + SECONDS))
in_time() { ((SECONDS < deadline)) && timeout -k 5 $((deadline - SECONDS)) "$@"; }

nvcc "${link[@]}" card.cu -o "$work/card" && read -r arch card < <("$work/card") || exit 2
echo "Card: $card (sm_$arch). $(nvcc --version | grep release)."
[[ $card != *emulator* ]] || echo "This is the emulator: no figure below comes from a GPU."

# The plan depends on the card's costs, so there is an object for each architecture.
for object in $(printf '%s\n' objects/bench-*.o | sort -V); do
  ((${object//[^0-9]/} > arch)) || rewritten=$object
done
{
  echo "bench-written -O3 --use_fast_math bench/gpu.cu"
  echo "bench-rewritten $rewritten"
  echo "bench-twin -O3 --use_fast_math -DTWIN bench/gpu.cu"
  cat tests.txt
} >"$work/builds"

while read -r name arguments; do
  (($(jobs -pr | wc -l) < $(nproc))) || wait -n
  read -ra words <<<"$arguments"
  in_time nvcc "${link[@]}" "-arch=sm_$arch" -Itests -Iruntime "${words[@]}" -o "$work/$name" \
    >"$work/$name.log" 2>&1 &
done <"$work/builds"
wait

passed=0
failed=0
run() {
  if [[ -x $work/$1 ]] && in_time timeout 120 "$work/$1" "${@:2}" </dev/null >"$work/$1.log" 2>&1; then
    ((++passed))
    return
  fi
  ((++failed))
  echo "FAILED: $1$( ((SECONDS < deadline)) || echo ", out of time")"
  tail -n 40 "$work/$1.log" | sed 's/^/    /'
  return 1
}

echo
for form in written rewritten twin; do
  run "bench-$form" "$work" "$elements" || : >"$work/bench-$form.log"
done
while read -r name _; do
  run "$name"
done <tests.txt

printf '\nApproximate instructions on %s, beside the emulator'\''s model: the largest errors\n\n' "$card"
cat "$work/approximations-nvcc.log"

printf '\nBenchmarks on %s: microseconds (error against the kernel as written)\n\n' "$card"
paste "$work"/bench-{written,rewritten,twin}.log | awk '
  BEGIN { printf "%-16s %20s %20s %20s %9s %9s\n", "kernel", "as written", "rewritten", "32-bit twin", "speed-up", "vs. twin" }
  NF == 9 { printf "%-16s %10.4g (%.1e) %10.4g (%.1e) %10.4g (%.1e) %8.2fx %8.2fx\n", $1, $2, $3, $5, $6, $8, $9, $2 / $5, $8 / $5 }'

printf '\n%d passed, %d failed on %s, in %d s\n' "$passed" "$failed" "$card" "$SECONDS"
((failed == 0))
