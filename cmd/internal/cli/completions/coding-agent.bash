# Completion of coding-agent for bash: source <(coding-agent completion bash)
_coding_agent() {
	local word=${COMP_WORDS[COMP_CWORD]} choice
	[[ $word == = ]] && word=
	COMPREPLY=()
	while IFS= read -r choice; do
		COMPREPLY+=("$choice")
	done < <("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" ":$word" 2>/dev/null)
}
complete -o default -F _coding_agent coding-agent
