using System;

namespace Tickwire
{
    /// <summary>A rotation in 32 bits: the index of its largest component, and the other three in 10 bits each.</summary>
    internal static class PackedQuat
    {
        public const int Middle = 511, Norm = 2 * Middle * Middle;
        private static readonly double Scale = Middle * Math.Sqrt(2);

        public static int Field(uint word, int i) => (int)(word >> (2 + 10 * i) & 1023);

        public static uint Pack(int omitted, long a, long b, long c) => (ulong)(a | b | c) <= 1023
            ? (uint)omitted | (uint)a << 2 | (uint)b << 12 | (uint)c << 22
            : throw new WireException("a rotation's field is out of range");

        /// <summary>Fills in the four components in steps, with 0 for the one left out, and returns that one's square.</summary>
        public static int Unpack(uint word, Span<int> steps)
        {
            int omitted = (int)(word & 3), square = Norm;
            for (int i = 0, field = 0; i < 4; i++)
            {
                steps[i] = i == omitted ? 0 : Field(word, field++) - Middle;
                square -= steps[i] * steps[i];
            }
            return square;
        }

        public static Quat Decode(uint word)
        {
            int omitted = (int)(word & 3), a = Field(word, 0) - Middle, b = Field(word, 1) - Middle, c = Field(word, 2) - Middle;
            int square = Norm - a * a - b * b - c * c;
            // A component before the one left out must be smaller, and one after it no larger.
            if (a * a + (omitted > 0 ? 1 : 0) > square || b * b + (omitted > 1 ? 1 : 0) > square || c * c + (omitted > 2 ? 1 : 0) > square)
            {
                throw new WireException("not a canonical rotation");
            }
            float p = (float)(a / Scale), q = (float)(b / Scale), r = (float)(c / Scale), largest = (float)(Math.Sqrt(square) / Scale);
            return omitted switch
            {
                0 => new Quat(largest, p, q, r),
                1 => new Quat(p, largest, q, r),
                2 => new Quat(p, q, largest, r),
                _ => new Quat(p, q, r, largest),
            };
        }

        public static uint Encode(Quat rotation)
        {
            if (rotation.Equals(default)) rotation = Quat.Identity;
            Span<double> q = stackalloc double[] { rotation.X, rotation.Y, rotation.Z, rotation.W };
            int omitted = FirstLargest(q);
            double scale = Math.Sign(q[omitted]) * Scale / Math.Sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
            Span<int> k = stackalloc int[4];
            for (int i = 0; i < 4; i++) k[i] = i == omitted ? 0 : (int)Math.Floor(q[i] * scale + 0.5);

            Span<double> squares = stackalloc double[4];
            while (true)
            {
                for (int i = 0; i < 4; i++) squares[i] = k[i] * k[i];
                squares[omitted] = Math.Max(0, Norm - squares[0] - squares[1] - squares[2] - squares[3]);
                int rival = FirstLargest(squares), sign = Math.Sign(k[rival]);
                if (rival == omitted) break;
                if (squares[rival] > squares[omitted])
                {
                    k[rival] -= sign;
                    continue;
                }
                // A tie: leave out the earlier component instead.
                k[omitted] = Math.Abs(k[rival]);
                k[rival] = 0;
                for (int i = 0; i < 4; i++) k[i] *= sign;
                omitted = rival;
            }
            return Pack(omitted, k[omitted > 0 ? 0 : 1] + Middle, k[omitted > 1 ? 1 : 2] + Middle, k[omitted > 2 ? 2 : 3] + Middle);
        }

        public static int FirstLargest(Span<double> values)
        {
            int largest = 0;
            for (int i = 1; i < values.Length; i++)
            {
                if (Math.Abs(values[i]) > Math.Abs(values[largest])) largest = i;
            }
            return largest;
        }
    }
}
