using System;

namespace Tickwire
{
    internal enum Tag
    {
        Clock, Timing, Inputs, Writes, Master, Scene, Entities, State, Calls, Despawns, Ending, Waiting, Remaining, Exact, Checks, Corners, Motion,
    }

    /// <summary>What every datagram starts with. A commit has only Stamp and Seen.</summary>
    internal struct FrameHeader
    {
        public uint Seq, Stamp, Gate, Seen, Ack;
        public ulong Missing;

        public readonly bool Acknowledges(uint seq) => seq == Ack || (seq < Ack && Ack - seq <= 64 && (Missing >> (int)(Ack - 1 - seq) & 1) == 0);

        /// <summary>Reads all but Seen, which comes later in a packed datagram.</summary>
        public static FrameHeader Unpack(ref BitReader bits)
        {
            FrameHeader h = default;
            h.Seq = Reader.Narrow(bits.Golomb(12));
            h.Stamp = Reader.Narrow((ulong)(h.Seq + bits.Signed(3)));
            h.Ack = Reader.Narrow((ulong)(h.Seq + bits.Signed(2)));
            for (ulong count = bits.Golomb(0), bit = 0; count > 0; count--, bit++)
            {
                bit += bits.Golomb(4);
                if (bit > 63) throw new WireException("a missing datagram is too far back");
                h.Missing |= 1UL << (int)bit;
            }
            if (bits.Bit()) h.Gate = Reader.Before(h.Stamp, bits.Golomb(2));
            return h;
        }

        public readonly void Pack(ref BitWriter bits)
        {
            bits.Golomb(12, Seq);
            bits.Signed(3, (long)Stamp - Seq);
            bits.Signed(2, (long)Ack - Seq);
            ulong count = 0, gap = 0;
            for (ulong rest = Missing; rest != 0; rest &= rest - 1) count++;
            bits.Golomb(0, count);
            for (ulong rest = Missing; rest != 0; rest >>= 1)
            {
                if ((rest & 1) != 0) bits.Golomb(4, gap);
                gap = (rest & 1) != 0 ? 0 : gap + 1;
            }
            bits.Bit(Gate != 0);
            if (Gate != 0) bits.Golomb(2, Stamp - Gate);
        }
    }

    /// <summary>A commit or a datagram from the server, split into its sections.</summary>
    internal sealed class Frame
    {
        public const int MaxDatagram = 1150;
        private const int Padding = 127;

        private readonly Reader[] sections = new Reader[(int)Tag.Motion + 1];
        private uint present;

        public FrameHeader Header;
        /// <summary>The stamp of the client's datagram that arrived in this frame's tick, or 0.</summary>
        public uint Timing;
        public bool IsCommit;

        public uint Stamp => Header.Stamp;

        /// <summary>A section's bytes, which are none if the frame lacks it.</summary>
        public Reader this[Tag tag] => Has(tag) ? sections[(int)tag] : default;

        public bool Has(Tag tag) => (present >> (int)tag & 1) != 0;

        /// <summary>Reads a section that holds one number.</summary>
        public uint Number(Tag tag)
        {
            Reader r = this[tag];
            uint number = r.UInt32();
            r.Finish();
            return number;
        }

        public void ReadCommit(Reader r)
        {
            (IsCommit, Timing) = (true, 0);
            Header = new FrameHeader { Stamp = r.UInt32(), Seen = r.UInt32() };
            ReadSections(r);
        }

        public void ReadDatagram(Reader r, int revision)
        {
            (IsCommit, Timing) = (false, 0);
            var bits = new BitReader(r);
            if (revision < 2 || r.Byte() == 0)
            {
                Header.Seq = r.UInt32();
                Header.Stamp = r.UInt32();
                Header.Gate = Reader.Before(Stamp, r.Varint());
                (Header.Seen, Header.Ack, Header.Missing) = (r.UInt32(), r.UInt32(), r.Varint());
                ReadSections(r);
                if (Has(Tag.Timing)) Timing = Number(Tag.Timing);
                return;
            }
            if (!bits.Bit()) throw new WireException("a datagram from the server has a clock");
            Header = FrameHeader.Unpack(ref bits);
            long from = Header.Ack;
            if (bits.Bit()) from = Timing = Reader.Narrow((ulong)(from + bits.Signed(1)));
            if (bits.Bit()) Header.Seen = Reader.Narrow((ulong)(from + bits.Signed(4)));
            ReadSections(bits.Rest);
        }

        private void ReadSections(Reader r)
        {
            present = 0;
            for (long last = -1; r.More && r.Data[r.Position] != Padding;)
            {
                uint tag = r.UInt32();
                if (tag <= last) throw new WireException("a frame's sections do not ascend");
                last = tag;
                Reader section = r.Sized();
                if (tag >= sections.Length) continue;
                sections[tag] = section;
                present |= 1u << (int)tag;
            }
        }
    }

    /// <summary>An item of the Exact section or, with Back, of the Corners section.</summary>
    internal struct EntityItem
    {
        public uint Id, Back;
        public Reader Bytes;

        public static EntityItem Exact(ref Reader r) => new EntityItem { Id = r.UInt32(), Bytes = r.Sized() };

        public static EntityItem Corner(ref Reader r) => new EntityItem { Id = r.UInt32(), Back = r.UInt32(), Bytes = r.Sized() };
    }
}
