package main

import (
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
)

// completionScript returns what a shell runs to ask "skhost completion --after WORD..." for the
// words that may come next. File names are offered too if the first of those is "files".
func completionScript(shell string) string {
	switch shell {
	case "bash":
		return `_skhost() {
  local words current=${COMP_WORDS[COMP_CWORD]}
  words=$("${COMP_WORDS[0]}" completion --after "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  COMPREPLY=($(compgen -W "${words#files}" -- "$current"))
  if [[ $words == files* ]]; then
    compopt -o filenames 2>/dev/null
    while IFS= read -r words; do COMPREPLY+=("$words"); done < <(compgen -f -- "$current")
  fi
}
complete -F _skhost skhost
`
	case "zsh":
		return `#compdef skhost
_skhost() {
  local -a found=("${(@f)$(${~words[1]} completion --after "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  compadd -- ${found[2,-1]}
  if [[ $found[1] == files ]]; then _files; fi
  ((compstate[nmatches]))
}
if [[ $funcstack[1] == _skhost ]]; then _skhost "$@"; else compdef _skhost skhost; fi
`
	case "fish":
		return `function __skhost_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] completion --after $words[2..] "$current" 2>/dev/null)
    string join \n -- $found[2..]
    if test "$found[1]" = files
        __fish_complete_path "$current"
    end
end
complete -c skhost -f -a '(__skhost_complete)'
`
	}
	return ""
}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands, options and session names",
		UsageText: "eval \"$(skhost completion bash)\"\nsource <(skhost completion zsh)\nskhost completion fish | source",

		SkipFlagParsing: true,
		Action: func(c *cli.Context) error {
			text := completionScript(c.Args().First())
			switch {
			case c.Args().First() == "--after" && c.NArg() > 1:
				text = strings.Join(completions(c.App, c.Args().Tail()), "\n") + "\n"
			case c.Args().First() == "--help" || c.Args().First() == "-h":
				return cli.ShowCommandHelp(c.Lineage()[1], "completion")
			case text == "" || c.NArg() > 1:
				return usageError(c, "name the shell: bash, zsh or fish")
			}
			_, err := io.WriteString(c.App.Writer, text)
			return err
		},
	}
}

// completions returns "files" or "", and then what the last of the words may become.
func completions(app *cli.App, words []string) []string {
	before, current := words[:len(words)-1], words[len(words)-1]
	name, flags, commands, ofSession := "", app.Flags, app.Commands, false
	for _, word := range before {
		if i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(word) }); i >= 0 {
			declared := declaredCommands[commands[i]]
			name, ofSession = word, declared.Name != ""
			flags, commands = append(flagsOf(declared), commands[i].Flags...), commands[i].Subcommands
		}
	}
	found := []string{"files"}
	switch previous := append([]string{""}, before...)[len(before)]; {
	case slices.Contains(before, "--"):
	case ofSession && (previous == "-s" || previous == "--session"):
		names, _ := socket.Names() // a folder that cannot be read has none to offer
		found = append([]string{""}, slices.DeleteFunc(names, func(name string) bool { return socket.CheckName(name) != nil })...)
	case name == "completion":
		found = []string{"", "bash", "zsh", "fish"}
	case strings.HasPrefix(current, "-"):
		found[0] = ""
		for _, flag := range flags {
			found = append(found, dashed(flag.Names()[0]))
		}
	default:
		for _, command := range commands {
			if !command.Hidden {
				found = append(found, command.Name)
			}
		}
	}
	return found
}
