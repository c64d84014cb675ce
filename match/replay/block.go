package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tickwire/tickwire/components"
)

//	file  = magic version:u16 block*
//	block = type:u8 tick:u32 size:u32 crc(body):u32 crc(the 13 bytes before):u32 body
//
// The head has a checksum of its own, so that a damaged size is not taken for a file that was cut
// short.

const (
	magic      = "\x89TWREC\r\n"
	version    = 1
	prefixSize = len(magic) + 2
	headSize   = 17

	// maxBlock bounds what a few compressed bytes can make a reader allocate. maxSummary is for the
	// header and the outcome, which grow more as they are parsed. A larger block ends a recording
	// that is being made, and is damage in one that is being read.
	maxBlock, maxSummary = 32 << 20, 4 << 20
	// maxStored allows for a block that does not compress.
	maxStored = maxBlock + maxBlock/100
)

// The types of block.
const (
	headerBlock  = 'H'
	ticksBlock   = 'T'
	inputsBlock  = 'I'
	keyBlock     = 'K'
	outcomeBlock = 'O'
)

var (
	// ErrCut is for a recording that ends before its match did. What comes before the cut is good.
	ErrCut = errors.New("the recording is cut short")
	// ErrDamaged is for a recording whose bytes are not those that were written.
	ErrDamaged = errors.New("the recording is damaged")
)

// block is one block, uncompressed. Its tick is the first tick in it or, if it holds none, the next
// tick.
type block struct {
	kind byte
	tick components.Tick
	body []byte
}

func (b block) checkSize() error {
	limit := maxBlock
	if b.kind == headerBlock || b.kind == outcomeBlock {
		limit = maxSummary
	}
	if len(b.body) > limit {
		return fmt.Errorf("a block of type %c takes %d bytes, and the limit is %d", b.kind, len(b.body), limit)
	}
	return nil
}

func (b block) append(out []byte, packer *zstd.Encoder) []byte {
	stored, le := packer.EncodeAll(b.body, nil), binary.LittleEndian
	start := len(out)
	out = le.AppendUint32(append(out, b.kind), uint32(b.tick))
	out = le.AppendUint32(le.AppendUint32(out, uint32(len(stored))), crc32.ChecksumIEEE(stored))
	return append(le.AppendUint32(out, crc32.ChecksumIEEE(out[start:])), stored...)
}

// source reads the blocks of a file.
type source struct {
	file     io.ReadSeeker
	unpacker *zstd.Decoder
	// at is where the latest block starts, and next where the one after it does.
	at, next int64
}

type head struct {
	block
	size, sum uint32
}

func openSource(file io.ReadSeeker) (*source, error) {
	prefix := make([]byte, prefixSize)
	n, err := io.ReadFull(file, prefix)
	switch known := min(n, len(magic)); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case string(prefix[:known]) != magic[:known]:
		return nil, errors.New("the file is not a Tickwire recording")
	case err != nil:
		return nil, cutIfShort(err)
	}
	s := &source{file: file, at: int64(len(magic)), next: int64(prefixSize)}
	if v := binary.LittleEndian.Uint16(prefix[len(magic):]); v > version {
		return nil, fmt.Errorf("the recording has version %d and this build reads up to %d: use a newer build", v, version)
	} else if v == 0 {
		return nil, s.damaged(errors.New("its version is 0"))
	}
	s.unpacker, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlock))
	return s, err
}

func cutIfShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCut
	}
	return err
}

func (s *source) damaged(cause error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrDamaged, s.at, cause)
}

func (s *source) readHead() (head, error) {
	var b [headSize]byte
	s.at = s.next
	if _, err := io.ReadFull(s.file, b[:]); err != nil {
		return head{}, cutIfShort(err)
	}
	le := binary.LittleEndian
	h := head{block{kind: b[0], tick: components.Tick(le.Uint32(b[1:]))}, le.Uint32(b[5:]), le.Uint32(b[9:])}
	switch {
	case crc32.ChecksumIEEE(b[:13]) != le.Uint32(b[13:]):
		return h, s.damaged(errors.New("the checksum of a block's head is wrong"))
	case h.size > maxStored:
		return h, s.damaged(fmt.Errorf("a block claims %d bytes", h.size))
	}
	s.next += headSize + int64(h.size)
	return h, nil
}

func (s *source) read() (block, error) {
	h, err := s.readHead()
	if err != nil {
		return block{}, err
	}
	var stored bytes.Buffer // grows with what is there, not with what is claimed
	if _, err := io.CopyN(&stored, s.file, int64(h.size)); err != nil {
		return block{}, cutIfShort(err)
	}
	if crc32.ChecksumIEEE(stored.Bytes()) != h.sum {
		return block{}, s.damaged(errors.New("a block's checksum is wrong"))
	}
	h.body, err = s.unpacker.DecodeAll(stored.Bytes(), nil)
	if err == nil {
		err = h.checkSize()
	}
	if err != nil {
		return block{}, s.damaged(err)
	}
	return h.block, nil
}

func (s *source) moveTo(offset int64) error {
	s.next = offset
	_, err := s.file.Seek(offset, io.SeekStart)
	return err
}

// keyBefore finds, from the heads alone, the last whole keyframe from which a tick can be reached.
// If there is none it returns start.
func (s *source) keyBefore(tick components.Tick, start int64) (int64, error) {
	found, key := start, start
	for s.next = start; ; {
		if err := s.moveTo(s.next); err != nil {
			return 0, err
		}
		h, err := s.readHead()
		if err != nil || h.tick > tick {
			return found, nil // reading on will meet the same error, in its turn
		}
		found = key
		if h.kind == keyBlock {
			key = s.at
		}
	}
}
