#!/usr/bin/env bash
# Writes each tree's expected.yaml with the real kustomize, taken from $KUSTOMIZE or the PATH.
set -euo pipefail
cd "$(dirname "$0")"
kustomize=${KUSTOMIZE:-kustomize}
[[ $("$kustomize" version) == *5.8.1* ]] || { echo "kustomize 5.8.1 is needed" >&2; exit 1; }
for tree in */; do
  "$kustomize" build "${tree}input" --output "${tree}expected.yaml"
done
