using System;

namespace Tickwire
{
    /// <summary>A position in some bytes. Reading past their end throws a <see cref="WireException"/>.</summary>
    public struct Reader
    {
        internal readonly byte[] Data;
        internal readonly int End;
        internal int Position;

        internal Reader(byte[] data, int start, int end) => (Data, Position, End) = (data, start, end);

        internal Reader(byte[] data) : this(data, 0, data.Length) { }

        internal readonly int Left => End - Position;

        internal readonly bool More => Position < End;

        // Copy and compare a ReadOnlySpan, but never index one: Mono 6.8 cannot link that call.
        internal readonly ReadOnlySpan<byte> Rest => new ReadOnlySpan<byte>(Data, Position, Left);

        internal readonly ReadOnlySpan<byte> Since(int start) => new ReadOnlySpan<byte>(Data, start, Position - start);

        internal byte Byte() => Position < End ? Data[Position++] : throw CutShort();

        internal ulong Varint()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte next = Byte();
                if (shift == 63 && next > 1) throw new WireException("a varint is past 64 bits");
                value |= (ulong)(next & 0x7f) << shift;
                if (next >= 0x80) continue;
                return next != 0 || shift == 0 ? value : throw new WireException("a varint is longer than it need be");
            }
        }

        /// <summary>Reads a varint if all of it has arrived.</summary>
        internal bool TryVarint(out ulong value)
        {
            int end = Position;
            while (end < End && end - Position < 10 && Data[end] >= 0x80) end++;
            value = end < End ? Varint() : 0;
            return end < End;
        }

        internal uint UInt32() => Narrow(Varint());

        internal int Count(int most)
        {
            ulong value = Varint();
            return value <= (ulong)most ? (int)value : throw Past(value, (ulong)most);
        }

        internal ulong Fixed(int width)
        {
            if (Left < width) throw CutShort();
            ulong value = 0;
            for (int i = 0; i < width; i++) value |= (ulong)Data[Position++] << (8 * i);
            return value;
        }

        internal Reader Take(int count)
        {
            if (count > Left) throw CutShort();
            Position += count;
            return new Reader(Data, Position - count, Position);
        }

        /// <summary>Checks and passes over one value, and returns its bytes.</summary>
        internal Reader Value(WireType type)
        {
            int start = Position;
            type.Skip(ref this);
            return new Reader(Data, start, Position);
        }

        internal Reader Sized() => Take(Count(int.MaxValue));

        internal readonly void Finish()
        {
            if (More) throw new WireException($"{Left} bytes are left over");
        }

        internal static uint Narrow(ulong value) => value <= uint.MaxValue ? (uint)value : throw Past(value, uint.MaxValue);

        /// <summary>Returns the tick that lies so far before a stamp.</summary>
        internal static uint Before(uint stamp, ulong back) => back <= stamp ? stamp - (uint)back : throw Past(back, stamp);

        internal static WireException CutShort() => new WireException("the bytes are cut short");

        private static WireException Past(ulong value, ulong most) => new WireException($"{value} is more than {most}");
    }

    internal static class Zigzag
    {
        public static ulong Encode(long value) => (ulong)((value << 1) ^ (value >> 63));

        public static long Decode(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);
    }
}
