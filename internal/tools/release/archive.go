package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// member is a file for an archive. Its mode is given, since a Windows host has none to copy.
type member struct {
	path string
	mode fs.FileMode
}

// commitTime dates an archive's files, so that a commit always gives the same bytes.
func commitTime(info *buildinfo.BuildInfo) time.Time {
	for _, setting := range info.Settings {
		if at, err := time.Parse(time.RFC3339, setting.Value); err == nil && setting.Key == "vcs.time" {
			return at
		}
	}
	return time.Now()
}

func packTar(folder string, at time.Time, members []member) ([]byte, error) {
	var out bytes.Buffer
	squeezed := gzip.NewWriter(&out)
	w := tar.NewWriter(squeezed)
	err := pack(folder, members, func(name string, mode fs.FileMode, size int) (io.Writer, error) {
		return w, w.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(size), ModTime: at})
	})
	err = errors.Join(err, w.Close(), squeezed.Close())
	return out.Bytes(), err
}

func packZip(folder string, at time.Time, members []member) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := pack(folder, members, func(name string, mode fs.FileMode, _ int) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: at}
		header.SetMode(mode)
		return w.CreateHeader(header)
	})
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func pack(folder string, members []member, create func(name string, mode fs.FileMode, size int) (io.Writer, error)) error {
	for _, m := range members {
		data, err := os.ReadFile(m.path)
		if err != nil {
			return err
		}
		w, err := create(folder+"/"+filepath.Base(m.path), m.mode, len(data))
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}
