using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>One entity's recent inputs of one type. Each is its bytes and then its counts of presses.</summary>
    internal sealed class InputBuffer
    {
        /// <summary>The protocol's limits on a track, and on the presses that can be owed.</summary>
        private const int MaxEntries = 15, MaxPressEntries = 7, MaxOwed = 200;

        private struct Entry
        {
            public uint Tick;
            public uint? Lag;
            public int Length, Pressed;
        }

        private readonly InputInfo info;
        private readonly Entry[] entries;
        private readonly byte[] bytes, counts;
        /// <summary>The recent datagrams that held the track, with the tick that each reached.</summary>
        private readonly (uint Seq, uint Tick)[] sent = new (uint, uint)[128];
        /// <summary>Entries are numbered from 0, and the ring holds those from First to end.</summary>
        private long end;
        private uint deliveredTick, sentCount;

        public InputBuffer(InputInfo info, int capacity) =>
            (this.info, entries, bytes, counts) = (info, new Entry[capacity], new byte[capacity * InputInfo.MaxBytes], new byte[info.Presses.Length]);

        private long First => Math.Max(0, end - entries.Length);

        private ref Entry this[long n] => ref entries[n % entries.Length];

        public void Set(uint tick, ByteBuffer value)
        {
            int pressed = 0, before = 0;
            for (int p = 0; p < counts.Length; p++) pressed |= value.Data[info.Locate(p, value.Read())] << p;
            if (end > 0 && this[end - 1].Tick >= tick)
            {
                (before, tick) = (this[end - 1].Pressed, this[end - 1].Tick);
                if (before != 0 && pressed == 0) return;
                end--;
            }
            for (int p = 0; p < counts.Length; p++) counts[p] += (byte)((pressed & ~before) >> p & 1);
            value.Bytes(counts);
            this[end] = new Entry { Tick = tick, Length = value.Length, Pressed = pressed | before };
            value.Span.CopyTo(bytes.AsSpan(Bytes(end++).Position));
        }

        /// <summary>Whether there was an input in or before a tick.</summary>
        public bool Began(uint tick) => Find(tick) >= First;

        /// <summary>
        /// Chooses a tick's input as the server does, and adds its presses to those that have acted.
        /// It returns false if the zero value is due.
        /// </summary>
        public bool Choose(uint tick, int guessFor, byte[] acted, ByteBuffer value, out uint inputTick, out bool guessed)
        {
            long n = Find(tick);
            (inputTick, guessed) = (tick, n < First || this[n].Tick != tick);
            if (n < First) return false;
            if (Owes(n, acted))
            {
                while (n > First && Owes(n - 1, acted)) n--;
                inputTick = this[n].Tick;
            }
            else if (tick - this[n].Tick > guessFor)
            {
                return false;
            }
            value.Set(Bytes(n).Rest);
            for (int p = 0; p < acted.Length; p++)
            {
                bool owed = Owes(n, p, acted[p]);
                value.Data[info.Locate(p, value.Read())] = (byte)(owed ? 1 : 0);
                if (owed) acted[p]++;
            }
            return true;
        }

        /// <summary>Lists what the next datagram should hold, and returns the most bytes that this takes.</summary>
        public int Unacknowledged(List<InputEntry> track, Clock clock, in FrameHeader ack)
        {
            foreach ((uint seq, uint tick) in sent)
            {
                if (tick > deliveredTick && ack.Acknowledges(seq)) deliveredTick = tick;
            }
            track.Clear();
            long newest = Find(clock.Tick), oldest = Find(deliveredTick) + 1;
            int size = Datagram.TrackBytes;
            bool Add(long n, int at)
            {
                int cost = Datagram.EntryBytes + this[n].Length;
                if (track.Count == MaxEntries || size + cost > Sender.Room) return false;
                size += cost;
                track.Insert(at, new InputEntry { Tick = this[n].Tick, Lag = this[n].Lag ??= clock.LagAt(this[n].Tick), Bytes = Bytes(n) });
                return true;
            }

            for (long n = oldest; n <= newest && track.Count < MaxPressEntries; n++)
            {
                if (this[n].Pressed != 0) Add(n, track.Count);
            }
            // Then the newest, and those before it that the server has yet to run.
            for (long n = newest; n >= oldest && (n == newest || this[n].Tick > clock.Newest); n--)
            {
                int at = track.Count;
                while (at > 0 && track[at - 1].Tick > this[n].Tick) at--;
                if ((at == 0 || track[at - 1].Tick != this[n].Tick) && !Add(n, at)) break;
            }
            return size;
        }

        public void Sent(uint seq, uint tick) => sent[sentCount++ % sent.Length] = (seq, this[Find(tick)].Tick);

        /// <summary>Returns the last entry in or before a tick, or First - 1.</summary>
        private long Find(uint tick)
        {
            long n = end - 1;
            while (n >= First && this[n].Tick > tick) n--;
            return n;
        }

        private Reader Bytes(long n)
        {
            int start = (int)(n % entries.Length) * InputInfo.MaxBytes;
            return new Reader(bytes, start, start + this[n].Length);
        }

        private bool Owes(long n, int press, byte acted) => (byte)(bytes[Bytes(n).End - counts.Length + press] - acted) is > 0 and <= MaxOwed;

        private bool Owes(long n, byte[] acted)
        {
            for (int p = 0; p < acted.Length; p++)
            {
                if (Owes(n, p, acted[p])) return true;
            }
            return false;
        }
    }
}
