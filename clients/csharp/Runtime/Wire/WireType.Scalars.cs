using System;
using System.Text;

namespace Tickwire
{
    // The encodings of values that have no members.
    public sealed partial class WireType
    {
        private const double UnitScale = 32767, LongestUnit = 1.001;
        private const long LongestUnitSquared = 32800L * 32800;

        private static readonly UTF8Encoding StrictUtf8 = new UTF8Encoding(false, true);

        internal static double Round(double x) => Math.Floor(x + 0.5);

        internal static bool ReadBool(ref Reader r) => r.Byte() switch
        {
            0 => false,
            1 => true,
            _ => throw new WireException("a bool is neither 0 nor 1"),
        };

        /// <summary>Reads any integer. A uint64 comes as the same 64 bits.</summary>
        internal long ReadInteger(ref Reader r)
        {
            if (ranged) return Bounded(low + (long)r.Fixed(width));
            if (varint) return Bounded(Signed ? Zigzag.Decode(r.Varint()) : (long)r.Varint());
            int spare = 64 - 8 * width;
            return Signed ? (long)r.Fixed(width) << spare >> spare : (long)r.Fixed(width);
        }

        internal void WriteInteger(ByteBuffer w, long value)
        {
            Bounded(value);
            if (ranged) w.Fixed((ulong)(value - low), width);
            else if (varint) w.Varint(Signed ? Zigzag.Encode(value) : (ulong)value);
            else w.Fixed((ulong)value, width);
        }

        internal long ReadSteps(ref Reader r) => Bounded(ranged ? low + (long)r.Fixed(width) : Zigzag.Decode(r.Varint()));

        internal void WriteSteps(ByteBuffer w, long steps)
        {
            Bounded(steps);
            if (ranged) w.Fixed((ulong)(steps - low), width);
            else w.Varint(Zigzag.Encode(steps));
        }

        internal double ReadFloat(ref Reader r)
        {
            if (Step == 0) return Kind == TypeKind.Float64 ? Finite(BitConverter.Int64BitsToDouble((long)r.Fixed(8))) : ReadSingle(ref r);
            double value = ReadSteps(ref r) * Step;
            return Narrowed(!ranged ? value : value < min ? min : value > max ? max : value);
        }

        internal void WriteFloat(ByteBuffer w, double value)
        {
            Finite(value);
            if (Step != 0)
            {
                double steps = Round(value / Step);
                if (ranged ? value < min || value > max : Math.Abs(steps) > high)
                {
                    throw new WireException(FormattableString.Invariant($"{value:G7} is outside {low * Step:G7} to {high * Step:G7}"));
                }
                WriteSteps(w, (long)steps);
            }
            else if (Kind == TypeKind.Float64)
            {
                w.Fixed((ulong)BitConverter.DoubleToInt64Bits(value), 8);
            }
            else
            {
                WriteSingle(w, (float)value);
            }
        }

        internal Vec3 ReadVec3(ref Reader r)
        {
            if (!unit) return new Vec3((float)ReadFloat(ref r), (float)ReadFloat(ref r), (float)ReadFloat(ref r));
            long x = (short)r.Fixed(2), y = (short)r.Fixed(2), z = (short)r.Fixed(2);
            if (Math.Min(x, Math.Min(y, z)) == short.MinValue || x * x + y * y + z * z > LongestUnitSquared) throw NotUnit();
            return new Vec3((float)(x / UnitScale), (float)(y / UnitScale), (float)(z / UnitScale));
        }

        internal void WriteVec3(ByteBuffer w, Vec3 v)
        {
            int start = w.Length;
            WriteAxis(w, v.X);
            WriteAxis(w, v.Y);
            WriteAxis(w, v.Z);
            if (!unit) return;
            if (v.Length > LongestUnit) throw NotUnit();
            Check(new Reader(w.Data, start, w.Length));
        }

        internal Quat ReadQuat(ref Reader r) =>
            raw ? new Quat(ReadSingle(ref r), ReadSingle(ref r), ReadSingle(ref r), ReadSingle(ref r)) : PackedQuat.Decode((uint)r.Fixed(4));

        internal void WriteQuat(ByteBuffer w, Quat q)
        {
            Finite((double)q.X + q.Y + q.Z + q.W);
            if (!raw)
            {
                w.Fixed(PackedQuat.Encode(q), 4);
                return;
            }
            WriteSingle(w, q.X);
            WriteSingle(w, q.Y);
            WriteSingle(w, q.Z);
            WriteSingle(w, q.W);
        }

        /// <summary>Reads the content of a string or of bytes.</summary>
        internal Reader ReadBytes(ref Reader r)
        {
            Reader content = r.Take(r.Count(Length));
            try
            {
                if (Kind == TypeKind.String) StrictUtf8.GetCharCount(content.Data, content.Position, content.Left);
            }
            catch (ArgumentException)
            {
                throw new WireException("a string is not UTF-8");
            }
            return content;
        }

        internal void WriteString(ByteBuffer w, string text)
        {
            try
            {
                int size = StrictUtf8.GetByteCount(text);
                WriteCount(w, size);
                int at = w.Extend(size);
                StrictUtf8.GetBytes(text, 0, text.Length, w.Data, at);
            }
            catch (ArgumentException)
            {
                throw new WireException("a string has half a surrogate pair");
            }
        }

        /// <summary>Writes one of the numbers of a Motion item, which holds each as 32 bits.</summary>
        internal void WriteNumber(ByteBuffer w, int number)
        {
            if (IsInteger) WriteInteger(w, Signed ? number : (long)(uint)number);
            else if (Step != 0) WriteSteps(w, number);
            else if (!unit && Kind is TypeKind.Float32 or TypeKind.Vec3) w.Fixed((uint)number, 4);
            else throw new WireException($"a motion item has a number for a part of the type {this}");
        }

        private void WriteAxis(ByteBuffer w, float axis)
        {
            if (!unit) WriteFloat(w, axis);
            else if (Math.Abs(Finite(axis)) > 1) throw NotUnit();
            else w.Fixed((ulong)(long)Round(axis * UnitScale), 2);
        }

        private static float ReadSingle(ref Reader r) => (float)Finite(BitConverter.Int32BitsToSingle((int)r.Fixed(4)));

        private static void WriteSingle(ByteBuffer w, float value) => w.Fixed((uint)BitConverter.SingleToInt32Bits(value), 4);

        private static double Finite(double value) => double.IsFinite(value) ? value : throw new WireException("a number is not finite");

        private static WireException NotUnit() => new WireException("a unit vector is too long");

        private double Narrowed(double value) => Kind == TypeKind.Float64 ? value : (float)value;

        // The subtraction wraps, so one comparison serves signed and unsigned bounds.
        private long Bounded(long value) => (ulong)(value - low) <= (ulong)(high - low) ? value : throw OutOfRange(value);

        private WireException OutOfRange(long value) => new WireException($"{value} is outside {low} to {high}");
    }
}
