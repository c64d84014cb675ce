package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/ecs"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// usageError is a mistake in the command line. Any other error from a command is a failed run.
type usageError struct{ error }

// usagef makes a usageError. Its text names the flag and what the flag accepts.
func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if _, wrong := errors.AsType[usageError](err); wrong {
		return exitUsage
	}
	return exitFailed
}

// describeFailure puts a command's error in one line. A panic's stack follows it.
func describeFailure(err error) string {
	if err == nil {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n", programName(), printable(strings.ReplaceAll(err.Error(), "\n", "; ")))
	if p, ok := errors.AsType[*ecs.PanicError](err); ok {
		out.WriteString("\n" + p.Stack)
	}
	return out.String()
}

func isPanic(err error) bool {
	_, is := errors.AsType[*ecs.PanicError](err)
	return is
}

// explainFlagError rewords pflag's errors to say what is accepted.
func explainFlagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s takes %s, not %q", bad.GetFlag().Name, accepts(bad.GetFlag()), bad.GetValue())
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return usagef("--%s needs a value: %s", bare.GetFlag().Name, accepts(bare.GetFlag()))
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return usagef("%w; %s takes %s", err, cmd.Name(), strings.Join(names, ", "))
}

func accepts(f *pflag.Flag) string {
	if v, ok := f.Value.(interface{ accepts() string }); ok {
		return v.accepts()
	}
	switch kind := f.Value.Type(); {
	case kind == "bool":
		return "true or false"
	case kind == "intSlice":
		return "whole numbers with commas between them"
	case strings.HasPrefix(kind, "uint"):
		return "a whole number from 0"
	case strings.HasPrefix(kind, "int"):
		return "a whole number"
	}
	name, _ := pflag.UnquoteUsage(f)
	return name
}

func knownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return usagef("unknown command %q; the commands are %s", args[0], strings.Join(names, ", "))
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("%s takes only flags, not %q; see %s --help", cmd.Name(), args[0], cmd.CommandPath())
	}
	return nil
}
