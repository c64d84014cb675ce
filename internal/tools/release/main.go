// Command release builds an archive of cmd/headless for each platform, and their checksums.
//
//	go run ./internal/tools/release [-out dist] [OS/ARCH ...]
//
// It runs in the root of a clone. The version in the names is the one that Go stamps on the binary:
// the commit's tag, or else a pseudo-version.
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const allPlatforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the `folder` for the archives")
	flag.Parse()
	platforms := flag.Args()
	if len(platforms) == 0 {
		platforms = strings.Fields(allPlatforms)
	}
	if err := release(*out, platforms); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(out string, platforms []string) error {
	if _, err := os.Stat("cmd/headless"); err != nil {
		return fmt.Errorf("run this in the root of a clone: %w", err)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := archiveFor(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func archiveFor(platform string) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	if system == "" || arch == "" {
		return "", nil, fmt.Errorf("not a platform: give one such as those in %q", allPlatforms)
	}
	scratch, err := os.MkdirTemp("", "tickwire-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)

	binary, extension, pack := filepath.Join(scratch, "headless"), ".tar.gz", packTar
	if system == "windows" {
		binary, extension, pack = binary+".exe", ".zip", packZip
	}
	info, err := build(binary, system, arch)
	if err != nil {
		return "", nil, err
	}
	folder := fmt.Sprintf("tickwire_%s_%s_%s", info.Main.Version, system, arch)
	archive, err = pack(folder, commitTime(info), []member{{binary, 0o755}, {"README.md", 0o644}, {"LICENSE", 0o644}})
	return folder + extension, archive, err
}

func build(binary, system, arch string) (*buildinfo.BuildInfo, error) {
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", binary, "./cmd/headless")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return buildinfo.ReadFile(binary)
}
