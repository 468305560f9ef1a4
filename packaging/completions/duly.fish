# Completion for duly, which itself says what may come next.

function __duly_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]+=' "$typed"; or echo)
    set -l lines ($words[1] complete -- $words[2..] "$typed" 2>/dev/null)
    if test "$lines[1]" = :files
        set lines (__fish_complete_path (string replace -r -- '^--[^=]+=' '' "$typed"))
    end
    string join \n -- "$option"$lines
end

complete --command duly --no-files --arguments '(__duly_complete)'
