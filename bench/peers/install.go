//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// mode is how a driver sends its calls.
type mode string

const (
	callByCall mode = "call by call"
	batched    mode = "batched by hand"
)

// driver is a peer's half of the benchmark.
type driver struct {
	name    string
	modes   []mode
	install func(installer) (program, error)
}

func drivers() []driver {
	return []driver{
		{"ENet", []mode{callByCall, batched}, installer.enet},
		{"Colyseus", []mode{callByCall, batched}, installer.colyseus},
		{"Godot", []mode{callByCall}, installer.godot},
	}
}

// installer knows where the drivers' sources are, and where what is built or fetched goes.
type installer struct {
	ctx           context.Context
	source, cache string
}

func installAll(ctx context.Context, drivers []driver) ([]program, error) {
	in := installer{ctx: ctx}
	var err error
	in.source, err = in.output("go", "list", "-f", "{{.Dir}}", "github.com/tickwire/tickwire/bench/peers")
	if err != nil {
		return nil, fmt.Errorf("cannot find the drivers: run this inside Tickwire's repository: %w", err)
	}
	in.cache, err = os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	in.cache = filepath.Join(in.cache, "tickwire-peers")
	if err := os.MkdirAll(in.cache, 0o777); err != nil {
		return nil, err
	}
	programs := make([]program, len(drivers))
	for i, d := range drivers {
		programs[i], err = d.install(in)
		if err != nil {
			return nil, fmt.Errorf("cannot install %s (--only leaves it out): %w", d.name, err)
		}
	}
	return programs, nil
}

func (in installer) output(name string, args ...string) (string, error) {
	out, err := exec.CommandContext(in.ctx, name, args...).Output()
	return strings.TrimSpace(string(out)), err
}

// run shows the command and its output, since it changes the machine.
func (in installer) run(command ...string) error {
	fmt.Fprintln(os.Stderr, "+", strings.Join(command, " "))
	cmd := exec.CommandContext(in.ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}

// debian installs a package if it is missing, and returns its upstream version.
func (in installer) debian(name string) (string, error) {
	query := func() (string, bool) {
		out, _ := in.output("dpkg-query", "-W", "-f", "${db:Status-Status} ${source:Upstream-Version}", name)
		return strings.CutPrefix(out, "installed ")
	}
	if _, installed := query(); !installed {
		apt := []string{"apt-get"}
		if os.Geteuid() != 0 {
			apt = []string{"sudo", "apt-get"}
		}
		if err := in.run(append(apt, "update")...); err != nil {
			return "", err
		}
		if err := in.run(append(apt, "install", "-y", "--no-install-recommends", name)...); err != nil {
			return "", err
		}
	}
	version, _ := query()
	return version[:strings.IndexAny(version+"+", "+-")], nil
}

func (in installer) enet() (program, error) {
	version, err := in.debian("libenet-dev")
	if _, missing := exec.LookPath("cc"); err == nil && missing != nil {
		_, err = in.debian("build-essential")
	}
	if err != nil {
		return program{}, err
	}
	binary := filepath.Join(in.cache, "enet-driver")
	err = in.run("cc", "-O2", "-o", binary, filepath.Join(in.source, "enet", "driver.c"), "-lenet")
	return program{version, []string{binary, "server"}, []string{binary, "clients"}}, err
}

func (in installer) godot() (program, error) {
	version, err := in.debian("godot3-server")
	script := func(name string) []string {
		// Godot complains of the locale C.
		return []string{"env", "LANG=en", "godot3-server", "--quiet", "--path", filepath.Join(in.source, "godot"), "--script", name}
	}
	return program{version + " (editor build)", script("server.gd"), script("clients.gd")}, err
}

func (in installer) colyseus() (program, error) {
	if err := in.node(); err != nil {
		return program{}, err
	}
	dir := filepath.Join(in.source, "colyseus")
	if err := in.run("npm", "ci", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
		return program{}, err
	}
	version, err := in.output("node", "-p", "require(process.argv[1]).dependencies['@colyseus/core']", filepath.Join(dir, "package.json"))
	return program{version, []string{"node", filepath.Join(dir, "server.js")}, []string{"node", filepath.Join(dir, "clients.js")}}, err
}

// node puts Node 22 or later on this process's path.
func (in installer) node() error {
	recent := func() bool {
		out, _ := in.output("node", "-p", "parseInt(process.versions.node) >= 22")
		return out == "true"
	}
	if recent() {
		return nil
	}
	prefix := filepath.Join(in.cache, "node")
	if err := os.Setenv("PATH", filepath.Join(prefix, "bin")+":"+os.Getenv("PATH")); err != nil || recent() {
		return err
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return errors.New("it needs Node 22 or later: install that, or micromamba to have it fetched from conda-forge")
	}
	return in.run("micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "nodejs=22")
}
