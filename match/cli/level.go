package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/match/internal/report"
	"github.com/tickwire/tickwire/systems"
)

type levelOptions struct {
	report string
	asJSON bool
	// walker is the character of the report, but for its slope, which is in degrees.
	walker systems.Mover
	slope  float32
}

func (a *app) levelCommand() *cobra.Command {
	o := levelOptions{walker: systems.Mover{Radius: 0.3, Height: 1.8, StepHeight: 0.35}, slope: 45}
	cmd := &cobra.Command{
		Use:   "level FILE",
		Short: "Check a level's .gltf or .glb file, and draw where a character can walk in it",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("level takes one FILE, a .gltf or a .glb, and got %d", len(args))
			}
			return nil
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return []string{"gltf", "glb"}, cobra.ShellCompDirectiveFilterFileExt
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.level(cmd.Context(), args[0], o) },
	}
	f := cmd.Flags()
	reportFlag(f, &o.report)
	numberFlag(f, &o.walker.Radius, "radius", 0.05, 100, "the radius of the report's character, in metres")
	numberFlag(f, &o.walker.Height, "height", 0.1, 200, "that character's height")
	numberFlag(f, &o.walker.StepHeight, "step-height", 0, 200, "the highest step that it walks up")
	numberFlag(f, &o.slope, "slope", 0, 80, "the steepest ground that it stands on, in degrees")
	jsonFlag(f, &o.asJSON)
	return cmd
}

// numberFlag takes a number from low to high.
func numberFlag(f *pflag.FlagSet, p *float32, name string, low, high float64, usage string) {
	f.Var(checked[float32]{p, "N", fmt.Sprintf("a number from %v to %v", low, high), func(s string) (float32, bool) {
		n, err := strconv.ParseFloat(s, 64)
		return float32(n), err == nil && n >= low && n <= high
	}}, name, usage)
}

func (a *app) level(ctx context.Context, path string, o levelOptions) error {
	o.walker.MaxSlope = float32(float64(o.slope) * math.Pi / 180)
	switch w := o.walker; {
	case w.Height < 2*w.Radius:
		return usagef("--height takes at least twice the --radius of %v, not %v", w.Radius, w.Height)
	case w.StepHeight > w.Height:
		return usagef("--step-height takes at most the --height of %v, not %v", w.Height, w.StepHeight)
	}
	if _, err := os.Stat(path); err != nil {
		return usagef("level takes a readable file: %w", err)
	}
	if o.report != "" && isPartOfLevel(o.report, path) {
		return usagef("--report takes another file than the level or its buffers, not %s", o.report)
	}
	if err := checkReport(o.report, ""); err != nil {
		return err
	}
	l, err := unlessStopped(ctx, func() (*level.Level, error) { return level.LoadFile(path) })
	if errors.Is(err, fs.ErrPermission) {
		return usagef("level takes a readable file: %w", err)
	} else if err != nil {
		return err
	}
	pageErr := writeReport(o.report, func() ([]byte, error) {
		return unlessStopped(ctx, func() ([]byte, error) { return a.levelPage(path, l, o.walker) })
	})
	if result := newLevelResult(l); o.asJSON {
		err = a.printJSON(result)
	} else {
		result.print(a.stdout, path)
	}
	return errors.Join(err, pageErr)
}

// levelPage draws a level even if it cannot be walked in.
func (a *app) levelPage(path string, l *level.Level, walker systems.Mover) ([]byte, error) {
	page := report.Level{Name: filepath.Base(path), Level: l, Walker: walker}
	page.Navigation, page.NavigationErr = l.Navigation(walker)
	if page.NavigationErr != nil {
		a.log.Warn("the report does not show where a character can walk", "error", page.NavigationErr)
	}
	return page.Page()
}

// unlessStopped lets Ctrl-C end the wait for work that cannot be interrupted.
func unlessStopped[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, errors.New("stopped before the level was worked through")
	}
}

// isPartOfLevel reports whether a file is a level's own, or one of its buffers. Only loading tells which those are.
func isPartOfLevel(file, levelPath string) bool {
	if _, err := os.Stat(file); err != nil {
		return false
	}
	if samePath(file, levelPath) {
		return true
	}
	folder := &watchedFolder{dir: filepath.Dir(levelPath), file: file}
	_, _ = level.Load(folder, filepath.Base(levelPath)) // the real load gives the error
	return folder.opened
}

// watchedFolder is a folder that notes whether one file is opened.
type watchedFolder struct {
	dir, file string
	opened    bool
}

func (w *watchedFolder) Open(name string) (fs.File, error) {
	// Opening a pipe would wait for its writer.
	if info, err := fs.Stat(os.DirFS(w.dir), name); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrInvalid
	}
	w.opened = w.opened || samePath(filepath.Join(w.dir, name), w.file)
	return os.DirFS(w.dir).Open(name)
}
