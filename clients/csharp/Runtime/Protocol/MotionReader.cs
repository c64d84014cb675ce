using System;
using System.Runtime.CompilerServices;

namespace Tickwire
{
    /// <summary>A Transform as the wire has it: three counts of steps and a packed rotation.</summary>
    internal struct MotionSample
    {
        public uint Tick, Rotation;
        public int X, Y, Z, Numbers;
    }

    /// <summary>One of an item's further parts: one number, or three.</summary>
    internal struct MotionNumber
    {
        public int Part, Baselines, X, Y, Z;
        public bool Vector;
    }

    /// <summary>Reads the Motion section. An item is read without its baselines, so that it can be passed over.</summary>
    internal sealed class MotionReader
    {
        public const int MaxAge = 23, MaxNumbers = 8;
        private const int NoAxis = 3, Angles = 2044, AnglesWithoutW = 1021;

        private enum Turn { Same, Whole, Ranks, Angle, Fields }

        private struct Style
        {
            public int Newer, Gap, Level, Hinge;
            public bool Numbered, Steering;
        }

        /// <summary>The item's numbers, as differences from their predictions.</summary>
        public readonly MotionNumber[] Numbers = new MotionNumber[MaxNumbers];
        public int NumberCount;
        public uint Id;

        private readonly long[] axes = new long[3], fields = new long[3];
        private Reader bytes;
        private ulong bits;
        private int bitCount, omitted;
        private Style style, earlier;
        private Turn turn;

        /// <summary>How many ticks before the frame the baselines lie. 0 is none.</summary>
        public int Newer => style.Newer;

        public int Older => style.Newer != 0 && style.Gap != 0 ? style.Newer + style.Gap : 0;

        public void Start(Reader section)
        {
            (bytes, bits, bitCount, Id) = (section, 0, 0, 0);
            (style, earlier) = (new Style { Steering = true, Level = 1, Hinge = 1 }, default);
        }

        public bool Next()
        {
            Refill();
            if (bitCount < 8 && bits == 0) return false;
            long id = Id + 1L;
            if (Bit())
            {
                id += Zigzag.Decode((ulong)Rank());
                if (Bit()) ReadStyle();
            }
            Id = Reader.Narrow((ulong)id);
            if (style.Newer == 0) ReadWhole();
            else if (style.Steering) ReadSteering();
            else ReadSteady();
            NumberCount = 0;
            if (style.Numbered) ReadNumbers();
            return true;
        }

        /// <summary>Returns the Transform of the item that was last read.</summary>
        public MotionSample Resolve(in MotionSample newer, in MotionSample older) => new MotionSample
        {
            X = Axis(axes[0], newer.X, older.X),
            Y = Axis(axes[1], newer.Y, older.Y),
            Z = Axis(axes[2], newer.Z, older.Z),
            Rotation = turn switch
            {
                Turn.Same => newer.Rotation,
                Turn.Whole => (uint)fields[0],
                Turn.Angle => Turned(newer.Rotation, style.Hinge, fields[0]),
                Turn.Fields => PackedQuat.Pack((int)(newer.Rotation & 3), PackedQuat.Field(newer.Rotation, 0) + fields[0],
                    PackedQuat.Field(newer.Rotation, 1) + fields[1], PackedQuat.Field(newer.Rotation, 2) + fields[2]),
                _ => Extrapolated(newer.Rotation, older.Rotation),
            },
        };

        /// <summary>Predicts a number from its values in two baselines.</summary>
        public int Predict(int newer, int older) => newer + (int)((long)(newer - older) * style.Newer / style.Gap);

        private void ReadStyle()
        {
            Style next = style;
            bool baselines = Bit();
            if (baselines)
            {
                next.Newer = (int)Bits(5);
                long gap = Rank();
                if (next.Newer + gap > MaxAge) throw new WireException("a motion baseline is too old");
                next.Gap = (int)gap;
            }
            bool form = Bit();
            if (form)
            {
                (next.Numbered, next.Steering) = (Bit(), Bit());
                if (next.Steering) (next.Level, next.Hinge) = ((int)Bits(2), (int)Bits(2));
            }
            (style, earlier) = (baselines || form ? next : earlier, style);
        }

        private void ReadWhole()
        {
            for (int i = 0; i < 3; i++) axes[i] = Zigzag.Decode((ulong)Rank()) << 12 | Bits(12);
            (turn, fields[0]) = (Turn.Whole, Bits(32));
        }

        private void ReadSteady()
        {
            for (int i = 0; i < 3; i++) axes[i] = Rank();
            (turn, omitted) = (Turn.Ranks, -1);
            if (!Bit())
            {
                if (Bit())
                {
                    turn = Turn.Same;
                    return;
                }
                omitted = (int)Bits(2);
            }
            for (int i = 0; i < 3; i++) fields[i] = Rank();
        }

        private void ReadSteering()
        {
            int width = Width();
            for (int i = 0; i < 3; i++) axes[i] = i == style.Level ? 0 : Bits(width);
            int size = (int)Bits(3);
            if (size == 0)
            {
                turn = Turn.Same;
            }
            else if (style.Hinge != NoAxis)
            {
                (turn, fields[0]) = (Turn.Angle, Zigzag.Decode((ulong)(size == 1 ? Bits(5) : Bits(size + 3) + (1 << size + 3))));
            }
            else if (size == 7)
            {
                (turn, fields[0]) = (Turn.Whole, Bits(32));
            }
            else
            {
                turn = Turn.Fields;
                for (int i = 0; i < 3; i++) fields[i] = Zigzag.Decode((ulong)Bits(size + 2));
            }
        }

        private void ReadNumbers()
        {
            for (long part = 3; Bit();)
            {
                part += 1 + Rank();
                long baselines = 2 - Rank();
                if (part > 255 || baselines < 0 || NumberCount == MaxNumbers) throw new WireException("a motion item's numbers are out of range");
                var number = new MotionNumber { Part = (int)part, Baselines = (int)baselines, Vector = Bit() };
                int width = Width();
                number.X = (int)Zigzag.Decode((ulong)Bits(width));
                if (number.Vector) (number.Y, number.Z) = ((int)Zigzag.Decode((ulong)Bits(width)), (int)Zigzag.Decode((ulong)Bits(width)));
                Numbers[NumberCount++] = number;
            }
        }

        private int Axis(long rank, long newer, long older)
        {
            long steps = style.Newer == 0 ? rank : Unrank(rank, style.Gap == 0 ? newer : (double)Line(newer, older) / style.Gap);
            return steps == (int)steps ? (int)steps : throw new WireException("a position is out of range");
        }

        private long Line(long newer, long older) => style.Gap == 0 ? newer : newer * Older - older * style.Newer;

        private static long Unrank(long rank, double prediction)
        {
            double nearest = WireType.Round(prediction);
            long distance = (rank + 1) / 2;
            return (long)nearest + (prediction < nearest == ((rank & 1) != 0) ? -distance : distance);
        }

        private uint Extrapolated(uint newer, uint older)
        {
            Span<int> a = stackalloc int[4], b = stackalloc int[4];
            Components(newer, a);
            Components(older, b);
            int sign = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
            Span<double> line = stackalloc double[4];
            double squares = 0;
            for (int i = 0; i < 4; i++)
            {
                line[i] = Line(a[i], sign * b[i]);
                squares += line[i] * line[i];
            }
            int left = omitted >= 0 ? omitted : PackedQuat.FirstLargest(line);
            double scale = Math.Sqrt(PackedQuat.Norm / Math.Max(1, squares)) * (line[left] < 0 ? -1 : 1);
            Span<long> made = stackalloc long[3];
            // The cast forbids a fused multiply-add.
            for (int i = 0; i < 3; i++) made[i] = Unrank(fields[i], (double)(line[i < left ? i : i + 1] * scale) + PackedQuat.Middle);
            return PackedQuat.Pack(left, made[0], made[1], made[2]);
        }

        private static void Components(uint word, Span<int> steps)
        {
            int square = PackedQuat.Unpack(word, steps);
            steps[(int)(word & 3)] = (int)WireType.Round(Math.Sqrt(Math.Max(0, square)));
        }

        private static uint Turned(uint word, int axis, long change)
        {
            const int Zero = PackedQuat.Middle;
            long angle = (word & 3) == 3 ? PackedQuat.Field(word, axis) - 1 : Angles - 1 - PackedQuat.Field(word, 2);
            angle = ((angle + change) % Angles + Angles) % Angles;
            return angle < AnglesWithoutW
                ? PackedQuat.Pack(3, axis == 0 ? angle + 1 : Zero, axis == 1 ? angle + 1 : Zero, axis == 2 ? angle + 1 : Zero)
                : PackedQuat.Pack(axis, Zero, Zero, Angles - 1 - angle);
        }

        private int Width()
        {
            long size = Bits(3);
            return (int)(size + (size == 7 ? Bits(5) : 0) + 2);
        }

        private long Rank()
        {
            int ones = 0;
            while (Bit())
            {
                if (++ones > 35) throw new WireException("a rank is too long");
            }
            return ones < 3 ? ones : (1L << ones - 1) + Bits(ones - 1) - 1;
        }

        private bool Bit() => Bits(1) != 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private long Bits(int count)
        {
            if (bitCount < count)
            {
                Refill();
                if (bitCount < count) throw Reader.CutShort();
            }
            long value = (long)(bits & (1UL << count) - 1);
            bits >>= count;
            bitCount -= count;
            return value;
        }

        private void Refill()
        {
            for (; bitCount <= 56 && bytes.More; bitCount += 8) bits |= (ulong)bytes.Byte() << bitCount;
        }
    }
}
