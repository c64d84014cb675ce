package cli

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/internal/protocol/csharpgen"
)

func (a *app) schemaCommand() *cobra.Command {
	var old string
	var asJSON, asCSharp bool
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the game's manifest as JSON or C#, or check it against an older one",
		RunE: func(*cobra.Command, []string) error {
			switch {
			case asCSharp && (old != "" || asJSON):
				return usagef("--csharp prints C#, so it goes with neither --check nor --json")
			case asCSharp:
				return a.printCSharp()
			case old != "":
				return a.checkSchema(old, asJSON)
			}
			return a.printSchema()
		},
	}
	pathFlag(cmd.Flags(), &old, "check", "list what would break clients of the build whose manifest is in this file")
	cmd.Flags().BoolVar(&asCSharp, "csharp", false, "print the game's types and client as a C# file, for Unity or Godot")
	jsonFlag(cmd.Flags(), &asJSON)
	return cmd
}

func (a *app) printSchema() error {
	var out bytes.Buffer
	if err := json.Indent(&out, append(a.game.Schema.Manifest(), '\n'), "", "  "); err != nil {
		return err
	}
	if _, err := out.WriteTo(a.stdout); err != nil {
		return fmt.Errorf("writing the manifest: %w", err)
	}
	return nil
}

func (a *app) printCSharp() error {
	file, err := csharpgen.Generate(a.game.Schema.Manifest())
	if err != nil {
		return err
	}
	if _, err := a.stdout.Write(file); err != nil {
		return fmt.Errorf("writing the C# file: %w", err)
	}
	return nil
}

func (a *app) checkSchema(path string, asJSON bool) error {
	old, err := readText("check", path)
	if err != nil {
		return err
	}
	breaks, err := a.game.Schema.Check(old)
	if err != nil {
		return usagef("--check takes a file that schema printed for this game; %s: %w", path, err)
	}
	switch {
	case asJSON:
		err = a.printJSON(struct {
			Compatible bool     `json:"compatible"`
			Breaks     []string `json:"breaks"`
		}{len(breaks) == 0, append([]string{}, breaks...)})
	case len(breaks) == 0:
		fmt.Fprintf(a.stdout, "compatible: clients built with %s can play on this build\n", printable(path))
	default:
		for _, line := range breaks {
			fmt.Fprintln(a.stdout, printable(line))
		}
	}
	if len(breaks) > 0 {
		return fmt.Errorf("this build, as a server, would break clients built with %s", path)
	}
	return err
}
