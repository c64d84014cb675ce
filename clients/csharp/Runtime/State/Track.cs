using System;

namespace Tickwire
{
    /// <summary>The samples of an interpolated value, by ascending tick.</summary>
    internal sealed class Track<T>
    {
        /// <summary>Covers four seconds at the highest tick rate. Past it the oldest sample is dropped.</summary>
        private const int MaxSamples = 1024;

        private struct Sample
        {
            public uint Tick;
            public bool Jump;
            public T Value;
        }

        private readonly Func<T, T, float, T> mix;
        /// <summary>A ring, whose length is a power of two.</summary>
        private Sample[] samples = new Sample[16];
        private int first, count;

        public Track(Func<T, T, float, T> mix) => this.mix = mix;

        public bool IsEmpty => count == 0;

        private ref Sample this[int i] => ref samples[first + i & samples.Length - 1];

        public void Clear() => count = 0;

        /// <summary>Adds the newest sample. The value before it had not changed until <paramref name="restedUntil"/>.</summary>
        public void Add(uint tick, in T value, uint restedUntil, bool jump, double keepFrom)
        {
            for (; count > 1 && this[1].Tick <= keepFrom; count--) first = first + 1 & samples.Length - 1;
            if (count > 0 && this[count - 1].Tick < restedUntil) Append(new Sample { Tick = restedUntil, Value = this[count - 1].Value });
            if (count > 0 && this[count - 1].Tick >= tick) this[count - 1].Value = value;
            else Append(new Sample { Tick = tick, Value = value, Jump = jump });
        }

        /// <summary>Adds a sample between two others, unless there is one for its tick.</summary>
        public void Insert(uint tick, in T value)
        {
            int at = count;
            while (at > 0 && this[at - 1].Tick > tick) at--;
            if (at == 0 || at == count || count == MaxSamples || this[at - 1].Tick == tick) return;
            Append(default);
            for (int i = count - 1; i > at; i--) this[i] = this[i - 1];
            this[at] = new Sample { Tick = tick, Value = value };
        }

        /// <summary>Never extrapolates: outside the samples it gives the nearest.</summary>
        public T At(double time)
        {
            int i = count - 1;
            while (i > 0 && this[i].Tick > time) i--;
            ref Sample from = ref this[i];
            if (i == count - 1 || time <= from.Tick) return from.Value;
            ref Sample to = ref this[i + 1];
            return to.Jump ? from.Value : mix(from.Value, to.Value, (float)((time - from.Tick) / (to.Tick - from.Tick)));
        }

        private void Append(Sample sample)
        {
            if (count == MaxSamples)
            {
                first = first + 1 & MaxSamples - 1;
                count--;
            }
            else if (count == samples.Length)
            {
                var larger = new Sample[2 * count];
                for (int i = 0; i < count; i++) larger[i] = this[i];
                (samples, first) = (larger, 0);
            }
            this[count++] = sample;
        }
    }
}
