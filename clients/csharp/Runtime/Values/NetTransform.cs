namespace Tickwire
{
    /// <summary>An entity's place and rotation.</summary>
    public struct NetTransform
    {
        public Vec3 Position;
        public Quat Rotation;

        public NetTransform(Vec3 position, Quat rotation) => (Position, Rotation) = (position, rotation);

        public static NetTransform At(Vec3 position) => new NetTransform(position, Quat.Identity);

        public static NetTransform Lerp(NetTransform a, NetTransform b, float t) =>
            new NetTransform(Vec3.Lerp(a.Position, b.Position, t), Quat.Lerp(a.Rotation, b.Rotation, t));

        /// <summary>Takes a pose that is relative to this one into the world.</summary>
        public readonly NetTransform ToWorld(NetTransform local) => new NetTransform(Position + Rotation * local.Position, Rotation * local.Rotation);

        /// <summary>The inverse of <see cref="ToWorld"/>.</summary>
        public readonly NetTransform ToLocal(NetTransform world)
        {
            Quat back = Rotation.Inverse;
            return new NetTransform(back * (world.Position - Position), back * world.Rotation);
        }

        public override readonly string ToString() => $"{Position} {Rotation}";
    }

    /// <summary>An entity's pose on its parent. The parent is 0 for none.</summary>
    internal struct Attachment
    {
        public uint Parent;
        public NetTransform Local;

        public static Attachment Lerp(Attachment a, Attachment b, float t) =>
            a.Parent != b.Parent ? a : new Attachment { Parent = a.Parent, Local = NetTransform.Lerp(a.Local, b.Local, t) };
    }
}
