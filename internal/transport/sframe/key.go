package sframe

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
)

// Suite is the number of a cipher suite.
type Suite uint16

const (
	// CTRWithHMAC is AES_128_CTR_HMAC_SHA256_80, for runtimes that lack GCM.
	CTRWithHMAC Suite = 1
	// GCM is AES_128_GCM_SHA256_128.
	GCM Suite = 4
)

const (
	aesKeySize = 16
	nonceSize  = 12
	// MaxTag is the size of the longer of the suites' tags.
	MaxTag = 16
)

// Known reports whether this package has the suite.
func (s Suite) Known() bool { return s == CTRWithHMAC || s == GCM }

// aead is the part of [cipher.AEAD] that a Key uses.
type aead interface {
	Seal(dst, nonce, plaintext, data []byte) []byte
	Open(dst, nonce, ciphertext, data []byte) ([]byte, error)
}

// Key seals or opens the frames of one key id. One goroutine uses it at a time.
type Key struct {
	aead        aead
	id          uint64
	salt, nonce [nonceSize]byte
	// data is storage for the associated data.
	data []byte
}

// NewKey derives the key of an id from a base key.
func NewKey(suite Suite, base []byte, id uint64) (*Key, error) {
	if !suite.Known() {
		return nil, fmt.Errorf("cipher suite %d is unknown", suite)
	}
	size := aesKeySize
	if suite == CTRWithHMAC {
		size += sha256.Size
	}
	suffix := string(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(nil, id), uint16(suite)))
	secret, keyErr := hkdf.Key(sha256.New, base, nil, "SFrame 1.0 Secret key "+suffix, size)
	salt, saltErr := hkdf.Key(sha256.New, base, nil, "SFrame 1.0 Secret salt "+suffix, nonceSize)
	if err := errors.Join(keyErr, saltErr); err != nil {
		return nil, err
	}
	a, err := newAEAD(suite, secret)
	return &Key{aead: a, id: id, salt: [nonceSize]byte(salt)}, err
}

func newAEAD(suite Suite, secret []byte) (aead, error) {
	block, err := aes.NewCipher(secret[:aesKeySize])
	switch {
	case err != nil:
		return nil, err
	case suite == GCM:
		return cipher.NewGCM(block)
	default:
		return newCTRWithHMAC(block, secret[aesKeySize:]), nil
	}
}

// Seal appends a frame. No counter may be used twice. The metadata is authenticated and not sent.
func (k *Key) Seal(b []byte, counter uint64, plaintext, metadata []byte) []byte {
	start := len(b)
	b = Header{k.id, counter}.Append(b)
	k.prepare(b[start:], counter, metadata)
	return k.aead.Seal(b, k.nonce[:], plaintext, k.data)
}

// Open decrypts a frame where it lies, and returns the plaintext. A frame that is not authentic is spoiled.
func (k *Key) Open(frame, metadata []byte) (plaintext []byte, ok bool) {
	h, size := ParseHeader(frame)
	if size == 0 {
		return nil, false
	}
	k.prepare(frame[:size], h.Counter, metadata)
	plaintext, err := k.aead.Open(frame[size:size], k.nonce[:], frame[size:], k.data)
	return plaintext, err == nil
}

func (k *Key) prepare(header []byte, counter uint64, metadata []byte) {
	k.nonce = k.salt
	low := k.nonce[nonceSize-8:]
	binary.BigEndian.PutUint64(low, binary.BigEndian.Uint64(low)^counter)
	k.data = append(append(k.data[:0], header...), metadata...)
}
