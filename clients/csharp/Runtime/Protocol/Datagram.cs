using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>One tick's input, as a datagram holds it.</summary>
    internal struct InputEntry
    {
        public uint Tick, Lag;
        public Reader Bytes;
    }

    /// <summary>A datagram to the server, while it is being filled.</summary>
    internal sealed class Datagram
    {
        /// <summary>The most that a header and a Clock, a track's head, an entry's head and a check can take.</summary>
        public const int HeaderBytes = 100, TrackBytes = 12, EntryBytes = 10, CheckBytes = 11;

        public readonly List<(uint Id, int Input, int Count)> Tracks = new List<(uint, int, int)>();
        public readonly List<InputEntry> Entries = new List<InputEntry>();
        public readonly List<(uint Id, ushort Checksum)> Checks = new List<(uint, ushort)>();
        public readonly ByteBuffer Writes = new ByteBuffer(Frame.MaxDatagram), Calls = new ByteBuffer(Frame.MaxDatagram);
        public FrameHeader Header;
        public bool Clocked;
        public uint Tick, Lag;

        private readonly ByteBuffer section = new ByteBuffer();

        public void Clear()
        {
            Tracks.Clear();
            Entries.Clear();
            Checks.Clear();
            Writes.Clear();
            Calls.Clear();
        }

        public void Write(ByteBuffer w, int revision)
        {
            if (revision < 2) WritePlain(w);
            else WritePacked(w);
            w.Section(Tag.Writes, Writes.Span);
            w.Section(Tag.Calls, Calls.Span);
        }

        private void WritePacked(ByteBuffer w)
        {
            var bits = new BitWriter(w);
            bits.Bits(1, Clocked ? 2 : 1);
            Header.Pack(ref bits);
            if (!Clocked)
            {
                bits.Bits(1, 2); // no Timing, but a seen
                bits.Signed(4, (long)Header.Seen - Header.Ack);
                return;
            }
            bits.Signed(4, (long)Tick - Header.Stamp);
            bits.Golomb(8, Lag);
            bits.Signed(4, (long)Header.Seen - Tick);
            int first = 0;
            long lastId = 0;
            foreach ((uint id, int input, int count) in Tracks)
            {
                bits.Bit(true);
                bits.Golomb(5, id);
                bits.Golomb(0, (ulong)input);
                bits.Golomb(2, (ulong)count);
                PackEntries(ref bits, first, count);
                (first, lastId) = (first + count, id);
            }
            bits.Bit(false);
            foreach ((uint id, ushort checksum) in Checks)
            {
                bits.Bit(true);
                bits.Signed(0, id - lastId);
                bits.Bits(checksum, 16);
                lastId = id;
            }
            bits.Bit(false);
        }

        private void PackEntries(ref BitWriter bits, int first, int count)
        {
            var last = new InputEntry { Tick = Tick - (uint)count, Lag = Lag };
            bool regular = true;
            for (int i = 0; i < count; i++) regular &= Entries[first + i].Tick == last.Tick + 1 + (uint)i && Entries[first + i].Lag == Lag;
            bits.Bit(regular);
            for (int i = first; i < first + count; i++)
            {
                InputEntry entry = Entries[i];
                bool repeat = entry.Bytes.Rest.SequenceEqual(last.Bytes.Rest);
                bits.Bit(repeat);
                if (!regular)
                {
                    bits.Signed(0, (int)(entry.Tick - last.Tick - 1));
                    bits.Signed(0, (long)entry.Lag - last.Lag);
                }
                if (!repeat)
                {
                    bits.Signed(0, entry.Bytes.Left - last.Bytes.Left);
                    for (Reader bytes = entry.Bytes; bytes.More;) bits.Bits(bytes.Byte(), 8);
                }
                last = entry;
            }
        }

        private void WritePlain(ByteBuffer w)
        {
            w.Varint(Header.Seq);
            w.Varint(Header.Stamp);
            w.Varint(Header.Stamp - Header.Gate);
            w.Varint(Header.Seen);
            w.Varint(Header.Ack);
            w.Varint(Header.Missing);
            if (!Clocked) return;
            section.Clear().Varint(Tick);
            section.Varint(Lag);
            w.Section(Tag.Clock, section.Span);
        }
    }
}
