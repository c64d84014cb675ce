package sframe

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
)

const hmacTagSize = 10

var errNotAuthentic = errors.New("the frame is not authentic")

// ctrWithHMAC encrypts with AES-CTR and then authenticates with HMAC-SHA256 (RFC 9605, 4.5.1).
type ctrWithHMAC struct {
	block   cipher.Block
	mac     hash.Hash
	scratch [sha256.Size]byte
}

func newCTRWithHMAC(block cipher.Block, authKey []byte) *ctrWithHMAC {
	return &ctrWithHMAC{block: block, mac: hmac.New(sha256.New, authKey)}
}

func (c *ctrWithHMAC) Seal(dst, nonce, plaintext, data []byte) []byte {
	start := len(dst)
	dst = c.crypt(dst, nonce, plaintext)
	return append(dst, c.tag(nonce, dst[start:], data)...)
}

func (c *ctrWithHMAC) Open(dst, nonce, ciphertext, data []byte) ([]byte, error) {
	size := len(ciphertext) - hmacTagSize
	if size < 0 || !hmac.Equal(ciphertext[size:], c.tag(nonce, ciphertext[:size], data)) {
		return nil, errNotAuthentic
	}
	return c.crypt(dst, nonce, ciphertext[:size]), nil
}

func (c *ctrWithHMAC) crypt(dst, nonce, text []byte) []byte {
	var first [aes.BlockSize]byte
	copy(first[:], nonce)
	start := len(dst)
	dst = append(dst, text...)
	cipher.NewCTR(c.block, first[:]).XORKeyStream(dst[start:], dst[start:])
	return dst
}

// tag is good until the next call.
func (c *ctrWithHMAC) tag(nonce, ciphertext, data []byte) []byte {
	lengths := c.scratch[:0]
	for _, n := range [...]int{len(data), len(ciphertext), hmacTagSize} {
		lengths = binary.BigEndian.AppendUint64(lengths, uint64(n))
	}
	c.mac.Reset()
	for _, b := range [...][]byte{lengths, nonce, data, ciphertext} {
		c.mac.Write(b)
	}
	return c.mac.Sum(c.scratch[:0])[:hmacTagSize]
}
