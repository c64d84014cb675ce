using System;

namespace Tickwire
{
    /// <summary>Reads a packed datagram's bits, from the top of each byte.</summary>
    internal struct BitReader
    {
        private Reader bytes;
        private int current, left;

        public BitReader(Reader bytes) => (this.bytes, current, left) = (bytes, 0, 0);

        /// <summary>What follows the byte that was last read from.</summary>
        public readonly Reader Rest => bytes;

        public bool Bit()
        {
            if (left == 0) (current, left) = (bytes.Byte(), 8);
            return (current >> --left & 1) != 0;
        }

        public ulong Bits(int count)
        {
            ulong value = 0;
            while (count-- > 0) value = value << 1 | (Bit() ? 1UL : 0);
            return value;
        }

        public ulong Golomb(int order)
        {
            int width = order;
            while (!Bit())
            {
                if (++width > 40) throw new WireException("a packed number is too long");
            }
            return (1UL << width | Bits(width)) - (1UL << order);
        }

        public long Signed(int order) => Zigzag.Decode(Golomb(order));
    }

    /// <summary>Writes bits from the top of each byte. Zeros fill the last.</summary>
    internal struct BitWriter
    {
        private readonly ByteBuffer bytes;
        private int left;

        public BitWriter(ByteBuffer bytes) => (this.bytes, left) = (bytes, 0);

        public void Bit(bool set)
        {
            if (left == 0)
            {
                bytes.Byte(0);
                left = 8;
            }
            left--;
            if (set) bytes.Data[bytes.Length - 1] |= (byte)(1 << left);
        }

        public void Bits(ulong value, int count)
        {
            while (count-- > 0) Bit((value >> count & 1) != 0);
        }

        public void Golomb(int order, ulong value)
        {
            value += 1UL << order;
            int width = 1;
            while (value >> width != 0) width++;
            Bits(0, width - 1 - order);
            Bits(value, width);
        }

        public void Signed(int order, long value) => Golomb(order, Zigzag.Encode(value));
    }
}
