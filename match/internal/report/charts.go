package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tickwire/tickwire/match/replay"
)

// maxBuckets is about what a chart can show. Past it neighbouring buckets merge.
const maxBuckets = 240

// load is the server's work over time, in buckets of width ticks.
type load struct {
	width   int
	buckets []bucket
}

type bucket struct {
	ticks                            int
	seconds, longest, sent, received float64
}

func (b bucket) plus(o bucket) bucket {
	return bucket{b.ticks + o.ticks, b.seconds + o.seconds, max(b.longest, o.longest), b.sent + o.sent, b.received + o.received}
}

func (l *load) add(t replay.Tick) {
	if n := len(l.buckets); n == maxBuckets && l.buckets[n-1].ticks == l.width {
		for i := range n / 2 {
			l.buckets[i] = l.buckets[2*i].plus(l.buckets[2*i+1])
		}
		l.buckets, l.width = l.buckets[:n/2], 2*l.width
	}
	if n := len(l.buckets); n == 0 || l.buckets[n-1].ticks == l.width {
		l.buckets = append(l.buckets, bucket{})
	}
	last, took := &l.buckets[len(l.buckets)-1], t.Took.Seconds()
	*last = last.plus(bucket{1, took, took, float64(t.Traffic.BytesSent), float64(t.Traffic.BytesReceived)})
}

// chart is drawn in a box of 1000 by 100, which the page stretches.
type chart struct {
	Title string
	// Top and Middle label the vertical axis.
	Top, Middle string
	Lines       []line
}

type line struct{ Name, Overall, Points string }

type series struct {
	name  string
	value func(bucket) float64
}

func (l *load) charts(tickRate int) []chart {
	if len(l.buckets) == 0 {
		return nil
	}
	perSecond := func(b bucket, sum float64) float64 { return sum * float64(tickRate) / float64(b.ticks) }
	return []chart{
		l.chart("Tick time", duration,
			series{"mean", func(b bucket) float64 { return b.seconds / float64(b.ticks) }},
			series{"longest", func(b bucket) float64 { return b.longest }}),
		l.chart("Server bandwidth", func(n float64) string { return byteSize(n) + "/s" },
			series{"sent", func(b bucket) float64 { return perSecond(b, b.sent) }},
			series{"received", func(b bucket) float64 { return perSecond(b, b.received) }}),
	}
}

func (l *load) chart(title string, format func(float64) string, all ...series) chart {
	whole, peak := bucket{}, 0.0
	for _, b := range l.buckets {
		whole = whole.plus(b)
		for _, s := range all {
			peak = max(peak, s.value(b))
		}
	}
	top := roundUp(peak)
	c := chart{Title: title, Top: format(top), Middle: format(top / 2)}
	for _, s := range all {
		var points strings.Builder
		for i, b := range l.buckets {
			fmt.Fprintf(&points, "%.0f,%.1f ", 1000*float64(i)/float64(max(1, len(l.buckets)-1)), 100-100*s.value(b)/top)
		}
		c.Lines = append(c.Lines, line{s.name, format(s.value(whole)), points.String()})
	}
	return c
}

// roundUp returns a round number for the top of an axis.
func roundUp(x float64) float64 {
	if x <= 0 {
		return 1
	}
	decade := math.Pow(10, math.Floor(math.Log10(x)))
	return math.Ceil(x/decade) * decade
}
