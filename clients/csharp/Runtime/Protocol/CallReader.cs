using System;

namespace Tickwire
{
    /// <summary>Yields the calls of a Calls section, one by one.</summary>
    internal struct CallReader
    {
        /// <summary>The protocol's limit on one frame. A frame with more is malformed.</summary>
        private const int MaxCalls = 1 << 21;

        public uint Method, Entity, From, Made;
        public Reader Args;

        private readonly uint stamp;
        private Reader section, allArgs;
        private int size, leftInRun, leftInRange, total;
        private bool shared, stay;

        public CallReader(Reader section, uint stamp) : this() => (this.section, this.stamp) = (section, stamp);

        public bool Next()
        {
            while (leftInRun == 0)
            {
                if (!section.More) return false;
                ReadRun();
            }
            if (leftInRange == 0) ReadRange();
            else if (!stay) Entity = Reader.Narrow(Entity + 1UL);
            leftInRun--;
            leftInRange--;
            Args = shared ? allArgs : allArgs.Take(size);
            return true;
        }

        private void ReadRun()
        {
            ulong head = section.Varint();
            (Method, shared, Entity) = (Reader.Narrow(head >> 2), (head & 2) != 0, 0);
            (From, Made) = (head & 1) != 0 ? (section.UInt32(), section.UInt32()) : (0, stamp);
            size = section.Count(section.Left);
            leftInRun = section.Count(MaxCalls - total);
            total += leftInRun;
            allArgs = section.Take((int)Math.Min(int.MaxValue, (long)size * (shared ? 1 : leftInRun)));
        }

        private void ReadRange()
        {
            ulong head = section.Varint();
            Entity = Reader.Narrow((ulong)(Entity + Zigzag.Decode(head >> 1)));
            leftInRange = 1;
            if ((head & 1) == 0) return;
            int more = section.Count(2 * MaxCalls);
            (leftInRange, stay) = ((more >> 1) + 2, (more & 1) != 0);
            if (leftInRange > leftInRun) throw new WireException("a range names more calls than its run has");
        }
    }
}
