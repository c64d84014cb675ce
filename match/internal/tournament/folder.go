package tournament

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"
)

const (
	identityFile = "tournament.json"
	lockFile     = "lock"
	// ResultsFile has a line for each finished match.
	ResultsFile = "results.jsonl"

	// maxIdentity holds 256 bots with long commands. A larger tournament.json is neither read nor written.
	maxIdentity = 1 << 20
)

// ErrOtherTournament is in the error for a folder that is in use for something else.
var ErrOtherTournament = errors.New("holds a different tournament")

var idPattern = regexp.MustCompile(`^[A-Za-z0-9]{1,64}$`)

type identity struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Spec
}

// Folder keeps a tournament on disk, for one process at a time.
type Folder struct {
	// ID tells this tournament from every other, even one with the same spec.
	ID string
	// Torn is set if the last line had been cut short, and was dropped.
	Torn bool

	lock *flock.Flock
	log  *resultLog
}

// NewID returns a fresh value for [Folder.ID].
func NewID() string { return rand.Text() }

// Open makes a folder, or takes up one of the same spec and gives found each result in it.
func Open(dir string, spec Spec, found func(Result, Line)) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// The system drops this lock when its process dies, so a kill leaves none behind.
	f := &Folder{lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another run is writing to %s: wait for it, or choose another folder", dir)
	}
	var err error
	f.ID, err = claim(dir, spec)
	if err == nil {
		f.log, f.Torn, err = openLog(filepath.Join(dir, ResultsFile), spec, found)
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Unlock())
	}
	return f, nil
}

// Append writes a result.
func (f *Folder) Append(r Result) error { return f.log.append(r) }

// Close flushes the results and lets another process have the folder.
func (f *Folder) Close() error { return errors.Join(f.log.close(), f.lock.Unlock()) }

// claim checks the folder's identity, or gives it one, and returns its ID.
func claim(dir string, spec Spec) (string, error) {
	path := filepath.Join(dir, identityFile)
	content, err := readIdentity(path)
	if errors.Is(err, fs.ErrNotExist) {
		if info, err := os.Stat(filepath.Join(dir, ResultsFile)); err == nil && info.Size() > 0 {
			return "", fmt.Errorf("%s %w: it has a %s but no %s; choose another folder", dir, ErrOtherTournament, ResultsFile, identityFile)
		}
		id := identity{spec.Format(), NewID(), spec}
		return id.ID, id.write(path)
	} else if err != nil {
		return "", err
	}
	var there identity
	err = json.Unmarshal(bytes.TrimPrefix(content, []byte(byteOrderMark)), &there)
	switch {
	case there.Format > Format:
		return "", fmt.Errorf("%s is in format %d, and this build reads up to %d: use a newer build", path, there.Format, Format)
	case err != nil:
		return "", fmt.Errorf("%s is damaged (%w): restore it, or choose another folder", path, err)
	case there.Format < 1 || !idPattern.MatchString(there.ID):
		return "", fmt.Errorf("%s lacks a valid format or id: restore it, or choose another folder", path)
	case len(there.Bots) > MaxBots:
		return "", fmt.Errorf("%s is damaged (it has more than %d bots): restore it, or choose another folder", path, MaxBots)
	}
	if list := spec.differences(there.Spec); len(list) > 0 {
		return "", fmt.Errorf("%s %w: %s; repeat its command, or choose another folder", dir, ErrOtherTournament, shorten(strings.Join(list, ", ")))
	}
	return there.ID, nil
}

func readIdentity(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxIdentity+1))
	if len(content) > maxIdentity {
		return nil, fmt.Errorf("%s is damaged (it is over %d MiB): restore it, or choose another folder", path, maxIdentity>>20)
	}
	return content, err
}

// write leaves all of the file or none, even if the power fails.
func (id identity) write(path string) error {
	content, err := json.MarshalIndent(id, "", "  ")
	if err != nil {
		return err
	}
	if len(content) >= maxIdentity {
		return fmt.Errorf("the bots' commands and the settings do not fit in the %d MiB of %s", maxIdentity>>20, path)
	}
	draft, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = draft.Write(append(content, '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
