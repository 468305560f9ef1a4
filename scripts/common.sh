# shellcheck shell=bash
# Sourced by the other scripts, from the repository's root. Everything here prints to stderr.

say() {
    echo "$*" >&2
}

# packages_for PURPOSE...
packages_for() {
    awk -v wanted=" $* " 'index(wanted, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        scripts/packages.txt
}

# missing_packages PACKAGE...
missing_packages() {
    # dpkg-query fails for a package that it has never heard of, which is simply missing.
    comm -23 <(printf '%s\n' "$@" | sort -u) \
        <(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
            sed -n 's/^installed //p' | sort -u)
}

# install_packages PURPOSE...
install_packages() {
    local wanted missing apt
    # A Node.js from elsewhere will do, and Debian's npm cannot be installed beside some.
    if [[ " $* " == *" build "* ]] && ! command -v npm >/dev/null; then
        set -- "$@" node
    fi
    mapfile -t wanted < <(packages_for "$@")
    if ! command -v dpkg-query >/dev/null; then
        say "Not Debian or Ubuntu, so taking the equivalents of these as installed: ${wanted[*]}"
        return
    fi
    mapfile -t missing < <(missing_packages "${wanted[@]}")
    ((${#missing[@]})) || return 0

    # The tests start database servers of their own. SYSTEMD_OFFLINE keeps the packages from
    # starting theirs.
    apt=(env DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "Packages are missing and there is no sudo. As root, run:"
            say "    apt-get update && apt-get install ${missing[*]}"
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    say "Installing ${missing[*]}"
    "${apt[@]}" update >&2 || say "Some package lists could not be updated; trying with the rest."
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER OPTION... does nothing if FOLDER is already set up with these options.
configure() {
    local folder=$1 again=() output
    shift
    if [[ -f $folder/build.ninja ]]; then
        [[ $(cat "$folder/options" 2>/dev/null) != "$*" ]] || return 0
        again=(--reconfigure)
    fi
    say "Configuring $folder/"
    if ! output=$(meson setup "${again[@]}" "$folder" "$@" 2>&1); then
        say "$output"
        return 1
    fi
    echo "$*" >"$folder/options"
}

# configure_optimised FOLDER [OPTION...]
configure_optimised() {
    configure "$@" -Dbuildtype=release -Db_lto=true -Db_lto_threads="$(nproc)"
}

configure_checked() {
    configure build-check -Dbuildtype=debug -Dwerror=true -Db_sanitize=address,undefined \
        -Db_lundef=false
}

# compile FOLDER [TARGET...] is silent if there is nothing to do.
compile() {
    [[ $(ninja -n -C "$@" 2>&1) == *"no work to do"* ]] || flock "$1" ninja -j"$(nproc)" -C "$@" >&2
}
