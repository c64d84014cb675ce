using System;

namespace Tickwire
{
    /// <summary>A rotation. The zero value counts as no rotation.</summary>
    public struct Quat : IEquatable<Quat>
    {
        public float X, Y, Z, W;

        public Quat(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

        public static Quat Identity => new Quat(0, 0, 0, 1);

        public readonly Quat Unit
        {
            get
            {
                float length = (float)Math.Sqrt(Dot(this, this));
                return length == 0 ? Identity : new Quat(X / length, Y / length, Z / length, W / length);
            }
        }

        public readonly Quat Inverse => new Quat(-X, -Y, -Z, W).Unit;

        /// <summary>A turn about the Y axis.</summary>
        public static Quat Yaw(float radians) => AxisAngle(new Vec3(0, 1, 0), radians);

        public static Quat AxisAngle(Vec3 axis, float radians)
        {
            Vec3 v = axis.Unit * (float)Math.Sin(radians / 2.0);
            return new Quat(v.X, v.Y, v.Z, (float)Math.Cos(radians / 2.0));
        }

        /// <summary>The rotation <paramref name="b"/> followed by <paramref name="a"/>.</summary>
        public static Quat operator *(Quat a, Quat b)
        {
            (a, b) = (a.Unit, b.Unit);
            return new Quat(
                a.W * b.X + a.X * b.W + a.Y * b.Z - a.Z * b.Y,
                a.W * b.Y - a.X * b.Z + a.Y * b.W + a.Z * b.X,
                a.W * b.Z + a.X * b.Y - a.Y * b.X + a.Z * b.W,
                a.W * b.W - a.X * b.X - a.Y * b.Y - a.Z * b.Z);
        }

        public static Vec3 operator *(Quat q, Vec3 v)
        {
            q = q.Unit;
            var axis = new Vec3(q.X, q.Y, q.Z);
            Vec3 twice = Vec3.Cross(axis, v) * 2;
            return v + twice * q.W + Vec3.Cross(axis, twice);
        }

        /// <summary>Mixes two rotations the short way round.</summary>
        public static Quat Lerp(Quat a, Quat b, float t)
        {
            if (a.Equals(b)) return a;
            float s = 1 - t;
            if (Dot(a, b) < 0) t = -t;
            return new Quat(a.X * s + b.X * t, a.Y * s + b.Y * t, a.Z * s + b.Z * t, a.W * s + b.W * t).Unit;
        }

        /// <summary>The angle between two rotations, in radians.</summary>
        public static float Angle(Quat a, Quat b)
        {
            Quat between = a.Inverse * b;
            return 2 * (float)Math.Atan2(new Vec3(between.X, between.Y, between.Z).Length, Math.Abs(between.W));
        }

        public readonly bool Equals(Quat other) => X == other.X && Y == other.Y && Z == other.Z && W == other.W;

        public override readonly bool Equals(object? obj) => obj is Quat other && Equals(other);

        public override readonly int GetHashCode() => HashCode.Combine(X, Y, Z, W);

        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");

        private static double Dot(Quat a, Quat b) => (double)a.X * b.X + (double)a.Y * b.Y + (double)a.Z * b.Z + (double)a.W * b.W;
    }
}
