# shellcheck shell=bash
# Set-up shared by scripts/demo, scripts/test and .ci/run. Sourcing it enters the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

BUILD_PACKAGES=(cmake make gcc libc6-dev pkg-config libfftw3-dev libopenblas-dev liblapacke-dev libsuitesparse-dev libtiff-dev libxml2-dev
    libjansson-dev libpng-dev)
TEST_PACKAGES=(libcmocka-dev locales time python3-venv imagej default-jdk-headless xvfb xauth)
TEST_PACKAGES+=(g++ libinsighttoolkit5-dev dpkg-dev file) # For the ITK filters and the .deb
# What Qt and napari need to draw under Xvfb.
TEST_PACKAGES+=(libgl1 libegl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1
    libxkbcommon-x11-0 libxcb-{cursor0,icccm4,keysyms1,shape0})
JOBS=$(nproc)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    # By what packages provide too: pkgconf, for one, stands in for pkg-config.
    dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides} \n' |
        grep '^installed ' | tr ' ,' '\n' | grep --fixed-strings --line-regexp -- "$1" >/dev/null
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. Going on, assuming the equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# install_python_packages REQUIREMENTS_FILE [PIP_OPTION...]
install_python_packages() {
    [[ -x .venv/bin/pip ]] || python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check --requirement "$@"
}

install_build_tools() {
    install_packages "${BUILD_PACKAGES[@]}"
}

install_test_tools() {
    install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    install_python_packages tests/requirements.txt
    # One test imports a small part of these, once.
    install_python_packages tests/viewers/requirements.txt --no-compile
}

# build FOLDER [CMAKE_OPTION...]
build() {
    cmake -S . -B "$@"
    cmake --build "$1" --parallel "$JOBS"
}

# build_and_test FOLDER [CMAKE_OPTION...]
build_and_test() {
    build "$@" -DBUILD_TESTING=ON -DPython3_EXECUTABLE="$PWD/.venv/bin/python"
    # Tests share the cores, so idle OpenMP threads must sleep rather than spin.
    OMP_WAIT_POLICY=passive \
        ctest --test-dir "$1" --parallel "$JOBS" --output-on-failure --no-tests=error
}
