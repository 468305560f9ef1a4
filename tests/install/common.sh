# shellcheck shell=bash
# Sourced by each step, inside a root.
set -euo pipefail
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace

apt_install() {
    apt-get -qq update
    apt-get -qq install --yes --no-install-recommends "$@" >/dev/null
}

as_ann() {
    runuser -u ann -- env HOME=/home/ann "$@"
}

# prints PATTERN COMMAND...
prints() {
    local output
    output=$("${@:2}" 2>&1) || true
    grep -qE -- "$1" <<<"$output"
}

# within SECONDS COMMAND...
within() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.5
    done
}
