# Completion of coding-agent for fish: coding-agent completion fish | source
function __coding_agent_choices
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l choices ($words[1] __complete $words[2..] ":$word" 2>/dev/null)
    set -q choices[1]; and printf '%s\n' $choices
end
complete -c coding-agent -n '__coding_agent_choices >/dev/null' -f -a '(__coding_agent_choices)'
