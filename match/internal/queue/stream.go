package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tickwire/tickwire/match/internal/tournament"
)

const (
	// maxAge empties the stream of a tournament that was killed and never resumed. A tournament that is
	// still running queues its matches again.
	maxAge = 24 * time.Hour
	// clusterReplicas is the fewest copies of a stream that outlive the loss of a node.
	clusterReplicas = 3
	// An account that requires a size for each stream is asked for maxStreamBytes, which holds a window
	// of results with long causes. The size is halved until it fits. minStreamBytes holds a window of
	// matches and the longest result, and an account with less is refused.
	maxStreamBytes, minStreamBytes = 16 << 20, 512 << 10
)

// JetStream's error codes, which the client library does not name.
const (
	codeAccountFull      jetstream.ErrorCode = 10002
	codeNoPeers          jetstream.ErrorCode = 10005
	codeUnavailable      jetstream.ErrorCode = 10008
	codeNoStorage        jetstream.ErrorCode = 10047
	codeNotClustered     jetstream.ErrorCode = 10074
	codeStoreFailed      jetstream.ErrorCode = 10077
	codeMaxBytesRequired jetstream.ErrorCode = 10113
	codeNoTier           jetstream.ErrorCode = 10120
	codeTooManyPending   jetstream.ErrorCode = 10121
	codeStreamTooLarge   jetstream.ErrorCode = 10122
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

// declareStream makes a tournament's stream. One that exists keeps its replicas and its size.
func (c *Conn) declareStream(ctx context.Context, id string, spec tournament.Spec) (jetstream.Stream, error) {
	specJSON, err := json.Marshal(spec.WithoutCommands())
	if err != nil {
		return nil, err
	}
	config := jetstream.StreamConfig{
		Name: streamPrefix + id, Subjects: []string{subject(id, matches), subject(id, results)},
		Retention: jetstream.WorkQueuePolicy, Storage: jetstream.FileStorage, MaxAge: maxAge,
		// A full stream must refuse a message, so that its sender tries again.
		Discard:  jetstream.DiscardNew,
		Metadata: map[string]string{formatKey: strconv.Itoa(spec.Format()), specKey: string(specJSON)},
	}
	stream, err := c.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return c.createReplicated(ctx, config)
	} else if err != nil {
		return nil, err
	}
	config.Replicas, config.MaxBytes = stream.CachedInfo().Config.Replicas, stream.CachedInfo().Config.MaxBytes
	return c.js.UpdateStream(ctx, config)
}

// createReplicated learns what fits from the server's refusals. The limits of the account, its tiers,
// the server and the cluster all apply, and a user can read only some of them.
func (c *Conn) createReplicated(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	config.Replicas = clusterReplicas
	stream, refusal := c.createSized(ctx, config)
	if !hasCode(refusal, codeNotClustered, codeNoPeers, codeNoTier, codeNoStorage, codeAccountFull) {
		return stream, refusal
	}
	config.Replicas = 1
	stream, err := c.createSized(ctx, config)
	if err == nil && c.clustered() {
		c.log.Warn("NATS refuses 3 replicas, so the tournament will wait whenever its stream's node is down", "refusal", refusal)
	}
	return stream, err
}

func (c *Conn) createSized(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := c.js.CreateStream(ctx, config)
	if !hasCode(err, codeMaxBytesRequired) {
		return stream, err
	}
	for config.MaxBytes = maxStreamBytes; config.MaxBytes >= minStreamBytes; config.MaxBytes /= 2 {
		stream, err = c.js.CreateStream(ctx, config)
		if !hasCode(err, codeStreamTooLarge, codeNoStorage, codeAccountFull, codeNoPeers) {
			return stream, err
		}
	}
	return nil, fmt.Errorf("it needs %d KiB of storage: %w", minStreamBytes>>10, err)
}

// declareConsumer makes the consumer of a stream's matches or results.
func declareConsumer(ctx context.Context, stream jetstream.Stream, id, kind string, ackWait time.Duration) (jetstream.Consumer, error) {
	config := jetstream.ConsumerConfig{
		Durable: kind, FilterSubject: subject(id, kind),
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: tournament.Window,
	}
	consumer, err := stream.CreateOrUpdateConsumer(ctx, config)
	if hasCode(err, codeTooManyPending) {
		config.MaxAckPending = 0 // the server then chooses a number within its limits
		return stream.CreateOrUpdateConsumer(ctx, config)
	}
	return consumer, err
}
