# Sourced by the other scripts. Installs what is missing, says so, and leaves the shell at the top of the checkout.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
deps=$PWD/.deps
build_folder=build
oldest_cuda=12.4

say() { echo "kduel: $*" >&2; }

die() {
  say "$@"
  exit 1
}

# need_packages [PROGRAM:]DEBIAN_PACKAGE... A package is not needed if its program is on PATH, wherever that came from.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu, so make sure that the likes of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $package == *:* ]] && command -v "${package%:*}" >/dev/null; then continue; fi
    package=${package#*:}
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "please install, as root: ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# from_conda NAME PACKAGE... installs into .deps/NAME, once. It fails if there is no conda client.
from_conda() {
  local prefix=$deps/$1 client
  shift
  [[ ! -e $prefix/.installed ]] || return 0
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  say "installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null || return 1
  touch "$prefix/.installed"
}

is_recent_nvcc() {
  [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+\.[0-9]+) ]] &&
    printf '%s\n' "$oldest_cuda" "${BASH_REMATCH[1]}" | sort --version-sort --check=quiet
}

# Sets $nvcc.
need_cuda() {
  for nvcc in "${CUDACXX:-}" nvcc /usr/local/cuda/bin/nvcc; do
    if is_recent_nvcc "$nvcc"; then
      nvcc=$(command -v "$nvcc")
      return
    fi
  done
  nvcc=$deps/cuda/bin/nvcc
  from_conda cuda cuda-version=13.0 cuda-nvcc-impl cuda-cudart-static cuda-nvtx-dev cuda-cupti-dev ||
    die "no CUDA toolkit of version $oldest_cuda or later was found, and none could be fetched. Install NVIDIA's CUDA Toolkit" \
      "(developer.nvidia.com/cuda-downloads) or micromamba (mamba.readthedocs.io), and run this again."
}

need_cuobjdump() {
  command -v cuobjdump >/dev/null || [[ -x ${nvcc%/*}/cuobjdump ]] ||
    from_conda cuobjdump cuda-version=13.0 cuda-cuobjdump cuda-nvdisasm ||
    say "cuobjdump is missing, so \`kduel build\` will not show instructions; micromamba would let this script fetch it"
}

# configure CMAKE_OPTION...
configure() {
  need_packages g++:g++ cmake:cmake ninja:ninja-build git:git libcli11-dev nlohmann-json3-dev libfmt-dev libssl-dev
  need_cuda
  need_cuobjdump
  local first_time=()
  [[ -e $build_folder/CMakeCache.txt ]] || first_time=(-G Ninja "-DCMAKE_CUDA_COMPILER=$nvcc")
  cmake -S . -B "$build_folder" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null
}

# build TARGET...
build() { cmake --build "$build_folder" --parallel "$(nproc)" --target "$@"; }
