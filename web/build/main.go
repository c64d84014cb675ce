// Command build makes a game's WebAssembly, with all that a page needs to start it.
//
//	go run github.com/tickwire/tickwire/web/build [-o DIR] PACKAGE
//
// The package's main function must call webnet.Expose or webnet.Dial when it is built for js/wasm.
// The folder gets game.wasm, a gzipped copy, the wasm_exec.js of the Go that built it, and the JavaScript client in tickwire/.
package main

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tickwire/tickwire/web"
)

func main() {
	dir := flag.String("o", "wasm", "the `folder` to write to")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "build: give one main package, such as ., after any flag")
		os.Exit(2)
	}
	if err := build(flag.Arg(0), *dir); err != nil {
		fmt.Fprintln(os.Stderr, "build:", err)
		os.Exit(1)
	}
}

func build(pkg, dir string) error {
	if err := checkImports(pkg); err != nil {
		return err
	}
	program := filepath.Join(dir, "game.wasm")
	if err := goForWasm("build", "-trimpath", "-ldflags=-s -w", "-o", program, pkg).Run(); err != nil {
		return fmt.Errorf("%s does not build for js/wasm: %w", pkg, err)
	}
	if err := compress(program); err != nil {
		return err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env GOROOT: %w", err)
	}
	if err := copyFiles(os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm")), "wasm_exec.js", dir); err != nil {
		return err
	}
	return copyFiles(web.Client(), "*.js", filepath.Join(dir, "tickwire"))
}

func goForWasm(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	return cmd
}

// compress writes a gzipped copy beside a file, for web servers to send.
func compress(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(content) // a buffer takes everything
	_ = zip.Close()
	return os.WriteFile(path+".gz", packed.Bytes(), 0o666)
}

// copyFiles replaces earlier copies, which os.CopyFS would not.
func copyFiles(from fs.FS, pattern, to string) error {
	names, _ := fs.Glob(from, pattern) // it fails only for a malformed pattern
	if len(names) == 0 {
		return fmt.Errorf("%v has no %s", from, pattern)
	}
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		content, err := fs.ReadFile(from, name)
		if err == nil {
			err = os.WriteFile(filepath.Join(to, name), content, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
