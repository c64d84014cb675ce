package fanoutbench

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// A packet of the limit is a header in the clear, and then a body sealed with AES-128-GCM:
//
//	header = player:u16 length:u16 counter:u64
//
// The header is also the nonce. The length is the whole packet's, so that a client can cut up a train.
const (
	limitHeader   = 12
	limitOverhead = limitHeader + 16
	// clientCounters is where a client's counter starts, so that the two directions can share a key.
	clientCounters = 1 << 63
)

// limitCipher is one end of one player's packets.
type limitCipher struct {
	aead    cipher.AEAD
	player  uint16
	counter uint64
}

func newLimitCipher(secret string, player int) (limitCipher, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, fmt.Sprint(player), 16)
	if err != nil {
		return limitCipher{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return limitCipher{}, err
	}
	aead, err := cipher.NewGCM(block)
	return limitCipher{aead: aead, player: uint16(player)}, err
}

func (c *limitCipher) appendPacket(b, body []byte) []byte {
	c.counter++
	b = binary.LittleEndian.AppendUint16(b, c.player)
	b = binary.LittleEndian.AppendUint16(b, uint16(len(body)+limitOverhead))
	b = binary.LittleEndian.AppendUint64(b, c.counter)
	header := b[len(b)-limitHeader:]
	return c.aead.Seal(b, header, body, header)
}

// open decrypts the first packet of a train, in place.
func (c *limitCipher) open(train []byte) (body, rest []byte, ok bool) {
	if len(train) < limitOverhead {
		return nil, nil, false
	}
	length := int(binary.LittleEndian.Uint16(train[2:]))
	if length < limitOverhead || length > len(train) {
		return nil, nil, false
	}
	header, sealed := train[:limitHeader], train[limitHeader:length]
	body, err := c.aead.Open(sealed[:0], header, sealed, header)
	return body, train[length:], err == nil
}
