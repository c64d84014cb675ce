package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// completionCommand replaces cobra's own, which takes an unknown shell for a success.
func (a *app) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:       "completion " + strings.Join(shells, "|"),
		Short:     "Print a script that makes a shell complete commands, flags and values",
		ValidArgs: shells,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(shells, args[0]) {
				return usagef("completion takes one shell, %s, not %q", oneOf(shells), strings.Join(args, " "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			default:
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			}
		},
	}
}

// completeFlags tells the shell what may follow each of a command's own flags.
func (a *app) completeFlags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		// This fails only for a flag that is missing or done already.
		_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(a.flagValues(f)))
	})
}

// flagValues chooses a flag's completions by the word that stands for its value in the help.
func (a *app) flagValues(f *pflag.Flag) ([]string, cobra.ShellCompDirective) {
	switch kind, _ := pflag.UnquoteUsage(f); {
	case kind == "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case kind == "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case kind == "LEVEL":
		return []string{"debug", "info", "warn", "error"}, cobra.ShellCompDirectiveNoFileComp
	case strings.Contains(kind, "|"):
		return strings.Split(kind, "|"), cobra.ShellCompDirectiveNoFileComp
	case f.Name == "bot":
		return a.botNames(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
