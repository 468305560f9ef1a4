# shellcheck shell=bash
# Completion for duly, which itself says what may come next.

_duly() {
    local words=() lines i
    # Bash splits words at = and :, which --store=postgresql://db has.
    for ((i = 1; i <= COMP_CWORD; i++)); do
        if ((i > 1)) && [[ ${COMP_WORDS[i]} == [=:] || ${COMP_WORDS[i - 1]} == [=:] ]]; then
            words[-1]+=${COMP_WORDS[i]}
        else
            words+=("${COMP_WORDS[i]}")
        fi
    done
    mapfile -t lines < <("$1" complete -- "${words[@]}" 2>/dev/null)
    if [[ ${lines[0]-} == :files ]]; then
        compopt -o default
    else
        COMPREPLY=("${lines[@]%%$'\t'*}")
    fi
}
complete -F _duly duly
