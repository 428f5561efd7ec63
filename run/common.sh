# shellcheck shell=bash
# Functions that the scripts in this folder share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
    say "$@"
    exit 1
}

# Prints the comment at the top of the script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

has() { command -v "$1" >/dev/null 2>&1; }

# install 'DEBIAN PACKAGES' 'FEDORA PACKAGES' 'HOMEBREW PACKAGES'
install() {
    local sudo=() names
    ((EUID == 0)) || sudo=(sudo)
    if has apt-get; then
        read -ra names <<<"$1"
        say "installing ${names[*]}"
        "${sudo[@]}" apt-get update -qq && "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${names[@]}"
    elif has dnf; then
        read -ra names <<<"$2"
        "${sudo[@]}" dnf install -y "${names[@]}"
    elif has brew; then
        read -ra names <<<"$3"
        brew install "${names[@]}"
    else
        false
    fi >&2 </dev/null || die "cannot install $1. Install them (on a cluster, try 'module load openmpi'), and run this again"
}

has_libclang() {
    [[ -n ${LIBCLANG_PATH:-} ]] || has xcrun || compgen -G '/usr/lib/llvm-*/lib/libclang.so*' >/dev/null ||
        compgen -G '/usr/lib*/libclang.so*' >/dev/null
}

# Sets `mpi` to openmpi4, openmpi5 or mpich, according to the mpirun on the PATH.
find_mpi() {
    # On Fedora, Open MPI is not on the PATH by default.
    PATH=$PATH:/usr/lib64/openmpi/bin
    has mpirun || install 'libopenmpi-dev openmpi-bin' openmpi-devel open-mpi
    case $(mpirun --version 2>&1) in
        *'Open MPI) '[1-4].* | *'OpenRTE) '*) mpi=openmpi4 ;;
        *'Open MPI) '*) mpi=openmpi5 ;;
        *HYDRA*) mpi=mpich ;;
        *) die "$(command -v mpirun) is neither Open MPI's nor MPICH's. Run it directly, as docs/cluster.md describes" ;;
    esac
    if ((EUID == 0)); then
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    fi
}

# Makes `cargo … --features mpi` build for the MPI on the PATH.
prepare_mpi_build() {
    find_mpi
    has cargo || die "cargo is missing. Install Rust from https://rustup.rs"
    has mpicc || install 'libopenmpi-dev openmpi-bin' openmpi-devel open-mpi
    has_libclang || install libclang-dev clang-devel llvm
    local compiler stamp=$target/built-for-mpi
    compiler=$(command -v mpicc)
    export MPICC=$compiler OMPI_CC=${OMPI_CC:-cc} MPICH_CC=${MPICH_CC:-cc}
    # Cargo does not detect that the MPI has changed, so its bindings are rebuilt here.
    if [[ -e $stamp && $(<"$stamp") != "$compiler $mpi" ]]; then
        cargo clean -q --manifest-path "$root/Cargo.toml" -p mpi-sys
        cargo clean -q --manifest-path "$root/Cargo.toml" -p mpi-sys --release
    fi
    mkdir -p "$target"
    echo "$compiler $mpi" >"$stamp"
    # If the MPI is not in the system folders, the program needs this to find its libraries.
    if [[ $compiler != /usr/bin/* && $compiler != /bin/* ]]; then
        export LD_LIBRARY_PATH=${compiler%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    fi
}

# Sets `program` to $TALLYGRAM_PROGRAM, or else to a build of tallygram for the MPI on the PATH.
find_program() {
    if [[ -n ${TALLYGRAM_PROGRAM:-} ]]; then
        find_mpi
        program=$TALLYGRAM_PROGRAM
        return
    fi
    prepare_mpi_build
    cargo build --manifest-path "$root/Cargo.toml" --release --features mpi --bin tallygram </dev/null >&2 || die "the build failed"
    # Run a copy, so that a build without MPI cannot replace the program between two launches.
    program=$target/$mpi/tallygram
    if ! cmp -s "$target/release/tallygram" "$program"; then
        mkdir -p "${program%/*}"
        cp "$target/release/tallygram" "$program.$$" && mv "$program.$$" "$program"
    fi
}

# Sets `listed` to a line for each host of a hostfile, as hostfile.awk prints them.
read_hosts() {
    local lines
    lines=$(LC_ALL=C sed $'1s/^\xef\xbb\xbf//; s/\r$//' <"$1" | LC_ALL=C tr '\r\0' '\n?' |
        HOSTFILE=$1 LC_ALL=C awk -f "$root/run/hostfile.awk") || die "$lines"
    mapfile -t listed < <(printf '%s' "$lines")
    ((${#listed[@]})) || die "$1 names no host. Write one on each line, as hostfiles/cluster does"
}

# Sets `python` to an interpreter that has the packages of this requirements file.
find_python() {
    local home=$target/python-${1##*/}
    python=$home/bin/python
    cmp -s "$1" "$home/installed" && return
    python3 -c 'import ensurepip' 2>/dev/null || install python3-venv python3 python
    python3 -m venv "$home" && "$python" -m pip install -q --disable-pip-version-check -r "$1" && cp "$1" "$home/installed"
}
