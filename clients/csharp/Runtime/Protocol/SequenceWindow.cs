using System;

namespace Tickwire
{
    /// <summary>Remembers which of the last 1,024 numbers have been added.</summary>
    internal sealed class SequenceWindow
    {
        private const int Size = 1024;

        /// <summary>Each place holds a number plus 1, so that 0 is none.</summary>
        private readonly ulong[] places = new ulong[Size];

        public ulong Newest { get; private set; }

        public bool Contains(ulong number) => places[number % Size] == number + 1;

        public bool IsFresh(ulong number) => number > Newest || (Newest - number < Size && !Contains(number));

        public void Add(ulong number)
        {
            if (!IsFresh(number)) return;
            places[number % Size] = number + 1;
            Newest = Math.Max(Newest, number);
        }

        /// <summary>Bit i is set if the number i + 1 before the newest is lacking, and at least 1.</summary>
        public ulong Missing()
        {
            ulong missing = 0;
            for (ulong i = 0; i < 64 && i + 1 < Newest; i++)
            {
                if (!Contains(Newest - 1 - i)) missing |= 1UL << (int)i;
            }
            return missing;
        }
    }
}
