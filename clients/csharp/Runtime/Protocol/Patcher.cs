using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Applies patches to encoded values.</summary>
    internal sealed class Patcher
    {
        private const int MaxSplices = 256;
        /// <summary>A component takes at most 512 KiB, so no splice that is honest leaves more members.</summary>
        private const int MaxMembers = 1 << 20;
        private const int Vacant = -1;

        /// <summary>The old value, and then each piece that is made from it.</summary>
        private readonly ByteBuffer pieces = new ByteBuffer();
        /// <summary>The members of each value on the way down to the one being edited.</summary>
        private readonly List<(int Start, int End)> members = new List<(int, int)>();

        /// <summary>Reads a patch after its number, and returns the new value, which lasts until the next call.</summary>
        public Reader Apply(WireType type, ReadOnlySpan<byte> value, ref Reader patch, uint stamp, uint held)
        {
            if (Reader.Before(stamp, patch.Varint()) > held) throw new WireException("a patch is for a later state than the client has");
            pieces.Set(value);
            members.Clear();
            (int start, int end) = Edit(type, (0, pieces.Length), ref patch, stamp, held);
            var result = new Reader(pieces.Data, start, end);
            type.Check(result);
            return result;
        }

        private (int, int) Edit(WireType type, (int Start, int End) value, ref Reader patch, uint stamp, uint held)
        {
            if (!type.HasMembers || value.Start == Vacant) throw new WireException("a patch edits what has no members");
            int first = members.Count;
            var old = new Reader(pieces.Data, value.Start, value.End);
            for (int i = 0, count = type.ReadCount(ref old); i < count; i++)
            {
                int start = old.Position;
                type[i].Skip(ref old);
                members.Add((start, old.Position));
            }

            ulong head = patch.Varint();
            if ((head & 1) != 0) Splice(type, first, ref patch, stamp, held);
            int index = -1;
            for (ulong edits = head >> 1; edits > 0; edits--)
            {
                int member = patch.Count(2 * MaxMembers);
                index += 1 + (member >> 1);
                if (first + index >= members.Count) throw new WireException("a patch's index is out of range");
                (int, int) made = (member & 1) != 0 ? Edit(type[index], members[first + index], ref patch, stamp, held) : Copy(type[index], ref patch);
                members[first + index] = made;
            }
            return Join(type, first);
        }

        private void Splice(WireType type, int first, ref Reader patch, uint stamp, uint held)
        {
            if (!type.IsCounted) throw new WireException("a patch splices what has a fixed length");
            for (int splices = patch.Count(MaxSplices); splices > 0; splices--)
            {
                uint tick = Reader.Before(stamp, patch.Varint());
                int at = first + patch.Count(MaxMembers), removed = patch.Count(MaxMembers), inserted = patch.Count(MaxMembers);
                if (tick <= held) continue;
                if (at + removed > members.Count || members.Count - removed + inserted > MaxMembers) throw new WireException("a splice is out of range");
                members.RemoveRange(at, removed);
                for (int i = 0; i < inserted; i++) members.Add(default);
                for (int i = members.Count - 1; inserted > 0 && i >= at; i--) members[i] = i >= at + inserted ? members[i - inserted] : (Vacant, Vacant);
            }
        }

        private (int, int) Copy(WireType type, ref Reader patch)
        {
            int from = patch.Position, start = pieces.Length;
            type.Skip(ref patch);
            pieces.Bytes(patch.Since(from));
            return (start, pieces.Length);
        }

        private (int, int) Join(WireType type, int first)
        {
            int joined = pieces.Length;
            if (type.IsCounted) pieces.Count(members.Count - first);
            for (int i = first; i < members.Count; i++)
            {
                (int start, int end) = members[i];
                if (start == Vacant) throw new WireException("a patch leaves a place empty");
                pieces.Bytes(pieces.Data.AsSpan(start, end - start));
            }
            members.RemoveRange(first, members.Count - first);
            return (joined, pieces.Length);
        }
    }
}
