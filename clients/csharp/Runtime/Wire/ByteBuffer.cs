using System;

namespace Tickwire
{
    /// <summary>Bytes that are written at the end. It keeps its memory when it is cleared.</summary>
    public sealed class ByteBuffer
    {
        internal byte[] Data;
        internal int Length;

        internal ByteBuffer(int capacity = 16) => Data = new byte[capacity];

        internal Span<byte> Span => new Span<byte>(Data, 0, Length);

        internal Reader Read() => new Reader(Data, 0, Length);

        internal ByteBuffer Clear()
        {
            Length = 0;
            return this;
        }

        /// <summary>Adds room for so many bytes, and returns where they start. It may replace Data.</summary>
        internal int Extend(int count)
        {
            int start = Length;
            Length += count;
            if (Length > Data.Length) Array.Resize(ref Data, Length + Length / 2 + 16);
            return start;
        }

        internal void Byte(int value)
        {
            int at = Extend(1);
            Data[at] = (byte)value;
        }

        internal void Bytes(ReadOnlySpan<byte> bytes)
        {
            int at = Extend(bytes.Length);
            bytes.CopyTo(new Span<byte>(Data, at, bytes.Length));
        }

        internal void Set(ReadOnlySpan<byte> bytes) => Clear().Bytes(bytes);

        internal bool Holds(ReadOnlySpan<byte> bytes) => bytes.SequenceEqual(Span);

        internal void Varint(ulong value)
        {
            for (; value >= 0x80; value >>= 7) Byte((int)value | 0x80);
            Byte((int)value);
        }

        internal void Count(int value) => Varint((ulong)value);

        internal void Fixed(ulong value, int width)
        {
            int at = Extend(width);
            for (int i = 0; i < width; i++, value >>= 8) Data[at + i] = (byte)value;
        }

        internal void Sized(ReadOnlySpan<byte> bytes)
        {
            Count(bytes.Length);
            Bytes(bytes);
        }

        /// <summary>Writes a frame's section, unless it is empty.</summary>
        internal void Section(Tag tag, ReadOnlySpan<byte> bytes)
        {
            if (bytes.IsEmpty) return;
            Byte((int)tag);
            Sized(bytes);
        }

        internal void Replace(int start, int end, ReadOnlySpan<byte> bytes)
        {
            int growth = bytes.Length - (end - start), tail = Length - end;
            if (growth != 0)
            {
                Extend(growth);
                Buffer.BlockCopy(Data, end, Data, end + growth, tail);
            }
            bytes.CopyTo(new Span<byte>(Data, start, bytes.Length));
        }

        internal void RemoveFirst(int count) => Replace(0, count, default);
    }
}
