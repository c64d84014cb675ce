using System;

namespace Tickwire
{
    /// <summary>Compares a predicted value with the server's. C# and Go do not round alike, so floats may differ a little.</summary>
    internal static class Tolerance
    {
        private const double HalfADegree = Math.PI / 360, PackingError = 0.3 * Math.PI / 180;

        /// <summary>
        /// Reads a value from each reader, and returns whether they are close. The predicted one is in its exact form, and
        /// the server's in the form <paramref name="sent"/>, which is that or the wire's. After a false the readers are useless.
        /// </summary>
        public static bool Close(WireType wire, WireType exact, WireType sent, ref Reader predicted, ref Reader actual, double tolerance)
        {
            double allowed = Math.Max(tolerance, wire.Step / 2) + sent.Step / 2;
            switch (wire.Kind)
            {
                case TypeKind.Float32 or TypeKind.Float64:
                    return Close(exact.ReadFloat(ref predicted), sent.ReadFloat(ref actual), allowed);
                case TypeKind.Vec3:
                    (Vec3 a, Vec3 b) = (exact.ReadVec3(ref predicted), sent.ReadVec3(ref actual));
                    return Close(a.X, b.X, allowed) && Close(a.Y, b.Y, allowed) && Close(a.Z, b.Z, allowed);
                case TypeKind.Quat:
                    return Quat.Angle(exact.ReadQuat(ref predicted), sent.ReadQuat(ref actual)) <= HalfADegree + (sent.Rounds ? PackingError : 0);
                case TypeKind.Struct or TypeKind.Array or TypeKind.Slice or TypeKind.Map:
                    int count = exact.ReadCount(ref predicted);
                    bool close = count == sent.ReadCount(ref actual);
                    for (int i = 0; close && i < count; i++) close = Close(wire[i], exact[i], sent[i], ref predicted, ref actual, tolerance);
                    return close;
                default:
                    (int ours, int theirs) = (predicted.Position, actual.Position);
                    exact.Skip(ref predicted);
                    sent.Skip(ref actual);
                    return predicted.Since(ours).SequenceEqual(actual.Since(theirs));
            }
        }

        // A large float32 cannot be closer than its own last bits.
        private static bool Close(double a, double b, double allowed) => Math.Abs(a - b) <= allowed + Math.Abs(a) * 2e-7;
    }
}
